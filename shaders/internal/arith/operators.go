package arith

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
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
		tree.Roots(fn.Body, func(root *tree.Expr) {
			tree.Inspect(*root, func(e tree.Expr) bool {
				if guard := integerGuard(e, of); guard != "" {
					guards[e] = guard
				}
				return true
			})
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

// Conversions takes a float to the nearest integer that both types hold, and a NaN to zero.
func (r *Rules) Conversions() {
	r.rewrite(authors, func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Convert); ok && c.T.Kind.IsInteger() && c.X.Type().Kind.IsFloat() {
			return r.lib.Call(library.Conversion, "to_integer", c.T, c.X)
		}
		return e
	})
}

// HalfConversions takes a float to a half by way of packHalf2x16. NVIDIA's OpenGL driver (580)
// gives float16_t(uintBitsToFloat(u)) the low bits of u.
func (r *Rules) HalfConversions() {
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if c, ok := e.(*tree.Convert); ok && c.T.Kind == tree.Half && c.X.Type().Kind == tree.Float && c.T.Class != tree.Matrix {
			return r.lib.Call(library.Float, "to_half", c.T, c.X)
		}
		return e
	})
}

func comparison(op tree.Op) string {
	switch op {
	case tree.Lt:
		return "is_less"
	case tree.Le:
		return "is_at_most"
	case tree.Gt:
		return "is_greater"
	case tree.Ge:
		return "is_at_least"
	case tree.Eq:
		return "is_equal"
	case tree.Ne:
		return "is_unequal"
	}
	return ""
}

// compared returns the operator and the operands of a comparison of floats that may meet a NaN,
// unless it is one of whole matrices, arrays or structs. Otherwise the operator is "".
func compared(e tree.Expr) (op tree.Op, x, y *tree.Expr) {
	switch e := e.(type) {
	case *tree.Binary:
		op, x, y = e.Op, &e.X, &e.Y
	case *tree.Builtin:
		if op = e.Fn.Comparison(); op != "" {
			x, y = &e.Args[0], &e.Args[1]
		}
	}
	if comparison(op) == "" || !(*x).Type().Kind.IsFloat() || (*x).Type().Class == tree.Matrix || isNumber(*x) && isNumber(*y) {
		return "", nil, nil
	}
	return op, x, y
}

// HideComparands hides one side of each < and its kin, so that a driver does not take
// a < b ? a : b for min(a, b), or x * x >= 0.0 for true.
func (r *Rules) HideComparands() {
	r.rewrite(authors, func(e tree.Expr) tree.Expr {
		if op, x, y := compared(e); op != "" && op != tree.Eq && op != tree.Ne {
			if pass.IsConst(*x) {
				y = x
			}
			*y = r.opaque(*y)
		}
		return e
	})
}

// Comparisons tests for NaNs beside each comparison of floats, as a driver may turn !(a < b)
// into a >= b. No known driver does the like with == and !=.
func (r *Rules) Comparisons() {
	r.rewrite(authors, func(e tree.Expr) tree.Expr {
		op, x, y := compared(e)
		if op == "" || r.quirks.Known() && (op == tree.Eq || op == tree.Ne) {
			return e
		}
		lanes := r.lib.Call(library.Float, comparison(op), (*x).Type().WithKind(tree.Bool), *x, *y)
		switch {
		case lanes.Type() == e.Type():
			return lanes
		case op == tree.Eq:
			return tree.NewBuiltin(tree.FnAll, e.Type(), lanes)
		}
		return tree.NewBuiltin(tree.FnAny, e.Type(), lanes)
	})
}

// isNumber reports whether e is surely no NaN.
func isNumber(e tree.Expr) bool {
	if c, ok := e.(*tree.Convert); ok {
		return !c.X.Type().Kind.IsFloat()
	}
	return pass.IsConst(e) && !hasLane(e, math.IsNaN)
}

// hasLane reports whether e is a constant with a component that passes a test.
func hasLane(e tree.Expr, test func(float64) bool) bool {
	c, ok := e.(*tree.Const)
	return ok && c.T.IsNumeric() && slices.ContainsFunc(c.Bits, func(bits uint64) bool { return test(eval.ToFloat(c.T.Kind, bits)) })
}

