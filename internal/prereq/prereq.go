// Package prereq decides what becomes of a test that needs something the machine may
// lack: a driver, a browser or a tool.
package prereq

import (
	"os"
	"os/exec"
	"testing"
)

// Met ends the test if err, which says what is missing, is not nil. It skips the test,
// but where CI is set it fails it, so that nothing goes untested there unseen.
func Met(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("CI") == "":
		t.Skip(err)
	default:
		t.Fatal(err)
	}
}

// Tool is Met for a program on the PATH.
func Tool(t testing.TB, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	Met(t, err)
}
