package computetest

import (
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/debugger"
	"github.com/tandem-gpu/tandem/compute"
)

// Trace launches a kernel, waits for it, and returns the steps of the invocation that has
// this gl_GlobalInvocationID. They come from a replay on the CPU, whatever the kernel's
// device, and go to the test's log as tandem run --trace prints them.
//
// The test fails if the launch does. If the replay does not come to an end, the test
// stops before the launch, which might hang the device.
func Trace(t testing.TB, k *compute.Kernel, grid compute.Grid, args compute.Args, invocation [3]uint32) *debugger.Trace {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	call, err := k.Bind(args)
	must(err)
	before, err := call.Snapshot(t.Context(), grid)
	must(err)
	trace, err := debugger.Follow(t.Context(), before, invocation, debugger.Options{})
	must(err)
	if trace.Stopped != "" {
		t.Fatal(trace)
	}
	defer func() {
		t.Helper()
		t.Log(strings.TrimSuffix(trace.String(), "\n"))
	}()
	launched, err := call.Start(grid)
	must(err)
	must(launched.Wait(t.Context()))
	after, err := call.Snapshot(t.Context(), compute.Count(0, 0, 0))
	must(err)
	before.SetResults(k.Program(), after)
	return trace
}
