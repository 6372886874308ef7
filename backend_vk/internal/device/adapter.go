// Package device fulfils the contract of package driver on Vulkan.
//
// A device has one queue. Each Submit records one command buffer, in a batch that owns all
// that the recording needs and is used again afterwards. Images stay in the general layout.
package device

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/backend_vk/internal/vk"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// An instance that has found a device serves the process from then on: making one loads every
// driver, and destroying one unloads them under any other library that uses them.
var shared struct {
	sync.Mutex
	instance *instance
}

type instance struct {
	fn     vk.Instance
	handle vk.Handle
}

// Adapters lists the devices of Vulkan 1.1 and later that can compute.
func Adapters(ctx context.Context) ([]driver.Adapter, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	shared.Lock()
	defer shared.Unlock()
	if shared.instance != nil {
		return shared.instance.adapters()
	}
	in, err := newInstance()
	if err != nil {
		return nil, err
	}
	found, err := in.adapters()
	if err != nil {
		in.fn.DestroyInstance.Do(vk.N(in.handle), vk.Null)
		return nil, err
	}
	shared.instance = in
	return found, nil
}

func noDriver(why error) error {
	remedy := "install the driver from the GPU's maker"
	switch runtime.GOOS {
	case "linux":
		remedy = "install the GPU's Vulkan driver (on Debian and Ubuntu, mesa-vulkan-drivers or NVIDIA's driver)"
	case "darwin":
		remedy = "install MoltenVK (brew install molten-vk)"
	}
	return fmt.Errorf("%w; %s", why, remedy)
}

func newInstance() (*instance, error) {
	loader, err := vk.Load()
	if err != nil {
		return nil, err
	}
	create := vk.Typed(&vk.InstanceCreateInfo{
		PApplicationInfo: vk.Typed(&vk.ApplicationInfo{PEngineName: vk.CString("Tandem"), APIVersion: vk.APIVersion13}),
	})
	// Without this a loader hides MoltenVK.
	const portability = "VK_KHR_portability_enumeration"
	if offered, _ := vk.List[vk.ExtensionProperties](loader.EnumerateInstanceExtensionProperties, vk.Null); slices.Contains(names(offered), portability) {
		create.Flags = vk.InstanceCreateEnumeratePortabilityKHR
		create.EnabledExtensionCount, create.PpEnabledExtensionNames = 1, vk.CStrings([]string{portability})
	}
	in := new(instance)
	if r := loader.CreateInstance.Call(vk.P(create), vk.Null, vk.P(&in.handle)); r != vk.Success {
		return nil, noDriver(fmt.Errorf("no driver of Vulkan 1.1 answers (%v)", r))
	}
	if err := vk.Resolve(&in.fn, loader.GetInstanceProcAddr, in.handle); err != nil {
		in.fn.DestroyInstance.Do(vk.N(in.handle), vk.Null)
		return nil, err
	}
	return in, nil
}

func names(extensions []vk.ExtensionProperties) []string {
	list := make([]string, len(extensions))
	for i := range extensions {
		list[i] = extensions[i].ExtensionName.String()
	}
	slices.Sort(list)
	return list
}

func (in *instance) adapters() (found []driver.Adapter, err error) {
	handles, r := vk.List[vk.Handle](in.fn.EnumeratePhysicalDevices, vk.N(in.handle))
	if r != vk.Success {
		return nil, noDriver(fmt.Errorf("no Vulkan driver has a device (%v)", r))
	}
	if len(handles) == 0 {
		return nil, noDriver(errors.New("no Vulkan driver has a device"))
	}
	var refusals []error
	for _, handle := range handles {
		if a, err := in.describe(handle); err != nil {
			refusals = append(refusals, err)
		} else {
			found = append(found, a)
		}
	}
	if len(found) == 0 {
		return nil, errors.Join(refusals...)
	}
	return found, nil
}

// An adapter is a physical device. It does not change once it is described.
type adapter struct {
	in     *instance
	handle vk.Handle
	info   driver.Info

	properties vk.PhysicalDeviceProperties
	memory     vk.PhysicalDeviceMemoryProperties
	family     uint32 // of the queue
	timerBits  uint32
	formats    map[uint32]uint32 // the features of each usable format
	abilities
}

// Info implements driver.Adapter.
func (a *adapter) Info() driver.Info { return a.info }
