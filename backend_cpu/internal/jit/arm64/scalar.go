package arm64

import "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"

var (
	// plain holds the operations that are one instruction on registers.
	plain = [...]opcode{
		lir.Add: add, lir.Sub: sub, lir.Mul: mul, lir.And: and, lir.Or: orr, lir.Xor: eor, lir.Shl: lslv, lir.Shr: lsrv, lir.Sar: asrv,
	}
	logical = [...]opcode{lir.And: andImm, lir.Or: orrImm, lir.Xor: eorImm}
	// keepIf says when the first operand wins.
	keepIf = [...]opcode{lir.Min: ifLess, lir.Max: ifGreater, lir.MinU: ifBelow, lir.MaxU: ifAbove}
)

// subtract writes d = from - n, and sets the flags. With a size of wide, n keeps its sign. It may use X1.
func (a *assembler) subtract(size opcode, d, from reg, n int32) {
	if op, ok := addition(-int64(n)); ok {
		a.emit(op|setsFlags|size, d, from, 0)
		return
	}
	const signExtended = addSigned ^ wide ^ add
	a.constant(x1, n)
	a.emit(subs|size|signExtended, d, from, x1)
}

// compare sets the flags from A and B. It may use X0 and X1.
func (a *assembler) compare(in *lir.Instr, size opcode) {
	if first := a.in(in.A, x0); in.B == lir.None {
		a.subtract(size, zero, first, in.Imm)
	} else {
		a.emit(subs|size, zero, first, a.in(in.B, x1))
	}
}

// second returns B, or Imm in X1.
func (a *assembler) second(in *lir.Instr) reg {
	if in.B != lir.None {
		return a.in(in.B, x1)
	}
	a.constant(x1, in.Imm)
	return x1
}

// immediate returns the instruction that holds an operation's Imm, if there is one.
func immediate(in *lir.Instr) (op opcode, ok bool) {
	field := func(rotation, top int32) opcode { return opcode(rotation&31)<<16 | opcode(top&31)<<10 }
	switch in.Op {
	case lir.Add:
		return addition(int64(in.Imm))
	case lir.Sub:
		return addition(-int64(in.Imm))
	case lir.And, lir.Or, lir.Xor:
		op, ok = pattern(uint32(in.Imm))
		return op | logical[in.Op], ok
	case lir.Shl:
		return ubfm | field(-in.Imm, 31-in.Imm), true
	case lir.Shr:
		return ubfm | field(in.Imm, 31), true
	case lir.Sar:
		return sbfm | field(in.Imm, 31), true
	}
	return 0, false
}

func (a *assembler) scalar(in *lir.Instr) {
	d := a.out(in.Dst, x0)
	switch op, ok := immediate(in); {
	case ok && in.B == lir.None:
		a.emit(op, d, a.in(in.A, x0), 0)
	case in.Op == lir.MulHigh:
		a.emit(umull, d, a.in(in.A, x0), a.second(in))
		a.emit(highWord, d, d, 0)
	case in.Op <= lir.Sar:
		a.emit(plain[in.Op], d, a.in(in.A, x0), a.second(in))
	case in.Op <= lir.MaxU:
		first, second := a.in(in.A, x0), a.second(in)
		a.emit(subs, zero, first, second)
		a.emit(csel|keepIf[in.Op]<<12, d, first, second)
	case in.Op == lir.Select:
		a.subtract(0, zero, a.in(in.A, x0), 0)
		a.emit(csel|ifUnequal<<12, d, a.in(in.B, x1), a.in(in.C, x2))
	default:
		a.compare(in, 0)
		a.emit(csinv|(conditions[in.Op]^1)<<12, d, zero, zero)
	}
	a.put(in.Dst, d)
}
