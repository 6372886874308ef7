package runner

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/internal/chromium"
)

// processesUsing returns the command lines, by process id, that mention dir.
func processesUsing(dir string) map[int]string {
	found := map[int]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), dir+"/") {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			found[pid] = string(line)
		}
	}
	return found
}

// startSpinning starts a runner in another process, with dir for its files, and
// waits until its program is in an endless loop.
func startSpinning(t *testing.T) (runner *exec.Cmd, output *bufio.Reader, dir string) {
	t.Helper()
	dir, err := os.MkdirTemp("", "spin") // t.TempDir's names are too long for a socket.
	if err != nil {
		t.Fatal(err)
	}
	runner = exec.CommandContext(t.Context(), os.Args[0])
	runner.Env = append(os.Environ(), childVariable+"="+probePath(t), "TMPDIR="+dir)
	pipe, err := runner.StdoutPipe()
	if err == nil {
		err = runner.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = runner.Wait(), os.RemoveAll(dir) })
	output = bufio.NewReader(pipe)
	if line, err := output.ReadString('\n'); line != "spinning\n" {
		t.Fatalf("got %q, %v", line, err)
	}
	return runner, output, dir
}

func wantNothingLeft(t *testing.T, dir string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		files, _ := os.ReadDir(dir)
		processes := processesUsing(dir)
		if len(files)+len(processes) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("left behind: %v %v", files, processes)
		}
	}
}

func TestAKilledRunnerLeavesNothing(t *testing.T) {
	runner, _, dir := startSpinning(t)
	if n := len(processesUsing(dir)); n < 3 && !chromium.IsFirefox(os.Getenv("TANDEM_BROWSER")) || n == 0 {
		t.Fatalf("found only %d of the browser's processes", n)
	}
	if err := runner.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	wantNothingLeft(t, dir)
}

func TestAKilledTabOrBrowserIsAnError(t *testing.T) {
	for flag, want := range map[string]string{"--type=renderer": "tab crashed", "about:blank": "browser ended"} {
		_, output, dir := startSpinning(t)
		for pid, line := range processesUsing(dir) {
			if strings.Contains(line, flag) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		if line, _ := output.ReadString('\n'); !strings.Contains(line, want) {
			t.Errorf("after killing %s, got %q, want %q", flag, line, want)
		}
		wantNothingLeft(t, dir)
	}
}
