// Package alloc makes a device's buffers and images, accounts for them, keeps closed
// scratch for reuse, and collects what was dropped without being closed.
//
// Every method may be called from any goroutine.
package alloc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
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

// Usage is what compute.MemoryUsage describes.
type Usage struct {
	Buffers, Images  int
	Bytes, PeakBytes int64
	Collected        int
	IdleBytes        int64
}

// Allocator is the memory of one device.
type Allocator struct {
	queue     *queue.Queue
	info      *driver.Info
	allocated int64 // the bytes that the driver holds; guarded by the queue's Call

	mu      sync.Mutex           // guards the rest
	listed  map[*Memory]struct{} // nil once the device is closed
	idle    []*Memory            // closed scratch, by capacity
	usage   Usage
	doomed  int64 // the weight of what is closed but not yet released
	sweepAt int64 // the bytes in use past which an allocation looks for dropped buffers
}

// New returns the allocator of a queue's device.
func New(q *queue.Queue, info *driver.Info) *Allocator {
	return &Allocator{queue: q, info: info, allocated: queue.StatusBytes, listed: map[*Memory]struct{}{}}
}

// Usage returns the totals of the listed memories that are open.
func (a *Allocator) Usage() Usage {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.usage
}

// List returns those memories, in no order.
func (a *Allocator) List() []*Memory {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Collect(maps.Keys(a.listed))
}

// Forget empties the books of a device that has been closed.
func (a *Allocator) Forget() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listed, a.idle, a.usage = nil, nil, Usage{PeakBytes: a.usage.PeakBytes}
}

// Buffer allocates m.Size bytes, and some slack: an empty range cannot be
// bound, and a uniform block is bound in whole vec4s.
func (a *Allocator) Buffer(ctx context.Context, m *Memory) error {
	most := a.info.Limits.BufferBytes &^ 3
	if m.Size > most {
		return fault.Errorf(driver.ErrLimit, "a buffer of %s is past the %s that %s allows; split the data over several buffers",
			fault.Bytes(m.Size), fault.Bytes(most), a.info.Name)
	}
	m.Capacity = min(RoundUp(max(m.Size, 1), driver.BindAlign), most)
	return a.Make(ctx, m, func(device driver.Device) (err error) {
		m.Buffer, err = device.NewBuffer(m.Capacity)
		return err
	})
}

// Image gives m the image that create makes of m.Desc.
func (a *Allocator) Image(m *Memory, create func(driver.Device, driver.ImageDesc) (driver.Image, error)) error {
	for level := range m.Desc.Levels {
		m.Size += m.TexelBytes(m.Desc.LevelSize(level))
	}
	if m.Capacity = m.Size; m.Size > a.info.Limits.BufferBytes {
		return fault.Errorf(driver.ErrLimit, "an image of %s is past the %s that %s allows", fault.Bytes(m.Size), fault.Bytes(a.info.Limits.BufferBytes), a.info.Name)
	}
	return a.Make(a.queue.Life(), m, func(device driver.Device) (err error) {
		m.Image, err = create(device, m.Desc)
		return err
	})
}

// Make has create give m its m.Capacity bytes. If the device is out of memory,
// it frees all that nobody wants, and tries once more.
func (a *Allocator) Make(ctx context.Context, m *Memory, create func(driver.Device) error) error {
	m.from, m.Owner = a, m
	try := func(_ context.Context, device driver.Device) (err error) {
		// Past the card's size, NVIDIA's OpenGL driver stalls and wgpu fills the host's memory.
		if card := a.info.GlobalMemory; a.info.Type == driver.DiscreteGPU && card > 0 && a.allocated+m.Capacity > card {
			err = fmt.Errorf("%w: the card has %s in all", driver.ErrOutOfMemory, fault.Bytes(card))
		} else if err = create(device); err == nil {
			a.allocated += m.Capacity
			a.mu.Lock()
			defer a.mu.Unlock()
			a.count(m, 1)
			return nil
		}
		return a.queue.DriverError(fault.ErrRun, fmt.Sprintf("allocating %s with %s in use", fault.Bytes(m.Size), fault.Bytes(a.Usage().Bytes)), err)
	}
	err := a.makeRoom(ctx, m.Size)
	if err == nil {
		err = a.queue.Call(ctx, try)
	}
	if errors.Is(err, driver.ErrOutOfMemory) && a.queue.MayWait() {
		a.sweep(m.Size)
		a.Trim()
		if err = a.reclaim(ctx); err == nil {
			err = a.queue.Call(ctx, try)
		}
	}
	return cmp.Or(err, a.queue.Err())
}

