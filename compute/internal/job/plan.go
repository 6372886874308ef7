package job

import (
	"cmp"
	"math/bits"
	"runtime"

	"github.com/tandem-gpu/tandem/compute"
)

// Threads is the size of a workgroup. It is the most that every device allows.
const Threads = 256

// A Plan holds the shapes of the kernels for one device.
type Plan struct {
	Subgroup int // its size, or 0 for the kernels that use none
	Quads    int // the vec4s that a GPU's thread reduces or scans: 4 or 8

	// A scan in one pass looks at Window earlier tiles at once, and at each up to Spins
	// times. A Window of 0 turns it off.
	Window, Spins int
	// In a GPU's scan of up to FewTiles, which is at most Threads, each workgroup combines the totals before its own.
	FewTiles int

	SortBits, SortKeys int // of a digit; for each thread
	// A GPU's sort has up to FewBlocks workgroups that add up all their counts for themselves. A longer one is a Sweep, if that has a Window.
	FewBlocks  int
	Sweep      Sweep
	CrewsApart bool // a sort gains by a subgroup's barrier in place of the workgroup's

	// Matrix products take Large tiles if they have at least ManyTiles of those, and else Small ones, or narrower ones like them.
	Large, Small Tiling
	ManyTiles    int
	Unit         Unit // for products of halves
	// Terms is the longest run of a matrix product's sum. A run is added in order, so
	// its error grows with their number, and past 2²⁴ equal terms would add nothing.
	Terms int
	// Points is how many a workgroup of an FFT holds. On a GPU a thread has 16, and each takes 4 bytes of shared memory.
	Points int
	// Measures says that the device picks among large tiles by timing them, in products of at least Worthwhile multiplications.
	Measures   bool
	Worthwhile float64
	// Most is how many elements can be bound at once, and Bindings how many buffers.
	Most, Bindings int

	// Processor takes the shapes that suit one: vectors of neighbouring elements, long serial runs, and tiles that fit the cache.
	Processor bool
	// Driver says that it is a software driver, which has no scalar code, loads each lane by itself, and is slow to compile.
	Driver    bool
	Budgeted  bool // a thread's loops have a limit on their rounds
	Cores     int
	ScanAlone int // the most integers that one workgroup scans sooner than all the cores, which read them twice
}

// A Sweep is the shape of a sort that looks back as a scan does, and so reads its keys once a pass.
type Sweep struct {
	Window, Keys int // as in a Plan
	// Volatile loads and stores stand in for atomic ones, which OpenGL has only as additions and exchanges.
	Volatile bool
}

// Lanes is how many neighbouring threads a processor runs as vectors, or a multiple of that.
const Lanes = 16

// A Tiling is the shape of a matrix product's kernel: the sides of a workgroup's tile and of a
// thread's part of it, and the terms that pass through shared memory at once.
type Tiling struct{ TileM, TileN, HoldM, HoldN, Depth int }

// Busy is about how many workgroups keep a large GPU occupied.
const Busy = 1024

// Fastest is the best of the shapes that were measured on an NVIDIA H100.
var Fastest = Plan{
	Quads: 8, Window: 32, Spins: 64, FewTiles: Threads, SortBits: 8, SortKeys: 16, FewBlocks: 128,
	Large: Tiling{128, 128, 8, 8, 8}, Small: Tiling{64, 64, 4, 4, 16}, ManyTiles: Busy / 8, Terms: 4096, Points: 16 * Threads, Worthwhile: 1 << 31,
}

// PlanFor returns the plan for a device.
func PlanFor(info compute.Info) Plan {
	p := Fastest
	p.Most, p.Bindings = int(min(info.Limits.StorageBytes/4, 1<<29)), info.Limits.StorageBuffers
	// The kernels need to know the size when they are compiled, and some devices choose it later.
	if size := info.SubgroupSize; info.Features&compute.FeatureSubgroups != 0 && size[0] == size[1] && size[0] <= Threads {
		p.Subgroup = size[0]
	}
	nvidia := info.VendorID == 0x10DE
	switch { // each of its compilers has its own best
	case nvidia && info.Backend == "wgpu":
		p.Large.HoldN = 16
	case nvidia && info.Backend == "vk":
		p.Large.HoldM, p.CrewsApart = 16, true
	}
	// Elsewhere it is not known how often a workgroup would wait in vain, which costs a sort far more than a scan.
	// Three tiles of 20 keys a thread just fit the 64 KiB that NVIDIA's drivers give a multiprocessor.
	if nvidia && info.Limits.SharedBytes >= 24<<10 {
		p.Sweep = Sweep{Window: 4, Keys: 20, Volatile: info.Backend == "gl"}
	}
	p.Measures = info.Timers && info.Type != compute.CPU && info.Limits.SharedBytes >= 20<<10
	if info.Limits.SharedBytes < 20<<10 {
		p.SortBits, p.SortKeys, p.Small.Depth = 6, 8, 8
		p.Large = p.Small
	}
	if info.Type != compute.CPU && info.Limits.SharedBytes >= 8*p.Points && info.Limits.GroupInvocations >= 2*Threads {
		p.Points *= 2
	}
	if info.Type == compute.CPU || info.Limits.LoopRounds > 0 {
		p.Window, p.Sweep = 0, Sweep{} // there is no bandwidth to save, and a long look back could use up the rounds
	}
	if info.Type == compute.CPU {
		p.Processor, p.Driver, p.Budgeted, p.Subgroup, p.SortBits = true, !info.Interprets, info.Limits.LoopRounds > 0, 0, 8
		if p.Cores = cmp.Or(info.ComputeUnits, runtime.NumCPU()); !p.Driver {
			p.ScanAlone = choose(p.Cores > 1, 1<<18, p.Most)
		}
	}
	p.Unit = unitOf(info, p.Subgroup) // none on a processor, whose own kernels do better than a driver's imitation
	if rounds := info.Limits.LoopRounds; rounds > 0 {
		// A term takes under 32 rounds of the loops over a thread's part, if none is unrolled.
		p.Terms = min(p.Terms, max(rounds/32&^63, 64))
	}
	return p
}

// Team is how many threads work through a tile or a block together.
func (p *Plan) Team() int { return choose(p.Processor, Lanes, Threads) }

// Tile is how many elements a workgroup reduces or scans.
func (p *Plan) Tile() int { return 4 * p.Quads * Threads }

// Runs is the grid for a kernel that includes runs.glsl.
func (p *Plan) Runs(n int) compute.Grid { return compute.Groups(1, (n+p.Runners()-1)/p.Runners(), 1) }

// Runners is the size of its workgroups.
func (p *Plan) Runners() int { return choose(p.Driver, Lanes/2, 1) }

// PowerOfTwo returns the least power of two that is at least n, which is positive.
func PowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }
