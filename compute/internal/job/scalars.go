package job

import (
	"reflect"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A Scalar is a Go number or bool that has a name in a caller's expression.
type Scalar struct {
	Name  string
	Value any
}

// CheckScalars fails the job if the module's function "expression" would wrap a negative scalar round. GLSL
// turns an int into a uint wherever it meets one, so "x > limit" with a limit of -1
// would compare x with 4294967295. A conversion that the caller wrote, uint(limit), stands.
func (j *Job) CheckScalars(scalars []Scalar, m *tree.Module) {
	if len(scalars) == 0 {
		return
	}
	i := slices.IndexFunc(m.Funcs, func(fn *tree.Func) bool { return fn.Name == "expression" })
	if i < 0 {
		return
	}
	var wrapped []tree.Expr
	tree.Each(m.Funcs[i].Body, func(c *tree.Convert) {
		to, from := c.T.Kind, c.X.Type().Kind
		if !c.Explicit && (to == tree.Uint || to == tree.Uint64) && (from == tree.Int || from == tree.Int64) {
			wrapped = append(wrapped, c.X)
		}
	})
	if len(wrapped) == 0 {
		return
	}
	check := func(j *Job) {
		now := slices.Clone(scalars)
		for i := range now {
			if v, ok := now[i].Value.(varied); ok {
				now[i].Value = j.values[v.number]
			}
		}
		for _, e := range wrapped {
			j.requireUnsigned(e, now)
		}
	}
	if check(j); j.recorder == j {
		j.script.checks = append(j.script.checks, check)
	}
}

func (j *Job) requireUnsigned(e tree.Expr, scalars []Scalar) {
	if c, from := valueOf(e, scalars); c != nil && from != nil {
		for _, bits := range c.Bits {
			value := choose(c.T.Kind == tree.Int, int64(int32(bits)), int64(bits))
			j.Require(value >= 0, "the argument %q is %v, so the expression uses %d as a uint, which cannot be negative; "+
				"pass a number in range, or convert with int(...) or uint(...) in the expression", from.Name, from.Value, value)
		}
	} else if choice, ok := e.(*tree.Select); ok {
		j.requireUnsigned(choice.Then, scalars)
		j.requireUnsigned(choice.Else, scalars)
	}
}

// valueOf returns what e comes to, or nil if that depends on an element or its index. from
// is a scalar that it is computed from, if any; a negative one if there is a choice.
func valueOf(e tree.Expr, scalars []Scalar) (c *tree.Const, from *Scalar) {
	e = new(tree.Cloner).Expr(e) // the kernel's own tree must not be changed
	tree.Rewrite(&e, func(e tree.Expr) tree.Expr {
		ref, ok := e.(*tree.Ref)
		if !ok {
			if folded, ok := eval.Fold(e); ok {
				return folded
			}
			return e
		}
		i := slices.IndexFunc(scalars, func(s Scalar) bool { return s.Name == ref.Var.Name })
		if i < 0 {
			return e
		}
		var bits uint64
		v := reflect.ValueOf(scalars[i].Value)
		switch {
		case v.CanInt():
			bits = choose(ref.T.Kind == tree.Int, uint64(uint32(v.Int())), uint64(v.Int()))
		case v.CanUint():
			bits = v.Uint()
		case v.CanFloat():
			bits = eval.FromFloat(ref.T.Kind, v.Float())
		case v.Kind() != reflect.Bool:
			return e
		case v.Bool():
			bits = 1
		}
		if from == nil || v.CanInt() && v.Int() < 0 {
			from = &scalars[i]
		}
		return &tree.Const{Node: ref.Node, Bits: []uint64{bits}}
	})
	c, _ = e.(*tree.Const)
	return c, from
}
