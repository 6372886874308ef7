package driver

import (
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Type is a kind of device, or a mask of kinds.
type Type uint8

// The kinds of device.
const (
	DiscreteGPU Type = 1 << iota
	IntegratedGPU
	// OtherGPU is real hardware of which the driver does not say whether it is
	// discrete or integrated.
	OtherGPU
	Accelerator
	CPU // a software device

	GPU = DiscreteGPU | IntegratedGPU | OtherGPU
)

// String names the kinds in t.
func (t Type) String() string {
	var names []string
	for i, name := range [...]string{"discrete GPU", "integrated GPU", "GPU", "accelerator", "CPU"} {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// Maybe is an answer that a backend may not be able to learn.
type Maybe uint8

// The answers.
const (
	Unknown Maybe = iota
	No
	Yes
)

// Known returns Yes or No.
func Known(yes bool) Maybe {
	if yes {
		return Yes
	}
	return No
}

// String returns "unknown", "no" or "yes".
func (m Maybe) String() string {
	if m > Yes {
		m = Unknown
	}
	return [...]string{"unknown", "no", "yes"}[m]
}

// Version is the version of an API or language.
type Version struct {
	Text         string // as the driver gives it
	Major, Minor int
}

// Platform is a driver, which may serve several devices.
type Platform struct {
	Vendor, Name, Version string
}

// Info describes a device. A number or text that the backend cannot learn is zero
// or empty; it is never guessed.
type Info struct {
	// Backend and Index are set by package compute. Together they are the device's
	// selector, as in "gl:1".
	Backend string
	Index   int
	// Modes lists the other ways to open the device, as "check" in "cpu:check".
	Modes []string

	Name, Vendor       string
	VendorID, DeviceID uint32 // PCI ids
	Type               Type
	Platform           Platform
	Driver             string // its name and version
	API                Version
	Language           Version // the shading language
	Profile            string
	Extensions         []string
	Monitors           []string

	Available, CompilerAvailable Maybe

	Features     tree.Features
	SubgroupSize [2]int // the least and the most
	// NoSubgroupBarrier says that the device's language has subgroups, but no barrier for one.
	NoSubgroupBarrier bool `json:"-"`
	// Matrices are the products that the device's matrix units compute, its favourites first. The
	// CPU device has the feature and no such units, so it lists none and runs any.
	Matrices []tree.MatrixShape

	Timers      bool
	Images      bool
	Writable3D  bool // 3-D storage images
	BorderColor bool
	GLInterop   bool
	// Formats lists the formats that images can have; nil means all of GLSL's.
	Formats []tree.Format

	UnifiedMemory, ECC, DedicatedShared, LittleEndian Maybe

	ComputeUnits int
	ClockMHz     int
	AddressBits  int
	GlobalMemory int64 // in bytes
	// VectorWidths holds the preferred number of components, by GLSL scalar name.
	VectorWidths map[string]int
	Queue        Queue
	Limits       Limits
	// Quirks are the faults of the driver, which the compiler works round.
	Quirks quirk.Set `json:"-"`

	// Interprets says that the device executes the checked tree as the author wrote it:
	// it is given a Launch with each dispatch, and nothing is reshaped or padded.
	Interprets bool
}

// Queue holds the properties of a device's queue.
type Queue struct {
	OutOfOrder, Profiling bool
}

// Limits are what a device allows. All are known.
type Limits struct {
	GroupSize        [3]int // invocations of a workgroup, on each axis
	GroupInvocations int
	Groups           [3]int // in one hardware dispatch; a larger launch is split
	SharedBytes      int

	BufferBytes  int64 // the largest allocation
	StorageBytes int64 // the largest range bound to a buffer block
	UniformBytes int64 // the same for a uniform block: the constant memory

	StorageBuffers, UniformBuffers         int // in one shader
	SampledImages, StorageImages, Samplers int

	Image1D, Image2D, Image3D, ImageCube, ImageLayers int

	// LoopRounds, if not zero, is how many rounds all the loops of one thread get
	// before the driver ends them without a word: 65,535 on Mesa's software devices.
	LoopRounds int
}

// Selector returns the text that selects this device, such as "gl:1".
func (i Info) Selector() string { return i.Backend + ":" + strconv.Itoa(i.Index) }

// MatrixNames returns each of Matrices as text.
func (i *Info) MatrixNames() (names []string) {
	for _, s := range i.Matrices {
		names = append(names, s.String())
	}
	return names
}

// ChecksBuffers reports whether code for the device can have RobustAccess set, if the backend has asked the driver for that.
func (i *Info) ChecksBuffers() bool {
	return i.Quirks.ChecksBuffers() && i.Limits.StorageBytes <= 1<<31
}
