package gonum

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

// transposes takes a matrix to the device, and its transpose back.
func transposes[T array.Float | array.Integer](t *testing.T, dev *compute.Device, m mat.Matrix, want []T) {
	t.Helper()
	a, err := Upload[T](t.Context(), dev, m)
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	if got, err := a.Download(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if back, err := Dense(t.Context(), a.T()); err != nil || !mat.Equal(back, m.T()) {
		t.Errorf("the transpose of %v is %v, %v", m, back, err)
	}
}

func TestMatricesOfAnyLayout(t *testing.T) {
	dev := computetest.Open(t)
	m := mat.NewDense(2, 3, []float64{1, 2, 0.1, 4, -5, 6})
	transposes(t, dev, m, []float64{1, 2, 0.1, 4, -5, 6})
	transposes(t, dev, m.Slice(0, 2, 0, 2).T(), []float32{1, 4, 2, -5})
	transposes(t, dev, m.ColView(1), []compute.Half{0x4000, 0xc500})
	transposes(t, dev, mat.NewDiagDense(2, []float64{7, -8}), []int8{7, 0, 0, -8})
	transposes[float32](t, dev, &mat.Dense{}, nil)
}

func TestOtherShapes(t *testing.T) {
	a, err := array.Upload(computetest.Open(t), []int32{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	if column, err := Dense(t.Context(), a); err != nil || !mat.Equal(column, mat.NewVecDense(2, []float64{1, 2})) {
		t.Errorf("a vector gives %v, %v", column, err)
	}
	for _, view := range []*array.Array[int32]{a.Reshape(1, 1, 2), a.At(0, 0), a.At(3, 0), nil} {
		if _, err := Dense(t.Context(), view); !errors.Is(err, compute.ErrInvalid) {
			t.Errorf("the shape %v gives %v", view.Shape(), err)
		}
	}
}
