package array

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A statistic is what fold.comp works out for each row: see glsl/statistic.glsl.
type statistic struct {
	name     string // the macro that chooses it
	element  kind   // what it takes
	total    kind   // what it gives, which partial results are too
	identity any    // a total that changes no other
	macros   job.Macros
	user     string // a caller's operator
	ordered  bool   // its operands must stay in order
}

// A fold reduces an expression along some axes to a statistic. A row is the elements that make one total.
type fold struct {
	statistic
	shape, axes []int // the axes in rising order
	expr        string
	args        compute.Args
	taken       kind // if set, what the expression converts to, before the statistic widens it
	// finish is the expression that dst is set to, of the total s and of finishArgs.
	finish     string
	finishArgs compute.Args
}

// kept returns the shape with each of the axes as 1.
func (f *fold) kept() []int {
	shape := slices.Clone(f.shape)
	for _, axis := range f.axes {
		shape[axis] = 1
	}
	return shape
}

// firsts returns a view of the whole shape in the kept one.
func (f *fold) firsts(v view) view {
	for _, axis := range f.axes {
		v = v.cut(axis, 0, 1, 1)
	}
	return v
}

// length is that of a row.
func (f *fold) length() int { return product(picked(f.shape, f.axes)) }

// into stores a result for each row in dst, which has the kept shape.
func (f *fold) into(j *job.Job, dst view) {
	if j.Err == nil {
		spread, _ := dst.broadcast(f.shape)
		f.run(j, spread, false)
	}
}

// over stores a result for each element in dst, which has the whole shape. If one workgroup can take a
// whole row, that is one kernel, which reads the row a second time from the cache.
func (f *fold) over(j *job.Job, dst view) {
	if j.Err == nil {
		f.run(j, dst, true)
	}
}

func (f *fold) finishing(total any) compute.Args {
	args := compute.Args{"s": total}
	maps.Copy(args, f.finishArgs)
	return args
}

// run takes a dst of the whole shape, whose elements repeat along the axes unless the result is spread.
func (f *fold) run(j *job.Job, dst view, spread bool) {
	all := frameOf(dst)
	all.apart = !spread
	take := formulaOf(j, all, "take", f.args, result{f.expr, cmp.Or(f.taken, f.element)})
	finish := formulaOf(j, all, "finish", f.finishing(given{f.total}), result{f.finish, dst.kind})
	if j.Err != nil || product(f.kept()) == 0 || spread && dst.len() == 0 {
		return
	}
	if f.length() == 0 && len(f.shape) > 1 { // every row has the total of no elements
		total, none := scratch(j, f.total, []int{1}), fold{statistic: f.statistic, shape: []int{0}, axes: []int{0}, expr: f.element.glsl() + "(0)", finish: "s"}
		none.into(j, total)
		mapTo(j, f.firsts(dst), f.finish, f.finishing(total))
		return
	}
	rows := f.arranged(*all)
	if _, found := rows.tooLong(rows.first, room(j)); !found && rows.plan(j, f, spread).chunks == 1 {
		rows.launch(j, f, take, finish, spread)
		return
	}
	if spread {
		totals, whole := scratch(j, f.total, f.kept()), *f
		whole.finish, whole.finishArgs = "s", nil
		whole.into(j, totals)
		mapTo(j, dst, f.finish, f.finishing(totals))
		return
	}
	f.inChunks(j, *all, take)
}

// inChunks stores several totals for each row in scratch, and folds those into the frame's output.
func (f *fold) inChunks(j *job.Job, all frame, take *formula) {
	// The pieces do not depend on the output, so a stand-in for it tells how many totals there are.
	piecesFor := func(totals view) (pieces []rows, chunks int) {
		all.views = slices.Concat([]view{totals}, all.views[1:])
		whole := f.arranged(all)
		for piece := range whole.pieces(whole.first, len(whole.shape()), room(j)/2, true) {
			next := rows{piece, whole.first}
			next.views = slices.Clone(next.views)
			next.views[0].offset += chunks
			pieces, chunks = append(pieces, next), chunks+next.plan(j, f, false).chunks
		}
		return pieces, chunks
	}
	dst := all.views[0]
	standIn, _ := dense(nil, f.total, f.kept()).broadcast(f.shape)
	_, chunks := piecesFor(standIn)
	totals := scratch(j, f.total, append(f.kept(), chunks))
	firsts, _ := totals.at(len(f.shape), 0).broadcast(f.shape)
	pieces, _ := piecesFor(firsts)
	plain := formulaOf(j, frameOf(firsts), "finish", compute.Args{"s": given{f.total}}, result{"s", f.total})
	for _, piece := range pieces {
		piece.launch(j, f, take, plain, false)
	}
	next := *f
	next.shape, next.axes, next.element, next.taken = totals.shape, []int{len(f.shape)}, f.total, f.total
	next.expr, next.args = "total", compute.Args{"total": totals}
	next.macros = job.Macros{"TOTALS": true}
	maps.Copy(next.macros, f.macros)
	next.into(j, f.firsts(dst).repeat(len(f.shape), 1))
}

