package arith

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// hasLane reports whether e is a constant with a component that passes a test.
func hasLane(e tree.Expr, test func(float64) bool) bool {
	c, ok := e.(*tree.Const)
	return ok && c.T.IsNumeric() && slices.ContainsFunc(c.Bits, func(bits uint64) bool { return test(eval.ToFloat(c.T.Kind, bits)) })
}

// Identities hides the operands from which drivers draw conclusions that hold for real
// numbers only: that x * 0.0 and x - x are 0, that x + 0.0 keeps the sign of x, that
// max(min(x, 1.0), 0.0) is a clamp, and that a float survives being packed in 16 bits.
// Mesa also takes x / 0.0 to be 0.
func (r *Rules) Identities() {
	zeros := r.zeroVariables()
	special := func(e tree.Expr) bool {
		ref, ok := e.(*tree.Ref)
		return ok && zeros[ref.Var] || hasLane(e, func(x float64) bool { return x == 0 || math.IsInf(x, 0) })
	}
	r.rewrite(authors, compound(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Binary:
			if !e.T.Kind.IsFloat() || e.X.Type().Class == tree.Matrix || e.Y.Type().Class == tree.Matrix {
				break
			}
			hidden := special
			if e.Op == tree.Add || e.Op == tree.Sub {
				hidden = isZero
			}
			same := samePlace(e.X, e.Y)
			if hidden(e.Y) || same && (e.Op == tree.Sub || e.Op == tree.Div) {
				e.Y = r.opaque(e.Y)
			}
			if same && e.Op == tree.Div { // the driver may know it to be zero, and must not see that both are hidden alike
				e.X = r.opaque(r.opaque(e.X))
			} else if hidden(e.X) {
				e.X = r.opaque(e.X)
			}
		case *tree.Builtin:
			if e.Fn == tree.FnPackHalf2x16 {
				return tree.NewBinary(tree.BitXor, e, r.zero())
			}
			for i := range factors(e) {
				if special(e.Args[i]) {
					e.Args[i] = r.opaque(e.Args[i])
				}
			}
		}
		return e
	}))
}

// factors counts the leading arguments of e among which a zero invites a conclusion.
func factors(e *tree.Builtin) int {
	isMin := func(arg tree.Expr) bool {
		b, ok := arg.(*tree.Builtin)
		return ok && b.Fn == tree.FnMin
	}
	switch {
	case !e.T.Kind.IsFloat():
	case e.Fn == tree.FnLdexp:
		return 1
	case e.Fn == tree.FnDot, e.Fn == tree.FnFma, e.Fn == tree.FnMod, e.Fn == tree.FnMix && e.Args[2].Type().Kind.IsFloat(),
		e.Fn == tree.FnMax && slices.ContainsFunc(e.Args, isMin):
		return 2
	}
	return 0
}

func isZero(e tree.Expr) bool {
	x, known := constant(e)
	return known && x == 0
}

// zeroVariables finds the floats that start as a constant zero, in some call at least, and never change.
func (r *Rules) zeroVariables() map[*tree.Var]bool {
	zeros := map[*tree.Var]bool{}
	note := func(v *tree.Var, value tree.Expr) {
		ref, _ := value.(*tree.Ref)
		if v.Type.Kind.IsFloat() && (ref != nil && zeros[ref.Var] || hasLane(value, func(x float64) bool { return x == 0 })) {
			zeros[v] = true
		}
	}
	forget := func(target tree.Expr) { delete(zeros, tree.Root(target)) }
	visit := func(e tree.Expr) {
		pass.Targets(e, forget)
		if call, ok := e.(*tree.Call); ok {
			for i, p := range call.Func.Params {
				note(p, call.Args[i])
			}
		}
	}
	for _, v := range r.m.Globals {
		note(v, v.Init)
	}
	for _, fn := range slices.Backward(r.m.Funcs) { // callers first
		tree.EachStmt(fn.Body, func(d *tree.Decl) { note(d.Var, d.Init) })
		tree.Each(fn.Body, visit)
	}
	return zeros
}

// samePlace reports whether a and b plainly name one variable, or one part of it.
func samePlace(a, b tree.Expr) bool {
	switch a := a.(type) {
	case *tree.Const:
		b, ok := b.(*tree.Const)
		return ok && slices.Equal(a.Bits, b.Bits)
	case *tree.Ref:
		b, ok := b.(*tree.Ref)
		return ok && a.Var == b.Var
	case *tree.Member:
		b, ok := b.(*tree.Member)
		return ok && a.Field == b.Field && samePlace(a.X, b.X)
	case *tree.Swizzle:
		b, ok := b.(*tree.Swizzle)
		return ok && slices.Equal(a.Lanes, b.Lanes) && samePlace(a.X, b.X)
	case *tree.Index:
		b, ok := b.(*tree.Index)
		return ok && samePlace(a.I, b.I) && samePlace(a.X, b.X)
	}
	return false
}
