package faults

import (
	"errors"
	"syscall"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/rerun"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
	"github.com/tandem-gpu/tandem/tests/internal/footprint"
)

// Mesa's software devices run out of a limited address space,
// and the CPU device of its budget, whose pages are never touched.
func TestRealMemoryRunsOut(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			if rerun.Inside(t) {
				exhaust(t, backends.Open(t, selector))
			}
		})
	}
}

func exhaust(t *testing.T, dev *compute.Device) {
	info, size := dev.Info(), 512<<20
	if info.Type != compute.CPU {
		t.Skip("a GPU is for TestACardRunsOutOfMemory")
	}
	works(t, dev)
	if !info.Interprets {
		size = 256 << 20
		room := uint64(footprint.Status(t, "VmSize")<<10 + 3*size + size*3/4)
		expect.OK(t, syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: room, Max: room}))
	}
	var held []*compute.Buffer[byte]
	b, err := compute.Alloc[byte](dev, size)
	for ; err == nil && len(held) < 4096; b, err = compute.Alloc[byte](dev, size) {
		held = append(held, b)
	}
	t.Logf("after %d buffers: %v", len(held), err)
	expect.Refused(t, err, compute.ErrOutOfMemory, "in use")
	expect.OK(t, errors.Join(dev.Err(), held[0].Close(), held[1].Close()))
	tail := expect.Must(expect.Must(compute.Alloc[byte](dev, size)).View(size-4, size))
	expect.Holds(t, tail, make([]byte, 4))
	works(t, dev)
	expect.OK(t, held[len(held)-1].Close()) // keeps them all alive until here
}
