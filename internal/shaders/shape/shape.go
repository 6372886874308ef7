// Package shape is what the compiler and package compute agree on about a launch:
// the freedoms that a rewritten shader gives the host, and the blocks that it adds.
package shape

import "github.com/tandem-gpu/tandem/shaders/resource"

// Options say which freedoms the rewritten shader gives the host.
type Options struct {
	// Exact makes invocations past the last one do nothing. It is implied by Threads.
	Exact bool
	// Threads, if not zero, is a power of two: the hardware group is a row of that
	// many threads, which covers a tile whose shape the host picks for each launch.
	Threads int
	// Repeat lets a thread run several invocations. It needs Threads.
	Repeat bool
	// Narrow, if not zero, is how many threads run a workgroup whose invocations cooperate.
	Narrow int
	// Folded numbers the hardware groups in a row and spreads them over the
	// launch, so that one dispatch can stand for a launch of any shape.
	Folded bool
	// Guard reports a thread whose loops the driver has cut short.
	Guard bool
	// Ragged has the Bit of each block whose last array is shorter than its binding suggests.
	Ragged uint64
	// Pooling says which blocks lie in pools.
	Pooling Pooling
	// Spare is how many more storage buffers the host can bind, for TablesBlock and ScratchBlock.
	Spare int
}

// Lockstep is how many of its invocations a thread runs side by side under Repeat, if the shader lends itself to that.
const Lockstep = 4

// Tuning is what would make a large launch faster on a GPU.
type Tuning struct {
	Narrow      int  // as in Options
	SharesLoops bool // it has loops, and Repeat pays all the same
}

// Bit returns the bit of Options.Ragged for the first resource of a variable. Some share one.
func Bit(index int, r *resource.Resource) uint64 { return 1 << ((index - r.Element) % 64) }

// Measures reports whether the block of inputs has the length of a resource's last array.
func (o *Options) Measures(index int, r *resource.Resource) bool {
	if r.Kind != resource.Storage {
		return r.Measured
	}
	_, open := r.Layout.Tail()
	return r.Measured || open && r.Used && o.Ragged&Bit(index, r) != 0
}

// The names of the blocks that the rewrite adds. The members of InputsBlock say what
// each dispatch covers. StatusBlock, which comes with Guard, has a word for each dispatch.
// TablesBlock holds the Default of each of its members. ScratchBlock needs no contents.
const (
	InputsBlock  = "TandemLaunch"
	StatusBlock  = "TandemStatus"
	TablesBlock  = "TandemTables"
	ScratchBlock = "TandemScratch"
)

// The members that ScratchBlock may have, in this order: arrays whose lengths are the most invocations, and the most workgroups, in one dispatch.
const (
	ThreadSlots = "slots"
	GroupSlots  = "groups"
)

// Limits are what a device allows a workgroup. With the zero value, it allows anything.
type Limits struct {
	Invocations int
	Size        [3]int // on each axis
	SharedBytes int
}

// Allows reports whether the device runs a workgroup of this size as it is.
func (l *Limits) Allows(size [3]int) bool {
	return l.Invocations <= 0 || size[0]*size[1]*size[2] <= l.Invocations && size[0] <= l.Size[0] && size[1] <= l.Size[1] && size[2] <= l.Size[2]
}

// The most that a workgroup can have on any device.
const (
	MaxInvocations = 4096
	MaxSharedBytes = 1 << 20
)

// StatusLoopRounds is the status word of a dispatch whose loops were cut short.
const StatusLoopRounds = 1

// FoldWidth is the most hardware groups along x and along y in a folded dispatch.
const FoldWidth = 1 << 15
