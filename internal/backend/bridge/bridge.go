// Package bridge lets the backends' interop packages, and package window, reach behind
// package compute, without compute exporting what only they should use.
//
// Package compute sets Kit when it is imported. Its types appear here
// as any, since it imports this package.
package bridge

import (
	"context"
	"reflect"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// Memory is the driver's side of a buffer, an image or a view of one.
type Memory struct {
	Buffer       driver.Buffer
	Offset, Size int64

	Image          driver.Image
	Level          int
	Origin, Extent [3]int
}

// Kit is package compute. It is an interface so that the linker leaves out the
// methods that a program does not call.
var Kit interface {
	// Open returns a *compute.Device of the driver's device that connect returns.
	// options is a []compute.OpenOption; those that choose a device have no effect.
	Open(backend string, connect func(driver.Config) (driver.Device, error), options any) (any, error)

	// InOrder submits the work queued on a device, and then calls f while no other
	// call reaches the driver. owner is the *compute.Device, or a *compute.Buffer[T]
	// or *compute.Image, which must be open.
	InOrder(ctx context.Context, owner any, f func(driver.Device, Memory) error) error

	// Bytes returns a *compute.Buffer[byte] that views all of a *compute.Buffer[T], and T.
	Bytes(buffer any) (view any, element reflect.Type, err error)

	// AdoptBuffer makes into, a zero *compute.Buffer[T], hold the driver's buffer of
	// size bytes that adopt returns, and release it when closed. adopt is called
	// while no other call reaches the driver. options is a []compute.MemoryOption.
	AdoptBuffer(device, into any, size int64, options any, adopt func(driver.Device) (driver.Buffer, error)) error

	// AdoptImage returns a *compute.Image that holds the driver's image, and
	// releases it when closed. options is a []compute.MemoryOption.
	AdoptImage(device any, image driver.Image, desc driver.ImageDesc, options any) (any, error)
}

// Invalid returns an error of the kind compute.ErrInvalid.
var Invalid func(format string, args ...any) error
