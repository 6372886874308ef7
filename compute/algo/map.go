package algo

import (
	"context"
	"fmt"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Map sets each element of dst to the value of a GLSL expression, in one kernel.
//
// In the expression, the name of a buffer in args stands for its element at the same
// index, and i is that index as a uint, unless args has the name. Buffers hold a Number
// and are as long as dst, which may be one of them. Any other argument is a Go float,
// int, uint or bool, and has the GLSL type of that name; changing its value compiles
// nothing. The value converts to T as in a GLSL assignment.
func Map[T Number](ctx context.Context, dst *compute.Buffer[T], expr string, args compute.Args) error {
	j := begin(ctx, "Map", named{"dst", dst})
	if !j.RecallWith(&args, expr) {
		mapTo(j, dst, expr, args)
	}
	return j.End()
}

func mapTo[T Number](j *job.Job, dst *compute.Buffer[T], expr string, args compute.Args) {
	scalar := glslType[T]()
	f := formulaOf(j, scalar, expr, args, named{"dst", dst})
	for i := range f.operands {
		if o := &f.operands[i]; o.buffer != nil && inPlace(j, job.Words(j, dst), o.name, o.buffer) {
			delete(f.args, o.source)
			o.source = "dst"
		}
	}
	for from, to := range j.Pieces(dst.Len()) {
		f.aim(from, to)
		f.args["dst"] = job.View(j, dst, from, to)
		launchEach(j, to-from, !j.Processor, func(wide bool) job.Kernel {
			block := fmt.Sprintf("buffer Dst { %s dst[]; };\n", choose(wide, vectorOf(scalar), scalar))
			return job.Kernel{File: "map.comp", User: f.user, Scalars: f.scalars, Header: block + f.header(scalar, wide)}
		}, f.args)
	}
}

// Iota sets each element of dst to its index. For another progression, use Map.
func Iota[T Number](ctx context.Context, dst *compute.Buffer[T]) error {
	j := begin(ctx, "Iota", named{"dst", dst})
	if !j.Recall() {
		mapTo(j, dst, glslType[T]()+"(i)", nil)
	}
	return j.End()
}

// Random fills dst with pseudo-random numbers: integers over their whole range, and
// floats that are multiples of 2⁻²⁴ from 0 up to, but not including, 1. An element depends
// on the seed and its index alone, so every device gives the same bits. Any two seeds
// give unrelated numbers. They are not fit for cryptography.
//
// Element i is made of word i%4 of Philox4x32-10, with the seed as key and i/4 as counter.
func Random[T Number](ctx context.Context, dst *compute.Buffer[T], seed uint64) error {
	j := begin(ctx, "Random", named{"dst", dst})
	halves := compute.Args{"low": uint32(seed), "high": uint32(seed >> 32)}
	if j.RecallWith(&halves) {
		return j.End()
	}
	for from, to := range j.Pieces(dst.Len()) {
		launchEach(j, to-from, true, func(wide bool) job.Kernel {
			return job.Kernel{File: "random.comp", Macros: job.Macros{"WIDE": wide, keyMacro[T](): true}}
		}, compute.Args{"dst": job.Words(j, job.View(j, dst, from, to)), "firstQuad": from / 4, "seedLow": halves["low"], "seedHigh": halves["high"]})
	}
	return j.End()
}
