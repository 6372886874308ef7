package conformance

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// allTypes makes a device emulate every optional type.
const allTypes = "int8,int16,half,int64,double"

const typesHeader = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n" +
	"#extension GL_EXT_scalar_block_layout : require\n#extension GL_EXT_integer_dot_product : require\n"

// operation is an expression of a, b and c, with Go's value for it. All are given by their bits.
type operation struct {
	expr, result string
	want         func(a, b, c uint64) uint64
}

// family is the operations on one type.
type family struct {
	glsl   string
	edges  []uint64
	random func(r *rand.Rand) [3]uint64
	list   []operation
}

func (f *family) rows() (rows [][3]uint64) {
	for i, a := range f.edges {
		for j, b := range f.edges {
			rows = append(rows, [3]uint64{a, b, f.edges[(i*7+j*3)%len(f.edges)]})
		}
	}
	n, r := 10_000, rand.New(rand.NewPCG(1, 2))
	if os.Getenv("TANDEM_LONG") != "" {
		n = 1_000_000
	}
	for range n {
		rows = append(rows, f.random(r))
	}
	return rows
}

// isNaN reports whether bits are a NaN of a GLSL type.
func isNaN(glsl string, bits uint64) bool {
	return glsl == "double" && bits<<1 > 0x7ff<<53 || glsl == "float" && bits&^(1<<31) > 0xff<<23 || glsl == "float16_t" && bits&0x7fff > 0x7c00
}

// run keeps each operand and each result at the start of eight bytes, so it goes through memory in its own type.
func (f *family) run(t *testing.T, dev *compute.Device) {
	rows := f.rows()
	in := upload(t, dev, rows)
	for list := range slices.Chunk(f.list, 8) {
		var members, stores strings.Builder
		for i, op := range list {
			fmt.Fprintf(&members, "%s r%d; %s", op.result, i, padding(op.result, fmt.Sprint("r", i)))
			fmt.Fprintf(&stores, "results[i].r%d = %s;\n", i, op.expr)
		}
		k := compile(t, dev, fmt.Sprintf(typesHeader+`
			#define T %s
			layout(local_size_x = 64) in;
			struct Row { T a; %s T b; %s T c; %s };
			struct Results { %s };
			readonly buffer In { Row rows[]; };
			buffer Out { Results results[]; };
			void main() {
				uint i = gl_GlobalInvocationID.x;
				T a = rows[i].a, b = rows[i].b, c = rows[i].c, whole;
				int power;
				%s
			}`, f.glsl, padding(f.glsl, "a"), padding(f.glsl, "b"), padding(f.glsl, "c"), &members, &stores))
		out := zeros[uint64](t, dev, len(rows)*len(list))
		check(t, k.Run(len(rows), compute.Args{"rows": must(compute.Reinterpret[byte](in)), "results": must(compute.Reinterpret[byte](out))}))
		results := must(out.Download(t.Context()))
		for j, op := range list {
			for i, row := range rows {
				if got, want := results[i*len(list)+j], op.want(row[0], row[1], row[2]); got != want && (!isNaN(op.result, got) || !isNaN(op.result, want)) {
					t.Errorf("%s of the %s bits %#x is %#x, want %#x", op.expr, f.glsl, row, got, want)
					break
				}
			}
		}
		check(t, out.Close())
	}
}

// padding declares what fills eight bytes after a member.
func padding(glsl, name string) string {
	if glsl == "double" || strings.Contains(glsl, "64") {
		return ""
	}
	return "uint after_" + name + ";"
}

func bit(b bool) uint64 { return uint64(flag(b)) }

