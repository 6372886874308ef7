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

// kit lets a backend's interop package connect a device to objects that an
// application made. Package bridge describes its methods.
type kit struct{}

func init() {
	bridge.Kit, bridge.Invalid = kit{}, func(format string, args ...any) error { return errorf(ErrInvalid, format, args...) }
}

// anyBuffer is a Buffer of any element type.
type anyBuffer interface {
	parts() (*span, reflect.Type)
	whole() (span, error)
}

func (b *Buffer[T]) parts() (*span, reflect.Type) { return &b.span, reflect.TypeFor[T]() }

func (kit) Open(backend string, connect func(driver.Config) (driver.Device, error), options any) (any, error) {
	d, err := open(Info{Backend: backend, Index: -1}, newOpenConfig(options.([]OpenOption)), connect)
	if err != nil {
		return nil, fault.Classify(ErrNoDevice, backend, err)
	}
	return d, nil
}

func (kit) InOrder(ctx context.Context, owner any, f func(driver.Device, bridge.Memory) error) error {
	defer runtime.KeepAlive(owner)
	on := func(d *Device, part bridge.Memory, uses ...queue.Use) error {
		return d.queue.InOrder(ctx, func(_ context.Context, device driver.Device) error {
			if part.Buffer != nil {
				part.Buffer = d.queue.Home(part.Buffer, uses[0])
			}
			return f(device, part)
		}, uses...)
	}
	switch o := owner.(type) {
	case anyBuffer:
		s, err := o.whole()
		if err != nil {
			return err
		}
		if s.mode == Mirrored {
			return errorf(ErrInvalid, "%v is Mirrored, and its copy in RAM would miss an application's writes; make it ReadWrite", s.Memory)
		}
		return on(s.device, bridge.Memory{Buffer: s.Memory.Buffer, Offset: s.Offset, Size: s.Size}, s.Use(0))
	case *Image:
		if err := o.check(); err != nil {
			return err
		}
		t := &o.texels
		return on(o.device, bridge.Memory{Image: t.Memory.Image, Level: t.Level, Origin: t.Origin, Extent: t.Size}, t.Use(0))
	}
	if err := owner.(*Device).Err(); err != nil {
		return err
	}
	return on(owner.(*Device), bridge.Memory{})
}

func (kit) Bytes(buffer any) (any, reflect.Type, error) {
	b, ok := buffer.(anyBuffer)
	if !ok {
		return nil, nil, errorf(ErrInvalid, "a %T is not a buffer", buffer)
	}
	s, err := b.whole()
	if err != nil {
		return nil, nil, err
	}
	view, err := Reinterpret[byte](&Buffer[byte]{s})
	return view, s.Element.Type, err
}

func (kit) AdoptBuffer(device, into any, size int64, options any, adopt func(driver.Device) (driver.Buffer, error)) error {
	d := device.(*Device)
	s, t := into.(anyBuffer).parts()
	element, err := elementOf(t)
	if err != nil {
		return err
	}
	if size <= 0 || size%4 != 0 || size%int64(element.Size) != 0 {
		return errorf(ErrInvalid, "the application's buffer has %d bytes; give it a positive multiple of 4 and of %d, the size of %v", size, element.Size, t)
	}
	*s, err = d.newSpan(t, int(size/int64(element.Size)), options.([]MemoryOption), false, func(m *alloc.Memory, mode Access) error {
		if mode == Mirrored {
			return errorf(ErrInvalid, "an application's buffer cannot be Mirrored, as the copy in RAM would miss its writes")
		}
		m.Capacity, m.Foreign = m.Size, true
		return d.allocator.Make(d.queue.Life(), m, func(device driver.Device) (err error) {
			m.Buffer, err = adopt(device)
			return err
		})
	})
	return err
}

func (kit) AdoptImage(device any, image driver.Image, desc driver.ImageDesc, options any) (any, error) {
	spec := ImageSpec{imageKindFor(&tree.Type{Dim: desc.Dim, Arrayed: desc.Arrayed}), desc.Format, desc.Size[0], desc.Size[1], desc.Size[2], desc.Levels}
	return newImage(device.(*Device), spec, options.([]MemoryOption), func(driver.Device, driver.ImageDesc) (driver.Image, error) { return image, nil })
}
