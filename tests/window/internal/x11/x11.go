//go:build linux

// Package x11 acts as the user, and as the window manager, of an X server that a test has started.
package x11

/*
#cgo LDFLAGS: -lX11 -lXtst
#include <stdlib.h>
#include <string.h>
#include <X11/Xatom.h>
#include <X11/Xutil.h>
#include <X11/extensions/XTest.h>

// A window may go at any time, and by default an error ends the process.
static int ignore(Display *d, XErrorEvent *e) { return 0; }

static Display *open_display(const char *name) {
	XInitThreads();
	XSetErrorHandler(ignore);
	return XOpenDisplay(name);
}

static Window shown(Display *d) {
	Window root, parent, *children = NULL, found = 0;
	unsigned count = 0;
	XQueryTree(d, DefaultRootWindow(d), &root, &parent, &children, &count);
	for (unsigned i = 0; i < count; i++) {
		XWindowAttributes a;
		if (XGetWindowAttributes(d, children[i], &a) && a.map_state == IsViewable) found = children[i];
	}
	XFree(children);
	return found;
}

static XImage *capture(Display *d, Window w) {
	XWindowAttributes a;
	return XGetWindowAttributes(d, w, &a) ? XGetImage(d, w, 0, 0, a.width, a.height, AllPlanes, ZPixmap) : NULL;
}

static void discard(XImage *image) { XDestroyImage(image); }

static void ask_to_close(Display *d, Window w) {
	XEvent e = {.xclient = {ClientMessage, .window = w, .message_type = XInternAtom(d, "WM_PROTOCOLS", 0), .format = 32}};
	e.xclient.data.l[0] = XInternAtom(d, "WM_DELETE_WINDOW", 0);
	XSendEvent(d, w, 0, NoEventMask, &e);
}

static void set_resources(Display *d, const char *text) {
	XChangeProperty(d, DefaultRootWindow(d), XA_RESOURCE_MANAGER, XA_STRING, 8, PropModeReplace, (const unsigned char *)text, strlen(text));
}
*/
import "C"

import (
	"errors"
	"image"
	"strconv"
	"unsafe"
)

// A Display is a connection, for one goroutine. Its methods act on the topmost window that is shown.
type Display struct{ c *C.Display }

func withString[T any](text string, f func(*C.char) T) T {
	s := C.CString(text)
	defer C.free(unsafe.Pointer(s))
	return f(s)
}

// Open connects to a display of 24 bits.
func Open(name string) (Display, error) {
	d := withString(name, func(s *C.char) Display { return Display{C.open_display(s)} })
	if d.c == nil {
		return d, errors.New("cannot open the display " + name)
	}
	return d, nil
}

// Close ends the connection.
func (d Display) Close() { C.XCloseDisplay(d.c) }

func (d Display) sync() { C.XSync(d.c, 0) }

// SetDPI tells the programs that start from now on how dense the display is.
func (d Display) SetDPI(dpi int) {
	withString("Xft.dpi: "+strconv.Itoa(dpi)+"\n", func(s *C.char) any { C.set_resources(d.c, s); return nil })
	d.sync()
}

// Picture returns the window's pixels, or nil if no window is shown.
func (d Display) Picture() image.Image {
	captured := C.capture(d.c, C.shown(d.c))
	if captured == nil {
		return nil
	}
	defer C.discard(captured)
	picture := &image.RGBA{Stride: int(captured.bytes_per_line), Rect: image.Rect(0, 0, int(captured.width), int(captured.height))}
	picture.Pix = C.GoBytes(unsafe.Pointer(captured.data), captured.bytes_per_line*captured.height)
	for p := picture.Pix; len(p) > 0; p = p[4:] {
		p[0], p[2], p[3] = p[2], p[0], 255
	}
	return picture
}

// Title returns the window's title.
func (d Display) Title() string {
	var name *C.char
	if C.XFetchName(d.c, C.shown(d.c), &name) == 0 {
		return ""
	}
	defer C.XFree(unsafe.Pointer(name))
	return C.GoString(name)
}

// Move moves the pointer to a pixel of the window.
func (d Display) Move(x, y int) {
	C.XWarpPointer(d.c, 0, C.shown(d.c), 0, 0, 0, 0, C.int(x), C.int(y))
	d.sync()
}

var states = map[bool]C.int{true: 1}

// Button presses or releases a button: 1 is the left, 3 the right, and 5 the wheel going down.
func (d Display) Button(button int, down bool) {
	C.XTestFakeButtonEvent(d.c, C.uint(button), states[down], 0)
	d.sync()
}

// Key gives the window the focus, and presses or releases the key of a keysym such as "space".
func (d Display) Key(keysym string, down bool) {
	C.XSetInputFocus(d.c, C.shown(d.c), C.RevertToNone, C.CurrentTime)
	symbol := withString(keysym, func(s *C.char) C.KeySym { return C.XStringToKeysym(s) })
	C.XTestFakeKeyEvent(d.c, C.uint(C.XKeysymToKeycode(d.c, symbol)), states[down], 0)
	d.sync()
}

// Unfocus takes the focus from the window.
func (d Display) Unfocus() {
	C.XSetInputFocus(d.c, C.None, C.RevertToNone, C.CurrentTime)
	d.sync()
}

// Resize sets the window's size.
func (d Display) Resize(width, height int) {
	C.XResizeWindow(d.c, C.shown(d.c), C.uint(width), C.uint(height))
	d.sync()
}

// AskToClose does what the window's close button does.
func (d Display) AskToClose() {
	C.ask_to_close(d.c, C.shown(d.c))
	d.sync()
}