func choice[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// patterned returns bits that often have long runs of zeros or of ones, where carries and ties are.
func patterned(r *rand.Rand) uint64 {
	x := r.Uint64()
	for range r.IntN(3) {
		run := ^uint64(0) >> r.IntN(64) << r.IntN(64)
		x = choice(r.IntN(2) == 0, x|run, x&^run)
	}
	return x
}

// nearestHalf rounds by a search among all halves.
func nearestHalf(x float64) uint64 {
	value := func(h uint64) float64 { return choice(h == 0x7c00, 65536, halfValue(h)) }
	var h uint64
	for step := uint64(1 << 14); step > 0; step /= 2 {
		if h+step < 0x7c00 && value(h+step) <= math.Abs(x) {
			h += step
		}
	}
	tie := (value(h) + value(h+1)) / 2
	h += bit(math.Abs(x) > tie || math.Abs(x) == tie && h%2 == 1)
	return choice(math.IsNaN(x), 0x7e00, h|bit(math.Signbit(x))<<15)
}

func halfValue(h uint64) float64 { return float64(compute.Half(h).Float32()) }

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func bitsOf[T integer](x T) uint64 {
	return uint64(x) & (1<<widthOf[T]() - 1)
}

func widthOf[T integer]() (n int) {
	for x := T(1); x != 0; x <<= 1 {
		n++
	}
	return n
}

func integerFamily[T integer](glsl string) *family {
	width := widthOf[T]()
	all := uint64(1)<<width - 1
	f := &family{glsl: glsl, random: func(r *rand.Rand) (row [3]uint64) {
		for i := range row {
			row[i] = (patterned(r)&all>>r.IntN(width) ^ -bit(r.IntN(3) == 0)) & all
		}
		if r.IntN(4) == 0 { // a remainder of about zero
			row[0] = (row[1]*(row[2]>>r.IntN(width)) + uint64(r.IntN(3)-1)) & all
		}
		return row
	}}
	for _, n := range []int{0, 1, 2, 3, 6, 7, 8, 15, 16, 24, 31, 32, 33, 53, 62, 63} {
		f.edges = append(f.edges, 1<<n&all, (1<<n-1)&all, (1<<n+1)&all, -(uint64(1)<<n)&all)
	}
	slices.Sort(f.edges)
	f.edges = slices.Compact(f.edges)
	gives := func(expr, result string, want func(a, b, c T) uint64) {
		f.list = append(f.list, operation{expr, result, func(a, b, c uint64) uint64 { return want(T(a), T(b), T(c)) }})
	}
	own := func(expr string, want func(a, b, c T) T) {
		gives(expr, glsl, func(a, b, c T) uint64 { return uint64(want(a, b, c)) & all })
	}
	count := func(b T) int { return int(b) & (width - 1) }
	own("a + b", func(a, b, _ T) T { return a + b })
	own("a - b", func(a, b, _ T) T { return a - b })
	own("a * b", func(a, b, _ T) T { return a * b })
	own("a / b", func(a, b, _ T) T { return a / choice(b == 0, 1, b) })
	own("a % b", func(a, b, _ T) T { return a % choice(b == 0, 1, b) })
	own("a << b", func(a, b, _ T) T { return a << count(b) })
	own("a >> b", func(a, b, _ T) T { return a >> count(b) })
	own("(a * b + c) / T(7)", func(a, b, c T) T { return (a*b + c) / 7 })
	own("-a >> 1", func(a, _, _ T) T { return -a >> 1 })
	own("(~a & b | a ^ c) >> 1", func(a, b, c T) T { return (^a&b | (a ^ c)) >> 1 })
	own("clamp(a, b, c)", func(a, b, c T) T { return min(max(a, b), c) })
	own("T(a != b) + T(bool(c))", func(a, b, c T) T { return T(bit(a != b) + bit(c != 0)) })
	gives("uint(a < b) | uint(a <= b) << 1 | uint(a > b) << 2 | uint(a >= b) << 3 | uint(a == b) << 4", "uint", func(a, b, _ T) uint64 {
		return bit(a < b) | bit(a <= b)<<1 | bit(a > b)<<2 | bit(a >= b)<<3 | bit(a == b)<<4
	})
	gives("float(a)", "float", func(a, _, _ T) uint64 { return uint64(math.Float32bits(float32(a))) })
	gives("double(a)", "double", func(a, _, _ T) uint64 { return math.Float64bits(float64(a)) })
	gives("float16_t(a)", "float16_t", func(a, _, _ T) uint64 { return nearestHalf(float64(a)) })
	gives("int64_t(a)", "int64_t", func(a, _, _ T) uint64 { return uint64(a) })
	gives("uint(a)", "uint", func(a, _, _ T) uint64 { return uint64(uint32(a)) })
	gives("int(int8_t(a)) + int(uint16_t(b))", "int", func(a, b, _ T) uint64 { return bitsOf(int32(int8(a)) + int32(uint16(b))) })
	if T(all) < 0 {
		own("abs(a) / T(2)", func(a, _, _ T) T { return max(a, -a) / 2 })
		own("sign(a)", func(a, _, _ T) T { return T(bit(a > 0) - bit(a < 0)) })
	}
	if width == 64 {
		gives("bitCount(a)", "int64_t", func(a, _, _ T) uint64 { return uint64(bits.OnesCount64(uint64(a))) })
		gives("findLSB(a)", "int64_t", func(a, _, _ T) uint64 { return uint64(bits.Len64(uint64(a&-a)) - 1) })
		gives("findMSB(a)", "int64_t", func(a, _, _ T) uint64 { return uint64(bits.Len64(uint64(max(a, choice(a < 0, ^a, a)))) - 1) })
	}
	return f
}

// format is a kind of float, by the bits of its fraction and of its exponent.
type format struct {
	glsl            string
	fraction, width int
	value           func(uint64) float64
	nearest         func(float64) uint64
}

var (
	doubles = format{"double", 52, 11, math.Float64frombits, math.Float64bits}
	halves  = format{"float16_t", 10, 5, halfValue, nearestHalf}
	singles = format{
		"float", 23, 8, func(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) },
		func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) },
	}
)

