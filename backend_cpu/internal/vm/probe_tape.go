package vm

import (
	"cmp"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/tape"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// tapeProbes record one lane on a tape.
type tapeProbes struct {
	*writeProbes
	variables map[*tree.Var]*tape.Variable
	shared    []*tree.Var

	frame *frame // that the next two are about
	scope *tape.Variable
	loops int // round the code that is being compiled
}

func newTapeProbes(writes *writeProbes) *tapeProbes {
	o := &tapeProbes{writeProbes: writes, variables: map[*tree.Var]*tape.Variable{}}
	tree.Each(o.c.source.Module, func(e *tree.Ref) {
		if e.Var.Space == tree.Shared && o.variables[e.Var] == nil {
			o.variable(e.Var)
			o.shared = append(o.shared, e.Var)
		}
	})
	return o
}

func (o *tapeProbes) variable(v *tree.Var) *tape.Variable {
	if o.variables[v] == nil {
		o.variables[v] = o.Tape.Follow(v)
	}
	return o.variables[v]
}

// show brings a variable into scope.
func (o *tapeProbes) show(v *tree.Var) {
	followed := o.variable(v)
	followed.Outer, o.scope = o.scope, followed
}

// enterFrame starts the scope afresh once the compiler has gone on to another function.
func (o *tapeProbes) enterFrame() {
	if o.frame == o.c.frame {
		return
	}
	if o.frame, o.scope = o.c.frame, nil; o.frame.fn != nil {
		for _, param := range o.frame.fn.Params {
			o.show(param)
		}
	}
}

func (o *tapeProbes) site(s tape.Site) *tape.Site {
	s.At, s.Func, s.Scope = cmp.Or(s.At, o.c.at), o.frame.fn, o.scope
	return o.Tape.Declare(s)
}

// record emits an event with a value for each of the site's parts. Its address is zero
// unless there is a function to give it.
func (o *tapeProbes) record(s tape.Site, address func(*wave, lane) uint64, values ...[]reg) {
	var regs []reg
	for i, value := range values {
		regs = append(regs, value[:tape.Scalars(s.Parts[i].Type)]...)
	}
	site := o.site(s)
	o.each(func(w *wave, l lane) {
		words := o.Tape.Add(site)
		if address != nil {
			words[0] = address(w, l)
		}
		for i, r := range regs {
			words[1+i] = w.get(r, l)
		}
	})
}

func parts(types ...*tree.Type) []tape.Part {
	list := make([]tape.Part, len(types))
	for i, t := range types {
		list[i].Type = t
	}
	return list
}

// registers lists those of a whole variable or result, as far as a tape takes them.
func registers(p place) []reg {
	regs := make([]reg, tape.Scalars(p.t))
	for i := range regs {
		regs[i] = reg(p.offset + i)
	}
	return regs
}

// address returns the function that gives a lane's offset in a variable, or tape.Outside.
// It returns nil if that is always zero.
func (o *tapeProbes) address(p place) func(*wave, lane) uint64 {
	cells := o.c.cells(p)
	if len(cells) == 0 || p.space == tree.Counters || p.region == inRegisters && !p.indexed {
		return nil
	}
	t := o.c.transfer(p, cells[len(cells)-1], 0)
	return func(w *wave, l lane) uint64 {
		address := w.get(t.address, l)
		if address >= nowhere || p.region != inRegisters && t.at(w, address) == nil {
			return tape.Outside
		}
		return address
	}
}

func (o *tapeProbes) statement(s tree.Stmt) func() {
	o.enterFrame()
	outer := o.scope
	switch s := s.(type) {
	case *tree.Break:
		o.record(tape.Site{Kind: tape.Jump, At: s.At, Stmt: s}, nil)
	case *tree.Continue:
		o.record(tape.Site{Kind: tape.Jump, At: s.At, Stmt: s}, nil)
	case *tree.Block:
		return func() { o.scope = outer }
	case *tree.Loop:
		return func() {
			o.scope, o.loops = outer, o.loops-1
			o.each(func(*wave, lane) { o.Tape.Leave(1) })
		}
	}
	return nothing
}

func (o *tapeProbes) loop(s *tree.Loop) {
	skip := o.site(tape.Site{Kind: tape.Skip, At: s.At})
	o.loops++
	o.each(func(*wave, lane) { o.Tape.Enter(skip) })
}

func (o *tapeProbes) round(s *tree.Loop) {
	o.each(func(*wave, lane) { o.Tape.NextRound() })
	if !testsFirst(s) {
		o.record(tape.Site{Kind: tape.Round, At: s.At}, nil)
	}
}

func (o *tapeProbes) call(e *tree.Call) func() {
	s := tape.Site{Kind: tape.Call, At: e.At, Expr: e}
	var values [][]reg
	for _, param := range e.Func.Params {
		s.Parts, values = append(s.Parts, tape.Part{Type: param.Type, Variable: o.variable(param)}), append(values, registers(o.c.places[param]))
	}
	o.record(s, nil, values...)
	o.each(func(*wave, lane) { o.Tape.Nest(1) })
	return func() { o.each(func(*wave, lane) { o.Tape.Nest(-1) }) }
}

func (o *tapeProbes) returned(s *tree.Return) {
	site := tape.Site{Kind: tape.Return, At: s.At, Stmt: s, Expr: s.X, Parts: parts(o.frame.result.t)}
	o.record(site, nil, registers(o.frame.result))
	loops := o.loops
	o.each(func(*wave, lane) { o.Tape.Leave(loops) })
}

func (o *tapeProbes) term(e tree.Expr, address func(*wave, lane) uint64, value []reg) {
	if len(value) > 0 {
		o.record(tape.Site{Kind: tape.Term, Expr: e, Parts: parts(e.Type())}, address, value)
	}
}

func (o *tapeProbes) value(e tree.Expr, value []reg) {
	switch e := e.(type) {
	case *tree.Const, *tree.Ref, *tree.Member, *tree.Index, *tree.Swizzle: // those that vary are fetched
		return
	case *tree.Builtin:
		if e.Fn == tree.FnImageLoad || e.Fn.Class() == tree.ClassFetch { // see texel
			return
		}
	}
	if e != o.c.discarded {
		o.term(e, nil, value)
	}
}

func (o *tapeProbes) fetched(p place, value []reg) {
	if p.expr != nil {
		o.term(p.expr, o.address(p), value)
	}
}

func (o *tapeProbes) declared(d *tree.Decl, p place) {
	if d.Var.Space == tree.Local {
		o.show(d.Var)
	}
	part := tape.Part{Type: p.t, Variable: o.variable(d.Var)}
	o.record(tape.Site{Kind: tape.Declare, At: d.Var.At, Expr: d.Init, Parts: []tape.Part{part}}, nil, registers(p))
}

func (o *tapeProbes) stored(by tree.Expr, p place, value []reg) {
	o.writeProbes.stored(by, p, value)
	part := tape.Part{Type: p.t}
	if p.region == inRegisters {
		part.Variable = o.variable(p.root)
		for _, s := range o.c.cells(p)[:tape.Scalars(p.t)] {
			part.Cells = append(part.Cells, s.offset-o.c.places[p.root].offset)
		}
	}
	o.record(tape.Site{Kind: tape.Assign, At: by.Pos(), Expr: by, Target: p.expr, Parts: []tape.Part{part}}, o.address(p), value)
}

// atomic emits the event of an atomic function. One that only stores has no old value.
func (o *tapeProbes) atomic(e *tree.Builtin, t *tree.Type, old reg, address func(*wave, lane) uint64, left func(*wave, lane) uint64) {
	site := o.site(tape.Site{Kind: tape.Atomic, At: e.At, Expr: e, Target: e.Args[0], Parts: parts(t, t)})
	o.each(func(w *wave, l lane) {
		words := o.Tape.Add(site)
		words[0], words[1], words[2] = address(w, l), left(w, l), w.get(old, l)
	})
}

func (o *tapeProbes) updated(e *tree.Builtin, p place, u update, old, x, y reg) {
	o.writeProbes.updated(e, p, u, old, x, y)
	o.atomic(e, p.t, old, o.address(p), func(w *wave, l lane) uint64 {
		bits, _ := u.outcome(w, l, old, x, y)
		return bits
	})
}

func (o *tapeProbes) texel(e *tree.Builtin, r *texelRef, args [][]reg, result []reg) {
	o.writeProbes.texel(e, r, args, result)
	address := func(w *wave, l lane) uint64 {
		if level, at := r.resolve(w, l); level.Index(at) < 0 {
			return tape.Outside
		}
		return 0
	}
	switch value := o.texelValue(e, r, args, result); {
	case value == nil:
		o.term(e, address, result)
	case e.IsAtomic():
		o.atomic(e, tree.ScalarOf(r.t.Kind), append(result, 0)[0], address, func(w *wave, l lane) uint64 {
			v, _ := value(w, l)
			return uint64(v[0])
		})
	default:
		t := tree.VectorOf(r.t.Kind, 4)
		site := o.site(tape.Site{Kind: tape.Store, At: e.At, Expr: e, Parts: parts(t, t)})
		o.each(func(w *wave, l lane) {
			words := o.Tape.Add(site)
			given, _ := value(w, l)
			kept := given
			if words[0] = address(w, l); words[0] != tape.Outside {
				format := &w.binding(w.get(r.handle, l) & ImageMask).Image.Format
				texel.Encode(format, o.data[:], given)
				decoded := texel.Decode(format, o.data[:])
				copy(kept[:format.Channels], decoded[:])
			}
			for i := range given {
				words[1+i], words[5+i] = uint64(given[i]), uint64(kept[i])
			}
		})
	}
}

func (o *tapeProbes) chose(s tree.Stmt, e tree.Expr, value reg) {
	site := tape.Site{Kind: tape.Branch, At: e.Pos(), Stmt: s, Expr: e, Parts: parts(e.Type())}
	switch s := s.(type) {
	case *tree.Switch:
		site.Kind = tape.Switch
	case *tree.Loop:
		if site.Kind = tape.Again; testsFirst(s) {
			site.Kind = tape.Round
		}
	}
	o.record(site, nil, []reg{value})
}

func (o *tapeProbes) barrier(e *tree.Builtin) {
	if !e.IsBarrier() {
		return
	}
	s := tape.Site{Kind: tape.Barrier, At: e.At, Expr: e}
	var transfers []*transfer
	for _, v := range o.shared {
		p, first := o.c.variable(v), len(transfers)
		p.layout.Scalars(0, func(kind tree.Kind, offset int) {
			if len(transfers)-first < tape.MaxScalars {
				transfers = append(transfers, o.c.transfer(p, cell{kind, offset}, 0))
			}
		})
		s.Parts = append(s.Parts, tape.Part{Type: v.Type, Variable: o.variable(v)})
	}
	site := o.site(s)
	o.each(func(w *wave, _ lane) {
		words := o.Tape.Add(site)
		for i, t := range transfers {
			words[1+i] = peek(t.at(w, 0), t.size)
		}
	})
}
