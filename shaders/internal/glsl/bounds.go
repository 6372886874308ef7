package glsl

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// unknown is the bound of an integer that may be anything, negative too.
const unknown = math.MaxInt32

// bounds proves that integers lie between 0 and some bound, so that the indices
// of tiled loops need no clamp and keep their cheap addressing.
type bounds struct {
	size    [3]int
	changes map[*tree.Var]int // stores to each variable, its initialiser aside
	known   map[*tree.Var]int64
	memo    map[tree.Expr]int64
}

func findBounds(m *tree.Module) *bounds {
	b := &bounds{size: m.LocalSize, changes: map[*tree.Var]int{}, known: map[*tree.Var]int64{}, memo: map[tree.Expr]int64{}}
	count := func(target tree.Expr) { b.changes[tree.Root(target)]++ }
	m.Rewrite(func(e tree.Expr) tree.Expr {
		pass.Targets(e, count)
		return e
	})
	for _, fn := range m.Funcs {
		tree.Statements(fn.Body, func(s tree.Stmt) {
			switch s := s.(type) {
			case *tree.Decl:
				if s.Init != nil && b.changes[s.Var] == 0 {
					b.known[s.Var] = b.of(s.Init)
				}
			case *tree.Loop:
				b.counter(s)
			}
		})
	}
	return b
}

// counter bounds the i of for (i = start; i < end; i += step), where nothing else stores to i.
func (b *bounds) counter(loop *tree.Loop) {
	cond, ok := loop.Cond.(*tree.Binary)
	if !ok || loop.Kind == tree.DoWhile || len(loop.Init) != 1 || cond.Op != tree.Lt && cond.Op != tree.Le {
		return
	}
	decl, ok := loop.Init[0].(*tree.Decl)
	if !ok || decl.Init == nil || b.changes[decl.Var] != 1 || !isRef(cond.X, decl.Var) {
		return
	}
	post, ok := loop.Post.(*tree.Assign)
	if !ok || post.Op != tree.Add || !isRef(post.X, decl.Var) {
		return
	}
	if end := b.of(cond.Y); b.of(decl.Init) < unknown && end+b.of(post.Y) < unknown {
		if cond.Op == tree.Lt {
			end = max(end-1, 0)
		}
		b.known[decl.Var] = end
	}
}

func isRef(e tree.Expr, v *tree.Var) bool {
	ref, ok := e.(*tree.Ref)
	return ok && ref.Var == v
}

// of returns a bound on every component of e, or unknown.
func (b *bounds) of(e tree.Expr) int64 {
	if k := e.Type().Kind; k != tree.Int && k != tree.Uint || !e.Type().IsNumeric() {
		return unknown
	}
	bound, ok := b.memo[e]
	if !ok {
		bound = min(b.compute(e), unknown)
		b.memo[e] = bound
	}
	return bound
}

func (b *bounds) compute(e tree.Expr) int64 {
	switch e := e.(type) {
	case *tree.Const:
		var most uint64
		for _, bits := range e.Bits {
			most = max(most, bits)
		}
		return int64(most)
	case *tree.Ref:
		if bound, ok := b.known[e.Var]; ok {
			return bound
		}
		if isInput(e, tree.LocalInvocationIndex) {
			return int64(b.size[0]*b.size[1]*b.size[2] - 1)
		}
		if isInput(e, tree.LocalInvocationID) {
			return int64(max(b.size[0], b.size[1], b.size[2]) - 1)
		}
	case *tree.Swizzle:
		if len(e.Lanes) == 1 && isInput(e.X, tree.LocalInvocationID) {
			return int64(b.size[e.Lanes[0]] - 1)
		}
		return b.of(e.X)
	case *tree.Convert:
		return b.of(e.X)
	case *tree.Select:
		return max(b.of(e.Then), b.of(e.Else))
	case *tree.Binary:
		return b.binary(e)
	}
	return unknown
}

func isInput(e tree.Expr, id tree.InputID) bool {
	ref, ok := e.(*tree.Ref)
	return ok && ref.Var.Input == id
}

func (b *bounds) binary(e *tree.Binary) int64 {
	x, y := b.of(e.X), b.of(e.Y)
	_, exact := e.Y.(*tree.Const)
	exact = exact && e.Y.Type().Class == tree.Scalar && y < unknown
	switch {
	case e.Op == tree.BitAnd:
		return min(x, y)
	case e.Op == tree.Rem && exact && y > 0 && (x < unknown || e.T.Kind == tree.Uint):
		return y - 1
	case x == unknown || y == unknown:
	case e.Op == tree.Add, e.Op == tree.BitOr, e.Op == tree.BitXor:
		return x + y
	case e.Op == tree.Mul:
		return x * y
	case e.Op == tree.Div && exact && y > 0:
		return x / y
	case e.Op == tree.Shr && exact && y < 32:
		return x >> y
	case e.Op == tree.Shl && y < 32:
		return x << y
	}
	return unknown
}

// clamp keeps an index inside its array, matrix or vector. A negative index
// goes to the last item, as in Chromium.
func (b *bounds) clamp(e *tree.Index, local, buffers bool) {
	wanted := local
	if v := tree.Root(e); v != nil && (v.Space == tree.Storage || v.Space == tree.Counters) && e.X.Type().Class == tree.Array {
		wanted = buffers
	}
	n := e.X.Type().Items()
	if wanted && n == 1 { // NVIDIA's driver (580) can miss a store to the only item at a varying index
		e.I = tree.NewInt(0)
	}
	if !wanted || b.of(e.I) < int64(n) {
		return
	}
	var last tree.Expr = tree.NewUint(n - 1)
	if n == 0 {
		integer := tree.ScalarOf(tree.Int)
		length := &tree.Length{Node: tree.Node{T: integer}, X: clone(e.X)}
		last = tree.NewConvert(tree.Uint, tree.NewBinary(tree.Sub, tree.NewBuiltin(tree.FnMax, integer, length, tree.NewInt(1)), tree.NewInt(1)))
	}
	e.I = tree.NewBuiltin(tree.FnMin, last.Type(), tree.NewConvert(tree.Uint, e.I), last)
}
