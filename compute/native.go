package compute

import (
	"context"
	"reflect"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// These let a backend's interop package connect the kit to objects that an
// application made. Package bridge describes them.
func init() {
	bridge.Open = func(backend string, connect func(driver.Config) (driver.Device, error), options any) (any, error) {
		d, err := open(Info{Backend: backend, Index: -1}, newOpenConfig(options.([]OpenOption)), connect)
		if err != nil {
			return nil, fault.Classify(ErrNoDevice, backend, err)
		}
		return d, nil
	}
	bridge.InOrder = func(ctx context.Context, owner any, f func(driver.Device, bridge.Memory) error) error {
		defer runtime.KeepAlive(owner)
		return owner.(driverUser).withDriver(ctx, f)
	}
	bridge.AdoptBuffer = func(device, into any, size int64, options any, adopt func(driver.Device) (driver.Buffer, error)) error {
		return into.(adopter).adopt(device.(*Device), size, options.([]MemoryOption), adopt)
	}
	bridge.AdoptImage = func(device any, image driver.Image, desc driver.ImageDesc, options any) (any, error) {
		spec := ImageSpec{
			Kind: imageKindFor(&tree.Type{Dim: desc.Dim, Arrayed: desc.Arrayed}), Format: desc.Format,
			Width: desc.Size[0], Height: desc.Size[1], Depth: desc.Size[2], Levels: desc.Levels,
		}
		adopt := func(driver.Device, driver.ImageDesc) (driver.Image, error) { return image, nil }
		return newImage(device.(*Device), spec, options.([]MemoryOption), adopt)
	}
	bridge.Invalid = func(format string, args ...any) error { return errorf(ErrInvalid, format, args...) }
}

// driverUser is a device, a buffer or an image.
type driverUser interface {
	withDriver(context.Context, func(driver.Device, bridge.Memory) error) error
}

// adopter is a buffer of any element type.
type adopter interface {
	adopt(*Device, int64, []MemoryOption, func(driver.Device) (driver.Buffer, error)) error
}

func (d *Device) withDriver(ctx context.Context, f func(driver.Device, bridge.Memory) error) error {
	if err := d.Err(); err != nil {
		return err
	}
	return d.share(ctx, bridge.Memory{}, f)
}

func (b *Buffer[T]) withDriver(ctx context.Context, f func(driver.Device, bridge.Memory) error) error {
	s, err := b.whole()
	if err != nil {
		return err
	}
	if s.mode == Mirrored {
		return errorf(ErrInvalid, "%v is Mirrored, and its copy in RAM would miss an application's writes; make it ReadWrite", s.Memory)
	}
	return s.device.share(ctx, bridge.Memory{Buffer: s.Memory.Buffer, Offset: s.Offset, Size: s.Size}, f, s.Use(0))
}

func (im *Image) withDriver(ctx context.Context, f func(driver.Device, bridge.Memory) error) error {
	if err := im.check(); err != nil {
		return err
	}
	return im.device.share(ctx, bridge.Memory{Image: im.texels.Memory.Image, Level: im.texels.Level, Origin: im.texels.Origin, Extent: im.texels.Size}, f, im.texels.Use(0))
}

func (d *Device) share(ctx context.Context, part bridge.Memory, f func(driver.Device, bridge.Memory) error, uses ...queue.Use) error {
	return d.queue.InOrder(ctx, func(_ context.Context, device driver.Device) error { return f(device, part) }, uses...)
}

func (b *Buffer[T]) adopt(d *Device, size int64, options []MemoryOption, adopt func(driver.Device) (driver.Buffer, error)) error {
	element, err := elementOf(reflect.TypeFor[T]())
	if err != nil {
		return err
	}
	if size <= 0 || size%4 != 0 || size%int64(element.Size) != 0 {
		return errorf(ErrInvalid, "the application's buffer has %d bytes; give it a positive multiple of 4 and of %d, the size of %v",
			size, element.Size, element.Type)
	}
	b.span, err = d.newSpan(element.Type, int(size/int64(element.Size)), options, func(m *alloc.Memory, mode Access) error {
		if mode == Mirrored {
			return errorf(ErrInvalid, "an application's buffer cannot be Mirrored, as the copy in RAM would miss its writes")
		}
		m.Capacity = m.Size
		return d.allocator.Make(d.queue.Life(), m, func(device driver.Device) (err error) {
			m.Buffer, err = adopt(device)
			return err
		})
	})
	return err
}
