package arm64

import "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"

// The instructions on vectors of four words, which forms does not hold.
const (
	doubles opcode = 1 << 22 // makes one on floats, or an addition, work on lanes of 64 bits
	upper   opcode = 1 << 30 // makes one that widens or narrows use the upper half

	vand, vorr, vorn      opcode = 0x4E201C00, 0x4EA01C00, 0x4EE01C00
	bsl, bit, bif         opcode = 0x6E601C00, 0x6EA01C00, 0x6EE01C00
	neg, ushl, sshl       opcode = 0x6EA0B800, 0x6EA04400, 0x4EA04400
	shl, ushr, sshr       opcode = 0x4F005400, 0x6F000400, 0x4F000400
	vumull, uzp2, addv    opcode = 0x2EA0C000, 0x4E805800, 0x4EB1B800
	fcmgt, fmla           opcode = 0x6EA0E400, 0x4E20CC00
	fcvtl, fcvtn          opcode = 0x0E217800, 0x0E216800 // between halves and floats, or with doubles between floats and doubles
	uxtlBytes, uxtlHalves opcode = 0x2F08A400, 0x2F10A400
	xtn                   opcode = 0x0E612800
	dup, umov, setZero    opcode = 0x4E040C00, 0x0E043C00, 0x6F00E400
	ld1r, ld1Lane         opcode = 0x4D40C800, 0x0D408000
)

// form is an operation that is one instruction.
type form struct {
	op       opcode
	wide     bool // it has a form with doubles
	unary    bool
	reversed bool // it takes B first
}

var forms = [lir.Move]form{
	lir.Add: {op: 0x4EA08400, wide: true}, lir.Sub: {op: 0x6EA08400, wide: true}, lir.Mul: {op: 0x4EA09C00},
	lir.And: {op: vand}, lir.Or: {op: vorr}, lir.Xor: {op: 0x6E201C00}, lir.AndNot: {op: 0x4E601C00},
	lir.Shl: {op: ushl},
	lir.Min: {op: 0x4EA06C00}, lir.Max: {op: 0x4EA06400}, lir.MinU: {op: 0x6EA06C00}, lir.MaxU: {op: 0x6EA06400},
	lir.Equal: {op: 0x6EA08C00}, lir.Less: {op: 0x4EA03400, reversed: true}, lir.AtMostU: {op: 0x6EA03C00, reversed: true},

	lir.AddF: {op: 0x4E20D400, wide: true}, lir.SubF: {op: 0x4EA0D400, wide: true},
	lir.MulF: {op: 0x6E20DC00, wide: true}, lir.DivF: {op: 0x6E20FC00, wide: true},
	lir.SqrtF:   {op: 0x6EA1F800, wide: true, unary: true},
	lir.EqualF:  {op: 0x4E20E400, wide: true},
	lir.LessF:   {op: fcmgt, wide: true, reversed: true},
	lir.AtMostF: {op: 0x6E20E400, wide: true, reversed: true},
	lir.Nearest: {op: 0x4E218800, wide: true, unary: true}, lir.Floor: {op: 0x4E219800, wide: true, unary: true},
	lir.Ceil: {op: 0x4EA18800, wide: true, unary: true}, lir.Trunc: {op: 0x4EA19800, wide: true, unary: true},
	lir.ToFloat: {op: 0x4E21D800, unary: true}, lir.ToInt: {op: 0x4EA1B800, unary: true},

	lir.ZipLow: {op: 0x4E803800}, lir.ZipHigh: {op: 0x4E807800}, lir.Evens: {op: 0x4E801800}, lir.Odds: {op: uzp2},
	lir.WidenLow: {op: fcvtl | doubles, unary: true}, lir.WidenHigh: {op: fcvtl | doubles | upper, unary: true},
}

func (a *assembler) moveVector(to, from reg) {
	if to != from {
		a.emit(vorr, to, from, from)
	}
}

func (a *assembler) vector(in *lir.Instr) {
	d, size := a.out(in.Dst, v0), opcode(in.Size/8)*doubles
	f := forms[in.Op]
	if f.wide {
		f.op |= size
	}
	switch first := a.in(in.A, v1); {
	case in.B == lir.None && in.Op >= lir.Shl && in.Op <= lir.Sar:
		a.shift(in, d, first)
	case f.unary:
		a.emit(f.op, d, first, 0)
	case f.reversed:
		a.emit(f.op, d, a.in(in.B, v2), first)
	case f.op != 0:
		a.emit(f.op, d, first, a.in(in.B, v2))
	case in.Op == lir.FromHalf:
		a.emit(xtn, d, first, 0)
		a.emit(fcvtl, d, d, 0)
	case in.Op == lir.ToHalf:
		a.emit(fcvtn, d, first, 0)
		a.emit(uxtlHalves, d, d, 0)
	default:
		d = a.several(in, size, d, first, a.in(in.B, v2))
	}
	a.put(in.Dst, d)
}

// shift writes one by Imm.
func (a *assembler) shift(in *lir.Instr, d, from reg) {
	width, by := opcode(32)<<(in.Size/8), opcode(in.Imm)
	switch {
	case in.Op == lir.Shl || by == 0:
		a.emit(shl|(width+by)<<16, d, from, 0)
	case in.Op == lir.Shr:
		a.emit(ushr|(2*width-by)<<16, d, from, 0)
	default:
		a.emit(sshr|(2*width-by)<<16, d, from, 0)
	}
}

// several writes an operation on A and B that is not in forms. It returns where the result is, which is d if it can be.
func (a *assembler) several(in *lir.Instr, size opcode, d, first, second reg) reg {
	switch in.Op {
	case lir.MulHigh:
		a.emit(vumull, v0, first, second)
		a.emit(vumull|upper, v3, first, second)
		a.emit(uzp2, d, v0, v3)
	case lir.Shr:
		a.emit(neg, v3, second, 0)
		a.emit(ushl, d, first, v3)
	case lir.Sar:
		a.emit(neg, v3, second, 0)
		a.emit(sshl, d, first, v3)
	case lir.Select:
		a.choose(d, first, second, a.in(in.C, v3))
	case lir.LesserF, lir.GreaterF: // fmin and fmax treat NaNs and zeros otherwise
		mask, greater, lesser := d, first, second
		if d == first || d == second {
			mask = v3
		}
		if in.Op == lir.LesserF {
			greater, lesser = second, first
		}
		a.emit(fcmgt|size, mask, greater, lesser)
		a.choose(d, mask, first, second)
	case lir.FMA:
		if (d == first || d == second) && d != a.out(in.C, v0) {
			d = v0
		}
		a.moveVector(d, a.in(in.C, d))
		a.emit(fmla|size, d, first, second)
	case lir.Narrow:
		if d == second {
			d = v0
		}
		a.emit(fcvtn|doubles, d, first, 0)
		a.emit(fcvtn|doubles|upper, d, second, 0)
	}
	return d
}

// choose writes d = yes where a mask is set, and else no.
func (a *assembler) choose(d, mask, yes, no reg) {
	switch d {
	case no:
		a.emit(bit, d, yes, mask)
	case yes:
		a.emit(bif, d, no, mask)
	default:
		a.moveVector(d, mask)
		a.emit(bsl, d, yes, no)
	}
}
