//go:build unix

package sweeper

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A guard is a shell that waits for the end of a pipe from this process, and
// then kills the browser's process group and removes its files. The kernel
// closes the pipe however this process ends, so this covers SIGKILL too.
//
// The group is led by a second shell that waits likewise. It exists before the
// browser does, and keeps the group's number from being reused.
type guard struct {
	leader, sweeper *exec.Cmd
	pipe            io.Closer
}

// A dying browser may still write a file, hence the second try.
const sweepScript = `read _; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }`

func startGuard(dir string) (*guard, error) {
	leader, _, err := startShell("read _")
	if err != nil {
		return nil, err
	}
	sweeper, pipe, err := startShell(sweepScript, fmt.Sprint(leader.Process.Pid), dir)
	if err != nil {
		_ = leader.Process.Kill()
		_ = leader.Wait()
		return nil, err
	}
	return &guard{leader, sweeper, pipe}, nil
}

// startShell runs a script in a process group of its own, out of Ctrl-C's reach.
func startShell(script string, args ...string) (*exec.Cmd, io.Closer, error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", script, "tandem-browser-guard"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("starting the shell that cleans up after the browser: %w", err)
	}
	return cmd, pipe, nil
}

// adopt puts the browser, about to start, in the guarded group.
func (g *guard) adopt(browser *exec.Cmd) {
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
}

// finish kills the group now. Its statuses say only that it was killed.
func (g *guard) finish() {
	_ = g.pipe.Close()
	_ = g.sweeper.Wait()
	_ = g.leader.Process.Kill()
	_ = g.leader.Wait()
}
