package array

import (
	"context"
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Map sets each element of dst to the value of a GLSL expression, in one kernel. The expression can name:
//
//   - Each array in args, which stands for its element. It may have any Element, and is broadcast to dst's shape, so
//     one with a single element is a scalar that is still on the device. A *compute.Buffer is an array with one axis.
//   - Each Go number or bool in args. Changing its value compiles nothing.
//   - Each Table in args, from Indexed.
//   - i, the element's row-major index, and i0, i1 and so on, its coordinates. They are ints.
//
// A Half is computed as a float, an integer of 8 or 16 bits as an int, and a complex64 with complex arithmetic.
// If any array is of float64, so are Go's float64 values and the literals. The value converts to T as in Copy.
func Map[T Element](ctx context.Context, dst *Array[T], expr string, args compute.Args) error {
	j := begin(ctx, "Map", named{"dst", dst})
	if !recall(j, &args, expr) {
		mapTo(j, writable(j, "dst", dst.erased()), expr, args)
	}
	return j.End()
}

// An Output is a destination of MapMany, and its expression.
type Output struct {
	Dst  Any
	Expr string
}

// MapMany is Map with several destinations, in one kernel. They have one shape, may differ in their elements,
// and do not overlap each other. Every expression sees the arguments as they were before the call.
func MapMany(ctx context.Context, outputs []Output, args compute.Args) error {
	if len(outputs) == 0 {
		return within("MapMany", invalid("there are no outputs"))
	}
	j := begin(ctx, "MapMany", named{"output 0", outputs[0].Dst})
	var views []view
	var results []result
	var exprs []string
	for number, o := range outputs {
		name, v := fmt.Sprint("output ", number), erase(o.Dst)
		adopt(j, name, v)
		for earlier, other := range views {
			j.Require(slices.Equal(v.shape, other.shape), "%s has the shape %v, and output %d has %v", name, tuple(v.shape), earlier, tuple(other.shape))
			j.Require(!overlap(v, other), "%s overlaps output %d", name, earlier)
		}
		views, results = append(views, writable(j, name, v)), append(results, result{o.Expr, v.kind})
		exprs = append(exprs, o.Expr)
	}
	if !recall(j, &args, exprs) {
		mapMany(j, views, results, args)
	}
	return j.End()
}

// Copy sets dst to src, which is broadcast to its shape and may be on another device. With the same element it copies the bits.
// Otherwise it converts: a float rounds to the nearest, an integer wraps round, and a float becomes an integer
// without its fraction, or the nearest that fits, or 0 if it is a NaN. A complex number converts to nothing else.
func Copy[T Element](ctx context.Context, dst *Array[T], src Any) error {
	j := begin(ctx, "Copy", named{"dst", dst})
	from := erase(src)
	if j.Err == nil && from.err == nil && from.bytes.Device() != j.Device {
		from = fetched(j, from)
	} else if adopt(j, "src", from); j.Recall() {
		return j.End()
	}
	copyTo(j, writable(j, "dst", dst.erased()), from)
	return j.End()
}

// fetched returns a copy in scratch of a view on another device.
func fetched(j *job.Job, v view) view {
	here, there := scratch(j, v.kind, v.shape), job.Begin(j.Ctx, folder, "Download", v.bytes.Device())
	if run := flat[byte](there, contiguous(there, v)); there.Err == nil && j.Err == nil {
		j.Note(here.bytes.CopyFrom(j.Ctx, run))
	}
	j.Note(there.End())
	return here
}

// Fill sets every element of dst to a value.
func Fill[T Element](ctx context.Context, dst *Array[T], value T) error {
	j := begin(ctx, "Fill", named{"dst", dst})
	v := writable(j, "dst", dst.erased())
	if v.contiguous() {
		job.Fill(j, flat[T](j, v), value)
	} else {
		one := scratch(j, v.kind, nil)
		job.Fill(j, flat[T](j, one), value)
		copyTo(j, v, one)
	}
	return j.End()
}

// copyTo is Copy on one device.
func copyTo(j *job.Job, dst, src view) {
	j.Require(!src.kind.complex || dst.kind.complex, "src is complex, and dst is not; copy array.Real(src), or Map \"abs(src)\"")
	switch {
	case dst.kind != src.kind:
		mapTo(j, dst, "src", compute.Args{"src": src})
	case slices.Equal(dst.shape, src.shape) && dst.contiguous() && src.contiguous():
		job.CopyTo(j, flat[byte](j, dst), flat[byte](j, src))
	default:
		mapTo(j, dst.as(dst.kind.bits()), "src", compute.Args{"src": src.as(src.kind.bits())})
	}
}

// mapTo is Map, with args as for formulaOf.
func mapTo(j *job.Job, dst view, expr string, args compute.Args) {
	mapMany(j, []view{dst}, []result{{expr, dst.kind}}, args)
}

func mapMany(j *job.Job, outputs []view, results []result, args compute.Args) {
	if j.Err != nil {
		return
	}
	all := frameOf(outputs...)
	values := formulaOf(j, all, "map", args, results...)
	rank := len(all.shape())
	if j.Err != nil || outputs[0].len() == 0 {
		return
	}
	f, rank := all.sorted(0, 0, rank).merged(0, rank)
	if rank == 0 {
		f, rank = f.each(func(v view) view { return v.repeat(0, 1) }), 1
	}
	// A driver on a processor loads each lane by itself, but gains where four small elements make one plain store.
	packing := !j.Processor || j.Driver && outputs[0].kind.size() < 4
	const short = 1 << 12 // elements, which are not worth a second launch
	for piece := range f.pieces(0, rank, room(j), false) {
		last := rank - 1
		n, packed := piece.shape()[last], 0
		if packing && slices.ContainsFunc(piece.views, func(v view) bool { return v.packs(last) }) && (n%4 == 0 || rank == 1 && n >= short) {
			packed = n &^ 3
			launchMap(j, piece.cut(last, 0, packed), values, true)
		}
		if packed < n {
			launchMap(j, piece.cut(last, packed, n), values, false)
		}
	}
}

// launchMap has an invocation for each element, or if wide for every four along the last axis.
func launchMap(j *job.Job, f frame, values *formula, wide bool) {
	last := len(f.shape()) - 1
	cols, rows := f.shape()[last]/choose(wide, 4, 1), product(f.shape()[:last])
	// A flat workgroup suits long rows. A square one also uses up the cache lines that a transposed input brings.
	width := job.Threads
	if lead := f.views[f.lead()]; last > 0 && (cols < 3*job.Threads/4 || lead.step(last) > lead.step(last-1)) {
		width = choose(cols > 8, 32, 4)
	}
	args := compute.Args{}
	header := f.walk(j, args, choose(wide, last, narrow), last, last+1) + values.header(args, wide) + values.stores(wide)
	j.Launch(job.Kernel{File: "map.comp", User: values.user, Header: header, Macros: job.Macros{"WIDTH": width}}, compute.Count(cols, rows, 1), args)
}
