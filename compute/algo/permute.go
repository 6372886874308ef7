package algo

import (
	"context"
	"iter"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute"
)

// Gather sets dst[i] to src[indices[i]], or to zero if that index is out of range.
// dst is as long as indices. T is any element whose size is a multiple of 4 bytes.
func Gather[T any](ctx context.Context, dst, src *compute.Buffer[T], indices *compute.Buffer[uint32]) error {
	j := begin(ctx, "Gather", named{"dst", dst}, named{"src", src}, named{"indices", indices})
	j.sameLength(named{"dst", dst}, named{"indices", indices})
	permute(j, dst, src, indices, false)
	return j.end()
}

// Scatter sets dst[indices[i]] to src[i], unless that index is out of range, and leaves
// the rest of dst as it is. src is as long as indices. T is any element whose size is a
// multiple of 4 bytes. To repeat an index is a race, which the checked CPU device
// reports: each 4 bytes of that element come from any one of its sources.
func Scatter[T any](ctx context.Context, dst, src *compute.Buffer[T], indices *compute.Buffer[uint32]) error {
	j := begin(ctx, "Scatter", named{"dst", dst}, named{"src", src}, named{"indices", indices})
	j.sameLength(named{"src", src}, named{"indices", indices})
	permute(j, dst, src, indices, true)
	return j.end()
}

func permute[T any](j *job, dst, src *compute.Buffer[T], indices *compute.Buffer[uint32], scatter bool) {
	var element T
	size := int(unsafe.Sizeof(element))
	j.require(size%4 == 0, "a %T has %d bytes; an element must be a multiple of 4", element, size)
	apart(j, "dst", dst, "src", src)
	apart(j, "dst", dst, "indices", indices)
	each := max(size/4, 1)
	pieces := func(n int) iter.Seq2[int, int] { return j.ranges(n, choose(n <= j.most/each, n, j.piece()/each)) }
	for from, to := range pieces(indices.Len()) {
		for low, high := range pieces(choose(scatter, dst, src).Len()) {
			listed, table := view(j, choose(scatter, src, dst), from, to), view(j, choose(scatter, dst, src), low, high)
			j.launch(kernel{file: "permute.comp", macros: macros{"WORDS": each, "SCATTER": scatter}}, invocations((to-from)*each), compute.Args{
				"dst": words(j, choose(scatter, table, listed)), "src": words(j, choose(scatter, listed, table)),
				"indices": view(j, indices, from, to), "low": low, "n": high - low,
			})
		}
	}
}

// Compact copies to the start of dst, in order, the elements of src for which a GLSL
// expression is true. It waits, and returns how many there are. The rest of dst, which
// is at least as long as src, stays as it is.
//
// In the predicate x is the element of src. i and the names in args, which may be nil,
// are as in Map. Scratch: 3.2% of src.
func Compact[T Number](ctx context.Context, dst, src *compute.Buffer[T], predicate string, args compute.Args) (int, error) {
	j := begin(ctx, "Compact", named{"dst", dst}, named{"src", src})
	count, err := result(j, compact(j, dst, src, predicate, args))
	return int(count), err
}

// CompactInto is Compact without the wait: it stores the number in count, which has one element.
func CompactInto[T Number](ctx context.Context, dst *compute.Buffer[T], count *compute.Buffer[uint32], src *compute.Buffer[T], predicate string, args compute.Args) error {
	j := begin(ctx, "CompactInto", named{"dst", dst}, named{"src", src})
	return resultInto(j, "count", count, func() *compute.Buffer[uint32] { return compact(j, dst, src, predicate, args) })
}

// compact returns scratch that holds the count.
func compact[T Number](j *job, dst, src *compute.Buffer[T], predicate string, args compute.Args) *compute.Buffer[uint32] {
	j.require(dst.Len() >= src.Len(), "dst has %d elements, and needs room for all %d of src", dst.Len(), src.Len())
	apart(j, "dst", dst, "src", src)
	all := compute.Args{"x": src}
	for name, value := range args {
		j.require(name != "x", "args has \"x\", which is the element of src; choose another name")
		all[name] = value
	}
	f := j.formula("bool", predicate, all, named{"src", src})
	n := src.Len()
	tiles := ceilDiv(n, grain)
	marks, counts := scratch[uint32](j, tiles*threads), scratch[uint32](j, max(tiles, 1))
	if n == 0 {
		fill(j, counts, 0)
	}
	marksOf := func(from, to int) *compute.Buffer[uint32] { return view(j, marks, from/32, ceilDiv(to, grain)*threads) }
	for from, to := range j.pieces(n) {
		f.aim(from, to)
		f.args["marks"], f.args["counts"], f.args["n"] = marksOf(from, to), view(j, counts, from/grain, counts.Len()), to-from
		j.launch(kernel{file: "compact_mark.comp", user: f.user, formula: f, header: f.header("bool", false)}, groups(ceilDiv(to-from, grain)), f.args)
	}
	if tiles > 1 {
		scan(j, counts, counts, operatorOf[uint32](j, OpAdd), true)
	}
	move, grid := kernel{file: choose(j.processor, "compact_cpu.comp", "compact_move.comp")}, choose(j.processor, j.runs, groups)
	for from, to := range j.pieces(n) {
		for low, high := range j.pieces(to) { // no element moves up
			j.launch(move, grid(ceilDiv(to-from, grain)), compute.Args{
				"dst": words(j, view(j, dst, low, high)), "src": words(j, view(j, src, from, to)), "marks": marksOf(from, to), "counts": counts,
				"n": to - from, "firstTile": from / grain, "low": low, "held": high - low,
			})
		}
	}
	return view(j, counts, counts.Len()-1, counts.Len())
}
