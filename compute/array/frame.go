package array

import (
	"iter"
	"slices"

	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A frame is the views that a kernel walks through together. They have one shape, and the outputs come first.
// A view's number in the frame is its port. Its methods change the axes of all alike.
type frame struct {
	views   []view
	outputs int
	apart   bool // no input may have an output's port, as the kernel does not write where it has just read
}

func frameOf(outputs ...view) *frame { return &frame{views: outputs, outputs: len(outputs)} }

func (f frame) shape() []int { return f.views[0].shape }

// input adds a view that broadcasts to the frame's shape, and returns its port. One that is an output's own
// elements has that port. Any other that a kernel might overwrite before it has read it is copied first.
func (f *frame) input(j *job.Job, name string, v view) int {
	spread, ok := v.broadcast(f.shape())
	j.Require(ok, "%s has the shape %v, which does not broadcast to %v", name, tuple(v.shape), tuple(f.shape()))
	if port := slices.IndexFunc(f.views, func(other view) bool { return same(other, spread) }); port >= choose(f.apart, f.outputs, 0) {
		return port
	}
	if f.writes(spread) {
		spread, _ = copied(j, v).broadcast(f.shape())
	}
	f.views = append(f.views, spread)
	return len(f.views) - 1
}

// writes reports whether an output may overlap a view.
func (f frame) writes(v view) bool {
	return slices.ContainsFunc(f.views[:f.outputs], func(output view) bool { return overlap(output, v) })
}

func (f frame) each(change func(view) view) frame {
	f.views = slices.Clone(f.views)
	for port, v := range f.views {
		f.views[port] = change(v)
	}
	return f
}

func (f frame) permute(order []int) frame {
	return f.each(func(v view) view { return v.permute(order) })
}

// cut keeps the elements from one index up to another along an axis.
func (f frame) cut(axis, from, to int) frame {
	return f.each(func(v view) view { return v.cut(axis, from, to-from, 1) })
}

// sorted orders the axes from one up to another so that a port's memory is walked in sequence.
func (f frame) sorted(port, from, to int) frame {
	order := upTo(len(f.shape()))
	copy(order[from:], f.views[port].byStride(from, to))
	return f.permute(order)
}

// merged joins those axes from one up to another that have a single stride in every view, and drops those of length 1.
// The elements keep their order. It returns where the range now ends.
func (f frame) merged(from, to int) (_ frame, end int) {
	if product(f.shape()[from:to]) == 0 {
		return f.each(func(v view) view { return v.splice(from, to, []int{0}, []int{0}) }), from + 1
	}
	for axis := to - 1; axis >= from; axis-- {
		switch length := f.shape()[axis]; {
		case length == 1:
			f, to = f.each(func(v view) view { return v.at(axis, 0) }), to-1
		case axis+1 < to && !slices.ContainsFunc(f.views, func(v view) bool { return v.strides[axis] != v.strides[axis+1]*v.shape[axis+1] }):
			f, to = f.each(func(v view) view {
				return v.splice(axis, axis+2, []int{length * v.shape[axis+1]}, v.strides[axis+1:axis+2])
			}), to-1
		}
	}
	return f, to
}

// lead returns the port of the view with the most bytes, whose layout a kernel should follow. Of equals it is an input.
func (f frame) lead() (lead int) {
	most := 0
	for port, v := range f.views {
		if f.apart && port < f.outputs {
			continue
		}
		size := v.kind.size()
		for axis, length := range v.shape {
			size *= choose(v.strides[axis] == 0, 1, length)
		}
		if v.bytes != nil && size >= most {
			lead, most = port, size
		}
	}
	return lead
}

// room is how many bytes a piece of a view may reach over. A binding starts at a multiple of 256 bytes, where it can.
func room(j *job.Job) int { return 4*j.Most - 256 }

// tooLong returns a view that reaches over more than room bytes along the axes from this one on, if there is any.
func (f frame) tooLong(from, room int) (_ view, found bool) {
	for _, v := range f.views {
		reach := 1
		for axis := from; axis < v.rank(); axis++ {
			reach += v.reach(axis)
		}
		if v.bytes != nil && v.len() > 0 && reach*v.kind.size() > room {
			return v, true
		}
	}
	return view{}, false
}

// pieces halves the axes from one up to another until no view is tooLong from there on. It cuts where that helps most,
// or if the pieces must be inOrder, so that they follow each other in row-major order. The axes after to must fit as they are.
func (f frame) pieces(from, to, room int, inOrder bool) iter.Seq[frame] {
	var halve func(f frame, yield func(frame) bool) bool
	halve = func(f frame, yield func(frame) bool) bool {
		v, found := f.tooLong(from, room)
		axis := -1
		for next := from; found && next < to; next++ {
			if v.shape[next] > 1 && (axis < 0 || !inOrder && v.reach(next) > v.reach(axis)) {
				axis = next
			}
		}
		if axis < 0 {
			return yield(f)
		}
		half := v.shape[axis] / 2
		if half >= 64 { // keeps wide loads aligned
			half &^= 63
		}
		return halve(f.cut(axis, 0, half), yield) && halve(f.cut(axis, half, v.shape[axis]), yield)
	}
	return func(yield func(frame) bool) { halve(f, yield) }
}
