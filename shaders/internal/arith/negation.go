package arith

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HideNegation subtracts from a zero that the driver cannot see, where an integer that may be a constant
// is negated, in a shader that names the largest int. A driver with quirk.NegatedLargest takes x for a
// constant in int x = 0x7FFFFFFF; for (...) x = -x; as if those bits were a float's, and so a NaN.
func (r *Rules) HideNegation() {
	largest := func(c *tree.Const) bool {
		return slices.Contains(c.Bits, math.MaxInt32) || slices.Contains(c.Bits, math.MaxInt32+2)
	}
	if !tree.Any(r.m, largest) {
		return
	}
	foldable := pass.Foldable(r.m)
	r.rewrite(authors, compound(func(e tree.Expr) tree.Expr {
		if x := negated(e); x != nil && x.Type() == e.Type() && foldable(x) {
			return tree.NewBinary(tree.Sub, tree.NewConvert(x.Type().Kind, r.zero()), x)
		}
		return e
	}))
}

// HideScales keeps a driver with quirk.SignedScales from seeing the power of two by which a 64-bit integer is multiplied. It
// turns int64_t(x) << 31 into a product of two ints, and takes the second, 2³¹, for a negative one.
func (r *Rules) HideScales() {
	foldable := pass.Foldable(r.m)
	hide := func(e *tree.Expr) {
		c, literal := (*e).(*tree.Const)
		if foldable(*e) && (!literal || slices.ContainsFunc(c.Bits, func(n uint64) bool { return n&(n-1) == 0 })) {
			*e = tree.NewBinary(tree.Add, *e, tree.NewConvert((*e).Type().Kind, r.zero()))
		}
	}
	r.rewrite(authors|helpers, compound(func(e tree.Expr) tree.Expr {
		switch b, ok := e.(*tree.Binary); {
		case !ok || b.T.Kind != tree.Int64 && b.T.Kind != tree.Uint64:
		case b.Op == tree.Shl && foldable(b.Y):
			b.Y = tree.NewBinary(tree.Add, b.Y, tree.NewConvert(b.Y.Type().Kind, r.zero()))
		case b.Op == tree.Mul:
			hide(&b.X)
			hide(&b.Y)
		}
		return e
	}))
}

// HoldFloats passes a float through a choice before its bits are read, if the module has two differences that may be each
// other's negation. A driver with quirk.NegatedBits would make one from the other as it moves the bits, by negating an integer.
func (r *Rules) HoldFloats() {
	differences := 0
	tree.Each(r.m, func(e tree.Expr) {
		b, _ := e.(*tree.Binary)
		if a, _ := e.(*tree.Assign); e.Type().Kind == tree.Float && (b != nil && b.Op == tree.Sub || a != nil && a.Op == tree.Sub) {
			differences += e.Type().Components()
		}
	})
	r.rewriteBuiltins(authors|helpers, func(e *tree.Builtin) tree.Expr {
		if differences < 2 || e.Fn != tree.FnFloatBitsToUint && e.Fn != tree.FnFloatBitsToInt {
			return e
		}
		x := e.Args[0]
		if v := tree.Root(x); x.Type().Kind == tree.Float && !pass.IsConst(x) && (v == nil || v.Space <= tree.Private) {
			e.Args[0] = &tree.Select{Node: tree.Node{T: x.Type()}, Cond: tree.NewBinary(tree.Eq, r.zero(), tree.NewUint(0)), Then: x, Else: filled(x.Type(), 0)}
		}
		return e
	})
}

// negated returns x if e is -x, 0 - x or x * -1 of 32-bit integers, and otherwise nil.
func negated(e tree.Expr) tree.Expr {
	if k := e.Type().Kind; k != tree.Int && k != tree.Uint {
		return nil
	}
	is := func(e tree.Expr, bits uint64) bool {
		c, ok := e.(*tree.Const)
		return ok && slices.Min(c.Bits) == bits && slices.Max(c.Bits) == bits
	}
	switch e := e.(type) {
	case *tree.Unary:
		if e.Op == tree.Sub {
			return e.X
		}
	case *tree.Binary:
		if e.Op == tree.Sub && is(e.X, 0) || e.Op == tree.Mul && is(e.X, math.MaxUint32) {
			return e.Y
		}
		if e.Op == tree.Mul && is(e.Y, math.MaxUint32) {
			return e.X
		}
	}
	return nil
}
