package steps

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
)

// elementary computes the elementary functions of floats. Package eval rounds what Go's math gives in
// doubles. This finds a double that is close to that, and rounds it if all that are so close round alike.
// Otherwise the lane is unsure, as about one in 4,000 is. The method is from Ziv, "Fast evaluation of
// elementary mathematical functions with correctly rounded last bit".
type elementary struct{ f, d real }

// margin bounds the distance between the two doubles, in their last places. It is a relative error of 2⁻³⁷
// at the least, of which the polynomials take under half. Go's functions, fused or not, are within 2⁻⁴⁰ where a lane is sure.
const margin = 1 << 16

// The polynomials, with their relative errors.
var (
	// (2ˣ - 1) / x, within 2⁻³⁷·⁵, which is 2⁻³⁸·⁸ of 2ˣ; and within 2⁻⁴³.
	growth, closeGrowth = fit(7, -0.5, 0.5, growthOf), fit(8, -0.5, 0.5, growthOf)
	// log((1 + x) / (1 - x)) within 2⁻⁴⁵, sin(x) within 2⁻⁴³, and atan(x) within 2⁻⁴⁰.
	logRatio   = fitOdd(5, (math.Sqrt2-1)/(math.Sqrt2+1), func(x float64) float64 { return 2 * math.Atanh(x) })
	sine       = fitOdd(6, math.Pi/2, math.Sin)
	arcTangent = fitOdd(7, tanEighthPi, math.Atan)
)

const tanEighthPi = math.Sqrt2 - 1

func growthOf(x float64) float64 { return math.Expm1(x*math.Ln2) / x }

// elementaries holds the functions by the names of their steps.
var elementaries = map[string]func(e elementary, x, y flow.Value) (v, unsure flow.Value){
	"exp":   func(e elementary, x, _ flow.Value) (_, _ flow.Value) { return e.exp(x, math.Log2E) },
	"exp2":  func(e elementary, x, _ flow.Value) (_, _ flow.Value) { return e.exp(x, 1) },
	"log":   func(e elementary, x, _ flow.Value) (_, _ flow.Value) { return e.log(x, 1) },
	"log2":  elementary.log2,
	"pow":   elementary.pow,
	"sin":   func(e elementary, x, _ flow.Value) (_, _ flow.Value) { return e.periodic(x, e.sine(x, 0)) },
	"cos":   func(e elementary, x, _ flow.Value) (_, _ flow.Value) { return e.periodic(x, e.sine(x, 0.5)) },
	"tan":   elementary.tan,
	"asin":  elementary.asin,
	"acos":  elementary.acos,
	"atan":  elementary.atan,
	"atan2": elementary.atan2,
	"sinh":  elementary.sinh,
	"cosh":  elementary.cosh,
	"tanh":  elementary.tanh,
	"asinh": elementary.asinh,
	"acosh": elementary.acosh,
	"atanh": elementary.atanh,
}

func (e elementary) step(name string, x, y flow.Value) (result eval.Value, unsure flow.Value) {
	f, ok := elementaries[name]
	if !ok {
		return none, flow.Zero
	}
	v, unsure := f(e, x, y)
	return single(v), unsure
}

// halfway is the bit of a double that is half the last place of a normal float.
const halfway = 1 << 28

// near returns the mask of a double's being within margin of a place between two floats.
func (e elementary) near(v, place flow.Value) flow.Value {
	f := e.f
	distance := f.Op(lir.Add, e.d.word(v), f.With(lir.Add, place, margin))
	return f.Op(lir.Equal, f.With(lir.And, distance, 2*halfway-2*margin), flow.Zero)
}

// round is for a double that is not under the normal floats, unless it is all but equal to a float.
func (e elementary) round(v flow.Value) (_, unsure flow.Value) {
	return e.d.Narrow(v), e.near(v, e.f.Const(halfway))
}

