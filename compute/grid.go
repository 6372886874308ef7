package compute

import (
	"math/bits"

	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Grid is the extent of a launch. Count, Groups and Indirect make one.
type Grid struct {
	size     [3]int
	inGroups bool
	indirect bool
	counts   indirect
}

// Count is a grid of exactly x by y by z invocations.
func Count(x, y, z int) Grid { return Grid{size: [3]int{x, y, z}} }

// Groups is a grid of x by y by z whole workgroups.
func Groups(x, y, z int) Grid { return Grid{size: [3]int{x, y, z}, inGroups: true} }

// Indirect is a grid of whole workgroups whose three counts are the first elements
// of a buffer or view, as the work queued before the launch leaves them.
func Indirect(counts *Buffer[uint32]) Grid { return Grid{indirect: true, counts: countsIn{counts}} }

// Size returns the counts that Count or Groups was given, and whether they are of groups. An indirect grid has zeros.
func (g Grid) Size() (size [3]int, inGroups bool) { return g.size, g.inGroups }

// The limits of a launch, on every device.
const (
	maxOnAxis      = 1 << 32 // an id is a uint
	maxInvocations = 1 << 48
	maxDispatches  = 1 << 16 // that a launch is split into
)

// box is a part of a launch.
type box struct {
	first [3]int64 // the first invocation, which is the first of a group
	count [3]int64 // of invocations
	total [3]int64 // the groups of the whole launch
}

func (b box) invocations() int64 { return b.count[0] * b.count[1] * b.count[2] }

// boxOf checks a grid that is not indirect and returns all of it.
func (p *program) boxOf(g Grid) (b box, err error) {
	all := 1.0
	for axis, n := range g.size {
		size := int64(p.Module.LocalSize[axis])
		b.count[axis] = min(int64(n), maxOnAxis+1)
		if g.inGroups {
			b.count[axis] *= size
		}
		b.total[axis] = ceilDiv(b.count[axis], size)
		all *= float64(b.count[axis])
		switch {
		case n < 0:
			return b, errorf(ErrInvalid, "cannot run %s with a count of %d; counts start at 0", p.Name, n)
		case b.count[axis] > maxOnAxis || b.total[axis] >= maxOnAxis:
			return b, errorf(ErrLimit, "cannot run %s with a count of %d: its ids would not fit a uint; run it in parts", p.Name, n)
		}
	}
	if all > maxInvocations {
		return b, errorf(ErrLimit, "cannot run %s %.3g times: a launch has at most 2^48 invocations; run it in parts", p.Name, all)
	}
	for axis, size := range p.Module.LocalSize {
		if (p.Cooperates || p.Strides) && all > 0 && b.count[axis]%int64(size) != 0 {
			why := "its invocations cooperate (barriers, shared memory or subgroups), so they need"
			if !p.Cooperates {
				why = "a loop steps by gl_NumWorkGroups and would skip data, so it needs"
			}
			return b, errorf(ErrInvalid, "cannot run %s with a count of %d along %c: %s whole groups of %d; %w",
				p.Name, b.count[axis], "xyz"[axis], why, size, remedy.WholeGroups{Groups: b.total})
		}
	}
	return b, nil
}

func ceilDiv(n, by int64) int64 { return (n + by - 1) / by }

// A thread runs up to maxRounds invocations, but only beyond busyGroups, which is
// about how many groups it takes to fill a large GPU.
const maxRounds, busyGroups = 8, 2048

// kindOf picks the variant for a launch that is not indirect. That goes by the whole launch, so its slices have the same.
func (p *program) kindOf(b box) launchKind {
	if p.tuning.Narrow > 0 && b.total[0]*b.total[1]*b.total[2] >= p.device.busyGroups()*2 {
		return narrowLaunch
	}
	return plainLaunch
}

// busyGroups is the constant, but under TANDEM_LOWER=tuned the least launch counts as large.
func (d *Device) busyGroups() int64 {
	if d.info.Quirks == d.info.Quirks.Tuning() {
		return 1
	}
	return busyGroups
}

func (p *program) chooseShape() shape.Options {
	info := &p.device.info
	options := shape.Options{Exact: !p.Cooperates, Guard: p.guarded(), Spare: info.Limits.StorageBuffers - p.storageBuffers()}
	options.Spare -= p.count(resource.Image) // WebGPU keeps some in buffers
	if options.Guard {
		options.Spare--
	}
	if !p.Cooperates && !p.config.keepShape && !info.Interprets {
		options.Reshape(p.Module, p.Loops, info.Quirks, min(info.Limits.GroupInvocations, info.Limits.GroupSize[0]))
		options.Repeat = options.Repeat || p.tuning.SharesLoops
		if p.Features()&p.Lacks&(FeatureDouble|FeatureInt64) != 0 && info.Type == CPU { // a software device would be slow to compile the copies
			options.Repeat = false
		}
	}
	return options
}

// tiling is how hardware groups cover a launch.
type tiling struct {
	shift  [3]int   // log2 of a tile's sides, if reshaped
	rounds int64    // tiles along x for each group
	extent [3]int64 // the invocations that a group covers
}

// tilingFor keeps as close to the author's shape as the launch's own allows, since
// that shape says which invocations touch neighbouring memory.
func (p *program) tilingFor(count [3]int64) tiling {
	t := tiling{rounds: 1}
	if p.shape.Threads == 0 {
		for axis, size := range p.Module.LocalSize {
			t.extent[axis] = int64(size)
		}
		return t
	}
	var useful [3]int
	spare := bits.TrailingZeros(uint(p.shape.Threads))
	for axis, size := range p.Module.LocalSize {
		useful[axis] = bits.Len64(uint64(count[axis] - 1))
		t.shift[axis] = min(bits.Len(uint(size-1)), useful[axis])
		spare -= t.shift[axis]
	}
	for ; spare < 0; spare++ { // x gives way last
		axis := 2
		if t.shift[1] > t.shift[2] {
			axis = 1
		}
		if t.shift[0] > t.shift[axis]+2 {
			axis = 0
		}
		t.shift[axis]--
	}
	for axis := range t.shift {
		more := min(spare, useful[axis]-t.shift[axis])
		t.shift[axis], spare = t.shift[axis]+more, spare-more
	}
	t.shift[0] += spare
	var tiles [3]int64
	for axis, shift := range t.shift {
		t.extent[axis] = 1 << shift
		tiles[axis] = ceilDiv(count[axis], t.extent[axis])
	}
	if p.shape.Repeat {
		t.rounds = max(min(tiles[0]*tiles[1]*tiles[2]/p.device.busyGroups(), tiles[0], maxRounds), 1)
		if p.Loops { // only invocations in lockstep gain, and longer groups would spread less evenly
			t.rounds = max(min(t.rounds/shape.Lockstep, 1)*shape.Lockstep, 1)
		}
		t.extent[0] *= t.rounds
	}
	return t
}
