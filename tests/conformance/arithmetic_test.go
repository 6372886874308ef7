package conformance

import (
	"math"
	"math/bits"
	"strings"
	"testing"
)

type slack = func(a, b, c, want float64) float64

func ulps(n float64) slack {
	return func(_, _, _, want float64) float64 { return n * 0x1p-23 * math.Abs(want) }
}

func single(x float64) float64 { return float64(float32(x)) }

func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func pick(first bool, a, b float64) float64 {
	if first {
		return a
	}
	return b
}

func unary(expr string, f func(float64) float64, within slack) sweep {
	return sweep{expr: expr, args: "x", result: 'f', slack: within, want: func(x, _, _ float64) float64 { return f(x) }}
}

func binaryOf(expr, args string, result byte, f func(a, b float64) float64) sweep {
	return sweep{expr: expr, args: args, result: result, want: func(a, b, _ float64) float64 { return f(a, b) }}
}

func floats(expr string, f func(x, y float64) float64, within slack) sweep {
	s := binaryOf(expr, "xy", 'f', f)
	s.slack = within
	return s
}

func ternary(expr string, f func(x, y, z float64) float64, within slack) sweep {
	return sweep{expr: expr, args: "xyz", result: 'f', slack: within, want: f, eitherZero: true}
}

func (s sweep) anyZero() sweep { s.eitherZero = true; return s }
func (s sweep) varying() sweep { s.variables = true; return s }
func (s sweep) scalars() sweep { s.scalar = true; return s }

// The errors allowed are those of GLSL 4.60, section 4.7.1, and where that gives none, of the table
// "Precision of GLSL.std.450 Instructions" in Vulkan. Near zero they are relative, which is stricter.
func TestTranscendentalFunctions(t *testing.T) {
	wave := func(x, _, _, _ float64) float64 { return 0x1p-11 * min(1, 8*math.Abs(x)) }
	growing := func(x, _, _, want float64) float64 { return ulps(8+2*math.Abs(x))(0, 0, 0, want) }
	logarithm := func(_, _, _, want float64) float64 { return max(0x1p-21, ulps(3)(0, 0, 0, want)) }
	power := func(x, y, _, want float64) float64 {
		return math.Abs(want) * min(0x1p-20*(1+math.Abs(y)+math.Abs(math.Log2(math.Abs(want)))), 0x1p-10)
	}
	runSweeps(t, []sweep{
		unary("sin(x)", math.Sin, wave),
		unary("cos(x)", math.Cos, func(_, _, _, _ float64) float64 { return 0x1p-11 }),
		unary("tan(x)", math.Tan, func(x, _, _, want float64) float64 { return 2 * wave(x, 0, 0, 0) * (1 + want*want) }),
		unary("asin(x)", math.Asin, ulps(4096)),
		unary("acos(x)", math.Acos, ulps(4096)),
		unary("atan(x)", math.Atan, ulps(4096)),
		floats("atan(x, y)", func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }, ulps(4096)),
		unary("sinh(x)", math.Sinh, func(x, _, _, want float64) float64 { return 4 * growing(x, 0, 0, want) }),
		unary("cosh(x)", math.Cosh, growing),
		unary("tanh(x)", math.Tanh, func(x, _, _, want float64) float64 { return pick(math.Abs(x) > 10, 0, ulps(64)(0, 0, 0, want)) }),
		unary("asinh(x)", math.Asinh, ulps(64)),
		unary("acosh(x)", math.Acosh, ulps(64)),
		unary("atanh(x)", math.Atanh, ulps(64)),
		unary("exp(x)", math.Exp, growing),
		unary("exp2(x)", math.Exp2, func(x, _, _, want float64) float64 { return pick(x == math.Trunc(x), 0, growing(x, 0, 0, want)) }),
		unary("log(x)", math.Log, func(x, _, _, want float64) float64 { return pick(x == 1, 0, logarithm(x, 0, 0, want)) }),
		unary("log2(x)", math.Log2, func(x, _, _, want float64) float64 {
			return pick(want == math.Trunc(want), 0, logarithm(x, 0, 0, want))
		}),
		unary("sqrt(x)", math.Sqrt, ulps(3)),
		unary("inversesqrt(x)", func(x float64) float64 { return 1 / math.Sqrt(x) }, ulps(2)),
		floats("pow(x, y)", math.Pow, func(x, y, _, want float64) float64 {
			return pick(y == math.Trunc(y) && want == single(want) && math.Abs(want) < 0x1p127, 0, power(x, y, 0, want))
		}),
		unary("radians(x)", func(x float64) float64 { return x * math.Pi / 180 }, ulps(2)),
		unary("degrees(x)", func(x float64) float64 { return x * 180 / math.Pi }, ulps(2)),
	})
}

