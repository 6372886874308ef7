package lower

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// subgroup writes a function of GL_KHR_shader_subgroup. The lanes that run together are one subgroup.
func (l *lowerer) subgroup(e *tree.Builtin) []eval.Value {
	args := append(l.values(e.Args), []eval.Value{0}, []eval.Value{0})
	x, arg := args[0], steps.Low(args[1][0])
	vote := func(flag eval.Value, wanted bool) flow.Value {
		return l.Vote(l.With(lir.Xor, l.Mask(steps.Low(flag)), lir.Mask(!wanted)))
	}
	var result flow.Value
	switch class := e.Fn.Class(); {
	case class == tree.ClassScan:
		return l.scan(e, x, arg)
	case class == tree.ClassShuffle, class == tree.ClassQuad:
		return l.shuffle(e.Fn, x, arg)
	case e.Fn == tree.FnSubgroupBallot:
		return []eval.Value{steps.Pair(vote(x[0], true), flow.Zero), 0, 0, 0}
	case class == tree.ClassBallot:
		return []eval.Value{steps.Pair(l.ballotQuery(e.Fn, steps.Low(x[0]), arg), flow.Zero)}
	case e.Fn == tree.FnSubgroupElect:
		result = l.Op(lir.Equal, l.Lane(), l.firstActive())
	case e.Fn == tree.FnSubgroupAny:
		result = l.Not(l.Op(lir.Equal, vote(x[0], true), flow.Zero))
	case e.Fn == tree.FnSubgroupAllEqual:
		x = l.expand(tree.NewBinary(tree.Eq, e.Args[0], e.Args[0]), x, l.shuffle(tree.FnSubgroupBroadcastFirst, x, arg))
		fallthrough
	default:
		result = l.Op(lir.Equal, vote(x[0], false), flow.Zero)
	}
	return []eval.Value{steps.Pair(l.Flag(result), flow.Zero)}
}

func (l *lowerer) activeBits() flow.Value { return l.Vote(l.Not(flow.Zero)) }

func (l *lowerer) firstActive() flow.Value { return l.search("findLSB", l.activeBits()) }

func (l *lowerer) search(name string, bits flow.Value) flow.Value {
	return l.apply(name, tree.Uint, tree.Int, bits)
}

// bit returns the flag of one, which is 0 past the word.
func (l *lowerer) bit(bits, n flow.Value) flow.Value {
	return l.Op(lir.And, l.Op(lir.Shr, bits, l.With(lir.And, n, 31)), l.Flag(l.With(lir.AtMostU, n, 31)))
}

func (l *lowerer) ballotQuery(fn tree.Function, votes, index flow.Value) flow.Value {
	switch fn {
	case tree.FnSubgroupInverseBallot:
		return l.bit(votes, l.Lane())
	case tree.FnSubgroupBallotBitExtract:
		return l.bit(votes, index)
	case tree.FnSubgroupBallotFindLSB:
		return l.search("findLSB", votes)
	case tree.FnSubgroupBallotFindMSB:
		return l.search("findMSB", votes)
	case tree.FnSubgroupBallotInclusiveBitCount:
		votes = l.Op(lir.And, votes, l.component(tree.SubgroupLeMask, 0))
	case tree.FnSubgroupBallotExclusiveBitCount:
		votes = l.Op(lir.And, votes, l.component(tree.SubgroupLtMask, 0))
	}
	return l.search("bitCount", votes)
}

// row is a scalar of every lane, in flow.Own, where the other lanes can read it. It has an index for each word of the scalar.
type row struct {
	*lowerer
	at    []flow.Value
	float bool
}

// share puts a scalar in a row, which lasts until the next, and another in the lanes that are not active.
func (l *lowerer) share(x, otherwise eval.Value, words int) row {
	if l.exchange == 0 { // two rows, and room to read as far before and after them
		l.exchange = (l.newOwn(tree.ArrayOf(tree.ScalarOf(tree.Uint), 4)).origin + 1) * l.Width
	}
	r := row{lowerer: l, float: l.Nodes[steps.Low(x)].Float}
	for i, word := range []func(eval.Value) flow.Value{steps.Low, steps.High}[:words] {
		r.at = append(r.at, l.Share(l.exchange+i*l.Width, word(x), word(otherwise)))
	}
	return r
}

