package array

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// convolves checks a convolution along so many axes against the definition. Its inputs are small whole numbers, so direct sums are exact.
func convolves[T, X Element](b bed, axes int, xShape, filterShape []int, mode Mode, correlate bool) {
	b.Helper()
	x, filter := strided(b, small[X](b, product(xShape)), xShape...), strided(b, small[X](b, product(filterShape)), filterShape...)
	n, m := xShape[len(xShape)-axes:], filterShape[len(filterShape)-axes:]
	shape, _ := broadcastShapes(xShape[:len(xShape)-axes], filterShape[:len(filterShape)-axes])
	first := len(shape)
	for i := range axes {
		shape = append(shape, map[Mode]int{Full: n[i] + m[i] - 1, Same: n[i], Valid: max(n[i], m[i]) - min(n[i], m[i]) + 1}[mode])
	}
	xs, taps, want := numbers(x.data), numbers(filter.data), make([]complex128, product(shape))
	for i, at := range everywhere(shape) {
		there := slices.Concat(at[:first], make([]int, axes))
		signal, weights := xs[indexIn(xShape, there):], taps[indexIn(filterShape, there):]
	terms:
		for t, tap := range everywhere(m) {
			place := 0
			for axis := range axes { // SciPy takes the middle of the full result
				from := at[first+axis] + (n[axis]+m[axis]-1-shape[first+axis])/2 - tap[axis]
				if place = place*n[axis] + from; from < 0 || from >= n[axis] {
					continue terms
				}
			}
			want[i] += signal[place] * choose(correlate, cmplx.Conj(weights[product(m)-1-t]), weights[t])
		}
	}
	dst := strided[T](b, nil, shape...)
	b.ok(choose(axes == 1, choose(correlate, Correlate[T], Convolve[T]), choose(correlate, Correlate2D[T], Convolve2D[T]))(b.Context(), dst.Array, x.Array, filter.Array, mode))
	what := fmt.Sprintf("%T of %v and %v, %v, correlating %v", dst.data, xShape, filterShape, mode, correlate)
	if k := kindOf[T](); (k == kindFloat || k.complex) && min(product(n), product(m), product(shape[first:])) > 128*axes {
		allowed := 1e-6 * norm(xs[:product(n)]) * norm(taps[:product(m)])
		for i, z := range dst.read(b) {
			if !(cmplx.Abs(number(z)-want[i]) <= allowed) {
				b.Fatalf("%s: element %d is %v, want %v within %g", what, i, z, want[i], allowed)
			}
		}
		return
	}
	equal(b, what, dst.read(b), generate(len(want), func(i int) T { return elementOf[T](want[i]) }))
}

func TestConvolveOverRandomShapes(t *testing.T) {
	forms := []func(bed, int, []int, []int, Mode, bool){convolves[float32, float32], convolves[complex64, complex64], convolves[int32, uint8], convolves[float64, compute.Half]}
	eachSparingly(t, func(b bed) {
		for round := range b.rounds(8) {
			axes, batch := 1+(round+1)%2, b.shapeOf(b.IntN(3), 6)
			n, m, mode := b.shape(axes, 150), b.shapeOf(axes, 30), Mode(b.IntN(3))
			for i := range choose(mode == Valid, axes, 0) {
				m[i] = min(m[i], n[i])
			}
			if b.IntN(4) == 0 {
				n, m = m, n
			}
			forms[round/2%len(forms)](b, axes, slices.Concat(b.within(batch), n), slices.Concat(b.within(batch), m), mode, b.IntN(2) == 0)
		}
	})
}

func TestConvolveWithLargeFilters(t *testing.T) {
	eachSparingly(t, func(b bed) {
		if b.few() {
			return
		}
		convolves[float32, float32](b, 1, []int{1300}, []int{2, 130}, Same, true)
		convolves[complex64, complex64](b, 2, []int{2, 130}, []int{2, 130}, Same, true)
		convolves[int32, int32](b, 1, []int{150}, []int{2, 140}, Valid, false)
		if full {
			for mode := range Valid + 1 {
				convolves[float32, int16](b, 2, []int{3, 1, 150, 97}, []int{2, 18, 15}, mode, false)
				convolves[complex64, float32](b, 1, []int{2, 300}, []int{5001}, mode, false)
				convolves[float64, float64](b, 2, []int{40, 41}, []int{17, 16}, mode, true)
			}
		}
	})
}

