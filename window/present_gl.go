//go:build cgo && !egl && !android && !ios

package window

import (
	"context"
	"slices"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/window/internal/paint"
	"github.com/tandem-gpu/tandem/window/internal/system"
)

// A glPresenter draws with the window's OpenGL context. By itself it serves any
// device, by reading the pixels back.
type glPresenter struct {
	window  *glfw.Window
	blitter *system.Blitter
	pixels  []byte
}

func openCopying(_ context.Context, r *request) (*glfw.Window, presenter, error) {
	p, err := openGL(r, nil)
	if err != nil {
		return nil, nil, noDisplay("%v cannot draw on it, and neither can OpenGL (%v); install the graphics driver, "+
			"or Mesa (Debian and Ubuntu: libgl1 libgl1-mesa-dri)", r.dev, err)
	}
	return p.window, p, nil
}

func openGL(r *request, hints map[glfw.Hint]int) (_ *glPresenter, err error) {
	p := new(glPresenter)
	if p.window, err = hiddenWindow(r, nil, hints); err != nil {
		return nil, err
	}
	err = p.inContext(func() (err error) {
		glfw.SwapInterval(1)
		p.blitter, err = system.NewBlitter(glfw.GetProcAddress)
		return err
	})
	if err != nil {
		p.window.Destroy()
		return nil, err
	}
	return p, nil
}

// inContext calls f with the window's context current, and then puts back the application's.
func (g *glPresenter) inContext(f func() error) error {
	if before := glfw.GetCurrentContext(); before != nil {
		defer before.MakeContextCurrent()
	} else {
		defer glfw.DetachCurrentContext()
	}
	g.window.MakeContextCurrent()
	return f()
}

func (g *glPresenter) format() (bgra, direct bool) { return false, false }

func (g *glPresenter) present(ctx context.Context, p *paint.Painter) error {
	n := 4 * p.Pixels.Len()
	g.pixels = slices.Grow(g.pixels[:0], n)[:n]
	if err := p.Read(ctx, g.pixels); err != nil {
		return err
	}
	return g.inContext(func() error { return g.show(p, 0, g.pixels) })
}

// show takes the pixels from a buffer object, or if that is 0 from memory.
func (g *glPresenter) show(p *paint.Painter, buffer uint32, memory []byte) error {
	if err := g.blitter.Blit(buffer, memory, p.Size, p.Pitch); err != nil {
		return err
	}
	g.window.SwapBuffers()
	return nil
}

// The context's objects end with its window.
func (g *glPresenter) release() error { return nil }
