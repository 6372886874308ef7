package barrier

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var boolType = tree.ScalarOf(tree.Bool)

// rewriter carries out the plans.
type rewriter struct {
	*analysis
	report *diag.Reporter
	vote   *tree.Func

	// These belong to the function at hand.
	*plan
	fn           *tree.Func
	live, result *tree.Var
	warned       bool // one warning is enough, as one return can lead past many barriers
	order        map[tree.Stmt]int
	lastUse      map[*tree.Var]int
	scopes       []*scope // the loops and switches around the place
	drops        int      // how many jumps have become a clearing of live
}

// scope is a loop or a switch, with the flags of the invocations that wait for its
// end and for the end of its round.
type scope struct {
	owner         tree.Stmt
	left, skipped *tree.Var
	passed        bool // a jump that clears live leads out of it
}

func newVar(name string, t *tree.Type) *tree.Var {
	return &tree.Var{Name: name, Type: t, Space: tree.Local, Binding: -1, Added: true}
}

// flag returns a use of *v, which it makes if need be.
func flag(v **tree.Var, name string) tree.Expr {
	if *v == nil {
		*v = newVar(name, boolType)
	}
	return tree.NewRef(*v)
}

func (r *rewriter) isLive() tree.Expr { return flag(&r.live, "live") }

func (r *rewriter) setLive(to tree.Expr) tree.Stmt { return tree.NewStore(r.isLive(), to) }

func (r *rewriter) ifLive(list ...tree.Stmt) tree.Stmt { return tree.NewIf(r.isLive(), list...) }

// rejoin surrounds list with the declaration of a flag and the release of the
// invocations that set it. The flag is nil if none did.
func (r *rewriter) rejoin(v *tree.Var, list []tree.Stmt) []tree.Stmt {
	if v == nil {
		return list
	}
	list = slices.Insert(list, 0, tree.Stmt(&tree.Decl{Var: v, Init: tree.NewBool(false)}))
	return then(list, r.setLive(tree.NewBinary(tree.Or, r.isLive(), tree.NewRef(v))))
}

// then appends statements that can be reached.
func then(list []tree.Stmt, more ...tree.Stmt) []tree.Stmt {
	if pass.Jumps(list) {
		return list
	}
	return append(list, more...)
}

func (r *rewriter) function(fn *tree.Func) {
	r.plan, r.fn, r.live, r.result, r.warned = r.plans[fn], fn, nil, nil, false
	r.number(fn.Body)
	list := r.list(nil, fn.Body.List)
	if r.result != nil {
		list = then(append([]tree.Stmt{&tree.Decl{Var: r.result}}, list...), &tree.Return{X: tree.NewRef(r.result)})
	} else if fn.Result.Class != tree.Void { // for those that were held when they called it
		list = then(list, &tree.Return{X: tree.NewZero(fn.Result)})
	}
	switch {
	case r.entry&held != 0:
		r.isLive()
		r.live.Space, fn.Params = tree.Param, append(fn.Params, r.live)
	case r.live != nil:
		list = append([]tree.Stmt{&tree.Decl{Var: r.live, Init: tree.NewBool(true)}}, list...)
	}
	fn.Body.List = list
}

// list rewrites statements, and appends them to out.
func (r *rewriter) list(out, list []tree.Stmt) []tree.Stmt {
	return r.guardRuns(out, list, func(v *tree.Var, i int) bool { return i < len(list) && r.lastUse[v] >= r.order[list[i]] })
}

// guardRuns rewrites statements. Guarded ones in a row share one test of live, and a
// variable of theirs is declared before it if it is used from statement i on.
func (r *rewriter) guardRuns(out, list []tree.Stmt, usedFrom func(v *tree.Var, i int) bool) []tree.Stmt {
	for i := 0; i < len(list); {
		if !r.guarded[list[i]] {
			if s, ok := list[i].(*tree.If); ok && r.partial[s] {
				out = r.bothWays(out, s)
			} else {
				out = then(out, r.stmt(list[i])...)
			}
			i++
			continue
		}
		var run []tree.Stmt
		for drops := r.drops; i < len(list) && r.drops == drops && (r.guarded[list[i]] || isBareDecl(list[i])); i++ {
			run = then(run, r.stmt(list[i])...)
		}
		inside := run[:0]
		for _, s := range run {
			if d, ok := s.(*tree.Decl); ok && d.Var.Space != tree.Constant && usedFrom(d.Var, i) {
				if out = append(out, &tree.Decl{Var: d.Var}); d.Init == nil {
					continue
				}
				s = tree.NewStore(tree.NewRef(d.Var), d.Init)
			}
			inside = append(inside, s)
		}
		out = then(out, r.ifLive(inside...))
	}
	return out
}

