//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

// #include "native.h"
import "C"

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
)

type surface struct {
	d *device
	c C.tandem_surface
	// size is what the surface is configured for, or zero if it must be configured anew.
	size [2]int
}

var windowExtensions = map[driver.WindowSystem]C.u32{
	driver.X11: C.EXTENSION_XLIB, driver.Win32: C.EXTENSION_WIN32, driver.Metal: C.EXTENSION_METAL,
}

func (d *device) NewSurface(window driver.NativeWindow) (binding.Surface, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	extension, known := windowExtensions[window.System]
	switch {
	case d.lost != nil:
		return nil, d.lost
	case d.borrowed || !known: // A surface comes from the device's own instance, which an application does not pass.
		return nil, errors.ErrUnsupported
	}
	s := &surface{d: d}
	// This touches the instance alone, so even a panic leaves the device whole.
	if err := takeError(C.tandem_surface_open(d.c, extension, C.uintptr_t(window.Display), C.uintptr_t(window.Window), &s.c)); err != nil {
		return nil, fmt.Errorf("%w: %s", errors.ErrUnsupported, err.Message)
	}
	return s, nil
}

func (s *surface) BGRA() bool { return s.c.format == C.FORMAT_BGRA8 }

func (s *surface) Present(ctx context.Context, pixels binding.ID, width, height, rowPitch int) error {
	// A surface goes out of date without warning, and then needs a second try.
	for range 2 {
		stale := s.size != [2]int{width, height}
		if stale {
			// Configuring makes the blocking poll that Wait avoids.
			if err := s.d.Wait(ctx, s.d.fence()); err != nil {
				return err
			}
		}
		if err := s.show(pixels, width, height, rowPitch, stale); err != nil || s.size[0] != 0 {
			return err
		}
	}
	return nil
}

func (s *surface) show(pixels binding.ID, width, height, rowPitch int, configure bool) error {
	d := s.d
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil {
		return d.lost
	}
	frame := C.tandem_frame{surface: s.c, pixels: C.u32(pixels), width: C.u32(width), height: C.u32(height), stride: C.u32(rowPitch)}
	if configure {
		frame.configure = 1
	}
	err := d.note(C.tandem_present(d.c, &frame))
	if s.size = [2]int{width, height}; frame.outdated != 0 || err != nil {
		s.size = [2]int{}
	}
	return asError(err)
}

// Release needs no open device: the library's surface holds on to what it uses.
func (s *surface) Release() {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	_ = takeError(C.tandem_surface_close(s.c.ref)) // Nothing more can be done for it.
	s.c.ref = nil
}
