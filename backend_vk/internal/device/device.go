package device

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/compiler"
	"github.com/tandem-gpu/tandem/internal/backend/probe"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// Device is an open device. Its methods are called one at a time, so only what a
// Fence or an abandoned compilation touches is guarded.
type Device struct {
	adapter       *adapter
	info          driver.Info
	fn            vk.Device
	handle, queue vk.Handle

	memory             allocator
	hazards            hazard.Tracker
	recorder           recorder
	samplers           samplers
	uploads, downloads *staging.Pool[*hostBuffer]
	idlePages          [routeCount][]*hostBuffer
	idle               []*batch
	ready              *batch   // reset for the next recording, or nil
	transfers          []*batch // the device's own batches that are in flight, oldest first

	owned     map[object]struct{}
	graveyard []grave
	submitted uint64 // the number of the last batch
	compiler  compiler.Thread

	completed atomic.Uint64 // no batch up to this one is running
	lost      atomic.Pointer[error]
	compiling sync.WaitGroup
	clock     struct { // only fences use it
		ticks, last uint64
		started     bool
	}

	mu       sync.Mutex
	released []*batch
}

// An object is something of the device that Close must destroy.
type object interface{ destroy() }

// A grave is an object to destroy once a batch has ended.
type grave struct {
	object
	after uint64
}

// Open implements driver.Adapter.
func (a *adapter) Open(ctx context.Context, config driver.Config) (driver.Device, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if config.Plain {
		plain := *a
		plain.findAbilities(false)
		plain.shader, a = a.shader, &plain // which leaves out what the driver gets wrong
	}
	d := &Device{adapter: a, info: a.info, owned: map[object]struct{}{}}
	create := vk.Typed(&vk.DeviceCreateInfo{
		QueueCreateInfoCount:  1,
		PQueueCreateInfos:     vk.Typed(&vk.DeviceQueueCreateInfo{QueueFamilyIndex: a.family, QueueCount: 1, PQueuePriorities: new(float32(1))}),
		EnabledExtensionCount: uint32(len(a.extensions)), PpEnabledExtensionNames: vk.CStrings(a.extensions),
	})
	create.PNext = &a.enabled.Header
	if r := a.in.fn.CreateDevice.Call(vk.N(a.handle), vk.P(create), vk.Null, vk.P(&d.handle)); r != vk.Success {
		return nil, failure(r, "opening the device")
	}
	if err := vk.Resolve(&d.fn, a.in.fn.GetDeviceProcAddr, d.handle); err != nil {
		d.fn.DestroyDevice.Do(vk.N(d.handle), vk.Null)
		return nil, err
	}
	d.fn.GetDeviceQueue.Do(vk.N(d.handle), vk.N(a.family), vk.N(0), vk.P(&d.queue))
	d.memory = allocator{properties: &a.memory, source: d, unified: a.info.UnifiedMemory == driver.Yes, most: int(a.properties.Limits.MaxMemoryAllocationCount)}
	d.recorder.init(d)
	d.uploads = staging.NewPool(staging.Limit, func(size int) (*hostBuffer, error) { return d.newHostBuffer(size, forUpload) })
	d.downloads = staging.NewPool(staging.Limit, func(size int) (*hostBuffer, error) { return d.newHostBuffer(size, forDownload) })
	if err := probe.Settle(ctx, d, &d.info); err != nil {
		_ = d.Close() // it never fails
		return nil, err
	}
	return d, nil
}

// Info implements driver.Device.
func (d *Device) Info() driver.Info { return d.info }

// failure explains a result that is an error.
func failure(r vk.Result, doing string) error {
	switch r {
	case vk.ErrorOutOfHostMemory, vk.ErrorOutOfDeviceMemory, vk.ErrorMemoryMapFailed, vk.ErrorTooManyObjects,
		vk.ErrorOutOfPoolMemory, vk.ErrorFragmentedPool:
		return fmt.Errorf("%w: %s: %v", driver.ErrOutOfMemory, doing, r)
	case vk.ErrorDeviceLost:
		return fmt.Errorf("%w: %s: %v; a kernel may have run too long, which RunSliced avoids", driver.ErrDeviceLost, doing, r)
	}
	return fmt.Errorf("%s: %v", doing, r)
}

// check is failure for any result, and remembers a loss.
func (d *Device) check(r vk.Result, doing string) error {
	switch r {
	case vk.Success:
		return nil
	case vk.ErrorDeviceLost:
		return d.lose(failure(r, doing))
	}
	return failure(r, doing)
}

func (d *Device) lose(err error) error {
	d.lost.CompareAndSwap(nil, &err)
	return d.err()
}

func (d *Device) err() error {
	if err := d.lost.Load(); err != nil {
		return *err
	}
	return nil
}

// create calls one of the functions that make an object from a structure. After an error the handle is zero.
func create[T any](d *Device, function vk.Proc, info *T, doing string) (vk.Handle, error) {
	var handle vk.Handle
	if err := d.check(function.Call(vk.N(d.handle), vk.P(vk.Typed(info)), vk.Null, vk.P(&handle)), doing); err != nil {
		return 0, err
	}
	return handle, nil
}

// drop calls one of the functions that destroy an object, all of which ignore zero.
func (d *Device) drop(function vk.Proc, handle vk.Handle) {
	function.Do(vk.N(d.handle), vk.N(handle), vk.Null)
}

// free destroys an object once the batch with that number has ended. The device's own
// transfers outlive the calls that start them, so a caller cannot know when that is.
func (d *Device) free(o object, after uint64) {
	if after > d.completed.Load() {
		d.graveyard = append(d.graveyard, grave{o, after})
		return
	}
	delete(d.owned, o)
	o.destroy()
}

// tidy takes back what ended work held, and returns the device's loss. Each method starts with it.
func (d *Device) tidy() error {
	if err := d.err(); err != nil {
		return err
	}
	for len(d.transfers) > 0 && d.transfers[0].ended() {
		d.recycle(d.transfers[0])
		d.transfers = slices.Delete(d.transfers, 0, 1)
	}
	d.mu.Lock()
	for _, b := range d.released {
		d.recycle(b)
	}
	d.released = d.released[:0]
	d.mu.Unlock()
	completed := d.completed.Load()
	d.graveyard = slices.DeleteFunc(d.graveyard, func(g grave) bool {
		if g.after <= completed {
			d.free(g.object, 0)
		}
		return g.after <= completed
	})
	return d.err()
}

// Close implements driver.Device. Vulkan can stop neither a kernel nor a compilation, so
// if one is slow to end, the device is destroyed later.
func (d *Device) Close() error {
	const patience = 2 * time.Second
	d.compiler.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		d.compiling.Wait()
		d.fn.DeviceWaitIdle.Call(vk.N(d.handle)) // a lost device is idle too
		for o := range d.owned {
			o.destroy()
		}
		d.memory.trim()
		d.fn.DestroyDevice.Do(vk.N(d.handle), vk.Null)
	}()
	select {
	case <-done:
	case <-time.After(patience):
	}
	return nil
}
