package array

import (
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/tandem-gpu/tandem/compute"
)

// BenchmarkFFT times rows on the best device beside gonum's FFT, which has doubles and one core. It reports the best run, against gonum's best row.
func BenchmarkFFT(b *testing.B) {
	dev, err := compute.Open(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	defer dev.Close()
	for _, c := range []struct {
		rows, n int
		real    bool
	}{{4096, 64, false}, {256, 1024, false}, {256, 1000, false}, {64, 4096, false}, {1, 1 << 16, false}, {32, 1009, false}, {256, 1024, true}} {
		b.Run(fmt.Sprintf("%s/%dx%d", choose(c.real, "RFFT", "FFT"), c.rows, c.n), func(b *testing.B) {
			ok := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			x, err := New[complex64](dev, c.rows, c.n)
			ok(err)
			defer x.Close()
			samples, err := New[float32](dev, c.rows, c.n)
			ok(err)
			defer samples.Close()
			y, err := New[complex64](dev, c.rows, choose(c.real, c.n/2+1, c.n))
			ok(err)
			defer y.Close()
			points, reals, spectra := make([]complex128, x.Len()), make([]float64, x.Len()), make([]complex128, y.Len())
			complexPlan, realPlan := fourier.NewCmplxFFT(c.n), fourier.NewFFT(c.n)
			ours, theirs := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
			for b.Loop() {
				start := time.Now()
				ok(choose(c.real, RFFT, FFT)(b.Context(), y, choose[Any](c.real, samples, x)))
				ok(dev.Wait(b.Context()))
				ours = min(ours, time.Since(start))
				for row := range c.rows {
					if start = time.Now(); c.real {
						realPlan.Coefficients(spectra[row*(c.n/2+1):][:c.n/2+1], reals[row*c.n:][:c.n])
					} else {
						complexPlan.Coefficients(spectra[row*c.n:][:c.n], points[row*c.n:][:c.n])
					}
					theirs = min(theirs, time.Since(start)*time.Duration(c.rows))
				}
			}
			b.ReportMetric(float64(ours), "ns/op")
			b.ReportMetric(float64(ours)/float64(x.Len()), "ns/point")
			b.ReportMetric(float64(theirs)/float64(ours), "x-gonum")
		})
	}
}
