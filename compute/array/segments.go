package array

import (
	"context"
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// SegmentedReduce sets dst[s] to the combination of x[offsets[s]] up to x[offsets[s+1]] along the first axis, as Reduce would,
// or to op's identity if there are none. dst has x's shape, but for a first length that is one less than that of offsets, which are integers.
//
// An offset that is out of range counts as the nearest end of x, and one that is less than an earlier one counts as that one.
func SegmentedReduce[T Element](ctx context.Context, dst *Array[T], op algo.Op, x, offsets Any) error {
	j := begin(ctx, "SegmentedReduce", named{"dst", dst}, named{"x", x}, named{"offsets", offsets})
	if j.Recall(op) {
		return j.End()
	}
	out, src := dst.erased(), erase(x)
	r := reducerFor(j, out, op, src)
	requireSegments(j, out, "x", src, erase(offsets))
	if j.Err == nil && out.len() > 0 {
		r.into(j, out, src.shape[0], "x", compute.Args{"x": asRecords(j, src)}, soundOffsets(j, erase(offsets), src.shape[0]))
	}
	return j.End()
}

// SegmentedInclusiveScan is InclusiveScan along the first axis, starting anew at each of the offsets, which are as in SegmentedReduce.
// So the elements before the first offset are scanned as a segment too, and so are those from the last one on.
func SegmentedInclusiveScan[T Element](ctx context.Context, dst *Array[T], op algo.Op, x, offsets Any) error {
	j := begin(ctx, "SegmentedInclusiveScan", named{"dst", dst}, named{"x", x}, named{"offsets", offsets})
	return scanSegments(j, dst.erased(), op, erase(x), erase(offsets), true)
}

// SegmentedExclusiveScan is the same for ExclusiveScan.
func SegmentedExclusiveScan[T Element](ctx context.Context, dst *Array[T], op algo.Op, x, offsets Any) error {
	j := begin(ctx, "SegmentedExclusiveScan", named{"dst", dst}, named{"x", x}, named{"offsets", offsets})
	return scanSegments(j, dst.erased(), op, erase(x), erase(offsets), false)
}

func scanSegments(j *job.Job, dst view, op algo.Op, x, offsets view, inclusive bool) error {
	if j.Recall(op) {
		return j.End()
	}
	requireIndices(j, "offsets", offsets)
	s, x := scanFor(j, dst, op, x, inclusive)
	order := lineOrder(j, x.shape, 0)
	if j.Err != nil || dst.len() == 0 {
		return j.End()
	}
	n, m := x.shape[0], offsets.len()
	heads := scratch(j, kindUint, []int{n})
	if job.Fill(j, flat[uint32](j, heads), 0); m > 0 {
		// Of equal offsets only the first stays in range, and it marks its place with itself. No scan needs a mark at 0.
		starts, marks := soundOffsets(j, offsets, n), scratch(j, kindUint, []int{m})
		copyTo(j, marks.span(0, 1), starts.span(0, 1))
		mapTo(j, marks.span(1, m), "start > earlier ? start : ~0u", compute.Args{"start": starts.span(1, m), "earlier": starts.span(0, m-1)})
		j.Delegate(func(ctx context.Context) error {
			return algo.Scatter(ctx, flat[uint32](j, heads), flat[uint32](j, marks), flat[uint32](j, marks))
		})
	}
	all := frame{views: []view{dst, x}}.permute(order)
	heads, _ = heads.broadcast(all.shape())
	s.run(j, frame{views: append(all.views, heads)})
	return j.End()
}

// requireSegments checks that dst has a record like those of src for each segment.
func requireSegments(j *job.Job, dst view, name string, src, offsets view) {
	requireIndices(j, "offsets", offsets)
	requireRecords(j, dst, name, src)
	j.Require(j.Err != nil || offsets.len() == dst.shape[0]+1, "dst has the shape %v, and offsets has %v; there must be one more offset than segments",
		tuple(dst.shape), tuple(offsets.shape))
}

func requireRecords(j *job.Job, dst view, name string, src view) {
	j.Require(dst.rank() > 0 && src.rank() > 0 && slices.Equal(dst.shape[1:], src.shape[1:]),
		"dst has the shape %v, and %s has %v; they must have a first axis, and may differ only along that", tuple(dst.shape), name, tuple(src.shape))
}

// soundOffsets returns uints in scratch that never fall, and are at most n.
func soundOffsets(j *job.Job, offsets view, n int) view {
	sound := scratch(j, kindUint, offsets.shape)
	mapTo(j, sound, "offset > 0 ? min(uint(integerIndex(offset)), n) : 0u", compute.Args{"offset": offsets, "n": uint(n), "library": library("index.glsl")})
	scanFlat[uint32](j, sound, sound, algo.OpMax, true)
	return sound
}

// A reducer combines segments of records. A record is the elements that share an index along the first axis.
type reducer struct {
	statistic
	operand kind
}

func reducerFor(j *job.Job, dst view, op algo.Op, x view) reducer {
	if !writable(j, "dst", dst).kind.complex {
		requireReal(j, x)
	}
	return reducer{operatorOf(j, op, dst.kind), dst.kind.operand()}
}

// segmentFan is how many records, or totals, make a block of segments.comp.
const segmentFan = 32

// into takes sound offsets, and an expression over n rows with a column for each element of a record. dst is not empty.
func (r reducer) into(j *job.Job, dst view, n int, expr string, args compute.Args, offsets view) {
	width := dst.len() / dst.shape[0]
	if n == 0 {
		mapTo(j, dst, "identity", compute.Args{"identity": r.identity})
		return
	}
	totals := scratch(j, r.total, []int{dst.shape[0], width})
	all := &frame{views: []view{positions([]int{n}).repeat(1, width), positions([]int{width}).repeat(0, n)}} // which tell where a piece starts
	take := formulaOf(j, all, "take", args, result{expr, r.operand})
	most := room(j) / r.total.size()
	for left, right := range j.Ranges(width, most) {
		for top, bottom := range j.Ranges(n, min(most/(right-left), n/(segmentFan-1)+1)*(segmentFan-1)) { // so that the blocks fit too
			for piece := range all.cut(1, left, right).cut(0, top, bottom).pieces(0, 2, room(j), false) {
				low, cols := piece.views[0].offset, totals.cut(1, piece.views[1].offset, piece.shape()[1], 1)
				j.Releasing(func() { r.launch(j, piece, take, low, cols, offsets) })
			}
		}
	}
	copyTo(j, dst, reshaped(j, totals, dst.shape...))
}

// launch combines what the records from low on add to each segment with its total so far.
func (r reducer) launch(j *job.Job, records frame, take *formula, low int, totals, offsets view) {
	n, cols := records.shape()[0], records.shape()[1]
	blocks := scratch(j, r.total, []int{max(n/(segmentFan-1)*cols, 1)})
	if j.Err != nil {
		return
	}
	shared := compute.Args{"blocks": blocks.bytes, "low": low, "n": n, "cols": cols, "identity": r.identity}
	header := records.walk(j, shared, narrow, 1, 2) + take.header(shared, false)
	run := func(build bool, items int, args compute.Args) {
		threads, serial, grid := job.Threads, 0, choose(cols == 1, compute.Count(items, 1, 1), compute.Count(cols, items, 1))
		if cols == 1 && j.Processor && !j.Driver {
			threads, serial = 1, 256
			grid, args["items"] = compute.Groups(ceilDiv(items, serial), 1, 1), items
		}
		macros := job.Macros{
			r.name: true, "T": r.total.glsl(), "A": r.total.glsl(), "FAN": segmentFan, "BUILD": build,
			"SERIAL": serial, "ONE_COLUMN": cols == 1, "WIDTH": choose(cols == 1, threads, choose(cols > 8, 32, 4)),
		}
		maps.Copy(macros, r.macros)
		maps.Copy(args, shared)
		j.Launch(job.Kernel{File: "segments.comp", Threads: threads, User: r.user + take.user, Header: header, Macros: macros}, grid, args)
	}
	bounds := min(offsets.len(), room(j)/4) // without the rest, it only builds blocks in vain
	for lower, level, count := 0, 0, n/segmentFan; count > 0; lower, level, count = level, level+count, count/segmentFan {
		run(true, count, compute.Args{"offsets": flat[byte](j, offsets.span(0, bounds)), "bounds": bounds, "lower": lower, "level": level})
	}
	pitch := totals.strides[0]
	for from, to := range j.Ranges(totals.shape[0], room(j)/r.total.size()/pitch-1) {
		run(false, to-from, compute.Args{"offsets": flat[byte](j, offsets.span(from, to+1)), "totals": flat[byte](j, totals.span(from, to)), "pitch": pitch})
	}
}
