// Package workload is the program that the dashboard's tests watch, natively
// and as wasm. It does a little of everything, with results known in advance.
package workload

import (
	"context"
	_ "embed" // the kernels
	"errors"
	"math"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

// The sizes and the marked places of the data.
const (
	Length        = 1000
	Width, Height = 192, 128
	Scale         = 0.5
	NaNAt, InfAt  = 700, 300
)

// Markup is the label of the signal, and must show as it is.
const Markup = `signal <img src=x onerror="alert(1)">`

var (
	//go:embed orbit.comp
	orbitSource string
	//go:embed tick.comp
	tickSource string
	//go:embed paint.comp
	paintSource string
)

// Particle is orbit.comp's struct.
type Particle struct {
	Position [3]float32
	Mass     float32
	ID       int32
	_        [3]uint32
}

// Particles returns what the buffer "particles" holds.
func Particles() []Particle {
	all := make([]Particle, Length)
	for i := range all {
		all[i] = Particle{Position: [3]float32{float32(i) * Scale, float32(i%100) * Scale, float32(i*i%37) * Scale}, Mass: float32(i%8) + 1, ID: int32(-i)}
	}
	return all
}

// Signal returns what the buffer labelled Markup holds: a wave from -8 to 8, in quarters.
func Signal() []float32 {
	all := make([]float32, Length)
	for i := range all {
		all[i] = float32(math.Round(32*math.Sin(float64(i)/40))) / 4
	}
	all[NaNAt], all[NaNAt+5], all[InfAt] = float32(math.NaN()), float32(math.NaN()), float32(math.Inf(-1))
	return all
}

// Steps returns what each run of the kernel "tick" adds to the buffer "counts".
func Steps() []uint32 {
	all := make([]uint32, Length)
	for i := 0; i < Length; i += 10 {
		all[i] = uint32(i) + 1
	}
	return all
}

// program keeps the first error of a series of calls.
type program struct{ err error }

func keep[T any](p *program) func(T, error) T {
	return func(value T, err error) T {
		p.err = errors.Join(p.err, err)
		return value
	}
}

// Run works on dev until ctx ends or a call fails.
func Run(ctx context.Context, dev *compute.Device) error {
	p := new(program)
	kernel, words := keep[*compute.Kernel](p), keep[*compute.Buffer[uint32]](p)
	orbit := kernel(dev.Compile(ctx, orbitSource, compute.Name("orbit")))
	tick := kernel(dev.Compile(ctx, tickSource, compute.Name("tick")))
	paint := kernel(dev.Compile(ctx, paintSource, compute.Name("paint")))
	start := Particles()
	for i := range start {
		start[i] = Particle{Mass: start[i].Mass}
	}
	particles := keep[*compute.Buffer[Particle]](p)(compute.Upload(dev, start, compute.Label("particles")))
	signal := keep[*compute.Buffer[float32]](p)(compute.Upload(dev, Signal(), compute.Label(Markup)))
	steps := words(compute.Upload(dev, Steps(), compute.Label("steps")))
	counts := words(compute.Alloc[uint32](dev, Length, compute.Label("counts")))
	backup := words(compute.Alloc[uint32](dev, Length, compute.Label("backup"), compute.WithAccess(compute.DeviceOnly)))
	picture := keep[*compute.Image](p)(compute.NewImage(dev, compute.ImageSpec{Format: compute.RGBA8, Width: Width, Height: Height}, compute.Label("picture")))
	if p.err == nil && orbit.Run(Length, compute.Args{"particles": particles, "scael": Scale}) == nil {
		return errors.New("a misspelt argument was accepted")
	}
	for p.err == nil && ctx.Err() == nil {
		p.err = errors.Join(
			signal.Write(0, Signal()),
			orbit.Run(Length, compute.Args{"particles": particles, "scale": Scale}),
			tick.Run(Length, compute.Args{"counts": counts, "steps": steps}),
			paint.Run2D(Width, Height, compute.Args{"picture": picture}),
			backup.Fill(7),
			backup.CopyFrom(ctx, counts),
			counts.Read(ctx, 0, make([]uint32, 10)),
			dev.Wait(ctx),
		)
		time.Sleep(50 * time.Millisecond)
	}
	return p.outcome()
}

func (p *program) outcome() error {
	if errors.Is(p.err, context.Canceled) {
		return nil
	}
	return p.err
}
