package array

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// within returns a shape that broadcasts to this one.
func (b bed) within(shape []int) []int {
	part := slices.Clone(shape[b.IntN(len(shape)+1)*b.IntN(2):])
	for axis := range part {
		part[axis] = choose(b.IntN(4) == 0, 1, part[axis])
	}
	return part
}

func mapsWithBroadcasting[T, X, Y Element](b bed, shape []int) {
	b.Helper()
	xShape, yShape := choose(b.IntN(2) == 0, shape, b.within(shape)), b.within(shape)
	x, y := strided(b, small[X](b, product(xShape)), xShape...), strided(b, small[Y](b, product(yShape)), yShape...)
	dst := strided(b, small[T](b, product(shape)), shape...)
	b.ok(Map(b.Context(), dst.Array, "x * y + a * old + (i % 7 + 80)", compute.Args{"x": x.Array, "y": y.Array, "a": 2, "old": dst.Array}))
	want := make([]T, dst.Len())
	for i, at := range everywhere(shape) {
		want[i] = elementOf[T](number(x.data[indexIn(xShape, at)])*number(y.data[indexIn(yShape, at)]) + 2*number(dst.data[i]) + complex(float64(i%7+80), 0))
	}
	equal(b, fmt.Sprintf("%T %v %v of %T %v %v and %T %v %v", want, shape, dst.Strides(), x.data, xShape, x.Strides(), y.data, yShape, y.Strides()), dst.read(b), want)
}

func TestMapOverRandomShapesAndStrides(t *testing.T) {
	forms := []func(bed, []int){
		mapsWithBroadcasting[compute.Half, int8, float32], mapsWithBroadcasting[float32, float32, float32], mapsWithBroadcasting[uint8, int16, compute.Half],
		mapsWithBroadcasting[complex64, complex64, complex64], mapsWithBroadcasting[float64, int64, float64], mapsWithBroadcasting[int16, uint16, int8],
		mapsWithBroadcasting[uint64, uint32, uint8], mapsWithBroadcasting[int32, int32, float64], mapsWithBroadcasting[complex64, uint8, complex64],
	}
	each(t, func(b bed) {
		for round := range b.rounds(18) * choose(b.slow(), 3, 1) {
			forms[choose(b.slow(), b.IntN(len(forms)), round%len(forms))](b, b.shape(b.IntN(5), 600))
		}
	})
}

func TestMapOnPackedAndRaggedRows(t *testing.T) {
	each(t, func(b bed) {
		for _, shape := range [][]int{{4099}, {5, 8}, {0}, {3, 0, 2}, {1, 1}}[:choose(b.slow(), 1, 5)] {
			x, dst := plain(b, small[int8](b, product(shape)), shape...), plain[compute.Half](b, nil, shape...)
			b.ok(Map(b.Context(), dst.Array, "x * 0.5 + i0 % 8", compute.Args{"x": x.Array}))
			near(b, fmt.Sprint(shape), dst.read(b), generate(x.Len(), func(i int) float64 { return float64(x.data[i])/2 + float64(i/(x.Len()/shape[0])%8) }), 0, 0)
		}
	})
}

func TestMapOnArraysLongerThanABinding(t *testing.T) {
	each(t, func(b bed) {
		b.shortBindings()
		for range b.rounds(4) {
			mapsWithBroadcasting[float64, float64, int16](b, b.shape(1+b.IntN(3), 12000))
		}
		table := strided(b, counting(9001), 9001)
		dst := plain[int32](b, nil, 1000)
		b.ok(Map(b.Context(), dst.Array, "x(i * 10 - 20)", compute.Args{"x": Indexed(table.Array)}))
		equal(b, "a long table", dst.read(b), generate(1000, func(i int) int32 { return int32(choose(i >= 2 && i <= 902, i*10-20, 0)) }))
	})
}

