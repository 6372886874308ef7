package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Flatten moves side effects out of expressions and into statements, in GLSL's
// order. It wants the globals' initialisers constant. Afterwards:
//
//   - An Eval holds an Assign, a Call or a Builtin. There is no other Assign, no
//     IncDec, and no Comma but in a Loop's Post, which chains what Evals may hold.
//   - A Call or Builtin with an effect (subgroup functions count) is the whole of an
//     Eval, of a Decl's Init, of a Return's X, or of a plain Assign's Y.
//   - An Assign stores to one component of a vector or to all of them.
//   - An Out or InOut argument is a whole Local or Param of the parameter's type,
//     and is passed only once in a call, so it may be passed by reference.
//   - Both sides of a Select, And or Or may be evaluated; a Select gives a scalar
//     or a vector.
//   - An array or matrix with a varying index is part of a variable or a Const.
//   - No Case falls through, every Switch has a default, and nothing follows a jump.
//   - Expressions are shallow.
//
// With copyStructs, a struct in a buffer gets a variable of its own before it is passed.
func Flatten(m *tree.Module, copyStructs bool) {
	f := flattener{funcs: summarize(m), copyStructs: copyStructs}
	for _, fn := range m.Funcs {
		fn.Body = f.block(fn.Body)
	}
}

type flattener struct {
	funcs       summaries
	copyStructs bool
	out         []tree.Stmt // the block being written

	// These describe the outermost expression at hand.
	effects map[tree.Expr]bool // the nodes that have an effect in or under them
	written map[*tree.Var]bool
	memory  bool // any global may change
	depth   int
}

func (f *flattener) emit(list ...tree.Stmt) { f.out = append(f.out, list...) }

// capture returns what write emits, and keeps it out of the current block.
func (f *flattener) capture(write func()) []tree.Stmt {
	outer := f.out
	f.out = nil
	write()
	inner := f.out
	f.out = outer
	return inner
}

func (f *flattener) block(b *tree.Block) *tree.Block {
	if b != nil {
		b.List = f.capture(func() { f.list(b.List) })
	}
	return b
}

func (f *flattener) list(list []tree.Stmt) {
	for _, s := range list {
		if f.stmt(s); Jumps(f.out) {
			return
		}
	}
}

func (f *flattener) stmt(s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Block:
		if len(f.block(s).List) == 0 {
			return
		}
	case *tree.Decl:
		if s.Init != nil && s.Var.Space != tree.Constant {
			f.declare(s.Var, f.scan(s.Init))
			return
		}
	case *tree.Eval:
		f.discard(f.scan(s.X))
		return
	case *tree.If:
		s.Cond = f.value(f.scan(s.Cond))
		s.Then, s.Else = f.block(s.Then), f.block(s.Else)
	case *tree.Loop:
		f.loop(s)
		return
	case *tree.Switch:
		f.branch(s)
		return
	case *tree.Return:
		if s.X != nil && s.X.Type().Class == tree.Void {
			f.discard(f.scan(s.X))
			s.X = nil
		} else if s.X != nil {
			s.X = f.whole(f.scan(s.X))
		}
	}
	f.emit(s)
}

func (f *flattener) loop(s *tree.Loop) {
	s.Init = f.capture(func() { f.list(s.Init) })
	var head, tail []tree.Stmt
	if s.Cond != nil {
		head = f.capture(func() { s.Cond = f.value(f.scan(s.Cond)) })
	}
	if s.Post != nil {
		tail = f.capture(func() { f.discard(f.scan(s.Post)) })
	}
	f.block(s.Body)
	if s.Post = Chain(tail); s.Post != nil {
		tail = nil
	}
	enclose(s, head, tail)
	f.emit(s)
}

func (f *flattener) branch(s *tree.Switch) {
	s.X = f.value(f.scan(s.X))
	var cases, run []*tree.Case
	for i, c := range s.Cases {
		run = append(run, c)
		if !Jumps(f.block(c.Body).List) {
			if i+1 < len(s.Cases) {
				continue
			}
			c.Body.List = append(c.Body.List, &tree.Break{})
		}
		if len(run) > 1 {
			s.X = f.spill(s.X, "selector")
			c = mergeCases(s.X, run)
		}
		cases, run = append(cases, c), nil
	}
	if !slices.ContainsFunc(cases, func(c *tree.Case) bool { return c.Default }) {
		cases = append(cases, &tree.Case{Default: true, Body: tree.NewBlock(&tree.Break{})})
	}
	s.Cases = cases
	f.emit(s)
}

// mergeCases makes one case of a run that falls through. Each body but the last
// is guarded, and none is repeated, so that a barrier in one stays one barrier.
func mergeCases(selector tree.Expr, run []*tree.Case) *tree.Case {
	merged := &tree.Case{}
	for _, c := range run {
		merged.Values = append(merged.Values, c.Values...)
		merged.Default = merged.Default || c.Default
	}
	var list []tree.Stmt
	entered, seen := newLocal("entered", tree.ScalarOf(tree.Bool)), 0
	for i, c := range run[:len(run)-1] {
		seen += len(c.Values)
		cond := Matches(selector, c.Values)
		if c.Default {
			cond = Negate(Matches(selector, merged.Values[seen:]))
		}
		switch {
		case len(run) == 2:
			list = append(list, tree.NewIf(cond, c.Body.List...))
			continue
		case i == 0:
			list = append(list, &tree.Decl{Var: entered, Init: cond})
		default:
			list = append(list, tree.NewStore(tree.NewRef(entered), tree.NewBinary(tree.Or, tree.NewRef(entered), cond)))
		}
		list = append(list, tree.NewIf(tree.NewRef(entered), c.Body.List...))
	}
	merged.Body = tree.NewBlock(append(list, run[len(run)-1].Body.List...)...)
	return merged
}

// Matches returns a shallow test of whether x is one of the values.
func Matches(x tree.Expr, values []*tree.Const) tree.Expr {
	switch half := (len(values) + 1) / 2; len(values) {
	case 0:
		return tree.NewBool(false)
	case 1:
		return tree.NewBinary(tree.Eq, clone(x), values[0])
	default:
		return tree.NewBinary(tree.Or, Matches(x, values[:half]), Matches(x, values[half:]))
	}
}
