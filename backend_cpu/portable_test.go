package backend_cpu_test

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

const samplesHead = `#version 450
	readonly buffer X { float x[]; };
	buffer Y { float y[]; };
`

// samples read x and write y, each of sampleSide² floats, with an invocation for each of so many.
var samples = []struct {
	name    string
	columns int
	rows    int
	source  string
}{
	{"saxpy", sampleSide * sampleSide, 1, `layout(local_size_x = 256) in;
		void main() {
			uint i = gl_GlobalInvocationID.x;
			if (i < y.length()) y[i] = 2.5 * x[i] + y[i];
		}`},
	{"product", sampleSide, sampleSide, `layout(local_size_x = 16, local_size_y = 16) in;
		shared float a[16][16], b[16][16];
		void main() {
			uvec2 at = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
			uint n = 16 * gl_NumWorkGroups.x;
			float sum = 0;
			for (uint start = 0; start < n; start += 16) {
				a[own.y][own.x] = x[at.y * n + start + own.x];
				b[own.y][own.x] = x[(start + own.y) * n + at.x];
				barrier();
				for (int k = 0; k < 16; k++) sum += a[own.y][k] * b[k][own.x];
				barrier();
			}
			y[at.y * n + at.x] = sum;
		}`},
	{"nbody", 256, 1, `layout(local_size_x = 64) in;
		vec3 body(uint i) { return vec3(x[3 * i], x[3 * i + 1], x[3 * i + 2]); }
		void main() {
			uint i = gl_GlobalInvocationID.x;
			vec3 own = body(i), pull = vec3(0);
			for (uint j = 0; j < 64 * gl_NumWorkGroups.x; j++) {
				vec3 d = body(j) - own;
				float near = inversesqrt(dot(d, d) + 0.01);
				pull += d * (near * near * near);
			}
			for (int axis = 0; axis < 3; axis++) y[3 * i + axis] = pull[axis];
		}`},
	{"mandelbrot", sampleSide, sampleSide, `layout(local_size_x = 8, local_size_y = 8) in;
		void main() {
			uvec2 at = gl_GlobalInvocationID.xy;
			uint side = 8 * gl_NumWorkGroups.x, n = 0;
			vec2 c = vec2(at) / float(side) * 3 - vec2(2, 1.5), z = vec2(0);
			for (; n < 100 && dot(z, z) <= 4; n++) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
			y[at.y * side + at.x] = float(n);
		}`},
	// Lanes that have finished idle until the last has, whereas the interpreter drops them.
	{"straggler", 1024, 1, `layout(local_size_x = 256) in;
		void main() {
			uint i = gl_GlobalInvocationID.x;
			float sum = 0;
			for (uint j = 0; j < (i % 32 == 0 ? 1000 : 1); j++) sum = sum * 0.5 + x[i + j];
			y[i] = sum;
		}`},
	{"serial", 1, 1, `layout(local_size_x = 1) in;
		void main() {
			float sum = 0;
			for (uint i = 0; i < x.length(); i++) y[i] = sum += x[i];
		}`},
}

const sampleSide = 128

// prepareSample returns what runs one on a device, and its y.
func prepareSample(tb testing.TB, dev *compute.Device, n int) (run func(), y *compute.Buffer[float32]) {
	x, s := make([]float32, sampleSide*sampleSide), samples[n]
	for i := range x {
		x[i] = float32(math.Sin(float64(i)))
	}
	y = must(compute.Upload(dev, x))
	call := must(must(dev.Compile(tb.Context(), samplesHead+s.source)).Bind(compute.Args{"x": must(compute.Upload(dev, x)), "y": y}))
	return func() {
		must(0, call.Run2D(s.columns, s.rows))
		must(0, dev.Wait(tb.Context()))
	}, y
}

func TestEveryModeGivesTheInterpretersBits(t *testing.T) {
	for n, s := range samples {
		var want []float32
		for _, selector := range []string{"cpu:interpret", "cpu:portable", "cpu"} {
			run, y := prepareSample(t, open(t, selector), n)
			run()
			if got := must(y.Download(t.Context())); want == nil {
				want = got
			} else if !slices.Equal(got, want) {
				t.Errorf("%s differs on %s", s.name, selector)
			}
		}
	}
}

// BenchmarkPortable times cpu:interpret and cpu:portable in turn, on one core, and reports the ratio of the best of each.
func BenchmarkPortable(b *testing.B) {
	for n, s := range samples {
		b.Run(s.name, func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			interpret, _ := prepareSample(b, open(b, "cpu:interpret"), n)
			portable, _ := prepareSample(b, open(b, "cpu:portable"), n)
			best := [2]float64{math.Inf(1), math.Inf(1)}
			for b.Loop() {
				for i, run := range []func(){interpret, portable} {
					start := time.Now()
					run()
					best[i] = min(best[i], float64(time.Since(start)))
				}
			}
			b.ReportMetric(best[1]/float64(s.columns*s.rows), "ns/invocation")
			b.ReportMetric(best[0]/best[1], "interpret/portable")
		})
	}
}
