package barrier

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// walker makes one pass over a function. Its state is a stack of doubts: first
// whether live may be cleared, then one for each frame and each local in scope.
type walker struct {
	*analysis
	*plan
	state  []doubt
	slots  map[*tree.Var]slot
	stack  []*frame
	result doubt
	rounds int  // how many loops lie around the place
	again  bool // one of them has more to learn from its own end
	grew   bool // the plan has changed, so another pass is due
}

// slot is a local's place in the state, and how many frames lie around it.
type slot struct{ index, depth int }

// frame is a stretch of code at whose end invocations that parted come together: a
// function, a loop, one round of it (known by its body), a switch or an if.
type frame struct {
	owner any
	index int     // in the state
	syncs bool    // it has a barrier
	exit  []doubt // the state at the jumps to its end
	start []doubt // the state before the branches of an if or a switch
}

func (w *walker) declare(v *tree.Var, d doubt) {
	w.slots[v] = slot{len(w.state), len(w.stack)}
	w.state = append(w.state, d)
}

func (w *walker) push(owner any, d doubt, syncs bool) *frame {
	var f *frame
	if n := len(w.stack); n < cap(w.stack) {
		f = w.stack[:n+1][n] // one that has ended, for its buffers
	}
	if f == nil {
		f = &frame{}
	}
	*f = frame{owner: owner, index: len(w.state), syncs: syncs, exit: f.exit[:0], start: f.start[:0]}
	w.stack, w.state = append(w.stack, f), append(w.state, d|w.frames[owner])
	return f
}

func (w *walker) pop() {
	f := w.stack[len(w.stack)-1]
	w.stack, w.state = w.stack[:len(w.stack)-1], w.state[:f.index]
	if join(w.state, f.exit); f.syncs {
		w.settle()
	}
}

// settle notes whether any invocation is held, in a place that all of them reach.
func (w *walker) settle() { w.state[0] = w.split(0) & held }

func (w *walker) unsure() bool { return w.state[0] != 0 }

// split returns the doubts of the frames from a depth on.
func (w *walker) split(depth int) (d doubt) {
	for _, f := range w.stack[depth:] {
		d |= w.state[f.index]
	}
	return d
}

// branched returns the doubts of the frames in which invocations really part.
func (w *walker) branched() (d doubt) {
	for _, f := range w.stack {
		if w.state[f.index]&held == 0 {
			d |= w.state[f.index]
		}
	}
	return d
}

// part records that some invocations leave for the end of f. For a loop or a switch
// WGSL takes that to hold throughout, so the next pass does too.
func (w *walker) part(f *frame, d doubt) {
	w.state[f.index] |= d
	switch f.owner.(type) {
	case *tree.Loop, *tree.Switch:
		w.grew = w.grew || d&^w.frames[f.owner] != 0
		w.frames[f.owner] |= d
	}
}

func (w *walker) set(flag *bool) { w.grew, *flag = w.grew || !*flag, true }

// list walks statements; ahead says that a barrier may follow them in this function.
func (w *walker) list(list []tree.Stmt, ahead bool) {
	last := -1
	for i, s := range list {
		if w.syncs[s] {
			last = i
		}
	}
	for i, s := range list {
		w.guard(s, ahead || i < last)
	}
}

func (w *walker) block(b *tree.Block, ahead bool) {
	if b != nil {
		size := len(w.state)
		w.list(b.List, ahead)
		w.state = w.state[:size]
	}
}

// guard decides whether held invocations must skip s, and walks it.
func (w *walker) guard(s tree.Stmt, ahead bool) {
	w.masked[s] = w.unsure() && w.syncs[s]
	w.guarded[s] = w.unsure() && !w.syncs[s] && !w.inPlainBreakable() && !w.runsForAll(s, ahead)
	if !w.guarded[s] {
		w.stmt(s, ahead)
		return
	}
	if d, ok := s.(*tree.Decl); ok {
		w.declare(d.Var, opaque|w.value(d.Init))
		return
	}
	w.state[0] = 0
	w.push(nil, opaque, false)
	w.stmt(s, ahead)
	w.pop()
	w.state[0] = held
}

// inPlainBreakable reports whether the place is in a loop or switch without
// barriers. An invocation that clears live there breaks out of it.
func (w *walker) inPlainBreakable() bool {
	return slices.ContainsFunc(w.stack, func(f *frame) bool { return isBreakable(f.owner) && !f.syncs })
}

