package engine

import (
	"context"
	"encoding/binary"
	"math"
	"time"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

const (
	queryCount     = 512
	querySize      = 8
	maxQueriesEach = 4 // for one command
)

// timer holds the device's one set of timestamp queries. They are copied out
// whenever the set is full or a batch ends, so it is free again at once.
type timer struct {
	queries, resolved binding.ID
	used              int
	unresolved        int // how many of the current fence's last timings have no place yet

	tick   float64 // in nanoseconds
	origin uint64  // the first tick seen, so that floats keep their precision; fences own it
}

// timing says where a command's start and end are.
type timing struct {
	command     int
	first, last int // queries
	from        place
}

func (d *Device) startTimer(ctx context.Context) (err error) {
	t := &d.timer
	if t.queries, err = d.create(0, func(c *binding.Commands, id binding.ID) { c.NewQueries(id, queryCount) }); err != nil {
		if d.has(quirk.EmptyPasses) { // Metal lists the feature without looking for the counters
			d.info.Timers, d.info.Queue.Profiling = false, false
			return d.check()
		}
		return err
	}
	if t.resolved, err = d.newBuffer(binding.QueryResolve|binding.CopySrc, queryCount*querySize); err != nil {
		return err
	}
	if t.tick = d.caps.TickNanos; t.tick == 0 {
		return d.calibrate(ctx)
	}
	return nil
}

func (t *timer) beginPass(c *binding.Commands) {
	c.BeginTimedPass(t.queries, t.used)
	t.used += 2
}

// encodeTimed encodes a command between timestamps. WebGPU writes them only at
// the ends of a pass, so a copy goes between two passes that have no work.
func (d *Device) encodeTimed(i int, c *driver.Command) (err error) {
	t, b := &d.timer, &d.batch
	if t.used+maxQueriesEach > queryCount {
		d.resolveTimes()
	}
	first := t.used
	if c.Op == driver.OpDispatch {
		err = d.dispatch(c, true)
	} else {
		t.beginPass(&b.commands)
		err = d.encode(i, c)
		t.beginPass(&b.commands)
		b.commands.EndPass()
	}
	if err == nil {
		b.fence.timings = append(b.fence.timings, timing{command: i, first: first, last: t.used - 1})
		t.unresolved++
	}
	return err
}

// resolveTimes copies the queries written so far to the fence's staging.
func (d *Device) resolveTimes() {
	t, b := &d.timer, &d.batch
	if t.unresolved > 0 {
		f := b.fence
		to, err := f.reserve(&b.commands, t.used*querySize)
		if err != nil {
			f.result.Fail(err)
		} else {
			b.commands.Resolve(t.resolved, t.queries, t.used)
			b.commands.Copy(to.stage.id, int64(to.offset), t.resolved, 0, int64(t.used*querySize))
		}
		for i := len(f.timings) - t.unresolved; i < len(f.timings); i++ {
			f.timings[i].from = to
		}
	}
	t.used, t.unresolved = 0, 0
}

func (f *fence) fillTimes() error {
	t := &f.device.timer
	for _, timing := range f.timings {
		var memory [maxQueriesEach * querySize]byte
		ticks := memory[:(timing.last-timing.first+1)*querySize]
		if err := f.device.gpu.ReadMapped(timing.from.stage.id, timing.from.offset+timing.first*querySize, ticks); err != nil {
			return translate(err)
		}
		c := &f.commands[timing.command]
		c.Start = t.since(binary.LittleEndian.Uint64(ticks))
		c.End = max(c.Start, t.since(binary.LittleEndian.Uint64(ticks[len(ticks)-querySize:])))
	}
	return nil
}

func (t *timer) since(ticks uint64) time.Duration {
	if t.origin == 0 {
		t.origin = ticks
	}
	return time.Duration(float64(int64(ticks-t.origin)) * t.tick)
}

// calibrate measures the tick against the host's clock, where nothing tells its
// length. Each end is the quickest of a few round trips, so the error is about
// a round trip over the pause: under one percent.
func (d *Device) calibrate(ctx context.Context) error {
	const pause = 40 * time.Millisecond
	d.timer.tick = 1
	host0, ticks0, err := d.clocks(ctx)
	if err != nil {
		return err
	}
	time.Sleep(pause)
	host1, ticks1, err := d.clocks(ctx)
	if err != nil {
		return err
	}
	if ticks1 <= ticks0 {
		d.info.Timers, d.info.Queue.Profiling = false, false
		return nil
	}
	d.timer.tick = float64(host1.Sub(host0)) / float64(ticks1-ticks0)
	return nil
}

// clocks reads the host's clock and the device's at about the same moment.
func (d *Device) clocks(ctx context.Context) (host time.Time, ticks time.Duration, err error) {
	best := time.Duration(math.MaxInt64)
	for range 5 {
		commands := []driver.Command{{Op: driver.OpClear, Dst: &Buffer{d, d.batch.ring}, Size: 4, Timed: true}}
		before := time.Now()
		f, err := d.Submit(commands)
		if err != nil {
			return host, 0, err
		}
		if err := f.Wait(ctx); err != nil {
			return host, 0, err
		}
		f.Release()
		if trip := time.Since(before); trip < best {
			best, host, ticks = trip, before.Add(trip/2), commands[0].End
		}
	}
	return host, ticks, nil
}
