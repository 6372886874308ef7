// Package steps writes the steps of package eval as operations on words. Each gives the bits that
// its eval.Func gives, but for the sign and payload of a NaN. Where a form cannot be sure of a lane's
// result, it calls that function for the lane.
package steps

import (
	"strings"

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
	result, unsure := m.compute(step, args[0], args[1], args[2])
	if result == none {
		return m.Call(flow.Host{Func: step.Func()}, operands, step.Result)[0]
	}
	return m.ask(step, unsure, result, operands...)
}

// none says that a step has no form in words.
const none = ^eval.Value(0)

// single returns the scalar of one word.
func single(word flow.Value) eval.Value { return Pair(word, flow.Zero) }

// compute returns the result of a step, or none, and the mask of the lanes in which it may be wrong.
func (m Machine) compute(step eval.Step, x, y, z eval.Value) (result eval.Value, unsure flow.Value) {
	w := words{m.B}
	if c, ok := codecs[strings.TrimPrefix(step.Name, "to")]; ok {
		return single(m.Encode(c.encoding, c.width, Low(x))), flow.Zero
	}
	if c, ok := codecs[strings.TrimPrefix(step.Name, "from")]; ok {
		return single(m.Decode(c.encoding, c.width, Low(x))), flow.Zero
	}
	switch k := step.Kind; {
	case step.Name == "select":
		return m.Select(m.B.Mask(Low(z)), y, x), flow.Zero
	case step.Name == "convert":
		return m.convert(k, step.Result, x), flow.Zero
	case k == tree.Half:
		return m.half(step, x, y, z)
	case k.IsFloat():
		return real{w, k == tree.Double}.step(step, x, y, z)
	case k == tree.Bool:
		return w.boolean(step.Name, m.B.Mask(Low(x)), m.B.Mask(Low(y))), flow.Zero
	case k.Size() == 8:
		return long{w, k.IsSigned()}.step(step.Name, x, y), flow.Zero
	}
	return w.integerOf(step.Kind).step(step.Name, Low(x), Low(y), Low(z)), flow.Zero
}

// ask replaces a result by that of the step's function, where a mask is set.
func (m Machine) ask(step eval.Step, where flow.Value, result eval.Value, operands ...eval.Value) eval.Value {
	c := &flow.Call{Host: flow.Host{Func: step.Func()}, Cond: where, Otherwise: []flow.Value{Low(result)}}
	if step.Result.Size() == 8 {
		c.Otherwise = append(c.Otherwise, High(result))
	}
	return m.call(c, operands, step.Result)[0]
}

// Call has the host compute scalars of the given kinds.
func (m Machine) Call(host flow.Host, operands []eval.Value, kinds ...tree.Kind) []eval.Value {
	return m.call(&flow.Call{Host: host}, operands, kinds...)
}

func (m Machine) call(c *flow.Call, operands []eval.Value, kinds ...tree.Kind) []eval.Value {
	c.Pure = c.Host.Func != nil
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
	results, rest := make([]eval.Value, len(kinds)), c.Results
	for i, k := range kinds {
		if results[i], rest = single(rest[0]), rest[1:]; k.Size() == 8 {
			results[i], rest = Pair(Low(results[i]), rest[0]), rest[1:]
		}
	}
	return results
}

// InVectors reports whether a scalar of the kind is best kept in a vector register, even if all lanes share it.
func InVectors(k tree.Kind) bool { return k == tree.Float || k == tree.Double }

const sign = 1 << 31

// words has short names for the operations that all kinds use.
type words struct{ *flow.Builder }

func (w words) and(x, y flow.Value) flow.Value { return w.Op(lir.And, x, y) }
func (w words) or(x, y flow.Value) flow.Value  { return w.Op(lir.Or, x, y) }
func (w words) xor(x, y flow.Value) flow.Value { return w.Op(lir.Xor, x, y) }

func (w words) choose(mask, yes, no flow.Value) flow.Value { return w.Op(lir.Select, mask, yes, no) }

func (w words) flag(mask flow.Value) eval.Value { return single(w.Flag(mask)) }

// boolean takes masks.
func (w words) boolean(name string, x, y flow.Value) eval.Value {
	switch name {
	case "!":
		return w.flag(w.Not(x))
	case "&":
		return w.flag(w.and(x, y))
	case "|":
		return w.flag(w.or(x, y))
	case "^", "!=":
		return w.flag(w.xor(x, y))
	case "==":
		return w.flag(w.Not(w.xor(x, y)))
	}
	return none
}

// compare writes a comparison of integers, given the masks of two.
func compare[T any](w words, name string, equal, less func(x, y T) flow.Value, x, y T) eval.Value {
	switch name {
	case "==":
		return w.flag(equal(x, y))
	case "!=":
		return w.flag(w.Not(equal(x, y)))
	case "<":
		return w.flag(less(x, y))
	case ">":
		return w.flag(less(y, x))
	case "<=":
		return w.flag(w.Not(less(y, x)))
	case ">=":
		return w.flag(w.Not(less(x, y)))
	}
	return none
}
