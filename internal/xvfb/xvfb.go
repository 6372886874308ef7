// Package xvfb gives a test a display of its own, on a virtual X server.
package xvfb

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
)

const marker = "TANDEM_INSIDE_XVFB"

// Inside reports whether the top-level test t has such a display. If it has
// not, Inside runs the test again in a process that has, and passes the outcome
// on to t; the caller then just returns. Without xvfb-run the test is skipped,
// except in CI, where it fails.
func Inside(t *testing.T) bool {
	t.Helper()
	if os.Getenv(marker) != "" {
		return true
	}
	prereq.Tool(t, "xvfb-run")
	cmd := exec.CommandContext(t.Context(), "xvfb-run", "-a", os.Args[0], "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
	cmd.Env = append(os.Environ(), marker+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("under Xvfb: %v\n%s", err, out)
	}
	return false
}
