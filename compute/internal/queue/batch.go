package queue

import (
	"context"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// These bound the queue: a producer that is faster than the device waits for room.
const (
	maxBatchCommands  = 256
	maxBatchBytes     = 4 << 20 // written and read by one batch
	repeatsPerCommand = 4       // so many of a command's further runs take the room of one
	maxInFlight       = 8

	// StatusBytes is the size of the one buffer that a queue makes for itself. It has a word
	// for each command; an indirect launch that prints adds five at once beside its copies, and a Move one more.
	StatusBytes = 4 * (maxBatchCommands + 5 + MaxCopies)
	// MaxCopies is the most commands that a Run may have before and after its own.
	MaxCopies = 96
)

// Kind is what a step is to an observer.
type Kind uint8

// The kinds. A Hidden step is in no total, and is not traced.
const (
	Hidden Kind = iota
	Launch
	Upload
	Download
	Copy
	Fill
)

// Totals holds the sum of the steps' amounts, for each kind.
type Totals [Fill + 1]uint64

// Step is the host's record of one piece of work, which may have no command.
type Step struct {
	What    string // for messages: a kernel's name, or the kind of transfer
	Kind    Kind
	More    bool   // further dispatches of the same launch follow
	dropped bool   // Err says that it was cancelled, which is no failure of the device's
	Amount  uint64 // launches, or bytes
	Event   *Event // gets the step's failure, times and data
	Trace   any    // the observer's; nil unless somebody watches
	Judge   Judge  // of a dispatch; may be nil
	Err     error  // its own failure, whether known when it is queued or when it retires
	// Command is set for the observer when the step retires, if the driver ran one.
	Command *driver.Command

	uses []Use
	// The step has the batch's commands from first up to end. Those round main serve a Run.
	first, main, end int32
	slot             uint16 // of a guarded one: its status word
	guarded          bool
	completes        bool // its Event
}

// batch is commands that go to the driver together, and what the host must do
// when they have ended. Its slices are reused, so that queueing allocates nothing.
type batch struct {
	commands []driver.Command
	steps    []Step
	events   []*Event  // complete when the batch is retired
	garbage  []garbage // discarded while this batch was open
	opened   time.Time // when ripe first looked at it
	bytes    int
	repeats  int // the runs that are in a command's Again
	slots    int // how many words of the status buffer its kernels may write

	tickets []ticket // of the cancellable steps
	// A held batch has had so many steps and tickets cut from it.
	cutSteps, cutTickets int
	// A piece has the sum of its tickets' costs, and if it is the last, the batch that it was cut from.
	cost   time.Duration
	began  time.Time
	source *batch

	// What commands and steps point to.
	bindings []driver.Binding
	launches []driver.Launch
	uses     []Use
	data     []byte

	fence driver.Fence // nil if there was nothing to submit, or that failed
	err   error        // of the whole batch
	words [StatusBytes]byte
}

// garbage is released once so many of its batch's steps have ended.
type garbage struct {
	Releaser
	after int
}

func (b *batch) empty() bool { return len(b.steps)+len(b.garbage) == 0 }

func (b *batch) hasRoom(bytes int) bool {
	return max(len(b.steps), len(b.commands))+b.repeats/repeatsPerCommand < maxBatchCommands && (b.bytes == 0 || b.bytes+bytes <= maxBatchBytes)
}

// keep copies items to the end of an arena and returns the copy.
func keep[T any](arena *[]T, items ...T) []T {
	start := len(*arena)
	*arena = append(*arena, items...)
	return (*arena)[start:len(*arena):len(*arena)]
}

// push is keep for one item.
func push[T any](arena *[]T, item *T) *T {
	n := len(*arena)
	*arena = slices.Grow(*arena, 1)[:n+1]
	(*arena)[n] = *item
	return &(*arena)[n]
}

func (b *batch) keepData(data []byte) []byte {
	b.bytes += len(data)
	return keep(&b.data, data...)
}

// collect appends the reading of the start of a buffer, and its clearing for the next user.
func (b *batch) collect(buffer driver.Buffer, size int64) {
	b.bytes += int(size)
	b.commands = append(b.commands, driver.Command{Op: driver.OpRead, Src: buffer, Size: size}, driver.Command{Op: driver.OpClear, Dst: buffer, Size: size})
}

// reset empties the batch, and drops its pointers so that they keep nothing alive.
func (b *batch) reset() {
	b.commands, b.steps, b.events = emptied(b.commands), emptied(b.steps), emptied(b.events)
	b.bindings, b.launches, b.uses = emptied(b.bindings), emptied(b.launches), emptied(b.uses)
	b.garbage, b.tickets, b.data = emptied(b.garbage), emptied(b.tickets), b.data[:0]
	b.bytes, b.repeats, b.slots, b.fence, b.err = 0, 0, 0, nil, nil
	b.cutSteps, b.cutTickets, b.cost, b.source, b.opened = 0, 0, 0, nil, time.Time{}
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// admit calls add, under mu, once the open batch has room for a step that moves
// so many bytes. It fails if one of the objects is closed.
func (q *Queue) admit(ctx context.Context, bytes int, uses []Use, add func(*batch)) error {
	for {
		q.mu.Lock()
		err, closed := q.over, firstClosed(uses)
		valid, roomAt := err == nil && closed.Object == nil, uint64(0)
		if valid && !q.open.hasRoom(bytes) {
			roomAt = q.makeRoom()
		}
		fits := valid && roomAt == 0
		if fits {
			add(q.open)
		}
		q.mu.Unlock()
		switch {
		case fits || err != nil:
			return err
		case closed.Object != nil:
			return q.closedError(closed)
		}
		if err := q.drain(ctx, roomAt, nil, q.submitInTurn); err != nil {
			return err
		}
	}
}

// makeRoom replaces the open batch if it can be held, and returns 0. Or else it returns
// how many steps must have been submitted for there to be room. The caller holds mu.
func (q *Queue) makeRoom() uint64 {
	end := q.sealed + uint64(len(q.open.steps))
	switch {
	case !q.holding():
		return end
	case len(q.held) < maxHeld:
		q.hold()
		return 0
	}
	end = q.sealed
	for _, b := range q.held[1:] {
		end -= uint64(len(b.steps))
	}
	return end
}

// record appends a step whose commands are the batch's last, and returns it. The caller holds mu.
func (q *Queue) record(b *batch, s *Step, first, main int, uses []Use) *Step {
	start := len(b.uses)
	for _, u := range uses {
		if b.uses = append(b.uses, u); u.Access&(Writes|Mirrored) == Writes {
			u.version++
		}
		if u.home != nil {
			u.redirect(b.commands[first:])
		}
	}
	q.totals[s.Kind] += s.Amount
	q.serial++
	q.rouse()
	s = push(&b.steps, s)
	s.first, s.main, s.end, s.uses = int32(first), int32(main), int32(len(b.commands)), b.uses[start:]
	return s
}

// append adds a step that is no dispatch, which completes its event. The caller holds mu.
func (q *Queue) append(b *batch, c *driver.Command, s *Step, uses []Use) {
	at := len(b.commands)
	if c != nil {
		kept := push(&b.commands, c)
		kept.Data, kept.Timed = b.keepData(c.Data), s.Trace != nil && q.timers
		if c.Op == driver.OpRead {
			b.bytes += int(c.Size)
			if len(uses) == 1 && uses[0].Access&Result != 0 && b.endsByWriting(uses[0].Object, at) {
				b.commands[at-1].Result, kept.Result = true, true
			}
		}
	}
	if s.Event != nil {
		b.events = append(b.events, s.Event)
	}
	q.record(b, s, at, at, uses).completes = s.Event != nil
}

// endsByWriting reports whether the batch's last step writes an object, in a dispatch that comes just before the command at.
// Another's work on the same buffer would not do: scratch has served other objects, and a cancelled step is left out later.
func (b *batch) endsByWriting(o *Object, at int) bool {
	if len(b.steps) == 0 {
		return false
	}
	last := &b.steps[len(b.steps)-1]
	return int(last.main) == at-1 && b.commands[last.main].Op == driver.OpDispatch &&
		slices.ContainsFunc(last.uses, func(u Use) bool { return u.Object == o && u.Access&Writes != 0 })
}

// trace shows a transfer to the observer, unless it is unseen.
func (q *Queue) trace(c *driver.Command, s *Step, uses []Use) {
	if c == nil || slices.ContainsFunc(uses, func(u Use) bool { return u.Access&Unseen != 0 }) {
		s.Kind = Hidden
	} else if o := q.Observer(); o != nil {
		s.Trace = o.Transfer(*s, *c, slices.Clone(uses))
	}
}

// Add queues a copy of a command that is no dispatch, or with nil only the step.
// It waits for room until ctx ends.
func (q *Queue) Add(ctx context.Context, c *driver.Command, s Step, uses ...Use) error {
	q.trace(c, &s, uses)
	bytes := 0
	if c != nil && (c.Op == driver.OpRead || c.Op == driver.OpWrite) {
		bytes = int(c.Size) + len(c.Data)
	}
	return q.admit(ctx, bytes, uses, func(b *batch) { q.append(b, c, &s, uses) })
}

// Conclude queues a step that only ends those before it, and so needs no room of
// its own. It is left out if all that it reads or writes has been closed.
func (q *Queue) Conclude(s Step, uses ...Use) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.over == nil && (len(uses) == 0 || slices.ContainsFunc(uses, func(u Use) bool { return u.Access != 0 && !u.closed })) {
		q.append(q.open, nil, &s, uses)
	}
}

// Load returns the totals so far, and how many launches and transfers have not ended.
func (q *Queue) Load() (totals Totals, depth int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, b := range slices.Concat(q.inFlight, q.held, []*batch{q.open}) {
		for i := b.cutSteps; i < len(b.steps); i++ {
			if s := &b.steps[i]; s.first < s.end && !s.More && s.Kind != Hidden {
				depth++
			}
		}
	}
	return q.totals, depth
}
