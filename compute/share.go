package compute

import (
	"context"
	"sync"

	"github.com/tandem-gpu/tandem/compute/internal/alloc"
)

// Share divides the range from 0 to n among devices, so that a faster one does
// more. Each device has a goroutine that calls work with one part after another,
// and device is the index in devices. work should wait for its part, as a read
// does. The first error ends the context of the other calls and is returned.
//
// Parts start at multiples of 256, so a view of one is bound at no cost whatever its type.
func Share(ctx context.Context, devices []*Device, n int, work func(ctx context.Context, device, from, to int) error) error {
	if len(devices) == 0 || n < 0 || work == nil {
		return errorf(ErrInvalid, "Share needs at least one device, a count of 0 or more, and a function")
	}
	for _, d := range devices {
		if err := d.Err(); err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancelCause(orBackground(ctx))
	defer stop(nil)
	var mu sync.Mutex
	next := 0
	take := func() (from, to int) { // parts shrink, so that the devices end together
		mu.Lock()
		defer mu.Unlock()
		size := max((n-next)/(4*len(devices)), n/(64*len(devices)), 1)
		from, next = next, next+min(int(alloc.RoundUp(int64(size), 256)), n-next)
		return from, next
	}
	var running sync.WaitGroup
	for device := range devices {
		running.Go(func() {
			for from, to := take(); from < to && ctx.Err() == nil; from, to = take() {
				if err := work(ctx, device, from, to); err != nil {
					stop(err)
				}
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
