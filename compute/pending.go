package compute

import (
	"context"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/raw"
)

// Pending is a read that has started.
type Pending[T any] struct {
	data  []T
	event *Event
	// A large read keeps a copy on the device until the first Wait fetches it.
	copied  transfer.Span
	fetched bool // guarded by busy
	busy    chan struct{}
	closed  atomic.Bool
}

// StartRead starts to read all the elements, as all the work queued before this
// call leaves them, and returns without waiting. A read of more than 1 MiB holds a
// copy on the device, which Device.Memory counts as a buffer, until it has been waited
// for, closed, or dropped and collected.
func (b *Buffer[T]) StartRead() (*Pending[T], error) {
	s, err := b.whole()
	if err == nil {
		err = s.allows(s.Memory, queue.Reads)
	}
	if err != nil {
		return nil, err
	}
	d := s.device
	p := &Pending[T]{data: make([]T, s.Size/int64(s.Element.Size)), busy: make(chan struct{}, 1)}
	if s.Words().Size <= driver.MaxInline {
		p.event, err = d.event(s.StartRead(d.queue.Life(), raw.Bytes(p.data)))
	} else if p.copied, err = s.Snapshot(observe.NewMemory("pending read", s.Element, true)); err == nil {
		p.copied.Handle = p.copied.Memory.NewHandle()
		if p.event, err = d.Mark(); err != nil {
			p.copied.Memory.Close()
		}
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Done reports whether the work before the read has ended.
func (p *Pending[T]) Done() bool { return p == nil || p.event.Done() }

// Wait returns the elements. After a cancelled Wait, another may follow.
func (p *Pending[T]) Wait(ctx context.Context) ([]T, error) {
	if p == nil || p.event == nil {
		return nil, errorf(ErrInvalid, "there is no read; start one with StartRead")
	}
	if p.closed.Load() {
		return nil, errorf(ErrClosed, "the read is closed")
	}
	ctx = orBackground(ctx)
	if err := p.event.Wait(ctx); err != nil {
		return nil, err
	}
	select {
	case p.busy <- struct{}{}:
	default: // only another Wait, never an ended context, keeps a finished read from its caller
		select {
		case p.busy <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	defer func() { <-p.busy }()
	if p.copied.Memory != nil && !p.fetched {
		if err := p.copied.Read(ctx, raw.Bytes(p.data)); err != nil {
			return nil, err
		}
		p.copied.Memory.Close()
		p.fetched = true
	}
	return p.data, nil
}

// Close gives up the read, and frees its copy on the device. A later Wait fails with
// ErrClosed. It is not needed after a Wait that succeeded, whose result stays valid.
func (p *Pending[T]) Close() error {
	if p != nil && p.event != nil {
		p.closed.Store(true)
		if p.copied.Memory != nil {
			p.copied.Memory.Close()
		}
	}
	return nil
}
