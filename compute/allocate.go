package compute

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"weak"

	"github.com/tandem-gpu/tandem/compute/driver"
)

const (
	// maxDoomed is how much closed memory may wait for the queue before an allocation
	// waits for it in turn. Each object weighs at least minWeight, which bounds their number.
	maxDoomed = 256 << 20
	minWeight = 64 << 10
	// firstSweep is the bytes in use at which dropped buffers are first looked for.
	// Go does not see device memory, so it may have no reason of its own to collect.
	firstSweep = 1 << 30
)

func (m *memory) weight() int64 { return max(m.capacity, minWeight) }

// newBuffer allocates m.size bytes, and some slack: an empty range cannot be
// bound, and a uniform block is bound in whole vec4s.
func (d *Device) newBuffer(m *memory) error { return d.newBufferWithin(d.life, m) }

func (d *Device) newBufferWithin(ctx context.Context, m *memory) error {
	most := d.info.Limits.BufferBytes &^ 3
	if m.size > most {
		return errorf(ErrLimit, "a buffer of %s is past the %s that %s allows; split the data over several buffers",
			byteCount(m.size), byteCount(most), d.info.Name)
	}
	m.capacity = min(roundUp(max(m.size, 1), driver.BindAlign), most)
	return d.allocateWithin(ctx, m, func() (err error) {
		m.buffer, err = d.driver.NewBuffer(m.capacity)
		return err
	})
}

// newScratch allocates a buffer for the kit's own use.
func (d *Device) newScratch(size int64) (*memory, error) {
	m := &memory{size: size, internal: true}
	return m, d.newBuffer(m)
}

// allocate gives m its device memory by calling create.
func (d *Device) allocate(m *memory, create func() error) error {
	return d.allocateWithin(d.life, m, create)
}

func (d *Device) allocateWithin(ctx context.Context, m *memory, create func() error) error {
	m.device = d
	m.noteMade()
	if err := d.makeRoom(ctx, m.size); err != nil {
		return err
	}
	err := d.create(ctx, m, create)
	if errors.Is(err, ErrOutOfMemory) && d.mayWait() == nil {
		d.sweep(m.size)
		d.Trim()
		if err = d.reclaim(ctx); err == nil {
			err = d.create(ctx, m, create)
		}
	}
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.Err(); err != nil {
		return err
	}
	d.count(m, 1)
	return nil
}

func (d *Device) create(ctx context.Context, m *memory, create func() error) error {
	if err := d.lock(ctx, d.turn); err != nil {
		return err
	}
	defer func() { <-d.turn }()
	var err error
	// Past the card's size, NVIDIA's OpenGL driver stalls and wgpu fills the host's memory.
	if card := d.info.GlobalMemory; d.info.Type == DiscreteGPU && card > 0 && d.allocated+m.capacity > card {
		err = fmt.Errorf("%w: the card has %s in all", ErrOutOfMemory, byteCount(card))
	} else {
		err = create()
	}
	if err != nil {
		return d.driverError(ErrRun, fmt.Sprintf("allocating %s with %s in use", byteCount(m.size), byteCount(d.Memory().Bytes)), err)
	}
	d.allocated += m.capacity
	return nil
}

// makeRoom keeps the memory that nobody wants any more in bounds.
func (d *Device) makeRoom(ctx context.Context, size int64) error {
	d.mu.Lock()
	grown := d.usage.Bytes > max(d.sweepAt, firstSweep)
	d.mu.Unlock()
	if grown {
		d.sweep(size)
	}
	d.mu.Lock()
	crowded := d.doomed > maxDoomed
	d.mu.Unlock()
	if crowded && d.mayWait() == nil {
		return d.reclaim(ctx)
	}
	return nil
}

// sweep closes the buffers and images that were dropped without Close. Their
// cleanups would too, but at no time that can be waited for.
func (d *Device) sweep(coming int64) {
	runtime.GC()
	var dropped []*memory
	live := coming
	d.mu.Lock()
	for m := range d.memories {
		if m.handles != (weak.Pointer[owner]{}) && m.handles.Value() == nil {
			dropped = append(dropped, m)
		} else {
			live += m.size
		}
	}
	d.sweepAt = 2 * live
	d.mu.Unlock()
	for _, m := range dropped {
		m.collect()
	}
}

// reclaim waits until all that has been closed is released.
func (d *Device) reclaim(ctx context.Context) error {
	e, err := d.mark(ctx)
	if err == nil {
		err = e.await(ctx)
	}
	if err == nil {
		err = d.flush(ctx)
	}
	return err
}
