package compute_test

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// Each half has the value that IEEE 754 gives its fields, and each float goes to the nearer of its two halves.
func TestEveryHalf(t *testing.T) {
	value := func(bits int) float32 {
		if bits < 1024 {
			return float32(math.Ldexp(float64(bits), -24))
		}
		return float32(math.Ldexp(float64(1024+bits%1024), bits/1024-25))
	}
	for bits := range 0x7c00 {
		h, x, tie := compute.Half(bits), value(bits), (value(bits)+value(bits+1))/2
		if h.Float32() != x || math.Float32bits((h|0x8000).Float32()) != math.Float32bits(x)|1<<31 {
			t.Fatalf("%#x is %v, want %v", bits, h, x)
		}
		for x, want := range map[float32]compute.Half{x: h, math.Nextafter32(tie, 0): h, tie: h + h&1, math.Nextafter32(tie, 1e9): h + 1, -tie: h + h&1 | 0x8000} {
			if got := compute.ToHalf(x); got != want {
				t.Fatalf("%v becomes %#x, want %#x", x, uint16(got), uint16(want))
			}
		}
	}
	halves, back := make([]compute.Half, 6), make([]float32, 4)
	if n := compute.ToHalves(halves, []float32{1e30, float32(math.Inf(-1)), float32(math.NaN()), 1e-40, 1.5}); n != 5 || halves[4].String() != "1.5" {
		t.Errorf("%d became %v", n, halves)
	}
	if n := compute.FromHalves(back, halves); n != 4 || back[0] != float32(math.Inf(1)) || back[1] != -back[0] || !math.IsNaN(float64(back[2])) || back[3] != 0 {
		t.Errorf("%d became %v", n, back)
	}
}

func BenchmarkHalves(b *testing.B) {
	floats, halves := make([]float32, 1<<16), make([]compute.Half, 1<<16)
	for i := range floats {
		floats[i] = float32(math.Sin(float64(i)))
	}
	b.Run("to", func(b *testing.B) {
		for b.SetBytes(4 << 16); b.Loop(); {
			compute.ToHalves(halves, floats)
		}
	})
	b.Run("from", func(b *testing.B) {
		for b.SetBytes(4 << 16); b.Loop(); {
			compute.FromHalves(floats, halves)
		}
	})
}
