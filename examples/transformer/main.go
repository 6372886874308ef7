// Transformer runs one block of a transformer with package array and no kernel of its own, and checks it against plain Go.
//
//	go run ./examples/transformer
//	tandem serve ./examples/transformer
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
)

// A config has the sizes of a block and its input.
type config struct{ batch, tokens, heads, headWidth int }

func (c config) width() int  { return c.heads * c.headWidth }
func (c config) hidden() int { return 4 * c.width() }

// weights are a block's parameters, as slices or as arrays.
type weights[T any] struct {
	beforeAttention, beforeFeedForward norm[T]
	qkv, mix, up, down                 linear[T]
}

type norm[T any] struct{ gain, bias T }

// A linear layer's matrix has a row for each input, and a column for each output.
type linear[T any] struct{ matrix, bias T }

const epsilon = 1e-5 // of the layer norms

func main() {
	var c config
	flag.IntVar(&c.batch, "batch", 2, "sequences")
	flag.IntVar(&c.tokens, "tokens", 64, "tokens in each")
	flag.IntVar(&c.heads, "heads", 4, "attention heads")
	flag.IntVar(&c.headWidth, "head-width", 32, "numbers for each token in a head")
	flag.Parse()
	log.SetFlags(0)
	ctx := context.Background()
	dev, err := compute.Open(ctx)
	if err != nil {
		log.Fatal(err)
	}
	worst, err := run(ctx, dev, c)
	if _ = dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d sequences of %d tokens, %d wide, on %s: within %.1e of plain Go\n", c.batch, c.tokens, c.width(), dev.Info().Name, worst)
}

// run applies a block of random weights to random input, and returns its largest error.
func run(ctx context.Context, dev *compute.Device, c config) (worst float64, err error) {
	if min(c.batch, c.tokens, c.heads, c.headWidth) < 1 {
		return 0, fmt.Errorf("each size must be at least 1, and they are %+v", c)
	}
	random := rand.New(rand.NewPCG(1, 2))
	w, x := randomWeights(random, c), normal(random, c.batch*c.tokens*c.width(), 0, 1)
	b, err := newBlock(dev, c, w)
	if err != nil {
		return 0, err
	}
	defer b.close()
	got, err := b.apply(ctx, x)
	if err != nil {
		return 0, err
	}
	return check(got, inGo(c, w, x))
}

// check takes results of about the size of 1, and returns the largest error.
func check(got []float32, want []float64) (worst float64, err error) {
	const tolerance = 1e-4
	for i, v := range want {
		if worst = max(worst, math.Abs(float64(got[i])-v)); !(worst <= tolerance) {
			return worst, fmt.Errorf("element %d is %v, and plain Go gives %v", i, got[i], v)
		}
	}
	return worst, nil
}

func randomWeights(random *rand.Rand, c config) weights[[]float32] {
	newNorm := func() norm[[]float32] {
		return norm[[]float32]{normal(random, c.width(), 1, 0.1), normal(random, c.width(), 0, 0.1)}
	}
	newLinear := func(inputs, outputs int) linear[[]float32] {
		return linear[[]float32]{normal(random, inputs*outputs, 0, 1/math.Sqrt(float64(inputs))), normal(random, outputs, 0, 0.1)}
	}
	return weights[[]float32]{
		beforeAttention: newNorm(), qkv: newLinear(c.width(), 3*c.width()), mix: newLinear(c.width(), c.width()),
		beforeFeedForward: newNorm(), up: newLinear(c.width(), c.hidden()), down: newLinear(c.hidden(), c.width()),
	}
}

func normal(random *rand.Rand, n int, mean, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(mean + deviation*random.NormFloat64())
	}
	return values
}
