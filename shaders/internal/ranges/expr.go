package ranges

import (
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

func constant(c *tree.Const) (v value) {
	for i := range v {
		n := int64(c.Bits[min(i, len(c.Bits)-1)])
		if c.T.Kind == tree.Int {
			n = int64(int32(n))
		}
		v[i] = Range{n, n}
	}
	return v
}

// note is eval for an operand whose bounds passes ask for.
func (w *walker) note(e tree.Expr) value {
	v := w.eval(e)
	if _, isConst := e.(*tree.Const); !isConst && w.guessing == 0 && followed(e.Type()) {
		if r := v.whole(e.Type()); r != all(e.Type().Kind) {
			w.known[e] = r
		}
	}
	return v
}

// eval returns the bounds of e, and notes those within it.
func (w *walker) eval(e tree.Expr) value {
	t := e.Type()
	var v value
	switch e := e.(type) {
	case *tree.Const:
		if !followed(t) {
			return unknown(t)
		}
		return constant(e)
	case *tree.Ref:
		return w.variable(e.Var)
	case *tree.Swizzle:
		x := w.eval(e.X)
		for i := range v {
			v[i] = x[e.Lanes[min(i, len(e.Lanes)-1)]]
		}
	case *tree.Index:
		w.eval(e.X)
		w.note(e.I)
		return unknown(t)
	case *tree.Length:
		w.eval(e.X)
		v = spread(Range{0, math.MaxInt32})
	case *tree.Convert:
		v = w.eval(e.X)
		w.noteFar(e, v, v)
	case *tree.Select:
		w.eval(e.Cond)
		v = w.eval(e.Then).join(w.eval(e.Else)) // a side may be evaluated though it is not chosen
	case *tree.Binary:
		x, y := w.operands(e.X, e.Op, e.Y)
		v = combined(e.X, e.Op, e.Y, x, y)
		if w.noteFar(e, v, x, y); w.guessing == 0 && e.X.Type().Class == tree.Scalar && t.Class == tree.Scalar && v[0].Lo == v[0].Hi && v[0] == fit(v[0], t.Kind) {
			w.settled[e] = v[0].Lo
		}
	case *tree.Construct:
		v = w.construct(e)
	case *tree.Builtin:
		v = w.builtin(e)
	case *tree.Call:
		v = w.call(e)
	default:
		tree.Operands(e, func(operand *tree.Expr) { w.eval(*operand) })
		return unknown(t)
	}
	return fitted(v, t)
}

func fitted(v value, t *tree.Type) value {
	if !followed(t) {
		return unknown(t)
	}
	for i := range v {
		v[i] = fit(v[i], t.Kind)
	}
	return v
}

func (w *walker) variable(v *tree.Var) value {
	if known, ok := w.vars[v]; ok {
		return known
	}
	size := func(n int) Range { return Range{0, int64(n - 1)} }
	switch v.Input {
	case tree.LocalInvocationID:
		return value{size(w.size[0]), size(w.size[1]), size(w.size[2])}
	case tree.LocalInvocationIndex, tree.SubgroupID:
		return spread(size(w.size[0] * w.size[1] * w.size[2]))
	}
	if known, ok := w.globals[v]; ok {
		return known
	}
	return unknown(v.Type)
}

func (w *walker) operate(left tree.Expr, op tree.Op, right tree.Expr) value {
	x, y := w.operands(left, op, right)
	return combined(left, op, right, x, y)
}

func (w *walker) operands(left tree.Expr, op tree.Op, right tree.Expr) (x, y value) {
	of := w.eval
	if op == tree.Div || op == tree.Rem || op == tree.Shl || op == tree.Shr {
		of = w.note
	}
	return of(left), of(right)
}

// combined bounds an operation whose operands have the bounds x and y.
func combined(left tree.Expr, op tree.Op, right tree.Expr, x, y value) value {
	if !followed(left.Type()) || !followed(right.Type()) {
		return spread(all(tree.NoKind))
	}
	for i := range x {
		x[i] = binary(x[i], op, y[i])
	}
	return x
}

// binary bounds x op y before it wraps round. A division by zero, and a shift by the
// width or more, may give anything.
func binary(x Range, op tree.Op, y Range) Range {
	natural := x.Lo >= 0 && y.Lo >= 0
	switch {
	case op == tree.Lt, op == tree.Ge:
		return decide(x.Hi < y.Lo, x.Lo >= y.Hi, op == tree.Lt)
	case op == tree.Gt, op == tree.Le:
		return decide(x.Lo > y.Hi, x.Hi <= y.Lo, op == tree.Gt)
	case op == tree.Eq, op == tree.Ne:
		return decide(x == y && x.Lo == x.Hi, x.Hi < y.Lo || y.Hi < x.Lo, op == tree.Eq)
	case op == tree.Add:
		return Range{x.Lo + y.Lo, x.Hi + y.Hi}
	case op == tree.Sub:
		return Range{x.Lo - y.Hi, x.Hi - y.Lo}
	case op == tree.Mul && min(x.Hi, y.Hi) <= math.MaxInt32:
		return corners(x, y, func(a, b int64) int64 { return a * b })
	case op == tree.Shl && y.Within(0, 31):
		return corners(x, y, func(a, b int64) int64 { return a << b })
	case op == tree.Shr && y.Within(0, 31):
		return corners(x, y, func(a, b int64) int64 { return a >> b })
	case op == tree.Div && y.Lo > 0:
		return corners(x, y, func(a, b int64) int64 { return a / b })
	case op == tree.Rem && y.Lo > 0:
		return Range{max(min(x.Lo, 0), 1-y.Hi), min(max(x.Hi, 0), y.Hi-1)}
	case op == tree.BitAnd && natural:
		return Range{0, min(x.Hi, y.Hi)}
	case op == tree.BitAnd && x.Lo >= 0:
		return Range{0, x.Hi}
	case op == tree.BitAnd && y.Lo >= 0:
		return Range{0, y.Hi}
	case (op == tree.BitOr || op == tree.BitXor) && natural:
		r := Range{0, min(x.Hi+y.Hi, 1<<bits.Len64(uint64(x.Hi|y.Hi))-1)}
		if op == tree.BitOr {
			r.Lo = max(x.Lo, y.Lo)
		}
		return r
	}
	return all(tree.NoKind)
}

// decide bounds whether a test gives want, as 0 or 1.
func decide(always, never, want bool) Range {
	switch {
	case !always && !never:
		return Range{0, 1}
	case always == want:
		return Range{1, 1}
	}
	return Range{0, 0}
}

// corners bounds a function that is monotonic in each argument.
func corners(x, y Range, f func(a, b int64) int64) Range {
	a, b, c, d := f(x.Lo, y.Lo), f(x.Lo, y.Hi), f(x.Hi, y.Lo), f(x.Hi, y.Hi)
	return Range{min(a, b, c, d), max(a, b, c, d)}
}

func (w *walker) construct(e *tree.Construct) value {
	v, n := unknown(e.T), 0
	for _, arg := range e.Args {
		x := w.eval(arg)
		if len(e.Args) == 1 {
			return x
		}
		n += copy(v[n:], x[:min(max(arg.Type().Rows, 1), len(x))])
	}
	return v
}

func (w *walker) builtin(e *tree.Builtin) value {
	var args [3]value
	for i, arg := range e.Args {
		if x := w.note(arg); i < len(args) {
			args[i] = x
		}
	}
	least := func(x, y Range) Range { return Range{min(x.Lo, y.Lo), min(x.Hi, y.Hi)} }
	most := func(x, y Range) Range { return Range{max(x.Lo, y.Lo), max(x.Hi, y.Hi)} }
	v := unknown(e.T)
	for i := range v {
		switch x, y, z := args[0][i], args[1][i], args[2][i]; e.Fn {
		case tree.FnMin:
			v[i] = least(x, y)
		case tree.FnMax:
			v[i] = most(x, y)
		case tree.FnClamp:
			if y.Hi <= z.Lo {
				v[i] = least(most(x, y), z)
			}
		case tree.FnMix:
			v[i] = x.join(y)
		case tree.FnAbs:
			v[i] = Range{0, max(-x.Lo, x.Hi)}
		}
	}
	return v
}

// maxInlined bounds the calls that one expression is followed into.
const maxInlined = 16

// call adds the arguments to the bounds of the parameters. A function that is one
// return statement is evaluated for them.
func (w *walker) call(e *tree.Call) value {
	args := make([]value, len(e.Args))
	for i, p := range e.Func.Params {
		if args[i] = w.eval(e.Args[i]); w.guessing > 0 || !followed(p.Type) || p.Direction == tree.Out {
			continue
		}
		joined := args[i]
		if known, ok := w.vars[p]; ok {
			joined = joined.join(known)
		}
		w.vars[p] = joined
	}
	if w.guessing == 0 {
		w.inlined = 0
	}
	if w.inlined++; len(e.Func.Body.List) != 1 || !followed(e.T) || w.inlined > maxInlined {
		return unknown(e.T)
	}
	result, ok := e.Func.Body.List[0].(*tree.Return)
	if !ok {
		return unknown(e.T)
	}
	v := unknown(e.T)
	w.guess(func() {
		for i, p := range e.Func.Params {
			if p.Direction == tree.Out {
				args[i] = unknown(p.Type)
			}
			w.set(p, args[i])
		}
		v = w.eval(result.X)
	})
	return v
}
