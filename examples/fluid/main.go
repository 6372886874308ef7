// Fluid is a tank of particles that find their neighbours through a grid. The left button
// picks liquid up and the right one pushes it away. Space pauses, and R starts again.
//
//	go run ./examples/fluid -n 50000
//	tandem serve ./examples/fluid
package main

import (
	"context"
	"flag"
	"image/color"
	"log"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/window"
)

func main() {
	n := flag.Int("n", 5000, "the number of particles")
	paused := flag.Bool("paused", false, "wait for Space")
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() > 0 || *n < 1 || *n > 4_000_000 {
		log.Fatal("usage: fluid [-n 1..4000000] [-paused]")
	}
	if err := run(context.Background(), *n, *paused); err != nil {
		log.Fatal(err)
	}
}

// A device that cannot keep to stepTime shows the liquid in slow motion.
const stepTime, maxSteps = time.Second / 300, 12

var water = window.ColorMap{color.RGBA{20, 90, 220, 255}, color.RGBA{70, 200, 255, 255}, color.White}

func run(ctx context.Context, n int, paused bool) error {
	win, err := window.Open(ctx, "Fluid", 720, 480)
	if err != nil {
		return err
	}
	defer win.Close()
	tank, err := newFluid(ctx, win.Device(), n)
	if err != nil {
		return err
	}
	dots := window.Dots{
		Bounds: window.Bounds{Right: float64(tank.width), Top: float64(tank.height)},
		Radius: 0.7 * spacing, ColorBy: "Velocity", Colors: water, Max: 0.3,
	}
	return win.Loop(ctx, func(f *window.Frame) error {
		var pull float32
		switch {
		case f.Pressed(window.Space):
			paused = !paused
		case f.Held(window.MouseLeft):
			pull = 1
		case f.Held(window.MouseRight):
			pull = -1
		}
		if f.Pressed("r") {
			if err := tank.reset(); err != nil {
				return err
			}
		}
		for i := 0; !paused && i < min(int(f.Delta/stepTime)+1, maxSteps); i++ {
			if err := tank.step(ctx, f.Pointer.At, pull); err != nil {
				return err
			}
		}
		return f.Points(tank.particles, dots)
	})
}
