package job

import (
	"context"
	"maps"
	"reflect"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/replay"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/raw"
)

// Launch queues a kernel.
func (j *Job) Launch(k Kernel, grid compute.Grid, args compute.Args) {
	if j.Err != nil {
		return
	}
	j.Launches++
	compiled, err := j.Compile(k)
	if j.Note(err); err == nil {
		j.CheckScalars(k.Scalars, compiled.Program().Module)
	}
	if j.Err != nil {
		return
	}
	l, t := j.bind(compiled, grid, args), j.try
	j.take(func(j *Job) {
		if j.Err != nil {
			return
		}
		event, err := replay.Kit.Launch(choose(j.cancellable, j.Ctx, context.Background()), l, j.buffers, j.values, t != nil)
		if j.queued(err); err == nil && t != nil {
			t.events = append(t.events, event.(*compute.Event))
		}
	})
}

// bind checks a launch's arguments, and takes its buffers and the job's values out of them.
func (j *Job) bind(k *compute.Kernel, grid compute.Grid, args compute.Args) *replay.Launch {
	l, given := &replay.Launch{Kernel: k, Grid: grid}, args
	for name, value := range given {
		if v, ok := value.(varied); ok {
			if l.Values == nil {
				args = maps.Clone(args)
			}
			args[name], l.Values = v.value, append(l.Values, replay.Value{Name: name, Number: v.number})
		}
	}
	j.Note(replay.Kit.Bind(l, args, j.place))
	return l
}

// Scratch returns a buffer that lasts until the job ends. The device keeps the least
// memory if a job asks for its largest first.
func Scratch[T any](j *Job, n int) *compute.Buffer[T] {
	element, err := host.ElementOf(reflect.TypeFor[T]())
	if j.Note(err); j.Err != nil {
		return nil
	}
	b := new(compute.Buffer[T])
	if s := j.scratch(replay.Place{Size: int64(n) * int64(element.Size), Element: element}); j.Err == nil {
		replay.Kit.Hold(j.Device, b, s)
	}
	return b
}

// scratch takes memory now, so that steps can be worked out with it. Those that are recorded take it again when they are queued.
func (j *Job) scratch(like replay.Place) transfer.Span {
	label := "scratch of " + j.folder.Package + "." + j.name
	s, err := replay.Kit.Scratch(j.Device, like, label)
	if j.Note(err); err != nil {
		return s
	}
	if j.borrowed = append(j.borrowed, s); j.recorder != nil {
		number := len(j.recorder.buffers)
		j.recorder.buffers = append(j.recorder.buffers, s)
		j.take(func(j *Job) {
			if j.Err == nil {
				var err error
				j.buffers[number], err = replay.Kit.Scratch(j.Device, like, label)
				j.Note(err)
			}
		})
	}
	return s
}

// Releasing runs a step, and gives back the scratch that it took.
func (j *Job) Releasing(step func()) {
	defer j.release(len(j.borrowed))
	step()
}

func (j *Job) release(keep int) {
	for _, s := range j.borrowed[keep:] {
		if s.Memory.Close(); j.recorder != nil {
			number := j.place(s).Buffer
			j.take(func(j *Job) {
				if m := j.buffers[number].Memory; m != nil { // which it is unless the job has failed
					m.Close()
				}
			})
		}
	}
	j.borrowed = j.borrowed[:keep]
}

// transfer takes a step on a buffer.
func (j *Job) transfer(buffer any, do func(*Job, transfer.Span)) {
	if j.Err != nil {
		return
	}
	at := j.placeOf(buffer)
	j.take(func(j *Job) {
		if j.Err == nil {
			do(j, at.In(j.buffers))
		}
	})
}

// Fill is Buffer.Fill.
func Fill[T any](j *Job, b *compute.Buffer[T], value T) {
	j.transfer(b, func(j *Job, s transfer.Span) { j.queued(s.Fill(j.Ctx, raw.Bytes([]T{value}))) })
}

// Write is Buffer.Write for all of a scratch buffer. Nobody may change data afterwards.
func Write[T any](j *Job, b *compute.Buffer[T], data []T) {
	j.transfer(b, func(j *Job, s transfer.Span) { j.Note(s.Write(raw.Bytes(data))) })
}

// CopyTo is Buffer.CopyFrom, on the job's device.
func CopyTo[T any](j *Job, dst, src *compute.Buffer[T]) {
	if j.Err != nil {
		return
	}
	to, from := j.placeOf(dst), j.placeOf(src)
	j.Require(to.Size == from.Size, "a buffer grew during the call; pass a View of it")
	j.take(func(j *Job) {
		if j.Err == nil {
			j.queued(to.In(j.buffers).CopyFrom(j.Ctx, from.In(j.buffers)))
		}
	})
}

// Read waits for the elements of a scratch buffer, which EndWith returns. fresh says that the last launch
// wrote them all and read none, so that it may as well write them where the host reads.
func Read[T any](j *Job, b *compute.Buffer[T], fresh bool) {
	n := b.Len()
	j.transfer(b, func(j *Job, s transfer.Span) {
		data := make([]T, n)
		j.Note(choose(fresh, s.AsResult(), s).Read(j.Ctx, raw.Bytes(data)))
		j.read = data
	})
}

// EndWith is End for a job that has Read at least one element. After an error there is one, which is zero.
func EndWith[T any](j *Job) ([]T, error) {
	if err := j.End(); err != nil {
		return make([]T, 1), err
	}
	return j.read.([]T), nil
}
