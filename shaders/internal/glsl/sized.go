package glsl

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
)

type overload struct {
	fn          tree.Function
	result, arg *tree.Type
}

// sized rewrites the built-in functions on 8-, 16- and 64-bit types that Vulkan's
// extensions have and OpenGL's lack. It returns any other call as it is.
func (b *builder) sized(e *tree.Builtin) tree.Expr {
	if len(e.Args) != 1 {
		return e
	}
	var body func(t *tree.Type, x tree.Expr) tree.Expr
	switch from, to := e.Args[0].Type().Kind, e.T.Kind; {
	case e.Fn.Class() == tree.ClassPack && from.IsInteger() && to.IsInteger():
		body = packIntegers
	case e.Fn.Class() == tree.ClassUnpack && from.IsInteger() && to.IsInteger():
		body = unpackIntegers
	case e.Fn.Class() == tree.ClassBitCast && from.Size() == 2:
		body = eachLane(halfBits)
	case from.Size() == 8 && (e.Fn == tree.FnBitCount || e.Fn == tree.FnFindLSB || e.Fn == tree.FnFindMSB):
		body = eachLane(func(t *tree.Type, x tree.Expr) tree.Expr { return tree.NewConvert(t.Kind, countBits64(e.Fn, x)) })
	default:
		return e
	}
	return b.helper(overload{e.Fn, e.T, e.Args[0].Type()}, e.Fn.String()+"_"+e.T.String(), e.T, "x", e.Args, func(p []tree.Expr) []tree.Stmt {
		return returning(body(e.T, p[0]))
	})
}

func pick(cond, yes, no tree.Expr) tree.Expr {
	return &tree.Select{Node: tree.Node{T: yes.Type()}, Cond: cond, Then: yes, Else: no}
}

// eachIndex builds a scalar or vector from what f makes of the matching components of others.
func eachIndex(t *tree.Type, f func(lane func(tree.Expr) tree.Expr) tree.Expr) tree.Expr {
	if t.Class == tree.Scalar {
		return f(func(x tree.Expr) tree.Expr { return x })
	}
	return lanes(t, func(i int) tree.Expr { return f(func(x tree.Expr) tree.Expr { return tree.NewSwizzle(x, i) }) })
}

// lanes builds a vector from its components.
func lanes(t *tree.Type, lane func(i int) tree.Expr) tree.Expr {
	args := make([]tree.Expr, t.Rows)
	for i := range args {
		args[i] = lane(i)
	}
	return tree.NewConstruct(t, args...)
}

func eachLane(f func(*tree.Type, tree.Expr) tree.Expr) func(*tree.Type, tree.Expr) tree.Expr {
	return func(t *tree.Type, x tree.Expr) tree.Expr {
		if t.Class == tree.Scalar {
			return f(t, x)
		}
		return lanes(t, func(i int) tree.Expr { return f(t.Item(), tree.NewSwizzle(x, i)) })
	}
}

// word returns the unsigned kind, of at least 32 bits, that can hold a k.
func word(k tree.Kind) tree.Kind {
	if k.Size() == 8 {
		return tree.Uint64
	}
	return tree.Uint
}

func packIntegers(t *tree.Type, x tree.Expr) tree.Expr {
	var sum tree.Expr
	bits, wide := 8*x.Type().Kind.Size(), word(t.Kind)
	for i := range x.Type().Rows {
		part := tree.NewBinary(tree.BitAnd, tree.NewConvert(wide, tree.NewSwizzle(x, i)), tree.NewScalar(wide, 1<<bits-1))
		if i == 0 {
			sum = part
		} else {
			sum = tree.NewBinary(tree.BitOr, sum, tree.NewBinary(tree.Shl, part, tree.NewInt(i*bits)))
		}
	}
	return tree.NewConvert(t.Kind, sum)
}

func unpackIntegers(t *tree.Type, x tree.Expr) tree.Expr {
	x = tree.NewConvert(word(x.Type().Kind), x)
	return lanes(t, func(i int) tree.Expr {
		return tree.NewConvert(t.Kind, tree.NewBinary(tree.Shr, x, tree.NewInt(i*8*t.Kind.Size())))
	})
}

// halfBits reads a float16_t as a 16-bit integer, or the reverse.
func halfBits(t *tree.Type, x tree.Expr) tree.Expr {
	pair := tree.VectorOf(tree.Half, 2)
	if t.Kind == tree.Half {
		return tree.NewSwizzle(tree.NewBuiltin(tree.FnUnpackFloat2x16, pair, tree.NewConvert(tree.Uint, x)), 0)
	}
	return tree.NewConvert(t.Kind, tree.NewBuiltin(tree.FnPackFloat2x16, tree.ScalarOf(tree.Uint), tree.NewConstruct(pair, x)))
}

// countBits64 applies bitCount, findLSB or findMSB to the halves of x.
func countBits64(fn tree.Function, x tree.Expr) tree.Expr {
	if fn == tree.FnFindMSB && x.Type().Kind.IsSigned() { // a negative number's highest zero
		x = tree.NewBinary(tree.BitXor, x, tree.NewBinary(tree.Shr, x, tree.NewInt(63)))
	}
	half := func(shift int) tree.Expr {
		return tree.NewBuiltin(fn, tree.ScalarOf(tree.Int), tree.NewConvert(tree.Uint, tree.NewBinary(tree.Shr, x, tree.NewInt(shift))))
	}
	if fn == tree.FnBitCount {
		return tree.NewBinary(tree.Add, half(0), half(32))
	}
	// Setting bit 5 adds 32 to a position and leaves -1, for no bit, as it is.
	low, high := half(0), tree.NewBinary(tree.BitOr, half(32), tree.NewInt(32))
	if fn == tree.FnFindMSB {
		return pick(tree.NewBinary(tree.Eq, half(32), tree.NewInt(-1)), low, high)
	}
	return tree.NewConvert(tree.Int, like(tree.FnMin, tree.NewConvert(tree.Uint, low), tree.NewConvert(tree.Uint, high)))
}
