package glsl

import "github.com/tandem-gpu/tandem/shaders/tree"

// ZeroShared makes the group clear, together and before anything else, the
// shared variables that the author initialised with {}. OpenGL has no such form.
func ZeroShared(m *tree.Module) {
	var start []tree.Stmt
	unsigned := tree.ScalarOf(tree.Uint)
	for _, v := range m.Globals {
		if v.Space != tree.Shared || v.Init == nil {
			continue
		}
		v.Init = nil
		i := &tree.Var{Name: "i", Type: unsigned}
		target, items := tree.Expr(tree.NewRef(v)), 1
		if v.Type.Class == tree.Array {
			target, items = tree.NewIndex(target, tree.NewRef(i)), v.Type.Len
		}
		lane := tree.NewRef(m.Input(tree.LocalInvocationIndex))
		start = append(start, countUp(i, lane, items, m.LocalSize[0]*m.LocalSize[1]*m.LocalSize[2], tree.NewStore(target, tree.NewZero(target.Type()))))
	}
	if start != nil {
		start = append(start, &tree.Eval{X: tree.NewBuiltin(tree.FnBarrier, tree.VoidType)})
		m.Entry.Body.List = append(start, m.Entry.Body.List...)
	}
}

// countUp returns a for loop over the uint i.
func countUp(i *tree.Var, from tree.Expr, below, step int, body tree.Stmt) tree.Stmt {
	return &tree.Loop{
		Init: []tree.Stmt{&tree.Decl{Var: i, Init: from}},
		Cond: tree.NewBinary(tree.Lt, tree.NewRef(i), tree.NewUint(below)),
		Post: &tree.Assign{Node: tree.Node{T: i.Type}, Op: tree.Add, X: tree.NewRef(i), Y: tree.NewUint(step)},
		Body: tree.NewBlock(body),
	}
}