// Identities hides the operands from which drivers draw conclusions that hold for real
// numbers only: that x * 0.0 and x - x are 0, that x + 0.0 keeps the sign of x, that
// max(min(x, 1.0), 0.0) is a clamp, and that a float survives being packed in 16 bits.
// Mesa also takes x / 0.0 to be 0.
func (r *Rules) Identities() {
	zeros := r.zeroVariables()
	special := func(e tree.Expr) bool {
		ref, ok := e.(*tree.Ref)
		return ok && zeros[ref.Var] || hasLane(e, func(x float64) bool { return x == 0 || math.IsInf(x, 0) })
	}
	r.rewrite(authors, compound(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Binary:
			if !e.T.Kind.IsFloat() || e.X.Type().Class == tree.Matrix || e.Y.Type().Class == tree.Matrix {
				break
			}
			hidden := special
			if e.Op == tree.Add || e.Op == tree.Sub {
				hidden = isZero
			}
			if hidden(e.Y) || (e.Op == tree.Sub || e.Op == tree.Div) && samePlace(e.X, e.Y) {
				e.Y = r.opaque(e.Y)
			}
			if hidden(e.X) {
				e.X = r.opaque(e.X)
			}
		case *tree.Builtin:
			if e.Fn == tree.FnPackHalf2x16 {
				return tree.NewBinary(tree.BitXor, e, r.zero())
			}
			for i := range factors(e) {
				if special(e.Args[i]) {
					e.Args[i] = r.opaque(e.Args[i])
				}
			}
		}
		return e
	}))
}

// factors counts the leading arguments of e among which a zero invites a conclusion.
func factors(e *tree.Builtin) int {
	isMin := func(arg tree.Expr) bool {
		b, ok := arg.(*tree.Builtin)
		return ok && b.Fn == tree.FnMin
	}
	switch {
	case !e.T.Kind.IsFloat():
	case e.Fn == tree.FnLdexp:
		return 1
	case e.Fn == tree.FnDot, e.Fn == tree.FnFma, e.Fn == tree.FnMod, e.Fn == tree.FnMix && e.Args[2].Type().Kind.IsFloat(),
		e.Fn == tree.FnMax && slices.ContainsFunc(e.Args, isMin):
		return 2
	}
	return 0
}

func isZero(e tree.Expr) bool {
	x, known := constant(e)
	return known && x == 0
}

// DoubleConstants builds from their bits the doubles that have no short decimal form.
// NVIDIA's OpenGL driver (580) takes 1.0000000150474662e+30lf for its neighbour.
func (r *Rules) DoubleConstants() {
	long := func(x float64) bool { return math.Abs(x) >= 1<<32 || x*16 != math.Trunc(x*16) }
	r.rewrite(authors|helpers, func(e tree.Expr) tree.Expr {
		if e.Type().Kind != tree.Double || !hasLane(e, long) {
			return e
		}
		var lanes []tree.Expr
		for _, bits := range e.(*tree.Const).Bits {
			words := &tree.Const{Node: tree.Node{T: tree.VectorOf(tree.Uint, 2)}, Bits: []uint64{bits & math.MaxUint32, bits >> 32}}
			lanes = append(lanes, tree.NewBuiltin(tree.FnPackDouble2x32, tree.ScalarOf(tree.Double), tree.NewBinary(tree.BitXor, words, r.zero())))
		}
		if len(lanes) == 1 {
			return lanes[0]
		}
		return tree.NewConstruct(e.Type(), lanes...)
	})
}

// zeroVariables finds the floats that start as a constant zero, in some call at least, and never change.
func (r *Rules) zeroVariables() map[*tree.Var]bool {
	zeros := map[*tree.Var]bool{}
	note := func(v *tree.Var, value tree.Expr) {
		ref, _ := value.(*tree.Ref)
		if v.Type.Kind.IsFloat() && (ref != nil && zeros[ref.Var] || hasLane(value, func(x float64) bool { return x == 0 })) {
			zeros[v] = true
		}
	}
	forget := func(target tree.Expr) { delete(zeros, tree.Root(target)) }
	visit := func(e tree.Expr) bool {
		pass.Targets(e, forget)
		if call, ok := e.(*tree.Call); ok {
			for i, p := range call.Func.Params {
				note(p, call.Args[i])
			}
		}
		return true
	}
	for _, v := range r.m.Globals {
		note(v, v.Init)
	}
	for _, fn := range slices.Backward(r.m.Funcs) { // callers first
		tree.Statements(fn.Body, func(s tree.Stmt) {
			if d, ok := s.(*tree.Decl); ok {
				note(d.Var, d.Init)
			}
		})
		tree.Roots(fn.Body, func(e *tree.Expr) { tree.Inspect(*e, visit) })
	}
	return zeros
}

// samePlace reports whether a and b plainly name one variable, or one part of it.
func samePlace(a, b tree.Expr) bool {
	switch a := a.(type) {
	case *tree.Const:
		b, ok := b.(*tree.Const)
		return ok && slices.Equal(a.Bits, b.Bits)
	case *tree.Ref:
		b, ok := b.(*tree.Ref)
		return ok && a.Var == b.Var
	case *tree.Member:
		b, ok := b.(*tree.Member)
		return ok && a.Field == b.Field && samePlace(a.X, b.X)
	case *tree.Swizzle:
		b, ok := b.(*tree.Swizzle)
		return ok && slices.Equal(a.Lanes, b.Lanes) && samePlace(a.X, b.X)
	case *tree.Index:
		b, ok := b.(*tree.Index)
		return ok && samePlace(a.I, b.I) && samePlace(a.X, b.X)
	}
	return false
}