// least and most are C's fmin and fmax.
func least(x, y float64) float64 { return pick(y < x || math.IsNaN(x), y, x) }
func most(x, y float64) float64  { return pick(y > x || math.IsNaN(x), y, x) }

// floored is the exact remainder with the sign of y, or the float just short of y if it rounds to y.
func floored(x, y float64) float64 {
	r := math.Mod(x, y)
	if r != 0 && (r < 0) != (y < 0) {
		if r += y; single(r) == y && !math.IsInf(y, 0) {
			return float64(math.Nextafter32(float32(y), 0))
		}
	}
	return r
}

func quotient(x, y float64) float64 {
	return pick(math.Abs(y) > 0x1p126 && !math.IsInf(y, 0), anything, x/y) // the reciprocal is a denormal
}

// overflows reports whether a product is too large for a float, which it need not be if it is fused with a sum.
func overflows(product float64) bool {
	return math.IsInf(single(product), 0) && !math.IsInf(product, 0)
}

func TestCommonFunctions(t *testing.T) {
	clamp := func(x, low, high float64) float64 { return least(most(x, low), high) }
	mix := func(x, y, a float64) float64 { return single(x*single(1-a)) + single(y*a) }
	smooth := func(low, high, x float64) float64 {
		t := clamp(single(x-low)/single(high-low), 0, 1)
		return t * t * (3 - 2*t)
	}
	runSweeps(t, []sweep{
		unary("-x", func(x float64) float64 { return -x }, nil),
		floats("x + y", func(x, y float64) float64 { return x + y }, nil),
		floats("x - y", func(x, y float64) float64 { return x - y }, nil),
		floats("x * y", func(x, y float64) float64 { return x * y }, nil),
		floats("x / y", quotient, ulps(2.5)),
		unary("x - x", func(x float64) float64 { return x + -x }, nil),
		unary("abs(x)", math.Abs, nil),
		unary("sign(x)", func(x float64) float64 { return flag(x > 0) - flag(x < 0) }, nil),
		unary("floor(x)", math.Floor, nil),
		unary("ceil(x)", math.Ceil, nil),
		unary("trunc(x)", math.Trunc, nil),
		unary("round(x)", math.RoundToEven, nil),
		unary("roundEven(x)", math.RoundToEven, nil),
		unary("fract(x)", func(x float64) float64 { return x - math.Floor(x) }, ulps(1)),
		floats("mod(x, y)", func(x, y float64) float64 {
			r := math.Abs(math.Mod(x, y))
			return pick(r > 0 && r < smallestNormal, anything, floored(x, y)) // a device may flush it on the way
		}, nil).anyZero(),
		floats("min(x, y)", least, nil).anyZero(),
		floats("max(x, y)", most, nil).anyZero(),
		floats("step(x, y)", func(edge, x float64) float64 { return flag(!(x < edge)) }, nil),
		ternary("clamp(x, y, z)", clamp, nil),
		unary("clamp(x, 0.0, 1.0)", func(x float64) float64 { return clamp(x, 0, 1) }, nil).anyZero(),
		unary("max(min(x, 1.0), 0.0)", func(x float64) float64 { return most(least(x, 1), 0) }, nil).anyZero(),
		ternary("mix(x, y, z)", func(x, y, a float64) float64 {
			return pick(overflows(x*(1-a)) || overflows(y*a), anything, mix(x, y, a))
		}, func(x, y, a, _ float64) float64 {
			return pick(a == 0 || a == 1, 0, 0x1p-22*(math.Abs(x*(1-a))+math.Abs(y*a)))
		}),
		ternary("mix(x, y, $B(z))", func(x, y, a float64) float64 { return pick(a != 0, y, x) }, nil),
		ternary("smoothstep(x, y, z)", smooth, func(_, _, _, _ float64) float64 { return 0x1p-20 }),
		unary("smoothstep(1.0, 1.0, x)", func(x float64) float64 { return flag(x > 1) }, nil).anyZero(),
		ternary("fma(x, y, z)", func(x, y, z float64) float64 {
			return pick(overflows(x*y), anything, math.FMA(x, y, z))
		}, func(x, y, z, _ float64) float64 { return 0x1p-23 * (math.Abs(x*y) + math.Abs(z)) }),
		unary("$F whole; modf(x, whole)", func(x float64) float64 {
			_, fraction := math.Modf(x)
			return pick(math.IsInf(x, 0), 1/x, fraction)
		}, nil),
		unary("$F whole; modf(x, whole); whole", math.Trunc, nil),
		unary("$I power; frexp(x, power)", func(x float64) float64 { f, _ := math.Frexp(x); return f }, nil),
		binaryOf("$I power; frexp(x, power); power", "x", 'i', func(x, _ float64) float64 { _, e := math.Frexp(x); return float64(e) }),
		binaryOf("ldexp(x, i)", "xi", 'f', func(x, i float64) float64 { return math.Ldexp(x, int(i)) }),
	})
}

