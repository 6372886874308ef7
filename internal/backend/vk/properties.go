package vk

// The structures in which Vulkan describes a device. A blank field stands for members that are not used.
type (
	ExtensionProperties struct {
		ExtensionName Text
		_             uint32
	}
	QueueFamilyProperties struct {
		QueueFlags, QueueCount, TimestampValidBits uint32
		_                                          [3]uint32
	}
	FormatProperties struct {
		_, OptimalTilingFeatures, _ uint32
	}
	ImageFormatProperties struct {
		MaxExtent                       Extent3D
		MaxMipLevels, MaxArrayLayers, _ uint32
		MaxResourceSize                 uint64
	}
	MemoryType struct {
		PropertyFlags, HeapIndex uint32
	}
	MemoryHeap struct {
		Size  uint64
		Flags uint32
	}
	PhysicalDeviceMemoryProperties struct {
		MemoryTypeCount uint32
		MemoryTypes     [32]MemoryType
		MemoryHeapCount uint32
		MemoryHeaps     [16]MemoryHeap
	}
	PhysicalDeviceLimits struct {
		MaxImageDimension1D, MaxImageDimension2D, MaxImageDimension3D, MaxImageDimensionCube uint32
		MaxImageArrayLayers, _, MaxUniformBufferRange, MaxStorageBufferRange                 uint32
		MaxPushConstantsSize, MaxMemoryAllocationCount, MaxSamplerAllocationCount            uint32

		_ [2]uint64

		_, MaxPerStageDescriptorSamplers, MaxPerStageDescriptorUniformBuffers   uint32
		MaxPerStageDescriptorStorageBuffers, MaxPerStageDescriptorSampledImages uint32
		MaxPerStageDescriptorStorageImages, _, MaxPerStageResources             uint32
		_, _, MaxDescriptorSetUniformBuffersDynamic                             uint32

		_                              [27]uint32
		MaxComputeSharedMemorySize     uint32
		MaxComputeWorkGroupCount       [3]uint32
		MaxComputeWorkGroupInvocations uint32
		MaxComputeWorkGroupSize        [3]uint32
		_                              [44]uint32
		TimestampPeriod                float32
		_                              [19]uint32
	}
	PhysicalDeviceProperties struct {
		APIVersion                                    Version
		DriverVersion, VendorID, DeviceID, DeviceType uint32
		DeviceName                                    Text
		PipelineCacheUUID                             [16]byte
		Limits                                        PhysicalDeviceLimits
		_                                             [5]uint32
	}
	PhysicalDeviceProperties2 struct {
		Header     `vk:"1000059001"`
		Properties PhysicalDeviceProperties
	}
	PhysicalDeviceIDProperties struct {
		Header                 `vk:"1000071004"`
		DeviceUUID, DriverUUID [16]byte
		_                      [4]uint32
	}
	PhysicalDeviceSubgroupProperties struct {
		Header                                                `vk:"1000094000"`
		SubgroupSize, SupportedStages, SupportedOperations, _ uint32
	}
	PhysicalDeviceSubgroupSizeControlProperties struct {
		Header                                                         `vk:"1000225000"`
		_, _, MaxComputeWorkgroupSubgroups, RequiredSubgroupSizeStages uint32
	}
	PhysicalDeviceMaintenance3Properties struct {
		Header                  `vk:"1000168000"`
		MaxPerSetDescriptors    uint32
		MaxMemoryAllocationSize uint64
	}
	PhysicalDeviceMaintenance4Properties struct {
		Header        `vk:"1000413001"`
		MaxBufferSize uint64
	}
	PhysicalDeviceDriverProperties struct {
		Header                 `vk:"1000196000"`
		_                      uint32
		DriverName, DriverInfo Text
		_                      uint32
	}
	PhysicalDeviceFloatControlsProperties struct {
		Header `vk:"1000197000"`

		DenormBehaviorIndependence, RoundingModeIndependence                         uint32
		ShaderSignedZeroInfNanPreserveFloat16, ShaderSignedZeroInfNanPreserveFloat32 uint32
		ShaderSignedZeroInfNanPreserveFloat64                                        uint32
		ShaderDenormPreserveFloat16, _, ShaderDenormPreserveFloat64, _, _, _         uint32
		ShaderRoundingModeRTEFloat16, _, ShaderRoundingModeRTEFloat64, _, _, _       uint32
	}
	PhysicalDeviceRobustness2PropertiesEXT struct {
		Header                                    `vk:"1000286001"`
		RobustStorageBufferAccessSizeAlignment, _ uint64
	}
	PhysicalDeviceCustomBorderColorPropertiesEXT struct {
		Header                       `vk:"1000287001"`
		MaxCustomBorderColorSamplers uint32
	}
	PhysicalDeviceShaderSMBuiltinsPropertiesNV struct {
		Header           `vk:"1000154001"`
		ShaderSMCount, _ uint32
	}
	PhysicalDeviceShaderCoreProperties2AMD struct {
		Header                    `vk:"1000227000"`
		_, ActiveComputeUnitCount uint32
	}
)

