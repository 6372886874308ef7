package observe

import (
	"errors"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// A capture copies what a run binds, on the device, just before the run and just
// after it. The copies are read like any buffer. If one cannot be made, the
// capture says so, and the run goes ahead.

// Capture implements inspect.Device.
func (d *Device) Capture(kernel inspect.ID, keep bool) error {
	k := d.kernel(kernel)
	if k == nil {
		return inspect.ErrGone
	}
	if keep && d.finished.Load() {
		return errors.New("the program has finished its runs")
	}
	d.keepCapture(k, nil, nil, nil)
	d.arm(k, keep)
	return nil
}

// Finish implements inspect.Device.
func (d *Device) Finish() { d.finished.Store(true) }

// arm says whether a kernel's next run is captured, and returns what was said before.
func (d *Device) arm(k *Kernel, armed bool) (was bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	was, k.armed = k.armed, armed
	return was
}

// startCapture copies the inputs of a traced run. finish is called once the run is queued.
func (d *Device) startCapture(t *trace, slots []params.Slot) (finish func(runErr error)) {
	capture, resources := &inspect.Capture{At: t.start, Site: t.stack.Site()}, t.kernel.Program.Resources
	var copies []*alloc.Memory
	var captured []int // the slots of the capture's resources
	failed := func(err error) bool {
		if err != nil && capture.Error == "" {
			capture.Error = "The capture is incomplete: " + err.Error()
		}
		return err != nil
	}
	for i := range slots {
		if m := slots[i].Memory(); m != nil && resources[i].Used {
			if before, err := d.copySlot(&slots[i], &resources[i]); !failed(err) {
				original := d.resource(m)
				original.Size, original.Extent, original.Shape = before.Size, before.Desc.Size, nil
				capture.Resources = append(capture.Resources, inspect.Captured{Name: params.ShortName(&resources[i]), Original: original, Before: idOf(before)})
				copies, captured = append(copies, before), append(captured, i)
			}
		}
	}
	replay, err := d.startRecipe(t, slots)
	failed(err)
	return func(runErr error) {
		if !failed(runErr) {
			capture.Args = t.runArgs()
		}
		for n, i := range captured {
			if !resources[i].Written {
				continue
			}
			if after, err := d.copySlot(&slots[i], &resources[i]); !failed(err) {
				capture.Resources[n].After, copies = idOf(after), append(copies, after)
			}
		}
		d.keepCapture(t.kernel, capture, replay, append(copies, replay.copies...))
	}
}

// copySlot queues a copy of the range or level in a slot.
func (d *Device) copySlot(s *params.Slot, block *resource.Resource) (m *alloc.Memory, err error) {
	m = &alloc.Memory{Note: &record{id: inspect.NewID(), block: block}}
	if s.Buffer.Memory != nil {
		size := min(s.Buffer.Size, params.BoundSize(block, s.Buffer.Size))
		_, err = s.Buffer.Unseen().Cut(0, size).Snapshot(m)
		m.Size = size // without the rest of its last word
		return m, err
	}
	m.Desc = s.Image.Memory.Desc
	m.Desc.Size, m.Desc.Levels = s.Image.Size, 1
	if err = d.on.Allocator.Image(m, driver.Device.NewImage); err == nil {
		if err = d.on.Level(m, 0).Unseen().CopyFrom(d.on.Queue.Life(), s.Image.Unseen()); err != nil {
			m.Close()
		}
	}
	return m, err
}