func TestGeometricFunctions(t *testing.T) {
	length := func(x, y float64) float64 { return math.Sqrt(single(single(x*x) + single(y*y))) }
	normal := func(f func(x, y float64) float64) func(x, y float64) float64 {
		return func(x, y float64) float64 {
			return pick(x*x+y*y < 0x1p-100 && (x != 0 || y != 0), anything, f(x, y)) // the squares are denormals
		}
	}
	runSweeps(t, []sweep{
		unary("length(x)", math.Abs, nil).scalars(),
		floats("distance(x, y)", func(x, y float64) float64 { return math.Abs(x - y) }, nil).scalars(),
		unary("normalize(x)", func(x float64) float64 { return flag(x > 0) - flag(x < 0) }, nil).scalars(),
		floats("length(vec2(x, y))", normal(length), ulps(5)).scalars(),
		floats("distance(vec2(x, y), vec2(0))", normal(length), ulps(5)).scalars(),
		floats("normalize(vec2(x, y)).x", normal(func(x, y float64) float64 { return x / length(x, y) }), ulps(8)).scalars().varying(),
		floats("dot(x, y)", func(x, y float64) float64 { return x * y }, nil).scalars().anyZero(),
		floats("faceforward(1.0, x, y)", func(x, y float64) float64 {
			return pick(x*y != 0 && math.Abs(x*y) < smallestNormal, anything, pick(x*y < 0, 1, -1))
		}, nil).scalars(),
		floats("outerProduct(vec2(1, x), vec3(2, 3, y))[2].y", func(x, y float64) float64 { return x * y }, nil).scalars().varying(),
		floats("transpose(matrixCompMult(mat2(1, x, 1, 1), mat2(2, y, 2, 2)))[1].x", func(x, y float64) float64 { return x * y }, nil).scalars().varying(),
		moderate("cross(vec3(x, y, 1), vec3(z, x, 2)).z", func(x, y, z float64) float64 { return x*x - y*z }),
		moderate("determinant(mat2(x, y, z, x))", func(x, y, z float64) float64 { return x*x - y*z }),
		moderate("inverse(mat2(x, y, z, x))[0].y", func(x, y, z float64) float64 {
			return pick(x*x == y*z && (x != 0 || y != 0), anything, -y/(x*x-y*z)) // the sign of a zero determinant is open
		}),
		moderate("reflect(x, y) + reflect(vec2(x, z), vec2(y, 1)).y", func(x, y, z float64) float64 { return x - 2*x*y*y + z - 2*(x*y+z) }),
		moderate("refract(x, y, z)", func(i, n, eta float64) float64 {
			k := 1 - eta*eta*(1-n*i*n*i)
			return pick(math.Abs(k) < 1e-3, anything, pick(k < 0, 0, eta*i-(eta*n*i+math.Sqrt(k))*n))
		}),
	})
}

