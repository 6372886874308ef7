package array

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Sort sets dst to x with each line along an axis sorted. The order is that of algo.Sort: NaNs are least,
// -0 equals +0, equal elements keep their order in both directions, and every element keeps its bits.
func Sort[T Float | Integer](ctx context.Context, dst, x *Array[T], order algo.Order, axis int) error {
	j := begin(ctx, "Sort", named{"dst", dst}, named{"x", x})
	requireShape(j, "dst", writable(j, "dst", dst.erased()), "x", x.erased())
	return sortAlong(j, x.erased(), order, axis, move{dst.erased(), x.erased()})
}

// ArgSort sets dst, which has x's shape, to the indices along an axis that Sort takes its elements from.
func ArgSort[I Index, T Float | Integer](ctx context.Context, dst *Array[I], x *Array[T], order algo.Order, axis int) error {
	j := begin(ctx, "ArgSort", named{"dst", dst}, named{"x", x})
	requireShape(j, "dst", writable(j, "dst", dst.erased()), "x", x.erased())
	return sortAlong(j, x.erased(), order, axis, move{dst: dst.erased()})
}

// SortPairs sorts keys in place as Sort does, and moves each element of values with its key. They have one shape, and do not overlap.
func SortPairs[K Float | Integer, V Element](ctx context.Context, keys *Array[K], values *Array[V], order algo.Order, axis int) error {
	j := begin(ctx, "SortPairs", named{"keys", keys}, named{"values", values})
	k, v := writable(j, "keys", keys.erased()), writable(j, "values", values.erased())
	requireShape(j, "values", v, "keys", k)
	j.Require(j.Err != nil || !overlap(k, v), "values overlaps keys")
	return sortAlong(j, k, order, axis, move{k, k}, move{v, v})
}

// A move is a destination of a sort, and what is put there in the keys' order. With no src that is the indices.
type move struct{ dst, src view }

func sortAlong(j *job.Job, keys view, order algo.Order, axis int, moves ...move) error {
	if j.Recall(order, axis) {
		return j.End()
	}
	j.Require(order <= algo.Descending, "%d is not an Order; use algo.Ascending or algo.Descending", order)
	axes := lineOrder(j, keys.shape, axis)
	if j.Err != nil || keys.len() == 0 {
		return j.End()
	}
	n := keys.permute(axes).shape[keys.rank()-1]
	lines := keys.len() / n
	// A long line of what package algo takes is sorted where it lies.
	sortFlat := flatSorts[keys.kind]
	direct := sortFlat != nil && sortsApart(j, lines, n, 4) && !slices.ContainsFunc(moves, func(m move) bool { return m.src.kind.size() != 4 })
	var finals []move
	for i, m := range moves {
		dst := m.dst.permute(axes)
		run := dst
		if !dst.contiguous() || !direct && (overlap(m.dst, keys) || overlap(m.dst, m.src)) {
			run = scratch(j, dst.kind, dst.shape)
			finals = append(finals, move{dst, run})
		}
		if moves[i].dst = reshaped(j, run, lines, n); m.src.bytes == nil {
			continue
		}
		if src := m.src.permute(axes); !direct {
			moves[i].src = reshaped(j, contiguous(j, src), lines, n)
		} else if !same(run, src) {
			copyTo(j, run, src)
		}
	}
	if direct {
		for line := range j.Ranges(lines, 1) {
			sortFlat(j, moves[0].dst.at(0, line), moves[len(moves)-1].dst.at(0, line), len(moves) > 1, order)
		}
	} else if moves[0].src.bytes != nil {
		sortLines(j, moves[0].src, order, moves)
	} else {
		sortLines(j, reshaped(j, keys.permute(axes), lines, n), order, moves)
	}
	for _, m := range finals {
		copyTo(j, m.dst, m.src)
	}
	return j.End()
}

var flatSorts = map[kind]func(*job.Job, view, view, bool, algo.Order){kindFloat: sortFlat[float32], kindInt: sortFlat[int32], kindUint: sortFlat[uint32]}

func sortFlat[K algo.Number](j *job.Job, keys, values view, paired bool, order algo.Order) {
	j.Delegate(func(ctx context.Context) error {
		if paired {
			return algo.SortPairs(ctx, flat[K](j, keys), flat[uint32](j, values), order)
		}
		return algo.Sort(ctx, flat[K](j, keys), order)
	})
}

// sortUpTo takes contiguous uints.
func sortUpTo(j *job.Job, keys, values view, greatest uint32) {
	j.Delegate(func(ctx context.Context) error {
		return algo.SortPairsUpTo(ctx, flat[uint32](j, keys), flat[uint32](j, values), algo.Ascending, greatest)
	})
}

