package compute

import (
	"context"
	"time"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// Event is a point in a device's queue, which can be waited for.
type Event struct {
	device *Device
	queued *queue.Event
}

// Mark returns an event that completes when all the work queued so far has ended.
func (d *Device) Mark() (*Event, error) {
	if err := d.Err(); err != nil {
		return nil, err
	}
	return d.event(d.queue.Mark(d.queue.Life()))
}

func (d *Device) event(e *queue.Event, err error) (*Event, error) {
	if err != nil {
		return nil, err
	}
	return &Event{d, e}, nil
}

// Done reports whether Wait would return at once.
func (e *Event) Done() bool { return e == nil || e.device.Err() != nil || e.queued.Complete() }

// Wait waits for the event, and returns the failure of the work it stands for.
func (e *Event) Wait(ctx context.Context) error {
	if e == nil || e.device == nil {
		return errorf(ErrInvalid, "there is no event")
	}
	if hook := e.device.observed.Hook(); hook != nil {
		defer hook.Waited(inspect.Now())
	}
	return e.await(orBackground(ctx))
}

// await is Wait, unseen by observers.
func (e *Event) await(ctx context.Context) error {
	return e.device.queue.GiveUp(ctx, e.queued.Await(ctx))
}

// Time waits for an event from Start and returns how long its launch took on the
// device, by the device's own timer. Without one the error is ErrUnsupported.
func (e *Event) Time(ctx context.Context) (time.Duration, error) {
	if err := e.Wait(ctx); err != nil {
		return 0, err
	}
	if !e.device.info.Timers {
		return 0, errorf(ErrUnsupported, "%s has no timer; measure the time that Wait takes instead", e.device.info.Name)
	}
	return e.queued.Time(), nil
}
