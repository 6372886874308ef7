package array

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
)

// A view is an Array without its type. Its methods take arguments that have been checked, and never change it.
type view struct {
	bytes *compute.Buffer[byte] // nil if each element is its own position, as in an expression's i
	kind  kind
	// The element at some coordinates is number offset + Σ coordinate × stride.
	offset         int
	shape, strides []int
	err            error
}

// dense returns a view in row-major order.
func dense(bytes *compute.Buffer[byte], k kind, shape []int) view {
	v := view{bytes: bytes, kind: k, shape: slices.Clone(shape), strides: make([]int, len(shape))}
	step := 1
	for axis, length := range slices.Backward(shape) {
		v.strides[axis], step = step, step*max(length, 1)
	}
	return v
}

// positions returns a view of no memory, whose elements count up from 0 in row-major order.
func positions(shape []int) view { return dense(nil, kindInt, shape) }

func (v view) len() int  { return product(v.shape) }
func (v view) rank() int { return len(v.shape) }

// as returns the same memory as another kind of the same size.
func (v view) as(k kind) view {
	v.kind = k
	return v
}

// splice replaces the axes from one up to another by some with these lengths and strides.
func (v view) splice(from, to int, shape, strides []int) view {
	v.shape, v.strides = slices.Concat(v.shape[:from], shape, v.shape[to:]), slices.Concat(v.strides[:from], strides, v.strides[to:])
	return v
}

// cut keeps count elements along an axis: the first, and then one every step.
func (v view) cut(axis, first, count, step int) view {
	if count > 0 {
		v.offset += first * v.strides[axis]
	}
	return v.splice(axis, axis+1, []int{count}, []int{v.strides[axis] * choose(count > 1, step, 1)})
}

// at drops an axis.
func (v view) at(axis, index int) view {
	return v.cut(axis, index, 1, 1).splice(axis, axis+1, nil, nil)
}

// repeat inserts an axis along which the elements repeat.
func (v view) repeat(axis, length int) view { return v.splice(axis, axis, []int{length}, []int{0}) }

func (v view) permute(order []int) view {
	v.shape, v.strides = picked(v.shape, order), picked(v.strides, order)
	return v
}

// broadcast repeats elements by NumPy's rule.
func (v view) broadcast(shape []int) (_ view, ok bool) {
	if common, ok := broadcastShapes(v.shape, shape); !ok || !slices.Equal(common, shape) {
		return v, false
	}
	strides := make([]int, len(shape))
	for axis, length := range v.shape {
		strides[len(shape)-v.rank()+axis] = choose(length == 1, 0, v.strides[axis])
	}
	return v.splice(0, v.rank(), shape, strides), true
}

// reshape returns the elements in another shape of the same count, if strides can say that.
func (v view) reshape(shape []int) (_ view, ok bool) {
	next := dense(v.bytes, v.kind, shape)
	if next.offset = v.offset; v.len() <= 1 {
		return next, true
	}
	// Each new axis must divide one of the longest runs that have a single stride.
	runs, _ := frame{views: []view{v}}.merged(0, v.rank())
	run, taken := runs.views[0].rank()-1, 1
	lengths, strides := runs.views[0].shape, runs.views[0].strides
	for axis, length := range slices.Backward(shape) {
		if taken == lengths[run] && run > 0 {
			run, taken = run-1, 1
		}
		if next.strides[axis], taken = strides[run]*taken, taken*length; lengths[run]%taken != 0 {
			return v, false
		}
	}
	return next, true
}

// contiguous reports whether the elements follow each other in row-major order.
func (v view) contiguous() bool {
	step := 1
	for axis, length := range slices.Backward(v.shape) {
		if length > 1 && v.strides[axis] != step {
			return v.len() == 0
		}
		step *= length
	}
	return true
}

// reach is how many elements lie between the two ends of an axis.
func (v view) reach(axis int) int { return max(v.shape[axis]-1, 0) * abs(v.strides[axis]) }

// extent returns the range of elements that the view lies within.
func (v view) extent() (low, high int) {
	if v.len() == 0 {
		return 0, 0
	}
	low, high = v.offset, v.offset+1
	for axis, stride := range v.strides {
		if stride < 0 {
			low -= v.reach(axis)
		} else {
			high += v.reach(axis)
		}
	}
	return low, high
}

// memory returns the bytes of a range of elements. It is nil once the device is closed.
func (v view) memory(low, high int) *compute.Buffer[byte] {
	bytes, _ := v.bytes.View(low*v.kind.size(), high*v.kind.size())
	return bytes
}

// start is the byte of the whole buffer at which the first element lies.
func (v view) start() int { return int(v.bytes.ByteOffset()) + v.offset*v.kind.size() }

// byStride returns the axes from one up to another, those with the longest steps in memory first.
func (v view) byStride(from, to int) []int {
	axes := upTo(to)[from:]
	slices.SortStableFunc(axes, func(a, b int) int { return cmp.Compare(v.step(b), v.step(a)) })
	return axes
}

// step is the size of an axis's stride, or more than any if it moves nowhere.
func (v view) step(axis int) int { return choose(v.reach(axis) == 0, 1<<31-1, abs(v.strides[axis])) }

// distinct reports whether no element can be reached twice: each axis steps over all that the finer ones reach.
func (v view) distinct() bool {
	reached := 0
	for _, axis := range slices.Backward(v.byStride(0, v.rank())) {
		if v.shape[axis] > 1 && abs(v.strides[axis]) <= reached {
			return v.len() == 0
		}
		reached += v.reach(axis)
	}
	return true
}

// parallel reports whether two views differ at most in where they start.
func parallel(a, b view) bool {
	if a.kind != b.kind || !slices.Equal(a.shape, b.shape) {
		return false
	}
	for axis, length := range a.shape {
		if length > 1 && a.strides[axis] != b.strides[axis] {
			return false
		}
	}
	return true
}

// same reports whether two views have the same element at all coordinates.
func same(a, b view) bool {
	return parallel(a, b) && compute.Overlaps(a.bytes, b.bytes) && a.start() == b.start()
}

// overlap reports whether two views may have an element in common. It knows that two columns of a matrix have none.
func overlap(a, b view) bool {
	if !compute.Overlaps(a.bytes, b.bytes) || !compute.Overlaps(a.memory(a.extent()), b.memory(b.extent())) {
		return false
	}
	apart := b.start() - a.start()
	return !parallel(a, b) || apart%a.kind.size() != 0 || !a.splice(0, 0, []int{2}, []int{apart / a.kind.size()}).distinct()
}
