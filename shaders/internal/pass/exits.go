package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// HideExits keeps a driver from counting the rounds of a loop by a test that may see the counter after its
// step. One with quirk.MiscountedLoops also tries such a test on the counter's first value, so that
//
//	for (int i = 0; i < 3;) { i++; work(); if (i == 0) break; }
//
// ends after one round. It also counts by a division, which misses the rounding of a float's steps, and an integer's
// wrapping round. So only a loop with one way out, and an integer that steps towards its end, is safe.
// The test becomes bitCount(uint(test)) != 0, which costs nothing once LLVM has seen it.
func HideExits(m *tree.Module) {
	suspects := map[*tree.Expr]bool{}
	tree.EachStmt(m, func(loop *tree.Loop) {
		tests := exitTests(loop)
		alone := len(tests) == 1 && !joinsTests(*tests[0])
		for _, test := range tests {
			suspects[test] = test != &loop.Cond || strays(loop, *test) || !alone && (loop.Kind == tree.DoWhile || tree.Any(*test, steps))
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

// strays reports whether a loop's condition compares floats, or an integer that steps away from its end.
func strays(loop *tree.Loop, cond tree.Expr) bool {
	return tree.Any(cond, func(test *tree.Binary) bool {
		low, high := test.X, test.Y
		switch test.Op {
		case tree.Eq, tree.Ne:
			return low.Type().Kind.IsFloat()
		case tree.Gt, tree.Ge:
			low, high = high, low
		case tree.Lt, tree.Le:
		default:
			return false
		}
		return low.Type().Kind.IsFloat() || moves(loop, low, tree.Sub) || moves(loop, high, tree.Add)
	})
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

// exitTests returns the conditions that may decide whether a loop goes on.
func exitTests(loop *tree.Loop) (tests []*tree.Expr) {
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

func joinsTests(e tree.Expr) bool {
	if not, ok := e.(*tree.Unary); ok {
		e = not.X
	}
	both, ok := e.(*tree.Binary)
	return ok && (both.Op == tree.And || both.Op == tree.Or)
}

// steps reports whether the node e may add to a counter.
func steps(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.IncDec, *tree.Assign, *tree.Call:
		return true
	case *tree.Binary:
		return e.Op == tree.Add || e.Op == tree.Sub
	}
	return false
}
