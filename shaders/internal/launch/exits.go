package launch

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// AddExits gives each loop that does work before its test a second way out, at its top, which is never
// taken. Devices with quirk.LateLanes run all lanes until the last has left, and keep a lane's value only
// where two paths meet: without this, do { v++; } while (++i < n) gives one round too many to the lanes
// that leave first. A loop that may be endless gets one too: a driver that proves it so drops all that
// follows, the guard included. Each loop has a test of its own, as the driver knows that an outer loop's
// has failed, and would drop the same one inside.
func (r *Rewriter) AddExits() {
	never := math.MaxInt32
	tree.EachStmt(r.m, func(loop *tree.Loop) {
		if loop.Post != nil && !isPlainStep(loop.Post) {
			pass.MovePost(loop) // Vulkan's driver would move it to the top, above the new way out
		}
		if !worksFirst(loop) && counts(loop) {
			return
		}
		never--
		top := []tree.Stmt{tree.NewIf(tree.NewBinary(tree.Eq, r.input(inRounds), tree.NewUint(never)), &tree.Break{})}
		if loop.Kind != tree.DoWhile && loop.Cond != nil {
			top, loop.Cond = append(top, tree.NewIf(pass.Negate(loop.Cond), &tree.Break{})), nil
		}
		loop.Body.List = append(top, loop.Body.List...)
	})
}

// isPlainStep reports whether all that e does is to change one scalar variable, by arithmetic on others.
func isPlainStep(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.IncDec:
		return isScalarVariable(e.X)
	case *tree.Assign:
		return isScalarVariable(e.X) && !tree.Any(e.Y, pass.Fetches) && !pass.Changes(e.Y, func(*tree.Var) bool { return true })
	}
	return false
}

func isScalarVariable(e tree.Expr) bool {
	_, whole := e.(*tree.Ref)
	return whole && e.Type().Class == tree.Scalar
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
