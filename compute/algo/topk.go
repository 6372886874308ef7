package algo

import (
	"context"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

const (
	// segment is how many candidates a workgroup selects from.
	segment = 16 * job.Threads
	// mostSelected is the largest k for which selecting beats sorting.
	mostSelected = segment / 4
	// shortRow is the most candidates that are quicker to rank than to select from first.
	shortRow = 128
)

// TopK finds the k greatest elements of each row of src, which has rows * cols elements,
// row after row. It stores them in values, greatest first, and their columns in indices;
// both have rows * k elements. The order is that of a Descending sort: of equal elements
// the first wins, and NaN is least.
//
// Scratch: up to k = 1024, four times values for every 4096 columns or part of them.
// A larger k sorts everything, and takes 4.1 times src, plus 128 KiB.
func TopK[T Number](ctx context.Context, values *compute.Buffer[T], indices *compute.Buffer[uint32], src *compute.Buffer[T], rows, cols, k int) error {
	j := begin(ctx, "TopK", named{"values", values}, named{"indices", indices}, named{"src", src})
	if j.Recall(rows, cols, k) {
		return j.End()
	}
	shaped(j, named{"src", src}, rows, cols)
	j.Require(k >= 0 && k <= cols, "k is %d; it must be from 0 to the %d columns", k, cols)
	shaped(j, named{"values", values}, rows, k)
	shaped(j, named{"indices", indices}, rows, k)
	apart(j, "values", values, "src", src)
	apart(j, "indices", indices, "src", src)
	apart(j, "indices", indices, "values", values)
	switch {
	case j.Err != nil || values.Len() == 0:
	case k > mostSelected:
		topBySorting(j, values, indices, src, cols, k)
	default:
		for top, bottom := range j.Ranges(rows, choose(src.Len() <= j.Most, rows, j.Piece()/cols)) {
			j.Releasing(func() {
				topBySelecting(j, job.View(j, values, top*k, bottom*k), job.View(j, indices, top*k, bottom*k), job.View(j, src, top*cols, bottom*cols), cols, k)
			})
		}
	}
	return j.End()
}

// topBySelecting keeps the best k of each segment until few are left, and ranks those. A processor's
// kernel does both, so it goes on until a row is one segment. src is longer than a binding only if it is one row.
func topBySelecting[T Number](j *job.Job, values *compute.Buffer[T], indices *compute.Buffer[uint32], src *compute.Buffer[T], cols, k int) {
	rows := src.Len() / cols
	settings := job.Macros{keyMacro[T](): true, "INDEXED": false}
	length, few := segment, max(k, shortRow)
	if j.Processor {
		if !j.Budgeted { // the longer a segment, the less often its best change
			length = min(job.PowerOfTwo(max(ceilDiv(cols, ceilDiv(j.Cores*j.Runners(), rows)), segment)), 1<<(bits.Len(uint(j.Piece()))-1))
		}
		few = length
	}
	keptOf := func(cols int) int { return cols/length*k + min(cols%length, k) }
	keys := job.Words(j, src)
	var places *compute.Buffer[uint32]
	launch := func(last bool, from, to int, dst, dstIndices *compute.Buffer[uint32]) {
		args := compute.Args{"src": job.View(j, keys, from, from+rows*(to-from)), "dst": dst, "dstIndices": dstIndices, "cols": to - from, "firstCol": from, "k": k}
		if places != nil {
			args["srcIndices"] = job.View(j, places, from, from+rows*(to-from))
		}
		if last && !j.Processor {
			j.Launch(job.Kernel{File: "topk_rank.comp", Macros: settings}, invocations(rows*cols), args)
			return
		}
		segments := ceilDiv(to-from, length)
		if args["segments"], args["kept"] = segments, keptOf(to-from); j.Processor {
			args["rows"], args["segment"] = rows, length
			j.Launch(job.Kernel{File: "topk_cpu.comp", Macros: settings}, j.Runs(rows*segments), args)
		} else {
			j.Launch(job.Kernel{File: "topk_select.comp", Macros: settings}, groups(rows*segments), args)
		}
	}
	for cols > few {
		keptKeys, keptPlaces := job.Scratch[uint32](j, rows*keptOf(cols)), job.Scratch[uint32](j, rows*keptOf(cols))
		for from, to := range j.Ranges(cols, choose(cols <= j.Most, cols, j.Piece()/length*length)) {
			at, end := keptOf(from), keptOf(from)+rows*keptOf(to-from)
			launch(false, from, to, job.View(j, keptKeys, at, end), job.View(j, keptPlaces, at, end))
		}
		keys, places, cols, settings["INDEXED"] = keptKeys, keptPlaces, keptOf(cols), true
	}
	launch(true, 0, cols, job.Words(j, values), indices)
}

// topBySorting sorts the positions of all elements by value, and then stably by row.
func topBySorting[T Number](j *job.Job, values *compute.Buffer[T], indices *compute.Buffer[uint32], src *compute.Buffer[T], cols, k int) {
	n := src.Len()
	keys, places := job.Scratch[T](j, n), job.Scratch[uint32](j, n)
	job.CopyTo(j, keys, src)
	mapTo(j, places, "i", nil)
	j.Releasing(func() { sort(j, keys, places, Descending, 32) })
	spare := job.Words(j, keys)
	if n > cols {
		mapTo(j, spare, "place / cols", compute.Args{"place": places, "cols": uint(cols)})
		j.Releasing(func() { sort(j, spare, places, Ascending, bits.Len(uint(n/cols-1))) })
	}
	firsts := job.View(j, spare, 0, indices.Len())
	mapTo(j, firsts, "i / k * cols + i % k", compute.Args{"k": uint(k), "cols": uint(cols)})
	chosen := job.Scratch[uint32](j, indices.Len())
	permute(j, chosen, places, firsts, false)
	permute(j, values, src, chosen, false)
	mapTo(j, indices, "place % cols", compute.Args{"place": chosen, "cols": uint(cols)})
}
