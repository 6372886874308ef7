//go:build cgo && linux

package native

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAStaticProgramGetsAnError(t *testing.T) {
	program := filepath.Join(t.TempDir(), "static")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", program, "-ldflags", "-s -w -linkmode external -extldflags -static", "../wgslcheck")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run := exec.CommandContext(t.Context(), program)
	if out, err := run.CombinedOutput(); run.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "without -static") {
		t.Errorf("%v\n%s", err, out)
	}
}
