// Package npy reads and writes arrays as NumPy's .npy files, with their shapes.
package npy

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/atomicfile"
)

// Load makes an array on a device from a file, whose numbers may have another type, byte order or order of axes.
// Floats are rounded to T. A value that T cannot hold is an error, as is a complex one unless T is complex.
func Load[T array.Element](dev *compute.Device, path string) (*array.Array[T], error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a, err := Read[T](dev, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// Read is Load from a reader.
func Read[T array.Element](dev *compute.Device, r io.Reader) (*array.Array[T], error) {
	values, shape, err := datafile.ReadNPY[T](r)
	if err != nil {
		return nil, err
	}
	a, err := array.New[T](dev, shape...)
	if err == nil {
		err = a.Write(context.Background(), values)
	}
	if err != nil {
		_ = a.Close() // the first error says more
		return nil, err
	}
	return a, nil
}

// Save waits for any view's elements, and writes them to a file, which appears whole or not at all.
func Save[T array.Element](ctx context.Context, path string, a *array.Array[T]) error {
	return atomicfile.Write(path, func(file io.Writer) error { return Write(ctx, file, a) })
}

// Write is Save to a writer.
func Write[T array.Element](ctx context.Context, w io.Writer, a *array.Array[T]) error {
	values, err := a.Download(ctx)
	if err != nil {
		return err
	}
	return datafile.WriteNPY(w, values, a.Shape())
}
