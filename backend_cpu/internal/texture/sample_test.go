package texture

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// numbered returns an image whose texels hold 1000 × level + 100 × z + 10 × y + x.
func numbered(dim tree.Dim, size [3]int, levels int) *Image {
	m := New(driver.ImageDesc{Dim: dim, Format: "r32f", Size: size, Levels: levels})
	for n := range levels {
		l := m.Level(n)
		for i := range l.Size[0] * l.Size[1] * l.Size[2] {
			at := [3]int{i % l.Size[0], i / l.Size[0] % l.Size[1], i / l.Size[0] / l.Size[1]}
			l.Store(at, texel.Floats(float32(1000*n+100*at[2]+10*at[1]+at[0]), 0, 0, 0))
		}
	}
	return m
}

func TestSample(t *testing.T) {
	flat, cube := numbered(tree.Dim2D, [3]int{4, 4, 1}, 3), numbered(tree.DimCube, [3]int{2, 2, 6}, 1)
	wrapping := func(mode driver.Wrap) driver.Sampler {
		return driver.Sampler{Wrap: [3]driver.Wrap{mode, mode}, Border: [4]float32{-7}}
	}
	linear := driver.Sampler{Filter: driver.Linear, MipFilter: driver.Linear}
	for name, c := range map[string]struct {
		image     *Image
		sampler   driver.Sampler
		point     [3]float32
		lod, want float32
	}{
		"clamp":          {flat, wrapping(driver.ClampToEdge), [3]float32{1.3, -0.3}, 0, 3},
		"repeat":         {flat, wrapping(driver.Repeat), [3]float32{1.3, -0.3}, 0, 21},
		"mirror":         {flat, wrapping(driver.MirroredRepeat), [3]float32{1.3, -0.3}, 0, 12},
		"border":         {flat, wrapping(driver.ClampToBorder), [3]float32{1.3, 0.5}, 0, -7},
		"not a number":   {flat, linear, [3]float32{float32(math.NaN()), float32(math.Inf(1))}, float32(math.NaN()), 30},
		"bilinear":       {flat, linear, [3]float32{0.4375, 0.5}, 0, 16.25},
		"between levels": {flat, linear, [3]float32{0.5, 0.5}, 1.5, (1005.5 + 2000) / 2},
		"nearest level":  {flat, driver.Sampler{}, [3]float32{}, 1.5, 1000},
		"volume":         {numbered(tree.Dim3D, [3]int{2, 2, 2}, 1), linear, [3]float32{0.5, 0.5, 0.5}, 0, 55.5},
		"face -y":        {cube, driver.Sampler{}, [3]float32{0.5, -1, 0.5}, 0, 301},
		"cube edge":      {cube, linear, [3]float32{1, 0.5, 1}, 0, (401 + 0) / 2.0},
		"cube corner":    {cube, linear, [3]float32{1, 1, 1}, 0, (401 + 0 + 211) / 3.0},
	} {
		k := Lookup{Image: c.image, Sampler: &c.sampler, Point: c.point}
		if got := k.Sample(c.lod).Float(0); !(math.Abs(float64(got-c.want)) < 1e-3) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestGatherAndGradients(t *testing.T) {
	k := Lookup{Image: numbered(tree.Dim2D, [3]int{8, 8, 1}, 1), Sampler: &driver.Sampler{}, Point: [3]float32{0.25, 0.5}}
	if got, want := k.Gather(0), texel.Floats(41, 42, 32, 31); got != want {
		t.Errorf("gathered %x, want %x", got, want)
	}
	if got := k.LevelOfDetail([3]float32{0.125}, [3]float32{0, 0.5}); got != 2 {
		t.Errorf("a gradient of four texels calls for level %v, want 2", got)
	}
}
