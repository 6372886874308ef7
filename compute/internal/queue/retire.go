package queue

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// retireWhile waits for and retires batches, oldest first, while there are any
// and more says so. It also returns when enough is closed, should another
// goroutine be doing the same.
func (q *Queue) retireWhile(ctx context.Context, enough <-chan struct{}, more func() bool) error {
	if err := q.owner.MayWait(); err != nil {
		return err
	}
	return q.withUnless(ctx, q.retiring, enough, func() error {
		return q.within(ctx, func(ctx context.Context) error {
			for q.Err() == nil && q.retired.Load() < q.submitted.Load() && more() {
				q.mu.Lock()
				b := q.inFlight[0]
				q.mu.Unlock()
				if b.fence != nil {
					err := b.fence.Wait(ctx)
					if err != nil && ctx.Err() != nil && fault.OfContext(err) {
						return err
					}
					b.err = q.DriverError(fault.ErrRun, "waiting for the device", err)
				}
				q.retire(b)
			}
			return q.Err()
		})
	})
}

// retire hands out the results of the oldest batch, which has ended.
func (q *Queue) retire(b *batch) {
	if n := len(b.commands) - 2; b.slots > 0 && b.err == nil {
		b.err = q.DriverError(fault.ErrRun, "reading the kernels' status", b.fetch(n, b.words[:4*b.slots]))
	}
	b.settleTickets()
	for i := range b.steps {
		q.settle(b, &b.steps[i])
	}
	if o := q.Observer(); o != nil {
		o.Retired(b.steps)
	}
	if b.fence != nil {
		b.fence.Release()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range b.events {
		e.err = cmp.Or(e.err, q.Err()) // a driver may go on answering, with zeros, once it is lost
		close(e.done)
	}
	for _, g := range b.garbage {
		q.trash = append(q.trash, g.Releaser)
	}
	if b.cost > 0 {
		q.meter.learn(b, time.Since(b.began))
	}
	if b.source != nil {
		q.recycle(b.source)
	}
	q.inFlight = slices.Delete(q.inFlight, 0, 1)
	q.recycle(b)
	q.retired.Add(1)
}

// recycle keeps a batch for nextBatch. The caller holds mu.
func (q *Queue) recycle(b *batch) {
	if b.reset(); len(q.spare) <= maxInFlight {
		q.spare = append(q.spare, b)
	}
}

// fetch returns what collect read with command i.
func (b *batch) fetch(i int, dst []byte) error {
	if err := cmp.Or(b.commands[i].Err, b.commands[i+1].Err); err != nil {
		return err
	}
	return b.fence.Data(i, 0, dst)
}

// settle works out whether a step succeeded. A failure, its own or that of what it
// read, passes to all that it wrote, so that no read returns what was never made.
func (q *Queue) settle(b *batch, s *Step) {
	if s.first < s.end {
		if s.Err = b.err; b.err == nil {
			s.Command, s.Err = &b.commands[s.main], q.outcome(b, s)
		}
	}
	err := s.Err
	if q.damaged = q.damaged || err != nil; q.damaged {
		for i := 0; i < len(s.uses) && err == nil; i++ {
			err = s.uses[i].met()
		}
		for _, u := range s.uses {
			u.note(err)
		}
	}
	if s.Event != nil {
		s.Event.record(b, s, err)
	}
	if s.dropped {
		q.hasDropped.Store(true)
	} else if s.Err != nil {
		q.mu.Lock()
		q.failure = cmp.Or(q.failure, s.Err)
		q.mu.Unlock()
		// A loss is reported by itself, and the failure of a whole batch once.
		if q.Err() == nil && !errors.Is(s.Err, q.reported) {
			q.reported = s.Err
			q.owner.Failed(s.Err, s.Trace)
		}
	}
}

// outcome returns the failure of a step's own commands, in a batch that ran.
func (q *Queue) outcome(b *batch, s *Step) (err error) {
	for i := s.first; i < s.end && err == nil; i++ {
		if i <= s.main || b.commands[i].Op == driver.OpCopy {
			err = b.commands[i].Err
		}
	}
	if what := s.What; err != nil {
		if b.commands[s.main].Op == driver.OpDispatch {
			what = "running " + what
		}
		if fault.OfContext(err) {
			what += ": stopped"
		}
		err = q.DriverError(fault.ErrRun, what, err)
	}
	if s.Judge == nil {
		return err
	}
	var status uint32
	var output []byte
	if s.guarded {
		status = binary.LittleEndian.Uint32(b.words[4*s.slot:])
	}
	if next := int(s.main + 1); next < int(s.end) && b.commands[next].Op == driver.OpRead {
		output = make([]byte, b.commands[next].Size)
		if err := b.fetch(next, output); err != nil {
			return q.DriverError(fault.ErrRun, "reading what "+s.What+" printed", err)
		}
	}
	return s.Judge.Judge(status, output, err)
}

// TakeFailure returns the first failure of queued work since it was last called.
func (q *Queue) TakeFailure() (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	err, q.failure = q.failure, nil
	return err
}
