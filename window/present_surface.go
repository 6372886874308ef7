//go:build cgo && !egl && !android && !ios

package window

import (
	"context"
	"errors"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

// A surfacePresenter has the device's own API draw on the window, as WebGPU can.
type surfacePresenter struct{ driver.Surface }

func openSurface(ctx context.Context, r *request) (*glfw.Window, presenter, error) {
	var able driver.Presenter
	err := bridge.Kit.InOrder(ctx, r.dev, func(d driver.Device, _ bridge.Memory) error {
		if able, _ = d.(driver.Presenter); able == nil {
			return errors.ErrUnsupported
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	window, err := hiddenWindow(r, nil, map[glfw.Hint]int{glfw.ClientAPI: glfw.NoAPI})
	if err != nil {
		return nil, nil, noDisplay("no window can be made (%v)", err)
	}
	var p surfacePresenter
	native := nativeWindow(window)
	err = bridge.Kit.InOrder(ctx, r.dev, func(driver.Device, bridge.Memory) (err error) {
		p.Surface, err = able.NewSurface(native)
		return err
	})
	if err != nil {
		window.Destroy()
		return nil, nil, err
	}
	return window, p, nil
}

func (s surfacePresenter) format() (bgra, direct bool) { return s.BGRA(), true }

func (s surfacePresenter) present(ctx context.Context, p *paint.Painter) error {
	return bridge.Kit.InOrder(ctx, p.Pixels, func(_ driver.Device, m bridge.Memory) error {
		err := s.Present(ctx, m.Buffer, p.Size.X, p.Size.Y, 4*p.Pitch)
		if err == nil || ctx.Err() != nil {
			return err
		}
		for _, kind := range []error{compute.ErrDeviceLost, compute.ErrOutOfMemory} {
			if errors.Is(err, kind) {
				return &compute.Error{Kind: kind, Cause: err}
			}
		}
		return &compute.Error{Kind: compute.ErrRun, Cause: err}
	})
}

func (s surfacePresenter) release() error {
	s.Release()
	return nil
}
