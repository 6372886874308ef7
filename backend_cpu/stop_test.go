package backend_cpu_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
)

const counting = `#version 450
layout(local_size_x = 2) in;
buffer Out { uint total[]; };
uniform uint stride;
void main() {
	for (uint i = 0; i < 2000; i += stride) total[gl_GlobalInvocationID.x]++;
}`

// count binds a kernel that never ends if stride is 0.
func count(t *testing.T, dev *compute.Device, n int, stride uint32) (*compute.Call, *compute.Buffer[uint32]) {
	t.Helper()
	total := must(compute.Alloc[uint32](dev, n))
	return must(must(dev.Compile(t.Context(), counting)).Bind(compute.Args{"total": total, "stride": stride})), total
}

func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func TestACancelledWaitStopsEndlessLoops(t *testing.T) {
	for _, selector := range []string{"cpu", "cpu:portable", "cpu:check"} {
		dev := open(t, selector)
		endless, total := count(t, dev, 1024, 0)
		for range 100 { // each with patience of its own, these would take minutes
			if err := endless.Run(1024); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := total.Download(soon(t)); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("the wait gave %v", err)
		}
		finite, result := count(t, dev, 2, 1)
		if err := finite.Run(2); err != nil {
			t.Fatal(err)
		}
		if got, err := result.Download(t.Context()); err != nil || got[1] != 2000 {
			t.Errorf("later work gave %v, %v", got, err)
		}
		if _, err := total.Download(t.Context()); !errors.Is(err, compute.ErrRun) {
			t.Errorf("reading what the stopped launch wrote gave %v", err)
		}
	}
}

func TestPollingLeavesOrdinaryWorkAlone(t *testing.T) {
	const n = 1 << 13
	dev := open(t, "cpu")
	call, total := count(t, dev, n, 1)
	if err := call.Run(n); err != nil {
		t.Fatal(err)
	}
	for errors.Is(dev.Wait(soon(t)), context.DeadlineExceeded) {
	}
	if got, err := total.Download(t.Context()); err != nil || got[n-1] != 2000 {
		t.Errorf("the work was lost: %v", err)
	}
}

func TestCancelAndCloseStopEndlessLoops(t *testing.T) {
	dev := open(t, "cpu")
	endless, _ := count(t, dev, 2, 0)
	if err := endless.RunSliced(soon(t), compute.Count(2, 1, 1), nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the sliced run gave %v", err)
	}
	if err := endless.Run(2); err != nil {
		t.Fatal(err)
	}
	<-soon(t).Done()
	if err := dev.Close(); err != nil {
		t.Error(err)
	}
}
