package piglit

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// exceptions are the tests that need what a device may lack. There the kit must say so.
var exceptions = map[string]struct {
	reason  string
	applies func(compute.Info) bool
	err     error
}{
	"border-color.shader_test": {
		"WebGPU's samplers have no border colour",
		func(info compute.Info) bool { return !info.BorderColor }, compute.ErrUnsupported,
	},
}

// eachFile runs test on every device with each file of one of the suite's folders.
func eachFile(t *testing.T, folder string, count int, test func(t *testing.T, dev *compute.Device, name, text string)) {
	shared := os.Getenv("TANDEM_SHARED")
	if shared == "" {
		t.Skip("TANDEM_SHARED is not set")
	}
	folder = filepath.Join(shared, "suites", "piglit", folder)
	files, err := os.ReadDir(folder)
	if err != nil || len(files) < count {
		t.Fatalf("%s has %d files, want %d: %v", folder, len(files), count, err)
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		t.Parallel()
		// A script waits for each probe, and in the browser that is most of its time.
		const atOnce = 16
		var running sync.WaitGroup
		turns := make(chan struct{}, atOnce)
		for i, file := range files {
			if testing.Short() && len(files) > 100 && i%10 != 0 {
				continue
			}
			turns <- struct{}{}
			running.Go(func() {
				defer func() { <-turns }()
				t.Run(file.Name(), func(t *testing.T) {
					text, err := os.ReadFile(filepath.Join(folder, file.Name()))
					if err != nil {
						t.Fatal(err)
					}
					test(t, dev, file.Name(), string(text))
				})
			})
		}
		running.Wait()
	})
}

func script(t *testing.T, dev *compute.Device, name, text string) {
	err := runScript(t.Context(), dev, text)
	if e, ok := exceptions[name]; ok && e.applies(dev.Info()) {
		if !errors.Is(err, e.err) {
			t.Fatalf("got %v, want %v: %s", err, e.err, e.reason)
		}
		t.Log("refused, as expected: ", e.reason)
	} else if err != nil {
		t.Error(err)
	}
}

func TestBuiltIns(t *testing.T)  { eachFile(t, "built-ins", 1017, script) }
func TestExecution(t *testing.T) { eachFile(t, "execution", 29, script) }

func TestCompile(t *testing.T) {
	eachFile(t, "compile", 30, func(t *testing.T, dev *compute.Device, name, text string) {
		k, err := dev.Compile(t.Context(), text, compute.Name(name))
		if err == nil {
			err = k.Close()
		}
		switch refuse := strings.Contains(text, "expect_result: fail"); {
		case refuse && !errors.Is(err, compute.ErrCompile):
			t.Errorf("got %v, want a compile error", err)
		case !refuse && err != nil:
			t.Error(err)
		}
	})
}

// TestRunnerNoticesFailures shows that the probes can fail, and that no command is passed over.
func TestRunnerNoticesFailures(t *testing.T) {
	const start = `[require]
GLSL >= 4.30
[compute shader]
layout(local_size_x = 1) in;
layout(binding = 2) buffer B { int n; };
layout(binding = 0) uniform atomic_uint count;
writeonly uniform image2D picture;
uniform vec4 color;
void main() { n *= 2; atomicCounterIncrement(count); imageStore(picture, ivec2(1, 0), color); }
[test]
ssbo 2 4
ssbo 2 subdata int 0 -4
atomic counters 1
texture rgbw 3 (2, 2) GL_RGBA8
image texture 3 GL_RGBA8
fb tex 2d 3
uniform int picture 3
uniform vec4 color 0 0.5 1 1
compute 1 1 1
`
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for probe, want := range map[string]error{
			"probe ssbo int 2 0 == -8": nil, "probe ssbo int 2 0 == 8": errProbe,
			"probe atomic counter 0 == 1": nil, "probe atomic counter 0 == 0": errProbe,
			"probe rgb 1 0 0 0.5 1": nil, "probe rgb 1 0 0 0.52 1": errProbe,
			"probe rgb 0 1 0 0 1": nil, "probe all rgba 1 0 0 1": errProbe,
		} {
			if err := runScript(t.Context(), dev, start+probe); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", probe, err, want)
			}
		}
		for _, line := range []string{"draw rect 0 0 1 1", "probe rgb 0 0 1"} {
			if runScript(t.Context(), dev, start+line) == nil {
				t.Errorf("%q passed", line)
			}
		}
	})
}
