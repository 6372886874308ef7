package flow

import (
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

const ones = ^uint32(0)

// Op returns the result of an operation on words, up to lir.ToHalf, or on wide values if its last operand is one.
// Of the integer operations only Add, Sub, And, Or, Xor, Select, and Shl and Shr by a constant word take wide values.
func (b *Builder) Op(op lir.Op, args ...Value) Value {
	if b.ended { // identities would lead from the zeros here to values that are still in use, and atMost would bound those
		return Zero
	}
	n := Node{key: key{Kind: Computed, Op: op}, most: math.MaxUint32}
	copy(n.Args[:], args)
	constant := true
	for _, arg := range args {
		a := &b.Nodes[arg]
		constant, n.Wide = constant && a.Kind == Constant, n.Wide || a.Wide
		n.Float = n.Float || a.Float && (op >= lir.And && op <= lir.Xor || op == lir.Select)
	}
	if !op.OnScalars() || n.Wide {
		n.Float = true
		return b.pure(n)
	}
	x, y, z := &b.Nodes[n.Args[0]], &b.Nodes[n.Args[1]], &b.Nodes[n.Args[2]]
	if constant {
		return b.Const(op.Word(x.Bits, y.Bits, z.Bits))
	}
	if op.Commutes() && (x.Kind == Constant || y.Kind != Constant && n.Args[0] > n.Args[1]) {
		n.Args[0], n.Args[1] = n.Args[1], n.Args[0]
	}
	if v, ok := b.simpler(op, n.Args[0], n.Args[1], n.Args[2]); ok {
		return v
	}
	b.bound(&n)
	return b.pure(n)
}

// With is Op with a constant as its second operand.
func (b *Builder) With(op lir.Op, x Value, word uint32) Value { return b.Op(op, x, b.Const(word)) }

// Not returns ^x.
func (b *Builder) Not(x Value) Value { return b.With(lir.Xor, x, ones) }

// Below returns the mask of the unsigned x < y.
func (b *Builder) Below(x, y Value) Value {
	if limit, ok := b.IsConst(y); ok && limit > 0 {
		return b.With(lir.AtMostU, x, limit-1)
	}
	return b.Not(b.Op(lir.AtMostU, y, x))
}

// Flag returns 1 where a mask is set, and else 0.
func (b *Builder) Flag(mask Value) Value { return b.With(lir.And, mask, 1) }

// Mask is the inverse of Flag.
func (b *Builder) Mask(flag Value) Value {
	if n := &b.Nodes[flag]; n.Op == lir.And && n.Args[1] == b.Const(1) && b.isMask(n.Args[0], 8) {
		return b.Nodes[flag].Args[0]
	}
	return b.Not(b.Op(lir.Equal, flag, Zero))
}

// isMask reports whether v is seen to be a mask, within so many operations.
func (b *Builder) isMask(v Value, reach int) bool {
	switch n := &b.Nodes[v]; {
	case n.Kind == Constant:
		return n.Bits == 0 || n.Bits == ones
	case n.Kind == Low, n.Op >= lir.And && n.Op <= lir.Xor:
		return reach > 0 && b.isMask(n.Args[0], reach-1) && b.isMask(n.Args[1], reach-1)
	default:
		return n.Op >= lir.Equal && n.Op <= lir.AtMostU || n.Op >= lir.EqualF && n.Op <= lir.AtMostF
	}
}

// Most returns a bound on v, taken as unsigned.
func (b *Builder) Most(v Value) uint32 { return b.Nodes[v].most }

// simpler applies the identities of integers. A constant that may be the second operand is.
func (b *Builder) simpler(op lir.Op, x, y, z Value) (Value, bool) {
	first, second := b.Nodes[x], b.Nodes[y]
	if op == lir.Select {
		if inner, ok := b.Negated(x); ok {
			return b.Op(op, inner, z, y), true
		}
		if first.Kind == Constant && first.Bits == 0 {
			return z, true
		}
		if z == Zero && first.Kind != Constant {
			return b.Op(lir.And, x, y), true
		}
		return y, y == z || first.Kind == Constant
	}
	if second.Kind != Constant {
		return Zero, x == y && (op == lir.Sub || op == lir.Xor)
	}
	k := second.Bits
	inner, chained := b.IsConst(first.Args[1])
	chained = chained && first.Kind == Computed
	switch {
	case op == lir.Sub:
		return b.With(lir.Add, x, -k), true
	case k == 0 && (op == lir.Mul || op == lir.And):
		return Zero, true
	case k == 0 && op >= lir.Or && op <= lir.Sar, k == 0 && op == lir.Add:
		return x, true
	case op == lir.Mul && k&(k-1) == 0:
		return b.With(lir.Shl, x, uint32(bits.TrailingZeros32(k))), true
	case op == lir.And && filled(first.most)&^k == 0, op == lir.MinU && first.most <= k:
		return x, true
	case op == lir.Shr && first.most>>k == 0:
		return Zero, true
	case op == lir.AtMostU && first.most <= k:
		return b.Const(ones), true
	case chained && first.Op == op && (op == lir.Add || op == lir.Mul || op >= lir.And && op <= lir.Xor):
		return b.With(op, first.Args[0], op.Word(inner, k, 0)), true
	}
	return Zero, false
}

// filled sets every bit below the highest.
func filled(x uint32) uint32 { return uint32(uint64(1)<<bits.Len32(x) - 1) }

// bound works out most and zeros.
func (b *Builder) bound(n *Node) {
	x, y, z := &b.Nodes[n.Args[0]], &b.Nodes[n.Args[1]], &b.Nodes[n.Args[2]]
	most, shift := uint64(math.MaxUint32), y.Kind == Constant
	switch {
	case n.Op == lir.Add:
		most, n.zeros = uint64(x.most)+uint64(y.most), min(x.zeros, y.zeros)
	case n.Op == lir.Sub:
		n.zeros = min(x.zeros, y.zeros)
	case n.Op == lir.Mul:
		most, n.zeros = uint64(x.most)*uint64(y.most), min(x.zeros+y.zeros, 32)
	case n.Op == lir.MulHigh:
		most = uint64(x.most) * uint64(y.most) >> 32
	case n.Op == lir.Shl && shift:
		most, n.zeros = uint64(x.most)<<y.Bits, min(x.zeros+uint8(y.Bits), 32)
	case n.Op == lir.Shr && shift:
		most = uint64(x.most >> y.Bits)
	case n.Op == lir.Shr:
		most = uint64(x.most)
	case n.Op == lir.And:
		most, n.zeros = uint64(min(x.most, y.most)), max(x.zeros, y.zeros)
	case n.Op == lir.MinU:
		most = uint64(min(x.most, y.most))
	case n.Op == lir.Or, n.Op == lir.Xor:
		most = uint64(filled(x.most | y.most))
	case n.Op == lir.MaxU:
		most = uint64(max(x.most, y.most))
	case n.Op == lir.Select:
		most = uint64(max(y.most, z.most))
	}
	n.most = uint32(min(most, math.MaxUint32))
}

// Divide returns the unsigned x / d for a d that is not 0. The method is that of Granlund and Montgomery,
// "Division by invariant integers using multiplication", figure 4.1.
func (b *Builder) Divide(x Value, d uint32) Value {
	log := uint32(bits.Len32(d - 1))
	switch {
	case d&(d-1) == 0:
		return b.With(lir.Shr, x, log)
	case b.Most(x) < d:
		return Zero
	}
	high := b.With(lir.MulHigh, x, uint32((uint64(1)<<log-uint64(d))<<32/uint64(d)+1))
	return b.atMost(b.With(lir.Shr, b.Op(lir.Add, high, b.With(lir.Shr, b.Op(lir.Sub, x, high), 1)), log-1), b.Most(x)/d)
}

// Remainder returns the unsigned x % d for a d that is not 0.
func (b *Builder) Remainder(x Value, d uint32) Value {
	if d&(d-1) == 0 {
		return b.With(lir.And, x, d-1)
	}
	return b.atMost(b.Op(lir.Sub, x, b.With(lir.Mul, b.Divide(x, d), d)), d-1)
}

// atMost notes a bound that holds in every lane, wherever v is computed.
func (b *Builder) atMost(v Value, most uint32) Value {
	b.Nodes[v].most = min(b.Nodes[v].most, most)
	return v
}

func (b *Builder) change(kind Kind, wide bool, x, y Value) Value {
	return b.pure(Node{key: key{Kind: kind, Wide: wide, Args: [3]Value{x, y}}, Float: true, most: math.MaxUint32})
}

// Join returns the wide value of two words.
func (b *Builder) Join(low, high Value) Value {
	if l, h := &b.Nodes[low], &b.Nodes[high]; l.Kind == Low && h.Kind == High && l.Args == h.Args {
		return l.Args[0]
	}
	return b.change(Joined, true, low, high)
}

// Split is the inverse of Join. The low word of a wide mask is a mask.
func (b *Builder) Split(wide Value) (low, high Value) {
	if n := &b.Nodes[wide]; n.Kind == Joined {
		return n.Args[0], n.Args[1]
	}
	return b.change(Low, false, wide, Zero), b.change(High, false, wide, Zero)
}

// Widen returns a float as a wide double.
func (b *Builder) Widen(x Value) Value { return b.change(Widened, true, x, Zero) }

// Narrow returns the float that is nearest to a wide double.
func (b *Builder) Narrow(wide Value) Value { return b.change(Narrowed, false, wide, Zero) }
