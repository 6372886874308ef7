package lir

import "math/bits"

// Op is what an instruction does.
type Op uint8

// Operations on 32-bit words. They work on scalars or on each lane of vectors, as Dst is. A scalar
// result is extended with zeros. A scalar operation, and any shift, takes Imm where B is None.
// A mask is a word of all ones or all zeros. With a Size of 8, the vector forms of Add and Sub,
// and of Shl and Shr by Imm, work on lanes of 64 bits.
const (
	Add Op = iota + 1
	Sub
	Mul
	MulHigh // the upper half of the unsigned product
	And
	Or
	Xor
	Shl // a count is under the lane's width
	Shr
	Sar // keeps the sign
	Min
	Max
	MinU
	MaxU
	Equal   // gives a mask
	Less    // signed
	AtMostU // unsigned
	Select  // B where the mask A is set, else C; it takes no Imm
)

// Operations on vectors alone. Floats follow IEEE 754, to nearest, with subnormal numbers;
// a NaN's sign and payload are the processor's own. With a Size of 8, AddF to Trunc work on doubles.
const (
	AndNot Op = iota + Select + 1 // A &^ B
	AddF
	SubF
	MulF
	DivF
	SqrtF
	FMA      // A * B + C, rounded once
	LesserF  // A if A < B, else B
	GreaterF // A if A > B, else B
	EqualF
	LessF
	AtMostF
	Nearest // to the even integer on a tie
	Floor
	Ceil
	Trunc
	ToFloat  // of a signed integer
	ToInt    // truncates; any word if that does not fit a signed integer
	FromHalf // of a 16-bit float that is extended with zeros
	ToHalf

	// These work within each quad, which is four words in a row.

	ZipLow    // a0 b0 a1 b1
	ZipHigh   // a2 b2 a3 b3
	Evens     // a0 a2 b0 b2
	Odds      // a1 a3 b1 b3
	WidenLow  // the floats a0 and a1 as doubles
	WidenHigh // a2 and a3
	Narrow    // the two doubles of A and then those of B, as floats
)

// Operations that move values. An address is A + B*Size + Imm, where the scalar B may be None.
// Only those of atomic operations need be aligned.
const (
	Move      Op = iota + Narrow + 1 // a whole register of either class
	Const                            // the scalar Imm, as a word
	Splat                            // the scalar A in every lane
	First                            // lane 0 of A, as a scalar
	Bits                             // a scalar with a bit for each lane of the mask A
	LowestBit                        // the number of the lowest bit that is set in the word A, which is not 0

	// Field is a vector or 8 bytes at Imm from A, which is State or Frame, that stay the same while
	// the code runs. It is the only instruction that sets its Dst, whose home is that memory.
	Field
	Address   // the address itself, in 64 bits
	Load      // Size bytes, or a vector of as many in each lane (1, 2 or 4), extended with zeros
	LoadSplat // one word in every lane
	LoadQuads // a vector whose quads lie Step bytes apart; Size is 4
	Gather    // words at the indices in the vector B, each under 2³¹, where the mask C is set; else 0

	// From here on, an instruction has an effect beside its result.

	Store       // Size bytes of the scalar C, or the whole vector C with a Size of 4
	StoreQuads  // C, as LoadQuads would read it
	AtomicAdd   // adds B to the word at A and gives its old value; sequentially consistent
	CompareSwap // likewise stores C if the word at A is B
	Fence       // orders all accesses before it with all after it
)

// Operations that steer.
const (
	Mark   Op = iota + Fence + 1 // the place of Target
	Jump                         // to Target
	Branch                       // to Target if Test of the scalars A and B (or Imm) holds, or with Not if it fails; 64 bits if Size is 8
	Again                        // takes Imm, or on a slow target a multiple, from the budget, exits with Poll if that is then negative, and jumps to Target
	Yield                        // sets this frame's ResumeAt, moves Frame to its NextAt, and goes on at that one's ResumeAt
	Call                         // exits with Imm; every register is kept
	Return                       // exits with Done
)

// OnScalars reports whether an operation on words has a scalar form.
func (op Op) OnScalars() bool { return op <= Select }

// Commutes reports whether A and B may be exchanged.
func (op Op) Commutes() bool {
	switch op {
	case Add, Mul, MulHigh, And, Or, Xor, Min, Max, MinU, MaxU, Equal, AddF, MulF, FMA, EqualF:
		return true
	}
	return false
}

// Word gives the result of an operation that is OnScalars.
func (op Op) Word(a, b, c uint32) uint32 {
	switch op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case MulHigh:
		high, _ := bits.Mul32(a, b)
		return high
	case And:
		return a & b
	case Or:
		return a | b
	case Xor:
		return a ^ b
	case Shl:
		return a << b
	case Shr:
		return a >> b
	case Sar:
		return uint32(int32(a) >> b)
	case Min:
		return uint32(min(int32(a), int32(b)))
	case Max:
		return uint32(max(int32(a), int32(b)))
	case MinU:
		return min(a, b)
	case MaxU:
		return max(a, b)
	case Equal:
		return Mask(a == b)
	case Less:
		return Mask(int32(a) < int32(b))
	case AtMostU:
		return Mask(a <= b)
	}
	return a&b | c&^a
}

// Mask returns all ones or all zeros.
func Mask(set bool) uint32 {
	if set {
		return ^uint32(0)
	}
	return 0
}
