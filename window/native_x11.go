//go:build cgo && !egl && !android && !darwin && !windows && !wayland

package window

import (
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/compute/driver"
)

const displayVariable = "DISPLAY"

func nativeWindow(w *glfw.Window) driver.NativeWindow {
	return driver.NativeWindow{System: driver.X11, Display: uintptr(unsafe.Pointer(glfw.GetX11Display())), Window: uintptr(w.GetX11Window())}
}
