//go:build (js && wasm) || (cgo && (linux || darwin || windows) && (amd64 || arm64))

package interop

import (
	"context"
	"errors"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/backend_wgpu/internal/engine"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
)

// Flush hands the work queued on dev to WebGPU's queue, and does not wait for it.
// Call it before submitting anything that uses shared memory: the application's
// commands then come after that work, and before all that is queued later.
func Flush(ctx context.Context, dev *compute.Device) error {
	return inOrder(ctx, dev, func(*engine.Device, bridge.Memory) error { return nil })
}

func open(ctx context.Context, gpu binding.Adapter, options []compute.OpenOption) (*compute.Device, error) {
	dev, err := bridge.Kit.Open(engine.Backend(nil).Name(), func(config driver.Config) (driver.Device, error) {
		return engine.Adapter{GPU: gpu}.Open(ctx, config)
	}, options)
	if err != nil {
		return nil, err
	}
	return dev.(*compute.Device), nil
}

func engineOf(d driver.Device) (*engine.Device, error) {
	e, ok := d.(*engine.Device)
	if !ok {
		return nil, bridge.Invalid("%s is not a WebGPU device; open one with the selector \"wgpu\"", d.Info().Name)
	}
	return e, nil
}

func inOrder(ctx context.Context, owner any, f func(*engine.Device, bridge.Memory) error) error {
	return bridge.Kit.InOrder(ctx, owner, func(d driver.Device, m bridge.Memory) error {
		e, err := engineOf(d)
		if err != nil {
			return err
		}
		return f(e, m)
	})
}

// neededUsage lets a buffer be bound, read and written.
const neededUsage = binding.Storage | binding.CopySrc | binding.CopyDst

func wrap[T any](dev *compute.Device, size int64, usage binding.BufferUsage, options []compute.MemoryOption,
	enter func(binding.Device, binding.ID) error) (*compute.Buffer[T], error) {
	if usage&neededUsage != neededUsage {
		return nil, bridge.Invalid("the buffer has the usage %#x; create it with the usages storage, copy source and copy destination", uint32(usage))
	}
	b := new(compute.Buffer[T])
	err := bridge.Kit.AdoptBuffer(dev, b, size, options, func(d driver.Device) (driver.Buffer, error) {
		e, err := engineOf(d)
		if err != nil {
			return nil, err
		}
		return e.AdoptBuffer(enter)
	})
	if refusal, ok := errors.AsType[*binding.Error](err); ok && refusal.Fault == binding.Invalid {
		return nil, bridge.Invalid("the buffer is destroyed, mapped or from another WebGPU device (%w)", refusal)
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

// idOf returns the number of a buffer or an image in its binding.
func idOf(m bridge.Memory) binding.ID {
	if m.Image != nil {
		return m.Image.(*engine.Image).ID()
	}
	return m.Buffer.(*engine.Buffer).ID()
}
