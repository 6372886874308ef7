package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// HideExits keeps a driver from counting the rounds of a loop by a test that may see the counter after its
// step. One with quirk.MiscountedLoops also tries such a test on the counter's first value, so that
//
//	for (int i = 0; i < 3;) { i++; work(); if (i == 0) break; }
//
// ends after one round. A loop with one way out is safe, as it would otherwise not end. The
// test becomes bitCount(uint(test)) != 0, which costs nothing once LLVM has seen it.
func HideExits(m *tree.Module) {
	suspects := map[*tree.Expr]bool{}
	tree.EachStmt(m, func(loop *tree.Loop) {
		tests := exitTests(loop)
		if len(tests) == 1 && !joinsTests(*tests[0]) {
			return
		}
		for _, test := range tests {
			suspects[test] = test != &loop.Cond || loop.Kind == tree.DoWhile || tree.Any(*test, steps)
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
