package eval

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// floatStep computes in float64 and rounds once to k. For the four operators and
// sqrt, that is the correctly rounded result.
func floatStep(name string, k tree.Kind) Func {
	if f := floatUnary(name); f != nil {
		return func(a, _, _ uint64) uint64 { return FromFloat(k, f(ToFloat(k, a))) }
	}
	if f := floatBinary(name); f != nil {
		return func(a, b, _ uint64) uint64 { return FromFloat(k, f(ToFloat(k, a), ToFloat(k, b))) }
	}
	if set := accepted(name); set != 0 {
		return func(a, b, _ uint64) uint64 { return flag(set&ordering(ToFloat(k, a), ToFloat(k, b)) != 0) }
	}
	sign := mask(k)>>1 + 1
	switch name {
	case "negate":
		return func(a, _, _ uint64) uint64 { return a ^ sign }
	case "abs":
		return func(a, _, _ uint64) uint64 { return a &^ sign }
	case "isnan":
		return func(a, _, _ uint64) uint64 { return flag(math.IsNaN(ToFloat(k, a))) }
	case "isinf":
		return func(a, _, _ uint64) uint64 { return flag(math.IsInf(ToFloat(k, a), 0)) }
	case "fma":
		return func(a, b, c uint64) uint64 { return FromFloat(k, fma(k, ToFloat(k, a), ToFloat(k, b), ToFloat(k, c))) }
	case "mod":
		return func(a, b, _ uint64) uint64 {
			y := ToFloat(k, b)
			r := FromFloat(k, floored(ToFloat(k, a), y))
			return r - flag(r == b && !math.IsInf(y, 0) && !math.IsNaN(y)) // it is never the divisor
		}
	case "ldexp":
		return func(a, b, _ uint64) uint64 { return FromFloat(k, math.Ldexp(ToFloat(k, a), int(int32(b)))) }
	case "exponent":
		return func(a, _, _ uint64) uint64 {
			_, exponent := math.Frexp(ToFloat(k, a))
			return uint64(uint32(exponent))
		}
	}
	return nil
}

// fma returns a number that rounds to k as the exact x * y + z does. For a narrower kind
// the product is exact, and an inexact sum is made odd, so that it cannot pass for a tie.
func fma(k tree.Kind, x, y, z float64) float64 {
	if k == tree.Double {
		return math.FMA(x, y, z)
	}
	product := x * y
	sum := product + z
	back := sum - product
	lost := (product - (sum - back)) + (z - back)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// floored is x - y * floor(x / y), with no rounding on the way.
func floored(x, y float64) float64 {
	switch r := math.Mod(x, y); {
	case r == 0:
		return 0
	case r < 0 != (y < 0):
		return r + y
	default:
		return r
	}
}

var floatUnaries = [...]struct {
	name string
	f    func(float64) float64
}{
	{"sin", math.Sin}, {"cos", math.Cos}, {"tan", math.Tan}, {"asin", math.Asin}, {"acos", math.Acos}, {"atan", math.Atan},
	{"sinh", math.Sinh}, {"cosh", math.Cosh}, {"tanh", math.Tanh}, {"asinh", math.Asinh}, {"acosh", math.Acosh}, {"atanh", math.Atanh},
	{"exp", math.Exp}, {"log", math.Log}, {"exp2", math.Exp2}, {"log2", math.Log2}, {"sqrt", math.Sqrt},
	{"floor", math.Floor}, {"ceil", math.Ceil}, {"trunc", math.Trunc}, {"round", math.RoundToEven}, {"roundEven", math.RoundToEven},
	{"inversesqrt", func(x float64) float64 { return 1 / math.Sqrt(x) }},
	{"sign", func(x float64) float64 { return float64(flag(x > 0)) - float64(flag(x < 0)) }},
	{"significand", func(x float64) float64 { f, _ := math.Frexp(x); return f }},
	{"fraction", func(x float64) float64 {
		if math.IsInf(x, 0) {
			return 1 / x
		}
		return math.Copysign(x-math.Trunc(x), x)
	}},
}

func floatUnary(name string) func(float64) float64 {
	for i := range floatUnaries {
		if floatUnaries[i].name == name {
			return floatUnaries[i].f
		}
	}
	return nil
}

func floatBinary(name string) func(x, y float64) float64 {
	switch name {
	case "+":
		return func(x, y float64) float64 { return x + y }
	case "-":
		return func(x, y float64) float64 { return x - y }
	case "*":
		return func(x, y float64) float64 { return x * y }
	case "/":
		return func(x, y float64) float64 { return x / y }
	case "pow":
		return math.Pow
	case "atan2":
		return func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) } // Go loses the sign if y / x underflows
	case "min": // as GPUs do, min and max pass over a NaN
		return func(x, y float64) float64 { return pick(y < x, x, y) }
	case "max":
		return func(x, y float64) float64 { return pick(y > x, x, y) }
	}
	return nil
}

func pick(second bool, x, y float64) float64 {
	if second || math.IsNaN(x) {
		return y
	}
	return x
}
