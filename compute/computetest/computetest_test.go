package computetest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/compute/driver"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// run runs four invocations of body and ignores what they may get wrong.
func run(t *testing.T, dev *compute.Device, body string) []float32 {
	t.Helper()
	source := "#version 450\nlayout(local_size_x = 4) in; buffer Y { float y[]; };\nvoid main() { uint i = gl_GlobalInvocationID.x; " + body + " }"
	y := must(compute.Alloc[float32](dev, 4))
	t.Cleanup(func() { _ = y.Close() })
	if err := must(dev.Compile(t.Context(), source)).Run(4, compute.Args{"y": y}); err != nil {
		t.Fatal(err)
	}
	values, _ := y.Download(t.Context())
	return values
}

func TestCompareRunsEveryDevice(t *testing.T) {
	t.Setenv("TANDEM_DEVICE", "")
	var names []string
	got := computetest.Compare(t, computetest.Tolerance{}, func(t *testing.T, dev *compute.Device) []float32 {
		names = append(names, t.Name()[strings.Index(t.Name(), "/")+1:])
		return run(t, dev, "y[i] = i * i;")
	})
	if !slices.Equal(got, []float32{0, 1, 4, 9}) || !slices.Equal(names, []string{"cpu:check", "cpu:0"}) {
		t.Errorf("got %v on %v", got, names)
	}
}

func TestTraceGivesAnInvocationsValues(t *testing.T) {
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		const source = `#version 450
			layout(local_size_x = 4) in; buffer Y { float y[]; };
			void main() { for (int j = 0; j < 3; j++) y[gl_GlobalInvocationID.x] += 1.0 / (1 << j); }`
		y := must(compute.Alloc[float32](dev, 4))
		defer y.Close()
		trace := computetest.Trace(t, must(dev.Compile(t.Context(), source)), compute.Count(4, 1, 1), compute.Args{"y": y}, [3]uint32{2})
		if got := trace.Values("y[2]"); !slices.Equal(got, []string{"1.0", "1.5", "1.75"}) {
			t.Errorf("the trace has %v", got)
		}
		if got := must(y.Download(t.Context())); got[0] != 1.75 {
			t.Errorf("the launch left %v", got)
		}
	})
}

// losable is a backend of another's first adapter, whose device a test can lose.
type losable struct {
	driver.Backend
	driver.Adapter
	name string
	lose func(error)
}

func (l *losable) Name() string { return l.name }

func (l *losable) Adapters(ctx context.Context) ([]driver.Adapter, error) {
	l.Adapter = must(l.Backend.Adapters(ctx))[0]
	return []driver.Adapter{l}, nil
}

func (l *losable) Open(ctx context.Context, config driver.Config) (driver.Device, error) {
	l.lose = config.Lost
	return l.Adapter.Open(ctx, config)
}

// failures are tests that must fail, by the words that they must fail with.
var failures = map[string]func(t *testing.T, dev *compute.Device) []float32{
	"the cable was pulled": func(t *testing.T, _ *compute.Device) []float32 {
		cpu := &losable{Backend: driver.Backends()[0]}
		cpu.name = fmt.Sprint("losable", len(driver.Backends()))
		driver.Register(cpu)
		dev := computetest.Open(t, compute.Select(cpu.Name()))
		cpu.lose(errors.New("the cable was pulled"))
		<-dev.Lost()
		return nil
	},
	"shader:3:49: data race": func(t *testing.T, dev *compute.Device) []float32 { return run(t, dev, "y[0] = i;")[:0] },
	"failed assert: too big": func(t *testing.T, dev *compute.Device) []float32 {
		return run(t, dev, `y[i] = 1; assert(i < 3, "too big");`)
	},
	"y[0] = 3.0  |  gl_LocalInvocationIndex": func(t *testing.T, dev *compute.Device) []float32 { // the trace of a race is logged
		k := must(dev.Compile(t.Context(), "#version 450\nlayout(local_size_x = 4) in; buffer Y { float y[]; }; void main() { y[0] = gl_LocalInvocationIndex; }"))
		computetest.Trace(t, k, compute.Count(4, 1, 1), compute.Args{"y": must(compute.Alloc[float32](dev, 1))}, [3]uint32{3})
		return nil
	},
	"leaked 1 of its buffers": func(_ *testing.T, dev *compute.Device) []float32 {
		must(compute.Alloc[float32](dev, 1))
		for dev.Memory().Collected == 0 {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
		return nil
	},
	"cpu:0 (Tandem CPU) differs from cpu:check (Tandem CPU): element [2] is 5, want 9": func(t *testing.T, dev *compute.Device) []float32 {
		return run(t, dev, fmt.Sprintf("y[i] = i < 2 ? 0 : %d;", len(t.Name()[strings.Index(t.Name(), "/")+1:])))
	},
}

func TestFailures(t *testing.T) {
	const variable = "COMPUTETEST_FAILURE"
	if test := failures[os.Getenv(variable)]; test != nil {
		computetest.Compare(t, computetest.Tolerance{Relative: 0.1}, test)
		return
	}
	if runtime.GOOS == "js" {
		t.Skip("a failing test needs a process of its own")
	}
	for words := range failures {
		child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^TestFailures$")
		child.Env = append(os.Environ(), "TANDEM_DEVICE=cpu", variable+"="+words)
		if out, err := child.CombinedOutput(); err == nil || !strings.Contains(string(out), words) {
			t.Errorf("want a failure with %q, got %v:\n%s", words, err, out)
		}
	}
}
