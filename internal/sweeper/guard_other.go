//go:build !unix

package sweeper

import "os/exec"

// A guard has nothing to do on Windows. There Chromium ends when its debugging
// pipe closes, and a browser's job objects take its children with it.
type guard struct{}

func startGuard(string) (*guard, error) { return &guard{}, nil }

func (*guard) adopt(*exec.Cmd) {}

func (*guard) finish() {}
