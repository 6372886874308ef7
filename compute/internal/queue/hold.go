package queue

import (
	"context"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// No driver takes work back. So a batch with cancellable steps is held on the host, as is all that
// follows it, and goes to the driver in pieces that the meter keeps short. A piece is a batch of its
// own, with copies of the steps and commands. What those point to stays in the held batch.

// maxHeld lets as much work wait on the host as could otherwise be in flight.
const maxHeld = maxInFlight

type cancellableKey struct{}

// Cancellable marks a context, and those derived from it, for DropsWith.
func Cancellable(ctx context.Context) context.Context {
	return context.WithValue(ctx, cancellableKey{}, true)
}

// DropsWith returns the context whose end drops the work of a call under ctx: ctx if it is marked, and else one that never ends.
func DropsWith(ctx context.Context) context.Context {
	if ctx.Done() == nil || ctx.Value(cancellableKey{}) == nil {
		return context.Background()
	}
	return ctx
}

// ticket is what the queue knows of a cancellable step.
type ticket struct {
	step int // its index in the batch
	ctx  context.Context
	done <-chan struct{} // of ctx, which is the user's code and so is not called under mu
	likeness
	cost time.Duration // as estimated when it was submitted
}

func (t *ticket) ended() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// issue makes the batch's last step cancellable.
func (b *batch) issue(t ticket) {
	t.step = len(b.steps) - 1
	b.tickets = append(b.tickets, t)
}

// AddUnder is Add for a copy or a fill that is dropped if ctx ends before it is submitted.
func (q *Queue) AddUnder(ctx context.Context, c *driver.Command, s Step, uses ...Use) error {
	if ctx.Done() == nil {
		return q.Add(q.life, c, s, uses...)
	}
	q.trace(c, &s, uses)
	t := ticket{ctx: ctx, done: ctx.Done(), likeness: likenessOf(c, 0)}
	return q.Under(ctx, s.What, uses, q.admit(ctx, 0, uses, func(b *batch) {
		q.append(b, c, &s, uses)
		b.issue(t)
	}))
}

// Under returns the outcome of a call that queued cancellable work, given its error so far. Work
// that the end of ctx kept out of the queue leaves the same marks as work that is dropped from it.
func (q *Queue) Under(ctx context.Context, what string, uses []Use, err error) error {
	if ctx.Err() == nil || err != nil && !fault.OfContext(err) {
		return err
	}
	if err != nil {
		q.Conclude(Step{Err: dropped(ctx, what), dropped: true}, uses...)
	}
	return ctx.Err()
}

func dropped(ctx context.Context, what string) error {
	err := fault.Errorf(fault.ErrRun, "%s was cancelled: %w", what, ctx.Err())
	if cause := context.Cause(ctx); !fault.OfContext(cause) {
		return fault.Errorf(fault.ErrRun, "%w: %w", err, cause)
	}
	return err
}

// HasDropped reports whether any work that has been retired was cancelled.
func (q *Queue) HasDropped() bool { return q.hasDropped.Load() }

// holding reports whether the open batch cannot go straight to the driver. The caller holds mu.
func (q *Queue) holding() bool { return len(q.held)+len(q.open.tickets) > 0 }

// hold moves the open batch to those that are held. The caller holds mu.
func (q *Queue) hold() { q.held = append(q.held, q.seal()) }

// cut returns the next piece of what is held, or nil if the device has enough for now. The caller holds mu.
func (q *Queue) cut() *batch {
	if len(q.held) == 0 {
		q.hold()
	}
	from, piece := q.held[0], q.nextBatch()
	for ; from.cutSteps < len(from.steps); from.cutSteps++ {
		s := &from.steps[from.cutSteps]
		if from.cutTickets == len(from.tickets) || from.tickets[from.cutTickets].step != from.cutSteps {
			piece.take(s, from.commands[s.first:s.end])
			continue
		}
		t := from.tickets[from.cutTickets]
		if t.ended() {
			piece.take(s, nil)
		} else if q.meter.admit(&t, piece) {
			piece.take(s, from.commands[s.first:s.end])
		} else {
			break
		}
		piece.issue(t)
		from.cutTickets++
	}
	for len(from.garbage) > 0 && from.garbage[0].after <= from.cutSteps {
		piece.garbage, from.garbage = append(piece.garbage, from.garbage[0]), slices.Delete(from.garbage, 0, 1)
	}
	if from.cutSteps == len(from.steps) {
		piece.source, q.held = from, slices.Delete(q.held, 0, 1)
	} else if piece.empty() {
		q.recycle(piece)
		return nil
	}
	return piece
}

// take appends a step of another batch, with its commands or with none.
func (b *batch) take(s *Step, commands []driver.Command) {
	s = push(&b.steps, s)
	first := int32(len(b.commands))
	b.commands = append(b.commands, commands...)
	s.first, s.main, s.end = first, first+s.main-s.first, int32(len(b.commands))
	if s.guarded && commands != nil {
		b.slots = int(s.slot) + 1
	}
	if s.completes {
		b.events = append(b.events, s.Event)
	}
}

// settleTickets fails the steps of an ended batch that were left out, or that the device stopped.
func (b *batch) settleTickets() {
	for i := range b.tickets {
		t := &b.tickets[i]
		if s := &b.steps[t.step]; s.first == s.end || t.ended() && fault.OfContext(b.commands[s.main].Err) {
			s.end, s.dropped, s.Err, t.cost = s.first, true, dropped(t.ctx, s.What), 0
		}
	}
}
