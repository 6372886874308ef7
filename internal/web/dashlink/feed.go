package dashlink

import (
	"sync"
	"time"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// A feed passes on at most 10,000 events a second, which a page can keep up
// with. A longer burst waits in the watcher's queue; past that it is counted.
const (
	feedPeriod   = 200 * time.Millisecond
	eventsAtOnce = 2000
)

// Feed hands this process's updates to a consumer while it is switched on.
type Feed struct {
	// Deliver gets the updates, one at a time. If it blocks, events are
	// dropped and counted, and the program runs on.
	Deliver func(inspect.Update)

	// FlushOnClose makes a device's Close deliver what is pending, for a
	// program that ends straight after. Deliver must then never block.
	FlushOnClose bool

	delivering sync.Mutex // keeps updates in order; taken before mu
	mu         sync.Mutex // guards the rest
	watcher    *inspect.Watcher
	stop       chan struct{}
}

// Switch starts or stops the feed. It does not wait for Deliver.
func (f *Feed) Switch(on bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case on && f.watcher == nil:
		var onClose func()
		if f.FlushOnClose {
			onClose = f.Flush
		}
		f.watcher, f.stop = inspect.Watch(onClose), make(chan struct{})
		go f.run(f.stop)
	case !on && f.watcher != nil:
		f.watcher.Stop()
		f.watcher = nil
		close(f.stop)
	}
}

// Flush delivers all that is pending.
func (f *Feed) Flush() {
	for range inspect.MaxQueuedEvents/eventsAtOnce + 1 {
		if f.deliver() < eventsAtOnce {
			return
		}
	}
}

func (f *Feed) run(stop <-chan struct{}) {
	ticker := time.NewTicker(feedPeriod)
	defer ticker.Stop()
	for {
		f.deliver()
		select {
		case <-ticker.C:
		case <-stop:
			return
		}
	}
}

// deliver passes on one update, and returns its number of events.
func (f *Feed) deliver() int {
	f.delivering.Lock()
	defer f.delivering.Unlock()
	f.mu.Lock()
	watcher := f.watcher
	f.mu.Unlock()
	if watcher == nil {
		return 0
	}
	update := watcher.Next(eventsAtOnce)
	f.Deliver(update)
	return len(update.Events)
}
