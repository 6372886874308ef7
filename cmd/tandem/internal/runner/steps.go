package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/chromium"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// A Runner is a job that is compiled on its devices.
type Runner struct {
	Job
	stages    []*stage
	sessions  []*session // best first
	variables []*variable
	exchanges [][2]*variable
	outputs   []*output
	cleanups  []func() // of the inputs
	viewer    *viewer  // nil unless something is shown
}

// Open opens the job's device and compiles its shaders. Of "all", it leaves out
// with a warning those that cannot run them.
func Open(ctx context.Context, job Job) (*Runner, error) {
	r := &Runner{Job: job}
	for _, shader := range job.Shaders {
		r.stages = append(r.stages, newStage(shader, job.Values))
	}
	selectors, err := r.selectors(ctx)
	if err != nil {
		return nil, err
	}
	var leftOut []error
	for _, selector := range selectors {
		switch err := r.openSession(ctx, selector); {
		case err == nil:
		case errors.Is(err, compute.ErrCompile) || errors.Is(err, compute.ErrLimit) || errors.Is(err, compute.ErrUnsupported),
			selector == browser && errors.Is(err, compute.ErrNoDevice):
			leftOut = append(leftOut, fmt.Errorf("left out %s: %w", selector, err))
		default:
			r.Close()
			return nil, err
		}
	}
	if r.sessions == nil { // The CPU device, which takes the most, is the last that is listed.
		r.viewer.close()
		last := len(leftOut) - 1
		if last > 0 && selectors[last] == browser {
			last--
		}
		return nil, errors.Unwrap(leftOut[last])
	}
	for _, warning := range leftOut {
		r.Warn(warning)
	}
	if r.onAllDevices() && len(r.sessions) == 1 {
		r.Warn(fmt.Errorf("only %s can run this, so nothing is compared", r.sessions[0]))
	}
	for i, st := range r.stages {
		st.kernel = r.sessions[0].kernels[i]
	}
	return r, nil
}

// browser selects headless Chromium, which no list of devices holds.
const browser = "browser"

func (r *Runner) onAllDevices() bool { return strings.EqualFold(r.Device, "all") }

func (r *Runner) selectors(ctx context.Context) (list []string, err error) {
	if !r.onAllDevices() {
		return []string{r.Device}, nil
	}
	infos, err := compute.Devices(ctx)
	for _, info := range infos {
		list = append(list, info.Selector())
	}
	if _, err := chromium.Find(""); !errors.Is(err, chromium.ErrNotFound) {
		list = append(list, browser)
	}
	return list, err
}

// Devices returns the devices that run the job, best first.
func (r *Runner) Devices() (list []*compute.Device) {
	for _, s := range r.sessions {
		list = append(list, s.device)
	}
	return list
}

// Warnings returns the compiler's warnings on the best device.
func (r *Runner) Warnings() (list diag.List) {
	for _, st := range r.stages {
		list = append(list, st.kernel.Warnings()...)
	}
	return list
}

// Close closes the devices.
func (r *Runner) Close() {
	r.viewer.close()
	for _, s := range r.sessions {
		_ = s.device.Close() // Every result has been read, or given up.
	}
}

// Run reads the inputs, runs the steps and writes the outputs. It may be called once.
func (r *Runner) Run(ctx context.Context) error {
	err := r.resolve(ctx)
	if err == nil {
		err = r.onEach(func(_ int, s *session) error { return s.load(ctx) })
	}
	if r.release(); err != nil {
		return err
	}
	return r.runSteps(ctx)
}

// onEach calls f for each session, and names the device if one of several fails.
func (r *Runner) onEach(f func(int, *session) error) error {
	for i, s := range r.sessions {
		if err := f(i, s); err != nil && r.onAllDevices() {
			return fmt.Errorf("on %s: %w", s, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// runSteps keeps the devices in step, so that their results can be compared as
// they stream by. It writes the best device's outputs, even if another's differ.
func (r *Runner) runSteps(ctx context.Context) error {
	defer r.Progress.Clear()
	pace := pacer{batch: 1, since: time.Now()}
	for step := 1; step <= r.Steps; step++ {
		if r.BeforeStep != nil {
			r.BeforeStep(step)
		}
		due := step == r.Steps || r.Every > 0 && step%r.Every == 0
		wait := pace.due() || due
		err := r.onEach(func(i int, s *session) error {
			err := s.step(ctx, func(share float64) {
				r.Progress.Show((float64(step-1) + (float64(i)+share)/float64(len(r.sessions))) / float64(r.Steps))
				r.viewer.keepAlive(ctx)
			})
			if err == nil && wait {
				err = s.device.Wait(ctx)
			}
			return err
		})
		if err == nil && wait {
			pace.waited()
			r.Progress.Show(float64(step) / float64(r.Steps))
		}
		if err == nil && due {
			r.Progress.Clear()
			if err = r.writeOutputs(ctx, step); err == nil {
				err = r.compare(ctx, step)
			}
		}
		if err == nil {
			err = r.viewer.show(ctx, step)
		}
		if errors.Is(err, errWindowClosed) {
			break
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return errors.Join(r.failures(), err)
		}
		if due && step < r.Steps && !r.wanted() {
			return cmp.Or(r.failures(), ErrUnread)
		}
	}
	return r.failures()
}

// wanted reports whether further steps are of use: not if every output is given up.
func (r *Runner) wanted() bool {
	return len(r.outputs) == 0 || r.viewer != nil && !r.viewer.closed || slices.ContainsFunc(r.outputs, func(o *output) bool { return o.failure == nil })
}

// A pacer says when to wait for the devices: often enough for a true progress bar
// and a prompt error, and seldom enough to cost nothing.
type pacer struct {
	batch, queued int // steps
	since         time.Time
}

func (p *pacer) due() bool {
	p.queued++
	return p.queued >= p.batch
}

func (p *pacer) waited() {
	if time.Since(p.since) > noticeable {
		p.batch = max(p.queued/2, 1)
	} else {
		p.batch = max(p.batch, 2*p.queued)
	}
	p.queued, p.since = 0, time.Now()
}
