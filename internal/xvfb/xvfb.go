// Package xvfb gives a test a display of its own, on a virtual X server.
package xvfb

import (
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/internal/rerun"
)

// Inside reports whether the top-level test t has such a display. If it has
// not, Inside runs the test again in a process that has, and passes the outcome
// on to t; the caller then just returns. Without xvfb-run the test is skipped,
// except in CI, where it fails.
func Inside(t *testing.T) bool {
	t.Helper()
	prereq.Tool(t, "xvfb-run")
	return rerun.Inside(t, "xvfb-run", "-a")
}