func TestMapManyWithTablesAndDeviceScalars(t *testing.T) {
	each(t, func(b bed) {
		rows, ids := strided(b, small[compute.Half](b, 5*6), 5, 6), plain(b, []int64{4, 0, -1, 1 << 32, 5, 2, 2}, 7, 1)
		both, mask, scale := plain[float32](b, nil, 7, 6, 2), strided[uint8](b, nil, 7, 6), plain(b, []float32{3}, 1)
		b.ok(MapMany(b.Context(), []Output{{both.At(2, 0), "x(id, i1) * scale"}, {both.At(2, 1), "x(id, i1 + 1) + vec2(i0, first).x"}, {mask.Array, "first == 99.0 && i1 <= i0"}},
			compute.Args{"x": Indexed(rows.Array), "id": ids.Array, "scale": scale.buffer, "first": both.At(2, 0)}))
		at := func(row int64, col int) float32 {
			if row < 0 || row >= 5 || col >= 6 {
				return 0
			}
			return rows.data[int(row)*6+col].Float32()
		}
		equal(b, "the rows", both.read(b), generate(84, func(i int) float32 {
			return choose(i%2 == 0, 3*at(ids.data[i/12], i/2%6), at(ids.data[i/12], i/2%6+1)+float32(i/12))
		}))
		equal(b, "the mask", mask.read(b), generate(42, func(i int) uint8 { return choose[uint8](i%6 <= i/6, 1, 0) }))
	})
}

func TestADestinationMayOverlapAnInput(t *testing.T) {
	each(t, func(b bed) {
		const n = 37
		ctx, x := b.Context(), plain(b, counting(n*n), n, n)
		b.ok(Copy(ctx, x.Array, x.T()))
		equal(b, "x = x.T", x.read(b), generate(n*n, func(i int) int32 { return int32(i%n*n + i/n) }))
		if b.slow() {
			return
		}
		b.ok(Map(ctx, x.Array, "x - first", compute.Args{"x": x.Array, "first": x.At(0, 0)}))
		equal(b, "x -= x[0]", x.read(b), generate(n*n, func(i int) int32 { return int32(i / n) }))
		b.ok(x.Write(ctx, x.data))
		all := x.Reshape(-1)
		b.ok(Map(ctx, all.Slice(0, 1, n*n), "x", compute.Args{"x": all.Slice(0, 0, n*n-1)}))
		b.ok(Map(ctx, all, "x(n - 1 - i)", compute.Args{"x": Indexed(all), "n": n * n}))
		equal(b, "shifted and reversed", x.read(b), generate(n*n, func(i int) int32 { return int32(max(n*n-2-i, 0)) }))
	})
}

func converts[T, S Element](b bed, from []S, want []T) {
	b.Helper()
	src, dst := strided(b, from, len(from)), strided[T](b, nil, len(from))
	b.ok(Copy(b.Context(), dst.Array, src.Array))
	equal(b, fmt.Sprintf("%T of %T %v", want, from, from), dst.read(b), want)
}

func TestCopyConverts(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	each(t, func(b bed) {
		converts(b, []float32{-1.9, 1.9, 300, -300, nan, inf}, []int8{-1, 1, 127, -128, 0, 127})
		// The first is just above the middle of two halves, and as a float32 is on it.
		converts(b, []float64{1 + 0x1p-11 + 0x1p-40, 1e5, -2.5, -1 - 3*0x1p-11 + 0x1p-40, 1 + 0x1p-11, -1e300, 1e-300},
			[]compute.Half{0x3c01, 0x7c00, 0xc100, 0xbc01, 0x3c00, 0xfc00, 0})
		if b.slow() {
			return
		}
		converts(b, []float32{-1.9, 255.9, 300, nan}, []uint8{0, 255, 255, 0})
		converts(b, []float32{1e20, -1e20, -3.5, 2147483520}, []int32{math.MaxInt32, math.MinInt32, -3, 2147483520})
		converts(b, []float64{1e20, -0.5, 0x1p63}, []uint64{math.MaxUint64, 0, 1 << 63})
		converts(b, []int32{-1, 256, 65537}, []uint8{255, 0, 1})
		converts(b, []int8{-1, 127}, []uint64{math.MaxUint64, 127})
		converts(b, []uint32{math.MaxUint32}, []int64{math.MaxUint32})
		converts(b, []int64{1<<53 - 1, -3}, []float64{1<<53 - 1, -3})
		converts(b, []float64{1e15 + 0.5, -7.9}, []int64{1e15, -7})
		converts(b, []uint16{65535, 2049}, []compute.Half{0x7c00, 0x6800})
		converts(b, []compute.Half{0x3c00, 0x0001}, []complex64{1, 0x1p-24})
		converts(b, []float32{1e-42, nan}, []float32{1e-42, nan})
		converts(b, []int64{math.MinInt64, 1<<53 + 1}, []int64{math.MinInt64, 1<<53 + 1})
	})
}

