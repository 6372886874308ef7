//go:build unix

package headless

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/chromium"
	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
)

// useScript makes a shell script the browser. It returns a function that gives the
// script's process number, or 0 if it never ran.
func useScript(t *testing.T, script string) (pid func() int) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho $$ >\"$0.pid\"\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TANDEM_BROWSER", path)
	return func() int {
		text, _ := os.ReadFile(path + ".pid")
		number, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		return number
	}
}

func open(t *testing.T) (dev *compute.Device, pid int) {
	t.Helper()
	chromiumtest.Require(t)
	path, _ := chromium.Find("")
	started := useScript(t, fmt.Sprintf("exec %q \"$@\"", path))
	dev, err := compute.Open(t.Context(), compute.Select("browser"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	return dev, started()
}

func TestRunsAKernelAndLeavesNoProcess(t *testing.T) {
	dev, pid := open(t)
	want := make([]uint32, 3<<20)
	for i := range want {
		want[i] = uint32(i)
	}
	x, err := compute.Upload(dev, want)
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := dev.Compile(t.Context(), "layout(local_size_x = 64) in; buffer B { uint x[]; }; void main() { x[gl_GlobalInvocationID.x] *= 3u; }")
	if err == nil {
		err = kernel.Run(len(want), compute.Args{"x": x})
	}
	if err != nil {
		t.Fatal(err)
	}
	for i := range want {
		want[i] *= 3
	}
	if got, err := x.Download(t.Context()); !slices.Equal(got, want) {
		t.Errorf("got %d values that differ, %v", len(got), err)
	}
	if err := dev.Close(); err != nil {
		t.Error(err)
	}
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the browser outlives its device: %v", err)
	}
}

func TestABrowserThatDiesIsALostDevice(t *testing.T) {
	dev, pid := open(t)
	x, err := compute.Upload(dev, []uint32{1})
	if err = errors.Join(err, syscall.Kill(pid, syscall.SIGKILL)); err != nil {
		t.Fatal(err)
	}
	for err == nil {
		_, err = x.Download(t.Context())
	}
	if !errors.Is(err, compute.ErrDeviceLost) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyItsNameStartsABrowser(t *testing.T) {
	started := useScript(t, "echo no display >&2; exit 1")
	compute.Platforms(t.Context())
	for _, selector := range []string{"", "all", "software", "gpu", "wgpu", "swiftshader"} {
		if _, _ = compute.Devices(t.Context(), compute.Select(selector)); started() != 0 {
			t.Fatalf("%q started a browser", selector)
		}
	}
	if _, err := compute.Open(t.Context(), compute.Select("browser")); !errors.Is(err, compute.ErrNoDevice) || started() == 0 {
		t.Errorf("got %v", err)
	}
}

func TestGivingUpEndsABrowserThatHangs(t *testing.T) {
	started := useScript(t, "exec sleep 1000")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if started() != 0 {
				cancel()
			}
		}
	}()
	_, err := compute.Open(ctx, compute.Select("browser"))
	if cancel(); !errors.Is(err, context.Canceled) || !errors.Is(syscall.Kill(started(), 0), syscall.ESRCH) {
		t.Errorf("got %v, or process %d is left", err, started())
	}
}
