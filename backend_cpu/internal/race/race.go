// Package race decides whether two accesses to one scalar are a data race. The
// CPU device's checked mode tells it of every access, barrier, fence and atomic,
// one wave of invocations after another.
//
// Accesses are ordered by belonging to one invocation, by a barrier between them,
// or by a hand-over: a fence and then an atomic after the first, and an atomic
// whose result is used before the second. Which variable those atomics touch is not
// tracked, so a wrong hand-over may be missed, but a right one is never reported.
package race

// Kind is the kind of an access.
type Kind uint8

// The kinds.
const (
	Read Kind = iota
	Write
	Atomic   // reads and writes
	Exchange // an atomic that needs no earlier value
	Swap     // compare-and-swap; the plain read that starts its retry loop is no race
	AtomicLoad
	// Coherent memory may carry a flag between groups. Watch is a read of it, and
	// Publish a write after a fence. Within a group they are a Read and a Write.
	Watch
	Publish
)

// String returns "read", "write" or "atomic".
func (k Kind) String() string {
	switch k {
	case Read, Watch:
		return "read"
	case Write, Publish:
		return "write"
	}
	return "atomic"
}

func (k Kind) isAtomic() bool { return k >= Atomic && k <= AtomicLoad }

//go:norace
func (k Kind) isWrite() bool { return k == Write || k == Publish }

// clash reports whether accesses of two kinds must be ordered.
func clash(a, b Kind, oneGroup bool) bool {
	if a > b {
		a, b = b, a
	}
	switch {
	case a == Write || b == Write || a == Publish:
		return true
	case a == Read:
		return b == Atomic || b == Exchange || b == Publish
	case b.isAtomic() || !oneGroup:
		return false
	}
	return b == Publish || a == Atomic || a == Exchange
}

const (
	laneBits = 12
	kindBits = 3
	maxLanes = 1 << laneBits
	// MaxSites bounds the numbers by which the caller knows places in the shader.
	MaxSites = 1 << (32 - laneBits - kindBits)
)

// Access is a record of one access. The zero value is none.
type Access struct {
	wave uint32 // from 1
	tick uint32
	who  uint32 // site, kind and lane
}

// Wave returns how many waves began before the one that made the access.
func (a Access) Wave() uint64 { return uint64(a.wave - 1) }

// Site returns the number of the access's place in the shader.
func (a Access) Site() int { return int(a.who >> (laneBits + kindBits)) }

// Kind returns the kind of the access.
func (a Access) Kind() Kind { return Kind(a.who >> laneBits & (1<<kindBits - 1)) }

// Lane returns the lane that made the access.
func (a Access) Lane() uint16 { return uint16(a.who % maxLanes) }

// Order tracks what orders the accesses of a launch. Its clock ticks at every
// barrier, fence and atomic.
type Order struct {
	groupSize, subgroupSize uint16

	wave, tick uint32
	barrier    uint32 // when the group last met
	lanes      [maxLanes]laneState

	deviceFence uint32            // when the wave last fenced buffers and images
	acquired    bool              // the wave has heard from others
	released    map[uint32]uint32 // by wave: what it did before this tick was handed over
}

type laneState struct {
	met      uint32 // when its subgroup last met
	fenced   uint32
	released uint32
	acquired uint32
}

// NewOrder returns the Order of a launch that has not begun.
func NewOrder(groupSize, subgroupSize int) *Order {
	return &Order{groupSize: uint16(groupSize), subgroupSize: uint16(subgroupSize), released: map[uint32]uint32{}}
}

// Begin starts the next wave, of so many lanes.
func (o *Order) Begin(lanes int) {
	o.wave++
	o.tick, o.barrier, o.deviceFence, o.acquired = 1, 1, 0, false
	clear(o.lanes[:lanes])
}

// Barrier orders all that the wave has done before all that it will do.
func (o *Order) Barrier() {
	o.tick++
	o.barrier = o.tick
}

// SubgroupBarrier is Barrier within the subgroup of each lane.
func (o *Order) SubgroupBarrier(lanes []uint16) {
	o.tick++
	for _, l := range lanes {
		o.lanes[l].met = o.tick
	}
}

// Fence readies what the lanes have done for a hand-over: within the group, and
// with device set, to other groups too.
//
//go:norace
func (o *Order) Fence(lanes []uint16, device bool) {
	o.tick++
	for _, l := range lanes {
		o.lanes[l].fenced = o.tick
	}
	if device {
		o.deviceFence = o.tick
	}
}

// Fenced reports whether the wave has readied anything for other groups.
func (o *Order) Fenced() bool { return o.deviceFence != 0 }

// Release hands over what the lanes did before their last fence.
//
//go:norace
func (o *Order) Release(lanes []uint16, device bool) {
	for _, l := range lanes {
		o.lanes[l].released = o.lanes[l].fenced
	}
	if device && o.Fenced() {
		o.released[o.wave] = o.deviceFence
	}
}

// Acquire receives what was handed over so far.
//
//go:norace
func (o *Order) Acquire(lanes []uint16, device bool) {
	o.tick++
	for _, l := range lanes {
		o.lanes[l].acquired = o.tick
	}
	o.acquired = o.acquired || device
}

// settled reports whether an earlier access is plainly ordered before one by lane.
//
//go:norace
func (o *Order) settled(a *Access, lane uint16) bool {
	return a.wave == 0 || a.wave == o.wave && (a.tick < o.barrier || uint16(a.who%maxLanes) == lane)
}

// races decides the cases that settled leaves open.
//
//go:norace
func (o *Order) races(a *Access, kind Kind, lane uint16) bool {
	other := a.Lane()
	if !clash(a.Kind(), kind, a.wave == o.wave && other/o.groupSize == lane/o.groupSize) {
		return false
	}
	if a.wave != o.wave {
		return !o.acquired || a.tick >= o.released[a.wave]
	}
	if other/o.subgroupSize == lane/o.subgroupSize && a.tick < o.lanes[lane].met {
		return false
	}
	return a.tick >= min(o.lanes[other].released, o.lanes[lane].acquired)
}

// Visit records an access to a cell. It returns the earlier access that it races
// with, if there is one.
//
//go:norace
func (o *Order) Visit(c *Cell, site int, kind Kind, lane uint16) (earlier Access, racy bool) {
	if !o.settled(&c.write, lane) && o.races(&c.write, kind, lane) {
		earlier, racy = c.write, true
	}
	now := Access{o.wave, o.tick, uint32(site)<<(laneBits+kindBits) | uint32(kind)<<laneBits | uint32(lane)}
	free := &c.others[1]
	for i := len(c.others) - 1; i >= 0; i-- {
		switch a := &c.others[i]; {
		case o.settled(a, lane):
			free = a
		case !racy && (kind != Read || a.Kind() != Read) && o.races(a, kind, lane):
			earlier, racy = *a, true
		}
	}
	if kind.isWrite() {
		*c = Cell{write: now}
	} else {
		*free = now
	}
	return earlier, racy
}

// Initialise marks a cell as written, by an access that races with nothing in
// this wave.
func (o *Order) Initialise(c *Cell) { c.write = Access{wave: o.wave} }
