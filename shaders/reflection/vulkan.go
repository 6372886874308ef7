package reflection

import (
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Descriptor is a VkDescriptorSetLayoutBinding, and the place of one resource in it.
type Descriptor struct {
	Type    string `json:"type"` // such as VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
	Count   int    `json:"count"`
	Element int    `json:"element"`
	// Size is the fewest bytes to bind to a buffer.
	Size int `json:"size,omitempty"`
	// View is an image's VkImageViewType, and Compare says that its sampler compares depths.
	View    string `json:"view,omitempty"`
	Compare bool   `json:"compare,omitempty"`
}

// PushRange is a VkPushConstantRange.
type PushRange struct {
	Offset int `json:"offset"`
	Size   int `json:"size"`
}

// describeVulkan fills in what a host needs to run SPIR-V.
func (s *Shader) describeVulkan(p *shaders.Program, code *shaders.Code) {
	size := code.GroupSize
	s.SPIRV, s.RequiredFeatures = code.Bytes(), append([]string{}, code.Requires.Names()...)
	s.RequiredLimits = map[string]int{
		"maxComputeWorkGroupSize[0]": size[0], "maxComputeWorkGroupSize[1]": size[1], "maxComputeWorkGroupSize[2]": size[2],
		"maxComputeWorkGroupInvocations": size[0] * size[1] * size[2],
	}
	s.atLeast("maxComputeSharedMemorySize", p.SharedBytes+code.AddedSharedBytes)
	counted := map[[2]int]bool{}
	for _, slot := range code.Slots {
		r := &p.Resources[slot.Resource]
		b := common(r, slot)
		b.Format = string(slot.Format)
		if slot.Role == resource.RolePush {
			b.Role, b.Push = "push", &PushRange{slot.Offset, r.MinBinding()}
			s.atLeast("maxPushConstantsSize", slot.Offset+r.MinBinding())
			s.Bindings = append(s.Bindings, b)
			continue
		}
		var limits []string
		b.Descriptor = &Descriptor{Count: slot.Count, Element: slot.Element, Compare: slot.Depth}
		b.Role, b.Descriptor.Type, limits = descriptorOf(slot)
		if r.Kind.IsBlock() {
			b.Descriptor.Size = r.MinBinding()
			s.atLeast(either(b.Role == "uniform", "maxUniformBufferRange", "maxStorageBufferRange"), r.MinBinding())
		} else if slot.Role != resource.RoleSampler && slot.Dim != tree.DimBuffer {
			b.Descriptor.View = "VK_IMAGE_VIEW_TYPE_" + either(slot.Dim == tree.DimCube, "CUBE", slot.Dim.String()) + either(slot.Arrayed, "_ARRAY", "")
		}
		s.atLeast("maxBoundDescriptorSets", slot.Group+1)
		if key := [2]int{slot.Group, slot.Binding}; !counted[key] {
			counted[key] = true
			for _, limit := range limits {
				s.RequiredLimits["maxPerStageDescriptor"+limit] += slot.Count
			}
		}
		s.Bindings = append(s.Bindings, b)
	}
}

// descriptorOf returns a slot's role, its VkDescriptorType, and the limits that count it.
func descriptorOf(slot resource.Slot) (role, descriptor string, limits []string) {
	const prefix = "VK_DESCRIPTOR_TYPE_"
	switch buffer := slot.Dim == tree.DimBuffer; {
	case slot.Role == resource.RoleStorage, slot.AsStorage:
		return "storage", prefix + "STORAGE_BUFFER", []string{"StorageBuffers"}
	case slot.Role == resource.RoleUniform:
		return "uniform", prefix + "UNIFORM_BUFFER", []string{"UniformBuffers"}
	case slot.Role == resource.RoleImage:
		return "storageTexture", prefix + either(buffer, "STORAGE_TEXEL_BUFFER", "STORAGE_IMAGE"), []string{"StorageImages"}
	case slot.Role == resource.RoleTexture:
		return "texture", prefix + either(buffer, "UNIFORM_TEXEL_BUFFER", "SAMPLED_IMAGE"), []string{"SampledImages"}
	case slot.Role == resource.RoleCombined:
		return "combinedSampler", prefix + "COMBINED_IMAGE_SAMPLER", []string{"SampledImages", "Samplers"}
	}
	return "sampler", prefix + "SAMPLER", []string{"Samplers"}
}
