//go:build cgo && !darwin && !windows

package glcontext

/*
#cgo linux LDFLAGS: -ldl
#include <stdlib.h>
#include "egl.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Names and values are those of EGL 1.4, EGL_KHR_create_context and the
// EGL_EXT_device_drm extensions.
const (
	eglNone               = 0x3038
	eglVendor             = 0x3053
	eglVersion            = 0x3054
	eglExtensions         = 0x3055
	eglMajorVersion       = 0x3098
	eglMinorVersion       = 0x30FB
	eglContextFlags       = 0x30FC
	eglProfileMask        = 0x30FD
	eglResetStrategy      = 0x31BD
	eglLoseContextOnReset = 0x31BF
	eglDRMDeviceFile      = 0x3233
	eglDRMRenderNodeFile  = 0x3377
	eglCoreProfileBit     = 0x1
	eglRobustAccessBit    = 0x4
)

const eglRemedy = "install your GPU's driver, or Mesa (Debian and Ubuntu: libegl1 libegl-mesa0 libgl1-mesa-dri)"

var loadEGL = sync.OnceValue(func() error {
	if reason := C.tandem_egl_load(); reason != nil {
		return fmt.Errorf("%s; %s", C.GoString(reason), eglRemedy)
	}
	return nil
})

func eglSources() ([]Source, error) {
	if err := loadEGL(); err != nil {
		return nil, err
	}
	var devices [64]unsafe.Pointer
	n := 0
	if C.tandem_egl_has_devices() != 0 {
		n = int(C.tandem_egl_devices(&devices[0], C.int32_t(len(devices))))
	}
	if n == 0 {
		return nil, errors.New("no driver lists a device; " + eglRemedy)
	}
	sources := make([]Source, n)
	for i := range sources {
		sources[i] = eglSource(devices[i])
	}
	return sources, nil
}

func eglSource(device unsafe.Pointer) Source {
	query := func(name C.int32_t) string { return C.GoString(C.tandem_egl_device_string(device, name)) }
	extensions := strings.Fields(query(eglExtensions))
	s := Source{System: "EGL", Handle: uintptr(device), Software: slices.Contains(extensions, "EGL_MESA_device_software")}
	if slices.Contains(extensions, "EGL_EXT_device_drm_render_node") {
		s.Node = query(eglDRMRenderNodeFile)
	}
	if s.Node == "" && slices.Contains(extensions, "EGL_EXT_device_drm") {
		s.Node = query(eglDRMDeviceFile)
	}
	s.create = func(r robustness) (*Context, error) {
		display := C.tandem_egl_display(device)
		if display == nil {
			return nil, fmt.Errorf("the device does not start (%s); check the driver and your access to /dev/dri", eglError())
		}
		return eglContext(display, nil, r)
	}
	return s
}

// SharingCurrent returns a source of contexts that share objects with the EGL
// context that is current on the calling thread, if there is one.
func SharingCurrent() (Source, bool) {
	if loadEGL() != nil {
		return Source{}, false
	}
	display, share := C.tandem_egl_current_display(), C.tandem_egl_current_context()
	create := func(r robustness) (*Context, error) { return eglContext(display, share, r) }
	return Source{System: "EGL", create: create}, share != nil
}

func eglContext(display, share unsafe.Pointer, r robustness) (*Context, error) {
	attributes := []C.int32_t{eglMajorVersion, 4, eglMinorVersion, 3, eglProfileMask, eglCoreProfileBit}
	if r.access {
		attributes = append(attributes, eglContextFlags, eglRobustAccessBit)
	}
	if r.reset {
		attributes = append(attributes, eglResetStrategy, eglLoseContextOnReset)
	}
	attributes = append(attributes, eglNone)
	context := C.tandem_egl_create(display, share, &attributes[0])
	if context == nil {
		return nil, fmt.Errorf("the driver makes no OpenGL 4.3 core context (%s); update it, or use another backend", eglError())
	}
	c := &Context{
		Vendor:      C.GoString(C.tandem_egl_string(display, eglVendor)),
		Version:     C.GoString(C.tandem_egl_string(display, eglVersion)),
		Extensions:  strings.Fields(C.GoString(C.tandem_egl_string(display, eglExtensions))),
		procAddress: eglProcAddress,
		destroy:     func() { C.tandem_egl_destroy(display, context) },
	}
	if C.tandem_egl_make_current(display, context) == 0 {
		err := fmt.Errorf("the driver cannot use a context without a surface (%s); set %s=glfw", eglError(), Setting)
		c.Destroy()
		return nil, err
	}
	return c, nil
}

// DeviceUUID identifies one of the GPUs behind the current context, which has
// GL_EXT_memory_object. It returns zeros if it cannot.
func DeviceUUID(index int) (uuid UUID) {
	if loadEGL() == nil {
		C.tandem_egl_device_uuid(C.unsigned(index), (*C.uint8_t)(&uuid[0]))
	}
	return uuid
}

// DriverUUID is the same for the context's driver.
func DriverUUID() (uuid UUID) {
	if loadEGL() == nil {
		C.tandem_egl_driver_uuid((*C.uint8_t)(&uuid[0]))
	}
	return uuid
}

// ImportStorage gives the buffer bound to target the first size bytes of the memory behind an opaque file descriptor,
// which it takes over. It returns the memory object. The context has GL_EXT_memory_object_fd, and DriverUUID has answered.
func ImportStorage(target uint32, size int64, fd int32, whole int64) uint32 {
	return uint32(C.tandem_egl_import_storage(C.unsigned(target), C.int64_t(size), C.int(fd), C.uint64_t(whole)))
}

// DeleteMemory deletes a memory object.
func DeleteMemory(object uint32) { C.tandem_egl_delete_memory(C.unsigned(object)) }

func eglProcAddress(name string) unsafe.Pointer {
	s := C.CString(name)
	defer C.free(unsafe.Pointer(s))
	return C.tandem_egl_proc(s)
}

// eglError names the calling thread's last error.
func eglError() string {
	names := [...]string{
		"SUCCESS", "NOT_INITIALIZED", "BAD_ACCESS", "BAD_ALLOC", "BAD_ATTRIBUTE",
		"BAD_CONFIG", "BAD_CONTEXT", "BAD_CURRENT_SURFACE", "BAD_DISPLAY", "BAD_MATCH",
		"BAD_NATIVE_PIXMAP", "BAD_NATIVE_WINDOW", "BAD_PARAMETER", "BAD_SURFACE", "CONTEXT_LOST",
	}
	const first = 0x3000
	code := int(C.tandem_egl_error())
	if code < first || code >= first+len(names) {
		return fmt.Sprintf("EGL error %#x", code)
	}
	return "EGL_" + names[code-first]
}