// The FFT's error is greatest beside the norms where nothing cancels.
func TestConvolveOfConstantsKeepsItsAccuracy(t *testing.T) {
	b := onCPU(t)
	for _, n := range choose(full, []int{129, 1000, 4099, 100_003}, []int{129}) {
		x, y := plain(b, slices.Repeat([]float32{3}, n), n), plain[float32](b, nil, 2*n-1)
		b.ok(Convolve(b.Context(), y.Array, x.Array, x.Array, Full))
		for i, got := range y.read(b) {
			if want := 9 * float64(min(i+1, 2*n-1-i)); !(math.Abs(float64(got)-want) <= 1e-6*9*float64(n)) {
				b.Fatalf("element %d for two of %d is %v, want %v", i, n, got, want)
			}
		}
	}
}

func TestConvolveLongerThanABinding(t *testing.T) {
	b := onCPU(t)
	b.shortBindings()
	convolves[float64, float64](b, 1, []int{5000}, []int{3}, Full, false)
	convolves[float64, float64](b, 2, []int{3, 1500}, []int{3, 2}, Same, false)
}

func TestConvolveInPlaceAndOfNothing(t *testing.T) {
	b := onCPU(t)
	// These are the examples in the manuals of numpy.convolve and numpy.correlate.
	x, filter, y := plain(b, []float32{1, 2, 3}, 3), plain(b, []float32{0, 1, 0.5}, 3), plain[float32](b, nil, 5)
	b.ok(Convolve(b.Context(), y.Array, x.Array, filter.Array, Full))
	equal(b, "Convolve", y.read(b), []float32{0, 1, 2.5, 4, 1.5})
	b.ok(Correlate(b.Context(), x.Array, x.Array, filter.Array, Same))
	equal(b, "Correlate", x.read(b), []float32{2, 3.5, 3})

	b.ok(Convolve(b.Context(), x.Array, x.Array, filter.Slice(0, 0, 0), Same))
	equal(b, "no filter", x.read(b), []float32{0, 0, 0})
	b.ok(Convolve(b.Context(), y.Slice(0, 0, 0), x.Slice(0, 0, 0), filter.Array, Full))

	b.ok(Fill(b.Context(), y.At(0, 0), float32(math.NaN())))
	b.ok(Convolve(b.Context(), x.Array, y.Array, filter.Array, Valid))
	equal(b, "a NaN", x.read(b), []float32{float32(math.NaN()), 3, 5.25})
}

func TestConvolveRefusals(t *testing.T) {
	b := onCPU(t)
	ctx, x, filter, z := b.Context(), plain[float32](b, nil, 4, 6), plain[float32](b, nil, 5, 3), plain[complex64](b, nil, 3)
	b.refused(Convolve(ctx, x.Array, x.Array, filter.Array, Same), compute.ErrInvalid, "array.Convolve", "(4, 6)", "(5, 3)", "broadcast")
	b.refused(Convolve2D(ctx, x.Array, x.Array, filter.Array, Full), compute.ErrInvalid, "dst has the shape (4, 6)", "Full", "(5, 3)", "(8, 8)")
	b.refused(Correlate2D(ctx, x.Array, x.Array, filter.Array, Valid), compute.ErrInvalid, "(4, 6)", "(5, 3)", "within")
	b.refused(Convolve2D(ctx, x.Array, x.Array, filter.At(0, 0), Same), compute.ErrInvalid, "(3,)", "two axes")
	b.refused(Correlate(ctx, x.Array, x.Array, z.Array, Same), compute.ErrInvalid, "complex")
	b.refused(Convolve(ctx, x.Array, x.Array, filter.At(0, 0), 3), compute.ErrInvalid, "mode is 3")
	b.refused(Convolve(ctx, x.Array, x.Array, nil, Same), compute.ErrInvalid, "filter")
	equal(b, "dst", x.read(b), x.data)
}
