//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"runtime"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/window"
)

func init() { modes["beside"] = beside }

// beside has a GLFW window and context of its own, and two of package window.
func beside(ctx context.Context, _ compute.OpenOption) {
	runtime.LockOSThread()
	must(0, glfw.Init())
	defer glfw.Terminate()
	own := must(glfw.CreateWindow(20, 20, "Own", nil, nil))
	own.MakeContextCurrent()

	first := must(window.Open(ctx, "First", 30, 30, compute.Select("gl")))
	second := must(window.Open(ctx, "Second", 40, 40, compute.Select("wgpu")))
	for range 3 {
		for _, win := range []*window.Window{first, second} {
			must(0, win.Draw(ctx, func(f *window.Frame) error { return f.Clear(color.White) }))
		}
	}
	refused := make(chan error)
	go func() {
		_, err := window.Open(ctx, "Third", 10, 10)
		refused <- errors.Join(err, first.Close())
	}()
	fmt.Println(<-refused)
	must(0, errors.Join(first.Close(), second.Close()))

	own.SwapBuffers()
	later := must(glfw.CreateWindow(20, 20, "Later", nil, nil))
	fmt.Println("current", glfw.GetCurrentContext() == own, "visible", later.GetAttrib(glfw.Visible) == glfw.True)
}
