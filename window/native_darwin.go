//go:build cgo && !egl && !ios

package window

import (
	"context"
	"errors"

	"github.com/cogentcore/webgpu/wgpuglfw"
	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/tandem-gpu/tandem/compute/driver"
)

const displayVariable = ""

func nativeWindow(w *glfw.Window) driver.NativeWindow {
	return driver.NativeWindow{System: driver.Metal, Window: uintptr(wgpuglfw.GetSurfaceDescriptor(w).MetalLayer.Layer)}
}

// macOS has no OpenGL device to share with.
func openShared(context.Context, *request) (*glfw.Window, presenter, error) {
	return nil, nil, errors.ErrUnsupported
}
