// Package barrier makes all invocations of a workgroup reach each barrier together.
//
// Where they might not, an invocation that returns or branches away is held instead:
// it clears a flag named live, skips all that the flag guards, and attends each
// barrier until its way joins the others' again. A loop that invocations leave one by
// one runs until a vote finds that none is left in it. Other code is not changed.
//
// WGSL asks for more. It refuses a barrier unless its own analysis can prove this, so
// a condition that is read from writable memory counts as varying there. And it has
// no fence without a barrier, so each fence joins the barrier after it.
//
// Two lowerings build on this. An emulated subgroup function is such a meeting too, and
// live tells its active lanes. And Narrow lets a thread run several invocations between barriers.
package barrier

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Options say what Lower prepares a module for.
type Options struct {
	WGSL   bool
	Narrow bool // the function Narrow follows, so no invocation may return by itself from a function that waits
	// Live, if not nil, makes subgroup functions wait for the whole workgroup. It gets
	// the flag of each call that some invocations may attend without being active.
	Live map[*tree.Builtin]tree.Expr
}

// Lower rewrites a flattened module so that its barriers are in uniform control flow.
// For WGSL, the only ones left are the built-ins workgroupBarrier, storageBarrier and
// workgroupUniformLoad. It returns the bytes of shared memory that it added. Warnings go to report.
func Lower(m *tree.Module, options Options, report *diag.Reporter) int {
	subgroups := options.Live != nil
	if subgroups {
		m.Rewrite(func(e tree.Expr) tree.Expr {
			if o, ok := orderOf(e); ok && !o.waits && e.(*tree.Builtin).IsBarrier() { // a controlBarrier for a subgroup
				return tree.NewBuiltin(tree.FnSubgroupBarrier, tree.VoidType)
			}
			return e
		})
	}
	f := gather(m, subgroups)
	if !f.synchronizes {
		return 0
	}
	resources := resource.Collect(m)
	if options.WGSL {
		mergeFences(m, resources, report)
		f = gather(m, subgroups)
	}
	if !f.waits[m.Entry] {
		return 0
	}
	a := analyze(m, f, resources, options)
	r := rewriter{analysis: a, report: report}
	for _, fn := range m.Funcs {
		if f.waits[fn] {
			r.function(fn)
		}
	}
	if r.addVote() {
		return BallotBytes
	}
	return 0
}

// facts are what the source says plainly.
type facts struct {
	subgroups    bool                // their functions count as barriers
	synchronizes bool                // there is a barrier or a fence
	waits        map[*tree.Func]bool // it reaches a barrier
	syncs        map[tree.Stmt]bool  // likewise
}

func gather(m *tree.Module, subgroups bool) *facts {
	f := &facts{subgroups: subgroups, waits: map[*tree.Func]bool{}, syncs: map[tree.Stmt]bool{}}
	var visit func(tree.Stmt)
	found := false
	root := func(e *tree.Expr) {
		for _, s := range effectsOf(*e) {
			b, ok := s.(*tree.Builtin)
			f.synchronizes = f.synchronizes || ok && (b.IsFence() || f.waiting(b))
			found = found || f.waiting(s)
		}
	}
	visit = func(s tree.Stmt) {
		before := found
		found = false
		if tree.Parts(s, root, visit); found {
			f.syncs[s] = true
		}
		found = found || before
	}
	for _, fn := range m.Funcs {
		found = false
		visit(fn.Body)
		f.waits[fn] = found
	}
	return f
}

// effectsOf returns the nodes of a flattened outermost expression that may have effects.
func effectsOf(e tree.Expr) []tree.Expr {
	switch e := e.(type) {
	case *tree.Comma:
		return append(effectsOf(e.X), effectsOf(e.Y)...)
	case *tree.Assign:
		return effectsOf(e.Y)
	case *tree.Builtin:
		return []tree.Expr{e}
	case *tree.Call:
		return []tree.Expr{e}
	}
	return nil
}

// waiting reports whether the node e is a barrier, or a call that reaches one.
func (f *facts) waiting(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Builtin:
		readsBallot := e.Fn.Class() == tree.ClassBallot && e.Fn != tree.FnSubgroupBallot
		return e.IsBarrier() || e.Fn.Class() == tree.ClassTarget || f.subgroups && e.IsSubgroup() && !readsBallot
	case *tree.Call:
		return f.waits[e.Func]
	}
	return false
}

// steering finds what decides the way through a function's barriers: the locals that
// its conditions depend on, and the statements that assign those or jump.
type steering struct {
	vars  map[*tree.Var]bool
	stmts map[tree.Stmt]bool
}

func (f *facts) steeringOf(fn *tree.Func) steering {
	st := steering{vars: map[*tree.Var]bool{}, stmts: map[tree.Stmt]bool{}}
	st.mark(fn.Body)
	sources := map[*tree.Var][]tree.Expr{}
	var work []tree.Expr
	tree.Statements(fn.Body, func(s tree.Stmt) {
		if d, ok := s.(*tree.Decl); ok && d.Init != nil {
			sources[d.Var] = append(sources[d.Var], d.Init)
		}
		tree.Parts(s, func(e *tree.Expr) {
			if f.syncs[s] || st.stmts[s] {
				work = append(work, *e)
			}
			for _, step := range pass.Unchain(*e) {
				if a, ok := step.(*tree.Eval).X.(*tree.Assign); ok {
					sources[tree.Root(a.X)] = append(sources[tree.Root(a.X)], a)
				}
			}
		}, func(tree.Stmt) {})
	})
	for i := 0; i < len(work); i++ {
		tree.Each(work[i], func(ref *tree.Ref) {
			if isLocal(ref.Var) && !st.vars[ref.Var] {
				st.vars[ref.Var], work = true, append(work, sources[ref.Var]...)
			}
		})
	}
	st.mark(fn.Body)
	return st
}

func (st steering) mark(s tree.Stmt) bool {
	found := false
	switch s := s.(type) {
	case *tree.Break, *tree.Continue, *tree.Return:
		found = true
	case *tree.Eval:
		a, ok := s.X.(*tree.Assign)
		found = ok && st.vars[tree.Root(a.X)]
	default:
		tree.Parts(s, func(*tree.Expr) {}, func(inner tree.Stmt) { found = st.mark(inner) || found })
	}
	if found {
		st.stmts[s] = true
	}
	return found
}

func isLocal(v *tree.Var) bool { return v != nil && (v.Space == tree.Local || v.Space == tree.Param) }
