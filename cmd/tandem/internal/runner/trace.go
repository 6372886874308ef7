package runner

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/internal/remedy"
)

// A Trace asks for what one invocation does in each shader's launch of one step.
type Trace struct {
	Ref
	Invocation [3]uint32
	Step       int // from 1
	Options    debugger.Options
	To         io.Writer

	lacking []error // of the shaders that do not have the invocation
}

// WaitLonger is the remedy for a trace that was stopped.
type WaitLonger struct{ remedy.Mark }

func (WaitLonger) Error() string { return "give the trace more time, or run without it" }

// traced makes a stage's launch. If a trace is due, that comes first, as the launch may never end.
func (s *session) traced(ctx context.Context, stage int, launch func(context.Context) error) (err error) {
	r, t, call := s.job, s.job.Trace, s.calls[stage]
	if t == nil || s != r.sessions[0] || s.steps != t.Step {
		return launch(ctx)
	}
	before := r.Capture
	if before == nil {
		if before, err = call.Snapshot(ctx, r.stages[stage].Grid); err != nil {
			return err
		}
	}
	trace, err := r.printTrace(ctx, before)
	switch {
	case err != nil:
		return err
	case trace != nil && trace.Stopped != "":
		return s.launchWarily(ctx, r.stages[stage].Name, launch)
	}
	if err := launch(ctx); err != nil || trace == nil || r.Capture != nil { // a capture's trace has been compared with its results
		return err
	}
	if err := s.device.Wait(ctx); err != nil {
		return err
	}
	after, err := call.Snapshot(ctx, compute.Count(0, 0, 0))
	if err == nil {
		before.SetResults(s.kernels[stage].Program(), after)
		fmt.Fprint(t.To, trace.Disagreement(r.Tolerance))
	}
	return err
}

// printTrace returns no trace for a launch that lacks the invocation, if another shader's may have it.
func (r *Runner) printTrace(ctx context.Context, launch *capture.Capture) (*debugger.Trace, error) {
	t, options := r.Trace, r.Trace.Options
	options.Progress = r.Progress.Show
	trace, err := debugger.Follow(ctx, launch, t.Invocation, options)
	if r.Progress.Clear(); errors.Is(err, debugger.ErrNoInvocation) {
		if t.lacking = append(t.lacking, err); len(t.lacking) == len(r.stages) {
			return nil, t.mistakef("%w", errors.Join(t.lacking...))
		}
		fmt.Fprintf(t.To, "No trace: %v.\n", err)
		return nil, nil
	}
	if err == nil { // A reader that has seen enough, as head does, must not cost the outputs.
		text := trace.String()
		_ = Interruptible(ctx, func() error { _, err := io.WriteString(t.To, text); return err })
	}
	return trace, err
}

// launchWarily is for a launch whose trace did not end. Only the CPU device can be stopped
// in an endless loop, and it is much faster than a trace, so it is given as long again.
func (s *session) launchWarily(ctx context.Context, name string, launch func(context.Context) error) error {
	t := s.job.Trace
	if !s.device.Info().Interprets || len(s.job.sessions) > 1 {
		return t.errorf("%s was not launched, as its trace did not end and it might hang the device; %w", name, WaitLonger{})
	}
	limited, cancel := context.WithTimeout(ctx, t.Options.Patience)
	defer cancel()
	err := launch(limited)
	if err == nil {
		err = s.device.Wait(limited)
	}
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return t.errorf("the launch of %s did not end in %v either; %w", name, t.Options.Patience, WaitLonger{})
	}
	return err
}
