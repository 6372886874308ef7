//go:build cgo

package device

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/internal/rerun"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// TestUnderXvfb runs this package's tests again on a hidden GLFW window.
func TestUnderXvfb(t *testing.T) {
	t.Setenv("DISPLAY", ":none")
	if os.Getenv(glcontext.Setting) != "" {
		t.Skip("the kind of context is forced")
	}
	t.Setenv(glcontext.Setting, "glfw")
	if _, err := Adapters(t.Context()); err != nil && strings.Contains(err.Error(), "egl build tag") {
		t.Skip(err)
	} else if err == nil || !strings.Contains(err.Error(), "the display does not open") {
		t.Errorf("with a wrong DISPLAY: %v", err)
	}
	prereq.Tool(t, "xvfb-run")
	if out, err := exec.CommandContext(t.Context(), "xvfb-run", "-a", os.Args[0]).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestWrongSettingIsNamed(t *testing.T) {
	t.Setenv(glcontext.Setting, "wgl")
	if _, err := Adapters(t.Context()); err == nil || !strings.Contains(err.Error(), `TANDEM_GL_CONTEXT is "wgl"`) {
		t.Errorf("got %v", err)
	}
}

type footprint struct{ threads, descriptors, residentKiB int }

func measureFootprint() footprint {
	debug.FreeOSMemory()
	time.Sleep(50 * time.Millisecond) // a thread ends just after its last job
	f := footprint{threads: len(must(os.ReadDir("/proc/self/task"))), descriptors: len(must(os.ReadDir("/proc/self/fd")))}
	_, rest, _ := strings.Cut(string(must(os.ReadFile("/proc/self/status"))), "VmRSS:")
	must(fmt.Sscan(rest, &f.residentKiB))
	return f
}

// Each device is closed with work in flight and 6 MiB of objects unreleased.
//
// It runs in a process with one C heap. By default each new thread of the driver takes
// another of glibc's, whose free memory would count as growth until all had been used.
func TestOpeningAndClosingLeaksNothing(t *testing.T) {
	adapter, data := firstAdapter(t), noise(2<<20)
	if !rerun.Inside(t, "env", "MALLOC_ARENA_MAX=1") {
		return
	}
	cycles := func(n int) footprint {
		for range n {
			d := must(adapter.Open(t.Context(), driver.Config{Log: func(int, string) {}, Lost: func(error) {}})).(*Device)
			b := must(d.NewBuffer(int64(len(data))))
			must(d.NewImage(driver.ImageDesc{Dim: tree.Dim2D, Format: "rgba8", Size: [3]int{512, 512, 1}, Levels: 1}))
			if err := d.Write(t.Context(), b, 0, data); err != nil {
				t.Fatal(err)
			}
			must(d.Submit([]driver.Command{add(must(addKernel(t, d, addSource, nil)), b, 1), read(b, 1<<20)}))
			if err := d.Close(); err != nil {
				t.Fatal(err)
			}
		}
		return measureFootprint()
	}
	n := 20
	if os.Getenv("TANDEM_LONG") != "" {
		n = 200
	}
	before := cycles(10) // lets the allocators and the Go runtime's threads settle
	after := cycles(n)
	t.Logf("%+v, then %d cycles, then %+v", before, n, after)
	if after.threads > before.threads+4 || after.descriptors > before.descriptors || after.residentKiB > before.residentKiB+16<<10 {
		t.Error("the process grew")
	}
}
