package datafile

import (
	"io"
	"math"
	"unsafe"

	"github.com/tandem-gpu/tandem/internal/raw"
)

// ReadNPY reads a .npy file as one number of type T for each of its own, in row-major order. Unlike Read it
// gives exactly the file's shape, which may have no axes or no elements. A real number becomes a complex one
// with no imaginary part, and a complex one is an error unless T is complex.
func ReadNPY[T any](r io.Reader) (values []T, shape []int, err error) {
	e, err := numberFor[T]()
	if err != nil {
		return nil, nil, err
	}
	d := &decoder{Element: e, format: NPY, in: &meter{Reader: r, size: sizeOf(r)}, itemwise: true}
	if err = d.decode(); d.in.err != nil {
		err = d.in.err
	}
	if err != nil {
		return nil, nil, err
	}
	return sliceOf[T](d.out), d.axes, nil
}

// WriteNPY writes numbers as a .npy file of exactly this shape.
func WriteNPY[T any](w io.Writer, values []T, shape []int) error {
	e, err := numberFor[T]()
	if err != nil {
		return err
	}
	if n, ok := product(shape, math.MaxInt); !ok || n != len(values) {
		return errorf("%d values cannot have the shape %s", len(values), tuple(shape))
	}
	if _, err = w.Write(e.npyStart(shape)); err == nil {
		_, err = w.Write(raw.Bytes(values))
	}
	return err
}

func numberFor[T any]() (*Element, error) {
	e, err := ElementFor[T]()
	if err == nil && !e.root.complex && (e.root.item != nil || e.isStruct()) {
		return nil, errorf("a %s is not one number; use Load or Save", e.typeName)
	}
	return e, err
}

func sliceOf[T any](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(*new(T))))
}
