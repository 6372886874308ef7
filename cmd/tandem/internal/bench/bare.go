package bench

import (
	"context"
	"errors"
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/textbook"
	"github.com/tandem-gpu/tandem/shaders"
)

// bare is the driver alone, for an API that takes no GLSL. A kernel is translated with no guard, workaround or
// change of shape, and goes straight to a backend's device of its own, which has none of the API's optional checks.
type bare struct {
	ctx    context.Context
	device driver.Device
}

func openBare(ctx context.Context, info driver.Info) (*bare, error) {
	all := driver.Backends()
	adapters, err := all[slices.IndexFunc(all, func(b driver.Backend) bool { return b.Name() == info.Backend })].Adapters(ctx)
	if err != nil {
		return nil, err
	}
	if info.Index >= len(adapters) {
		return nil, errors.New("the device is no longer listed")
	}
	device, err := adapters[info.Index].Open(ctx, driver.Config{Plain: true, Log: func(int, string) {}, Lost: func(error) {}})
	return &bare{ctx, device}, err
}

func (d *bare) close() { _ = d.device.Close() }

type bareBuffer struct {
	driver.Buffer
	size int64
}

func (b bareBuffer) free() { b.Release() }

func (d *bare) newBuffer(size int) (buffer, error) {
	b, err := d.device.NewBuffer(int64(size))
	return bareBuffer{b, int64(size)}, err
}

func (d *bare) write(b buffer, data []byte) error {
	return d.device.Write(d.ctx, b.(bareBuffer).Buffer, 0, data)
}

func (d *bare) read(b buffer, data []byte) error {
	return d.device.Read(d.ctx, b.(bareBuffer).Buffer, 0, data)
}

func (d *bare) load(k *textbook.Kernel, buffers [3]buffer) (run func(int) error, free func(), err error) {
	program, err := shaders.Parse(k.Name, k.Source(), shaders.Options{NoGuards: true})
	if err != nil {
		return nil, nil, err
	}
	kernel, err := d.device.NewKernel(d.ctx, driver.KernelDesc{Program: program, Plain: true})
	if err != nil {
		return nil, nil, err
	}
	launch := driver.Command{
		Op: driver.OpDispatch, Kernel: kernel, Groups: [3]uint32{uint32(k.Groups[0]), uint32(k.Groups[1]), 1}, Bindings: make([]driver.Binding, len(program.Resources)),
	}
	for i, r := range program.Resources {
		if b := buffers[r.Binding].(bareBuffer); r.Used {
			launch.Bindings[i] = driver.Binding{Buffer: b.Buffer, Size: b.size}
		}
	}
	return func(launches int) (err error) {
		const most = 256 // as in the kit's batches
		for ; launches > 0 && err == nil; launches -= most {
			err = d.run(slices.Repeat([]driver.Command{launch}, min(launches, most)))
		}
		return err
	}, kernel.Release, nil
}

func (d *bare) run(commands []driver.Command) error {
	fence, err := d.device.Submit(commands)
	if err != nil {
		return err
	}
	defer fence.Release()
	err = fence.Wait(context.WithoutCancel(d.ctx)) // nothing may be released before it ends
	for i := range commands {
		err = errors.Join(err, commands[i].Err)
	}
	return err
}
