package algo

import (
	"context"
	"embed"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

//go:embed glsl
var sources embed.FS

var folder = &job.Folder{Package: "algo", Files: sources}

// A buffer is a *compute.Buffer of any element.
type buffer interface {
	Device() *compute.Device
	Len() int
}

// named is a buffer with the name that the function's documentation gives it.
type named struct {
	name string
	buffer
}

// begin starts a job on the device of the buffers. Return the result of its End.
func begin(ctx context.Context, name string, buffers ...named) *job.Job {
	first := buffers[0]
	j := job.Begin(ctx, folder, name, first.Device())
	for _, b := range buffers {
		adopt(j, b)
	}
	return j
}

// adopt makes a buffer an input, if it is on the job's device and a kernel can count its elements.
func adopt(j *job.Job, b named) {
	switch j.Input(b.buffer); {
	case b.Device() == nil:
		j.Require(false, "%s is nil; make it with compute.Alloc or compute.Upload", b.name)
	case b.Device() != j.Device:
		j.Require(false, "%s is on another device, %v; copy it to %v with CopyFrom", b.name, b.Device(), j.Device)
	case int64(b.Len()) > job.MostElements:
		j.Fail(compute.ErrLimit, "%s has %d elements, and the most is %d; work on views of it", b.name, b.Len(), job.MostElements)
	}
}

// inPlace reports whether two buffers of one length are the same memory. It fails
// the job if they overlap in any other way.
func inPlace(j *job.Job, dst *compute.Buffer[uint32], srcName string, src *compute.Buffer[uint32]) bool {
	if j.Err != nil || !compute.Overlaps(dst, src) {
		return dst.Len() == 0 // empty buffers overlap nothing, and might still be one
	}
	same := compute.Overlaps(job.View(j, dst, 0, 1), job.View(j, src, 0, 1))
	j.Require(same, "dst overlaps a part of %s; it must be the same elements, or another buffer", srcName)
	return same
}

// result waits for the one element that produce returns, and ends the job. The rest is as for job.RecallWith.
func result[T any](j *job.Job, produce func() *compute.Buffer[T], args *compute.Args, params ...any) (T, error) {
	if !j.RecallWith(args, params...) {
		job.Read(j, produce(), false)
	}
	values, err := job.EndWith[T](j)
	return values[0], err
}

// resultInto is result with a copy of the element to dst, unless it is there already, and no wait.
func resultInto[T any](j *job.Job, dstName string, dst *compute.Buffer[T], produce func() *compute.Buffer[T], args *compute.Args, params ...any) error {
	if adopt(j, named{dstName, dst}); j.RecallWith(args, params...) {
		return j.End()
	}
	j.Require(dst.Len() == 1, "%s has %d elements, and the result is one; pass %[1]s.View(i, i+1)", dstName, dst.Len())
	if made := produce(); made != dst {
		job.CopyTo(j, dst, made)
	}
	return j.End()
}

func sameLength(j *job.Job, a, b named) {
	if a.Len() != b.Len() {
		j.Require(false, "%s has %d elements and %s has %d; they must have the same length, as View can arrange", a.name, a.Len(), b.name, b.Len())
	}
}

// apart fails the job if a result would overwrite what it is made from.
func apart[T, U any](j *job.Job, dstName string, dst *compute.Buffer[T], srcName string, src *compute.Buffer[U]) {
	j.Require(!compute.Overlaps(dst, src), "%s overlaps %s; give it a buffer of its own", dstName, srcName)
}

// launchTiles runs a workgroup for each tile of n elements. The kernel's WIDE form has
// vec4 loads and no bounds tests, and takes the whole tiles. Its other form takes the
// rest, as a vec4 cannot reach the last elements of every buffer. On a GPU it takes all of
// a few tiles, for which a second launch would cost more than it saves.
func launchTiles(j *job.Job, k job.Kernel, n, tile int, args compute.Args) {
	args["n"] = n
	whole := choose(n%tile != 0 && !j.Processor && n/tile < job.Busy/4, 0, n/tile)
	if whole > 0 {
		k.Macros["WIDE"], args["first"] = true, 0
		j.Launch(k, groups(whole), args)
	}
	if n%tile != 0 {
		k.Macros["WIDE"], args["first"] = false, whole
		j.Launch(k, groups(ceilDiv(n, tile)-whole), args)
	}
}

// launchEach is launchTiles for a kernel with an invocation for each element, or in
// its WIDE form, if that is wanted, for every four. A short buffer is not worth a second launch.
func launchEach(j *job.Job, n int, wide bool, form func(wide bool) job.Kernel, args compute.Args) {
	const short = 1 << 12
	first := 0
	if n >= short && wide {
		args["first"], first = 0, n&^3
		j.Launch(form(true), invocations(n/4), args)
	}
	if first < n || n == 0 { // an empty launch still finds a wrong expression
		args["first"] = first
		j.Launch(form(false), invocations(n-first), args)
	}
}

func groups(n int) compute.Grid      { return compute.Groups(n, 1, 1) }
func invocations(n int) compute.Grid { return compute.Count(n, 1, 1) }

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
