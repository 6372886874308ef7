package arith

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// HideSteps hides each new value of a float that counts a loop's rounds. A driver with quirk.MergedSteps takes several
// steps at once, with one rounding, so that for (float k = 3.0; k > 0.0; k -= 0.3) ends a round early. A step such
// as 1.0 or 0.25 is left alone, as it seldom rounds, and the driver may then unroll the loop.
func (r *Rules) HideSteps() {
	r.eachFunc(authors, func(fn *tree.Func) {
		hidden := map[tree.Expr]bool{}
		tree.EachStmt(fn.Body, func(loop *tree.Loop) {
			tree.Each(loop, func(a *tree.Assign) {
				if by := stepOf(a); by != nil && !isShort(by) && isSteady(loop, by) && isTested(loop, tree.Root(a.X)) {
					hidden[a] = true
				}
			})
		})
		tree.Replace(fn.Body, func(e tree.Expr) tree.Expr {
			if a, _ := e.(*tree.Assign); hidden[e] {
				if a.Op != "" {
					a.Op, a.Y = "", tree.NewBinary(a.Op, clone(a.X), a.Y)
				}
				a.Y = r.opaque(a.Y)
			}
			return e
		})
	})
}

// stepOf returns what an assignment adds to floats, takes from them or scales them by, or nil.
func stepOf(a *tree.Assign) tree.Expr {
	op, by := a.Op, a.Y
	if b, ok := by.(*tree.Binary); ok && op == "" {
		switch {
		case samePlace(a.X, b.X):
			op, by = b.Op, b.Y
		case samePlace(a.X, b.Y):
			op, by = b.Op, b.X
		}
	}
	if t := a.X.Type(); op == "" || !t.Kind.IsFloat() || t.Class != tree.Scalar && t.Class != tree.Vector {
		return nil
	}
	return by
}

func isShort(e tree.Expr) bool {
	return pass.IsConst(e) && !hasLane(e, func(x float64) bool { return x*16 != math.Trunc(x*16) })
}

// isSteady reports whether a driver may find e to be the same in every round.
func isSteady(loop *tree.Loop, e tree.Expr) bool {
	return !tree.Any(e, func(ref *tree.Ref) bool {
		declared := false
		tree.EachStmt(loop.Body, func(d *tree.Decl) { declared = declared || d.Var == ref.Var && !pass.IsConst(d.Init) })
		own := ref.Var.Space == tree.Local || ref.Var.Space == tree.Param || ref.Var.Space == tree.Private
		return declared || own && pass.Stores(loop, ref.Var)
	})
}

// isTested reports whether a loop compares a variable, or passes it to a function that may.
func isTested(loop *tree.Loop, v *tree.Var) bool {
	return tree.Any(loop, func(e tree.Expr) bool {
		return e.Type().Kind == tree.Bool && tree.Any(e, func(ref *tree.Ref) bool { return ref.Var == v })
	})
}
