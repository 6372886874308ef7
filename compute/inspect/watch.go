package inspect

import (
	"slices"
	"sync"
	"sync/atomic"
)

// MaxQueuedEvents is the most events that a Watcher holds.
const MaxQueuedEvents = 8192

// maxClosedDevices is the most last snapshots that it holds.
const maxClosedDevices = 16

var watching atomic.Bool

// Watching reports whether anybody wants events. It is one atomic load.
func Watching() bool { return watching.Load() }

// Publish offers count events to the watchers, and never waits for one. It
// calls event(i), in order, only for those that some watcher has room for, so
// that a flood costs no formatting; the others are counted as dropped.
func Publish(count int, event func(i int) Event) {
	all := watchers()
	room := 0
	for _, w := range all {
		room = max(room, w.room())
	}
	events := make([]Event, min(count, room))
	for i := range events {
		events[i] = event(i)
	}
	for _, w := range all {
		w.add(events, count)
	}
}

// Watcher collects the events of all devices, in bounded memory.
type Watcher struct {
	// deviceClosed is a field so that a program that never calls Watch does not
	// link the code of snapshots.
	deviceClosed func(Device)

	mu      sync.Mutex // guards the rest
	events  []Event
	dropped uint64
	closed  []Snapshot
}

// Watch starts collecting events, and makes devices time their commands.
// onClose, if not nil, is called from a device's Close once its last snapshot
// is ready: the program may be about to end. It must not wait.
func Watch(onClose func()) *Watcher {
	w := new(Watcher)
	w.deviceClosed = func(d Device) {
		if w.keepLast(d.Snapshot()); onClose != nil {
			onClose()
		}
	}
	registry.Lock()
	defer registry.Unlock()
	setWatchers(append(slices.Clone(registry.watchers), w))
	return w
}

// Stop ends the collecting.
func (w *Watcher) Stop() {
	registry.Lock()
	defer registry.Unlock()
	setWatchers(slices.DeleteFunc(slices.Clone(registry.watchers), func(other *Watcher) bool { return other == w }))
}

// setWatchers tells the devices whether there are any. The caller holds the registry.
func setWatchers(list []*Watcher) {
	registry.watchers, registry.tell = list, func(d Device) {
		if w, ok := d.(Watchable); ok {
			w.Watched(len(list) > 0)
		}
	}
	for _, d := range registry.devices {
		registry.tell(d)
	}
	watching.Store(len(list) > 0)
}

// watchers returns a list that is never changed, only replaced.
func watchers() []*Watcher {
	registry.Lock()
	defer registry.Unlock()
	return registry.watchers
}

// Update is what has happened since the Update before.
type Update struct {
	Now     Time
	Devices []Snapshot // the open ones, then those closed since
	Events  []Event
	Dropped uint64 // events for which there was no room; the snapshots' totals include them
}

// Next returns the state of the devices and at most limit of the oldest
// events. It does not wait.
func (w *Watcher) Next(limit int) Update {
	var u Update
	for _, d := range Devices() {
		u.Devices = append(u.Devices, d.Snapshot())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	count := max(0, min(limit, len(w.events)))
	u.Now = Now()
	u.Devices = append(u.Devices, w.closed...)
	u.Events = slices.Clone(w.events[:count])
	u.Dropped = w.dropped
	w.events, w.dropped, w.closed = slices.Delete(w.events, 0, count), 0, nil
	return u
}

func (w *Watcher) room() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return MaxQueuedEvents - len(w.events)
}

// add queues what fits of events, which are the first of count.
func (w *Watcher) add(events []Event, count int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	kept := min(len(events), MaxQueuedEvents-len(w.events))
	w.events = append(w.events, events[:kept]...)
	w.dropped += uint64(count - kept)
}

func (w *Watcher) keepLast(last Snapshot) {
	last.Closed = true
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.closed) == maxClosedDevices {
		w.closed = slices.Delete(w.closed, 0, 1)
	}
	w.closed = append(w.closed, last)
}
