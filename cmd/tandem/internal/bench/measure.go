package bench

import (
	"context"
	"runtime"
	"slices"
	"time"
)

// A sample is what repeating some work showed.
type sample struct {
	median time.Duration
	// allocations is the fewest that the whole process made in one repeat.
	allocations uint64
}

// calls is how often measure calls its function, the warm-up included.
const calls = 6

// measure times run, which returns when its work is complete.
func measure(ctx context.Context, run func() error) (sample, error) {
	return measureAfter(ctx, nil, run)
}

// measureAfter is measure with prepare, if not nil, before each call and not timed.
func measureAfter(ctx context.Context, prepare, run func() error) (sample, error) {
	var times []time.Duration
	var allocations []uint64
	var before, after runtime.MemStats
	for range calls {
		if err := ctx.Err(); err != nil {
			return sample{}, err
		}
		if prepare != nil {
			if err := prepare(); err != nil {
				return sample{}, err
			}
		}
		runtime.ReadMemStats(&before)
		start := time.Now()
		if err := run(); err != nil {
			return sample{}, err
		}
		elapsed := time.Since(start)
		runtime.ReadMemStats(&after)
		times, allocations = append(times, elapsed), append(allocations, after.Mallocs-before.Mallocs)
	}
	return sample{medianAfterFirst(times), slices.Min(allocations)}, nil
}

// medianAfterFirst leaves out the call that compiles, allocates staging and raises clocks.
func medianAfterFirst(times []time.Duration) time.Duration {
	times = times[1:]
	slices.Sort(times)
	return times[len(times)/2]
}

// warmUp is how long an idle GPU takes to raise its clocks, which it lowers under OpenGL and Vulkan.
func (s *session) warmUp() time.Duration {
	if s.quick {
		return 0
	}
	return 400 * time.Millisecond
}

// warm repeats run for a time.
func warm(ctx context.Context, length time.Duration, run func() error) (err error) {
	for start := time.Now(); err == nil && time.Since(start) < length; {
		err = all(ctx.Err, run)
	}
	return err
}

// callsFor returns how many calls of some work make a repeat of about 50 ms.
func (s *session) callsFor(ctx context.Context, repeat func(calls int) error) (int, error) {
	if s.quick {
		return 1, nil
	}
	const least, most = 3, 500
	took, err := measure(ctx, func() error { return repeat(least) })
	return min(max(int(least*50*time.Millisecond/max(took.median, 1)), least), most), err
}
