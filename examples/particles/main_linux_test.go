//go:build cgo && !egl

package main

import (
	"image"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/internal/rerun"
)

// advance is step.comp in Go, with the attractor at the centre.
func (p *particle) advance() {
	x, y := float64(p.Position[0]), float64(p.Position[1])
	pull := float32(timeStep * 0.1 / math.Pow(x*x+y*y+0.02, 1.5))
	for axis := range 2 {
		p.Velocity[axis] -= pull * p.Position[axis]
		p.Position[axis] += timeStep * p.Velocity[axis]
	}
}

func litPixels() (lit []image.Point) {
	pixels := make([]uint32, windowSize*windowSize)
	gl.ReadPixels(0, 0, windowSize, windowSize, gl.RGBA, gl.UNSIGNED_INT_8_8_8_8, gl.Ptr(pixels))
	for i, rgba := range pixels {
		if rgba>>8 != 0 {
			lit = append(lit, image.Pt(i%windowSize, i/windowSize))
		}
	}
	return lit
}

// Every particle moves by more than a pixel a frame, so a stale frame fails.
func TestEveryFrameShowsTheParticlesWhereGoPutsThem(t *testing.T) {
	if prereq.Tool(t, "xvfb-run"); !rerun.Inside(t, "xvfb-run", "-a") {
		return
	}
	runtime.LockOSThread()
	model, checked := disc(100), 0
	near := func(p particle, pixel image.Point) bool {
		const half, slack = windowSize / 2, 0.55
		return math.Abs(float64(p.Position[0]*half+half)-(float64(pixel.X)+0.5)) < slack &&
			math.Abs(float64(p.Position[1]*half+half)-(float64(pixel.Y)+0.5)) < slack
	}
	err := run(t.Context(), disc(100), func(_ *glfw.Window, drawn int) bool {
		lit := litPixels()
		for i := range model {
			model[i].advance()
			if !slices.ContainsFunc(lit, func(pixel image.Point) bool { return near(model[i], pixel) }) {
				t.Errorf("frame %d: particle %d is not drawn at %v", drawn, i, model[i].Position)
				return false
			}
		}
		if len(lit) > len(model) {
			t.Errorf("frame %d: %d pixels are lit for %d particles", drawn, len(lit), len(model))
		}
		checked++
		return drawn < 30
	})
	if err != nil || checked != 30 {
		t.Errorf("%d frames were right; error: %v", checked, err)
	}
}
