//go:build cgo && !egl

package main

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/internal/rerun"
	"github.com/tandem-gpu/tandem/window"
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

// litPixels counts rows from the bottom, as the particles do.
func litPixels(t *testing.T, win *window.Window) (lit []image.Point) {
	picture, err := win.Picture(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i := range windowSize * windowSize {
		if c := picture.RGBAAt(i%windowSize, windowSize-1-i/windowSize); c.R|c.G|c.B != 0 {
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
	model, checked := disc(100), 0
	near := func(p particle, pixel image.Point) bool {
		const half, slack = windowSize / 2, 0.55
		return math.Abs(float64(p.Position[0]*half+half)-(float64(pixel.X)+0.5)) < slack &&
			math.Abs(float64(p.Position[1]*half+half)-(float64(pixel.Y)+0.5)) < slack
	}
	err := run(t.Context(), disc(100), func(win *window.Window, drawn int) bool {
		lit := litPixels(t, win)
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
