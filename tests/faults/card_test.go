package faults

import (
	"errors"
	"os"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

// TestACardRunsOutOfMemory fills a discrete GPU with buffers that are all in use.
// Other devices' memory is the host's; TestRealMemoryRunsOut bounds that.
func TestACardRunsOutOfMemory(t *testing.T) {
	if os.Getenv("TANDEM_LONG") == "" {
		t.Skip("filling a GPU disturbs its other users; set TANDEM_LONG to do so")
	}
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			dev := backends.Open(t, selector)
			if info := dev.Info(); info.Type != compute.DiscreteGPU || info.GlobalMemory == 0 {
				t.Skipf("%v is no card of a known size", dev)
			}
			fillAndFree(t, dev)
			if errors.Is(dev.Err(), compute.ErrDeviceLost) {
				t.Log("opening again after: ", dev.Err())
				expect.OK(t, dev.Close())
				dev = backends.Open(t, selector)
			}
			works(t, dev)
			again := expect.Must(compute.Alloc[uint32](dev, 1<<28))
			expect.Holds(t, expect.Must(again.View(1<<28-2, 1<<28)), []uint32{0, 0})
		})
	}
}

// fillAndFree allocates ever smaller buffers, each size until it is refused.
func fillAndFree(t *testing.T, dev *compute.Device) {
	works(t, dev)
	exhausted := func(err error) bool {
		var typed *compute.Error
		if err != nil && (!errors.As(err, &typed) || !errors.Is(err, compute.ErrOutOfMemory) && !errors.Is(err, compute.ErrDeviceLost)) {
			t.Fatalf("an error of the wrong kind: %v", err)
		}
		return err != nil
	}
	var held []*compute.Buffer[uint32]
	var bytes int64
	for _, size := range []int{1 << 30, 64 << 20, 4 << 20} {
		for {
			b, err := compute.Alloc[uint32](dev, size/4)
			if err == nil { // some drivers find the memory only now
				err = errors.Join(b.Write(b.Len()-1, []uint32{uint32(len(held) + 1)}), dev.Wait(t.Context()))
			}
			if exhausted(err) {
				t.Logf("with %d MiB in %d buffers: %v", bytes>>20, len(held), errors.Join(err, b.Close()))
				break
			}
			if held, bytes = append(held, b), bytes+int64(size); bytes > dev.Info().GlobalMemory {
				t.Fatalf("%d bytes were allocated on a card of %d", bytes, dev.Info().GlobalMemory)
			}
		}
	}
	for i, b := range held {
		var last [1]uint32
		if !exhausted(b.Read(t.Context(), b.Len()-1, last[:])) && last[0] != uint32(i+1) {
			t.Errorf("buffer %d ends in %d", i, last[0])
		}
	}
	for _, b := range held {
		expect.OK(t, b.Close())
	}
	exhausted(dev.Wait(t.Context()))
}
