package compute

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
)

// Device is an open device with its own queue.
type Device struct {
	driver  driver.Device
	info    Info
	repeats bool // the driver is a Repeater
	config  *openConfig

	// life ends when the device is closed or lost; its cause is the error that
	// every later call returns.
	life context.Context
	end  context.CancelCauseFunc

	// Locks are taken in this order: turn, retiring, mu. The first two are
	// channels, so that a context can end the wait for them.
	turn     chan struct{} // held around every call of driver, which it puts in order
	retiring chan struct{} // held while waiting for the oldest batch and retiring it
	wake     chan struct{} // tells the pump that there is work
	reports  chan error    // on their way to OnError
	lost     chan struct{}
	retired  atomic.Uint64 // batches so far
	closing  sync.Once
	reported error // the last failure of queued work; guarded by retiring

	allocated int64       // the bytes that the driver holds; guarded by turn
	telling   atomic.Bool // Debug's function is running

	status   *memory // a word for each command of a batch, which kernels set to report a fault
	debug    *memory // what kernels print into; nil unless debugging is on
	programs programCache
	record   deviceRecord
	planner  planner

	mu       sync.Mutex // guards the rest, and the fields of memory that say so
	open     *batch     // gathers commands
	inFlight []*batch   // submitted, oldest first
	spare    []*batch
	trash    []releaser // unused by now; released by the next holder of turn
	pumping  bool       // the pump is awake
	failure  error      // the first failure of queued work since the last Wait
	memories map[*memory]struct{}
	idle     []*memory // closed scratch, by capacity
	usage    MemoryUsage
	doomed   int64 // the weight of what is closed but not yet released
	sweepAt  int64 // the bytes in use past which an allocation looks for dropped buffers
}

type releaser interface{ Release() }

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

// open makes a Device around the driver's device that connect returns.
func open(listed Info, config *openConfig, connect func(driver.Config) (driver.Device, error)) (*Device, error) {
	d := &Device{
		config: config, open: newBatch(), memories: map[*memory]struct{}{}, lost: make(chan struct{}),
		turn: make(chan struct{}, 1), retiring: make(chan struct{}, 1), wake: make(chan struct{}, 1),
		reports: make(chan error, maxReports),
	}
	d.life, d.end = context.WithCancelCause(context.Background())
	var err error
	if d.driver, err = connect(driver.Config{Log: d.log, Lost: d.lose}); err != nil {
		d.end(err)
		return nil, err
	}
	d.info = d.driver.Info()
	d.info.Backend, d.info.Index = listed.Backend, listed.Index
	if r, ok := d.driver.(driver.Repeater); ok {
		d.repeats = r.Repeats()
	}
	if d.status, err = d.newScratch(statusBytes); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if err = d.startDebugging(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.register()
	go d.pump()
	if config.onError != nil {
		go d.deliverReports()
	}
	return d, nil
}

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
	if d == nil {
		return MemoryUsage{}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.usage
}

// Err returns nil while the device works, and after that why it does not: an
// error of the kind ErrClosed or ErrDeviceLost.
func (d *Device) Err() error {
	if d == nil || d.life == nil {
		return errorf(ErrInvalid, "there is no device; get one from Open")
	}
	select {
	case <-d.life.Done():
		return context.Cause(d.life)
	default:
		return nil
	}
}

// Lost returns a channel that is closed if the device is lost. Closing the device
// does not close it.
func (d *Device) Lost() <-chan struct{} {
	if d == nil {
		return nil
	}
	return d.lost
}

// Wait waits for all the work queued so far. It returns the first failure of
// queued work since the last Wait.
func (d *Device) Wait(ctx context.Context) error {
	if err := d.Err(); err != nil {
		return err
	}
	ctx = orBackground(ctx)
	e, err := d.mark(ctx)
	if err == nil {
		err = e.Wait(ctx)
	}
	if err != nil {
		return d.giveUp(ctx, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	err, d.failure = d.failure, nil
	return err
}

// Close frees the device with all its kernels, buffers and images, and wakes every
// call that waits on it. Unfinished work may be dropped. Closing again does nothing.
func (d *Device) Close() (err error) {
	if d == nil || d.life == nil {
		return nil
	}
	d.closing.Do(func() {
		inspect.Unregister(observed{d})
		d.end(errorf(ErrClosed, "the device is closed"))
		d.turn <- struct{}{} // neither is given back: the driver sees no further call
		d.retiring <- struct{}{}
		if err = d.driver.Close(); err != nil {
			err = classify(ErrRun, "closing the device", err)
		}
		d.programs.forget()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.open, d.inFlight, d.spare, d.trash, d.memories = nil, nil, nil, nil, nil
		d.idle, d.usage = nil, MemoryUsage{PeakBytes: d.usage.PeakBytes}
	})
	return err
}

// lose ends the device's life, unless it has ended.
func (d *Device) lose(cause error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.Err() != nil {
		return
	}
	err := errorf(ErrDeviceLost, "%w; open the device again and upload its data anew", cause)
	d.noteError(err, inspect.Site{})
	d.end(err)
	if errors.Is(context.Cause(d.life), err) {
		close(d.lost)
	}
}

// driverError turns what a backend returned into the caller's error. It is called
// without mu.
func (d *Device) driverError(kind error, doing string, err error) error {
	if errors.Is(err, ErrDeviceLost) {
		d.lose(err)
	}
	if ended := d.Err(); ended != nil {
		return ended
	}
	return classify(kind, doing, err)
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
		case <-d.life.Done():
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
