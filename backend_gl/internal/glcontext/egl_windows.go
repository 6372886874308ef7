//go:build cgo

package glcontext

import "errors"

func eglSources() ([]Source, error) {
	return nil, errors.New("not offered by OpenGL drivers on Windows")
}

// SharingCurrent reports false: Windows has no EGL contexts to share with.
func SharingCurrent() (Source, bool) { return Source{}, false }

// DeviceUUID returns zeros: on Windows there is one device to choose from.
func DeviceUUID(int) UUID { return UUID{} }

// DriverUUID returns zeros, which no Vulkan driver has.
func DriverUUID() UUID { return UUID{} }

// ImportStorage is never reached, as Windows has no file descriptors for memory.
func ImportStorage(uint32, int64, int32, int64) uint32 { return 0 }

// DeleteMemory is never reached either.
func DeleteMemory(uint32) {}
