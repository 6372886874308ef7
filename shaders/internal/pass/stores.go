package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Drivers with quirk.ComponentStores and quirk.NestedStores keep an invocation's own arrays and matrices
// in memory if an index varies, and get some stores to them wrong. The passes in this file write those in
// forms that they get right. Each wants a flattened module, and leaves one.

// WholeVectors turns a store to one component of a vector into a store of the vector,
// where that is in an own array or matrix of a type that has a varying index somewhere.
// OpenGL puts m[i].x = v in the wrong place, and may join two such stores into one to a
// wild address, which loses the context. Vulkan moves a[0].y = 1 into a's initialiser.
func WholeVectors(m *tree.Module) {
	indexed := typeSet{}
	tree.Each(m, func(x *tree.Index) {
		if !IsConst(x.I) && x.X.Type().Class != tree.Vector && isOwn(x) {
			indexed.add(x.X.Type())
		}
	})
	isComponent := func(target tree.Expr) bool {
		vector := tree.Parent(target)
		if vector == nil || vector.Type().Class != tree.Vector || target.Type().Class != tree.Scalar {
			return false
		}
		for outer := tree.Parent(vector); outer != nil; outer = tree.Parent(outer) {
			if indexed.has(outer.Type()) {
				return true
			}
		}
		return false
	}
	replaceStores(m, isComponent, func(a *tree.Assign) tree.Stmt {
		vector := tree.Parent(a.X)
		t := vector.Type()
		value := tree.NewConstruct(t, combined(a.X, a.Op, a.Y))
		return tree.NewStore(vector, tree.NewBuiltin(tree.FnMix, t, clone(vector), value, laneMask(a.X, t.Rows)))
	})
}

// laneMask returns the bools that are true for the component that e picks.
func laneMask(e tree.Expr, size int) tree.Expr {
	mask := tree.NewZero(tree.VectorOf(tree.Bool, size))
	switch e := e.(type) {
	case *tree.Swizzle:
		mask.Bits[e.Lanes[0]] = 1
	case *tree.Index:
		lanes := tree.NewZero(tree.VectorOf(e.I.Type().Kind, size))
		for i := range lanes.Bits {
			lanes.Bits[i] = uint64(i)
		}
		return tree.NewBuiltin(tree.FnEqual, mask.T, tree.NewConstruct(lanes.T, e.I), lanes)
	}
	return mask
}

// GuardStores puts a store at a varying index under a test that the index is in range,
// if the array holds, or is in, a struct or another array. Without a branch between
// them, OpenGL gives a load after such a store the value of the same load before it.
// The test goes when the driver unrolls a loop over the index.
func GuardStores(m *tree.Module) {
	replaceStores(m, func(target tree.Expr) bool { return nestedIndex(target) != nil }, func(a *tree.Assign) tree.Stmt {
		x := nestedIndex(a.X)
		return tree.NewIf(tree.NewBinary(tree.Lt, tree.NewConvert(tree.Uint, clone(x.I)), tree.NewUint(x.X.Type().Len)), &tree.Eval{X: a})
	})
}

// nestedIndex returns a varying index into such an array on the way to target, or nil.
func nestedIndex(target tree.Expr) *tree.Index {
	if t := tree.Root(target).Type; t.Class != tree.Struct && (t.Class != tree.Array || t.Elem.IsNumeric()) {
		return nil
	}
	for e := target; e != nil; e = tree.Parent(e) {
		if x, ok := e.(*tree.Index); ok && !IsConst(x.I) && x.X.Type().Class == tree.Array {
			return x
		}
	}
	return nil
}

// replaceStores replaces each store to an own variable whose target is wanted. What
// replace is given has no call for a value, as one may change the target or its indices.
func replaceStores(m *tree.Module, wanted func(target tree.Expr) bool, replace func(*tree.Assign) tree.Stmt) {
	replaceStoresTo(m, func(target tree.Expr) bool { return isOwn(target) && wanted(target) }, replace)
}

// replaceStoresTo is replaceStores for any variable.
func replaceStoresTo(m *tree.Module, wanted func(target tree.Expr) bool, replace func(*tree.Assign) tree.Stmt) {
	matches := func(s tree.Stmt) bool {
		a := StoreOf(s)
		return a != nil && wanted(a.X)
	}
	var places []*tree.Stmt
	gather := func(list []tree.Stmt) {
		for i, s := range list {
			if matches(s) {
				places = append(places, &list[i])
			}
		}
	}
	tree.EachStmt(m, func(s tree.Stmt) {
		switch s := s.(type) {
		case *tree.Block:
			gather(s.List)
		case *tree.Loop:
			if slices.ContainsFunc(Unchain(s.Post), matches) {
				MovePost(s)
			}
			gather(s.Init)
		}
	})
	for _, place := range places {
		store := StoreOf(*place)
		if held := holdCall(store); held != nil {
			*place = tree.NewBlock(append(held, replace(store))...)
		} else {
			*place = replace(store)
		}
	}
}

// StoreOf returns the assignment that s is, or nil.
func StoreOf(s tree.Stmt) *tree.Assign {
	if eval, ok := s.(*tree.Eval); ok {
		a, _ := eval.X.(*tree.Assign)
		return a
	}
	return nil
}

// holdCall moves the indices and the value of a store into declarations, if the value is a call.
func holdCall(store *tree.Assign) (held []tree.Stmt) {
	hold := func(name string, e *tree.Expr) {
		if !IsConst(*e) {
			held = append(held, Hold(name, e))
		}
	}
	if isCall(store.Y) {
		indices(store.X, func(i *tree.Expr) { hold("index", i) })
		hold("value", &store.Y)
	}
	return held
}

func isCall(e tree.Expr) bool {
	switch e.(type) {
	case *tree.Call, *tree.Builtin:
		return true
	}
	return false
}

// isOwn reports whether e is part of a variable that no other invocation sees.
func isOwn(e tree.Expr) bool {
	v := tree.Root(e)
	return v != nil && (isLocal(v) || v.Space == tree.Private)
}

// typeSet holds types by name. These passes go by type and not by variable, as a
// driver sees through copies and calls.
type typeSet map[string]bool

func (s typeSet) add(t *tree.Type)      { s[t.String()] = true }
func (s typeSet) has(t *tree.Type) bool { return len(s) > 0 && s[t.String()] }
