package amd64

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

const vbroadcastss = p66 | m38 | 0x18

// These hold instructions by the size of what they move.
var (
	loads  = [...]opcode{1: m0F | 0xB6, 2: m0F | 0xB7, 4: load, 8: load | wide}
	stores = [...]opcode{1: anyByte | 0x88, 2: p66 | store, 4: store, 8: store | wide}
	extend = [...]opcode{1: p66 | m38 | 0x31, 2: p66 | m38 | 0x33, 4: loadVector}
)

// address returns the memory that an instruction names. It may use RAX and RCX.
func (a *assembler) address(in *lir.Instr) operand {
	m := at(a.in(in.A, rax), in.Imm)
	if in.B != lir.None {
		m.index, m.shift = a.in(in.B, rcx), uint8(bits.TrailingZeros8(in.Size))
	}
	return m
}

// transfer writes an operation that moves values.
func (a *assembler) transfer(in *lir.Instr) {
	switch {
	case in.Op == lir.Move:
		spare := rax
		if a.IsVector(in.A) {
			spare = y0
		}
		a.put(in.Dst, a.in(in.A, a.out(in.Dst, spare)))
	case in.Op >= lir.Store:
		a.write(in)
	case a.IsVector(in.Dst):
		a.put(in.Dst, a.readVector(in, a.out(in.Dst, y0)))
	default:
		d := a.out(in.Dst, rax)
		a.readScalar(in, d)
		a.put(in.Dst, d)
	}
}

func (a *assembler) readScalar(in *lir.Instr, d reg) {
	switch in.Op {
	case lir.Const:
		a.constant(d, in.Imm)
	case lir.First:
		if from := a.home(in.A); from.memory {
			a.plain(load, d, from)
		} else {
			a.vex(p66|m0F|short|0x7E, from.base, 0, direct(d)) // vmovd
		}
	case lir.Bits:
		a.vex(m0F|0x50, d, 0, direct(a.in(in.A, y0))) // vmovmskps
	case lir.LowestBit:
		a.plain(pF3|m0F|0xBC, d, a.home(in.A)) // tzcnt
	case lir.Field:
		a.plain(load|wide, d, a.address(in))
	case lir.Address:
		a.plain(lea|wide, d, a.address(in))
	case lir.Load:
		a.plain(loads[in.Size], d, a.address(in))
	}
}

// readVector returns where the result is, which is d if it can be.
func (a *assembler) readVector(in *lir.Instr, d reg) reg {
	switch in.Op {
	case lir.Splat:
		from := a.home(in.A)
		if !from.memory {
			a.vex(p66|m0F|short|0x6E, d, 0, from) // vmovd
			from = direct(d)
		}
		a.vex(vbroadcastss, d, 0, from)
	case lir.Field:
		a.vex(loadVector, d, 0, a.address(in))
	case lir.Load:
		a.vex(extend[in.Size], d, 0, a.address(in))
	case lir.LoadSplat:
		a.vex(vbroadcastss, d, 0, a.address(in))
	case lir.LoadQuads:
		m := a.address(in)
		a.vex(loadVector|short, d, 0, m)
		m.offset += in.Step
		a.vexImm(vinsertf128, d, d, m, 1)
	case lir.Gather:
		m := at(a.in(in.A, rax), in.Imm)
		if m.index, m.shift = a.in(in.B, y1), 2; m.index == d {
			d = y0
		}
		a.fetch(y2, in.C) // the instruction clears its mask
		a.vex(vpxor, d, d, direct(d))
		a.vex(p66|m38|0x90, d, y2, m) // vpgatherdd
	}
	return d
}

func (a *assembler) write(in *lir.Instr) {
	const lock = 0xF0
	switch in.Op {
	case lir.Store:
		if a.IsVector(in.C) {
			a.vex(storeVector, a.in(in.C, y0), 0, a.address(in))
		} else {
			a.plain(stores[in.Size], a.in(in.C, rdx), a.address(in))
		}
	case lir.StoreQuads:
		value, m := a.in(in.C, y0), a.address(in)
		a.vex(storeVector|short, value, 0, m)
		m.offset += in.Step
		a.vexImm(vextractf128, value, 0, m, 1)
	case lir.AtomicAdd:
		m := at(a.in(in.A, rcx), 0)
		a.fetch(rax, in.B)
		a.bytes(lock)
		a.plain(m0F|0xC1, rax, m) // xadd
		a.put(in.Dst, rax)
	case lir.CompareSwap:
		m, value := at(a.in(in.A, rcx), 0), a.in(in.C, rdx)
		a.plain(load, rax, a.home(in.B)) // the word alone, since a swap leaves RAX as it is
		a.bytes(lock)
		a.plain(m0F|0xB1, value, m) // cmpxchg
		a.put(in.Dst, rax)
	case lir.Fence:
		a.bytes(lock)
		a.aluImm(aluOr, 0, at(state, lir.BudgetAt), 0) // as strong as mfence, and quicker
	}
}
