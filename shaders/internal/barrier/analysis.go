package barrier

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The analysis follows WGSL's (section 15.2), and never calls uniform what that
// does not. It looks at the code as it will be after the rewrite, so it also decides
// what to rewrite: a statement under a guard, for one, makes its target vary.

// doubt says why a value, or the way that invocations take, may not be uniform.
type doubt = byte

const (
	opaque  doubt = 1 << iota // WGSL cannot tell, as with all that is read from writable memory
	varying                   // it really depends on the invocation
	held                      // of a frame: invocations wait for its end with live cleared
)

type analysis struct {
	*facts
	Options
	m        *tree.Module
	unproved doubt // about what is uniform though WGSL cannot tell: opaque or none
	hazard   func(tree.Expr) bool
	written  map[*tree.Var]bool  // the resources that are
	privates map[*tree.Var]doubt // of all that is ever stored in each
	plans    map[*tree.Func]*plan
	// Functions without barriers are analysed for each list of doubts about their arguments.
	outcomes map[*tree.Func]map[string]outcome
	changed  bool
}

// outcome is the doubts about what a function gives: each parameter, then the result.
type outcome []doubt

// plan is the analysis of one function. One with barriers has a single plan, for
// the worst of its calls.
type plan struct {
	steering
	params  []doubt
	entry   doubt // about the invocations that call it
	outcome outcome
	current bool // outcome is of this round

	// What earlier passes found. These only grow.
	frames map[any]doubt
	loops  map[*tree.Loop]*loopPlan

	// The decisions, as of the last pass.
	guarded map[tree.Stmt]bool // it runs only where live is set
	masked  map[tree.Stmt]bool // it waits at a barrier, where live may be cleared
	partial map[tree.Stmt]bool // a jump that clears live, or a branch of which all invocations take every way
	warn    map[tree.Stmt]bool // a barrier that invocations may really miss
}

// loopPlan has a loop's tests and steps as statements.
type loopPlan struct {
	head, tail []tree.Stmt
	start      []doubt // the state at the start of a round
	voted      bool    // invocations leave it one by one
	opened     bool    // head and tail go into the body
	entered    bool    // live may be cleared on entry
}

func newPlan(fn *tree.Func) *plan {
	return &plan{
		params: make([]doubt, len(fn.Params)), frames: map[any]doubt{}, loops: map[*tree.Loop]*loopPlan{},
		guarded: map[tree.Stmt]bool{}, masked: map[tree.Stmt]bool{}, partial: map[tree.Stmt]bool{}, warn: map[tree.Stmt]bool{},
	}
}

func analyze(m *tree.Module, f *facts, resources []resource.Resource, options Options) *analysis {
	a := &analysis{
		facts: f, Options: options, m: m, hazard: pass.Hazards(m),
		written: map[*tree.Var]bool{}, privates: map[*tree.Var]doubt{}, plans: map[*tree.Func]*plan{},
	}
	if options.WGSL || f.subgroups { // subgroups may part at a value that changes while they read it
		a.unproved = opaque
	}
	for _, r := range resources {
		a.written[r.Var] = r.Written
	}
	for _, fn := range m.Funcs {
		if f.waits[fn] {
			a.plans[fn] = newPlan(fn)
			a.plans[fn].steering = f.steeringOf(fn)
		}
	}
	for a.changed = true; a.changed; {
		a.changed, a.outcomes = false, map[*tree.Func]map[string]outcome{}
		for _, p := range a.plans {
			p.current = false
		}
		a.call(m.Entry, nil, 0)
	}
	return a
}

// maxContexts bounds how often one function is analysed in a round.
const maxContexts = 16

// call returns what fn gives for such arguments, when entry describes its callers.
func (a *analysis) call(fn *tree.Func, args []doubt, entry doubt) outcome {
	if p := a.plans[fn]; p != nil {
		if grew := join(p.params, args); grew || entry&^p.entry != 0 || !p.current {
			a.changed = a.changed || p.current // earlier calls were told less
			p.entry |= entry
			p.outcome, p.current = a.run(fn, p), true
		}
		return p.outcome
	}
	if a.outcomes[fn] == nil {
		a.outcomes[fn] = map[string]outcome{}
	}
	known := a.outcomes[fn]
	if _, ok := known[string(args)]; !ok && len(known) >= maxContexts {
		args = slices.Repeat([]doubt{opaque | varying}, len(args))
	}
	if _, ok := known[string(args)]; !ok {
		p := newPlan(fn)
		p.params = args
		known[string(args)] = a.run(fn, p)
	}
	return known[string(args)]
}

