package array

import (
	"cmp"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

// BenchmarkMatrixByVectors times a matrix of each element in turn, on the device that TANDEM_DEVICE
// selects. It reports the best times over that of float32; at the speed of memory they are 0.5 and 0.25.
func BenchmarkMatrixByVectors(b *testing.B) {
	dev := computetest.Open(b)
	rows, cols := choose(dev.Info().Type == compute.CPU, 1<<13, 1<<17), 1024
	matrices := []Any{ones[float32](b, dev, rows, cols), ones[compute.Half](b, dev, rows, cols), ones[int8](b, dev, rows, cols)}
	for _, vectors := range []int{1, 4} {
		b.Run(fmt.Sprint(vectors), func(b *testing.B) {
			x, y := ones[float32](b, dev, vectors, cols), ones[float32](b, dev, vectors, rows)
			best := []float64{math.Inf(1), math.Inf(1), math.Inf(1)}
			for b.Loop() {
				for i, a := range matrices {
					start := time.Now()
					if err := cmp.Or(MatMul(b.Context(), y.T(), a, x.T()), dev.Wait(b.Context())); err != nil {
						b.Fatal(err)
					}
					best[i] = min(best[i], float64(time.Since(start)))
				}
			}
			b.ReportMetric(best[0], "ns/op")
			b.ReportMetric(best[1]/best[0], "half/float")
			b.ReportMetric(best[2]/best[0], "int8/float")
		})
	}
}

func ones[T Element](b *testing.B, dev *compute.Device, shape ...int) *Array[T] {
	a, err := New[T](dev, shape...)
	if err = cmp.Or(err, Fill(b.Context(), a, elementOf[T](1))); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = a.Close() })
	return a
}