func isBareDecl(s tree.Stmt) bool {
	d, ok := s.(*tree.Decl)
	return ok && (d.Init == nil || d.Var.Space == tree.Constant)
}

// number counts the statements of a function, and notes the last that uses each variable.
func (r *rewriter) number(body *tree.Block) {
	r.order, r.lastUse = map[tree.Stmt]int{}, map[*tree.Var]int{}
	visit := func(ref *tree.Ref) { r.lastUse[ref.Var] = len(r.order) }
	tree.Statements(body, func(s tree.Stmt) {
		r.order[s] = len(r.order) + 1
		tree.Parts(s, func(e *tree.Expr) { tree.Each(*e, visit) }, func(tree.Stmt) {})
	})
}

func (r *rewriter) block(b *tree.Block) []tree.Stmt {
	if b == nil {
		return nil
	}
	b.List = r.list(nil, b.List)
	return b.List
}

func (r *rewriter) stmt(s tree.Stmt) []tree.Stmt {
	switch s := s.(type) {
	case *tree.Block:
		r.block(s)
	case *tree.If:
		r.block(s.Then)
		r.block(s.Else)
	case *tree.Loop:
		return r.within(s, func(sc *scope) []tree.Stmt { return r.loop(s, sc) })
	case *tree.Switch:
		return r.within(s, func(*scope) []tree.Stmt { return r.branch(s) })
	case *tree.Break, *tree.Continue:
		return r.jump(s)
	default:
		return r.simple(s)
	}
	return []tree.Stmt{s}
}

// simple rewrites a Decl, an Eval or a Return.
func (r *rewriter) simple(s tree.Stmt) []tree.Stmt {
	if r.warn[s] && !r.warned {
		r.warned = true
		r.report.Warnf(s.(*tree.Eval).X.Pos(), "some invocations of a workgroup may not reach this barrier, which GLSL leaves undefined; "+
			"Tandem makes them attend it and do nothing, but for other compilers let all of them reach it")
	}
	var before []tree.Stmt
	var place *tree.Expr
	tree.Parts(s, func(e *tree.Expr) {
		if place = e; r.syncs[s] {
			if a, ok := (*e).(*tree.Assign); ok {
				place = &a.Y
			}
			before = r.passLive(*place, r.masked[s])
		}
	}, nil)
	_, isDecl := s.(*tree.Decl)
	if eval, ok := s.(*tree.Eval); !r.masked[s] || isDecl || ok && place == &eval.X {
		return append(before, r.jump(s)...)
	}
	given := newVar("given", (*place).Type())
	before, *place = append(before, &tree.Decl{Var: given, Init: *place}), tree.NewRef(given)
	return append(before, r.ifLive(r.jump(s)...))
}

// passLive tells a function that waits whether this invocation is held. It returns
// the statements that evaluate those arguments which a held one must not.
func (r *rewriter) passLive(e tree.Expr, masked bool) (before []tree.Stmt) {
	if b, ok := e.(*tree.Builtin); ok && b.IsSubgroup() && masked {
		r.Live[b] = r.isLive()
		return r.guardArguments(b.Args)
	}
	call, ok := e.(*tree.Call)
	switch {
	case !ok || r.plans[call.Func].entry&held == 0:
		return nil
	case !masked:
		call.Args = append(call.Args, tree.NewBool(true))
		return nil
	}
	before = r.guardArguments(call.Args)
	call.Args = append(call.Args, r.isLive())
	return before
}

func (r *rewriter) guardArguments(args []tree.Expr) (before []tree.Stmt) {
	for i, arg := range args {
		if r.hazardous(arg) {
			v := newVar("arg", arg.Type())
			before = append(before, &tree.Decl{Var: v}, r.ifLive(tree.NewStore(tree.NewRef(v), arg)))
			args[i] = tree.NewRef(v)
		}
	}
	return before
}

