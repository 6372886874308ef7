package browser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// Facts is what a browser says of an adapter or a device.
type Facts struct {
	UserAgent string
	Features  []string
	Language  []string // WGSL's extensions
	// Limits is a GPUSupportedLimits, and Info a GPUAdapterInfo, of which browsers
	// leave out what they like. Numbers are float64.
	Limits, Info map[string]any
}

// Describe puts the facts in the binding's terms.
func Describe(f Facts) *binding.Caps {
	slices.Sort(f.Features)
	return &binding.Caps{Hardware: f.hardware(), Limits: f.limits(), Features: f.Features, SubgroupID: slices.Contains(f.Language, "subgroup_id"), TickNanos: 1}
}

func valueOf[T any](values map[string]any, name string) T {
	value, _ := values[name].(T)
	return value
}

func (f Facts) hardware() driver.Info {
	text := func(name string) string { return valueOf[string](f.Info, name) }
	parts := strings.Fields(text("vendor") + " " + text("architecture") + " " + text("device"))
	h := driver.Info{
		Name:   cmp.Or(text("description"), strings.Join(parts, " "), "WebGPU adapter"),
		Vendor: text("vendor"), Driver: text("driver"), Type: driver.OtherGPU,
		Platform:     driver.Platform{Name: "WebGPU in the browser", Version: f.UserAgent},
		API:          driver.Version{Text: "WebGPU"},
		SubgroupSize: [2]int{int(valueOf[float64](f.Info, "subgroupMinSize")), int(valueOf[float64](f.Info, "subgroupMaxSize"))},
	}
	if valueOf[bool](f.Info, "isFallbackAdapter") || text("architecture") == "swiftshader" {
		h.Type = driver.CPU
	}
	// Firefox names no adapter, and Chromium only lavapipe's vendor. Browsers use Vulkan on Linux alone.
	software := h.Type == driver.CPU
	if (h.Vendor == "" || h.Vendor == "mesa" && software) && strings.Contains(f.UserAgent, "X11") {
		h.Quirks = quirk.Hidden(software)
	}
	return h
}

func (f Facts) limits() binding.Limits {
	get := func(name string) int64 { return int64(valueOf[float64](f.Limits, "max"+name)) }
	return binding.Limits{
		Texture2D:          get("TextureDimension2D"),
		Texture3D:          get("TextureDimension3D"),
		TextureLayers:      get("TextureArrayLayers"),
		DynamicUniforms:    get("DynamicUniformBuffersPerPipelineLayout"),
		SampledTextures:    get("SampledTexturesPerShaderStage"),
		Samplers:           get("SamplersPerShaderStage"),
		StorageTextures:    get("StorageTexturesPerShaderStage"),
		StorageBuffers:     get("StorageBuffersPerShaderStage"),
		UniformBuffers:     get("UniformBuffersPerShaderStage"),
		UniformBindingSize: get("UniformBufferBindingSize"),
		StorageBindingSize: get("StorageBufferBindingSize"),
		BufferSize:         get("BufferSize"),
		SharedMemory:       get("ComputeWorkgroupStorageSize"),
		GroupInvocations:   get("ComputeInvocationsPerWorkgroup"),
		GroupsPerDimension: get("ComputeWorkgroupsPerDimension"),
		GroupSize:          [3]int64{get("ComputeWorkgroupSizeX"), get("ComputeWorkgroupSizeY"), get("ComputeWorkgroupSizeZ")},
	}
}
