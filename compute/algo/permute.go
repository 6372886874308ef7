package algo

import (
	"context"
	"iter"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Gather sets dst[i] to src[indices[i]], or to zero if that index is out of range.
// dst is as long as indices. T is any element whose size is a multiple of 4 bytes.
func Gather[T any](ctx context.Context, dst, src *compute.Buffer[T], indices *compute.Buffer[uint32]) error {
	j := begin(ctx, "Gather", named{"dst", dst}, named{"src", src}, named{"indices", indices})
	sameLength(j, named{"dst", dst}, named{"indices", indices})
	if !j.Recall() {
		permute(j, dst, src, indices, false)
	}
	return j.End()
}

// Scatter sets dst[indices[i]] to src[i], unless that index is out of range, and leaves
// the rest of dst as it is. src is as long as indices. T is any element whose size is a
// multiple of 4 bytes. To repeat an index is a race, which the checked CPU device
// reports: each 4 bytes of that element come from any one of its sources.
func Scatter[T any](ctx context.Context, dst, src *compute.Buffer[T], indices *compute.Buffer[uint32]) error {
	j := begin(ctx, "Scatter", named{"dst", dst}, named{"src", src}, named{"indices", indices})
	sameLength(j, named{"src", src}, named{"indices", indices})
	if !j.Recall() {
		permute(j, dst, src, indices, true)
	}
	return j.End()
}

func permute[T any](j *job.Job, dst, src *compute.Buffer[T], indices *compute.Buffer[uint32], scatter bool) {
	var element T
	size := int(unsafe.Sizeof(element))
	j.Require(size%4 == 0, "a %T has %d bytes; an element must be a multiple of 4", element, size)
	apart(j, "dst", dst, "src", src)
	apart(j, "dst", dst, "indices", indices)
	each := max(size/4, 1)
	pieces := func(n int) iter.Seq2[int, int] { return j.Ranges(n, choose(n <= j.Most/each, n, j.Piece()/each)) }
	for from, to := range pieces(indices.Len()) {
		for low, high := range pieces(choose(scatter, dst, src).Len()) {
			listed, table := job.View(j, choose(scatter, src, dst), from, to), job.View(j, choose(scatter, dst, src), low, high)
			j.Launch(job.Kernel{File: "permute.comp", Macros: job.Macros{"WORDS": each, "SCATTER": scatter}}, invocations((to-from)*each), compute.Args{
				"dst": job.Words(j, choose(scatter, table, listed)), "src": job.Words(j, choose(scatter, listed, table)),
				"indices": job.View(j, indices, from, to), "low": low, "n": high - low,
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
	count, err := result(j, func() *compute.Buffer[uint32] { return compact(j, dst, src, predicate, args) }, &args, predicate)
	return int(count), err
}

// CompactInto is Compact without the wait: it stores the number in count, which has one element.
func CompactInto[T Number](ctx context.Context, dst *compute.Buffer[T], count *compute.Buffer[uint32], src *compute.Buffer[T], predicate string, args compute.Args) error {
	j := begin(ctx, "CompactInto", named{"dst", dst}, named{"src", src})
	return resultInto(j, "count", count, func() *compute.Buffer[uint32] { return compact(j, dst, src, predicate, args) }, &args, predicate)
}

// compact returns scratch that holds the count.
func compact[T Number](j *job.Job, dst, src *compute.Buffer[T], predicate string, args compute.Args) *compute.Buffer[uint32] {
	j.Require(dst.Len() >= src.Len(), "dst has %d elements, and needs room for all %d of src", dst.Len(), src.Len())
	apart(j, "dst", dst, "src", src)
	all := compute.Args{"x": src}
	for name, value := range args {
		j.Require(name != "x", "args has \"x\", which is the element of src; choose another name")
		all[name] = value
	}
	f := formulaOf(j, "bool", predicate, all, named{"src", src})
	n := src.Len()
	tiles := ceilDiv(n, job.Grain)
	marks, counts := job.Scratch[uint32](j, tiles*job.Threads), job.Scratch[uint32](j, max(tiles, 1))
	if n == 0 {
		job.Fill(j, counts, 0)
	}
	marksOf := func(from, to int) *compute.Buffer[uint32] {
		return job.View(j, marks, from/32, ceilDiv(to, job.Grain)*job.Threads)
	}
	for from, to := range j.Pieces(n) {
		f.aim(from, to)
		f.args["marks"], f.args["counts"], f.args["n"] = marksOf(from, to), job.View(j, counts, from/job.Grain, counts.Len()), to-from
		j.Launch(job.Kernel{File: "compact_mark.comp", User: f.user, Scalars: f.scalars, Header: f.header("bool", false)}, groups(ceilDiv(to-from, job.Grain)), f.args)
	}
	if tiles > 1 {
		scan(j, counts, counts, operatorOf[uint32](j, OpAdd), true)
	}
	move, grid := job.Kernel{File: choose(j.Processor, "compact_cpu.comp", "compact_move.comp"), Macros: job.Macros{"PIECES": n > j.Most}}, choose(j.Processor, j.Runs, groups)
	for from, to := range j.Pieces(n) {
		for low, high := range j.Pieces(to) { // no element moves up, and a tile with none for this piece is skipped
			j.Launch(move, grid(ceilDiv(to-from, job.Grain)), compute.Args{
				"dst": job.Words(j, job.View(j, dst, low, high)), "src": job.Words(j, job.View(j, src, from, to)), "marks": marksOf(from, to), "counts": counts,
				"n": to - from, "firstTile": from / job.Grain, "low": low, "held": high - low,
			})
		}
	}
	return job.View(j, counts, counts.Len()-1, counts.Len())
}
