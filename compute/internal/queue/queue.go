// Package queue puts a device's work in order. It gathers commands in batches,
// submits them, retires them oldest first, and passes each failure on to what was
// computed from it. Nothing else calls the driver.
//
// No goroutine stands in the path of a command. Whoever fills a batch submits it,
// and whoever needs a result submits and retires what comes before it. The pump
// steps in only when nobody does. Work that can be cancelled is held back, and submitted in short pieces.
//
// Every method may be called from any goroutine.
package queue

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
)

// Observer is the queue's one hook. Its methods must not wait for the queue.
type Observer interface {
	// Transfer returns the Trace of a transfer that is about to be queued.
	Transfer(s Step, c driver.Command, uses []Use) any
	// Retired is given the steps of each batch, one batch at a time.
	Retired(steps []Step)
}

// Owner is what a queue asks of its maker. None of these may wait for the queue.
type Owner struct {
	// MayWait is asked before every wait, and refuses one that would never end.
	MayWait func() error
	// Failed is told of queued work that failed, with its Trace, and of the device's loss.
	Failed func(err error, trace any)
	// Refused is told of a mistake, on the goroutine that made it.
	Refused func(err error)
}

// Queue is the work of one device.
type Queue struct {
	owner    Owner
	observer atomic.Pointer[Observer]
	driver   driver.Device
	timers   bool
	repeats  bool          // the driver is a Repeater
	status   driver.Buffer // a word for each command of a batch
	ripeAge  time.Duration // tests change it

	life   context.Context // its cause is what every call returns once it has ended
	end    context.CancelCauseFunc
	ending sync.Once
	lost   chan struct{}
	wake   chan struct{} // tells the pump that there is work

	// Locks are taken in this order: turn, retiring, mu.
	turn     Lock  // held around every call of driver, which it puts in order
	retiring Lock  // held while waiting for the oldest batch and retiring it
	reported error // the last failure of queued work; guarded by retiring
	damaged  bool  // some step has failed; guarded likewise

	submitted, retired atomic.Uint64 // batches so far
	sent               atomic.Uint64 // how many of the sealed steps have been submitted
	hasDropped         atomic.Bool

	mu       sync.Mutex // guards the rest
	over     error      // what Err returns, at less cost
	open     *batch     // gathers commands
	sealed   uint64     // the steps of all the batches that were open before it
	held     []*batch   // not yet submitted in full, oldest first
	meter    meter
	inFlight []*batch // submitted, oldest first
	spare    []*batch
	trash    []Releaser // unused by now; released by the next holder of turn
	serial   uint64     // changes with whatever keeps a run from joining the last step
	pumping  bool       // the pump is awake
	failure  error      // the first failure of queued work since TakeFailure
	totals   Totals
}

// New returns a queue that has no device yet, but can already be told of its loss.
func New(owner Owner) *Queue {
	q := &Queue{
		owner: owner, open: &batch{}, serial: 1, ripeAge: ripeAge,
		lost: make(chan struct{}), wake: make(chan struct{}, 1), turn: NewLock(), retiring: NewLock(),
	}
	q.life, q.end = context.WithCancelCause(context.Background())
	return q
}

// Start gives the queue its device, which Close closes even if Start fails.
func (q *Queue) Start(device driver.Device) (err error) {
	q.driver, q.timers = device, device.Info().Timers
	if r, ok := device.(driver.Repeater); ok {
		q.repeats = r.Repeats()
	}
	q.status, err = device.NewBuffer(StatusBytes)
	return q.DriverError(fault.ErrRun, "allocating the kernels' status", err)
}

// Observe attaches the observer, or with nil takes it off.
func (q *Queue) Observe(o Observer) { q.observer.Store(&o) }

// Observer returns the observer, or nil.
func (q *Queue) Observer() Observer {
	if o := q.observer.Load(); o != nil {
		return *o
	}
	return nil
}

// Life returns a context that ends when the device is closed or lost.
func (q *Queue) Life() context.Context { return q.life }

// Err returns nil while the device works, and after that why it does not.
func (q *Queue) Err() error {
	if q.life.Err() == nil {
		return nil
	}
	return context.Cause(q.life)
}

// Lost returns a channel that is closed if the device is lost.
func (q *Queue) Lost() <-chan struct{} { return q.lost }

// Lose ends the queue's life, unless it has ended.
func (q *Queue) Lose(cause error) {
	q.ending.Do(func() {
		err := fault.Errorf(driver.ErrDeviceLost, "%w; open the device again and upload its data anew", cause)
		q.owner.Failed(err, nil)
		q.stop(err)
		close(q.lost)
	})
}

