//go:build !js

package engine

import (
	"context"
	"errors"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// NewSurface implements driver.Presenter.
func (d *Device) NewSurface(window driver.NativeWindow) (driver.Surface, error) {
	presenter, ok := d.gpu.(binding.Presenter)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	s, err := presenter.NewSurface(window)
	if err != nil {
		return nil, translate(err)
	}
	return surface{s}, nil
}

type surface struct{ binding.Surface }

func (s surface) Present(ctx context.Context, pixels driver.Buffer, width, height, rowPitch int) error {
	return translate(s.Surface.Present(ctx, bufferID(pixels), width, height, rowPitch))
}
