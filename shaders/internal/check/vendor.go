package check

import (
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
	key := helperKey{b.Fn, b.T}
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
	fn     tree.Function
	result *tree.Type
}

// lowBits returns the start of a subgroup mask as a uint or a uint64_t.
func lowBits(mask tree.Expr, t *tree.Type) tree.Expr {
	if t.Kind == tree.Uint {
		return tree.NewSwizzle(mask, 0)
	}
	return &tree.Builtin{Node: tree.Node{At: mask.Pos(), T: t}, Fn: tree.FnPackUint2x32, Args: []tree.Expr{tree.NewSwizzle(mask, 0, 1)}}
}
