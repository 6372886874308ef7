package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

const (
	// maxWhole is the most scalars in an array that is read from or written to memory
	// as one value. Drivers write such a copy out, in a time that grows with its square.
	maxWhole = 128
	// maxOwn takes its place for a copy to or from an invocation's own value, which a
	// loop would drive out of the registers.
	maxOwn = 1024
	// A round moves up to roundScalars, as quirk.LoopBudget leaves few rounds, but a loop keeps minRounds, as
	// such a driver writes a shorter one out again.
	roundScalars, minRounds = 8, 33
)

// LoopCopies turns each copy or comparison of a large array in a block or in shared
// memory into a loop. It wants a flattened module, and leaves one.
func LoopCopies(m *tree.Module) {
	tree.EachStmt(m, func(b *tree.Block) {
		if slices.ContainsFunc(b.List, MovesBulk) {
			var f flattener
			for _, s := range b.List {
				f.bulkStatement(s)
			}
			b.List = f.out
		}
	})
}

// MovesBulk reports whether the statement's own expressions use a large array in memory as a whole.
func MovesBulk(s tree.Stmt) (found bool) {
	var visit func(*tree.Expr)
	visit = func(e *tree.Expr) {
		found = found || isBulk(*e)
		inputs(*e, visit)
	}
	tree.Parts(s, visit, func(tree.Stmt) {})
	return found
}

// inputs calls f with each operand of e that is used whole, and not selected from.
func inputs(e tree.Expr, f func(*tree.Expr)) {
	origin := Origin(e)
	if origin != e {
		indices(e, f)
	}
	if _, measured := origin.(*tree.Length); !measured {
		tree.Operands(origin, f)
	}
}

func isBulk(e tree.Expr) bool {
	if e.Type().IsNumeric() {
		return false
	}
	v := tree.Root(e)
	return v != nil && (v.Space.IsBlock() || v.Space == tree.Shared) && holdsBulk(e.Type())
}

// IsLargeOwn reports whether v is an invocation's own, and so large that Clear takes a loop.
func IsLargeOwn(v *tree.Var) bool {
	return !v.Type.IsNumeric() && (isLocal(v) || v.Space == tree.Private) && holdsBulk(v.Type)
}

func isHuge(e tree.Expr) bool { return isBulk(e) && e.Type().Components() > maxOwn }

// wantLoop reports whether x and y are copied or compared by a loop.
func wantLoop(x, y tree.Expr) bool { return isBulk(x) && isBulk(y) || isHuge(x) || isHuge(y) }

func holdsBulk(t *tree.Type) bool {
	return t.Components() > maxWhole && (t.Class == tree.Array || slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return holdsBulk(f.Type) }))
}

func (f *flattener) bulkStatement(s tree.Stmt) {
	if d, ok := s.(*tree.Decl); ok && d.Init != nil && isHuge(d.Init) {
		f.load(d.Var, d.Init)
	} else if a := StoreOf(s); a != nil && wantLoop(a.X, a.Y) {
		f.pairs(f.fixed(a.X), f.fixed(a.Y), storePart)
	} else {
		if _, repeats := s.(*tree.Loop); !repeats {
			tree.Parts(s, f.bulkValue, func(tree.Stmt) {})
		}
		f.emit(s)
	}
}

// bulkValue moves the bulk in *e to statements before it.
func (f *flattener) bulkValue(e *tree.Expr) {
	if b, ok := (*e).(*tree.Binary); ok && wantLoop(b.X, b.Y) {
		holds := newLocal("holds", b.T)
		f.emit(&tree.Decl{Var: holds, Init: tree.NewBool(b.Op == tree.Eq)})
		f.pairs(f.fixed(b.X), f.fixed(b.Y), func(x, y tree.Expr) tree.Stmt {
			return tree.NewIf(tree.NewBinary(tree.Ne, x, y), tree.NewStore(tree.NewRef(holds), tree.NewBool(b.Op != tree.Eq)))
		})
		*e = tree.NewRef(holds)
	} else if isHuge(*e) {
		v := newLocal("copy", (*e).Type())
		f.load(v, *e)
		*e = tree.NewRef(v)
	} else {
		inputs(*e, f.bulkValue)
	}
}

func (f *flattener) load(v *tree.Var, from tree.Expr) {
	from, v.Immutable = f.fixed(from), false
	f.emit(&tree.Decl{Var: v})
	f.pairs(tree.NewRef(v), from, storePart)
}

// Clear returns the statements that store zero in a place, by loops if it is large.
func Clear(place tree.Expr) []tree.Stmt {
	var f flattener
	f.pairs(place, place, func(x, _ tree.Expr) tree.Stmt { return tree.NewStore(x, tree.NewZero(x.Type())) })
	return f.out
}

func storePart(x, y tree.Expr) tree.Stmt { return tree.NewStore(x, y) }

// fixed returns e as a constant or a place whose indices no store changes.
func (f *flattener) fixed(e tree.Expr) tree.Expr {
	if inputs(e, f.bulkValue); tree.Root(e) == nil {
		return f.spill(e, "value")
	}
	indices(e, func(i *tree.Expr) { *i = f.spill(*i, "at") })
	return e
}

// pairs emits what each makes of the small parts of x and y, which have one type.
func (f *flattener) pairs(x, y tree.Expr, each func(x, y tree.Expr) tree.Stmt) {
	t := x.Type()
	if !holdsBulk(t) {
		f.emit(each(x, y))
		return
	}
	for i := range t.Fields {
		f.pairs(tree.NewMember(clone(x), i), tree.NewMember(clone(y), i), each)
	}
	if t.Class != tree.Array {
		return
	}
	item := func(i tree.Expr) { f.pairs(tree.NewIndex(clone(x), i), tree.NewIndex(clone(y), clone(i)), each) }
	i, step := newLocal("i", tree.ScalarOf(tree.Int)), max(min(roundScalars/t.Elem.Components(), t.Len/minRounds), 1)
	end := t.Len - t.Len%step
	body := f.capture(func() {
		item(tree.NewRef(i))
		for n := 1; n < step; n++ {
			item(tree.NewBinary(tree.Add, tree.NewRef(i), tree.NewInt(n)))
		}
	})
	f.emit(&tree.Loop{
		At: x.Pos(), Init: []tree.Stmt{&tree.Decl{Var: i, Init: tree.NewInt(0)}}, Cond: tree.NewBinary(tree.Lt, tree.NewRef(i), tree.NewInt(end)),
		Post: &tree.Assign{Node: tree.Node{T: i.Type}, Op: tree.Add, X: tree.NewRef(i), Y: tree.NewInt(step)}, Body: tree.NewBlock(body...),
	})
	for n := end; n < t.Len; n++ {
		item(tree.NewInt(n))
	}
}
