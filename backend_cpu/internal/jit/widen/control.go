package widen

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// control is where the code being written stands.
type control struct {
	// mask has the active lanes, of which there is at least one unless all that follows is harmless.
	mask mask
	// resume is where other lanes wait, for when none is left here.
	resume lir.Label
	blocks map[*flow.Block]*block
}

// mask is a set of lanes. The zero mask has them all.
type mask struct {
	parts []lir.Reg
	// These are the Bits of the parts joined by Or, and by And.
	some, every lir.Reg
}

// block is a flow.Block that is being written.
type block struct {
	end    lir.Label
	params [][]lir.Reg
	lanes  []lir.Reg // those that reach the end, unless all do
}

func (w *widener) newMask(parts []lir.Reg) mask {
	some, every := parts[0], parts[0]
	for _, p := range parts[1:] {
		some, every = w.vector(lir.Or, some, p), w.vector(lir.And, every, p)
	}
	m := mask{parts: parts, some: w.scalar(lir.Bits, some, 0)}
	if m.every = m.some; len(parts) > 1 {
		m.every = w.scalar(lir.Bits, every, 0)
	}
	return m
}

// active returns the parts of the current mask.
func (w *widener) active() []lir.Reg {
	if w.mask.parts == nil {
		return w.same(w.filled(lir.Mask(true)), false)
	}
	return w.mask.parts
}

// among returns those of the lanes, or of all if they are nil, in which a mask is as wanted.
func (w *widener) among(lanes []lir.Reg, cond flow.Value, wanted bool) []lir.Reg {
	if inner, ok := w.source.Negated(cond); ok {
		cond, wanted = inner, !wanted
	}
	return w.narrowed(lanes, w.partsOf(cond), wanted)
}

func (w *widener) narrowed(lanes, cond []lir.Reg, wanted bool) []lir.Reg {
	return w.each(func(i int) lir.Reg {
		switch {
		case lanes == nil && wanted:
			return cond[i]
		case lanes == nil:
			return w.vector(lir.Xor, cond[i], w.filled(lir.Mask(true)))
		case wanted:
			return w.vector(lir.And, lanes[i], cond[i])
		}
		return w.vector(lir.AndNot, lanes[i], cond[i])
	})
}

// narrow goes on with fewer lanes, to the given statements. It skips those if no lane is left, unless that gains nothing.
func (w *widener) narrow(lanes []lir.Reg, next []flow.Stmt) {
	if w.mask = w.newMask(lanes); !w.harmless(next) {
		w.branch(w.mask.some, true, 0, w.resume)
	}
}

// harmless reports whether statements are short, and do nothing in lanes that are not active.
func (w *widener) harmless(list []flow.Stmt) bool {
	const short = 12
	for i, s := range list {
		if exit, ok := s.(*flow.Exit); ok {
			return w.shapes.Split[exit.To]
		}
		if _, ok := s.(flow.Value); !ok || i == short {
			return false
		}
	}
	return false
}

func (w *widener) list(list []flow.Stmt) {
	for i, s := range list {
		switch s := s.(type) {
		case flow.Value:
			w.compute(s)
		case *flow.If:
			w.when(s, list[i+1:])
		case *flow.Block:
			w.block(s, list[i+1:])
		case *flow.Exit:
			w.exit(s)
		case *flow.Loop:
			w.loop(s)
		case *flow.Access:
			w.access(s)
		case *flow.Call:
			w.call(s)
		case *flow.Vote:
			w.vote(s)
		case *flow.Share:
			w.share(s)
		case flow.Barrier:
			w.barrier()
		case flow.Fence:
			w.emit(lir.Instr{Op: lir.Fence})
		}
	}
}

// jumpIf jumps if a Uniform mask is as wanted.
func (w *widener) jumpIf(cond flow.Value, wanted bool, to lir.Label) {
	if inner, ok := w.source.Negated(cond); ok {
		cond, wanted = inner, !wanted
	}
	if n := &w.source.Nodes[cond]; n.Op >= lir.Equal && n.Op <= lir.AtMostU {
		w.emit(w.second(lir.Instr{Op: lir.Branch, Test: n.Op, Not: !wanted, A: w.scalarOf(n.Args[0]), Target: to}, n.Args[1]))
	} else {
		w.branch(w.scalarOf(cond), !wanted, 0, to)
	}
}

