package array

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

func counting(n int) []int32 { return generate(n, func(i int) int32 { return int32(i) }) }

func downloaded[T Element](b bed, a *Array[T]) []T {
	b.Helper()
	data, err := a.Download(b.Context())
	b.ok(err)
	return data
}

func TestViews(t *testing.T) {
	b := onCPU(t)
	x := plain(b, counting(12), 3, 4)
	for name, c := range map[string]struct {
		view  *Array[int32]
		shape []int
		want  []int32
	}{
		"x.T":              {x.T(), []int{4, 3}, []int32{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}},
		"T of a batch":     {x.Reshape(2, 2, 3).T().At(0, 1), []int{3, 2}, []int32{6, 9, 7, 10, 8, 11}},
		"reversed axes":    {x.Reshape(2, 2, 3).Transpose().At(0, 1), []int{2, 2}, []int32{1, 7, 4, 10}},
		"x[:, 1::2]":       {x.Slice(1, 1, 4).Step(1, 2), []int{3, 2}, []int32{1, 3, 5, 7, 9, 11}},
		"x[::-2, -1]":      {x.Step(0, -2).At(-1, -1), []int{2}, []int32{11, 3}},
		"a huge step":      {x.Step(1, math.MinInt).At(1, 0), []int{3}, []int32{3, 7, 11}},
		"x[1, 2]":          {x.At(0, 1).At(0, 2), nil, []int32{6}},
		"x[3:]":            {x.Slice(0, 3, 3).Step(0, -1), []int{0, 4}, nil},
		"a column":         {x.At(0, 0).Slice(0, 1, 3).Expand(-1).Broadcast(2, 3), []int{2, 3}, []int32{1, 1, 1, 2, 2, 2}},
		"a split slice":    {x.Step(0, 2).Reshape(2, -1, 2).At(2, 1), []int{2, 2}, []int32{1, 3, 9, 11}},
		"joined steps":     {x.Step(1, 2).Reshape(-1), []int{6}, []int32{0, 2, 4, 6, 8, 10}},
		"windows":          {x.Reshape(-1).Windows(0, 4, 3), []int{3, 4}, []int32{0, 1, 2, 3, 3, 4, 5, 6, 6, 7, 8, 9}},
		"no window fits":   {x.Windows(0, 4, 1), []int{0, 4, 4}, nil},
		"one with no axis": {x.Slice(0, 1, 2).Slice(1, 1, 2).Reshape(), nil, []int32{5}},
	} {
		if equal(b, name, downloaded(b, c.view), c.want); !slices.Equal(c.view.Shape(), c.shape) {
			t.Errorf("%s has the shape %v, want %v", name, c.view.Shape(), c.shape)
		}
	}
	z := plain(b, []complex64{1 + 2i, 3 + 4i, 5 + 6i}, 3)
	equal(b, "Imag", downloaded(b, Imag(z.Step(0, -2))), []float32{6, 2})
	b.ok(Fill(t.Context(), Real(z.Slice(0, 1, 3)), 0))
	equal(b, "Real", z.read(b), []complex64{1 + 2i, 4i, 6i})
}

// A reshape must succeed exactly if some strides reach the same elements.
func TestReshapeNeverMovesAndRefusesOnlyIfItMust(t *testing.T) {
	b := onCPU(t)
	factors := func() []int {
		shape := slices.Repeat([]int{1}, 1+b.IntN(4))
		for _, factor := range []int{2, 2, 3, 2} {
			shape[b.IntN(len(shape))] *= factor
		}
		return shape
	}
	for range 500 {
		x, shape := strided(b, counting(24), factors()...), factors()
		strides, possible := make([]int, len(shape)), true
		for axis, length := range shape {
			strides[axis] = x.places[min(length-1, 1)*product(shape[axis+1:])] - x.places[0]
		}
		for i, at := range everywhere(shape) {
			place := x.places[0]
			for axis, c := range at {
				place += c * strides[axis]
			}
			possible = possible && place == x.places[i]
		}
		if y := x.Reshape(shape...); possible {
			equal(b, fmt.Sprint(x.shape, x.Strides(), " as ", shape), downloaded(b, y), x.data)
		} else {
			b.refused(y.Err(), compute.ErrInvalid, "Copy it")
		}
	}
}

