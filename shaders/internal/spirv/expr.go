package spirv

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (w *writer) expr(e tree.Expr) value {
	if w.isPlace(e) {
		return w.load(w.place(e))
	}
	switch e := e.(type) {
	case *tree.Const:
		if e.T.Class == tree.Void {
			return value{t: e.T}
		}
		if w.constants[e] == 0 {
			w.constants[e] = w.constant(e.T, e.Bits).id
		}
		return value{w.constants[e], e.T, true}
	case *tree.Ref:
		return w.values[e.Var]
	case *tree.Member:
		return w.extract(w.expr(e.X), e.Field)
	case *tree.Index:
		if !mayStray(e) {
			return w.extract(w.expr(e.X), int(e.I.(*tree.Const).Bits[0]))
		}
		return w.op(opVectorExtractDynamic, e.T, w.expr(e.X).id, w.index(e))
	case *tree.Swizzle:
		return w.swizzle(w.expr(e.X), e.Lanes...)
	case *tree.Length:
		return w.length(e)
	case *tree.Unary:
		return w.unary(e.Op, w.expr(e.X))
	case *tree.Binary:
		if e.Op == tree.And || e.Op == tree.Or {
			return w.logical(e)
		}
		return w.binary(e.Op, e.T, w.expr(e.X), w.expr(e.Y))
	case *tree.Assign:
		return w.assign(e)
	case *tree.Select:
		return w.choice(e)
	case *tree.Comma:
		w.expr(e.X)
		return w.expr(e.Y)
	case *tree.Convert:
		return w.convert(e.T.Kind, w.expr(e.X))
	case *tree.Construct:
		return w.construct(e.T, w.exprs(e.Args))
	case *tree.Call:
		return w.call(e)
	case *tree.Builtin:
		return w.builtin(e)
	}
	panic(fmt.Sprintf("%T in a flattened module", e))
}

func (w *writer) exprs(list []tree.Expr) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = w.expr(e)
	}
	return values
}

// speculate evaluates e, whose value is wanted only if cond is as given.
func (w *writer) speculate(cond value, when bool, e tree.Expr) value {
	w.sides = append(w.sides, side{cond, when})
	defer func() { w.sides = w.sides[:len(w.sides)-1] }()
	return w.expr(e)
}

// choice writes ?: with no branch where it can. A GPU can then start the loads of several guarded
// indices together, and a software device does not spend a time that is exponential in their number.
func (w *writer) choice(e *tree.Select) value {
	cond := w.expr(e.Cond)
	if e.T.Class <= tree.Vector && w.isHarmless(e.Then, true) && w.isHarmless(e.Else, true) {
		return w.choose(cond, w.speculate(cond, true, e.Then), w.speculate(cond, false, e.Else))
	}
	return w.either(cond, func() value { return w.expr(e.Then) }, func() value { return w.expr(e.Else) })
}

// logical writes && and || in the same way.
func (w *writer) logical(e *tree.Binary) value {
	x, and := w.expr(e.X), e.Op == tree.And
	if w.isHarmless(e.Y, true) {
		return w.binary(e.Op, e.T, x, w.speculate(x, and, e.Y))
	}
	first, second := func() value { return x }, func() value { return w.expr(e.Y) }
	if and {
		return w.either(x, second, first)
	}
	return w.either(x, first, second)
}

// choose picks between scalars or vectors that are both at hand.
func (w *writer) choose(cond, yes, no value) value {
	return w.op(opSelect, yes.t, w.splat(cond, yes.t.Rows).id, yes.id, no.id)
}

// extract returns field or item i of x. The one component of a scalar is itself.
func (w *writer) extract(x value, i int) value {
	if x.t.Class == tree.Scalar {
		return x
	}
	return w.op(opCompositeExtract, partOf(x.t, i), x.id, uint32(i))
}

// compose builds a t from its fields or items.
func (w *writer) compose(t *tree.Type, part func(i int) value) value {
	if t.Class == tree.Scalar {
		return part(0)
	}
	parts, fixed := make([]id, count(t)), true
	for i := range parts {
		x := part(i)
		parts[i], fixed = x.id, fixed && x.fixed
	}
	if fixed {
		return value{w.declareConstant(opConstantComposite, w.typeOf(t), parts...), t, true}
	}
	return w.op(opCompositeConstruct, t, parts...)
}

// splat repeats a scalar so many times, and returns any other value as it is.
func (w *writer) splat(x value, rows int) value {
	if x.t.Class != tree.Scalar {
		return x
	}
	return w.compose(tree.VectorOf(x.t.Kind, rows), func(int) value { return x })
}

