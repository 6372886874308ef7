// Package lender gets a GPU's memory from Vulkan, for OpenGL to import.
package lender

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// A Lender is a Vulkan device that runs nothing.
type Lender struct {
	fn     vk.Device
	export vk.MemoryExport
	handle vk.Handle
	kind   uint32 // of memory
}

// instance serves the process for good, as destroying one unloads the drivers under their other users.
var instance = sync.OnceValues(vk.NewInstance)

// Open finds the device that OpenGL knows by two UUIDs. Memory can be shared only if both match.
func Open(device, driver [16]byte) (*Lender, error) {
	in, err := instance()
	if err != nil {
		return nil, err
	}
	handles, _ := vk.List[vk.Handle](in.EnumeratePhysicalDevices, vk.N(in.Handle)) // none after an error
	for _, handle := range handles {
		all, id := vk.Typed(&vk.PhysicalDeviceProperties2{}), vk.Typed(&vk.PhysicalDeviceIDProperties{})
		all.Chain(&id.Header)
		if in.GetPhysicalDeviceProperties2.Do(vk.N(handle), vk.P(all)); id.DeviceUUID == device && id.DriverUUID == driver {
			return open(in, handle)
		}
	}
	return nil, errors.New("no Vulkan device has the same GPU and driver")
}

func open(in *vk.Session, physical vk.Handle) (*Lender, error) {
	var memory vk.PhysicalDeviceMemoryProperties
	in.GetPhysicalDeviceMemoryProperties.Do(vk.N(physical), vk.P(&memory))
	l := new(Lender)
	// Every device has such a type, and lists the plainest first.
	for memory.MemoryTypes[l.kind].PropertyFlags&vk.MemoryPropertyDeviceLocal == 0 {
		l.kind++
	}
	create := vk.Typed(&vk.DeviceCreateInfo{
		QueueCreateInfoCount: 1, PQueueCreateInfos: vk.Typed(&vk.DeviceQueueCreateInfo{QueueCount: 1, PQueuePriorities: new(float32)}),
		EnabledExtensionCount: 1, PpEnabledExtensionNames: vk.CStrings([]string{"VK_KHR_external_memory_fd"}),
	})
	if r := in.CreateDevice.Call(vk.N(physical), vk.P(create), vk.Null, vk.P(&l.handle)); r != vk.Success {
		return nil, fmt.Errorf("opening the Vulkan device: %v", r)
	}
	if err := errors.Join(vk.Resolve(&l.fn, in.GetDeviceProcAddr, l.handle), vk.Resolve(&l.export, in.GetDeviceProcAddr, l.handle)); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Lend allocates memory and returns an opaque file descriptor, which is all that keeps it.
func (l *Lender) Lend(size int64) (fd int32, ok bool) {
	var memory vk.Handle
	allocate := vk.Typed(&vk.MemoryAllocateInfo{AllocationSize: uint64(size), MemoryTypeIndex: l.kind})
	allocate.Chain(&vk.Typed(&vk.ExportMemoryAllocateInfo{HandleTypes: vk.ExternalMemoryHandleTypeOpaqueFd}).Header)
	if l.fn.AllocateMemory.Call(vk.N(l.handle), vk.P(allocate), vk.Null, vk.P(&memory)) != vk.Success {
		return 0, false
	}
	defer l.fn.FreeMemory.Do(vk.N(l.handle), vk.N(memory), vk.Null)
	get := vk.Typed(&vk.MemoryGetFdInfoKHR{Memory: memory, HandleType: vk.ExternalMemoryHandleTypeOpaqueFd})
	ok = l.export.GetMemoryFdKHR.Call(vk.N(l.handle), vk.P(get), vk.P(&fd)) == vk.Success
	return fd, ok
}

// Close destroys the device. What it has lent stays valid.
func (l *Lender) Close() { l.fn.DestroyDevice.Do(vk.N(l.handle), vk.Null) }
