package algo

import (
	"context"
	"fmt"
	"io"

	"github.com/tandem-gpu/tandem/compute"
)

// A job is one call of an exported function. It keeps the first error, after which
// its methods do nothing, so that an algorithm reads as its list of steps.
type job struct {
	plan
	ctx      context.Context
	name     string
	device   *compute.Device
	library  *library
	borrowed []io.Closer
	err      error
}

// buffer is a *compute.Buffer of any element.
type buffer interface {
	Device() *compute.Device
	Len() int
}

// named is a buffer with the name that the function's documentation gives it.
type named struct {
	name string
	buffer
}

// begin starts a job on the device of the buffers. Return the result of end.
func begin(ctx context.Context, name string, buffers ...named) *job {
	if ctx == nil { // as package compute allows
		ctx = context.Background()
	}
	j := &job{plan: fastest, ctx: ctx, name: name, device: buffers[0].Device()}
	j.adopt(buffers[0])
	if j.err == nil {
		j.note(j.device.Err())
	}
	if j.err == nil {
		j.note(ctx.Err())
	}
	if j.err == nil {
		j.library = libraryOf(j.device)
		j.plan = j.library.plan
	}
	for _, b := range buffers {
		j.adopt(b)
	}
	return j
}

// adopt checks that a buffer is on the job's device, and that a kernel can count its elements.
func (j *job) adopt(b named) {
	j.require(b.Device() != nil, "%s is nil; make it with compute.Alloc or compute.Upload", b.name)
	j.require(b.Device() == j.device, "%s is on another device, %v; copy it to %v with CopyFrom", b.name, b.Device(), j.device)
	if most := int64(1) << 31; int64(b.Len()) > most {
		j.fail(compute.ErrLimit, "%s has %d elements, and the most is %d; work on views of it", b.name, b.Len(), most)
	}
}

func (j *job) end() error {
	j.release(0)
	return j.err
}

// releasing runs a step, and gives back the scratch that it took.
func (j *job) releasing(step func()) {
	defer j.release(len(j.borrowed))
	step()
}

func (j *job) release(keep int) {
	for _, b := range j.borrowed[keep:] {
		j.note(b.Close())
	}
	j.borrowed = j.borrowed[:keep]
}

// note keeps an error of package compute.
func (j *job) note(err error) {
	if j.err == nil && err != nil {
		j.err = fmt.Errorf("algo.%s: %w", j.name, err)
	}
}

// require fails the job, as a mistake in its arguments, unless ok.
func (j *job) require(ok bool, format string, args ...any) {
	if !ok && j.err == nil {
		j.fail(compute.ErrInvalid, format, args...)
	}
}

func (j *job) fail(kind error, format string, args ...any) {
	j.note(&compute.Error{Kind: kind, Cause: fmt.Errorf(format, args...)})
}

func (j *job) sameLength(a, b named) {
	j.require(a.Len() == b.Len(), "%s has %d elements and %s has %d; they must have the same length, as View can arrange",
		a.name, a.Len(), b.name, b.Len())
}

// apart fails the job if a result would overwrite what it is made from.
func apart[T, U any](j *job, dstName string, dst *compute.Buffer[T], srcName string, src *compute.Buffer[U]) {
	j.require(!compute.Overlaps(dst, src), "%s overlaps %s; give it a buffer of its own", dstName, srcName)
}

// inPlace reports whether two buffers of one length are the same memory. It fails
// the job if they overlap in any other way.
func inPlace(j *job, dst *compute.Buffer[uint32], srcName string, src *compute.Buffer[uint32]) bool {
	if j.err != nil || !compute.Overlaps(dst, src) {
		return dst.Len() == 0 // empty buffers overlap nothing, and might still be one
	}
	same := compute.Overlaps(view(j, dst, 0, 1), view(j, src, 0, 1))
	j.require(same, "dst overlaps a part of %s; it must be the same elements, or another buffer", srcName)
	return same
}

// scratch returns a buffer that lasts until the job ends. The device keeps the least
// memory if a job asks for its largest first.
func scratch[T any](j *job, n int) (b *compute.Buffer[T]) {
	if j.err == nil {
		var err error
		b, err = compute.Scratch[T](j.device, n, compute.Label("scratch of algo."+j.name))
		if j.note(err); err == nil {
			j.borrowed = append(j.borrowed, b)
		}
	}
	return b
}

func view[T any](j *job, b *compute.Buffer[T], from, to int) *compute.Buffer[T] {
	v, err := b.View(from, to)
	j.note(err)
	return v
}

func as[U, T any](j *job, b *compute.Buffer[T]) *compute.Buffer[U] {
	v, err := compute.Reinterpret[U](b)
	j.note(err)
	return v
}

// words returns a buffer's bits, for kernels that only move or compare them.
func words[T any](j *job, b *compute.Buffer[T]) *compute.Buffer[uint32] { return as[uint32](j, b) }

func fill[T any](j *job, b *compute.Buffer[T], value T) {
	if j.err == nil {
		j.note(b.Fill(value))
	}
}

func copyTo[T any](j *job, dst, src *compute.Buffer[T]) {
	if j.err == nil {
		j.note(dst.CopyFrom(j.ctx, src))
	}
}

// result waits for the one element of b, and ends the job.
func result[T any](j *job, b *compute.Buffer[T]) (T, error) {
	var value [1]T
	if j.err == nil {
		j.note(b.Read(j.ctx, 0, value[:]))
	}
	return value[0], j.end()
}

// resultInto queues a copy of the one element that produce returns, unless that is dst,
// and ends the job.
func resultInto[T any](j *job, dstName string, dst *compute.Buffer[T], produce func() *compute.Buffer[T]) error {
	j.adopt(named{dstName, dst})
	j.require(dst.Len() == 1, "%s has %d elements, and the result is one; pass %[1]s.View(i, i+1)", dstName, dst.Len())
	if made := produce(); made != dst {
		copyTo(j, dst, made)
	}
	return j.end()
}

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
