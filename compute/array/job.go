package array

import (
	"context"
	"embed"
	"fmt"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

//go:embed glsl
var sources embed.FS

var folder = &job.Folder{Package: "array", Files: sources}

// named is an array with the name that the function's documentation gives it.
type named struct {
	name string
	Any
}

// begin starts a job on the device of the arrays. Return the result of its End.
func begin(ctx context.Context, name string, arrays ...named) *job.Job {
	j := job.Begin(ctx, folder, name, erase(arrays[0].Any).bytes.Device())
	for _, a := range arrays {
		adopt(j, a.name, erase(a.Any))
	}
	return j
}

// erase is Any.erased, for a nil too.
func erase(a Any) view {
	if a == nil {
		return (*Array[byte])(nil).erased()
	}
	return a.erased()
}

// adopt makes a view an input, if it is sound and on the job's device.
func adopt(j *job.Job, name string, v view) {
	if v.err != nil {
		j.Note(fmt.Errorf("%s: %w", name, v.err))
	}
	if v.bytes.Device() != j.Device {
		j.Require(false, "%s is on another device, %v; copy it to %v with Copy", name, v.bytes.Device(), j.Device)
	}
	j.Input(v.bytes)
	j.Numbers(int(v.kind.scalar), v.kind.lanes, v.offset)
	j.Numbers(v.shape...)
	j.Numbers(v.strides...)
}

// recall is job.RecallWith, for args that have arrays.
func recall(j *job.Job, args *compute.Args, params ...any) bool {
	for _, name := range job.Sorted(make([]string, 0, 16), *args) {
		switch value := (*args)[name].(type) {
		case Any:
			adopt(j, name, value.erased())
		case Table:
			adopt(j, name, erase(value.array))
		}
	}
	return j.RecallWith(args, params...)
}

// writable checks that a view can be a destination.
func writable(j *job.Job, name string, v view) view {
	j.Require(v.distinct(), "%s, of shape %v with strides %v, has elements that repeat, so it cannot be written", name, tuple(v.shape), tuple(v.strides))
	return v
}

// scratch returns a contiguous view that lasts until the job ends.
func scratch(j *job.Job, k kind, shape []int) view {
	return dense(job.Scratch[byte](j, product(shape)*k.size()), k, shape)
}

// copied returns a contiguous copy in scratch.
func copied(j *job.Job, v view) view {
	run := scratch(j, v.kind, v.shape)
	copyTo(j, run, v)
	return run
}

// contiguous returns v if it is that, and else a copy.
func contiguous(j *job.Job, v view) view {
	if v.contiguous() {
		return v
	}
	return copied(j, v)
}

// throughContiguous has write fill dst if that is contiguous, and else scratch, which is then copied to dst.
func throughContiguous(j *job.Job, dst view, write func(run view)) {
	if dst.contiguous() {
		write(dst)
		return
	}
	run := scratch(j, dst.kind, dst.shape)
	write(run)
	copyTo(j, dst, run)
}

// flat returns the memory of a contiguous view, as a buffer of Ts.
func flat[T any](j *job.Job, v view) *compute.Buffer[T] {
	if j.Err != nil {
		return nil
	}
	low, high := v.extent()
	return job.As[T](j, job.View(j, v.bytes, low*v.kind.size(), high*v.kind.size()))
}

func failure(kind error, format string, args ...any) error {
	return &compute.Error{Kind: kind, Cause: fmt.Errorf(format, args...)}
}

func invalid(format string, args ...any) error { return failure(compute.ErrInvalid, format, args...) }

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return invalid(format, args...)
}

func within(function string, err error) error { return fmt.Errorf("array.%s: %w", function, err) }

func ceilDiv(n, by int) int { return (n + by - 1) / by }

func abs(n int) int { return max(n, -n) }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
