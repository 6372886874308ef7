package interop

import (
	"context"
	"syscall/js"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/browser"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/engine"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
)

func isA(v js.Value, class string) bool {
	constructor := js.Global().Get(class)
	return constructor.Truthy() && v.InstanceOf(constructor)
}

func pageOf(gpu binding.Device) *browser.Device { return gpu.(*browser.Device) }

// Open returns a Tandem device that works on the page's own GPUDevice, with that
// device's limits and features. Closing it leaves the page's device working.
func Open(ctx context.Context, device js.Value, options ...compute.OpenOption) (*compute.Device, error) {
	if !isA(device, "GPUDevice") {
		return nil, bridge.Invalid("the value is not a GPUDevice; pass what requestDevice resolved to")
	}
	return open(ctx, browser.Borrow(device), options)
}

// Device flushes, and returns the GPUDevice behind dev.
func Device(ctx context.Context, dev *compute.Device) (device js.Value, err error) {
	err = inOrder(ctx, dev, func(d *engine.Device, _ bridge.Memory) error {
		device = pageOf(d.Binding()).Handle()
		return nil
	})
	return device, err
}

// WrapBuffer returns a GPUBuffer of dev's GPUDevice as one of Tandem's, with no
// copy. It needs the usages STORAGE, COPY_SRC and COPY_DST. Closing the result
// leaves the buffer as it is; until then the page must not destroy it.
func WrapBuffer[T any](dev *compute.Device, buffer js.Value, options ...compute.MemoryOption) (*compute.Buffer[T], error) {
	if !isA(buffer, "GPUBuffer") {
		return nil, bridge.Invalid("the value is not a GPUBuffer")
	}
	return wrap[T](dev, int64(buffer.Get("size").Float()), binding.BufferUsage(buffer.Get("usage").Int()), options,
		func(gpu binding.Device, id binding.ID) error {
			pageOf(gpu).Import(id, buffer)
			return nil
		})
}

// Buffer flushes, and returns the GPUBuffer behind b and the byte at which b
// starts in it. It has every usage but mapping, so it can be drawn from. It is
// destroyed when b is closed or collected.
func Buffer[T any](ctx context.Context, b *compute.Buffer[T]) (buffer js.Value, offset int64, err error) {
	err = inOrder(ctx, b, func(d *engine.Device, m bridge.Memory) error {
		buffer, offset = pageOf(d.Binding()).Object(idOf(m)), m.Offset
		return nil
	})
	return buffer, offset, err
}

// Texture flushes, and returns the GPUTexture behind an image, to sample or copy.
// It is destroyed when the image is closed or collected.
func Texture(ctx context.Context, image *compute.Image) (texture js.Value, err error) {
	err = inOrder(ctx, image, func(d *engine.Device, m bridge.Memory) error {
		texture = pageOf(d.Binding()).Object(idOf(m))
		return nil
	})
	return texture, err
}