// row draws three floats. They often cancel, or have a product or a quotient near the ends of the range.
func (p format) row(r *rand.Rand) (row [3]uint64) {
	top := 1<<p.width - 1
	exponent := choice(r.IntN(3) == 0, r.IntN(top), top/2+r.IntN(100)-30)
	for i := range row {
		e := []int{exponent + r.IntN(3) - 1, exponent + r.IntN(2*p.fraction+8) - p.fraction - 4, r.IntN(top), top/2 - exponent + r.IntN(60)}[r.IntN(4)]
		row[i] = uint64(r.IntN(2)<<p.width|e&top)<<p.fraction | patterned(r)>>(64-p.fraction)
	}
	if product := p.nearest(-p.value(row[0]) * p.value(row[1])); r.IntN(3) == 0 {
		row[2] = product ^ patterned(r)>>(64-r.IntN(p.fraction+3))
	}
	if r.IntN(16) == 0 {
		row[0] = p.nearest(p.value(row[1]) * p.value(row[1]))
	}
	return row
}

// truncated is x as an integer of some bits: the nearest value that both types hold.
func (p format) truncated(x float64, width int, signed bool) uint64 {
	below := func(limit float64) float64 { return p.value(p.nearest(limit) - 1) }
	limit := math.Ldexp(1, width-int(bit(signed)))
	x = min(max(choice(math.IsNaN(x), 0, x), choice(signed, -limit, 0), -below(math.Inf(1))), below(limit))
	return choice(x < 0, -uint64(-x), uint64(math.Abs(x))) & (1<<width - 1)
}

func (p format) conversions() *family {
	f := &family{glsl: p.glsl, random: p.row}
	one, infinity := p.nearest(1), p.nearest(math.Inf(1))
	for _, x := range []uint64{0, 1, 3, 1<<p.fraction - 1, 1 << p.fraction, one - 1, one, one + 1, infinity - 1, infinity, infinity + 1, p.nearest(math.NaN())} {
		f.edges = append(f.edges, x, x|1<<(p.fraction+p.width))
	}
	for _, x := range []float64{0.5, 1.5, 2.5, 3, 0.1, 127.5, 128, 256, 32768, 65520, 0x1p-25, 0x1p-150, 0x1p31, 0x1p32, 0x1p52, 0x1p63, 0x1p64, 0x1.ffffffp127} {
		f.edges = append(f.edges, p.nearest(x), p.nearest(-x))
	}
	for _, to := range []format{doubles, singles, halves} {
		if to.glsl != p.glsl {
			f.list = append(f.list, operation{to.glsl + "(a)", to.glsl, func(a, _, _ uint64) uint64 { return to.nearest(p.value(a)) }})
		}
	}
	for _, width := range []int{8, 16, 32, 64} {
		for _, prefix := range []string{"", "u"} {
			name := fmt.Sprint(prefix, "int", width, "_t")
			f.list = append(f.list, operation{name + "(a)", name, func(a, _, _ uint64) uint64 { return p.truncated(p.value(a), width, prefix == "") }})
		}
	}
	return f
}