// sortLines takes views with a line in each row, as many at a time as fit a binding.
func sortLines(j *job.Job, x view, order algo.Order, moves []move) {
	n := x.shape[1]
	for from, to := range j.Ranges(x.shape[0], room(j)/256*256/8/n) {
		j.Releasing(func() {
			places := sortedPlaces(j, keysOf(j, x.span(from, to), order), x.kind.size())
			for _, m := range moves {
				if dst := m.dst.span(from, to); m.src.bytes == nil {
					mapTo(j, dst, "place - uint(i0) * n", compute.Args{"place": places, "n": uint(n)})
				} else {
					gather(j, reshaped(j, dst, dst.len()), reshaped(j, m.src.span(from, to), dst.len()), reshaped(j, places, dst.len()))
				}
			}
		})
	}
}

// key returns the kind of k's keys: see glsl/keys.glsl.
func (k kind) key() kind { return kindUint.times(max(k.size()/4, 1)) }

// keyOf returns the key of an element whose bits are in a variable. It has no more bits than the element.
func (k kind) keyOf(variable string) string {
	switch sign := choose(k.scalar.IsSigned(), uint64(1)<<((8*k.size()-1)%32), 0); {
	case k.scalar == tree.Half:
		return "halfKey(uint(" + variable + "))"
	case k.scalar.IsFloat():
		return "ascending(" + variable + ")"
	case k.size() == 8:
		return fmt.Sprintf("(%s ^ uvec2(0u, %du))", variable, sign)
	default:
		return fmt.Sprintf("(uint(%s) ^ %du)", variable, sign)
	}
}

// keyArgs are what the keyOf "x" needs.
func keyArgs(x view) compute.Args {
	return compute.Args{"x": x.as(x.kind.bits()), "library": library("keys.glsl")}
}

// greatestWord has all the bits of a word of the key of an element of this size.
func greatestWord(size int) uint32 { return ^uint32(0) >> max(32-8*size, 0) }

// keysOf returns keys in scratch that rise in the order given.
func keysOf(j *job.Job, x view, order algo.Order) view {
	keys, args := scratch(j, x.kind.key(), x.shape), keyArgs(x)
	args["flip"] = choose(order == algo.Descending, greatestWord(x.kind.size()), 0)
	mapTo(j, keys, x.kind.keyOf("x")+" ^ flip", args)
	return keys
}

// inNetwork reports whether lines of elements of this size are for network.comp. A processor needs a line for each of its lanes.
func inNetwork(j *job.Job, lines, n, size int) bool {
	slots, alone := networkFor(j, n)
	return n <= 4096 && slots*choose(alone, job.Lanes, 1)*(max(size, 4)+4) <= j.Device.Info().Limits.SharedBytes &&
		8*n <= room(j) && (!j.Processor || lines >= job.Lanes/4 || n <= 32)
}

// networkFor returns one of a few shapes of network.comp, for lines of this length. A software driver has little shared memory.
func networkFor(j *job.Job, n int) (slots int, alone bool) {
	alone = j.Processor && (!j.Driver || n <= 64)
	for slots = choose(alone, 64, 1024); slots < min(n, 4096); {
		slots *= 4
	}
	return slots, alone
}

// sortsApart reports whether each line gets a radix sort of its own, as it is worth the launches.
func sortsApart(j *job.Job, lines, n, size int) bool {
	return !inNetwork(j, lines, n, size) && (lines == 1 || n >= choose(j.Processor, 1<<14, 1<<20))
}

// sortedPlaces returns the row-major places of the keys in each row's stable order. They are the keysOf
// elements of this size, and are spoilt.
func sortedPlaces(j *job.Job, keys view, size int) view {
	lines, n := keys.shape[0], keys.shape[1]
	if inNetwork(j, lines, n, size) {
		return networkPlaces(j, keys)
	}
	// Stable sorts by each word in turn, the least significant first. That is the line's number, if they are sorted together.
	keys, places, apart := reshaped(j, keys, lines*n), enumerated(j, lines*n), sortsApart(j, lines, n, size)
	word := contiguous(j, keys.part(0))
	byWord := func(greatest uint32) {
		for from, to := range j.Ranges(lines*n, choose(apart, n, lines*n)) {
			sortUpTo(j, word.span(from, to), places.span(from, to), greatest)
		}
	}
	if byWord(greatestWord(size)); size == 8 {
		gather(j, word, keys.part(1), places)
		byWord(greatestWord(size))
	}
	if !apart {
		mapTo(j, word, "place / n", compute.Args{"place": places, "n": uint(n)})
		byWord(uint32(lines - 1))
	}
	return reshaped(j, places, lines, n)
}

func networkPlaces(j *job.Job, keys view) view {
	lines, n := keys.shape[0], keys.shape[1]
	places, width := scratch(j, kindUint, keys.shape), job.PowerOfTwo(n)
	slots, alone := networkFor(j, n)
	held := choose(alone, job.Lanes, slots/width)
	j.Launch(job.Kernel{File: "network.comp", Threads: choose(alone, job.Lanes, 0), Macros: job.Macros{"K": keys.kind.glsl(), "SLOTS": slots, "ALONE": alone}},
		compute.Groups(ceilDiv(lines, held), 1, 1),
		compute.Args{"src": flat[byte](j, keys), "dst": flat[byte](j, places), "rows": lines, "n": n, "bits": bits.Len(uint(width - 1))})
	return places
}
