package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// FenceBarriers puts a fence on shared memory before each barrier that follows none.
// Later versions of GLSL say that a barrier includes one, and 4.30 does not.
func FenceBarriers(m *tree.Module) {
	calls := func(s tree.Stmt, kind func(*tree.Builtin) bool) bool {
		eval, ok := s.(*tree.Eval)
		if !ok {
			return false
		}
		b, ok := eval.X.(*tree.Builtin)
		return ok && kind(b)
	}
	tree.EachStmt(m, func(block *tree.Block) {
		list := make([]tree.Stmt, 0, len(block.List))
		for i, s := range block.List {
			if calls(s, (*tree.Builtin).IsBarrier) && (i == 0 || !calls(block.List[i-1], (*tree.Builtin).IsFence)) {
				list = append(list, &tree.Eval{X: tree.NewBuiltin(tree.FnMemoryBarrierShared, tree.VoidType)})
			}
			list = append(list, s)
		}
		block.List = list
	})
}

// PartialTypes returns the types that m cannot take from a driver with quirk.PartialTypes, though it offers them.
func PartialTypes(m *tree.Module) tree.Features {
	seen := map[*tree.Type]bool{}
	var hasHalfMatrix func(*tree.Type) bool
	hasHalfMatrix = func(t *tree.Type) bool {
		if t = t.Base(); seen[t] {
			return false
		}
		seen[t] = true
		return t.Class == tree.Matrix && t.Kind == tree.Half || slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return hasHalfMatrix(f.Type) })
	}
	lacks := tree.FeatureInt8 | tree.FeatureInt16
	atomics := slices.ContainsFunc(m.Uses, func(use tree.FeatureUse) bool { return use.Feature == tree.FeatureInt64Atomics })
	tree.Each(m, func(e tree.Expr) {
		x, ok := e.(*tree.Index)
		varies := ok && !pass.IsConst(x.I)
		if varies && x.X.Type().Class == tree.Vector && x.T.Kind == tree.Half || hasHalfMatrix(e.Type()) {
			lacks |= tree.FeatureHalf
		}
		if v := tree.Root(e); varies && !atomics && (v == nil || v.Space <= tree.Private) && holdsInt64(x.T) {
			lacks |= tree.FeatureInt64
		}
	})
	return lacks
}

func holdsInt64(t *tree.Type) bool {
	t = t.Base()
	return t.Kind == tree.Int64 || t.Kind == tree.Uint64 || slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return holdsInt64(f.Type) })
}

// SignedBuiltins writes sign of an int as a clamp, and converts a count of a uint's
// bits to uint and back, so that max(findMSB(0u), 0) is not -1.
func (l *Lowering) SignedBuiltins() {
	l.rewriteBuiltins(func(e *tree.Builtin) tree.Expr {
		switch {
		case e.Fn == tree.FnSign && e.T.Kind == tree.Int:
			return like(tree.FnClamp, e.Args[0], tree.NewInt(-1), tree.NewInt(1))
		case (e.Fn == tree.FnBitCount || e.Fn == tree.FnFindLSB || e.Fn == tree.FnFindMSB) && e.Args[0].Type().Kind == tree.Uint:
			return tree.NewConvert(tree.Int, tree.NewConvert(tree.Uint, e))
		}
		return e
	})
}

// WideBuiltins writes min, max and clamp on 64-bit integers by comparisons, and keeps
// a double that is zero away from ldexp.
func (l *Lowering) WideBuiltins() {
	l.rewriteBuiltins(func(e *tree.Builtin) tree.Expr {
		switch {
		case (e.Fn == tree.FnMin || e.Fn == tree.FnMax || e.Fn == tree.FnClamp) && e.T.Kind.IsInteger() && e.T.Kind.Size() == 8:
			return l.extreme(e.Fn, e.Args...)
		case e.Fn == tree.FnLdexp && e.T.Kind == tree.Double:
			return l.scaled(e)
		}
		return e
	})
}

func (b *builder) rewriteBuiltins(f func(*tree.Builtin) tree.Expr) {
	b.eachFunc(func(fn *tree.Func) { tree.Replace(fn.Body, f) })
}

func (b *builder) extreme(fn tree.Function, args ...tree.Expr) tree.Expr {
	if fn == tree.FnClamp {
		return b.extreme(tree.FnMin, b.extreme(tree.FnMax, args[0], args[1]), args[2])
	}
	t := args[0].Type()
	if args[1].Type() != t {
		args[1] = tree.NewConstruct(t, args[1])
	}
	return b.helper(overload{fn, t, t}, fn.String()+"_"+t.String(), t, "x y", args, func(p []tree.Expr) []tree.Stmt {
		less, more := p[0], p[1]
		if fn == tree.FnMax {
			less, more = more, less
		}
		return returning(eachIndex(t, func(lane func(tree.Expr) tree.Expr) tree.Expr {
			return pick(tree.NewBinary(tree.Lt, lane(p[0]), lane(p[1])), lane(less), lane(more))
		}))
	})
}

func (b *builder) scaled(e *tree.Builtin) tree.Expr {
	return b.helper(overload{e.Fn, e.T, e.T}, "scaled", e.T, "x power", e.Args, func(p []tree.Expr) []tree.Stmt {
		return returning(eachIndex(e.T, func(lane func(tree.Expr) tree.Expr) tree.Expr {
			x := lane(p[0])
			return pick(tree.NewBinary(tree.Eq, x, tree.NewZero(x.Type())), x, like(tree.FnLdexp, x, lane(p[1])))
		}))
	})
}