func isBreakable(owner any) bool {
	switch owner.(type) {
	case *tree.Loop, *tree.Switch:
		return true
	}
	return false
}

// runsForAll reports whether held invocations should run s too. That keeps the
// counters of loops with barriers uniform, and is safe where a variable ends before
// they go on.
func (w *walker) runsForAll(s tree.Stmt, ahead bool) bool {
	switch s := s.(type) {
	case *tree.Decl:
		return s.Init == nil || s.Var.Space == tree.Constant || ahead && w.vars[s.Var] && w.isUniform(s.Init)
	case *tree.Eval:
		a, ok := s.X.(*tree.Assign)
		return ok && ahead && w.vars[tree.Root(a.X)] && w.split(w.slots[tree.Root(a.X)].depth) == 0 && w.isUniform(a.X) && w.isUniform(a.Y)
	case *tree.If:
		return ahead && w.stmts[s] && w.isUniform(s.Cond)
	case *tree.Block:
		return ahead && w.stmts[s]
	case *tree.Break, *tree.Continue, *tree.Return:
		depth := w.target(s)
		return w.matters(depth, ahead) && w.parting(s, depth) == 0
	}
	return false
}

// isUniform reports whether e is uniform, and harmless to evaluate.
func (w *walker) isUniform(e tree.Expr) bool { return !w.hazardous(e) && w.value(e) == 0 }

func (a *analysis) hazardous(e tree.Expr) bool { return tree.Any(e, a.hazard) }

func (w *walker) stmt(s tree.Stmt, ahead bool) {
	switch s := s.(type) {
	case *tree.Block:
		w.block(s, ahead)
	case *tree.Decl:
		if s.Var.Space != tree.Constant {
			w.declare(s.Var, w.value(s.Init)|w.branched())
		}
	case *tree.Eval:
		w.eval(s)
	case *tree.If:
		w.conditional(s, ahead)
	case *tree.Loop:
		w.loop(s, ahead)
	case *tree.Switch:
		w.branch(s, ahead)
	case *tree.Return:
		w.result |= (w.value(s.X) | w.split(0)) &^ held
		w.jump(s, ahead)
	default:
		w.jump(s, ahead)
	}
}

func (w *walker) eval(s *tree.Eval) {
	a, ok := s.X.(*tree.Assign)
	if !ok {
		w.value(s.X)
		if b, ok := s.X.(*tree.Builtin); ok && !b.IsSubgroup() && w.syncs[s] {
			w.warn[s] = w.split(0)&varying != 0
		}
		return
	}
	d := w.value(a.Y)
	if a.Op != "" {
		d |= w.value(a.X)
	}
	if w.masked[s] { // the call is made by all, and its result is stored under a guard
		d |= opaque
	}
	w.store(a.X, d)
}

// target returns the depth of the frame whose end a jump leads to.
func (w *walker) target(jump tree.Stmt) int {
	for depth, f := range slices.Backward(w.stack) {
		_, isRound := f.owner.(*tree.Block)
		switch jump.(type) {
		case *tree.Break:
			if isBreakable(f.owner) {
				return depth
			}
		case *tree.Continue:
			if isRound {
				return depth
			}
		}
	}
	return 0
}

// matters reports whether a jump to the end of a frame may pass a barrier.
func (w *walker) matters(depth int, ahead bool) bool {
	if depth == 0 {
		return ahead
	}
	return w.stack[depth].syncs
}

// parting returns why only some invocations may take a jump.
func (w *walker) parting(jump tree.Stmt, depth int) doubt {
	d := w.split(depth+1) &^ held
	switch owner := w.stack[depth].owner.(type) {
	case *tree.Func:
		if jump.(*tree.Return).X != nil && w.unsure() { // some already have their result
			d |= opaque
		}
	case *tree.Block:
		if w.loops[w.stack[depth-1].owner.(*tree.Loop)].opened { // a real continue would skip the tail
			d |= opaque
		}
	case *tree.Switch:
		if w.partial[owner] {
			d |= opaque
		}
	}
	return d
}

