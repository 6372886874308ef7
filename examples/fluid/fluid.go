package main

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

//go:embed fluid.comp
var shader string

// particle is the shader's Particle.
type particle struct{ Position, Velocity [2]float32 }

// spacing is about how far apart particles come to rest.
const spacing = 0.4

// A fluid is particles in a tank of width by height cells, a third of which they fill.
type fluid struct {
	width, height           int
	particles, sorted       *compute.Buffer[particle]
	starts                  *compute.Buffer[uint32]
	densities               *compute.Buffer[[2]float32]
	move, sort, weigh, push *compute.Call
}

func newFluid(ctx context.Context, dev *compute.Device, n int) (*fluid, error) {
	half := int(math.Ceil(spacing * math.Sqrt(float64(n)/2)))
	f := &fluid{width: 3 * half, height: 2 * half}
	var errs [5]error
	var ranks *compute.Buffer[uint32]
	f.particles, errs[0] = compute.Alloc[particle](dev, n)
	f.sorted, errs[1] = compute.Alloc[particle](dev, n)
	f.densities, errs[2] = compute.Alloc[[2]float32](dev, n)
	f.starts, errs[3] = compute.Alloc[uint32](dev, f.width*f.height+1) // The last is where the last cell ends.
	ranks, errs[4] = compute.Alloc[uint32](dev, n)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	// A deeper tank gets less gravity, so that its bottom is squeezed no harder.
	args := compute.Args{
		"particles": f.particles, "sorted": f.sorted, "starts": f.starts, "ranks": ranks, "densities": f.densities,
		"cells": [2]int{f.width, f.height}, "gravity": 0.03 / float64(f.height),
	}
	for entry, call := range map[string]**compute.Call{"move": &f.move, "sort": &f.sort, "weigh": &f.weigh, "push": &f.push} {
		kernel, err := dev.Compile(ctx, shader, compute.Name("fluid.comp"), compute.Entry(entry))
		if err != nil {
			return nil, err
		}
		if *call, err = kernel.Bind(args); err != nil {
			return nil, err
		}
	}
	return f, f.reset()
}

// reset stands the liquid in a column at the left wall.
func (f *fluid) reset() error {
	start, random := make([]particle, f.particles.Len()), rand.New(rand.NewPCG(1, 2))
	across := max(int(0.4*float64(f.width)/spacing), 1)
	for i := range start {
		start[i].Position = [2]float32{0.5 + spacing*float32(i%across) + 0.05*random.Float32(), 0.5 + spacing*float32(i/across)}
	}
	return f.particles.Write(0, start)
}

// step queues one step, in which the pointer draws the liquid in with a pull of 1, or drives it off with -1.
// The counts of the cells, summed, say where each starts; that sorts the particles by cell.
func (f *fluid) step(ctx context.Context, pointer [2]float32, pull float32) error {
	n := f.particles.Len()
	return errors.Join(
		f.move.Set("pointer", pointer), f.move.Set("pull", pull),
		f.starts.Fill(0), f.move.Run(n), algo.ExclusiveScan(ctx, f.starts, f.starts, algo.OpAdd), f.sort.Run(n),
		f.weigh.Run(n), f.push.Run(n),
	)
}
