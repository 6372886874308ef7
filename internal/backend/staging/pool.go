// Package staging moves bytes between Go memory and a device through a bounded
// set of host-visible buffers. The GPU backends share it: each supplies the
// buffers and the device-side copy, and this package reuses the buffers, cuts
// a transfer into chunks, and overlaps the CPU's copying with the device's.
package staging

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"sync"
)

// A Buffer is memory that both the CPU and the device can reach. One goroutine
// at a time uses it.
type Buffer interface {
	// Size returns the size that the buffer was created with.
	Size() int
	// Ready reports whether Map would return without waiting for the device.
	// It does not block.
	Ready() bool
	// Map waits until the device has finished with the buffer, and returns its
	// bytes. They are valid until the buffer is next given to the device.
	Map(ctx context.Context) ([]byte, error)
	// Free releases the buffer, which queued device work may still be using.
	Free()
}

// Sizes in bytes.
const (
	// MaxChunk is the size of the largest buffer that a pool makes.
	MaxChunk = 32 << 20
	// Limit suits a pool for one direction: with three chunks, one is with the
	// CPU, one with the device and one queued.
	Limit = 3 * MaxChunk

	minBuffer = 4 << 10
)

// maxBuffers keeps a stream of small transfers from filling the byte limit
// with thousands of driver objects.
const maxBuffers = 64

// ErrClosed is returned by a pool that has been closed.
var ErrClosed = errors.New("the staging pool is closed")

// A Pool keeps buffers for reuse and bounds their total size. Its methods may
// be called from any goroutine.
type Pool[B Buffer] struct {
	limit  int
	create func(size int) (B, error)

	mu           sync.Mutex
	idle         []B // oldest first; the device may still be using them
	count, bytes int // of all buffers, idle or taken
	closed       bool
	returned     chan struct{} // closed by the next Put or Close; nil if nobody waits
}

// NewPool returns a pool that holds at most limit bytes, which is at least
// MaxChunk. create makes a buffer whose size is a power of two.
func NewPool[B Buffer](limit int, create func(size int) (B, error)) *Pool[B] {
	return &Pool[B]{limit: max(limit, MaxChunk), create: create}
}

// Get takes a buffer of at least size bytes, which is at most MaxChunk. It
// waits while the pool's whole limit is taken. The device may still be using
// the buffer: call Map before writing to it.
func (p *Pool[B]) Get(ctx context.Context, size int) (B, error) {
	for {
		b, returned, err := p.take(size)
		if returned == nil {
			return b, err
		}
		select {
		case <-returned:
		case <-ctx.Done():
			return b, ctx.Err()
		}
	}
}

// TryGet is like Get, but reports false instead of waiting.
func (p *Pool[B]) TryGet(size int) (b B, ok bool, err error) {
	b, returned, err := p.take(size)
	return b, returned == nil && err == nil, err
}

// take returns a buffer, an error, or a channel to wait on before trying again.
func (p *Pool[B]) take(size int) (b B, returned <-chan struct{}, err error) {
	size = roundUp(max(size, minBuffer))
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return b, nil, ErrClosed
	}
	oldest := slices.IndexFunc(p.idle, func(b B) bool { return b.Size() == size })
	if oldest >= 0 && p.idle[oldest].Ready() {
		return p.remove(oldest), nil, nil
	}
	// Waiting for a busy buffer would stall the pipeline, so a new one is
	// preferred, even at the price of buffers of other sizes.
	if !p.makeRoom(size) {
		if oldest = slices.IndexFunc(p.idle, func(b B) bool { return b.Size() == size }); oldest >= 0 {
			return p.remove(oldest), nil, nil
		}
		if p.returned == nil {
			p.returned = make(chan struct{})
		}
		return b, p.returned, nil
	}
	if b, err = p.create(size); err == nil {
		p.count++
		p.bytes += size
	}
	return b, nil, err
}

// makeRoom frees idle buffers of other sizes until one of size fits.
func (p *Pool[B]) makeRoom(size int) bool {
	for p.bytes+size > p.limit || p.count == maxBuffers {
		other := slices.IndexFunc(p.idle, func(b B) bool { return b.Size() != size })
		if other < 0 {
			return false
		}
		p.free(p.remove(other))
	}
	return true
}

func (p *Pool[B]) remove(i int) B {
	b := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return b
}

func (p *Pool[B]) free(b B) {
	p.count--
	p.bytes -= b.Size()
	b.Free()
}

// Put returns a buffer, even one that the device is still using.
func (p *Pool[B]) Put(b B) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		p.free(b)
		return
	}
	p.idle = append(p.idle, b)
	p.wake()
}

func (p *Pool[B]) wake() {
	if p.returned != nil {
		close(p.returned)
		p.returned = nil
	}
}

// Bytes returns the total size of the pool's buffers.
func (p *Pool[B]) Bytes() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bytes
}

// Close frees the idle buffers and wakes every waiter. Buffers that are taken
// are freed when they come back.
func (p *Pool[B]) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, b := range p.idle {
		p.free(b)
	}
	p.idle = nil
	p.wake()
}

// roundUp returns the least power of two that is at least n, for n ≥ 1.
func roundUp(n int) int { return 1 << bits.Len(uint(n-1)) }
