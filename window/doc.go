// Package window shows a device's images and buffers, and delivers the user's
// input. One program runs on the desktop, in a GLFW window, and in the browser, on a canvas.
//
//	win, err := window.Open(ctx, "Heat", 640, 480)
//	defer win.Close()
//	heat, err := compute.Alloc[float32](win.Device(), 320*240)
//	err = win.Loop(ctx, func(f *window.Frame) error {
//		// Run kernels, and look at f.Pointer and f.Events.
//		return f.Values(heat, window.Grid{Width: 320})
//	})
//
// As for package compute, import the backends that the program may use.
//
// # Drawing
//
// A frame is drawn by kernels on the window's device, after the work that is queued
// there, and goes from the device straight to the screen where its backend can do that.
// Each drawing is as large as fits, keeps its proportions, and lies over the one before.
// A NaN is magenta.
//
// # Goroutines
//
// On the desktop, one goroutine opens, draws and closes all of a program's windows,
// and on macOS it is the main one. Open keeps it on its thread until Close. Any
// goroutine may use the device, and end a Loop through its context.
package window
