package queue

import (
	"context"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// Flush submits the work queued so far, and releases what is no longer used.
func (q *Queue) Flush(ctx context.Context) error {
	return q.With(ctx, q.turn, func() error { return q.submit(ctx) })
}

// submit is Flush for the holder of turn, who alone adds to the batches in flight.
func (q *Queue) submit(ctx context.Context) error {
	if q.full() {
		if err := q.retireWhile(ctx, nil, q.full); err != nil {
			return err
		}
	}
	var b *batch
	q.mu.Lock()
	trash := q.trash
	if q.trash = nil; !q.open.empty() {
		b, q.open = q.open, q.nextBatch()
		q.serial++
	}
	q.mu.Unlock()
	for _, r := range trash {
		r.Release()
	}
	if b == nil {
		return nil
	}
	if b.guarded {
		b.collect(q.status, int64(4*len(b.commands)))
	}
	if len(b.commands) > 0 {
		if fence, err := q.driver.Submit(b.commands); err != nil {
			b.err = q.DriverError(fault.ErrRun, "submitting work", err)
		} else {
			b.fence = fence
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.takeOff(b)
	return nil
}

func (q *Queue) full() bool { return q.retired.Load()+maxInFlight <= q.submitted.Load() }

// takeOff puts a batch among those in flight. The caller holds mu.
func (q *Queue) takeOff(b *batch) {
	for _, e := range b.events {
		e.submitted.Store(true)
	}
	q.inFlight = append(q.inFlight, b)
	q.submitted.Add(1)
	q.rouse()
}

// nextBatch returns an empty batch. The caller holds mu.
func (q *Queue) nextBatch() *batch {
	if n := len(q.spare); n > 0 {
		b := q.spare[n-1]
		q.spare = q.spare[:n-1]
		return b
	}
	return &batch{}
}

// stream has the driver make a transfer that is too large for a batch, in its place
// in the order, and records it as a step. c only describes it.
func (q *Queue) stream(ctx context.Context, c *driver.Command, s Step, use Use, transfer func(context.Context, driver.Device) error) error {
	uses := []Use{use}
	q.trace(c, &s, uses)
	return q.InOrder(ctx, func(ctx context.Context, device driver.Device) error {
		err := transfer(ctx, device)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		s.Err = q.DriverError(fault.ErrRun, s.What, err)
		q.mu.Lock()
		defer q.mu.Unlock()
		b := q.nextBatch()
		q.append(b, nil, &s, uses)
		q.takeOff(b)
		return s.Err
	}, use)
}

// Write queues a copy of data, which is whole words, into a buffer.
func (q *Queue) Write(dst driver.Buffer, offset int64, data []byte, use Use) error {
	c := driver.Command{Op: driver.OpWrite, Dst: dst, DstOffset: offset, Data: data}
	s := Step{What: "uploading", Kind: Upload, Amount: uint64(len(data))}
	switch {
	case len(data) == 0:
		return q.Add(q.life, nil, s, use)
	case len(data) <= driver.MaxInline:
		return q.Add(q.life, &c, s, use)
	}
	return q.stream(q.life, &c, s, use, func(ctx context.Context, device driver.Device) error {
		return device.Write(ctx, q.Home(dst, use), offset, data)
	})
}

// Read starts a read of any bytes of a buffer into dst, which the event completes.
// If the words that they lie in are more than driver.MaxInline, it waits for them.
func (q *Queue) Read(ctx context.Context, src driver.Buffer, offset int64, dst []byte, use Use) (*Event, error) {
	e := q.NewEvent()
	e.dst, e.skip = dst, int(offset%4)
	c := driver.Command{Op: driver.OpRead, Src: src, SrcOffset: offset &^ 3, Size: int64(e.skip+len(dst)+3) &^ 3}
	s := Step{What: "downloading", Kind: Download, Amount: uint64(c.Size), Event: e}
	switch {
	case len(dst) == 0:
		return e, q.Add(ctx, nil, s, use)
	case c.Size <= driver.MaxInline:
		return e, q.Add(ctx, &c, s, use)
	}
	c.SrcOffset, s.Amount = offset, uint64(len(dst))
	return e, q.stream(ctx, &c, s, use, func(ctx context.Context, device driver.Device) (err error) {
		src := q.Home(src, use)
		for at, rest := offset, dst; len(rest) > 0 && err == nil; {
			n := len(rest) &^ 3
			if at%4 == 0 && n > 0 {
				err = device.Read(ctx, src, at, rest[:n])
			} else {
				var word [4]byte
				err = device.Read(ctx, src, at&^3, word[:])
				n = copy(rest, word[at%4:])
			}
			at, rest = at+int64(n), rest[n:]
		}
		return err
	})
}

// rouse wakes the pump, as the queue has grown. The caller holds mu.
func (q *Queue) rouse() {
	if !q.pumping {
		q.pumping = true
		q.wake <- struct{}{} // it has room, since the pump took the last before it slept
	}
}

// pumpDelay is how long work may wait for its caller to come back for it. A caller
// in a hot loop always does, and then the pump costs it nothing.
const pumpDelay = 250 * time.Microsecond

// Pump starts and retires the work that nobody waits for, until the queue's life
// ends. It needs a goroutine of its own.
func (q *Queue) Pump() {
	for {
		select {
		case <-q.wake:
		case <-q.life.Done():
			return
		}
		for busy := true; busy && q.Err() == nil; {
			seen := q.retired.Load()
			time.Sleep(pumpDelay)
			if q.retired.Load() == seen && q.Flush(q.life) == nil {
				_ = q.retireWhile(q.life, nil, func() bool { return q.retired.Load() == seen }) // fails only when life has ended
			}
			q.mu.Lock()
			q.pumping = !q.open.empty() || len(q.inFlight)+len(q.trash) > 0
			busy = q.pumping
			q.mu.Unlock()
		}
	}
}
