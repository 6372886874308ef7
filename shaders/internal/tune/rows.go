package tune

import "github.com/tandem-gpu/tandem/shaders/tree"

// inRows declares a shared array as rows of so many items, a power of two, if it is only ever indexed.
//
// wgpu clamps every index that is no constant, and the driver keeps that, so each load would take its own
// arithmetic and none could be joined. In joined rounds the index within a row is a constant, and they share the row's clamp.
func inRows(m *tree.Module, v *tree.Var, width int) {
	whole := 0
	tree.Each(m, func(e tree.Expr) {
		if ref, ok := e.(*tree.Ref); ok && ref.Var == v {
			whole++
		} else if x, ok := e.(*tree.Index); ok && sharedList(x) == v {
			whole--
		}
	})
	if whole > 0 || v.Init != nil || v.Type.Len%width != 0 || v.Type.Len == width {
		return
	}
	rows := tree.ArrayOf(tree.ArrayOf(v.Type.Elem, width), v.Type.Len/width)
	tree.Each(m, func(x *tree.Index) {
		if sharedList(x) == v {
			i := tree.NewConvert(tree.Uint, x.I)
			x.X = tree.NewIndex(&tree.Ref{Node: tree.Node{At: x.X.Pos(), T: rows}, Var: v}, tree.NewBinary(tree.Div, i, tree.NewUint(width)))
			x.I = tree.NewBinary(tree.Rem, new(tree.Cloner).Expr(i), tree.NewUint(width))
		}
	})
	v.Type = rows
}

// sharedList returns the shared array of scalars or vectors that x indexes, or nil.
func sharedList(x *tree.Index) *tree.Var {
	if ref, ok := x.X.(*tree.Ref); ok && ref.Var.Space == tree.Shared && ref.T.Class == tree.Array && x.T.Class <= tree.Vector {
		return ref.Var
	}
	return nil
}

// followers returns the shared arrays that a loop indexes by its counter and constants alone.
func followers(loop *tree.Loop, counter *tree.Var) (arrays []*tree.Var) {
	tree.Each(loop.Body, func(x *tree.Index) {
		has := func(own bool) bool {
			return tree.Any(x.I, func(ref *tree.Ref) bool { return (ref.Var == counter) == own })
		}
		if v := sharedList(x); v != nil && has(true) && !has(false) {
			arrays = append(arrays, v)
		}
	})
	return arrays
}
