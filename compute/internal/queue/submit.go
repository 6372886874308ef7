package queue

import (
	"context"
	"math/bits"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// Flush submits the work queued so far, and releases what is no longer used.
func (q *Queue) Flush(ctx context.Context) error {
	return q.drain(ctx, q.position(), nil, q.submitInTurn)
}

// position returns how many steps have been queued.
func (q *Queue) position() uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.sealed + uint64(len(q.open.steps))
}

// drain calls submit until so many steps have been submitted, or e has, which may be nil.
// Unless work is held, once is enough.
func (q *Queue) drain(ctx context.Context, steps uint64, e *Event, submit func(context.Context) error) error {
	var complete <-chan struct{}
	if e != nil {
		complete = e.done
	}
	enough := func() bool { return q.sent.Load() >= steps || e != nil && e.submitted.Load() }
	for {
		seen := q.retired.Load()
		if err := submit(ctx); err != nil || enough() {
			return err
		}
		if err := q.retireWhile(ctx, complete, func() bool { return q.retired.Load() == seen }); err != nil || enough() {
			return err
		}
	}
}

func (q *Queue) submitInTurn(ctx context.Context) error {
	return q.With(ctx, q.turn, func() error { return q.submit(ctx) })
}

// A program may take as long to queue its launches as the device to run them. The two must then overlap, so a batch
// goes early once it is older than ripeAge. That doubles with each batch in flight, up to maxEarly of them.
const ripeAge, maxEarly = 100 * time.Microsecond, maxInFlight / 2

// A launch of ripeGroups takes longer than a submission, so an idle device gets it at once.
const ripeGroups = 4096

// ripe reports whether the open batch should go now that it has a launch of so many groups. It looks at the clock less and less often. The caller holds mu.
func (q *Queue) ripe(groups [3]uint32) bool {
	b := q.open
	n := uint(len(b.steps))
	switch {
	case n>>bits.TrailingZeros(n) > 3 || len(q.inFlight) >= maxEarly || q.holding():
		return false
	case len(q.inFlight) == 0 && uint64(groups[0])*uint64(groups[1])*uint64(groups[2]) >= ripeGroups:
		return true
	case b.opened.IsZero():
		b.opened = time.Now()
		return false
	}
	return time.Since(b.opened) >= q.ripeAge<<len(q.inFlight)
}

// hurry submits, if that takes no wait.
func (q *Queue) hurry() {
	select {
	case q.turn <- struct{}{}:
		if q.Err() == nil && !q.full() {
			_ = q.submit(q.life) // which fails only in a wait
		}
		<-q.turn
	default:
	}
}

// submit sends the driver as much as it may have now. It is for the holder of turn, who alone adds to the batches in flight.
func (q *Queue) submit(ctx context.Context) error {
	if q.full() {
		if err := q.retireWhile(ctx, nil, q.full); err != nil {
			return err
		}
	}
	for more := true; more && !q.full(); {
		var b *batch
		q.mu.Lock()
		trash := q.trash
		if q.trash, more = nil, q.holding(); more {
			b = q.cut()
		} else if !q.open.empty() {
			b = q.seal()
		}
		q.mu.Unlock()
		for _, r := range trash {
			r.Release()
		}
		if b == nil {
			break
		}
		q.send(b)
	}
	return nil
}

// seal returns the open batch, and opens another. The caller holds mu.
func (q *Queue) seal() (b *batch) {
	b, q.open = q.open, q.nextBatch()
	q.sealed, q.serial = q.sealed+uint64(len(b.steps)), q.serial+1
	return b
}

// send gives a batch to the driver.
func (q *Queue) send(b *batch) {
	if b.slots > 0 {
		b.collect(q.status, int64(4*b.slots))
	}
	if b.cost > 0 {
		b.began = time.Now()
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
	q.sent.Add(uint64(len(b.steps)))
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
				// The newest stays in flight, so that the device has work while the next is submitted.
				last := max(q.submitted.Load(), seen+2) - 1
				_ = q.retireWhile(q.life, nil, func() bool { return q.retired.Load() < last }) // fails only when life has ended
			}
			q.mu.Lock()
			q.pumping = !q.open.empty() || len(q.held)+len(q.inFlight)+len(q.trash) > 0
			busy = q.pumping
			q.mu.Unlock()
		}
	}
}
