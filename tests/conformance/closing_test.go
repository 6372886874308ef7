package conformance

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// BenchmarkClosing closes many things that have been in a run, and then four times as
// many. It reports how much longer each one then takes: 1 is linear, and 4 quadratic.
func BenchmarkClosing(b *testing.B) {
	const source = `#version 450
		layout(local_size_x = 1) in; buffer B { uint v[]; }; layout(r32ui) writeonly uniform uimage2D im;
		void main() { v[0] = %du; imageStore(im, ivec2(0), uvec4(1)); }`
	for _, selector := range backends.Selectors() {
		for kind, count := range map[string]int{"buffers": 5000, "images": 2000, "kernels": 150} {
			b.Run(selector+"/"+kind, func(b *testing.B) {
				dev := backends.Open(b, selector)
				closeMany := func(n int) time.Duration {
					var k *compute.Kernel
					var v *compute.Buffer[uint32]
					var im *compute.Image
					var made []io.Closer
					for i := range n {
						if i == 0 || kind == "kernels" {
							k = must(dev.Compile(b.Context(), fmt.Sprintf(source, n+i)))
							made = append(made, k)
						}
						if i == 0 || kind == "buffers" {
							v = must(compute.Alloc[uint32](dev, 1))
							made = append(made, v)
						}
						if i == 0 || kind == "images" {
							im = must(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32UI, Width: 1}))
							made = append(made, im)
						}
						check(b, k.Run(1, compute.Args{"v": v, "im": im}))
					}
					check(b, dev.Wait(b.Context()))
					start := time.Now()
					for _, c := range made {
						check(b, c.Close())
					}
					check(b, dev.Wait(b.Context()))
					check(b, dev.Wait(b.Context())) // the driver frees them before the next work
					return time.Since(start) / time.Duration(n)
				}
				few, many := time.Hour, time.Hour
				for b.Loop() {
					few, many = min(few, closeMany(count)), min(many, closeMany(4*count))
				}
				b.ReportMetric(float64(many), "ns/op")
				b.ReportMetric(float64(many)/float64(few), "×each")
			})
		}
	}
}
