package vk

// The structures that make instances, devices and memory.
type (
	ApplicationInfo struct {
		Header             `vk:"0"`
		PApplicationName   *byte
		ApplicationVersion uint32
		PEngineName        *byte
		EngineVersion      uint32
		APIVersion         Version
	}
	InstanceCreateInfo struct {
		Header                  `vk:"1"`
		Flags                   uint32
		PApplicationInfo        *ApplicationInfo
		_                       [2]uint64
		EnabledExtensionCount   uint32
		PpEnabledExtensionNames **byte
	}
	DeviceQueueCreateInfo struct {
		Header                              `vk:"2"`
		Flags, QueueFamilyIndex, QueueCount uint32
		PQueuePriorities                    *float32
	}
	DeviceCreateInfo struct {
		Header                      `vk:"3"`
		Flags, QueueCreateInfoCount uint32
		PQueueCreateInfos           *DeviceQueueCreateInfo
		_                           [2]uint64
		EnabledExtensionCount       uint32
		PpEnabledExtensionNames     **byte
		_                           uint64
	}
	MemoryRequirements struct {
		Size, Alignment uint64
		MemoryTypeBits  uint32
	}
	MemoryAllocateInfo struct {
		Header          `vk:"5"`
		AllocationSize  uint64
		MemoryTypeIndex uint32
	}
	ExportMemoryAllocateInfo struct {
		Header      `vk:"1000072002"`
		HandleTypes uint32
	}
	MemoryGetFdInfoKHR struct {
		Header     `vk:"1000074002"`
		Memory     Handle
		HandleType uint32
	}
	MappedMemoryRange struct {
		Header       `vk:"6"`
		Memory       Handle
		Offset, Size uint64
	}
	BufferCreateInfo struct {
		Header `vk:"12"`
		Flags  uint32
		Size   uint64
		Usage  uint32
		_      [2]uint64
	}
)

// The structures of images and samplers.
type (
	Extent3D struct {
		Width, Height, Depth uint32
	}
	Offset3D struct {
		X, Y, Z int32
	}
	ImageCreateInfo struct {
		Header                                         `vk:"14"`
		Flags, ImageType, Format                       uint32
		Extent                                         Extent3D
		MipLevels, ArrayLayers, Samples, Tiling, Usage uint32
		_                                              [3]uint64
	}
	ImageSubresourceRange struct {
		AspectMask, BaseMipLevel, LevelCount, BaseArrayLayer, LayerCount uint32
	}
	ImageSubresourceLayers struct {
		AspectMask, MipLevel, BaseArrayLayer, LayerCount uint32
	}
	ImageViewCreateInfo struct {
		Header           `vk:"15"`
		Flags            uint32
		Image            Handle
		ViewType, Format uint32
		_                [4]uint32
		SubresourceRange ImageSubresourceRange
	}
	SamplerCreateInfo struct {
		Header                                   `vk:"31"`
		Flags, MagFilter, MinFilter, MipmapMode  uint32
		AddressModeU, AddressModeV, AddressModeW uint32
		_                                        [6]uint32
		MaxLod                                   float32
		BorderColor, _                           uint32
	}
	SamplerCustomBorderColorCreateInfoEXT struct {
		Header            `vk:"1000287000"`
		CustomBorderColor [4]uint32
		Format            uint32
	}
)

