package queue

import (
	"context"
	"fmt"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// Object is a buffer, image or kernel as the queue knows it.
type Object struct {
	Owner fmt.Stringer // names it in messages

	closed  bool   // guarded by the queue's mu
	version uint64 // counts the writes that a mirror has not had; guarded likewise

	// Once a buffer has moved, commands still name its origin, and are sent to its home. Guarded likewise.
	origin, home driver.Buffer

	// These say which parts do not hold what they should, and are guarded by retiring.
	// The parts are an image's mip levels, a bit for each; a buffer is one whole.
	cause   error
	failed  uint32
	mending uint32 // failed, and now being replaced in several steps
}

// Use is what a step does with an object. With no Access it only needs it open.
type Use struct {
	*Object
	Access Access
}

// Access is a set of ways to use an object.
type Access uint16

// The ways.
const (
	Reads Access = 1 << iota
	Writes
	// Replaces marks a write of all of it, which ends an earlier failure.
	Replaces
	// Mirrored marks a write that the object's copy in RAM has had too.
	Mirrored
	// Unseen marks a transfer that is in no trace and no total, and takes up no failure.
	Unseen
	// Result marks a read that is a driver.Command's Result.
	Result
	// These two stand for Replaces around a write of several steps.
	beginsReplacing
	endsReplacing
	// oneLevel is the unit of AtLevel. With none, an access is to all levels.
	oneLevel
)

// AtLevel narrows an access to one level of an image.
func AtLevel(level int) Access { return Access(level+1) * oneLevel }

func (a Access) parts() uint32 {
	if a < oneLevel {
		return ^uint32(0)
	}
	return 1 << (a/oneLevel - 1)
}

// met returns the failure that a use takes up. The steps of a replacement read
// what they merge into, so what is being mended fails only a step that does not write it.
func (u Use) met() error {
	parts := u.failed
	if u.Access&Writes == 0 {
		parts |= u.mending
	}
	if u.Access&(Reads|Unseen) != Reads || parts&u.Access.parts() == 0 {
		return nil
	}
	return u.cause
}

// note takes the outcome of a use.
func (u Use) note(err error) {
	switch a, parts := u.Access, u.Access.parts(); {
	case err != nil && a&Writes != 0:
		u.cause, u.failed = err, u.failed|parts
	case a&Replaces != 0:
		u.failed, u.mending = u.failed&^parts, u.mending&^parts
	case a&beginsReplacing != 0:
		u.failed, u.mending = u.failed&^parts, u.mending|u.failed&parts
	case a&endsReplacing != 0:
		u.mending &^= parts
	}
}

// firstClosed returns the use of a closed object, or one of none. The caller holds mu.
func firstClosed(uses []Use) Use {
	for _, u := range uses {
		if u.closed {
			return u
		}
	}
	return Use{}
}

// closedError returns the error for a result of firstClosed.
func (q *Queue) closedError(u Use) error {
	if u.Object == nil {
		return nil
	}
	err := fault.Errorf(fault.ErrClosed, "%v is closed", u.Owner)
	if u.Access&Unseen != 0 {
		return err
	}
	return q.Refuse(err)
}

// Version checks that objects are open, and counts the writes queued for them
// that were not Mirrored.
func (q *Queue) Version(uses ...Use) (version uint64, err error) {
	q.mu.Lock()
	for _, u := range uses {
		version += u.version
	}
	closed := firstClosed(uses)
	q.mu.Unlock()
	return version, q.closedError(closed)
}

// Shut refuses further use of an object, and reports whether it was open.
func (q *Queue) Shut(o *Object) (was bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	was, o.closed = !o.closed, true
	q.serial++
	return was
}

// Releaser is something of the driver's. Release is called as by Call.
type Releaser interface{ Release() }

// Discard releases r once the work queued so far has ended.
func (q *Queue) Discard(r Releaser) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.Err() == nil {
		q.open.garbage = append(q.open.garbage, garbage{r, len(q.open.steps)})
		q.rouse()
	}
}

// InSteps calls steps, which makes one write in several, after a check that the
// sources are open. If the steps are not all queued, reads of the target report that.
func (q *Queue) InSteps(target Use, steps func() error, sources ...Use) error {
	first, level := target, target.Access/oneLevel*oneLevel
	if target.Access&Replaces != 0 {
		first.Access ^= Replaces | beginsReplacing
	}
	if err := q.Add(q.life, nil, Step{}, append(sources, first)...); err != nil {
		return err
	}
	err := steps()
	if err != nil {
		q.Conclude(Step{Err: fault.Classify(fault.ErrRun, "a write to "+target.Owner.String()+" was left unfinished", err)}, Use{target.Object, Writes | level})
	} else if first != target {
		q.Conclude(Step{}, Use{target.Object, endsReplacing | level})
	}
	return err
}

// Move has a buffer, which commands know as origin, live in another from now on, and queues a copy of its
// first so many bytes there. It calls moved, which must not use the queue, before the buffer can be shut.
func (q *Queue) Move(ctx context.Context, o *Object, origin, to driver.Buffer, size int64, moved func()) error {
	uses := []Use{{o, Writes | Mirrored}}
	return q.InOrder(ctx, func(context.Context, driver.Device) error { // so that no transfer that is streamed is under way
		q.mu.Lock()
		closed := firstClosed(uses)
		if closed.Object == nil {
			if size > 0 {
				q.append(q.open, &driver.Command{Op: driver.OpCopy, Src: origin, Dst: to, Size: size}, &Step{What: "growing", Kind: Copy, Amount: uint64(size)}, uses)
			}
			o.origin, o.home = origin, to
			q.serial++
			moved()
		}
		q.mu.Unlock()
		return q.closedError(closed)
	})
}

// Home returns where a buffer lives. That holds until the caller, which is in Call, returns.
func (q *Queue) Home(origin driver.Buffer, use Use) driver.Buffer {
	q.mu.Lock()
	defer q.mu.Unlock()
	use.follow(&origin)
	return origin
}

func (o *Object) follow(b *driver.Buffer) {
	if o.home != nil && *b == o.origin {
		*b = o.home
	}
}

// redirect sends commands to the home of a buffer that has moved. The caller holds mu.
func (o *Object) redirect(commands []driver.Command) {
	for i := range commands {
		c := &commands[i]
		o.follow(&c.Src)
		o.follow(&c.Dst)
		for j := range c.Bindings {
			o.follow(&c.Bindings[j].Buffer)
		}
	}
}
