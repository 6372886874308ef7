package compute

import (
	"context"
	"errors"
	"reflect"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// The kinds of Error, for errors.Is.
var (
	// ErrNoDevice says that no device could be opened as asked.
	ErrNoDevice = errors.New("no device")
	// ErrLoad says that a shader's or kernel's file could not be read.
	ErrLoad = errors.New("cannot load")
	// ErrCompile says that a shader is wrong, or needs a feature that the device
	// lacks. With errors.As, a diag.List gives each message and its position.
	ErrCompile = errors.New("cannot compile")
	// ErrBind says that a kernel's arguments are wrong.
	ErrBind = fault.ErrBind
	// ErrInvalid says that a call's own arguments are wrong: a range, a count, a type.
	ErrInvalid = fault.ErrInvalid
	// ErrClosed says that a device, kernel, buffer or image was closed.
	ErrClosed = fault.ErrClosed
	// ErrUnsupported says that the device cannot do what was asked. It is errors.ErrUnsupported.
	ErrUnsupported = errors.ErrUnsupported
	// ErrRun says that queued work failed.
	ErrRun = fault.ErrRun
	// ErrLimit says that something is past a limit of the device or of the kit.
	ErrLimit = driver.ErrLimit
	// ErrOutOfMemory says that the device has no room.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrDeviceLost says that the device is gone for good. Open it again.
	ErrDeviceLost = driver.ErrDeviceLost
)

// Error is what this package's calls return. Its field Kind is one of the package's Err
// variables. Its field Cause has the message, and wraps whatever lies behind it.
type Error = fault.Error

func errorf(kind error, format string, args ...any) error { return fault.Errorf(kind, format, args...) }

// orBackground lets a nil context stand for one that never ends.
func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}

// isNil reports whether an interface holds nothing, or a nil pointer.
func isNil(x any) bool {
	v := reflect.ValueOf(x)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}
