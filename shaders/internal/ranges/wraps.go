package ranges

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// near holds the integers whose sums and differences no driver gets wrong.
var near = Range{-1 << 29, 1 << 29}

// HideWraps keeps a driver with quirk.WrappedCounters from counting the rounds of a loop whose counter may wrap round.
// It counts them by a division, and so gives one round to the first of these, and two to the second:
//
//	for (uint i = 9u; i < 10u; i--)
//	for (uint i = 7u; i > 2u; i -= 4u)
//
// It also refuses a loop whose constant bounds are 2³¹ apart. Other loops stay as they are, for it to unroll.
// zero returns a uint that no driver knows to be 0.
func HideWraps(m *tree.Module, zero func(*tree.Module) tree.Expr) {
	if !slices.ContainsFunc(m.Funcs, func(fn *tree.Func) bool { return tree.Has[*tree.Loop](fn.Body) }) {
		return
	}
	facts, foldable := find(m, &Facts{far: map[tree.Expr]bool{}, wraps: map[stepping]wrap{}}), pass.Foldable(m)
	isFar := facts.spreadFar(m)
	suspects := map[*tree.Expr]bool{}
	tree.EachStmt(m, func(loop *tree.Loop) {
		for _, test := range pass.ExitTests(loop) {
			known := foldable(*test)
			counted := known && test == &loop.Cond
			suspects[test] = suspects[test] || tree.Any(*test, func(e tree.Expr) bool {
				if ref, ok := e.(*tree.Ref); ok {
					// Nothing is known of a counter with 64 bits.
					if how := facts.wraps[stepping{loop, ref.Var}]; how == leaps || counted && (how == creeps || ref.T.Kind == tree.Uint64) {
						return true
					}
				}
				return known && isFar(e) || counted && pass.Strays(loop, e)
			})
		}
	})
	for test, suspect := range suspects {
		if suspect {
			*test = tree.NewBinary(tree.Ne, tree.NewConvert(tree.Uint, *test), zero(m))
		}
	}
}

// A stepping is a loop with one of its counters.
type stepping struct {
	loop    *tree.Loop
	counter *tree.Var
}

// A wrap is how a counter may come to wrap round.
type wrap uint8

const (
	creeps wrap = iota + 1 // one at a time, which a driver gets right unless it knows both ends
	leaps                  // perhaps over the value that would have ended the loop
)

// noteWrap notes a counter whose step is not near, or a uint that its step may take below zero though the loop's test holds.
// alone says that the loop has no other store to it.
func (w *walker) noteWrap(loop *tree.Loop, step *tree.Assign, alone bool) {
	op, by := step.Op, step.Y
	if sum, ok := by.(*tree.Binary); ok && op == "" && tree.Root(sum.X) == tree.Root(step.X) {
		op, by = sum.Op, sum.Y
	}
	if w.wraps == nil || op != tree.Add && op != tree.Sub {
		return
	}
	w.guess(func() {
		at, x, y := stepping{loop, tree.Root(step.X)}, w.eval(step.X)[0], w.eval(by)[0]
		switch {
		case y.Lo == y.Hi && !near.Holds(y.Lo):
			w.wraps[at] = leaps
		case op == tree.Add || step.X.Type().Kind != tree.Uint || alone && x.Lo >= y.Hi:
		case alone && y.Hi == 1:
			w.wraps[at] = creeps
		default:
			w.wraps[at] = leaps
		}
	})
}

// noteFar notes an operation that may leave the near integers though its operands are among them, as 0u - 1u does.
func (w *walker) noteFar(e tree.Expr, result value, operands ...value) {
	isFar := func(v value) bool { return !v.whole(e.Type()).Within(near.Lo, near.Hi) }
	if w.far != nil && w.guessing == 0 && followed(e.Type()) && isFar(fitted(result, e.Type())) && !slices.ContainsFunc(operands, isFar) {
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
