package barrier

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Narrow runs a workgroup on a row of so many threads. It wants what Lower leaves with
// Options.Narrow, and for subgroups a number of threads that their size divides.
//
// Thread t runs the invocations t, t + threads and so on. Each of these has a copy of the
// variables and of the code between barriers, so its values stay in registers. The barriers, and
// the branches, loops and jumps that lead to them, are the same for all, and are written once. So is
// the head of any other loop that makes the same rounds for all:
//
//	x = f(lane); barrier(); g(x);   becomes   x = f(t); x_2 = f(t + 256); barrier(); g(x); g(x_2);
func Narrow(m *tree.Module, threads int) {
	n := narrower{facts: gather(m, false), m: m, threads: threads, lanes: m.Invocations()}
	n.copies = make([]tree.Cloner, (n.lanes+threads-1)/threads)
	if !n.waits[m.Entry] {
		author := m.Entry
		m.Entry = &tree.Func{Name: author.Name, At: author.At, Result: tree.VoidType, Body: tree.NewBlock(&tree.Eval{X: tree.NewCall(author)})}
		m.Funcs, n.waits[m.Entry], author.Name = append(m.Funcs, m.Entry), true, "invocation"
	}
	n.deriveIDs()
	n.plainCalls()
	for i := range n.copies {
		n.copies[i] = tree.Cloner{Vars: map[*tree.Var]*tree.Var{}, Funcs: map[*tree.Func]*tree.Func{}}
	}
	n.copyGlobals()
	funcs := m.Funcs
	m.Funcs = nil
	for _, fn := range funcs {
		n.function(fn)
	}
	m.LocalSize = [3]int{threads, 1, 1}
}

type narrower struct {
	*facts
	m              *tree.Module
	threads, lanes int
	copies         []tree.Cloner       // one for each of a thread's invocations
	steady         map[*tree.Loop]bool // of the function at hand
}

func (n *narrower) input(id tree.InputID) tree.Expr { return tree.NewRef(n.m.Input(id)) }

// ragged reports whether some threads have one invocation fewer.
func (n *narrower) ragged() bool { return n.lanes%n.threads != 0 }

// deriveIDs writes the inputs that depend on the group's size in terms of those that do not.
func (n *narrower) deriveIDs() {
	with := func(op tree.Op, x tree.Expr, y int) tree.Expr { return tree.NewBinary(op, x, tree.NewUint(y)) }
	id := func(input tree.InputID, axis int) tree.Expr {
		size, e := n.m.LocalSize, n.input(tree.LocalInvocationIndex)
		step := [3]int{1, size[0], size[0] * size[1]}[axis]
		if step > 1 {
			e = with(tree.Div, e, step)
		}
		if step*size[axis] < n.lanes {
			e = with(tree.Rem, e, size[axis])
		}
		if input == tree.GlobalInvocationID {
			e = tree.NewBinary(tree.Add, with(tree.Mul, tree.NewSwizzle(n.input(tree.WorkGroupID), axis), size[axis]), e)
		}
		return e
	}
	made := map[tree.Expr]bool{}
	n.m.Rewrite(func(e tree.Expr) tree.Expr {
		if s, ok := e.(*tree.Swizzle); ok && made[s.X] && len(s.Lanes) == 1 {
			return s.X.(*tree.Construct).Args[s.Lanes[0]]
		} else if ref, ok := e.(*tree.Ref); ok {
			switch input := ref.Var.Input; input {
			case tree.LocalInvocationID, tree.GlobalInvocationID:
				e = tree.NewConstruct(ref.T, id(input, 0), id(input, 1), id(input, 2))
				made[e] = true
			case tree.NumSubgroups:
				e = with(tree.Add, tree.NewBinary(tree.Div, tree.NewUint(n.lanes-1), n.input(tree.SubgroupSize)), 1)
			}
		}
		return e
	})
}

