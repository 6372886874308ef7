package emulate

import (
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var boolType = tree.ScalarOf(tree.Bool)

// subgroup returns what stands for a subgroup function of the device on an emulated type.
func (l *lowering) subgroup(e *tree.Builtin, name string, args []value) tree.Expr {
	var fixed []tree.Expr // some functions want a constant
	if _, ok := args[len(args)-1].Expr.(*tree.Const); ok && len(args) == 2 {
		args, fixed = args[:1], []tree.Expr{args[1].Expr}
	}
	return l.define(e, name, args, func(b *builder, p []value) tree.Expr {
		if e.Fn == tree.FnSubgroupAllEqual {
			var same tree.Expr = tree.NewBool(true)
			for _, x := range p[0].scalars() {
				first := b.hold("first", tree.NewBuiltin(tree.FnSubgroupBroadcastFirst, x.Type(), clone(x.Expr)))
				same = tree.NewBinary(tree.And, same, l.step("==", tree.Bool, x, value{first, x.of}))
			}
			return tree.NewBuiltin(tree.FnSubgroupAll, boolType, same)
		}
		scalars := p[0].scalars()
		return l.assemble(e.T, func(k tree.Kind) tree.Expr {
			x, step := scalars[0], eval.StepOf(e.Fn.Action())
			scalars = scalars[1:]
			apply := func(x tree.Expr) tree.Expr {
				call := tree.NewBuiltin(e.Fn, x.Type(), append([]tree.Expr{x}, fixed...)...)
				if len(p) > 1 {
					call.Args = append(call.Args, clone(p[1].Expr))
				}
				return b.hold("result", call)
			}
			switch {
			case step == "":
				return apply(x.Expr)
			case k.Size() == 8:
				return b.scan(e.Fn, x, fixed)
			case k == tree.Half:
				return l.convert(value{apply(l.convert(x, tree.Float)), tree.ScalarOf(tree.Float)}, k)
			case step == "min" || step == "max": // the first lane of an exclusive scan has a 32-bit limit
				return l.step(step, k, value{apply(x.Expr), x.of}, l.literal(k, eval.Identity(e.Fn.Action(), k)))
			}
			return wrap(k, apply(x.Expr))
		})
	})
}

// scan combines the 64-bit x of the lanes that fn covers, one lane after another.
func (b *builder) scan(fn tree.Function, x value, cluster []tree.Expr) tree.Expr {
	step, k := eval.StepOf(fn.Action()), x.of.Kind
	active := b.hold("active", tree.NewBuiltin(tree.FnSubgroupBallot, tree.VectorOf(tree.Uint, 4), tree.NewBool(true)))
	total := b.hold("total", b.literal(k, eval.Identity(fn.Action(), k)).Expr)
	b.count(tree.NewRef(b.m.Input(tree.SubgroupSize)), func(i tree.Expr) {
		other := b.hold("other", tree.NewBuiltin(tree.FnSubgroupShuffle, pairType, x.Expr, clone(i)))
		counts := b.hold("counts", tree.NewBuiltin(tree.FnSubgroupBallotBitExtract, boolType, active, clone(i)))
		only := func(op tree.Op, x, y tree.Expr) { counts = tree.NewBinary(tree.And, counts, tree.NewBinary(op, x, y)) }
		switch own := func() tree.Expr { return tree.NewRef(b.m.Input(tree.SubgroupInvocationID)) }; {
		case fn.Has(tree.Inclusive):
			only(tree.Le, i, own())
		case fn.Has(tree.Exclusive):
			only(tree.Lt, i, own())
		case fn.Has(tree.Clustered):
			only(tree.Lt, tree.NewBinary(tree.BitXor, i, own()), cluster[0])
		}
		b.emit(tree.NewStore(clone(total), choose(counts, b.step(step, k, value{clone(total), x.of}, value{other, x.of}), clone(total))))
	})
	return total
}
