// Package widen turns the code of one invocation into that of several, which run in the lanes of vectors.
//
// A value that all lanes share is computed once, and one that grows steadily from lane to lane is
// computed for lane 0, so that its loads and stores move whole vectors. Lanes that part ways run
// one way after the other, under a mask. A workgroup that is wider than the lanes is a ring of
// coroutines, which yield to each other at barriers.
package widen

import (
	"encoding/binary"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

const (
	// RowBytes is the distance between the rows that hold a word for each lane.
	RowBytes = 4 * 32
	// Slack is how many bytes past the end of a region the code may read, or write back unchanged if no other copy sees it.
	Slack = 16
)

// Code is a program, and what its host must put in its state and its frames. The numbers are offsets.
type Code struct {
	*lir.Program

	// In the state, each 8 bytes but where it says otherwise.
	Inputs  []int32               // parallel to the program's, but for Position; those of Chunk are in the frame
	Regions map[flow.Region]int32 // addresses; that of Own is in the frame
	Vectors map[int32]string      // constants
	// The code advances the Position, which has 8 bytes for each axis, along axis 0 up to End. Unless it is a Ring,
	// it then runs so many More rows, which start again at First on axis 0, and on axis 1 after End.
	Position, First, End, More int32
	// Alone holds, for a binding, whether no other thread updates it now.
	Alone map[flow.Region]int32

	// A Call's Imm is an index into Calls. Its arguments, and then its results, are the Rows
	// in order, for the lanes that have a bit in the word at Active.
	Calls        []*flow.Call
	Rows, Active int32

	// Ring says that there is a frame for each chunk of a workgroup, and before them one whose Leader is 1.
	// Otherwise there is one frame.
	Ring   bool
	Leader int32
}

// form is the registers of a value.
type form struct {
	scalar lir.Reg   // lane 0, unless the value is Varying
	parts  []lir.Reg // all the lanes; a wide value has two for each that a word has
}

type widener struct {
	*Code
	source  *flow.Program
	shapes  *flow.Shapes
	forms   []form // by value
	parts   int
	fields  []lir.Instr // these go first
	vectors map[string]lir.Reg
	bases   map[flow.Region]lir.Reg

	depth uint8
	cold  bool
	control
	ring
}

// Widen writes a program for vectors of so many lanes.
func Widen(p *flow.Program, lanes int) *Code {
	w := &widener{
		Code: &Code{
			Program: lir.New(lanes), Regions: map[flow.Region]int32{}, Vectors: map[int32]string{},
			Alone: map[flow.Region]int32{}, Ring: p.Chunks > 1,
		},
		source: p, shapes: p.Shapes(false), forms: make([]form, len(p.Nodes)), parts: max(p.Width/lanes, 1),
		vectors: map[string]lir.Reg{}, bases: map[flow.Region]lir.Reg{},
	}
	w.blocks = map[*flow.Block]*block{}
	w.Position, w.First, w.End = w.InState(3*8), w.InState(3*8), w.InState(3*8)
	w.More, w.Active = w.InState(8), w.InState(8)
	w.Rows = w.InState(RowBytes * MaxRows)
	w.Inputs = make([]int32, len(p.Inputs))
	w.run()
	w.Program.Code = append(w.fields, w.Program.Code...)
	w.Prune()
	w.price()
	return w.Code
}

// price charges each round of a loop for its instructions.
func (w *widener) price() {
	marks, spent := make([]int32, w.Labels), int32(0)
	for i := range w.Program.Code {
		in := &w.Program.Code[i]
		if !in.Cold {
			spent++
		}
		switch in.Op {
		case lir.Mark:
			marks[in.Target] = spent
		case lir.Again:
			in.Imm = max(in.Imm, spent-marks[in.Target])
		}
	}
}

func (w *widener) emit(in lir.Instr) {
	in.Depth, in.Cold = w.depth, w.cold
	w.Program.Code = append(w.Program.Code, in)
}

// result emits an instruction with a new register as its Dst.
func (w *widener) result(vector bool, in lir.Instr) lir.Reg {
	in.Dst = w.NewReg(vector)
	w.emit(in)
	return in.Dst
}

func (w *widener) vector(op lir.Op, a, b lir.Reg) lir.Reg {
	return w.result(true, lir.Instr{Op: op, A: a, B: b})
}

func (w *widener) scalar(op lir.Op, a lir.Reg, imm int32) lir.Reg {
	return w.result(false, lir.Instr{Op: op, A: a, Imm: imm})
}

func (w *widener) move(to, from lir.Reg) { w.emit(lir.Instr{Op: lir.Move, Dst: to, A: from}) }

func (w *widener) mark(l lir.Label) { w.emit(lir.Instr{Op: lir.Mark, Target: l}) }

func (w *widener) jump(l lir.Label) { w.emit(lir.Instr{Op: lir.Jump, Target: l}) }

// branch jumps if it is as wanted that a is the constant.
func (w *widener) branch(a lir.Reg, wanted bool, constant int32, to lir.Label) {
	w.emit(lir.Instr{Op: lir.Branch, Test: lir.Equal, Not: !wanted, A: a, Imm: constant, Target: to})
}

// aside writes code that seldom runs. Control comes to it at from, and goes on after it.
func (w *widener) aside(from lir.Label, f func()) {
	after, was := w.NewLabel(), w.cold
	w.jump(after)
	w.cold = true
	w.mark(from)
	f()
	w.jump(after)
	w.cold = was
	w.mark(after)
}

// word reads a word of the state.
func (w *widener) word(at int32) lir.Reg {
	return w.result(false, lir.Instr{Op: lir.Load, Size: 4, A: lir.State, Imm: at})
}

func (w *widener) setWord(at int32, value lir.Reg) {
	w.emit(lir.Instr{Op: lir.Store, Size: 4, A: lir.State, Imm: at, C: value})
}

func (w *widener) field(vector bool, base lir.Reg, at int32) lir.Reg {
	r := w.NewReg(vector)
	w.fields = append(w.fields, lir.Instr{Op: lir.Field, Dst: r, A: base, Imm: at})
	return r
}

// newField returns 8 bytes for the host to fill, and their register.
func (w *widener) newField(inFrame bool) (int32, lir.Reg) {
	if inFrame {
		at := w.InFrame(8)
		return at, w.field(false, lir.Frame, at)
	}
	at := w.InState(8)
	return at, w.field(false, lir.State, at)
}

// base returns the address of a region.
func (w *widener) base(r flow.Region) lir.Reg {
	if w.bases[r] == lir.None {
		w.Regions[r], w.bases[r] = w.newField(r == flow.Own)
	}
	return w.bases[r]
}

// pattern returns a constant vector, given the word of each lane.
func (w *widener) pattern(word func(lane int) uint32) lir.Reg {
	var bytes []byte
	for lane := range w.Lanes {
		bytes = binary.LittleEndian.AppendUint32(bytes, word(lane))
	}
	r, ok := w.vectors[string(bytes)]
	if !ok {
		at := w.InState(len(bytes))
		r = w.field(true, lir.State, at)
		w.vectors[string(bytes)], w.Vectors[at] = r, string(bytes)
	}
	return r
}

func (w *widener) filled(word uint32) lir.Reg { return w.pattern(func(int) uint32 { return word }) }

// each returns a register for each part.
func (w *widener) each(f func(part int) lir.Reg) []lir.Reg {
	parts := make([]lir.Reg, w.parts)
	for i := range parts {
		parts[i] = f(i)
	}
	return parts
}

// allOf returns a bit for each of so many lanes.
func allOf(lanes int) int32 { return int32(^uint32(0) >> (32 - lanes)) }
