package wgsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var quadNames = map[tree.Function]string{
	tree.FnSubgroupQuadBroadcast: "quadBroadcast", tree.FnSubgroupQuadSwapHorizontal: "quadSwapX",
	tree.FnSubgroupQuadSwapVertical: "quadSwapY", tree.FnSubgroupQuadSwapDiagonal: "quadSwapDiagonal",
}

var ballotType = tree.VectorOf(tree.Uint, 4)

// lanesBelow returns the ballot with a bit for each lane below n.
func (w *writer) lanesBelow(n code) code {
	return call(w.helper("lanes_below", "(n: u32) -> vec4u",
		"let count = vec4u(clamp(vec4i(i32(n)) - vec4i(0, 32, 64, 96), vec4i(), vec4i(32)));",
		"return select((vec4u(1u) << count) - 1u, vec4u(0xffffffffu), count == vec4u(32u));"), n)
}

func (w *writer) lane() code { return w.input(tree.SubgroupInvocationID) }

// lanesThrough returns the ballot of this lane and those below it.
func (w *writer) lanesThrough() code { return w.lanesBelow(infix(w.lane(), tree.Add, number("1u"))) }

func (w *writer) allLanes() code { return w.lanesBelow(w.input(tree.SubgroupSize)) }

func (w *writer) subgroupMask(id tree.InputID) code {
	switch id {
	case tree.SubgroupLtMask:
		return w.lanesBelow(w.lane())
	case tree.SubgroupLeMask:
		return w.lanesThrough()
	case tree.SubgroupEqMask:
		return infix(w.lanesThrough(), tree.BitXor, w.lanesBelow(w.lane()))
	case tree.SubgroupGeMask:
		return infix(w.allLanes(), tree.BitXor, w.lanesBelow(w.lane()))
	}
	return infix(w.allLanes(), tree.BitXor, w.lanesThrough())
}

func (w *writer) subgroup(e *tree.Builtin) code {
	w.subgroups = true
	if e.Fn.Class() == tree.ClassSubgroupBarrier {
		if e.Fn == tree.FnSubgroupBarrier && slices.ContainsFunc(w.m.Globals, func(v *tree.Var) bool { return v.Space == tree.Shared && !v.Added }) {
			w.report.Warnf(e.At, "WebGPU has no barrier for a subgroup, so this one is left out; use barrier() to pass data through shared memory")
		}
		return code{}
	}
	args := w.arguments(e, e.Args)
	switch {
	case e.Fn == tree.FnSubgroupElect, e.Fn == tree.FnSubgroupAll, e.Fn == tree.FnSubgroupAny, e.Fn == tree.FnSubgroupBallot:
		return call(e.Fn.String(), args...)
	case e.Fn.Class() == tree.ClassBallot:
		return w.ballot(e.Fn, args)
	}
	t := e.Args[0].Type()
	if t.Kind == tree.Bool { // WGSL's functions take only numbers
		args[0], t = w.as(tree.Uint, args[0], t), t.WithKind(tree.Uint)
	}
	if e.Fn == tree.FnSubgroupAllEqual {
		return w.apply("all_equal_"+w.tag(t), e.T, []argument{{"value", t, args[0]}},
			"subgroupAll(all(#value == subgroupBroadcastFirst(#value)))")
	}
	return w.as(e.T.Kind, w.exchange(e, t, args), t)
}

// exchange writes a function that moves or combines values of type t between lanes.
func (w *writer) exchange(e *tree.Builtin, t *tree.Type, args []code) code {
	switch op := e.Fn.Action(); {
	case e.Fn.Has(tree.Clustered), e.Fn.Has(tree.Inclusive|tree.Exclusive) && op != tree.ActAdd && op != tree.ActMul:
		return w.scan(e, t, args)
	case e.Fn == tree.FnSubgroupQuadBroadcast && !pass.IsConst(e.Args[1]):
		return call("subgroupShuffle", args[0], infix(infix(w.lane(), tree.BitAnd, number("~3u")), tree.Add, args[1]))
	case quadNames[e.Fn] != "":
		return call(quadNames[e.Fn], args...)
	case e.Fn == tree.FnSubgroupBroadcast && !pass.IsConst(e.Args[1]):
		return call("subgroupShuffle", args...)
	}
	return call(e.Fn.String(), args...)
}

// scan writes a scan or a clustered reduction that WGSL lacks. It visits every
// lane, as the faster patterns of shuffles would read lanes that are not active.
func (w *writer) scan(e *tree.Builtin, t *tree.Type, given []code) code {
	args := []argument{{"value", t, given[0]}, {"own", uintType, w.lane()}, {"size", uintType, w.input(tree.SubgroupSize)}}
	combine, counts := e.Fn.Action(), "#lane < #own"
	if e.Fn.Has(tree.Inclusive) {
		counts = "#lane <= #own"
	} else if e.Fn.Has(tree.Clustered) {
		args, counts = append(args, argument{"cluster", uintType, given[1]}), "#lane / #cluster == #own / #cluster"
	}
	update := eval.StepOf(combine) + "= #other;"
	if combine == tree.ActMin || combine == tree.ActMax {
		update = "= " + eval.StepOf(combine) + "(#total, #other);"
	}
	start := w.widen(w.scalar(t.Kind, eval.Identity(combine, t.Kind)), tree.ScalarOf(t.Kind), t.Rows)
	return w.outline(e.Fn.String()+"_"+w.tag(t), t, args,
		"let #present = subgroupBallot(true);",
		"var #total = "+start.text+";",
		"for (var #lane = 0u; #lane < #size; #lane++) {",
		indent+"let #other = subgroupShuffle(#value, #lane);",
		indent+"if "+counts+" && "+w.ballotBit(code{text: "#present"}, code{text: "#lane"}).text+" {",
		indent+indent+"#total "+update,
		indent+"}",
		"}",
		"return #total;")
}

func (w *writer) ballotBit(ballot, lane code) code {
	return call(w.helper("ballot_bit", "(ballot: vec4u, lane: u32) -> bool",
		"return ((ballot[lane / 32u] >> (lane % 32u)) & 1u) != 0u;"), ballot, lane)
}

func (w *writer) ballot(fn tree.Function, args []code) code {
	var among code
	switch fn {
	case tree.FnSubgroupInverseBallot:
		return w.ballotBit(args[0], w.lane())
	case tree.FnSubgroupBallotBitExtract:
		return w.ballotBit(args[0], args[1])
	case tree.FnSubgroupBallotInclusiveBitCount:
		among = w.lanesThrough()
	case tree.FnSubgroupBallotExclusiveBitCount:
		among = w.lanesBelow(w.lane())
	default:
		among = w.allLanes()
	}
	bits := []argument{{"bits", ballotType, infix(args[0], tree.BitAnd, among)}}
	each := func(none, find string) string {
		return "let #each = select(vec4i(" + none + "), vec4i(" + find + "(#bits)) + vec4i(0, 32, 64, 96), #bits != vec4u());"
	}
	switch fn {
	case tree.FnSubgroupBallotFindLSB:
		return w.outline("ballot_lowest", uintType, bits, each("128", "firstTrailingBit"),
			"return u32(min(min(#each.x, #each.y), min(#each.z, #each.w)));")
	case tree.FnSubgroupBallotFindMSB:
		return w.outline("ballot_highest", uintType, bits, each("-1", "firstLeadingBit"),
			"return u32(max(max(#each.x, #each.y), max(#each.z, #each.w)));")
	}
	return w.apply("ballot_count", uintType, bits, "dot(countOneBits(#bits), vec4u(1u))")
}
