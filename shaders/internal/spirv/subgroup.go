package spirv

import (
	"math/bits"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// needSubgroups is need for one family of subgroup operations.
func (w *writer) needSubgroups(family vulkan.Features) {
	w.needCapability(vulkan.SubgroupBasic, capGroupNonUniform)
	w.needCapability(family, capGroupNonUniform+uint32(bits.TrailingZeros64(uint64(family/vulkan.SubgroupBasic))))
}

var exchanges = map[tree.Function]struct {
	op     opcode
	family vulkan.Features
}{
	tree.FnSubgroupElect: {opGroupElect, vulkan.SubgroupBasic}, tree.FnSubgroupAll: {opGroupAll, vulkan.SubgroupVote},
	tree.FnSubgroupAny: {opGroupAny, vulkan.SubgroupVote}, tree.FnSubgroupAllEqual: {opGroupAllEqual, vulkan.SubgroupVote},

	tree.FnSubgroupBallot: {opGroupBallot, vulkan.SubgroupBallot}, tree.FnSubgroupInverseBallot: {opGroupInverseBallot, vulkan.SubgroupBallot},
	tree.FnSubgroupBallotBitExtract: {opGroupBallotBitExtract, vulkan.SubgroupBallot},
	tree.FnSubgroupBallotFindLSB:    {opGroupBallotFindLSB, vulkan.SubgroupBallot},
	tree.FnSubgroupBallotFindMSB:    {opGroupBallotFindMSB, vulkan.SubgroupBallot},
	tree.FnSubgroupBroadcast:        {opGroupBroadcast, vulkan.SubgroupBallot},
	tree.FnSubgroupBroadcastFirst:   {opGroupBroadcastFirst, vulkan.SubgroupBallot},

	tree.FnSubgroupShuffle: {opGroupShuffle, vulkan.SubgroupShuffle}, tree.FnSubgroupShuffleXor: {opGroupShuffleXor, vulkan.SubgroupShuffle},
	tree.FnSubgroupShuffleUp:     {opGroupShuffleUp, vulkan.SubgroupShuffleRelative},
	tree.FnSubgroupShuffleDown:   {opGroupShuffleDown, vulkan.SubgroupShuffleRelative},
	tree.FnSubgroupQuadBroadcast: {opGroupQuadBroadcast, vulkan.SubgroupQuad},
}

var scans = map[tree.Action]byKind{
	tree.ActAdd: {opGroupFAdd, opGroupIAdd, opGroupIAdd}, tree.ActMul: {opGroupFMul, opGroupIMul, opGroupIMul},
	tree.ActMin: {opGroupFMin, opGroupSMin, opGroupUMin}, tree.ActMax: {opGroupFMax, opGroupSMax, opGroupUMax},
	tree.ActAnd: {0, opGroupBitwiseAnd, opGroupBitwiseAnd, opGroupLogicalAnd},
	tree.ActOr:  {0, opGroupBitwiseOr, opGroupBitwiseOr, opGroupLogicalOr},
	tree.ActXor: {0, opGroupBitwiseXor, opGroupBitwiseXor, opGroupLogicalXor},
}

// These are in the order of the operand that tells them apart.
var (
	bitCounts = []tree.Function{tree.FnSubgroupBallotBitCount, tree.FnSubgroupBallotInclusiveBitCount, tree.FnSubgroupBallotExclusiveBitCount}
	quadSwaps = []tree.Function{tree.FnSubgroupQuadSwapHorizontal, tree.FnSubgroupQuadSwapVertical, tree.FnSubgroupQuadSwapDiagonal}
)

func (w *writer) subgroup(e *tree.Builtin) value {
	args := w.exprs(e.Args)
	if len(args) > 0 && isExtended(args[0].t.Kind) {
		w.need(vulkan.ShaderSubgroupExtendedTypes)
	}
	emit := func(family vulkan.Features, op opcode, operands ...uint32) value {
		w.needSubgroups(family)
		return w.op(op, e.T, append([]uint32{w.uint(scopeSubgroup)}, operands...)...)
	}
	switch scan := scans[e.Fn.Action()].of(e.T.Kind); {
	case e.Fn.Has(tree.Clustered):
		return w.cluster(e, func() value {
			return emit(vulkan.SubgroupClustered, scan, groupClusteredReduce, args[0].id, args[1].id)
		},
			func() value { return emit(vulkan.SubgroupArithmetic, scan, groupReduce, args[0].id) })
	case e.Fn.Has(tree.Inclusive):
		return emit(vulkan.SubgroupArithmetic, scan, groupInclusiveScan, args[0].id)
	case e.Fn.Has(tree.Exclusive):
		return emit(vulkan.SubgroupArithmetic, scan, groupExclusiveScan, args[0].id)
	case scan != 0:
		return emit(vulkan.SubgroupArithmetic, scan, groupReduce, args[0].id)
	case slices.Contains(bitCounts, e.Fn):
		return emit(vulkan.SubgroupBallot, opGroupBallotBitCount, uint32(slices.Index(bitCounts, e.Fn)), args[0].id)
	case slices.Contains(quadSwaps, e.Fn):
		return emit(vulkan.SubgroupQuad, opGroupQuadSwap, args[0].id, w.uint(slices.Index(quadSwaps, e.Fn)))
	}
	return emit(exchanges[e.Fn].family, exchanges[e.Fn].op, ids(args)...)
}

// quad is the fewest invocations in the subgroups of a device that has all their operations.
const quad = 4

// cluster reduces the whole subgroup where that is smaller than the cluster, for which SPIR-V defines nothing.
func (w *writer) cluster(e *tree.Builtin, clustered, whole func() value) value {
	if bitsOf(e.Args[1]) <= quad {
		return clustered()
	}
	size := w.load(w.variable(w.m.Input(tree.SubgroupSize)))
	return w.either(w.lanewise(tree.Le, w.expr(e.Args[1]), size), clustered, whole)
}
