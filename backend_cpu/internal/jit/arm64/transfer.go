package arm64

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// base returns a register with A + B*Size, which is d unless B is None. It may use X0 and X1.
func (a *assembler) base(in *lir.Instr, d reg) reg {
	first := a.in(in.A, x0)
	if in.B == lir.None {
		return first
	}
	a.emit(add|wide|opcode(bits.TrailingZeros8(in.Size))<<10, d, first, a.in(in.B, x1))
	return d
}

// address is base with Imm added.
func (a *assembler) address(in *lir.Instr, d reg) reg {
	base := a.base(in, d)
	if in.Imm == 0 {
		return base
	}
	a.offset(d, base, in.Imm)
	return d
}

// access loads or stores r at the address that an instruction names.
func (a *assembler) access(in *lir.Instr, how access, r reg) {
	if in.B != lir.None && in.Imm == 0 && in.Size == 1<<how.shift {
		a.emit(how.op|indexed|scaled, r, a.in(in.A, x0), a.in(in.B, x1))
	} else {
		a.memory(how, r, a.base(in, sum), in.Imm)
	}
}

// transfer writes an operation that moves values.
func (a *assembler) transfer(in *lir.Instr) {
	switch {
	case in.Op >= lir.Store:
		a.write(in)
	case a.IsVector(in.Dst):
		a.put(in.Dst, a.readVector(in, a.out(in.Dst, v0)))
	default:
		a.put(in.Dst, a.readScalar(in, a.out(in.Dst, x0)))
	}
}

// readScalar returns where the result is, which is d unless it is elsewhere already.
func (a *assembler) readScalar(in *lir.Instr, d reg) reg {
	switch in.Op {
	case lir.Move:
		return a.in(in.A, d)
	case lir.Const:
		a.constant(d, in.Imm)
	case lir.First:
		a.emit(umov, d, a.in(in.A, v0), 0)
	case lir.Bits:
		a.emit(vand, v0, a.in(in.A, v0), laneBits)
		a.emit(addv, v0, v0, 0)
		a.emit(umov, d, v0, 0)
	case lir.LowestBit:
		a.emit(rbit, d, a.in(in.A, x0), 0)
		a.emit(clz, d, d, 0)
	case lir.Field:
		a.access(in, loadOf(8, false), d)
	case lir.Address:
		return a.address(in, d)
	case lir.Load:
		a.access(in, loadOf(in.Size, false), d)
	}
	return d
}

// readVector returns where the result is, which is d unless it is elsewhere already.
func (a *assembler) readVector(in *lir.Instr, d reg) reg {
	switch in.Op {
	case lir.Move:
		return a.in(in.A, d)
	case lir.Splat:
		a.emit(dup, d, a.in(in.A, x0), 0)
	case lir.Field, lir.LoadQuads: // a vector is one quad
		a.access(in, loadOf(vectorBytes, true), d)
	case lir.Load:
		if a.access(in, loadOf(4*in.Size, true), d); in.Size == 1 {
			a.emit(uxtlBytes, d, d, 0)
		}
		if in.Size < 4 {
			a.emit(uxtlHalves, d, d, 0)
		}
	case lir.LoadSplat:
		a.emit(ld1r, d, a.address(in, sum), 0)
	case lir.Gather:
		a.gather(in, d)
	}
	return d
}

// gather loads one lane after another, as NEON has no such instruction.
func (a *assembler) gather(in *lir.Instr, d reg) {
	base := a.address(&lir.Instr{A: in.A, Imm: in.Imm}, sum)
	a.emit(vorn, v1, a.in(in.B, v1), a.in(in.C, v2)) // an index that is not wanted is now negative
	a.emit(setZero, d, 0, 0)
	for lane := range opcode(vectorBytes / 4) {
		a.emit(umov|lane<<19, x1, v1, 0)
		a.emit(tbnz|31<<19|ahead(3), x1, 0, 0)
		a.emit(add|wide|2<<10, x1, base, x1)
		a.emit(ld1Lane|lane&1<<12|lane>>1<<30, d, x1, 0)
	}
}

// write uses exclusive accesses for the atomic operations, since ARMv8.0 has no others.
func (a *assembler) write(in *lir.Instr) {
	const old, failed = sum, far
	switch in.Op {
	case lir.Store, lir.StoreQuads:
		if a.IsVector(in.C) {
			a.access(in, storeOf(vectorBytes, true), a.in(in.C, v0))
		} else {
			a.access(in, storeOf(in.Size, false), a.in(in.C, x2))
		}
	case lir.AtomicAdd:
		word, operand := a.in(in.A, x0), a.in(in.B, x1)
		a.emit(ldaxr, old, word, 0)
		a.emit(add, x2, old, operand)
		a.emit(stlxr, x2, word, failed)
		a.emit(cbnz|ahead(-3), failed, 0, 0)
		a.put(in.Dst, old)
	case lir.CompareSwap:
		word, expected, value := a.in(in.A, x0), a.in(in.B, x1), a.in(in.C, x2)
		a.emit(ldaxr, old, word, 0)
		a.emit(subs, zero, old, expected)
		a.emit(bCond|ifUnequal|ahead(3), 0, 0, 0)
		a.emit(stlxr, value, word, failed)
		a.emit(cbnz|ahead(-4), failed, 0, 0)
		a.put(in.Dst, old)
	case lir.Fence:
		a.emit(dmbISH, 0, 0, 0)
	}
}