// The structures that say what a device can do, and then what it is made with.
type (
	PhysicalDeviceFeatures struct {
		RobustBufferAccess, _, ImageCubeArray                        uint32
		_                                                            [25]uint32
		ShaderImageGatherExtended, ShaderStorageImageExtendedFormats uint32
		_                                                            [9]uint32
		ShaderFloat64, ShaderInt64, ShaderInt16                      uint32
		_                                                            [13]uint32
	}
	PhysicalDeviceFeatures2 struct {
		Header   `vk:"1000059000"`
		Features PhysicalDeviceFeatures
	}
	PhysicalDevice16BitStorageFeatures struct {
		Header                                                                                 `vk:"1000083000"`
		StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16, _ uint32
	}
	PhysicalDevice8BitStorageFeatures struct {
		Header                                                                           `vk:"1000177000"`
		StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8 uint32
	}
	PhysicalDeviceShaderFloat16Int8Features struct {
		Header                    `vk:"1000082000"`
		ShaderFloat16, ShaderInt8 uint32
	}
	PhysicalDeviceScalarBlockLayoutFeatures struct {
		Header            `vk:"1000221000"`
		ScalarBlockLayout uint32
	}
	PhysicalDeviceShaderAtomicInt64Features struct {
		Header                                             `vk:"1000180000"`
		ShaderBufferInt64Atomics, ShaderSharedInt64Atomics uint32
	}
	PhysicalDeviceShaderAtomicFloatFeaturesEXT struct {
		Header `vk:"1000260000"`

		ShaderBufferFloat32Atomics, ShaderBufferFloat32AtomicAdd, ShaderBufferFloat64Atomics, ShaderBufferFloat64AtomicAdd uint32
		ShaderSharedFloat32Atomics, ShaderSharedFloat32AtomicAdd, ShaderSharedFloat64Atomics, ShaderSharedFloat64AtomicAdd uint32
		ShaderImageFloat32Atomics, ShaderImageFloat32AtomicAdd, _, _                                                       uint32
	}
	PhysicalDeviceShaderSubgroupExtendedTypesFeatures struct {
		Header                      `vk:"1000175000"`
		ShaderSubgroupExtendedTypes uint32
	}
	PhysicalDeviceSubgroupSizeControlFeatures struct {
		Header                                    `vk:"1000225002"`
		SubgroupSizeControl, ComputeFullSubgroups uint32
	}
	PhysicalDeviceVulkanMemoryModelFeatures struct {
		Header                                             `vk:"1000211000"`
		VulkanMemoryModel, VulkanMemoryModelDeviceScope, _ uint32
	}
	PhysicalDeviceRobustness2FeaturesEXT struct {
		Header                                                  `vk:"1000286000"`
		RobustBufferAccess2, RobustImageAccess2, NullDescriptor uint32
	}
	PhysicalDeviceCustomBorderColorFeaturesEXT struct {
		Header                                             `vk:"1000287002"`
		CustomBorderColors, CustomBorderColorWithoutFormat uint32
	}
)
