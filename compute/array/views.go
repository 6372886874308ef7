package array

import (
	"fmt"
	"slices"
)

// derived returns the view that change makes of a, or one that carries its error.
func (a *Array[T]) derived(name string, change func(v view) (view, error)) *Array[T] {
	v := a.erased()
	if v.err != nil {
		return &Array[T]{view: v}
	}
	next, err := change(v)
	if err == nil {
		_, err = count(next.shape)
	}
	if err != nil {
		next = view{bytes: v.bytes, kind: v.kind, err: within(name, err)}
	}
	return &Array[T]{view: next}
}

// along is derived for a change to one axis, whose length is n.
func (a *Array[T]) along(name string, axis int, change func(v view, axis, n int) (view, error)) *Array[T] {
	return a.derived(name, func(v view) (view, error) {
		axis, err := axisIn(v.shape, axis)
		if err != nil {
			return v, err
		}
		return change(v, axis, v.shape[axis])
	})
}

// Reshape returns the same elements, in row-major order, with another shape. One length may be -1, for whatever is left.
// It never copies, so it cannot join axes that are not adjacent in memory, such as those of a transpose.
func (a *Array[T]) Reshape(shape ...int) *Array[T] {
	return a.derived("Reshape", func(v view) (view, error) {
		shape, err := fitted(v.len(), shape, fmt.Sprint("an array of shape ", tuple(v.shape)))
		if err != nil {
			return v, err
		}
		next, ok := v.reshape(shape)
		return next, unless(ok, "a view of shape %v with strides %v cannot have the shape %v without moving; Copy it to a new array first",
			tuple(v.shape), tuple(v.strides), tuple(shape))
	})
}

// T swaps the last two axes, which transposes each matrix of a batch. It leaves an array of fewer as it is.
func (a *Array[T]) T() *Array[T] {
	return a.derived("T", func(v view) (view, error) {
		order := upTo(v.rank())
		slices.Reverse(order[max(v.rank()-2, 0):])
		return v.permute(order), nil
	})
}

// Transpose returns a view whose axis i is axis order[i] of a. With no order it reverses the axes.
func (a *Array[T]) Transpose(order ...int) *Array[T] {
	return a.derived("Transpose", func(v view) (view, error) {
		if len(order) == 0 {
			order = upTo(v.rank())
			slices.Reverse(order)
		}
		axes, err := axesIn(v.shape, order)
		if err != nil {
			return v, err
		}
		return v.permute(axes), unless(len(axes) == v.rank(), "the order %v does not name every axis of the shape %v", tuple(order), tuple(v.shape))
	})
}

// Slice keeps the elements from index from up to index to along an axis. As in Go, they must exist.
func (a *Array[T]) Slice(axis, from, to int) *Array[T] {
	return a.along("Slice", axis, func(v view, axis, n int) (view, error) {
		return v.cut(axis, from, to-from, 1), unless(0 <= from && from <= to && to <= n,
			"%d to %d does not lie within axis %d of the shape %v", from, to, axis, tuple(v.shape))
	})
}

// Step keeps the first element along an axis, and one every step after it. A negative step goes back
// from the last, so -1 reverses the axis. NumPy's x[2:9:3] is x.Slice(0, 2, 9).Step(0, 3).
func (a *Array[T]) Step(axis, step int) *Array[T] {
	return a.along("Step", axis, func(v view, axis, n int) (view, error) {
		if step == 0 {
			return v, invalid("the step is 0; to repeat an element, use Broadcast")
		}
		return v.cut(axis, choose(step < 0, n-1, 0), min(abs((n-1)/step)+1, n), step), nil
	})
}

// At keeps one index along an axis, and drops the axis: x.At(1, 3) is column 3 of a matrix. A negative index counts from the last.
func (a *Array[T]) At(axis, index int) *Array[T] {
	return a.along("At", axis, func(v view, axis, n int) (view, error) {
		return v.at(axis, choose(index < 0, index+n, index)), unless(-n <= index && index < n,
			"axis %d of the shape %v has no index %d", axis, tuple(v.shape), index)
	})
}

// Expand adds an axis of length 1, which has this number in the result: x.Expand(-1) makes a vector a column.
func (a *Array[T]) Expand(axis int) *Array[T] {
	return a.derived("Expand", func(v view) (view, error) {
		at, err := axisIn(make([]int, v.rank()+1), axis)
		return v.repeat(at, 1), unless(err == nil, "the shape %v with one more axis has no axis %d", tuple(v.shape), axis)
	})
}

// Broadcast repeats the elements to fill a shape, as NumPy does: the last axes are matched, and each of a's
// has that length or 1. Operations broadcast their inputs themselves. The result cannot be a destination.
func (a *Array[T]) Broadcast(shape ...int) *Array[T] {
	return a.derived("Broadcast", func(v view) (view, error) {
		next, ok := v.broadcast(shape)
		return next, unless(ok, "the shape %v does not broadcast to %v", tuple(v.shape), tuple(shape))
	})
}

// Windows replaces an axis by the windows that fit along it, one every step, and adds a last axis with the size elements
// of each. It cuts a signal into frames. If the windows overlap, the result cannot be a destination.
func (a *Array[T]) Windows(axis, size, step int) *Array[T] {
	return a.along("Windows", axis, func(v view, axis, n int) (view, error) {
		if size < 1 || step < 1 {
			return v, invalid("the size is %d and the step %d; both must be at least 1", size, step)
		}
		starts := v.cut(axis, 0, choose(size > n, 0, (n-size)/step+1), step)
		return starts.splice(v.rank(), v.rank(), []int{size}, []int{v.strides[axis]}), nil
	})
}

// Real returns a view of the real parts.
func Real(z *Array[complex64]) *Array[float32] { return &Array[float32]{view: z.erased().part(0)} }

// Imag returns a view of the imaginary parts.
func Imag(z *Array[complex64]) *Array[float32] { return &Array[float32]{view: z.erased().part(1)} }

// part returns one component of each element.
func (v view) part(lane int) view {
	v.offset, v.strides = v.offset*v.kind.lanes+lane, slices.Clone(v.strides)
	for axis := range v.strides {
		v.strides[axis] *= v.kind.lanes
	}
	return v.as(v.kind.times(1))
}
