// Package backend_cpu runs shaders on the host's cores, in pure Go. It needs no
// driver, no cgo and no WebGPU, and also works in WebAssembly. Import it for its
// effect:
//
//	import _ "github.com/tandem-gpu/tandem/backend_cpu"
//
// The selector "cpu" opens it. With "cpu:check" it also looks for bugs in shaders,
// such as data races and indices out of range, and a launch that has any fails with
// compute.Findings. "cpu:check-nan" reports where a NaN or infinity arises as well.
//
// The device compiles each shader to vector instructions, on amd64 with AVX2 and on arm64. Elsewhere, and
// where the system refuses executable memory, it compiles it to steps in plain Go, which "cpu:portable" selects.
// "cpu:interpret" gives the same results from the interpreter that checked mode uses, which is slower still. All start
// from the checked tree as the author wrote it, so nothing depends on the GLSL and WGSL writers.
package backend_cpu

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"
	"math/bits"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/portable"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func init() { driver.Register(backend{}) }

// backend is also its own only adapter.
type backend struct{}

// mode is how a device runs shaders.
type mode struct {
	checks vm.Mode
	target lir.Target // nil to interpret them
}

var modes = map[string]mode{
	"": {target: cmp.Or[lir.Target](jit.Native(), portable.Target{})}, "portable": {target: portable.Target{}},
	"interpret": {}, "check": {checks: vm.Checked}, "check-nan": {checks: vm.CheckedFinite},
}

func (backend) Name() string { return "cpu" }

func (b backend) Adapters(context.Context) ([]driver.Adapter, error) { return []driver.Adapter{b}, nil }

func (b backend) Open(_ context.Context, config driver.Config) (driver.Device, error) {
	return newDevice(b.Info(), modes[config.Mode], config.Log), nil
}

func (backend) Info() driver.Info {
	const many = 256 // more bindings than any shader has, and few enough for a handle to name
	largest := min(memoryBudget(), 1<<36) &^ (driver.BindAlign - 1)
	return driver.Info{
		Modes: []string{"check", "check-nan", "interpret", "portable"},
		Name:  "Tandem CPU", Vendor: "Tandem", Type: driver.CPU, Interprets: true,
		Platform: driver.Platform{Vendor: "Tandem", Name: "Go " + runtime.GOOS + "/" + runtime.GOARCH, Version: runtime.Version()},
		Driver:   "backend_cpu, " + runtime.Version(),
		Language: driver.Version{Text: "GLSL 4.60", Major: 4, Minor: 60},

		Available: driver.Yes, CompilerAvailable: driver.Yes,
		UnifiedMemory: driver.Yes, DedicatedShared: driver.No, LittleEndian: driver.Yes,
		Features: tree.FeatureDouble | tree.FeatureHalf | tree.FeatureInt64 | tree.FeatureInt16 | tree.FeatureInt8 |
			tree.FeatureSubgroups | tree.FeatureFloatAtomics | tree.FeatureImageAtomics | tree.FeatureInt64Atomics | tree.FeatureCooperativeMatrix,
		SubgroupSize: [2]int{vm.SubgroupSize, vm.SubgroupSize},
		Timers:       true, Images: true, Writable3D: true, BorderColor: true,

		ComputeUnits: runtime.GOMAXPROCS(0), AddressBits: addressBits(), GlobalMemory: physicalMemory(),
		Queue: driver.Queue{Profiling: true},
		Limits: driver.Limits{
			GroupSize: [3]int{vm.MaxLanes, vm.MaxLanes, vm.MaxLanes}, GroupInvocations: vm.MaxLanes,
			Groups: [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16}, SharedBytes: shape.MaxSharedBytes,
			BufferBytes: largest, StorageBytes: largest, UniformBytes: min(largest, 16<<20),
			StorageBuffers: many, UniformBuffers: many, SampledImages: many, StorageImages: many, Samplers: many,
			Image1D: 1 << 24, Image2D: 1 << 16, Image3D: 1 << 12, ImageCube: 1 << 15, ImageLayers: 1 << 12,
		},
	}
}

func addressBits() int {
	if runtime.GOARCH == "wasm" { // its ints have 64 bits, its addresses 32
		return 32
	}
	return bits.UintSize
}

// physicalMemory returns the memory that the process can have in bytes, or 0 if that is not known.
var physicalMemory = sync.OnceValue(func() int64 {
	if runtime.GOOS != "linux" {
		return 0
	}
	return linuxMemory(os.DirFS("/"))
})

// linuxMemory returns the host's memory, or a container's limit if that is less:
// past it the kernel ends the process.
func linuxMemory(root fs.FS) int64 {
	text, _ := fs.ReadFile(root, "proc/meminfo")
	_, total, _ := strings.Cut(string(text), "MemTotal:")
	var bytes int64
	if _, err := fmt.Sscan(total, &bytes); err != nil {
		return 0
	}
	bytes <<= 10
	for _, name := range []string{"memory.max", "memory/memory.limit_in_bytes"} { // of cgroups 2 and 1
		text, _ := fs.ReadFile(root, "sys/fs/cgroup/"+name)
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit > 0 {
			bytes = min(bytes, limit)
		}
	}
	return bytes
}

// memoryBudget returns how much one device may allocate. Go ends the process when
// an allocation fails, so the device refuses well before that.
func memoryBudget() int64 {
	switch {
	case addressBits() == 32:
		return 1 << 30
	case physicalMemory() == 0:
		return 4 << 30
	}
	return physicalMemory() / 2
}
