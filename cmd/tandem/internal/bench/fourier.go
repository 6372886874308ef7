package bench

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/tandem-gpu/tandem/compute/array"
)

// buildFFT transforms the last of two axes, or both.
func buildFFT(axes ...int) func(*rig, []int) task {
	return func(r *rig, shape []int) task {
		x, y := input[float32](r, 2*shape[0]*shape[1]), output[float32](r, 2*shape[0]*shape[1])
		signal, spectrum := viewed[complex64](r, x, shape...), viewed[complex64](r, y, shape...)
		return task{
			onDevice: func() error { return array.FFT(r.ctx, spectrum, signal, axes...) },
			verify:   func() error { return isSpectrum(y.got, x.host, shape[0], shape[1], len(axes) == 2) },
		}
	}
}

// wave returns n points of a wave, and its Fourier transform, which is a geometric series. Its frequency
// lies between the transform's, so that every point of a signal counts.
func wave(n int) (points, transform []complex128) {
	step := 2 * math.Pi * (float64(n/3) + 0.4) / float64(n)
	for j := range n {
		points = append(points, cmplx.Rect(1, step*float64(j)))
		transform = append(transform, (1-cmplx.Rect(1, step*float64(n)))/(1-cmplx.Rect(1, step-2*math.Pi*float64(j)/float64(n))))
	}
	return points, transform
}

// isSpectrum is Freivalds's check for the Fourier matrix F, which is symmetric: v·(Fx) is (Fv)·x. The numbers
// are pairs of floats. Each row is a transform of its own, unless both axes are transformed.
func isSpectrum(spectrum, signal []float32, rows, n int, both bool) error {
	dot := func(pairs []float32, v []complex128) (sum complex128) {
		for i, weight := range v {
			sum += weight * complex(float64(pairs[2*i]), float64(pairs[2*i+1]))
		}
		return sum
	}
	v, transformed := wave(n)
	differences, points := make([]complex128, rows), n
	down, transformedDown := slices.Repeat([]complex128{1}, rows), slices.Repeat([]complex128{1}, rows)
	if both {
		down, transformedDown = wave(rows)
		differences, points = differences[:1], rows*n
	}
	for row := range rows {
		differences[row%len(differences)] += down[row]*dot(spectrum[2*n*row:], v) - transformedDown[row]*dot(signal[2*n*row:], transformed)
	}
	// A spectrum's norm is under the count of its points, and rounding adds about a millionth of that.
	if i := slices.IndexFunc(differences, func(d complex128) bool { return !(cmplx.Abs(d) < 1e-5*float64(points)) }); i >= 0 {
		return fmt.Errorf("%w: transform %d is out by %.3g in a weighted sum", errWrong, i, cmplx.Abs(differences[i]))
	}
	return nil
}
