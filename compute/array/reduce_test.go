package array

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// axes returns some of a shape's, at least one, in any order and counted from either end.
func (b bed) axes(shape []int) []int {
	axes := b.Perm(len(shape))[:1+b.IntN(len(shape))]
	for i := range axes {
		axes[i] -= b.IntN(2) * len(shape)
	}
	return axes
}

// rowsOf returns the row-major indices of the elements of each row along the axes, and the shapes with those as 1 and without them.
func rowsOf(shape, axes []int) (rows [][]int, kept, dropped []int) {
	for axis, length := range shape {
		if kept = append(kept, 1); !slices.Contains(axes, axis) && !slices.Contains(axes, axis-len(shape)) {
			kept[axis], dropped = length, append(dropped, length)
		}
	}
	rows = make([][]int, product(kept))
	for i, at := range everywhere(shape) {
		rows[indexIn(kept, at)] = append(rows[indexIn(kept, at)], i)
	}
	return rows, kept, dropped
}

func sums[T, X Element](b bed, shape, axes []int) {
	b.Helper()
	yShape := b.within(shape)
	x, y := strided(b, small[X](b, product(shape)), shape...), strided(b, small[int8](b, product(yShape)), yShape...)
	rows, kept, dropped := rowsOf(shape, axes)
	dst, terms := strided[T](b, nil, choose(b.IntN(2) == 0, kept, dropped)...), make([]complex128, x.Len())
	for i, at := range everywhere(shape) {
		terms[i] = number(x.data[i])*number(y.data[indexIn(yShape, at)]) + complex(float64(i%3-1), 0)
	}
	b.ok(Reduce(b.Context(), dst.Array, algo.OpAdd, "x * y + (i % 3 - 1)", compute.Args{"x": x.Array, "y": y.Array}, axes...))
	equal(b, fmt.Sprintf("%T of %T %v %v along %v", dst.data, x.data, shape, x.Strides(), axes), dst.read(b), generate(len(rows), func(row int) T {
		var sum complex128
		for _, i := range rows[row] {
			sum += terms[i]
		}
		return elementOf[T](sum)
	}))
}

func TestReduceOverRandomShapesAndAxes(t *testing.T) {
	forms := []func(bed, []int, []int){sums[float32, float32], sums[compute.Half, int16], sums[int64, int32], sums[complex64, complex64], sums[float64, compute.Half], sums[int32, uint8]}
	each(t, func(b bed) {
		for round := range b.rounds(18) * choose(b.slow(), 2, 1) {
			shape := b.shape(1+b.IntN(4), 3000)
			forms[choose(b.slow(), b.IntN(len(forms)), round%len(forms))](b, shape, b.axes(shape))
		}
		if !b.slow() {
			for _, axes := range [][]int{{0}, {1}, {0, 2}} {
				sums[float32, float32](b, []int{3, 0, 2}, axes)
				sums[float32, float32](b, []int{1, 1, 1}, axes)
			}
		}
	})
}

func TestReduceOnArraysLongerThanABinding(t *testing.T) {
	each(t, func(b bed) {
		b.shortBindings()
		for range b.rounds(4) {
			shape := b.shape(1+b.IntN(3), 20000)
			sums[int32, int32](b, shape, b.axes(shape))
			if !b.slow() {
				findsPlaces[int64](b, shape, b.axes(shape))
				normalises[float64](b, shape, b.axes(shape), 1e-12)
				keepsOrder(b, shape, b.axes(shape))
			}
		}
	})
}

// keepsOrder composes maps x → ax + b of 16 bits, which do not commute.
func keepsOrder(b bed, shape, axes []int) {
	b.Helper()
	x := strided(b, generate(product(shape), func(int) uint32 { return b.Uint32() | 1<<16 }), shape...)
	rows, kept, _ := rowsOf(shape, axes)
	dst := strided[uint32](b, nil, kept...)
	op := algo.Op{Expr: "(a >> 16) * (b >> 16) << 16 | (a & 0xFFFFu) * (b >> 16) + b & 0xFFFFu", Identity: 1 << 16}
	b.ok(Reduce(b.Context(), dst.Array, op, "x", compute.Args{"x": x.Array}, axes...))
	equal(b, fmt.Sprint(shape, x.Strides(), axes), dst.read(b), generate(len(rows), func(row int) uint32 {
		var times, plus uint16 = 1, 0
		for _, i := range rows[row] {
			times, plus = times*uint16(x.data[i]>>16), plus*uint16(x.data[i]>>16)+uint16(x.data[i])
		}
		return uint32(times)<<16 | uint32(plus)
	}))
}

