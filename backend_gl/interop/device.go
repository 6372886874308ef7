//go:build cgo && !darwin

package interop

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/backend_gl/internal/device"
	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
)

// Context is an OpenGL 4.3 context that the application made for the device. It
// shares objects with the application's own, and is current on no thread. Both
// functions are called on threads of this package.
type Context struct {
	// MakeCurrent makes the context current on the calling thread.
	MakeCurrent func()
	// Release leaves the calling thread with no current context.
	Release func()
}

// Open opens a device that works in shared. The context is the device's alone
// until that is closed; the application then destroys it. Of the options, those
// that choose a device have no effect.
func Open(ctx context.Context, shared Context, options ...compute.OpenOption) (*compute.Device, error) {
	if shared.MakeCurrent == nil || shared.Release == nil {
		return nil, bridge.Invalid("an interop.Context needs both MakeCurrent and Release")
	}
	return open(ctx, glcontext.Borrowed(shared.MakeCurrent, shared.Release), options)
}

// OpenCurrent is Open with a context of its own making, which shares objects with
// the EGL context that is current on the calling thread.
func OpenCurrent(ctx context.Context, options ...compute.OpenOption) (*compute.Device, error) {
	source, ok := glcontext.SharingCurrent()
	if !ok {
		return nil, bridge.Invalid("no EGL context is current on this thread; " +
			"with GLX or WGL, make a shared context yourself and pass it to interop.Open")
	}
	return open(ctx, source, options)
}

func open(ctx context.Context, source glcontext.Source, options []compute.OpenOption) (*compute.Device, error) {
	dev, err := bridge.Kit.Open("gl", func(config driver.Config) (driver.Device, error) {
		adapter, err := device.Shared(ctx, source)
		if err != nil {
			return nil, err
		}
		return adapter.Open(ctx, config)
	}, options)
	if err != nil {
		return nil, err
	}
	return dev.(*compute.Device), nil
}

// DeviceList says which of the GPUs behind a context Devices returns.
type DeviceList uint8

// The lists. They differ only where linked GPUs draw frames in turn.
const (
	All DeviceList = iota
	CurrentFrame
	NextFrame
)

// Devices describes the GPUs behind the context that is current on the calling
// thread. Index is -1 for one that compute.Devices does not list. OpenGL does not
// say which of several linked GPUs draws a frame: that gives ErrUnsupported.
func Devices(ctx context.Context, which DeviceList) ([]compute.Info, error) {
	if which > NextFrame {
		return nil, bridge.Invalid("%d is not a DeviceList; use All, CurrentFrame or NextFrame", which)
	}
	devices, err := device.Behind(ctx)
	if err != nil {
		return nil, classify(err)
	}
	if which != All && len(devices) > 1 {
		cause := fmt.Errorf("OpenGL does not say which of the context's %d linked GPUs draws a frame; ask for All", len(devices))
		return nil, &compute.Error{Kind: compute.ErrUnsupported, Cause: cause}
	}
	return devices, nil
}

// Acquire makes the work queued on dev from now on wait for the OpenGL calls made
// so far in the context that is current on the calling thread. On a GPU it does
// not wait for them itself.
func Acquire(ctx context.Context, dev *compute.Device) error {
	return inOrder(ctx, dev, func(d *device.Device, _ bridge.Memory) error { return d.FollowApplication(ctx) })
}

// Release makes the OpenGL calls from now on, in the context that is current on
// the calling thread, wait for the work queued on dev so far. On a GPU it does not
// wait for that work itself, and so does not report its failure: dev.Wait does.
// Bind a changed object again before using it.
func Release(ctx context.Context, dev *compute.Device) error {
	return inOrder(ctx, dev, func(d *device.Device, _ bridge.Memory) error { return d.LeadApplication(ctx) })
}

// inOrder calls f after the work queued on owner, a device, buffer or image.
func inOrder(ctx context.Context, owner any, f func(*device.Device, bridge.Memory) error) error {
	return bridge.Kit.InOrder(ctx, owner, func(d driver.Device, m bridge.Memory) error {
		own, ok := d.(*device.Device)
		if !ok {
			return bridge.Invalid("%s is not an OpenGL device; open one with interop.Open", d.Info().Name)
		}
		if !own.IsShared() {
			return classify(device.ErrNotShared)
		}
		return classify(f(own, m))
	})
}

// classify gives an error of the backend its kind. Here, one that has none of its
// own comes from an object or context that the caller named.
func classify(err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	for _, kind := range []error{compute.ErrDeviceLost, compute.ErrOutOfMemory} {
		if errors.Is(err, kind) {
			return &compute.Error{Kind: kind, Cause: err}
		}
	}
	return &compute.Error{Kind: compute.ErrInvalid, Cause: err}
}
