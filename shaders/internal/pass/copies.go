package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxRebuilt is the most scalars in a value that CopyColumns takes apart.
const maxRebuilt = 256

// CopyColumns copies an own matrix column by column, if some matrix of its type is stored to in part. When
// a whole copy meets another value after a branch, a driver with quirk.MatrixCopies loses such stores. It
// wants a flattened module, and leaves one.
func CopyColumns(m *tree.Module) {
	c := copier{changed: typeSet{}}
	tree.Each(m, func(a *tree.Assign) {
		for outer := tree.Parent(a.X); outer != nil; outer = tree.Parent(outer) {
			if outer.Type().Class == tree.Matrix && isOwn(outer) {
				c.changed.add(outer.Type())
			}
		}
	})
	if len(c.changed) == 0 {
		return
	}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Assign:
			if e.Op == "" {
				c.copy(&e.Y)
			}
		case *tree.Construct:
			if !e.T.IsNumeric() {
				tree.Operands(e, c.copy)
			}
		case *tree.Call:
			for i, p := range e.Func.Params {
				if p.Direction == tree.In {
					c.copy(&e.Args[i])
				}
			}
		}
		return e
	})
	tree.EachStmt(m, func(s tree.Stmt) {
		switch s.(type) {
		case *tree.Decl, *tree.Return:
			tree.Parts(s, c.copy, func(tree.Stmt) {})
		}
	})
}

type copier struct{ changed typeSet }

func (c copier) copy(e *tree.Expr) {
	if t := (*e).Type(); isOwn(*e) && cheap(*e) && t.Components() <= maxRebuilt && c.holds(t) {
		*e = c.rebuild(*e)
	}
}

func (c copier) holds(t *tree.Type) bool {
	t = t.Base()
	return t.Class == tree.Matrix && c.changed.has(t) || slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return c.holds(f.Type) })
}

// rebuild returns a constructor with the value of e.
func (c copier) rebuild(e tree.Expr) tree.Expr {
	t := e.Type()
	if !c.holds(t) {
		return e
	}
	var parts []tree.Expr
	for i := range t.Fields {
		parts = append(parts, c.rebuild(tree.NewMember(clone(e), i)))
	}
	for i := range t.Items() {
		parts = append(parts, c.rebuild(tree.NewIndex(clone(e), tree.NewInt(i))))
	}
	return tree.NewConstruct(t, parts...)
}