func TestReduceKeepsTheOrderOfAnOperatorThatDoesNotCommute(t *testing.T) {
	each(t, func(b bed) {
		for range b.rounds(6) {
			shape := b.shape(1+b.IntN(3), 2000)
			keepsOrder(b, shape, b.axes(shape))
		}
	})
}

func findsPlaces[T Float | Integer](b bed, shape, axes []int) {
	b.Helper()
	data := small[T](b, product(shape))
	if kindOf[T]().scalar.IsFloat() {
		for _, odd := range []float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), math.NaN()} {
			data[b.IntN(len(data))] = elementOf[T](complex(odd, 0))
		}
	}
	x, sign := strided(b, data, shape...), float64(1-2*b.IntN(2))
	rows, _, dropped := rowsOf(shape, axes)
	places, values := strided[int64](b, nil, dropped...), strided[T](b, nil, dropped...)
	b.ok(choose(sign > 0, ArgMax[int64, T], ArgMin[int64, T])(b.Context(), places.Array, x.Array, axes...))
	b.ok(choose(sign > 0, Max[T], Min[T])(b.Context(), values.Array, x.Array, axes...))
	want := generate(len(rows), func(row int) (best int64) {
		for place, i := range rows[row] {
			if v, old := sign*real(number(data[i])), sign*real(number(data[rows[row][best]])); v > old || math.IsNaN(v) && !math.IsNaN(old) {
				best = int64(place)
			}
		}
		return best
	})
	what := fmt.Sprintf("%T %v %v along %v, times %v", data, shape, x.Strides(), axes, sign)
	equal(b, "the places in "+what, places.read(b), want)
	equal(b, "the extremes of "+what, values.read(b), generate(len(rows), func(row int) T { return data[rows[row][want[row]]] }))
}

func TestExtremesAndTheirPlaces(t *testing.T) {
	forms := []func(bed, []int, []int){findsPlaces[float32], findsPlaces[float64], findsPlaces[int8], findsPlaces[compute.Half], findsPlaces[uint64], findsPlaces[int32], findsPlaces[int64], findsPlaces[uint32]}
	each(t, func(b bed) {
		for round := range b.rounds(8) {
			shape := b.shape(1+b.IntN(3), 2000)
			forms[choose(b.slow(), b.IntN(2), round%len(forms))](b, shape, b.axes(shape))
		}
	})
}

// meanAndVariance takes two passes.
func meanAndVariance[T Element](data []T, row []int) (mean, variance float64) {
	for _, i := range row {
		mean += real(number(data[i]))
	}
	mean /= float64(len(row))
	for _, i := range row {
		variance += math.Pow(real(number(data[i]))-mean, 2)
	}
	return mean, variance / float64(len(row))
}

func TestMeanAndVarianceSurviveALargeOffset(t *testing.T) {
	each(t, func(b bed) {
		for range b.rounds(6) {
			shape := b.shape(1+b.IntN(3), 3000)
			x, axes := strided(b, generate(product(shape), func(int) float32 { return float32(1e6 + b.NormFloat64()) }), shape...), b.axes(shape)
			rows, kept, _ := rowsOf(shape, axes)
			means, variances := make([]float64, len(rows)), make([]float64, len(rows))
			for i, row := range rows {
				means[i], variances[i] = meanAndVariance(x.data, row)
			}
			dst, what := strided[float32](b, nil, kept...), fmt.Sprint(shape, x.Strides(), axes)
			b.ok(Variance(b.Context(), dst.Array, x.Array, axes...))
			if near(b, "Variance "+what, dst.read(b), variances, 2e-6, 0); !b.slow() {
				b.ok(Mean(b.Context(), dst.Array, x.Array, axes...))
				near(b, "Mean "+what, dst.read(b), means, 5e-7, 0)
			}
		}
	})
}

