package arith

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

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
