package algo

import (
	"reflect"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// checkScalars fails the job if the expression would wrap a negative scalar round. GLSL
// turns an int into a uint wherever it meets one, so "x > limit" with a limit of -1
// would compare x with 4294967295. A conversion that the caller wrote, uint(limit), stands.
func (j *job) checkScalars(f *formula, m *tree.Module) {
	i := slices.IndexFunc(m.Funcs, func(fn *tree.Func) bool { return fn.Name == "expression" })
	if i < 0 || !slices.ContainsFunc(f.operands, func(o operand) bool { return o.buffer == nil }) {
		return
	}
	s := scalars{f.operands, m.Funcs[i].Params}
	var check func(e tree.Expr)
	check = func(e tree.Expr) {
		if c, from := s.value(e); c != nil && from != nil {
			for _, bits := range c.Bits {
				j.require(int32(bits) >= 0, "the argument %q is %v, so the expression uses %d as a uint, which cannot be negative; "+
					"pass a number in range, or convert with int(...) or uint(...) in the expression", from.name, from.value, int32(bits))
			}
		} else if choice, ok := e.(*tree.Select); ok {
			check(choice.Then)
			check(choice.Else)
		}
	}
	tree.Each(m.Funcs[i].Body, func(c *tree.Convert) {
		if !c.Explicit && c.T.Kind == tree.Uint && c.X.Type().Kind == tree.Int {
			check(c.X)
		}
	})
}

// scalars are a formula's operands, and the parameters that stand for them.
type scalars struct {
	operands []operand
	params   []*tree.Var
}

// value returns what e comes to, or nil if that depends on an element or its index. from
// is a scalar that it is computed from, if any; a negative one if there is a choice.
func (s scalars) value(e tree.Expr) (c *tree.Const, from *operand) {
	e = new(tree.Cloner).Expr(e) // the kernel's own tree must not be changed
	tree.Rewrite(&e, func(e tree.Expr) tree.Expr {
		ref, ok := e.(*tree.Ref)
		if !ok {
			if folded, ok := eval.Fold(e); ok {
				return folded
			}
			return e
		}
		i := slices.Index(s.params, ref.Var)
		if i < 0 || i >= len(s.operands) || s.operands[i].buffer != nil {
			return e
		}
		var bits uint64
		v := reflect.ValueOf(s.operands[i].value)
		switch {
		case v.CanInt():
			bits = uint64(uint32(v.Int()))
		case v.CanUint():
			bits = v.Uint()
		case v.CanFloat():
			bits = eval.FromFloat(tree.Float, v.Float())
		case v.Bool():
			bits = 1
		}
		if from == nil || v.CanInt() && v.Int() < 0 {
			from = &s.operands[i]
		}
		return &tree.Const{Node: ref.Node, Bits: []uint64{bits}}
	})
	c, _ = e.(*tree.Const)
	return c, from
}