// jump returns s, or for a jump that would pass a barrier, what holds the invocation.
func (r *rewriter) jump(s tree.Stmt) []tree.Stmt {
	if !r.partial[s] {
		return []tree.Stmt{s}
	}
	r.drops++
	var list []tree.Stmt
	ret, isReturn := s.(*tree.Return)
	_, isBreak := s.(*tree.Break)
	for _, sc := range slices.Backward(r.scopes) {
		if _, isLoop := sc.owner.(*tree.Loop); isBreak {
			list = append(list, tree.NewStore(flag(&sc.left, "left"), tree.NewBool(true)))
			break
		} else if isLoop && !isReturn {
			list = append(list, tree.NewStore(flag(&sc.skipped, "skipped"), tree.NewBool(true)))
			break
		}
		sc.passed = true
	}
	if isReturn && ret.X != nil {
		if r.result == nil {
			r.result = &tree.Var{Name: "result", Type: r.fn.Result} // it starts at zero, as the author's variables do
		}
		list = append(list, tree.NewStore(tree.NewRef(r.result), ret.X))
	}
	if list = append(list, r.setLive(tree.NewBool(false))); r.inPlainScope() {
		list = append(list, &tree.Break{})
	}
	return list
}

func (r *rewriter) inPlainScope() bool {
	return len(r.scopes) > 0 && !r.syncs[r.scopes[len(r.scopes)-1].owner]
}

// within rewrites a loop or a switch, and lets those that left it go on after it.
func (r *rewriter) within(s tree.Stmt, rewrite func(*scope) []tree.Stmt) []tree.Stmt {
	sc := &scope{owner: s}
	r.scopes = append(r.scopes, sc)
	list := rewrite(sc)
	r.scopes = r.scopes[:len(r.scopes)-1]
	if list = r.rejoin(sc.left, list); sc.passed && r.inPlainScope() {
		list = then(list, tree.NewIf(pass.Negate(r.isLive()), &tree.Break{}))
	}
	return list
}

// bothWays leads all invocations through both branches of an if, and appends that to out.
func (r *rewriter) bothWays(out []tree.Stmt, s *tree.If) []tree.Stmt {
	others := newVar("others", boolType)
	list := []tree.Stmt{&tree.Decl{Var: others, Init: pass.Negate(s.Cond)}, r.setLive(pass.Negate(tree.NewRef(others)))}
	if r.masked[s] {
		list[0] = tree.NewStore(tree.NewRef(others), pass.Negate(s.Cond))
		list = []tree.Stmt{&tree.Decl{Var: others, Init: tree.NewBool(false)}, r.ifLive(list...)}
	}
	list = r.list(append(out, list...), s.Then.List)
	if s.Else != nil {
		done := newVar("done", boolType)
		list = append(list, &tree.Decl{Var: done, Init: r.isLive()}, r.setLive(tree.NewRef(others)))
		list, others = r.list(list, s.Else.List), done
	}
	return append(list, r.setLive(tree.NewBinary(tree.Or, r.isLive(), tree.NewRef(others))))
}

func (r *rewriter) branch(s *tree.Switch) []tree.Stmt {
	if !r.partial[s] {
		for _, c := range s.Cases {
			c.Body.List = then(r.block(c.Body), &tree.Break{})
		}
		return []tree.Stmt{s}
	}
	// Each case ends in a jump, so it leaves all invocations held.
	selector, entered := newVar("selector", s.X.Type()), newVar("entered", boolType)
	list := []tree.Stmt{
		&tree.Decl{Var: selector}, r.ifLive(tree.NewStore(tree.NewRef(selector), s.X)), &tree.Decl{Var: entered, Init: r.isLive()},
	}
	var labels []*tree.Const
	for _, c := range s.Cases {
		if !c.Default {
			labels = append(labels, c.Values...)
		}
	}
	for _, c := range s.Cases {
		chosen := pass.Matches(tree.NewRef(selector), c.Values)
		if c.Default {
			chosen = pass.Negate(pass.Matches(tree.NewRef(selector), labels))
		}
		list = append(list, r.setLive(tree.NewBinary(tree.And, tree.NewRef(entered), chosen)))
		list = append(list, r.block(c.Body)...)
	}
	return list
}
