package alloc

import (
	"context"
	"errors"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// Bytes returns the present size of a buffer.
func (m *Memory) Bytes() int64 { return max(m.Size, m.size.Load()) }

// Room returns the bytes that a buffer can have without moving.
func (m *Memory) Room() int64 {
	if home := m.home.Load(); home != nil {
		return home.Capacity
	}
	return m.Capacity
}

// Reserve gives a buffer room for size bytes, and keeps the first so many. If it must move, it takes half
// as much again as it had, so that the copies add up to a constant for each byte. One call at a time.
func (m *Memory) Reserve(ctx context.Context, size, keep int64) error {
	a, room := m.from, m.Room()
	if size <= room {
		return nil
	}
	larger := &Memory{Size: max(size, min(room+room/2, a.info.Limits.BufferBytes&^3))}
	err := a.Buffer(ctx, larger)
	if errors.Is(err, driver.ErrOutOfMemory) && larger.Size > size {
		larger.Size = size
		err = a.Buffer(ctx, larger)
	}
	if err != nil {
		return err
	}
	unwanted := larger
	err = a.queue.Move(ctx, &m.Object, m.Buffer, larger.Buffer, RoundUp(keep, 4), func() {
		if unwanted = m.home.Swap(larger); unwanted == nil {
			unwanted = &Memory{Buffer: m.Buffer, Capacity: m.Capacity, from: a}
		}
	})
	unwanted.Close()
	return err
}

// Extend makes a buffer so many bytes long, which it has room for.
func (m *Memory) Extend(size int64) {
	a := m.from
	a.mu.Lock()
	defer a.mu.Unlock()
	_, counted := a.listed[m]
	if counted {
		a.count(m, -1)
	}
	if m.size.Store(size); counted {
		a.count(m, 1)
	}
}
