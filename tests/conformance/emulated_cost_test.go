package conformance

import (
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// quickest returns the least time of a run, over batches that go on until a GPU has raised its clocks.
func quickest(b *testing.B, dev *compute.Device, k *compute.Kernel, n int, args compute.Args) float64 {
	const runs = 4
	least := time.Hour
	for batch, began := 0, time.Now(); batch < 4 || dev.Info().Type != compute.CPU && time.Since(began) < 300*time.Millisecond; batch++ {
		start := time.Now()
		for range runs {
			check(b, k.Run(n, args))
		}
		check(b, dev.Wait(b.Context()))
		least = min(least, time.Since(start))
	}
	return least.Seconds() / runs
}

// BenchmarkLoweredReads reports the bytes a second that a kernel moves with emulated halves and bytes, over those with floats.
// Run these with -benchtime 1x.
func BenchmarkLoweredReads(b *testing.B) {
	shapes := []struct {
		name, types, body string
		lanes, each       int // of an element; the elements that an invocation reads
	}{
		{"scalar", "float float16_t int8_t", "y[i] = float(x[i]);", 1, 1},
		{"vector", "vec4 f16vec4 i8vec4", "y[i] = dot(vec4(x[i]), vec4(1, 2, 3, 4));", 4, 1},
		{"scalar-sum", "float float16_t int8_t", "float s = 0.0; [[unroll]] for (uint j = 0u; j < 32u; j++) s += float(x[(i >> 8) * 8192u + j * 256u + (i & 255u)]); y[i] = s;", 1, 32},
		{"vector-sum", "vec4 f16vec4 i8vec4", "vec4 s = vec4(0); [[unroll]] for (uint j = 0u; j < 16u; j++) s += vec4(x[(i >> 8) * 4096u + j * 256u + (i & 255u)]); y[i] = s.x + s.y + s.z + s.w;", 4, 16},
	}
	for _, selector := range backends.Selectors() {
		b.Run(selector, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			own, lowered := backends.Lowered(b, selector, ""), backends.Lowered(b, selector, allTypes)
			scalars := choice(own.Info().Type == compute.CPU, 1<<18, int(min(1<<30, own.Info().Limits.StorageBytes))/4&^0xffff)
			args := map[*compute.Device]compute.Args{}
			for _, dev := range []*compute.Device{own, lowered} {
				x := zeros[byte](b, dev, 4*scalars)
				// A GPU may compress memory that holds one value, and read it faster than it can read anything else.
				check(b, compile(b, dev, `layout(local_size_x = 256) in; writeonly buffer X { uint x[]; };
					void main() { uint h = gl_GlobalInvocationID.x * 2654435761u; x[gl_GlobalInvocationID.x] = (h ^ h >> 15) * 2246822519u & 0xbfffbfffu; }`).Run(scalars, compute.Args{"x": x}))
				args[dev] = compute.Args{"x": x, "y": zeros[float32](b, dev, scalars)}
			}
			for _, s := range shapes {
				// The type with the number i has 4 >> i bytes.
				rate := func(dev *compute.Device, i int) float64 {
					k := compile(b, dev, typesHeader+`#extension GL_EXT_control_flow_attributes : require
						layout(local_size_x = 256) in; readonly buffer X { `+strings.Fields(s.types)[i]+` x[]; }; writeonly buffer Y { float y[]; };
						void main() { uint i = gl_GlobalInvocationID.x; `+s.body+` }`)
					n := scalars / s.lanes / s.each
					return float64(scalars*4>>i+4*n) / quickest(b, dev, k, n, args[dev])
				}
				floats := rate(lowered, 0)
				b.ReportMetric(floats/1e9, s.name+"-float-GB/s")
				b.ReportMetric(rate(lowered, 1)/floats, s.name+"-f16/float")
				b.ReportMetric(rate(lowered, 2)/floats, s.name+"-int8/float")
				if own.Info().Features.Has(compute.FeatureInt8) {
					b.ReportMetric(rate(own, 2)/floats, s.name+"-native-int8/float")
				}
			}
		})
	}
}

// BenchmarkLoweredArithmetic reports the time of an emulated operation over that of the device's own. Where it
// has none, the baseline is the same operation in 32 bits.
func BenchmarkLoweredArithmetic(b *testing.B) {
	cases := []struct {
		name, glsl, narrow, step string
		feature                  compute.Features
	}{
		{"int64-multiply", "uint64_t", "uint", "x = x * x + y", compute.FeatureInt64},
		{"int64-divide", "uint64_t", "uint", "x = ~x / y + x", compute.FeatureInt64},
		{"double-add", "double", "float", "x = x + y", compute.FeatureDouble},
		{"double-multiply", "double", "float", "x = x * y", compute.FeatureDouble},
		{"double-divide", "double", "float", "x = y / x", compute.FeatureDouble},
		{"double-sqrt", "double", "float", "x = sqrt(x)", compute.FeatureDouble},
		{"half-multiply", "float16_t", "float", "x = x * y", compute.FeatureHalf},
	}
	for _, selector := range backends.Selectors() {
		b.Run(selector, func(b *testing.B) {
			b.ReportMetric(0, "ns/op")
			own, lowered := backends.Lowered(b, selector, ""), backends.Lowered(b, selector, allTypes)
			n, rounds := choice(own.Info().Type == compute.CPU, 1<<10, 1<<20), 256
			for _, c := range cases {
				seconds := func(dev *compute.Device, glsl string) float64 {
					k := compile(b, dev, typesHeader+"#define T "+glsl+`
						layout(local_size_x = 256) in; buffer B { float data[]; }; uniform int rounds;
						void main() {
							uint i = gl_GlobalInvocationID.x;
							T x = T(i % 1000u + 2u), y = T(i % 77u + 3u) / T(rounds >> 7);
							for (int j = 0; j < rounds; j++) `+c.step+`;
							data[i] = float(x);
						}`)
					return quickest(b, dev, k, n, compute.Args{"data": zeros[float32](b, dev, n), "rounds": rounds})
				}
				has := own.Info().Features.Has(c.feature)
				b.ReportMetric(seconds(lowered, c.glsl)/seconds(own, choice(has, c.glsl, c.narrow)), c.name+choice(has, "/native", "/32-bit"))
			}
		})
	}
}