// plainCalls makes each call that waits a statement of its own, whose result is an out
// argument. One call can then serve all of a thread's invocations.
func (n *narrower) plainCalls() {
	pass.Expand(n.m, func(s tree.Stmt) (list []tree.Stmt) {
		var place *tree.Expr
		tree.Parts(s, func(e *tree.Expr) { place = e }, func(tree.Stmt) {})
		if a := pass.StoreOf(s); a != nil {
			place = &a.Y
		}
		var call *tree.Call
		if place != nil {
			call, _ = (*place).(*tree.Call)
		}
		if call == nil || !n.waits[call.Func] {
			return []tree.Stmt{s}
		}
		for i, arg := range call.Args {
			if _, plain := arg.(*tree.Ref); n.ragged() && !plain && !pass.IsConst(arg) { // only an invocation that exists may evaluate it
				list = append(list, pass.Hold("arg", &call.Args[i]))
			}
		}
		if call.T == tree.VoidType {
			return append(list, s)
		}
		given := newVar("given", call.T)
		call.T, call.Args, *place = tree.VoidType, append(call.Args, tree.NewRef(given)), tree.NewRef(given)
		list = append(list, &tree.Decl{Var: given}, &tree.Eval{X: call})
		if eval, ok := s.(*tree.Eval); ok && place == &eval.X {
			return list
		}
		return append(list, s)
	})
	for _, fn := range n.m.Funcs {
		if !n.waits[fn] || fn.Result == tree.VoidType {
			continue
		}
		result := newVar("result", fn.Result)
		result.Space, result.Direction, result.Precise = tree.Param, tree.Out, fn.Precise
		fn.Params, fn.Result, fn.Precise = append(fn.Params, result), tree.VoidType, false
		pass.Expand(&tree.Module{Funcs: []*tree.Func{fn}}, func(s tree.Stmt) []tree.Stmt {
			if ret, ok := s.(*tree.Return); ok {
				return []tree.Stmt{tree.NewStore(tree.NewRef(result), ret.X), &tree.Return{At: ret.At}}
			}
			return []tree.Stmt{s}
		})
	}
}

// copyGlobals gives each invocation the private variables that it changes.
func (n *narrower) copyGlobals() {
	changed := map[*tree.Var]bool{}
	tree.Each(n.m, func(e tree.Expr) { pass.Targets(e, func(target tree.Expr) { changed[tree.Root(target)] = true }) })
	for _, v := range n.m.Globals {
		for i := 1; i < len(n.copies) && v.Space == tree.Private && changed[v]; i++ {
			own := *v
			n.copies[i].Vars[v], n.m.Globals = &own, append(n.m.Globals, &own)
		}
	}
}

// function adds to the module what stands for fn: one function for all invocations if it waits,
// one for each if it depends on which calls it, and else fn itself.
func (n *narrower) function(fn *tree.Func) {
	n.m.Funcs = append(n.m.Funcs, fn)
	if n.waits[fn] {
		var params []*tree.Var
		n.steady = pass.SteadyLoops(fn, true)
		for i := range n.copies {
			params = append(params, n.copies[i].Func(&tree.Func{Params: fn.Params}).Params...)
		}
		fn.Params, fn.Body = params, n.block(fn.Body)
		return
	}
	last := &n.copies[len(n.copies)-1]
	personal := tree.Any(fn.Body, func(call *tree.Call) bool { return last.Funcs[call.Func] != nil }) || tree.Any(fn.Body, func(ref *tree.Ref) bool {
		return last.Vars[ref.Var] != nil || ref.Var.Input == tree.LocalInvocationIndex || ref.Var.Input == tree.SubgroupID
	})
	for i := 1; i < len(n.copies) && personal; i++ {
		own := n.copies[i].Func(fn)
		n.shift(i, own.Body)
		n.copies[i].Funcs[fn], n.m.Funcs = own, append(n.m.Funcs, own)
	}
}

// shift makes the ids in s those of a thread's invocation i. It keeps what that adds outermost, and
// drops it from a remainder that it does not change, so that a driver sees what the invocations have in common.
func (n *narrower) shift(i int, s tree.Stmt) tree.Stmt {
	if i == 0 {
		return s
	}
	added := map[tree.Expr]int{}
	plus := func(x tree.Expr, amount int) tree.Expr {
		sum := tree.NewBinary(tree.Add, x, tree.NewUint(amount))
		added[sum] = amount
		return sum
	}
	tree.Replace(s, func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Ref:
			switch e.Var.Input {
			case tree.LocalInvocationIndex:
				return plus(e, i*n.threads)
			case tree.SubgroupID:
				return tree.NewBinary(tree.Add, e, tree.NewBinary(tree.Div, tree.NewUint(i*n.threads), n.input(tree.SubgroupSize)))
			}
		case *tree.Binary:
			by, constant := e.Y.(*tree.Const)
			amount := added[e.X]
			if amount == 0 || !constant || e.T != e.X.Type() || by.T != e.T || e.Op != tree.Div && e.Op != tree.Rem || by.Bits[0] == 0 || uint64(amount)%by.Bits[0] != 0 {
				break
			}
			if e.X = e.X.(*tree.Binary).X; e.Op == tree.Div {
				return plus(e, amount/int(by.Bits[0]))
			}
		}
		return e
	})
	return s
}