// roundSmall is for any positive double. What is halfway between two subnormal floats has no more bits than a normal one.
func (e elementary) roundSmall(v flow.Value) (_, unsure flow.Value) {
	normal := e.f.Op(lir.Less, e.f.Const(uint32(math.Float64bits(0x1p-126)>>32)-1), High(e.d.out(v)))
	return e.d.Narrow(v), e.near(v, e.f.With(lir.And, normal, halfway))
}

// roundOdd gives the result the sign of x.
func (e elementary) roundOdd(v, x flow.Value) (_, unsure flow.Value) {
	v, unsure = e.round(v)
	return e.f.or(v, e.f.signOf(x)), unsure
}

// reach is a power of two that is beyond the floats either way. It is not whole, lest 2 to that power be unsure.
const reach = 160.3

// split returns 2ⁿ and the rest, where n is the integer nearest to a double times a number.
func (e elementary) split(x flow.Value, times float64) (power, rest flow.Value) {
	d := e.d
	biased := d.number(rounder + 1023)
	n := d.fma(x, d.number(times), biased)
	return d.With(lir.Shl, n, 52), d.fma(x, d.number(times), d.sub(biased, n))
}

// power returns 2 to the power of a double times a number, which is within reach.
func (e elementary) power(x flow.Value, times float64) flow.Value {
	d := e.d
	power, rest := e.split(x, times)
	return d.mul(d.fma(d.at(growth, rest, 1), rest, d.number(1)), power)
}

func (e elementary) exp(x flow.Value, times float64) (_, unsure flow.Value) {
	return e.roundSmall(e.power(e.d.Widen(e.f.clamp(x, -reach/times, reach/times)), times))
}

// size returns |x| as a double, or a limit if that is less.
func (e elementary) size(x flow.Value, limit float64) flow.Value {
	return e.d.Widen(e.f.Op(lir.LesserF, e.f.number(limit), e.f.abs(x)))
}

// expm1 returns e to the power of |x| times a number, less one.
func (e elementary) expm1(x flow.Value, times float64) flow.Value {
	d := e.d
	power, rest := e.split(e.size(x, 100), times*math.Log2E)
	return d.fma(d.mul(d.at(closeGrowth, rest, 1), rest), power, d.sub(power, d.number(1)))
}

func (e elementary) sinh(x, _ flow.Value) (_, unsure flow.Value) {
	d, t := e.d, e.expm1(x, 1)
	return e.roundOdd(d.mul(d.add(t, d.div(t, d.add(t, d.number(1)))), d.number(0.5)), x)
}

func (e elementary) cosh(x, _ flow.Value) (_, unsure flow.Value) {
	d, t := e.d, e.power(e.size(x, 100), math.Log2E)
	return e.round(d.fma(t, d.number(0.5), d.div(d.number(0.5), t)))
}

func (e elementary) tanh(x, _ flow.Value) (_, unsure flow.Value) {
	t := e.expm1(x, 2)
	return e.roundOdd(e.d.div(t, e.d.add(t, e.d.number(2))), x)
}

// logarithm returns the natural one of a positive and finite double, times a number. It takes out the power of two that leaves from √½ to √2.
func (e elementary) logarithm(x flow.Value, times float64) flow.Value {
	d, least := e.d, math.Float64bits(math.Sqrt2/2)
	moved := d.Op(lir.Add, x, d.bits(math.Float64bits(1)-least))
	exponent := d.sub(d.or(d.With(lir.Shr, moved, 52), d.number(0x1p52)), d.number(0x1p52+1023))
	rest := d.Op(lir.Add, d.and(moved, d.bits(1<<52-1)), d.bits(least))
	s := d.div(d.sub(rest, d.number(1)), d.add(rest, d.number(1)))
	if times != math.Log2E {
		exponent = d.mul(exponent, d.number(times*math.Ln2))
	}
	return d.fma(d.at(logRatio, d.mul(s, s), times), s, exponent)
}