// count adds m to the totals, or with sign -1 takes it out. The caller holds mu.
func (a *Allocator) count(m *Memory, sign int) {
	if !m.Listed {
		return
	}
	if delete(a.listed, m); sign > 0 {
		a.listed[m] = struct{}{}
	}
	if m.Image != nil {
		a.usage.Images += sign
	} else {
		a.usage.Buffers += sign
	}
	a.usage.Bytes += int64(sign) * m.Bytes()
	a.usage.PeakBytes = max(a.usage.PeakBytes, a.usage.Bytes)
}

// doom queues the release of closed memory. The caller holds mu.
func (a *Allocator) doom(m *Memory) {
	a.doomed += m.weight()
	a.queue.Discard(m)
}

// makeRoom keeps the memory that nobody wants any more in bounds.
func (a *Allocator) makeRoom(ctx context.Context, size int64) error {
	a.mu.Lock()
	grown := a.usage.Bytes > max(a.sweepAt, firstSweep)
	a.mu.Unlock()
	if grown {
		a.sweep(size)
	}
	a.mu.Lock()
	crowded := a.doomed > maxDoomed
	a.mu.Unlock()
	if crowded && a.queue.MayWait() {
		return a.reclaim(ctx)
	}
	return nil
}

// sweep closes the buffers and images that were dropped without Close. Their
// cleanups would too, but at no time that can be waited for.
func (a *Allocator) sweep(coming int64) {
	runtime.GC()
	var dropped []*Memory
	a.mu.Lock()
	a.sweepAt = 2 * coming
	for m := range a.listed {
		if m.handle != (weak.Pointer[Handle]{}) && m.handle.Value() == nil {
			dropped = append(dropped, m)
		} else {
			a.sweepAt += 2 * m.Bytes()
		}
	}
	a.mu.Unlock()
	for _, m := range dropped {
		m.close(true)
	}
}

// reclaim waits until all that has been closed is released.
func (a *Allocator) reclaim(ctx context.Context) error {
	e, err := a.queue.Mark(ctx)
	if err == nil {
		err = e.Await(ctx)
	}
	if err == nil {
		err = a.queue.Flush(ctx)
	}
	return err
}

// Scratch is Buffer for memory that is kept for the next Scratch once it is closed. It
// takes the smallest idle memory that is large enough. If there is none it frees the
// largest, which m's new memory will stand in for.
func (a *Allocator) Scratch(ctx context.Context, m *Memory) error {
	m.from, m.Owner, m.scratch = a, m, true
	a.mu.Lock()
	i, _ := slices.BinarySearchFunc(a.idle, max(m.Size, driver.BindAlign), byCapacity)
	if i < len(a.idle) {
		m.Buffer, m.Capacity = a.idle[i].Buffer, a.idle[i].Capacity
		a.idle = slices.Delete(a.idle, i, i+1)
		a.usage.IdleBytes -= m.Capacity
		a.count(m, 1)
	} else {
		a.dropIdle(max(i-1, 0))
	}
	a.mu.Unlock()
	if m.Buffer != nil {
		return nil
	}
	return a.Buffer(ctx, m)
}

// Trim frees the idle scratch, once queued work is done with it.
func (a *Allocator) Trim() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.dropIdle(0)
}

func byCapacity(m *Memory, capacity int64) int { return cmp.Compare(m.Capacity, capacity) }

// keepIdle keeps closed memory for reuse. Work that is queued on it needs no wait,
// as the next user's comes after it. The caller holds mu.
func (a *Allocator) keepIdle(m *Memory) {
	i, _ := slices.BinarySearchFunc(a.idle, m.Capacity, byCapacity)
	a.idle = slices.Insert(a.idle, i, m)
	a.usage.IdleBytes += m.Capacity
}

// dropIdle frees the idle memory from an index on. The caller holds mu.
func (a *Allocator) dropIdle(from int) {
	for _, m := range a.idle[from:] {
		a.usage.IdleBytes -= m.Capacity
		a.doom(m)
	}
	a.idle = slices.Delete(a.idle, from, len(a.idle))
}
