package lower

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// facts describe a statement, with the functions that it calls.
type facts struct {
	size    int         // in nodes of the tree
	changes []*tree.Var // in order of first mention
	indexes bool        // it indexes a variable of the invocation's own with something that is no constant
	senses  bool        // it reads what another invocation may have written with no barrier between
	loops   bool
	waits   bool // at a barrier
}

func (f *facts) change(e tree.Expr) {
	if v := tree.Root(e); v != nil && !slices.Contains(f.changes, v) {
		f.changes = append(f.changes, v)
	}
}

func isOwn(v *tree.Var) bool {
	return v != nil && (v.Space == tree.Local || v.Space == tree.Param || v.Space == tree.Private)
}

func (s *Shader) factsOf(code tree.Stmt) *facts {
	if f := s.facts[code]; f != nil {
		return f
	}
	f, unused := &facts{loops: tree.Has[*tree.Loop](code)}, map[tree.Expr]bool{}
	tree.EachStmt(code, func(e *tree.Eval) { unused[e.X] = true })
	tree.Each(code, func(e tree.Expr) {
		f.size = min(f.size+1, maxSize)
		switch e := e.(type) {
		case *tree.Assign:
			f.change(e.X)
		case *tree.IncDec:
			f.change(e.X)
		case *tree.Ref:
			f.senses = f.senses || e.Var.Memory&(tree.Coherent|tree.Volatile) != 0
		case *tree.Member:
			f.senses = f.senses || e.X.Type().Fields[e.Field].Memory&(tree.Coherent|tree.Volatile) != 0
		case *tree.Index:
			_, constant := e.I.(*tree.Const)
			f.indexes = f.indexes || !constant && isOwn(tree.Root(e))
		case *tree.Builtin:
			f.senses, f.waits = f.senses || e.IsFence() || e.IsAtomic() && !unused[e], f.waits || e.IsBarrier()
			for i, arg := range e.Args {
				if e.Direction(i) != tree.In {
					f.change(arg)
				}
			}
		case *tree.Call:
			for i, param := range e.Func.Params {
				if param.Direction != tree.In {
					f.change(e.Args[i])
				}
			}
			callee := s.factsOf(e.Func.Body)
			f.size = min(f.size+callee.size, maxSize)
			f.senses, f.loops, f.waits = f.senses || callee.senses, f.loops || callee.loops, f.waits || callee.waits
			for _, v := range callee.changes {
				if v.Space == tree.Private {
					f.change(tree.NewRef(v))
				}
			}
		}
	})
	s.facts[code] = f
	return f
}

// spins reports whether a loop may wait for another invocation. The chunks of a workgroup then take
// its rounds in turn, as the interpreter's lanes do. A loop that counts is taken to end by itself.
func (s *Shader) spins(loop *tree.Loop) bool {
	counts := loop.Post != nil && loop.Cond != nil && !s.factsOf(&tree.Eval{X: tree.NewUnary(tree.Not, loop.Cond)}).senses
	return !counts && s.factsOf(loop).senses && !s.retries(loop)
}

// retries reports whether an innermost loop swaps a word for as long as it finds another than it last saw, as a sum of
// floats does. That waits for nobody. Were the chunks to take turns, they would all spoil each other's attempts.
func (s *Shader) retries(loop *tree.Loop) bool {
	fresh := slices.Clone(s.factsOf(loop).changes)
	tree.EachStmt(loop.Body, func(d *tree.Decl) { fresh = append(fresh, d.Var) })
	return !s.factsOf(loop.Body).loops && tree.Any(loop, func(e *tree.Builtin) bool {
		return e.IsAtomic() && e.Fn.Action() == tree.ActCompSwap &&
			tree.Any(e.Args[len(e.Args)-2], func(r *tree.Ref) bool { return slices.Contains(fresh, r.Var) })
	})
}

func (l *lowerer) loop(s *tree.Loop) {
	l.statements(s.Init)
	round := func() { l.leading(&l.continued, func() { l.statement(s.Body) }) }
	post := func() {
		if s.Post != nil {
			l.discard(s.Post)
		}
	}
	test := func() {
		if s.Cond != nil {
			l.If(l.Not(l.mask(s.Cond)), func() { l.Exit(l.broken) })
		}
	}
	l.leading(&l.broken, func() {
		if rounds, ok := l.unrolls(s); ok {
			for range rounds {
				round()
				post()
			}
			return
		}
		changed, floats := l.cellsOf(l.factsOf(s).changes)
		l.Loop(changed, func(cell int) bool { return floats[cell] }, func() {
			if s.Kind != tree.DoWhile {
				test()
			}
			round()
			if post(); s.Kind == tree.DoWhile {
				test()
			}
			if l.spins(s) {
				l.Emit(flow.Barrier{})
			}
		})
	})
}

// cellsOf lists the cells of those of the variables that are in scope and not in memory, and tells the floats among them.
func (l *lowerer) cellsOf(variables []*tree.Var) (cells []int, floats map[int]bool) {
	floats = map[int]bool{}
	for _, v := range variables {
		if p := l.places[v]; p.kind == inCells && l.isDeclared(p) {
			for _, s := range l.scalars(p) {
				for word := range (s.kind.Size() + 3) / 4 {
					cells, floats[2*s.offset+word] = append(cells, 2*s.offset+word), steps.InVectors(s.kind)
				}
			}
		}
	}
	return cells, floats
}

// unrolls returns the number of rounds of a loop that is worth writing out. That pays for a short loop,
// and for a longer one if it makes the indices into a small array constant, which keeps that in registers.
func (l *lowerer) unrolls(s *tree.Loop) (rounds int, ok bool) {
	if s.Kind == tree.DoWhile || s.Cond == nil || s.Post == nil || l.Size() > maxSize/8 {
		return 0, false
	}
	body := l.factsOf(s.Body)
	most := 384 / (body.size + 1)
	if body.loops {
		most = 0
	}
	if body.indexes {
		most = max(most, min(4096/(body.size+1), 16))
	}
	// The loop's header is run by itself, which writes no code for as long as it gives constants.
	independent := !tree.Any(tree.NewBlock(&tree.Eval{X: s.Cond}, &tree.Eval{X: s.Post}), func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Ref:
			return l.places[e.Var].kind != inCells || slices.Contains(body.changes, e.Var)
		case *tree.Builtin:
			return !e.IsPure()
		case *tree.Call, *tree.Index, *tree.Select:
			return true
		}
		return false
	})
	if !independent || len(l.factsOf(&tree.Eval{X: s.Cond}).changes) > 0 {
		return 0, false
	}
	defer func(cells []flow.Value) { l.Cells = cells }(slices.Clone(l.Cells))
	for ; rounds <= most; rounds++ {
		if set, constant := l.IsConst(l.mask(s.Cond)); !constant || set == 0 {
			return rounds, constant
		}
		l.discard(s.Post)
	}
	return 0, false
}
