package driver

import "context"

// WindowSystem says whose handles a NativeWindow holds.
type WindowSystem uint8

// The window systems.
const (
	X11   WindowSystem = iota + 1 // Display is a Display*, and Window a Window
	Win32                         // Display is an HINSTANCE, and Window an HWND
	Metal                         // Window is a CAMetalLayer*
)

// NativeWindow is a window of the operating system, on which nothing else draws.
type NativeWindow struct {
	System          WindowSystem
	Display, Window uintptr
}

// A Presenter is a Device that may be able to show its buffers in a window, with no
// copy through the host. A backend need not implement it.
type Presenter interface {
	// NewSurface takes over a window, which outlives the surface. The error wraps
	// errors.ErrUnsupported if this device cannot draw on it, and the device stays usable.
	NewSurface(NativeWindow) (Surface, error)
}

// A Surface is a window that a device draws on. It is used by one goroutine.
type Surface interface {
	// BGRA reports whether a pixel's first byte is blue. Otherwise it is red.
	BGRA() bool
	// Present shows the pixels at the start of a buffer, as the work submitted so far
	// leaves them. They are four bytes each, in rows from the top that lie rowPitch bytes
	// apart, a multiple of BindAlign. It counts as one of the device's methods, which are
	// called one at a time. It may block until the display has room for the frame, and
	// drops a frame that the window cannot take, as while its size changes.
	Present(ctx context.Context, pixels Buffer, width, height, rowPitch int) error
	// Release gives the window back. It may be called at any time, even after the device is closed.
	Release()
}
