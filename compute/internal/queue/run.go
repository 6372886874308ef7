package queue

import (
	"context"
	"encoding/binary"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// Judge has the last word on a dispatch that has ended. It is given the status word,
// what was in the run's Output, and the driver's error, and returns the step's own.
type Judge interface {
	Judge(status uint32, output []byte, err error) error
}

// Run is a dispatch with all that goes with it. Its owner keeps it, and may queue it
// again and again. Between two such times only the bytes of bindings may change, and
// Changed must be told of each; for anything else, the owner starts with a new Run.
type Run struct {
	Command driver.Command
	Step    Step
	Uses    []Use
	Tally   *Tally // counts the launch
	// Before and After are copies that go round the dispatch, with no other work between.
	Before, After []driver.Command
	// Context, if not nil, makes the run cancellable: it is dropped if that ends before it is submitted.
	Context context.Context
	// Output, if it has a Size, is read for the Judge and cleared after the dispatch.
	Output driver.Binding

	// A Guarded dispatch has a word of Status to itself, in which to report a fault.
	// The queue writes that word's index to Slot, four bytes of a binding's Data.
	Guarded bool
	Slot    []byte
	// An indirect dispatch has these two in the buffer of its counts: where the
	// index goes, unless that is zero, and where the status word starts out.
	SlotAt, StatusAt int64

	serial         uint64 // the queue's, when this was last queued
	changed, block int    // how many bindings have changed since, up to two, and the last
}

// Tally counts launches under the queue's lock, which costs a hot loop less than an atomic would.
type Tally struct {
	launches uint64
	kernel   uint64 // the meter's number for what is counted, or 0
}

// Count returns the launches in a tally.
func (q *Queue) Count(t *Tally) uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return t.launches
}

// Changed notes that a binding's Data has new bytes.
func (r *Run) Changed(binding int) {
	if r.changed == 0 || r.block != binding {
		r.changed, r.block = min(r.changed+1, 2), binding
	}
}

// Status returns the binding of the status words.
func (q *Queue) Status() driver.Binding { return driver.Binding{Buffer: q.status, Size: StatusBytes} }

// Dispatch queues a copy of a run, without allocating. It waits for room until ctx ends.
func (q *Queue) Dispatch(ctx context.Context, r *Run) error {
	if r.serial != 0 && q.join(r) {
		return nil
	}
	var done <-chan struct{}
	if r.Context != nil {
		done = r.Context.Done()
	}
	ripe := false
	err := q.admit(ctx, int(r.Output.Size)+1, r.Uses, func(b *batch) {
		first := len(b.commands)
		if done != nil {
			b.tickets = append(b.tickets, ticket{step: len(b.steps), ctx: r.Context, done: done, likeness: q.meter.likenessOf(r)})
		}
		if r.Guarded {
			q.guard(b, r)
		}
		b.commands = append(b.commands, r.Before...)
		main := len(b.commands)
		c := push(&b.commands, &r.Command)
		c.Bindings = keep(&b.bindings, c.Bindings...)
		for i := range c.Bindings {
			if binding := &c.Bindings[i]; binding.Data != nil {
				binding.Data = b.keepData(binding.Data)
			}
		}
		if c.Launch != nil {
			c.Launch = push(&b.launches, c.Launch)
		}
		if r.Output.Size > 0 {
			b.collect(r.Output.Buffer, r.Output.Size)
		}
		b.commands = append(b.commands, r.After...)
		s := q.record(b, &r.Step, first, main, r.Uses)
		s.guarded, s.slot = r.Guarded, uint16(first)
		r.Tally.launches += r.Step.Amount
		if r.changed = 0; q.repeats && !r.Guarded && done == nil && len(b.commands) == first+1 {
			r.serial = q.serial
		}
		ripe = q.ripe(r.Command.Groups)
	})
	if ripe {
		q.hurry()
	}
	return err
}

// guard gives the run that comes next the status word of its first command.
func (q *Queue) guard(b *batch, r *Run) {
	var slot [4]byte
	index, plan := int64(len(b.commands)), r.Command.Src
	binary.LittleEndian.PutUint32(slot[:], uint32(index))
	copy(r.Slot, slot[:])
	if b.slots = int(index) + 1; r.SlotAt != 0 {
		b.commands = append(b.commands, driver.Command{Op: driver.OpWrite, Dst: plan, DstOffset: r.SlotAt, Data: b.keepData(slot[:])})
	}
	if plan != nil {
		b.commands = append(b.commands, driver.Command{Op: driver.OpCopy, Src: plan, SrcOffset: r.StatusAt, Dst: q.status, DstOffset: 4 * index, Size: 4})
	}
}

// join has the last command run once more, and reports whether it could. That
// command must be r's, with nothing queued or closed since, and one binding may vary.
// This is a hot loop's path: a browser encodes a run in less time than a copy takes.
func (q *Queue) join(r *Run) bool {
	q.mu.Lock()
	b := q.open
	ok := r.serial == q.serial && r.changed < 2 && b.hasRoom(1)
	if ok {
		again := &b.commands[len(b.commands)-1].Again
		varies := r.changed == 1 && r.Command.Bindings[r.block].Data != nil
		if varies && again.Count == 0 {
			again.Block = r.block
		} else if varies {
			ok = again.Values != nil && again.Block == r.block
		}
		if ok && (varies || again.Values != nil) {
			start, values := len(b.data)-len(again.Values), r.Command.Bindings[again.Block].Data
			b.data, b.bytes = append(b.data, values...), b.bytes+len(values)
			again.Values = b.data[start:]
		}
		if ok {
			again.Count, b.repeats, r.changed = again.Count+1, b.repeats+1, 0
			q.totals[r.Step.Kind] += r.Step.Amount
			r.Tally.launches += r.Step.Amount
		}
	}
	q.mu.Unlock()
	return ok
}
