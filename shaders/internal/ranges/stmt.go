package ranges

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

type walker struct {
	*Facts
	size    [3]int
	vars    map[*tree.Var]value // the locals, parameters and inputs, at the place of the walk
	log     []change            // of vars, so that a branch can be taken back
	globals map[*tree.Var]value // the private variables that have one store
	stores  map[*tree.Var]int

	guessing int // above 0, nothing is noted
	inlined  int
}

type change struct {
	v       *tree.Var
	old     value
	existed bool
}

func (w *walker) set(v *tree.Var, to value) {
	if followed(v.Type) && (v.Space == tree.Local || v.Space == tree.Param || v.Space == tree.Input) {
		old, existed := w.vars[v]
		w.log, w.vars[v] = append(w.log, change{v, old, existed}), to
	}
}

// undo takes back the changes since the log had the length mark.
func (w *walker) undo(mark int) {
	for i := len(w.log) - 1; i >= mark; i-- {
		if c := w.log[i]; c.existed {
			w.vars[c.v] = c.old
		} else {
			delete(w.vars, c.v)
		}
	}
	w.log = w.log[:mark]
}

// guess runs f, and leaves no trace of it.
func (w *walker) guess(f func()) {
	mark := len(w.log)
	w.guessing++
	f()
	w.guessing--
	w.undo(mark)
}

func (w *walker) stmt(s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Decl:
		if s.Init == nil {
			w.set(s.Var, unknown(s.Var.Type))
		} else if s.Var.Space != tree.Constant {
			w.set(s.Var, w.whole(s.Init))
		}
	case *tree.If:
		w.conditional(s)
	case *tree.Loop:
		w.loop(s)
	case *tree.Switch:
		w.eval(s.X)
		for _, c := range s.Cases {
			mark := len(w.log)
			w.stmt(c.Body)
			w.undo(mark)
		}
		w.forget(s)
	default:
		tree.Parts(s, func(e *tree.Expr) { w.whole(*e) }, w.stmt)
	}
}

// whole is eval for an outermost expression, which may have effects.
func (w *walker) whole(e tree.Expr) value {
	a, ok := e.(*tree.Assign)
	if !ok {
		v := w.eval(e)
		pass.Targets(e, func(target tree.Expr) { w.set(tree.Root(target), unknown(target.Type())) })
		return v
	}
	var v value
	if a.Op == "" {
		w.eval(a.X)
		v = w.whole(a.Y)
	} else {
		v = fitted(w.operate(a.X, a.Op, a.Y), a.X.Type())
	}
	root := tree.Root(a.X)
	switch x := a.X.(type) {
	case *tree.Ref:
		if root.Space == tree.Private && root.Init == nil && w.stores[root] == 1 && w.guessing == 0 && followed(root.Type) {
			w.globals[root] = v.join(value{}) // it is zero before the store
		}
	case *tree.Swizzle:
		lane := v[0]
		v = w.variable(root)
		v[x.Lanes[0]] = lane
	default:
		v = unknown(root.Type)
	}
	w.set(root, v)
	return v
}

func (w *walker) conditional(s *tree.If) {
	w.eval(s.Cond)
	way := func(holds bool, b *tree.Block) {
		if w.assume(s.Cond, holds); b != nil {
			w.stmt(b)
		}
	}
	mark := len(w.log)
	if s.Else != nil && pass.Jumps(s.Else.List) {
		way(false, s.Else)
		w.undo(mark)
		way(true, s.Then)
		return
	}
	way(true, s.Then)
	then := w.takeBack(mark)
	if way(false, s.Else); pass.Jumps(s.Then.List) {
		return
	}
	otherwise := w.takeBack(mark)
	for v, x := range then {
		if _, both := otherwise[v]; !both {
			w.set(v, x.join(w.variable(v)))
		}
	}
	for v, y := range otherwise {
		x, both := then[v]
		if !both {
			x = w.variable(v)
		}
		w.set(v, x.join(y))
	}
}

