package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// HideComponents stores to a component of an own vector at an index that seems to vary, in a shader that
// keeps an own array in memory and stores to it. A driver with quirk.DroppedBranches leaves out, without a
// word, the whole of a branch such as
//
//	v.x ^= a[i].x; a[1] = v.zx; a[2] = v.yz;
//
// HideComponents wants a flattened module, and leaves one.
func HideComponents(m *tree.Module) {
	indexed, stored := typeSet{}, false
	var stores []*tree.Assign
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if x, ok := e.(*tree.Index); ok && !IsConst(x.I) && x.X.Type().Class != tree.Vector && isOwn(x) {
			indexed.add(tree.Root(x).Type)
		}
		if a, ok := e.(*tree.Assign); ok && isOwn(a.X) {
			stores = append(stores, a)
		}
		return e
	})
	for _, a := range stores {
		stored = stored || indexed.has(tree.Root(a.X).Type)
	}
	for _, a := range stores {
		vector, v := tree.Parent(a.X), tree.Root(a.X)
		if !stored || vector == nil || vector.Type().Class != tree.Vector || v.Added || isItem(vector) {
			continue
		}
		var lane tree.Expr
		switch x := a.X.(type) {
		case *tree.Swizzle:
			lane = tree.NewUint(x.Lanes[0])
		case *tree.Index:
			lane = tree.NewConvert(tree.Uint, x.I)
		}
		a.X = tree.NewIndex(vector, tree.NewBinary(tree.Add, lane, LateZero(m)))
	}
}

// isItem reports whether e is part of an array or matrix, where WholeVectors knows better.
func isItem(e tree.Expr) bool {
	for ; e != nil; e = tree.Parent(e) {
		if _, ok := e.(*tree.Index); ok {
			return true
		}
	}
	return false
}

// LateZero returns a zero that the first stage of NVIDIA's compiler does not fold, and a later one does.
func LateZero(m *tree.Module) tree.Expr {
	return tree.NewBinary(tree.Rem, tree.NewRef(m.Input(tree.LocalInvocationIndex)), tree.NewUint(1))
}
