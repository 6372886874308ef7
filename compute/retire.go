package compute

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
)

// retireWhile waits for and retires batches, oldest first, while there are any
// and more says so. It also returns when enough is closed, should another
// goroutine be doing the same.
func (d *Device) retireWhile(ctx context.Context, enough <-chan struct{}, more func() bool) error {
	if err := d.mayWait(); err != nil {
		return err
	}
	select {
	case d.retiring <- struct{}{}:
	case <-enough:
		return nil
	case <-ctx.Done():
		return d.ended(ctx)
	case <-d.life.Done():
		return d.Err()
	}
	defer func() { <-d.retiring }()
	within, stop := d.within(ctx)
	defer stop()
	for more() {
		d.mu.Lock()
		var b *batch
		if len(d.inFlight) > 0 {
			b = d.inFlight[0]
		}
		d.mu.Unlock()
		if err := d.Err(); err != nil || b == nil {
			return err
		}
		if b.fence != nil {
			if err := b.fence.Wait(within); err != nil {
				if within.Err() != nil && isContextError(err) {
					return d.ended(ctx)
				}
				b.err = d.driverError(ErrRun, "waiting for the device", err)
			}
		}
		d.retire(b)
	}
	return nil
}

// retire hands out the results of the oldest batch, which has ended.
func (d *Device) retire(b *batch) {
	if b.guarded && b.err == nil {
		if err := b.fetch(b.status, b.words[:4*b.status]); err != nil {
			b.err = d.driverError(ErrRun, "reading the kernels' status", err)
		}
	}
	traced := false
	for i := range b.steps {
		d.settle(b, &b.steps[i])
		traced = traced || b.steps[i].trace != nil
	}
	if traced {
		d.publish(b)
	}
	if b.fence != nil {
		b.fence.Release()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range b.events {
		if e.err == nil { // a driver may go on answering, with zeros, once it is lost
			e.err = d.Err()
		}
		close(e.done)
	}
	d.trash = append(d.trash, b.garbage...)
	d.inFlight = slices.Delete(d.inFlight, 0, 1)
	b.reset()
	if len(d.spare) <= maxInFlight {
		d.spare = append(d.spare, b)
	}
	d.retired.Add(1)
}

// fetch returns what the kit's own command i read, which the next one cleared.
func (b *batch) fetch(i int, dst []byte) error {
	if err := cmp.Or(b.commands[i].Err, b.commands[i+1].Err); err != nil {
		return err
	}
	return b.fence.Data(i, 0, dst)
}

// settle works out whether a step succeeded. A failure, its own or that of what it
// read, passes to all that it wrote, so that no read returns what was never made.
func (d *Device) settle(b *batch, s *step) {
	if s.err == nil {
		s.err = d.ownFailure(b, s)
	}
	d.debrief(b, s)
	err := s.err
	for _, u := range s.uses {
		if err == nil {
			err = u.memory.damage.met(u.access)
		}
	}
	for _, u := range s.uses {
		u.memory.damage.note(u.access, err)
	}
	if s.event != nil {
		s.event.record(b, s, err)
	}
	if s.err != nil {
		d.mu.Lock()
		if d.failure == nil {
			d.failure = s.err
		}
		d.mu.Unlock()
		// A loss is reported by itself, and the failure of a whole batch once.
		if d.Err() == nil && !errors.Is(s.err, d.reported) {
			d.reported = s.err
			d.noteError(s.err, s.trace.site())
			d.report(s.err)
		}
	}
}

// statusTooLarge is the status word of an indirect launch that was left out.
const statusTooLarge = 2

func (d *Device) ownFailure(b *batch, s *step) error {
	if s.command == noCommand {
		return nil
	}
	if b.err != nil {
		return b.err
	}
	c := &b.commands[s.command]
	if c.Err != nil {
		what := s.what
		if c.Op == driver.OpDispatch {
			what = "running " + what
		}
		if isContextError(c.Err) {
			what += ": stopped"
		}
		return d.driverError(ErrRun, what, c.Err)
	}
	if !s.guarded {
		return nil
	}
	switch binary.LittleEndian.Uint32(b.words[4*s.command:]) {
	case shape.StatusLoopRounds:
		return errorf(ErrLimit, "running %s: a thread used up the %d loop rounds that %s gives all its loops together, "+
			"so its results are wrong; spread the work over more invocations or runs, or use a GPU or the cpu device",
			s.what, d.info.Limits.LoopRounds, d.info.Name)
	case statusTooLarge:
		return errorf(ErrLimit, "running %s: an indirect launch may have up to 2^30 groups, and 2^31 invocations on an axis; "+
			"check the counts in its buffer", s.what)
	}
	return nil
}
