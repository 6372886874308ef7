package array

import (
	"context"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// ReduceByKey sets dst[k] to the combination of every x[i] whose keys[i] is k, in the order of i, as Reduce would, or to op's
// identity if there is none. The keys are integers along one axis, in any order. Those that are not an index of dst are left out.
// x is broadcast to dst's shape with a first length that is that of keys, so with a single 1 for x it counts the keys.
func ReduceByKey[T Element](ctx context.Context, dst *Array[T], op algo.Op, x, keys Any) error {
	j := begin(ctx, "ReduceByKey", named{"dst", dst}, named{"x", x}, named{"keys", keys})
	if j.Recall(op) {
		return j.End()
	}
	out, labels := dst.erased(), erase(keys)
	requireIndices(j, "keys", labels)
	r, src := reducerFor(j, out, op, erase(x)), keyedRecords(j, out, erase(x), labels)
	if j.Err != nil || out.len() == 0 {
		return j.End()
	}
	m, sorted, places := out.shape[0], scratch(j, kindUint, labels.shape), enumerated(j, labels.len())
	mapTo(j, sorted, "min(uint(integerIndex(key)), m)", compute.Args{"key": labels, "m": uint(m), "library": library("index.glsl")})
	sortUpTo(j, sorted, places, uint32(m))
	r.byPlaces(j, out, src, places, searched(j, sorted, enumerated(j, m+1), Left))
	return j.End()
}

// ReduceByUniqueKey is ReduceByKey for keys of any value. It stores the Unique keys at the start of unique, and the combination for
// each at the start of dst, whose first length is the same. It waits, and returns how many there are.
func ReduceByUniqueKey[T Element, K Float | Integer](ctx context.Context, dst *Array[T], unique *Array[K], op algo.Op, x Any, keys *Array[K]) (int, error) {
	j := begin(ctx, "ReduceByUniqueKey", named{"dst", dst}, named{"unique", unique}, named{"x", x}, named{"keys", keys})
	out, names := dst.erased(), writable(j, "unique", unique.erased())
	requireOneAxis(j, "keys", keys.erased())
	requireOneAxis(j, "unique", names)
	r, src := reducerFor(j, out, op, erase(x)), keyedRecords(j, out, erase(x), keys.erased())
	j.Require(j.Err != nil || out.shape[0] == names.len(), "dst has the shape %v, and unique has %v; their first lengths must be equal", tuple(out.shape), tuple(names.shape))
	j.Require(j.Err != nil || !overlap(out, names), "unique overlaps dst")
	g := groupsOf(j, keys.erased(), "unique", names)
	if g.count > 0 {
		if out.len() > 0 {
			r.byPlaces(j, out.span(0, g.count), src, g.places, g.offsets)
		}
		copyTo(j, names.span(0, g.count), g.keys)
	}
	return g.end(j)
}

// Unique stores the distinct elements of all of x at the start of values, in Sort's ascending order, and how often each occurs at the
// start of counts, unless that is nil. Both have one axis, of the same length. It waits, and returns how many there are. If
// they do not fit, that is an error. All NaNs are one element, and so are -0 and +0; the first in x stands for the others.
func Unique[T Float | Integer](ctx context.Context, values *Array[T], counts Any, x *Array[T]) (int, error) {
	j := begin(ctx, "Unique", named{"values", values}, named{"x", x})
	out := writable(j, "values", values.erased())
	if requireOneAxis(j, "values", out); counts != nil {
		adopt(j, "counts", counts.erased())
		requireShape(j, "counts", writable(j, "counts", counts.erased()), "values", out)
		j.Require(j.Err != nil || !overlap(out, counts.erased()), "counts overlaps values")
	}
	g := groupsOf(j, x.erased(), "values", out)
	if g.count > 0 {
		if copyTo(j, out.span(0, g.count), g.keys); counts != nil {
			mapTo(j, counts.erased().span(0, g.count), "end - start", compute.Args{"start": g.offsets.span(0, g.count), "end": g.offsets.span(1, g.count+1)})
		}
	}
	return g.end(j)
}

// keyedRecords returns x with a record like those of dst for each key.
func keyedRecords(j *job.Job, dst, x, keys view) view {
	if j.Require(dst.rank() > 0, "dst has the shape (); it needs an axis for the keys"); j.Err != nil {
		return x
	}
	shape := slices.Concat(keys.shape, dst.shape[1:])
	_, err := count(shape)
	j.Note(err)
	spread, ok := x.broadcast(shape)
	j.Require(ok, "x has the shape %v, which does not broadcast to %v, as keys has %v and dst %v", tuple(x.shape), tuple(shape), tuple(keys.shape), tuple(dst.shape))
	return spread
}

// byPlaces reduces segments of the records of x in the order of places.
func (r reducer) byPlaces(j *job.Job, dst, x, places, offsets view) {
	args := compute.Args{}
	r.into(j, dst, places.len(), lookup(j, args, asRecords(j, x), places.repeat(1, 1)), args, offsets)
}

// groups are the sets of equal elements of an array, in scratch.
type groups struct {
	count   int
	keys    view // the first of each
	places  view // of all the elements, in sorted order
	offsets view // of the groups among those
}

// groupsOf waits. It finds none if the job fails, as it does if there are more than dst has room for.
func groupsOf(j *job.Job, x view, name string, dst view) (g groups) {
	if j.Err != nil || x.len() == 0 {
		return g
	}
	n := x.len()
	x = reshaped(j, x, n)
	g.places = sortedPlaces(j, keysOf(j, x.repeat(0, 1), algo.Ascending), x.kind.size()).at(0, 0)
	sorted, marks, offsets := scratch(j, x.kind, []int{n}), scratch(j, kindUint, []int{n - 1}), scratch(j, kindUint, []int{n + 1})
	gather(j, sorted, x, g.places)
	args := keyArgs(sorted.span(0, n-1))
	args["next"] = sorted.span(1, n).as(x.kind.bits())
	mapTo(j, marks, x.kind.keyOf("x")+" != "+x.kind.keyOf("next")+" ? i + 1 : 0", args)
	if to, from := flat[uint32](j, offsets.span(1, n)), flat[uint32](j, marks); j.Err == nil && n > 1 {
		var err error
		g.count, err = algo.Compact(j.Ctx, to, from, "x != 0u", nil)
		j.Note(err)
	}
	g.count++
	if j.Require(g.count <= dst.len(), "there are %d distinct elements, and %s has the shape %v", g.count, name, tuple(dst.shape)); j.Err != nil {
		return groups{}
	}
	g.offsets, g.keys = offsets.span(0, g.count+1), scratch(j, x.kind, []int{g.count})
	job.Fill(j, flat[uint32](j, offsets.at(0, 0)), 0)
	job.Fill(j, flat[uint32](j, offsets.at(0, g.count)), uint32(n))
	gather(j, g.keys, sorted, offsets.span(0, g.count))
	return g
}

func (g groups) end(j *job.Job) (int, error) {
	if err := j.End(); err != nil {
		return 0, err
	}
	return g.count, nil
}
