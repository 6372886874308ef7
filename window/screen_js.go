package window

import (
	"context"
	"errors"
	"image"
	"math"
	"strconv"
	"syscall/js"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/wasm/canvas"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

func enter() (leave func(), err error) {
	if !js.Global().Get("document").Truthy() {
		return nil, noDisplay("the program runs in a worker, or outside a browser; run it in a page")
	}
	return func() {}, nil
}

// taken holds the ids of the canvases that are windows now.
var taken = map[string]bool{}

// A page is a window that is a canvas.
type page struct {
	dev     *compute.Device
	input   *input
	id      string
	element js.Value
	added   bool // the canvas is ours, and not the page's own
	canvas  *canvas.Canvas
	image   *compute.Image
	listeners
}

func openScreen(ctx context.Context, r *request) (_ screen, err error) {
	p := &page{dev: r.dev, input: r.input, id: "window"}
	for n := 2; taken[p.id]; n++ {
		p.id = "window" + strconv.Itoa(n)
	}
	p.added = !js.Global().Get("document").Call("getElementById", p.id).Truthy()
	p.element = canvas.Element(p.id)
	if p.canvas, err = canvas.New(ctx, p.dev, p.element); err != nil {
		_ = p.close() // It has nothing on the device yet.
		return nil, err
	}
	taken[p.id] = true
	// Containment keeps the layout apart from the number of pixels, which follows the layout.
	p.element.Get("style").Set("contain", "size")
	p.element.Get("style").Set("touchAction", "none")
	if !p.element.Call("hasAttribute", "tabindex").Bool() {
		p.element.Set("tabIndex", 0)
	}
	p.listen()
	if p.added {
		p.element.Get("style").Set("maxWidth", "100%")
	}
	if document := js.Global().Get("document"); document.Get("activeElement").Equal(document.Get("body")) {
		p.element.Call("focus", map[string]any{"preventScroll": true, "focusVisible": false})
	}
	_, _ = p.setTitle(r.title), p.setSize(r.size) // These do not fail in a page.
	return p, nil
}

func (p *page) checkCaller() error { return nil }

func (p *page) await(ctx context.Context) error {
	if _, err := p.canvas.NextPaint(ctx); err != nil {
		return err
	}
	if !p.element.Get("isConnected").Bool() {
		return ErrDone
	}
	return nil
}

func (p *page) size() (pixels image.Point, scale float64) {
	scale = js.Global().Get("devicePixelRatio").Float()
	side := func(name string) int { return int(math.Round(p.element.Get(name).Float() * scale)) }
	return image.Pt(side("clientWidth"), side("clientHeight")), scale
}

func (p *page) format() (bgra, direct bool) { return false, p.dev.Info().Backend == "wgpu" }

func (p *page) present(ctx context.Context, painter *paint.Painter) (err error) {
	if spec := p.image.Spec(); image.Pt(spec.Width, spec.Height) != painter.Size {
		_ = p.image.Close() // Closing memory does not fail.
		spec = compute.ImageSpec{Format: compute.RGBA8, Width: painter.Size.X, Height: painter.Size.Y}
		if p.image, err = compute.NewImage(p.dev, spec, compute.Label("window")); err != nil {
			return err
		}
	}
	if err := painter.CopyTo(ctx, p.image); err != nil {
		return err
	}
	return p.canvas.Show(ctx, p.image)
}

func (p *page) setTitle(title string) error {
	if p.element.Call("setAttribute", "aria-label", title); p.added {
		js.Global().Get("document").Set("title", title)
	}
	return nil
}

// setSize gives the canvas a natural size, which the page's own styles override.
func (p *page) setSize(size image.Point) error {
	width, height := strconv.Itoa(size.X), strconv.Itoa(size.Y)
	p.element.Get("style").Set("containIntrinsicSize", width+"px "+height+"px")
	p.element.Get("style").Set("aspectRatio", width+" / "+height)
	return nil
}

// hide leaves the page's own canvas to the page.
func (p *page) hide() error {
	if p.stopListening(); p.added {
		p.element.Call("remove")
	}
	return nil
}

func (p *page) close() error {
	delete(taken, p.id)
	return errors.Join(p.hide(), p.image.Close())
}
