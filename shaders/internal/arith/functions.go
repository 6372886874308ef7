package arith

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var formulas = []replacement{
	{tree.FnSinh, library.Exponential, "c_sinh"}, {tree.FnCosh, library.Exponential, "c_cosh"}, {tree.FnTanh, library.Exponential, "c_tanh"},
	{tree.FnAsinh, library.Exponential, "c_asinh"}, {tree.FnAcosh, library.Exponential, "c_acosh"}, {tree.FnAtanh, library.Exponential, "c_atanh"},
	{tree.FnMod, library.Float, "c_mod"}, {tree.FnModf, library.Float, "c_modf"},
}

// Formulas replaces the functions that drivers get wrong for arguments that GLSL allows:
// tanh(100.0) is a NaN, mod(x, y) can be y, and mix(1e30, 2.5, 1.0) is 0. It also writes
// pow with a constant argument as something cheaper, such as x * x.
func (r *Rules) Formulas() {
	r.rewriteBuiltins(authors, func(e *tree.Builtin) tree.Expr {
		switch scalar := e.Args[0].Type().Class == tree.Scalar; {
		case e.Fn == tree.FnPow:
			return r.constantPower(e)
		case e.Fn == tree.FnMod && e.T.Kind == tree.Float:
			y, _ := constant(e.Args[1])
			if fraction, _ := math.Frexp(y); y >= 1 && fraction == 0.5 {
				return r.lib.Call(library.Float, "binary_mod", e.T, e.Args...)
			}
		case e.Fn == tree.FnMix && e.Args[2].Type().Kind.IsFloat():
			return r.lib.Call(library.Float, "c_mix", e.T, e.Args...)
		case e.Fn == tree.FnRound: // a half may go either way in GLSL
			e.Fn = tree.FnRoundEven
		case e.Fn == tree.FnLength && scalar: // the square may overflow
			return like(tree.FnAbs, e.Args[0])
		case e.Fn == tree.FnDistance && scalar:
			return like(tree.FnAbs, tree.NewBinary(tree.Sub, e.Args[0], e.Args[1]))
		}
		return r.replaced(e, formulas)
	})
}

// maxSquared bounds the whole powers that are made by multiplying, as in the library's c_pow.
const maxSquared = 64

func (r *Rules) constantPower(e *tree.Builtin) tree.Expr {
	x := e.Args[0]
	y, known := constant(e.Args[1])
	switch base, _ := constant(x); {
	case base == 2:
		return like(tree.FnExp2, e.Args[1])
	case !known || !(math.Abs(y) < maxSquared):
		return e
	case y == 0.5:
		return r.lib.Call(library.Exponential, "pow_half", e.T, x)
	case y != math.Trunc(y):
		return r.lib.Call(library.Exponential, "fractional_pow", e.T, e.Args...)
	case y == 0:
		return filled(e.T, 1)
	case y < 0:
		return tree.NewBinary(tree.Div, number(e.T.Kind, 1), r.wholePower(x, uint(-y)))
	}
	return r.wholePower(x, uint(y))
}

func filled(t *tree.Type, x float64) tree.Expr {
	c := tree.NewZero(t)
	for i := range c.Bits {
		c.Bits[i] = number(t.Kind, x).Bits[0]
	}
	return c
}

// wholePower multiplies x by itself, squaring once for each bit of n.
func (r *Rules) wholePower(x tree.Expr, n uint) tree.Expr {
	if n == 1 {
		return x
	}
	return r.lib.Define("pow"+strconv.Itoa(int(n)), x.Type(), []tree.Expr{x}, func(fn *tree.Func) {
		fn.Body = tree.NewBlock()
		power := fn.Params[0]
		for bit := bits.Len(n) - 2; ; bit-- {
			value := tree.NewBinary(tree.Mul, tree.NewRef(power), tree.NewRef(power))
			if n>>bit&1 != 0 {
				value = tree.NewBinary(tree.Mul, value, tree.NewRef(fn.Params[0]))
			}
			if bit == 0 {
				fn.Body.List = append(fn.Body.List, &tree.Return{X: value})
				return
			}
			power = &tree.Var{Name: "power", Type: fn.Result, Binding: -1, Added: true}
			fn.Body.List = append(fn.Body.List, &tree.Decl{Var: power, Init: value})
		}
	})
}

var domains = []replacement{
	{tree.FnSin, library.Trigonometry, "c_sin"}, {tree.FnCos, library.Trigonometry, "c_cos"}, {tree.FnTan, library.Trigonometry, "c_tan"},
	{tree.FnAsin, library.Trigonometry, "c_asin"}, {tree.FnAtan, library.Trigonometry, "c_atan"},
	{tree.FnPow, library.Exponential, "c_pow"}, {tree.FnLog2, library.Exponential, "c_log2"},
	{tree.FnStep, library.Float, "c_step"}, {tree.FnLdexp, library.Float, "c_ldexp"}, {tree.FnFrexp, library.Float, "c_frexp"},
}

