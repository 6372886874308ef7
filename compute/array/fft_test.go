package array

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// dft is the definition, which it splits at an even length to save time.
func dft(x []complex128, sign float64) []complex128 {
	n := len(x)
	roots := generate(n, func(k int) complex128 { return cmplx.Rect(1, sign*2*math.Pi*float64(k)/float64(n)) })
	var of func(first, step int) []complex128
	of = func(first, step int) []complex128 {
		length, parts := n/step, 2
		if length == 1 {
			return x[first : first+1]
		}
		for length%parts != 0 {
			parts++
		}
		y := make([]complex128, length)
		for part := range parts {
			some, at := of(first+part*step, step*parts), 0
			for k := range y {
				y[k] += some[k%len(some)] * roots[at]
				at = (at + part*step) % n
			}
		}
		return y
	}
	return of(0, 1)
}

// dftAlong is NumPy's fftn, or its ifftn.
func dftAlong(x []complex128, shape, axes []int, inverse bool) []complex128 {
	x = slices.Clone(x)
	for _, axis := range axes {
		rows, _, _ := rowsOf(shape, []int{axis})
		var shares sync.WaitGroup
		for share := range slices.Chunk(rows, len(rows)/16+1) {
			shares.Go(func() {
				for _, row := range share {
					for k, z := range dft(generate(len(row), func(i int) complex128 { return x[row[i]] }), choose(inverse, 1.0, -1)) {
						x[row[k]] = z / complex(choose(inverse, float64(len(row)), 1), 0)
					}
				}
			})
		}
		shares.Wait()
	}
	return x
}

func numbers[T Element](data []T) []complex128 {
	return generate(len(data), func(i int) complex128 { return number(data[i]) })
}

func norm(x []complex128) (size float64) {
	for _, z := range x {
		size += real(z)*real(z) + imag(z)*imag(z)
	}
	return math.Sqrt(size)
}

// accurate holds a transform of n points to the documented error.
func accurate[T Element](b bed, what string, got []T, want []complex128, n int) {
	b.Helper()
	wrong := norm(generate(len(want), func(i int) complex128 { return number(got[i]) - want[i] })) / norm(want) * (1 << 24)
	if most := 1 + math.Log2(float64(n)); !(wrong <= most) {
		b.Errorf("%s: the error is %.3g × 2⁻²⁴, and the most is %.3g", what, wrong, most)
	}
}

func pointsOf(shape, axes []int) int {
	return product(generate(len(axes), func(i int) int { return shape[(axes[i]+len(shape))%len(shape)] }))
}

// transforms checks FFT, and then IFFT: in place, unless one more kernel would take long.
func transforms(b bed, random bool, shape []int, axes ...int) {
	b.Helper()
	x, y := laidOut(b, normal[complex64](b, product(shape)), shape, random), laidOut[complex64](b, nil, shape, random)
	b.ok(FFT(b.Context(), y.Array, x.Array, axes...))
	what := fmt.Sprint(shape, x.Strides(), y.Strides(), " along ", axes)
	equal(b, "the signal "+what, x.read(b), x.data)
	inverse := choose(b.few(), y, x)
	along := choose(len(axes) == 0, []int{-1}, axes)
	accurate(b, "FFT "+what, y.read(b), dftAlong(numbers(x.data), shape, along, false), pointsOf(shape, along))
	b.ok(IFFT(b.Context(), inverse.Array, x.Array, axes...))
	accurate(b, "IFFT "+what, inverse.read(b), dftAlong(numbers(x.data), shape, along, true), pointsOf(shape, along))
}

// transformsReal checks RFFT, and IRFFT of a spectrum that no real signal has.
func transformsReal(b bed, random bool, shape []int, axes ...int) {
	b.Helper()
	axis := (axes[len(axes)-1] + len(shape)) % len(shape)
	n, half := shape[axis], slices.Clone(shape)
	half[axis] = n/2 + 1
	x := laidOut(b, normal[float32](b, product(shape)), shape, random)
	y := laidOut(b, normal[complex64](b, product(half)), half, random)
	what, whole := fmt.Sprint(shape, x.Strides(), y.Strides(), " along ", axes), make([]complex128, product(shape))

	b.ok(RFFT(b.Context(), y.Array, x.Array, axes...))
	spectrum, want := dftAlong(numbers(x.data), shape, axes, false), make([]complex128, product(half))
	for i, at := range everywhere(half) {
		want[i] = spectrum[indexIn(shape, at)]
	}
	accurate(b, "RFFT "+what, y.read(b), want, pointsOf(shape, axes))

	y = laidOut(b, y.data, half, random)
	b.ok(IRFFT(b.Context(), x.Array, y.Array, axes...))
	partial := dftAlong(numbers(y.data), half, axes[:len(axes)-1], true)
	for i, at := range everywhere(shape) {
		k, there := at[axis], slices.Clone(at)
		there[axis] = min(k, n-k)
		whole[i] = choose(2*k > n, cmplx.Conj(partial[indexIn(half, there)]), partial[indexIn(half, there)])
	}
	signal := dftAlong(whole, shape, []int{axis}, true)
	accurate(b, "IRFFT "+what, x.read(b), generate(len(signal), func(i int) complex128 { return complex(real(signal[i]), 0) }), pointsOf(shape, axes))
	equal(b, "the spectrum "+what, y.read(b), y.data)
}

