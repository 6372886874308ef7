package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/chromium"
)

func (p *plan) onAllDevices() bool { return strings.EqualFold(p.selector(), "all") }

func (p *plan) run(cmd *cobra.Command) (err error) {
	var show func()
	if p.dash {
		if show, err = recordDashboard(cmd.Context(), cmd.ErrOrStderr()); err != nil {
			return err
		}
	}
	sessions, err := p.openSessions(cmd.Context(), p.openOptions(cmd.ErrOrStderr()))
	for _, s := range sessions {
		defer s.close()
	}
	if err != nil {
		return err
	}
	if err = p.runOn(cmd, sessions); show == nil || cmd.Context().Err() != nil {
		return err
	}
	// The devices stay open for the dashboard, which is of most use after a failure.
	if err != nil {
		printError(cmd.ErrOrStderr(), err)
		err = exitStatus(statusFailed)
	}
	show()
	return err
}

func (p *plan) runOn(cmd *cobra.Command, sessions []*session) error {
	for i, st := range p.stages {
		st.kernel = sessions[0].kernels[i]
		printWarnings(cmd, st.kernel.Warnings())
	}
	p.sharesMemory = slices.ContainsFunc(sessions, func(s *session) bool { return s.device.Info().Type != compute.DiscreteGPU })
	defer p.release()
	if err := p.resolve(); err != nil {
		return err
	}
	if err := p.onEach(sessions, func(_ int, s *session) error { return s.load(p) }); err != nil {
		return err
	}
	p.release()
	if err := p.runSteps(cmd, sessions); err != nil {
		return err
	}
	if len(sessions) > 1 && !slices.ContainsFunc(p.outputs, (*output).streamed) {
		fmt.Fprintln(cmd.OutOrStdout(), "These devices agree:")
		for _, s := range sessions {
			fmt.Fprintln(cmd.OutOrStdout(), " ", s.device)
		}
	}
	return nil
}

// openSessions returns one session, or for "all", one for each device that can
// compile the shaders, best first.
func (p *plan) openSessions(ctx context.Context, options []compute.OpenOption) (sessions []*session, err error) {
	selectors := []string{p.selector()}
	if p.onAllDevices() {
		infos, err := compute.Devices(ctx)
		if err != nil {
			return nil, err
		}
		selectors = nil
		for _, info := range infos {
			selectors = append(selectors, info.Selector())
		}
		if _, err := chromium.Find(""); !errors.Is(err, chromium.ErrNotFound) {
			selectors = append(selectors, "browser")
		}
	}
	var leftOut []string
	for _, selector := range selectors {
		var s *session
		switch s, err = p.openSession(ctx, selector, options); {
		case err == nil:
			sessions = append(sessions, s)
		case errors.Is(err, compute.ErrCompile) || errors.Is(err, compute.ErrLimit) || errors.Is(err, compute.ErrUnsupported),
			selector == "browser" && errors.Is(err, compute.ErrNoDevice):
			leftOut = append(leftOut, fmt.Sprintf("left out %s: %v", selector, err))
		default:
			return sessions, err
		}
	}
	if sessions == nil {
		return nil, err
	}
	for _, message := range leftOut {
		p.warn(message)
	}
	if p.onAllDevices() && len(sessions) == 1 {
		p.warn("only " + sessions[0].selector + " can run this, so nothing is compared")
	}
	return sessions, nil
}

// onEach calls f for each session, and names the device if one of several fails.
func (p *plan) onEach(sessions []*session, f func(int, *session) error) error {
	for i, s := range sessions {
		if err := f(i, s); err != nil && p.onAllDevices() {
			return fmt.Errorf("on %s: %w", s.selector, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// runSteps keeps the devices in step, so that their results can be compared as
// they stream by.
func (p *plan) runSteps(cmd *cobra.Command, sessions []*session) error {
	ctx, bar := cmd.Context(), newProgressBar(cmd.ErrOrStderr())
	defer bar.clear()
	pace := pacer{batch: 1, since: time.Now()}
	for step := 1; step <= p.steps; step++ {
		due := step == p.steps || p.every > 0 && step%p.every == 0
		wait := pace.due() || due
		err := p.onEach(sessions, func(i int, s *session) error {
			err := s.step(ctx, p, func(share float64) {
				bar.show((float64(step-1) + (float64(i)+share)/float64(len(sessions))) / float64(p.steps))
			})
			if err == nil && wait {
				err = s.device.Wait(ctx)
			}
			return err
		})
		if err == nil && wait {
			pace.waited()
			bar.show(float64(step) / float64(p.steps))
		}
		if err == nil && due {
			bar.clear()
			err = p.report(ctx, sessions, step, cmd.OutOrStdout())
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return errors.Join(p.failures(), err)
		}
		if due && step < p.steps && !p.wanted() {
			return cmp.Or[error](p.failures(), exitStatus(statusClosedPipe))
		}
	}
	return p.failures()
}

// report writes the best device's outputs, even if another's differ.
func (p *plan) report(ctx context.Context, sessions []*session, step int, stdout io.Writer) error {
	if err := p.writeOutputs(ctx, sessions[0], step, stdout); err != nil {
		return err
	}
	return p.compare(ctx, sessions, step)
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
	if time.Since(p.since) > progressInterval {
		p.batch = max(p.queued/2, 1)
	} else {
		p.batch = max(p.batch, 2*p.queued)
	}
	p.queued, p.since = 0, time.Now()
}
