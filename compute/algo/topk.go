package algo

import (
	"context"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute"
)

const (
	// segment is how many candidates a workgroup selects from.
	segment = 16 * threads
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
// A larger k sorts everything, and takes 4.1 times src.
func TopK[T Number](ctx context.Context, values *compute.Buffer[T], indices *compute.Buffer[uint32], src *compute.Buffer[T], rows, cols, k int) error {
	j := begin(ctx, "TopK", named{"values", values}, named{"indices", indices}, named{"src", src})
	j.shaped(named{"src", src}, rows, cols)
	j.require(k >= 0 && k <= cols, "k is %d; it must be from 0 to the %d columns", k, cols)
	j.shaped(named{"values", values}, rows, k)
	j.shaped(named{"indices", indices}, rows, k)
	apart(j, "values", values, "src", src)
	apart(j, "indices", indices, "src", src)
	apart(j, "indices", indices, "values", values)
	switch {
	case j.err != nil || values.Len() == 0:
	case k > mostSelected:
		topBySorting(j, values, indices, src, cols, k)
	default:
		for top, bottom := range j.ranges(rows, choose(src.Len() <= j.most, rows, j.piece()/cols)) {
			j.releasing(func() {
				topBySelecting(j, view(j, values, top*k, bottom*k), view(j, indices, top*k, bottom*k), view(j, src, top*cols, bottom*cols), cols, k)
			})
		}
	}
	return j.end()
}

// topBySelecting keeps the best k of each segment until few are left, and ranks those. A processor's
// kernel does both, so it goes on until a row is one segment. src is longer than a binding only if it is one row.
func topBySelecting[T Number](j *job, values *compute.Buffer[T], indices *compute.Buffer[uint32], src *compute.Buffer[T], cols, k int) {
	rows := src.Len() / cols
	settings := macros{keyMacro[T](): true, "INDEXED": false}
	length, few := segment, max(k, shortRow)
	if j.processor {
		if !j.budgeted { // the longer a segment, the less often its best change
			length = min(powerOfTwo(max(ceilDiv(cols, ceilDiv(j.cores*j.runners(), rows)), segment)), 1<<(bits.Len(uint(j.piece()))-1))
		}
		few = length
	}
	keptOf := func(cols int) int { return cols/length*k + min(cols%length, k) }
	keys := words(j, src)
	var places *compute.Buffer[uint32]
	launch := func(last bool, from, to int, dst, dstIndices *compute.Buffer[uint32]) {
		args := compute.Args{"src": view(j, keys, from, from+rows*(to-from)), "dst": dst, "dstIndices": dstIndices, "cols": to - from, "firstCol": from, "k": k}
		if places != nil {
			args["srcIndices"] = view(j, places, from, from+rows*(to-from))
		}
		if last && !j.processor {
			j.launch(kernel{file: "topk_rank.comp", macros: settings}, invocations(rows*cols), args)
			return
		}
		segments := ceilDiv(to-from, length)
		if args["segments"], args["kept"] = segments, keptOf(to-from); j.processor {
			args["rows"], args["segment"] = rows, length
			j.launch(kernel{file: "topk_cpu.comp", macros: settings}, j.runs(rows*segments), args)
		} else {
			j.launch(kernel{file: "topk_select.comp", macros: settings}, groups(rows*segments), args)
		}
	}
	for cols > few {
		keptKeys, keptPlaces := scratch[uint32](j, rows*keptOf(cols)), scratch[uint32](j, rows*keptOf(cols))
		for from, to := range j.ranges(cols, choose(cols <= j.most, cols, j.piece()/length*length)) {
			at, end := keptOf(from), keptOf(from)+rows*keptOf(to-from)
			launch(false, from, to, view(j, keptKeys, at, end), view(j, keptPlaces, at, end))
		}
		keys, places, cols, settings["INDEXED"] = keptKeys, keptPlaces, keptOf(cols), true
	}
	launch(true, 0, cols, words(j, values), indices)
}

// topBySorting sorts the positions of all elements by value, and then stably by row.
func topBySorting[T Number](j *job, values *compute.Buffer[T], indices *compute.Buffer[uint32], src *compute.Buffer[T], cols, k int) {
	n := src.Len()
	keys, places := scratch[T](j, n), scratch[uint32](j, n)
	copyTo(j, keys, src)
	mapTo(j, places, "i", nil)
	j.releasing(func() { sort(j, keys, places, Descending) })
	spare := words(j, keys)
	if n > cols {
		mapTo(j, spare, "place / cols", compute.Args{"place": places, "cols": uint(cols)})
		j.releasing(func() { sort(j, spare, places, Ascending) })
	}
	firsts := view(j, spare, 0, indices.Len())
	mapTo(j, firsts, "i / k * cols + i % k", compute.Args{"k": uint(k), "cols": uint(cols)})
	chosen := scratch[uint32](j, indices.Len())
	permute(j, chosen, places, firsts, false)
	permute(j, values, src, chosen, false)
	mapTo(j, indices, "place % cols", compute.Args{"place": chosen, "cols": uint(cols)})
}
