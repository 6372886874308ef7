//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package native

/*
#include <stdlib.h>
#include "native.h"

// panic.c says why these two are wrapped.
#cgo linux,arm64,!android LDFLAGS: -Wl,--wrap=_Unwind_RaiseException
#cgo linux,arm64,!android LDFLAGS: -Wl,--wrap=_ZN4core9panicking19panic_cannot_unwind17h27d8acb9f678be8eE

#cgo noescape tandem_run
#cgo nocallback tandem_run
*/
import "C"

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/compiler"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

type device struct {
	caps     *binding.Caps
	borrowed bool
	unwanted binding.Result

	// mu serialises calls into the library, whose own locks can deadlock when
	// one thread polls while another submits or releases. It guards the rest.
	mu       sync.Mutex
	c        *C.tandem_device // nil after Close
	lost     *binding.Error
	waiting  []waiter
	compiles int // under way without mu; the last to end frees a closed device
	compiler compiler.Thread
	closed   bool
	sweeper  *time.Timer // polls after releases
}

// waiter is a result whose callbacks have not all run.
type waiter struct {
	ticket *C.tandem_ticket
	result *binding.Result
}

// attach takes a device with the instance and adapter that made it. An application's has neither.
func attach(ref, instance, adapter C.handle, caps *binding.Caps) (binding.Device, error) {
	c := C.tandem_attach(ref, instance, adapter)
	if c == nil {
		return nil, &binding.Error{Fault: binding.OutOfMemory, Message: "the host is out of memory"}
	}
	d := &device{caps: caps, borrowed: instance == nil, c: c}
	d.sweeper = time.AfterFunc(sweepDelay, d.poll)
	d.sweeper.Stop()
	return d, nil
}

// The library frees nothing until it is polled, and a poll takes time for every object
// that has ever been bound and is still alive. So releases share one, which comes
// with the next wait or allocation, or else when there has been none for sweepDelay.
const sweepDelay = 5 * time.Millisecond

// takeError converts and frees a C error. After a panic the library's state is
// unknown, so that counts as losing the device.
func takeError(e C.tandem_error) *binding.Error {
	if e.fault == 0 {
		return nil
	}
	defer C.free(unsafe.Pointer(e.message))
	message := strings.TrimSpace(strings.Replace(C.GoString(e.message), "Validation Error\n\nCaused by:\n", "", 1))
	fault := binding.Fault(min(e.fault, C.FAULT_LOST))
	// The library takes most of its own device errors for validation errors, so
	// only their last line tells them apart.
	if fault == binding.Invalid {
		switch cause := strings.TrimSpace(message[strings.LastIndexByte(message, '\n')+1:]); {
		case strings.HasPrefix(cause, "Not enough memory left"):
			fault = binding.OutOfMemory
		case strings.HasPrefix(cause, "Parent device is"):
			fault = binding.DeviceLost
		}
	}
	return &binding.Error{Fault: fault, Message: message}
}

// asError keeps a nil pointer from becoming an error that is not nil.
func asError(e *binding.Error) error {
	if e == nil {
		return nil
	}
	return e
}

// note converts a C error, and remembers a loss. The caller holds mu.
func (d *device) note(e C.tandem_error) *binding.Error {
	err := takeError(e)
	if err != nil && err.Fault == binding.DeviceLost {
		d.lose(err)
	}
	return err
}

// lose fails every waiter. Their tickets stay allocated, since the library may
// still write to them. The caller holds mu.
func (d *device) lose(err *binding.Error) {
	if d.lost == nil {
		d.lost = err
	}
	for _, w := range d.waiting {
		w.result.End(d.lost)
	}
	d.waiting = nil
}

func (d *device) Caps() *binding.Caps { return d.caps }

func (d *device) Lost() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return asError(d.lost)
}

