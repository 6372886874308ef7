package steps

import (
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// integer is the arithmetic of a kind with 8, 16 or 32 bits. It extends the operands to words, and cuts the result.
type integer struct {
	words
	width  uint32
	signed bool
}

func (w words) integerOf(k tree.Kind) integer { return integer{w, uint32(8 * k.Size()), k.IsSigned()} }

func (n integer) cut(x flow.Value) flow.Value {
	return n.With(lir.And, x, math.MaxUint32>>(32-n.width))
}

// extend returns the word with the value of the low bits of x, above which it has zeros.
func (n integer) extend(x flow.Value) flow.Value {
	if !n.signed {
		return x
	}
	return n.With(lir.Sar, n.With(lir.Shl, x, 32-n.width), 32-n.width)
}

func (n integer) pick(unsigned, signed lir.Op) lir.Op {
	if n.signed {
		return signed
	}
	return unsigned
}

func (n integer) equal(x, y flow.Value) flow.Value { return n.Op(lir.Equal, x, y) }

func (n integer) less(x, y flow.Value) flow.Value {
	if n.signed {
		return n.Op(lir.Less, n.extend(x), n.extend(y))
	}
	return n.Below(x, y)
}

var integerOps = map[string]lir.Op{"+": lir.Add, "-": lir.Sub, "*": lir.Mul, "&": lir.And, "|": lir.Or, "^": lir.Xor}

func (n integer) step(name string, x, y, z flow.Value) eval.Value {
	var v flow.Value
	switch name {
	case "+", "-", "*", "&", "|", "^":
		v = n.Op(integerOps[name], x, y)
	case "~":
		v = n.Not(x)
	case "negate":
		v = n.Op(lir.Sub, flow.Zero, x)
	case "<<":
		v = n.Op(lir.Shl, x, n.With(lir.And, y, n.width-1))
	case ">>":
		v = n.Op(n.pick(lir.Shr, lir.Sar), n.extend(x), n.With(lir.And, y, n.width-1))
	case "min":
		v = n.Op(n.pick(lir.MinU, lir.Min), n.extend(x), n.extend(y))
	case "max":
		v = n.Op(n.pick(lir.MaxU, lir.Max), n.extend(x), n.extend(y))
	case "abs":
		v = n.magnitude(n.extend(x))
	case "sign":
		v = n.With(lir.Min, n.With(lir.Max, n.extend(x), math.MaxUint32), 1)
	case "/":
		v, _ = n.divide(n.extend(x), n.extend(y))
	case "%":
		_, v = n.divide(n.extend(x), n.extend(y))
	case "mulHigh":
		v = n.mulHigh(x, y)
	case "bitfieldExtract":
		v = n.extract(x, y, z)
	case "field":
		v = n.and(n.Op(lir.Shl, n.and(x, n.lowBits(z)), n.With(lir.And, y, 31)), n.With(lir.AtMostU, y, 31))
	case "bitfieldReverse":
		v = n.With(lir.Shr, n.reverse(x), 32-n.width)
	case "bitCount":
		return single(n.count(x))
	case "findLSB":
		return single(n.lowest(x))
	case "findMSB":
		return single(n.highest(n.xor(n.extend(x), n.negative(n.extend(x)))))
	default:
		return compare(n.words, name, n.equal, n.less, x, y)
	}
	return single(n.cut(v))
}

// negative returns the mask of an extended x < 0.
func (n integer) negative(x flow.Value) flow.Value {
	if !n.signed || n.Most(x) < sign {
		return flow.Zero
	}
	return n.With(lir.Sar, x, 31)
}

// negateIf returns -x where a mask is set, and else x.
func (w words) negateIf(mask, x flow.Value) flow.Value { return w.Op(lir.Sub, w.xor(x, mask), mask) }

func (n integer) magnitude(x flow.Value) flow.Value { return n.negateIf(n.negative(x), x) }

func (n integer) mulHigh(x, y flow.Value) flow.Value {
	if n.width < 32 {
		return n.With(lir.Shr, n.Op(lir.Mul, n.extend(x), n.extend(y)), n.width)
	}
	return n.Op(lir.Sub, n.Op(lir.MulHigh, x, y), n.Op(lir.Add, n.and(n.negative(x), y), n.and(n.negative(y), x)))
}

// divide takes extended operands, and divides by one in place of zero.
func (n integer) divide(x, y flow.Value) (quotient, remainder flow.Value) {
	a, b := n.magnitude(x), n.With(lir.MaxU, n.magnitude(y), 1)
	switch d, constant := n.IsConst(b); {
	case constant && n.negative(x) != flow.Zero && d&(d-1) != 0:
		// As a is at most 2³¹, the reciprocal's 32 bits are enough.
		log := uint32(bits.Len32(d) - 1)
		quotient = n.With(lir.Shr, n.With(lir.MulHigh, a, uint32(1<<(32+log)/uint64(d)+1)), log)
		remainder = n.Op(lir.Sub, a, n.Op(lir.Mul, quotient, b))
	case constant:
		quotient, remainder = n.Divide(a, d), n.Remainder(a, d)
	default:
		// (a + ½) / b is at least ½ / b from an integer, which is far more than its error. The reciprocal leaves a loop if b does.
		r := real{n.words, true}
		near := r.fma(r.fromWord(a, 0.5), r.div(r.number(1), r.fromWord(b, 0)), r.number(-0.5))
		quotient = r.toWord(near)
		remainder = n.Op(lir.Sub, a, n.Op(lir.Mul, quotient, b))
	}
	return n.negateIf(n.xor(n.negative(x), n.negative(y)), quotient), n.negateIf(n.negative(x), remainder)
}

// lowBits returns a word with so many ones, or all of them.
func (w words) lowBits(count flow.Value) flow.Value {
	ones := w.With(lir.Sub, w.Op(lir.Shl, w.Const(1), w.With(lir.And, count, 31)), 1)
	return w.or(ones, w.Not(w.With(lir.AtMostU, count, 31)))
}

func (n integer) extract(x, offset, count flow.Value) flow.Value {
	offset = n.With(lir.MinU, offset, n.width)
	ones := n.lowBits(n.Op(lir.MinU, count, n.Op(lir.Sub, n.Const(n.width), offset)))
	x = n.and(n.Op(lir.Shr, x, n.With(lir.And, offset, 31)), ones)
	if !n.signed {
		return x
	}
	top := n.xor(ones, n.With(lir.Shr, ones, 1))
	return n.Op(lir.Sub, n.xor(x, top), top)
}

func (w words) reverse(x flow.Value) flow.Value {
	for i, low := range [...]uint32{0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, math.MaxUint16} {
		x = w.or(w.With(lir.And, w.With(lir.Shr, x, 1<<i), low), w.With(lir.Shl, w.With(lir.And, x, low), 1<<i))
	}
	return x
}

// count adds the bits in pairs, in fours and in bytes, and then the bytes.
func (w words) count(x flow.Value) flow.Value {
	x = w.Op(lir.Sub, x, w.With(lir.And, w.With(lir.Shr, x, 1), 0x55555555))
	x = w.Op(lir.Add, w.With(lir.And, x, 0x33333333), w.With(lir.And, w.With(lir.Shr, x, 2), 0x33333333))
	x = w.With(lir.And, w.Op(lir.Add, x, w.With(lir.Shr, x, 4)), 0x0F0F0F0F)
	return w.With(lir.Shr, w.With(lir.Mul, x, 0x01010101), 24)
}

// highest returns the number of the highest bit that is set, or -1. That is the exponent of
// x as a float, once the next bit is clear so that it cannot round up. A sign means bit 31.
func (w words) highest(x flow.Value) flow.Value {
	float := w.Op(lir.ToFloat, w.and(x, w.Not(w.With(lir.Shr, x, 1))))
	return w.With(lir.Min, w.With(lir.Max, w.With(lir.Sub, w.With(lir.Shr, float, 23), 127), math.MaxUint32), 31)
}

func (w words) lowest(x flow.Value) flow.Value {
	return w.highest(w.and(x, w.Op(lir.Sub, flow.Zero, x)))
}
