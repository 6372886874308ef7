package vm

import (
	"math"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// operation is an instruction that computes one scalar.
type operation struct {
	result  reg
	a, b, c reg
	f       eval.Func
	code    opcode
}

// Const is part of eval.Machine.
func (c *compiler) Const(bits uint64) reg { return c.constant(bits) }

// Apply is part of eval.Machine.
func (c *compiler) Apply(step eval.Step, operands ...reg) reg {
	if step.Name == "convert" && step.Kind.IsInteger() && step.Result.IsInteger() && step.Kind.Size() == step.Result.Size() {
		return operands[0]
	}
	op := c.compute(c.temporary(), step.Func(), operands...)
	op.code = opcodeOf(step)
	c.last = op
	return op.result
}

func (c *compiler) apply(name string, k tree.Kind, operands ...reg) reg {
	return c.Apply(eval.Step{Name: name, Kind: k, Result: k}, operands...)
}

// compute emits result = f(operands).
func (c *compiler) compute(result reg, f eval.Func, operands ...reg) *operation {
	c.spend(1)
	var o [3]reg
	copy(o[:], operands)
	op := &operation{result: result, a: o[0], b: o[1], c: o[2], f: f}
	c.emit(op.run)
	return op
}

func (c *compiler) move(to, from []reg) {
	for i := range to {
		if to[i] != from[i] {
			c.compute(to[i], nil, from[i]).code = opMove
		}
	}
}

// opcode picks a loop that is written out, which is several times faster than
// calling the step's function for each lane. A test holds the two to the same results.
type opcode uint8

const (
	opGeneral opcode = iota
	opAddFloat
	opSubFloat
	opMulFloat
	opDivFloat
	opLessFloat
	opGreaterFloat
	opSqrt
	opIntToFloat
	opUintToFloat

	opAdd
	opSub
	opMul
	opLess
	opLessSigned
	opAtLeast
	opAtLeastSigned

	opMove
	opAnd
	opOr
	opXor
	opShl
	opShr
	opEqual
	opUnequal
)

// opcodes holds the codes for floats, ints and uints, by the name of a step.
var opcodes = map[string][3]opcode{
	"+": {opAddFloat, opAdd, opAdd}, "-": {opSubFloat, opSub, opSub}, "*": {opMulFloat, opMul, opMul}, "/": {opDivFloat},
	"<": {opLessFloat, opLessSigned, opLess}, ">": {opGreaterFloat}, ">=": {1: opAtLeastSigned, 2: opAtLeast},
	"&": {1: opAnd, 2: opAnd}, "|": {1: opOr, 2: opOr}, "^": {1: opXor, 2: opXor},
	"<<": {1: opShl, 2: opShl}, ">>": {2: opShr}, "==": {1: opEqual, 2: opEqual}, "!=": {1: opUnequal, 2: opUnequal},
	"sqrt": {opSqrt}, "convert": {1: opIntToFloat, 2: opUintToFloat},
}

func opcodeOf(step eval.Step) opcode {
	if step.Name == "convert" && step.Result != tree.Float {
		return opGeneral
	}
	switch codes := opcodes[step.Name]; step.Kind {
	case tree.Float:
		return codes[0]
	case tree.Int:
		return codes[1]
	case tree.Uint, tree.Bool:
		return codes[2]
	}
	return opGeneral
}

//go:norace
func (op *operation) run(w *wave) {
	d, a, b := w.row(op.result), w.row(op.a), w.row(op.b)
	switch {
	case op.code >= opMove:
		bitLoop(op.code, d, a, b, w.active)
	case op.code >= opAdd:
		integerLoop(op.code, d, a, b, w.active)
	case op.code != opGeneral:
		floatLoop(op.code, d, a, b, w.active)
	default:
		f, c := op.f, w.row(op.c)
		for _, l := range w.active {
			l &= laneMask
			d[l] = f(a[l], b[l], c[l])
		}
	}
}

func float(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

func floatBits(x float32) uint64 { return uint64(math.Float32bits(x)) }

func flag(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

//go:norace
func floatLoop(code opcode, d, a, b *row, lanes []lane) {
	switch code {
	case opAddFloat:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float(a[l&laneMask]) + float(b[l&laneMask]))
		}
	case opSubFloat:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float(a[l&laneMask]) - float(b[l&laneMask]))
		}
	case opMulFloat:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float(a[l&laneMask]) * float(b[l&laneMask]))
		}
	case opDivFloat:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float(a[l&laneMask]) / float(b[l&laneMask]))
		}
	case opLessFloat:
		for _, l := range lanes {
			d[l&laneMask] = flag(float(a[l&laneMask]) < float(b[l&laneMask]))
		}
	case opGreaterFloat:
		for _, l := range lanes {
			d[l&laneMask] = flag(float(a[l&laneMask]) > float(b[l&laneMask]))
		}
	case opSqrt:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float32(math.Sqrt(float64(float(a[l&laneMask])))))
		}
	case opIntToFloat:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float32(int32(a[l&laneMask])))
		}
	case opUintToFloat:
		for _, l := range lanes {
			d[l&laneMask] = floatBits(float32(uint32(a[l&laneMask])))
		}
	}
}

//go:norace
func integerLoop(code opcode, d, a, b *row, lanes []lane) {
	switch code {
	case opAdd:
		for _, l := range lanes {
			d[l&laneMask] = uint64(uint32(a[l&laneMask] + b[l&laneMask]))
		}
	case opSub:
		for _, l := range lanes {
			d[l&laneMask] = uint64(uint32(a[l&laneMask] - b[l&laneMask]))
		}
	case opMul:
		for _, l := range lanes {
			d[l&laneMask] = uint64(uint32(a[l&laneMask] * b[l&laneMask]))
		}
	case opLess:
		for _, l := range lanes {
			d[l&laneMask] = flag(a[l&laneMask] < b[l&laneMask])
		}
	case opLessSigned:
		for _, l := range lanes {
			d[l&laneMask] = flag(int32(a[l&laneMask]) < int32(b[l&laneMask]))
		}
	case opAtLeast:
		for _, l := range lanes {
			d[l&laneMask] = flag(a[l&laneMask] >= b[l&laneMask])
		}
	case opAtLeastSigned:
		for _, l := range lanes {
			d[l&laneMask] = flag(int32(a[l&laneMask]) >= int32(b[l&laneMask]))
		}
	}
}

//go:norace
func bitLoop(code opcode, d, a, b *row, lanes []lane) {
	switch code {
	case opMove:
		for _, l := range lanes {
			d[l&laneMask] = a[l&laneMask]
		}
	case opAnd:
		for _, l := range lanes {
			d[l&laneMask] = a[l&laneMask] & b[l&laneMask]
		}
	case opOr:
		for _, l := range lanes {
			d[l&laneMask] = a[l&laneMask] | b[l&laneMask]
		}
	case opXor:
		for _, l := range lanes {
			d[l&laneMask] = a[l&laneMask] ^ b[l&laneMask]
		}
	case opShl:
		for _, l := range lanes {
			d[l&laneMask] = uint64(uint32(a[l&laneMask]) << (b[l&laneMask] & 31))
		}
	case opShr:
		for _, l := range lanes {
			d[l&laneMask] = a[l&laneMask] >> (b[l&laneMask] & 31)
		}
	case opEqual:
		for _, l := range lanes {
			d[l&laneMask] = flag(a[l&laneMask] == b[l&laneMask])
		}
	case opUnequal:
		for _, l := range lanes {
			d[l&laneMask] = flag(a[l&laneMask] != b[l&laneMask])
		}
	}
}