func (d *device) Run(c *binding.Commands, data []byte, r *binding.Result) {
	if r == nil {
		r = &d.unwanted
	}
	r.Begin()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil {
		r.End(d.lost)
		return
	}
	words := c.Words()
	out := C.tandem_run(d.c, (*C.u32)(unsafe.SliceData(words)), C.size_t(len(words)), (*C.uint8_t)(unsafe.SliceData(data)))
	err := d.note(out.error)
	if d.c.released != 0 {
		d.sweeper.Reset(sweepDelay)
	}
	if out.ticket == nil || d.lost != nil {
		r.End(asError(err))
		return
	}
	if err != nil {
		r.Fail(err)
	}
	d.waiting = append(d.waiting, waiter{out.ticket, r})
}

// poll lets the library run its callbacks and free what the GPU has finished
// with, and settles the results that are complete.
func (d *device) poll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil || d.note(C.tandem_poll(d.c)) != nil {
		return
	}
	var removed *binding.Error
	d.waiting = slices.DeleteFunc(d.waiting, func(w waiter) bool {
		if C.tandem_waiting(w.ticket) != 0 {
			return false
		}
		var err error
		if w.ticket.fault == C.FAULT_MEMORY && d.caps.Hardware.Quirks.Has(quirk.SilentFailures) {
			// A removed Direct3D device says that all its work is done, and fails only here.
			removed = &binding.Error{Fault: binding.DeviceLost, Message: "the system has reset or removed the GPU, as it does when a kernel takes too long"}
			err = removed
		} else if w.ticket.fault != 0 {
			err = &binding.Error{Fault: binding.Fault(w.ticket.fault), Message: "a staging buffer could not be mapped"}
		}
		C.free(unsafe.Pointer(w.ticket))
		w.result.End(err)
		return true
	})
	if removed != nil {
		d.lose(removed)
	}
}

// Wait never uses the library's blocking poll. That one holds up submissions,
// cannot be cancelled, and after five seconds takes the work for finished, so
// that a long kernel would be read back half done.
func (d *device) Wait(ctx context.Context, r *binding.Result) error {
	if ready, err := r.Ready(); ready {
		return err
	}
	for pace := newPacer(d.caps.Hardware.Type != driver.CPU); ; pace.pause() {
		d.poll()
		if ready, err := r.Ready(); ready {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (d *device) Mapped(buffer binding.ID, size int) ([]byte, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lost != nil {
		return nil, d.lost
	}
	made := C.tandem_mapped(d.c, C.u32(buffer), 0, C.size_t(size+3)&^3)
	if err := d.note(made.error); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(made.ref), size), nil
}

func (d *device) ReadMapped(buffer binding.ID, offset int, dst []byte) error {
	memory, err := d.Mapped(buffer, offset+len(dst))
	if err == nil {
		copy(dst, memory[offset:])
	}
	return err
}

// fence returns a result that is ready when the work submitted so far is over.
func (d *device) fence() *binding.Result {
	var c binding.Commands
	idle := new(binding.Result)
	c.Fence()
	d.Run(&c, nil, idle)
	return idle
}

// closePatience is how long Close waits for unfinished work.
const closePatience = 250 * time.Millisecond

// Close frees the device when its work is over: wgpu cannot stop work, and would
// give it five seconds and then free what it uses. If that takes long, it happens
// after Close has returned, so that an endless kernel cannot hang the program.
func (d *device) Close() {
	idle := d.fence()
	ctx, cancel := context.WithTimeout(context.Background(), closePatience)
	defer cancel()
	if errors.Is(d.Wait(ctx, idle), context.DeadlineExceeded) {
		go func() {
			_ = d.Wait(context.Background(), idle) // It fails only if nothing runs any more.
			d.detach()
		}()
		return
	}
	d.detach()
}

func (d *device) detach() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.lose(binding.ErrClosed)
	d.freeIfUnused()
}

// freeIfUnused frees a closed device. The caller holds mu.
func (d *device) freeIfUnused() {
	if d.closed && d.compiles == 0 && d.c != nil {
		_ = takeError(C.tandem_detach(d.c)) // A lost device reports its loss again.
		d.c = nil
		d.compiler.Close()
	}
}