// moderate leaves out the arguments for which a formula's result depends on the order of its steps.
func moderate(expr string, f func(x, y, z float64) float64) sweep {
	return ternary(expr, func(x, y, z float64) float64 {
		for _, a := range []float64{x, y, z} {
			if a != 0 && !(math.Abs(a) > 0.1 && math.Abs(a) < 10) {
				return anything
			}
		}
		return f(x, y, z)
	}, func(_, _, _, want float64) float64 { return 1e-4 * (1 + math.Abs(want)) }).scalars().varying()
}

func TestComparisons(t *testing.T) {
	var sweeps []sweep
	add := func(expr string, f func(x, y float64) bool) {
		s := binaryOf("$U("+expr+")", "xy", 'u', func(x, y float64) float64 { return flag(f(x, y)) })
		if !strings.Contains(expr, "y)") && !strings.Contains(expr, " y") {
			s.args = "x"
		}
		sweeps = append(sweeps, s.scalars())
	}
	for _, c := range []struct {
		op, name string
		f        func(x, y float64) bool
	}{
		{"<", "lessThan", func(x, y float64) bool { return x < y }}, {"<=", "lessThanEqual", func(x, y float64) bool { return x <= y }},
		{">", "greaterThan", func(x, y float64) bool { return x > y }}, {">=", "greaterThanEqual", func(x, y float64) bool { return x >= y }},
		{"==", "equal", func(x, y float64) bool { return x == y }}, {"!=", "notEqual", func(x, y float64) bool { return x != y }},
	} {
		add("x "+c.op+" y", c.f)
		add("!(x "+c.op+" y)", func(x, y float64) bool { return !c.f(x, y) })
		add("x "+c.op+" x", func(x, _ float64) bool { return c.f(x, x) })
		add("not("+c.name+"(vec2(1, x), vec2(2, y))).y", func(x, y float64) bool { return !c.f(x, y) })
		sweeps = append(sweeps, floats("x "+c.op+" y ? x : y", func(x, y float64) float64 { return pick(c.f(x, y), x, y) }, nil).scalars())
	}
	differ := func(x, y float64) bool { return x != y }
	add("vec3(1, x, 2) != vec3(1, y, 2)", differ)
	add("mat2(1, 2, 3, x) != mat2(1, 2, 3, y)", differ)
	add("!(float[](1, x) == float[](1, y))", differ)
	add("bool(x)", func(x, _ float64) bool { return x != 0 })
	add("x < 0.0 || x >= 0.0", func(x, _ float64) bool { return !math.IsNaN(x) })
	add("abs(x) > 0.0", func(x, _ float64) bool { return math.Abs(x) > 0 })
	add("x * x >= 0.0", func(x, _ float64) bool { return !math.IsNaN(x) })
	runSweeps(t, append(sweeps,
		binaryOf("struct S { int n; vec2 p[2]; }; uint(S(1, vec2[](vec2(1), vec2(x))) != S(1, vec2[](vec2(1), vec2(y))))", "xy", 'u',
			func(x, y float64) float64 { return flag(x != y) }).scalars(),
		binaryOf("uint r = 1u; if (x < y) {} else { r = rows[0].w; } ; r", "xy", 'u', func(x, y float64) float64 { return flag(x < y) }).scalars(),
		binaryOf("$U(isnan(x))", "x", 'u', func(x, _ float64) float64 { return flag(math.IsNaN(x)) }),
		binaryOf("$U(isinf(x))", "x", 'u', func(x, _ float64) float64 { return flag(math.IsInf(x, 0)) }),
		binaryOf("$U(isnan(x * y))", "xy", 'u', func(x, y float64) float64 { return flag(math.IsNaN(x * y)) }),
	))
}

// toInteger follows WGSL's "Floating Point Conversion": low and high are the last integers that both types hold.
func toInteger(low, high float64) func(x, _ float64) float64 {
	return func(x, _ float64) float64 { return pick(math.IsNaN(x), 0, min(max(math.Trunc(x), low), high)) }
}

// half returns the bits of the 16-bit float nearest to x, which is no NaN.
func half(x float64) float64 {
	a := math.Abs(x)
	exponent := max(math.Logb(min(a, 65536)), -14)
	return min((exponent+14)*1024+math.RoundToEven(a*math.Exp2(10-exponent)), 0x7C00) + 0x8000*flag(math.Signbit(x))
}

