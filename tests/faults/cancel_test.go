package faults

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/array"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

// countCommands counts the commands of one kind that the device is given.
func (f *faulty) countCommands(op driver.Op) *atomic.Int64 {
	n := new(atomic.Int64)
	f.with(func() {
		f.fail = func(at site, c *driver.Command) error {
			if at == atCommand && c.Op == op {
				n.Add(int64(1 + c.Again.Count))
			}
			return nil
		}
	})
	return n
}

func wasDropped[T any](t *testing.T, b *compute.Buffer[T]) {
	t.Helper()
	err := expect.Err(b.Download(t.Context()))
	if expect.Refused(t, err, compute.ErrRun, "cancelled"); !errors.Is(err, context.Canceled) {
		t.Errorf("%v is not of the context", err)
	}
}

// The device is stalled while a request queues its work, as if each launch were long.
func TestAReadDoesNotWaitForACancelledRequest(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			f := wrap(t, selector)
			dev := backends.Open(t, "faulty", compute.OnError(func(err error) { t.Errorf("OnError was told %v", err) }))
			words := func() *compute.Buffer[uint32] { return expect.Must(compute.Upload(dev, []uint32{1, 1, 1, 1})) }
			data, other := words(), words()
			call, unrelated := addCall(t, dev, data), addCall(t, dev, other)
			for _, c := range []struct {
				name  string
				op    driver.Op
				most  int64
				queue func(ctx context.Context, i int) error
			}{
				{"a new kernel", driver.OpDispatch, 1, func(ctx context.Context, _ int) error { return call.LaunchContext(ctx, compute.Count(4, 1, 1)) }},
				{"a kernel that was short", driver.OpDispatch, 64, func(ctx context.Context, _ int) error { return call.LaunchContext(ctx, compute.Count(4, 1, 1)) }},
				{"new values", driver.OpDispatch, 8, func(ctx context.Context, i int) error {
					return errors.Join(call.Set("amount", i+2), call.LaunchContext(ctx, compute.Count(4, 1, 1)))
				}},
				{"algo", driver.OpDispatch, 1, func(ctx context.Context, _ int) error {
					return algo.Map(compute.Cancellable(ctx), data, "x + 1u", compute.Args{"x": data})
				}},
				{"array", driver.OpDispatch, 1, func(ctx context.Context, _ int) error {
					x := expect.Must(array.From(data, 2, 2))
					return array.Map(compute.Cancellable(ctx), x, "x + 1u", compute.Args{"x": x})
				}},
				{"fills", driver.OpDispatch, 1, func(ctx context.Context, _ int) error {
					return array.Fill(compute.Cancellable(ctx), expect.Must(array.From(data)), 7)
				}},
				{"fills with zero", driver.OpClear, 1, func(ctx context.Context, _ int) error {
					return array.Fill(compute.Cancellable(ctx), expect.Must(array.From(data)), 0)
				}},
				{"copies", driver.OpCopy, 1, func(ctx context.Context, _ int) error { return data.CopyFrom(compute.Cancellable(ctx), other) }},
				{"copies within a buffer", driver.OpCopy, 1, func(ctx context.Context, _ int) error {
					return expect.Must(data.View(0, 3)).CopyFrom(compute.Cancellable(ctx), expect.Must(data.View(1, 4)))
				}},
			} {
				expect.OK(t, errors.Join(other.Write(0, []uint32{1, 1, 1, 1}), dev.Wait(t.Context())))
				given, resume := f.countCommands(c.op), f.stall()
				ctx, cancel := context.WithCancel(t.Context())
				for i := range 600 {
					expect.OK(t, c.queue(ctx, i))
				}
				expect.OK(t, expect.Err(compute.Alloc[byte](dev, 1))) // held work keeps nobody from the driver
				pending := expect.Must(other.StartRead())
				cancel()
				resume()
				expect.Same(t, expect.Must(pending.Wait(t.Context())), []uint32{1, 1, 1, 1})
				if given.Load() > c.most {
					t.Errorf("%s: the read waited for %d commands, and the most is %d", c.name, given.Load(), c.most)
				}
				if err := dev.Wait(ctx); !errors.Is(err, context.Canceled) {
					t.Errorf("%s: the request's own wait gave %v", c.name, err)
				}
				wasDropped(t, data)
				expect.OK(t, errors.Join(unrelated.Run(4), dev.Wait(t.Context())))
				expect.Holds(t, other, []uint32{2, 2, 2, 2})

				expect.OK(t, errors.Join(data.Write(0, []uint32{0, 1, 2, 3}), call.Set("amount", 1)))
				for range 20 {
					expect.OK(t, call.LaunchContext(t.Context(), compute.Count(4, 1, 1)))
				}
				expect.Holds(t, data, []uint32{20, 21, 22, 23})
			}
		})
	}
}

