package vm

import (
	"time"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
)

// Functions that touch lanes or a shader's memory are marked go:norace. Workgroups
// run on several goroutines, and a race between them is the shader's, not the
// program's: checked mode reports it at its line. It also keeps tests under
// -race from running ten times slower.

type (
	// reg is the number of a register.
	reg = eval.Value
	// lane is the number of an invocation in a wave.
	lane = uint16
	// row is a register. A scalar is held as in tree.Const. Only the wave's own lanes
	// may be used: the rest of the array overlaps later registers. Its fixed length,
	// with laneMask, lets the Go compiler drop the bounds checks.
	row = [MaxLanes]uint64

	instruction func(*wave)
	block       []instruction
)

const laneMask = MaxLanes - 1

// exit is why a lane is not running.
type exit uint8

const (
	running exit = iota
	continued
	broke
	returned
	halted // the launch was stopped
)

// pollWork is how many lanes go round a loop, or enter a function, between polls.
const pollWork = 1 << 14

// wave is the state of the invocations that run in step.
type wave struct {
	*run
	file   []uint64
	stride int      // between registers in file
	memory [][]byte // by region

	first  uint64 // the index of the wave's first group in the launch
	origin origin // used while the wave begins
	lanes  []lane // all that run
	active []lane // ascending; an instruction never changes the list itself
	exits  [MaxLanes]exit
	lists  [][]lane // spare lists of lanes
	rooms  [][]lane // see compiler.control

	work    int       // left until the next poll
	began   time.Time // the first poll of these groups
	stopped error
}

func (p *Program) newWave() *wave {
	width := p.pack * p.groupSize
	w := &wave{stride: width + width/32, memory: make([][]byte, len(p.regions))} // odd strides share the cache's sets
	w.file = make([]uint64, p.registers*w.stride+MaxLanes)
	w.lanes = make([]lane, 0, width)
	w.rooms = make([][]lane, p.controls)
	for bits, r := range p.constants {
		fill(w.row(r)[:width], bits, 0)
	}
	for i, r := range p.regions {
		if w.memory[i] = r.table; r.name != "" {
			w.memory[i] = make([]byte, (r.layout.Size+7)&^7)
		}
	}
	return w
}

//go:norace
func (w *wave) row(r reg) *row { return (*row)(w.file[int(r)*w.stride:]) }

//go:norace
func fill(lanes []uint64, first, step uint64) {
	for i := range lanes {
		lanes[i] = first
		first += step
	}
}

// borrow returns an empty list with room for every lane.
func (w *wave) borrow() []lane {
	n := len(w.lists) - 1
	if n < 0 {
		return make([]lane, 0, cap(w.lanes))
	}
	list := w.lists[n]
	w.lists = w.lists[:n]
	return list[:0]
}

//go:norace
func (w *wave) room(n int) []lane {
	if w.rooms[n] == nil {
		w.rooms[n] = make([]lane, 0, cap(w.lanes))
	}
	return w.rooms[n]
}

func (w *wave) giveBack(list []lane) { w.lists = append(w.lists, list) }

//go:norace
func (w *wave) execute(b block) {
	for _, i := range b {
		if len(w.active) == 0 {
			return
		}
		i(w)
	}
}

// leave takes the active lanes out of the code that they are in.
//
//go:norace
func (w *wave) leave(why exit) {
	for _, l := range w.active {
		w.exits[l&laneMask] = why
	}
	w.active = nil
}

// resume makes those of the lanes active that are running, or left for the given
// reason. Unless that is all of them, they are listed in room.
//
//go:norace
func (w *wave) resume(lanes []lane, why exit, room []lane) {
	room = room[:0]
	for _, l := range lanes {
		if e := &w.exits[l&laneMask]; *e == running || *e == why {
			*e = running
			room = append(room, l)
		}
	}
	if w.active = room; len(room) == len(lanes) {
		w.active = lanes
	}
}

// tick counts work, and halts the active lanes if the launch is to stop.
//
//go:norace
func (w *wave) tick() {
	if w.work -= len(w.active) + 8; w.work > 0 {
		return
	}
	if w.stopped == nil {
		w.stopped = w.poll()
	}
	if w.stopped != nil {
		w.leave(halted)
		return
	}
	w.work = pollWork
}
