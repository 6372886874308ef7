package shrink

import "encoding/binary"

// The opcodes that are named here, from the WebAssembly core specification, section 5.4.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opGet          = 0x20
	opSet          = 0x21
	opTee          = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLoad32       = 0x28
	opLoad8U       = 0x2d
	opStore32      = 0x36
	opFirstStore   = 0x36
	opStore64      = 0x37
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opConst32      = 0x41
	opConst64      = 0x42
	opConstF32     = 0x43
	opConstF64     = 0x44
	opEqz32        = 0x45
	opEq32         = 0x46
	opLtU32        = 0x49
	opEqz64        = 0x50
	opEq64         = 0x51
	opGeU64        = 0x5a
	opAdd32        = 0x6a
	opSub32        = 0x6b
	opMul32        = 0x6c
	opAnd32        = 0x71
	opShl32        = 0x74
	opShrU32       = 0x76
	opRotr32       = 0x78
	opAdd64        = 0x7c
	opRotr64       = 0x8a
	opWrap         = 0xa7
	opExtend       = 0xad // i64.extend_i32_u
	opLastNumeric  = 0xc4
	opPrefixed     = 0xfc
)

// The numbers that follow opPrefixed.
const lastSaturating, memoryCopy, memoryFill = 7, 10, 11

// Types of blocks and of locals.
const (
	typeNone = 0x40
	typeI32  = 0x7f
	typeI64  = 0x7e
)

// An instruction is an opcode and its immediates, but for the labels of br_table.
type instruction struct {
	op byte
	// kind is a block's type, or a memory access's alignment.
	kind byte
	// final marks a use of a local whose value is not read afterwards.
	final bool
	// x is a constant, an index, a label or a memory access's offset.
	x int64
}

func (in instruction) is(op byte, x int64) bool { return in.op == op && in.x == x }
func (in instruction) opens() bool              { return opBlock <= in.op && in.op <= opIf }
func (in instruction) usesLocal() bool          { return opGet <= in.op && in.op <= opTee }
func (in instruction) loads() bool              { return opFirstLoad <= in.op && in.op < opFirstStore }
func (in instruction) stores() bool             { return opFirstStore <= in.op && in.op <= opLastStore }

// startsWith reports whether the code begins with these opcodes.
func startsWith(code []instruction, ops ...byte) bool {
	for i, op := range ops {
		if i == len(code) || code[i].op != op {
			return false
		}
	}
	return true
}

// operands returns how many values an instruction takes, if it is one of the
// common ones that leave exactly one and do not branch.
func (in instruction) operands() (n int, ok bool) {
	switch op := in.op; {
	case op == opGet, op == opGlobalGet, opConst32 <= op && op <= opConstF64:
		return 0, true
	case in.loads(), op == opTee, op == opEqz32, op == opEqz64, opWrap <= op && op <= opLastNumeric:
		return 1, true
	case opEq32 <= op && op <= opGeU64, opAdd32 <= op && op <= opRotr32, opAdd64 <= op && op <= opRotr64:
		return 2, true
	}
	return 0, false
}

// hasIndex reports the instructions that begin with one unsigned immediate.
func (in instruction) hasIndex() bool {
	return opBr <= in.op && in.op <= opBrTable || in.op == opCall || in.op == opCallIndirect ||
		opGet <= in.op && in.op <= opGlobalSet || in.op == opPrefixed
}

func (in instruction) isBare() bool {
	return in.op <= opNop || in.op == opElse || in.op == opEnd || in.op == opReturn || in.op == opDrop ||
		in.op == opSelect || opEqz32 <= in.op && in.op <= opLastNumeric
}

// zeros returns the instruction's last immediates that name table or memory 0.
func (in instruction) zeros() string {
	switch {
	case in.is(opPrefixed, memoryCopy):
		return "\x00\x00"
	case in.op == opCallIndirect, in.op == opMemorySize, in.op == opMemoryGrow, in.is(opPrefixed, memoryFill):
		return "\x00"
	}
	return ""
}

// floatSize is the number of bytes in a floating-point constant.
func (in instruction) floatSize() int64 { return 4 << (in.op - opConstF32) }

// instruction reads one of the instructions that Go writes, and fails on others.
func (r *reader) instruction() instruction {
	const widestAlignment = 3
	in := instruction{op: r.byte()}
	switch {
	case in.hasIndex():
		in.x = r.unsigned()
		r.require(in.op != opPrefixed || in.x <= lastSaturating || in.zeros() != "")
	case in.opens():
		in.kind = r.byte()
		r.require(in.kind == typeNone || in.kind == typeI32 || in.kind == typeI64)
	case in.loads() || in.stores():
		in.kind, in.x = r.byte(), r.unsigned()
		r.require(in.kind <= widestAlignment)
	case in.op == opConst32 || in.op == opConst64:
		in.x = r.signed()
	case in.op == opConstF32 || in.op == opConstF64:
		for i, b := range r.bytes(in.floatSize()) {
			in.x |= int64(b) << (8 * i)
		}
	default:
		r.require(in.isBare() || in.zeros() != "")
	}
	for range in.zeros() {
		r.require(r.byte() == 0)
	}
	return in
}

func (in instruction) appendTo(out []byte) []byte {
	out = append(out, in.op)
	switch {
	case in.hasIndex():
		out = appendUnsigned(out, in.x)
	case in.opens():
		out = append(out, in.kind)
	case in.loads() || in.stores():
		out = appendUnsigned(append(out, in.kind), in.x)
	case in.op == opConst32 || in.op == opConst64:
		out = appendSigned(out, in.x)
	case in.op == opConstF32 || in.op == opConstF64:
		for i := range in.floatSize() {
			out = append(out, byte(in.x>>(8*i)))
		}
	}
	return append(out, in.zeros()...)
}

func appendUnsigned[T int | int64](out []byte, x T) []byte {
	return binary.AppendUvarint(out, uint64(x))
}

func appendSigned(out []byte, x int64) []byte {
	for ; x < -64 || x >= 64; x >>= 7 {
		out = append(out, byte(x)|0x80)
	}
	return append(out, byte(x)&0x7f)
}
