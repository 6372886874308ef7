// Package sweeper leaves no process or file of a browser behind, however the program
// that started it ends.
package sweeper

import (
	"errors"
	"os"
	"os/exec"
)

// A Sweeper owns a private temporary folder, and the processes that it adopts.
type Sweeper struct {
	Dir   string
	guard *guard
}

// Start makes the folder.
func Start() (*Sweeper, error) {
	dir, err := os.MkdirTemp("", "tandem-")
	if err != nil {
		return nil, err
	}
	guard, err := startGuard(dir)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Sweeper{dir, guard}, nil
}

// Adopt takes a browser that is about to start, and its children.
func (s *Sweeper) Adopt(browser *exec.Cmd) { s.guard.adopt(browser) }

// Sweep kills the processes, calls wait, which returns when the browser has ended, and removes the folder.
func (s *Sweeper) Sweep(wait func()) {
	s.guard.finish()
	wait()
	_ = os.RemoveAll(s.Dir) // At worst a temporary folder stays.
}
