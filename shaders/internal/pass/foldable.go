package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Foldable returns a test of whether a driver may find an expression to be a constant, once
// it has inlined the calls and unrolled the loops. In doubt the answer is yes.
func Foldable(m *tree.Module) func(tree.Expr) bool {
	known := folding{}
	for _, v := range m.Globals {
		if v.Init != nil || !v.Added {
			known.store(v, v.Init)
		}
	}
	// Arguments flow to callees and results to callers, so the rounds go both ways in turn.
	for funcs, count := slices.Clone(m.Funcs), -1; count != len(known); {
		count = len(known)
		slices.Reverse(funcs)
		for _, fn := range funcs {
			tree.Statements(fn.Body, func(s tree.Stmt) {
				switch s := s.(type) {
				case *tree.Decl:
					known.store(s.Var, s.Init)
				case *tree.Return:
					if s.X != nil && known.gives(s.X) {
						known[fn] = true
					}
				}
				tree.Parts(s, func(e *tree.Expr) { tree.Each(*e, known.visit) }, func(tree.Stmt) {})
			})
		}
	}
	return known.gives
}

// folding holds the variables that may be given a constant, and the functions that may return one.
type folding map[any]bool

// store notes that v is given a value, which is zero if it is nil.
func (known folding) store(v *tree.Var, value tree.Expr) {
	if (isLocal(v) || v.Space == tree.Private) && (value == nil || known.gives(value)) {
		known[v] = true
	}
}

func (known folding) visit(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Assign:
		if e.Op == "" {
			known.store(tree.Root(e.X), e.Y)
		}
	case *tree.Call:
		for i, p := range e.Func.Params {
			if known.store(p, e.Args[i]); p.Direction != tree.In && known[p] {
				known.store(tree.Root(e.Args[i]), nil)
			}
		}
	}
}

func (known folding) gives(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Ref:
		return known[e.Var]
	case *tree.Call:
		return known[e.Func]
	case *tree.Select:
		return known.gives(e.Cond) && (known.gives(e.Then) || known.gives(e.Else))
	case *tree.Construct: // a part may be picked out again
		return slices.ContainsFunc(e.Args, known.gives)
	case *tree.Comma:
		return known.gives(e.Y)
	case *tree.Binary:
		if e.Op == tree.And || e.Op == tree.Or {
			return known.gives(e.X) || known.gives(e.Y)
		}
		if (e.Op == tree.Mul || e.Op == tree.BitAnd) && (isZeroScalar(e.X) || isZeroScalar(e.Y)) {
			return true
		}
	}
	all := true
	tree.Operands(e, func(operand *tree.Expr) { all = all && known.gives(*operand) })
	return all
}

func isZeroScalar(e tree.Expr) bool {
	c, ok := e.(*tree.Const)
	return ok && len(c.Bits) == 1 && c.Bits[0] == 0
}
