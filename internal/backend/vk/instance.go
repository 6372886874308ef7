package vk

import (
	"fmt"
	"runtime"
	"slices"
)

// A Session is an instance with its functions.
type Session struct {
	Instance
	Handle Handle
}

// NewInstance loads Vulkan and makes an instance. The error says what to install.
func NewInstance() (*Session, error) {
	loader, err := Load()
	if err != nil {
		return nil, err
	}
	create := Typed(&InstanceCreateInfo{
		PApplicationInfo: Typed(&ApplicationInfo{PEngineName: CString("Tandem"), APIVersion: APIVersion13}),
	})
	// Without this a loader hides MoltenVK.
	const portability = "VK_KHR_portability_enumeration"
	if offered, _ := List[ExtensionProperties](loader.EnumerateInstanceExtensionProperties, Null); slices.Contains(Names(offered), portability) {
		create.Flags = InstanceCreateEnumeratePortabilityKHR
		create.EnabledExtensionCount, create.PpEnabledExtensionNames = 1, CStrings([]string{portability})
	}
	in := new(Session)
	if r := loader.CreateInstance.Call(P(create), Null, P(&in.Handle)); r != Success {
		return nil, NoDriver(fmt.Errorf("no driver of Vulkan 1.1 answers (%v)", r))
	}
	if err := Resolve(&in.Instance, loader.GetInstanceProcAddr, in.Handle); err != nil {
		in.Close()
		return nil, err
	}
	return in, nil
}

// Close destroys the instance.
func (in *Session) Close() { in.DestroyInstance.Do(N(in.Handle), Null) }

// NoDriver adds to an error what to install.
func NoDriver(why error) error {
	remedy := "install the driver from the GPU's maker"
	switch runtime.GOOS {
	case "linux":
		remedy = "install the GPU's Vulkan driver (on Debian and Ubuntu, mesa-vulkan-drivers or NVIDIA's driver)"
	case "darwin":
		remedy = "install MoltenVK (brew install molten-vk)"
	}
	return fmt.Errorf("%w; %s", why, remedy)
}

// Names returns the names of extensions, in order.
func Names(extensions []ExtensionProperties) []string {
	list := make([]string, len(extensions))
	for i := range extensions {
		list[i] = extensions[i].ExtensionName.String()
	}
	slices.Sort(list)
	return list
}
