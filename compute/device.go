package compute

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/cache"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/backend/jscallback"
)

// Device is an open device with its own queue.
type Device struct {
	info   Info
	config *openConfig

	passedOver error

	queue     *queue.Queue
	allocator *alloc.Allocator
	transfers *transfer.Device
	observed  *observe.Device
	programs  cache.Cache[programKey, *program]
	planner   planner
	debugger  debugger

	reports chan error // on their way to OnError
	closing sync.Once
}

// MemoryUsage is what a device's live buffers and images take.
type MemoryUsage struct {
	Buffers, Images int
	Bytes           int64
	PeakBytes       int64
	// Collected counts those that were never closed, and left to the garbage collector.
	Collected int
	// IdleBytes is what the device keeps for Scratch, beyond Bytes.
	IdleBytes int64
}

// Counters are a device's totals since it was opened, and its present load.
type Counters = inspect.Counters

// open makes a Device around the driver's device that connect returns.
func open(listed Info, config *openConfig, connect func(driver.Config) (driver.Device, error)) (*Device, error) {
	d := &Device{config: config, reports: make(chan error, maxReports)}
	d.queue = queue.New(queue.Owner{MayWait: d.mayWait, Failed: d.failed, Refused: func(err error) { d.observed.Refused(err) }})
	d.allocator = alloc.New(d.queue, &d.info)
	d.transfers = transfer.NewDevice(&d.info, d.queue, d.allocator, d.runHelper)
	d.observed = observe.New(d.transfers)
	device, err := connect(driver.Config{Log: d.log, Lost: d.queue.Lose})
	if err != nil {
		return nil, err
	}
	d.info = device.Info()
	if d.info.Backend = listed.Backend; listed.Index >= 0 { // else only the backend can tell which of its devices this is
		d.info.Index = listed.Index
	}
	if err = errors.Join(d.queue.Start(device), lower(&d.info)); err == nil {
		err = d.startDebugging()
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	inspect.Register(d.observed)
	go d.queue.Pump()
	if config.onError != nil {
		go d.deliverReports()
	}
	return d, nil
}

// exists reports whether d came from Open.
func (d *Device) exists() bool { return d != nil && d.queue != nil }

// Info describes the device.
func (d *Device) Info() Info {
	if d == nil {
		return Info{}
	}
	info := d.info
	info.Extensions, info.Formats = slices.Clone(info.Extensions), slices.Clone(info.Formats)
	info.Modes, info.Monitors, info.VectorWidths = slices.Clone(info.Modes), slices.Clone(info.Monitors), maps.Clone(info.VectorWidths)
	return info
}

// String returns the device's selector and name.
func (d *Device) String() string {
	if d == nil {
		return "no device"
	}
	return d.info.Selector() + " " + d.info.Name
}

// Memory returns the totals of the buffers and images that are not closed.
func (d *Device) Memory() MemoryUsage {
	if !d.exists() {
		return MemoryUsage{}
	}
	return MemoryUsage(d.allocator.Usage())
}

// Trim frees the memory that closed Scratch buffers have left, once queued work is
// done with it, and the buffers that closed kernels had. The spare buffers through which some arguments are copied go to the garbage collector.
func (d *Device) Trim() {
	if d.exists() {
		d.allocator.Trim()
		d.transfers.Trim()
		d.programs.Evict((*program).holdsBuffers)
	}
}

// Counters returns the device's counters, which are always kept. To publish them:
//
//	expvar.Publish("gpu", expvar.Func(func() any { return dev.Counters() }))
func (d *Device) Counters() Counters {
	if !d.exists() {
		return Counters{}
	}
	return d.observed.Counters()
}

// Err returns nil while the device works, and after that why it does not: an
// error of the kind ErrClosed or ErrDeviceLost.
func (d *Device) Err() error {
	if !d.exists() {
		return errorf(ErrInvalid, "there is no device; get one from Open")
	}
	return d.queue.Err()
}

// CacheFolder returns the folder of the device's disk cache, or "" if it has none.
func (d *Device) CacheFolder() string {
	if d.Err() != nil {
		return ""
	}
	return d.config.cacheFolder()
}

// Lost returns a channel that is closed if the device is lost. Closing the device
// does not close it.
func (d *Device) Lost() <-chan struct{} {
	if !d.exists() {
		return nil
	}
	return d.queue.Lost()
}

// Wait waits for all the work queued so far. It returns the first failure of
// queued work since the last Wait. Work that was cancelled has not failed.
func (d *Device) Wait(ctx context.Context) error {
	if err := d.Err(); err != nil {
		return err
	}
	ctx = orBackground(ctx)
	e, err := d.queue.Mark(ctx)
	if err != nil {
		return d.queue.GiveUp(ctx, err)
	}
	if err := (&Event{d, e}).Wait(ctx); err != nil {
		return err
	}
	if d.queue.HasDropped() && ctx.Err() != nil { // the work may have ended only because ctx did
		return ctx.Err()
	}
	return d.queue.TakeFailure()
}

// Close frees the device with all its kernels, buffers and images, and wakes every
// call that waits on it. Unfinished work may be dropped. Closing again does nothing.
func (d *Device) Close() (err error) {
	if d.exists() {
		d.closing.Do(func() {
			inspect.Unregister(d.observed)
			err = d.queue.Close()
			d.programs.Forget()
			d.allocator.Forget()
		})
	}
	return err
}

// mayWait refuses a wait that would never end: one inside a JavaScript callback,
// or inside Debug's function.
func (d *Device) mayWait() error {
	if d.debugger.isCalling() {
		return errorf(ErrInvalid, "the function given to Debug cannot wait for the device, which waits for it; make the call in another goroutine")
	}
	return fault.Wrap(ErrInvalid, jscallback.Check())
}

// refused records the error of a call that the user made, if any, and returns it.
func (d *Device) refused(err error) error {
	if d.exists() {
		return d.queue.Refuse(err)
	}
	return err
}

// refusef is refused for a new error.
func (d *Device) refusef(kind error, format string, args ...any) error {
	return d.refused(errorf(kind, format, args...))
}

// failed takes a failure of queued work, or the loss of the device.
func (d *Device) failed(err error, trace any) {
	if d.observed.Failed(err, trace); !errors.Is(err, ErrDeviceLost) {
		d.report(err)
	}
}

// maxReports is how many errors may wait for OnError; further ones are dropped
// rather than stall the queue. The loss of the device never is.
const maxReports = 256

// report passes an error on to OnError. It never blocks.
func (d *Device) report(err error) {
	if d.config.onError != nil {
		select {
		case d.reports <- err:
		default:
		}
	}
}

func (d *Device) deliverReports() {
	for {
		select {
		case err := <-d.reports:
			d.config.onError(err)
		case <-d.queue.Life().Done():
			for len(d.reports) > 0 {
				d.config.onError(<-d.reports)
			}
			if err := d.Err(); errors.Is(err, ErrDeviceLost) {
				d.config.onError(err)
			}
			return
		}
	}
}

func (d *Device) log(level int, message string) {
	switch logger := d.config.logger; {
	case isNil(logger):
	case level < 0: // the values of log/slog, which is too large to link into wasm
		logger.Debug(message)
	case level < 4:
		logger.Info(message)
	case level < 8:
		logger.Warn(message)
	default:
		logger.Error(message)
	}
}
