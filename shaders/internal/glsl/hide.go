package glsl

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HideConstants adds a zero to each index that a driver could work out, into an array of run-time length.
// One with quirk.RepeatedLoads sizes such an array by its constant indices: it refuses one that it works
// out later, and runs out of memory on a large one. It also repeats a load from a known place wherever its
// value is used, so that top = heap[0]; heap[i] = x; can change top. A small literal index stays, unless
// the array is stored to at a varying one.
func HideConstants(m *tree.Module) {
	stored := map[*tree.Var]bool{}
	storedPlaces(m, func(place tree.Expr) {
		for ; place != nil; place = tree.Parent(place) {
			if x, ok := place.(*tree.Index); ok && isOpenArray(x.X) && !pass.IsConst(x.I) {
				stored[tree.Root(x)] = true
			}
		}
	})
	harmless := func(x *tree.Index) bool {
		c, ok := x.I.(*tree.Const)
		return ok && c.Bits[0] < 1024 && !stored[tree.Root(x)]
	}
	foldable := pass.Foldable(m)
	tree.Replace(m, func(x *tree.Index) tree.Expr {
		if isOpenArray(x.X) && !harmless(x) && foldable(x.I) {
			x.I = tree.NewBinary(tree.Add, tree.NewConvert(tree.Uint, x.I), pass.LateZero(m))
		}
		return x
	})
}

func isOpenArray(e tree.Expr) bool { return e.Type().Class == tree.Array && e.Type().Len == 0 }

// storedPlaces calls f with each place that m may change.
func storedPlaces(m *tree.Module, f func(tree.Expr)) {
	tree.Each(m, func(e tree.Expr) { targets(e, f) })
}

// targets is pass.Targets with the memory of an atomic function.
func targets(e tree.Expr, f func(tree.Expr)) {
	if b, ok := e.(*tree.Builtin); ok && b.IsAtomic() {
		f(b.Args[0])
	}
	pass.Targets(e, f)
}
