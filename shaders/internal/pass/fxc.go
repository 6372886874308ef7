package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The passes in this file write statements in the forms that FXC, Direct3D's compiler,
// accepts once naga has turned them into HLSL. Each wants a flattened module, and leaves one.

// PlainSwitches makes a continue in a switch leave the switch first, and replaces a switch
// that has only one body.
func PlainSwitches(m *tree.Module) {
	var visit func(tree.Stmt)
	visit = func(s tree.Stmt) {
		tree.Parts(s, func(*tree.Expr) {}, visit)
		if block, ok := s.(*tree.Block); ok {
			var list []tree.Stmt
			for _, inner := range block.List {
				if branch, ok := inner.(*tree.Switch); ok {
					list = append(list, plainSwitch(branch)...)
				} else {
					list = append(list, inner)
				}
			}
			block.List = list
		}
	}
	for _, fn := range m.Funcs {
		visit(fn.Body)
	}
}

func plainSwitch(s *tree.Switch) []tree.Stmt {
	if !Continues(s) {
		return []tree.Stmt{withoutLoneCase(s)}
	}
	flag := newLocal("next_round", tree.ScalarOf(tree.Bool))
	var forward func(tree.Stmt)
	forward = func(s tree.Stmt) {
		if _, inner := s.(*tree.Loop); inner {
			return
		}
		tree.Parts(s, func(*tree.Expr) {}, forward)
		if block, ok := s.(*tree.Block); ok && len(block.List) > 0 {
			last := len(block.List) - 1
			if jump, ok := block.List[last].(*tree.Continue); ok {
				block.List = append(block.List[:last], tree.NewStore(tree.NewRef(flag), tree.NewBool(true)), &tree.Break{At: jump.At})
			}
		}
	}
	forward(s)
	return []tree.Stmt{&tree.Decl{Var: flag, Init: tree.NewBool(false)}, withoutLoneCase(s), tree.NewIf(tree.NewRef(flag), &tree.Continue{})}
}

// withoutLoneCase returns the only body of s, in a loop of one round if it needs one to break from.
func withoutLoneCase(s *tree.Switch) tree.Stmt {
	if len(s.Cases) > 1 {
		return s
	}
	body := s.Cases[0].Body
	if n := len(body.List); n > 0 {
		if _, last := body.List[n-1].(*tree.Break); last {
			body.List = body.List[:n-1]
		}
	}
	if !Breaks(body) {
		return body
	}
	if !Jumps(body.List) {
		body.List = append(body.List, &tree.Break{})
	}
	return &tree.Loop{Kind: tree.While, Body: body}
}

// FixedStores rewrites the stores outside buffers that FXC has no address for:
//
//	v[i] = x;    // becomes if (i == 0) v.x = x; else if (i == 1) …, as does a matrix's column
//	s.a[i] = x;  // becomes part = s.a; part[i] = x; s.a = part;
//
// It also stores a two-row matrix in a struct by columns, as naga stores a whole one to a copy.
func FixedStores(m *tree.Module) {
	wanted := func(target tree.Expr) bool {
		return (isOwn(target) || tree.Root(target).Space == tree.Shared) &&
			(indexedMember(target) != nil || varyingLane(target) != nil || isTwoRowMember(target))
	}
	replaceStoresTo(m, wanted, func(a *tree.Assign) tree.Stmt {
		var held []tree.Stmt
		indices(a.X, func(i *tree.Expr) {
			if !IsConst(*i) {
				held = append(held, Hold("index", i))
			}
		})
		value := combined(a.X, a.Op, a.Y)
		held = append(held, Hold("value", &value))
		return tree.NewBlock(append(held, fixedStore(a.X, value)...)...)
	})
}

// fixedStore returns the statements for target = value, whose indices and value cannot change.
func fixedStore(target, value tree.Expr) (list []tree.Stmt) {
	if member := indexedMember(target); member != nil {
		part := clone(member)
		list = append(list, Hold("part", &part))
		return slices.Concat(list, fixedStore(withPart(target, member, part), value), fixedStore(member, part))
	}
	if x := varyingLane(target); x != nil {
		var rest *tree.Block
		for i := x.X.Type().Items() - 1; i >= 0; i-- {
			at := tree.NewScalar(x.I.Type().Kind, uint64(i))
			branch := tree.NewIf(tree.NewBinary(tree.Eq, clone(x.I), at), fixedStore(withPart(target, x, tree.NewIndex(x.X, at)), value)...)
			branch.Else, rest = rest, tree.NewBlock(branch)
		}
		return rest.List
	}
	if !isTwoRowMember(target) {
		return []tree.Stmt{tree.NewStore(clone(target), clone(value))}
	}
	for i := range target.Type().Cols {
		list = append(list, tree.NewStore(tree.NewIndex(clone(target), tree.NewInt(i)), tree.NewIndex(clone(value), tree.NewInt(i))))
	}
	return list
}

// indexedMember returns the outermost array in an own struct from which target is reached by a varying index, or nil.
func indexedMember(target tree.Expr) (found tree.Expr) {
	varies := false
	for e := target; e != nil && isOwn(target); e = tree.Parent(e) {
		switch e := e.(type) {
		case *tree.Index:
			varies = varies || !IsConst(e.I) && e.X.Type().Class == tree.Array
		case *tree.Member:
			if varies && e.T.Class == tree.Array {
				found = e
			}
		}
	}
	return found
}

// varyingLane returns a varying index into a vector or a matrix on the way to target, or nil.
func varyingLane(target tree.Expr) *tree.Index {
	for e := target; e != nil; e = tree.Parent(e) {
		if x, ok := e.(*tree.Index); ok && !IsConst(x.I) && x.X.Type().Class != tree.Array {
			return x
		}
	}
	return nil
}

func isTwoRowMember(target tree.Expr) bool {
	member, ok := target.(*tree.Member)
	return ok && member.T.Class == tree.Matrix && member.T.Rows == 2 && isOwn(target)
}

// withPart returns the path e with another expression in place of old, which it goes through.
func withPart(e, old, replacement tree.Expr) tree.Expr {
	if e == old {
		return replacement
	}
	outer := withPart(tree.Parent(e), old, replacement)
	switch e := e.(type) {
	case *tree.Member:
		return tree.NewMember(outer, e.Field)
	case *tree.Index:
		return tree.NewIndex(outer, e.I)
	}
	return tree.NewSwizzle(outer, e.(*tree.Swizzle).Lanes...)
}
