package backend_cpu_test

import (
	"math"
	"runtime"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

// ratios times plain Go, the interpreter and checked mode in turn, on one core, and
// reports the best of each as ratios. Compiled code is timed in tests/processor.
func ratios(b *testing.B, steps int, plain func(), prepare func(*compute.Device) func() error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runs := []func(){plain}
	for _, selector := range []string{"cpu:interpret", "cpu:check"} {
		dev := open(b, selector)
		launch := prepare(dev)
		runs = append(runs, func() {
			must(0, launch())
			must(0, dev.Wait(b.Context()))
		})
	}
	best := [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for b.Loop() {
		for i, run := range runs {
			start := time.Now()
			run()
			best[i] = min(best[i], float64(time.Since(start)))
		}
	}
	b.ReportMetric(best[1]/float64(steps), "ns/step")
	b.ReportMetric(best[1]/best[0], "interpret/go")
	b.ReportMetric(best[2]/best[1], "check/interpret")
}

func ones(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = 1
	}
	return values
}

func BenchmarkSaxpy(b *testing.B) {
	const n = 1 << 16
	x, y := ones(n), ones(n)
	ratios(b, n, func() {
		for i := range y {
			y[i] += 2 * x[i]
		}
	}, func(dev *compute.Device) func() error {
		k := must(dev.Compile(b.Context(), `#version 450
			layout(local_size_x = 256) in;
			readonly buffer X { float x[]; };
			buffer Y { float y[]; };
			uniform float a;
			void main() {
				uint i = gl_GlobalInvocationID.x;
				if (i < y.length()) y[i] = a * x[i] + y[i];
			}`))
		call := must(k.Bind(compute.Args{"x": must(compute.Upload(dev, x)), "y": must(compute.Upload(dev, y)), "a": 2}))
		return func() error { return call.Run(n) }
	})
}

func BenchmarkTiledProduct(b *testing.B) {
	const n = 64
	left, right, product := ones(n*n), ones(n*n), ones(n*n)
	ratios(b, n*n*n, func() {
		for row := range n {
			for col := range n {
				var sum float32
				for k := range n {
					sum += left[row*n+k] * right[k*n+col]
				}
				product[row*n+col] = sum
			}
		}
	}, func(dev *compute.Device) func() error {
		k := must(dev.Compile(b.Context(), `#version 450
			layout(local_size_x = 16, local_size_y = 16) in;
			readonly buffer A { float a[]; };
			readonly buffer B { float b[]; };
			writeonly buffer C { float c[]; };
			uniform uint n;
			shared float tileA[16][16], tileB[16][16];
			void main() {
				uvec2 at = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
				float sum = 0;
				for (uint start = 0; start < n; start += 16) {
					tileA[own.y][own.x] = a[at.y * n + start + own.x];
					tileB[own.y][own.x] = b[(start + own.y) * n + at.x];
					barrier();
					for (int k = 0; k < 16; k++) sum += tileA[own.y][k] * tileB[k][own.x];
					barrier();
				}
				c[at.y * n + at.x] = sum;
			}`))
		call := must(k.Bind(compute.Args{
			"a": must(compute.Upload(dev, left)), "b": must(compute.Upload(dev, right)), "c": must(compute.Upload(dev, product)), "n": n,
		}))
		return func() error { return call.Run2D(n, n) }
	})
}

// BenchmarkFunctions calls little but functions whose arguments checked mode tests.
func BenchmarkFunctions(b *testing.B) {
	const n = 1 << 16
	x, y := ones(n), make([]int32, n)
	ratios(b, n, func() {
		for i, v := range x {
			v := float64(v)
			y[i] = int32(min(max(math.Sqrt(v)+math.Log(v+1)+math.Pow(v+1, 2.2), 0), v+9))
		}
	}, func(dev *compute.Device) func() error {
		k := must(dev.Compile(b.Context(), `#version 450
			layout(local_size_x = 256) in;
			readonly buffer X { float x[]; };
			buffer Y { int y[]; };
			void main() {
				float v = x[gl_GlobalInvocationID.x];
				y[gl_GlobalInvocationID.x] = int(clamp(sqrt(v) + log(v + 1) + pow(v + 1, 2.2), 0, v + 9));
			}`))
		call := must(k.Bind(compute.Args{"x": must(compute.Upload(dev, x)), "y": must(compute.Upload(dev, y))}))
		return func() error { return call.Run(n) }
	})
}