// arithmetic leans on float64, in which a half's sum, product, fma, quotient and root round as the exact ones do.
func (p format) arithmetic() *family {
	f := p.conversions()
	gives := func(expr, result string, want func(a, b, c float64) uint64) {
		f.list = append(f.list, operation{expr, result, func(a, b, c uint64) uint64 { return want(p.value(a), p.value(b), p.value(c)) }})
	}
	own := func(expr string, want func(a, b, c float64) float64) {
		gives(expr, p.glsl, func(a, b, c float64) uint64 { return p.nearest(want(a, b, c)) })
	}
	own("a + b", func(a, b, _ float64) float64 { return a + b })
	own("a - b", func(a, b, _ float64) float64 { return a - b })
	own("a * b", func(a, b, _ float64) float64 { return a * b })
	own("a / b", func(a, b, _ float64) float64 { return a / b })
	own("a * b + c", func(a, b, c float64) float64 { return p.value(p.nearest(a*b)) + c })
	own("a * T(0) + (b - b)", func(a, b, _ float64) float64 { return a*0 + (b - p.value(p.nearest(b))) })
	own("fma(a, b, c)", math.FMA)
	for name, want := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "roundEven": math.RoundToEven, "round": math.RoundToEven,
		"-": func(a float64) float64 { return -a }, "fract": func(a float64) float64 { return a - math.Floor(a) },
	} {
		own(name+"(a)", func(a, _, _ float64) float64 { return want(a) })
	}
	own("sign(a) + T(2)", func(a, _, _ float64) float64 { return flag(a > 0) - flag(a < 0) + 2 })
	own("min(a, b) + T(0)", func(a, b, _ float64) float64 { return choice(least(a, b) == 0, 0, least(a, b)) })
	own("max(a, b) + T(0)", func(a, b, _ float64) float64 { return choice(most(a, b) == 0, 0, most(a, b)) })
	own("modf(a, whole)", func(a, _, _ float64) float64 { return math.Copysign(choice(math.IsInf(a, 0), 0, a-math.Trunc(a)), a) })
	own("frexp(a, power)", func(a, _, _ float64) float64 { part, _ := math.Frexp(a); return part })
	gives("(frexp(a, power), power)", "int", func(a, _, _ float64) uint64 { _, power := math.Frexp(a); return bitsOf(int32(power)) })
	own("ldexp(a, int(int16_t(b)))", func(a, b, _ float64) float64 { return math.Ldexp(a, int(int16(p.truncated(b, 16, true)))) })
	far := func(a, b float64) bool {
		return math.Abs(a) > p.value(p.nearest(math.Abs(b)*p.value(p.nearest(0x1p100)))) && b != 0
	}
	gives("abs(a) > abs(b) * T(1267650600228229401496703205376.0lf) && b != T(0) ? T(0) : mod(a, b)", p.glsl, func(a, b, _ float64) uint64 {
		rest := math.Mod(a, b)
		r := p.nearest(choice(rest == 0, 0, choice(rest < 0 != (b < 0), rest+b, rest)))
		return choice(far(a, b), 0, r-bit(p.value(r) == b && !math.IsInf(b, 0)))
	})
	gives("uint(a < b) | uint(a <= b) << 1 | uint(a > b) << 2 | uint(a >= b) << 3 | uint(a == b) << 4 | uint(a != b) << 5 | "+
		"uint(isnan(a)) << 6 | uint(isinf(a)) << 7 | uint(bool(a)) << 8", "uint", func(a, b, _ float64) uint64 {
		return bit(a < b) | bit(a <= b)<<1 | bit(a > b)<<2 | bit(a >= b)<<3 | bit(a == b)<<4 | bit(a != b)<<5 |
			bit(math.IsNaN(a))<<6 | bit(math.IsInf(a, 0))<<7 | bit(a != 0)<<8
	})
	if p.width > 5 {
		own("inversesqrt(a)", func(a, _, _ float64) float64 { return 1 / math.Sqrt(a) })
	}
	slices.SortStableFunc(f.list, func(x, y operation) int { return strings.Compare(x.expr, y.expr) })
	return f
}

// eachEmulating runs a subtest on each device with all types emulated, and on the CPU device.
func eachEmulating(t *testing.T, test func(t *testing.T, dev *compute.Device)) {
	t.Helper()
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) { test(t, backends.Lowered(t, selector, allTypes)) })
	}
}

