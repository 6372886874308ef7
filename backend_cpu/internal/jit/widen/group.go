package widen

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// ring is how the chunks of a workgroup take turns. In each round the leader yields to the first
// chunk, and each chunk runs to its next barrier and yields to the one after it.
//
// That is all, if every chunk meets the same barriers. If not, the places where one may wait are
// numbered in order, and a round is only for those that wait at the lowest. The chunks then keep
// the order in which lanes of one chunk would run.
type ring struct {
	ragged bool
	places int32
	// Words of the state.
	turn   int32 // the place whose round this is, or 0 as a workgroup starts
	lowest int32 // the lowest place at which a chunk has stopped in this round
	left   int32 // how many chunks have not ended
}

// run writes the whole program.
func (w *widener) run() {
	if !w.Ring {
		w.eachRow(func() {
			position := w.give()
			w.computeAll(w.source.Before)
			w.eachPosition(func() { w.body(position) })
		})
		w.emit(lir.Instr{Op: lir.Return})
		return
	}
	w.ragged = w.source.Shapes(true).Ragged
	w.turn, w.lowest, w.left = w.InState(4), w.InState(4), w.InState(4)
	lead, start, idle := w.NewLabel(), w.NewLabel(), w.NewLabel()
	var leads lir.Reg
	w.Leader, leads = w.newField(true)
	w.branch(leads, true, 1, lead)
	position := w.give()
	w.computeAll(w.source.Before)
	w.depth++
	w.mark(start)
	w.body(position)
	w.setWord(w.left, w.scalar(lir.Add, w.word(w.left), -1))
	w.mark(idle)
	w.emit(lir.Instr{Op: lir.Yield})
	w.branch(w.word(w.turn), false, 0, idle)
	w.emit(lir.Instr{Op: lir.Again, Target: start})
	w.depth--
	w.mark(lead)
	w.eachPosition(w.lead)
	w.emit(lir.Instr{Op: lir.Return})
}

// advance moves the Position along an axis, and jumps if it has come to the End.
func (w *widener) advance(axis, step int32, ended lir.Label) {
	next := w.scalar(lir.Add, w.word(w.Position+8*axis), step)
	w.setWord(w.Position+8*axis, next)
	w.emit(lir.Instr{Op: lir.Branch, Test: lir.Equal, A: next, B: w.field(false, lir.State, w.End+8*axis), Target: ended})
}

// eachRow writes the loop over rows. A short row takes less time than a return to the host would.
func (w *widener) eachRow(f func()) {
	head, plane, end := w.NewLabel(), w.NewLabel(), w.NewLabel()
	w.mark(head)
	f()
	more := w.word(w.More)
	w.branch(more, true, 0, end)
	w.setWord(w.More, w.scalar(lir.Add, more, -1))
	w.setWord(w.Position, w.word(w.First))
	w.advance(1, 1, plane)
	w.emit(lir.Instr{Op: lir.Again, Target: head})
	w.mark(plane)
	w.setWord(w.Position+8, w.word(w.First+8))
	w.advance(2, 1, end)
	w.emit(lir.Instr{Op: lir.Again, Target: head})
	w.mark(end)
}

// eachPosition writes the loop along a row. The host gives it at least one.
func (w *widener) eachPosition(f func()) {
	head, end := w.NewLabel(), w.NewLabel()
	step := int32(1)
	if w.source.Chunks == 0 {
		step = int32(w.source.Width)
	}
	w.depth++
	w.mark(head)
	w.clearShared()
	f()
	w.advance(0, step, end)
	w.emit(lir.Instr{Op: lir.Again, Target: head})
	w.depth--
	w.mark(end)
}

func (w *widener) body(position flow.Value) {
	if position != flow.Zero {
		w.define(position, w.word(w.Position))
	}
	w.resume = w.NewLabel()
	end := w.resume
	w.list(w.source.Body)
	w.mark(end)
}

// ClearedAtOnce divides the bytes that the host gives for shared memory.
const ClearedAtOnce = 128

func (w *widener) clearShared() {
	if w.source.SharedBytes == 0 {
		return
	}
	head, end, base := w.NewLabel(), w.NewLabel(), w.base(flow.Shared)
	at, zero := w.scalarOf(flow.Zero), w.result(true, lir.Instr{Op: lir.Move, A: w.filled(0)})
	w.depth++
	w.mark(head)
	for offset := 0; offset < ClearedAtOnce; offset += 4 * w.Lanes {
		w.emit(lir.Instr{Op: lir.Store, Size: 4, A: base, B: at, Imm: int32(offset), C: zero})
	}
	w.emit(lir.Instr{Op: lir.Add, Dst: at, A: at, Imm: ClearedAtOnce / 4})
	w.emit(lir.Instr{Op: lir.Branch, Test: lir.Less, Not: true, A: at, Imm: int32(w.source.SharedBytes+3) / 4, Target: end})
	w.emit(lir.Instr{Op: lir.Again, Target: head})
	w.depth--
	w.mark(end)
}

// lead writes the rounds of one workgroup.
func (w *widener) lead() {
	round, end := w.NewLabel(), w.NewLabel()
	w.setWord(w.left, w.scalar(lir.Const, lir.None, int32(w.source.Chunks)))
	w.setWord(w.turn, w.scalarOf(flow.Zero))
	w.mark(round)
	w.setWord(w.lowest, w.scalar(lir.Const, lir.None, -1))
	w.emit(lir.Instr{Op: lir.Yield})
	w.setWord(w.turn, w.word(w.lowest))
	w.branch(w.word(w.left), true, 0, end)
	w.emit(lir.Instr{Op: lir.Again, Target: round, Imm: 4 * int32(w.source.Chunks)})
	w.mark(end)
}

func (w *widener) barrier() {
	if !w.Ring {
		return
	}
	if !w.ragged {
		w.emit(lir.Instr{Op: lir.Yield})
		return
	}
	w.places++
	wait := w.NewLabel()
	w.mark(wait)
	w.setWord(w.lowest, w.scalar(lir.MinU, w.word(w.lowest), w.places))
	w.emit(lir.Instr{Op: lir.Yield})
	w.branch(w.word(w.turn), false, w.places, wait)
}

// rejoin makes a chunk wait, after a statement or a round of a loop, for those that are still at a barrier inside it.
func (w *widener) rejoin(s flow.Stmt) {
	if w.ragged && w.shapes.Waits[s] {
		w.barrier()
	}
}