func TestComplexArithmetic(t *testing.T) {
	cases := []struct {
		expr string
		want func(a, b complex128) complex128
	}{
		{"(a * conj(b) + 1) / (b - c) + exp(a) * abs(b)", func(a, b complex128) complex128 {
			return (a*cmplx.Conj(b)+1)/(b-9i) + cmplx.Exp(a)*complex(cmplx.Abs(b), 0)
		}},
		{"2.0 / a - sqrt(b) * 0.5 + log(-a)", func(a, b complex128) complex128 { return 2/a - cmplx.Sqrt(b)/2 + cmplx.Log(-a) }},
		{"real(a) > 0 ? complex(0, 1) * complex(0, 1) : vec2(imag(b), angle(b)) * a", func(a, b complex128) complex128 {
			return choose(real(a) > 0, -1, complex(imag(b), cmplx.Phase(b))*a)
		}},
		{"abs(a * 1e30) / 1e30 + abs(-2) + (b * 1e-30) / (a * 1e-30)", func(a, b complex128) complex128 { return complex(cmplx.Abs(a)+2, 0) + b/a }},
	}
	each(t, func(b bed) {
		x, y, dst := plain(b, normal[complex64](b, 50), 50), plain(b, normal[complex64](b, 50), 50), plain[complex64](b, nil, 50)
		for _, c := range cases[:choose(b.slow(), 1, len(cases))] {
			b.ok(Map(b.Context(), dst.Array, c.expr, compute.Args{"a": x.Array, "b": y.Array, "c": 9i}))
			near(b, c.expr, dst.read(b), generate(50, func(i int) complex128 { return c.want(number(x.data[i]), number(y.data[i])) }), 1e-3, 1)
		}
	})
}

func TestFloat64KeepsItsPrecision(t *testing.T) {
	functions := map[string]func(float64) float64{
		"exp(x * 0.1) * a": func(x float64) float64 { return math.Exp(x*0.1) * 0.3 }, "exp(x)": math.Exp, "exp2(x)": math.Exp2, "log(x)": math.Log, "log2(x)": math.Log2,
		"sin(clamp(x, -1e5, 1e5) + 0 * x)": func(x float64) float64 { return math.Sin(max(min(x, 1e5), -1e5) + 0*x) },
		"cos(clamp(x, -1e5, 1e5) + 0 * x)": func(x float64) float64 { return math.Cos(max(min(x, 1e5), -1e5) + 0*x) },
		"atan(x)":                          math.Atan, "atan(x, -2)": func(x float64) float64 { return math.Atan2(x, -2) }, "asin(x)": math.Asin, "acos(x)": math.Acos,
		"sinh(x)": math.Sinh, "cosh(x)": math.Cosh, "tanh(x)": math.Tanh, "asinh(x)": math.Asinh, "acosh(x)": math.Acosh, "atanh(x)": math.Atanh,
		"pow(x, -3)": func(x float64) float64 { return math.Pow(x, -3) }, "pow(x, .01)": func(x float64) float64 { return math.Pow(x, .01) },
		"pow(-1.001, x)": func(x float64) float64 { return math.Pow(-1.001, x) },
	}
	each(t, func(b bed) {
		data := append(normal[float64](b, 40), 0, 1, -1, 1e-20, -1e-9, 0.2, 0.35, 2, 30, -30, 101, 700, -700, 1e10, 1e100, math.Inf(1), math.Inf(-1), math.NaN())
		x, dst := plain(b, data, len(data)), plain[float64](b, nil, len(data))
		for expr, want := range functions {
			if !b.slow() || expr == "exp(x * 0.1) * a" {
				b.ok(Map(b.Context(), dst.Array, expr, compute.Args{"x": x.Array, "a": 0.3}))
				near(b, expr, dst.read(b), generate(len(data), func(i int) float64 { return want(data[i]) }), 2e-14, 0)
			}
		}
	})
}

