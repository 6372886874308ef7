// Package vulkan names the optional parts of Vulkan that SPIR-V from package shaders
// can use. A host says which of them its device has, and the code says which it requires.
package vulkan

import (
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Features is a set of Vulkan's optional parts. The zero value is what every device of Vulkan 1.1 has.
type Features uint64

// The features. Unless a comment says otherwise, each is named after its member of one of
// Vulkan's feature structures, and the device must be made with it and its extension enabled.
const (
	ShaderFloat64 Features = 1 << iota
	ShaderFloat16
	ShaderInt64
	ShaderInt16
	ShaderInt8

	StorageBuffer16BitAccess
	UniformAndStorageBuffer16BitAccess
	StoragePushConstant16
	StorageBuffer8BitAccess
	UniformAndStorageBuffer8BitAccess
	StoragePushConstant8

	ScalarBlockLayout

	ShaderBufferInt64Atomics
	ShaderSharedInt64Atomics
	ShaderBufferFloat32AtomicAdd // with shaderBufferFloat32Atomics, and likewise below
	ShaderSharedFloat32AtomicAdd
	ShaderImageFloat32AtomicAdd
	ShaderBufferFloat64AtomicAdd
	ShaderSharedFloat64AtomicAdd

	// These are bits of supportedOperations among the subgroup properties, for the compute stage.
	SubgroupBasic
	SubgroupVote
	SubgroupArithmetic
	SubgroupBallot
	SubgroupShuffle
	SubgroupShuffleRelative
	SubgroupClustered
	SubgroupQuad

	ShaderSubgroupExtendedTypes

	ShaderStorageImageExtendedFormats
	ShaderStorageImageMultisample
	ShaderImageGatherExtended
	ImageCubeArray

	// These are among the float controls' properties, and need VK_KHR_shader_float_controls or Vulkan 1.2.
	ShaderSignedZeroInfNanPreserveFloat16
	ShaderSignedZeroInfNanPreserveFloat32
	ShaderSignedZeroInfNanPreserveFloat64
	ShaderDenormPreserveFloat16  // only if denormBehaviorIndependence is not NONE
	ShaderDenormPreserveFloat64  // likewise
	ShaderRoundingModeRTEFloat16 // only if roundingModeIndependence is not NONE
	ShaderRoundingModeRTEFloat64 // likewise

	VulkanMemoryModel
	// CooperativeMatrix is VK_KHR_cooperative_matrix's. A pipeline whose code requires it must be made with full subgroups.
	CooperativeMatrix

	// All is every feature.
	All Features = 1<<iota - 1
)

// Subgroups are the operations that a device needs for its own subgroups to be used.
const Subgroups = SubgroupBasic | SubgroupVote | SubgroupArithmetic | SubgroupBallot |
	SubgroupShuffle | SubgroupShuffleRelative | SubgroupClustered | SubgroupQuad

// FloatControls are the features that code uses wherever it has floats, though no shader asks for them.
const FloatControls = ShaderSignedZeroInfNanPreserveFloat16 | ShaderSignedZeroInfNanPreserveFloat32 | ShaderSignedZeroInfNanPreserveFloat64 |
	ShaderDenormPreserveFloat16 | ShaderDenormPreserveFloat64 | ShaderRoundingModeRTEFloat16 | ShaderRoundingModeRTEFloat64

const names = `shaderFloat64 shaderFloat16 shaderInt64 shaderInt16 shaderInt8
	storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16
	storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8 scalarBlockLayout
	shaderBufferInt64Atomics shaderSharedInt64Atomics shaderBufferFloat32AtomicAdd shaderSharedFloat32AtomicAdd
	shaderImageFloat32AtomicAdd shaderBufferFloat64AtomicAdd shaderSharedFloat64AtomicAdd
	subgroupBasic subgroupVote subgroupArithmetic subgroupBallot subgroupShuffle subgroupShuffleRelative
	subgroupClustered subgroupQuad shaderSubgroupExtendedTypes
	shaderStorageImageExtendedFormats shaderStorageImageMultisample shaderImageGatherExtended imageCubeArray
	shaderSignedZeroInfNanPreserveFloat16 shaderSignedZeroInfNanPreserveFloat32 shaderSignedZeroInfNanPreserveFloat64
	shaderDenormPreserveFloat16 shaderDenormPreserveFloat64 shaderRoundingModeRTEFloat16 shaderRoundingModeRTEFloat64
	vulkanMemoryModel cooperativeMatrix`

// Has reports whether f holds all of want.
func (f Features) Has(want Features) bool { return f&want == want }

// Names returns the name of each feature in the set, spelt as Vulkan spells it.
func (f Features) Names() []string {
	var list []string
	for i, name := range strings.Fields(names) {
		if f&(1<<i) != 0 {
			list = append(list, name)
		}
	}
	return list
}

// Native returns the parts of the language that a device with these features runs without emulation.
func (f Features) Native() tree.Features {
	const (
		storage16 = StorageBuffer16BitAccess | UniformAndStorageBuffer16BitAccess
		storage8  = StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess
	)
	native := tree.FeatureImageAtomics
	for feature, needs := range map[tree.Features]Features{
		tree.FeatureDouble: ShaderFloat64, tree.FeatureHalf: ShaderFloat16 | storage16, tree.FeatureInt64: ShaderInt64,
		tree.FeatureInt16: ShaderInt16 | storage16, tree.FeatureInt8: ShaderInt8 | storage8, tree.FeatureSubgroups: Subgroups,
		tree.FeatureFloatAtomics: ShaderBufferFloat32AtomicAdd,
		tree.FeatureInt64Atomics: ShaderInt64 | ShaderBufferInt64Atomics,

		tree.FeatureCooperativeMatrix: CooperativeMatrix | VulkanMemoryModel | Subgroups | ShaderSubgroupExtendedTypes,
	} {
		if f.Has(needs) {
			native |= feature
		}
	}
	return native
}