// The structures of pipelines and their descriptors.
type (
	ShaderModuleCreateInfo struct {
		Header   `vk:"16"`
		Flags    uint32
		CodeSize uint64
		PCode    *uint32
	}
	PipelineCacheCreateInfo struct {
		Header          `vk:"17"`
		Flags           uint32
		InitialDataSize uint64
		PInitialData    *byte
	}
	PipelineShaderStageCreateInfo struct {
		Header       `vk:"18"`
		Flags, Stage uint32
		Module       Handle
		PName        *byte
		_            uint64
	}
	PipelineShaderStageRequiredSubgroupSizeCreateInfo struct {
		Header               `vk:"1000225001"`
		RequiredSubgroupSize uint32
	}
	ComputePipelineCreateInfo struct {
		Header `vk:"29"`
		Flags  uint32
		Stage  PipelineShaderStageCreateInfo
		Layout Handle
		_      [2]uint64
	}
	PushConstantRange struct {
		StageFlags, Offset, Size uint32
	}
	PipelineLayoutCreateInfo struct {
		Header                 `vk:"30"`
		Flags, SetLayoutCount  uint32
		PSetLayouts            *Handle
		PushConstantRangeCount uint32
		PPushConstantRanges    *PushConstantRange
	}
	DescriptorSetLayoutBinding struct {
		Binding, DescriptorType, DescriptorCount, StageFlags uint32
		_                                                    uint64
	}
	DescriptorSetLayoutCreateInfo struct {
		Header              `vk:"32"`
		Flags, BindingCount uint32
		PBindings           *DescriptorSetLayoutBinding
	}
	DescriptorPoolSize struct {
		Type, DescriptorCount uint32
	}
	DescriptorPoolCreateInfo struct {
		Header                        `vk:"33"`
		Flags, MaxSets, PoolSizeCount uint32
		PPoolSizes                    *DescriptorPoolSize
	}
	DescriptorSetAllocateInfo struct {
		Header             `vk:"34"`
		DescriptorPool     Handle
		DescriptorSetCount uint32
		PSetLayouts        *Handle
	}
	DescriptorBufferInfo struct {
		Buffer        Handle
		Offset, Range uint64
	}
	DescriptorImageInfo struct {
		Sampler, ImageView Handle
		ImageLayout        uint32
	}
	WriteDescriptorSet struct {
		Header                                                       `vk:"35"`
		DstSet                                                       Handle
		DstBinding, DstArrayElement, DescriptorCount, DescriptorType uint32
		PImageInfo                                                   *DescriptorImageInfo
		PBufferInfo                                                  *DescriptorBufferInfo
		_                                                            uint64
	}
)

// The structures of commands and their submission.
type (
	CommandPoolCreateInfo struct {
		Header                  `vk:"39"`
		Flags, QueueFamilyIndex uint32
	}
	CommandBufferAllocateInfo struct {
		Header                    `vk:"40"`
		CommandPool               Handle
		Level, CommandBufferCount uint32
	}
	CommandBufferBeginInfo struct {
		Header `vk:"42"`
		Flags  uint32
		_      uint64
	}
	FenceCreateInfo struct {
		Header `vk:"8"`
		Flags  uint32
	}
	QueryPoolCreateInfo struct {
		Header                          `vk:"11"`
		Flags, QueryType, QueryCount, _ uint32
	}
	SubmitInfo struct {
		Header             `vk:"4"`
		_                  [3]uint64
		CommandBufferCount uint32
		PCommandBuffers    *Handle
		_                  [2]uint64
	}
	MemoryBarrier struct {
		Header                       `vk:"46"`
		SrcAccessMask, DstAccessMask uint32
	}
	ImageMemoryBarrier struct {
		Header                                             `vk:"45"`
		SrcAccessMask, DstAccessMask, OldLayout, NewLayout uint32
		SrcQueueFamilyIndex, DstQueueFamilyIndex           uint32
		Image                                              Handle
		SubresourceRange                                   ImageSubresourceRange
	}
	BufferCopy struct {
		SrcOffset, DstOffset, Size uint64
	}
	BufferImageCopy struct {
		BufferOffset                       uint64
		BufferRowLength, BufferImageHeight uint32
		ImageSubresource                   ImageSubresourceLayers
		ImageOffset                        Offset3D
		ImageExtent                        Extent3D
	}
	ImageCopy struct {
		SrcSubresource ImageSubresourceLayers
		SrcOffset      Offset3D
		DstSubresource ImageSubresourceLayers
		DstOffset      Offset3D
		Extent         Extent3D
	}
)