func TestMapRefusesMistakes(t *testing.T) {
	b := onCPU(t)
	ctx, x, row, u, z := t.Context(), plain(b, small[float32](b, 12), 3, 4), plain[float32](b, nil, 3), plain[uint32](b, nil, 4), plain[complex64](b, nil, 4)
	args := compute.Args{"x": x.Array, "t": Indexed(row.Array), "z": z.Array}
	for expr, message := range map[string]string{
		"x + bais":                       "expression:1:5: 'bais' is not declared; pass it in args\n    x + bais\n",
		"x +":                            "found the end\n    x +\n       ^",
		"x /* a */ +\n y":                "expression:2:2: ",
		"x) + (x":                        "expression:1:2: ",
		"x = 1.0":                        "cannot assign",
		"x, x":                           "list of expressions",
		"float y":                        "expression:1:",
		"t(1, 2)":                        "expression:1:1: ",
		"t(x)":                           "expression:1:",
		"abs(sin(z))":                    "expression:1:5: sin does not take a complex number",
		"float(gl_GlobalInvocationID.x)": "means nothing in an expression",
	} {
		err := Map(ctx, x.Array, expr, args)
		if b.refused(err, compute.ErrCompile, message); err != nil && slices.ContainsFunc([]string{"return", "Operand", "Place", "array:", ";\n "}, func(word string) bool { return strings.Contains(err.Error(), word) }) {
			t.Errorf("%s shows generated text: %v", expr, err)
		}
	}
	for words, err := range map[string]error{
		"row has the shape (3,), which does not broadcast to (3, 4)": Map(ctx, x.Array, "row", compute.Args{"row": row.Array}),
		"x has the shape (3, 4), which does not broadcast to (4,)":   Map(ctx, x.At(0, 0), "x", args),
		"has elements that repeat":                                   Map(ctx, x.At(0, 0).Broadcast(2, 4), "1", nil),
		"(2, 4, 2) with strides (4, 1, 4)":                           Fill(ctx, x.Windows(0, 2, 1), 1),
		"no statement":                                               Map(ctx, x.Array, "1; }", nil),
		"is empty":                                                   Map(ctx, x.Slice(0, 0, 0), " ", nil),
		"has no axis 2":                                              Map(ctx, x.Array, "i2", nil),
		"is complex, and the destination is not":                     Map(ctx, x.Array, "z * x", args),
		"src is complex":                                             Copy(ctx, x.Array, z.Array),
		"gives a vec3":                                               Map(ctx, x.Array, "vec3(x)", args),
		`"a b" is not a GLSL name`:                                   Map(ctx, x.Array, "1", compute.Args{"a b": 1}),
		`"a" is a []float32`:                                         Map(ctx, x.Array, "a", compute.Args{"a": x.data}),
		`"a" is a <nil>`:                                             Map(ctx, x.Array, "a", compute.Args{"a": nil}),
		"a float32 cannot hold":                                      Map(ctx, x.Array, "a", compute.Args{"a": 1e300}),
		"cannot be negative":                                         Map(ctx, x.Array, "u > a", compute.Args{"u": u.Array, "a": -1}),
		"output 1 overlaps output 0":                                 MapMany(ctx, []Output{{x.Slice(0, 0, 2), "1"}, {x.Slice(0, 1, 3), "2"}}, nil),
		"output 1 has the shape (3,), and output 0 has (3, 4)":       MapMany(ctx, []Output{{x.Array, "1"}, {row.Array, "2"}}, nil),
		"output 1: there is no array":                                MapMany(ctx, []Output{{x.Array, "1"}, {nil, "2"}}, nil),
	} {
		b.refused(err, compute.ErrInvalid, words)
	}
	equal(b, "x", x.read(b), x.data)
}

func TestMapOfMoreLongArraysThanBindings(t *testing.T) {
	const operands, rows, cols = 14, 97, 1000
	t.Setenv("TANDEM_LOWER", fmt.Sprint("buffers=8,binding=", 4*13*(job.Grain+64)))
	each(t, func(b bed) {
		args, expr, want := compute.Args{}, "0", make([]int32, rows*cols)
		for i := range operands {
			xs, name := small[int32](b, rows*cols), fmt.Sprint("x", i)
			args[name], expr = plain(b, xs, rows, cols).Array, expr+" + "+name
			for at, x := range xs {
				want[at] += x
			}
		}
		dst := plain(b, make([]int32, rows*cols), rows, cols)
		b.ok(Map(b.Context(), dst.Array, expr, args))
		equal(b, "the sums", dst.read(b), want)
	})
}
