package amd64

import "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"

const (
	loadVector, storeVector = m0F | 0x10, m0F | 0x11

	vpand, vpor, vpxor = p66 | m0F | 0xDB, p66 | m0F | 0xEB, p66 | m0F | 0xEF
	vpcmpeqd, vpminud  = p66 | m0F | 0x76, p66 | m38 | 0x3B
	vpmuludq, vpshufd  = p66 | m0F | 0xF4, p66 | m0F | 0x70
	vcmpps, vshufps    = m0F | 0xC2, m0F | 0xC6
	vroundps           = p66 | m3A | 0x08
	vpermq             = p66 | m3A | wide // its opcode is 0
	vinsertf128        = p66 | m3A | 0x18
	vextractf128       = p66 | m3A | 0x19
	vpackusdw          = p66 | m38 | 0x2B

	// halves, given to vpermq, exchanges the middle two of four 64-bit lanes.
	halves = 0xD8
)

// form is an operation that is one instruction.
type form struct {
	op, op64 opcode
	imm      int16 // its last byte plus one, if it has one
	unary    bool
	reversed bool // it takes B first
}

func float(op opcode) form { return form{op: m0F | op, op64: p66 | m0F | op} }

func comparison(predicate int16) form {
	return form{op: vcmpps, op64: p66 | vcmpps, imm: predicate + 1}
}

func rounding(mode int16) form {
	return form{op: vroundps, op64: vroundps + 1, imm: (mode | 8) + 1, unary: true}
}

var forms = [...]form{
	lir.Add: {op: p66 | m0F | 0xFE, op64: p66 | m0F | 0xD4}, lir.Sub: {op: p66 | m0F | 0xFA, op64: p66 | m0F | 0xFB},
	lir.Mul: {op: p66 | m38 | 0x40},
	lir.And: {op: vpand, op64: vpand}, lir.Or: {op: vpor, op64: vpor}, lir.Xor: {op: vpxor, op64: vpxor},
	lir.AndNot: {op: p66 | m0F | 0xDF, op64: p66 | m0F | 0xDF, reversed: true},
	lir.Shl:    {op: p66 | m38 | 0x47}, lir.Shr: {op: p66 | m38 | 0x45}, lir.Sar: {op: p66 | m38 | 0x46},
	lir.Min: {op: p66 | m38 | 0x39}, lir.Max: {op: p66 | m38 | 0x3D}, lir.MinU: {op: vpminud}, lir.MaxU: {op: p66 | m38 | 0x3F},
	lir.Equal: {op: vpcmpeqd}, lir.Less: {op: p66 | m0F | 0x66, reversed: true},

	lir.AddF: float(0x58), lir.SubF: float(0x5C), lir.MulF: float(0x59), lir.DivF: float(0x5E),
	lir.LesserF: float(0x5D), lir.GreaterF: float(0x5F),
	lir.SqrtF:  {op: m0F | 0x51, op64: p66 | m0F | 0x51, unary: true},
	lir.EqualF: comparison(0), lir.LessF: comparison(1), lir.AtMostF: comparison(2),
	lir.Nearest: rounding(0), lir.Floor: rounding(1), lir.Ceil: rounding(2), lir.Trunc: rounding(3),
	lir.ToFloat: {op: m0F | 0x5B, unary: true}, lir.ToInt: {op: pF3 | m0F | 0x5B, unary: true},

	lir.ZipLow: {op: m0F | 0x14}, lir.ZipHigh: {op: m0F | 0x15},
	lir.Evens: {op: vshufps, imm: 0x88 + 1}, lir.Odds: {op: vshufps, imm: 0xDD + 1},
	lir.Narrow: {},
}

func (a *assembler) vexImm(op opcode, r, v reg, rm operand, imm byte) {
	a.vex(op, r, v, rm)
	a.bytes(imm)
}

