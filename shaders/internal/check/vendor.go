package check

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// standardForm rewrites a call of an extension's function in terms of the
// standard ones, so that later stages need not know it. For others it returns nil.
func (c *checker) standardForm(b *tree.Builtin) tree.Expr {
	call := func(fn tree.Function, args ...tree.Expr) tree.Expr {
		return c.fold(&tree.Builtin{Node: b.Node, Fn: fn, Args: args})
	}
	args := b.Args
	switch {
	case b.Fn.Class() == tree.ClassNoise: // defined as 0 since GLSL 4.40
		return &tree.Comma{Node: b.Node, X: args[0], Y: c.zero(b.T, b.At)}
	case b.Fn.Has(tree.LowBits):
		return lowBits(&tree.Builtin{Node: tree.Node{At: b.At, T: tree.VectorOf(tree.Uint, 4)}, Fn: tree.FnSubgroupBallot, Args: args}, b.T)
	}
	switch b.Fn {
	case tree.FnNonuniform, tree.FnExpect:
		return args[0]
	case tree.FnAssume: // a promise to the optimizer, which only the argument's effects outlive
		return args[0]
	case tree.FnMin3:
		return call(tree.FnMin, call(tree.FnMin, args[0], args[1]), args[2])
	case tree.FnMax3:
		return call(tree.FnMax, call(tree.FnMax, args[0], args[1]), args[2])
	case tree.FnMid3:
		return c.helper(b, func(p func(int) tree.Expr) tree.Expr {
			return call(tree.FnMax, call(tree.FnMin, p(0), p(1)), call(tree.FnMin, call(tree.FnMax, p(0), p(1)), p(2)))
		})
	case tree.FnIntegerDot, tree.FnIntegerDotAccSat, tree.FnPackedDot, tree.FnPackedDotAccSat:
		return c.helper(b, func(p func(int) tree.Expr) tree.Expr { return integerDot(b, p) })
	case tree.FnSubgroupRotate, tree.FnSubgroupClusteredRotate:
		input := func(id tree.InputID) tree.Expr { return c.input(id, b.At) }
		const id = tree.SubgroupInvocationID
		lane := tree.NewBinary(tree.Add, input(id), args[1])
		if len(args) == 2 {
			return call(tree.FnSubgroupShuffle, args[0], tree.NewBinary(tree.Rem, lane, input(tree.SubgroupSize)))
		}
		within := integer(args[2].(*tree.Const)) - 1
		cluster := tree.NewBinary(tree.BitAnd, input(id), tree.NewUint(^within))
		return call(tree.FnSubgroupShuffle, args[0], tree.NewBinary(tree.BitOr, cluster, tree.NewBinary(tree.BitAnd, lane, tree.NewUint(within))))
	}
	return nil
}

// helper replaces b with a call of a new function, for a formula that uses an argument more than once.
func (c *checker) helper(b *tree.Builtin, formula func(param func(int) tree.Expr) tree.Expr) tree.Expr {
	if !slices.ContainsFunc(b.Args, func(arg tree.Expr) bool { _, constant := arg.(*tree.Const); return !constant }) {
		value := formula(func(i int) tree.Expr { return b.Args[i] })
		tree.Rewrite(&value, c.fold)
		return value
	}
	key := helperKey{b.Fn, b.Args[0].Type(), b.Args[1].Type()}
	f := c.helpers[key]
	if f == nil {
		f = &function{Func: &tree.Func{Name: b.Fn.String(), At: b.At, Result: b.T}}
		for i, arg := range b.Args {
			f.Params = append(f.Params, &tree.Var{Name: "xyz"[i : i+1], Type: arg.Type(), At: b.At, Space: tree.Param, Binding: -1})
		}
		f.Body = tree.NewBlock(&tree.Return{At: b.At, X: formula(func(i int) tree.Expr { return tree.NewRef(f.Params[i]) })})
		c.helpers[key] = f
	}
	c.fn.calls = append(c.fn.calls, call{f, b.At})
	return &tree.Call{Node: b.Node, Func: f.Func, Args: b.Args}
}

type helperKey struct {
	fn            tree.Function
	first, second *tree.Type
}

// integerDot is the formula of GL_EXT_integer_dot_product's functions. Components are extended
// to the result's width, where products and their sum wrap round. Only the last addition saturates.
func integerDot(b *tree.Builtin, p func(int) tree.Expr) tree.Expr {
	k, lanes := b.T.Kind, b.Args[0].Type().Rows
	component := func(arg, i int) tree.Expr {
		if lanes > 1 {
			return tree.NewConvert(k, tree.NewSwizzle(p(arg), i))
		}
		return tree.NewConvert(k, tree.NewBuiltin(tree.FnBitfieldExtract, b.Args[arg].Type(), p(arg), tree.NewInt(8*i), tree.NewInt(8)))
	}
	sum := tree.NewBinary(tree.Mul, component(0, 0), component(1, 0))
	for i := 1; i < lanes || lanes == 1 && i < 4; i++ {
		sum = tree.NewBinary(tree.Add, sum, tree.NewBinary(tree.Mul, component(0, i), component(1, i)))
	}
	if len(b.Args) == 2 {
		return sum
	}
	// The sum is held to the room that the accumulator leaves on each side.
	room := func(limit float64, side tree.Function) tree.Expr {
		return tree.NewBinary(tree.Sub, tree.NewScalar(k, eval.FromFloat(k, limit)), tree.NewBuiltin(side, b.T, p(2), tree.NewZero(b.T)))
	}
	capped := tree.NewBuiltin(tree.FnMin, b.T, sum, room(math.Inf(1), tree.FnMax))
	return tree.NewBinary(tree.Add, p(2), tree.NewBuiltin(tree.FnMax, b.T, capped, room(math.Inf(-1), tree.FnMin)))
}

// lowBits returns the start of a subgroup mask as a uint or a uint64_t.
func lowBits(mask tree.Expr, t *tree.Type) tree.Expr {
	if t.Kind == tree.Uint {
		return tree.NewSwizzle(mask, 0)
	}
	return &tree.Builtin{Node: tree.Node{At: mask.Pos(), T: t}, Fn: tree.FnPackUint2x32, Args: []tree.Expr{tree.NewSwizzle(mask, 0, 1)}}
}