func fromHalf(word uint32) float64 {
	exponent, fraction := float64(word>>10&31), float64(word&1023)
	x := pick(exponent == 0, fraction*0x1p-24, (1024+fraction)*math.Exp2(exponent-25))
	return pick(exponent == 31, pick(fraction == 0, math.Inf(1), math.NaN()), x) * pick(word&0x8000 != 0, -1, 1)
}

func TestConversions(t *testing.T) {
	packed := func(expr string, low, scale float64) sweep {
		return binaryOf(expr, "x", 'i', func(x, _ float64) float64 {
			return pick(math.IsNaN(x), 0, math.RoundToEven(single(min(max(x, low), 1)*scale)))
		}).scalars()
	}
	unpacked := func(expr string, f func(uint32) float64) sweep {
		s := binaryOf(expr, "u", 'f', func(u, _ float64) float64 { return f(uint32(u)) }).scalars()
		s.slack = ulps(2.5)
		return s
	}
	runSweeps(t, []sweep{
		binaryOf("$I(x)", "x", 'i', toInteger(-1<<31, 2147483520)),
		binaryOf("$U(x)", "x", 'u', toInteger(0, 4294967040)),
		binaryOf("$F(i)", "i", 'f', func(i, _ float64) float64 { return i }),
		binaryOf("$F(u)", "u", 'f', func(u, _ float64) float64 { return u }),
		unary("$F($I(x))", func(x float64) float64 { return toInteger(-1<<31, 2147483520)(x, 0) + 0 }, nil).anyZero(),
		binaryOf("packHalf2x16(vec2(1, x)) >> 16", "x", 'u', func(x, _ float64) float64 { return pick(math.IsNaN(x), anything, half(x)) }).scalars(),
		unary("unpackHalf2x16(packHalf2x16(vec2(x, 1))).x", func(x float64) float64 { return pick(math.IsNaN(x), x, fromHalf(uint32(half(x)))) }, nil).scalars(),
		binaryOf("unpackHalf2x16(u).x", "u", 'f', func(u, _ float64) float64 { return fromHalf(uint32(u)) }).scalars(),
		packed("packUnorm4x8(vec4(0, 0, 0, x)) >> 24", 0, 255),
		packed("packUnorm2x16(vec2(0, x)) >> 16", 0, 65535),
		packed("int(packSnorm4x8(vec4(0, 0, 0, x))) >> 24", -1, 127),
		packed("int(packSnorm2x16(vec2(0, x))) >> 16", -1, 32767),
		unpacked("unpackUnorm4x8(u).y", func(u uint32) float64 { return float64(uint8(u>>8)) / 255 }),
		unpacked("unpackUnorm2x16(u).x", func(u uint32) float64 { return float64(uint16(u)) / 65535 }),
		unpacked("unpackSnorm4x8(u).y", func(u uint32) float64 { return max(float64(int8(u>>8))/127, -1) }),
		unpacked("unpackSnorm2x16(u).x", func(u uint32) float64 { return max(float64(int16(u))/32767, -1) }),
	})
}

func ints(expr, args string, f func(i, j, k int32) int32) sweep {
	word := func(x float64) int32 { return int32(int64(x)) }
	return sweep{expr: expr, args: args, result: 'i', want: func(a, b, c float64) float64 { return float64(f(word(a), word(b), word(c))) }}
}

func uints(expr, args string, f func(u, v, w uint32) uint32) sweep {
	return ints(expr, args, func(i, j, k int32) int32 { return int32(f(uint32(i), uint32(j), uint32(k))) })
}

func divisor[T int32 | uint32 | int64](n T) T {
	if n == 0 {
		return 1
	}
	return n
}

// field returns the offset and the count of a bit field as WGSL's extractBits limits them.
func field(offset, count uint32) (uint32, uint32) {
	offset = min(offset, 32)
	return offset, min(count, 32-offset)
}

