package tape

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Limits say which rounds of its loops a tape keeps. It always keeps a loop's last two.
type Limits struct {
	Rounds int // from the start of each loop
	Steps  int // past this many in all, none from the start
	// From the round Round of the loop that is entered as number Loop, both count anew.
	Loop, Round int64
}

// Tape is the record of one invocation.
type Tape struct {
	Limits
	Sites     []*Site
	Variables []*Variable
	Slots     int
	Total     int64 // of steps, kept or not
	From      int64 // the number of the step that begins Limits.Round, or 0

	events []Event
	words  []uint64
	steps  int  // among the events
	base   mark // from which Steps counts

	loops   []loop // that the invocation is in, outermost first
	entered int64
	calls   int
	marked  bool
}

// Event is one passing of a Site.
type Event struct {
	Site         *Site
	Number       int64 // of the step, from 1
	Round        int64 // of the innermost loop
	Calls, Loops int32 // that it is inside
	Marked       bool  // it is, or leaves out, a step that follows a call of Mark
	Gap          *Gap  // at a Site of the kind Skip
}

// Gap stands for rounds of a loop, from its event's Round on.
type Gap struct {
	Loop          int64
	Rounds, Steps int64
	Values        map[int]uint64 // what they leave in the slots that they change
	passed        []uint64       // a bit for each Site
}

// Passed reports whether one of the rounds came by a site.
func (g *Gap) Passed(s *Site) bool { return g.passed[s.number/64]>>(s.number%64)&1 != 0 }

// mark is a length of the tape.
type mark struct{ events, words, steps int }

func (t *Tape) end() mark { return mark{len(t.events), len(t.words), t.steps} }

// loop is a loop in progress. Its part of the tape is the rounds that stay, then
// perhaps a gap and a round that is held in case it is the last, then the present round.
type loop struct {
	skip          *Site
	number, round int64
	keep          int  // how many more rounds stay
	pinned        bool // the present round does
	present, held mark
	holding       bool
	gap           *Gap
}

// Declare adds a site, whose fields must not change afterwards.
func (t *Tape) Declare(s Site) *Site {
	s.number, s.words = len(t.Sites), 1
	for _, p := range s.Parts {
		s.words += Scalars(p.Type)
	}
	t.Sites = append(t.Sites, &s)
	return &s
}

// Follow adds a variable.
func (t *Tape) Follow(v *tree.Var) *Variable {
	followed := &Variable{Var: v, Number: len(t.Variables), FirstSlot: t.Slots}
	t.Variables, t.Slots = append(t.Variables, followed), t.Slots+Scalars(v.Type)
	return followed
}

// wordsPerStep is what Limits.Steps allows a step on average.
const wordsPerStep = 64

// Full reports whether the tape takes no more. Leaving out rounds makes no room
// for a great number of calls, or of loops within loops.
func (t *Tape) Full() bool {
	most := 4*t.Steps + 1<<14
	return t.steps > most || len(t.words) > most*wordsPerStep
}

// Add records an event, and returns its words for the caller to fill. The address is zero.
func (t *Tape) Add(s *Site) []uint64 {
	t.events = append(t.events, Event{})
	e := &t.events[len(t.events)-1]
	if e.Site = s; s.Kind != Term {
		t.Total, t.steps = t.Total+1, t.steps+1
		e.Number, e.Calls, e.Loops, e.Marked, t.marked = t.Total, int32(t.calls), int32(len(t.loops)), t.marked, false
		if len(t.loops) > 0 {
			e.Round = t.loops[len(t.loops)-1].round
		}
	}
	n := len(t.words)
	t.words = slices.Grow(t.words, s.words)[:n+s.words]
	t.words[n] = 0
	return t.words[n:]
}

// Mark marks the next step. With keep, the rounds that it is in stay on the tape.
func (t *Tape) Mark(keep bool) {
	if t.marked = true; keep {
		for i := range t.loops {
			t.loops[i].pinned = true
		}
	}
}

// Nest notes that so many calls begin, or end if it is negative.
func (t *Tape) Nest(calls int) { t.calls += calls }

// Enter notes that a loop begins. Its gaps will be events of skip.
func (t *Tape) Enter(skip *Site) {
	t.entered++
	t.loops = append(t.loops, loop{skip: skip, number: t.entered, keep: t.Rounds})
}

// Leave notes that so many loops end.
func (t *Tape) Leave(loops int) { t.loops = t.loops[:len(t.loops)-loops] }

// NextRound notes that a round of the innermost loop begins.
func (t *Tape) NextRound() {
	l := &t.loops[len(t.loops)-1]
	room := t.steps-t.base.steps < t.Steps && len(t.words)-t.base.words < t.Steps*wordsPerStep
	switch {
	case l.round == 0:
	case l.pinned || l.keep > 0 && room:
		l.keep, l.pinned, l.holding, l.gap = l.keep-1, false, false, nil
	case l.holding:
		t.dropHeld(l)
	default:
		l.keep, l.held, l.holding = 0, l.present, true
	}
	l.round++
	l.present = t.end()
	if l.number == t.Loop && l.round == t.Round {
		for i := range t.loops {
			t.loops[i].pinned = true
		}
		l.keep, t.base, t.From = t.Rounds, t.end(), t.Total+1
	}
}

// dropHeld folds the held round into the gap, and holds the present one in its place.
func (t *Tape) dropHeld(l *loop) {
	to, fresh := l.held, l.gap == nil
	if fresh {
		l.gap = &Gap{Loop: l.number, Values: map[int]uint64{}, passed: make([]uint64, len(t.Sites)/64+1)}
		to.events, to.steps = to.events+1, to.steps+1
	}
	first, marked := l.gap.fold(t.events[l.held.events:l.present.events], t.words[l.held.words:])
	if fresh {
		t.events[to.events-1] = Event{Site: l.skip, Number: first, Round: l.round - 1, Calls: int32(t.calls), Loops: int32(len(t.loops)), Gap: l.gap}
	}
	t.events[to.events-1].Marked = t.events[to.events-1].Marked || marked
	t.events = append(t.events[:to.events], t.events[l.present.events:]...)
	t.words = append(t.words[:to.words], t.words[l.present.words:]...)
	t.steps -= l.present.steps - to.steps
	l.held = to
}

// fold adds a round to the gap. It returns the number of the round's first step, and whether any is marked.
func (g *Gap) fold(events []Event, words []uint64) (first int64, marked bool) {
	g.Rounds++
	for i := range events {
		e := &events[i]
		if first == 0 {
			first = e.Number
		}
		if marked = marked || e.Marked; e.Gap != nil {
			g.merge(e.Gap)
			continue
		}
		if s := e.Site; s.Kind != Term {
			g.Steps++
			g.passed[s.number/64] |= 1 << (s.number % 64)
			s.Sets(words, func(slot int, bits uint64) { g.Values[slot] = bits })
		}
		words = words[e.Site.words:]
	}
	return first, marked
}

func (g *Gap) merge(inner *Gap) {
	g.Steps += inner.Steps
	for slot, bits := range inner.Values {
		g.Values[slot] = bits
	}
	for i, bits := range inner.passed {
		g.passed[i] |= bits
	}
}

// Play calls f with each event that is kept, and its words.
func (t *Tape) Play(f func(e *Event, words []uint64)) {
	words := t.words
	for i := range t.events {
		if e := &t.events[i]; e.Gap != nil {
			f(e, nil)
		} else {
			f(e, words[:e.Site.words])
			words = words[e.Site.words:]
		}
	}
}
