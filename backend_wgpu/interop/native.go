//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package interop

import (
	"context"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/engine"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/native"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
)

// NewInstance makes an instance for Vulkan, Metal and Direct3D 12. Use it in
// place of wgpu.CreateInstance, which with a descriptor aborts at random, and
// without one also starts OpenGL and takes over the thread's context.
func NewInstance() *wgpu.Instance { return native.NewInstance() }

// Open returns a Tandem device that works on the application's device, which was
// requested from adapter, with that device's limits and features. It holds a
// reference of its own, and closing it leaves the application's device working.
//
// Tandem submits and polls from other goroutines, so the application's map
// callbacks may run there. The two share the device's one stack of error scopes:
// an error made while both are inside a call may reach the wrong one.
func Open(ctx context.Context, adapter *wgpu.Adapter, device *wgpu.Device, options ...compute.OpenOption) (*compute.Device, error) {
	if adapter == nil || device == nil || *adapter == (wgpu.Adapter{}) || *device == (wgpu.Device{}) {
		return nil, bridge.Invalid("there is no adapter or no device; pass those that the application requested")
	}
	return open(ctx, native.Borrow(adapter, device), options)
}

// WrapBuffer returns the application's buffer as one of Tandem's, with no copy.
// It needs the usages storage, copy source and copy destination. Closing the
// result releases only Tandem's reference; until then the application must not
// destroy the buffer.
func WrapBuffer[T any](dev *compute.Device, buffer *wgpu.Buffer, options ...compute.MemoryOption) (*compute.Buffer[T], error) {
	if buffer == nil || *buffer == (wgpu.Buffer{}) {
		return nil, bridge.Invalid("there is no buffer to wrap")
	}
	return wrap[T](dev, int64(buffer.GetSize()), binding.BufferUsage(buffer.GetUsage()), options,
		func(gpu binding.Device, id binding.ID) error { return native.Import(gpu, id, buffer) })
}

// Buffer flushes, and returns the WebGPU buffer behind b and the byte at which b
// starts in it. It has every usage but mapping, so it can be drawn from. The
// application releases it, and does not destroy it.
func Buffer[T any](ctx context.Context, b *compute.Buffer[T]) (buffer *wgpu.Buffer, offset int64, err error) {
	err = inOrder(ctx, b, func(d *engine.Device, m bridge.Memory) (err error) {
		offset = m.Offset
		buffer, err = native.ExportBuffer(d.Binding(), idOf(m))
		return err
	})
	return buffer, offset, err
}

// Texture flushes, and returns the WebGPU texture behind an image, to sample or
// copy. The application releases it, and does not destroy it.
func Texture(ctx context.Context, image *compute.Image) (texture *wgpu.Texture, err error) {
	err = inOrder(ctx, image, func(d *engine.Device, m bridge.Memory) (err error) {
		texture, err = native.ExportTexture(d.Binding(), idOf(m))
		return err
	})
	return texture, err
}
