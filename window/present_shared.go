//go:build cgo && !egl && !android && !darwin

package window

import (
	"context"
	"errors"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/backend_gl/interop"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

// A sharedPresenter draws from the buffer of an OpenGL device that works in a
// second, hidden window's context, which shares its objects with the first.
type sharedPresenter struct {
	*glPresenter
	hidden *glfw.Window
	dev    *compute.Device
}

// openShared opens the request's OpenGL device anew in such a context, if the display is on that device.
func openShared(ctx context.Context, r *request) (*glfw.Window, presenter, error) {
	if !r.ownsDevice || r.dev.Info().Backend != "gl" {
		return nil, nil, errors.ErrUnsupported
	}
	// As in the backend, a context that reports a reset is tried first.
	for _, robustness := range []int{glfw.LoseContextOnReset, glfw.NoRobustness} {
		hints := map[glfw.Hint]int{
			glfw.ContextVersionMajor: 4, glfw.ContextVersionMinor: 3, glfw.OpenGLProfile: glfw.OpenGLCoreProfile, glfw.ContextRobustness: robustness,
		}
		g, err := openGL(r, hints)
		if err != nil {
			continue
		}
		p := &sharedPresenter{glPresenter: g}
		if p.hidden, err = hiddenWindow(r, g.window, hints); err == nil {
			p.dev, err = interop.Open(ctx, interop.Context{MakeCurrent: p.hidden.MakeContextCurrent, Release: glfw.DetachCurrentContext}, r.options...)
		}
		if err == nil && p.dev.Info().Index == r.dev.Info().Index {
			_ = r.dev.Close() // It has done no work.
			r.dev = p.dev
			return g.window, p, nil
		}
		_ = p.release() // Likewise.
		g.window.Destroy()
		if err == nil {
			break
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	return nil, nil, errors.ErrUnsupported
}

func (s *sharedPresenter) format() (bgra, direct bool) { return false, true }

func (s *sharedPresenter) present(ctx context.Context, p *paint.Painter) error {
	return s.inContext(func() error {
		buffer, _, err := interop.BufferName(ctx, p.Pixels)
		if err != nil {
			return err
		}
		if err := interop.Release(ctx, s.dev); err != nil {
			return err
		}
		if err := s.show(p, buffer, nil); err != nil {
			return err
		}
		return interop.Acquire(ctx, s.dev)
	})
}

// release closes the device, which must not outlive its context.
func (s *sharedPresenter) release() (err error) {
	if s.dev != nil {
		err = s.dev.Close()
	}
	if s.hidden != nil {
		s.hidden.Destroy()
	}
	return err
}
