package job

import (
	"reflect"
	"slices"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/replay"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
)

// Working out a call's kernels and arguments takes longer than a GPU takes to run short ones. So a job
// records its steps in a script, and queues them when it ends. The next job with the same key finds
// the script in the library, and only queues it, on its own buffers and values.

// A script does not change once it is in the library, and keeps no buffer alive.
type script struct {
	plan    Plan
	checks  []step // of the values
	steps   []step
	buffers int  // the job's inputs, and then its scratch
	once    bool // another job with the same key might take other steps
}

// A step takes its buffers and values from the job that it is given.
type step func(*Job)

const (
	// maxSteps bounds the scripts of a library, which starts afresh when it is full.
	maxSteps = 4096
	// maxKey is the longest key that is kept, as an expression may have any length.
	maxKey = 4096
)

// Recall reports whether the job's steps are known, so that the caller need only end it. If not, the
// steps that follow are recorded. They may depend on nothing but the job's Inputs, its Numbers and these
// parameters, and must reach the device only through this package.
func (j *Job) Recall(params ...any) bool { return j.RecallWith(nil, params...) }

// RecallWith is Recall for a function that has args, unless that is nil. For the steps that follow, it
// replaces each number or bool in them by a stand-in, which they can Look at and pass on.
func (j *Job) RecallWith(args *compute.Args, params ...any) bool {
	if j.Err != nil || j.recorder != nil {
		return j.Err != nil
	}
	j.key = append(j.key, 0)
	j.text(j.folder.Package)
	j.text(j.name)
	j.describe(reflect.ValueOf(j.cancellable))
	for _, param := range params {
		j.describe(reflect.ValueOf(param))
	}
	var names []string
	if args != nil {
		names = Sorted(make([]string, 0, 16), *args)
		j.describeArgs(names, *args)
	}
	l := j.library
	l.mu.Lock()
	known := l.scripts[string(j.key)]
	l.mu.Unlock()
	if known != nil && known.plan == j.Plan {
		j.script = known
		return true
	}
	if j.script, j.recorder = (&script{plan: j.Plan}), j; args != nil {
		*args = varying(names, *args)
	}
	return false
}

// take records a step, or if nothing is being recorded, does it.
func (j *Job) take(s step) {
	if j.recorder == nil {
		s(j)
	} else {
		j.recorder.script.steps = append(j.recorder.script.steps, s)
	}
}

// place returns where a span lies among the job's buffers. One that is no part of those is added to them.
func (j *Job) place(s transfer.Span) replay.Place {
	if j.recorder != nil {
		j = j.recorder
	}
	number := j.numberOf(s)
	if number < 0 {
		number, j.buffers = len(j.buffers), append(j.buffers, s)
		j.doNotKeep()
	}
	return replay.Place{Buffer: number, Offset: s.Offset, Size: s.Size, Element: s.Element}
}

// placeOf is place for a *compute.Buffer.
func (j *Job) placeOf(buffer any) replay.Place { return j.place(replay.Kit.Span(j.Device, buffer)) }

// numberOf returns that of the first of the job's buffers with a span's memory, or -1.
func (j *Job) numberOf(s transfer.Span) int {
	return slices.IndexFunc(j.buffers, func(b transfer.Span) bool { return b.Memory == s.Memory })
}

// doNotKeep has the script that is being recorded serve this job alone.
func (j *Job) doNotKeep() {
	if j.recorder != nil {
		j.recorder.script.once = true
	}
}

// play queues the job's script, and keeps it if it is new.
func (j *Job) play() {
	s, recorded := j.script, j.recorder != nil
	if j.recorder = nil; recorded {
		s.buffers = len(j.buffers)
	} else {
		j.buffers = slices.Grow(j.buffers, s.buffers-len(j.buffers))[:s.buffers]
		for _, check := range s.checks {
			check(j)
		}
	}
	for _, step := range s.steps {
		step(j)
	}
	if recorded && j.Err == nil && !s.once && len(j.key) <= maxKey && !j.inputGrew() {
		j.library.keep(string(j.key), s)
	}
}

// inputGrew reports whether another goroutine has made the steps those of a longer buffer than the key says.
func (j *Job) inputGrew() bool {
	for i, buffer := range j.inputs {
		if replay.Kit.Span(j.Device, buffer).Size != j.buffers[i].Size {
			return true
		}
	}
	return false
}

func (l *Library) keep(key string, s *script) {
	weight := len(s.steps) + 1
	if weight > maxSteps/8 {
		return // so many are no short work
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.steps+weight > maxSteps {
		l.forgetScripts()
	}
	l.scripts[key], l.steps = s, l.steps+weight
}

// forgetScripts is for the holder of mu.
func (l *Library) forgetScripts() {
	clear(l.scripts)
	l.steps = 0
}
