package eval

import (
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// integer is the arithmetic of an integer kind, or of bools.
type integer struct {
	width uint64
	all   uint64 // every bit of the kind
	sign  uint64 // its sign bit, or 0; flipping it makes signed values sort as unsigned ones
}

func (n integer) value(a uint64) int64 { return int64(a^n.sign) - int64(n.sign) }

func integerStep(name string, k tree.Kind) Func {
	n := integer{width: uint64(8 * k.Size()), all: mask(k)}
	if k.IsSigned() {
		n.sign = n.all>>1 + 1
	}
	if set := accepted(name); set != 0 {
		return func(a, b, _ uint64) uint64 { return flag(set&ordering(a^n.sign, b^n.sign) != 0) }
	}
	if f := n.arithmetic(name); f != nil {
		return f
	}
	return n.bitwise(name)
}

func (n integer) arithmetic(name string) Func {
	switch name {
	case "+":
		return func(a, b, _ uint64) uint64 { return (a + b) & n.all }
	case "-":
		return func(a, b, _ uint64) uint64 { return (a - b) & n.all }
	case "*":
		return func(a, b, _ uint64) uint64 { return a * b & n.all }
	case "/":
		return func(a, b, _ uint64) uint64 { return n.quotient(a, b) }
	case "%":
		return func(a, b, _ uint64) uint64 { return (a - n.quotient(a, b)*max(b, 1)) & n.all }
	case "mulHigh":
		return func(a, b, _ uint64) uint64 { return uint64(n.value(a)*n.value(b)) >> n.width & n.all }
	case "negate":
		return func(a, _, _ uint64) uint64 { return -a & n.all }
	case "abs":
		return func(a, _, _ uint64) uint64 { return uint64(max(n.value(a), -n.value(a))) & n.all }
	case "sign":
		return func(a, _, _ uint64) uint64 { return uint64(min(max(n.value(a), -1), 1)) & n.all }
	case "min":
		return func(a, b, _ uint64) uint64 { return min(a^n.sign, b^n.sign) ^ n.sign }
	case "max":
		return func(a, b, _ uint64) uint64 { return max(a^n.sign, b^n.sign) ^ n.sign }
	}
	return nil
}

// quotient divides by one in place of zero.
func (n integer) quotient(a, b uint64) uint64 {
	if n.sign == 0 {
		return a / max(b, 1)
	}
	return uint64(n.value(a)/n.value(max(b, 1))) & n.all
}

func (n integer) bitwise(name string) Func {
	switch name {
	case "&":
		return func(a, b, _ uint64) uint64 { return a & b }
	case "|":
		return func(a, b, _ uint64) uint64 { return a | b }
	case "^":
		return func(a, b, _ uint64) uint64 { return a ^ b }
	case "~":
		return func(a, _, _ uint64) uint64 { return a ^ n.all }
	case "!":
		return func(a, _, _ uint64) uint64 { return a ^ 1 }
	case "<<":
		return func(a, b, _ uint64) uint64 { return a << (b & (n.width - 1)) & n.all }
	case ">>":
		return func(a, b, _ uint64) uint64 { return n.extend(a>>(b&(n.width-1)), n.width-b&(n.width-1)) }
	case "bitfieldExtract":
		return func(a, offset, count uint64) uint64 {
			offset = min(offset, n.width)
			return n.extend(a>>offset, min(count, n.width-offset))
		}
	case "field": // the low count bits of a, moved to offset
		return func(a, offset, count uint64) uint64 { return a & (1<<count - 1) << offset & n.all }
	case "bitfieldReverse":
		return func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - n.width) }
	}
	return n.search(name)
}

// extend widens the low count bits of a, with their sign if the kind has one.
func (n integer) extend(a, count uint64) uint64 {
	a <<= 64 - count
	if n.sign == 0 {
		return a >> (64 - count)
	}
	return uint64(int64(a)>>(64-count)) & n.all
}

// search holds the functions that give an int whatever their operand's kind.
func (n integer) search(name string) Func {
	switch name {
	case "bitCount":
		return func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) }
	case "findLSB":
		return func(a, _, _ uint64) uint64 { return uint64(bits.Len64(a&-a)-1) & math.MaxUint32 }
	case "findMSB":
		return func(a, _, _ uint64) uint64 {
			if a&n.sign != 0 {
				a ^= n.all
			}
			return uint64(bits.Len64(a)-1) & math.MaxUint32
		}
	}
	return nil
}
