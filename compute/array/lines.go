package array

import (
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// This file has what the scans, the sorts and the operations by key share: checks, and ways to see an array as lines.

func requireShape(j *job.Job, name string, v view, otherName string, other view) {
	j.Require(slices.Equal(v.shape, other.shape), "%s has the shape %v, and %s has %v", name, tuple(v.shape), otherName, tuple(other.shape))
}

func requireOneAxis(j *job.Job, name string, v view) {
	j.Require(v.rank() == 1, "%s has the shape %v; it must have one axis", name, tuple(v.shape))
}

// requireIndices checks that a view is a list of integers.
func requireIndices(j *job.Job, name string, v view) {
	requireOneAxis(j, name, v)
	j.Require(v.kind.scalar.IsInteger(), "%s must be an array of integers", name)
}

// lineOrder returns the order that puts a caller's axis last.
func lineOrder(j *job.Job, shape []int, axis int) []int {
	axis, err := axisIn(shape, axis)
	j.Note(err)
	return axesLast(shape, []int{axis})
}

// reshaped is reshape, of a copy if it must be.
func reshaped(j *job.Job, v view, shape ...int) view {
	next, ok := v.reshape(shape)
	if !ok {
		next, _ = copied(j, v).reshape(shape)
	}
	return next
}

// asRecords returns a view with two axes: the first, and all the others.
func asRecords(j *job.Job, v view) view { return reshaped(j, v, v.shape[0], product(v.shape[1:])) }

// span keeps the elements from one index up to another along the first axis.
func (v view) span(from, to int) view { return v.cut(0, from, to-from, 1) }

// enumerated returns uints in scratch that count up from 0 in row-major order.
func enumerated(j *job.Job, shape ...int) view {
	numbers := scratch(j, kindUint, shape)
	mapTo(j, reshaped(j, numbers, numbers.len()), "i", nil)
	return numbers
}

// lookup returns an expression for the records of src that indices names, or zeros, and adds what it needs to args. src has one
// axis or two. With two, indices is a column, and the expression is for a shape with src's second axis. Nothing that it reads may be written.
func lookup(j *job.Job, args compute.Args, src, indices view) string {
	if _, found := (frame{views: []view{src}}).tooLong(0, room(j)/256*256); !found {
		args["table"], args["index"] = Indexed(&Array[byte]{view: src}), indices
		return choose(src.rank() == 1, "table(index)", "table(index, i1)")
	}
	shape := slices.Clone(indices.shape)
	if src.rank() == 2 {
		shape[1] = src.shape[1]
	}
	found := scratch(j, src.kind, shape)
	gather(j, found, src, indices)
	args["found"] = found
	return "found"
}

// gather sets dst to the bits of lookup's records. It reads indices once for each binding that src takes.
func gather(j *job.Job, dst, src, indices view) {
	dst, src = dst.as(dst.kind.bits()), src.as(src.kind.bits())
	width := product(src.shape[1:])
	for piece := range (frame{views: []view{src, positions(src.shape)}}).pieces(0, src.rank(), room(j)/256*256, false) {
		if j.Err != nil || dst.len() == 0 {
			return
		}
		part, args, low := dst, compute.Args{}, piece.views[1].offset/width
		if src.rank() == 2 {
			part = dst.cut(1, piece.views[1].offset%width, piece.shape()[1], 1)
		}
		expr := lookup(j, args, piece.views[0], indices)
		if low > 0 {
			maps.Copy(args, compute.Args{"low": low, "old": part})
			expr = "integerIndex(index) < low ? old : " + choose(src.rank() == 1, "table(integerIndex(index) - low)", "table(integerIndex(index) - low, i1)")
		}
		mapTo(j, part, expr, args)
	}
}
