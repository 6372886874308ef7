package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
)

// A block is an operation of package algo as a row.
type block struct {
	name, unit string
	// size is log2 of the elements at full size. It is even, so that they make a square.
	size, quickSize int
	launches        int                     // in one repeat
	amount          func(n float64) float64 // of work in one launch, for the unit
	build           func(r *rig, n int) task
}

// A task is a block at one size, on the arrays of a rig.
type task struct {
	onDevice func() error
	inGo     func() // leaves the results in the arrays' host
	// verify checks the arrays' got where inGo would be too slow or round differently.
	verify func() error
	// restore, if not nil, queues the undoing of a launch that would change the next one's speed.
	restore func() error
	// learns says that its first calls try several kernels.
	learns bool
}

// A rig holds the arrays of a task, and the first error in making them.
type rig struct {
	ctx     context.Context
	device  *compute.Device
	random  *rand.PCG
	buffers []io.Closer
	// The steps that move and compare all the arrays.
	uploads, downloads, resets, comparisons []func() error
	err                                     error
}

// A paired is an array on both sides. got is what the device last returned.
type paired[T algo.Number] struct {
	*compute.Buffer[T]
	start, host, got []T
}

func newArray[T algo.Number](r *rig, n int) *paired[T] {
	b, err := compute.Alloc[T](r.device, n)
	r.buffers, r.err = append(r.buffers, b), errors.Join(r.err, err)
	return &paired[T]{Buffer: b}
}

// input returns an array of random integers, or of floats from 0 to 1.
func input[T algo.Number](r *rig, n int) *paired[T] {
	a := newArray[T](r, n)
	a.start = make([]T, n)
	a.host = a.start
	_, floats := any(T(0)).(float32)
	for i := range a.start {
		if bits := r.random.Uint64(); floats {
			a.start[i] = T(float32(bits>>40) / (1 << 24))
		} else {
			a.start[i] = T(bits)
		}
	}
	r.uploads = append(r.uploads, func() error { return a.Write(0, a.start) })
	return a
}

func output[T algo.Number](r *rig, n int) *paired[T] { return newArray[T](r, n).returned(r) }

// changed returns an input that is also a result.
func changed[T algo.Number](r *rig, n int) *paired[T] {
	a := input[T](r, n).returned(r)
	r.resets = append(r.resets, func() error {
		copy(a.host, a.start)
		return nil
	})
	return a
}

func (a *paired[T]) returned(r *rig) *paired[T] {
	a.host, a.got = make([]T, a.Len()), make([]T, a.Len())
	r.downloads = append(r.downloads, func() error { return a.Read(r.ctx, 0, a.got) })
	r.comparisons = append(r.comparisons, func() error {
		for i, want := range a.host {
			if a.got[i] != want {
				return fmt.Errorf("%w: element %d of %d is %v, not %v", errWrong, i, len(a.got), a.got[i], want)
			}
		}
		return nil
	})
	return a
}

// restorer returns a function that gives an array its first contents again. They come
// from a copy on the device, which would lower its clocks while it waited for the host.
func restorer[T algo.Number](r *rig, a *paired[T]) func() error {
	var kept *compute.Buffer[T]
	return func() (err error) {
		if kept == nil {
			if kept, err = compute.Upload(r.device, a.start); err != nil {
				return err
			}
			r.buffers = append(r.buffers, kept)
		}
		return a.CopyFrom(r.ctx, kept)
	}
}

