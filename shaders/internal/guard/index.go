// Package guard gives one meaning to what GLSL leaves undefined about memory: an index
// out of range, and a variable that nothing wrote. Its passes want a flattened module
// whose arrays of resources are split, and leave one.
package guard

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/ranges"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// robustBytes is the largest binding of a device that can be left to check buffers itself.
const robustBytes = 1 << 31

// Indices makes a load at an index out of range give zero, and a store or an atomic
// function there do nothing. An index that is provably in range is left as it is.
//
// With robust, the device does all that past the end of a buffer. Its offsets have 32
// bits, so an index is then only kept from wrapping round to the buffer's start. But a
// store to a buffer that is also read keeps its guard: a driver gives a later load of
// the same place the stored value, without a look at memory.
//
// With clamp, an index into an array of fixed size is also kept in range under its guard. A driver with
// quirk.DeadIndices can refuse, or crash on, one that it finds to be a constant out of range in dead code.
func Indices(m *tree.Module, robust, clamp bool, becomesAtomic func(*resource.Resource) bool) {
	g := indexer{clamp: clamp, facts: ranges.Find(m), hazard: pass.Hazards(m), checked: map[*tree.Var]checked{}}
	if robust {
		for _, r := range resource.Collect(m) {
			if r.Kind != resource.Storage || r.Atomic || becomesAtomic(&r) || pass.IsCoherent(r.Var) {
				continue
			}
			if tail, open := r.Layout.Tail(); open {
				g.checked[r.Var] = checked{robustBytes/int64(tail.Type.Stride) + 1, !r.Read}
			}
		}
	}
	pass.Expand(m, g.stmt)
}

// checked describes a block whose last array the device checks.
type checked struct {
	past   int64 // an index past the end of any buffer
	stores bool  // stores are left to the device too
}

type indexer struct {
	clamp   bool
	facts   *ranges.Facts
	hazard  func(tree.Expr) bool
	checked map[*tree.Var]checked
	out     []tree.Stmt // what must run before the statement at hand
}

func (g *indexer) stmt(s tree.Stmt) []tree.Stmt {
	g.out = nil
	var inRange tree.Expr
	eval, _ := s.(*tree.Eval)
	if eval == nil {
		tree.Parts(s, g.value, func(tree.Stmt) {})
	} else if store, ok := eval.X.(*tree.Assign); ok {
		inRange = g.path(&store.X, true)
		if g.value(&store.Y); inRange != nil && g.hazard(store.Y) {
			g.out = append(g.out, pass.Hold("value", &store.Y))
		}
	} else {
		inRange = g.access(&eval.X)
	}
	if inRange != nil {
		s = tree.NewIf(inRange, s)
	}
	return append(g.out, s)
}

// value guards all that *e loads.
func (g *indexer) value(e *tree.Expr) {
	inRange, t := g.access(e), (*e).Type()
	switch {
	case inRange == nil:
	case tree.Parent(*e) != nil && t.Class <= tree.Vector:
		*e = &tree.Select{Node: tree.Node{At: (*e).Pos(), T: t}, Cond: inRange, Then: *e, Else: tree.NewZero(t)}
	default:
		found := &tree.Var{Name: "found", Type: t, At: (*e).Pos()} // it starts at zero, as the author's variables do
		g.out = append(g.out, &tree.Decl{Var: found}, tree.NewIf(inRange, tree.NewStore(tree.NewRef(found), *e)))
		*e = tree.NewRef(found)
	}
}

// access guards the operands of *e. It returns the test that the node itself needs, or nil.
func (g *indexer) access(e *tree.Expr) (inRange tree.Expr) {
	if b, ok := (*e).(*tree.Builtin); ok && (b.IsAtomic() || tree.MatrixPointer(b) != nil) {
		inRange = g.path(&b.Args[0], true)
		for i := range b.Args[1:] {
			g.value(&b.Args[1+i])
		}
		return inRange
	}
	return g.path(e, false)
}

