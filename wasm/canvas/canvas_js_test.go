package canvas_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"syscall/js"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/backend_wgpu/interop"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/wasm/canvas"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T) (*compute.Device, *canvas.Canvas) {
	selector := "wgpu"
	if strings.HasSuffix(t.Name(), "/cpu") {
		selector = "cpu"
	}
	dev := must(compute.Open(t.Context(), compute.Select(selector)))
	t.Cleanup(func() { check(dev.Close()) })
	return dev, must(canvas.New(t.Context(), dev, canvas.Element(t.Name())))
}

// pixels returns what the test's canvas shows, as RGBA.
func pixels(t *testing.T) []byte {
	element := canvas.Element(t.Name())
	width, height := element.Get("width").Int(), element.Get("height").Int()
	flat := js.Global().Get("OffscreenCanvas").New(width, height).Call("getContext", "2d")
	flat.Call("drawImage", element, 0, 0)
	data := make([]byte, 4*width*height)
	js.CopyBytesToGo(data, flat.Call("getImageData", 0, 0, width, height).Get("data"))
	return data
}

func upload[T any](dev *compute.Device, spec compute.ImageSpec, texels ...T) *compute.Image {
	image := must(compute.NewImage(dev, spec))
	check(compute.WriteTexels(must(image.Level(max(spec.Levels-1, 0))), texels))
	return image
}

func TestShow(t *testing.T) {
	t.Run("wgpu", testShow)
	t.Run("cpu", testShow)
}

func testShow(t *testing.T) {
	dev, screen := open(t)
	colours := []byte{255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 51}
	layers := upload(dev, compute.ImageSpec{Kind: compute.Image2DArray, Format: "r8ui", Width: 2, Height: 2, Depth: 2}, []byte{1, 2, 3, 4, 5, 6, 7, 8}...)
	for name, c := range map[string]struct {
		image *compute.Image
		want  []byte
	}{
		"rows from the top": {upload(dev, compute.ImageSpec{Format: "rgba8", Width: 2, Height: 2}, colours...), colours},
		"grey floats": {upload[float32](dev, compute.ImageSpec{Format: "r32f", Width: 3}, -1, 0.2, 9),
			[]byte{0, 0, 0, 255, 51, 51, 51, 255, 255, 255, 255, 255}},
		"a level":             {must(upload[int32](dev, compute.ImageSpec{Format: "rg32i", Width: 2, Levels: 2}, 40, -5).Level(1)), []byte{40, 0, 0, 255}},
		"a region of a layer": {must(layers.Region(1, 1, 1, 1, 1, 1)), []byte{8, 8, 8, 255}},
	} {
		check(screen.Show(t.Context(), c.image))
		if got := pixels(t); !bytes.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}

	other, _ := open(t)
	flat := js.Global().Get("OffscreenCanvas").New(1, 1)
	flat.Call("getContext", "bitmaprenderer")
	_, taken := canvas.New(t.Context(), dev, flat)
	_, missing := canvas.New(t.Context(), dev, js.Null())
	for words, err := range map[string]error{
		"one layer":      screen.Show(t.Context(), layers),
		"no image":       screen.Show(t.Context(), nil),
		"another device": screen.Show(t.Context(), upload[float32](other, compute.ImageSpec{Format: "r32f", Width: 1}, 0)),
		"another canvas": taken,
		"not a canvas":   missing,
	} {
		if !errors.Is(err, compute.ErrInvalid) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestLoopShowsEachFrameAndMayWait(t *testing.T) {
	dev, screen := open(t)
	k := must(dev.Compile(t.Context(), `#version 430
		layout(local_size_x = 1) in;
		layout(rgba8) writeonly uniform image2D picture;
		uniform float red;
		void main() { imageStore(picture, ivec2(0), vec4(red / 255.0, 0, 0, 1)); }`))
	picture := must(compute.NewImage(dev, compute.ImageSpec{Format: "rgba8", Width: 1}))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	last := canvas.Frame{Index: -1}
	err := screen.Loop(ctx, func(f canvas.Frame) error {
		if f.Index != last.Index+1 || f.Time != last.Time+f.Delta || f.Index > 0 && f.Delta <= 0 {
			t.Errorf("%+v follows %+v", f, last)
		}
		check(k.Run(1, compute.Args{"picture": picture, "red": f.Index}))
		check(screen.Show(ctx, picture))
		if got := pixels(t); int(got[0]) != f.Index {
			t.Errorf("frame %d shows %v", f.Index, got)
		}
		check(dev.Wait(ctx))
		if last = f; f.Index == 4 {
			stop()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || last.Index != 4 {
		t.Errorf("ended after %+v with %v", last, err)
	}

	err = screen.Loop(t.Context(), func(canvas.Frame) error {
		must(interop.Device(t.Context(), dev)).Call("destroy")
		return nil
	})
	if !errors.Is(err, compute.ErrDeviceLost) {
		t.Error("on a destroyed device: ", err)
	}
}

func TestWaitingInACallbackIsRefusedAndEventsAreNot(t *testing.T) {
	dev, screen := open(t)
	b := must(compute.Upload(dev, []uint32{7}))
	var refusals []error
	callback := js.FuncOf(func(js.Value, []js.Value) any {
		_, read := b.Download(t.Context())
		_, opened := compute.Open(t.Context(), compute.Select("wgpu"))
		_, compiled := dev.Compile(t.Context(), "#version 430\nlayout(local_size_x = 1) in; void main() {}")
		refusals = []error{read, opened, compiled, dev.Wait(t.Context()), screen.Loop(t.Context(), nil)}
		return nil
	})
	defer callback.Release()
	element := canvas.Element(t.Name())
	element.Call("addEventListener", "click", callback)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	if _, err := canvas.Events(ctx, js.Null(), "click"); !errors.Is(err, compute.ErrInvalid) {
		t.Errorf("the events of a missing element: %v", err)
	}
	events := must(canvas.Events(ctx, element, "click"))
	js.Global().Call("setTimeout", element.Get("click").Call("bind", element))

	for event := range events {
		if got := must(b.Download(ctx)); got[0] != 7 || event.Get("type").String() != "click" {
			t.Errorf("read %v after a %v", got, event.Get("type"))
		}
		check(dev.Wait(ctx))
		stop()
	}
	if len(refusals) == 0 {
		t.Error("the callback did not run")
	}
	for i, err := range refusals {
		if err == nil || !strings.Contains(err.Error(), "inside a JavaScript callback") {
			t.Errorf("call %d: %v", i, err)
		}
	}
}
