// Package gonum copies between arrays and gonum's matrices. It is a package of its own, so that other programs do not depend on gonum.
package gonum

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
)

// Upload makes an array with two axes from any matrix or vector, whose elements convert as in array.Copy.
func Upload[T array.Element](ctx context.Context, dev *compute.Device, m mat.Matrix) (*array.Array[T], error) {
	rows, cols := m.Dims()
	a, err := array.New[T](dev, rows, cols)
	if err == nil && a.Len() > 0 { // gonum panics on an empty matrix
		err = fill(ctx, a, mat.DenseCopyOf(m).RawMatrix().Data)
	}
	if err != nil {
		_ = a.Close() // the first error says more
		return nil, err
	}
	return a, nil
}

func fill[T array.Element](ctx context.Context, a *array.Array[T], values []float64) error {
	if doubles, ok := any(a).(*array.Array[float64]); ok {
		return doubles.Write(ctx, values)
	}
	doubles, err := array.Upload(a.Device(), values, a.Shape()...)
	if err != nil {
		return err
	}
	defer doubles.Close()
	return array.Copy(ctx, a, doubles)
}

// Dense waits for the elements of any view with two axes, or with one, which becomes a column.
// An array with no elements gives gonum's empty matrix.
func Dense[T array.Float | array.Integer](ctx context.Context, a *array.Array[T]) (*mat.Dense, error) {
	if len(a.Shape()) == 1 {
		a = a.Expand(1)
	}
	shape := a.Shape()
	if a.Err() == nil && len(shape) != 2 {
		return nil, &compute.Error{Kind: compute.ErrInvalid, Cause: fmt.Errorf("gonum.Dense: the array has the shape %v, and a matrix has two axes; Reshape it", shape)}
	}
	elements, err := a.Download(ctx)
	if err != nil {
		return nil, err
	}
	if len(elements) == 0 {
		return &mat.Dense{}, nil
	}
	values := make([]float64, len(elements))
	halves, areHalves := any(elements).([]compute.Half)
	for i, x := range elements {
		if values[i] = float64(x); areHalves {
			values[i] = float64(halves[i].Float32())
		}
	}
	return mat.NewDense(shape[0], shape[1], values), nil
}
