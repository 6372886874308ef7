// Package arm64 writes machine code for ARMv8.0 with NEON, which every arm64 that Go runs on has.
package arm64

import (
	"encoding/binary"
	"errors"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/native"
)

// The registers with a fixed job. The spare ones hold operands whose home is in memory.
// X18 is the system's on macOS and Windows, X28 and X29 are Go's, and X30 has the way back.
const (
	x0, x1, x2           reg = 0, 1, 2
	sum, far             reg = 16, 17 // an address, and an offset that no instruction holds
	budget, frame, state reg = 25, 26, 27
	laneBits             reg = 27 // the vector 1, 2, 4, 8
	v0, v1, v2, v3       reg = 28, 29, 30, 31

	vectors     = 27
	vectorBytes = 16
)

// scalars are the general registers that are allocated.
var scalars = [...]reg{3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24}

// How many instructions a conditional branch reaches over, and a plain one.
const nearReach, farReach = 1 << 18, 1 << 25

// Target implements lir.Target.
type Target struct{}

// Width implements lir.Target. It is four vectors: one would wait for each result that it
// needs, and more would not fit the registers, and idle longer where lanes part ways.
func (Target) Width() int { return 16 }

// Lanes implements lir.Target.
func (Target) Lanes(int) int { return vectorBytes / 4 }

// Assemble implements lir.Target.
func (Target) Assemble(p *lir.Program) (lir.Code, error) {
	a := &assembler{Program: p, homes: p.Allocate(len(scalars), vectors)}
	a.suspend, a.leave = p.NewLabel(), p.NewLabel()
	if a.program(); len(a.code) >= nearReach {
		a.long = true
		a.program()
	}
	if len(a.code) >= farReach {
		return nil, errors.New("its code is too long for arm64's branches")
	}
	code := make([]byte, 0, 4*len(a.code))
	for _, in := range a.code {
		code = binary.LittleEndian.AppendUint32(code, uint32(in))
	}
	return native.Load(code, 4*a.entry)
}

type assembler struct {
	encoder
	*lir.Program
	homes []lir.Home
	long  bool // a conditional branch may not reach its label, so it skips a plain one

	entry          int
	marks          []int // by label
	jumps          []jump
	suspend, leave lir.Label
}

// jump is a branch that lacks its distance.
type jump struct {
	at int
	to lir.Label
}

func (a *assembler) program() {
	a.code, a.jumps, a.marks = a.code[:0], a.jumps[:0], make([]int, a.Labels)
	a.gates()
	a.entry = len(a.code)
	for i := range a.Code {
		switch in := &a.Code[i]; {
		case in.Op >= lir.Mark:
			a.steer(in)
		case in.Op >= lir.Move:
			a.transfer(in)
		case a.IsVector(in.Dst):
			a.vector(in)
		default:
			a.scalar(in)
		}
	}
	for _, j := range a.jumps {
		if distance := a.marks[j.to] - j.at; a.code[j.at] == b {
			a.code[j.at] |= opcode(distance) & (2*farReach - 1)
		} else {
			a.code[j.at] |= ahead(distance)
		}
	}
}

// gates writes the way into the code, and the ways out. At leave, W0 is the reason.
// At suspend, X1 is also where to go on.
func (a *assembler) gates() {
	each := func(how func(bytes uint8, vector bool) access) {
		a.memory(how(8, false), frame, state, lir.FrameAt)
		for i, r := range scalars {
			a.memory(how(8, false), r, state, lir.SavedAt+vectors*vectorBytes+8*int32(i))
		}
		for r := range reg(vectors) {
			a.memory(how(vectorBytes, true), r, state, lir.SavedAt+vectorBytes*int32(r))
		}
	}
	a.emit(orr|wide, state, zero, x0)
	a.memory(loadOf(8, false), budget, state, lir.BudgetAt)
	each(loadOf)
	a.constant(x0, 0x08040201)
	a.emit(dup, laneBits, x0, 0)
	a.emit(uxtlBytes, laneBits, laneBits, 0)
	a.emit(uxtlHalves, laneBits, laneBits, 0)
	a.resume(state)

	a.marks[a.suspend] = len(a.code)
	a.memory(storeOf(8, false), x1, state, lir.ResumeAt)
	each(storeOf)
	a.marks[a.leave] = len(a.code)
	a.memory(storeOf(8, false), budget, state, lir.BudgetAt)
	a.emit(ret, 0, 0, 0)
}

