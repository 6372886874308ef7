package widen

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// steepest is the largest stride of an index that gets more than a gather or a scatter.
const steepest = 1 << 20

// access writes a load or a store. If its indices grow steadily, it tests the last lane's and then moves
// whole vectors. The general way, which tests each active lane, is then only for the edges.
func (w *widener) access(a *flow.Access) {
	if a.Atomic != 0 {
		w.atomic(a)
		return
	}
	into := make([][]lir.Reg, len(a.Loaded))
	for i, v := range a.Loaded {
		into[i] = w.holders(v)
	}
	edge := w.NewLabel()
	switch {
	case w.isUniformAccess(a):
		w.testLastLane(a, edge)
		w.once(a, into)
		w.aside(edge, func() {
			for i, v := range a.Loaded {
				w.moveAll(into[i], w.like(v, flow.Zero))
			}
		})
	case w.isSteady(a):
		if w.testLastLane(a, edge); a.Stored == nil {
			w.loadSteady(a, into)
		} else {
			w.storeSteady(a, edge)
		}
		w.aside(edge, func() { w.general(a, into) })
	default:
		w.general(a, into)
	}
	for i, v := range a.Loaded {
		w.define(v, into[i]...)
	}
}

func (w *widener) isUniformAccess(a *flow.Access) bool {
	return w.isUniform(a.Index) &&
		!slices.ContainsFunc(a.Checks, func(c flow.Check) bool { return !w.isUniform(c.Index) }) &&
		!slices.ContainsFunc(a.Stored, func(v flow.Value) bool { return !w.isUniform(v) })
}

func (w *widener) isSteady(a *flow.Access) bool {
	stride := w.stride(a.Index)
	return stride > 0 && stride <= steepest && (a.Unit == 4 || stride == 1 && a.Stored == nil) &&
		!slices.ContainsFunc(a.Checks, func(c flow.Check) bool { return w.stride(c.Index) < 0 || w.stride(c.Index) > steepest })
}

// testLastLane jumps unless the checks hold in every lane, active or not.
func (w *widener) testLastLane(a *flow.Access, failed lir.Label) {
	for _, c := range a.Checks {
		index, reach := w.scalarOf(c.Index), int32(w.stride(c.Index))*int32(w.source.Width-1)
		limit, fixed := w.source.IsConst(c.Limit)
		switch {
		case fixed && int32(limit) <= reach:
			w.jump(failed)
		case fixed:
			w.emit(lir.Instr{Op: lir.Branch, Test: lir.AtMostU, Not: true, A: index, Imm: int32(limit) - reach - 1, Target: failed})
		default:
			if reach > 0 {
				index = w.scalar(lir.Address, index, reach)
			}
			w.emit(lir.Instr{Op: lir.Branch, Test: lir.AtMostU, Size: 8, A: w.scalarOf(c.Limit), B: index, Target: failed})
		}
	}
}

// place returns an instruction with the address of lane 0, before the access's Offsets.
func (w *widener) place(a *flow.Access) lir.Instr {
	in := lir.Instr{Size: uint8(a.Unit), A: w.base(a.Region)}
	if index, ok := w.source.IsConst(a.Index); ok && index < steepest {
		in.Imm = int32(index) * int32(a.Unit)
	} else {
		in.B = w.scalarOf(a.Index)
	}
	if w.Ring && (len(a.Offsets) > 1 || w.parts > 1 && !w.isUniform(a.Index)) { // what lasts across a barrier is in memory, so read it once
		return lir.Instr{Size: in.Size, A: w.transfer(lir.Address, in, 0, w.NewReg(false))}
	}
	return in
}

// transfer emits op at an offset from a place, with a register as its result or as what it stores.
func (w *widener) transfer(op lir.Op, place lir.Instr, offset int, r lir.Reg) lir.Reg {
	if place.Op, place.Imm = op, place.Imm+int32(offset); op >= lir.Store {
		place.C = r
	} else {
		place.Dst = r
	}
	w.emit(place)
	return r
}

// once makes an access that is the same in all lanes.
func (w *widener) once(a *flow.Access, into [][]lir.Reg) {
	place := w.place(a)
	for i, offset := range a.Offsets {
		switch {
		case a.Stored != nil:
			w.transfer(lir.Store, place, offset, w.scalarOf(a.Stored[i]))
		case w.IsVector(into[i][0]):
			w.transfer(lir.LoadSplat, place, offset, into[i][0])
		default:
			w.transfer(lir.Load, place, offset, into[i][0])
		}
	}
}

func (w *widener) loadSteady(a *flow.Access, into [][]lir.Reg) {
	place, step := w.place(a), int(w.stride(a.Index))*a.Unit
	place.Step = int32(4 * step)
	for part := range w.parts {
		start := part * w.Lanes * step
		var words [4]lir.Reg // those of each lane from the offset window
		window := -16
		for i, offset := range a.Offsets {
			if step == a.Unit {
				w.transfer(lir.Load, place, start+offset, into[i][part])
				continue
			}
			if offset < window || offset >= window+16 {
				window = offset
				for lane := range words {
					words[lane] = w.transfer(lir.LoadQuads, place, start+window+lane*step, w.NewReg(true))
				}
				words = w.transposed(words)
			}
			w.move(into[i][part], words[(offset-window)/4])
		}
	}
}

