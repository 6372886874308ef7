// Nbody lets a cloud of bodies collapse under gravity, and checks that its energy
// is conserved. Its types and typed calls come from `tandem gen`.
//
//	go run ./examples/nbody -bodies 2000 -steps 100
package main

//go:generate go run github.com/tandem-gpu/tandem/cmd/tandem gen nbody.comp --entry drift,kick -o kernels.go

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
)

// The softening, a squared length, makes the closest encounter last several steps.
const dt, softening = 0.01, 0.04

func main() {
	log.SetFlags(0)
	n, steps := flag.Uint("bodies", 2000, "how many bodies"), flag.Uint("steps", 100, "how many steps")
	if flag.Parse(); flag.NArg() > 0 || *n < 2 || *n > 50_000 || *steps < 1 {
		log.Fatal("usage: nbody [-bodies 2..50000] [-steps 1..]")
	}
	dev, err := compute.Open(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	before := cloud(int(*n))
	after, err := simulate(context.Background(), dev, before, int(*steps))
	if err = errors.Join(err, dev.Close()); err != nil {
		log.Fatal(err)
	}
	kinetic, potential := energy(after)
	fmt.Printf("after %d steps on %v: kinetic energy %.5f, potential %.5f\n", *steps, dev, kinetic, potential)
	if err := check(before, after); err != nil {
		log.Fatal(err)
	}
	fmt.Println("their sum is conserved")
}

func cloud(n int) []Body {
	random, bodies := rand.New(rand.NewPCG(1, 2)), make([]Body, n)
	for i := range bodies {
		bodies[i].Mass = 1 / float32(n)
		for axis := range 3 {
			bodies[i].Position[axis] = float32(random.NormFloat64())
		}
	}
	return bodies
}

func simulate(ctx context.Context, dev *compute.Device, start []Body, steps int) ([]Body, error) {
	drift, driftErr := CompileDrift(ctx, dev)
	kick, kickErr := CompileKick(ctx, dev)
	bodies, err := compute.Upload(dev, start)
	if err = errors.Join(driftErr, kickErr, err); err != nil {
		return nil, err
	}
	defer bodies.Close()
	size := kick.Kernel.GroupSize()[0]
	groups := compute.Groups((len(start)+size-1)/size, 1, 1)
	for range steps { // queued, with no wait until the download
		err := errors.Join(
			drift.Run(len(start), DriftArgs{Bodies: bodies, Dt: dt}),
			kick.Launch(groups, KickArgs{Bodies: bodies, Dt: dt, Softening: softening}),
			drift.Run(len(start), DriftArgs{Bodies: bodies, Dt: dt}))
		if err != nil {
			return nil, err
		}
	}
	return bodies.Download(ctx)
}

func energy(bodies []Body) (kinetic, potential float64) {
	square := func(a, b [3]float32) float64 {
		x, y, z := float64(a[0]-b[0]), float64(a[1]-b[1]), float64(a[2]-b[2])
		return x*x + y*y + z*z
	}
	for i, b := range bodies {
		kinetic += float64(b.Mass) * square(b.Velocity, [3]float32{}) / 2
		for _, other := range bodies[:i] {
			potential -= float64(b.Mass*other.Mass) / math.Sqrt(square(b.Position, other.Position)+softening)
		}
	}
	return kinetic, potential
}

// check wants the motion that the bodies gained to be what they lost in height.
func check(before, after []Body) error {
	_, start := energy(before)
	kinetic, potential := energy(after)
	if kinetic == 0 {
		return errors.New("nothing moved")
	}
	if !(math.Abs(kinetic+potential-start) <= 0.01*kinetic+1e-4*math.Abs(start)) {
		return fmt.Errorf("the energy went from %g to %g", start, kinetic+potential)
	}
	return nil
}
