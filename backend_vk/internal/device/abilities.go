package device

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// abilities are the optional parts of a device, and how to switch on those that are used.
type abilities struct {
	extensions []string
	enabled    *vk.PhysicalDeviceFeatures2 // with its chain
	shader     vulkan.Features

	robust, robustBuffers, robustImages bool // the last two give zeros, where the first may give any element

	borderSamplers   uint32 // how many may have a border colour
	subgroupSize     uint32
	fixedSubgroups   uint32 // the most in a workgroup whose subgroups' size can be held to subgroupSize
	largestBuffer    uint64
	largestSet       uint32
	computeUnits     uint32
	driver, revision string
}

// part is an extension, which may have become part of a version, with its structures.
type part struct {
	extension            string
	core                 vk.Version
	features, properties *vk.Header
}

// query asks about the parts that the device has. The structures of the others stay zero.
func (a *adapter) query(parts []part) {
	a.enabled = vk.Typed(&vk.PhysicalDeviceFeatures2{})
	properties := vk.Typed(&vk.PhysicalDeviceProperties2{})
	for _, p := range parts {
		switch {
		case p.core != 0 && a.properties.APIVersion >= p.core:
		case !slices.Contains(a.info.Extensions, p.extension):
			continue
		default:
			a.extensions = append(a.extensions, p.extension)
		}
		if p.features != nil {
			a.enabled.Chain(p.features)
		}
		if p.properties != nil {
			properties.Chain(p.properties)
		}
	}
	a.in.fn.GetPhysicalDeviceFeatures2.Do(vk.N(a.handle), vk.P(a.enabled))
	a.in.fn.GetPhysicalDeviceProperties2.Do(vk.N(a.handle), vk.P(properties))
}