func (w *writer) swizzle(x value, lanes ...int) value {
	if len(lanes) == 1 {
		return w.extract(x, lanes[0])
	}
	operands := []uint32{x.id, x.id}
	for _, lane := range lanes {
		operands = append(operands, uint32(lane))
	}
	return w.op(opVectorShuffle, tree.VectorOf(x.t.Kind, len(lanes)), operands...)
}

// leading returns the first n components of x.
func (w *writer) leading(x value, n int) value {
	if n == x.t.Rows {
		return x
	}
	return w.swizzle(x, []int{0, 1, 2, 3}[:n]...)
}

// scalars takes numbers apart.
func (w *writer) scalars(values ...value) (list []value) {
	for _, x := range values {
		if x.t.Class == tree.Scalar {
			list = append(list, x)
		}
		for i := range x.t.Items() {
			list = append(list, w.scalars(w.extract(x, i))...)
		}
	}
	return list
}

// construct follows the rules at tree.Construct.
func (w *writer) construct(t *tree.Type, args []value) value {
	first := args[0]
	if t.Class == tree.Cooperative {
		return w.op(opCompositeConstruct, t, first.id)
	}
	if len(args) == count(t) && (!t.IsNumeric() || !slices.ContainsFunc(args, func(x value) bool { return x.t != t.Item() })) {
		return w.compose(t, func(i int) value { return args[i] })
	}
	list := w.scalars(args...)
	cell := func(col, row int) value { return list[col*t.Rows+row] }
	switch {
	case len(list) == 1 && t.Class == tree.Vector:
		return w.splat(first, t.Rows)
	case len(list) == 1:
		cell = func(col, row int) value {
			if col == row {
				return first
			}
			return w.zero(first.t)
		}
	case t.Class == tree.Matrix && first.t.Class == tree.Matrix && len(args) == 1:
		cell = func(col, row int) value {
			if col < first.t.Cols && row < first.t.Rows {
				return list[col*first.t.Rows+row]
			}
			return w.number(list[0].t, int(flag(col == row)))
		}
	}
	column := func(col int) value {
		return w.compose(tree.VectorOf(t.Kind, t.Rows), func(row int) value { return cell(col, row) })
	}
	if t.Class == tree.Matrix {
		return w.compose(t, column)
	}
	return column(0)
}

func (w *writer) bitcast(t *tree.Type, x value) value {
	if !t.IsNumeric() || x.t == t {
		return x
	}
	return w.op(opBitcast, t, x.id)
}

// convert gives x another kind.
func (w *writer) convert(to tree.Kind, x value) value {
	from, t := x.t.Kind, x.t.WithKind(to)
	switch {
	case from == to:
		return x
	case t.Class == tree.Matrix:
		return w.compose(t, func(i int) value { return w.convert(to, w.extract(x, i)) })
	case to == tree.Bool:
		return w.lanewise(tree.Ne, x, w.zero(x.t))
	case from == tree.Bool:
		return w.choose(x, w.number(t, 1), w.zero(t))
	case from == tree.Double && to == tree.Half: // a driver may go by way of a float, and so round twice
		return w.convert(to, w.oddFloat(x))
	}
	return w.convertNumbers(from, to, x, x.t.WithKind)
}

// oddFloat converts doubles to floats. An inexact one is the odd one of its two neighbours, which cannot pass for a tie between halves.
func (w *writer) oddFloat(x value) value {
	near, words := w.convert(tree.Float, x), x.t.WithKind(tree.Uint)
	got, exact := w.extended(stdFAbs, x.t, w.convert(tree.Double, near)), w.extended(stdFAbs, x.t, x)
	above, below := w.convert(tree.Uint, w.lanewise(tree.Gt, got, exact)), w.convert(tree.Uint, w.lanewise(tree.Lt, got, exact))
	cut := w.lanewise(tree.Sub, w.bitcast(words, near), above)
	return w.bitcast(near.t, w.lanewise(tree.BitOr, cut, w.lanewise(tree.BitOr, above, below)))
}

// convertNumbers converts x between two kinds that are not bool. Like gives x's type with another kind.
func (w *writer) convertNumbers(from, to tree.Kind, x value, like func(tree.Kind) *tree.Type) value {
	switch t := like(to); {
	case from.IsFloat():
		return w.op(byKind{opFConvert, opConvertFToS, opConvertFToU}.of(to), t, x.id)
	case to.IsFloat():
		return w.op(byKind{0, opConvertSToF, opConvertUToF}.of(from), t, x.id)
	case from.Size() == to.Size():
		return w.op(opBitcast, t, x.id)
	case from.IsSigned():
		return w.op(opSConvert, t, x.id)
	case to.IsUnsigned():
		return w.op(opUConvert, t, x.id)
	default:
		return w.op(opBitcast, t, w.op(opUConvert, like(unsignedLike(to)), x.id).id)
	}
}
