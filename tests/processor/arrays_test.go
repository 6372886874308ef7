package processor

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

type matrix = *array.Array[float32]

// An arrayWork is an operation of package array on a matrix x, and the same in plain Go.
type arrayWork struct {
	name       string
	rows, cols int
	shape      []int // of the result
	plain      func(dst, x []float32, cols int)
	call       func(ctx context.Context, dst, x matrix) error
}

func (w arrayWork) ready(t testing.TB, devices ...*compute.Device) []func() {
	random, data, size := rand.New(rand.NewPCG(1, 2)), make([]float32, w.rows*w.cols), 1
	for i := range data {
		data[i] = random.Float32()
	}
	for _, length := range w.shape {
		size *= length
	}
	want := make([]float32, size)
	runs := []func(){func() { w.plain(want, data, w.cols) }}
	runs[0]()
	for _, dev := range devices {
		x, dst := must(array.Upload(dev, data, w.rows, w.cols)), must(array.New[float32](dev, w.shape...))
		run := func() {
			must(0, w.call(t.Context(), dst, x))
			must(0, dev.Wait(t.Context()))
		}
		run()
		if err := computetest.Diff(must(dst.Download(t.Context())), want, computetest.Tolerance{Absolute: 1e-4, Relative: 1e-3}); err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	return runs
}

func total(x []float32) (sum float32) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// byRows calls f with each row of x, and its share of dst.
func byRows(f func(dst, row []float32)) func(dst, x []float32, cols int) {
	return func(dst, x []float32, cols int) {
		rows := len(x) / cols
		width := len(dst) / rows
		for i := range rows {
			f(dst[i*width:][:width], x[i*cols:][:cols])
		}
	}
}

func arrayWorks(rows, cols int) []arrayWork {
	whole := []int{rows, cols}
	return []arrayWork{
		{"bias", rows, cols, whole, func(dst, x []float32, cols int) {
			byRows(func(dst, row []float32) {
				for i, v := range row {
					dst[i] = max(v-x[i], 0)
				}
			})(dst, x, cols)
		}, func(ctx context.Context, dst, x matrix) error {
			return array.Map(ctx, dst, "max(x - bias, 0)", compute.Args{"x": x, "bias": x.At(0, 0)})
		}},
		{"transpose", rows, cols, []int{cols, rows}, func(dst, x []float32, cols int) {
			for row := range rows {
				for col := range cols {
					dst[col*rows+row] = x[row*cols+col]
				}
			}
		}, func(ctx context.Context, dst, x matrix) error { return array.Copy(ctx, dst, x.T()) }},
		{"rowSums", rows, cols, []int{rows}, byRows(func(dst, row []float32) { dst[0] = total(row) }),
			func(ctx context.Context, dst, x matrix) error { return array.Sum(ctx, dst, x, 1) }},
		{"columnSums", rows, cols, []int{cols}, func(dst, x []float32, cols int) {
			clear(dst)
			for row := range slices.Chunk(x, cols) {
				for i, v := range row {
					dst[i] += v
				}
			}
		}, func(ctx context.Context, dst, x matrix) error { return array.Sum(ctx, dst, x, 0) }},
		{"softmax", rows, cols, whole, byRows(func(dst, row []float32) {
			top := slices.Max(row)
			for i, v := range row {
				dst[i] = float32(math.Exp(float64(v - top)))
			}
			scale := 1 / total(dst)
			for i := range dst {
				dst[i] *= scale
			}
		}), func(ctx context.Context, dst, x matrix) error { return array.Softmax(ctx, dst, x) }},
		{"layerNorm", rows, cols, whole, byRows(func(dst, row []float32) {
			mean, squares := total(row)/float32(len(row)), float32(0)
			for _, v := range row {
				squares += (v - mean) * (v - mean)
			}
			scale := float32(1 / math.Sqrt(float64(squares)/float64(len(row))+1e-5))
			for i, v := range row {
				dst[i] = (v - mean) * scale
			}
		}), func(ctx context.Context, dst, x matrix) error { return array.LayerNorm(ctx, dst, x, array.Norm{}) }},
	}
}

// BenchmarkArrays has a million floats as long rows, short rows and a few columns.
func BenchmarkArrays(b *testing.B) {
	devices := rivals(b)
	for _, cols := range []int{2048, 100, 3} {
		for _, w := range arrayWorks(1<<20/cols, cols) {
			b.Run(fmt.Sprint(w.name, "/", cols), func(b *testing.B) { oneCore(b, w.ready, devices) })
		}
	}
}
