package play

import (
	"cmp"
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// An example is an item of page/gallery/index.json.
type example struct {
	ID      string
	Passes  []struct{ Entry, Counts, When, Swap string }
	Presets map[string]struct{ Size string }
}

// sizeIn reads a list of one or two sizes, or the name of an input that has one. Checking
// is slow, so the result has a sixteenth of the elements unless TANDEM_LONG is set.
func (e example) sizeIn(t *testing.T, list string) (x, y int) {
	t.Helper()
	if other, named := e.Presets[list]; named {
		return e.sizeIn(t, cmp.Or(other.Size, "1024"))
	}
	shrink := 4
	if os.Getenv("TANDEM_LONG") != "" {
		shrink = 1
	}
	first, second, flat := strings.Cut(list, ", ")
	if x = must(strconv.Atoi(first))(t); flat {
		return x / shrink, must(strconv.Atoi(second))(t) / shrink
	}
	return x / shrink / shrink, 1
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestGalleryHasNoFindings(t *testing.T) {
	var gallery []example
	if err := json.Unmarshal(must(page.ReadFile("page/gallery/index.json"))(t), &gallery); err != nil || len(gallery) < 3 {
		t.Fatalf("%d examples, %v", len(gallery), err)
	}
	for _, e := range gallery {
		t.Run(e.ID, e.check)
	}
}

// check runs the passes that run once, and two frames with the pointer pressed.
func (e example) check(t *testing.T) {
	dev := must(compute.Open(t.Context(), compute.Select("cpu:check-nan")))(t)
	defer dev.Close()
	values := compute.Args{"time": 20.0, "pointer": [3]float32{30, 30, 1}}
	for _, when := range []string{"once", "frame", "frame"} {
		for _, pass := range e.Passes {
			if pass.When != when {
				continue
			}
			k := must(dev.CompileFS(t.Context(), page, "page/gallery/"+e.ID+".comp", compute.Entry(pass.Entry)))(t)
			if len(k.Warnings()) > 0 {
				t.Error(k.Warnings())
			}
			x, y := e.sizeIn(t, pass.Counts)
			if err := k.Run2D(x, y, e.arguments(t, k, values)); err != nil {
				t.Fatal(err)
			}
			if a, b, ok := strings.Cut(pass.Swap, ", "); ok {
				values[a], values[b] = values[b], values[a]
			}
		}
	}
	if err := dev.Wait(t.Context()); err != nil {
		t.Error(err)
	}
}

// arguments picks the values that k takes, after adding any buffer or image that they lack.
func (e example) arguments(t *testing.T, k *compute.Kernel, values compute.Args) compute.Args {
	for name, input := range e.Presets {
		p, err := k.Param(name)
		if err != nil || values[name] != nil || p.Resource.Kind.IsUniform() {
			continue
		}
		if x, y := e.sizeIn(t, cmp.Or(input.Size, e.Passes[0].Counts)); p.Resource.Kind == resource.Image {
			values[name] = must(compute.NewImage(k.Device(), compute.ImageSpec{Format: p.Resource.Format, Width: x, Height: y}))(t)
		} else {
			values[name] = must(compute.Alloc[byte](k.Device(), x*y*p.Resource.Layout.Records().Stride))(t)
		}
	}
	args := compute.Args{}
	for name, value := range values {
		if _, err := k.Param(name); err == nil {
			args[name] = value
		}
	}
	return args
}
