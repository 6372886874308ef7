package device

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/hardware"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

var deviceTypes = map[uint32]driver.Type{
	vk.PhysicalDeviceTypeDiscreteGPU: driver.DiscreteGPU, vk.PhysicalDeviceTypeIntegratedGPU: driver.IntegratedGPU,
	vk.PhysicalDeviceTypeCPU: driver.CPU,
}

func (in *instance) describe(handle vk.Handle) (*adapter, error) {
	a := &adapter{in: in, handle: handle}
	p := &a.properties
	in.fn.GetPhysicalDeviceProperties.Do(vk.N(handle), vk.P(p))
	name := p.DeviceName.String()
	major, minor, patch := p.APIVersion.Parts()
	if p.APIVersion < vk.APIVersion11 {
		return nil, fmt.Errorf("%s has Vulkan %d.%d, and 1.1 is needed; update its driver", name, major, minor)
	}
	if !a.findQueue() {
		return nil, fmt.Errorf("%s has no queue that computes", name)
	}
	extensions, r := vk.List[vk.ExtensionProperties](in.fn.EnumerateDeviceExtensionProperties, vk.N(handle), vk.Null)
	if r != vk.Success {
		return nil, failure(r, "listing the extensions of "+name)
	}
	a.info = driver.Info{
		Name: name, Vendor: hardware.Vendor(p.VendorID), VendorID: p.VendorID, DeviceID: p.DeviceID,
		Type:       cmp.Or(deviceTypes[p.DeviceType], driver.OtherGPU),
		API:        driver.Version{Text: fmt.Sprintf("Vulkan %d.%d.%d", major, minor, patch), Major: major, Minor: minor},
		Language:   driver.Version{Text: "SPIR-V 1.3", Major: 1, Minor: 3},
		Extensions: vk.Names(extensions),
		Available:  driver.Yes, CompilerAvailable: driver.Yes,
		LittleEndian: driver.Yes, // a device has its host's order
		Timers:       a.timerBits > 0, Images: true, Writable3D: true,
		Queue: driver.Queue{Profiling: a.timerBits > 0},
	}
	a.findAbilities(true)
	info := &a.info
	info.Driver = strings.TrimSpace(a.driver + " " + a.revision)
	info.Platform = driver.Platform{Vendor: info.Vendor, Name: "Vulkan", Version: a.revision}
	info.Quirks = quirk.Of(quirk.Vulkan, info.Name, info.Driver)
	if info.Quirks.Has(quirk.FlushedDoubles) {
		a.shader &^= vulkan.ShaderFloat64
	}
	a.findMatrices()
	info.Features, info.BorderColor, info.ComputeUnits = a.shader.Native(), a.borderSamplers > 0, int(a.computeUnits)
	info.SubgroupSize = [2]int{int(a.subgroupSize), int(a.subgroupSize)}
	a.findMemory()
	a.findFormats()
	info.Limits = a.limits()
	if info.Type != driver.CPU {
		hardware.Describe(info, "")
	}
	return a, nil
}

// findQueue takes the first family that computes, and has timers if any has. Such a family can also copy any box of texels.
func (a *adapter) findQueue() (found bool) {
	var count uint32
	a.in.fn.GetPhysicalDeviceQueueFamilyProperties.Do(vk.N(a.handle), vk.P(&count), vk.Null)
	families := make([]vk.QueueFamilyProperties, count)
	a.in.fn.GetPhysicalDeviceQueueFamilyProperties.Do(vk.N(a.handle), vk.P(&count), vk.S(families))
	for i, f := range families[:count] {
		if f.QueueFlags&vk.QueueCompute != 0 && (!found || a.timerBits == 0 && f.TimestampValidBits > 0) {
			a.family, a.timerBits, found = uint32(i), f.TimestampValidBits, true
		}
	}
	return found
}

func (a *adapter) findMemory() {
	a.in.fn.GetPhysicalDeviceMemoryProperties.Do(vk.N(a.handle), vk.P(&a.memory))
	unified, room := a.info.Type&(driver.IntegratedGPU|driver.CPU) != 0, uint64(0)
	for _, heap := range a.memory.MemoryHeaps[:a.memory.MemoryHeapCount] {
		if heap.Flags&vk.MemoryHeapDeviceLocal != 0 || unified {
			room = max(room, heap.Size)
		}
	}
	a.info.GlobalMemory = int64(min(room, math.MaxInt64))
	if a.info.Type != driver.OtherGPU {
		a.info.UnifiedMemory = driver.Known(unified)
	}
}

func (a *adapter) findFormats() {
	const needed = vk.FormatFeatureSampledImage | vk.FormatFeatureStorageImage | vk.FormatFeatureTransferSrc | vk.FormatFeatureTransferDst
	a.formats = map[uint32]uint32{}
	all := tree.Formats()
	for _, f := range all {
		var p vk.FormatProperties
		a.in.fn.GetPhysicalDeviceFormatProperties.Do(vk.N(a.handle), vk.N(formats[f.Format]), vk.P(&p))
		if p.OptimalTilingFeatures&needed == needed {
			a.formats[formats[f.Format]] = p.OptimalTilingFeatures
			a.info.Formats = append(a.info.Formats, f.Format)
		}
	}
	if a.info.Formats = slices.Clip(a.info.Formats); len(a.info.Formats) == len(all) {
		a.info.Formats = nil
	}
}

func (a *adapter) limits() driver.Limits {
	p := &a.properties.Limits
	number := func(n uint32) int { return int(min(n, math.MaxInt32)) }
	triple := func(v [3]uint32) [3]int { return [3]int{number(v[0]), number(v[1]), number(v[2])} }
	// All five kinds together fit in one pool.
	descriptors := func(n uint32) int { return int(min(n, poolDescriptors/8)) }
	l := driver.Limits{
		GroupSize: triple(p.MaxComputeWorkGroupSize), GroupInvocations: number(p.MaxComputeWorkGroupInvocations),
		Groups: triple(p.MaxComputeWorkGroupCount), SharedBytes: number(p.MaxComputeSharedMemorySize),
		BufferBytes:    int64(min(a.largestBuffer, uint64(a.info.GlobalMemory))) &^ 3,
		StorageBuffers: descriptors(p.MaxPerStageDescriptorStorageBuffers), UniformBuffers: descriptors(p.MaxPerStageDescriptorUniformBuffers),
		SampledImages: descriptors(p.MaxPerStageDescriptorSampledImages), StorageImages: descriptors(p.MaxPerStageDescriptorStorageImages),
		Samplers: descriptors(p.MaxPerStageDescriptorSamplers),
		Image1D:  number(p.MaxImageDimension1D), Image2D: number(p.MaxImageDimension2D), Image3D: number(p.MaxImageDimension3D),
		ImageCube: number(p.MaxImageDimensionCube), ImageLayers: number(p.MaxImageArrayLayers),
		LoopRounds: a.info.Quirks.LoopRounds(),
	}
	if a.info.Type == driver.CPU && a.info.Quirks.Has(quirk.SignedSizes) {
		l.BufferBytes = min(l.BufferBytes, math.MaxInt32&^3)
	}
	// Generated code leaves its checks to the device only up to 2 GiB.
	l.StorageBytes = min(int64(p.MaxStorageBufferRange), l.BufferBytes, math.MaxInt32) &^ 3 // at 2 GiB, NVIDIA's driver takes an array to be empty
	l.UniformBytes = min(int64(p.MaxUniformBufferRange), l.StorageBytes) &^ 15
	return l
}
