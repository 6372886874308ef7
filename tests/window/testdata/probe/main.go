// Probe draws a grid of four by two values, and a red dot while the left button is held. It
// prints its events, and at the end a value from its device.
//
//	probe SELECTOR[/MODE]...
//
// It opens a window for each argument in turn.
package main

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"log"
	"math"
	"os"
	"strings"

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

var modes = map[string]func(context.Context, compute.OpenOption){
	"": func(ctx context.Context, device compute.OpenOption) {
		probe(ctx, must(window.Open(ctx, "Probe", 120, 60, device)))
	},
	"own": func(ctx context.Context, device compute.OpenOption) {
		probe(ctx, must(window.OpenOn(ctx, must(compute.Open(ctx, device)), "Probe", 120, 60)))
	},
	"failing": failing,
}

func main() {
	log.SetFlags(0)
	for _, arg := range os.Args[1:] {
		selector, mode, _ := strings.Cut(arg, "/")
		modes[mode](context.Background(), compute.Select(selector))
	}
}

// failing shows what a kernel writes, whose assert fails on the device in one frame.
func failing(ctx context.Context, device compute.OpenOption) {
	win := must(window.Open(ctx, "Failing", 20, 20, device, compute.Debug(func(compute.Report) {})))
	defer win.Close()
	k := must(win.Device().Compile(ctx, `#version 430
		layout(local_size_x = 1) in;
		buffer X { float x[]; };
		uniform int frame;
		void main() { x[0] = 1.0; assert(frame != 2); }`))
	x := must(compute.Alloc[float32](win.Device(), 1))
	err := win.Loop(ctx, func(f *window.Frame) error {
		if f.Index == 10 {
			return window.ErrDone
		}
		return errors.Join(x.Fill(0), k.Run(1, compute.Args{"x": x, "frame": f.Index}), f.Values(x, window.Grid{}))
	})
	fmt.Println("failed", errors.Is(err, compute.ErrRun))
}

func probe(ctx context.Context, win *window.Window) {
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
