package steps

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// real is the arithmetic of floats, in words, or of doubles, in wide values. So are its masks.
type real struct {
	words
	wide bool
}

func (r real) kind() tree.Kind {
	if r.wide {
		return tree.Double
	}
	return tree.Float
}

// format returns how many bits follow the point, and the bias of the exponent.
func (r real) format() (fraction, bias uint32) {
	if r.wide {
		return 52, 1023
	}
	return 23, 127
}

// in returns a scalar as the operations take it.
func (r real) in(x eval.Value) flow.Value {
	if r.wide {
		return r.Join(Low(x), High(x))
	}
	return Low(x)
}

// out is the inverse of in.
func (r real) out(x flow.Value) eval.Value {
	if r.wide {
		return Pair(r.Split(x))
	}
	return single(x)
}

// word returns the low word, which for a mask is the mask.
func (r real) word(x flow.Value) flow.Value { return Low(r.out(x)) }

func (r real) bits(bits uint64) flow.Value { return r.in(Machine{r.Builder}.Const(bits)) }
func (r real) number(f float64) flow.Value { return r.bits(eval.FromFloat(r.kind(), f)) }

// known returns the value of a constant.
func (r real) known(x flow.Value) (float64, bool) {
	if r.wide && r.Nodes[x].Kind != flow.Joined {
		return 0, false
	}
	bits, constant := Machine{r.Builder}.IsConst(r.out(x))
	return eval.ToFloat(r.kind(), bits), constant
}

func (r real) add(x, y flow.Value) flow.Value    { return r.Op(lir.AddF, x, y) }
func (r real) sub(x, y flow.Value) flow.Value    { return r.Op(lir.SubF, x, y) }
func (r real) mul(x, y flow.Value) flow.Value    { return r.Op(lir.MulF, x, y) }
func (r real) div(x, y flow.Value) flow.Value    { return r.Op(lir.DivF, x, y) }
func (r real) fma(x, y, z flow.Value) flow.Value { return r.Op(lir.FMA, x, y, z) }
func (r real) sqrt(x flow.Value) flow.Value      { return r.Op(lir.SqrtF, x) }
func (r real) less(x, y flow.Value) flow.Value   { return r.Op(lir.LessF, x, y) }
func (r real) atMost(x, y flow.Value) flow.Value { return r.Op(lir.AtMostF, x, y) }
func (r real) equal(x, y flow.Value) flow.Value  { return r.Op(lir.EqualF, x, y) }

func (r real) is(x flow.Value, f float64) flow.Value    { return r.equal(x, r.number(f)) }
func (r real) under(x flow.Value, f float64) flow.Value { return r.less(x, r.number(f)) }

func (r real) signBit() uint64                { return 1 << (8*r.kind().Size() - 1) }
func (r real) signOf(x flow.Value) flow.Value { return r.and(x, r.bits(r.signBit())) }
func (r real) negate(x flow.Value) flow.Value { return r.xor(x, r.bits(r.signBit())) }
func (r real) abs(x flow.Value) flow.Value    { return r.and(x, r.bits(r.signBit()-1)) }

// clamp keeps a NaN.
func (r real) clamp(x flow.Value, low, high float64) flow.Value {
	return r.Op(lir.LesserF, r.number(high), r.Op(lir.GreaterF, r.number(low), x))
}

var (
	infinity = math.Inf(1)

	floatOps     = map[string]lir.Op{"+": lir.AddF, "-": lir.SubF, "*": lir.MulF}
	floatUnaries = map[string]lir.Op{
		"sqrt": lir.SqrtF, "floor": lir.Floor, "ceil": lir.Ceil, "trunc": lir.Trunc, "round": lir.Nearest, "roundEven": lir.Nearest,
	}
)

func (r real) step(step eval.Step, a, b, c eval.Value) (result eval.Value, unsure flow.Value) {
	name, x, y := step.Name, r.in(a), r.in(b)
	if op, ok := floatOps[name]; ok {
		return r.out(r.Op(op, x, y)), flow.Zero
	}
	if op, ok := floatUnaries[name]; ok {
		return r.out(r.Op(op, x)), flow.Zero
	}
	var v flow.Value
	switch name {
	case "/":
		v = r.quotient(x, y)
	case "fma":
		v = r.fma(x, y, r.in(c))
	case "negate":
		v = r.negate(x)
	case "abs":
		v = r.abs(x)
	case "sign":
		v = r.or(r.and(r.less(r.number(0), x), r.number(1)), r.and(r.under(x, 0), r.number(-1)))
	case "min", "max":
		v = r.extreme(name == "max", x, y)
	case "fraction":
		v = r.or(r.choose(r.is(r.abs(x), infinity), r.number(0), r.sub(x, r.Op(lir.Trunc, x))), r.signOf(x))
	case "inversesqrt":
		v = r.inverseRoot(x)
	case "mod":
		v, unsure = r.mod(x, y)
	case "ldexp":
		v, unsure = r.ldexp(x, Low(b))
	case "significand", "exponent":
		return r.frexp(name == "exponent", a)
	default:
		if step.Result == tree.Bool {
			return r.test(name, x, y), flow.Zero
		}
		if r.wide {
			return none, flow.Zero
		}
		return elementary{r, real{r.words, true}}.step(name, x, y)
	}
	return r.out(v), unsure
}

