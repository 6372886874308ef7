package launch

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// AddExits gives each loop that does work before its test a second way out, at
// its top, which is never taken. Mesa 22's software devices run all lanes until
// the last has left, and keep a lane's value only where two paths meet: without
// this, do { v++; } while (++i < n) gives one round too many to the lanes that
// leave first. A loop that may be endless gets one too: a driver that proves it so
// drops all that follows, the guard included.
func (r *Rewriter) AddExits() {
	tree.EachStmt(r.m, func(loop *tree.Loop) {
		if !worksFirst(loop) && counts(loop) {
			return
		}
		top := []tree.Stmt{tree.NewIf(tree.NewBinary(tree.Eq, r.input(inRounds), tree.NewUint(0)), &tree.Break{})}
		if loop.Kind != tree.DoWhile && loop.Cond != nil {
			top, loop.Cond = append(top, tree.NewIf(pass.Negate(loop.Cond), &tree.Break{})), nil
		}
		loop.Body.List = append(top, loop.Body.List...)
	})
}

// counts reports whether a loop steps a variable that its test holds below or above
// a bound. No driver can take such a test for always true.
func counts(loop *tree.Loop) (found bool) {
	if test, ok := loop.Cond.(*tree.Binary); ok && loop.Post != nil && (test.Op == tree.Lt || test.Op == tree.Gt) {
		counter, ok := test.X.(*tree.Ref)
		pass.Targets(loop.Post, func(target tree.Expr) { found = ok && tree.Root(target) == counter.Var })
	}
	return found
}

// worksFirst reports whether a loop may change a variable, or read memory, before it can end.
func worksFirst(loop *tree.Loop) bool {
	if c, ok := loop.Cond.(*tree.Const); ok {
		return c.Bits[0] != 0
	}
	return loop.Cond == nil || loop.Kind == tree.DoWhile || tree.Any(loop.Cond, pass.Fetches) ||
		pass.Changes(loop.Cond, func(*tree.Var) bool { return true })
}
