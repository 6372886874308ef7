// Package job is what packages algo and array share in order to run their kernels: one call's
// errors and scratch, a device's plan and compiled kernels, the checks of a caller's expression,
// and the GLSL that both include. It uses only the public API of package compute.
package job

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tandem-gpu/tandem/compute"
)

// MostElements is how many a kernel can count.
const MostElements int64 = 1 << 31

// A Job is one call of an exported function. It keeps the first error, after which
// its methods do nothing, so that an algorithm reads as its list of steps.
type Job struct {
	Plan
	Ctx    context.Context
	Device *compute.Device
	Err    error

	folder   *Folder
	name     string
	library  *Library
	borrowed []io.Closer
	try      *try // gets the launches, while they are being timed

	// Once a cancellable job has queued a step it goes through the rest, whatever becomes of
	// its context. So all that they would have written is marked, and no half-made result is read.
	cancellable, begun bool
}

// Begin starts a job for the function of this name in the folder's package. Return the result of End.
// If device is nil, the caller must fail the job with a message that says which argument is missing.
func Begin(ctx context.Context, folder *Folder, name string, device *compute.Device) *Job {
	if ctx == nil { // as package compute allows
		ctx = context.Background()
	}
	j := &Job{Plan: Fastest, Ctx: ctx, Device: device, folder: folder, name: name, cancellable: compute.IsCancellable(ctx)}
	if device != nil {
		j.Note(device.Err())
		if ctx.Value(delegated{}) == nil {
			j.Note(ctx.Err())
		} else {
			j.begun = j.cancellable
		}
		if j.Err == nil {
			j.library = LibraryOf(device)
			j.Plan = j.library.Plan
		}
	}
	return j
}

// End gives back the job's scratch, and returns its error.
func (j *Job) End() error {
	if j.release(0); j.begun {
		j.Note(j.Ctx.Err())
	}
	return j.Err
}

// queued takes the outcome of a step that the job's context may drop.
func (j *Job) queued(err error) {
	if j.begun = j.cancellable; !j.begun || !errors.Is(err, j.Ctx.Err()) {
		j.Note(err)
	}
}

// delegated is the key of a context whose jobs are steps of one that has begun.
type delegated struct{}

// Delegate queues a step by calling a function of package algo that does not wait. Like the job's
// own steps, it is gone through even if the context has ended.
func (j *Job) Delegate(step func(ctx context.Context) error) {
	if j.Err == nil {
		j.queued(step(context.WithValue(j.Ctx, delegated{}, true)))
	}
}

// Releasing runs a step, and gives back the scratch that it took.
func (j *Job) Releasing(step func()) {
	defer j.release(len(j.borrowed))
	step()
}

func (j *Job) release(keep int) {
	for _, b := range j.borrowed[keep:] {
		j.Note(b.Close())
	}
	j.borrowed = j.borrowed[:keep]
}

// Note keeps an error of package compute.
func (j *Job) Note(err error) {
	if j.Err == nil && err != nil {
		j.Err = fmt.Errorf("%s.%s: %w", j.folder.Package, j.name, err)
	}
}

// Require fails the job, as a mistake in its arguments, unless ok.
func (j *Job) Require(ok bool, format string, args ...any) {
	if !ok && j.Err == nil {
		j.Fail(compute.ErrInvalid, format, args...)
	}
}

// Fail fails the job with an error of this kind, such as compute.ErrLimit.
func (j *Job) Fail(kind error, format string, args ...any) {
	j.Note(&compute.Error{Kind: kind, Cause: fmt.Errorf(format, args...)})
}

// Scratch returns a buffer that lasts until the job ends. The device keeps the least
// memory if a job asks for its largest first.
func Scratch[T any](j *Job, n int) (b *compute.Buffer[T]) {
	if j.Err == nil {
		var err error
		b, err = compute.Scratch[T](j.Device, n, compute.Label("scratch of "+j.folder.Package+"."+j.name))
		if j.Note(err); err == nil {
			j.borrowed = append(j.borrowed, b)
		}
	}
	return b
}

// View is Buffer.View.
func View[T any](j *Job, b *compute.Buffer[T], from, to int) *compute.Buffer[T] {
	v, err := b.View(from, to)
	j.Note(err)
	return v
}

// As is compute.Reinterpret.
func As[U, T any](j *Job, b *compute.Buffer[T]) *compute.Buffer[U] {
	v, err := compute.Reinterpret[U](b)
	j.Note(err)
	return v
}

// Words returns a buffer's bits, for kernels that only move or compare them.
func Words[T any](j *Job, b *compute.Buffer[T]) *compute.Buffer[uint32] { return As[uint32](j, b) }

// Fill is Buffer.Fill.
func Fill[T any](j *Job, b *compute.Buffer[T], value T) {
	if j.Err == nil {
		j.Note(b.Fill(value))
	}
}

// CopyTo is Buffer.CopyFrom.
func CopyTo[T any](j *Job, dst, src *compute.Buffer[T]) {
	if j.Err == nil {
		j.queued(dst.CopyFrom(j.Ctx, src))
	}
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
