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
			var tested, varying map[*tree.Var]bool
			tree.Each(loop, func(a *tree.Assign) {
				by := stepOf(a)
				if by == nil || isShort(by) {
					return
				}
				if tested == nil {
					tested, varying = testedIn(loop), varyingIn(loop)
				}
				if tested[tree.Root(a.X)] && !tree.Any(by, func(ref *tree.Ref) bool { return varying[ref.Var] }) {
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

// varyingIn returns the invocation's own variables that a driver cannot find to be the same in every round.
func varyingIn(loop *tree.Loop) map[*tree.Var]bool {
	set := map[*tree.Var]bool{}
	tree.EachStmt(loop.Body, func(d *tree.Decl) { set[d.Var] = !pass.IsConst(d.Init) })
	pass.Changes(loop, func(v *tree.Var) bool {
		set[v] = v.Space == tree.Local || v.Space == tree.Param || v.Space == tree.Private
		return false
	})
	return set
}

// testedIn returns the variables that a loop compares, or passes to a function that may.
func testedIn(loop *tree.Loop) map[*tree.Var]bool {
	set := map[*tree.Var]bool{}
	var visit func(e tree.Expr, inTest bool)
	visit = func(e tree.Expr, inTest bool) {
		if ref, ok := e.(*tree.Ref); ok && inTest {
			set[ref.Var] = true
		}
		tree.Operands(e, func(x *tree.Expr) { visit(*x, inTest || e.Type().Kind == tree.Bool) })
	}
	tree.Roots(loop, func(e *tree.Expr) { visit(*e, false) })
	return set
}
