package array

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// InclusiveScan sets each element of dst to the combination of the elements of x up to and including that one along
// an axis: with algo.OpAdd, to NumPy's cumsum. dst has x's shape. The elements are converted and combined as in Reduce, in their
// order, and a float sum is as accurate as a pairwise one.
func InclusiveScan[T Element](ctx context.Context, dst *Array[T], op algo.Op, x Any, axis int) error {
	return scanAlong(begin(ctx, "InclusiveScan", named{"dst", dst}, named{"x", x}), dst.erased(), op, erase(x), axis, true)
}

// ExclusiveScan is InclusiveScan with each element left out of its own result, so the first is op's identity.
func ExclusiveScan[T Element](ctx context.Context, dst *Array[T], op algo.Op, x Any, axis int) error {
	return scanAlong(begin(ctx, "ExclusiveScan", named{"dst", dst}, named{"x", x}), dst.erased(), op, erase(x), axis, false)
}

func scanAlong(j *job.Job, dst view, op algo.Op, x view, axis int, inclusive bool) error {
	if j.Recall(op, axis) {
		return j.End()
	}
	s, x := scanFor(j, dst, op, x, inclusive)
	order := lineOrder(j, x.shape, axis)
	if j.Err != nil || dst.len() == 0 {
		return j.End()
	}
	// Package algo has the same meaning for the usual operators.
	if flatScan := flatScans[dst.kind]; flatScan != nil && job.TraitsOf(op.Expr).Commutes && x.kind == dst.kind &&
		x.len() == x.permute(order).shape[x.rank()-1] && x.contiguous() && dst.contiguous() {
		flatScan(j, dst, x, op, inclusive)
	} else {
		s.run(j, frame{views: []view{dst, x}}.permute(order))
	}
	return j.End()
}

var flatScans = map[kind]func(*job.Job, view, view, algo.Op, bool){kindFloat: scanFlat[float32], kindInt: scanFlat[int32], kindUint: scanFlat[uint32]}

func scanFlat[T algo.Number](j *job.Job, dst, x view, op algo.Op, inclusive bool) {
	j.Delegate(func(ctx context.Context) error {
		return choose(inclusive, algo.InclusiveScan[T], algo.ExclusiveScan[T])(ctx, flat[T](j, dst), flat[T](j, x), op)
	})
}

// A scan is an operator, and what scan.comp does with it.
type scan struct {
	statistic
	operand             kind
	inclusive, carrying bool
}

// scanFor checks a scan's arguments. It returns x, or a copy if the scan might overwrite it too soon.
func scanFor(j *job.Job, dst view, op algo.Op, x view, inclusive bool) (scan, view) {
	requireShape(j, "dst", writable(j, "dst", dst), "x", x)
	if !dst.kind.complex {
		requireReal(j, x)
	}
	s := scan{statistic: operatorOf(j, op, dst.kind), operand: dst.kind.operand(), inclusive: inclusive}
	if j.Err == nil && overlap(dst, x) && !same(dst, x) {
		x = copied(j, x)
	}
	return s, x
}

// run scans along the last axis. The views are dst, x, and perhaps uints that are not 0 where the scan starts anew.
// Rows too long for one team get a total for each span, and those are scanned first.
func (s scan) run(j *job.Job, all frame) {
	if j.Err != nil {
		return
	}
	last := len(all.shape()) - 1
	all, last = all.sorted(0, 0, last).merged(0, last)
	p := rows{all, last}.scanPlan(j)
	if _, found := all.cut(last, 0, min(p.span, all.shape()[last])).tooLong(last, room(j)/2); found {
		near := frame{views: []view{scratch(j, all.views[0].kind, all.shape())}}
		for _, v := range all.views[1:] {
			near.views = append(near.views, copied(j, v))
		}
		s.run(j, near)
		copyTo(j, all.views[0], near.views[0])
		return
	}
	spans := all.each(func(v view) view { return v.repeat(last, p.chunks) })
	dst, inputs := spans.views[:1], spans.views[1:]
	if p.chunks == 1 {
		s.launch(j, p, dst, inputs, nil, false)
		return
	}
	var totals frame
	for _, k := range []kind{s.total, kindUint}[:len(inputs)] {
		if others := all.shape()[:last]; p.across {
			totals.views = append(totals.views, scratch(j, k, slices.Concat([]int{p.chunks}, others)).permute(axesLast(all.shape(), []int{0})))
		} else {
			totals.views = append(totals.views, scratch(j, k, slices.Concat(others, []int{p.chunks})))
		}
	}
	spread := totals.each(func(v view) view { return v.repeat(last+1, all.shape()[last]) }).views
	s.launch(j, p, spread, inputs, nil, true)
	scan{statistic: s.statistic, operand: s.total, carrying: true}.run(j, frame{views: slices.Concat(totals.views[:1], totals.views)})
	s.launch(j, p, dst, inputs, spread[:1], false)
}

