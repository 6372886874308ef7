package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HoldChoices gives a variable to each ?: in the arguments of a built-in function with an effect.
// In atomicAnd(x, c.y ? a : c.x ? b : a), NVIDIA's OpenGL driver (580) takes c.y and c.x for one
// condition, and so never chooses b. HoldChoices wants a flattened module, and leaves one.
func HoldChoices(m *tree.Module) {
	hold := func(list []tree.Stmt) (all []tree.Stmt) {
		for _, s := range list {
			for _, choice := range choicesIn(s) {
				v := newLocal("choice", (*choice).Type())
				all, *choice = append(all, &tree.Decl{Var: v, Init: *choice}), tree.NewRef(v)
			}
			all = append(all, s)
		}
		return all
	}
	for _, fn := range m.Funcs {
		tree.Statements(fn.Body, func(s tree.Stmt) {
			switch s := s.(type) {
			case *tree.Block:
				s.List = hold(s.List)
			case *tree.Loop:
				if slices.ContainsFunc(Unchain(s.Post), func(step tree.Stmt) bool { return choicesIn(step) != nil }) {
					MovePost(s)
				}
				s.Init = hold(s.Init)
			}
		})
	}
}

// choicesIn returns the outermost Selects in the arguments of the built-in function with an effect that s calls.
func choicesIn(s tree.Stmt) (choices []*tree.Expr) {
	var call tree.Expr
	switch s := s.(type) {
	case *tree.Decl:
		call = s.Init
	case *tree.Return:
		call = s.X
	case *tree.Eval:
		if call = s.X; StoreOf(s) != nil {
			call = StoreOf(s).Y
		}
	}
	var visit func(*tree.Expr)
	visit = func(e *tree.Expr) {
		if _, ok := (*e).(*tree.Select); ok {
			choices = append(choices, e)
		} else {
			tree.Operands(*e, visit)
		}
	}
	if b, ok := call.(*tree.Builtin); ok && (summaries{}).own(b) {
		tree.Operands(b, visit)
	}
	return choices
}
