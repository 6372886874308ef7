package bench

import (
	"errors"
	"fmt"
	"math"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
)

// arrayShapes lists the rows of package array.
func arrayShapes() []shaped {
	rows, fewRows := []int{16384, 4096}, []int{16, 256}
	return []shaped{
		{"array", "softmax", rows, fewRows, buildSoftmax},
		{"array", "layer norm", rows, fewRows, buildLayerNorm},
		{"array", "sum of rows", rows, fewRows, buildSumAlong(1)},
		{"array", "sum of columns", rows, fewRows, buildSumAlong(0)},
		{"array", "products", []int{256, 256, 256, 256}, []int{4, 16, 16, 16}, buildProducts},
		{"array", "fft", []int{65536, 1024}, []int{8, 64}, buildFFT(1)},
		{"array", "fft", []int{16384, 4096}, []int{4, 256}, buildFFT(1)},
		{"array", "fft", []int{65536, 1000}, []int{8, 100}, buildFFT(1)},
		{"array", "fft", []int{64, 1 << 20}, []int{2, 4096}, buildFFT(1)},
		{"array", "2-d fft", []int{4096, 4096}, []int{64, 64}, buildFFT(0, 1)},
	}
}

// viewed returns the floats of p as an array of Ts.
func viewed[T array.Element](r *rig, p *paired[float32], shape ...int) *array.Array[T] {
	if r.err != nil {
		return nil
	}
	buffer, err := compute.Reinterpret[T](p.Buffer)
	a, viewErr := array.From(buffer, shape...)
	r.err = errors.Join(err, viewErr)
	return a
}

// byRow returns the check of an operation whose result for a row of x is what plain gives.
func byRow(x, y *paired[float32], n int, absolute float64, plain func(row []float64)) func() error {
	return func() error {
		row := make([]float64, n)
		for start := 0; start < len(x.host); start += n {
			for i := range row {
				row[i] = float64(x.host[start+i])
			}
			plain(row)
			for i, want := range row {
				if got := y.got[start+i]; !(math.Abs(float64(got)-want) <= 2e-5*math.Abs(want)+absolute) {
					return fmt.Errorf("%w: element %d is %v, not %v", errWrong, start+i, got, want)
				}
			}
		}
		return nil
	}
}

func buildSoftmax(r *rig, shape []int) task {
	x, y := input[float32](r, shape[0]*shape[1]), output[float32](r, shape[0]*shape[1])
	from, to := viewed[float32](r, x, shape...), viewed[float32](r, y, shape...)
	return task{
		onDevice: func() error { return array.Softmax(r.ctx, to, from, 1) },
		verify: byRow(x, y, shape[1], 0, func(row []float64) {
			sum := 0.0
			for i, v := range row {
				row[i] = math.Exp(v)
				sum += row[i]
			}
			for i := range row {
				row[i] /= sum
			}
		}),
	}
}

func buildLayerNorm(r *rig, shape []int) task {
	const epsilon = 1e-5
	n := shape[1]
	x, y, gain, bias := input[float32](r, shape[0]*n), output[float32](r, shape[0]*n), input[float32](r, n), input[float32](r, n)
	from, to := viewed[float32](r, x, shape...), viewed[float32](r, y, shape...)
	norm := array.Norm{Gain: viewed[float32](r, gain, n), Bias: viewed[float32](r, bias, n), Epsilon: epsilon}
	return task{
		onDevice: func() error { return array.LayerNorm(r.ctx, to, from, norm, 1) },
		verify: byRow(x, y, n, 1e-5, func(row []float64) {
			var mean, squares float64
			for _, v := range row {
				mean, squares = mean+v/float64(n), squares+v*v/float64(n)
			}
			scale := 1 / math.Sqrt(squares-mean*mean+epsilon)
			for i, v := range row {
				row[i] = (v-mean)*scale*float64(gain.host[i]) + float64(bias.host[i])
			}
		}),
	}
}

func buildSumAlong(axis int) func(*rig, []int) task {
	return func(r *rig, shape []int) task {
		n := shape[1-axis]
		x, sums := input[float32](r, shape[0]*shape[1]), output[float32](r, n)
		from, to := viewed[float32](r, x, shape...), viewed[float32](r, sums, n)
		return task{
			onDevice: func() error { return array.Sum(r.ctx, to, from, axis) },
			verify: func() error {
				got, want := make([]float64, n), make([]float64, n)
				for i, v := range x.host {
					want[[2]int{i % n, i / shape[1]}[axis]] += float64(v)
				}
				for i, v := range sums.got {
					got[i] = float64(v)
				}
				return near(got, want)
			},
		}
	}
}

func buildProducts(r *rig, shape []int) task {
	batch, m, n, k := shape[0], shape[1], shape[2], shape[3]
	a, b, c := input[float32](r, batch*m*k), input[float32](r, batch*k*n), output[float32](r, batch*m*n)
	left, right, result := viewed[float32](r, a, batch, m, k), viewed[float32](r, b, batch, k, n), viewed[float32](r, c, batch, m, n)
	return task{
		onDevice: func() error { return array.MatMul(r.ctx, result, left, right) }, learns: true,
		verify: func() (err error) {
			for i := 0; i < batch && err == nil; i++ {
				err = r.isProduct(c.got[i*m*n:][:m*n], a.host[i*m*k:][:m*k], b.host[i*k*n:][:k*n], n, rounding)
			}
			return err
		},
	}
}
