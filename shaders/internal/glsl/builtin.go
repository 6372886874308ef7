package glsl

import "github.com/tandem-gpu/tandem/shaders/tree"

// portable replaces what GLSL 4.30 lacks.
func (b *builder) portable(e tree.Expr) tree.Expr {
	switch e := e.(type) {
	case *tree.Binary:
		e.Y = shiftCount(e.Op, e.Y)
	case *tree.Assign:
		e.Y = shiftCount(e.Op, e.Y)
	case *tree.Builtin:
		if e.IsAtomic() {
			return b.atomic(e)
		}
		return b.builtin(e)
	}
	return e
}

// shiftCount returns the right operand of op. That of a shift gets 32 bits, as Mesa takes no other.
func shiftCount(op tree.Op, y tree.Expr) tree.Expr {
	if (op == tree.Shl || op == tree.Shr) && y.Type().Kind.Size() != 4 {
		return tree.NewConvert(tree.Uint, y)
	}
	return y
}

func (b *builder) builtin(e *tree.Builtin) tree.Expr {
	switch e.Fn {
	case tree.FnMix:
		if !e.T.Kind.IsFloat() {
			return b.choose(e)
		}
	case tree.FnMemoryBarrierAtomicCounter: // counters live in a buffer
		e.Fn = tree.FnMemoryBarrierBuffer
	case tree.FnMemoryBarrier:
		e.Args = nil
	case tree.FnControlBarrier:
		return chain(fence(), tree.NewBuiltin(tree.FnBarrier, tree.VoidType))
	}
	return b.sized(e)
}

// choose is mix on integers and bools, which came with GLSL 4.50.
func (b *builder) choose(e *tree.Builtin) tree.Expr {
	return b.helper(e.T, "choose", e.T, "no yes pick", e.Args, func(p []tree.Expr) []tree.Stmt {
		return returning(eachIndex(e.T, func(lane func(tree.Expr) tree.Expr) tree.Expr { return pick(lane(p[2]), lane(p[1]), lane(p[0])) }))
	})
}

func fence() tree.Expr { return tree.NewBuiltin(tree.FnMemoryBarrier, tree.VoidType) }

// atomic rewrites counters as buffer atomics, and the forms of
// GL_KHR_memory_scope_semantics as plain atomics between fences.
func (b *builder) atomic(e *tree.Builtin) tree.Expr {
	class, action := e.Fn.Class(), e.Fn.Action()
	if class == tree.ClassCounter {
		return counter(e)
	}
	n := 1 + action.Operands()
	if class == tree.ClassImageAtomic {
		n++
	}
	if len(e.Args) <= n || e.Args[0].Type().Multisampled {
		return e
	}
	semantics, _ := e.Args[len(e.Args)-1].(*tree.Const)
	relaxed := semantics != nil && semantics.Bits[0] == 0 && action != tree.ActCompSwap
	e.Args = e.Args[:n]
	switch action {
	case tree.ActLoad:
		e.Fn, e.Args = tree.FindFunction(class, tree.ActAdd, 0), append(e.Args, tree.NewZero(e.T))
	case tree.ActStore:
		e.Fn = tree.FindFunction(class, tree.ActExchange, 0)
	}
	switch {
	case relaxed:
		return e
	case e.T == tree.VoidType:
		return chain(fence(), e, fence())
	}
	result := b.temp("old", e.T)
	return chain(fence(), store(result, e), fence(), result)
}

func counter(e *tree.Builtin) tree.Expr {
	add := func(n tree.Expr) tree.Expr { return tree.NewBuiltin(tree.FnAtomicAdd, e.T, e.Args[0], n) }
	switch e.Fn.Action() {
	case tree.ActLoad:
		return e.Args[0]
	case tree.ActIncrement:
		return add(tree.NewUint(1))
	case tree.ActDecrement: // alone among them, it gives the new value
		return tree.NewBinary(tree.Sub, add(tree.NewUint(-1)), tree.NewUint(1))
	case tree.ActSubtract:
		return add(tree.NewUnary(tree.Sub, e.Args[1]))
	}
	e.Fn = tree.FindFunction(tree.ClassAtomic, e.Fn.Action(), 0)
	return e
}
