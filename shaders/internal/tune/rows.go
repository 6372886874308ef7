package tune

import "github.com/tandem-gpu/tandem/shaders/tree"

// rowLength is that of the rows into which rows cuts an array.
const rowLength = mostJoined

// rows declares some shared arrays as arrays of rows, and has the places in them that joined rounds use.
//
// wgpu clamps every index that is no constant, and the driver keeps that, so each load would take its own
// arithmetic and none could be joined. In joined rounds the index within a row is a constant, and they share the row's clamp.
type rows struct {
	whole  map[*tree.Var]int // the uses of each array other than to index it
	cut    map[*tree.Var]bool
	places map[*tree.Index][2]tree.Expr
}

func rowsOf(m *tree.Module) *rows {
	r := &rows{map[*tree.Var]int{}, map[*tree.Var]bool{}, map[*tree.Index][2]tree.Expr{}}
	tree.Each(m, func(e tree.Expr) {
		if ref, ok := e.(*tree.Ref); ok {
			r.whole[ref.Var]++
		} else if x, ok := e.(*tree.Index); ok {
			r.whole[sharedList(x)]--
		}
	})
	return r
}

// sharedList returns the shared array of scalars or vectors that x indexes, or nil.
func sharedList(x *tree.Index) *tree.Var {
	if ref, ok := x.X.(*tree.Ref); ok && ref.Var.Space == tree.Shared && ref.T.Class == tree.Array && x.T.Class <= tree.Vector {
		return ref.Var
	}
	return nil
}

// place finds the row and column of each index in one of the rounds of a join, which has its own counter.
// That is at + span * turn, in each of so many turns. It reports whether it found them for all of shared memory.
func (r *rows) place(round tree.Stmt, counter *tree.Var, at, span, turns int, turn tree.Expr) (all bool) {
	all = true
	tree.Each(round, func(x *tree.Index) {
		v := sharedList(x)
		if root := tree.Root(x); v == nil || r.whole[v] > 0 || v.Init != nil || v.Type.Len%rowLength != 0 {
			all = all && (root == nil || root.Space != tree.Shared)
			return
		}
		var first, stride int
		for i := range turns {
			c := values{counter: {tree.NewScalar(counter.Type.Kind, uint64(at+span*i))}}.of(x.I)
			if c == nil || c.Bits[0] >= uint64(v.Type.Len) {
				all = false
				return
			}
			index := int(c.Bits[0])
			switch i {
			case 0:
				first = index
			case 1:
				stride = index - first
			}
			if index != first+stride*i || stride < 0 || stride%rowLength != 0 {
				all = false
				return
			}
		}
		row := tree.NewBinary(tree.Mul, new(tree.Cloner).Expr(turn), tree.NewUint(stride/rowLength))
		r.cut[v], r.places[x] = true, [2]tree.Expr{tree.NewBinary(tree.Add, row, tree.NewUint(first/rowLength)), tree.NewUint(first % rowLength)}
	})
	return all
}

// declare cuts the arrays that have places.
func (r *rows) declare(m *tree.Module) {
	typeOf := func(v *tree.Var) *tree.Type {
		return tree.ArrayOf(tree.ArrayOf(v.Type.Elem, rowLength), v.Type.Len/rowLength)
	}
	tree.Each(m, func(x *tree.Index) {
		v := sharedList(x)
		if !r.cut[v] {
			return
		}
		place, known := r.places[x]
		if i := tree.NewConvert(tree.Uint, x.I); !known {
			place = [2]tree.Expr{tree.NewBinary(tree.Div, i, tree.NewUint(rowLength)), tree.NewBinary(tree.Rem, new(tree.Cloner).Expr(i), tree.NewUint(rowLength))}
		}
		x.X, x.I = tree.NewIndex(&tree.Ref{Node: tree.Node{At: x.X.Pos(), T: typeOf(v)}, Var: v}, place[0]), place[1]
	})
	for v := range r.cut {
		v.Type = typeOf(v)
	}
}
