package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
)

// site is a place in the contract where a backend can fail.
type site string

const (
	atAdapters  site = "Adapters"
	atOpen      site = "Open"
	atNewBuffer site = "NewBuffer"
	atNewImage  site = "NewImage"
	atNewKernel site = "NewKernel"
	atSubmit    site = "Submit"
	atCommand   site = "Command"
	atWait      site = "Wait"
	atData      site = "Data"
	atWrite     site = "Write"
	atRead      site = "Read"
	atClose     site = "Close"
)

var sites = []site{atAdapters, atOpen, atNewBuffer, atNewImage, atNewKernel, atSubmit, atCommand, atWait, atData, atWrite, atRead, atClose}

// errSilent is a loss that only Config.Lost tells of: the call itself does
// nothing and succeeds, as a browser's do.
var errSilent = fmt.Errorf("%w: injected silently", driver.ErrDeviceLost)

// faulty is a backend around a real adapter. What it fails it leaves undone, so
// that ignoring the error gives stale data. It also holds package compute to its
// side of the contract.
type faulty struct {
	t      testing.TB
	real   driver.Adapter
	info   func(*driver.Info) // changes what the device says of itself
	serial atomic.Bool        // set during a call that must be the only one

	mu      sync.Mutex
	fail    func(site, *driver.Command) error // called with mu
	gate    chan struct{}                     // while it is open no work ends
	config  driver.Config
	lost    error
	closed  bool
	live    map[string]int // objects and fences, by kind
	queued  int            // commands whose fences are not released
	devices int
}

func (f *faulty) Name() string { return "faulty" }

func (f *faulty) Adapters(context.Context) ([]driver.Adapter, error) {
	if err := f.inject(atAdapters, nil); err != nil {
		return nil, err
	}
	return []driver.Adapter{f}, nil
}

func (f *faulty) Info() driver.Info { return f.real.Info() }

func (f *faulty) Open(ctx context.Context, config driver.Config) (driver.Device, error) {
	if err := f.inject(atOpen, nil); err != nil {
		return nil, err
	}
	inner, err := f.real.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	f.with(func() { f.config, f.lost, f.closed, f.live = config, nil, false, map[string]int{}; f.devices++ })
	return &device{f, inner}, nil
}

