// Package job is what packages algo and array share in order to run their kernels: one call's
// errors, scratch and steps, a device's plan and compiled kernels, the checks of a caller's expression,
// and the GLSL that both include.
package job

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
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
	// Launches counts the calls of Launch.
	Launches int

	folder   *Folder
	name     string
	library  *Library
	borrowed []transfer.Span
	try      *try // gets the launches, while they are being timed
	read     any  // what Read gave

	key      []byte
	inputs   []any           // the buffers in the key
	buffers  []transfer.Span // those, and then any others that the steps use
	values   []any           // the numbers and bools in args
	script   *script         // recalled, or being recorded
	recorder *Job            // while steps are being recorded: this job, or the one that has delegated to it
	room     struct {        // which spares most jobs further allocations
		key     [160]byte
		inputs  [4]any
		buffers [6]transfer.Span
	}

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
	j.key, j.inputs, j.buffers = j.room.key[:0], j.room.inputs[:0], j.room.buffers[:0]
	if device != nil {
		j.Note(device.Err())
		if caller, ok := ctx.Value(delegated{}).(*Job); !ok {
			j.Note(ctx.Err())
		} else if j.recorder = caller.recorder; j.recorder == nil {
			j.begun = j.cancellable
		}
		if j.Err == nil {
			j.library = LibraryOf(device)
			j.Plan = j.library.Plan
		}
	}
	return j
}

// End queues the job's steps if they have been recalled or recorded, gives back its scratch, and returns its error.
func (j *Job) End() error {
	if j.release(0); j.script != nil {
		j.play()
	}
	if j.begun {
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

// delegated is the key under which a context has the job whose steps its own jobs are.
type delegated struct{}

// Delegate takes a step by calling a function of package algo that does not wait. Like the job's
// own steps, it is gone through even if the context has ended.
func (j *Job) Delegate(step func(ctx context.Context) error) {
	if j.Err != nil {
		return
	}
	if err := step(context.WithValue(j.Ctx, delegated{}, j)); j.recorder != nil {
		j.Note(err)
	} else {
		j.queued(err)
	}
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

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
