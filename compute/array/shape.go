package array

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// mostAxes is how many an array may have.
const mostAxes = 32

// A tuple prints as NumPy prints a shape.
type tuple []int

func (t tuple) String() string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(t)), "[]"), " ", ", ") + choose(len(t) == 1, ",)", ")")
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

// count checks a caller's shape, and returns its number of elements.
func count(shape []int) (int, error) {
	if len(shape) > mostAxes {
		return 0, failure(compute.ErrLimit, "the shape has %d axes, and the most is %d", len(shape), mostAxes)
	}
	size := 1.0 // without the zeros, so that no stride overflows either
	for _, length := range shape {
		if length < 0 {
			return 0, invalid("the shape %v has a negative length", tuple(shape))
		}
		size *= float64(max(length, 1))
	}
	if size > float64(job.MostElements) {
		return 0, failure(compute.ErrLimit, "the shape %v is past the limit of %d elements", tuple(shape), job.MostElements)
	}
	return product(shape), nil
}

// shapeFor is fitted, with one axis for no shape.
func shapeFor(n int, shape []int) ([]int, error) {
	return fitted(n, choose(len(shape) == 0, []int{n}, shape), fmt.Sprint(n, " elements"))
}

// fitted returns a shape of n elements, in which a -1 has become what is left.
func fitted(n int, shape []int, what string) ([]int, error) {
	full, open := slices.Clone(shape), slices.Index(shape, -1)
	if open >= 0 {
		if full[open] = 1; slices.Contains(full, -1) {
			return nil, invalid("the shape %v has more than one -1", tuple(shape))
		}
	}
	rest, err := count(full)
	if open >= 0 && rest > 0 {
		full[open] = n / rest
		rest, err = count(full)
	} else if open >= 0 && err == nil {
		err = invalid("the -1 in the shape %v could be any length; give it", tuple(shape))
	}
	if err == nil && rest != n {
		err = invalid("%s cannot have the shape %v", what, tuple(shape))
	}
	return full, err
}

// broadcastShapes returns the shape that two broadcast to, by NumPy's rule.
func broadcastShapes(a, b []int) (shape []int, ok bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	shape = slices.Clone(a)
	for i, length := range b {
		if at := &shape[len(a)-len(b)+i]; *at == 1 {
			*at = length
		} else if length != 1 && length != *at {
			return nil, false
		}
	}
	return shape, true
}

// axisIn returns an axis of a shape as a number from 0.
func axisIn(shape []int, axis int) (int, error) {
	if axis < -len(shape) || axis >= len(shape) {
		return 0, invalid("the shape %v has no axis %d", tuple(shape), axis)
	}
	return choose(axis < 0, axis+len(shape), axis), nil
}

// axesIn is axisIn for several, which must differ.
func axesIn(shape, axes []int) ([]int, error) {
	found := make([]int, 0, len(axes))
	for _, axis := range axes {
		at, err := axisIn(shape, axis)
		if err != nil {
			return nil, err
		}
		if slices.Contains(found, at) {
			return nil, invalid("the axes %v name axis %d of the shape %v twice", tuple(axes), at, tuple(shape))
		}
		found = append(found, at)
	}
	return found, nil
}

// upTo returns the numbers from 0 up to n.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// axesLast returns the order that puts some of a shape's axes after the others.
func axesLast(shape, axes []int) []int {
	return append(slices.DeleteFunc(upTo(len(shape)), func(axis int) bool { return slices.Contains(axes, axis) }), axes...)
}

func picked(from, places []int) []int {
	items := make([]int, len(places))
	for i, place := range places {
		items[i] = from[place]
	}
	return items
}
