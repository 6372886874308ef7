package amd64

import "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"

const (
	load, store, lea opcode = 0x8B, 0x89, 0x8D
	moveIf, setIf           = m0F | 0x40, m0F | 0x90
	multiply                = m0F | 0xAF
)

var (
	alus = map[lir.Op]reg{lir.Add: aluAdd, lir.Sub: aluSub, lir.And: aluAnd, lir.Or: aluOr, lir.Xor: aluXor}
	// shifts holds the opcode's extension for a constant count, and the prefix of the BMI2 form.
	shifts = map[lir.Op]struct {
		constant reg
		prefix   opcode
	}{lir.Shl: {4, p66}, lir.Shr: {5, pF2}, lir.Sar: {7, pF3}}
	// replaceIf says when the second operand wins.
	replaceIf = map[lir.Op]byte{lir.Min: ifGreater, lir.Max: ifLess, lir.MinU: ifAbove, lir.MaxU: ifBelow}
)

// compare sets the flags from A and B. It may use RAX.
func (a *assembler) compare(in *lir.Instr) {
	var size opcode
	if in.Size == 8 {
		size = wide
	}
	if in.B == lir.None {
		a.aluImm(aluCmp, size, a.home(in.A), in.Imm)
	} else {
		a.alu(aluCmp, size, a.in(in.A, rax), a.home(in.B))
	}
}

// second returns B, or Imm in RCX.
func (a *assembler) second(in *lir.Instr) operand {
	if in.B != lir.None {
		return a.home(in.B)
	}
	a.constant(rcx, in.Imm)
	return direct(rcx)
}

func (a *assembler) scalar(in *lir.Instr) {
	d := a.out(in.Dst, rax)
	if in.B != lir.None && a.home(in.B) == direct(d) { // the first move would destroy B
		if in.Op.Commutes() {
			in.A, in.B = in.B, in.A
		} else {
			d = rax
		}
	}
	switch in.Op {
	case lir.Add, lir.Sub, lir.And, lir.Or, lir.Xor:
		a.arithmetic(in, d)
	case lir.Mul:
		if in.B == lir.None {
			a.plain(0x69, d, a.home(in.A))
			a.word(in.Imm)
		} else {
			a.fetch(d, in.A)
			a.plain(multiply, d, a.home(in.B))
		}
	case lir.MulHigh:
		a.fetch(rax, in.A)
		a.plain(0xF7, 4, a.second(in))
		d = rdx
	case lir.Shl, lir.Shr, lir.Sar:
		if in.B == lir.None {
			a.fetch(d, in.A)
			a.plain(0xC1, shifts[in.Op].constant, direct(d))
			a.bytes(byte(in.Imm))
		} else {
			a.vex(shifts[in.Op].prefix|m38|short|0xF7, d, a.in(in.B, rcx), a.home(in.A))
		}
	case lir.Min, lir.Max, lir.MinU, lir.MaxU:
		b := a.second(in)
		a.fetch(d, in.A)
		a.alu(aluCmp, 0, d, b)
		a.plain(moveIf|opcode(replaceIf[in.Op]), d, b)
	case lir.Equal, lir.Less, lir.AtMostU:
		a.alu(aluXor, 0, rcx, direct(rcx))
		a.compare(in)
		a.plain(setIf|opcode(conditions[in.Op]), 0, direct(rcx))
		a.plain(0xF7, 3, direct(rcx)) // neg
		d = rcx
	case lir.Select:
		a.aluImm(aluCmp, 0, a.home(in.A), 0)
		a.fetch(d, in.C)
		a.plain(moveIf|opcode(ifEqual^1), d, a.home(in.B))
	}
	a.put(in.Dst, d)
}

func (a *assembler) arithmetic(in *lir.Instr, d reg) {
	first := a.home(in.A)
	if in.Op == lir.Add && !first.memory && first.base != d {
		if in.B == lir.None {
			a.plain(lea, d, at(first.base, in.Imm))
			return
		}
		if b := a.home(in.B); !b.memory {
			a.plain(lea, d, operand{base: first.base, index: b.base, memory: true})
			return
		}
	}
	if a.fetch(d, in.A); in.B == lir.None {
		a.aluImm(alus[in.Op], 0, direct(d), in.Imm)
	} else {
		a.alu(alus[in.Op], 0, d, a.home(in.B))
	}
}
