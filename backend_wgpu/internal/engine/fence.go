package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// fence stands for one Submit, and holds what it read back.
type fence struct {
	device   *Device
	commands []driver.Command
	result   binding.Result

	stages  []*stage
	wanted  int    // bytes that the commands not yet encoded will read back
	reads   []read // in order of command
	timings []timing

	// The proof that the work was done, on a device that needs one.
	counter place
	count   uint32 // what that must hold
	trials  []trial
}

// place is a position in a staging buffer.
type place struct {
	stage  *stage
	offset int
}

type read struct {
	command int
	from    place
}

// placeAlign keeps timestamps aligned, and suits the offset of a mapped range.
const placeAlign = 8

func (d *Device) newFence(commands []driver.Command) *fence {
	var f *fence
	d.mu.Lock()
	if n := len(d.fences); n > 0 {
		f, d.fences = d.fences[n-1], d.fences[:n-1]
	}
	d.mu.Unlock()
	if f == nil {
		f = &fence{device: d}
	}
	f.commands, f.wanted = commands, 0
	for i := range commands {
		c := &commands[i]
		if c.Op == driver.OpRead {
			f.wanted += roundUp(int(c.Size), placeAlign)
		}
		if c.Timed {
			f.wanted += maxQueriesEach * querySize
		}
	}
	return f
}

// reserve finds room for size bytes that will be read back.
func (f *fence) reserve(c *binding.Commands, size int) (place, error) {
	size = roundUp(size, placeAlign)
	n := len(f.stages)
	if n == 0 || f.stages[n-1].used+size > f.stages[n-1].size {
		s, err := f.device.readback(min(max(f.wanted, size), staging.MaxChunk))
		if err != nil {
			return place{}, err
		}
		s.reclaim(c)
		f.stages = append(f.stages, s)
		n++
	}
	s := f.stages[n-1]
	p := place{s, s.used}
	s.used += size
	f.wanted -= size
	return p, nil
}

// readback never waits for the pool: its buffers come back only when fences are
// released, which may be waiting for this Submit.
func (d *Device) readback(size int) (*stage, error) {
	s, ok, err := d.readbacks.TryGet(size)
	if ok || err != nil {
		return s, err
	}
	if s, err = d.newStage(binding.MapRead, size); err == nil {
		s.unpooled = true
	}
	return s, err
}

func (f *fence) Wait(ctx context.Context) error {
	d := f.device
	if err := d.wait(ctx, &f.result); err != nil {
		return err
	}
	if err := d.writes.failure(d); err != nil {
		return err
	}
	if d.has(quirk.SilentFailures) {
		if err := f.checkProof(); err != nil {
			return err
		}
	}
	return f.fillTimes()
}

func (f *fence) Data(i, skip int, dst []byte) error {
	at, ok := slices.BinarySearchFunc(f.reads, i, func(r read, i int) int { return cmp.Compare(r.command, i) })
	if !ok {
		return cmp.Or(f.commands[i].Err, errors.New("the command read nothing"))
	}
	from := f.reads[at].from
	return translate(f.device.gpu.ReadMapped(from.stage.id, from.offset+skip, dst))
}

func (f *fence) Release() {
	d := f.device
	ready, err := f.result.Ready()
	if err != nil {
		d.failed.Store(true)
	}
	for _, s := range f.stages {
		s.suspect = !ready || err != nil
		if s.unpooled {
			s.Free()
		} else {
			d.readbacks.Put(s)
		}
	}
	if !ready {
		return // The binding still points at it.
	}
	f.result.Reset()
	f.trials = nil
	f.commands, f.stages, f.reads, f.timings = nil, f.stages[:0], f.reads[:0], f.timings[:0]
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fences = append(d.fences, f)
}
