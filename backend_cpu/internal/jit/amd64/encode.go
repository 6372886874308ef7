package amd64

import "encoding/binary"

// reg is the number of a general or a vector register.
type reg = int8

const noReg reg = -1

// operand is a register, or memory at base + index<<shift + offset.
type operand struct {
	base, index reg
	memory      bool
	shift       uint8
	offset      int32
}

func direct(r reg) operand { return operand{base: r, index: noReg} }

func at(base reg, offset int32) operand {
	return operand{base: base, index: noReg, memory: true, offset: offset}
}

// opcode is an instruction's last opcode byte, with the fields below.
type opcode uint32

// The prefixes and opcode maps are numbered as in a VEX prefix.
const (
	p66, pF3, pF2         opcode = 1 << 8, 2 << 8, 3 << 8
	m0F, m38, m3A         opcode = 1 << 10, 2 << 10, 3 << 10
	wide                  opcode = 1 << 12 // REX.W or VEX.W
	short                 opcode = 1 << 13 // VEX.L is 0
	anyByte               opcode = 1 << 14 // a byte register, which needs REX to mean SIL or DIL
	prefixShift, mapShift        = 8, 10
)

// encoder writes instructions, as in volume 2, chapter 2 of Intel's manual.
type encoder struct{ code []byte }

func (e *encoder) bytes(b ...byte) { e.code = append(e.code, b...) }

func (e *encoder) word(n int32) { e.code = binary.LittleEndian.AppendUint32(e.code, uint32(n)) }

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// extensions returns the bits R, X and B.
func extensions(r reg, rm operand) byte {
	return bit(r >= 8)<<2 | bit(rm.index >= 8)<<1 | bit(rm.base >= 8)
}

// plain writes an instruction on general registers. r may be an extension of the opcode.
func (e *encoder) plain(op opcode, r reg, rm operand) {
	if prefix := op >> prefixShift & 3; prefix != 0 {
		e.bytes([...]byte{1: 0x66, 2: 0xF3, 3: 0xF2}[prefix])
	}
	if rex := bit(op&wide != 0)<<3 | extensions(r, rm); rex != 0 || op&anyByte != 0 {
		e.bytes(0x40 | rex)
	}
	if op&m0F != 0 {
		e.bytes(0x0F)
	}
	e.bytes(byte(op))
	e.operands(r, rm)
}

// vex writes an instruction with a VEX prefix. v is 0 where it has no second source.
func (e *encoder) vex(op opcode, r, v reg, rm operand) {
	last := byte(^v&15)<<3 | bit(op&short == 0)<<2 | byte(op>>prefixShift&3)
	rxb, table := ^extensions(r, rm)&7, byte(op>>mapShift&3)
	if rxb&3 == 3 && table == 1 && op&wide == 0 {
		e.bytes(0xC5, rxb>>2<<7|last, byte(op))
	} else {
		e.bytes(0xC4, rxb<<5|table, bit(op&wide != 0)<<7|last, byte(op))
	}
	e.operands(r, rm)
}

// operands writes the ModR/M byte, and what follows it.
func (e *encoder) operands(r reg, rm operand) {
	const noIndex, needsOffset = 4, 5
	middle, base := byte(r&7)<<3, byte(rm.base&7)
	if !rm.memory {
		e.bytes(0xC0 | middle | base)
		return
	}
	var mode byte
	switch {
	case rm.offset != int32(int8(rm.offset)):
		mode = 2
	case rm.offset != 0 || base == needsOffset:
		mode = 1
	}
	switch {
	case rm.index != noReg:
		e.bytes(mode<<6|middle|4, rm.shift<<6|byte(rm.index&7)<<3|base)
	case base == 4:
		e.bytes(mode<<6|middle|4, noIndex<<3|base)
	default:
		e.bytes(mode<<6 | middle | base)
	}
	switch mode {
	case 1:
		e.bytes(byte(rm.offset))
	case 2:
		e.word(rm.offset)
	}
}

// The operations of the first eight rows of the opcode map.
const (
	aluAdd, aluOr, aluAnd, aluSub, aluXor, aluCmp reg = 0, 1, 4, 5, 6, 7
)

// alu writes r = r op rm.
func (e *encoder) alu(op reg, size opcode, r reg, rm operand) { e.plain(opcode(op)<<3|3|size, r, rm) }

// aluImm writes rm = rm op n.
func (e *encoder) aluImm(op reg, size opcode, rm operand, n int32) {
	if n == int32(int8(n)) {
		e.plain(0x83|size, op, rm)
		e.bytes(byte(n))
		return
	}
	e.plain(0x81|size, op, rm)
	e.word(n)
}

// constant sets a register to a word, and keeps the flags.
func (e *encoder) constant(r reg, n int32) {
	if r >= 8 {
		e.bytes(0x41)
	}
	e.bytes(0xB8 | byte(r&7))
	e.word(n)
}

// align pads with the longest no-operations.
func (e *encoder) align(to int) {
	nops := [...]string{
		1: "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
		"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	}
	for len(e.code)%to != 0 {
		e.code = append(e.code, nops[min(to-len(e.code)%to, len(nops)-1)]...)
	}
}
