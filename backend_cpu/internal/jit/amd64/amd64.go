// Package amd64 writes machine code for processors with AVX2, FMA, F16C and BMI2.
package amd64

import (
	"encoding/binary"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/native"
)

// The registers with a fixed job. The spare ones hold operands whose home is in memory.
const (
	rax, rcx, rdx        reg = 0, 1, 2
	budget, frame, state reg = 13, 14, 15
	y0, y1, y2           reg = 13, 14, 15

	vectors     = 13
	vectorBytes = 32
)

// scalars are the general registers that are allocated.
var scalars = [...]reg{3, 6, 7, 5, 8, 9, 10, 11, 12}

// Target implements lir.Target.
type Target struct{}

// Width implements lir.Target. It is two vectors: one would wait for each result that it
// needs, and more would not fit the registers, and idle longer where lanes part ways.
func (Target) Width() int { return 16 }

// Lanes implements lir.Target.
func (Target) Lanes(int) int { return vectorBytes / 4 }

// Assemble implements lir.Target.
func (Target) Assemble(p *lir.Program) (lir.Code, error) {
	a := &assembler{Program: p, homes: p.Allocate(len(scalars), vectors)}
	a.suspend, a.leave = p.NewLabel(), p.NewLabel()
	resumes := p.Resumes()
	after := map[int]lir.Label{} // each Yield
	for i := range p.Code {
		if p.Code[i].Op == lir.Yield {
			after[i] = p.NewLabel()
		}
	}
	a.marks = make([]int, p.Labels)
	a.gates()
	entry := len(a.code)
	loops := make([]bool, p.Labels)
	for i := range p.Code {
		if in := &p.Code[i]; in.Op == lir.Again {
			loops[in.Target] = true
		}
	}
	for i := range p.Code {
		switch in := &p.Code[i]; {
		case in.Op == lir.Yield:
			a.yield(i, resumes[i], after)
		case in.Op >= lir.Mark:
			if in.Op == lir.Mark && loops[in.Target] {
				a.align(32)
			}
			a.steer(in)
		case in.Op >= lir.Move:
			a.transfer(in)
		case p.IsVector(in.Dst):
			a.vector(in)
		default:
			a.scalar(in)
		}
	}
	for _, j := range a.jumps {
		binary.LittleEndian.PutUint32(a.code[j.end-4:], uint32(a.marks[j.to]-j.end))
	}
	return native.Load(a.code, entry)
}

type assembler struct {
	encoder
	*lir.Program
	homes []lir.Home

	marks          []int // by label
	jumps          []jump
	suspend, leave lir.Label
}

// jump is a 32-bit distance that ends at end.
type jump struct {
	end int
	to  lir.Label
}

// gates writes the way into the code, and the ways out. At leave, EAX is the reason.
// At suspend, RCX is also where to go on.
func (a *assembler) gates() {
	each := func(scalar, vector opcode) {
		a.plain(scalar|wide, frame, at(state, lir.FrameAt))
		for i, r := range scalars {
			a.plain(scalar|wide, r, at(state, lir.SavedAt+vectors*vectorBytes+8*int32(i)))
		}
		for r := range reg(vectors) {
			a.vex(vector, r, 0, at(state, lir.SavedAt+vectorBytes*int32(r)))
		}
	}
	a.plain(load|wide, state, direct(rax))
	a.plain(load|wide, budget, at(state, lir.BudgetAt))
	each(load, loadVector)
	a.plain(0xFF, 4, at(state, lir.ResumeAt)) // jmp

	a.marks[a.suspend] = len(a.code)
	a.plain(store|wide, rcx, at(state, lir.ResumeAt))
	each(store, storeVector)
	a.marks[a.leave] = len(a.code)
	a.plain(store|wide, budget, at(state, lir.BudgetAt))
	a.bytes(0xC5, 0xF8, 0x77, 0xC3) // vzeroupper; ret
}

