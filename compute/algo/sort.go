package algo

import (
	"context"
	"math"

	"github.com/tandem-gpu/tandem/compute"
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
// Scratch: one more copy of keys, plus at most 5%.
func Sort[K Number](ctx context.Context, keys *compute.Buffer[K], order Order) error {
	j := begin(ctx, "Sort", named{"keys", keys})
	sort(j, keys, nil, order)
	return j.end()
}

// SortPairs is Sort with a value that moves with each key. To sort larger records, use
// Iota for the values, and then Gather. Scratch: one more copy of both, plus at most 5%.
func SortPairs[K, V Number](ctx context.Context, keys *compute.Buffer[K], values *compute.Buffer[V], order Order) error {
	j := begin(ctx, "SortPairs", named{"keys", keys}, named{"values", values})
	j.sameLength(named{"keys", keys}, named{"values", values})
	apart(j, "values", values, "keys", keys)
	sort(j, keys, words(j, values), order)
	return j.end()
}

// mostAlone is the most keys that one thread of a processor sorts in one launch. Mesa has loop rounds for that.
const mostAlone = 4096

// sort makes an even number of passes, each of which counts, scans and moves by one
// digit, from the buffers to their copies or back. values may be nil.
func sort[K Number](j *job, keys *compute.Buffer[K], values *compute.Buffer[uint32], order Order) {
	j.require(order <= Descending, "%d is not an Order; use Ascending or Descending", order)
	n := keys.Len()
	if n < 2 {
		return
	}
	block := grain // which keeps the counts to 3.2% of the keys
	for ceilDiv(n, block)<<j.sortBits > j.most && 2*block <= j.piece() {
		block *= 2
	}
	pieces := j.ranges(n, choose(n <= j.most, n, j.piece()/block*block))
	tiles, blocks := block/(j.sortKeys*threads), ceilDiv(n, block)
	src, dst := words(j, keys), scratch[uint32](j, n)
	var spare *compute.Buffer[uint32]
	if values != nil {
		spare = scratch[uint32](j, n)
	}
	flip := choose[uint32](order == Descending, math.MaxUint32, 0)
	count := kernel{file: "sort_count.comp", macros: macros{"BITS": j.sortBits, "KEYS": j.sortKeys, keyMacro[K](): true}}
	move := kernel{file: "sort_move.comp", macros: macros{"BITS": j.sortBits, "KEYS": j.sortKeys, keyMacro[K](): true, "VALUES": values != nil}}
	grid := groups
	if j.processor {
		count.file, move.file, grid = "sort_cpu.comp", "sort_cpu.comp", j.runs
		count.macros["VALUES"], move.macros[choose(n <= mostAlone, "ALONE", "MOVE")] = false, true
	}
	if j.processor && n <= mostAlone {
		args := compute.Args{"src": src, "dst": dst, "n": n, "flip": flip}
		if values != nil {
			args["srcValues"], args["dstValues"] = values, spare
		}
		j.launch(move, grid(1), args)
		return
	}
	counts, add := scratch[uint32](j, blocks<<j.sortBits), operatorOf[uint32](j, OpAdd)
	for shift := 0; shift < 32; shift += j.sortBits {
		argsFor := func(from, to int) compute.Args {
			return compute.Args{
				"src": view(j, src, from, to), "counts": counts, "n": to - from,
				"tiles": tiles, "firstBlock": from / block, "blocks": blocks, "shift": shift, "flip": flip,
			}
		}
		for from, to := range pieces {
			args := argsFor(from, to)
			if !j.processor {
				args["quads"] = args["src"]
			}
			j.launch(count, grid(ceilDiv(to-from, block)), args)
		}
		j.releasing(func() { scan(j, counts, counts, add, false) })
		for from, to := range pieces {
			args := argsFor(from, to)
			for low, high := range pieces { // a key may go to any piece
				if args["dst"], args["low"], args["held"] = view(j, dst, low, high), low, high-low; values != nil {
					args["srcValues"], args["dstValues"] = view(j, values, from, to), view(j, spare, low, high)
				}
				j.launch(move, grid(ceilDiv(to-from, block)), args)
			}
		}
		src, dst, values, spare = dst, src, spare, values
	}
}
