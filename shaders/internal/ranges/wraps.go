package ranges

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// near holds the integers whose sums and differences no driver gets wrong.
var near = Range{-1 << 29, 1 << 29}

// HideWraps keeps a driver with quirk.WrappedCounters from counting the rounds of a loop, which it does by a division of signed integers. It gives
//
//	for (uint i = 9u; i < 10u; i--)
//
// one round, and refuses a loop whose counter may go further than 2³¹. Other loops stay as they are, for it to unroll.
func HideWraps(m *tree.Module) {
	var loops []*tree.Loop
	tree.EachStmt(m, func(loop *tree.Loop) {
		if loop.Cond != nil && !pass.IsConst(loop.Cond) {
			loops = append(loops, loop)
		}
	})
	if loops == nil {
		return
	}
	facts, suspects := Find(m), map[*tree.Expr]bool{}
	isFar := facts.spreadFar(m)
	for _, loop := range loops {
		suspects[&loop.Cond] = tree.Any(loop.Cond, func(e tree.Expr) bool {
			ref, _ := e.(*tree.Ref) // nothing is known of one with 64 bits
			return isFar(e) || pass.Strays(loop, e) || ref != nil && (facts.underflows[stepping{loop, ref.Var}] || ref.T.Kind == tree.Uint64)
		})
	}
	pass.HideTests(m, suspects)
}

// A stepping is a loop with one of its counters.
type stepping struct {
	loop    *tree.Loop
	counter *tree.Var
}

// noteUnderflow notes a uint whose step may take it below zero, given that the loop's test holds.
func (w *walker) noteUnderflow(loop *tree.Loop, step *tree.Assign) {
	if step.Op != tree.Sub || step.X.Type().Kind != tree.Uint {
		return
	}
	w.guess(func() {
		if w.operate(step.X, tree.Sub, step.Y)[0].Lo < 0 {
			w.underflows[stepping{loop, tree.Root(step.X)}] = true
		}
	})
}

// noteFar notes an operation that may leave the near integers though its operands are among them, as 0u - 1u does.
func (w *walker) noteFar(e tree.Expr, result value, operands ...value) {
	isFar := func(v value) bool { return !v.whole(e.Type()).Within(near.Lo, near.Hi) }
	if w.guessing == 0 && followed(e.Type()) && isFar(fitted(result, e.Type())) && !slices.ContainsFunc(operands, isFar) {
		w.far[e] = true
	}
}

// spreadFar returns a function that reports whether a node may have a value that comes from such an operation, or from a constant that is not near.
func (f *Facts) spreadFar(m *tree.Module) func(tree.Expr) bool {
	// A holder is a variable, or a function for its result.
	feeds, far := map[any][]any{}, map[any]bool{}
	var reached []any
	flow := func(from tree.Expr, to any) {
		if v, ok := to.(*tree.Var); from == nil || ok && v.Space != tree.Local && v.Space != tree.Param && v.Space != tree.Private && v.Space != tree.Constant {
			return
		}
		tree.Each(from, func(e tree.Expr) {
			if holder := holderOf(e); holder != nil {
				feeds[holder] = append(feeds[holder], to)
			} else if f.startsFar(e) {
				reached = append(reached, to)
			}
		})
	}
	for _, v := range m.Globals {
		flow(v.Init, v)
	}
	for _, fn := range m.Funcs {
		tree.EachStmt(fn.Body, func(d *tree.Decl) { flow(d.Init, d.Var) })
		tree.EachStmt(fn.Body, func(r *tree.Return) { flow(r.X, fn) })
		tree.Each(fn.Body, func(a *tree.Assign) { flow(a.Y, tree.Root(a.X)) })
		tree.Each(fn.Body, func(c *tree.Call) {
			for i, p := range c.Func.Params {
				if flow(c.Args[i], p); p.Direction != tree.In {
					flow(tree.NewRef(p), tree.Root(c.Args[i]))
				}
			}
		})
	}
	for i := 0; i < len(reached); i++ {
		if holder := reached[i]; !far[holder] {
			far[holder], reached = true, append(reached, feeds[holder]...)
		}
	}
	return func(e tree.Expr) bool { return far[holderOf(e)] || f.startsFar(e) }
}

func holderOf(e tree.Expr) any {
	switch e := e.(type) {
	case *tree.Ref:
		return e.Var
	case *tree.Call:
		return e.Func
	}
	return nil
}

func (f *Facts) startsFar(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Const:
		return e.T.IsNumeric() && e.T.Kind.IsInteger() && slices.ContainsFunc(e.Bits, func(bits uint64) bool {
			if unused := 64 - 8*e.T.Kind.Size(); e.T.Kind.IsSigned() {
				return !near.Holds(int64(bits) << unused >> unused)
			}
			return bits > uint64(near.Hi)
		})
	case *tree.Unary:
		return e.T.Kind.IsInteger() && !e.T.Kind.IsSigned()
	}
	return f.far[e]
}