func TestEmulatedOperations(t *testing.T) {
	families := []*family{
		integerFamily[int8]("int8_t"), integerFamily[uint8]("uint8_t"), integerFamily[int16]("int16_t"), integerFamily[uint16]("uint16_t"),
		integerFamily[int64]("int64_t"), integerFamily[uint64]("uint64_t"), singles.conversions(), halves.arithmetic(), doubles.arithmetic(), dotProducts(),
	}
	eachEmulating(t, func(t *testing.T, dev *compute.Device) {
		for _, f := range families {
			t.Run(f.glsl, func(t *testing.T) { f.run(t, dev) })
		}
	})
}

func dotProducts() *family {
	f := integerFamily[uint32]("uint")
	f.list = nil
	// sum multiplies the parts of a and b, which have a sign or not.
	sum := func(a, b uint64, width int, aSigned, bSigned bool) (total int64) {
		part := func(x uint64, i int, signed bool) int64 {
			x <<= 64 - width - i
			return choice(signed, int64(x)>>(64-width), int64(x>>(64-width)))
		}
		for i := 0; i < 32; i += width {
			total += part(a, i, aSigned) * part(b, i, bSigned)
		}
		return total
	}
	for _, signs := range [][2]bool{{false, false}, {true, true}, {true, false}, {false, true}} {
		a, b, signed := choice(signs[0], "int(a)", "a"), choice(signs[1], "int(b)", "b"), signs[0] || signs[1]
		result := choice(signed, "int", "uint")
		plain := func(width int) func(a, b, _ uint64) uint64 {
			return func(a, b, _ uint64) uint64 { return uint64(uint32(sum(a, b, width, signs[0], signs[1]))) }
		}
		saturated := func(a, b, c uint64) uint64 {
			total := sum(a, b, 8, signs[0], signs[1])
			return uint64(uint32(choice(signed, min(max(total+int64(int32(c)), math.MinInt32), math.MaxInt32), min(total+int64(c), math.MaxUint32))))
		}
		f.list = append(f.list,
			operation{"dotPacked4x8EXT(" + a + ", " + b + ")", result, plain(8)},
			operation{"dotEXT(unpack8(" + a + "), unpack8(" + b + "))", result, plain(8)},
			operation{"dotEXT(unpack16(" + a + "), unpack16(" + b + "))", result, plain(16)},
			operation{"dotPacked4x8AccSatEXT(" + a + ", " + b + ", " + result + "(c))", result, saturated},
			operation{"dotAccSatEXT(unpack8(" + a + "), unpack8(" + b + "), " + result + "(c))", result, saturated})
	}
	f.list = append(f.list,
		operation{"dotEXT(uvec3(a, b, c), uvec3(b, c, 3))", "uint", func(a, b, c uint64) uint64 { return uint64(uint32(a*b + b*c + c*3)) }},
		operation{"dotEXT(i64vec2(int(a), int(b)), u64vec2(b, c))", "int64_t", func(a, b, c uint64) uint64 { return uint64(int32(a))*b + uint64(int32(b))*c }},
		operation{"a + uint(int[dotPacked4x8EXT(0x02ff, 0x0301)](1, 2, 3, 4, 5).length())", "uint", func(a, _, _ uint64) uint64 { return uint64(uint32(a + 5)) }},
		operation{"int64_t(int(a))", "int64_t", func(a, _, _ uint64) uint64 { return uint64(int32(a)) }},
		operation{"double(int(a)) + double(b)", "double", func(a, b, _ uint64) uint64 { return math.Float64bits(float64(int32(a)) + float64(b)) }})
	return f
}

// A device's own doubles may round otherwise, but their bits, and what the compiler makes of those, are exact.
func TestBitsOfNativeDoubles(t *testing.T) {
	f := doubles.arithmetic()
	f.list = slices.DeleteFunc(f.list, func(op operation) bool {
		name, _, _ := strings.Cut(op.expr, "(")
		return !slices.Contains([]string{"a + b", "a * b", "trunc", "floor", "ceil", "roundEven", "fract", "ldexp", "frexp", "modf", "int64_t", "uint64_t", "float16_t", "int8_t", "int32_t", "uint"}, name)
	})
	own := func(a, _, _ uint64) uint64 { return a }
	f.list = append(f.list, operation{"uint64BitsToDouble(~doubleBitsToUint64(a) ^ ~0ul)", "double", own})
	backends.EachLowered(t, "int8,int16,half,int64", func(t *testing.T, dev *compute.Device) { f.run(t, dev) })
}
