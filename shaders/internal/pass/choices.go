package pass

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HoldChoices gives a variable to each ?: in the arguments of a built-in function with an effect. In
// atomicAnd(x, c.y ? a : c.x ? b : a), a driver with quirk.NestedChoices takes c.y and c.x for one
// condition, and so never chooses b. HoldChoices wants a flattened module, and leaves one.
func HoldChoices(m *tree.Module) {
	Expand(m, func(s tree.Stmt) (list []tree.Stmt) {
		for _, choice := range choicesIn(s) {
			list = append(list, Hold("choice", choice))
		}
		return append(list, s)
	})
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
