package binding

import (
	"context"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// A Presenter is a Device that can draw on the system's windows, as driver.Presenter describes.
type Presenter interface {
	NewSurface(driver.NativeWindow) (Surface, error)
}

// Surface is driver.Surface with a buffer's id.
type Surface interface {
	BGRA() bool
	Present(ctx context.Context, pixels ID, width, height, rowPitch int) error
	Release()
}
