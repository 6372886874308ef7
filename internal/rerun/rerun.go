// Package rerun gives a test a process of its own.
package rerun

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

const marker = "TANDEM_TEST_CHILD"

// Inside reports whether t is in such a process. If it is not, Inside runs the test
// again by itself, under the command wrapper if there is one, and passes the output and
// the outcome on to t; the caller then just returns.
func Inside(t *testing.T, wrapper ...string) bool {
	t.Helper()
	if os.Getenv(marker) != "" {
		return true
	}
	line := slices.Concat(wrapper, []string{os.Args[0], "-test.v", "-test.run=^" + regexp.QuoteMeta(t.Name()) + "$"})
	child := exec.CommandContext(t.Context(), line[0], line[1:]...)
	child.Env = append(os.Environ(), marker+"=1")
	out, err := child.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Fatal(err)
	}
	return false
}
