package arith

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The passes in this file make up for what naga loses as it writes Metal's language or HLSL.

// FloatSigns converts sign to an int and back, since HLSL's is an int and naga does not know.
func (r *Rules) FloatSigns() {
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		if e.T.Kind.IsFloat() && (e.Fn == tree.FnSign || e.Fn == tree.FnNormalize && e.T.Class == tree.Scalar) {
			return tree.NewConvert(e.T.Kind, tree.NewConvert(tree.Int, e))
		}
		return e
	})
}

// ExactPacking rounds a float to the nearest half before it is packed, and keeps an unpacked snorm from -1 up.
func (r *Rules) ExactPacking() {
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		switch {
		case e.Fn == tree.FnPackHalf2x16:
			e.Args[0] = r.lib.Call(library.Exponential, "nearest_half", e.Args[0].Type(), e.Args[0])
		case e.Fn.Class() == tree.ClassUnpack && e.Fn.Has(tree.Snorm):
			return like(tree.FnMax, e, filled(e.T, -1))
		}
		return e
	})
}

// WrapInts adds, subtracts, multiplies and negates ints as uints, which wrap round in C++ too.
func (r *Rules) WrapInts() {
	bits := func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Convert); ok && c.X.Type().Kind == tree.Uint {
			return c.X
		}
		return folded(tree.NewConvert(tree.Uint, e))
	}
	r.rewrite(authors|helpers, compound(func(e tree.Expr) tree.Expr {
		if !e.Type().IsNumeric() || e.Type().Kind != tree.Int {
			return e
		}
		switch e := e.(type) {
		case *tree.Unary:
			if e.Op == tree.Sub {
				return tree.NewConvert(tree.Int, tree.NewUnary(e.Op, bits(e.X)))
			}
		case *tree.Binary:
			if e.Op == tree.Add || e.Op == tree.Sub || e.Op == tree.Mul {
				return tree.NewConvert(tree.Int, tree.NewBinary(e.Op, bits(e.X), bits(e.Y)))
			}
		}
		return e
	}))
}

// HighestBits clears the last bit of the largest uint before findMSB, which would take it for -1.
func (r *Rules) HighestBits() {
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		if e.Fn == tree.FnFindMSB && e.Args[0].Type().Kind == tree.Uint {
			e.Args[0] = like(tree.FnMin, e.Args[0], tree.NewScalar(tree.Uint, math.MaxUint32-1))
		}
		return e
	})
}

// LeastInts takes the least int from a function, whose result has the right type. As a
// literal it is a long on Metal and a uint to FXC, and so is what it is combined with.
func (r *Rules) LeastInts() {
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Const); !ok || c.T != tree.ScalarOf(tree.Int) || c.Bits[0] != 1<<31 {
			return e
		}
		return r.lib.Define("least_int", e.Type(), nil, func(fn *tree.Func) {
			fn.Body = tree.NewBlock(&tree.Return{X: tree.NewInt(math.MinInt32)})
		})
	})
}
