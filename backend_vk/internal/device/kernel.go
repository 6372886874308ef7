package device

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	shader "github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

type kernel struct {
	d                           *Device
	code                        *shaders.Code
	setLayout, layout, pipeline vk.Handle
	invocations                 uint32
	last                        uint64 // the last batch that uses it, which may still run after a loss
	pushes                      []push
	slots                       []slot

	// These describe the kernel's last descriptor set, which serves again in the same batch if nothing has changed.
	set     vk.Handle
	setIn   uint64 // the recording that made it
	bound   []descriptor
	writes  []vk.WriteDescriptorSet // which point into bound
	offsets []uint32                // of the dynamic uniform buffers
}

// A push is a uniform block that travels in the command buffer.
type push struct{ resource, offset, size int }

// A slot is one descriptor.
type slot struct {
	resource int
	kind     uint32
	writes   bool
	filtered bool
	format   tree.Format // of a storage image's view
	sent     sent
}

// sent is a uniform block's last values, which serve again while their recording lasts.
type sent struct {
	in   uint64
	data []byte
	at   vk.DescriptorBufferInfo
}

type descriptor struct {
	buffer vk.DescriptorBufferInfo
	image  vk.DescriptorImageInfo
}

var descriptorTypes = map[shader.Role]uint32{
	shader.RoleUniform: vk.DescriptorTypeUniformBuffer, shader.RoleStorage: vk.DescriptorTypeStorageBuffer,
	shader.RoleImage: vk.DescriptorTypeStorageImage, shader.RoleTexture: vk.DescriptorTypeSampledImage,
	shader.RoleSampler: vk.DescriptorTypeSampler, shader.RoleCombined: vk.DescriptorTypeCombinedImageSampler,
}

// NewKernel implements driver.Device.
func (d *Device) NewKernel(ctx context.Context, desc driver.KernelDesc) (driver.Kernel, error) {
	if err := d.tidy(); err != nil {
		return nil, err
	}
	a := d.adapter
	options := shaders.SPIRVOptions{
		Features: a.shader, DenseBindings: true, PlainImages: true, Quirks: d.info.Quirks,
		Push: []int{}, PushBytes: int(a.properties.Limits.MaxPushConstantsSize),
		RobustAccess: a.robustBuffers || a.robust && d.info.ChecksBuffers(), RobustImages: a.robustImages,
	}
	if desc.Plain {
		options.Quirks, options.RobustAccess = quirk.Faultless(), true
	}
	for i, r := range desc.Program.Resources {
		if r.Kind == shader.Loose { // any other block may be given a buffer
			options.Push = append(options.Push, i)
		}
	}
	code, err := desc.Program.SPIRV(options)
	if err != nil {
		return nil, err
	}
	k := &kernel{d: d, code: code, invocations: 1}
	for _, n := range code.GroupSize {
		k.invocations *= uint32(n)
	}
	if err := k.describe(desc.Program.Resources); err != nil {
		return nil, err
	}
	if err := k.buildUnless(ctx, desc.Binaries); err != nil {
		return nil, err
	}
	d.owned[k] = struct{}{}
	return k, nil
}

