// Ripples animates a shader in a window.
//
//	go run ./examples/ripples
//	tandem serve ./examples/ripples
package main

import (
	"context"
	_ "embed"
	"errors"
	"log"

	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/window"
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

func animate(ctx context.Context) error {
	win, err := window.Open(ctx, "Ripples", width, height)
	if err != nil {
		return err
	}
	defer win.Close()
	picture, paint, err := newPainter(ctx, win.Device())
	if err != nil {
		return err
	}
	return win.Loop(ctx, func(f *window.Frame) error { return errors.Join(paint(f.Time.Seconds()), f.Image(picture)) })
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