func (w *walker) jump(s tree.Stmt, ahead bool) {
	depth := w.target(s)
	target, d := w.stack[depth], w.parting(s, depth)
	w.partial[s] = d != 0 && w.matters(depth, ahead)
	_, isContinue := s.(*tree.Continue)
	if w.partial[s] {
		w.state[0] = held
		w.part(target, d|held)
	} else if w.part(target, d); isContinue { // WGSL does not bring them together for the next round
		w.part(w.stack[depth-1], d)
	}
	for _, f := range w.stack[depth:] {
		loop, isLoop := f.owner.(*tree.Loop)
		switch {
		case !w.partial[s]:
		case isLoop && f.syncs:
			w.set(&w.loops[loop].voted)
			w.set(&w.loops[loop].opened)
		case isBreakable(f.owner) && !f.syncs:
			w.part(f, d)
		}
	}
	if isContinue && w.partial[s] {
		w.set(&w.loops[w.stack[depth-1].owner.(*tree.Loop)].opened)
	}
	w.leave(target)
	for _, f := range w.stack[depth+1:] {
		if w.partial[s] && isBreakable(f.owner) {
			w.leave(f)
		}
	}
}

// leave records that the state at hand reaches the end of f.
func (w *walker) leave(f *frame) {
	if len(f.exit) == 0 {
		f.exit = append(f.exit, w.state[:f.index]...)
	}
	join(f.exit, w.state)
}

// ways walks the branches of s, of which cond picks one. If they have barriers and
// cond is in doubt, all invocations will go through all of them in turn.
func (w *walker) ways(s tree.Stmt, cond tree.Expr, branches []*tree.Block, ahead bool) {
	d := w.value(cond)
	if w.partial[s] = d != 0 && w.syncs[s]; w.partial[s] {
		d |= held
	}
	f := w.push(s, d, w.syncs[s])
	if !w.partial[s] {
		f.start = append(f.start, w.state...)
	}
	for i, b := range branches {
		if w.partial[s] {
			w.settle()
			w.block(b, ahead || slices.ContainsFunc(branches[i+1:], func(b *tree.Block) bool { return w.syncs[b] }))
			continue
		}
		copy(w.state, f.start)
		w.block(b, ahead)
		w.leave(f)
	}
	w.pop()
}

func (w *walker) conditional(s *tree.If, ahead bool) {
	w.ways(s, s.Cond, []*tree.Block{s.Then, s.Else}, ahead)
}

func (w *walker) branch(s *tree.Switch, ahead bool) {
	bodies := make([]*tree.Block, len(s.Cases))
	for i, c := range s.Cases {
		bodies[i] = c.Body
	}
	w.ways(s, s.X, bodies, ahead)
}

func (w *walker) planOf(s *tree.Loop) *loopPlan {
	if w.loops[s] == nil {
		p := &loopPlan{tail: pass.Unchain(s.Post)}
		for _, step := range p.tail {
			w.syncs[step] = slices.ContainsFunc(effectsOf(step.(*tree.Eval).X), w.waiting)
		}
		if s.Cond != nil {
			test := tree.NewIf(pass.Negate(s.Cond), &tree.Break{At: s.At})
			if w.stmts != nil {
				w.stmts[test] = true
			}
			if s.Kind == tree.DoWhile {
				p.tail = append(p.tail, test)
			} else {
				p.head = []tree.Stmt{test}
			}
		}
		w.loops[s] = p
	}
	return w.loops[s]
}

func (w *walker) loop(s *tree.Loop, ahead bool) {
	p, syncs := w.planOf(s), w.syncs[s]
	ahead = ahead || syncs
	p.entered = w.unsure()
	// The variables of Init end with the loop, so they belong inside its frame, but
	// they are set before any invocation has left.
	f := w.push(s, 0, syncs)
	left := w.state[f.index]
	w.state[f.index] = 0
	w.list(s.Init, ahead)
	w.state[f.index] = left
	if p.start == nil {
		p.start = make([]doubt, len(w.state))
	}
	join(p.start, w.state)
	// Only the outermost loop is repeated, which keeps nested ones from multiplying the work.
	w.rounds++
	for first := true; first || w.rounds == 1 && w.again; first = false {
		w.again = w.again && w.rounds > 1
		if join(w.state, p.start); syncs {
			w.settle()
		}
		w.list(p.head, ahead)
		w.push(s.Body, 0, syncs)
		w.block(s.Body, ahead)
		w.pop()
		w.list(p.tail, ahead)
		w.again = join(p.start, w.state) || w.again
	}
	w.rounds--
	if syncs && slices.ContainsFunc(slices.Concat(p.head, p.tail), func(step tree.Stmt) bool { return w.guarded[step] || w.masked[step] }) {
		w.set(&p.opened)
	}
	w.pop()
}