func TestStatisticsAtTheEdges(t *testing.T) {
	b, nan, inf := onCPU(t), math.NaN(), math.Inf(1)
	ctx, one := t.Context(), plain[float32](b, nil)
	row := func(data ...float64) *Array[float32] {
		return plain(b, generate(len(data), func(i int) float32 { return float32(data[i]) }), len(data)).Array
	}
	check := func(what string, err error, want float64) {
		t.Helper()
		b.ok(err)
		near(b, what, one.read(b), []float64{want}, 1e-6, 0)
	}
	check("the mean of nothing", Mean(ctx, one.Array, row()), nan)
	check("the mean of an infinity", Mean(ctx, one.Array, row(1, inf)), inf)
	check("the variance of an infinity", Variance(ctx, one.Array, row(inf)), nan)
	check("a sample's variance", SampleVariance(ctx, one.Array, row(1, 2, 6)), 7)
	check("that of one", SampleVariance(ctx, one.Array, row(1)), nan)
	check("the greatest of nothing", Max(ctx, one.Array, row()), -inf)
	check("the variance of large integers", Variance(ctx, one.Array, plain(b, []int64{1 << 40, 1<<40 + 2}, 2).Array), 1)
	check("a sum of halves", Sum(ctx, one.Array, plain(b, []compute.Half{0x3c00}, 1).Broadcast(100_000)), 100_000)

	// In order, this sum is wrong in its second digit.
	many := row(0.1).Broadcast(3_000_000)
	check("a pairwise sum", Sum(ctx, one.Array, many), 3e6*float64(float32(0.1)))

	soft := plain[float32](b, nil, 3, 3)
	b.ok(Softmax(ctx, soft.Array, row(1e30, 1e30, -1e30, -inf, -1e30, -inf, -inf, -inf, -inf).Reshape(3, 3)))
	near(b, "Softmax", soft.read(b), []float64{0.5, 0.5, 0, 0, 1, 0, nan, nan, nan}, 1e-6, 0)

	z := plain(b, []complex64{1i, 1i, 2 + 1i, 99}, 4)
	b.ok(Reduce(ctx, z.At(0, 3), algo.OpMul, "z", compute.Args{"z": z.Slice(0, 0, 3)}))
	b.ok(Sum(ctx, z.At(0, 0), z.Array))
	equal(b, "a product and a sum of complex numbers", z.read(b), []complex64{2i, 1i, 2 + 1i, -2 - 1i})
	bytes := plain(b, []uint8{200, 100, 99}, 3)
	b.ok(Sum(ctx, bytes.At(0, 2), bytes.Slice(0, 0, 2)))
	equal(b, "a sum of bytes", bytes.read(b), []uint8{200, 100, 44})
}

func normalises[T Float](b bed, shape, axes []int, tolerance float64) {
	b.Helper()
	gainShape, form := b.within(shape), b.IntN(3)
	offset := choose(form == 1, 100.0, 0)
	x := strided(b, generate(product(shape), func(int) T { return elementOf[T](complex(offset+b.NormFloat64(), 0)) }), shape...)
	gain, bias := strided(b, normal[T](b, product(gainShape)), gainShape...), plain(b, []int8{2})
	dst, want := choose(b.IntN(2) == 0, x, strided[T](b, nil, shape...)), make([]float64, x.Len())
	rows, _, _ := rowsOf(shape, axes)
	// Taking the offset away is exact, and spares the expected mean its rounding.
	centred := generate(x.Len(), func(i int) float64 { return real(number(x.data[i])) - offset })
	for _, row := range rows {
		mean, variance := meanAndVariance(centred, row)
		sum := 0.0
		for _, i := range row {
			sum += math.Exp(real(number(x.data[i])))
		}
		for _, i := range row {
			v := centred[i]
			want[i] = []float64{math.Exp(v) / sum, (v - mean) / math.Sqrt(variance+1e-5), v / math.Sqrt(variance+mean*mean+0.5)}[form]
		}
	}
	for i, at := range everywhere(choose(form == 0, []int{0}, shape)) {
		want[i] = want[i]*real(number(gain.data[indexIn(gainShape, at)])) + choose(form == 1, 2.0, 0)
	}
	switch form {
	case 0:
		b.ok(Softmax(b.Context(), dst.Array, x.Array, axes...))
	case 1:
		b.ok(LayerNorm(b.Context(), dst.Array, x.Array, Norm{Gain: gain.Array, Bias: bias.Array}, axes...))
	default:
		b.ok(RMSNorm(b.Context(), dst.Array, x.Array, Norm{Gain: gain.Array, Epsilon: 0.5}, axes...))
	}
	near(b, fmt.Sprintf("form %d of %T %v %v along %v", form, x.data, shape, x.Strides(), axes), dst.read(b), want, tolerance, choose(form == 0, 1e-4, 1))
}