func TestIntegerOperations(t *testing.T) {
	runSweeps(t, []sweep{
		ints("i / j", "ij", func(i, j, _ int32) int32 { return i / divisor(j) }),
		ints("i % j", "ij", func(i, j, _ int32) int32 { return i % divisor(j) }),
		ints("$I r = i; r /= j; r", "ij", func(i, j, _ int32) int32 { return i / divisor(j) }),
		ints("$I r = i; r %= j; r", "ij", func(i, j, _ int32) int32 { return i % divisor(j) }),
		uints("u / v", "uv", func(u, v, _ uint32) uint32 { return u / divisor(v) }),
		uints("u % v", "uv", func(u, v, _ uint32) uint32 { return u % divisor(v) }),
		ints("i << j", "ij", func(i, j, _ int32) int32 { return i << (j & 31) }),
		ints("i >> u", "iu", func(i, j, _ int32) int32 { return i >> (j & 31) }),
		uints("$U r = u; r >>= i; r", "ui", func(u, v, _ uint32) uint32 { return u >> (v & 31) }),
		uints("u << v | u >> 32u - v", "uv", func(u, v, _ uint32) uint32 { return bits.RotateLeft32(u, int(v&31)) }),
		ints("abs(i)", "i", func(i, _, _ int32) int32 { return max(i, -i) }),
		ints("sign(i)", "i", func(i, _, _ int32) int32 { return min(max(i, -1), 1) }),
		ints("clamp(i, j, k)", "ijk", func(i, j, k int32) int32 { return min(max(i, j), k) }),
		uints("clamp(u, v, $U(k))", "uvk", func(u, v, w uint32) uint32 { return min(max(u, v), w) }),
		ints("bitfieldExtract(i, j, k)", "ijk", func(i, j, k int32) int32 {
			offset, count := field(uint32(j), uint32(k))
			return int32(int64(i) >> offset << (64 - count) >> (64 - count))
		}).scalars(),
		uints("bitfieldExtract(uvec2(u), j, k).y", "ujk", func(u, j, k uint32) uint32 {
			offset, count := field(j, k)
			return u >> offset & (1<<count - 1)
		}).scalars(),
		uints("bitfieldInsert(0x5A5A5A5Au, u, j, k)", "ujk", func(u, j, k uint32) uint32 {
			offset, count := field(j, k)
			mask := (uint32(1)<<count - 1) << offset
			return 0x5A5A5A5A&^mask | u<<offset&mask
		}).scalars(),
		uints("bitfieldReverse(u)", "u", func(u, _, _ uint32) uint32 { return bits.Reverse32(u) }),
		uints("bitCount(u)", "u", func(u, _, _ uint32) uint32 { return uint32(bits.OnesCount32(u)) }),
		uints("findLSB(u)", "u", func(u, _, _ uint32) uint32 { return uint32(bits.Len32(u&-u) - 1) }),
		uints("findMSB(u)", "u", func(u, _, _ uint32) uint32 { return uint32(bits.Len32(u) - 1) }),
		ints("findMSB(i)", "i", func(i, _, _ int32) int32 { return int32(bits.Len32(uint32(i^i>>31)) - 1) }),
		uints("$U c; uaddCarry(u, v, c) * 3u + c", "uv", func(u, v, _ uint32) uint32 { sum, c := bits.Add32(u, v, 0); return sum*3 + c }),
		uints("$U c; usubBorrow(u, v, c) * 3u + c", "uv", func(u, v, _ uint32) uint32 { diff, c := bits.Sub32(u, v, 0); return diff*3 + c }),
		uints("$U h, l; umulExtended(u, v, h, l); h * 3u + l", "uv", func(u, v, _ uint32) uint32 { h, l := bits.Mul32(u, v); return h*3 + l }),
		ints("$I h, l; imulExtended(i, j, h, l); h * 3 + l", "ij", func(i, j, _ int32) int32 { return int32(int64(i)*int64(j)>>32)*3 + i*j }),
	})
}

