package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// ScalarDivision divides integer vectors one component at a time, as a GPU does anyway. A driver with
// quirk.VectorDivision can drop the whole branch that holds v.zw = v.xy / 30. ScalarDivision wants a
// flattened module, and leaves one.
func ScalarDivision(m *tree.Module) {
	type overload struct {
		op   tree.Op
		x, y *tree.Type
	}
	made := map[overload]*tree.Func{}
	var added []*tree.Func
	divide := func(op tree.Op, t *tree.Type, x, y tree.Expr) tree.Expr {
		key := overload{op, x.Type(), y.Type()}
		if made[key] == nil {
			made[key] = byComponent(op, t, newParam("x", key.x), newParam("y", key.y))
			added = append(added, made[key])
		}
		return tree.NewCall(made[key], x, y)
	}
	divides := func(op tree.Op, t *tree.Type) bool {
		return (op == tree.Div || op == tree.Rem) && t.Class == tree.Vector && t.Kind.IsInteger()
	}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Binary:
			if divides(e.Op, e.T) {
				return divide(e.Op, e.T, e.X, e.Y)
			}
		case *tree.Assign:
			if divides(e.Op, e.T) {
				e.Op, e.Y = "", divide(e.Op, e.T, clone(e.X), e.Y)
			}
		}
		return e
	})
	m.Funcs = append(added, m.Funcs...)
}

// byComponent returns a function that applies op to each component of x and y.
func byComponent(op tree.Op, t *tree.Type, x, y *tree.Var) *tree.Func {
	component := func(v *tree.Var, i int) tree.Expr {
		if v.Type.Class == tree.Scalar {
			return tree.NewRef(v)
		}
		return tree.NewSwizzle(tree.NewRef(v), i)
	}
	parts := make([]tree.Expr, t.Rows)
	for i := range parts {
		parts[i] = tree.NewBinary(op, component(x, i), component(y, i))
	}
	name := "quotients"
	if op == tree.Rem {
		name = "remainders"
	}
	return &tree.Func{Name: name, Params: []*tree.Var{x, y}, Result: t, Body: tree.NewBlock(&tree.Return{X: tree.NewConstruct(t, parts...)})}
}