// Domains gives functions a value where GLSL gives them none, or no precision: pow of a
// negative number, atan(0.0, 0.0), the sine of a huge angle, clamp with crossed bounds.
func (r *Rules) Domains() {
	r.rewriteBuiltins(authors, func(e *tree.Builtin) tree.Expr {
		switch {
		case e.Fn == tree.FnAtan && len(e.Args) == 2:
			return r.lib.Call(library.Trigonometry, "c_atan2", e.T, e.Args...)
		case e.Fn == tree.FnClamp && !Ascending(e.Args[1], e.Args[2]):
			return like(tree.FnMin, like(tree.FnMax, e.Args[0], e.Args[1]), e.Args[2])
		case e.Fn == tree.FnSmoothstep && !Ascending(e.Args[0], e.Args[1]) && !Ascending(e.Args[1], e.Args[0]):
			if samePlace(e.Args[0], e.Args[1]) { // see Identities
				e.Args[1] = r.opaque(e.Args[1])
			}
			return r.lib.Call(library.Float, "c_smoothstep", e.T, e.Args...)
		case e.Fn == tree.FnLdexp && e.T.Kind != tree.Half:
			if n, known := constant(e.Args[1]); known && math.Abs(n) <= 126 {
				return tree.NewBinary(tree.Mul, e.Args[0], number(e.T.Kind, math.Ldexp(1, int(n))))
			}
		case e.Fn.Class() == tree.ClassPack && e.Fn.Has(tree.Snorm):
			e.Args[0] = r.lib.Call(library.Float, "zero_for_nan", e.Args[0].Type(), e.Args[0])
		}
		return r.replaced(e, domains)
	})
}

var bounded = []replacement{
	{tree.FnExp, library.Exponential, "c_exp"}, {tree.FnExp2, library.Exponential, "c_exp2"},
	{tree.FnLog, library.Exponential, "bounded_log"}, {tree.FnLog2, library.Exponential, "bounded_log2"},
	{tree.FnFract, library.Exponential, "bounded_fract"}, {tree.FnPackHalf2x16, library.Exponential, "bounded_pack"},
}

// FiniteFunctions gives infinities and NaNs to the functions of a driver that has only finite
// results: log(0.0), log(-1.0), exp of a NaN, packHalf2x16 of a number past the largest half.
func (r *Rules) FiniteFunctions() {
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		if e.T.Kind == tree.Double {
			return e
		}
		return r.replaced(e, bounded)
	})
}

var extremes = []replacement{{tree.FnMin, library.Float, "c_min"}, {tree.FnMax, library.Float, "c_max"}}

// NonFinite serves a driver that takes every float to be finite. It makes min, max and clamp
// pass over a NaN, and hides the constants that are infinite or NaNs.
func (r *Rules) NonFinite() {
	r.rewrite(authors, func(e tree.Expr) tree.Expr {
		b, ok := e.(*tree.Builtin)
		switch {
		case !e.Type().Kind.IsFloat() || e.Type().Class == tree.Matrix:
		case hasLane(e, func(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) }):
			return r.opaque(e)
		case ok && b.Fn == tree.FnClamp:
			return r.replaced(tree.NewBuiltin(tree.FnMin, b.T, r.lib.Call(library.Float, "c_max", b.T, b.Args[:2]...), b.Args[2]), extremes)
		case ok:
			return r.replaced(b, extremes)
		}
		return e
	})
}

var wholeNumbers = []replacement{
	{tree.FnRoundEven, library.Float, "c_round"}, {tree.FnTrunc, library.Float, "c_trunc"}, {tree.FnFloor, library.Float, "c_floor"},
	{tree.FnCeil, library.Float, "c_ceil"}, {tree.FnFract, library.Float, "c_fract"},
}

// WholeDoubles rounds a double to a whole number by adding 2⁵² and taking it away.
func (r *Rules) WholeDoubles() {
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		if e.T.Kind != tree.Double {
			return e
		}
		return r.replaced(e, wholeNumbers)
	})
}

var wideProducts = []replacement{{tree.FnUmulExtended, library.Integer, "wide_product"}, {tree.FnImulExtended, library.Integer, "wide_product"}}

// WideProducts makes umulExtended and imulExtended from products of 16 bits.
func (r *Rules) WideProducts() {
	r.rewriteBuiltins(authors, func(e *tree.Builtin) tree.Expr { return r.replaced(e, wideProducts) })
}

var lacking = append([]replacement{
	{tree.FnIsNaN, library.Float, "is_nan"}, {tree.FnIsInf, library.Float, "is_inf"}, {tree.FnFrexp, library.Float, "c_frexp"},
	{tree.FnMod, library.Float, "c_mod"}, {tree.FnModf, library.Float, "c_modf"}, {tree.FnInverse, library.Matrix, "inverted"},
	{tree.FnUaddCarry, library.Integer, "add_carry"}, {tree.FnUsubBorrow, library.Integer, "subtract_borrow"},
	{tree.FnPackDouble2x32, library.Emulation, "double_of_bits"}, {tree.FnUnpackDouble2x32, library.Emulation, "bits_of_double"},
}, wideProducts...)

// WGSLFunctions replaces the functions that WGSL lacks, or has only for vectors.
func (r *Rules) WGSLFunctions() {
	rule := func(e *tree.Builtin) tree.Expr {
		if e.Fn == tree.FnOuterProduct || e.T.Class == tree.Scalar && (e.Fn == tree.FnFaceForward || e.Fn == tree.FnReflect || e.Fn == tree.FnRefract) {
			return r.outline(e, false)
		}
		return r.replaced(e, lacking)
	}
	r.rewriteBuiltins(authors, rule)
	r.rewriteBuiltins(helpers, rule)
}
