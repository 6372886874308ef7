package engine

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

// open opens the first adapter of this platform's binding.
func open(t testing.TB) *Device {
	t.Helper()
	adapters, err := Backend(listAdapters).Adapters(t.Context())
	prereq.Met(t, err)
	d, err := adapters[0].Open(t.Context(), driver.Config{Log: func(int, string) {}, Lost: func(error) {}})
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d.(*Device)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newBuffer(t testing.TB, d *Device, size int) driver.Buffer {
	t.Helper()
	b, err := d.NewBuffer(int64(size))
	must(t, err)
	return b
}

// submit runs commands to their end, and returns what each read.
func submit(t testing.TB, d *Device, commands []driver.Command) [][]byte {
	t.Helper()
	f, err := d.Submit(commands)
	must(t, err)
	defer f.Release()
	must(t, f.Wait(t.Context()))
	data := make([][]byte, len(commands))
	for i, c := range commands {
		must(t, c.Err)
		if c.Op == driver.OpRead {
			data[i] = make([]byte, c.Size)
			must(t, f.Data(i, 0, data[i]))
		}
	}
	return data
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// The batches are large enough to overflow the ring and the pool of read-backs.
func TestBatchesMatchAModel(t *testing.T) {
	d := open(t)
	const size = driver.MaxInline
	buffers := []driver.Buffer{newBuffer(t, d, size), newBuffer(t, d, size)}
	model := [][]byte{make([]byte, size), make([]byte, size)}
	rng := rand.New(rand.NewPCG(1, 2))
	for round, count := range []int{1, 3, 3, 20, 400, 2} {
		commands, want := make([]driver.Command, count), make([][]byte, count)
		for i := range commands {
			a, n := rng.IntN(2), 4+4*rng.IntN(size/4)
			at := 4 * rng.IntN((size-n)/4+1)
			c := driver.Command{Dst: buffers[a], DstOffset: int64(at), Src: buffers[1-a], Size: int64(n), Timed: i%2 == 0}
			switch c.Op = []driver.Op{driver.OpWrite, driver.OpCopy, driver.OpRead, driver.OpClear}[(i+round)%4]; c.Op {
			case driver.OpWrite:
				c.Data = noise(byte(i), n)
				copy(model[a][at:], c.Data)
			case driver.OpCopy:
				copy(model[a][at:], model[1-a][:n])
			case driver.OpClear:
				clear(model[a][at : at+n])
			default:
				c.SrcOffset, want[i] = int64(at), bytes.Clone(model[1-a][at:at+n])
			}
			commands[i] = c
		}
		for i, got := range submit(t, d, commands) {
			if !bytes.Equal(got, want[i]) {
				t.Fatalf("batch %d, command %d read the wrong bytes", round, i)
			}
		}
	}
}

func TestStreamingRoundTrip(t *testing.T) {
	d := open(t)
	b := newBuffer(t, d, 41<<20)
	for seed, size := range []int{4, 5<<20 + 12, 40<<20 + 4, 5<<20 + 12} {
		data, got := noise(byte(seed), size), make([]byte, size)
		must(t, d.Write(t.Context(), b, 260, data))
		// An abandoned read must not spoil the staging for the next.
		if err := d.Read(ended, b, 0, got); !errors.Is(err, context.Canceled) {
			t.Fatalf("a cancelled read gave %v", err)
		}
		must(t, d.Read(t.Context(), b, 260, got))
		if !bytes.Equal(got, data) {
			t.Fatalf("%d bytes came back changed", size)
		}
	}
}

func TestTimestampsFollowTheHostClock(t *testing.T) {
	d := open(t)
	if !d.info.Timers {
		t.Skip("the device has no timers")
	}
	b := newBuffer(t, d, 4)
	stamp := func() (before, after time.Time, at time.Duration) {
		commands := []driver.Command{{Op: driver.OpClear, Dst: b, Size: 4, Timed: true}}
		before = time.Now()
		submit(t, d, commands)
		return before, time.Now(), commands[0].End
	}
	before0, after0, at0 := stamp()
	time.Sleep(100 * time.Millisecond)
	before1, after1, at1 := stamp()
	const slack = 2 * time.Millisecond // browsers coarsen both clocks
	if got, least, most := at1-at0, before1.Sub(after0), after1.Sub(before0); got < least-slack || got > most+slack {
		t.Errorf("the device's clock moved by %v, and the host's by %v to %v", got, least, most)
	}
}

func TestAFailedBatchLeavesTheDeviceUsable(t *testing.T) {
	d := open(t)
	b := newBuffer(t, d, 16)
	write := driver.Command{Op: driver.OpWrite, Dst: b, Data: noise(1, 16)}
	read := driver.Command{Op: driver.OpRead, Src: b, Size: 16}
	f, err := d.Submit([]driver.Command{write, {Op: driver.OpClear, Dst: b, Size: 32}, read})
	must(t, err)
	if err := f.Wait(t.Context()); err == nil || errors.Is(err, driver.ErrDeviceLost) {
		t.Fatalf("clearing past the end gave %v", err)
	}
	f.Release()
	if got := submit(t, d, []driver.Command{write, read})[1]; !bytes.Equal(got, write.Data) {
		t.Errorf("read %x, want %x", got, write.Data)
	}
}