// takeBack is undo, and returns the values of the older variables that it changes.
func (w *walker) takeBack(mark int) map[*tree.Var]value {
	if len(w.log) == mark {
		return nil
	}
	changed := map[*tree.Var]value{}
	for _, c := range w.log[mark:] {
		changed[c.v] = w.vars[c.v]
	}
	w.undo(mark)
	for v := range changed {
		if _, older := w.vars[v]; !older {
			delete(changed, v)
		}
	}
	return changed
}

var (
	negated  = map[tree.Op]tree.Op{tree.Lt: tree.Ge, tree.Le: tree.Gt, tree.Gt: tree.Le, tree.Ge: tree.Lt, tree.Eq: tree.Ne, tree.Ne: tree.Eq}
	mirrored = map[tree.Op]tree.Op{tree.Lt: tree.Gt, tree.Le: tree.Ge, tree.Gt: tree.Lt, tree.Ge: tree.Le, tree.Eq: tree.Eq, tree.Ne: tree.Ne}
)

// assume narrows the variables that a condition compares, given its value.
func (w *walker) assume(cond tree.Expr, holds bool) {
	switch e := cond.(type) {
	case *tree.Unary:
		w.assume(e.X, !holds)
	case *tree.Binary:
		if e.Op == tree.And && holds || e.Op == tree.Or && !holds {
			w.assume(e.X, holds)
			w.assume(e.Y, holds)
		}
		op, compares := negated[e.Op]
		if t := e.X.Type(); !compares || t.Class != tree.Scalar || !followed(t) {
			return
		}
		if holds {
			op = e.Op
		}
		var x, y Range
		w.guess(func() { x, y = w.eval(e.X)[0], w.eval(e.Y)[0] })
		w.narrow(e.X, compared(x, op, y))
		w.narrow(e.Y, compared(y, mirrored[op], x))
	}
}

// compared returns the part of x for which x op y can hold.
func compared(x Range, op tree.Op, y Range) Range {
	switch {
	case op == tree.Lt:
		x.Hi = min(x.Hi, y.Hi-1)
	case op == tree.Le:
		x.Hi = min(x.Hi, y.Hi)
	case op == tree.Gt:
		x.Lo = max(x.Lo, y.Lo+1)
	case op == tree.Ge:
		x.Lo = max(x.Lo, y.Lo)
	case op == tree.Eq:
		x = Range{max(x.Lo, y.Lo), min(x.Hi, y.Hi)}
	case y == Range{x.Lo, x.Lo}:
		x.Lo++
	case y == Range{x.Hi, x.Hi}:
		x.Hi--
	}
	return x
}

// narrow notes that the scalar e is in r. An empty r, of code that never runs, teaches nothing.
func (w *walker) narrow(e tree.Expr, r Range) {
	if r.Lo > r.Hi {
		return
	}
	switch e := e.(type) {
	case *tree.Ref:
		w.set(e.Var, spread(r))
	case *tree.Swizzle:
		if ref, ok := e.X.(*tree.Ref); ok {
			v := w.variable(ref.Var)
			v[e.Lanes[0]] = r
			w.set(ref.Var, v)
		}
	case *tree.Convert:
		if followed(e.X.Type()) && r.Within(0, all(tree.Int).Hi) {
			w.narrow(e.X, r)
		}
	}
}

// eachStore calls f with each place that s stores to, the assignment if one does
// it, and whether that is in a loop within s.
func eachStore(s tree.Stmt, f func(target tree.Expr, a *tree.Assign, inLoop bool)) {
	var visit func(tree.Stmt, bool)
	visit = func(s tree.Stmt, inLoop bool) {
		_, isLoop := s.(*tree.Loop)
		var effect func(tree.Expr)
		effect = func(e tree.Expr) {
			if chain, ok := e.(*tree.Comma); ok {
				effect(chain.X)
				effect(chain.Y)
			}
			a, _ := e.(*tree.Assign)
			if a != nil {
				effect(a.Y)
			}
			pass.Targets(e, func(target tree.Expr) { f(target, a, inLoop || isLoop) })
		}
		tree.Parts(s, func(e *tree.Expr) { effect(*e) }, func(inner tree.Stmt) { visit(inner, inLoop || isLoop) })
	}
	visit(s, false)
}

