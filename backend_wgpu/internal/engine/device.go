// Package engine is the WebGPU backend's logic: it implements the driver
// contract by writing commands for a binding, native or in the browser.
//
// A batch becomes one submission with, as far as its copies allow, one compute
// pass. Uniforms and small writes travel together in a ring buffer, bind groups
// are cached, and data comes back through reused staging buffers.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/probe"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// Device is an open WebGPU device. The driver contract has its methods called
// one at a time, so only what fences touch has a lock.
type Device struct {
	gpu  binding.Device
	caps *binding.Caps
	info driver.Info
	ids  ids

	batch  batch
	groups groupCache
	// failed says that a batch has failed, perhaps in making a group that is now cached.
	failed   atomic.Bool
	samplers map[driver.Sampler]binding.ID
	timer    timer
	watch    watch

	// Batches have their own pool, so that fences which are not yet released
	// cannot starve a Read.
	uploads, downloads, readbacks *staging.Pool[*stage]
	writes                        directWrites

	mu     sync.Mutex
	fences []*fence // released, for reuse
	broken error    // a failure that no single command answers for
}

// New runs the logic over an open device, which it then owns.
func New(ctx context.Context, gpu binding.Device) (*Device, error) {
	info := describe(gpu.Caps())
	d := &Device{gpu: gpu, caps: gpu.Caps(), info: info, samplers: map[driver.Sampler]binding.ID{}}
	d.groups.init()
	d.uploads = d.newPool(staging.Limit, binding.MapWrite)
	d.downloads = d.newPool(staging.Limit, binding.MapRead)
	d.readbacks = d.newPool(staging.MaxChunk, binding.MapRead)
	var err error
	use := binding.Uniform | binding.CopySrc | binding.CopyDst
	if info.Quirks.Has(quirk.FourthUniform) || info.Quirks.NeedsProbe() {
		use |= binding.Storage
	}
	d.batch.ring, err = d.newBuffer(use, ringSize)
	if err == nil && d.has(quirk.SilentFailures) {
		err = d.startWatch(ctx)
	}
	if err == nil && info.Timers {
		err = d.startTimer(ctx)
	}
	if err == nil {
		err = probe.Settle(ctx, d, &d.info)
	}
	if err != nil {
		gpu.Close()
		return nil, err
	}
	return d, nil
}

// Binding returns what the device runs on.
func (d *Device) Binding() binding.Device { return d.gpu }

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

// Close frees the device and all that it owns.
func (d *Device) Close() error {
	d.gpu.Close()
	return nil
}

// check returns the reason why the device is lost, or nil.
func (d *Device) check() error {
	if err := d.gpu.Lost(); err != nil {
		return translate(err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.broken
}

// wait waits for a result, and puts its error in the contract's terms. What a
// lost device says has finished cannot be trusted.
func (d *Device) wait(ctx context.Context, r *binding.Result) error {
	err := d.gpu.Wait(ctx, r)
	if lost := d.check(); lost != nil {
		return lost
	}
	return translate(err)
}

// ended is a context with which a wait only looks.
var ended = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func translate(err error) error {
	e, ok := errors.AsType[*binding.Error](err)
	switch {
	case !ok:
		return err
	case e.Fault == binding.OutOfMemory:
		return fmt.Errorf("%w (GPUOutOfMemoryError: %w)", driver.ErrOutOfMemory, e)
	case e.Fault == binding.DeviceLost:
		return fmt.Errorf("%w: %w", driver.ErrDeviceLost, e)
	}
	return fmt.Errorf("GPUValidationError: %w", e)
}

// smallAllocation is the size below which a failure to allocate is not waited
// for. A browser answers a round trip later; if it does refuse, the commands
// that use the object fail.
const smallAllocation = 1 << 20

// create makes an object of about size bytes.
func (d *Device) create(size int64, describe func(*binding.Commands, binding.ID)) (binding.ID, error) {
	id, err := d.tryCreate(size, describe, false)
	if errors.Is(err, driver.ErrOutOfMemory) {
		// Released objects hold their memory until earlier work has finished.
		return d.tryCreate(size, describe, true)
	}
	return id, err
}

func (d *Device) tryCreate(size int64, describe func(*binding.Commands, binding.ID), drain bool) (binding.ID, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	var c binding.Commands
	if drain {
		c.Fence()
		if err := d.run(context.Background(), &c); err != nil {
			return 0, err
		}
		c.Reset()
	}
	id, r := d.ids.take(), new(binding.Result)
	describe(&c, id)
	d.gpu.Run(&c, nil, r)
	if ready, _ := r.Ready(); !ready && size < smallAllocation {
		return id, nil
	}
	if err := d.wait(context.Background(), r); err != nil {
		d.release(id)
		return 0, err
	}
	return id, nil
}

// run replays commands and waits for their result.
func (d *Device) run(ctx context.Context, c *binding.Commands) error {
	r := new(binding.Result)
	d.gpu.Run(c, nil, r)
	return d.wait(ctx, r)
}

// release frees objects that no bind group and no unsubmitted command uses.
func (d *Device) release(objects ...binding.ID) {
	var c binding.Commands
	for _, id := range objects {
		c.Release(id)
	}
	d.gpu.Run(&c, nil, nil)
	d.ids.give(objects)
}

// unbindAndRelease frees objects together with the bind groups that use them.
func (d *Device) unbindAndRelease(objects ...binding.ID) {
	d.release(append(d.groups.dropUsers(objects), objects...)...)
}

// ids hands out the numbers of objects.
type ids struct {
	mu   sync.Mutex
	last binding.ID
	free []binding.ID
}

func (p *ids) take() binding.ID {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.free); n > 0 {
		id := p.free[n-1]
		p.free = p.free[:n-1]
		return id
	}
	p.last++
	return p.last
}

func (p *ids) give(list []binding.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, list...)
}
