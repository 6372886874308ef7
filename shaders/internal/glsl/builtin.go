package glsl

import (
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// portable replaces what GLSL 4.30 lacks, and what it leaves to the driver but
// WebGPU defines, so that both give one result.
func (b *builder) portable(e tree.Expr, bounds *bounds) tree.Expr {
	switch e := e.(type) {
	case *tree.Binary:
		e.Y = shiftCount(e.Op, e.Y)
		if e.Op == tree.Rem && e.T.Kind.IsSigned() && max(bounds.of(e.X), bounds.of(e.Y)) == unknown {
			return b.remainder(e.T, e.X, e.Y)
		}
	case *tree.Assign:
		e.Y = shiftCount(e.Op, e.Y)
		if e.Op == tree.Rem && e.T.Kind.IsSigned() {
			e.Op, e.Y = "", b.remainder(e.T, clone(e.X), e.Y)
		}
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

// remainder is % with the sign of x. GLSL leaves negative operands undefined,
// and Mesa takes them as unsigned.
func (b *builder) remainder(t *tree.Type, x, y tree.Expr) tree.Expr {
	return b.helper([2]*tree.Type{x.Type(), y.Type()}, "remainder", t, "x y", []tree.Expr{x, y}, func(p []tree.Expr) []tree.Stmt {
		return returning(tree.NewBinary(tree.Sub, p[0], tree.NewBinary(tree.Mul, tree.NewBinary(tree.Div, p[0], p[1]), p[1])))
	})
}

func floatConst(x float32) tree.Expr { return tree.NewScalar(tree.Float, uint64(math.Float32bits(x))) }

type asinhKey struct{ *tree.Type }

func (b *builder) builtin(e *tree.Builtin) tree.Expr {
	switch e.Name {
	case "round": // a half may go either way in GLSL
		e.Name = "roundEven"
	case "tanh": // drivers that divide exponentials overflow to NaN; tanh(20) rounds to 1
		if e.T.Kind == tree.Float {
			e.Args[0] = like("clamp", e.Args[0], floatConst(-20), floatConst(20))
		}
	case "asinh": // NVIDIA's cancels to nothing for large negative numbers
		return b.helper(asinhKey{e.T}, "odd_asinh", e.T, "x", e.Args, func(p []tree.Expr) []tree.Stmt {
			return returning(tree.NewBinary(tree.Mul, like("sign", p[0]), like("asinh", like("abs", p[0]))))
		})
	case "sign": // NVIDIA's is wrong for some ints that its compiler knows to be negative
		if e.T.Kind == tree.Int {
			return like("clamp", e.Args[0], tree.NewInt(-1), tree.NewInt(1))
		}
	case "bitCount", "findLSB", "findMSB":
		if e.Args[0].Type().Kind == tree.Uint {
			return signedCount(e)
		}
	case "min", "max", "clamp":
		if e.T.Kind.IsInteger() && e.T.Kind.Size() == 8 {
			return b.extreme(e.Name, e.Args...)
		}
	case "ldexp":
		if e.T.Kind == tree.Double {
			return b.scaled(e)
		}
	case "mix":
		if !e.T.Kind.IsFloat() {
			return b.choose(e)
		}
	case "nonuniformEXT":
		return e.Args[0]
	case "memoryBarrierAtomicCounter": // counters live in a buffer
		e.Name = "memoryBarrierBuffer"
	case "memoryBarrier":
		e.Args = nil
	case "controlBarrier":
		return chain(fence(), tree.NewBuiltin("barrier", tree.VoidType))
	}
	return b.sized(e)
}

// signedCount converts a count of a uint's bits there and back. Without that NVIDIA's
// driver (580) takes it to be unsigned, so that max(findMSB(0u), 0) is -1.
func signedCount(e tree.Expr) tree.Expr {
	return tree.NewConvert(tree.Int, tree.NewConvert(tree.Uint, e))
}

// choose is mix on integers and bools, which came with GLSL 4.50.
func (b *builder) choose(e *tree.Builtin) tree.Expr {
	return b.helper(e.T, "choose", e.T, "no yes pick", e.Args, func(p []tree.Expr) []tree.Stmt {
		return returning(eachIndex(e.T, func(lane func(tree.Expr) tree.Expr) tree.Expr { return pick(lane(p[2]), lane(p[1]), lane(p[0])) }))
	})
}

func fence() tree.Expr { return tree.NewBuiltin("memoryBarrier", tree.VoidType) }

// atomic rewrites counters as buffer atomics, and the forms of
// GL_KHR_memory_scope_semantics as plain atomics between fences.
func (b *builder) atomic(e *tree.Builtin) tree.Expr {
	if op, ok := strings.CutPrefix(e.Name, "atomicCounter"); ok {
		return counter(e, op)
	}
	prefix, op, _ := strings.Cut(e.Name, "tomic")
	n := 2 // the memory and the value
	if prefix == "imageA" {
		n++
	}
	switch op {
	case "CompSwap":
		n++
	case "Load":
		n--
	}
	if len(e.Args) <= n || e.Args[0].Type().Multisampled {
		return e
	}
	semantics, _ := e.Args[len(e.Args)-1].(*tree.Const)
	relaxed := semantics != nil && semantics.Bits[0] == 0 && op != "CompSwap"
	e.Args = e.Args[:n]
	switch op {
	case "Load":
		e.Name, e.Args = prefix+"tomicAdd", append(e.Args, tree.NewZero(e.T))
	case "Store":
		e.Name = prefix + "tomicExchange"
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

func counter(e *tree.Builtin, op string) tree.Expr {
	add := func(n tree.Expr) tree.Expr { return tree.NewBuiltin("atomicAdd", e.T, e.Args[0], n) }
	switch op {
	case "":
		return e.Args[0]
	case "Increment":
		return add(tree.NewUint(1))
	case "Decrement": // alone among them, it gives the new value
		return tree.NewBinary(tree.Sub, add(tree.NewUint(-1)), tree.NewUint(1))
	case "Subtract":
		return add(tree.NewUnary(tree.Sub, e.Args[1]))
	}
	e.Name = "atomic" + op
	return e
}