// forget drops what is known of the variables that s stores to.
func (w *walker) forget(s tree.Stmt) {
	eachStore(s, func(target tree.Expr, _ *tree.Assign, _ bool) {
		if v := tree.Root(target); w.knows(v) {
			w.set(v, unknown(v.Type))
		}
	})
}

func (w *walker) knows(v *tree.Var) bool {
	_, ok := w.vars[v]
	return ok
}

// counter is a scalar that each round of a loop steps at most once.
type counter struct {
	step  *tree.Assign
	start Range
}

func (w *walker) loop(s *tree.Loop) {
	for _, init := range s.Init {
		w.stmt(init)
	}
	post := pass.Unchain(s.Post)
	round := tree.NewBlock(append([]tree.Stmt{s.Body}, post...)...)
	var counters []counter
	stores := map[*tree.Var]int{}
	eachStore(round, func(target tree.Expr, a *tree.Assign, inLoop bool) {
		v := tree.Root(target)
		if stores[v]++; a != nil && !inLoop && v.Type.Class == tree.Scalar && w.knows(v) {
			counters = append(counters, counter{a, w.vars[v][0]})
		}
	})
	w.forget(round)
	test := func() {
		if s.Cond != nil && s.Kind != tree.DoWhile {
			w.assume(s.Cond, true)
		}
	}
	for _, c := range counters {
		if stores[tree.Root(c.step.X)] == 1 {
			w.bound(c, test, stores)
		}
	}
	// The test and the step are each walked from what holds throughout.
	mark := len(w.log)
	if s.Cond != nil {
		w.eval(s.Cond)
	}
	for _, step := range post {
		w.stmt(step)
	}
	w.undo(mark)
	test()
	for _, c := range counters {
		if v := tree.Root(c.step.X); stores[v] == 1 {
			w.set(v, spread(c.reached(w.vars[v][0])))
		}
		w.noteWrap(s, c.step, stores[tree.Root(c.step.X)] == 1)
	}
	w.stmt(s.Body)
	w.undo(mark)
}

// reached returns r, which holds the counter, without the top that its stride passes over.
func (c counter) reached(r Range) Range {
	if stride, ok := c.step.Y.(*tree.Const); ok && c.step.Op == tree.Add && c.start.Lo == c.start.Hi && r.Lo == c.start.Lo {
		if n := constant(stride)[0].Lo; n > 0 && r.Hi+n <= all(stride.T.Kind).Hi {
			r.Hi -= (r.Hi - r.Lo) % n
		}
	}
	return r
}

// bound finds a range that holds a counter's start, and that its step never leaves.
func (w *walker) bound(c counter, test func(), stores map[*tree.Var]int) {
	v := tree.Root(c.step.X)
	whole := all(v.Type.Kind)
	for _, r := range []Range{{min(c.start.Lo, 0), c.start.Hi}, {whole.Lo, c.start.Hi}, {c.start.Lo, whole.Hi}} {
		var next Range
		w.guess(func() {
			w.set(v, spread(r))
			test()
			tree.Each(c.step.Y, func(ref *tree.Ref) { // what the test says of these may not hold at the step
				if ref.Var != v && stores[ref.Var] > 0 {
					w.set(ref.Var, unknown(ref.T))
				}
			})
			next = w.whole(c.step)[0]
		})
		if r != whole && next.Within(r.Lo, r.Hi) {
			w.set(v, spread(c.start.join(next)))
			return
		}
	}
}
