package vk

// The versions.
const (
	APIVersion11 Version = 1<<22 | 1<<12
	APIVersion12 Version = 1<<22 | 2<<12
	APIVersion13 Version = 1<<22 | 3<<12
)

// The results.
const (
	Success                   Result = 0
	NotReady                  Result = 1
	Timeout                   Result = 2
	Incomplete                Result = 5
	ErrorOutOfHostMemory      Result = -1
	ErrorOutOfDeviceMemory    Result = -2
	ErrorInitializationFailed Result = -3
	ErrorDeviceLost           Result = -4
	ErrorMemoryMapFailed      Result = -5
	ErrorLayerNotPresent      Result = -6
	ErrorExtensionNotPresent  Result = -7
	ErrorFeatureNotPresent    Result = -8
	ErrorIncompatibleDriver   Result = -9
	ErrorTooManyObjects       Result = -10
	ErrorFormatNotSupported   Result = -11
	ErrorFragmentedPool       Result = -12
	ErrorUnknown              Result = -13
	ErrorOutOfPoolMemory      Result = -1000069000
)

// What devices are and have.
const (
	InstanceCreateEnumeratePortabilityKHR = 1

	PhysicalDeviceTypeIntegratedGPU = 1
	PhysicalDeviceTypeDiscreteGPU   = 2
	PhysicalDeviceTypeCPU           = 4

	QueueCompute       = 2
	ShaderStageCompute = 0x20

	SubgroupFeatureBasic           = 0x01
	SubgroupFeatureVote            = 0x02
	SubgroupFeatureArithmetic      = 0x04
	SubgroupFeatureBallot          = 0x08
	SubgroupFeatureShuffle         = 0x10
	SubgroupFeatureShuffleRelative = 0x20
	SubgroupFeatureClustered       = 0x40
	SubgroupFeatureQuad            = 0x80

	ShaderFloatControlsIndependenceNone = 2
)

// Memory and buffers.
const (
	MemoryHeapDeviceLocal      = 1
	MemoryPropertyDeviceLocal  = 1
	MemoryPropertyHostVisible  = 2
	MemoryPropertyHostCoherent = 4
	MemoryPropertyHostCached   = 8

	ExternalMemoryHandleTypeOpaqueFd = 1

	BufferUsageTransferSrc    = 0x001
	BufferUsageTransferDst    = 0x002
	BufferUsageUniformBuffer  = 0x010
	BufferUsageStorageBuffer  = 0x020
	BufferUsageIndirectBuffer = 0x100

	WholeSize          uint64 = 1<<64 - 1
	QueueFamilyIgnored        = 1<<32 - 1
)

// Images and samplers.
const (
	ImageType1D = 0
	ImageType2D = 1
	ImageType3D = 2

	ImageViewType1D        = 0
	ImageViewType2D        = 1
	ImageViewType3D        = 2
	ImageViewTypeCube      = 3
	ImageViewType1DArray   = 4
	ImageViewType2DArray   = 5
	ImageViewTypeCubeArray = 6

	ImageCreateMutableFormat  = 0x08
	ImageCreateCubeCompatible = 0x10
	ImageUsageTransferSrc     = 1
	ImageUsageTransferDst     = 2
	ImageUsageSampled         = 4
	ImageUsageStorage         = 8
	ImageAspectColor          = 1
	ImageLayoutUndefined      = 0
	ImageLayoutGeneral        = 1
	SampleCount1              = 1

	FormatFeatureSampledImage             = 0x0001
	FormatFeatureStorageImage             = 0x0002
	FormatFeatureSampledImageFilterLinear = 0x1000
	FormatFeatureTransferSrc              = 0x4000
	FormatFeatureTransferDst              = 0x8000

	FilterNearest                    = 0
	FilterLinear                     = 1
	SamplerMipmapModeNearest         = 0
	SamplerMipmapModeLinear          = 1
	SamplerAddressModeRepeat         = 0
	SamplerAddressModeMirroredRepeat = 1
	SamplerAddressModeClampToEdge    = 2
	SamplerAddressModeClampToBorder  = 3
	LodClampNone                     = 1000
	BorderColorFloatCustomEXT        = 1000287003
	BorderColorIntCustomEXT          = 1000287004
)

// Pipelines and commands.
const (
	DescriptorTypeSampler              = 0
	DescriptorTypeCombinedImageSampler = 1
	DescriptorTypeSampledImage         = 2
	DescriptorTypeStorageImage         = 3
	DescriptorTypeUniformBuffer        = 6
	DescriptorTypeStorageBuffer        = 7
	DescriptorTypeUniformBufferDynamic = 8

	PipelineCacheHeaderVersionOne                 = 1
	PipelineShaderStageCreateRequireFullSubgroups = 2

	PipelineBindPointCompute        uint32 = 1
	CommandPoolCreateTransient             = 1
	CommandBufferUsageOneTimeSubmit        = 1
	QueryTypeTimestamp                     = 2
	QueryResult64                   uint32 = 1
	QueryResultWait                 uint32 = 2

	PipelineStageDrawIndirect  uint32 = 0x0002
	PipelineStageComputeShader uint32 = 0x0800
	PipelineStageTransfer      uint32 = 0x1000
	PipelineStageBottomOfPipe  uint32 = 0x2000
	PipelineStageHost          uint32 = 0x4000

	AccessIndirectCommandRead = 0x0001
	AccessUniformRead         = 0x0008
	AccessShaderRead          = 0x0020
	AccessShaderWrite         = 0x0040
	AccessTransferRead        = 0x0800
	AccessTransferWrite       = 0x1000
	AccessHostRead            = 0x2000
)

// The formats that GLSL can name.
const (
	FormatB10G11R11UfloatPack32  = 122
	FormatA2B10G10R10UnormPack32 = 64
	FormatA2B10G10R10UintPack32  = 68
	FormatR32Sfloat              = 100
	FormatR32G32Sfloat           = 103
	FormatR32G32B32A32Sfloat     = 109
	FormatR16Sfloat              = 76
	FormatR16G16Sfloat           = 83
	FormatR16G16B16A16Sfloat     = 97
	FormatR16Unorm               = 70
	FormatR16G16Unorm            = 77
	FormatR16G16B16A16Unorm      = 91
	FormatR8Unorm                = 9
	FormatR8G8Unorm              = 16
	FormatR8G8B8A8Unorm          = 37
	FormatR16Snorm               = 71
	FormatR16G16Snorm            = 78
	FormatR16G16B16A16Snorm      = 92
	FormatR8Snorm                = 10
	FormatR8G8Snorm              = 17
	FormatR8G8B8A8Snorm          = 38
	FormatR32Sint                = 99
	FormatR32G32Sint             = 102
	FormatR32G32B32A32Sint       = 108
	FormatR16Sint                = 75
	FormatR16G16Sint             = 82
	FormatR16G16B16A16Sint       = 96
	FormatR8Sint                 = 14
	FormatR8G8Sint               = 21
	FormatR8G8B8A8Sint           = 42
	FormatR32Uint                = 98
	FormatR32G32Uint             = 101
	FormatR32G32B32A32Uint       = 107
	FormatR16Uint                = 74
	FormatR16G16Uint             = 81
	FormatR16G16B16A16Uint       = 95
	FormatR8Uint                 = 13
	FormatR8G8Uint               = 20
	FormatR8G8B8A8Uint           = 41
)