// scanRound is how many elements a thread takes at once, and scanRounds how often at most.
const scanRound, scanRounds = 8, 256

func (r rows) scanPlan(j *job.Job) foldPlan {
	dst, n, beside := r.views[0], r.shape()[r.first], 1
	p, rounds := foldPlan{threads: j.Team(), team: 1}, scanRounds
	if r.first > 0 {
		beside, p.across = r.shape()[r.first-1], dst.step(r.first-1) < dst.step(r.first)
	}
	switch {
	case !j.Processor:
		most := choose(p.across, p.threads/min(job.PowerOfTwo(beside), 64), p.threads)
		for 4*p.team <= most && 2*scanRound*p.team < n {
			p.team *= 4
		}
		// Rows are cut only as far as it takes to keep the device busy.
		rounds = min(max(ceilDiv(dst.len()/n, p.threads/p.team)*ceilDiv(n, scanRound*p.team)/job.Busy, 4), rounds)
	case n >= 4*p.threads && (!p.across || beside < p.threads/2):
		p.team, p.across = p.threads, false
	case p.across:
		rounds = 4 // the hardware's prefetching keeps up with only a few rows
	}
	p.wide = !p.across && n%4 == 0 && dst.packs(r.first)
	p.span = min(rounds*scanRound*p.team, room(j)/2/8&^(scanRound-1))
	p.chunks = ceilDiv(n, p.span)
	return p
}

// launch takes views whose last two axes are a row's spans, along which totals and carries move, and its elements, along which the others do.
func (s scan) launch(j *job.Job, p foldPlan, outputs, inputs, carries []view, summing bool) {
	if j.Err != nil {
		return
	}
	all := frameOf(slices.Clone(outputs)...)
	take := formulaOf(j, all, "take", compute.Args{"x": inputs[0]}, result{"x", s.operand})
	macros := job.Macros{
		s.name: true, "T": s.total.glsl(), "A": s.total.glsl(), "TAKEN": s.operand.glsl(), "STORED": outputs[0].kind.glsl(),
		"TEAM": p.team, "ACROSS": p.across, "WIDE": p.wide, "SUMMING": summing, "INCLUSIVE": s.inclusive && !summing, "CARRYING": s.carrying && len(inputs) > 1,
	}
	maps.Copy(macros, s.macros)
	for _, heads := range inputs[1:] {
		macros["HEAD"] = fmt.Sprint("load", all.input(j, "heads", heads))
	}
	for _, carry := range carries {
		macros["CARRY"] = fmt.Sprint("load", all.input(j, "carries", carry))
	}
	first, most := len(all.shape())-2, p.chunks
	for _, v := range all.views {
		most = min(most, room(j)/2/v.kind.size()/max(abs(v.strides[first])+abs(v.strides[first+1])*p.span, 1))
	}
	for from, to := range j.Ranges(p.chunks, most) {
		part := all.cut(first, from, to).cut(first+1, from*p.span, min(to*p.span, all.shape()[first+1]))
		for piece := range part.pieces(0, first, room(j), false) {
			shape, held, lanes := piece.shape(), p.threads/p.team, choose(p.wide, 4, 1)
			outer := choose(p.across && shape[max(first-1, 0)] >= 4*held, first-1, 0) // as in a fold
			count := product(shape[outer:first])
			args := compute.Args{"n": shape[first+1] / lanes, "span": p.span / lanes, "rows": count, "identity": s.identity}
			header := piece.walk(j, args, choose(p.wide, first+1, narrow), outer, first, first+1, first+2) + take.header(args, p.wide)
			j.Launch(job.Kernel{File: "scan.comp", Threads: p.threads, User: s.user + take.user, Header: header, Macros: macros},
				compute.Groups(ceilDiv(count, held), to-from, product(shape[:outer])), args)
		}
	}
}
