package array

import (
	"context"
	"io"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// An Array is a view of a buffer as elements along any number of axes. With none it is one element.
// It is immutable, though its elements are not, so any goroutine may use it.
type Array[T Element] struct {
	view  view
	owned io.Closer // the buffer, if New or Upload made it
}

// Any is an *Array of any element.
type Any interface {
	Shape() []int
	Len() int
	Device() *compute.Device
	Err() error

	erased() view
}

// New makes an array of zeros, in row-major order.
func New[T Element](dev *compute.Device, shape ...int) (*Array[T], error) {
	n, err := count(shape)
	if err != nil {
		return nil, within("New", err)
	}
	return owning("New", shape, func() (*compute.Buffer[T], error) { return compute.Alloc[T](dev, n) })
}

// Upload makes an array that holds a copy of data, which is in row-major order.
// One length may be -1, for whatever is left. With no shape the array has one axis.
func Upload[T Element](dev *compute.Device, data []T, shape ...int) (*Array[T], error) {
	shape, err := shapeFor(len(data), shape)
	if err != nil {
		return nil, within("Upload", err)
	}
	return owning("Upload", shape, func() (*compute.Buffer[T], error) { return compute.Upload(dev, data) })
}

func owning[T Element](name string, shape []int, allocate func() (*compute.Buffer[T], error)) (*Array[T], error) {
	buffer, err := allocate()
	if err == nil {
		err = buffer.SetShape(shape...)
	}
	if err != nil {
		return nil, within(name, err)
	}
	return &Array[T]{viewOf(buffer, shape), buffer}, nil
}

// From returns a view of all of a buffer, with a shape as in Upload. The buffer stays the caller's to close.
// If it grows, the view keeps its elements.
func From[T Element](buffer *compute.Buffer[T], shape ...int) (*Array[T], error) {
	if buffer.Device() == nil {
		return nil, within("From", invalid("the buffer is nil; make it with compute.Alloc or compute.Upload"))
	}
	shaped := len(shape) > 0
	buffer, err := buffer.View(0, buffer.Len()) // another goroutine may grow it
	if err == nil {
		shape, err = shapeFor(buffer.Len(), shape)
	}
	if err == nil && shaped {
		err = buffer.SetShape(shape...)
	}
	if err != nil {
		return nil, within("From", err)
	}
	return &Array[T]{view: viewOf(buffer, shape)}, nil
}

func viewOf[T Element](buffer *compute.Buffer[T], shape []int) view {
	bytes, err := compute.Reinterpret[byte](buffer)
	v := dense(bytes, kindOf[T](), shape)
	v.err = err
	return v
}

func (a *Array[T]) erased() view {
	if a == nil || a.view.bytes == nil && a.view.err == nil {
		return view{kind: kindOf[T](), err: invalid("there is no array; make one with array.New, Upload or From")}
	}
	return a.view
}

// Err returns why a view could not be made, or nil.
func (a *Array[T]) Err() error { return a.erased().err }

// Shape returns the length of each axis.
func (a *Array[T]) Shape() []int { return slices.Clone(a.erased().shape) }

// Strides returns how many elements apart the neighbours along each axis lie.
func (a *Array[T]) Strides() []int { return slices.Clone(a.erased().strides) }

// Len returns the number of elements.
func (a *Array[T]) Len() int {
	if v := a.erased(); v.err == nil {
		return v.len()
	}
	return 0
}

// Device returns the device that holds the array.
func (a *Array[T]) Device() *compute.Device { return a.erased().bytes.Device() }

// Buffer returns the array's memory, for package algo or a kernel of one's own. The elements must
// follow each other in row-major order; Copy any other view to a new array first.
func (a *Array[T]) Buffer() (*compute.Buffer[T], error) {
	j := begin(context.Background(), "Buffer", named{"the array", a})
	v := a.erased()
	j.Require(v.contiguous(), "a view of shape %v with strides %v is not one run of memory; Copy it to a new array", tuple(v.shape), tuple(v.strides))
	buffer := flat[T](j, v)
	return buffer, j.End()
}

// Download returns the elements in row-major order, as all the work queued before this call leaves them.
func (a *Array[T]) Download(ctx context.Context) ([]T, error) {
	j := begin(ctx, "Download", named{"the array", a})
	data := download[T](j, a.erased())
	return data, j.End()
}

func download[T any](j *job.Job, v view) (data []T) {
	if buffer := flat[T](j, contiguous(j, v)); j.Err == nil {
		var err error
		data, err = buffer.Download(j.Ctx)
		j.Note(err)
	}
	return data
}

// Write queues a copy of data, which has all the elements in row-major order, into the array.
func (a *Array[T]) Write(ctx context.Context, data []T) error {
	j := begin(ctx, "Write", named{"the array", a})
	v := writable(j, "the array", a.erased())
	j.Require(len(data) == v.len(), "the data has %d elements, and the array's shape %v has %d", len(data), tuple(v.shape), v.len())
	throughContiguous(j, v, func(run view) {
		if buffer := flat[T](j, run); j.Err == nil {
			j.Note(buffer.Write(0, data))
		}
	})
	return j.End()
}

// Close frees an array from New or Upload, once queued work is done with it, and ends its views.
// Closing any other, or closing again, does nothing.
func (a *Array[T]) Close() error {
	if a == nil || a.owned == nil {
		return nil
	}
	return a.owned.Close()
}