func (w *widener) when(s *flow.If, next []flow.Stmt) {
	outer, after := w.control, w.NewLabel()
	if w.isUniform(s.Cond) {
		if exit, ok := s.Body[0].(*flow.Exit); ok && !w.shapes.Split[exit.To] {
			// This is how a loop ends, so the way that stays in it takes no jump.
			w.jumpIf(s.Cond, true, after)
			w.aside(after, func() { w.exit(exit) })
			return
		}
		w.jumpIf(s.Cond, false, after)
		w.list(s.Body)
		w.mark(after)
		w.control = outer
		w.rejoin(s)
		return
	}
	w.resume = after
	w.narrow(w.among(outer.mask.parts, s.Cond, true), s.Body)
	w.list(s.Body)
	w.mark(after)
	w.control = outer
	w.narrow(w.among(outer.mask.parts, s.Cond, false), next)
	w.rejoin(s)
}

func (w *widener) block(s *flow.Block, next []flow.Stmt) {
	outer, b, split := w.control, &block{end: w.NewLabel()}, w.shapes.Split[s]
	w.blocks[s] = b
	for i, param := range s.Params {
		if b.params = append(b.params, w.holders(param)); split {
			w.moveAll(b.params[i], w.partsOf(s.Usual[i]))
		}
	}
	if w.shapes.Leaks[s] {
		if b.lanes = w.each(func(int) lir.Reg { return w.NewReg(true) }); split {
			w.moveAll(b.lanes, w.partsOf(flow.Zero))
		}
	}
	if split {
		w.resume = b.end
	}
	w.list(s.Body)
	w.mark(b.end)
	w.control = outer
	switch {
	case b.lanes != nil && split:
		w.narrow(b.lanes, next)
	case b.lanes != nil:
		w.mask = w.newMask(b.lanes)
	}
	for i, param := range s.Params {
		if w.Ring && split { // should it last across a barrier, only the copy is in memory
			copies := w.holders(param)
			w.moveAll(copies, b.params[i])
			b.params[i] = copies
		}
		w.define(param, b.params[i]...)
	}
	if len(next) > 0 {
		w.rejoin(s)
	}
}

func (w *widener) exit(s *flow.Exit) {
	b := w.blocks[s.To]
	if !w.shapes.Split[s.To] {
		for i, arg := range s.Args {
			w.moveAll(b.params[i], w.like(s.To.Params[i], arg))
		}
		w.moveAll(b.lanes, w.active()[:len(b.lanes)])
		w.jump(b.end)
		return
	}
	active := w.active()
	for i, arg := range s.Args {
		if arg == s.To.Usual[i] { // a lane leaves a block once, so it has that still
			continue
		}
		for part, from := range w.partsOf(arg) {
			w.emit(lir.Instr{Op: lir.Select, Dst: b.params[i][part], A: active[part], B: from, C: b.params[i][part]})
		}
	}
	for part, r := range b.lanes {
		w.emit(lir.Instr{Op: lir.Or, Dst: r, A: r, B: active[part]})
	}
	w.jump(w.resume)
}

func (w *widener) loop(s *flow.Loop) {
	w.computeAll(s.Before)
	var params [][]lir.Reg
	for _, param := range s.Params {
		params = append(params, w.holders(param))
	}
	var lanes []lir.Reg
	if w.shapes.Leaks[s] {
		lanes = w.each(func(int) lir.Reg { return w.NewReg(true) })
	}
	pass := func(args []flow.Value) {
		from := slices.Clone(w.active()[:len(lanes)])
		for i, arg := range args {
			from = append(from, w.like(s.Params[i], arg)...)
		}
		w.moveAll(slices.Concat(lanes, slices.Concat(params...)), from)
	}
	pass(s.First)
	head := w.NewLabel()
	w.depth++
	w.mark(head)
	if lanes != nil {
		w.mask = w.newMask(lanes)
	}
	for i, param := range s.Params {
		w.define(param, params[i]...)
	}
	if w.list(s.Body); s.Repeats {
		w.rejoin(s)
		pass(s.Next)
		w.emit(lir.Instr{Op: lir.Again, Target: head})
	}
	w.depth--
}
