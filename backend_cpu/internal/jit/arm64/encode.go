package arm64

import "math/bits"

// reg is the number of a general or a vector register.
type reg uint32

// zero reads as 0, and discards what is written to it. As the base of an address it would be the stack pointer.
const zero reg = 31

// opcode is an instruction whose registers and constants are all 0, as in chapter C4 of Arm's manual for A-profile.
type opcode uint32

// The instructions on general registers. They work on 32 bits, or with wide on 64.
const (
	wide opcode = 1 << 31

	add, sub, subs             opcode = 0x0B000000, 0x4B000000, 0x6B000000
	and, orr, eor              opcode = 0x0A000000, 0x2A000000, 0x4A000000
	addImm, subImm, setsFlags  opcode = 0x11000000, 0x51000000, 1 << 29
	andImm, orrImm, eorImm     opcode = 0x12000000, 0x32000000, 0x52000000
	addSigned                  opcode = 0x8B20C000 // adds a word, with its sign, to 64 bits
	mul, umull                 opcode = 0x1B007C00, 0x9BA07C00
	lslv, lsrv, asrv           opcode = 0x1AC02000, 0x1AC02400, 0x1AC02800
	ubfm, sbfm, highWord       opcode = 0x53000000, 0x13000000, 0xD360FC00
	csel, csinv                opcode = 0x1A800000, 0x5A800000
	movz, movn, movk           opcode = 0x52800000, 0x12800000, 0x72800000
	rbit, clz                  opcode = 0x5AC00000, 0x5AC01000
	ldaxr, stlxr, dmbISH       opcode = 0x885FFC00, 0x8800FC00, 0xD5033BBF
	b, bCond, cbz, cbnz, tbnz  opcode = 0x14000000, 0x54000000, 0x34000000, 0x35000000, 0x37000000
	adr, br, ret               opcode = 0x10000000, 0xD61F0000, 0xD65F03C0
	negatesCBZ, negatesBCond   opcode = cbz ^ cbnz, 1
	shiftedBy12, upperHalfword opcode = 1 << 22, 1 << 21
)

// The condition codes. The lowest bit negates one.
const (
	ifEqual, ifUnequal, ifBelow, ifNotNegative, ifAbove, ifAtMost, ifLess, ifGreater opcode = 0, 1, 3, 5, 8, 9, 11, 12
)

// access is a kind of load or store.
type access struct {
	op    opcode // in its form with an unscaled offset
	shift int    // the logarithm of its bytes
}

const loads opcode = 1 << 22

// storeOf returns the store of so many bytes from a register of either class.
func storeOf(bytes uint8, vector bool) access {
	shift := bits.TrailingZeros8(bytes)
	op := 0x38000000 | opcode(shift&3)<<30 | opcode(shift>>2)<<23
	if vector {
		op |= 1 << 26
	}
	return access{op, shift}
}

func loadOf(bytes uint8, vector bool) access {
	store := storeOf(bytes, vector)
	return access{store.op | loads, store.shift}
}

// encoder writes instructions.
type encoder struct{ code []opcode }

// emit writes an instruction with its registers in the usual fields. One that it does not have is 0.
func (e *encoder) emit(op opcode, d, n, m reg) { e.code = append(e.code, op|opcode(d|n<<5|m<<16)) }

// ahead returns the field of a conditional branch, or of adr, that leads so many instructions on.
func ahead(instructions int) opcode { return opcode(instructions) & (1<<19 - 1) << 5 }

// constant sets a register to a word.
func (e *encoder) constant(r reg, n int32) {
	low, high := opcode(uint16(n)), opcode(uint16(n>>16))
	switch {
	case high == 0xFFFF:
		e.emit(movn|(low^0xFFFF)<<5, r, 0, 0)
	case low == 0:
		e.emit(movz|upperHalfword|high<<5, r, 0, 0)
	default:
		if e.emit(movz|low<<5, r, 0, 0); high != 0 {
			e.emit(movk|upperHalfword|high<<5, r, 0, 0)
		}
	}
}

// addition returns an instruction that adds n, if one can. To subtract -n sets the same flags, unless n is 0.
func addition(n int64) (op opcode, ok bool) {
	if op = addImm; n <= 0 {
		op, n = subImm, -n
	}
	if n >= 1<<12 && n%(1<<12) == 0 {
		op, n = op|shiftedBy12, n>>12
	}
	return op | opcode(n)<<10, n < 1<<12
}

// pattern returns the fields with which a logical instruction takes a word, if it is one run of ones, rotated.
func pattern(word uint32) (fields opcode, ok bool) {
	starts := word &^ bits.RotateLeft32(word, 1)
	return opcode(-bits.TrailingZeros32(starts)&31)<<16 | opcode(bits.OnesCount32(word)-1)<<10, bits.OnesCount32(starts) == 1
}

// offset writes d = base + n, in 64 bits. It may use far.
func (e *encoder) offset(d, base reg, n int32) {
	if op, ok := addition(int64(n)); ok {
		e.emit(op|wide, d, base, 0)
		return
	}
	e.constant(far, n)
	e.emit(addSigned, d, base, far)
}

// The fields of an access whose offset is a register: all of it, or a signed word. The offset may be scaled by the bytes.
const indexed, indexedByWord, scaled opcode = 0x206800, 0x20C800, 1 << 12

// memory writes an access at base + offset. It may use far.
func (e *encoder) memory(how access, r, base reg, offset int32) {
	switch items := offset >> how.shift; {
	case items<<how.shift == offset && uint32(items) < 1<<12:
		e.emit(how.op|1<<24|opcode(items)<<10, r, base, 0)
	case offset >= -256 && offset < 256:
		e.emit(how.op|opcode(offset&511)<<12, r, base, 0)
	default:
		e.constant(far, offset)
		e.emit(how.op|indexedByWord, r, base, far)
	}
}
