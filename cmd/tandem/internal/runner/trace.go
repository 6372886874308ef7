package runner

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute"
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

// trace prints the trace of the launch that a stage is about to make, if one is due. It comes
// first as the launch may never end. Once that is queued, compare says whether the device agreed.
func (s *session) trace(ctx context.Context, stage int) (compare func() error, err error) {
	r, t, call, nothing := s.job, s.job.Trace, s.calls[stage], func() error { return nil }
	if t == nil || s != r.sessions[0] || s.steps != t.Step {
		return nothing, nil
	}
	launch := r.Capture
	if launch == nil {
		if launch, err = call.Snapshot(ctx, r.stages[stage].Grid); err != nil {
			return nil, err
		}
	}
	options := t.Options
	options.Progress = r.Progress.Show
	trace, err := debugger.Follow(ctx, launch, t.Invocation, options)
	if r.Progress.Clear(); errors.Is(err, debugger.ErrNoInvocation) {
		if t.lacking = append(t.lacking, err); len(t.lacking) < len(r.stages) {
			fmt.Fprintf(t.To, "No trace: %v.\n", err)
			return nothing, nil
		}
		return nil, t.mistakef("%w", errors.Join(t.lacking...))
	} else if err != nil {
		return nil, err
	}
	// A reader that has seen enough, as head does, must not cost the outputs.
	if _ = Interruptible(ctx, func() error { _, err := fmt.Fprint(t.To, trace); return err }); trace.Stopped != "" {
		return nil, t.errorf("%s was not launched, as its trace did not end; %w", r.stages[stage].Name, WaitLonger{})
	}
	if r.Capture != nil { // the trace has been compared with the captured results
		return nothing, nil
	}
	return func() error {
		if err := s.device.Wait(ctx); err != nil {
			return err
		}
		after, err := call.Snapshot(ctx, compute.Count(0, 0, 0))
		if err == nil {
			launch.SetResults(s.kernels[stage].Program(), after)
			fmt.Fprint(t.To, trace.Disagreement(r.Tolerance))
		}
		return err
	}, nil
}
