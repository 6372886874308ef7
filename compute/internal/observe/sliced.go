package observe

import (
	"cmp"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// Slice is the part of a sliced launch that is about to be queued. The launch keeps one
// from start to end, which makes its slices one run: counted, timed and captured as a whole.
type Slice struct {
	Size, First [3]int64 // in invocations
	Done, Total int64    // the invocations before this slice, and in the launch

	run *trace // nil until a slice has been watched
	end func(error)
}

// End is called when the launch is over, with what cut it short.
func (s *Slice) End(err error) {
	if s.end != nil {
		s.end(err)
	}
}

func invocations(size [3]int64) int64 { return size[0] * size[1] * size[2] }

// slice returns the trace of a launch's next slice.
func (d *Device) slice(l Launch) *trace {
	s := l.Slice
	if s.run == nil {
		run, finish := d.run(l, s.Done == 0)
		s.run, run.unseen = run, s.Total
		s.end = func(err error) {
			if finish != nil {
				finish(err)
			}
			if err != nil { // there may be no last slice to end the run
				d.mu.Lock()
				run.err = cmp.Or(run.err, err)
				d.mu.Unlock()
				d.on.Queue.Conclude(queue.Step{Trace: run})
			}
		}
	}
	return &trace{
		kind: inspect.KindSlice, stack: s.run.stack, start: inspect.Now(), kernel: l.Kernel, operands: s.run.operands,
		unit: "slice", size: s.Size, first: s.First, whole: s.run, last: s.Done+invocations(s.Size) == s.Total,
	}
}

// gather adds a slice that has ended to its run, which has a time only if every
// slice had one. The caller holds the device's mu.
func (run *trace) gather(slice *trace) {
	if run.slices++; run.slices == 1 {
		run.gpuStart = slice.gpuStart
	}
	if run.err = cmp.Or(run.err, slice.err); slice.timed {
		run.gpuTime += slice.gpuTime
		run.unseen -= invocations(slice.size)
	}
	run.timed = run.unseen == 0
}
