package dashboard

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

const addSource = `#version 430
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { uint data[]; };
uniform uint amount;
void main() { if (gl_WorkGroupID.x < uint(data.length())) data[gl_WorkGroupID.x] += amount; }`

// watched is a new device, as its program and as an observer see it.
type watched struct {
	*compute.Device
	seen    inspect.Device
	watcher *inspect.Watcher
	add     *compute.Kernel
}

func watch(t *testing.T, selector string) watched {
	w := watched{Device: backends.Open(t, selector), watcher: inspect.Watch(nil)}
	t.Cleanup(w.watcher.Stop)
	w.seen = inspect.Devices()[0]
	w.add = must(w.Compile(t.Context(), addSource, compute.Name("add"), compute.NoReshape()))(t)
	return w
}

func eachWatched(t *testing.T, test func(*testing.T, watched)) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) { test(t, watch(t, selector)) })
	}
}

func (w watched) events() []inspect.Event { return w.watcher.Next(inspect.MaxQueuedEvents).Events }

func (w watched) read(t *testing.T, id inspect.ID, offset, size int) []byte {
	t.Helper()
	data := make([]byte, size)
	return must(data, w.seen.Read(t.Context(), id, int64(offset), data))(t)
}

func TestEventsAndCounters(t *testing.T) {
	eachWatched(t, func(t *testing.T, w watched) {
		ctx, began := t.Context(), inspect.Now()
		a := must(compute.Upload(w.Device, make([]uint32, 128), compute.Label("a")))(t)
		b := must(compute.Alloc[uint32](w.Device, 128, compute.Label("b")))(t)
		counts := must(compute.Upload(w.Device, []uint32{2, 1, 1}, compute.Label("counts")))(t)
		split := w.Info().Limits.Groups[0]%1_000_000 + 1 // past the limit, where that is low
		must(0, errors.Join(
			w.add.RunGroups(split, 1, 1, compute.Args{"data": must(a.View(64, 128))(t), "amount": 3}),
			w.add.Launch(compute.Indirect(counts), compute.Args{"data": a, "amount": 4}),
			b.CopyFrom(ctx, a), b.Fill(9), b.Read(ctx, 1, make([]uint32, 2)), w.Wait(ctx),
		))(t)
		_, file, _, _ := runtime.Caller(0)

		var got []string
		var total time.Duration
		for _, e := range w.events() {
			line := fmt.Sprint(e.Kind, " ", e.Bytes)
			for _, arg := range e.Args {
				line += " " + arg.Name + "=" + arg.Value
			}
			if got = append(got, line); e.Kind == inspect.KindRun {
				total += e.GPUTime
			}
			if e.Site.File != file || e.Start < began || e.End < e.Start {
				t.Errorf("%s: at %+v, from %d to %d", line, e.Site, e.Start, e.End)
			}
			if timed := w.Info().Timers && e.Kind != inspect.KindWait; e.Timed != timed || timed && e.GPUStart+inspect.Time(e.GPUTime) > e.End {
				t.Errorf("%s: %+v", line, e)
			}
		}
		want := []string{
			"upload 512 to=a", "upload 12 to=counts", fmt.Sprintf("run 0 groups=%d data=a[64:128] amount=3", split), "run 0 groups=counts data=a amount=4",
			"copy 512 from=a to=b", "fill 0 to=b", "download 8 from=b[1:3]", "wait 0",
		}
		if !slices.Equal(got, want) {
			t.Errorf("the events are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		s := w.seen.Snapshot()
		if want := (compute.Counters{Runs: 2, BytesUploaded: 524, BytesDownloaded: 8, BytesCopied: 512, Memory: 1036, PeakMemory: 1036}); s.Counters != want {
			t.Errorf("the counters are %+v, want %+v", s.Counters, want)
		}
		if len(s.Kernels) != 1 || s.Kernels[0].Runs != 2 || s.Kernels[0].Total != total || s.Resources[0].WriterName != "add" || s.Resources[1].Writer != 0 {
			t.Errorf("after %v on the GPU: %+v, %+v", total, s.Kernels, s.Resources)
		}
		runtime.KeepAlive([]any{a, b, counts})
	})
}

func TestObserverReadsAnyRangeAndLeavesNoMark(t *testing.T) {
	eachWatched(t, func(t *testing.T, w watched) {
		data := make([]byte, 3<<20+1)
		for i := range data {
			data[i] = byte(i % 251)
		}
		buffer := must(compute.Upload(w.Device, data, compute.WithAccess(compute.DeviceOnly)))(t)
		image := must(compute.NewImage(w.Device, compute.ImageSpec{Kind: compute.Image3D, Format: compute.RGBA8, Width: 5, Height: 4, Depth: 3, Levels: 2}))(t)
		must(0, errors.Join(compute.WriteTexels(image, data[:240]), w.Wait(t.Context())))(t)
		before := w.seen.Snapshot()
		w.events()
		for _, c := range []struct{ resource, offset, size int }{{0, 0, len(data)}, {0, 1<<20 - 3, 1<<20 + 7}, {0, len(data), 0}, {1, 0, 240}, {1, 67, 110}} {
			if got := w.read(t, before.Resources[c.resource].ID, c.offset, c.size); !bytes.Equal(got, data[c.offset:][:c.size]) {
				t.Errorf("%+v: the bytes differ", c)
			}
		}
		if err := w.seen.Read(t.Context(), before.Resources[1].ID, 237, make([]byte, 4)); err == nil {
			t.Error("a read past the image's first level succeeded")
		}
		must(0, errors.Join(buffer.Close(), image.Close()))(t)
		if err := w.seen.Read(t.Context(), before.Resources[0].ID, 0, nil); !errors.Is(err, inspect.ErrGone) {
			t.Errorf("reading a closed buffer: %v", err)
		}
		before.Counters.Memory = 0
		if after, events := w.Counters(), w.events(); after != before.Counters || len(events) > 0 {
			t.Errorf("the counters went from %+v to %+v, with events %+v", before.Counters, after, events)
		}
	})
}

func TestGivingUpAReadDoesNotStopTheProgram(t *testing.T) {
	w := watch(t, "cpu")
	s := newSpinner(t, w.Device, 200_000)
	must(0, s.call.Run(64))(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_ = w.seen.Read(ctx, w.seen.Snapshot().Resources[0].ID, 0, make([]byte, 4))
	must(0, w.Wait(t.Context()))(t)
}

func TestCaptureKeepsOneRunOfAView(t *testing.T) {
	eachWatched(t, func(t *testing.T, w watched) {
		data := must(compute.Alloc[uint32](w.Device, 128))(t)
		run := func(amount int) {
			must(0, w.add.Run(1, compute.Args{"data": must(data.View(64, 66))(t), "amount": amount}))(t)
		}
		id := w.seen.Snapshot().Kernels[0].ID
		run(1)
		must(0, w.seen.Capture(id, true))(t)
		run(10)
		run(100)
		bound := w.seen.Snapshot().Kernels[0].Capture.Resources[0]
		before, after := w.read(t, bound.Before, 0, 8), w.read(t, bound.After, 0, 8)
		if bound.Original.Size != 8 || binary.LittleEndian.Uint64(before) != 1 || binary.LittleEndian.Uint64(after) != 11 {
			t.Errorf("%+v went from %v to %v", bound, before, after)
		}
		must(0, w.seen.Capture(id, false))(t)
		if _, err := w.seen.Layout(bound.Before); !errors.Is(err, inspect.ErrGone) || w.Counters().BytesCopied != 0 {
			t.Errorf("after discarding: %v, %+v", err, w.Counters())
		}
	})
}

func TestSlicedLaunchIsOneRun(t *testing.T) {
	eachWatched(t, func(t *testing.T, w watched) {
		const length = 16
		data := must(compute.Alloc[uint32](w.Device, length))(t)
		args, id := compute.Args{"data": data, "amount": 7}, w.seen.Snapshot().Kernels[0].ID
		must(0, w.seen.Capture(id, true))(t)
		parts := 0
		must(0, w.add.RunSliced(t.Context(), compute.Count(length, 1, 1), args, func(_, _ int64) { parts++ }))(t)

		events, kernel := w.events(), w.seen.Snapshot().Kernels[0]
		if len(events) != parts+2 && parts > 1 || parts == 1 && !strings.Contains(t.Name(), "check") {
			t.Fatalf("%d slices gave %+v", parts, events)
		}
		run, sum := events[len(events)-2], time.Duration(0)
		for _, e := range events[:len(events)-2] {
			if sum += e.GPUTime; e.Kind != inspect.KindSlice {
				t.Errorf("among the slices: %+v", e)
			}
		}
		if run.Kind != inspect.KindRun || run.Args[0].Value != "16" || parts > 1 && (run.Slices != parts || run.GPUTime != sum) {
			t.Errorf("after %d slices of %v: %+v", parts, sum, run)
		}
		if kernel.Runs != 1 || w.Counters().Runs != 1 || kernel.Total != run.GPUTime || run.Timed != w.Info().Timers || kernel.TimedRuns > 1 {
			t.Errorf("the kernel is %+v, after %+v", kernel, run)
		}
		bound := kernel.Capture.Resources[0]
		if before, after := w.read(t, bound.Before, 0, 4*length), w.read(t, bound.After, 0, 4*length); !bytes.Equal(before, make([]byte, 4*length)) || !bytes.Equal(after, bytes.Repeat([]byte{7, 0, 0, 0}, length)) {
			t.Errorf("the capture went from %v to %v", before, after)
		}
		runtime.KeepAlive(data)
	})
}

func TestSlicedLaunchThatIsSeenInPart(t *testing.T) {
	w := watch(t, "cpu")
	args, id := compute.Args{"data": must(compute.Alloc[uint32](w.Device, 16))(t), "amount": 7}, w.seen.Snapshot().Kernels[0].ID
	must(0, w.seen.Capture(id, true))(t)
	w.watcher.Stop()
	must(0, w.add.RunSliced(t.Context(), compute.Count(16, 1, 1), args, func(done, _ int64) {
		if done == 1 {
			w.watcher = inspect.Watch(nil)
			t.Cleanup(w.watcher.Stop)
		}
	}))(t)
	if k := w.seen.Snapshot().Kernels[0]; k.Runs != 1 || k.TimedRuns != 0 || !k.Armed || k.Capture != nil {
		t.Errorf("after a run whose start nobody saw: %+v", k)
	}

	w.events()
	ctx, cancel := context.WithCancel(t.Context())
	_ = w.add.RunSliced(ctx, compute.Count(16, 1, 1), args, func(_, _ int64) { cancel() })
	must(0, w.Wait(t.Context()))(t)
	runs := slices.DeleteFunc(w.events(), func(e inspect.Event) bool { return e.Kind != inspect.KindRun })
	if k := w.seen.Snapshot().Kernels[0]; k.Runs != 2 || k.TimedRuns != 0 || !strings.Contains(k.Capture.Error, "canceled") || len(runs) != 1 || runs[0].Error == "" {
		t.Errorf("after a run that was stopped: %+v, %+v", k, runs)
	}
}

func TestLaunchesAreNotedOnlyForAWatcher(t *testing.T) {
	w := watch(t, "cpu")
	call := must(w.add.Bind(compute.Args{"data": must(compute.Alloc[uint32](w.Device, 1))(t), "amount": 1}))(t)
	_, file, line, _ := runtime.Caller(0)
	must(0, errors.Join(call.Run(1), call.Run(1), w.Wait(t.Context())))(t)
	w.watcher.Stop()
	must(0, errors.Join(call.Run(1), w.Wait(t.Context())))(t)
	if got := w.seen.Snapshot().Kernels[0].Launches; len(got) != 1 || got[0].Site.File != file || got[0].Site.Line != line+1 || got[0].Runs != 2 {
		t.Errorf("the launches are %+v, want two at line %d", got, line+1)
	}
}

func TestErrorsAreKeptWithNoWatcher(t *testing.T) {
	w := watch(t, "cpu:check")
	w.watcher.Stop()
	data := must(compute.Alloc[uint32](w.Device, 4))(t)
	for range 3 {
		_ = data.Write(4, []uint32{1})
	}
	_, _ = w.Compile(t.Context(), "not a shader")
	stray := must(w.Compile(t.Context(), strings.Replace(addSource, "] +=", " + 1u] +=", 1)))(t)
	_ = stray.Run(4, compute.Args{"data": data, "amount": 1})
	_ = w.Wait(t.Context())
	_ = data.Close()
	_ = stray.Run(4, compute.Args{"data": data, "amount": 1})

	var got []string
	for _, e := range w.seen.Snapshot().Errors {
		got = append(got, fmt.Sprint(e.Kind, " ", e.Count))
	}
	if want := []string{"invalid argument 3", "cannot compile 1", "out of range 1", "closed 1"}; !slices.Equal(got, want) || w.Counters().Errors != 6 {
		t.Errorf("the errors are %q, %d in all; want %q", got, w.Counters().Errors, want)
	}
}

func TestCacheHitsAndClosing(t *testing.T) {
	w := watch(t, "cpu")
	must(w.Compile(t.Context(), addSource, compute.Name("add"), compute.NoReshape()))(t)
	must(0, w.Close())(t)
	if last := w.watcher.Next(0).Devices; len(inspect.Devices()) != 0 || len(last) != 1 || len(last[0].Kernels) != 1 || last[0].Kernels[0].CacheHits != 1 {
		t.Errorf("the last snapshot is %+v", last)
	}
}

// Under the race detector this is the test of the hooks' locking.
func TestObservingABusyProgram(t *testing.T) {
	eachWatched(t, func(t *testing.T, w watched) {
		const workers, rounds = 4, 50
		var busy sync.WaitGroup
		for range workers {
			busy.Go(func() {
				for range rounds {
					data, err := compute.Alloc[uint32](w.Device, 1)
					got := make([]uint32, 1)
					if err = errors.Join(err, w.add.Run(1, compute.Args{"data": data, "amount": 5}), data.Read(t.Context(), 0, got), data.Close()); err != nil || got[0] != 5 {
						t.Errorf("got %v, %v", got, err)
					}
				}
			})
		}
		for s := w.seen.Snapshot(); s.Counters.Runs < workers*rounds && !t.Failed(); s = w.seen.Snapshot() {
			err := w.seen.Capture(s.Kernels[0].ID, true)
			for _, r := range s.Resources {
				_, layoutErr := w.seen.Layout(r.ID)
				err = errors.Join(err, layoutErr, w.seen.Read(t.Context(), r.ID, 0, make([]byte, 4)))
			}
			if err != nil && !errors.Is(err, inspect.ErrGone) {
				t.Error(err)
			}
		}
		busy.Wait()
		if c := w.Counters(); c.BytesDownloaded != 4*workers*rounds || c.Errors != 0 || c.Memory != 0 || len(w.events()) != 2*workers*rounds {
			t.Errorf("the counters are %+v", c)
		}
	})
}

func TestDiskCacheHitIsCounted(t *testing.T) {
	cache := compute.CacheDir(t.TempDir())
	for want := range uint64(2) {
		dev := backends.Open(t, "gl", cache)
		must(dev.Compile(t.Context(), addSource))(t)
		if got := snapshot().Kernels[0].CacheHits; got != want {
			t.Errorf("%d hits, want %d", got, want)
		}
		must(0, dev.Close())(t)
	}
}