// get returns the scalar of the lane whose number is the sum of two.
func (r row) get(lane flow.Value, plus int) eval.Value {
	var words [2]flow.Value
	for i, at := range r.at {
		a := &flow.Access{Region: flow.Own, Unit: 4, Index: r.Op(lir.Add, at, lane), Offsets: []int{4 * plus}}
		r.Access(a, r.float)
		words[i] = a.Loaded[0]
	}
	return steps.Pair(words[0], words[1])
}

// set takes a scalar that all lanes share.
func (r row) set(lane int, x eval.Value) {
	for i, at := range r.at {
		r.Access(&flow.Access{Region: flow.Own, Unit: 4, Index: at, Offsets: []int{4 * lane}, Stored: []flow.Value{steps.Low(x >> (32 * i))}})
	}
}

// shuffle moves values between lanes. A lane whose source is not active keeps its own.
func (l *lowerer) shuffle(fn tree.Function, x []eval.Value, arg flow.Value) (result []eval.Value) {
	own, from := l.Lane(), l.With(lir.MinU, arg, vm.SubgroupSize)
	switch fn {
	case tree.FnSubgroupBroadcastFirst:
		from = l.With(lir.And, l.firstActive(), vm.SubgroupSize-1)
	case tree.FnSubgroupShuffleXor:
		from = l.Op(lir.Xor, own, from)
	case tree.FnSubgroupShuffleUp:
		from = l.Op(lir.Sub, own, from)
	case tree.FnSubgroupShuffleDown:
		from = l.Op(lir.Add, own, from)
	case tree.FnSubgroupQuadBroadcast:
		from = l.Op(lir.Or, l.With(lir.And, own, ^uint32(3)), l.With(lir.And, arg, 3))
	case tree.FnSubgroupQuadSwapHorizontal:
		from = l.With(lir.Xor, own, 1)
	case tree.FnSubgroupQuadSwapVertical:
		from = l.With(lir.Xor, own, 2)
	case tree.FnSubgroupQuadSwapDiagonal:
		from = l.With(lir.Xor, own, 3)
	}
	there := l.Mask(l.bit(l.activeBits(), from))
	for _, scalar := range x {
		words := 1 + int(lir.Mask(steps.High(scalar) != flow.Zero)&1)
		result = append(result, l.m.Select(there, l.share(scalar, scalar, words).get(from, 0), scalar))
	}
	return result
}

// scan writes a reduction or a scan. It joins the lanes one by one, in order, as floats need.
func (l *lowerer) scan(e *tree.Builtin, x []eval.Value, cluster flow.Value) (result []eval.Value) {
	action, k, size := e.Fn.Action(), e.T.Kind, vm.SubgroupSize
	if e.Fn.Has(tree.Clustered) {
		n, _ := l.IsConst(cluster) // the checker has seen that it is a power of two
		size = int(min(n, vm.SubgroupSize))
	}
	// The identity of floats could change the first lane's value; what is neutral does not.
	step, identity := eval.Step{Name: eval.StepOf(action), Kind: k, Result: k}, eval.Identity(action, k)
	neutral := identity
	switch {
	case k.IsFloat() && action == tree.ActAdd:
		neutral = eval.FromFloat(k, math.Copysign(0, -1))
	case k.IsFloat() && action != tree.ActMul:
		neutral = eval.FromFloat(k, math.NaN())
	}
	for _, scalar := range x {
		l.spend(0)
		r := l.share(scalar, l.m.Const(neutral), (k.Size()+3)/4)
		r.float = steps.InVectors(k)
		var total eval.Value
		for lane := range vm.SubgroupSize {
			if next := r.get(flow.Zero, lane); lane%size == 0 {
				total = next
			} else {
				total = l.m.Apply(step, total, next)
			}
			if e.Fn.Has(tree.Inclusive|tree.Exclusive) || size < vm.SubgroupSize && lane%size == size-1 {
				r.set(lane, total)
			}
		}
		switch {
		case e.Fn.Has(tree.Inclusive):
			total = r.get(l.Lane(), 0)
		case e.Fn.Has(tree.Exclusive):
			total = l.m.Select(l.Op(lir.Equal, l.Lane(), l.firstActive()), l.m.Const(identity), r.get(l.Lane(), -1))
		case size < vm.SubgroupSize:
			total = r.get(l.With(lir.Or, l.Lane(), uint32(size-1)), 0)
		}
		result = append(result, total)
	}
	return result
}
