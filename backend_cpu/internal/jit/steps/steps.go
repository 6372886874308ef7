// Package steps writes the steps of package eval as operations on words. Each gives the bits that
// its eval.Func gives, but for the sign and payload of a NaN. A step that has no such form calls that function.
package steps

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Machine is an eval.Machine. Its values are pairs of words, which hold bits as tree.Const does.
type Machine struct{ B *flow.Builder }

// Pair returns the scalar with these words. That of a kind with 32 bits or fewer has Zero as its high word.
func Pair(low, high flow.Value) eval.Value { return eval.Value(low) | eval.Value(high)<<32 }

// Low returns the low word of a scalar.
func Low(v eval.Value) flow.Value { return flow.Value(uint32(v)) }

// High returns the other.
func High(v eval.Value) flow.Value { return flow.Value(v >> 32) }

// Const is part of eval.Machine.
func (m Machine) Const(bits uint64) eval.Value {
	return Pair(m.B.Const(uint32(bits)), m.B.Const(uint32(bits>>32)))
}

// IsConst returns the bits of a constant.
func (m Machine) IsConst(v eval.Value) (uint64, bool) {
	low, lowKnown := m.B.IsConst(Low(v))
	high, highKnown := m.B.IsConst(High(v))
	return uint64(low) | uint64(high)<<32, lowKnown && highKnown
}

// Select returns x where a mask is set, and else y.
func (m Machine) Select(mask flow.Value, x, y eval.Value) eval.Value {
	return Pair(m.B.Op(lir.Select, mask, Low(x), Low(y)), m.B.Op(lir.Select, mask, High(x), High(y)))
}

// Apply is part of eval.Machine.
func (m Machine) Apply(step eval.Step, operands ...eval.Value) eval.Value {
	var args [3]eval.Value
	var bits [3]uint64
	constant := true
	for i, v := range operands {
		known := false
		args[i] = v
		bits[i], known = m.IsConst(v)
		constant = constant && known
	}
	if constant {
		return m.Const(step.Func()(bits[0], bits[1], bits[2]))
	}
	if step.Name == "select" {
		return m.Select(m.B.Mask(Low(args[2])), args[1], args[0])
	}
	if v := m.word(step, Low(args[0]), Low(args[1]), Low(args[2])); v != none {
		return Pair(v, flow.Zero)
	}
	return m.Call(flow.Host{Func: step.Func()}, operands, step.Result)[0]
}

// none says that a step has no form in words.
const none flow.Value = -1

func (m Machine) word(step eval.Step, x, y, z flow.Value) flow.Value {
	switch k := step.Kind; {
	case step.Name == "convert":
		return m.convert(k, step.Result, x)
	case k == tree.Float:
		return m.float(step.Name, x, y, z)
	case k == tree.Bool:
		return m.boolean(step.Name, x, y)
	case k == tree.Int, k == tree.Uint:
		return m.integer(step.Name, k == tree.Int, x, y)
	}
	return none
}

// Call has the host compute scalars of the given kinds.
func (m Machine) Call(host flow.Host, operands []eval.Value, kinds ...tree.Kind) []eval.Value {
	c := &flow.Call{Host: host, Pure: host.Func != nil}
	for _, v := range operands {
		if c.Args, c.Host.WideArgs = append(c.Args, Low(v)), append(c.Host.WideArgs, High(v) != flow.Zero); High(v) != flow.Zero {
			c.Args = append(c.Args, High(v))
		}
	}
	var floats []bool
	for _, k := range kinds {
		if floats, c.Host.WideResults = append(floats, InVectors(k)), append(c.Host.WideResults, k.Size() == 8); k.Size() == 8 {
			floats = append(floats, InVectors(k))
		}
	}
	m.B.Call(c, floats...)
	results, words := make([]eval.Value, len(kinds)), c.Results
	for i, k := range kinds {
		if results[i], words = Pair(words[0], flow.Zero), words[1:]; k.Size() == 8 {
			results[i], words = Pair(Low(results[i]), words[0]), words[1:]
		}
	}
	return results
}

// InVectors reports whether a scalar of the kind is best kept in a vector register, even if all lanes share it.
func InVectors(k tree.Kind) bool { return k == tree.Float || k == tree.Double }

const sign = 1 << 31

func (m Machine) number(f float32) flow.Value { return m.B.Const(math.Float32bits(f)) }