func (k *kernel) describe(resources []shader.Resource) error {
	a := k.d.adapter
	limits := &a.properties.Limits
	k.bound = make([]descriptor, len(k.code.Slots))
	var counts [vk.DescriptorTypeUniformBufferDynamic + 1]uint32
	for _, s := range k.code.Slots {
		r := &resources[s.Resource]
		if s.Role == shader.RolePush {
			k.pushes = append(k.pushes, push{s.Resource, s.Offset, r.MinBinding()})
			continue
		}
		kind := descriptorTypes[s.Role]
		if s.AsStorage {
			kind = vk.DescriptorTypeStorageBuffer
		}
		// New values in a dynamic buffer need no new set.
		if kind == vk.DescriptorTypeUniformBuffer && len(k.offsets) < int(limits.MaxDescriptorSetUniformBuffersDynamic) {
			kind, k.offsets = vk.DescriptorTypeUniformBufferDynamic, append(k.offsets, 0)
		}
		counts[kind]++
		bound := &k.bound[len(k.slots)]
		k.slots = append(k.slots, slot{resource: s.Resource, kind: kind, writes: r.Written, filtered: r.Filtered, format: s.Format})
		k.writes = append(k.writes, *vk.Typed(&vk.WriteDescriptorSet{
			DstBinding: uint32(s.Binding), DescriptorCount: 1, DescriptorType: kind, PBufferInfo: &bound.buffer, PImageInfo: &bound.image,
		}))
	}
	// Package compute has checked each kind of resource by itself, and as the author declared it.
	if n := counts[vk.DescriptorTypeStorageBuffer]; n > limits.MaxPerStageDescriptorStorageBuffers {
		return fmt.Errorf("%w: the kernel needs %d storage buffers, with the uniform blocks that Vulkan must read as such, and the device has %d",
			driver.ErrLimit, n, limits.MaxPerStageDescriptorStorageBuffers)
	}
	if most := min(limits.MaxPerStageResources, a.largestSet, poolDescriptors); len(k.slots) > int(most) {
		return fmt.Errorf("%w: the kernel has %d resources in all, and the device binds %d", driver.ErrLimit, len(k.slots), most)
	}
	return nil
}

