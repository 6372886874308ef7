package widen

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// What vectors cannot do is done for one lane after another, on rows in the state.

// MaxRows is more than the words of any call's arguments, and than those of any access.
const MaxRows = 48

// lane is the number of one: a register's value, or a constant.
type lane struct {
	held  lir.Reg
	fixed int32
}

// inRow returns the place of a lane's word in a row.
func (w *widener) inRow(row int, lane lane) lir.Instr {
	return lir.Instr{Size: 4, A: lir.State, B: lane.held, Imm: w.Rows + int32(row)*RowBytes + 4*lane.fixed}
}

// toRow stores the parts of a value, and returns where.
func (w *widener) toRow(row int, parts []lir.Reg) int32 {
	place := w.inRow(row, lane{})
	for i, r := range parts {
		w.transfer(lir.Store, place, 4*i*w.Lanes, r)
	}
	return place.Imm
}

// fromRow loads the holders of a value.
func (w *widener) fromRow(row int, into []lir.Reg) {
	for i, r := range into {
		w.transfer(lir.Load, w.inRow(row, lane{}), 4*i*w.Lanes, r)
	}
}

// resultFromRow is fromRow for a value that may be Uniform.
func (w *widener) resultFromRow(row int, v flow.Value, into []lir.Reg) {
	if w.livesInVector(v) {
		w.transfer(lir.LoadSplat, w.inRow(row, lane{}), 0, into[0])
	} else {
		w.fromRow(row, into)
	}
}

// byLane readies a value, in a row if need be, and returns what reads one lane's word.
func (w *widener) byLane(row int, v flow.Value) func(lane lane) lir.Reg {
	if w.isUniform(v) {
		r := w.scalarOf(v)
		return func(lane) lir.Reg { return r }
	}
	w.toRow(row, w.partsOf(v))
	return func(lane lane) lir.Reg { return w.transfer(lir.Load, w.inRow(row, lane), 0, w.NewReg(false)) }
}

// bitsOf returns a new scalar with a bit for each of the lanes.
func (w *widener) bitsOf(lanes []lir.Reg) lir.Reg {
	bits := w.scalar(lir.Bits, lanes[0], 0)
	for i, part := range lanes[1:] {
		shifted := w.scalar(lir.Shl, w.scalar(lir.Bits, part, 0), int32((i+1)*w.Lanes))
		bits = w.result(false, lir.Instr{Op: lir.Or, A: bits, B: shifted})
	}
	if w.source.Width < w.Lanes {
		bits = w.scalar(lir.And, bits, allOf(w.source.Width))
	}
	return bits
}

// maxUnrolled is the length of code past which no more is written out for each lane.
const maxUnrolled = 1 << 14

// eachLane writes a loop over the lanes that have a bit, which it clears. If f is short, it is also written out for all lanes.
func (w *widener) eachLane(bits lir.Reg, short bool, f func(lane lane)) {
	head, end := w.NewLabel(), w.NewLabel()
	if short && !w.cold && len(w.Program.Code) < maxUnrolled {
		some := w.NewLabel()
		w.branch(bits, false, allOf(w.source.Width), some)
		for fixed := range int32(w.source.Width) {
			f(lane{fixed: fixed})
		}
		w.jump(end)
		w.mark(some)
	}
	w.branch(bits, true, 0, end)
	w.depth++
	w.mark(head)
	f(lane{held: w.scalar(lir.LowestBit, bits, 0)})
	w.emit(lir.Instr{Op: lir.And, Dst: bits, A: bits, B: w.scalar(lir.Add, bits, -1)})
	w.branch(bits, false, 0, head)
	w.depth--
	w.mark(end)
}

