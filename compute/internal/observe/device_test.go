package observe

import (
	"fmt"
	"slices"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
)

func TestTheHookIsAttachedWhileSomebodyWatches(t *testing.T) {
	ok := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	adapters, err := driver.Backends()[0].Adapters(t.Context())
	ok(err)
	device, err := adapters[0].Open(t.Context(), driver.Config{})
	ok(err)
	on := &transfer.Device{Info: new(device.Info()), Queue: queue.New(queue.Owner{MayWait: func() error { return nil }})}
	on.Allocator = alloc.New(on.Queue, on.Info)
	ok(on.Queue.Start(device))
	defer on.Queue.Close()
	d, m := New(on), NewMemory("data", nil, true)
	m.Size = 8
	ok(on.Allocator.Buffer(t.Context(), m))
	inspect.Register(d)
	defer inspect.Unregister(d)

	ok(on.Whole(m).Write(make([]byte, 8)))
	before, watcher := d.Hook(), inspect.Watch(nil)
	ok(on.Whole(m).Cut(0, 4).Read(t.Context(), make([]byte, 4)))
	ok(d.Read(t.Context(), idOf(m), 0, make([]byte, 8)))
	during, events := d.Hook(), watcher.Next(10).Events
	if watcher.Stop(); before != nil || during == nil || d.Hook() != nil {
		t.Errorf("the hook was %v, %v and %v", before, during, d.Hook())
	}
	if len(events) != 1 || events[0].Kind != inspect.KindDownload || events[0].Name != "data" || events[0].Bytes != 4 {
		t.Errorf("the events are %+v", events)
	}
	if c := d.Counters(); c != (inspect.Counters{BytesUploaded: 8, BytesDownloaded: 4, Memory: 8, PeakMemory: 8}) {
		t.Errorf("the counters are %+v", c)
	}
}

func TestErrorsAreMergedAndBounded(t *testing.T) {
	d := New(nil)
	for i := range maxKeptErrors + 2 {
		for range 1 + i%2 {
			err := fault.Errorf(fault.ErrInvalid, "%d", i)
			d.Failed(err, nil)
			d.Failed(err, nil) // by a second hand
		}
	}
	first := []string{fmt.Sprint(d.errors[0].Message, "×", d.errors[0].Count), fmt.Sprint(d.errors[1].Message, "×", d.errors[1].Count)}
	if len(d.errors) != maxKeptErrors || d.errorCount != 78 || !slices.Equal(first, []string{"2×1", "3×2"}) {
		t.Errorf("%d errors are kept of %d, starting with %v", len(d.errors), d.errorCount, first)
	}
}
