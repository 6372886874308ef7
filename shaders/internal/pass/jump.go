package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Jumps reports whether the statements surely end in a break, continue or return.
func Jumps(list []tree.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1].(type) {
	case *tree.Break, *tree.Continue, *tree.Return:
		return true
	case *tree.Block:
		return Jumps(s.List)
	case *tree.If:
		return s.Else != nil && Jumps(s.Then.List) && Jumps(s.Else.List)
	}
	return Returns(list)
}

// Returns reports whether the statements surely end in a return.
func Returns(list []tree.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1].(type) {
	case *tree.Return:
		return true
	case *tree.Block:
		return Returns(s.List)
	case *tree.If:
		return s.Else != nil && Returns(s.Then.List) && Returns(s.Else.List)
	case *tree.Switch:
		for _, c := range s.Cases {
			if !Returns(c.Body.List) || Breaks(c.Body) {
				return false
			}
		}
		return slices.ContainsFunc(s.Cases, func(c *tree.Case) bool { return c.Default })
	}
	return false
}

// Breaks reports whether s holds a Break that leaves it.
func Breaks(s tree.Stmt) bool {
	switch s.(type) {
	case *tree.Break:
		return true
	case *tree.Loop, *tree.Switch:
		return false
	}
	found := false
	tree.Parts(s, func(*tree.Expr) {}, func(inner tree.Stmt) { found = found || Breaks(inner) })
	return found
}

// Continues reports whether s holds a Continue of the loop around it.
func Continues(s tree.Stmt) bool {
	switch s.(type) {
	case *tree.Continue:
		return true
	case *tree.Loop:
		return false
	}
	found := false
	tree.Parts(s, func(*tree.Expr) {}, func(inner tree.Stmt) { found = found || Continues(inner) })
	return found
}
