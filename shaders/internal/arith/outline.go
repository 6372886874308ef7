package arith

import (
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var operatorNames = map[tree.Op]string{tree.Add: "sum", tree.Sub: "difference", tree.Mul: "product", tree.Div: "quotient"}

// outline moves an operator or a built-in function on floats to a helper, which takes the
// very steps that the CPU device does.
func (r *Rules) outline(e tree.Expr, precise bool) tree.Expr {
	var args []tree.Expr
	tree.Operands(e, func(arg *tree.Expr) { args = append(args, *arg) })
	name := e.Type().String() + "_"
	if precise {
		name = "precise_"
	}
	if b, ok := e.(*tree.Binary); ok {
		name += operatorNames[b.Op]
	} else {
		name += e.(*tree.Builtin).Fn.String()
	}
	return r.lib.Define(name, e.Type(), args, func(fn *tree.Func) {
		value := e
		if roundings(e) == once {
			uses := library.Uses(fn)
			tree.Operands(e, func(arg *tree.Expr) { *arg, uses = uses[0], uses[1:] })
		} else {
			value = expanded(e, fn)
		}
		result := &tree.Var{Name: "result", Type: fn.Result, Binding: -1, Added: true, Precise: precise}
		fn.Body = tree.NewBlock(&tree.Decl{Var: result, Init: value}, &tree.Return{X: tree.NewRef(result)})
	})
}

// expanded returns e as steps on the scalars of fn's parameters.
func expanded(e tree.Expr, fn *tree.Func) tree.Expr {
	s := &steps{kind: fn.Result.Kind}
	operands := make([][]eval.Value, len(fn.Params))
	for i, p := range fn.Params {
		for n := range p.Type.Components() {
			var x tree.Expr = tree.NewRef(p)
			if p.Type.Class == tree.Matrix {
				x = tree.NewIndex(x, tree.NewInt(n/p.Type.Rows))
			}
			if p.Type.Rows > 1 {
				x = tree.NewSwizzle(x, n%p.Type.Rows)
			}
			operands[i] = append(operands[i], s.add(x))
		}
	}
	values, _ := eval.Expand(s, e, operands)
	scalars := s.uses(values)
	if len(scalars) == 1 {
		return scalars[0]
	}
	return tree.NewConstruct(fn.Result, scalars...)
}

// steps is the eval.Machine that writes its steps as expressions.
type steps struct {
	kind   tree.Kind
	values []tree.Expr
}

func (s *steps) add(e tree.Expr) eval.Value {
	s.values = append(s.values, e)
	return eval.Value(len(s.values) - 1)
}

func (s *steps) uses(values []eval.Value) []tree.Expr {
	list := make([]tree.Expr, len(values))
	for i, v := range values {
		list[i] = clone(s.values[v])
	}
	return list
}

func (s *steps) Const(bits uint64) eval.Value { return s.add(tree.NewScalar(s.kind, bits)) }

func (s *steps) Apply(step eval.Step, operands ...eval.Value) eval.Value {
	x := s.uses(operands)
	for _, fn := range [...]tree.Function{tree.FnAbs, tree.FnSign, tree.FnSqrt, tree.FnMin, tree.FnMax} {
		if step.Name == fn.String() {
			return s.add(like(fn, x...))
		}
	}
	switch len(x) {
	case 1:
		return s.add(tree.NewUnary(tree.Sub, x[0]))
	case 2:
		return s.add(tree.NewBinary(tree.Op(step.Name), x[0], x[1]))
	}
	return s.add(&tree.Select{Node: tree.Node{T: x[0].Type()}, Cond: x[2], Then: x[1], Else: x[0]})
}
