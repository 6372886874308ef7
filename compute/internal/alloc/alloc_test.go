package alloc

import (
	"errors"
	"runtime"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// card is a driver that only counts the bytes it holds.
type card struct {
	driver.Device
	held int64
}

type buffer struct {
	*card
	size int64
}

func (b *buffer) Release()        { b.held -= b.size }
func (c *card) Info() driver.Info { return driver.Info{} }

func (c *card) NewBuffer(size int64) (driver.Buffer, error) {
	c.held += size
	return &buffer{c, size}, nil
}

const mib = 1 << 20

// open returns the allocator of a card with room for 4 MiB.
func open(t *testing.T) (*Allocator, *card) {
	q, c := queue.New(queue.Owner{MayWait: func() error { return nil }}), new(card)
	if err := q.Start(c); err != nil {
		t.Fatal(err)
	}
	c.held = 0
	return New(q, &driver.Info{Type: driver.DiscreteGPU, GlobalMemory: 4*mib + queue.StatusBytes, Limits: driver.Limits{BufferBytes: 8 * mib}}), c
}

// holds checks the books, and what the driver holds once all that is closed has been released.
func holds(t *testing.T, a *Allocator, c *card, want Usage, held int64) {
	t.Helper()
	if err := a.reclaim(t.Context()); err != nil || a.Usage() != want || len(a.List()) != want.Buffers || c.held != held {
		t.Errorf("the usage is %+v with %d bytes held (%v), want %+v with %d", a.Usage(), c.held, err, want, held)
	}
}

func TestOnlyListedMemoryIsInTheBooks(t *testing.T) {
	a, c := open(t)
	listed, own := &Memory{Size: 300, Listed: true}, new(Memory)
	if err := errors.Join(a.Buffer(t.Context(), listed), a.Buffer(t.Context(), own)); err != nil {
		t.Fatal(err)
	}
	holds(t, a, c, Usage{Buffers: 1, Bytes: 300, PeakBytes: 300}, 512+256)
	listed.Close()
	listed.Close()
	own.Close()
	holds(t, a, c, Usage{PeakBytes: 300}, 0)
	if err := a.Buffer(t.Context(), &Memory{Size: 8*mib + 1}); !errors.Is(err, driver.ErrLimit) {
		t.Errorf("a buffer past the limit gave %v", err)
	}
}

func TestScratchTakesTheSmallestThatFits(t *testing.T) {
	a, c := open(t)
	scratch := func(size int64) *Memory {
		m := &Memory{Size: size}
		if err := a.Scratch(t.Context(), m); err != nil {
			t.Fatal(err)
		}
		return m
	}
	all := []*Memory{scratch(4096), scratch(256), scratch(1024)}
	for _, m := range all {
		m.Close()
	}
	if scratch(300).Buffer != all[2].Buffer {
		t.Error("300 bytes did not take the idle 1024")
	}
	holds(t, a, c, Usage{IdleBytes: 4096 + 256}, 4096+256+1024)
	scratch(8192) // in place of the largest
	holds(t, a, c, Usage{IdleBytes: 256}, 8192+256+1024)
	a.Trim()
	holds(t, a, c, Usage{}, 8192+1024)
}

func TestAFullCardGivesUpWhatNobodyWants(t *testing.T) {
	a, c := open(t)
	kept, dropped, closed, idle := &Memory{Size: mib, Listed: true}, &Memory{Size: mib, Listed: true}, &Memory{Size: mib}, &Memory{Size: mib}
	ctx := t.Context()
	if err := errors.Join(a.Buffer(ctx, kept), a.Buffer(ctx, dropped), a.Buffer(ctx, closed), a.Scratch(ctx, idle)); err != nil {
		t.Fatal(err)
	}
	defer runtime.KeepAlive(kept.NewHandle())
	dropped.NewHandle()
	closed.Close()
	idle.Close()
	if err := a.Buffer(ctx, &Memory{Size: 3 * mib}); err != nil {
		t.Fatal(err)
	}
	if err := a.Buffer(ctx, &Memory{Size: 1}); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("a full card gave %v", err)
	}
	holds(t, a, c, Usage{Buffers: 1, Bytes: mib, PeakBytes: 2 * mib, Collected: 1}, 4*mib)
}