func (w *widener) call(c *flow.Call) {
	into := make([][]lir.Reg, len(c.Results))
	for i, v := range c.Results {
		into[i] = w.holders(v)
	}
	uniform := len(c.Results) > 0 && w.isUniform(c.Results[0])
	// ask has the host compute some lanes. Lane 0 stands for all, if they agree.
	ask := func(lanes []lir.Reg) {
		for i, arg := range c.Args {
			w.toRow(i, w.partsOf(arg))
		}
		if uniform {
			w.setWord(w.Active, w.scalar(lir.Const, lir.None, 1))
		} else {
			w.setWord(w.Active, w.bitsOf(lanes))
		}
		w.emit(lir.Instr{Op: lir.Call, Imm: int32(len(w.Calls))})
		w.Calls = append(w.Calls, c)
		for i, v := range c.Results {
			if c.Otherwise == nil || uniform {
				w.resultFromRow(i, v, into[i])
				continue
			}
			given := w.holders(v)
			w.fromRow(i, given)
			for part, to := range into[i] {
				w.emit(lir.Instr{Op: lir.Select, Dst: to, A: lanes[part], B: given[part], C: to})
			}
		}
	}
	if c.Otherwise == nil {
		ask(w.active())
	} else {
		for i, v := range c.Results {
			w.moveAll(into[i], w.like(v, c.Otherwise[i]))
		}
		needed, lanes := w.NewLabel(), w.among(w.mask.parts, c.Cond, true)
		w.branch(w.newMask(lanes).some, false, 0, needed)
		w.aside(needed, func() { ask(lanes) })
	}
	for i, v := range c.Results {
		w.define(v, into[i]...)
	}
}

// atomic updates a word for each lane. It does so with plain instructions while no other thread can.
func (w *widener) atomic(a *flow.Access) {
	const resultRow = 3
	bits, index, base := w.bitsOf(w.allowed(a)), w.byLane(0, a.Index), w.base(a.Region)
	var operands []func(lane) lir.Reg
	for i, v := range a.Stored {
		operands = append(operands, w.byLane(1+i, v))
	}
	if len(a.Loaded) > 0 {
		w.toRow(resultRow, w.partsOf(flow.Zero))
	}
	loop := func(short bool, update func(op lir.Op, place lir.Instr, x, y lir.Reg) lir.Reg) {
		w.eachLane(bits, short, func(lane lane) {
			place := lir.Instr{Size: 4, A: base, B: index(lane), Imm: int32(a.Offsets[0])}
			old := update(a.Atomic, place, operands[0](lane), operands[len(operands)-1](lane))
			if len(a.Loaded) > 0 {
				w.transfer(lir.Store, w.inRow(resultRow, lane), 0, old)
			}
		})
	}
	if a.Region < 0 {
		loop(true, w.updateAlone)
	} else {
		if _, ok := w.Alone[a.Region]; !ok {
			w.Alone[a.Region] = w.InState(8)
		}
		together, end := w.NewLabel(), w.NewLabel()
		w.branch(w.word(w.Alone[a.Region]), true, 0, together)
		loop(true, w.updateAlone)
		w.jump(end)
		w.mark(together)
		loop(false, w.updateTogether)
		w.mark(end)
	}
	for _, v := range a.Loaded {
		into := w.holders(v)
		w.resultFromRow(resultRow, v, into)
		w.define(v, into...)
	}
}

// updated returns what an atomic operation makes of an old word.
func (w *widener) updated(op lir.Op, old, x, y lir.Reg) lir.Reg {
	switch op {
	case lir.Move:
		return x
	case lir.CompareSwap:
		return w.result(false, lir.Instr{Op: lir.Select, A: w.result(false, lir.Instr{Op: lir.Equal, A: old, B: x}), B: y, C: old})
	case lir.AddF:
		return w.scalar(lir.First, w.vector(op, w.vector(lir.Splat, old, lir.None), w.vector(lir.Splat, x, lir.None)), 0)
	}
	return w.result(false, lir.Instr{Op: op, A: old, B: x})
}

func (w *widener) updateAlone(op lir.Op, place lir.Instr, x, y lir.Reg) (old lir.Reg) {
	old = w.transfer(lir.Load, place, 0, w.NewReg(false))
	w.transfer(lir.Store, place, 0, w.updated(op, old, x, y))
	return old
}

func (w *widener) updateTogether(op lir.Op, place lir.Instr, x, y lir.Reg) (old lir.Reg) {
	address := w.transfer(lir.Address, place, 0, w.NewReg(false))
	switch op {
	case lir.Add:
		return w.result(false, lir.Instr{Op: lir.AtomicAdd, A: address, B: x})
	case lir.CompareSwap:
		return w.result(false, lir.Instr{Op: op, A: address, B: x, C: y})
	}
	retry := w.NewLabel()
	w.mark(retry)
	old = w.transfer(lir.Load, lir.Instr{Size: 4, A: address}, 0, w.NewReg(false))
	found := w.result(false, lir.Instr{Op: lir.CompareSwap, A: address, B: old, C: w.updated(op, old, x, y)})
	w.emit(lir.Instr{Op: lir.Branch, Test: lir.Equal, Not: true, A: found, B: old, Target: retry})
	return old
}
