package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HideConstants adds a zero to each index that a driver could work out, into an array of
// run-time length that is stored to at a varying index. NVIDIA's (580) repeats a load from
// a known place in one wherever its value is used, so that top = heap[0]; heap[i] = x; can
// change top. The stage that does so does not fold the zero, and a later one does.
func HideConstants(m *tree.Module) {
	stored := map[*tree.Var]bool{}
	note := func(target tree.Expr) {
		for ; target != nil; target = tree.Parent(target) {
			if x, ok := target.(*tree.Index); ok && isOpenArray(x.X) && !pass.IsConst(x.I) {
				stored[tree.Root(x)] = true
			}
		}
	}
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if b, ok := e.(*tree.Builtin); ok && b.IsAtomic() {
			note(b.Args[0])
		}
		pass.Targets(e, note)
		return e
	})
	if len(stored) == 0 {
		return
	}
	known := findKnown(m)
	m.Rewrite(func(e tree.Expr) tree.Expr {
		if x, ok := e.(*tree.Index); ok && isOpenArray(x.X) && stored[tree.Root(x)] && known.gives(x.I) {
			lane := tree.NewRef(m.Input(tree.LocalInvocationIndex))
			x.I = tree.NewBinary(tree.Add, tree.NewConvert(tree.Uint, x.I), tree.NewBinary(tree.Rem, lane, tree.NewUint(1)))
		}
		return e
	})
}

func isOpenArray(e tree.Expr) bool { return e.Type().Class == tree.Array && e.Type().Len == 0 }

// knownVars are the variables that may hold a constant once calls are inlined and loops unrolled.
type knownVars map[*tree.Var]bool

func findKnown(m *tree.Module) knownVars {
	known := knownVars{}
	note := func(v *tree.Var, value tree.Expr) {
		if (v.Space == tree.Local || v.Space == tree.Param) && value != nil && known.gives(value) {
			known[v] = true
		}
	}
	visit := func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Assign:
			if e.Op == "" {
				note(tree.Root(e.X), e.Y)
			}
		case *tree.Call:
			for i, p := range e.Func.Params {
				note(p, e.Args[i])
			}
		}
		return true
	}
	for _, fn := range slices.Backward(m.Funcs) { // callers first
		tree.Statements(fn.Body, func(s tree.Stmt) {
			if d, ok := s.(*tree.Decl); ok {
				note(d.Var, d.Init)
			}
			tree.Parts(s, func(e *tree.Expr) { tree.Inspect(*e, visit) }, func(tree.Stmt) {})
		})
	}
	return known
}

// gives reports whether e is made of constants and known variables alone.
func (known knownVars) gives(e tree.Expr) bool {
	all := true
	tree.Inspect(e, func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Ref:
			all = all && known[e.Var]
		case *tree.Call:
			all = false
		}
		return all
	})
	return all
}
