package conformance

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

func TestAPendingReadsCopyIsShownAndFreed(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			const size = 2 << 20
			dev, want := backends.Open(t, selector), slices.Repeat([]uint32{7}, size/4)
			data := must(compute.Upload(dev, want))
			defer data.Close()
			copies := func(n int) bool {
				m := dev.Memory()
				return m.Buffers == 1+n && m.Bytes == int64(1+n)*size
			}
			waited, closed, dropped := must(data.StartRead()), must(data.StartRead()), must(data.StartRead())
			cancelled, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := closed.Wait(cancelled); !errors.Is(err, context.Canceled) {
				t.Fatalf("a cancelled wait gave %v", err)
			}
			if !copies(3) {
				t.Fatalf("with three reads: %+v", dev.Memory())
			}
			got := must(waited.Wait(t.Context()))
			same(t, must(waited.Wait(t.Context())), want)
			check(t, closed.Close())
			check(t, closed.Close())
			refused(t, expect.Err(closed.Wait(t.Context())), compute.ErrClosed, "the read is closed")
			if !copies(1) {
				t.Fatalf("with one read left: %+v", dev.Memory())
			}
			check(t, waited.Close())
			same(t, got, want)
			runtime.KeepAlive(dropped)
			for deadline := time.Now().Add(time.Minute); !copies(0) && time.Now().Before(deadline); time.Sleep(time.Millisecond) {
				runtime.GC()
			}
			if !copies(0) || dev.Memory().Collected != 1 {
				t.Errorf("after the last read was dropped: %+v", dev.Memory())
			}

			small := must(must(data.View(0, 4)).StartRead())
			check(t, small.Close())
			refused(t, expect.Err(small.Wait(t.Context())), compute.ErrClosed)
			check(t, dev.Wait(t.Context()))
		})
	}
}
