//go:build (linux || darwin) && !android && !ios && (amd64 || arm64) && !novk

package vk

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/tandem-gpu/tandem/internal/backend/hardware"
)

// This is done in init because setenv is unsafe once drivers have threads, and in C so that child processes do not inherit it.
func init() {
	if runtime.GOOS == "linux" && hardware.SkipDeviceSelection() {
		if setenv, err := purego.Dlsym(purego.RTLD_DEFAULT, "setenv"); err == nil {
			Proc(setenv).Do(P(CString("NODEVICE_SELECT")), P(CString("1")), N(0))
		}
	}
}

func entryPoint() (uintptr, error) {
	// Only a program that was linked with -static has no symbols to find. A driver would
	// bring a second C library into it, and crash as soon as it started a thread.
	if _, err := purego.Dlsym(purego.RTLD_DEFAULT, "setenv"); err != nil {
		return 0, errors.New("this program is linked statically, and a GPU's driver is a shared library; link it without -static")
	}
	names := []string{"libvulkan.so.1"}
	remedy := "install it with the GPU's driver (on Debian and Ubuntu, libvulkan1 and mesa-vulkan-drivers or NVIDIA's driver)"
	if runtime.GOOS == "darwin" {
		// MoltenVK serves with no loader too. Neither Homebrew's folder nor the SDK's is on the search path.
		names, remedy = nil, "install MoltenVK (brew install molten-vk), or use backend_wgpu, which runs on Metal"
		for _, library := range []string{"libvulkan.1.dylib", "libMoltenVK.dylib"} {
			names = append(names, "@rpath/"+library, "/opt/homebrew/lib/"+library, "/usr/local/lib/"+library)
		}
	}
	var first error
	for _, name := range names {
		library, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err == nil {
			return purego.Dlsym(library, "vkGetInstanceProcAddr")
		}
		first = cmp.Or(first, err)
	}
	return 0, fmt.Errorf("there is no Vulkan loader; %s: %w", remedy, first)
}

func invoke(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
