package bench

import (
	"context"
	"errors"

	"github.com/tandem-gpu/tandem/compute"
)

// kit is the work written with package compute, as its documentation advises.
type kit struct {
	ctx                     context.Context
	device                  *compute.Device
	saxpyKernel, stepKernel *compute.Kernel
	step                    *compute.Call
}

func openKit(ctx context.Context, device *compute.Device) (_ *kit, err error) {
	k := &kit{ctx: ctx, device: device}
	if k.saxpyKernel, err = device.Compile(ctx, saxpySource); err == nil {
		k.stepKernel, err = device.Compile(ctx, stepSource)
	}
	if err == nil {
		k.step, err = k.stepKernel.Bind(nil)
	}
	if err != nil {
		k.close()
		return nil, err
	}
	return k, nil
}

func (k *kit) close() { _ = errors.Join(k.saxpyKernel.Close(), k.stepKernel.Close()) }

type kitBuffer struct{ *compute.Buffer[byte] }

func (b kitBuffer) free() { _ = b.Close() }

func bytesIn(b buffer) *compute.Buffer[byte] { return b.(kitBuffer).Buffer }

func (k *kit) newBuffer(size int) (buffer, error) {
	b, err := compute.Alloc[byte](k.device, size)
	return kitBuffer{b}, err
}

func (k *kit) write(b buffer, data []byte) error {
	if err := bytesIn(b).Write(0, data); err != nil {
		return err
	}
	return k.device.Wait(k.ctx)
}

func (k *kit) read(b buffer, data []byte) error { return bytesIn(b).Read(k.ctx, 0, data) }

func (k *kit) saxpy(a float32, x, y buffer, n, launches int) error {
	for range launches {
		if err := k.saxpyKernel.Run(n, compute.Args{"a": a, "x": bytesIn(x), "y": bytesIn(y)}); err != nil {
			return err
		}
	}
	return k.device.Wait(k.ctx)
}

func (k *kit) steps(state buffer, runs int) error {
	return k.stepEach(state, runs, func() error { return nil })
}

func (k *kit) roundTrips(state buffer, runs int, data []byte) error {
	return k.stepEach(state, runs, func() error { return k.read(state, data) })
}

func (k *kit) stepEach(state buffer, runs int, after func() error) error {
	if err := k.step.Set("state", bytesIn(state)); err != nil {
		return err
	}
	for i := range uint32(runs) {
		if err := errors.Join(k.step.Set("k", i), k.step.Run(groupSize), after()); err != nil {
			return err
		}
	}
	return k.device.Wait(k.ctx)
}
