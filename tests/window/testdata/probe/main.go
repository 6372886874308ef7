// Probe draws a grid of four by two values, and a red dot while the left button is held. It
// prints its events, and at the end a value from its device.
//
//	probe SELECTOR [own]
//
// With own, it opens the device itself.
package main

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"log"
	"math"
	"os"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/window"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	log.SetFlags(0)
	ctx, choice := context.Background(), compute.Select(os.Args[1])
	var win *window.Window
	if len(os.Args) > 2 {
		win = must(window.OpenOn(ctx, must(compute.Open(ctx, choice)), "Probe", 120, 60))
	} else {
		win = must(window.Open(ctx, "Probe", 120, 60, choice))
	}
	dev := win.Device()
	fmt.Println("device", dev.Info().Backend, "direct", win.Direct())
	values := must(compute.Upload(dev, []float32{0, 1, 2, 3, 4, 5, float32(math.NaN()), 0}))
	dot := must(compute.Alloc[[2]float32](dev, 1))
	must(0, win.Loop(ctx, func(f *window.Frame) error {
		for _, e := range f.Events {
			switch e.Kind {
			case window.Resize:
				fmt.Println(e.Kind, f.Width, f.Height, f.Scale)
			case window.Move:
				fmt.Println(e.Kind, e.Pointer)
			case window.Scroll:
				fmt.Println(e.Kind, e.Scroll)
			default:
				fmt.Println(e.Kind, e.Key)
			}
		}
		err := f.Values(values, window.Grid{Width: 4, Colors: window.ColorMap{color.Black, color.RGBA{0, 100, 250, 255}}})
		if f.Held(window.MouseLeft) {
			dots := window.Dots{Bounds: window.Bounds{Right: 4, Bottom: 2}, Radius: 0.25, Color: color.RGBA{255, 0, 0, 255}}
			err = errors.Join(err, dot.Fill(f.Pointer.At), f.Points(dot, dots))
		}
		return err
	}))
	fmt.Println("last", must(values.Download(ctx))[5])
	// A device may be closed before its window.
	fmt.Println("closed", errors.Join(dev.Close(), win.Close()))
}