func TestSoftmaxAndNorms(t *testing.T) {
	each(t, func(b bed) {
		for round := range b.rounds(12) * choose(b.slow(), 2, 1) {
			shape := b.shape(1+b.IntN(3), 2000)
			if round%4 == 3 {
				normalises[compute.Half](b, shape, b.axes(shape), 1e-3)
			} else {
				normalises[float32](b, shape, b.axes(shape), 3e-6)
			}
		}
	})
}

// Rows that are whole vectors take wide loads, and those too long for a workgroup take several launches.
func TestLongAndPackedRows(t *testing.T) {
	each(t, func(b bed) {
		for _, shape := range [][]int{{3, 1024}, {1, 33000}}[:choose(b.slow() || b.checked(), 1, 2)] {
			x, dst := plain(b, normal[float32](b, product(shape)), shape...), plain[float32](b, nil, shape...)
			b.ok(LayerNorm(b.Context(), dst.Array, x.Array, Norm{}))
			rows, _, _ := rowsOf(shape, []int{1})
			var want []float64
			for _, row := range rows {
				mean, variance := meanAndVariance(x.data, row)
				want = append(want, generate(len(row), func(i int) float64 { return (float64(x.data[row[i]]) - mean) / math.Sqrt(variance+1e-5) })...)
			}
			near(b, fmt.Sprint(shape), dst.read(b), want, 2e-6, 1)
		}
	})
}

func TestReductionsRefuseMistakes(t *testing.T) {
	b := onCPU(t)
	ctx, x, row, places := t.Context(), plain(b, small[float32](b, 12), 3, 4), plain[float32](b, nil, 3), plain[int32](b, nil, 4)
	for words, err := range map[string]error{
		"dst has the shape (3,), and the shape (3, 4) reduced along the axes (0,) is (4,) or (1, 4)": Sum(ctx, row.Array, x.Array, 0),
		"(3, 4) has no axis -3": Mean(ctx, row.Array, x.Array, -3),
		"twice":                 Variance(ctx, row.Array, x.Array, 1, -1),
		"a has the shape (3, 4) and b has (3,), which do not broadcast": Reduce(ctx, row.Array, algo.OpAdd, "a", compute.Args{"a": x.Array, "b": row.Array}, 1),
		"no shape to reduce":                                          Reduce(ctx, row.Array, algo.OpAdd, "1", nil),
		"0.5, is not a whole number":                                  Reduce(ctx, places.Array, algo.Op{Expr: "a + b", Identity: 0.5}, "x", compute.Args{"x": x.Array}, 0),
		"has no element along the axes (0,)":                          ArgMax(ctx, places.Array, x.Slice(0, 0, 0), 0),
		"dst has the shape (3, 4), and x has (4, 3)":                  Softmax(ctx, x.Array, x.T()),
		"Gain has the shape (3,), which does not broadcast to (3, 4)": LayerNorm(ctx, x.Array, x.Array, Norm{Gain: row.Array}),
		"Epsilon is -1":                                               RMSNorm(ctx, x.Array, x.Array, Norm{Epsilon: -1}),
		"x is complex":                                                Softmax(ctx, row.Array, plain[complex64](b, nil, 3).Array),
		"x: there is no array":                                        Softmax(ctx, row.Array, nil),
	} {
		b.refused(err, compute.ErrInvalid, words)
	}
	b.refused(Reduce(ctx, row.Array, algo.Op{Expr: "a + c"}, "x", compute.Args{"x": x.Array}, 1), compute.ErrCompile, "expression:1:5")
	equal(b, "x", x.read(b), x.data)
	equal(b, "row", row.read(b), row.data)
}
