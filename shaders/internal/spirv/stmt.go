package spirv

import (
	"cmp"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// locate makes a position that of the instructions to come, unless it is unknown.
func (w *writer) locate(at diag.Pos) { w.at = cmp.Or(at, w.at) }

// root evaluates an outermost expression.
func (w *writer) root(e tree.Expr) value {
	if _, shared := e.(*tree.Const); !shared {
		if _, declared := e.(*tree.Ref); !declared { // a Ref that a pass made has the position of its variable
			w.locate(e.Pos())
		}
	}
	return w.expr(e)
}

// stmt writes s, unless nothing can reach it.
func (w *writer) stmt(s tree.Stmt) {
	if w.block == 0 {
		return
	}
	switch s := s.(type) {
	case *tree.Block:
		for _, inner := range s.List {
			w.stmt(inner)
		}
	case *tree.Decl:
		w.declare(s)
	case *tree.Eval:
		w.root(s.X)
	case *tree.If:
		var otherwise func()
		if s.Else != nil {
			otherwise = func() { w.stmt(s.Else) }
		}
		w.branch(w.root(s.Cond), func() { w.stmt(s.Then) }, otherwise)
	case *tree.Loop:
		w.loop(s)
	case *tree.Switch:
		w.cases(s)
	case *tree.Break:
		w.locate(s.At)
		w.jump(w.afterBreak)
	case *tree.Continue:
		w.locate(s.At)
		w.jump(w.afterContinue)
	case *tree.Return:
		if w.locate(s.At); s.X == nil {
			w.end(opReturn)
		} else {
			w.end(opReturnValue, w.expr(s.X).id)
		}
	}
	if w.tooLong {
		w.tooLong = false
		w.report.Errorf(w.at, "SPIR-V cannot hold a value or a switch of more than 65,532 parts; keep the data in a buffer")
	}
}

func (w *writer) declare(s *tree.Decl) {
	switch v := s.Var; {
	case v.Space == tree.Constant:
	case s.Init == nil:
		w.vars[v] = w.local(v.Name, v.Type)
	default:
		w.locate(v.At)
		w.precise = v.Precise
		w.define(v, w.expr(s.Init))
		w.precise = false
	}
}

// repeat writes a loop. Round is its body, and next what a continue leads to; that may end in a fork back to the header.
func (w *writer) repeat(control uint32, round func(), next func(header id)) {
	defer func(afterBreak, afterContinue id) { w.afterBreak, w.afterContinue = afterBreak, afterContinue }(w.afterBreak, w.afterContinue)
	header, first := w.newID(), w.newID()
	w.afterBreak, w.afterContinue = w.newID(), w.newID()
	w.jump(header)
	w.open(header)
	w.emit(opLoopMerge, w.afterBreak, w.afterContinue, control)
	w.jump(first)
	w.open(first)
	round()
	w.jump(w.afterContinue)
	if w.open(w.afterContinue); w.reached[w.afterContinue] {
		next(header)
	}
	w.jump(header)
	w.merge(w.afterBreak)
}

// breakUnless leaves the loop unless cond holds.
func (w *writer) breakUnless(cond value) {
	rest := w.newID()
	w.fork(cond, rest, w.afterBreak)
	w.open(rest)
}

func (w *writer) loop(s *tree.Loop) {
	for _, init := range s.Init {
		w.stmt(init)
	}
	w.locate(s.At)
	// A software driver would take minutes over a loop that pass.Unroll has left alone.
	w.repeat(loopUnroll*flag(s.Unroll && !w.opts.Quirks.Has(quirk.BranchyLoops)), func() {
		if s.Cond != nil && s.Kind != tree.DoWhile {
			w.breakUnless(w.root(s.Cond))
		}
		w.stmt(s.Body)
	}, func(header id) {
		if s.Post != nil {
			w.root(s.Post)
		}
		if s.Cond != nil && s.Kind == tree.DoWhile {
			w.fork(w.root(s.Cond), header, w.afterBreak)
		}
	})
}

// cases writes a switch, which has a default, and no case that falls through.
func (w *writer) cases(s *tree.Switch) {
	defer func(afterBreak id) { w.afterBreak = afterBreak }(w.afterBreak)
	w.afterBreak = w.newID()
	operands, labels := []uint32{w.root(s.X).id, w.afterBreak}, make([]id, len(s.Cases))
	for i, c := range s.Cases {
		if labels[i] = w.newID(); c.Default {
			operands[1] = labels[i]
			continue
		}
		for _, label := range c.Values {
			operands = append(append(operands, scalarWords(label.T.Kind, label.Bits[0])...), labels[i])
		}
	}
	w.reached[operands[1]] = true
	w.emit(opSelectionMerge, w.afterBreak, noControl)
	w.end(opSwitch, operands...)
	for i, c := range s.Cases {
		w.open(labels[i])
		w.stmt(c.Body)
		w.jump(w.afterBreak)
	}
	w.merge(w.afterBreak)
}
