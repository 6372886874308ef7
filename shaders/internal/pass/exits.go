package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// HideExits keeps a driver from counting the rounds of a loop by a test that may see the counter after its
// step. One with quirk.MiscountedLoops also tries such a test on the counter's first value, so that
//
//	for (int i = 0; i < 3;) { i++; work(); if (i == 0) break; }
//
// ends after one round. It also counts by a division, which misses the rounding of a float's steps, and an integer's
// wrapping round. So the only safe test is one at the top of a loop, of an integer that steps towards its end.
// The test becomes bitCount(uint(test)) != 0, which costs nothing once LLVM has seen it.
func HideExits(m *tree.Module) {
	suspects := map[*tree.Expr]bool{}
	tree.EachStmt(m, func(loop *tree.Loop) {
		for _, test := range ExitTests(loop) {
			suspects[test] = test != &loop.Cond || loop.Kind == tree.DoWhile || tree.Any(*test, func(e tree.Expr) bool { return steps(loop, e) || Strays(loop, e) || e.Type().Kind.IsFloat() })
		}
	})
	if len(suspects) == 0 {
		return
	}
	foldable := Foldable(m)
	for test, suspect := range suspects {
		if suspect && foldable(*test) {
			bits := tree.NewBuiltin(tree.FnBitCount, tree.ScalarOf(tree.Int), tree.NewConvert(tree.Uint, *test))
			*test = tree.NewBinary(tree.Ne, bits, tree.NewInt(0))
		}
	}
}

// Strays reports whether the node e of a loop's condition compares a number that may step away from its end.
func Strays(loop *tree.Loop, e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Builtin:
		if e.Fn.Comparison() != "" {
			return true
		}
	case *tree.Binary:
		switch e.Op {
		case tree.Lt, tree.Le:
			return moves(loop, e.X, tree.Sub) || moves(loop, e.Y, tree.Add)
		case tree.Gt, tree.Ge:
			return moves(loop, e.X, tree.Add) || moves(loop, e.Y, tree.Sub)
		}
	case *tree.Unary:
		return true // as each turns the direction round
	}
	return false
}

// moves reports whether a loop may raise, with Add, or lower, with Sub, a variable in e. A step that is no constant counts as positive.
func moves(loop *tree.Loop, e tree.Expr, way tree.Op) bool {
	return tree.Any(loop, func(store tree.Expr) bool {
		var target, by tree.Expr
		var op tree.Op
		switch store := store.(type) {
		case *tree.IncDec:
			target, op = store.X, store.Op
		case *tree.Assign:
			target, op, by = store.X, store.Op, store.Y
			if sum, ok := by.(*tree.Binary); ok && op == "" {
				if op, by = sum.Op, sum.Y; IsConst(sum.X) {
					by = sum.X
				}
			}
		}
		if op != tree.Add && op != tree.Sub || !tree.Any(e, func(ref *tree.Ref) bool { return ref.Var == tree.Root(target) }) {
			return false
		}
		c, constant := by.(*tree.Const)
		return op == way != (constant && c.Bits[0]>>(8*c.T.Kind.Size()-1)&1 != 0)
	})
}

// ExitTests returns the conditions that may decide whether a loop goes on.
func ExitTests(loop *tree.Loop) (tests []*tree.Expr) {
	if loop.Cond != nil && !IsConst(loop.Cond) {
		tests = append(tests, &loop.Cond)
	}
	tree.EachStmt(loop.Body, func(branch *tree.If) {
		if Jumps(branch.Then.List) || branch.Else != nil && Jumps(branch.Else.List) {
			tests = append(tests, &branch.Cond)
		}
	})
	return tests
}

// steps reports whether the node e may add to a loop's counter.
func steps(loop *tree.Loop, e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.IncDec, *tree.Assign, *tree.Call:
		return true
	case *tree.Binary:
		return (e.Op == tree.Add || e.Op == tree.Sub) && tree.Any(e, func(ref *tree.Ref) bool { return ref.Var.Space == tree.Private || Stores(loop, ref.Var) })
	}
	return false
}
