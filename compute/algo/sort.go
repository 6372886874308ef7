package algo

import (
	"context"
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// An Order is the direction of a sort.
type Order uint8

// Ascending is the order of cmp.Compare: NaNs come first and equal each other, and -0
// equals +0. Descending is its reverse. In both, equal keys keep their order.
const (
	Ascending Order = iota
	Descending
)

// Sort sorts keys in place, with a stable radix sort. Every key keeps its bits.
// Scratch: one more copy of keys, plus 5% or 128 KiB, whichever is more.
func Sort[K Number](ctx context.Context, keys *compute.Buffer[K], order Order) error {
	j := begin(ctx, "Sort", named{"keys", keys})
	if !j.Recall(order) {
		sort(j, keys, nil, order, 32)
	}
	return j.End()
}

// SortPairs is Sort with a value that moves with each key. To sort larger records, use
// Iota for the values, and then Gather. Scratch: one more copy of both, and the same beyond that.
func SortPairs[K, V Number](ctx context.Context, keys *compute.Buffer[K], values *compute.Buffer[V], order Order) error {
	return sortPairs(ctx, "SortPairs", keys, values, order, 32)
}

// SortPairsUpTo is SortPairs for keys that are at most greatest, such as labels. It makes a pass only for each
// byte that such keys have. Pairs with greater keys are kept, and land anywhere.
func SortPairsUpTo[V Number](ctx context.Context, keys *compute.Buffer[uint32], values *compute.Buffer[V], order Order, greatest uint32) error {
	return sortPairs(ctx, "SortPairsUpTo", keys, values, order, bits.Len32(greatest))
}

func sortPairs[K, V Number](ctx context.Context, name string, keys *compute.Buffer[K], values *compute.Buffer[V], order Order, width int) error {
	j := begin(ctx, name, named{"keys", keys}, named{"values", values})
	if j.Recall(order, width) {
		return j.End()
	}
	sameLength(j, named{"keys", keys}, named{"values", values})
	apart(j, "values", values, "keys", keys)
	sort(j, keys, job.Words(j, values), order, width)
	return j.End()
}

// mostAlone is the most keys that one thread of a processor sorts in one launch. Mesa has loop rounds for that.
const mostAlone = 4096

// sort orders by the lowest width bits or more, in passes, each of which counts, scans and moves
// by one digit, from the buffers to their copies or back. values may be nil.
func sort[K Number](j *job.Job, keys *compute.Buffer[K], values *compute.Buffer[uint32], order Order, width int) {
	j.Require(order <= Descending, "%d is not an Order; use Ascending or Descending", order)
	n := keys.Len()
	if n < 2 {
		return
	}
	block := job.Grain // which keeps the counts to 3.2% of the keys
	// A short sort takes as long as its launches and its workgroups' latency, so it gets more of those and no scan.
	const fewBlocks = 128
	few, each := !j.Processor && n <= min(fewBlocks*block, j.Most), j.SortKeys
	if few {
		block = max(job.PowerOfTwo(ceilDiv(n, fewBlocks)), 4*job.Threads)
		each = min(each, block/job.Threads)
	}
	for ceilDiv(n, block)<<j.SortBits > j.Most && 2*block <= j.Piece() {
		block *= 2
	}
	pieces := j.Ranges(n, choose(n <= j.Most, n, j.Piece()/block*block))
	tiles, blocks := block/(each*job.Threads), ceilDiv(n, block)
	src, dst := job.Words(j, keys), job.Scratch[uint32](j, n)
	var spare *compute.Buffer[uint32]
	if values != nil {
		spare = job.Scratch[uint32](j, n)
	}
	flip := choose[uint32](order == Descending, math.MaxUint32, 0)
	count := job.Kernel{File: "sort_count.comp", Macros: job.Macros{"BITS": j.SortBits, "KEYS": each, "FEW": few, keyMacro[K](): true}}
	move := job.Kernel{File: "sort_move.comp", Macros: job.Macros{"BITS": j.SortBits, "KEYS": each, "FEW": few, keyMacro[K](): true, "VALUES": values != nil}}
	move.Macros["WHOLE"] = !j.Processor && n%(each*job.Threads) == 0 && n <= j.Most
	grid := groups
	if j.Processor {
		count.File, move.File, grid = "sort_cpu.comp", "sort_cpu.comp", j.Runs
		count.Macros["VALUES"], move.Macros[choose(n <= mostAlone, "ALONE", "MOVE")] = false, true
	}
	if j.Processor && n <= mostAlone {
		args := compute.Args{"src": src, "dst": dst, "n": n, "flip": flip}
		if values != nil {
			args["srcValues"], args["dstValues"] = values, spare
		}
		j.Launch(move, grid(1), args)
		return
	}
	counts, add := job.Scratch[uint32](j, blocks<<j.SortBits), operatorOf[uint32](j, OpAdd)
	for shift := 0; shift < width; shift += j.SortBits {
		argsFor := func(from, to int) compute.Args {
			return compute.Args{
				"src": job.View(j, src, from, to), "counts": counts, "n": to - from,
				"tiles": tiles, "firstBlock": from / block, "blocks": blocks, "shift": shift, "flip": flip,
			}
		}
		for from, to := range pieces {
			args := argsFor(from, to)
			if !j.Processor {
				args["quads"] = args["src"]
			}
			j.Launch(count, grid(ceilDiv(to-from, block)), args)
		}
		if !few {
			j.Releasing(func() { scan(j, counts, counts, add, false) })
		}
		for from, to := range pieces {
			args := argsFor(from, to)
			for low, high := range pieces { // a key may go to any piece
				if args["dst"], args["low"], args["held"] = job.View(j, dst, low, high), low, high-low; values != nil {
					args["srcValues"], args["dstValues"] = job.View(j, values, from, to), job.View(j, spare, low, high)
				}
				j.Launch(move, grid(ceilDiv(to-from, block)), args)
			}
		}
		src, dst, values, spare = dst, src, spare, values
	}
	if ceilDiv(width, j.SortBits)%2 != 0 {
		if job.CopyTo(j, dst, src); values != nil {
			job.CopyTo(j, spare, values)
		}
	}
}