// path returns the test that the indices of a chain of selections are in range, or nil.
func (g *indexer) path(e *tree.Expr, stores bool) tree.Expr {
	switch x := (*e).(type) {
	case *tree.Member:
		return g.path(&x.X, stores)
	case *tree.Swizzle:
		return g.path(&x.X, stores)
	case *tree.Index:
		outer, own := g.path(&x.X, stores), g.index(x, stores)
		if outer == nil {
			return own
		} else if own == nil {
			return outer
		}
		return tree.NewBinary(tree.And, outer, own)
	}
	tree.Operands(*e, g.value)
	return nil
}

func (g *indexer) index(e *tree.Index, stores bool) tree.Expr {
	r, n := g.facts.Of(e.I), int64(e.X.Type().Items())
	g.value(&e.I)
	if c, ok := g.checked[tree.Root(e)]; ok && n == 0 && (c.stores || !stores) {
		if !r.Within(0, c.past) {
			e.I = atMost(e.I, tree.NewUint(int(c.past)))
		}
		return nil
	}
	var test tree.Expr
	switch {
	case r.Within(0, max(n-1, 0)): // no bound array is empty
	case n > 0 && (r.Lo >= n || r.Hi < 0): // a compiler may refuse such an index though it is never used
		e.I, test = tree.NewInt(0), tree.NewBool(false)
	default:
		if !pass.IsSlight(e.I, maxRepeated) {
			g.out = append(g.out, pass.Hold("at", &e.I))
		}
		test = tree.NewBinary(tree.Lt, tree.NewConvert(tree.Uint, clone(e.I)), length(e.X))
		if g.clamp && n > 0 {
			e.I = atMost(e.I, tree.NewUint(int(n-1)))
		}
	}
	if n == 1 && !pass.IsConst(e.I) { // see quirk.OnlyItem
		e.I = tree.NewInt(0)
	}
	return test
}

// maxRepeated is the most nodes in an index that is written twice.
const maxRepeated = 12

// Clamp takes the place of Indices in OpenGL code that has no guards. An index out of range
// then picks the last item, as WebGPU has it do, and cannot end the process or the context.
func Clamp(m *tree.Module, robust bool) {
	facts, starts := ranges.Find(m), map[*tree.Index]bool{}
	tree.Each(m, func(b *tree.Builtin) { starts[tree.MatrixPointer(b)] = true })
	tree.Replace(m, func(x *tree.Index) tree.Expr {
		switch n := x.X.Type().Items(); {
		case starts[x]: // of a whole cooperative matrix, which this would not keep in range
		case n == 1: // see quirk.OnlyItem
			x.I = tree.NewInt(0)
		case facts.Of(x.I).Within(0, int64(max(n-1, 0))):
		case n > 0:
			x.I = atMost(x.I, tree.NewUint(n-1))
		case !robust, x.X.Type().Class == tree.Cooperative:
			x.I = atMost(x.I, tree.NewBinary(tree.Sub, length(x.X), tree.NewUint(1)))
		}
		return x
	})
}

// CopyIndices makes each index into an invocation's own array or matrix a value of its own, by clamping it.
// A driver with quirk.SteppedIndices keeps k and k + 1 in one register before it reads its indices, so that
//
//	for (uint k = 0u; k < n; k++) a[k] = a[k + 1u];
//
// stores to a[k + 1u].
func CopyIndices(m *tree.Module) {
	tree.Each(m, func(x *tree.Index) {
		root, t := tree.Root(x), x.X.Type()
		inMemory := root != nil && (root.Space.IsBlock() || root.Space == tree.Shared || root.Space == tree.Handle)
		if _, constant := x.I.(*tree.Const); !constant && !inMemory && t.Class != tree.Vector && t.Class != tree.Cooperative {
			x.I = atMost(x.I, tree.NewUint(t.Items()-1))
		}
	})
}

// length returns the count of items in x, as a uint.
func length(x tree.Expr) tree.Expr {
	if n := x.Type().Items(); n > 0 {
		return tree.NewUint(n)
	}
	return tree.NewConvert(tree.Uint, &tree.Length{Node: tree.Node{At: x.Pos(), T: tree.ScalarOf(tree.Int)}, X: clone(x)})
}

func atMost(i, most tree.Expr) tree.Expr {
	return tree.NewBuiltin(tree.FnMin, most.Type(), tree.NewConvert(tree.Uint, i), most)
}

func clone(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }
