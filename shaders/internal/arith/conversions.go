package arith

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Conversions takes a float to the nearest integer that both types hold, and a NaN to zero.
func (r *Rules) Conversions() {
	r.rewrite(authors, func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Convert); ok && c.T.Kind.IsInteger() && c.X.Type().Kind.IsFloat() {
			return r.lib.Call(library.Conversion, "to_integer", c.T, c.X)
		}
		return e
	})
}

// HalfConversions makes halves by way of packHalf2x16, and keeps them apart from 64-bit types by a float that the driver cannot see through.
// One with quirk.UnconvertedHalves gives float16_t(uintBitsToFloat(u)) the low bits of u, and garbles what it takes for one conversion between 16 and 64 bits.
func (r *Rules) HalfConversions() {
	wide := tree.Any(r.m, func(e tree.Expr) bool { return e.Type().IsNumeric() && e.Type().Kind.Size() == 8 })
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		c, ok := e.(*tree.Convert)
		if !ok || c.T.Class == tree.Matrix {
			return e
		}
		switch from, to := c.X.Type().Kind, c.T.Kind; {
		case to == tree.Half && from.IsFloat():
			return r.lib.Call(library.Float, "to_half", c.T, c.X)
		case to == tree.Half && from.Size() == 8:
			return r.lib.Call(library.Float, "to_half", c.T, tree.NewConvert(tree.Float, c.X))
		case from == tree.Half && wide && (to == tree.Float || to.Size() == 8):
			return tree.NewConvert(to, r.opaque(tree.NewConvert(tree.Float, c.X)))
		}
		return e
	})
	if !wide {
		return
	}
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		switch e.Fn {
		case tree.FnPackHalf2x16:
			e.Args[0] = r.opaque(e.Args[0])
		case tree.FnUnpackHalf2x16:
			return r.opaque(e)
		}
		return e
	})
}

// HideHalves hides each conversion to halves. A driver with quirk.UndoneHalves would leave out its rounding if it is converted back.
func (r *Rules) HideHalves() {
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		switch _, to := converted(e); {
		case to != tree.Half:
			return e
		case e.Type().Class == tree.Cooperative:
			return r.timesOne(e, to)
		}
		return r.lib.Call(library.Float, "opaque_half", e.Type(), e, r.zero())
	})
}

// HideRoundings hides the result of each other conversion that a driver with quirk.UndoneConversions would join to the next. It takes
// float(int(x)) for trunc(x), which may be minus zero, and leaves out the rounding beside a 64-bit integer.
func (r *Rules) HideRoundings() {
	long := tree.Any(r.m, func(e tree.Expr) bool { return e.Type().Kind == tree.Int64 || e.Type().Kind == tree.Uint64 })
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		from, to := converted(e)
		switch rounds := to.IsFloat() && to != tree.Half && from.IsInteger() && long; {
		case e.Type().Class == tree.Cooperative:
			if rounds {
				return r.timesOne(e, to)
			}
		case rounds:
			return r.opaque(e)
		case to.IsInteger() && from.IsFloat():
			return tree.NewBinary(tree.Add, e, tree.NewConvert(to, r.zero()))
		}
		return e
	})
}

// converted returns the kinds between which e converts a scalar or vector that is no constant, or a cooperative matrix; or NoKind.
func converted(e tree.Expr) (from, to tree.Kind) {
	switch e := e.(type) {
	case *tree.Builtin:
		if e.Fn == tree.FnCoopMatConvert {
			return e.Args[0].Type().Elem.Kind, e.T.Elem.Kind
		}
	case *tree.Convert:
		if (e.T.Class == tree.Scalar || e.T.Class == tree.Vector) && !pass.IsConst(e.X) {
			return e.X.Type().Kind, e.T.Kind
		}
	}
	return tree.NoKind, tree.NoKind
}

// timesOne gives the conversion of a cooperative matrix a factor that no driver can see through.
func (r *Rules) timesOne(e tree.Expr, to tree.Kind) tree.Expr {
	b := e.(*tree.Builtin)
	b.Args = append(b.Args, tree.NewConvert(to, r.opaque(number(tree.Float, 1))))
	return b
}

// UnsignedFloats converts each uint to a float in two exact parts, whose sum is rounded once.
func (r *Rules) UnsignedFloats() {
	r.rewrite(authors, func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Convert); ok && c.T.Kind == tree.Float && c.X.Type().Kind == tree.Uint {
			return r.lib.Call(library.Integer, "nearest_float", c.T, c.X)
		}
		return e
	})
}

// HideUnsigned adds an unseen zero to each uint that is converted to a float or to 64 bits, if some int is too. Where the
// two have the same bits, a driver with quirk.MergedConversions takes them for one conversion.
func (r *Rules) HideUnsigned() {
	converts := func(e tree.Expr, from tree.Kind) bool {
		c, ok := e.(*tree.Convert)
		return ok && c.X.Type().Kind == from && (c.T.Kind.IsFloat() || c.T.Kind.Size() == 8)
	}
	if !tree.Any(r.m, func(e tree.Expr) bool { return converts(e, tree.Int) }) {
		return
	}
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if c, _ := e.(*tree.Convert); converts(e, tree.Uint) {
			c.X = tree.NewBinary(tree.Add, c.X, r.zero())
		}
		return e
	})
}

// DoubleConstants builds from their bits the doubles that have no short decimal form. A driver with
// quirk.InexactDoubles takes 1.0000000150474662e+30lf for its neighbour.
func (r *Rules) DoubleConstants() {
	long := func(x float64) bool { return math.Abs(x) >= 1<<32 || x*16 != math.Trunc(x*16) }
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if e.Type().Kind != tree.Double || !hasLane(e, long) {
			return e
		}
		var lanes []tree.Expr
		for _, bits := range e.(*tree.Const).Bits {
			words := &tree.Const{Node: tree.Node{T: tree.VectorOf(tree.Uint, 2)}, Bits: []uint64{bits & math.MaxUint32, bits >> 32}}
			lanes = append(lanes, tree.NewBuiltin(tree.FnPackDouble2x32, tree.ScalarOf(tree.Double), tree.NewBinary(tree.BitXor, words, r.zero())))
		}
		if len(lanes) == 1 {
			return lanes[0]
		}
		return tree.NewConstruct(e.Type(), lanes...)
	})
}

// HideSpecialDoubles hides each constant double that is infinite, a NaN or minus zero, from a
// driver with quirk.FoldedDoubles. So it does a float that may be one, before it is converted.
func (r *Rules) HideSpecialDoubles() {
	special := func(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) || x == 0 && math.Signbit(x) }
	foldable := pass.Foldable(r.m)
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if e.Type().Kind != tree.Double || e.Type().Class == tree.Matrix {
			return e
		}
		if c, ok := e.(*tree.Convert); ok && c.X.Type().Kind == tree.Float && foldable(c.X) {
			c.X = r.opaque(c.X)
		}
		if !hasLane(e, special) {
			return e
		}
		var lanes []tree.Expr
		for _, bits := range e.(*tree.Const).Bits {
			var lane tree.Expr = tree.NewScalar(tree.Double, bits)
			if x := math.Float64frombits(bits); special(x) {
				lane = tree.NewConvert(tree.Double, r.opaque(tree.NewScalar(tree.Float, uint64(math.Float32bits(float32(x))))))
			}
			lanes = append(lanes, lane)
		}
		if len(lanes) == 1 {
			return lanes[0]
		}
		return tree.NewConstruct(e.Type(), lanes...)
	})
}
