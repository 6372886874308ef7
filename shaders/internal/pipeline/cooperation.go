package pipeline

import (
	"math/bits"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/barrier"
	"github.com/tandem-gpu/tandem/shaders/internal/large"
	"github.com/tandem-gpu/tandem/shaders/internal/subgroup"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// leastShared is the shared memory that every device has.
const leastShared = 16 << 10

// subgroupUse returns the index in the module's Uses of that of subgroups, or -1.
func (u *Unit) subgroupUse() int {
	return slices.IndexFunc(u.Module.Uses, func(use tree.FeatureUse) bool { return use.Feature == tree.FeatureSubgroups })
}

func emulatesSubgroups(u *Unit) bool {
	return u.Lacks.Has(tree.FeatureSubgroups) && u.subgroupUse() >= 0
}

func isTooWide(u *Unit) bool { return !u.Limits.Allows(u.Module.LocalSize) }

func movesShared(u *Unit) bool { return len(u.excess) > 0 }

// findExcess picks the shared variables that must go to the scratch block, which then has
// the first claim to a spare buffer. What the later passes add to shared memory always stays there.
func (u *Unit) findExcess() {
	room := u.Limits.SharedBytes
	if room == 0 || !launched(u) {
		return
	}
	if emulatesSubgroups(u) {
		room -= subgroup.SharedBytes(u.Module)
	}
	excess := large.Excess(u.Module, room-barrier.BallotBytes)
	if len(excess) > 0 && len(large.Excess(u.Module, room)) == 0 { // it is a close fit, so see whether a vote needs room
		trial := New(u.Module, nil, u.Target)
		if _ = trial.runThrough(WGSL, "barriers"); trial.AddedSharedBytes == 0 { // an error will come again
			return
		}
	}
	if u.excess = excess; movesShared(u) {
		u.usedBuffers++
	}
}

func lowerBarriers(u *Unit) {
	if emulatesSubgroups(u) {
		u.live = map[*tree.Builtin]tree.Expr{}
	}
	u.AddedSharedBytes = barrier.Lower(u.Module, barrier.Options{WGSL: u.Output == WGSL, Narrow: isTooWide(u), Live: u.live}, u.Report)
}

func emulateSubgroups(u *Unit) {
	at, size := u.Module.Uses[u.subgroupUse()].At, subgroup.SharedBytes(u.Module)
	if most := max(u.Limits.SharedBytes, leastShared); u.Limits.SharedBytes > 0 && size >= most {
		u.Report.Errorf(at, "this device has no subgroups, and emulating them for %d invocations takes more than its %d bytes of shared memory; "+
			"make local_size smaller", u.Module.Invocations(), most)
	}
	if subgroup.Emulate(u.Module, u.live, u.Output == WGSL) {
		u.AddedSharedBytes += size
		u.Report.Warnf(at, "this device has no subgroups, so subgroups of %d are emulated with shared memory and barriers, which is slower", subgroup.Size)
	}
}

// narrowGroups shares the invocations out evenly, unless the device's own subgroups must stay whole.
func narrowGroups(u *Unit) {
	lanes, most := u.Module.Invocations(), min(u.Limits.Invocations, u.Limits.Size[0])
	each := (lanes + most - 1) / most
	threads := (lanes + each - 1) / each
	if each > 1 && u.subgroupUse() >= 0 && !emulatesSubgroups(u) {
		threads = 1 << (bits.Len(uint(most)) - 1)
	}
	barrier.Narrow(u.Module, threads)
}
