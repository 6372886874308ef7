//go:build cgo && !egl && !android && !darwin && !windows && wayland

package window

import (
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/compute/driver"
)

const displayVariable = "WAYLAND_DISPLAY"

// No backend presents to Wayland's own windows, so they are drawn by OpenGL.
func nativeWindow(*glfw.Window) driver.NativeWindow { return driver.NativeWindow{} }