// findAbilities switches on robust access too, where the device has it, if that is wanted.
func (a *adapter) findAbilities(robust bool) {
	a.abilities = abilities{}
	var (
		storage16  = vk.Typed(&vk.PhysicalDevice16BitStorageFeatures{})
		storage8   = vk.Typed(&vk.PhysicalDevice8BitStorageFeatures{})
		small      = vk.Typed(&vk.PhysicalDeviceShaderFloat16Int8Features{})
		scalar     = vk.Typed(&vk.PhysicalDeviceScalarBlockLayoutFeatures{})
		atomic64   = vk.Typed(&vk.PhysicalDeviceShaderAtomicInt64Features{})
		atomicF    = vk.Typed(&vk.PhysicalDeviceShaderAtomicFloatFeaturesEXT{})
		wide       = vk.Typed(&vk.PhysicalDeviceShaderSubgroupExtendedTypesFeatures{})
		sizing     = vk.Typed(&vk.PhysicalDeviceSubgroupSizeControlFeatures{})
		robustness = vk.Typed(&vk.PhysicalDeviceRobustness2FeaturesEXT{})
		border     = vk.Typed(&vk.PhysicalDeviceCustomBorderColorFeaturesEXT{})
		model      = vk.Typed(&vk.PhysicalDeviceVulkanMemoryModelFeatures{})
		matrices   = vk.Typed(&vk.PhysicalDeviceCooperativeMatrixFeaturesKHR{})

		subgroups = vk.Typed(&vk.PhysicalDeviceSubgroupProperties{})
		sizes     = vk.Typed(&vk.PhysicalDeviceSubgroupSizeControlProperties{})
		most      = vk.Typed(&vk.PhysicalDeviceMaintenance3Properties{})
		buffers   = vk.Typed(&vk.PhysicalDeviceMaintenance4Properties{MaxBufferSize: math.MaxUint64})
		maker     = vk.Typed(&vk.PhysicalDeviceDriverProperties{})
		floats    = vk.Typed(&vk.PhysicalDeviceFloatControlsProperties{})
		checked   = vk.Typed(&vk.PhysicalDeviceRobustness2PropertiesEXT{})
		borders   = vk.Typed(&vk.PhysicalDeviceCustomBorderColorPropertiesEXT{})
		nvidia    = vk.Typed(&vk.PhysicalDeviceShaderSMBuiltinsPropertiesNV{})
		amd       = vk.Typed(&vk.PhysicalDeviceShaderCoreProperties2AMD{})
	)
	a.query([]part{
		{"", vk.APIVersion11, &storage16.Header, &subgroups.Header},
		{"", vk.APIVersion11, nil, &most.Header},
		{"VK_KHR_8bit_storage", vk.APIVersion12, &storage8.Header, nil},
		{"VK_KHR_shader_float16_int8", vk.APIVersion12, &small.Header, nil},
		{"VK_EXT_scalar_block_layout", vk.APIVersion12, &scalar.Header, nil},
		{"VK_KHR_shader_atomic_int64", vk.APIVersion12, &atomic64.Header, nil},
		{"VK_KHR_shader_subgroup_extended_types", vk.APIVersion12, &wide.Header, nil},
		{"VK_KHR_driver_properties", vk.APIVersion12, nil, &maker.Header},
		{"VK_KHR_shader_float_controls", vk.APIVersion12, nil, &floats.Header},
		{"VK_KHR_vulkan_memory_model", vk.APIVersion12, &model.Header, nil},
		{"VK_EXT_subgroup_size_control", vk.APIVersion13, &sizing.Header, &sizes.Header},
		{"VK_KHR_maintenance4", vk.APIVersion13, nil, &buffers.Header},
		{"VK_EXT_shader_atomic_float", 0, &atomicF.Header, nil},
		{"VK_EXT_robustness2", 0, &robustness.Header, &checked.Header},
		{"VK_EXT_custom_border_color", 0, &border.Header, &borders.Header},
		{"VK_KHR_cooperative_matrix", 0, &matrices.Header, nil},
		{"VK_NV_shader_sm_builtins", 0, nil, &nvidia.Header},
		{"VK_AMD_shader_core_properties", 0, nil, nil}, // the next requires it
		{"VK_AMD_shader_core_properties2", 0, nil, &amd.Header},
		{"VK_KHR_portability_subset", 0, nil, nil}, // a device that has it must be made with it
	})
	// The answer becomes the request, less what is not used and may cost speed.
	has := a.enabled.Features
	if !robust {
		has.RobustBufferAccess = 0
	}
	a.enabled.Features = vk.PhysicalDeviceFeatures{
		RobustBufferAccess: has.RobustBufferAccess, ImageCubeArray: has.ImageCubeArray,
		ShaderImageGatherExtended: has.ShaderImageGatherExtended, ShaderStorageImageExtendedFormats: has.ShaderStorageImageExtendedFormats,
		ShaderFloat64: has.ShaderFloat64, ShaderInt64: has.ShaderInt64, ShaderInt16: has.ShaderInt16,
	}
	robustness.NullDescriptor, matrices.CooperativeMatrixRobustBufferAccess = 0, 0
	// With Vulkan's memory model on, other kernels may name the device's scope only with this.
	matrices.CooperativeMatrix &= model.VulkanMemoryModel & model.VulkanMemoryModelDeviceScope & sizing.ComputeFullSubgroups
	if matrices.CooperativeMatrix == 0 {
		*model = vk.PhysicalDeviceVulkanMemoryModelFeatures{Header: model.Header}
	}
	robustness.RobustBufferAccess2 &= has.RobustBufferAccess

	operations := subgroups.SupportedOperations
	if subgroups.SupportedStages&vk.ShaderStageCompute == 0 {
		operations = 0
	}
	if floats.DenormBehaviorIndependence == vk.ShaderFloatControlsIndependenceNone {
		floats.ShaderDenormPreserveFloat16, floats.ShaderDenormPreserveFloat64 = 0, 0
	}
	if floats.RoundingModeIndependence == vk.ShaderFloatControlsIndependenceNone {
		floats.ShaderRoundingModeRTEFloat16, floats.ShaderRoundingModeRTEFloat64 = 0, 0
	}
	for feature, present := range map[vulkan.Features]uint32{
		vulkan.ShaderFloat64: has.ShaderFloat64, vulkan.ShaderInt64: has.ShaderInt64, vulkan.ShaderInt16: has.ShaderInt16,
		vulkan.ShaderFloat16: small.ShaderFloat16, vulkan.ShaderInt8: small.ShaderInt8, vulkan.ScalarBlockLayout: scalar.ScalarBlockLayout,

		vulkan.StorageBuffer16BitAccess:           storage16.StorageBuffer16BitAccess,
		vulkan.UniformAndStorageBuffer16BitAccess: storage16.UniformAndStorageBuffer16BitAccess,
		vulkan.StoragePushConstant16:              storage16.StoragePushConstant16,
		vulkan.StorageBuffer8BitAccess:            storage8.StorageBuffer8BitAccess,
		vulkan.UniformAndStorageBuffer8BitAccess:  storage8.UniformAndStorageBuffer8BitAccess,
		vulkan.StoragePushConstant8:               storage8.StoragePushConstant8,

		vulkan.ShaderBufferInt64Atomics:     atomic64.ShaderBufferInt64Atomics,
		vulkan.ShaderSharedInt64Atomics:     atomic64.ShaderSharedInt64Atomics,
		vulkan.ShaderBufferFloat32AtomicAdd: atomicF.ShaderBufferFloat32AtomicAdd & atomicF.ShaderBufferFloat32Atomics,
		vulkan.ShaderSharedFloat32AtomicAdd: atomicF.ShaderSharedFloat32AtomicAdd & atomicF.ShaderSharedFloat32Atomics,
		vulkan.ShaderImageFloat32AtomicAdd:  atomicF.ShaderImageFloat32AtomicAdd & atomicF.ShaderImageFloat32Atomics,
		vulkan.ShaderBufferFloat64AtomicAdd: atomicF.ShaderBufferFloat64AtomicAdd & atomicF.ShaderBufferFloat64Atomics,
		vulkan.ShaderSharedFloat64AtomicAdd: atomicF.ShaderSharedFloat64AtomicAdd & atomicF.ShaderSharedFloat64Atomics,

		vulkan.SubgroupBasic:               operations & vk.SubgroupFeatureBasic,
		vulkan.SubgroupVote:                operations & vk.SubgroupFeatureVote,
		vulkan.SubgroupArithmetic:          operations & vk.SubgroupFeatureArithmetic,
		vulkan.SubgroupBallot:              operations & vk.SubgroupFeatureBallot,
		vulkan.SubgroupShuffle:             operations & vk.SubgroupFeatureShuffle,
		vulkan.SubgroupShuffleRelative:     operations & vk.SubgroupFeatureShuffleRelative,
		vulkan.SubgroupClustered:           operations & vk.SubgroupFeatureClustered,
		vulkan.SubgroupQuad:                operations & vk.SubgroupFeatureQuad,
		vulkan.ShaderSubgroupExtendedTypes: wide.ShaderSubgroupExtendedTypes,

		vulkan.VulkanMemoryModel: model.VulkanMemoryModel, vulkan.CooperativeMatrix: matrices.CooperativeMatrix,

		vulkan.ShaderStorageImageExtendedFormats: has.ShaderStorageImageExtendedFormats,
		vulkan.ShaderImageGatherExtended:         has.ShaderImageGatherExtended,
		vulkan.ImageCubeArray:                    has.ImageCubeArray,

		vulkan.ShaderSignedZeroInfNanPreserveFloat16: floats.ShaderSignedZeroInfNanPreserveFloat16,
		vulkan.ShaderSignedZeroInfNanPreserveFloat32: floats.ShaderSignedZeroInfNanPreserveFloat32,
		vulkan.ShaderSignedZeroInfNanPreserveFloat64: floats.ShaderSignedZeroInfNanPreserveFloat64,
		vulkan.ShaderDenormPreserveFloat16:           floats.ShaderDenormPreserveFloat16,
		vulkan.ShaderDenormPreserveFloat64:           floats.ShaderDenormPreserveFloat64,
		vulkan.ShaderRoundingModeRTEFloat16:          floats.ShaderRoundingModeRTEFloat16,
		vulkan.ShaderRoundingModeRTEFloat64:          floats.ShaderRoundingModeRTEFloat64,
	} {
		if present != 0 {
			a.shader |= feature
		}
	}

	a.robust, a.robustImages = has.RobustBufferAccess != 0, robustness.RobustImageAccess2 != 0
	a.robustBuffers = robustness.RobustBufferAccess2 != 0 && checked.RobustStorageBufferAccessSizeAlignment <= 4
	if border.CustomBorderColors&border.CustomBorderColorWithoutFormat != 0 {
		a.borderSamplers = borders.MaxCustomBorderColorSamplers
	}
	a.subgroupSize = subgroups.SubgroupSize
	if sizing.SubgroupSizeControl != 0 && sizes.RequiredSubgroupSizeStages&vk.ShaderStageCompute != 0 {
		a.fixedSubgroups = sizes.MaxComputeWorkgroupSubgroups
	}
	a.largestBuffer, a.largestSet = min(most.MaxMemoryAllocationSize, buffers.MaxBufferSize), most.MaxPerSetDescriptors
	a.computeUnits = max(nvidia.ShaderSMCount, amd.ActiveComputeUnitCount)
	a.driver, a.revision = maker.DriverName.String(), maker.DriverInfo.String()
}