func (f *faulty) with(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

// inject returns the error that a call is to fail with, if any.
func (f *faulty) inject(at site, c *driver.Command) (err error) {
	open := at != atAdapters && at != atOpen
	f.with(func() {
		if open && f.closed {
			f.t.Errorf("%s was called after Close", at)
		}
		if open && at != atClose && f.lost != nil {
			err = f.lost
		} else if f.fail != nil {
			err = f.fail(at, c)
		}
		if open && errors.Is(err, driver.ErrDeviceLost) {
			f.lost = err
		}
	})
	if open && errors.Is(err, errSilent) {
		f.config.Lost(err)
	}
	return err
}

func unlessSilent(err error) error {
	if errors.Is(err, errSilent) {
		return nil
	}
	return err
}

// alone checks that no other call of the device is in progress. Defer its result.
func (f *faulty) alone() func() {
	if f.serial.Swap(true) {
		f.t.Error("two calls of the device at once")
	}
	return func() { f.serial.Store(false) }
}

// pass waits while the gate is open. A test that waits for its own stalled device fails, and does not hang.
func (f *faulty) pass(ctx context.Context) error {
	var gate chan struct{}
	if f.with(func() { gate = f.gate }); gate == nil {
		return nil
	}
	select {
	case <-gate:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(2 * patience):
		f.t.Errorf("the device was never resumed:\n%s", stacks())
		f.with(func() { f.gate = nil })
		return nil
	}
}

// object is a buffer, an image or a kernel.
type object struct {
	*faulty
	kind     string
	inner    interface{ Release() }
	users    int // unfinished commands
	released bool
}

func (f *faulty) made(kind string, inner interface{ Release() }) *object {
	f.with(func() { f.live[kind]++ })
	return &object{faulty: f, kind: kind, inner: inner}
}

func (o *object) Code() *shaders.Code { return o.inner.(driver.Kernel).Code() }

func (o *object) Release() {
	defer o.alone()()
	o.with(func() {
		if o.closed || o.released || o.users > 0 && o.lost == nil {
			o.t.Errorf("a %s was released after Close (%v), twice (%v) or with %d users", o.kind, o.closed, o.released, o.users)
		}
		o.released = true
		o.live[o.kind]--
	})
	o.inner.Release()
}

type device struct {
	*faulty
	inner driver.Device
}

func (d *device) Info() driver.Info {
	info := d.inner.Info()
	if d.info != nil {
		d.info(&info)
	}
	return info
}

func (d *device) Repeats() bool {
	r, ok := d.inner.(driver.Repeater)
	return ok && r.Repeats()
}

func create[T interface{ Release() }](d *device, at site, kind string, construct func() (T, error)) (none T, err error) {
	defer d.alone()()
	if err := d.inject(at, nil); unlessSilent(err) != nil {
		return none, err
	}
	inner, err := construct()
	if err != nil {
		return none, err
	}
	return any(d.made(kind, inner)).(T), nil
}

func (d *device) NewBuffer(size int64) (driver.Buffer, error) {
	return create(d, atNewBuffer, "buffer", func() (driver.Buffer, error) { return d.inner.NewBuffer(size) })
}

func (d *device) NewImage(desc driver.ImageDesc) (driver.Image, error) {
	return create(d, atNewImage, "image", func() (driver.Image, error) { return d.inner.NewImage(desc) })
}

func (d *device) NewKernel(ctx context.Context, desc driver.KernelDesc) (driver.Kernel, error) {
	return create(d, atNewKernel, "kernel", func() (driver.Kernel, error) { return d.inner.NewKernel(ctx, desc) })
}

func (d *device) stream(ctx context.Context, at site, b driver.Buffer, move func(driver.Buffer) error) error {
	defer d.alone()()
	if err := d.pass(ctx); err != nil {
		return err
	}
	if err := d.inject(at, nil); err != nil {
		return unlessSilent(err)
	}
	return move(b.(*object).inner)
}

func (d *device) Write(ctx context.Context, dst driver.Buffer, offset int64, data []byte) error {
	return d.stream(ctx, atWrite, dst, func(b driver.Buffer) error { return d.inner.Write(ctx, b, offset, data) })
}

func (d *device) Read(ctx context.Context, src driver.Buffer, offset int64, data []byte) error {
	return d.stream(ctx, atRead, src, func(b driver.Buffer) error { return d.inner.Read(ctx, b, offset, data) })
}

func (d *device) Close() error {
	defer d.alone()()
	err := d.inject(atClose, nil)
	d.with(func() { d.closed, d.queued = true, 0; d.devices-- })
	return errors.Join(unlessSilent(err), d.inner.Close())
}

type fence struct {
	*faulty
	inner    driver.Fence
	commands []driver.Command
	passed   []driver.Command // to the real device
	place    map[int]int      // in passed, of each command that is
	used     []*object
	err      error // for Wait
}

func (d *device) Submit(commands []driver.Command) (_ driver.Fence, err error) {
	defer d.alone()()
	if err := d.inject(atSubmit, nil); unlessSilent(err) != nil {
		return nil, err
	}
	f := &fence{faulty: d.faulty, commands: commands, place: map[int]int{}, err: d.inject(atWait, nil)}
	for i := 0; i < len(commands) && f.err == nil; i++ {
		if err := d.inject(atCommand, &commands[i]); err != nil {
			commands[i].Err = unlessSilent(err)
		} else {
			f.place[i], f.passed = len(f.passed), append(f.passed, f.translate(commands[i]))
		}
	}
	if len(f.passed) > 0 {
		if f.inner, err = d.inner.Submit(f.passed); err != nil {
			return nil, err
		}
	}
	d.with(func() { d.live["fence"]++; d.queued += len(commands) })
	return f, nil
}

// translate returns a command with the real device's objects.
func (f *fence) translate(c driver.Command) driver.Command {
	c.Src, c.Dst, c.Kernel = unwrap(f, c.Src), unwrap(f, c.Dst), unwrap(f, c.Kernel)
	c.Bindings = slices.Clone(c.Bindings)
	for i := range c.Bindings {
		b := &c.Bindings[i]
		b.Buffer, b.Image = unwrap(f, b.Buffer), unwrap(f, b.Image)
	}
	if c.Texels != nil {
		texels := *c.Texels
		texels.Src.Image, texels.Dst.Image, c.Texels = unwrap(f, texels.Src.Image), unwrap(f, texels.Dst.Image), &texels
	}
	return c
}

func unwrap[T any](f *fence, handle T) T {
	o, ok := any(handle).(*object)
	if !ok {
		return handle
	}
	f.with(func() {
		if o.users++; o.released {
			f.t.Errorf("a %s was used after its release", o.kind)
		}
	})
	f.used = append(f.used, o)
	return o.inner.(T)
}

func (f *fence) Wait(ctx context.Context) error {
	err := f.pass(ctx)
	if err == nil && f.inner != nil {
		err = f.inner.Wait(ctx)
	}
	if err != nil {
		return err
	}
	for i, at := range f.place {
		c, result := &f.commands[i], &f.passed[at]
		c.Err, c.Start, c.End = result.Err, result.Start, result.End
	}
	return unlessSilent(f.err)
}

func (f *fence) Data(i, skip int, dst []byte) error {
	err := f.inject(atData, nil)
	if at, ran := f.place[i]; ran && err == nil {
		return f.inner.Data(at, skip, dst)
	}
	clear(dst)
	return unlessSilent(err)
}

func (f *fence) Release() {
	f.with(func() {
		for _, o := range f.used {
			o.users--
		}
		f.live["fence"]--
		f.queued -= len(f.commands)
	})
	if f.inner != nil {
		f.inner.Release()
	}
}