// isCommon reports whether all invocations go through s together, because it has a barrier or a jump past one, or because they can.
func (n *narrower) isCommon(s tree.Stmt) bool {
	loop, _ := s.(*tree.Loop)
	return n.steady[loop] || pass.Breaks(s) || pass.Continues(s) || tree.Has[*tree.Return](s) || tree.Any(s, n.waiting)
}

func (n *narrower) block(b *tree.Block) *tree.Block {
	if b == nil {
		return nil
	}
	return tree.NewBlock(n.list(b.List)...)
}

func (n *narrower) list(list []tree.Stmt) (out []tree.Stmt) {
	start := 0
	for i, s := range list {
		if _, fences := orderIn(s); fences || n.isCommon(s) {
			out, start = append(append(out, n.apart(list[start:i])...), n.together(s)), i+1
		}
	}
	return append(out, n.apart(list[start:])...)
}

// apart returns statements for each invocation in turn.
func (n *narrower) apart(list []tree.Stmt) (out []tree.Stmt) {
	for i := range n.copies {
		var guarded []tree.Stmt
		for _, s := range list {
			d, declares := s.(*tree.Decl)
			if declares && d.Var.Space == tree.Constant && i > 0 {
				continue
			}
			switch s = n.shift(i, n.copies[i].Stmt(s)); {
			case !n.ragged() || i < len(n.copies)-1:
				out = append(out, s)
			case !declares:
				guarded = append(guarded, s)
			default:
				d = s.(*tree.Decl)
				if out = append(out, d); d.Init != nil {
					guarded, d.Init, d.Var.Immutable = append(guarded, tree.NewStore(tree.NewRef(d.Var), d.Init)), nil, false
				}
			}
		}
		if guarded != nil {
			exists := tree.NewBinary(tree.Lt, n.input(tree.LocalInvocationIndex), tree.NewUint(n.lanes%n.threads))
			out = append(out, tree.NewIf(exists, guarded...))
		}
	}
	return out
}

// together returns one statement that does s for all invocations. The first one's conditions stand for all.
func (n *narrower) together(s tree.Stmt) tree.Stmt {
	first := &n.copies[0]
	switch s := s.(type) {
	case *tree.Block:
		return n.block(s)
	case *tree.If:
		return &tree.If{Cond: first.Expr(s.Cond), Then: n.block(s.Then), Else: n.block(s.Else)}
	case *tree.Switch:
		s.X = first.Expr(s.X)
		for _, c := range s.Cases {
			c.Body = n.block(c.Body)
		}
		return s
	case *tree.Loop:
		return n.loop(s)
	case *tree.Decl: // of a uniform value
		d := first.Stmt(s).(*tree.Decl)
		for i := range n.copies {
			n.copies[i].Vars[s.Var] = d.Var
		}
		return d
	case *tree.Eval:
		if call, ok := s.X.(*tree.Call); ok {
			all := tree.NewCall(call.Func)
			for i := range n.copies {
				all.Args = append(all.Args, n.shift(i, n.copies[i].Stmt(s)).(*tree.Eval).X.(*tree.Call).Args...)
			}
			return &tree.Eval{X: all}
		}
	}
	return s
}

func (n *narrower) loop(s *tree.Loop) tree.Stmt {
	first := &n.copies[0]
	if hasUniformCounter(s) { // with one counter, drivers and later passes still know the rounds
		s.Init[0] = n.together(s.Init[0])
		s.Post = first.Expr(s.Post)
	} else {
		if n.ragged() {
			pass.MovePost(s)
		}
		s.Init = n.list(s.Init)
		s.Post = pass.Chain(n.list(pass.Unchain(s.Post)))
	}
	s.Cond, s.Body = first.Expr(s.Cond), n.block(s.Body)
	return s
}

// hasUniformCounter reports whether the head of a loop, whose condition is uniform, only declares, tests and steps one variable.
func hasUniformCounter(s *tree.Loop) bool {
	test, tests := s.Cond.(*tree.Binary)
	step, steps := s.Post.(*tree.Assign)
	if !tests || !steps || len(s.Init) != 1 {
		return false
	}
	d, declares := s.Init[0].(*tree.Decl)
	return declares && d.Var.Type.Class == tree.Scalar && tree.Root(test.X) == d.Var && tree.Root(step.X) == d.Var &&
		effectsOf(d.Init) == nil && effectsOf(step) == nil && !pass.Stores(s.Body, d.Var)
}
