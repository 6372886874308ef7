package steps

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (m Machine) convert(from, to tree.Kind, x eval.Value) eval.Value {
	w := words{m.B}
	float, double := real{w, false}, real{w, true}
	switch {
	case from == to:
		return x
	case from.IsFloat() && to.IsInteger():
		return m.truncate(from, to, x)
	case from == tree.Half:
		return m.convert(tree.Float, to, single(w.Op(lir.FromHalf, Low(x))))
	case from.IsFloat() && to == tree.Bool:
		r := real{w, from == tree.Double}
		return r.test("!=", r.in(x), r.number(0))
	case to == tree.Bool:
		return w.flag(w.Not(w.Op(lir.Equal, w.or(Low(x), High(x)), flow.Zero)))
	case from == tree.Double && to == tree.Half:
		return single(w.Op(lir.ToHalf, w.Narrow(w.Join(w.sticky(Low(x), 29), High(x)))))
	case to == tree.Half: // an integer that a float does not hold is infinite as a half
		return single(w.Op(lir.ToHalf, Low(m.convert(from, tree.Float, x))))
	case from == tree.Double:
		return single(w.Narrow(double.in(x)))
	case from == tree.Float:
		return double.out(w.Widen(Low(x)))
	}
	if n := w.integerOf(from); from.Size() < 8 {
		x = Pair(n.extend(Low(x)), n.negative(n.extend(Low(x))))
	}
	switch low := Low(x); {
	case to == tree.Double && High(x) == flow.Zero:
		return double.out(double.fromWord(low, 0))
	case to == tree.Double && from.Size() < 8:
		return double.out(double.fromSigned(low))
	case to == tree.Double:
		return double.out(double.fromLong(x, from.IsSigned()))
	case to.Size() == 8:
		return x
	case to != tree.Float:
		return single(w.integerOf(to).cut(low))
	case from.Size() == 8: // a double holds it if it is short, and else holds enough to round it
		short := w.With(lir.AtMostU, w.xor(High(x), long{w, from.IsSigned()}.negative(x)), 1<<21-1)
		return single(w.Narrow(double.fromLong(Pair(w.choose(short, low, w.sticky(low, 11)), High(x)), from.IsSigned())))
	case from.IsSigned() || w.Most(low) < sign:
		return single(w.Op(lir.ToFloat, low))
	default:
		return single(float.fma(w.Op(lir.ToFloat, w.With(lir.Shr, low, 16)), float.number(1<<16), w.Op(lir.ToFloat, w.With(lir.And, low, 0xFFFF))))
	}
}

// sticky clears so many low bits, and sets the next one if any of them was set. A later rounding, by two bits or more, is then as of the whole.
func (w words) sticky(x flow.Value, count uint32) flow.Value {
	low := uint32(1)<<count - 1
	return w.With(lir.And, w.or(x, w.With(lir.Add, w.With(lir.And, x, low), low)), ^low)
}

// truncate converts a float of any kind to an integer. It clamps to what eval makes of the infinities, and gives 0 for a NaN.
func (m Machine) truncate(from, to tree.Kind, x eval.Value) eval.Value {
	limit := func(f float64) float64 {
		return eval.ToFloat(to, eval.Step{Name: "convert", Kind: from, Result: to}.Func()(eval.FromFloat(from, f), 0, 0))
	}
	r := real{words{m.B}, from == tree.Double || to.Size() == 8}
	v := r.in(m.convert(from, r.kind(), x))
	if to.IsSigned() {
		v = r.and(v, r.equal(v, v))
	}
	v = r.Op(lir.LesserF, r.Op(lir.GreaterF, v, r.number(limit(-infinity))), r.number(limit(infinity)))
	switch {
	case to.Size() == 8:
		return r.toLong(r.Op(lir.Trunc, v))
	case r.wide:
		v = r.toWord(r.Op(lir.Trunc, v))
	case to == tree.Uint:
		v = r.Op(lir.ToInt, r.sub(v, r.and(r.atMost(r.number(1<<31), v), r.number(1<<32))))
	default:
		v = r.Op(lir.ToInt, v)
	}
	return single(r.integerOf(to).cut(v))
}

// The doubles from 2⁵² to 2⁵³ are the integers, which count up in their low bits. Adding rounder to
// a number of either sign rounds it to one, and leaves that in those bits.
const rounder = 0x1.8p52

// fromWord returns an unsigned word plus a number, as a double.
func (r real) fromWord(x flow.Value, plus float64) flow.Value {
	return r.sub(r.Join(x, r.Const(uint32(math.Float64bits(0x1p52)>>32))), r.number(0x1p52-plus))
}

func (r real) fromSigned(x flow.Value) flow.Value { return r.fromWord(r.With(lir.Xor, x, sign), -sign) }

func (r real) fromLong(x eval.Value, signed bool) flow.Value {
	high := r.fromWord(High(x), 0)
	if signed {
		high = r.fromSigned(High(x))
	}
	return r.fma(high, r.number(1<<32), r.fromWord(Low(x), 0))
}

// toWord returns the low word of the integer that is nearest to a double.
func (r real) toWord(x flow.Value) flow.Value { return r.word(r.add(x, r.number(rounder))) }

// toLong takes a double that is an integer.
func (r real) toLong(x flow.Value) eval.Value {
	high := r.Op(lir.Floor, r.mul(x, r.number(0x1p-32)))
	return Pair(r.toWord(r.fma(high, r.number(-1<<32), x)), r.toWord(high))
}