// rows is a frame whose axes from first on are those of a row.
type rows struct {
	frame
	first int
}

// arranged puts the fold's axes last, and orders and joins the axes of both groups to follow the memory of the largest input.
func (f *fold) arranged(all frame) rows {
	first, rank := len(f.shape)-len(f.axes), len(f.shape)
	all = all.permute(axesLast(f.shape, f.axes))
	if all = all.sorted(all.lead(), 0, first); !f.ordered {
		all = all.sorted(all.lead(), first, rank)
	}
	all, _ = all.merged(first, rank)
	all, first = all.merged(0, first)
	return rows{all, first}
}

// A foldPlan is the shape of one launch of fold.comp.
type foldPlan struct {
	threads, team int  // of a workgroup, and of those how many share a row
	across        bool // neighbouring threads have neighbouring rows
	wide          bool
	items         int // for each thread, if a spread row is short enough to stay in registers
	span, chunks  int // the most elements that a team takes, and so how many totals a row has
}

func (r rows) plan(j *job.Job, f *fold, spread bool) foldPlan {
	lead, last := r.views[r.lead()], len(r.shape())-1
	n, beside := product(r.shape()[r.first:]), 1
	p := foldPlan{threads: j.Team(), team: 1}
	if r.first > 0 {
		beside, p.across = r.shape()[r.first-1], last < r.first || lead.step(r.first-1) < lead.step(last)
	}
	// A thread adds 16 trees of 8 in order, as NumPy's pairwise sum does. A processor's adds up to 16 such runs, unless it
	// goes down columns, where the hardware's prefetching keeps up with only a few rows.
	each := 128
	switch {
	case f.ordered:
	case j.Processor && (n >= 16*p.threads && !p.across || n >= 2*p.threads && beside < p.threads/2):
		p.team, p.across, each = p.threads, false, 2048
	case j.Processor:
		each = choose(spread || !p.across, 2048, 32)
	default:
		most := choose(p.across, p.threads/min(job.PowerOfTwo(beside), 64), p.threads)
		for 4*p.team <= most && 32*p.team <= n {
			p.team *= 4
		}
		p.wide = !p.across && last >= r.first && n > 0 && r.shape()[last]%4 == 0 && lead.packs(last)
		if items := ceilDiv(n, 4*p.team); spread && p.wide && items <= 8 && f.element.size() <= 4 {
			p.items = job.PowerOfTwo(items)
		}
	}
	if j.Budgeted {
		each = min(each, 128)
	}
	p.span = each * p.team
	p.chunks = max(ceilDiv(n, p.span), 1)
	return p
}

// launch stores a row's totals one after another, or if it is spread a result for each of its elements.
func (r rows) launch(j *job.Job, f *fold, take, finish *formula, spread bool) {
	p, rank := r.plan(j, f, spread), len(r.shape())
	// One more axis has the output reach over a row's totals.
	whole := r.each(func(v view) view { return v.repeat(rank, p.chunks) })
	whole.views[0].strides[rank] = 1
	for piece := range whole.pieces(0, r.first, room(j), false) {
		shape, held := piece.shape(), p.threads/p.team
		// Where the last of the other axes fills workgroups, threads need not divide to find their rows.
		outer := choose(p.across && shape[max(r.first-1, 0)] >= 4*held, r.first-1, 0)
		lanes, count := choose(p.wide, 4, 1), product(shape[outer:r.first])
		args := compute.Args{"n": product(shape[r.first:rank]) / lanes, "span": p.span / lanes, "rows": count, "identity": f.identity}
		macros := job.Macros{
			f.name: true, "T": f.element.glsl(), "TAKEN": take.results[0].kind.glsl(), "A": f.total.glsl(), "TEAM": p.team, "ACROSS": p.across, "WIDE": p.wide, "SPREAD": spread, "ITEMS": p.items,
		}
		maps.Copy(macros, f.macros)
		header := piece.walk(j, args, choose(p.wide, rank-1, narrow), outer, r.first, rank) + take.header(args, p.wide) +
			finish.header(args, p.wide && spread) + finish.stores(p.wide && spread)
		j.Launch(job.Kernel{File: "fold.comp", Threads: p.threads, User: f.user + take.user + finish.user, Header: header, Macros: macros},
			compute.Groups(ceilDiv(count, held), p.chunks, product(shape[:outer])), args)
	}
}
