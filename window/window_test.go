package window

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_gl"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/window/internal/paint"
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

// A blank is a screen that shows nothing. tests/window has the real ones.
type blank struct {
	pixels    image.Point
	scale     float64
	bgra      bool
	closing   bool
	presented int
}

func (b *blank) checkCaller() error           { return nil }
func (b *blank) size() (image.Point, float64) { return b.pixels, b.scale }
func (b *blank) format() (bgra, direct bool)  { return b.bgra, false }
func (b *blank) setTitle(string) error        { return nil }
func (b *blank) hide() error                  { return nil }
func (b *blank) close() error                 { return nil }

func (b *blank) setSize(size image.Point) error {
	b.pixels = size
	return nil
}

func (b *blank) await(ctx context.Context) error {
	if b.closing {
		return ErrDone
	}
	return ctx.Err()
}

func (b *blank) present(context.Context, *paint.Painter) error {
	b.presented++
	return nil
}

// openBlank gives WebGPU its usual order of channels.
func openBlank(t *testing.T, dev *compute.Device, width, height int) (*Window, *blank) {
	b := &blank{pixels: image.Pt(width, height), scale: 1, bgra: dev.Info().Backend == "wgpu"}
	w := newWindow(request{size: b.pixels, input: newInput(), dev: dev}, b)
	t.Cleanup(func() { check(w.Close()) })
	return w, b
}

func nothing(*Frame) error { return nil }

func onCPU(t *testing.T) *compute.Device { return computetest.Open(t, compute.Select("cpu")) }

func TestLoopEnds(t *testing.T) {
	dev, failure := onCPU(t), errors.New("the frame failed")
	for name, c := range map[string]struct {
		end       func(*Window, *blank, context.CancelFunc) error
		want      error
		presented int
	}{
		"by the user":    {func(_ *Window, b *blank, _ context.CancelFunc) error { b.closing = true; return nil }, nil, 3},
		"by ErrDone":     {func(*Window, *blank, context.CancelFunc) error { return errors.Join(nil, ErrDone) }, nil, 3},
		"by Close":       {func(w *Window, _ *blank, _ context.CancelFunc) error { return w.Close() }, nil, 2},
		"by Hide":        {func(w *Window, _ *blank, _ context.CancelFunc) error { return w.Hide() }, nil, 2},
		"by its context": {func(_ *Window, _ *blank, cancel context.CancelFunc) error { cancel(); return nil }, context.Canceled, 3},
		"by a failure":   {func(*Window, *blank, context.CancelFunc) error { return errors.Join(failure, ErrDone) }, failure, 2},
		"inside a frame": {func(w *Window, _ *blank, _ context.CancelFunc) error { return w.Draw(t.Context(), nothing) }, compute.ErrInvalid, 2},
	} {
		w, b := openBlank(t, dev, 4, 4)
		ctx, cancel := context.WithCancel(t.Context())
		last := Frame{Index: -1}
		err := w.Loop(ctx, func(f *Frame) error {
			if f.Index != last.Index+1 || f.Time != last.Time+f.Delta {
				t.Errorf("%s: %+v follows %+v", name, *f, last)
			}
			if last = *f; f.Index < 2 {
				return nil
			}
			return c.end(w, b, cancel)
		})
		if cancel(); !errors.Is(err, c.want) || last.Index != 2 || b.presented != c.presented || dev.Err() != nil {
			t.Errorf("%s: %v after frame %d, with %d shown", name, err, last.Index, b.presented)
		}
	}
}

