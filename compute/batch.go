package compute

import (
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

// These bound the queue: a producer that is faster than the device waits for room.
const (
	maxBatchCommands  = 256
	maxBatchBytes     = 4 << 20 // written and read by one batch
	repeatsPerCommand = 4       // so many of a command's further runs take the room of one
	maxInFlight       = 8

	// statusBytes has a word for each command; an indirect launch that prints adds five at once.
	statusBytes = 4 * (maxBatchCommands + 4)
)

// batch is commands that go to the driver together, and what the host must do
// when they have ended. Its slices are reused, so that queueing allocates nothing.
type batch struct {
	commands []driver.Command
	steps    []step
	events   []*Event   // complete when the batch is retired
	garbage  []releaser // closed while this batch was open
	bytes    int
	repeats  int    // the runs that are in a command's Again
	reuses   uint64 // counts the resets
	guarded  bool   // some step's kernel may write the status buffer

	// What commands and steps point to.
	bindings []driver.Binding
	launches []driver.Launch
	uses     []use
	data     []byte

	fence  driver.Fence // nil if there was nothing to submit, or that failed
	err    error        // of the whole batch
	status int          // the command that reads the status buffer, if guarded
	words  [statusBytes]byte
}

// step is the host's record of one command, or of a transfer that went by itself.
type step struct {
	command int    // in the batch, or noCommand
	what    string // for messages: a kernel's name, or the kind of transfer
	uses    []use
	event   *Event // gets the step's failure, times and data
	err     error
	guarded bool
	log     *shaders.DebugLog // reads what the next command fetches, if the kernel prints
	more    bool              // further dispatches of the same run follow
	trace   *trace            // nil unless somebody watches
}

const noCommand = -1

// use is what a step does with a buffer or image.
type use struct {
	memory *memory
	access access
}

type access uint16

const (
	reads access = 1 << iota
	writes
	// replaces marks a write of all of it, which ends an earlier failure.
	replaces
	// mirrored marks a write that the mirror has had too.
	mirrored
	// unseen marks an observer's read, which is in no event and no counter.
	unseen
	// These two stand for replaces around a write of several steps.
	beginsReplacing
	endsReplacing
	// oneLevel is the unit of atLevel. With none, an access is to all levels.
	oneLevel
)

func newBatch() *batch { return &batch{} }

func (b *batch) empty() bool { return len(b.steps)+len(b.events)+len(b.garbage) == 0 }

func (b *batch) hasRoom(bytes int) bool {
	return max(len(b.steps), len(b.commands))+len(b.events)+b.repeats/repeatsPerCommand < maxBatchCommands && (b.bytes == 0 || b.bytes+bytes <= maxBatchBytes)
}

// add appends a step, with its command unless that is nil. The caller holds mu.
func (b *batch) add(c *driver.Command, what string, event *Event, uses ...use) *step {
	s := step{command: noCommand, what: what, event: event, uses: keep(&b.uses, uses)}
	if c != nil {
		s.command = len(b.commands)
		b.commands = append(b.commands, *c)
	}
	for _, u := range uses {
		if u.access&(writes|mirrored) == writes {
			u.memory.version++
		}
	}
	if c != nil && c.Op != driver.OpDispatch {
		s.noteTransfer(&b.commands[s.command])
	}
	b.steps = append(b.steps, s)
	return &b.steps[len(b.steps)-1]
}

// keep copies items to the end of an arena and returns the copy.
func keep[T any](arena *[]T, items []T) []T {
	start := len(*arena)
	*arena = append(*arena, items...)
	return (*arena)[start:len(*arena):len(*arena)]
}

// withZeros appends n zero items. Appending a made slice would allocate under the race detector.
func withZeros[T any](s []T, n int) []T {
	s = slices.Grow(s, n)[:len(s)+n]
	clear(s[len(s)-n:])
	return s
}

// keepData copies bytes into the batch.
func (b *batch) keepData(data []byte) []byte {
	b.bytes += len(data)
	return keep(&b.data, data)
}

// reset empties the batch, and drops its pointers so that they keep nothing alive.
func (b *batch) reset() {
	b.commands, b.steps, b.events = emptied(b.commands), emptied(b.steps), emptied(b.events)
	b.bindings, b.launches, b.uses = emptied(b.bindings), emptied(b.launches), emptied(b.uses)
	b.reuses, b.repeats = b.reuses+1, 0
	b.garbage, b.data = emptied(b.garbage), b.data[:0]
	b.bytes, b.guarded, b.fence, b.err = 0, false, nil, nil
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}