func TestWideArithmetic(t *testing.T) {
	runSweeps(t, []sweep{
		floats("$F(mod($D(x), $D(y)))", func(x, y float64) float64 {
			return pick(math.Abs(x/y) > 0x1p100 && y != 0 && !math.IsInf(x, 0), anything, floored(x, y))
		}, ulps(1)).anyZero(),
		floats("$F($D(x) - $D(y))", func(x, y float64) float64 { return x - y }, nil).anyZero(),
		floats("$F(min($D(x), $D(y)))", least, nil).anyZero(),
		floats("$F($D(x) / $D(y))", func(x, y float64) float64 { return x / y }, ulps(1)),
		unary("$F(sqrt($D(x)))", math.Sqrt, ulps(1)),
		unary("$F(inversesqrt($D(x)))", func(x float64) float64 { return 1 / math.Sqrt(x) }, ulps(1)),
		unary("$F(floor($D(x)))", math.Floor, nil),
		unary("$F(sign($D(x)))", func(x float64) float64 { return flag(x > 0) - flag(x < 0) }, nil),
		unary("$I power; $F(frexp($D(x), power))", func(x float64) float64 { f, _ := math.Frexp(x); return f }, nil),
		binaryOf("$F(ldexp($D(x), i))", "xi", 'f', func(x, i float64) float64 { return math.Ldexp(x, int(i)) }),
		floats("$F(mix($D(1e30), $D(x), $D(y)))", func(x, a float64) float64 { return pick(a == 1, x, anything) }, nil).anyZero(),
		binaryOf("uint(!(double(x) < double(y)))", "xy", 'u', func(x, y float64) float64 { return flag(!(x < y)) }).scalars(),
		binaryOf("uint(double(x) != double(x))", "x", 'u', func(x, _ float64) float64 { return flag(math.IsNaN(x)) }).scalars(),
		binaryOf("$U(isnan($D(x)))", "x", 'u', func(x, _ float64) float64 { return flag(math.IsNaN(x)) }),
		binaryOf("$I($D(x))", "x", 'i', toInteger(-1<<31, math.MaxInt32)),
		binaryOf("$U($D(x))", "x", 'u', toInteger(0, math.MaxUint32)),
		binaryOf("float(int64_t(x))", "x", 'f', toInteger(-1<<63, 1<<63-1<<39)).anyZero().scalars(),
		binaryOf("float(uint64_t(x))", "x", 'f', toInteger(0, 1<<64-1<<40)).anyZero().scalars(),
		ints("int((int64_t(i) << 32) / int64_t(j) >> 32)", "ij", func(i, j, _ int32) int32 { return int32(int64(i) << 32 / divisor(int64(j)) >> 32) }).scalars(),
		ints("int((int64_t(i) << 32) % int64_t(j))", "ij", func(i, j, _ int32) int32 { return int32(int64(i) << 32 % divisor(int64(j))) }).scalars(),
		ints("int(int64_t(i) << j >> 16)", "ij", func(i, j, _ int32) int32 { return int32(int64(i) << (j & 63) >> 16) }).scalars(),
		ints("int(int16_t(i) / int16_t(j))", "ij", func(i, j, _ int32) int32 { return int32(int16(int32(int16(i)) / divisor(int32(int16(j))))) }).scalars(),
		ints("int(int16_t(i) << j)", "ij", func(i, j, _ int32) int32 { return int32(int16(i) << (j & 15)) }).scalars(),
		binaryOf("int(int8_t(x))", "x", 'i', toInteger(-128, 127)).scalars(),
		binaryOf("int(float16_t(x))", "x", 'i', func(x, _ float64) float64 {
			whole := toInteger(-65504, 65504)
			return pick(math.IsNaN(x) || whole(x, 0) == whole(fromHalf(uint32(half(x))), 0), whole(x, 0), anything) // a driver need not round to a half first
		}).scalars(),
		unary("float(float16_t(uintBitsToFloat(floatBitsToUint(x) ^ rows[0].w)))", func(x float64) float64 {
			return pick(math.Abs(x) < 1e-4 || math.Abs(x) > 65504, anything, x)
		}, ulps(1<<12)).scalars(),
		unary("vec2(f16vec2(x) * 0.0hf + 1.0hf).y", func(x float64) float64 {
			return pick(math.Abs(x) > 65504 && !math.IsInf(x, 0), anything, x*0+1)
		}, nil).scalars(),
		unary("float(tanh(float16_t(x)))", func(x float64) float64 { return pick(math.Abs(x) < 1e-4, anything, math.Tanh(x)) }, ulps(1<<15)).scalars(),
	})
}
