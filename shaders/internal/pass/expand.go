package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// Expand is for a pass over a flattened module that adds statements. It calls f with
// each Decl, Eval, Return, If and Switch, and puts the statements that f returns in its
// place. Of an If or a Switch, f may change only the condition, and must return it last.
// A loop's condition is given to f as an If.
func Expand(m *tree.Module, f func(tree.Stmt) []tree.Stmt) {
	var list func([]tree.Stmt) []tree.Stmt
	list = func(old []tree.Stmt) []tree.Stmt {
		out := make([]tree.Stmt, 0, len(old))
		for _, s := range old {
			switch s := s.(type) {
			case *tree.Block:
				s.List = list(s.List)
			case *tree.Loop:
				var head []tree.Stmt
				if s.Init = list(s.Init); s.Cond != nil {
					test := tree.NewIf(s.Cond)
					head = f(test)
					head, s.Cond = head[:len(head)-1], test.Cond
				}
				tail := list(Unchain(s.Post))
				if s.Post = Chain(tail); s.Post != nil {
					tail = nil
				}
				s.Body.List = list(s.Body.List)
				enclose(s, head, tail)
			case *tree.Break, *tree.Continue:
			default:
				tree.Parts(s, func(*tree.Expr) {}, func(inner tree.Stmt) { inner.(*tree.Block).List = list(inner.(*tree.Block).List) })
				out = append(out, f(s)...)
				continue
			}
			out = append(out, s)
		}
		return out
	}
	for _, fn := range m.Funcs {
		fn.Body.List = list(fn.Body.List)
	}
}

// Hold returns the declaration of a new variable with the value of *e, and makes *e a use of that.
func Hold(name string, e *tree.Expr) tree.Stmt {
	d := &tree.Decl{Var: newLocal(name, (*e).Type()), Init: *e}
	*e = tree.NewRef(d.Var)
	return d
}
