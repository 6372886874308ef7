// Package computetest runs users' tests on every device that is present.
//
// A test fails if checked mode finds a bug in one of its shaders, if an assert
// fails, if queued work fails unseen or the device is lost, or if it leaves a buffer
// or image open. What its shaders print goes to the test's log.
//
// The devices are those of the backends that the test imports. Import backend_cpu
// among them, as it is the one with a checked mode. TANDEM_DEVICE narrows them to
// those that it selects.
package computetest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// Each runs test as a subtest on every device that the options allow, and on the
// checked mode of any that has one. Each subtest has a device of its own, as from Open.
func Each(t *testing.T, test func(t *testing.T, dev *compute.Device), options ...compute.OpenOption) {
	t.Helper()
	for _, selector := range selectors(t, options) {
		t.Run(selector, func(t *testing.T) {
			t.Helper()
			test(t, Open(t, slices.Concat(options, []compute.OpenOption{compute.Select(selector)})...))
		})
	}
}

// Compare is Each for a test with a result. It fails on a device whose result
// differs from that of the first, which it returns. The test must not be parallel.
func Compare[T any](t *testing.T, tolerance Tolerance, test func(t *testing.T, dev *compute.Device) []T, options ...compute.OpenOption) []T {
	t.Helper()
	var first []T
	reference := ""
	Each(t, func(t *testing.T, dev *compute.Device) {
		t.Helper()
		got := test(t, dev)
		// The subtest's name tells a checked mode from its device.
		name := fmt.Sprintf("%s (%s)", path.Base(t.Name()), dev.Info().Name)
		if reference == "" {
			first, reference = slices.Clone(got), name
		} else if err := Diff(got, first, tolerance); err != nil {
			t.Errorf("%s differs from %s: %v", name, reference, err)
		}
	}, options...)
	return first
}

// selectors lists the devices, checked ones first: a bug that they find may hang another.
func selectors(t *testing.T, options []compute.OpenOption) []string {
	t.Helper()
	options = slices.Concat([]compute.OpenOption{compute.Select(os.Getenv("TANDEM_DEVICE"))}, options)
	devices, err := compute.Devices(t.Context(), options...)
	if len(devices) == 0 {
		t.Fatalf("there is no device to test on: %v", err)
	}
	var checked, plain []string
	for _, info := range devices {
		if plain = append(plain, info.Selector()); slices.Contains(info.Modes, "check") {
			checked = append(checked, info.Backend+":check")
		}
	}
	return append(checked, plain...)
}

// Open opens a device for one test, with debugPrintfEXT and assert turned on. When
// the test ends, it waits for the device, fails the test as the package describes,
// and closes the device. A test that closes the device itself forgoes those checks.
func Open(t testing.TB, options ...compute.OpenOption) *compute.Device {
	t.Helper()
	dev, err := compute.Open(t.Context(), slices.Concat(options, []compute.OpenOption{compute.Debug(reporter(t))})...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		t.Helper()
		if !errors.Is(dev.Err(), compute.ErrClosed) {
			audit(t, dev)
		}
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	})
	return dev
}

// reporter logs lines, and fails the test once for each place with a finding.
func reporter(t testing.TB) func(compute.Report) {
	seen := map[string]bool{}
	return func(r compute.Report) {
		if text := r.Output(); text != "" {
			t.Log(strings.TrimSuffix(text, "\n"))
		}
		for _, f := range r.Findings {
			if place := fmt.Sprint(f.Bug, f.Position, f.Source); !seen[place] {
				seen[place] = true
				t.Error(f)
			}
		}
	}
}

// audit finds what a finished test left behind.
func audit(t testing.TB, dev *compute.Device) {
	t.Helper()
	if t.Failed() || t.Skipped() { // it may have stopped early, with an endless loop queued
		return
	}
	var reported compute.Findings
	if err := dev.Wait(context.Background()); err != nil && !errors.As(err, &reported) {
		t.Errorf("queued work failed: %v", err)
	}
	if m := dev.Memory(); m.Buffers+m.Images+m.Collected > 0 {
		t.Errorf("the test leaked %d of its buffers and images on %v; close each, with defer for instance",
			m.Buffers+m.Images+m.Collected, dev)
	}
}
