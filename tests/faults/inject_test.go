package faults

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
	"github.com/tandem-gpu/tandem/tests/internal/model"
)

// fault is an error of a driver, and the kind that users must see, if it has one.
type fault struct {
	name      string
	err, kind error
}

var faults = []fault{
	{"unknown", errInjected, nil},
	{"lost", fmt.Errorf("%w: %w", driver.ErrDeviceLost, errInjected), compute.ErrDeviceLost},
	{"memory", fmt.Errorf("%w: %w", driver.ErrOutOfMemory, errInjected), compute.ErrOutOfMemory},
	{"silent", errSilent, compute.ErrDeviceLost},
	{"limit", fmt.Errorf("%w: %w", driver.ErrLimit, errInjected), compute.ErrLimit},
	{"unsupported", fmt.Errorf("%w: %w", errors.ErrUnsupported, errInjected), compute.ErrUnsupported},
	{"cancelled", fmt.Errorf("%w: %w", context.Canceled, errInjected), nil}, // though nobody's context has ended
}

// chosen returns the faults for call n of so many at a site. With TANDEM_LONG the CPU
// device gets each at every call; without, that is so for a site's middle call, and
// the others take them in turn. Devices that are slow to open get one step less.
func chosen(selector string, n, calls, turn int) []fault {
	level := 0
	for _, more := range []bool{selector == "cpu", os.Getenv("TANDEM_LONG") != "", n == calls/2} {
		if more {
			level++
		}
	}
	return [][]fault{nil, {faults[turn%len(faults)]}, faults, faults}[level]
}

// TestEveryCallFails fails the first call at a site, then the second, and so on.
func TestEveryCallFails(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			f, peer := wrap(t, selector), backends.Shared(t, "cpu")
			calls := map[site]int{}
			f.fail = func(at site, _ *driver.Command) error { calls[at]++; return nil }
			if errs := story(t, f, peer, nil); len(errs) > 0 {
				t.Fatal(errs)
			}
			t.Logf("calls: %v", calls)
			turn := 0
			for _, at := range sites {
				if calls[at] == 0 {
					t.Errorf("the story never calls %s", at)
				}
				for n := range calls[at] {
					turn++
					for _, fault := range chosen(selector, n, calls[at], turn) {
						t.Run(fmt.Sprintf("%s/%d/%s", at, n, fault.name), func(t *testing.T) { failOnce(t, f, peer, at, n, fault) })
					}
				}
			}
		})
	}
}

func failOnce(t *testing.T, f *faulty, peer *compute.Device, where site, n int, fault fault) {
	fired := false
	f.t, f.fail = t, func(at site, _ *driver.Command) error {
		if at == where {
			if n--; n == -1 {
				fired = true
				return fault.err
			}
		}
		return nil
	}
	errs := story(t, f, peer, fault.kind)
	// An allocation is tried again once memory is reclaimed, and a loss during Close is of no interest.
	mended := fault.name == "memory" && (where == atNewBuffer || where == atNewImage) || fault.name == "silent" && where == atClose
	// The reader of some data may have given up. For any other, the model would see the zeros.
	if fired && !mended && where != atData && len(errs) == 0 {
		t.Error("no call reported the fault")
	}
	for _, err := range errs {
		var typed *compute.Error
		if !errors.As(err, &typed) || !errors.Is(err, fault.err) || fault.kind != nil && where != atAdapters && where != atOpen &&
			!errors.Is(typed.Kind, fault.kind) && !errors.Is(typed.Kind, compute.ErrNoDevice) {
			t.Errorf("got %#v, which says %q", err, err)
		}
	}
	if f.fail = nil; fired && errors.Is(fault.kind, compute.ErrDeviceLost) {
		works(t, backends.Open(t, "faulty"))
	}
}

// story opens a device, does all that the model knows of, and closes the device.
// It returns the calls' errors, and fails the test for all else that is amiss.
func story(t *testing.T, f *faulty, peer *compute.Device, kind error) (errs []error) {
	var mu sync.Mutex
	var reported []error
	before := pumps()
	dev, err := compute.Open(t.Context(), compute.Select("faulty"), compute.OnError(func(err error) {
		mu.Lock()
		defer mu.Unlock()
		reported = append(reported, err)
	}))
	note := func(what string, err error) {
		if errors.Is(err, model.ErrWrong) {
			t.Errorf("%s: %v", what, err)
		} else if err != nil {
			errs = append(errs, err)
		}
	}
	if note("opening", err); err == nil {
		act(t, dev, peer, note)
		if errors.Is(dev.Err(), compute.ErrDeviceLost) {
			staysLost(t, dev)
			eventually(t, func() string {
				mu.Lock()
				defer mu.Unlock()
				if !slices.Contains(reported, dev.Err()) {
					return "OnError was not told of the loss"
				}
				return ""
			})
		} else if len(errs) > 0 && errors.Is(kind, compute.ErrDeviceLost) {
			t.Error("the device is not lost")
		} else {
			holdsNothing(t, f, dev, len(errs) > 0)
		}
		note("closing", dev.Close())
	}
	eventually(t, func() string {
		if f.devices != 0 || pumps() > before {
			return "a device or a goroutine is left:\n" + stacks()
		}
		return ""
	})
	return errs
}

func act(t *testing.T, dev, peer *compute.Device, note func(string, error)) {
	world, err := model.NewWorld(t.Context(), dev, peer)
	if note("beginning", err); err == nil {
		worker := world.NewWorker(t.Context(), 1)
		for _, op := range model.Ops {
			note(op.Name, op.Do(worker))
		}
		note("checking", worker.Check())
		note("ending", worker.Close())
	}
	note("ending", errors.Join(world.Close(), dev.Wait(t.Context())))
}

func staysLost(t *testing.T, dev *compute.Device) {
	t.Helper()
	receive(t, "the news of the loss", dev.Lost())
	for _, err := range []error{
		dev.Wait(t.Context()), dev.Wait(t.Context()), expect.Err(dev.Mark()),
		expect.Err(dev.Compile(t.Context(), addShader)), expect.Err(compute.Alloc[byte](dev, 1)),
	} {
		expect.Refused(t, err, compute.ErrDeviceLost, "open the device again")
	}
}

// holdsNothing checks that the driver is left with the device's own two buffers at most.
func holdsNothing(t *testing.T, f *faulty, dev *compute.Device, failed bool) {
	t.Helper()
	if failed {
		works(t, dev)
	}
	eventually(t, func() string {
		if m := dev.Memory(); m.Bytes != 0 || f.count("buffer") > 2 || f.count("image")+f.count("fence") > 0 {
			return fmt.Sprintf("left: %+v; in the driver %d buffers, %d images, %d fences", m, f.count("buffer"), f.count("image"), f.count("fence"))
		}
		return ""
	})
}