// few reports whether to try only a case or two, as kernels take long to compile or to run.
func (b bed) few() bool { return b.slow() || !full && (b.checked() || testing.Short()) }

// eachSparingly is each, but unless the tests are full once on a device, as an FFT takes long to compile. The CPU
// device then runs its own kernels, and checked mode the GPU's, which a software driver has anyway.
func eachSparingly(t *testing.T, test func(b bed)) {
	t.Helper()
	each(t, func(b bed) {
		if full || b.dev.Info().Type != compute.CPU || job.LibraryOf(b.dev).Plan.Processor != b.checked() {
			test(b)
		}
	})
}

func TestFFTOfEveryRadix(t *testing.T) {
	eachSparingly(t, func(b bed) {
		lengths := []int{1, 13 * 2, 7 * 11, 15 * 14, 1024}
		switch {
		case full:
			lengths = slices.Concat(upTo(131)[1:], []int{1000, 1024, 2187, 4096, 6561, 8192, 13 * 13 * 13})
		case b.few():
			lengths = []int{choose(b.slow(), 81, 16*12)}
		}
		for _, n := range lengths {
			transforms(b, false, []int{5, n})
		}
	})
}

func TestFFTOverRandomShapesAndAxes(t *testing.T) {
	eachSparingly(t, func(b bed) {
		for range choose(b.few(), 0, b.rounds(choose(full, 4, 2))) {
			most := choose(b.large(), 16000, 500) // dft is quadratic in a prime length
			shape := b.shapeOf(1+b.IntN(4), most)
			transforms(b, true, shape, b.axes(shape)...)
			shape = b.shapeOf(1+b.IntN(3), most)
			transformsReal(b, true, shape, b.axes(shape)...)
		}
	})
}

func TestRealFFTOfEvenAndOddLengths(t *testing.T) {
	eachSparingly(t, func(b bed) {
		transformsReal(b, false, []int{3, choose(b.slow(), 18, 162)}, -1)
		if !b.few() {
			for _, n := range []int{2, 9, 34} {
				transformsReal(b, false, []int{3, n}, 1)
			}
		}
		if full {
			for _, n := range []int{1, 4, 45, 1000, 1024, 8190, 8192, 16384} {
				transformsReal(b, false, []int{5, n}, 1)
			}
		}
	})
}

// With small workgroups, short rows take the ways of long ones.
func TestFFTInSeveralSteps(t *testing.T) {
	eachSparingly(t, func(b bed) {
		b.replan(func(p *job.Plan) { p.Points = 64 })
		if transforms(b, false, []int{2, 81}); !b.few() {
			transforms(b, false, []int{6 * 7 * 8, 5}, 0)
			transformsReal(b, false, []int{2, 144}, 1)
		}
		if full {
			transforms(b, false, []int{37})
			transformsReal(b, true, []int{2, 135}, 1)
			transformsReal(b, true, []int{2 * 67, 3}, 0)
			transformsReal(b, true, []int{67, 3}, 0)
		}
	})
}

func TestFFTLongerThanABinding(t *testing.T) {
	eachSparingly(t, func(b bed) {
		if b.shortBindings(); b.few() {
			return
		}
		transforms(b, false, []int{700, 8})
		transforms(b, false, []int{4900})
		if full {
			transforms(b, true, []int{90, 100}, 0, 1)
			transforms(b, true, []int{5003})
			transformsReal(b, true, []int{2, 20000}, 1)
			transformsReal(b, true, []int{64, 200}, 0)
		}
	})
}

// Single points have spectra that are known at any length, and show a root or a chirp that is out of phase.
func TestLongFFTKeepsItsPhase(t *testing.T) {
	lengths := []int{70001}
	if full {
		lengths = []int{1 << 20, 1_000_003, 3 * 5 * 7 * 11 * 13 * 64, 1 << 24}
	}
	b := onCPU(t)
	for _, n := range lengths {
		x, err := New[complex64](b.dev, n)
		b.ok(err)
		at := n - 1234
		b.ok(Fill(b.Context(), x.At(0, at), 1))
		b.ok(FFT(b.Context(), x, x))
		got, err := x.Download(b.Context())
		b.ok(err)
		b.ok(x.Close())
		for k := 0; k < n; k += 97 {
			if want := cmplx.Rect(1, -2*math.Pi*float64(int64(k)*int64(at)%int64(n))/float64(n)); cmplx.Abs(complex128(got[k])-want) > 2e-6 {
				b.Fatalf("point %d of %d is %v, want %v", k, n, got[k], want)
			}
		}
	}
}