func (a *assembler) vector(in *lir.Instr) {
	if in.Op.Commutes() && a.home(in.A).memory { // only the last operand can be in memory
		in.A, in.B = in.B, in.A
	}
	d := a.out(in.Dst, y0)
	switch f := forms[in.Op]; {
	case in.B == lir.None && in.Op >= lir.Shl && in.Op <= lir.Sar:
		extension := map[lir.Op]reg{lir.Shl: 6, lir.Shr: 2, lir.Sar: 4}[in.Op]
		a.vexImm(p66|m0F|(0x72+opcode(in.Size/8)), extension, d, direct(a.in(in.A, y0)), byte(in.Imm))
	case f.op != 0:
		a.single(in, f, d)
	default:
		a.several(in, d)
	}
	a.put(in.Dst, d)
}

func (a *assembler) single(in *lir.Instr, f form, d reg) {
	if in.Size == 8 {
		f.op = f.op64
	}
	switch {
	case f.unary:
		a.vex(f.op, d, 0, a.home(in.A))
	case f.reversed:
		a.vex(f.op, d, a.in(in.B, y0), a.home(in.A))
	default:
		a.vex(f.op, d, a.in(in.A, y0), a.home(in.B))
	}
	if f.imm != 0 {
		a.bytes(byte(f.imm - 1))
	}
}

// several writes an operation that is not in forms.
func (a *assembler) several(in *lir.Instr, d reg) {
	switch in.Op {
	case lir.MulHigh:
		const odd = 0xF5 // for vpshufd: lanes 1, 1, 3, 3
		a.vexImm(vpshufd, y1, 0, a.home(in.A), odd)
		a.vexImm(vpshufd, y2, 0, a.home(in.B), odd)
		a.vex(vpmuludq, y1, y1, direct(y2))
		a.vex(vpmuludq, y0, a.in(in.A, y0), a.home(in.B))
		a.vexImm(vpshufd, y0, 0, direct(y0), odd)
		a.vexImm(p66|m3A|0x02, d, y0, direct(y1), 0xAA) // vpblendd
	case lir.AtMostU:
		first := a.in(in.A, y0)
		a.vex(vpminud, y1, first, a.home(in.B))
		a.vex(vpcmpeqd, d, first, direct(y1))
	case lir.Select:
		mask := a.in(in.A, y1)
		a.vexImm(p66|m3A|0x4A, d, a.in(in.C, y0), a.home(in.B), byte(mask)<<4) // vblendvps
	case lir.FMA:
		a.fused(in, d)
	case lir.FromHalf:
		first := a.in(in.A, y0)
		a.vex(vpackusdw, y0, first, direct(first))
		a.vexImm(vpermq, y0, 0, direct(y0), halves)
		a.vex(p66|m38|0x13, d, 0, direct(y0)) // vcvtph2ps
	case lir.ToHalf:
		a.vexImm(p66|m3A|0x1D, a.in(in.A, y0), 0, direct(y0), 0) // vcvtps2ph
		a.vex(extend[2], d, 0, direct(y0))
	case lir.WidenLow, lir.WidenHigh:
		a.vexImm(vpermq, y0, 0, a.home(in.A), 0x08+5*bit(in.Op == lir.WidenHigh))
		a.vex(m0F|0x5A, d, 0, direct(y0)) // vcvtps2pd
	case lir.Narrow:
		a.vex(p66|m0F|0x5A, y0, 0, a.home(in.A)) // vcvtpd2ps
		a.vex(p66|m0F|0x5A, y1, 0, a.home(in.B))
		a.vexImm(vinsertf128, y0, y0, direct(y1), 1)
		a.vexImm(vpermq, d, 0, direct(y0), halves)
	}
}

// fused writes an FMA, whose result replaces one of its operands.
func (a *assembler) fused(in *lir.Instr, d reg) {
	op := p66 | m38
	if in.Size == 8 {
		op |= wide
	}
	if a.home(in.B) == direct(d) {
		in.A, in.B = in.B, in.A
	}
	if a.home(in.A) == direct(d) {
		a.vex(op|0xA8, d, a.in(in.B, y1), a.home(in.C)) // vfmadd213
		return
	}
	a.fetch(d, in.C)
	a.vex(op|0xB8, d, a.in(in.A, y1), a.home(in.B)) // vfmadd231
}