func (q *Queue) stop(err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.end(err)
	q.over, q.serial = err, q.serial+1
}

// Close wakes every call that waits, and closes the device. It is called once.
func (q *Queue) Close() error {
	q.ending.Do(func() { q.stop(fault.Errorf(fault.ErrClosed, "the device is closed")) })
	// Whoever takes these later sees that the queue's life has ended.
	q.turn <- struct{}{}
	q.retiring <- struct{}{}
	defer func() { _, _ = <-q.retiring, <-q.turn }()
	q.mu.Lock()
	q.open, q.held, q.inFlight, q.spare, q.trash = &batch{}, nil, nil, nil, nil
	q.mu.Unlock()
	if err := q.driver.Close(); err != nil {
		return fault.Classify(fault.ErrRun, "closing the device", err)
	}
	return nil
}

// DriverError turns what a backend returned, if it is not nil, into the caller's error.
func (q *Queue) DriverError(kind error, doing string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, driver.ErrDeviceLost) {
		q.Lose(err)
	}
	if ended := q.Err(); ended != nil {
		return ended
	}
	return fault.Classify(kind, doing, err)
}

// Refuse tells the observer of the caller's mistake, if err is one, and returns it.
func (q *Queue) Refuse(err error) error {
	if err != nil && q.Err() == nil {
		q.owner.Refused(err)
	}
	return err
}

// GiveUp returns err, the outcome of a wait. If ctx cut the wait short, it tells
// the driver so.
func (q *Queue) GiveUp(ctx context.Context, err error) error {
	if a, ok := q.driver.(driver.Abandoner); ok && err != nil && errors.Is(err, ctx.Err()) && q.Err() == nil {
		a.Abandon()
	}
	return err
}

// Lock is a mutex for which a context can end the wait. With takes it.
type Lock chan struct{}

// NewLock returns a lock that is free.
func NewLock() Lock { return make(Lock, 1) }

// With calls f while it holds l, unless ctx or the queue's life ends first.
func (q *Queue) With(ctx context.Context, l Lock, f func() error) error {
	return q.withUnless(ctx, l, nil, f)
}

// withUnless is With, and returns nil without calling f if enough is closed first.
func (q *Queue) withUnless(ctx context.Context, l Lock, enough <-chan struct{}, f func() error) error {
	select {
	case l <- struct{}{}:
	default:
		if err := q.owner.MayWait(); err != nil {
			return err
		}
		select {
		case l <- struct{}{}:
		case <-enough:
			return nil
		case <-q.life.Done():
			return q.Err()
		case <-ctx.Done():
			return q.ended(ctx)
		}
	}
	defer func() { <-l }()
	if err := q.Err(); err != nil {
		return err
	}
	return f()
}

// MayWait reports whether the calling goroutine can wait for the device.
func (q *Queue) MayWait() bool { return q.owner.MayWait() == nil }

// ended returns why a wait under ctx was cut short.
func (q *Queue) ended(ctx context.Context) error {
	if err := q.Err(); err != nil {
		return err
	}
	return ctx.Err()
}

// within calls f with a context that also ends with the queue's life.
func (q *Queue) within(ctx context.Context, f func(context.Context) error) error {
	both := q.life
	if ctx.Done() != nil && ctx != q.life {
		var cancel context.CancelFunc
		both, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(q.life, cancel)()
	}
	err := f(both)
	if err != nil && both.Err() != nil && fault.OfContext(err) {
		return q.ended(ctx)
	}
	return err
}

// Call calls f while no other call reaches the driver.
func (q *Queue) Call(ctx context.Context, f func(context.Context, driver.Device) error) error {
	return q.With(ctx, q.turn, func() error {
		return q.within(ctx, func(ctx context.Context) error { return f(ctx, q.driver) })
	})
}

// InOrder is Call after the work queued so far has been submitted. The objects
// must be open, and are not released before f returns.
func (q *Queue) InOrder(ctx context.Context, f func(context.Context, driver.Device) error, uses ...Use) error {
	q.mu.Lock()
	holding := q.holding()
	q.mu.Unlock()
	if holding { // that may take long, and others can have their turns meanwhile
		if err := q.Flush(ctx); err != nil {
			return err
		}
	}
	return q.Call(ctx, func(within context.Context, device driver.Device) error {
		if err := q.drain(ctx, q.position(), nil, q.submit); err != nil {
			return err
		}
		if _, err := q.Version(uses...); err != nil {
			return err
		}
		return f(within, device)
	})
}
