//go:build (amd64 || arm64) && !novk

package vk

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/windows"
)

func entryPoint() (uintptr, error) {
	// This looks beside the program and in the system's folder, but not in the working one.
	library, err := windows.LoadLibraryEx("vulkan-1.dll", 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("there is no Vulkan loader; install the driver from the GPU's maker, which brings vulkan-1.dll: %w", err)
	}
	return windows.GetProcAddress(library, "vkGetInstanceProcAddr")
}

func invoke(function uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(function, args...)
	return result
}
