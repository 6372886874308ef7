// Particles draws particles straight from the buffer that a kernel updates. They
// orbit the centre, or the pointer while the left button is held.
//
//	go run ./examples/particles -n 200000
//	tandem serve ./examples/particles
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"image/color"
	"log"
	"math"
	"math/rand/v2"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/window"
)

//go:embed step.comp
var stepSource string

// particle is the shader's Particle.
type particle struct{ Position, Velocity [2]float32 }

const (
	timeStep   = 1.0 / 60
	windowSize = 480
)

func main() {
	n := flag.Uint("n", 100000, "the number of particles")
	frames := flag.Int("frames", 0, "stop after so many frames; 0 runs until the window is closed")
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() > 0 || *n < 1 || *n > 8_000_000 {
		log.Fatal("usage: particles [-n 1..8000000] [-frames N]")
	}
	if err := run(context.Background(), disc(int(*n)), func(_ *window.Window, drawn int) bool { return drawn != *frames }); err != nil {
		log.Fatal(err)
	}
}

// disc returns particles in circular orbits around the centre.
func disc(n int) []particle {
	particles, random := make([]particle, n), rand.New(rand.NewPCG(1, 2))
	for i := range particles {
		radius := 0.2 + 0.6*random.Float64()
		speed := radius * math.Sqrt(0.1/math.Pow(radius*radius+0.02, 1.5))
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		particles[i].Position = [2]float32{float32(radius * cos), float32(radius * sin)}
		particles[i].Velocity = [2]float32{float32(-speed * sin), float32(speed * cos)}
	}
	return particles
}

// dots are a pixel each, and coloured by their speed.
var dots = window.Dots{
	Bounds: window.Bounds{Left: -1, Right: 1, Bottom: -1, Top: 1}, Radius: 1.0 / windowSize,
	ColorBy: "Velocity", Colors: window.ColorMap{color.RGBA{51, 128, 255, 255}, color.RGBA{255, 153, 51, 255}}, Min: 0.3, Max: 0.6,
}

// run animates the particles while more, which is asked after each frame is drawn, says so.
func run(ctx context.Context, start []particle, more func(win *window.Window, drawn int) bool) error {
	win, err := window.Open(ctx, "Particles", windowSize, windowSize)
	if err != nil {
		return err
	}
	defer win.Close()
	step, err := win.Device().Compile(ctx, stepSource)
	if err != nil {
		return err
	}
	particles, err := compute.Upload(win.Device(), start)
	if err != nil {
		return err
	}
	return win.Loop(ctx, func(f *window.Frame) error {
		var attractor [2]float32
		if f.Held(window.MouseLeft) {
			attractor = f.Pointer.At
		}
		err := errors.Join(step.Run(len(start), compute.Args{"particles": particles, "attractor": attractor, "dt": timeStep}), f.Points(particles, dots))
		if err == nil && !more(win, f.Index+1) {
			return window.ErrDone
		}
		return err
	})
}
