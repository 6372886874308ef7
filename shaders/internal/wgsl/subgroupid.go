package wgsl

import (
	"fmt"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// subgroupIDs are the inputs that come with the language extension subgroup_id.
const subgroupIDs inputSet = 1<<tree.SubgroupID | 1<<tree.NumSubgroups

// rankSubgroups numbers the subgroups in the order of their first invocations. Nothing
// ties an invocation's index to its subgroup, so each subgroup marks its first in a set of bits.
const rankSubgroups = `fn %s(index: u32) -> u32 {
    let first = subgroupMin(index);
    if index == first { atomicOr(&%[2]s[first / 32u], 1u << (first %% 32u)); }
    workgroupBarrier();
    var rank = countOneBits(atomicLoad(&%[2]s[first / 32u]) & ((1u << (first %% 32u)) - 1u));
    for (var i = 0u; i < first / 32u; i++) { rank += countOneBits(atomicLoad(&%[2]s[i])); }
    return rank;
}`

// deriveSubgroupIDs has the entry work out those of subgroupIDs that it needs.
func (w *writer) deriveSubgroupIDs() {
	size := w.m.LocalSize[0] * w.m.LocalSize[1] * w.m.LocalSize[2]
	if w.needs&(1<<tree.NumSubgroups) != 0 {
		w.opening = append(w.opening, fmt.Sprintf("let %s = %du / %s + 1u;", tree.NumSubgroups, size-1, w.input(tree.SubgroupSize).text))
	}
	if w.needs&(1<<tree.SubgroupID) != 0 {
		rank, firsts, words := w.namer.Global("subgroup_rank"), w.namer.Global("subgroup_firsts"), (size+31)/32
		w.helpers = append(w.helpers, fmt.Sprintf("var<workgroup> %s: array<atomic<u32>, %d>;", firsts, words), fmt.Sprintf(rankSubgroups, rank, firsts))
		w.opening = append(w.opening, fmt.Sprintf("let %s = %s(%s);", tree.SubgroupID, rank, w.input(tree.LocalInvocationIndex).text))
		w.sharedBytes = (4*words + 15) &^ 15
	}
	w.needs &^= subgroupIDs
}
