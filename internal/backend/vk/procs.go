package vk

import (
	"fmt"
	"reflect"
	"sync"
)

// Loader holds the functions that need no instance.
type Loader struct {
	GetInstanceProcAddr, EnumerateInstanceExtensionProperties, CreateInstance Proc
}

// Instance holds the functions of an instance.
type Instance struct {
	DestroyInstance, EnumeratePhysicalDevices, EnumerateDeviceExtensionProperties Proc
	GetPhysicalDeviceProperties, GetPhysicalDeviceProperties2                     Proc
	GetPhysicalDeviceFeatures2, GetPhysicalDeviceMemoryProperties                 Proc
	GetPhysicalDeviceQueueFamilyProperties, GetPhysicalDeviceFormatProperties     Proc
	GetPhysicalDeviceImageFormatProperties, CreateDevice, GetDeviceProcAddr       Proc
}

// Device holds the functions of a device.
type Device struct {
	DestroyDevice, GetDeviceQueue, DeviceWaitIdle, QueueSubmit            Proc
	CreateFence, DestroyFence, ResetFences, GetFenceStatus, WaitForFences Proc

	AllocateMemory, FreeMemory, MapMemory, InvalidateMappedMemoryRanges        Proc
	CreateBuffer, DestroyBuffer, GetBufferMemoryRequirements, BindBufferMemory Proc
	CreateImage, DestroyImage, GetImageMemoryRequirements, BindImageMemory     Proc
	CreateImageView, DestroyImageView, CreateSampler, DestroySampler           Proc

	CreateShaderModule, DestroyShaderModule, CreateComputePipelines, DestroyPipeline Proc
	CreatePipelineCache, DestroyPipelineCache, GetPipelineCacheData                  Proc
	CreatePipelineLayout, DestroyPipelineLayout                                      Proc
	CreateDescriptorSetLayout, DestroyDescriptorSetLayout                            Proc
	CreateDescriptorPool, DestroyDescriptorPool, ResetDescriptorPool                 Proc
	AllocateDescriptorSets, UpdateDescriptorSets                                     Proc
	CreateQueryPool, DestroyQueryPool, GetQueryPoolResults                           Proc

	CreateCommandPool, DestroyCommandPool, ResetCommandPool, AllocateCommandBuffers Proc
	BeginCommandBuffer, EndCommandBuffer, CmdPipelineBarrier                        Proc
	CmdBindPipeline, CmdBindDescriptorSets, CmdPushConstants                        Proc
	CmdDispatch, CmdDispatchIndirect, CmdCopyBuffer, CmdFillBuffer                  Proc
	CmdCopyImage, CmdCopyBufferToImage, CmdCopyImageToBuffer, CmdClearColorImage    Proc
	CmdResetQueryPool, CmdWriteTimestamp                                            Proc
}

// MemoryExport holds the function of VK_KHR_external_memory_fd.
type MemoryExport struct{ GetMemoryFdKHR Proc }

var loaded struct {
	sync.Mutex
	loader *Loader
}

// Load finds the system's loader, which then stays in the process. The error says what to install.
func Load() (*Loader, error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.loader == nil {
		entry, err := entryPoint()
		if err != nil {
			return nil, err
		}
		l := &Loader{GetInstanceProcAddr: Proc(entry)}
		if err := Resolve(l, l.GetInstanceProcAddr, 0); err != nil {
			return nil, err
		}
		loaded.loader = l
	}
	return loaded.loader, nil
}

// Resolve fills in the empty fields of a table by their names. It finds all that it can, even after an error.
func Resolve[T Loader | Instance | Device | MemoryExport](table *T, getProcAddr Proc, owner Handle) (err error) {
	for field, value := range reflect.ValueOf(table).Elem().Fields() {
		if value.IsZero() {
			value.SetUint(uint64(getProcAddr.word(N(owner), P(CString("vk"+field.Name)))))
		}
		if value.IsZero() {
			err = fmt.Errorf("this Vulkan has no vk%s, so it is older than 1.1; update the GPU's driver", field.Name)
		}
	}
	return err
}
