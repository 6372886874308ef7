// Package pass holds the rewrites that bring a checked tree closer to what a
// target can say. Each changes a clone of the module in place and leaves a tree
// that means the same; package pipeline chooses which to run.
package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// DropDebug removes the calls of debugPrintfEXT and assert, and keeps the side
// effects of their arguments.
func DropDebug(m *tree.Module) {
	effects := summarize(m)
	tree.Replace(m, func(b *tree.Builtin) tree.Expr {
		if b.Fn.Class() != tree.ClassDebug {
			return b
		}
		var rest tree.Expr = tree.NewZero(tree.VoidType)
		for _, arg := range slices.Backward(b.Args) {
			if effects.within(arg) {
				rest = &tree.Comma{Node: b.Node, X: arg, Y: rest}
			}
		}
		return rest
	})
}

// MoveInitializers turns the initialisers of globals into the first statements
// of the entry, except for constants that keep accepts.
func MoveInitializers(m *tree.Module, keep func(*tree.Const) bool) {
	var stores []tree.Stmt
	for _, v := range m.Globals {
		if v.Space != tree.Private || v.Init == nil {
			continue
		}
		if c, ok := v.Init.(*tree.Const); !ok || !keep(c) {
			stores = append(stores, tree.NewStore(tree.NewRef(v), v.Init))
			v.Init = nil
		}
	}
	m.Entry.Body.List = append(stores, m.Entry.Body.List...)
}

// Negate returns the opposite of a condition.
func Negate(cond tree.Expr) tree.Expr {
	switch e := cond.(type) {
	case *tree.Const:
		return tree.NewBool(e.Bits[0] == 0)
	case *tree.Unary:
		return e.X
	case *tree.Binary:
		// With floats the opposite comparison would differ for a NaN.
		if op, ok := opposites[e.Op]; ok && e.X.Type().Kind.IsInteger() {
			return tree.NewBinary(op, e.X, e.Y)
		}
	}
	return tree.NewUnary(tree.Not, cond)
}

var opposites = map[tree.Op]tree.Op{
	tree.Eq: tree.Ne, tree.Ne: tree.Eq, tree.Lt: tree.Ge, tree.Ge: tree.Lt, tree.Gt: tree.Le, tree.Le: tree.Gt,
}

// Origin returns the expression that e is, or selects a part of.
func Origin(e tree.Expr) tree.Expr {
	for tree.Parent(e) != nil {
		e = tree.Parent(e)
	}
	return e
}

// Holds reports whether match is true of l, or of any type within it.
func Holds(l *layout.Type, match func(*layout.Type) bool) bool {
	seen := map[*layout.Type]bool{} // a struct may be nested many times over
	var visit func(*layout.Type) bool
	visit = func(l *layout.Type) bool {
		if l == nil || seen[l] {
			return false
		}
		seen[l] = true
		return match(l) || visit(l.Element) || slices.ContainsFunc(l.Members, func(m layout.Member) bool { return visit(m.Type) })
	}
	return visit(l)
}

// IsCoherent reports whether a block or an image, or any member of it, is coherent or volatile.
func IsCoherent(v *tree.Var) bool {
	const shared = tree.Coherent | tree.Volatile
	return v.Memory&shared != 0 || slices.ContainsFunc(v.Type.Fields, func(f tree.Field) bool { return f.Memory&shared != 0 })
}

// IsConst reports whether e is a constant.
func IsConst(e tree.Expr) bool {
	_, ok := e.(*tree.Const)
	return ok
}

// indices calls f with the address of each index in a path or a handle.
func indices(e tree.Expr, f func(*tree.Expr)) {
	switch e := e.(type) {
	case *tree.Index:
		indices(e.X, f)
		f(&e.I)
	case *tree.Member, *tree.Swizzle:
		indices(tree.Parent(e), f)
	case *tree.Construct:
		if e.T.IsOpaque() {
			indices(e.Args[0], f)
			indices(e.Args[1], f)
		}
	}
}

func isHandle(t *tree.Type) bool { return t.Base().IsOpaque() }

// inPlace reports whether an operand of e names a thing rather than gives a value.
func inPlace(e tree.Expr, operand *tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Assign:
		return operand == &e.X
	case *tree.Length:
		return true
	case *tree.Builtin:
		if operand == &e.Args[0] && (e.IsAtomic() || tree.MatrixPointer(e) != nil || e.Fn == tree.FnWorkgroupUniformLoad) {
			return true
		}
	}
	return isHandle((*operand).Type())
}

func clone(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }

func newLocal(name string, t *tree.Type) *tree.Var {
	return &tree.Var{Name: name, Type: t, Space: tree.Local, Binding: -1, Added: true}
}

func newParam(name string, t *tree.Type) *tree.Var {
	return &tree.Var{Name: name, Type: t, Space: tree.Param, Binding: -1, Added: true}
}

// DropUncalled removes the functions that the entry no longer reaches.
func DropUncalled(m *tree.Module) {
	called := map[*tree.Func]bool{m.Entry: true}
	for _, fn := range slices.Backward(m.Funcs) {
		if called[fn] {
			tree.Each(fn.Body, func(call *tree.Call) { called[call.Func] = true })
		}
	}
	m.Funcs = slices.DeleteFunc(m.Funcs, func(fn *tree.Func) bool { return !called[fn] })
}
