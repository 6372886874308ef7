package glsl

import "github.com/tandem-gpu/tandem/shaders/tree"

// CompareForNot writes not(v) as a comparison with false. A driver with quirk.SwizzledNot turns
// not(equal(a, b).yx) into notEqual(a, b), without the swizzle, even through variables and calls.
func (l *Lowering) CompareForNot() {
	l.rewriteBuiltins(func(e *tree.Builtin) tree.Expr {
		if e.Fn == tree.FnNot {
			return like(tree.FnEqual, e.Args[0], tree.NewZero(e.T))
		}
		return e
	})
}