// The condition codes. The lowest bit negates one.
const (
	ifBelow, ifEqual, ifAtMost, ifNotSign, ifLess, ifGreater, ifAbove byte = 2, 4, 6, 9, 12, 15, 7
)

var conditions = map[lir.Op]byte{lir.Equal: ifEqual, lir.Less: ifLess, lir.AtMostU: ifAtMost}

func (a *assembler) distance(to lir.Label) {
	a.word(0)
	a.jumps = append(a.jumps, jump{len(a.code), to})
}

func (a *assembler) jump(to lir.Label) {
	a.bytes(0xE9)
	a.distance(to)
}

func (a *assembler) jumpIf(condition byte, to lir.Label) {
	a.bytes(0x0F, 0x80|condition)
	a.distance(to)
}

// leaNear sets RCX to the address that the distance after it leads to.
var leaNear = []byte{0x48, 0x8D, 0x0D}

func (a *assembler) exit(why int32) {
	a.constant(rax, why)
	a.bytes(leaNear...)
	a.word(5) // past the jump
	a.jump(a.suspend)
}

func (a *assembler) steer(in *lir.Instr) {
	switch in.Op {
	case lir.Mark:
		a.marks[in.Target] = len(a.code)
	case lir.Jump:
		a.jump(in.Target)
	case lir.Branch:
		a.compare(in)
		a.jumpIf(conditions[in.Test]^bit(in.Not), in.Target)
	case lir.Again:
		a.aluImm(aluSub, wide, direct(budget), in.Imm)
		a.jumpIf(ifNotSign, in.Target)
		a.exit(lir.Poll)
		a.jump(in.Target)
	case lir.Call:
		a.exit(in.Imm)
	case lir.Return:
		a.constant(rax, lir.Done)
		a.jump(a.leave)
	}
}

func (a *assembler) yield(i int, guesses []int, after map[int]lir.Label) {
	point := func(at lir.Label) {
		a.bytes(leaNear...)
		a.distance(at)
	}
	point(after[i])
	a.plain(store|wide, rcx, at(frame, lir.ResumeAt))
	a.plain(load|wide, frame, at(frame, lir.NextAt))
	for _, guess := range guesses {
		point(after[guess])
		a.alu(aluCmp, wide, rcx, at(frame, lir.ResumeAt))
		a.jumpIf(ifEqual, after[guess])
	}
	a.plain(0xFF, 4, at(frame, lir.ResumeAt))
	a.marks[after[i]] = len(a.code)
}

// home returns where a register is.
func (a *assembler) home(r lir.Reg) operand {
	switch h := a.homes[r]; {
	case r == lir.State:
		return direct(state)
	case r == lir.Frame:
		return direct(frame)
	case h.Base != lir.None:
		return at(a.home(h.Base).base, h.At)
	case a.IsVector(r):
		return direct(reg(h.At))
	default:
		return direct(scalars[h.At])
	}
}

// fetch copies r to a register of its class.
func (a *assembler) fetch(to reg, r lir.Reg) {
	switch from := a.home(r); {
	case from == direct(to):
	case a.IsVector(r):
		a.vex(loadVector, to, 0, from)
	default:
		a.plain(load|wide, to, from)
	}
}

// in returns a register that holds r: its own, or else spare.
func (a *assembler) in(r lir.Reg, spare reg) reg {
	spare = a.out(r, spare)
	a.fetch(spare, r)
	return spare
}

// out returns the register to compute r in, before put: its own, or else spare.
func (a *assembler) out(r lir.Reg, spare reg) reg {
	if h := a.home(r); !h.memory {
		return h.base
	}
	return spare
}

// put copies a register to r.
func (a *assembler) put(r lir.Reg, from reg) {
	switch to := a.home(r); {
	case to == direct(from):
	case a.IsVector(r):
		a.vex(storeVector, from, 0, to)
	default:
		a.plain(store|wide, from, to)
	}
}
