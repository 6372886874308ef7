package main

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

// tests/window looks at the example's pixels.
func TestTheGridFindsEveryNeighbour(t *testing.T) {
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		defer dev.Close()
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		f, err := newFluid(t.Context(), dev, 300)
		check(err)
		// These fill the tank, walls and corners too, and the first two coincide.
		start := make([]particle, f.particles.Len())
		for i := 1; i < len(start); i++ {
			start[i].Position = [2]float32{float32((i-1)%20*f.width) / 19, float32((i-1)/20*f.height) / 14}
		}
		check(f.particles.Write(0, start))
		for range 3 {
			check(f.step(t.Context(), [2]float32{3, 3}, 1))
		}
		sorted, err := f.sorted.Download(t.Context())
		check(err)
		densities, err := f.densities.Download(t.Context())
		check(err)
		for i, p := range sorted {
			want := -1.0 // for the particle itself
			for _, q := range sorted {
				near := max(1-math.Hypot(float64(p.Position[0]-q.Position[0]), float64(p.Position[1]-q.Position[1])), 0)
				want += near * near
			}
			if !(math.Abs(float64(densities[i][0])-want) < 1e-4) {
				t.Fatalf("the density at %v is %v, and all pairs give %v", p.Position, densities[i][0], want)
			}
		}
	})
}
