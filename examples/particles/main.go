//go:build cgo && !darwin && !egl

// Particles draws particles straight from the buffer that a kernel updates. The
// data never leaves the GPU. They orbit the centre, or the pointer while the
// left button is held.
//
//	go run ./examples/particles -n 200000
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/backend_gl/interop"
	"github.com/tandem-gpu/tandem/compute"
)

//go:embed step.comp
var stepSource string

// particle is the shader's Particle, and also the vertex that is drawn.
type particle struct{ Position, Velocity [2]float32 }

const timeStep = 1.0 / 60

// GLFW works on the main thread only.
func init() { runtime.LockOSThread() }

func main() {
	n := flag.Uint("n", 100000, "the number of particles")
	frames := flag.Int("frames", 0, "stop after so many frames; 0 runs until the window is closed")
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() > 0 || *n < 1 || *n > 8_000_000 {
		log.Fatal("usage: particles [-n 1..8000000] [-frames N]")
	}
	err := run(context.Background(), disc(int(*n)), func(w *glfw.Window, drawn int) bool {
		return !w.ShouldClose() && drawn != *frames
	})
	if err != nil {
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

// run animates the particles while more, which is asked after each frame is
// drawn and before it is shown, says so.
func run(ctx context.Context, start []particle, more func(w *glfw.Window, drawn int) bool) (err error) {
	window, hidden, err := openWindows()
	if err != nil {
		return err
	}
	defer glfw.Terminate()

	dev, err := interop.Open(ctx, interop.Context{MakeCurrent: hidden.MakeContextCurrent, Release: glfw.DetachCurrentContext})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dev.Close()) }()
	step, err := dev.Compile(ctx, stepSource)
	if err != nil {
		return err
	}
	particles, err := compute.Upload(dev, start)
	if err != nil {
		return err
	}
	name, _, err := interop.BufferName(ctx, particles)
	if err != nil {
		return err
	}
	program, err := pointProgram()
	if err != nil {
		return err
	}

	for drawn := 1; ; drawn++ {
		// The kernel waits for the last frame's drawing, and the drawing for the kernel.
		if err := errors.Join(
			interop.Acquire(ctx, dev),
			step.Run(len(start), compute.Args{"particles": particles, "attractor": attractor(window), "dt": timeStep}),
			interop.Release(ctx, dev),
		); err != nil {
			return err
		}
		draw(window, program, name, len(start))
		if !more(window, drawn) {
			return dev.Wait(ctx)
		}
		window.SwapBuffers()
		glfw.PollEvents()
	}
}

// attractor returns the point that pulls the particles.
func attractor(window *glfw.Window) [2]float32 {
	if window.GetMouseButton(glfw.MouseButtonLeft) != glfw.Press {
		return [2]float32{}
	}
	x, y := window.GetCursorPos()
	width, height := window.GetSize()
	return [2]float32{float32(2*x/float64(width) - 1), float32(1 - 2*y/float64(height))}
}
