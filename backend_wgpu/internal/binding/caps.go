package binding

import (
	"slices"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// Caps is what a binding knows about an adapter or a device. A zero field is unknown.
type Caps struct {
	// Hardware names the device and its driver, and describes its make-up. What
	// follows from the other fields is left for the logic to fill in.
	Hardware driver.Info
	Limits   Limits
	// Features holds WebGPU's names, such as "timestamp-query".
	Features []string
	// TickNanos is the length of one tick of a timestamp.
	TickNanos float64
	// ReadWriteImages is true if, given AdapterFormats, every storage texture can
	// be both read and written.
	ReadWriteImages bool
	// StrongExchange is true if atomicCompareExchangeWeak never fails without cause.
	StrongExchange bool
	// SubgroupID is true if WGSL has the language extension subgroup_id.
	SubgroupID bool
	// HostMapping is true if a mapped buffer lies in Go's address space.
	HostMapping bool
	// Synchronous is true if a command's error is known when Run returns.
	Synchronous bool
}

// Has reports whether there is a feature.
func (c *Caps) Has(feature string) bool { return slices.Contains(c.Features, feature) }

// The features that the logic looks for. The last three exist only natively.
const (
	TimestampQuery    = "timestamp-query"
	ShaderF16         = "shader-f16"
	Subgroups         = "subgroups"
	Float32Filterable = "float32-filterable"
	FormatsTier1      = "texture-formats-tier1"
	FormatsTier2      = "texture-formats-tier2"
	Norm16Formats     = "texture-format-16bit-norm"
	AdapterFormats    = "texture-adapter-specific-format-features"
	ShaderF64         = "shader-f64"
)

// Limits holds the WebGPU limits that matter to compute work.
type Limits struct {
	Texture2D, Texture3D, TextureLayers int64

	DynamicUniforms                                    int64
	SampledTextures, Samplers, StorageTextures         int64
	StorageBuffers, UniformBuffers                     int64
	UniformBindingSize, StorageBindingSize, BufferSize int64
	SharedMemory, GroupInvocations, GroupsPerDimension int64
	GroupSize                                          [3]int64
}
