package array

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/array/internal/radix"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// fewestAcross is how many complex numbers fill the 32 bytes that a GPU reads at once.
const fewestAcross = 4

// ownRows reports whether each thread transforms a row by itself. A software driver has too little shared memory for that.
func ownRows(j *job.Job) bool { return j.Processor && !j.Driver }

// holds reports whether a workgroup has room for so many rows of n points.
func holds(j *job.Job, n, rows int) bool {
	if (n+1)*kindComplex.size() > room(j)/2 || n > j.Points {
		return false
	}
	return ownRows(j) || radix.For(n).Team*rows <= j.Points/radix.Most
}

// beside returns how many rows lie nearer to each other in memory than the points of one do.
func (v view) beside() int {
	rows, last := 1, v.rank()-1
	for axis, length := range v.shape[:last] {
		if v.step(axis) < v.step(last) {
			rows *= length
		}
	}
	return rows
}

// fits reports whether one kernel can do the transform, and use what it brings from memory.
func (t transform) fits(j *job.Job) bool {
	const short = job.Lanes * job.Lanes * 2 // points, which are not worth a second launch
	if ownRows(j) && t.n > short && t.to.len()/t.to.points() < job.Lanes/4 {
		return false // most lanes would be idle
	}
	if ownRows(j) && (t.realIn || t.realOut) && t.n == j.Points {
		return false // there is no room for the one more point
	}
	return holds(j, t.n, choose(max(t.from.beside(), t.to.beside()) >= fewestAcross, fewestAcross, 1))
}

// framed returns the transform's views, with the formulas of its ends and the port of its input. The views differ in the length of a row.
func (t transform) framed(j *job.Job) (all frame, take, finish *formula, input int) {
	out, in := frameOf(t.to.view), &frame{views: []view{t.from.view}}
	finish = formulaOf(j, out, "finish", t.to.argsWith(compute.Args{"s": given{kindComplex}}), result{fmt.Sprintf(t.to.expr, "s"), t.to.kind})
	take = formulaOf(j, in, "take", t.from.argsWith(compute.Args{"x": t.from.view}), result{t.from.expr, kindComplex})
	ports := make([]int, len(in.views))
	for port, v := range in.views {
		if ports[port] = slices.IndexFunc(out.views, func(other view) bool { return same(other, v) }); ports[port] < 0 {
			ports[port], out.views = len(out.views), append(out.views, v)
		}
	}
	for i, o := range take.operands {
		take.operands[i].port = ports[o.port]
	}
	return *out, take, finish, ports[0]
}

// rootsFor returns the first of the Roots of a plan for n points, in scratch.
func rootsFor(j *job.Job, plan *radix.Plan, n, count int) *compute.Buffer[complex64] {
	roots := job.Scratch[complex64](j, count)
	if j.Processor && j.Err == nil {
		job.Write(j, roots, plan.Roots[:count])
		return roots
	}
	var products [2][4]uint32
	var units [2][4]float32
	for pass, length := 0, 1; pass < 8; pass++ {
		if pass < len(plan.Radices) {
			length *= plan.Radices[pass]
		} else {
			length = 2 * n
		}
		products[pass/4][pass%4], units[pass/4][pass%4] = uint32(length), float32(math.Pi/2/float64(length))
	}
	j.Launch(job.Kernel{File: "roots.comp"}, compute.Count(count, 1, 1), compute.Args{"roots": roots, "products": products, "units": units, "n": n})
	return roots
}

// launch does the transform in one kernel.
func (t transform) launch(j *job.Job) {
	all, take, finish, input := t.framed(j)
	plan := radix.For(t.n)
	roots := rootsFor(j, plan, t.n, choose(t.realIn || t.realOut, 2*t.n+1, t.n))
	if j.Err != nil {
		return
	}
	last := t.to.rank() - 1
	if all, last = all.sorted(choose(t.from.beside() > 1, input, 0), 0, last).merged(0, last); last == 0 {
		all, last = all.each(func(v view) view { return v.repeat(0, 1) }), 1
	}
	across := func(port int) bool { return all.views[port].step(last-1) < all.views[port].step(last) }
	kernel := job.Kernel{File: "fft_cpu.comp", Threads: job.Lanes, User: take.user + finish.user, Bare: true, Macros: job.Macros{
		"N": t.n, "TEAM": plan.Team, "COUNT": len(plan.Radices), "FIRST": plan.Radices[0], "LAST": plan.Radices[len(plan.Radices)-1],
		"ACROSS_IN": across(input), "ACROSS_OUT": across(0), "PADDED": t.from.points() < t.n, "CROPPED": t.to.points() < t.n,
		"REAL_IN": t.realIn, "REAL_OUT": t.realOut,
	}}
	held := job.Lanes
	if !ownRows(j) {
		// The usual number of threads, or more where that lets them read 64 bytes together.
		threads := max(job.Threads, plan.Team*choose(across(input) || across(0), 2*fewestAcross, 1))
		held = job.PowerOfTwo(min(threads, j.Points/radix.Most)/plan.Team+1) / 2
		kernel.File, kernel.Threads = "fft.comp", held*plan.Team
	}
	kernel.Macros["HELD"] = held
	for piece := range all.pieces(0, last, room(j), false) {
		// Where the last of the other axes fills workgroups, threads need not divide to find their rows.
		shape := piece.shape()
		outer := choose(shape[last-1]%held == 0 || shape[last-1] >= 4*held, last-1, 0)
		rows := product(shape[outer:last])
		args := compute.Args{"roots": roots, "rows": rows, "points": t.n, "given": t.from.points(), "kept": t.to.points()}
		kernel.Header = piece.walk(j, args, narrow, outer, last, last+1) + take.header(args, false) + finish.header(args, false) + finish.stores(false) + plan.GLSL
		j.Launch(kernel, compute.Groups(ceilDiv(rows, held), product(shape[:outer]), 1), args)
	}
}