// join adds the doubts in from to those in to, and reports whether any was new.
func join(to, from []doubt) (grew bool) {
	for i := range min(len(to), len(from)) {
		grew = grew || from[i]&^to[i] != 0
		to[i] |= from[i]
	}
	return grew
}

func (a *analysis) run(fn *tree.Func, p *plan) outcome {
	for {
		w := walker{analysis: a, plan: p, state: make([]doubt, 1), slots: map[*tree.Var]slot{}}
		for i, param := range fn.Params {
			w.declare(param, p.params[i])
		}
		w.push(fn, p.entry, a.waits[fn])
		for _, param := range fn.Params {
			if param.Direction == tree.In { // it ends with the call, so an invocation that has returned never misses it
				w.slots[param] = slot{w.slots[param].index, 1}
			}
		}
		w.settle()
		w.list(fn.Body.List, a.Narrow && a.waits[fn])
		w.pop()
		if !w.grew {
			return append(slices.Clone(w.state[1:]), w.result)
		}
	}
}

// value returns the doubts about an expression, and applies its effects on locals.
func (w *walker) value(e tree.Expr) doubt {
	switch e := e.(type) {
	case nil:
		return 0
	case *tree.Ref:
		return w.variable(e.Var)
	case *tree.Length: // the size of a buffer is uniform, whatever is in it
		return 0
	case *tree.Swizzle:
		if ref, ok := e.X.(*tree.Ref); ok && w.isFlat(ref.Var, e.Lanes) {
			return w.unproved
		}
	case *tree.Call:
		return w.callValue(e)
	}
	var d doubt
	tree.Operands(e, func(operand *tree.Expr) { d |= w.value(*operand) })
	if b, ok := e.(*tree.Builtin); ok {
		if b.IsAtomic() && !onlyReads(b) || b.IsSubgroup() {
			d |= opaque | varying
		}
		pass.Targets(b, func(target tree.Expr) { w.store(target, d) })
	}
	return d
}

// onlyReads reports whether an atomic function is a load, or stands in for one.
func onlyReads(b *tree.Builtin) bool {
	if a := b.Fn.Action(); b.Fn.Class() == tree.ClassAtomic && (a == tree.ActAdd || a == tree.ActOr) {
		c, ok := b.Args[1].(*tree.Const)
		return ok && c.Bits[0] == 0
	}
	return b.Direction(0) == tree.In
}

// isFlat reports whether v is an invocation's id, and the workgroup is one wide along those axes.
func (w *walker) isFlat(v *tree.Var, axes []int) bool {
	return (v.Input == tree.LocalInvocationID || v.Input == tree.GlobalInvocationID) &&
		!slices.ContainsFunc(axes, func(axis int) bool { return w.m.LocalSize[axis] > 1 })
}

func (w *walker) variable(v *tree.Var) doubt {
	switch v.Space {
	case tree.Local, tree.Param:
		return w.state[w.slots[v].index]
	case tree.Input:
		switch {
		case v.Input == tree.WorkGroupID, v.Input == tree.NumWorkGroups, v.Input == tree.SubgroupSize, v.Input == tree.NumSubgroups:
			return 0
		case w.m.LocalSize == [3]int{1, 1, 1}:
			return w.unproved
		}
		return opaque | varying
	case tree.Private, tree.Shared:
		return w.unproved | w.privates[v]
	}
	if w.written[v] {
		return w.unproved
	}
	return 0
}

func (w *walker) callValue(e *tree.Call) doubt {
	args := make([]doubt, len(e.Args))
	for i, arg := range e.Args {
		args[i] = w.value(arg)
	}
	var entry, extra doubt
	if w.waits[e.Func] {
		entry = w.split(0)
	} else if w.unsure() && w.hazard(e) { // it will be guarded
		extra = opaque
	}
	out := w.call(e.Func, args, entry)
	for i, p := range e.Func.Params {
		if p.Direction != tree.In {
			w.store(e.Args[i], out[i]|extra)
		}
	}
	return out[len(args)] | extra
}

// store records that a value with the doubts d is put in target.
func (w *walker) store(target tree.Expr, d doubt) {
	v := tree.Root(target)
	if !isLocal(v) {
		if d = (d | w.split(0)) &^ (held | w.unproved); v.Space == tree.Private && d&^w.privates[v] != 0 {
			w.privates[v], w.changed = w.privates[v]|d, true
		}
		return
	}
	if _, whole := target.(*tree.Ref); !whole {
		d |= w.value(target)
	}
	s := w.slots[v]
	w.state[s.index] = (d | w.split(s.depth) | w.branched()) &^ held
}