func TestCopiesOfImagesAreDropped(t *testing.T) {
	for _, selector := range backends.Selectors() {
		// Each has a new device, as one that has seen such a copy to be short lets several go at once.
		for name, op := range map[string]driver.Op{"apart": driver.OpCopyImage, "overlapping": driver.OpImageToBuffer} {
			t.Run(selector+"/"+name, func(t *testing.T) {
				f := wrap(t, selector)
				dev := backends.Open(t, "faulty", compute.OnError(func(err error) { t.Errorf("OnError was told %v", err) }))
				image := func() *compute.Image {
					return expect.Must(compute.NewImage(dev, compute.ImageSpec{Format: "r32ui", Width: 2, Height: 2}))
				}
				to, other := image(), image()
				from := map[driver.Op]*compute.Image{driver.OpCopyImage: other, driver.OpImageToBuffer: to}[op]
				expect.OK(t, errors.Join(other.Clear(7, 0, 0, 0), to.Clear(7, 0, 0, 0), dev.Wait(t.Context())))
				given, resume := f.countCommands(op), f.stall()
				ctx, cancel := context.WithCancel(compute.Cancellable(t.Context()))
				for range 200 {
					expect.OK(t, to.CopyFrom(ctx, from))
				}
				cancel()
				resume()
				if expect.OK(t, dev.Wait(t.Context())); given.Load() > 1 {
					t.Errorf("%d commands of kind %v ran", given.Load(), op)
				}
				expect.Refused(t, expect.Err(compute.ReadTexels[uint32](t.Context(), to)), compute.ErrRun, "cancelled")

				expect.OK(t, to.Clear(7, 0, 0, 0))
				if err := to.CopyFrom(ctx, from); !errors.Is(err, context.Canceled) {
					t.Errorf("a copy under a context that had ended gave %v", err)
				}
				expect.Refused(t, expect.Err(compute.ReadTexels[uint32](t.Context(), to)), compute.ErrRun, "cancelled")

				alive := compute.Cancellable(t.Context())
				expect.OK(t, errors.Join(to.CopyFrom(alive, other), to.CopyFrom(alive, from)))
				expect.Same(t, expect.Must(compute.ReadTexels[uint32](t.Context(), to)), []uint32{7, 7, 7, 7})
			})
		}
	}
}

// The 600 steps are more than two batches, and fewer than the queue takes whatever the timing.
func TestAPlainContextDropsNothing(t *testing.T) {
	f, dev := openFaulty(t)
	x, y := expect.Must(compute.Upload(dev, []uint32{1, 2})), expect.Must(compute.Alloc[uint32](dev, 2))
	resume := f.stall()
	plain, cancel := context.WithCancel(t.Context())
	for _, ctx := range []context.Context{plain, context.WithoutCancel(compute.Cancellable(plain))} {
		for range 150 {
			expect.OK(t, errors.Join(algo.Map(ctx, x, "x + 1u", compute.Args{"x": x}), y.CopyFrom(ctx, x)))
		}
	}
	cancel()
	resume()
	expect.Holds(t, y, []uint32{301, 302})
}

// The context ends as each kernel of a sort is compiled in turn, and so between any two of its kinds of step.
func TestACallThatIsCutShortLeavesNoHalfMadeResult(t *testing.T) {
	for cutAt := 1; ; cutAt++ {
		f, dev := openFaulty(t)
		start := make([]uint32, 100_000)
		for i := range start {
			start[i] = uint32(len(start)-i) * 40503
		}
		keys, compiled := expect.Must(compute.Upload(dev, start)), 0
		ctx, cancel := context.WithCancel(compute.Cancellable(t.Context()))
		defer cancel()
		f.with(func() {
			f.fail = func(at site, _ *driver.Command) error {
				if at == atNewKernel {
					if compiled++; compiled == cutAt {
						cancel()
					}
				}
				return nil
			}
		})
		err := algo.Sort(ctx, keys, algo.Ascending)
		if ctx.Err() == nil {
			if expect.OK(t, err); cutAt < 3 {
				t.Fatal("the sort has only one kernel")
			}
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cut at kernel %d, the sort gave %v", cutAt, err)
		}
		if got, err := keys.Download(t.Context()); err == nil {
			expect.Same(t, got, start)
		} else {
			wasDropped(t, keys)
		}
	}
}

// The cancelled sum's launch is left out and its read is not, so that read follows the other call's last launch, which had the same scratch.
func TestACancelledSumLeavesAnEarlierCallAlone(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			const n = 4 * 8192
			f, dev := wrap(t, selector), backends.Open(t, "faulty")
			x, dst := expect.Must(compute.Upload(dev, slices.Repeat([]uint32{1}, n))), expect.Must(compute.Alloc[uint32](dev, 1))
			call := addCall(t, dev, expect.Must(compute.Alloc[uint32](dev, 4)))
			expect.OK(t, algo.ReduceInto(t.Context(), dst, x, algo.OpAdd))
			expect.Same(t, []uint32{expect.Must(algo.Sum(t.Context(), x))}, []uint32{n})
			expect.OK(t, errors.Join(x.Fill(2), dev.Wait(t.Context())))

			resume := f.stall()
			ctx, cancel := context.WithCancel(compute.Cancellable(t.Context()))
			defer cancel()
			for range 2 {
				expect.OK(t, call.LaunchContext(ctx, compute.Count(4, 1, 1)))
			}
			expect.OK(t, algo.ReduceInto(t.Context(), dst, x, algo.OpAdd))
			time.AfterFunc(300*time.Millisecond, cancel)
			_, err := algo.Sum(ctx, x)
			if resume(); !errors.Is(err, context.Canceled) {
				t.Errorf("the sum gave %v", err)
			}
			expect.Holds(t, dst, []uint32{2 * n})
		})
	}
}
