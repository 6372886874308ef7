package algo

import (
	"context"
	"maps"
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
// Scratch: one more copy of keys, plus 6% or 128 KiB, whichever is more.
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

// A sorter is the shape of a sort, and its buffers. values and spare may be nil.
type sorter struct {
	src, dst, values, spare *compute.Buffer[uint32]
	key                     string // as keyMacro gives it
	flip                    uint32
	n, span                 int  // the keys of all pieces, and of each but the last
	block, each             int  // the keys of a workgroup, and of a thread at one time
	few                     bool // the blocks are so few that their counts need no scan
}

// sort orders by the lowest width bits or more, in passes, each of which moves
// by one digit, from the buffers to their copies or back. values may be nil.
func sort[K Number](j *job.Job, keys *compute.Buffer[K], values *compute.Buffer[uint32], order Order, width int) {
	j.Require(order <= Descending, "%d is not an Order; use Ascending or Descending", order)
	n := keys.Len()
	if n < 2 {
		return
	}
	s := sorterFor(j, n)
	s.key, s.flip = keyMacro[K](), choose[uint32](order == Descending, math.MaxUint32, 0)
	if s.src, s.dst, s.values = job.Words(j, keys), job.Scratch[uint32](j, n), values; values != nil {
		s.spare = job.Scratch[uint32](j, n)
	}
	if j.Processor && n <= mostAlone {
		j.Launch(s.kernel(j, "", "ALONE"), j.Runs(1), s.moving(j, compute.Args{"n": n, "flip": s.flip}, 0, n, 0, n))
		return
	}
	pass, copied := s.prepare(j, ceilDiv(width, j.SortBits)), false
	for shift := 0; shift < width; shift += j.SortBits {
		j.Releasing(func() { pass(shift) })
		if s.span >= n {
			s.swap()
			copied = !copied
		}
	}
	if copied {
		if job.CopyTo(j, s.dst, s.src); values != nil {
			job.CopyTo(j, s.spare, s.values)
		}
	}
}

func sorterFor(j *job.Job, n int) sorter {
	// A short sort takes as long as its launches and its workgroups' latency, so it gets more of those and no scan.
	s := sorter{n: n, block: job.Grain, each: j.SortKeys} // which keeps the counts to 3.2% of the keys
	if s.few = !j.Processor && n <= min(j.FewBlocks*s.block, j.Most); s.few {
		s.block = max(job.PowerOfTwo(ceilDiv(n, j.FewBlocks)), 4*job.Threads)
		s.each = min(s.each, s.block/job.Threads)
	}
	for ceilDiv(n, s.block)<<j.SortBits > j.Most && 2*s.block <= j.Piece() {
		s.block *= 2
	}
	s.span = choose(n <= j.Most, n, j.Piece()/s.block*s.block)
	return s
}

// prepare returns the function that makes a pass. Where it can, it counts the digits of all passes now, and each then reads its keys once.
func (s *sorter) prepare(j *job.Job, passes int) (pass func(shift int)) {
	if s.few || s.span < s.n || j.Sweep.Window == 0 || passes < 2 {
		counts := job.Scratch[uint32](j, ceilDiv(s.n, s.block)<<j.SortBits)
		return func(shift int) { s.pass(j, counts, shift) }
	}
	s.each = j.Sweep.Keys
	tiles := ceilDiv(s.n, s.each*job.Threads)
	states, totals := job.Scratch[uint32](j, tiles<<j.SortBits), job.Scratch[uint32](j, passes<<j.SortBits+1)
	mapTo(j, states, "0u", nil)
	mapTo(j, totals, "0u", nil)
	launch := func(k job.Kernel, tilesEach, shift int, args compute.Args) {
		maps.Copy(args, compute.Args{"src": s.src, "n": s.n, "tiles": tilesEach, "shift": shift, "flip": s.flip})
		k.Bare = true
		j.Launch(k, groups(ceilDiv(tiles, tilesEach)), args)
	}
	k := s.kernel(j, "sort_totals.comp", "COUNTS")
	k.Macros["PASSES"] = passes
	launch(k, ceilDiv(tiles, job.Busy), 0, compute.Args{"quads": s.src, "totals": totals})
	scan(j, totals, totals, operatorOf[uint32](j, OpAdd), false)
	return func(shift int) {
		k := s.kernel(j, "sort_move.comp", "MOVE")
		k.Macros["WINDOW"], k.Macros["VOLATILE"] = j.Sweep.Window, j.Sweep.Volatile
		launch(k, 1, shift, s.moving(j, compute.Args{"counts": totals, "states": states, "spins": j.Spins}, 0, s.n, 0, s.n))
	}
}

func (s *sorter) swap() { s.src, s.dst, s.values, s.spare = s.dst, s.src, s.spare, s.values }

// kernel returns a GPU's kernel, or the form of a processor's that a macro chooses.
func (s *sorter) kernel(j *job.Job, file, form string) job.Kernel {
	macros := job.Macros{"BITS": j.SortBits, "KEYS": s.each, "FEW": s.few, s.key: true, form: true}
	if form != "COUNTS" {
		macros["CREWS_APART"] = j.CrewsApart
		macros["VALUES"], macros["PIECES"], macros["WHOLE"] = s.values != nil, s.span < s.n, !j.Processor && s.n%(s.each*job.Threads) == 0
	}
	return job.Kernel{File: choose(j.Processor, "sort_cpu.comp", file), Macros: macros}
}

// moving adds to args one range of the keys and values as the source, and another of their copies as the destination.
func (s *sorter) moving(j *job.Job, args compute.Args, from, to, low, high int) compute.Args {
	if args["src"], args["dst"] = job.View(j, s.src, from, to), job.View(j, s.dst, low, high); s.values != nil {
		args["srcValues"], args["dstValues"] = job.View(j, s.values, from, to), job.View(j, s.spare, low, high)
	}
	return args
}

// pass sorts by one digit into the copies. If there are several pieces it sorts each so, and then spreads them back.
func (s *sorter) pass(j *job.Job, counts *compute.Buffer[uint32], shift int) {
	pieces, blocks, grid := ceilDiv(s.n, s.span), ceilDiv(s.n, s.block), choose(j.Processor, j.Runs, groups)
	argsFor := func(from, to int) compute.Args {
		return compute.Args{
			"counts": counts, "n": to - from, "tiles": s.block / (s.each * job.Threads), "firstBlock": from / s.block, "blocks": blocks, "shift": shift, "flip": s.flip,
		}
	}
	for from, to := range j.Ranges(s.n, s.span) {
		args := argsFor(from, to)
		if args["src"] = job.View(j, s.src, from, to); !j.Processor {
			args["quads"] = args["src"]
		}
		j.Launch(s.kernel(j, "sort_count.comp", "COUNTS"), grid(ceilDiv(to-from, s.block)), args)
	}
	if !s.few {
		j.Releasing(func() { scan(j, counts, counts, operatorOf[uint32](j, OpAdd), false) })
	}
	var r routes
	if pieces > 1 {
		r = routes{job.Scratch[uint32](j, pieces<<j.SortBits), job.Scratch[uint32](j, pieces*(pieces+1))}
		j.Launch(job.Kernel{File: "sort_route.comp", Macros: job.Macros{"BITS": j.SortBits}}, invocations(pieces), compute.Args{
			"counts": counts, "shifts": r.shifts, "bounds": r.bounds, "n": s.n, "blocks": blocks, "pieces": pieces, "span": s.span, "blocksEach": s.span / s.block,
		})
	}
	for from, to := range j.Ranges(s.n, s.span) {
		args := s.moving(j, argsFor(from, to), from, to, from, to)
		if pieces > 1 {
			args["shifts"] = r.shiftsOf(j, from/s.span)
		}
		j.Launch(s.kernel(j, "sort_move.comp", "MOVE"), grid(ceilDiv(to-from, s.block)), args)
	}
	if pieces > 1 {
		back := *s
		back.swap()
		back.spread(j, r, shift)
	}
}

// routes are what sort_route.comp writes.
type routes struct{ shifts, bounds *compute.Buffer[uint32] }

func (r routes) shiftsOf(j *job.Job, piece int) *compute.Buffer[uint32] {
	return job.View(j, r.shifts, piece<<j.SortBits, (piece+1)<<j.SortBits)
}

// spread takes the keys from each sorted piece to every other. A launch has a thread for 16 keys of an
// even share, so all of them together take time in proportion to the keys, however those are shared.
func (s *sorter) spread(j *job.Job, r routes, shift int) {
	pieces := ceilDiv(s.n, s.span)
	k := job.Kernel{File: "sort_spread.comp", Threads: j.Team(), Macros: job.Macros{"BITS": j.SortBits, s.key: true, "VALUES": s.values != nil}}
	for from, to := range j.Ranges(s.n, s.span) {
		for low, high := range j.Ranges(s.n, s.span) {
			args := compute.Args{"shifts": r.shiftsOf(j, from/s.span), "bounds": r.bounds, "bound": from/s.span*(pieces+1) + low/s.span, "shift": shift, "flip": s.flip, "low": low}
			j.Launch(k, groups(ceilDiv(to-from, 16*pieces*k.Threads)), s.moving(j, args, from, to, low, high))
		}
	}
}
