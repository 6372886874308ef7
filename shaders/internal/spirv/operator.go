package spirv

import "github.com/tandem-gpu/tandem/shaders/tree"

// byKind has the forms of an instruction for floats, signed integers, unsigned ones and bools.
type byKind [4]opcode

func (b byKind) of(k tree.Kind) opcode {
	switch {
	case k.IsFloat():
		return b[0]
	case k.IsSigned():
		return b[1]
	case k == tree.Bool:
		return b[3]
	}
	return b[2]
}

// With a NaN, only != holds.
var comparisons = map[tree.Op]byKind{
	tree.Eq: {opFOrdEqual, opIEqual, opIEqual, opLogicalEqual},
	tree.Ne: {opFUnordNotEqual, opINotEqual, opINotEqual, opLogicalNotEqual},
	tree.Lt: {opFOrdLessThan, opSLessThan, opULessThan},
	tree.Le: {opFOrdLessThanEqual, opSLessThanEqual, opULessThanEqual},
	tree.Gt: {opFOrdGreaterThan, opSGreaterThan, opUGreaterThan},
	tree.Ge: {opFOrdGreaterThanEqual, opSGreaterThanEqual, opUGreaterThanEqual},
}

var operators = map[tree.Op]byKind{
	tree.Add: {opFAdd, opIAdd, opIAdd}, tree.Sub: {opFSub, opISub, opISub}, tree.Mul: {opFMul, opIMul, opIMul},
	tree.Div: {opFDiv, opSDiv, opUDiv}, tree.Rem: {opFMod, opSRem, opUMod},
	tree.Shl: {0, opShiftLeftLogical, opShiftLeftLogical}, tree.Shr: {0, opShiftRightArithmetic, opShiftRightLogical},
	tree.BitAnd: {0, opBitwiseAnd, opBitwiseAnd, opLogicalAnd}, tree.BitOr: {0, opBitwiseOr, opBitwiseOr, opLogicalOr},
	tree.BitXor: {0, opBitwiseXor, opBitwiseXor, opLogicalNotEqual},
	tree.And:    {3: opLogicalAnd}, tree.Or: {3: opLogicalOr}, tree.Xor: {3: opLogicalNotEqual},
}

func (w *writer) unary(op tree.Op, x value) value {
	switch {
	case x.t.Class == tree.Matrix:
		return w.compose(x.t, func(i int) value { return w.unary(op, w.extract(x, i)) })
	case op == tree.Sub:
		return w.rounded(byKind{opFNegate, opSNegate, opSNegate}.of(x.t.Kind), x.t, x.id)
	}
	return w.op(byKind{0, opNot, opNot, opLogicalNot}.of(x.t.Kind), x.t, x.id)
}

// binary applies an operator that gives a t, as at tree.Binary.
func (w *writer) binary(op tree.Op, t *tree.Type, x, y value) value {
	switch left, right := x.t.Class, y.t.Class; {
	case op == tree.Eq || op == tree.Ne:
		return w.compare(op, x, y)
	case op != tree.Mul || left == tree.Scalar || right == tree.Scalar:
	case left == tree.Matrix && right == tree.Matrix:
		return w.rounded(opMatrixTimesMatrix, t, x.id, y.id)
	case left == tree.Matrix:
		return w.rounded(opMatrixTimesVector, t, x.id, y.id)
	case right == tree.Matrix:
		return w.rounded(opVectorTimesMatrix, t, x.id, y.id)
	}
	return w.lanewise(op, x, y)
}

// lanewise applies an operator to each component. Either side may be a scalar.
func (w *writer) lanewise(op tree.Op, x, y value) value {
	t := x.t
	if t.Class == tree.Scalar {
		t = y.t.WithKind(t.Kind)
	}
	if t.Class == tree.Matrix {
		return w.compose(t, func(i int) value { return w.lanewise(op, w.extract(x, i), w.extract(y, i)) })
	}
	x, y = w.splat(x, t.Rows), w.splat(y, t.Rows)
	if forms, ok := comparisons[op]; ok {
		return w.op(forms.of(t.Kind), t.WithKind(tree.Bool), x.id, y.id)
	}
	return w.rounded(operators[op].of(t.Kind), t, x.id, y.id)
}

// compare applies == or != to whole values.
func (w *writer) compare(op tree.Op, x, y value) value {
	reduce, join := opAll, tree.And
	if op == tree.Ne {
		reduce, join = opAny, tree.Or
	}
	if x.t.Class <= tree.Vector {
		return w.reduce(reduce, w.lanewise(op, x, y))
	}
	all := w.compare(op, w.extract(x, 0), w.extract(y, 0))
	for i := 1; i < count(x.t); i++ {
		all = w.lanewise(join, all, w.compare(op, w.extract(x, i), w.extract(y, i)))
	}
	return all
}

// reduce applies opAll or opAny to bools.
func (w *writer) reduce(op opcode, x value) value {
	if x.t.Class == tree.Scalar {
		return x
	}
	return w.op(op, boolType, x.id)
}
