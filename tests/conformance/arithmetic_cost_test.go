//go:build !js

package conformance

import (
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// BenchmarkArithmeticRules reports the time of a loop that does little but one operation,
// over its time with the passes for arithmetic switched off.
func BenchmarkArithmeticRules(b *testing.B) {
	const off = "-integers,-identities,-precise,-formulas,-domains,-conversions,-comparisons,-hide-comparands,-finite-functions,-fuse,-hide-results"
	const n = 1 << 20
	cases := []struct{ name, step, plain string }{
		{name: "pow2", step: "x = pow(x, 2.0) * 0.25 + y;"},
		{name: "pow", step: "x = pow(x, y) * 0.25 + y;"},
		{name: "sin", step: "x = sin(x) + y;"},
		{name: "tanh", step: "x = tanh(x) + y;"},
		{name: "mix", step: "x = mix(y, 0.25, x);"},
		{name: "mod", step: "x = mod(x * 9.0, y);", plain: "x *= 9.0; x -= y * floor(x / y);"},
		{name: "less", step: "x = x < y ? x * 1.5 : x - 0.25;"},
		{name: "escape", step: "float t = x * x - y * y + 0.25; y = 2.0 * x * y + 0.1; x = t; if (x * x + y * y > 1e9) break;"},
		{name: "int", step: "x = float(int(x * 7.0) & 7) + y;"},
		{name: "quotient", step: "k = 1000000 / k + i;"},
		{name: "constant-quotient", step: "k = k / 7 + i;"},
		{name: "precise", step: "precise float e = (x + y) * 0.5 - 0.125; x = e;", plain: "x = (x + y) * 0.5 - 0.125;"},
	}
	for _, selector := range backends.Selectors() {
		for _, c := range cases {
			b.Run(selector+"/"+c.name, func(b *testing.B) {
				dev := backends.Shared(b, selector)
				data := upload(b, dev, sequence(n, func(i int) float32 { return 0.3 + float32(i%97)/200 }))
				kernel := func(step string) *compute.Kernel {
					return compile(b, dev, `layout(local_size_x = 64) in; readonly buffer In { float data[]; }; buffer Out { float sums[]; }; uniform int rounds;
						void main() {
							float x = data[gl_GlobalInvocationID.x], y = x; int k = floatBitsToInt(x) & 255 | 1;
							for (int i = 1; i < rounds; i++) { `+step+` }
							sums[gl_GlobalInvocationID.x] = x + float(k);
						}`)
				}
				args := compute.Args{"data": data, "sums": zeros[float32](b, dev, n), "rounds": 2000}
				timed := func(k *compute.Kernel) time.Duration {
					start := time.Now()
					check(b, k.Run(n, args))
					check(b, dev.Wait(b.Context()))
					return time.Since(start)
				}
				ruled := kernel(c.step)
				with := timed(ruled)
				b.Setenv("TANDEM_PASSES", off)
				if c.plain == "" {
					c.plain = c.step + ";" // another text, or the first kernel would serve
				}
				plain := kernel(c.plain)
				without := timed(plain)
				for b.Loop() {
					with, without = min(with, timed(ruled)), min(without, timed(plain))
				}
				b.ReportMetric(float64(with)/float64(without), "×plain")
			})
		}
	}
}
