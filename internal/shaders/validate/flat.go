package validate

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// flat holds one statement to what the pass that flattens promises.
func (v *validator) flat(s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Block:
		v.require(!slices.ContainsFunc(s.List[:max(len(s.List)-1, 0)], isJump), "a statement follows a jump")
	case *tree.Eval:
		v.effect(s.X)
	case *tree.Decl:
		v.whole(s.Init)
	case *tree.Return:
		v.whole(s.X)
	case *tree.If:
		v.pure(s.Cond)
	case *tree.Loop:
		v.pure(s.Cond)
		v.step(s.Post)
	case *tree.Switch:
		v.pure(s.X)
		v.require(slices.ContainsFunc(s.Cases, func(c *tree.Case) bool { return c.Default }), "a switch has no default")
	}
}

func isJump(s tree.Stmt) bool {
	switch s.(type) {
	case *tree.Break, *tree.Continue, *tree.Return:
		return true
	}
	return false
}

func (v *validator) step(e tree.Expr) {
	if chain, ok := e.(*tree.Comma); ok {
		v.step(chain.X)
		v.step(chain.Y)
	} else if e != nil {
		v.effect(e)
	}
}

func (v *validator) effect(e tree.Expr) {
	a, ok := e.(*tree.Assign)
	if !ok {
		v.whole(e)
		return
	}
	s, ok := a.X.(*tree.Swizzle)
	v.require(!ok || len(s.Lanes) == 1, "a store goes to several components of a vector")
	v.acts[v.fn] = v.acts[v.fn] || !isLocal(tree.Root(a.X))
	if v.pure(a.X); a.Op == "" {
		v.whole(a.Y)
	} else {
		v.pure(a.Y)
	}
}

func isLocal(v *tree.Var) bool { return v != nil && (v.Space == tree.Local || v.Space == tree.Param) }

// whole checks a place that may hold one call with an effect.
func (v *validator) whole(e tree.Expr) {
	if e == nil || !v.hasEffect(e) {
		v.pure(e)
		return
	}
	tree.Operands(e, func(operand *tree.Expr) { v.pure(*operand) })
}

func (v *validator) pure(e tree.Expr) {
	tree.Each(e, func(e tree.Expr) {
		switch e.(type) {
		case *tree.Assign, *tree.IncDec, *tree.Comma:
			v.require(false, "an expression holds an assignment or a comma")
		case *tree.Select:
			v.require(e.Type().Class == tree.Scalar || e.Type().Class == tree.Vector, "?: gives a "+e.Type().String())
		}
		v.require(!v.hasEffect(e), "an expression holds a call with an effect")
	})
}

// hasEffect reports whether the node e is a call that surely has one, and checks its out arguments.
func (v *validator) hasEffect(e tree.Expr) (found bool) {
	acts := false
	output := func(direction tree.Direction, arg tree.Expr) {
		if direction != tree.In {
			ref, ok := arg.(*tree.Ref)
			v.require(ok && isLocal(ref.Var), "an out argument is no whole local variable")
			found = true
		}
	}
	switch e := e.(type) {
	case *tree.Call:
		acts = v.acts[e.Func]
		for i, p := range e.Func.Params[:min(len(e.Args), len(e.Func.Params))] {
			output(p.Direction, e.Args[i])
		}
	case *tree.Builtin:
		acts = e.IsAtomic() || e.IsSubgroup() || e.IsBarrier()
		for i := 1; i < len(e.Args); i++ {
			output(e.Direction(i), e.Args[i])
		}
	}
	v.acts[v.fn] = v.acts[v.fn] || acts
	return found || acts
}