func TestAHiddenWindowKeepsItsSizeAndShowsNothing(t *testing.T) {
	w, b := openBlank(t, onCPU(t), 4, 3)
	var got []string
	for _, size := range []image.Point{{}, {4, 3}, {8, 2}, {}} {
		b.pixels = size
		check(w.Draw(t.Context(), func(f *Frame) error {
			got = append(got, fmt.Sprint(f.Width, f.Height, len(f.Events), b.presented))
			return nil
		}))
	}
	if want := []string{"4 3 1 0", "4 3 0 0", "8 2 1 1", "8 2 0 2"}; !slices.Equal(got, want) || b.presented != 2 {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKeys(t *testing.T) {
	w, _ := openBlank(t, onCPU(t), 4, 4)
	check(w.Draw(t.Context(), nothing))
	frame := func(want string, changes ...string) {
		t.Helper()
		for _, change := range changes {
			w.input.set(func(p place) bool { return p.dom == change[1:] }, change[0] == '+')
		}
		check(w.Draw(t.Context(), func(f *Frame) error {
			got := fmt.Sprint(f.Pressed("a"), f.Held("a"), f.Held(Shift))
			for _, e := range f.Events {
				got += fmt.Sprint(" ", e.Kind, ":", e.Key)
			}
			if got != want {
				t.Errorf("after %q: got %q, want %q", changes, got, want)
			}
			return nil
		}))
	}
	frame("true false false Press:a Release:a", "+KeyA", "-KeyA")
	frame("true true false Press:a", "+KeyA", "+KeyA", "+Unknown")
	frame("false true true Press:shift", "+ShiftLeft", "+ShiftRight", "-ShiftLeft")
	frame("false true false Release:shift", "-ShiftRight", "-Space")

	err := w.Loop(t.Context(), func(f *Frame) error {
		f.Held("Space")
		return nil
	})
	if !errors.Is(err, compute.ErrInvalid) || !strings.Contains(err.Error(), `no key "Space"`) {
		t.Error("a misspelt key: ", err)
	}
}

func TestWrongCalls(t *testing.T) {
	dev := onCPU(t)
	w, _ := openBlank(t, dev, 4, 4)
	type body struct {
		Mass  float64
		Place [3]float32
		_     float32
	}
	bodies, floats := must(compute.Alloc[body](dev, 2)), must(compute.Alloc[float32](dev, 4))
	foreign, closed := must(compute.Alloc[float32](onCPU(t), 4)), must(compute.Alloc[float32](dev, 4))
	layers := must(compute.NewImage(dev, compute.ImageSpec{Kind: compute.Image2DArray, Format: compute.R32F, Width: 2, Depth: 2}))
	defer func() { check(errors.Join(bodies.Close(), floats.Close(), foreign.Close(), layers.Close())) }()
	check(closed.Close())
	layer := must(layers.Region(0, 0, 1, 2, 1, 1))

	_, early := w.Picture(t.Context())
	_, empty := Open(t.Context(), "", 0, 10)
	wrong := map[string]error{"before its first frame": early, "cannot be 0 by 10": empty, "cannot be 9000 by 1": w.SetSize(9000, 1),
		"no window": new(Window).Draw(t.Context(), nothing), "no function": w.Draw(t.Context(), nil)}
	var kept *Frame
	check(w.Draw(t.Context(), func(f *Frame) error {
		kept = f
		for words, err := range map[string]error{
			"no buffer or image":               f.Values((*compute.Buffer[float32])(nil), Grid{}),
			"there is no buffer":               f.Image(nil),
			"not the window's device":          f.Points(foreign, Dots{}),
			`such as "Mass" or "Place"`:        f.Values(bodies, Grid{}),
			`no part "Place[3]"`:               f.Values(bodies, Grid{Field: "Place[3]"}),
			`no part "speed"`:                  f.Points(bodies, Dots{Position: "Place", ColorBy: "speed"}),
			"does not start with an x and a y": f.Points(bodies, Dots{}),
			"has 2 layers":                     f.Image(layers),
			"leave Width out":                  f.Values(layer, Grid{Width: 1}),
			"points come from a buffer":        f.Points(layer, Dots{}),
			"Width of -1":                      f.Values(floats, Grid{Width: -1}),
			"from 2 to 2":                      f.Values(floats, Grid{Min: 2, Max: 2}),
			"from 0 to NaN":                    f.Values(floats, Grid{Max: float64(nan)}),
			"of the map is nil":                f.Values(floats, Grid{Colors: ColorMap{nil}}),
			"Radius of NaN":                    f.Points(floats, Dots{Radius: float64(nan)}),
			"there are 2 points":               f.Points(floats, Dots{Values: floats}),
			"no rectangle":                     f.Points(floats, Dots{Bounds: Bounds{Right: 1}}),
			"needs an Element":                 f.Values(Strided{Bytes: must(compute.Reinterpret[byte](floats))}, Grid{}),
			"no colour":                        f.Clear(nil),
		} {
			wrong[words] = err
		}
		if err := f.Values(closed, Grid{}); !errors.Is(err, compute.ErrClosed) {
			t.Error("a closed buffer: ", err)
		}
		return nil
	}))
	wrong["the frame is over"] = kept.Values(floats, Grid{})
	for words, err := range wrong {
		if !errors.Is(err, compute.ErrInvalid) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