// all runs steps until one fails.
func all(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// with calls f with the block's task for 2^size elements.
func (b *block) with(ctx context.Context, device *compute.Device, size int, f func(*rig, task) error) error {
	return withRig(ctx, device, func(r *rig) task { return b.build(r, 1<<size) }, f)
}

// withRig calls f with the task that build makes, and then frees its arrays.
func withRig(ctx context.Context, device *compute.Device, build func(*rig) task, f func(*rig, task) error) (err error) {
	r := &rig{ctx: ctx, device: device, random: rand.NewPCG(5, 6)}
	defer func() {
		for _, buffer := range r.buffers {
			err = errors.Join(err, buffer.Close())
		}
	}()
	t := build(r)
	if r.err != nil {
		return r.err
	}
	return f(r, t)
}

// roundTrip does a task from the host's data to the host's results.
func (r *rig) roundTrip(t task) error {
	return all(func() error { return all(r.uploads...) }, t.onDevice, func() error { return all(r.downloads...) })
}

func (r *rig) check(t task) error {
	if err := r.roundTrip(t); err != nil {
		return err
	}
	if t.verify != nil {
		return t.verify()
	}
	if err := all(r.resets...); err != nil {
		return err
	}
	t.inGo()
	return all(r.comparisons...)
}

// settleAndCheck is check for the kernel that a task settles on.
func (r *rig) settleAndCheck(t task, quick bool) error {
	const rounds, calls = 8, 12
	if t.learns && !quick {
		err := all(r.uploads...)
		for round := 0; round < rounds && err == nil; round++ {
			err = r.repeat(t, calls)
		}
		if err != nil {
			return err
		}
	}
	return r.check(t)
}

// repeat makes so many calls of a task, and waits for them.
func (r *rig) repeat(t task, calls int) error {
	for range calls {
		if err := t.onDevice(); err != nil {
			return err
		}
	}
	return r.device.Wait(r.ctx)
}

func (r *rig) measure(t task, launches int, warmUp time.Duration) (sample, error) {
	wait := func() error { return r.device.Wait(r.ctx) }
	prepare, repeat := wait, func() error { return r.repeat(t, launches) }
	if t.restore != nil {
		prepare = func() error { return all(t.restore, wait) }
	}
	if err := warm(r.ctx, warmUp, repeat); err != nil {
		return sample{}, err
	}
	return measureAfter(r.ctx, prepare, repeat)
}

// run checks a block, and measures it with its data on the device.
func (b *block) run(ctx context.Context, s *session) (Row, error) {
	defer s.device.Trim()
	size, launches := b.size, b.launches
	if s.quick {
		size, launches = b.quickSize, 1
	}
	for 4<<size > s.device.Info().Limits.StorageBytes {
		size -= 2
	}
	row := Row{Unit: b.unit}
	err := b.with(ctx, s.device, size, func(r *rig, t task) error {
		if err := r.settleAndCheck(t, s.quick); err != nil {
			return err
		}
		took, err := r.measure(t, launches, s.warmUp())
		row.Problem = &Problem{Kind: b.name, Shape: []int{1 << size}, Calls: launches, Seconds: took.median.Seconds() / float64(launches)}
		row.Tandem = b.amount(float64(int(1)<<size)) * float64(launches) / took.median.Seconds()
		return err
	})
	if err == nil && s.breakEven {
		row.BreakEven, err = b.breakEven(ctx, s.device, min(size, 26))
	}
	return row, err
}

// breakEven tries powers of four up to 2^largest. It finds the first from which the
// device, with the transfers both ways, beats one goroutine twice in a row or to the end.
func (b *block) breakEven(ctx context.Context, device *compute.Device, largest int) (*BreakEven, error) {
	result := &BreakEven{}
	for size, wins := 8, 0; size <= largest && wins < 2; size += 2 {
		err := b.with(ctx, device, size, func(r *rig, t task) error {
			there, err := measure(ctx, func() error { return r.roundTrip(t) })
			if err != nil {
				return err
			}
			here, err := measureAfter(ctx, func() error { return all(r.resets...) }, func() error {
				t.inGo()
				return nil
			})
			if wins++; there.median >= here.median {
				wins, result.From = 0, 0
			} else if wins == 1 {
				result.From = 1 << size
			}
			return err
		})
		if result.Tried = 1 << size; err != nil {
			return nil, err
		}
	}
	return result, nil
}