func (r real) test(name string, x, y flow.Value) eval.Value {
	var mask flow.Value
	switch name {
	case "==":
		mask = r.equal(x, y)
	case "<":
		mask = r.less(x, y)
	case ">":
		mask = r.less(y, x)
	case "<=":
		mask = r.atMost(x, y)
	case ">=":
		mask = r.atMost(y, x)
	case "isinf":
		mask = r.is(r.abs(x), infinity)
	case "!=":
		return r.flag(r.Not(r.word(r.equal(x, y))))
	case "isnan":
		return r.test("!=", x, x)
	default:
		return none
	}
	return r.flag(r.word(mask))
}

// quotient multiplies where the divisor is a power of two.
func (r real) quotient(x, y flow.Value) flow.Value {
	d, constant := r.known(y)
	if f, exponent := math.Frexp(math.Abs(d)); constant && f == 0.5 && -126 < exponent && exponent < 127 {
		return r.mul(x, r.number(1/d))
	}
	return r.div(x, y)
}

// extreme returns the lesser or the greater. It passes over a NaN, and of two zeros takes x.
func (r real) extreme(greater bool, x, y flow.Value) flow.Value {
	op, low, high := lir.LesserF, x, y
	if greater {
		op, low, high = lir.GreaterF, y, x
	}
	if f, constant := r.known(x); constant && !math.IsNaN(f) {
		return r.Op(op, y, x)
	}
	switch f, constant := r.known(y); {
	case constant && f == 0:
		return r.choose(r.atMost(low, high), x, y)
	case constant && !math.IsNaN(f):
		return r.Op(op, x, y)
	}
	return r.choose(r.equal(x, x), r.Op(op, y, x), y)
}

// inverseRoot, for a float, follows its two roundings by a step of Newton's method, whose residue FMA gives
// almost exactly. The step is a little short of a half, with which one significand would round the wrong way; the
// tests try them all. Zero and infinity make a NaN of the residue, which 1 replaces.
func (r real) inverseRoot(x flow.Value) flow.Value {
	y := r.div(r.number(1), r.sqrt(x))
	if r.wide {
		return y
	}
	minus := r.negate(y)
	root := r.mul(x, minus)
	residue := r.Op(lir.LesserF, r.fma(r.fma(x, y, root), minus, r.fma(root, y, r.number(1))), r.number(1))
	return r.fma(r.mul(y, r.number(0.5-0x1p-25)), residue, y)
}

// mod has the floor of the exact quotient, or one more if that has rounded up to an integer. The remainder then has the wrong sign.
func (r real) mod(x, y flow.Value) (v, unsure flow.Value) {
	fraction, _ := r.format()
	q := r.Op(lir.Floor, r.quotient(x, y))
	v = r.fma(q, r.negate(y), x)
	v = r.add(v, r.and(r.under(r.xor(v, r.signOf(y)), 0), y))
	sure := r.and(r.under(r.abs(q), float64(uint64(2)<<fraction)), r.under(r.abs(y), infinity))
	return r.Op(lir.Add, v, r.equal(v, y)), r.Not(r.word(sure))
}

// ldexp is for a power that is a normal number.
func (r real) ldexp(x, n flow.Value) (v, unsure flow.Value) {
	fraction, bias := r.format()
	power := single(r.With(lir.Shl, r.With(lir.Add, n, bias), fraction%32))
	if r.wide {
		power = Pair(flow.Zero, Low(power))
	}
	return r.mul(x, r.in(power)), r.Not(r.With(lir.AtMostU, r.With(lir.Add, n, bias-1), 2*bias-1))
}

// frexp is for zero and the normal numbers.
func (r real) frexp(wantsExponent bool, x eval.Value) (result eval.Value, unsure flow.Value) {
	fraction, bias := r.format()
	top, nonzero := Low(x), r.Not(r.word(r.is(r.in(x), 0)))
	if r.wide {
		top = High(x)
	}
	field := r.With(lir.And, r.With(lir.Shr, top, fraction%32), 2*bias+1)
	exponent := r.and(r.With(lir.Sub, field, bias-1), nonzero)
	unsure = r.and(nonzero, r.Not(r.With(lir.AtMostU, r.With(lir.Sub, field, 1), 2*bias-1)))
	switch top = r.Op(lir.Sub, top, r.With(lir.Shl, exponent, fraction%32)); {
	case wantsExponent:
		return single(exponent), unsure
	case r.wide:
		return Pair(Low(x), top), unsure
	}
	return single(top), unsure
}

// half computes in floats. They have more than twice the bits, so rounding twice does no harm to the
// four operators or to sqrt. It can to the elementary functions, if the float is halfway between two halves.
func (m Machine) half(step eval.Step, x, y, z eval.Value) (result eval.Value, unsure flow.Value) {
	r, inner := real{words: words{m.B}}, step
	if inner.Kind = tree.Float; step.Name == "fma" {
		inner.Kind = tree.Double
	}
	if step.Result == tree.Half {
		inner.Result = inner.Kind
	}
	widen := func(v eval.Value) eval.Value {
		return m.Apply(eval.Step{Name: "convert", Kind: tree.Half, Result: inner.Kind}, v)
	}
	second := y
	if step.Name != "ldexp" {
		second = widen(y)
	}
	v := m.Apply(inner, widen(x), second, widen(z))
	if step.Result != tree.Half {
		return v, flow.Zero
	}
	result = m.convert(inner.Kind, tree.Half, v)
	switch _, isElementary := elementaries[step.Name]; {
	case step.Name == "mod":
		unsure = r.Op(lir.Equal, Low(result), Low(y))
	case isElementary, step.Name == "inversesqrt":
		nudged := func(by float64) flow.Value { return r.Op(lir.ToHalf, r.mul(Low(v), r.number(1+by))) }
		unsure = r.Not(r.Op(lir.Equal, nudged(0x1p-23), nudged(-0x1p-23)))
	}
	return result, unsure
}
