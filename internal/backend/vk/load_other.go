//go:build !(linux || darwin || windows) || android || ios || !(amd64 || arm64) || novk

package vk

import "errors"

func entryPoint() (uintptr, error) {
	return 0, errors.New("this program was built without Vulkan, which needs Linux, Windows or macOS on amd64 or arm64, and no novk build tag")
}

func invoke(uintptr, []uintptr) uintptr { panic("no function of Vulkan was loaded") }
