package algo

import (
	"cmp"
	"runtime"

	"github.com/tandem-gpu/tandem/compute"
)

// threads is the size of a workgroup. It is the most that every device allows.
const threads = 256

// A plan holds the shapes of the kernels for one device.
type plan struct {
	subgroup int // its size, or 0 for the kernels that use none
	quads    int // the vec4s that a thread reduces or scans: 4 or 8

	// A scan in one pass looks at window earlier tiles at once, and at each up to spins
	// times. A window of 0 turns it off.
	window, spins int

	sortBits, sortKeys int // of a digit; for each thread

	large, small tiling // of matrix products
	// terms is the longest run of a matrix product's sum. A run is added in order, so
	// its error grows with their number, and past 2²⁴ equal terms would add nothing.
	terms int
	// most is how many elements can be bound at once.
	most int

	// processor takes the shapes that suit one: vectors of neighbouring elements, long serial runs, and tiles that fit the cache.
	processor bool
	// driver says that it is a software driver, which has no scalar code, loads each lane by itself, and is slow to compile.
	driver    bool
	budgeted  bool // a thread's loops have a limit on their rounds
	cores     int
	scanAlone int // the most integers that one workgroup scans sooner than all the cores, which read them twice
}

// lanes is how many neighbouring threads a processor runs as vectors, or a multiple of that.
const lanes = 16

// A tiling is the shape of a matrix product's kernel: the sides of a workgroup's tile and of a
// thread's part of it, and the terms that pass through shared memory at once.
type tiling struct{ tileM, tileN, holdM, holdN, depth int }

// busy is about how many workgroups keep a large GPU occupied.
const busy = 1024

// fastest is the best of the shapes that were measured on an NVIDIA H100.
var fastest = plan{
	quads: 8, window: 16, spins: 64, sortBits: 8, sortKeys: 16,
	large: tiling{128, 128, 8, 8, 8}, small: tiling{64, 64, 4, 4, 16}, terms: 4096,
}

func planFor(info compute.Info) plan {
	p := fastest
	p.most = int(min(info.Limits.StorageBytes/4, 1<<29))
	// The kernels need to know the size when they are compiled, and some devices choose it later.
	if size := info.SubgroupSize; info.Features&compute.FeatureSubgroups != 0 && size[0] == size[1] && size[0] <= threads {
		p.subgroup = size[0]
	}
	const nvidia = 0x10DE
	if info.VendorID == nvidia && info.Backend == "wgpu" { // 6% faster there, and 2% slower on OpenGL
		p.large.holdN = 16
	}
	if info.Limits.SharedBytes < 20<<10 {
		p.sortBits, p.sortKeys, p.small.depth = 6, 8, 8
		p.large = p.small
	}
	if info.Type == compute.CPU || info.Limits.LoopRounds > 0 {
		p.window = 0 // there is no bandwidth to save, and a long look back could use up the rounds
	}
	if info.Type == compute.CPU {
		p.processor, p.driver, p.budgeted, p.subgroup, p.sortBits = true, !info.Interprets, info.Limits.LoopRounds > 0, 0, 8
		if p.cores = cmp.Or(info.ComputeUnits, runtime.NumCPU()); !p.driver {
			p.scanAlone = choose(p.cores > 1, 1<<18, p.most)
		}
	}
	if rounds := info.Limits.LoopRounds; rounds > 0 {
		// A term takes under 32 rounds of the loops over a thread's part, if none is unrolled.
		p.terms = min(p.terms, max(rounds/32&^63, 64))
	}
	return p
}