func (e elementary) log(x flow.Value, times float64) (v, unsure flow.Value) {
	f := e.f
	v, unsure = e.round(e.logarithm(e.d.Widen(x), times))
	v = f.choose(f.is(x, 0), f.number(-infinity), f.choose(f.under(x, infinity), v, x))
	return f.or(v, f.under(x, 0)), unsure // a mask is a NaN
}

// log2 is unsure just above 1, where Go's subtracts from 1 and loses bits.
func (e elementary) log2(x, _ flow.Value) (v, unsure flow.Value) {
	f := e.f
	v, unsure = e.log(x, math.Log2E)
	return v, f.or(unsure, f.With(lir.AtMostU, f.With(lir.Sub, x, math.Float32bits(1)+1), 1<<12))
}

// inverseHyperbolic returns the logarithm of a double times a number, for an odd function that is x itself near 0. It is unsure from a limit on.
func (e elementary) inverseHyperbolic(x, v flow.Value, times, limit float64) (_, unsure flow.Value) {
	f := e.f
	v, unsure = e.roundOdd(e.logarithm(v, times), x)
	return f.choose(f.under(f.abs(x), 0x1p-12), x, v), f.or(unsure, f.Not(f.under(f.abs(x), limit)))
}

func (e elementary) asinh(x, _ flow.Value) (_, unsure flow.Value) {
	d, a := e.d, e.d.Widen(e.f.abs(x))
	return e.inverseHyperbolic(x, d.add(a, d.sqrt(d.fma(a, a, d.number(1)))), 1, infinity)
}

func (e elementary) atanh(x, _ flow.Value) (_, unsure flow.Value) {
	d, a := e.d, e.d.Widen(e.f.abs(x))
	return e.inverseHyperbolic(x, d.div(d.add(d.number(1), a), d.sub(d.number(1), a)), 0.5, 1)
}

func (e elementary) acosh(x, _ flow.Value) (v, unsure flow.Value) {
	f, d, a := e.f, e.d, e.d.Widen(x)
	v, unsure = e.round(e.logarithm(d.add(a, d.sqrt(d.fma(a, a, d.number(-1)))), 1))
	return f.or(f.choose(f.under(x, infinity), v, x), f.under(x, 1)), unsure
}

// pow is unsure of a large y, since the error of Go's grows with it.
func (e elementary) pow(x, y flow.Value) (v, unsure flow.Value) {
	f, d := e.f, e.d
	switch n, constant := f.known(y); {
	case constant && n == 2:
		return f.mul(x, x), flow.Zero
	case constant && n == 0.5:
		return f.choose(f.is(x, -infinity), f.number(infinity), f.sqrt(f.add(x, f.number(0)))), flow.Zero
	case constant && n == math.Trunc(n) && math.Abs(n) <= 256:
		return d.Narrow(e.wholePower(d.Widen(x), int(n))), flow.Zero
	}
	size := f.abs(x)
	v, unsure = e.roundSmall(e.power(d.clamp(d.mul(e.logarithm(d.Widen(size), math.Log2E), d.Widen(y)), -reach, reach), 1))
	v = f.choose(f.is(x, 0), f.or(f.and(f.under(y, 0), f.number(infinity)), f.and(f.is(y, 0), f.number(1))), v)
	whole := f.equal(f.Op(lir.Floor, y), y)
	odd := f.and(whole, f.With(lir.Shl, f.Op(lir.ToInt, y), 31))
	v = f.or(f.or(v, f.and(x, odd)), f.and(f.under(x, 0), f.Not(whole)))
	return v, f.or(unsure, f.Not(f.and(f.under(size, infinity), f.under(f.abs(y), 1<<12))))
}

// wholePower makes the very products that Go's Pow does.
func (e elementary) wholePower(x flow.Value, n int) flow.Value {
	d := e.d
	product := d.number(1)
	for rest := max(n, -n); rest > 0; rest, x = rest/2, d.mul(x, x) {
		if rest%2 == 1 {
			product = d.mul(product, x)
		}
	}
	if n < 0 {
		return d.div(d.number(1), product)
	}
	return product
}

// sine returns sin(x + phase π). It takes away the nearest multiple of π, in two parts, which changes at most the sign.
func (e elementary) sine(x flow.Value, phase float64) flow.Value {
	const piHigh = 0x1.921fb54442d18p1
	d := e.d
	x = d.Widen(x)
	rounded := d.fma(x, d.number(1/math.Pi), d.number(rounder))
	n := d.sub(rounded, d.number(rounder))
	if phase != 0 {
		rounded = d.add(d.fma(x, d.number(1/math.Pi), d.number(phase)), d.number(rounder))
		n = d.sub(d.sub(rounded, d.number(rounder)), d.number(phase))
	}
	x = d.fma(n, d.number(piHigh-math.Pi), d.fma(n, d.number(-piHigh), x))
	return d.mul(d.at(sine, d.mul(x, x), 1), d.xor(x, d.With(lir.Shl, rounded, 63)))
}

// periodic rounds a function of an angle, which is unsure if that is huge: from 2²⁹ on, Go's lose bits near their zeros.
func (e elementary) periodic(angle, v flow.Value) (_, unsure flow.Value) {
	v, unsure = e.round(v)
	return v, e.f.or(unsure, e.f.less(e.f.number(1<<28), e.f.abs(angle)))
}

func (e elementary) tan(x, _ flow.Value) (_, unsure flow.Value) {
	return e.periodic(x, e.d.div(e.sine(x, 0), e.sine(x, 0.5)))
}

// angle returns that of a point whose doubles are not negative. It mirrors the point to below
// the diagonal, and turns it by π/4 if that brings it nearer the axis.
func (e elementary) angle(y, x flow.Value) flow.Value {
	d := e.d
	low, high := d.Op(lir.LesserF, x, y), d.Op(lir.GreaterF, y, x)
	turned := d.less(d.mul(high, d.number(tanEighthPi)), low)
	t := d.div(d.sub(low, d.and(turned, high)), d.Op(lir.GreaterF, d.number(0x1p-200), d.add(high, d.and(turned, low))))
	v := d.fma(d.at(arcTangent, d.mul(t, t), 1), t, d.and(turned, d.number(math.Pi/4)))
	return d.choose(d.less(x, y), d.sub(d.number(math.Pi/2), v), v)
}

// mirrored returns π - angle where the float x has a sign.
func (e elementary) mirrored(angle, x flow.Value) flow.Value {
	d, negative := e.d, e.f.With(lir.Sar, x, 31)
	return d.choose(d.Join(negative, negative), d.sub(d.number(math.Pi), angle), angle)
}

func (e elementary) atan(x, _ flow.Value) (_, unsure flow.Value) {
	return e.roundOdd(e.angle(e.d.Widen(e.f.abs(x)), e.d.number(1)), x)
}

// atan2 is unsure of a subnormal result, and of the NaN that two infinities give.
func (e elementary) atan2(y, x flow.Value) (v, unsure flow.Value) {
	f, d := e.f, e.d
	v, unsure = e.round(e.mirrored(e.angle(d.Widen(f.abs(y)), d.Widen(f.abs(x))), x))
	return f.or(v, f.signOf(y)), f.or(unsure, f.Not(f.or(f.less(f.number(0x1p-126), v), f.is(y, 0))))
}

// legs returns those of the right triangle whose hypotenuse is 1.
func (e elementary) legs(x flow.Value) (given, other flow.Value) {
	d, a := e.d, e.d.Widen(e.f.abs(x))
	return a, d.sqrt(d.fma(a, d.negate(a), d.number(1)))
}

func (e elementary) asin(x, _ flow.Value) (_, unsure flow.Value) {
	return e.roundOdd(e.angle(e.legs(x)), x)
}

func (e elementary) acos(x, _ flow.Value) (_, unsure flow.Value) {
	given, other := e.legs(x)
	return e.round(e.mirrored(e.angle(other, given), x))
}
