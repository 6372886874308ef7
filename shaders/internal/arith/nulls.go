package arith

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HideVectors keeps a driver from working out an operation on vectors of integers or bools.
// Chromium's software device gets a wrong value if a component comes from a variable that is
// all zeros, as in bvec4 b = bvec4(false); r = not(b.zw);.
func (r *Rules) HideVectors() {
	foldable := pass.Foldable(r.m)
	exact := func(t *tree.Type) bool { return t.Kind == tree.Int || t.Kind == tree.Uint || t.Kind == tree.Bool }
	hide := func(x *tree.Expr) {
		t := (*x).Type()
		switch {
		case !exact(t) || pass.IsConst(*x) || !foldable(*x):
		case t.Kind != tree.Bool:
			*x = tree.NewBinary(tree.Add, *x, tree.NewConvert(t.Kind, r.zero()))
		case t.Class == tree.Vector:
			*x = tree.NewBuiltin(tree.FnNotEqual, t, *x, tree.NewConstruct(t, tree.NewConvert(tree.Bool, r.zero())))
		default:
			*x = tree.NewBinary(tree.Ne, *x, tree.NewConvert(tree.Bool, r.zero()))
		}
	}
	r.rewrite(authors|helpers, compound(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Unary, *tree.Binary, *tree.Convert, *tree.Select:
		case *tree.Builtin:
			if !e.IsPure() || e.Direction(len(e.Args)-1) != tree.In {
				return e
			}
		default:
			return e
		}
		vectors := false
		tree.Operands(e, func(x *tree.Expr) { vectors = vectors || (*x).Type().Class == tree.Vector && exact((*x).Type()) })
		if vectors {
			tree.Operands(e, hide)
		}
		return e
	}))
}
