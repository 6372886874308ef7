package array

import (
	"context"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A Side says where SearchSorted puts an element among its equals.
type Side uint8

// Left is before them, and Right after.
const (
	Left Side = iota
	Right
)

// SearchSorted sets each element of dst to the index at which that of x would go into sorted, which has one axis and is
// in Sort's ascending order. dst has x's shape. If sorted is out of order, a result is still from 0 to its length.
func SearchSorted[I Index, T Float | Integer](ctx context.Context, dst *Array[I], sorted, x *Array[T], side Side) error {
	j := begin(ctx, "SearchSorted", named{"dst", dst}, named{"sorted", sorted}, named{"x", x})
	if j.Recall(side) {
		return j.End()
	}
	requireOneAxis(j, "sorted", sorted.erased())
	requireShape(j, "dst", writable(j, "dst", dst.erased()), "x", x.erased())
	j.Require(side <= Right, "%d is not a Side; use Left or Right", side)
	if j.Err == nil && x.Len() > 0 {
		copyTo(j, dst.erased(), searched(j, sorted.erased(), keysOf(j, x.erased(), algo.Ascending), side))
	}
	return j.End()
}

// searched returns uints in scratch. The needles are contiguous keys.
func searched(j *job.Job, sorted, needles view, side Side) view {
	found, adds := scratch(j, kindUint, needles.shape), false
	if j.Err != nil || sorted.len() == 0 {
		job.Fill(j, flat[uint32](j, found), 0)
		return found
	}
	macros := job.Macros{"K": needles.kind.glsl(), "KEY(x)": sorted.kind.keyOf("x"), "RIGHT": side == Right}
	counts, needles := reshaped(j, found, found.len()), reshaped(j, needles, found.len())
	for piece := range (frame{views: []view{sorted.as(sorted.kind.bits())}}).pieces(0, 1, room(j)/256*256, true) {
		args := compute.Args{"n": piece.shape()[0], "adds": adds}
		header := piece.views[0].table(j, "sorted", args)
		for from, to := range j.Ranges(counts.len(), room(j)/needles.kind.size()) {
			args["needles"], args["found"] = flat[byte](j, needles.span(from, to)), flat[byte](j, counts.span(from, to))
			j.Launch(job.Kernel{File: "search.comp", Header: header, Macros: macros}, compute.Count(to-from, 1, 1), args)
		}
		adds = true
	}
	return found
}
