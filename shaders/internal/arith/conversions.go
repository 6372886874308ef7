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

// HalfConversions makes halves by way of packHalf2x16, and widens them by way of a float. A driver with quirk.UnconvertedHalves
// gives float16_t(uintBitsToFloat(u)) the low bits of u, and garbles any conversion between a half and a double.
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
		case from == tree.Half && wide && (to == tree.Float || to.Size() == 8): // the driver would merge two conversions into one
			return tree.NewConvert(to, r.opaque(tree.NewConvert(tree.Float, c.X)))
		}
		return e
	})
}

// PackWidenings makes a 64-bit integer of a uint by packing it beside a zero, which a driver with quirk.MergedWidenings cannot take for the conversion of an int.
func (r *Rules) PackWidenings() {
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Convert); ok && c.X.Type().Kind == tree.Uint && c.T.Kind.IsInteger() && c.T.Kind.Size() == 8 {
			return tree.NewConvert(c.T.Kind, r.lib.Call(library.Integer, "widened", c.T.WithKind(tree.Uint64), c.X))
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