// transposed exchanges the rows and the columns of four quads.
func (w *widener) transposed(rows [4]lir.Reg) [4]lir.Reg {
	for range 2 {
		rows = [4]lir.Reg{
			w.vector(lir.Evens, rows[0], rows[1]), w.vector(lir.Evens, rows[2], rows[3]),
			w.vector(lir.Odds, rows[0], rows[1]), w.vector(lir.Odds, rows[2], rows[3]),
		}
	}
	return rows
}

func (w *widener) storeSteady(a *flow.Access, edge lir.Label) {
	place, step := w.place(a), int(w.stride(a.Index))*4
	// In memory that no other thread sees, the lanes that are not active can store what is there.
	blends := w.mask.parts != nil && step == 4 && a.Region < 0
	if w.mask.parts != nil && !blends {
		w.branch(w.mask.every, false, allOf(w.Lanes), edge)
	}
	for i := 0; i < len(a.Offsets); {
		offset, run := a.Offsets[i], 1
		for run < 4 && i+run < len(a.Offsets) && a.Offsets[i+run] == offset+4*run {
			run++
		}
		switch {
		case step == 4:
			for part, value := range w.partsOf(a.Stored[i]) {
				at := offset + 4*part*w.Lanes
				if blends {
					old := w.transfer(lir.Load, place, at, w.NewReg(true))
					value = w.result(true, lir.Instr{Op: lir.Select, A: w.mask.parts[part], B: value, C: old})
				}
				w.transfer(lir.Store, place, at, value)
			}
			i++
		case run == 4 || run == 2 && step == 8:
			w.storeQuads(place, offset, step, a.Stored[i:i+run])
			i += run
		default:
			row := w.toRow(0, w.partsOf(a.Stored[i]))
			for lane := range w.source.Width {
				w.transfer(lir.Store, place, offset+lane*step, w.word(row+4*int32(lane)))
			}
			i++
		}
	}
}

// storeQuads stores four words in a row for each lane, or two if the next lane's follow at once.
func (w *widener) storeQuads(place lir.Instr, offset, step int, values []flow.Value) {
	place.Step = int32(4 * step)
	var columns [4][]lir.Reg
	for i, v := range values {
		columns[i] = w.partsOf(v)
	}
	for part := range w.parts {
		x, y := columns[0][part], columns[1][part]
		var quads []lir.Reg
		if len(values) == 2 {
			quads = []lir.Reg{w.vector(lir.ZipLow, x, y), w.vector(lir.ZipHigh, x, y)}
		} else {
			rows := w.transposed([4]lir.Reg{x, y, columns[2][part], columns[3][part]})
			quads = rows[:]
		}
		for i, quad := range quads {
			w.transfer(lir.StoreQuads, place, offset+(part*w.Lanes+i*4/len(quads))*step, quad)
		}
	}
}

// allowed returns the active lanes in which the checks hold.
func (w *widener) allowed(a *flow.Access) []lir.Reg {
	lanes := w.mask.parts
	for _, c := range a.Checks {
		index, limit := w.partsOf(c.Index), w.partsOf(c.Limit)
		lanes = w.narrowed(lanes, w.each(func(i int) lir.Reg { return w.vector(lir.AtMostU, limit[i], index[i]) }), false)
	}
	if lanes == nil {
		return w.active()
	}
	return lanes
}

// general makes an access at any indices.
func (w *widener) general(a *flow.Access, into [][]lir.Reg) {
	lanes, base := w.allowed(a), w.base(a.Region)
	if a.Stored == nil && a.Unit == 4 {
		index := w.partsOf(a.Index)
		for i, offset := range a.Offsets {
			for part, to := range into[i] {
				w.emit(lir.Instr{Op: lir.Gather, Dst: to, A: base, B: index[part], C: lanes[part], Imm: int32(offset)})
			}
		}
		return
	}
	index := w.byLane(0, a.Index)
	var stored []func(lane) lir.Reg
	for i, v := range a.Stored {
		stored = append(stored, w.byLane(1+i, v))
	}
	for i := range into {
		w.toRow(1+i, w.partsOf(flow.Zero))
	}
	w.eachLane(w.bitsOf(lanes), len(a.Offsets) <= 4, func(lane lane) {
		place := lir.Instr{Size: uint8(a.Unit), A: base, B: index(lane)}
		for i, offset := range a.Offsets {
			if a.Stored != nil {
				w.transfer(lir.Store, place, offset, stored[i](lane))
			} else {
				w.transfer(lir.Store, w.inRow(1+i, lane), 0, w.transfer(lir.Load, place, offset, w.NewReg(false)))
			}
		}
	})
	for i := range into {
		w.fromRow(1+i, into[i])
	}
}
