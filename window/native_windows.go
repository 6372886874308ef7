//go:build cgo && !egl

package window

import (
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/window/internal/system"
)

const displayVariable = ""

func nativeWindow(w *glfw.Window) driver.NativeWindow {
	return driver.NativeWindow{System: driver.Win32, Display: system.Module(), Window: uintptr(unsafe.Pointer(w.GetWin32Window()))}
}
