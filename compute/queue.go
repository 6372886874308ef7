package compute

import (
	"context"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/jscallback"
)

// The queue has no goroutine in its path. Whoever fills a batch submits it, and
// whoever needs a result submits and retires what stands before it. The pump only
// steps in when nobody does.

// lock takes turn or another lock that is a channel, unless ctx or the device's life ends first.
func (d *Device) lock(ctx context.Context, which chan struct{}) error {
	select {
	case which <- struct{}{}:
	default:
		if err := d.mayWait(); err != nil {
			return err
		}
		select {
		case which <- struct{}{}:
		case <-d.life.Done():
			return d.Err()
		case <-ctx.Done():
			return d.ended(ctx)
		}
	}
	if err := d.Err(); err != nil {
		<-which
		return err
	}
	return nil
}

// mayWait refuses a wait that would never end: one inside a JavaScript callback,
// or inside Debug's function.
func (d *Device) mayWait() error {
	if d.inDebugFunc() {
		return errorf(ErrInvalid, "the function given to Debug cannot wait for the device, which waits for it; make the call in another goroutine")
	}
	if err := jscallback.Check(); err != nil {
		return &Error{ErrInvalid, err}
	}
	return nil
}

// ended returns why a context from within has ended.
func (d *Device) ended(ctx context.Context) error {
	if err := d.Err(); err != nil {
		return err
	}
	return ctx.Err()
}

// within returns a context that also ends with the device's life.
func (d *Device) within(ctx context.Context) (context.Context, func()) {
	if ctx.Done() == nil || ctx == d.life {
		return d.life, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(d.life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// reserve returns the open batch, with room for one step that moves so many
// bytes, once it has checked that the memories are not closed. Unless it fails it
// holds mu, and commit must follow.
func (d *Device) reserve(ctx context.Context, bytes int, uses ...use) (*batch, error) {
	for {
		d.mu.Lock()
		err := d.Err()
		if err == nil {
			err = checkOpen(uses)
		}
		if err == nil && d.open.hasRoom(bytes) {
			return d.open, nil
		}
		d.mu.Unlock()
		if err == nil {
			err = d.flush(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
}

func checkOpen(uses []use) error {
	for _, u := range uses {
		if u.memory.closed && u.access&unseen != 0 {
			return u.memory.closedError()
		} else if u.memory.closed {
			return u.memory.device.refused(u.memory.closedError())
		}
	}
	return nil
}

// commit releases mu after the queue has grown.
func (d *Device) commit() {
	asleep := !d.pumping
	d.pumping = true
	d.mu.Unlock()
	if asleep {
		d.wake <- struct{}{}
	}
}

// queue adds one command that has no data of its own.
func (d *Device) queue(c *driver.Command, what string, uses ...use) error {
	return d.queueWithin(d.life, c, what, uses...)
}

// queueWithin is queue for a caller whose context ends the wait for room.
func (d *Device) queueWithin(ctx context.Context, c *driver.Command, what string, uses ...use) error {
	b, err := d.reserve(ctx, 0, uses...)
	if err != nil {
		return err
	}
	b.add(c, what, nil, uses...)
	d.commit()
	return nil
}

// discard releases a driver's object once the work queued so far has ended. The
// caller holds mu, and calls commit.
func (d *Device) discard(r releaser) {
	if d.open != nil {
		d.open.garbage = append(d.open.garbage, r)
	}
}

// flush submits the open batch.
func (d *Device) flush(ctx context.Context) error {
	if err := d.lock(ctx, d.turn); err != nil {
		return err
	}
	defer func() { <-d.turn }()
	return d.submit(ctx)
}

// submit is flush for the holder of turn.
func (d *Device) submit(ctx context.Context) error {
	d.mu.Lock()
	for len(d.inFlight) >= maxInFlight {
		before := d.retired.Load()
		d.mu.Unlock()
		if err := d.retireWhile(ctx, nil, func() bool { return d.retired.Load() == before }); err != nil {
			return err
		}
		d.mu.Lock()
	}
	b, trash := d.open, d.trash
	if d.trash = nil; b.empty() {
		b = nil
	} else {
		d.open = d.nextBatch()
	}
	d.mu.Unlock()
	for _, r := range trash {
		r.Release()
	}
	if b == nil {
		return nil
	}
	if b.guarded {
		size := int64(4 * len(b.commands))
		b.status = len(b.commands)
		b.commands = append(b.commands,
			driver.Command{Op: driver.OpRead, Src: d.status.buffer, Size: size},
			driver.Command{Op: driver.OpClear, Dst: d.status.buffer, Size: size})
	}
	if len(b.commands) > 0 {
		if fence, err := d.driver.Submit(b.commands); err != nil {
			b.err = d.driverError(ErrRun, "submitting work", err)
		} else {
			b.fence = fence
		}
	}
	d.mu.Lock()
	d.launch(b)
	return nil
}

// launch puts a batch among those in flight, and releases mu.
func (d *Device) launch(b *batch) {
	for _, e := range b.events {
		e.submitted.Store(true)
	}
	d.inFlight = append(d.inFlight, b)
	d.commit()
}

// nextBatch returns an empty batch. The caller holds mu.
func (d *Device) nextBatch() *batch {
	if n := len(d.spare); n > 0 {
		b := d.spare[n-1]
		d.spare = d.spare[:n-1]
		return b
	}
	return newBatch()
}

// alone calls the driver for a transfer too large for a batch, in its place in the
// order, and records it as a step. The error is that of a transfer not begun.
func (d *Device) alone(ctx context.Context, what string, event *Event, part span, a access, transfer func(context.Context) error) error {
	u, began := use{part.memory, a}, inspect.Now()
	if err := d.lock(ctx, d.turn); err != nil {
		return err
	}
	defer func() { <-d.turn }()
	if err := d.submit(ctx); err != nil {
		return err
	}
	// Memory that is closed from here on is released by a later holder of turn.
	d.mu.Lock()
	err := checkOpen([]use{u})
	d.mu.Unlock()
	if err != nil {
		return err
	}
	within, stop := d.within(ctx)
	defer stop()
	if err = transfer(within); err != nil {
		if within.Err() != nil {
			return d.ended(ctx)
		}
		err = d.driverError(ErrRun, what, err)
	}
	d.mu.Lock()
	b := d.nextBatch()
	s := b.add(nil, what, event, u)
	s.err = err
	s.noteStreamed(part, began)
	if event != nil {
		b.events = append(b.events, event)
	}
	d.launch(b)
	return err
}

// pumpDelay is how long work may wait for its caller to come back for it. A caller
// in a hot loop always does, and then the pump costs it nothing.
const pumpDelay = 250 * time.Microsecond

// pump starts and retires the work that nobody waits for.
func (d *Device) pump() {
	for {
		select {
		case <-d.wake:
		case <-d.life.Done():
			return
		}
		for busy := true; busy; {
			seen := d.retired.Load()
			time.Sleep(pumpDelay)
			if d.retired.Load() == seen && d.flush(d.life) == nil {
				_ = d.retireWhile(d.life, nil, func() bool { return d.retired.Load() == seen }) // fails only when life has ended
			}
			d.mu.Lock()
			if d.Err() != nil {
				d.mu.Unlock()
				return // with pumping still set, so that nobody wakes it
			}
			busy = !d.open.empty() || len(d.inFlight)+len(d.trash) > 0
			d.pumping = busy
			d.mu.Unlock()
		}
	}
}