// buildUnless builds the kernel, or leaves the driver to finish by itself if ctx ends first.
func (k *kernel) buildUnless(ctx context.Context, cache driver.BinaryCache) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var key string
	var stored, fresh []byte
	if cache != nil {
		words := unsafe.Slice((*byte)(unsafe.Pointer(&k.code.Words[0])), 4*len(k.code.Words))
		key = fmt.Sprintf("vk\n%x\n%d\n%x", k.d.adapter.cacheHeader(), k.d.adapter.properties.DriverVersion, sha256.Sum256(words))
		// A driver need not survive another's data.
		if stored = cache.Get(key); !bytes.HasPrefix(stored, k.d.adapter.cacheHeader()) {
			stored = nil
		}
	}
	done := make(chan error)
	k.d.compiling.Add(1)
	k.d.compiler.Go(func() {
		defer k.d.compiling.Done()
		var err error
		if fresh, err = k.build(stored, cache != nil && stored == nil); err != nil && stored != nil {
			fresh, err = k.build(nil, true)
		}
		select {
		case done <- err:
		case <-ctx.Done():
			k.destroy()
		}
	})
	select {
	case err := <-done:
		if err == nil && fresh != nil {
			cache.Put(key, fresh)
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// cacheHeader returns the VkPipelineCacheHeaderVersionOne of this driver.
func (a *adapter) cacheHeader() (header []byte) {
	const size = 32
	for _, word := range [...]uint32{size, vk.PipelineCacheHeaderVersionOne, a.properties.VendorID, a.properties.DeviceID} {
		header = binary.LittleEndian.AppendUint32(header, word)
	}
	return append(header, a.properties.PipelineCacheUUID[:]...)
}

// build makes the pipeline, from a stored cache if there is one, and returns the cache's data if asked to keep it.
// After an error the kernel holds nothing.
func (k *kernel) build(stored []byte, keep bool) (fresh []byte, err error) {
	d := k.d
	defer func() {
		if err != nil {
			k.destroy()
		}
	}()
	if err := k.makeLayout(); err != nil {
		return nil, err
	}
	module, err := create(d, d.fn.CreateShaderModule, &vk.ShaderModuleCreateInfo{CodeSize: 4 * uint64(len(k.code.Words)), PCode: &k.code.Words[0]}, "loading the generated code")
	if err != nil {
		return nil, err
	}
	defer d.drop(d.fn.DestroyShaderModule, module)
	var cache vk.Handle
	if keep || stored != nil {
		stored = slices.Clone(stored) // a new array is aligned
		info := &vk.PipelineCacheCreateInfo{InitialDataSize: uint64(len(stored)), PInitialData: unsafe.SliceData(stored)}
		if cache, err = create(d, d.fn.CreatePipelineCache, info, "making a pipeline cache"); err != nil {
			return nil, err
		}
		defer d.drop(d.fn.DestroyPipelineCache, cache)
	}
	info := vk.Typed(&vk.ComputePipelineCreateInfo{Layout: k.layout, Stage: *vk.Typed(&vk.PipelineShaderStageCreateInfo{
		Stage: vk.ShaderStageCompute, Module: module, PName: vk.CString("main"),
	})})
	if k.code.Requires.Has(vulkan.CooperativeMatrix) {
		info.Stage.Flags = vk.PipelineShaderStageCreateRequireFullSubgroups
	}
	// A driver with several sizes may otherwise run subgroups that are narrower than gl_SubgroupSize.
	if a := d.adapter; k.code.Requires&(vulkan.Subgroups|vulkan.CooperativeMatrix) != 0 && uint64(k.invocations) <= uint64(a.fixedSubgroups)*uint64(a.subgroupSize) {
		info.Stage.Chain(&vk.Typed(&vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo{RequiredSubgroupSize: a.subgroupSize}).Header)
	}
	r := d.fn.CreateComputePipelines.Call(vk.N(d.handle), vk.N(cache), vk.N(1), vk.P(info), vk.Null, vk.P(&k.pipeline))
	if err := d.check(r, "the Vulkan driver could not compile the generated code"); err != nil || !keep {
		return nil, err
	}
	var size uint64
	if d.fn.GetPipelineCacheData.Call(vk.N(d.handle), vk.N(cache), vk.P(&size), vk.Null) != vk.Success || size == 0 {
		return nil, nil
	}
	fresh = make([]byte, size)
	if d.fn.GetPipelineCacheData.Call(vk.N(d.handle), vk.N(cache), vk.P(&size), vk.S(fresh)) != vk.Success {
		return nil, nil
	}
	return fresh[:size], nil
}

func (k *kernel) makeLayout() (err error) {
	d := k.d
	bindings := make([]vk.DescriptorSetLayoutBinding, len(k.writes))
	for i, w := range k.writes {
		bindings[i] = vk.DescriptorSetLayoutBinding{Binding: w.DstBinding, DescriptorType: w.DescriptorType, DescriptorCount: 1, StageFlags: vk.ShaderStageCompute}
	}
	set := &vk.DescriptorSetLayoutCreateInfo{BindingCount: uint32(len(bindings)), PBindings: unsafe.SliceData(bindings)}
	if k.setLayout, err = create(d, d.fn.CreateDescriptorSetLayout, set, "laying out a kernel's resources"); err != nil {
		return err
	}
	pushed := &vk.PushConstantRange{StageFlags: vk.ShaderStageCompute}
	for _, p := range k.pushes {
		pushed.Size = max(pushed.Size, uint32(p.offset+p.size))
	}
	info := &vk.PipelineLayoutCreateInfo{SetLayoutCount: 1, PSetLayouts: &k.setLayout, PushConstantRangeCount: min(pushed.Size, 1), PPushConstantRanges: pushed}
	k.layout, err = create(d, d.fn.CreatePipelineLayout, info, "laying out a kernel's resources")
	return err
}

// Code implements driver.Kernel.
func (k *kernel) Code() *shaders.Code { return k.code }

// Release implements driver.Kernel.
func (k *kernel) Release() { k.d.free(k, k.last) }

func (k *kernel) destroy() {
	d := k.d
	d.drop(d.fn.DestroyPipeline, k.pipeline)
	d.drop(d.fn.DestroyPipelineLayout, k.layout)
	d.drop(d.fn.DestroyDescriptorSetLayout, k.setLayout)
	k.pipeline, k.layout, k.setLayout = 0, 0, 0
}
