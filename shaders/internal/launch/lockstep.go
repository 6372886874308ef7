package launch

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A short invocation spends its time waiting for loads, and no driver starts the
// next invocation's loads before this one's store, which might alias them. But
// invocations are unordered, so a thread may run several in lockstep, statement
// by statement, with all their loads under way at once.
const (
	// Past these a shader has enough work to hide the wait, and copies of it
	// would cost registers and compile time.
	maxLockstepNodes   = 200
	maxLockstepScalars = 32 // in the entry's variables and stored values
)

// lockstep writes the statements that run shape.Lockstep invocations together.
type lockstep struct {
	id     *tree.Var // the global that called functions read
	lanes  [shape.Lockstep]tree.Cloner
	list   []tree.Stmt
	stored bool
	steady map[*tree.Loop]bool
}

// lockstepBody returns the body of a loop that runs the invocations whose ids
// idOf gives, or nil if the shader does not lend itself to that. Should they not
// all take the same way, the body breaks before it has had any effect.
func (r *Rewriter) lockstepBody(idOf func(lane int) tree.Expr) *tree.Block {
	hasGlobals := slices.ContainsFunc(r.m.Globals, func(v *tree.Var) bool { return v.Space == tree.Private && v != r.id })
	if hasGlobals || !isShort(r.m) {
		return nil
	}
	l := &lockstep{id: r.id, steady: pass.SteadyLoops(r.m.Entry, false)}
	for i := range l.lanes {
		id := local("id", uvec3)
		l.lanes[i].Vars = map[*tree.Var]*tree.Var{r.id: id}
		l.list = append(l.list, &tree.Decl{Var: id, Init: idOf(i)})
	}
	if !l.add(r.m.Entry.Body.List) || !l.stored {
		return nil
	}
	return tree.NewBlock(l.list...)
}

// SharesLoops reports whether several invocations of a shader with loops could run in lockstep, with one counter for each loop.
func SharesLoops(m *tree.Module) bool {
	r := &Rewriter{m: m, id: local("id", uvec3)}
	if r.lockstepBody(func(int) tree.Expr { return tree.NewZero(uvec3) }) == nil {
		return false
	}
	steady, apart := pass.SteadyLoops(m.Entry, false), 0
	tree.EachStmt(m, func(*tree.Loop) { apart++ })
	var visit func(*tree.Block)
	visit = func(b *tree.Block) {
		for i, s := range b.List {
			if loop, ok := s.(*tree.Loop); ok && steady[loop] {
				apart--
				visit(loop.Body)
			} else if branch, ok := s.(*tree.If); ok && b == m.Entry.Body && i == len(b.List)-1 && !isQuiet(s) { // see add
				visit(branch.Then)
			}
		}
	}
	visit(m.Entry.Body)
	return apart == 0
}

func isShort(m *tree.Module) bool {
	nodes, scalars := 0, 0
	tree.Each(m, func(tree.Expr) { nodes++ })
	tree.Statements(m.Entry.Body, func(s tree.Stmt) {
		if d, ok := s.(*tree.Decl); ok {
			scalars += d.Var.Type.Components()
		} else if store := bufferStore(s); store != nil {
			scalars += store.X.Type().Components()
		}
	})
	return nodes <= maxLockstepNodes && scalars <= maxLockstepScalars
}

// add appends statements that end the entry, and reports whether it could.
func (l *lockstep) add(list []tree.Stmt) bool {
	for i, s := range list {
		branch, _ := s.(*tree.If)
		guards := branch != nil && branch.Else == nil && !l.stored && isQuiet(&tree.Eval{X: branch.Cond})
		switch store := bufferStore(s); {
		case isQuiet(s) && !tree.Has[*tree.Return](s):
			l.each(s)
		case store != nil && isValue(store.X) && isValue(store.Y):
			l.store(store)
		case guards && len(branch.Then.List) == 1 && isReturn(branch.Then.List[0]):
			l.each(tree.NewIf(branch.Cond, &tree.Break{}))
		case guards && i == len(list)-1:
			l.each(tree.NewIf(tree.NewUnary(tree.Not, branch.Cond), &tree.Break{}))
			return l.add(branch.Then.List)
		default:
			return isReturn(s)
		}
	}
	return true
}

