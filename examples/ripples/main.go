// Ripples animates a shader on a canvas. Run it with `tandem serve ./examples/ripples`.
package main

import (
	"context"
	_ "embed"
	"log"

	"github.com/tandem-gpu/tandem/compute"
)

//go:embed ripples.comp
var shader string

const width, height = 480, 320

func main() {
	log.SetFlags(0)
	if err := animate(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// newPainter returns an image, and a function that paints it for a moment in time.
func newPainter(ctx context.Context, dev *compute.Device) (*compute.Image, func(seconds float64) error, error) {
	kernel, err := dev.Compile(ctx, shader)
	if err != nil {
		return nil, nil, err
	}
	picture, err := compute.NewImage(dev, compute.ImageSpec{Format: compute.RGBA8, Width: width, Height: height})
	return picture, func(seconds float64) error {
		return kernel.Run2D(width, height, compute.Args{"picture": picture, "time": seconds})
	}, err
}
