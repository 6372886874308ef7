package pass

import (
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The limits of Unroll: the rounds of one loop, and the nodes added to a module. A driver nests all
// later rounds under each that may return, and Mesa takes minutes over hundreds of those.
const (
	maxReturningRounds = 16
	maxUnrolledRounds  = 256
	maxUnrolledNodes   = 1 << 17
)

// Unroll writes out the rounds of each loop that asks for it, if they are known and
// the body has no break or continue. Neither target has such a hint, and a driver that
// leaves a loop rolled keeps the arrays that it indexes out of registers.
//
// Each round declares the counter anew as a variable. A constant would make errors of
// an index or a shift that is out of range in a branch that the round does not take.
func Unroll(m *tree.Module) {
	room := maxUnrolledNodes
	var visit func(tree.Stmt)
	visit = func(s tree.Stmt) {
		tree.Parts(s, func(*tree.Expr) {}, visit)
		block, ok := s.(*tree.Block)
		if !ok {
			return
		}
		for i, inner := range block.List {
			loop, ok := inner.(*tree.Loop)
			if !ok || !loop.Unroll {
				continue
			}
			counter, values := counterValues(loop)
			if len(values) > maxReturningRounds && tree.Has[*tree.Return](loop.Body) {
				continue
			}
			if size := len(values) * Nodes(loop.Body); size > 0 && size <= room {
				block.List[i], room = unrolled(loop, counter, values), room-size
			}
		}
	}
	for _, fn := range m.Funcs {
		visit(fn.Body)
	}
}

func unrolled(loop *tree.Loop, counter *tree.Var, values []*tree.Const) *tree.Block {
	rounds := tree.NewBlock()
	for _, value := range values {
		round := tree.NewBlock(append([]tree.Stmt{&tree.Decl{Var: counter, Init: value}}, loop.Body.List...)...)
		rounds.List = append(rounds.List, new(tree.Cloner).Block(round))
		if Jumps(round.List) {
			break
		}
	}
	return rounds
}

// counterValues returns the one variable that a for loop declares, and its value in each
// round; or no values, unless only the loop's head changes it and constants decide the rest.
func counterValues(loop *tree.Loop) (*tree.Var, []*tree.Const) {
	decl, step := stepped(loop)
	if decl == nil || loop.Cond == nil || Breaks(loop.Body) || Continues(loop.Body) || Stores(loop.Body, decl.Var) {
		return nil, nil
	}
	var values []*tree.Const
	for value := valueWith(decl.Init, nil, nil); value != nil && len(values) <= maxUnrolledRounds; value = valueWith(step, decl.Var, value) {
		goesOn := valueWith(loop.Cond, decl.Var, value)
		if goesOn == nil {
			break
		}
		if goesOn.Bits[0] == 0 {
			return decl.Var, values
		}
		values = append(values, value)
	}
	return nil, nil
}

// StepOf returns what post stores in counter, or nil if it does anything else.
func StepOf(post tree.Expr, counter *tree.Var) tree.Expr {
	switch e := post.(type) {
	case *tree.IncDec:
		if tree.Root(e.X) == counter {
			return tree.NewBinary(e.Op, e.X, tree.NewScalar(counter.Type.Kind, 1))
		}
	case *tree.Assign:
		if tree.Root(e.X) == counter && e.Op == "" {
			return e.Y
		} else if tree.Root(e.X) == counter {
			return tree.NewBinary(e.Op, e.X, e.Y)
		}
	}
	return nil
}

// valueWith returns the value of e when counter has a value, or nil if that does not decide it.
func valueWith(e tree.Expr, counter *tree.Var, value *tree.Const) *tree.Const {
	e = clone(e)
	tree.Rewrite(&e, func(e tree.Expr) tree.Expr {
		if ref, ok := e.(*tree.Ref); ok && ref.Var == counter {
			return value
		} else if ok && ref.Var.Space == tree.Constant {
			return ref.Var.Init
		}
		if folded, ok := eval.Fold(e); ok {
			return folded
		}
		return e
	})
	folded, _ := e.(*tree.Const)
	return folded
}

// Stores reports whether s may change v.
func Stores(s tree.Stmt, v *tree.Var) bool {
	return Changes(s, func(target *tree.Var) bool { return target == v })
}

// Nodes counts the statements and expressions in s.
func Nodes(s tree.Stmt) (count int) {
	tree.Statements(s, func(tree.Stmt) { count++ })
	tree.Each(s, func(tree.Expr) { count++ })
	return count
}
