// Package hazard says where a stream of commands needs a barrier: before a command that
// reads what another has written since the last barrier, or writes what another has used.
// A barrier orders all that comes before it on the queue, so submissions make no difference.
package hazard

// A Use is what a command does to a range of an object: bytes of a buffer, or levels of an image.
type Use struct {
	Of         *History
	Start, End int64
	Writes     bool
}

// History is the uses of one object since the last barrier. The zero value has none.
type History struct {
	epoch         uint64
	read, written []span
}

type span struct{ start, end int64 }

// maxSpans bounds a history. Beyond it ranges grow, which can only add barriers.
const maxSpans = 16

// Tracker follows the commands of one queue. The zero value is ready.
type Tracker struct {
	epoch   uint64
	busy    bool // there has been a command since the last barrier
	unknown bool
}

// Next notes a command's uses, and reports whether a barrier must come before it.
// A command that is to run alone gets one unless nothing has come since the last.
func (t *Tracker) Next(uses []Use, alone bool) (barrier bool) {
	barrier = t.unknown || alone && t.busy
	for _, u := range uses {
		if h := u.Of; h.epoch == t.epoch && (overlaps(h.written, u) || u.Writes && overlaps(h.read, u)) {
			barrier = true
		}
	}
	if barrier {
		t.epoch++
	}
	t.busy, t.unknown = true, false
	for _, u := range uses {
		h := u.Of
		if h.epoch != t.epoch {
			h.epoch, h.read, h.written = t.epoch, h.read[:0], h.written[:0]
		}
		if u.Writes {
			h.written = add(h.written, u)
		} else {
			h.read = add(h.read, u)
		}
	}
	return barrier
}

// Forget is for commands that were noted and will never run, as their barriers went with them.
func (t *Tracker) Forget() { t.unknown = true }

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
