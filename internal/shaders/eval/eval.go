// Package eval gives GLSL's operators and pure built-in functions their values.
// It breaks each into steps on scalars and hands those to a Machine. The checker
// folds constants with a machine that computes at once; the CPU device compiles
// with one that records the steps. So both compute the same bits.
//
// Where GLSL leaves a result undefined, it is the one that WGSL specifies.
//
// The package serves authors of backends.
package eval

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Value stands for one scalar. What it holds is up to the Machine.
type Value uint64

// Machine carries out or records steps on scalars.
type Machine interface {
	// Const returns the scalar with these bits, which are as in tree.Const.
	Const(bits uint64) Value
	// Apply returns the result of a step on one, two or three operands.
	Apply(step Step, operands ...Value) Value
}

// Step is a function of scalars.
type Step struct {
	// Name is an operator, a built-in function, or the name of a part of one.
	Name string
	// Kind is that of the first operand, and Result that of the result.
	Kind, Result tree.Kind
}

// Expand computes e on m from its operands, each a list of scalars in the order
// of tree.Const.Bits. It takes a Member, Swizzle, Unary, Binary, Convert,
// Construct or pure Builtin, and reports false for any other. The operand for an
// out parameter is ignored; its scalars follow those of the result.
func Expand(m Machine, e tree.Expr, operands [][]Value) ([]Value, bool) {
	x := expander{m: m}
	var result []Value
	switch e := e.(type) {
	case *tree.Member:
		start := 0
		for _, f := range e.X.Type().Fields[:e.Field] {
			start += f.Type.Components()
		}
		result = slices.Clone(operands[0][start:][:e.T.Components()])
	case *tree.Swizzle:
		for _, lane := range e.Lanes {
			result = append(result, operands[0][lane])
		}
	case *tree.Unary:
		result = x.of(e.T.Kind).unary(e.Op, operands[0])
	case *tree.Binary:
		result = x.binary(e, operands[0], operands[1])
	case *tree.Convert:
		result = x.of(e.X.Type().Kind).to(e.T.Kind, "convert", operands[0])
	case *tree.Construct:
		result = x.of(e.T.Kind).construct(e, operands)
	case *tree.Builtin:
		if len(e.Args) > 0 && e.Args[0].Type().IsNumeric() {
			result = x.of(e.Args[0].Type().Kind).builtin(e, operands)
		}
	}
	return result, result != nil
}

// OutputKind returns the kind of the scalars that Expand gives for a built-in's out parameters.
func OutputKind(e *tree.Builtin) tree.Kind {
	if e.Fn == tree.FnFrexp {
		return tree.Int
	}
	return e.Args[0].Type().Kind
}

// Fold returns the value of e if its operands are all constants. It reports false
// for a node that has effects or no constant value, and for an index out of range.
func Fold(e tree.Expr) (*tree.Const, bool) {
	if c, ok := e.(*tree.Const); ok {
		return c, true
	}
	var consts []*tree.Const
	constant := true
	tree.Operands(e, func(operand *tree.Expr) {
		c, ok := (*operand).(*tree.Const)
		consts, constant = append(consts, c), constant && ok
	})
	if !constant || len(consts) == 0 {
		return nil, false
	}
	bits := fold(e, consts)
	if len(bits) == 0 || len(bits) != e.Type().Components() {
		return nil, false
	}
	return &tree.Const{Node: tree.Node{At: e.Pos(), T: e.Type()}, Bits: bits}, true
}

func fold(e tree.Expr, consts []*tree.Const) []uint64 {
	switch e.(type) {
	case *tree.Select:
		return consts[2-consts[0].Bits[0]].Bits
	case *tree.Index:
		i, size := consts[1].Bits[0], e.Type().Components()
		if i >= uint64(consts[0].T.Items()) {
			return nil
		}
		return slices.Clip(consts[0].Bits[int(i)*size:][:size])
	}
	operands := make([][]Value, len(consts))
	for i, c := range consts {
		operands[i] = recast[Value](c.Bits)
	}
	result, _ := Expand(immediate{}, e, operands)
	return recast[uint64](result)
}

func recast[To, From ~uint64](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}

// immediate is the Machine whose Values are the scalars' own bits.
type immediate struct{}

func (immediate) Const(bits uint64) Value { return Value(bits) }

func (immediate) Apply(step Step, operands ...Value) Value {
	var v [3]Value
	copy(v[:], operands)
	return Value(step.Func()(uint64(v[0]), uint64(v[1]), uint64(v[2])))
}