func TestFFTAtFullSize(t *testing.T) {
	if !full {
		t.Skip("set TANDEM_LONG")
	}
	each(t, func(b bed) {
		if b.checked() {
			return
		}
		for _, shape := range [][]int{{65536, 1024}, {16384, 4096}, {65536, 1000}, {64, 1 << 20}, {4096, 4096}} {
			b.sub(fmt.Sprint(shape), func(b bed) {
				square := shape[0] == shape[1]
				if !b.large() {
					shape = []int{ceilDiv(shape[0], choose(square, 1, 64)), shape[1] / choose(square, 256, 1)}
				}
				x, y := plain(b, normal[complex64](b, product(shape)), shape...), plain[complex64](b, nil, shape...)
				axes := choose(square, []int{1, 0}, []int{1})
				b.ok(FFT(b.Context(), y.Array, x.Array, axes...))
				first := y.read(b)
				accurate(b, "FFT", first, dftAlong(numbers(x.data), shape, axes, false), pointsOf(shape, axes))
				b.ok(FFT(b.Context(), y.Array, x.Array, axes...))
				equal(b, "a second run", y.read(b), first)
			})
		}
	})
}

func TestFFTOfOverlappingAndOtherInputs(t *testing.T) {
	b := onCPU(t)
	x := plain(b, normal[complex64](b, 64), 8, 8)
	b.ok(FFT(b.Context(), x.T(), x.Array))
	got, err := x.T().Download(b.Context())
	b.ok(err)
	accurate(b, "into its transpose", got, dftAlong(numbers(x.data), x.shape, []int{1}, false), 8)

	// These are NumPy's results.
	samples, y := plain(b, []int16{1, 2, 3, 4}, 4), plain[complex64](b, nil, 4)
	b.ok(FFT(b.Context(), y.Array, samples.Array))
	equal(b, "integers", y.read(b), []complex64{10, -2 + 2i, -2, -2 - 2i})
	b.ok(RFFT(b.Context(), y.Slice(0, 0, 3), Imag(y.Array)))
	equal(b, "over its own signal", y.read(b), []complex64{0, -4i, 0, -2 - 2i})
	halves := plain[compute.Half](b, nil, 4)
	b.ok(IRFFT(b.Context(), halves.Array, y.Slice(0, 0, 3)))
	near(b, "halves", halves.read(b), []float64{0, 2, 0, -2}, 0, 0)

	for _, shape := range [][]int{{0}, {0, 4}, {4, 0}} {
		z, r := plain[complex64](b, nil, shape...), plain[float32](b, nil, shape...)
		b.ok(FFT(b.Context(), z.Array, z.Array))
		z = plain[complex64](b, nil, halved(shape, len(shape)-1)...)
		b.ok(RFFT(b.Context(), z.Array, r.Array))
		b.ok(IRFFT(b.Context(), r.Array, z.Array))
	}
}

func TestFFTRefusals(t *testing.T) {
	b := onCPU(t)
	ctx, z, other, r := b.Context(), plain[complex64](b, nil, 3, 8), plain[complex64](b, nil, 8, 3), plain[float32](b, nil, 3, 8)
	b.refused(FFT(ctx, z.Array, other.Array), compute.ErrInvalid, "array.FFT", "spectrum has the shape (3, 8)", "signal has (8, 3)")
	b.refused(IFFT(ctx, z.Array, other.Array), compute.ErrInvalid, "signal has the shape (3, 8)", "spectrum has (8, 3)")
	b.refused(FFT(ctx, z.Array, z.Array, 0, 2), compute.ErrInvalid, "(3, 8) has no axis 2")
	b.refused(FFT(ctx, z.Array, z.Array, 1, -1), compute.ErrInvalid, "twice")
	b.refused(FFT(ctx, z.At(0, 0).At(0, 0), z.At(0, 0).At(0, 0)), compute.ErrInvalid, "() has no axis")
	b.refused(FFT(ctx, z.At(0, 0).Broadcast(3, 8), z.Array), compute.ErrInvalid, "repeat")
	b.refused(FFT(ctx, z.Array, nil), compute.ErrInvalid, "signal")
	b.refused(RFFT(ctx, nil, r.Array), compute.ErrInvalid, "spectrum")
	b.refused(RFFT(ctx, z.Array, r.Array), compute.ErrInvalid, "(3, 8)", "(3, 5)")
	b.refused(RFFT(ctx, z.Slice(1, 0, 5), z.Array), compute.ErrInvalid, "complex")
	b.refused(IRFFT(ctx, r.Array, z.Array, 1, 0), compute.ErrInvalid, "(3, 8)", "(2, 8)")
	equal(b, "the spectrum", z.read(b), z.data)
	equal(b, "the signal", r.read(b), r.data)
}
