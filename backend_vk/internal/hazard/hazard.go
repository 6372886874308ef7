// Package hazard says where a stream of commands needs a barrier: before a command that
// reads what another has written, or writes what another has used, unless one is between them.
// A barrier orders what comes before it on the queue, so submissions make no difference.
//
// A barrier holds up only the stages that need it, as each stage costs a GPU more: it empties a
// cache for uniforms, and stops reading commands for indirect counts. So each stage has its own books.
package hazard

// A Stage is a way in which commands reach memory.
type Stage uint8

// The stages. From Uniform on they only read.
const (
	Shader Stage = iota
	Transfer
	Uniform
	Indirect
	stageCount
)

// Stages is a set with a bit for each Stage.
type Stages uint8

// Has reports whether the set holds a stage.
func (s Stages) Has(stage Stage) bool { return s&(1<<stage) != 0 }

// A Barrier has later work in the stages To wait for earlier work in From. The zero value is none.
type Barrier struct{ From, To Stages }

// A Use is what a command does to a range of an object: bytes of a buffer, or levels of an image.
type Use struct {
	Of         *History
	Start, End int64
	Stage      Stage
	Writes     bool
}

// History is the uses of one object that each stage has not waited for. The zero value has none.
type History [stageCount]struct {
	epoch         uint64
	read, written []span
}

type span struct{ start, end int64 }

// maxSpans bounds a history. Beyond it ranges grow, which can only add barriers.
const maxSpans = 16

// Tracker follows the commands of one queue. The zero value is ready.
type Tracker struct {
	epoch   [stageCount]uint64 // counts the barriers to each stage
	since   [stageCount]Stages // those that have worked since the last of them
	unknown Stages
}

// Next notes a command's uses, and returns the barrier that must come before it.
// A command that is to run alone waits for all earlier ones.
func (t *Tracker) Next(uses []Use, alone bool) (b Barrier) {
	var used Stages
	for _, u := range uses {
		used |= 1 << u.Stage
		h := &u.Of[u.Stage]
		if t.unknown.Has(u.Stage) || alone && t.since[u.Stage] != 0 ||
			h.epoch == t.epoch[u.Stage] && (overlaps(h.written, u) || u.Writes && overlaps(h.read, u)) {
			b.To |= 1 << u.Stage
		}
	}
	t.unknown &^= b.To
	for stage := range stageCount {
		if b.To.Has(stage) {
			b.From, t.since[stage] = b.From|t.since[stage], 0
			t.epoch[stage]++
		}
		t.since[stage] |= used
		for _, u := range uses {
			h := &u.Of[stage]
			if h.epoch != t.epoch[stage] {
				h.epoch, h.read, h.written = t.epoch[stage], h.read[:0], h.written[:0]
			}
			if u.Writes {
				h.written = add(h.written, u)
			} else if stage < Uniform {
				h.read = add(h.read, u)
			}
		}
	}
	return b
}

// Recycle is for memory that is freed, and may come back as an object with no history. The next transfer, which
// is how a buffer or an image gets its first value, then waits for all that it has not waited for.
func (t *Tracker) Recycle() {
	if t.since[Transfer] != 0 {
		t.unknown |= 1 << Transfer
	}
}

// Settle is for when the host has seen all the commands so far end. Their writes are then visible to any later submission.
func (t *Tracker) Settle() {
	t.unknown = 0
	for stage := range t.since {
		t.since[stage] = 0
		t.epoch[stage]++
	}
}

// Forget is for commands that were noted and will never run, as their barriers went with them.
func (t *Tracker) Forget() {
	t.unknown = 1<<stageCount - 1
	for stage := range t.since {
		t.since[stage] = t.unknown
	}
}

func overlaps(spans []span, u Use) bool {
	for _, s := range spans {
		if s.start < u.End && u.Start < s.end {
			return true
		}
	}
	return false
}

func add(spans []span, u Use) []span {
	for i, s := range spans {
		if s.start <= u.End && u.Start <= s.end || i == maxSpans-1 {
			spans[i] = span{min(s.start, u.Start), max(s.end, u.End)}
			return spans
		}
	}
	return append(spans, span{u.Start, u.End})
}