// each appends every lane's copy of s.
func (l *lockstep) each(s tree.Stmt) {
	if d, ok := s.(*tree.Decl); ok && d.Var.Space == tree.Constant {
		l.list = append(l.list, s)
		return
	}
	if loop, ok := s.(*tree.Loop); ok && l.steady[loop] {
		l.share(loop)
		return
	}
	calls := tree.Any(s, func(*tree.Call) bool { return true })
	for i := range l.lanes {
		if calls {
			l.list = append(l.list, tree.NewStore(tree.NewRef(l.id), l.lanes[i].Expr(tree.NewRef(l.id))))
		}
		l.list = append(l.list, l.lanes[i].Stmt(s))
	}
}

// share appends one loop for all the lanes, which the first one's head steers. What they all load in a round is then loaded once.
func (l *lockstep) share(loop *tree.Loop) {
	first, outer := &l.lanes[0], l.list
	counter := first.Stmt(loop.Init[0]).(*tree.Decl)
	for i := range l.lanes {
		l.lanes[i].Vars[loop.Init[0].(*tree.Decl).Var] = counter.Var
	}
	l.list = nil
	for _, s := range loop.Body.List {
		l.each(s)
	}
	common := *loop
	common.Init, common.Cond, common.Post, common.Body = []tree.Stmt{counter}, first.Expr(loop.Cond), first.Expr(loop.Post), tree.NewBlock(l.list...)
	l.list = append(outer, &common)
}

// store computes every lane's value before it stores any.
func (l *lockstep) store(a *tree.Assign) {
	value := local("value", a.X.Type())
	if a.Op == "" {
		l.each(&tree.Decl{Var: value, Init: a.Y})
	} else {
		l.each(&tree.Decl{Var: value, Init: a.X})
		l.each(&tree.Eval{X: &tree.Assign{Node: a.Node, Op: a.Op, X: tree.NewRef(value), Y: a.Y}})
	}
	l.each(tree.NewStore(a.X, tree.NewRef(value)))
	l.stored = true
}

// bufferStore returns the assignment to a buffer that s is, or nil.
func bufferStore(s tree.Stmt) *tree.Assign {
	if a := pass.StoreOf(s); a != nil && tree.Root(a.X).Space == tree.Storage {
		return a
	}
	return nil
}

func isReturn(s tree.Stmt) bool {
	_, ok := s.(*tree.Return)
	return ok
}

// isQuiet reports whether s, with all that it calls, changes only local variables.
func isQuiet(s tree.Stmt) bool {
	return keepsTo(s, func(v *tree.Var) bool { return v.Space == tree.Local || v.Space == tree.Param }, map[*tree.Func]bool{})
}

// isValue reports whether e changes nothing.
func isValue(e tree.Expr) bool {
	s := &tree.Eval{X: e}
	return isQuiet(s) && keepsTo(s, func(*tree.Var) bool { return false }, nil)
}

// keepsTo reports whether s writes only allowed variables, and has no other
// effect. It looks into the functions that are not in seen, unless that is nil.
func keepsTo(s tree.Stmt, allowed func(*tree.Var) bool, seen map[*tree.Func]bool) bool {
	return !pass.Changes(s, func(v *tree.Var) bool { return !allowed(v) }) && !tree.Any(s, func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Builtin:
			return e.IsAtomic() || e.IsFence() || e.Fn == tree.FnImageStore
		case *tree.Call:
			if seen != nil && !seen[e.Func] {
				seen[e.Func] = true
				return !keepsTo(e.Func.Body, allowed, seen)
			}
		}
		return false
	})
}
