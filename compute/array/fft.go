package array

import (
	"context"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// FFT sets spectrum to the discrete Fourier transform of signal along some axes, or with no axes along the last. The others
// are a batch. Along an axis of any length n, point k is the sum of signal[j] × exp(-2πi jk / n), as in NumPy's fft and fftn.
// The two have one shape, and may be one array. signal may have any element, which is converted to a complex64.
//
// The error's root mean square is under 2⁻²⁴ × (1 + log₂ n) times the result's, where n counts the points along all the axes.
// Scratch: none for short rows with no prime factor above 13, once or twice the array's size for long ones, and several times for others.
func FFT(ctx context.Context, spectrum *Array[complex64], signal Any, axes ...int) error {
	return complexFFT(ctx, "FFT", named{"spectrum", spectrum}, named{"signal", signal}, axes, false)
}

// IFFT is the inverse of FFT, as NumPy's ifft and ifftn: the exponent is positive, and the sum is divided by n.
func IFFT(ctx context.Context, signal *Array[complex64], spectrum Any, axes ...int) error {
	return complexFFT(ctx, "IFFT", named{"signal", signal}, named{"spectrum", spectrum}, axes, true)
}

// RFFT is FFT for a real signal, as NumPy's rfft and rfftn. Along the last of the axes, where signal has
// n elements, spectrum has only the first n/2 + 1 points, since the others are their conjugates.
func RFFT(ctx context.Context, spectrum *Array[complex64], signal Any, axes ...int) error {
	j := begin(ctx, "RFFT", named{"spectrum", spectrum}, named{"signal", signal})
	if j.Recall(axes) {
		return j.End()
	}
	dst, src := writable(j, "spectrum", spectrum.erased()), erase(signal)
	j.Require(!src.kind.complex, "signal is complex; use FFT, or pass array.Real(signal)")
	if axes = halvedAxes(j, dst, src, axes); j.Err == nil && dst.len() > 0 {
		realForward(j, dst, apartFrom(j, dst, src), axes)
	}
	return j.End()
}

// IRFFT is the inverse of RFFT, as NumPy's irfft and irfftn. signal's shape tells whether n is even or odd. The
// imaginary parts that a real signal's spectrum cannot have, at 0 and for an even n at n/2, are ignored. spectrum stays as it is.
func IRFFT[T Float](ctx context.Context, signal *Array[T], spectrum *Array[complex64], axes ...int) error {
	j := begin(ctx, "IRFFT", named{"signal", signal}, named{"spectrum", spectrum})
	if j.Recall(axes) {
		return j.End()
	}
	dst, src := writable(j, "signal", signal.erased()), spectrum.erased()
	if axes = halvedAxes(j, src, dst, axes); j.Err == nil && dst.len() > 0 {
		realInverse(j, dst, apartFrom(j, dst, src), axes)
	}
	return j.End()
}

func complexFFT(ctx context.Context, name string, to, from named, axes []int, inverse bool) error {
	j := begin(ctx, name, to, from)
	if j.Recall(axes) {
		return j.End()
	}
	dst, src := writable(j, to.name, erase(to.Any)), erase(from.Any)
	j.Require(slices.Equal(dst.shape, src.shape), "%s has the shape %v, and %s has %v", to.name, tuple(dst.shape), from.name, tuple(src.shape))
	if axes = transformedAxes(j, src.shape, axes); j.Err == nil && dst.len() > 0 {
		if !same(dst, src) {
			src = apartFrom(j, dst, src)
		}
		complexAlong(j, dst, src, axes, inverse)
	}
	return j.End()
}

// transformedAxes checks a caller's axes, for which none means the last.
func transformedAxes(j *job.Job, shape, axes []int) []int {
	axes, err := axesIn(shape, choose(len(axes) == 0, []int{-1}, axes))
	j.Note(err)
	return axes
}

// halvedAxes is transformedAxes for a real signal, and checks its spectrum's shape.
func halvedAxes(j *job.Job, spectrum, signal view, axes []int) []int {
	if axes = transformedAxes(j, signal.shape, axes); j.Err == nil {
		want := halved(signal.shape, axes[len(axes)-1])
		j.Require(slices.Equal(spectrum.shape, want), "spectrum has the shape %v, and that of a real signal of shape %v along the axes %v has %v",
			tuple(spectrum.shape), tuple(signal.shape), tuple(axes), tuple(want))
	}
	return axes
}

// halved returns the shape of a real signal's spectrum.
func halved(shape []int, axis int) []int {
	shape = slices.Clone(shape)
	shape[axis] = min(shape[axis]/2+1, shape[axis])
	return shape
}

// apartFrom returns src, or a copy if dst may overlap it.
func apartFrom(j *job.Job, dst, src view) view {
	if overlap(dst, src) {
		return copied(j, src)
	}
	return src
}

// rowsAlong puts an axis last.
func (v view) rowsAlong(axis int) view { return v.permute(axesLast(v.shape, []int{axis})) }

// complexAlong is FFT or IFFT, of views that are the same or apart. The inverse is the conjugate
// of the conjugate's transform. Its signs are uniforms, so both have one kernel.
func complexAlong(j *job.Job, dst, src view, axes []int, inverse bool) {
	for _, axis := range axes {
		n := dst.shape[axis]
		sign, scale := choose[float32](inverse, -1, 1), choose(inverse, float32(1/float64(n)), 1)
		from := term{src.rowsAlong(axis), "scaled(" + asComplex(src, "x") + ", 1, flip)", compute.Args{"flip": sign}}
		to := term{dst.rowsAlong(axis), "scaled(%s, re, im)", compute.Args{"re": scale, "im": sign * scale}}
		transform{n: n, from: from, to: to}.run(j)
		src = dst
	}
}

// asComplex returns an expression for the element of a view of this name.
func asComplex(v view, name string) string {
	return choose(v.kind.complex, name, "complex(float("+name+"), 0)")
}

// realForward is RFFT. A row of even length is transformed as half as many complex numbers.
func realForward(j *job.Job, dst, src view, axes []int) {
	others, axis := axes[:len(axes)-1], axes[len(axes)-1]
	x, y := src.rowsAlong(axis), dst.rowsAlong(axis)
	n, last := src.shape[axis], src.rank()-1
	if n%2 == 1 {
		transform{n: n, from: term{x, asComplex(x, "x"), nil}, to: term{y, "%s", nil}}.run(j)
	} else {
		from := term{x.cut(last, 0, n/2, 2), "complex(float(x), float(odd))", compute.Args{"odd": x.cut(last, 1, n/2, 2)}}
		if pairs, ok := x.paired(); ok {
			from = term{pairs, "x", nil}
		}
		transform{n: n / 2, from: from, to: term{y, "%s", nil}, realIn: true}.run(j)
	}
	complexAlong(j, dst, dst, others, false)
}

// realInverse is IRFFT.
func realInverse(j *job.Job, dst, src view, axes []int) {
	others, axis := axes[:len(axes)-1], axes[len(axes)-1]
	if len(others) > 0 {
		half := scratchLike(j, kindComplex, src, src.shape)
		complexAlong(j, half, src, others, true)
		src = half
	}
	x, y := src.rowsAlong(axis), dst.rowsAlong(axis)
	n, last := dst.shape[axis], dst.rank()-1
	scale := compute.Args{"scale": float32(1 / float64(n))}
	if n%2 == 1 { // the points that are left out would double the real part of the others' sum
		from := term{x, "k == 0 ? complex(real(x), 0) : 2 * conj(x)", compute.Args{"k": positions(x.shape[last:])}}
		transform{n: n, from: from, to: term{y, "real(%s) * scale", scale}}.run(j)
		return
	}
	pairs, direct := y.paired()
	if !direct {
		y = scratch(j, kindFloat, y.shape)
		pairs, _ = y.paired()
	}
	transform{n: n / 2, from: term{x, "x", nil}, to: term{pairs, "scaled(%s, scale, -scale)", scale}, realOut: true}.run(j)
	if !direct {
		copyTo(j, dst.rowsAlong(axis), y)
	}
}

// paired returns floats as half as many complex numbers along the last axis, if they lie so.
func (v view) paired() (_ view, ok bool) {
	last := v.rank() - 1
	ok = v.kind == kindFloat && v.strides[last] == 1 && v.offset%2 == 0 && v.start()%8 == 0
	v = v.cut(last, 0, v.shape[last]/2, 2)
	for axis, stride := range v.strides {
		ok, v.strides[axis] = ok && (stride%2 == 0 || v.shape[axis] == 1), stride/2
	}
	v.offset /= 2
	return v.as(kindComplex), ok
}
