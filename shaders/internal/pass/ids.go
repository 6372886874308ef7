package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// warp is the most invocations that NVIDIA's GPUs run as one.
const warp = 32

// HideIDs keeps the range of the local ids from the driver, in a group of one warp that has
// barriers. NVIDIA's compiler (580) drops those barriers, and counts on the warp to join up after
// each branch. If it learns late that a test such as lane / 32u == 0u never parts the warp, it
// drops the join that the branches under that test relied on too.
func HideIDs(m *tree.Module) {
	if m.LocalSize[0]*m.LocalSize[1]*m.LocalSize[2] > warp || !Calls(m, (*tree.Builtin).IsBarrier) {
		return
	}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if ref, ok := e.(*tree.Ref); ok && (ref.Var.Input == tree.LocalInvocationID || ref.Var.Input == tree.LocalInvocationIndex) {
			layers := tree.NewSwizzle(tree.NewRef(m.Input(tree.NumWorkGroups)), 2)
			return tree.NewBinary(tree.Add, e, tree.NewBinary(tree.Shr, layers, tree.NewUint(31)))
		}
		return e
	})
}

// Calls reports whether m calls a built-in function that matches.
func Calls(m *tree.Module, match func(*tree.Builtin) bool) (found bool) {
	m.Roots(func(root *tree.Expr) {
		tree.Inspect(*root, func(e tree.Expr) bool {
			b, ok := e.(*tree.Builtin)
			found = found || ok && match(b)
			return !found
		})
	})
	return found
}
