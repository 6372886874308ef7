package queue

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// Event gathers the outcome of the steps that name it. The first of them that is no
// dispatch completes it.
type Event struct {
	queue     *Queue
	submitted atomic.Bool
	done      chan struct{}

	// These are set while batches retire, and read once done is closed.
	err        error
	timed      bool
	start, end time.Duration

	// A read's destination. mu makes sure that a cancelled read leaves it alone.
	mu   sync.Mutex
	dst  []byte
	skip int
}

// NewEvent returns an event that no step names yet.
func (q *Queue) NewEvent() *Event { return &Event{queue: q, done: make(chan struct{})} }

// Mark returns an event that completes when all the work queued so far has ended.
func (q *Queue) Mark(ctx context.Context) (*Event, error) {
	e := q.NewEvent()
	return e, q.Add(ctx, nil, Step{Event: e})
}

// record takes the outcome of one of the event's steps.
func (e *Event) record(b *batch, s *Step, err error) {
	c := s.Command
	if e.err = cmp.Or(e.err, err); c == nil || e.err != nil {
		return
	}
	if c.Timed {
		if !e.timed {
			e.timed, e.start = true, c.Start
		}
		e.end = c.End
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if c.Op == driver.OpRead && e.dst != nil {
		e.err = e.queue.DriverError(fault.ErrRun, s.What, b.fence.Data(int(s.main), e.skip, e.dst))
	}
}

// Complete reports whether the event's work has ended.
func (e *Event) Complete() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

// Await waits for the event, and returns the failure of the work it stands for.
func (e *Event) Await(ctx context.Context) (err error) {
	if !e.submitted.Load() {
		err = e.queue.drain(ctx, e.queue.position(), e, e.queue.submitInTurn)
	}
	if err == nil && !e.Complete() {
		err = e.queue.retireWhile(ctx, e.done, func() bool { return !e.Complete() })
	}
	if e.Complete() {
		return e.err
	}
	return err
}

// Time returns how long a complete event's timed commands took on the device.
func (e *Event) Time() time.Duration { return e.end - e.start }

// Forget makes sure that a read's destination is not written from now on.
func (e *Event) Forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.dst = nil
}
