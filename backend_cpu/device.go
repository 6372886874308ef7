package backend_cpu

import (
	"context"
	"fmt"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// device is an open CPU device.
type device struct {
	*queue
	info driver.Info
	mode mode
	log  func(level int, message string)
	free int64 // bytes left of the memory budget
}

func newDevice(info driver.Info, mode mode, log func(int, string)) *device {
	return &device{queue: newQueue(), info: info, mode: mode, log: log, free: memoryBudget()}
}

func (d *device) Info() driver.Info { return d.info }

// allocation is a share of a device's memory budget.
type allocation struct {
	device *device
	size   int64
}

func (d *device) allocate(size int64) (allocation, error) {
	if size > d.free {
		return allocation{}, fmt.Errorf("%w: %d of the CPU device's %d bytes are free", driver.ErrOutOfMemory, d.free, memoryBudget())
	}
	d.free -= size
	return allocation{d, size}, nil
}

type buffer struct {
	allocation
	data []byte
}

func (d *device) NewBuffer(size int64) (driver.Buffer, error) {
	a, err := d.allocate(size)
	if err != nil {
		return nil, err
	}
	return &buffer{a, make([]byte, size, (size+7)&^7+jit.Slack)}, nil
}

func (b *buffer) Release() {
	b.device.free += b.size
	b.data = nil
}

func bytesOf(b driver.Buffer, offset int64) []byte { return b.(*buffer).data[offset:] }

type image struct {
	allocation
	texels *texture.Image
}

func (d *device) NewImage(desc driver.ImageDesc) (driver.Image, error) {
	a, err := d.allocate(texture.Bytes(desc))
	if err != nil {
		return nil, err
	}
	return &image{a, texture.New(desc)}, nil
}

func (m *image) Release() {
	m.device.free += m.size
	m.texels = nil
}

func (d *device) Write(ctx context.Context, dst driver.Buffer, offset int64, data []byte) error {
	if err := d.drain(ctx); err != nil {
		return err
	}
	copy(bytesOf(dst, offset), data)
	return nil
}

func (d *device) Read(ctx context.Context, src driver.Buffer, offset int64, data []byte) error {
	if err := d.drain(ctx); err != nil {
		return err
	}
	copy(data, bytesOf(src, offset))
	return nil
}
