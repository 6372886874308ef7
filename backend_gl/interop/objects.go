//go:build cgo && !darwin

package interop

import (
	"context"

	"github.com/tandem-gpu/tandem/backend_gl/internal/device"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
)

// WrapBuffer returns a buffer over the application's buffer object, whose size is
// a multiple of 4 and of T's. The application's context is current on the calling
// thread. Closing the result does not delete the object, which keeps its storage
// until then and until the next Release.
func WrapBuffer[T any](ctx context.Context, dev *compute.Device, name uint32, options ...compute.MemoryOption) (*compute.Buffer[T], error) {
	var wrapped driver.Buffer
	var size int64
	err := afterAcquire(ctx, dev, func(d *device.Device) (err error) {
		wrapped, size, err = d.WrapBuffer(name)
		return err
	})
	if err != nil {
		return nil, err
	}
	b := new(compute.Buffer[T])
	if err := bridge.Kit.AdoptBuffer(dev, b, size, options, func(driver.Device) (driver.Buffer, error) { return wrapped, nil }); err != nil {
		return nil, err
	}
	return b, nil
}

// WrapTexture is WrapBuffer for a texture with a target such as gl.TEXTURE_2D. The
// texture is complete, and has one of the formats of GLSL's images.
func WrapTexture(ctx context.Context, dev *compute.Device, target, name uint32, options ...compute.MemoryOption) (*compute.Image, error) {
	var wrapped driver.Image
	var desc driver.ImageDesc
	err := afterAcquire(ctx, dev, func(d *device.Device) (err error) {
		wrapped, desc, err = d.WrapTexture(target, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	image, err := bridge.Kit.AdoptImage(dev, wrapped, desc, options)
	if err != nil {
		return nil, err
	}
	return image.(*compute.Image), nil
}

// afterAcquire calls f once the device can see the objects made so far.
func afterAcquire(ctx context.Context, dev *compute.Device, f func(*device.Device) error) error {
	return inOrder(ctx, dev, func(d *device.Device, _ bridge.Memory) error {
		if err := d.FollowApplication(ctx); err != nil {
			return err
		}
		return f(d)
	})
}

// BufferName returns the OpenGL name of b, and where b starts in it if it is a
// view. The object may be longer than b. It is the application's to use after
// Release, and lasts until b is closed or garbage-collected.
func BufferName[T any](ctx context.Context, b *compute.Buffer[T]) (name uint32, offset int, err error) {
	err = inOrder(ctx, b, func(_ *device.Device, m bridge.Memory) error {
		name, offset = device.BufferName(m.Buffer), int(m.Offset)
		return nil
	})
	return name, offset, err
}

// TextureName is BufferName for an image. For a view it names the whole texture.
func TextureName(ctx context.Context, image *compute.Image) (target, name uint32, err error) {
	err = inOrder(ctx, image, func(_ *device.Device, m bridge.Memory) error {
		target, name = device.TextureName(m.Image)
		return nil
	})
	return target, name, err
}
