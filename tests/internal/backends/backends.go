// Package backends gives tests the devices to run on: natively OpenGL, WebGPU and
// the CPU device, and as wasm the browser's WebGPU.
package backends

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"           // under test
	_ "github.com/tandem-gpu/tandem/backend_gl"            // under test
	_ "github.com/tandem-gpu/tandem/backend_vk"            // for TANDEM_TEST_DEVICES=vk
	_ "github.com/tandem-gpu/tandem/backend_wgpu"          // under test
	_ "github.com/tandem-gpu/tandem/backend_wgpu/headless" // for TANDEM_TEST_DEVICES=browser
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/prereq"
	_ "github.com/tandem-gpu/tandem/internal/shaders/validate" // checks the tree after each pass
)

// Selectors returns the devices to test: those in TANDEM_TEST_DEVICES, separated
// by commas, or else one for each backend.
func Selectors() []string {
	all := "gl,wgpu,cpu"
	if runtime.GOOS == "js" {
		all = "wgpu"
	}
	return strings.Split(cmp.Or(os.Getenv("TANDEM_TEST_DEVICES"), all), ",")
}

// Open opens a device of the test's own, which is closed when the test ends. A
// device that does not open fails the test in CI, and elsewhere leaves it out.
func Open(t testing.TB, selector string, options ...compute.OpenOption) *compute.Device {
	t.Helper()
	dev := open(t, selector, options...)
	t.Cleanup(func() {
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	})
	return dev
}

func open(t testing.TB, selector string, options ...compute.OpenOption) *compute.Device {
	t.Helper()
	dev, err := compute.Open(context.Background(), append(options, compute.Select(selector))...)
	if err != nil && os.Getenv("TANDEM_TEST_DEVICES") != "" {
		t.Fatal(err)
	}
	prereq.Met(t, err)
	return dev
}

var shared struct {
	sync.Mutex
	devices map[string]*compute.Device
}

// Shared returns the device that all tests of this process share, as opening one
// is slow. A test must not close it.
func Shared(t testing.TB, selector string) *compute.Device {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.devices == nil {
		shared.devices = map[string]*compute.Device{}
	}
	if shared.devices[selector].Err() != nil {
		shared.devices[selector] = open(t, selector)
	}
	return shared.devices[selector]
}

// Each runs a subtest on each shared device.
func Each(t *testing.T, test func(t *testing.T, dev *compute.Device)) {
	t.Helper()
	for _, selector := range Selectors() {
		t.Run(selector, func(t *testing.T) { test(t, Shared(t, selector)) })
	}
}

// Lowered opens a device of the test's own that lacks what words say, as in TANDEM_LOWER.
// Such tests compile many long shaders, so -short leaves them out.
func Lowered(t testing.TB, selector, words string) *compute.Device {
	t.Helper()
	if testing.Short() {
		t.Skip("emulation is not tested with -short")
	}
	const variable = "TANDEM_LOWER"
	defer t.Setenv(variable, os.Getenv(variable))
	t.Setenv(variable, words)
	return Open(t, selector)
}

// EachLowered runs a subtest on each device but the CPU device, opened with Lowered.
func EachLowered(t *testing.T, words string, test func(t *testing.T, dev *compute.Device)) {
	t.Helper()
	for _, selector := range Selectors() {
		if !strings.HasPrefix(selector, "cpu") {
			t.Run(selector, func(t *testing.T) { test(t, Lowered(t, selector, words)) })
		}
	}
}
