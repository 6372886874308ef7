//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

import (
	"os"
	"strings"

	"github.com/cogentcore/webgpu/wgpu"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/hardware"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// features are the ones that a device is opened with, where the adapter has
// them. The Go package has no constants for wgpu's newer ones.
var features = []struct {
	code wgpu.FeatureName
	name string
}{
	{wgpu.FeatureNameTimestampQuery, binding.TimestampQuery},
	{wgpu.FeatureNameFloat32Filterable, binding.Float32Filterable},
	{0x30002, binding.AdapterFormats},
	{0x3000B, binding.Norm16Formats},
	{0x3001E, binding.ShaderF64},
}

var adapterTypes = map[wgpu.AdapterType]driver.Type{
	wgpu.AdapterTypeDiscreteGPU:   driver.DiscreteGPU,
	wgpu.AdapterTypeIntegratedGPU: driver.IntegratedGPU,
	wgpu.AdapterTypeCPU:           driver.CPU,
	wgpu.AdapterTypeUnknown:       driver.OtherGPU,
}

var apis = map[wgpu.BackendType]string{
	wgpu.BackendTypeVulkan: "Vulkan",
	wgpu.BackendTypeMetal:  "Metal",
	wgpu.BackendTypeD3D12:  "D3D12",
	wgpu.BackendTypeOpenGL: "OpenGL",
}

// largestBuffer stands in for NVIDIA's limit of 2⁶⁴−1, which wgpu would read
// as "not set" and replace with 256 MiB.
const largestBuffer = 1 << 40

// describe returns the capabilities of the nth adapter of its model.
func describe(a *wgpu.Adapter, nth int) *binding.Caps {
	info := a.GetInfo()
	vendor, api := hardware.Vendor(info.VendorId), apis[info.BackendType]
	caps := &binding.Caps{
		Hardware: driver.Info{
			Name:     deviceName(info),
			Vendor:   vendor,
			VendorID: info.VendorId,
			DeviceID: info.DeviceId,
			Type:     adapterTypes[info.AdapterType],
			Platform: driver.Platform{Vendor: vendor, Name: "WebGPU on " + api},
			API:      driver.Version{Text: api},
		},
		Limits:      limits(a.GetLimits().Limits),
		Features:    featureNames(a.HasFeature),
		HostMapping: true,
		Synchronous: true,
	}
	if info.BackendType == wgpu.BackendTypeVulkan {
		caps.StrongExchange = true // naga writes SPIR-V's OpAtomicCompareExchange
		addVulkan(caps, nth)
	}
	// Tests name a route in TANDEM_QUIRKS, to run its workarounds on the device that they have.
	for _, route := range routes {
		if info.BackendType == route.backend || os.Getenv("TANDEM_QUIRKS") == route.word {
			caps.Hardware.Quirks = caps.Hardware.Quirks.Through(route.api)
		}
	}
	caps.Limits = usable(caps.Limits, caps.Hardware.Quirks)
	return caps
}

var routes = []struct {
	backend wgpu.BackendType
	api     quirk.API
	word    string
}{{wgpu.BackendTypeMetal, quirk.Metal, "metal"}, {wgpu.BackendTypeD3D12, quirk.Direct3D12, "d3d12"}}

// usable lowers the limits that wgpu gives for each kind of binding, though the kinds share them.
func usable(l binding.Limits, quirks quirk.Set) binding.Limits {
	if quirks.Has(quirk.SkippedGroups) {
		// Metal has 31 buffers, of which wgpu takes one for arrays' lengths and the witness another.
		l.StorageBuffers, l.UniformBuffers = min(l.StorageBuffers, 21), min(l.UniformBuffers, 8)
		l.StorageTextures = min(l.StorageTextures, l.SampledTextures/4)
		l.SampledTextures -= l.StorageTextures
	}
	if quirks.Has(quirk.FewSamplers) {
		l.Samplers = min(l.Samplers, 16)
	}
	return l
}

// deviceName finds the name, which the library's builds keep in different fields:
// most have a hexadecimal id in Name, and that for Linux on arm64 is newer.
func deviceName(info wgpu.AdapterInfo) string {
	if strings.HasPrefix(info.Name, "0x") {
		return info.DriverDescription
	}
	return info.Name
}

func featureNames(has func(wgpu.FeatureName) bool) []string {
	var names []string
	for _, f := range features {
		if has(f.code) {
			names = append(names, f.name)
		}
	}
	return names
}

func limits(l wgpu.Limits) binding.Limits {
	return binding.Limits{
		Texture2D:          int64(l.MaxTextureDimension2D),
		Texture3D:          int64(l.MaxTextureDimension3D),
		TextureLayers:      int64(l.MaxTextureArrayLayers),
		DynamicUniforms:    int64(l.MaxDynamicUniformBuffersPerPipelineLayout),
		SampledTextures:    int64(l.MaxSampledTexturesPerShaderStage),
		Samplers:           int64(l.MaxSamplersPerShaderStage),
		StorageTextures:    int64(l.MaxStorageTexturesPerShaderStage),
		StorageBuffers:     int64(l.MaxStorageBuffersPerShaderStage),
		UniformBuffers:     int64(l.MaxUniformBuffersPerShaderStage),
		UniformBindingSize: int64(l.MaxUniformBufferBindingSize),
		StorageBindingSize: int64(l.MaxStorageBufferBindingSize),
		BufferSize:         int64(min(l.MaxBufferSize, largestBuffer)),
		SharedMemory:       int64(l.MaxComputeWorkgroupStorageSize),
		GroupInvocations:   int64(l.MaxComputeInvocationsPerWorkgroup),
		GroupsPerDimension: int64(l.MaxComputeWorkgroupsPerDimension),
		GroupSize: [3]int64{
			int64(l.MaxComputeWorkgroupSizeX), int64(l.MaxComputeWorkgroupSizeY), int64(l.MaxComputeWorkgroupSizeZ),
		},
	}
}