// resume goes on at the ResumeAt of the state or the frame.
func (a *assembler) resume(from reg) {
	a.memory(loadOf(8, false), x1, from, lir.ResumeAt)
	a.emit(br, 0, x1, 0)
}

var conditions = map[lir.Op]opcode{lir.Equal: ifEqual, lir.Less: ifLess, lir.AtMostU: ifAtMost}

func (a *assembler) jump(op opcode, to lir.Label) {
	a.jumps = append(a.jumps, jump{len(a.code), to})
	a.emit(op, 0, 0, 0)
}

// jumpIf writes a conditional branch, given the bit that negates it.
func (a *assembler) jumpIf(op, negates opcode, to lir.Label) {
	if a.long {
		a.emit(op^negates|ahead(2), 0, 0, 0)
		op = b
	}
	a.jump(op, to)
}

// returning sets X1 to the address after what f writes.
func (a *assembler) returning(f func()) {
	at := len(a.code)
	a.emit(adr, x1, 0, 0)
	f()
	a.code[at] |= ahead(len(a.code) - at)
}

func (a *assembler) exit(why int32) {
	a.constant(x0, why)
	a.returning(func() { a.jump(b, a.suspend) })
}

func (a *assembler) steer(in *lir.Instr) {
	switch in.Op {
	case lir.Mark:
		a.marks[in.Target] = len(a.code)
	case lir.Jump:
		a.jump(b, in.Target)
	case lir.Branch:
		a.branch(in)
	case lir.Again:
		a.subtract(wide, budget, budget, in.Imm)
		a.jumpIf(bCond|ifNotNegative, negatesBCond, in.Target)
		a.exit(lir.Poll)
		a.jump(b, in.Target)
	case lir.Yield:
		a.returning(func() {
			a.memory(storeOf(8, false), x1, frame, lir.ResumeAt)
			a.memory(loadOf(8, false), frame, frame, lir.NextAt)
			a.resume(frame)
		})
	case lir.Call:
		a.exit(in.Imm)
	case lir.Return:
		a.constant(x0, lir.Done)
		a.jump(b, a.leave)
	}
}

func (a *assembler) branch(in *lir.Instr) {
	op, negates := bCond|conditions[in.Test], negatesBCond
	if in.Test == lir.Equal && in.B == lir.None && in.Imm == 0 {
		op, negates = cbz|sizeOf(in)|opcode(a.in(in.A, x0)), negatesCBZ
	} else {
		a.compare(in, sizeOf(in))
	}
	if in.Not {
		op ^= negates
	}
	a.jumpIf(op, negates, in.Target)
}

// sizeOf returns wide for an instruction whose Size is 8.
func sizeOf(in *lir.Instr) opcode { return opcode(in.Size/8) * wide }

// out returns the register to compute r in, before put: its own, or else spare.
func (a *assembler) out(r lir.Reg, spare reg) reg {
	switch h := a.homes[r]; {
	case r == lir.State:
		return state
	case r == lir.Frame:
		return frame
	case h.Base != lir.None:
		return spare
	case a.IsVector(r):
		return reg(h.At)
	default:
		return scalars[h.At]
	}
}

// in returns a register that holds r: its own, or else spare.
func (a *assembler) in(r lir.Reg, spare reg) reg {
	a.atHome(loadOf, r, spare)
	return a.out(r, spare)
}

// put copies a register to r.
func (a *assembler) put(r lir.Reg, from reg) {
	a.atHome(storeOf, r, from)
	if to := a.out(r, from); a.IsVector(r) {
		a.moveVector(to, from)
	} else if to != from {
		a.emit(orr|wide, to, zero, from)
	}
}

// atHome loads or stores r, if its home is in memory.
func (a *assembler) atHome(how func(bytes uint8, vector bool) access, r lir.Reg, with reg) {
	if h := a.homes[r]; h.Base != lir.None {
		a.memory(a.whole(how, r), with, a.out(h.Base, 0), h.At)
	}
}

// whole returns the access of all of a register.
func (a *assembler) whole(how func(bytes uint8, vector bool) access, r lir.Reg) access {
	if a.IsVector(r) {
		return how(vectorBytes, true)
	}
	return how(8, false)
}
