package array

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// TopK stores the k greatest elements of each line of x along an axis, greatest first, and their indices. values and indices have
// x's shape with k for that axis, and do not overlap. The order is that of a descending Sort: of equals the first wins, and NaN is least.
//
// mask is nil, or is broadcast to x's shape. An element is left out where it is zero. If a line has fewer than k
// elements left, the rest of indices is -1, with all bits set if I is unsigned, and the rest of values is minus infinity or the least integer.
func TopK[T Float | Integer, I Index](ctx context.Context, values *Array[T], indices *Array[I], x *Array[T], mask Any, axis int) error {
	j := begin(ctx, "TopK", named{"values", values}, named{"indices", indices}, named{"x", x})
	if recall(j, &compute.Args{"mask": mask}, axis) {
		return j.End()
	}
	all, src := frame{views: []view{writable(j, "values", values.erased()), writable(j, "indices", indices.erased())}}, x.erased()
	order := lineOrder(j, src.shape, axis)
	requireShape(j, "indices", all.views[1], "values", all.views[0])
	var masks []view
	if mask != nil {
		spread, ok := mask.erased().broadcast(src.shape)
		j.Require(ok, "mask has the shape %v, which does not broadcast to %v", tuple(spread.shape), tuple(src.shape))
		j.Require(!spread.kind.complex, "mask is complex")
		masks = append(masks, spread)
	}
	if j.Err != nil {
		return j.End()
	}
	last := src.rank() - 1
	j.Require(len(all.shape()) == src.rank() && slices.Equal(picked(all.shape(), order[:last]), picked(src.shape, order[:last])),
		"values has the shape %v, and x has %v; they may differ only along axis %d", tuple(all.shape()), tuple(src.shape), order[last])
	j.Require(!overlap(all.views[0], all.views[1]), "indices overlaps values")
	if j.Err == nil && all.views[0].len() > 0 {
		topK(j, all.permute(order), frame{views: append([]view{src}, masks...)}.permute(order))
	}
	return j.End()
}

// topK works along the last axis. The outputs are the values and the indices; the inputs are x, and perhaps a mask.
func topK(j *job.Job, outputs, inputs frame) {
	x, last := inputs.views[0], len(inputs.shape())-1
	k, least := outputs.shape()[last], x.kind.leastBits()
	outputs.views[0] = outputs.views[0].as(x.kind.bits())
	store := func(from, to int, value, index string, args compute.Args) {
		if part := outputs.cut(last, from, to).views; from < to {
			mapMany(j, part, []result{{value, part[0].kind}, {index, part[1].kind}}, args)
		}
	}
	kept := min(k, x.shape[last])
	if kept > 0 {
		x, shape := contiguous(j, x), outputs.cut(last, 0, kept).shape()
		found, cols := scratch(j, x.kind, shape), scratch(j, kindUint, shape)
		if top := flatTops[x.kind]; top != nil && len(inputs.views) == 1 {
			top(j, found, cols, x)
			store(0, kept, "value", "int(col)", compute.Args{"value": found.as(x.kind.bits()), "col": cols})
		} else {
			best := topByScores(j, found, cols, x, inputs.views[1:])
			store(0, kept, "best != 0u ? value : "+least, "best != 0u ? int(col) : -1", compute.Args{"value": found.as(x.kind.bits()), "col": cols, "best": best})
		}
	}
	store(kept, k, least, "-1", nil)
}

var flatTops = map[kind]func(j *job.Job, values, cols, x view){kindFloat: topFlat[float32], kindInt: topFlat[int32], kindUint: topFlat[uint32]}

func topFlat[T algo.Number](j *job.Job, values, cols, x view) {
	n, k := x.shape[x.rank()-1], values.shape[x.rank()-1]
	j.Delegate(func(ctx context.Context) error {
		return algo.TopK(ctx, flat[T](j, values), flat[uint32](j, cols), flat[T](j, x), x.len()/n, n, k)
	})
}

// topByScores fills found and cols, and returns uints that are 0 where a line had no element left. All are contiguous but the mask.
//
// It gives algo.TopK a score for each element: 0 if it is masked, and else a digit of its key. Where one digit
// cannot hold a key, each further round settles those that tied with the k-th, and the k are sorted at the end.
func topByScores(j *job.Job, found, cols, x view, masks []view) (best view) {
	last, digits := x.rank()-1, x.kind.scoreDigits()
	n, k := x.shape[last], found.shape[last]
	scores, best := scratch(j, kindUint, x.shape), scratch(j, kindUint, found.shape)
	for round, digit := range digits {
		expr, args := strings.ReplaceAll(digit, "key", x.kind.keyOf("x")), keyArgs(x)
		if round > 0 {
			expr, args["score"], args["bar"] = "score > bar ? ~0u : score < bar || score == 0u ? 0u : "+expr, scores, best.cut(last, k-1, 1, 1)
		} else if len(masks) > 0 {
			expr, args["mask"] = "mask != 0 ? "+expr+" : 0u", masks[0]
		}
		mapTo(j, scores, expr, args)
		topFlat[uint32](j, best, cols, scores)
	}
	line := func(v view) view { return reshaped(j, v, v.len()) }
	places := scratch(j, kindUint, []int{found.len()})
	mapTo(j, places, "uint(i) / k * n + col", compute.Args{"col": line(cols), "k": uint(k), "n": uint(n)})
	if gather(j, line(found), line(x), places); len(digits) > 1 {
		// What was masked is last, and stays there with the least key.
		keys, args := scratch(j, x.kind.key(), []int{found.len()}), keyArgs(line(found))
		args["best"] = line(best)
		mapTo(j, keys, x.kind.keyOf("x")+" * uint(best != 0u)", args)
		rows := func(v view) view { return reshaped(j, v, v.len()/k, k) }
		sortLines(j, rows(keys).as(choose(x.kind.size() == 8, scalarKind(tree.Uint64), kindUint)), algo.Descending,
			[]move{{rows(found), rows(copied(j, found))}, {rows(cols), rows(copied(j, cols))}})
	}
	return best
}

// scoreDigits cuts a key into expressions that are never 0, and if there are several never ~0u, the most significant first.
func (k kind) scoreDigits() []string {
	switch {
	case k.size() < 4:
		return []string{"key + 1u"}
	case k == kindFloat:
		return []string{"max(key, 1u)"} // only a NaN's is less than minus infinity's
	case k.size() == 4:
		return []string{"(key >> 1) + 1u", "(key & 1u) + 1u"}
	}
	return []string{"(key.y >> 1) + 1u", "((key.y & 1u) << 30 | key.x >> 2) + 1u", "(key.x & 3u) + 1u"}
}

// leastBits returns GLSL for the bits of minus infinity, or of the least integer.
func (k kind) leastBits() string {
	bits := map[tree.Kind]uint64{tree.Half: 0xFC00, tree.Float: 0xFF800000, tree.Double: math.Float64bits(math.Inf(-1))}[k.scalar]
	if k.scalar.IsInteger() && k.scalar.IsSigned() {
		bits = 1 << (8*k.size() - 1)
	}
	if k.size() == 8 {
		return fmt.Sprintf("uvec2(0u, %du)", bits>>32)
	}
	return fmt.Sprintf("%du", bits)
}