func TestAViewThatCannotBeMadeCarriesTheReason(t *testing.T) {
	b := onCPU(t)
	x := plain(b, counting(12), 3, 4)
	for words, view := range map[string]*Array[int32]{
		"array.Reshape: an array of shape (3, 4) cannot have the shape (5, -1)": x.Reshape(5, -1),
		"more than one -1":                    x.Reshape(-1, -1),
		"negative length":                     x.Reshape(-3, -4),
		"could be any length":                 x.Slice(0, 0, 0).Reshape(0, -1),
		"(3, 4) has no axis 2":                x.Slice(2, 0, 1),
		"2 to 5 does not lie within axis 1":   x.Slice(1, 2, 5),
		"step is 0":                           x.Step(0, 0),
		"has no index -4":                     x.At(0, -4),
		"twice":                               x.Transpose(1, -1),
		"every axis":                          x.Transpose(1),
		"no axis 3":                           x.Expand(3),
		"(3, 4) does not broadcast to (4, 4)": x.Broadcast(4, 4),
		"at least 1":                          x.Windows(0, 2, 0),
		"there is no array":                   nil,
	} {
		_, err := view.T().Reshape(-1).Download(t.Context())
		for _, err := range []error{view.Err(), err, Copy(t.Context(), x.Array, view), Map(t.Context(), view, "1", nil), Sum(t.Context(), x.Array, view)} {
			b.refused(err, compute.ErrInvalid, words)
		}
	}
	b.refused(x.Broadcast(1<<30, 1<<40, 3, 4).Err(), compute.ErrLimit, "2147483648 elements")
	_, err := New[float32](b.dev, make([]int, 33)...)
	b.refused(err, compute.ErrLimit, "33 axes")
	_, err = Upload(b.dev, x.data, 5, 2)
	b.refused(err, compute.ErrInvalid, "12 elements", "(5, 2)")
	_, err = From[float32](nil)
	b.refused(err, compute.ErrInvalid, "nil")
	_, err = New[float32](nil, 3)
	b.refused(err, compute.ErrInvalid)
	_, err = x.T().Buffer()
	b.refused(err, compute.ErrInvalid, "(4, 3)", "Copy it")
	b.refused(x.Write(t.Context(), counting(11)), compute.ErrInvalid, "11 elements", "(3, 4)")
	equal(b, "x", x.read(b), x.data)
}

func TestAnArrayOwnsOnlyWhatItMade(t *testing.T) {
	b := onCPU(t)
	x, err := Upload(b.dev, counting(6), -1, 3)
	b.ok(err)
	row, err := x.At(0, 1).Buffer()
	b.ok(err)
	b.ok(row.Fill(9))
	b.ok(x.T().Close())
	equal(b, "x", downloaded(b, x), []int32{0, 1, 2, 9, 9, 9})
	b.ok(x.Close())
	_, err = x.T().Download(t.Context())
	b.refused(err, compute.ErrClosed)

	y := plain(b, counting(2), 2)
	whole, err := From(y.buffer)
	b.ok(err)
	b.ok(whole.Close())
	_, err = y.buffer.Append(counting(1000))
	b.ok(err)
	equal(b, "a view of a buffer that has grown", downloaded(b, whole), counting(2))
}

func TestCopyBetweenDevices(t *testing.T) {
	b, other := onCPU(t), onCPU(t)
	x, y := plain(other, counting(6), 2, 3), plain[float32](b, nil, 3, 2)
	b.ok(Copy(t.Context(), y.Array, x.T()))
	equal(b, "y", y.read(b), []float32{0, 3, 1, 4, 2, 5})
	b.refused(Map(t.Context(), y.Array, "x", compute.Args{"x": x.T()}), compute.ErrInvalid, "x is on another device")
}