func (m Machine) boolean(name string, x, y flow.Value) flow.Value {
	b := m.B
	switch x, y = b.Mask(x), b.Mask(y); name {
	case "!":
		return b.Flag(b.Not(x))
	case "&":
		return b.Flag(b.Op(lir.And, x, y))
	case "|":
		return b.Flag(b.Op(lir.Or, x, y))
	case "^", "!=":
		return b.Flag(b.Op(lir.Xor, x, y))
	case "==":
		return b.Flag(b.Not(b.Op(lir.Xor, x, y)))
	}
	return none
}

var (
	integerOps = map[string][2]lir.Op{ // unsigned and signed
		"+": {lir.Add, lir.Add}, "-": {lir.Sub, lir.Sub}, "*": {lir.Mul, lir.Mul}, "&": {lir.And, lir.And}, "|": {lir.Or, lir.Or},
		"^": {lir.Xor, lir.Xor}, "min": {lir.MinU, lir.Min}, "max": {lir.MaxU, lir.Max}, "<<": {lir.Shl, lir.Shl}, ">>": {lir.Shr, lir.Sar},
	}
	floatOps     = map[string]lir.Op{"+": lir.AddF, "-": lir.SubF, "*": lir.MulF, "/": lir.DivF}
	floatUnaries = map[string]lir.Op{
		"sqrt": lir.SqrtF, "floor": lir.Floor, "ceil": lir.Ceil, "trunc": lir.Trunc, "round": lir.Nearest, "roundEven": lir.Nearest,
	}
)

func (m Machine) integer(name string, signed bool, x, y flow.Value) flow.Value {
	b := m.B
	if ops, ok := integerOps[name]; ok {
		if name == "<<" || name == ">>" {
			y = b.With(lir.And, y, 31)
		}
		return b.Op(ops[lir.Mask(signed)&1], x, y)
	}
	less := b.Below
	if signed {
		less = func(x, y flow.Value) flow.Value { return b.Op(lir.Less, x, y) }
	}
	switch name {
	case "==":
		return b.Flag(b.Op(lir.Equal, x, y))
	case "!=":
		return b.Flag(b.Not(b.Op(lir.Equal, x, y)))
	case "<":
		return b.Flag(less(x, y))
	case ">":
		return b.Flag(less(y, x))
	case "<=":
		return b.Flag(b.Not(less(y, x)))
	case ">=":
		return b.Flag(b.Not(less(x, y)))
	case "~":
		return b.Not(x)
	case "negate":
		return b.Op(lir.Sub, flow.Zero, x)
	case "/", "%":
		if d, ok := b.IsConst(y); ok && !signed && name == "/" {
			return b.Divide(x, max(d, 1))
		} else if ok && !signed {
			return b.Remainder(x, max(d, 1))
		}
	}
	return none
}

func (m Machine) float(name string, x, y, z flow.Value) flow.Value {
	b := m.B
	if op, ok := floatOps[name]; ok {
		return b.Op(op, x, y)
	}
	if op, ok := floatUnaries[name]; ok {
		return b.Op(op, x)
	}
	switch name {
	case "fma":
		return b.Op(lir.FMA, x, y, z)
	case "negate":
		return b.With(lir.Xor, x, sign)
	case "abs":
		return b.With(lir.And, x, sign-1)
	case "==":
		return b.Flag(b.Op(lir.EqualF, x, y))
	case "!=":
		return b.Flag(b.Not(b.Op(lir.EqualF, x, y)))
	case "<":
		return b.Flag(b.Op(lir.LessF, x, y))
	case ">":
		return b.Flag(b.Op(lir.LessF, y, x))
	case "<=":
		return b.Flag(b.Op(lir.AtMostF, x, y))
	case ">=":
		return b.Flag(b.Op(lir.AtMostF, y, x))
	case "min":
		return b.Op(lir.Select, b.Op(lir.EqualF, x, x), b.Op(lir.LesserF, y, x), y)
	case "max":
		return b.Op(lir.Select, b.Op(lir.EqualF, x, x), b.Op(lir.GreaterF, y, x), y)
	}
	return none
}

func (m Machine) convert(from, to tree.Kind, x flow.Value) flow.Value {
	b := m.B
	isWord := func(k tree.Kind) bool { return k == tree.Int || k == tree.Uint }
	switch {
	case isWord(to) && (isWord(from) || from == tree.Bool):
		return x
	case to == tree.Float && (from == tree.Int || from == tree.Bool || from == tree.Uint && b.Most(x) < sign):
		return b.Op(lir.ToFloat, x)
	case to == tree.Float && from == tree.Uint:
		return b.Op(lir.FMA, b.Op(lir.ToFloat, b.With(lir.Shr, x, 16)), m.number(1<<16), b.Op(lir.ToFloat, b.With(lir.And, x, 0xFFFF)))
	}
	return none
}
