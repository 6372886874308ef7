// Package inspect is what an observer can learn about a program's devices:
// which are open, what they hold and what they do. Package compute writes to
// it and package web, the dashboard, reads from it.
//
// Inspection is passive. Until somebody calls [Watch], a device pays one atomic
// load for each command, and keeps only its [Counters]. A program that never
// calls it does not link the code that makes events.
package inspect

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// ID names a device, resource or kernel. It is unique in the process and never
// used again. Zero names nothing.
type ID uint64

var lastID atomic.Uint64

// NewID returns an ID that has not been used.
func NewID() ID { return ID(lastID.Add(1)) }

// ErrGone says that a device, resource or kernel has been closed.
var ErrGone = errors.New("it has been closed")

// Device reads an open device back. Its methods may be called from any
// goroutine. What they do on the GPU is in no event and no counter.
type Device interface {
	// ID is the device's own.
	ID() ID

	// Snapshot describes the device now. It does not wait for the GPU.
	Snapshot() Snapshot

	// Code returns a kernel's text and interface.
	Code(kernel ID) (Code, error)

	// Layout says how to decode a resource's bytes.
	Layout(resource ID) (Layout, error)

	// Read fills dst with a resource's bytes from offset on, as they are after
	// all work queued so far, and transfers little more than those. An image's
	// bytes are the texels of its first level, row after row with no padding.
	Read(ctx context.Context, resource ID, offset int64, dst []byte) error

	// Capture keeps the inputs and outputs of the kernel's next run, in place
	// of those kept before. With keep false it frees them instead.
	Capture(kernel ID, keep bool) error

	// Finish says that the program will run nothing more on the device, which
	// stays open to be looked at. No capture waits for a run after that.
	Finish()
}

// Watchable is a Device that wants to know whether anybody watches. Watched must not wait.
type Watchable interface{ Watched(on bool) }

// registry holds the open devices, oldest first, and the watchers.
var registry struct {
	sync.Mutex
	devices  []Device
	watchers []*Watcher
	tell     func(Device) // calls Watched; set by the first Watch, so that only then is that linked
}

// Register adds d, which must be comparable, to the open devices.
func Register(d Device) {
	registry.Lock()
	defer registry.Unlock()
	registry.devices = append(registry.devices, d)
	if registry.tell != nil {
		registry.tell(d)
	}
}

// Unregister removes d from the open devices, and leaves its last snapshot
// with the watchers. The caller holds no lock that d's methods take.
func Unregister(d Device) {
	registry.Lock()
	count := len(registry.devices)
	registry.devices = slices.DeleteFunc(registry.devices, func(other Device) bool { return other == d })
	removed := len(registry.devices) < count
	registry.Unlock()
	if !removed {
		return
	}
	for _, w := range watchers() {
		w.deviceClosed(d)
	}
}

// Devices returns the open devices, oldest first.
func Devices() []Device {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clone(registry.devices)
}

// Find returns the open device with this ID, or nil.
func Find(id ID) Device {
	for _, d := range Devices() {
		if d.ID() == id {
			return d
		}
	}
	return nil
}
