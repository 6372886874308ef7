package arith

import (
	"math"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/ranges"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Integers guards division, %, shifts and bit fields, unless their operands are provably in range.
func (r *Rules) Integers() {
	// Every node is judged before any is replaced, as the bounds are known by node.
	var facts *ranges.Facts
	of := func(e tree.Expr) ranges.Range {
		if c, ok := e.(*tree.Const); ok {
			return constantRange(c)
		}
		if facts == nil {
			facts = ranges.Find(r.m)
		}
		return facts.Of(e)
	}
	guards := map[tree.Expr]string{}
	r.eachFunc(authors, func(fn *tree.Func) {
		tree.Each(fn.Body, func(e tree.Expr) {
			if guard := integerGuard(e, of); guard != "" {
				guards[e] = guard
			}
		})
	})
	if len(guards) > 0 {
		r.rewrite(authors, func(e tree.Expr) tree.Expr {
			if guard := guards[e]; guard != "" {
				return compound(func(e tree.Expr) tree.Expr { return r.guarded(e, guard) })(e)
			}
			return e
		})
	}
}

func constantRange(c *tree.Const) ranges.Range {
	r := ranges.Range{Lo: math.MaxInt64, Hi: math.MinInt64}
	for _, bits := range c.Bits {
		n := eval.ToInt(c.T.Kind, bits)
		r = ranges.Range{Lo: min(r.Lo, n), Hi: max(r.Hi, n)}
	}
	return r
}

// maskCount is the guard of a shift. The others are functions of the library.
const maskCount = "&"

// integerGuard returns the guard that the node e needs, or "".
func integerGuard(e tree.Expr, of func(tree.Expr) ranges.Range) string {
	k := e.Type().Kind
	if !k.IsInteger() {
		return ""
	}
	var op tree.Op
	var x, y tree.Expr
	switch e := e.(type) {
	case *tree.Binary:
		op, x, y = e.Op, e.X, e.Y
	case *tree.Assign:
		op, x, y = e.Op, e.X, e.Y
	case *tree.Builtin:
		if e.Fn != tree.FnBitfieldExtract && e.Fn != tree.FnBitfieldInsert {
			return ""
		}
		n := len(e.Args) - 2
		if offset, count := of(e.Args[n]), of(e.Args[n+1]); offset.Within(0, 31) && count.Within(1, 32-offset.Hi) {
			return ""
		}
		return [...]string{"safe_extract", "safe_insert"}[n-1]
	}
	switch op {
	case tree.Shl, tree.Shr:
		if !of(y).Within(0, int64(8*k.Size()-1)) {
			return maskCount
		}
	case tree.Div, tree.Rem:
		// A driver may keep a small integer in 32 bits, and not wrap it before it divides.
		switch divisor := of(y); {
		case k.Size() < 4 || divisor.Holds(0) || k.IsSigned() && divisor.Holds(-1):
			return map[tree.Op]string{tree.Div: "safe_quotient", tree.Rem: "safe_remainder"}[op]
		case op == tree.Rem && k.IsSigned() && (divisor.Lo < 0 || of(x).Lo < 0):
			return "signed_remainder"
		}
	}
	return ""
}

func (r *Rules) guarded(e tree.Expr, guard string) tree.Expr {
	b, ok := e.(*tree.Binary)
	switch {
	case !ok:
		return r.lib.Call(library.Integer, guard, e.Type(), e.(*tree.Builtin).Args...)
	case guard == maskCount:
		b.Y = folded(tree.NewBinary(tree.BitAnd, b.Y, tree.NewScalar(b.Y.Type().Kind, uint64(8*b.T.Kind.Size()-1))))
		return b
	}
	return r.lib.Call(library.Integer, guard, b.T, b.X, b.Y)
}

func folded(e tree.Expr) tree.Expr {
	if c, ok := eval.Fold(e); ok {
		return c
	}
	return e
}
