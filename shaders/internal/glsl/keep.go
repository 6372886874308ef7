package glsl

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// KeepLoads pins each load from a known place in memory that other invocations write. A driver with
// quirk.MovedLoads takes such a place for a variable of the invocation's own, and repeats the load
// wherever its value is used, past any barrier, fence or atomic. In
//
//	float top = t[0]; barrier(); t[lane] = sum(top);
//
// a slow invocation then sums with what a fast one has stored. The value goes through a
// function that may seem to change it. The stage at fault leaves that be, and a later one folds it.
func (l *Lowering) KeepLoads() {
	if !tree.Any(l.m, func(b *tree.Builtin) bool { return b.IsBarrier() || b.IsFence() || b.IsAtomic() || b.IsSubgroup() }) {
		return
	}
	written := map[*tree.Var]bool{}
	storedPlaces(l.m, func(place tree.Expr) {
		if v := tree.Root(place); v != nil && (v.Space == tree.Shared || v.Space.IsBlock()) {
			written[v] = true
		}
	})
	foldable := pass.Foldable(l.m)
	var visit, inPlace func(*tree.Expr)
	inPlace = func(e *tree.Expr) {
		for place := *e; place != nil; place = tree.Parent(place) {
			if x, ok := place.(*tree.Index); ok {
				visit(&x.I)
			}
		}
	}
	visit = func(e *tree.Expr) {
		if written[tree.Root(*e)] {
			known := isKnownPlace(*e, foldable)
			if inPlace(e); known {
				*e = l.kept(*e)
			}
			return
		}
		tree.Operands(*e, func(operand *tree.Expr) {
			if isLoaded(*e, *operand) {
				visit(operand)
			} else {
				inPlace(operand)
			}
		})
	}
	l.eachFunc(func(fn *tree.Func) { tree.Roots(fn.Body, visit) })
}

// isLoaded reports whether e takes the value of an operand, and not its place.
func isLoaded(e, operand tree.Expr) bool {
	_, measured := e.(*tree.Length)
	loaded := !measured
	targets(e, func(place tree.Expr) { loaded = loaded && place != operand })
	return loaded
}

func isKnownPlace(place tree.Expr, foldable func(tree.Expr) bool) bool {
	for ; place != nil; place = tree.Parent(place) {
		if x, ok := place.(*tree.Index); ok && !foldable(x.I) {
			return false
		}
	}
	return true
}

type keptType struct{ t *tree.Type }

// kept takes a struct apart, as the driver refuses one of a coherent block as an argument.
func (b *builder) kept(load tree.Expr) tree.Expr {
	t := load.Type()
	if t.Class == tree.AtomicCounter {
		t = tree.ScalarOf(tree.Uint)
	}
	if t.Base().Class == tree.Struct {
		var parts []tree.Expr
		for i := range t.Fields {
			parts = append(parts, b.kept(tree.NewMember(clone(load), i)))
		}
		for i := range t.Len {
			parts = append(parts, b.kept(tree.NewIndex(clone(load), tree.NewInt(i))))
		}
		return tree.NewConstruct(t, parts...)
	}
	return b.helper(keptType{t}, "kept", t, "value", []tree.Expr{load}, func(p []tree.Expr) []tree.Stmt {
		never := tree.NewBinary(tree.Ne, pass.LateZero(b.m), tree.NewUint(0))
		return []tree.Stmt{tree.NewIf(never, tree.NewStore(p[0], tree.NewZero(t))), &tree.Return{X: clone(p[0])}}
	})
}
