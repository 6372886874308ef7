package compute

import (
	"bytes"
	"context"
	"errors"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/internal/raw"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Snapshot returns a capture of the launch that Launch would now queue, with no
// results. It launches nothing, and waits to read each buffer and image.
func (c *Call) Snapshot(ctx context.Context, grid Grid) (*capture.Capture, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	ctx, c = orBackground(ctx), c.Clone()
	d := c.p.device
	grid, err := grid.counted(ctx)
	if err != nil {
		return nil, err
	}
	all, err := c.p.boxOf(grid)
	if err == nil {
		err = c.catchUp()
	}
	if err == nil {
		err = c.fillTwins()
	}
	if err == nil {
		err = c.checkComplete()
	}
	if err != nil {
		return nil, d.refused(err)
	}
	snapshot, from := c.p.record.Describe(&d.info, c.slots)
	snapshot.Count = all.count
	for n, i := range from {
		if err := c.readSlot(ctx, i, &snapshot.Arguments[n]); err != nil {
			return nil, err
		}
	}
	return snapshot, nil
}

// counted returns a grid that is not indirect, for which it may wait.
func (g Grid) counted(ctx context.Context) (Grid, error) {
	if !g.indirect {
		return g, nil
	}
	from, err := g.counts.whole()
	if err != nil {
		return g, err
	}
	if from.Size < 12 {
		return g, errorf(ErrInvalid, "an indirect launch needs three counts, and %v has %d", from.Memory, from.Size/4)
	}
	counts := make([]uint32, 3)
	err = from.Unseen().Cut(0, 12).Read(ctx, raw.Bytes(counts))
	return Groups(int(counts[0]), int(counts[1]), int(counts[2])), err
}

// readSlot reads a buffer or image as the dashboard does, whatever its Access.
func (c *Call) readSlot(ctx context.Context, i int, a *capture.Argument) error {
	s := &c.slots[i]
	if s.Buffer.Memory != nil {
		a.Before = make([]byte, min(s.Buffer.Size, params.BoundSize(&c.p.Resources[i], s.Buffer.Size)))
		return s.Buffer.Unseen().Cut(0, int64(len(a.Before))).Read(ctx, a.Before)
	}
	for level := range a.Levels {
		texels, err := c.p.device.transfers.Level(s.Image.Memory, s.Image.Level+level).Unseen().Read(ctx)
		if err != nil {
			return err
		}
		a.Before = append(a.Before, texels...)
	}
	return nil
}

// Capture launches a grid and waits for it. It returns the launch with its inputs and
// results, to trace, to save for a bug report, or to restore on another device. If
// the launch itself fails, the error comes with a capture that has no results.
func (c *Call) Capture(ctx context.Context, grid Grid) (*capture.Capture, error) {
	before, err := c.Snapshot(ctx, grid)
	if err != nil {
		return nil, err
	}
	launched, err := c.Start(grid)
	if err == nil {
		err = launched.Wait(ctx)
	}
	if err != nil {
		return before, err
	}
	after, err := c.Snapshot(ctx, Count(0, 0, 0))
	if err == nil {
		before.SetResults(c.p.Program, after)
	}
	return before, err
}

// Restored is a captured launch that is ready to run on a device: Call.Launch(Grid).
type Restored struct {
	Kernel *Kernel
	Call   *Call
	Grid   Grid
	// Memory is parallel to the Resources of the kernel's Program. It holds a
	// *Buffer[byte] or an *Image for each that has one, and else nil.
	Memory []any

	owned []interface{ Close() error }
}

// Close frees the kernel, buffers and images.
func (r *Restored) Close() (err error) {
	for _, owned := range r.owned {
		err = errors.Join(err, owned.Close())
	}
	return err
}

// Restore compiles a capture's kernel, and gives it buffers, images and uniforms as they
// were before the captured launch. The shader sees the macros of this device's features.
func (d *Device) Restore(ctx context.Context, c *capture.Capture) (_ *Restored, err error) {
	if c == nil {
		return nil, errorf(ErrInvalid, "Restore needs a capture")
	}
	r := new(Restored)
	if r.Kernel, err = d.Load(ctx, bytes.NewReader(c.Kernel)); err != nil {
		return nil, err
	}
	r.owned = append(r.owned, r.Kernel)
	if err := r.bind(c); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Restored) bind(c *capture.Capture) (err error) {
	l, err := c.Fit(r.Kernel.Program())
	if err != nil {
		return fault.Wrap(ErrLoad, err)
	}
	if r.Call, err = r.Kernel.Bind(nil); err != nil {
		return err
	}
	r.Grid, r.Memory = Count(int(c.Count[0]), int(c.Count[1]), int(c.Count[2])), make([]any, len(l.Bound))
	for _, m := range l.Memories() {
		if err := r.makeBuffer(l, m); err != nil {
			return err
		}
	}
	for i, a := range l.Bound {
		res, value := &l.Program.Resources[i], r.Memory[i]
		switch {
		case a == nil:
			continue
		case res.Kind == resource.Sampler:
			value = a.Sampler
		case !res.Kind.IsBlock():
			value, err = r.makeImage(res, a)
			r.Memory[i] = value
		case value == nil:
			value = a.Before
		}
		if err == nil {
			err = r.Call.set(params.ShortName(res), params.Target{Resources: []int{i}}, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Restored) makeBuffer(l *capture.Launch, m capture.Memory) error {
	first := m.Views[0].Resource
	if l.Bound[first].Buffer == 0 {
		return nil
	}
	buffer, err := Upload(r.Kernel.Device(), m.Data, Label(params.ShortName(&l.Program.Resources[first])))
	if err != nil {
		return err
	}
	r.owned = append(r.owned, buffer)
	for _, v := range m.Views {
		if r.Memory[v.Resource], err = buffer.View(v.Offset, v.Offset+v.Size); err != nil {
			return err
		}
	}
	return nil
}

func (r *Restored) makeImage(res *resource.Resource, a *capture.Argument) (*Image, error) {
	d := r.Kernel.Device()
	image, err := NewImage(d, ImageSpec{imageKindFor(res.Type), a.Format, a.Size[0], a.Size[1], a.Size[2], a.Levels}, Label(res.Name))
	if err != nil {
		return nil, err
	}
	r.owned = append(r.owned, image)
	for level := range a.Levels {
		texels := d.transfers.Level(image.texels.Memory, level)
		if err := texels.Write(a.Before[a.LevelStart(res, level):a.LevelStart(res, level+1)]); err != nil {
			return nil, err
		}
	}
	return image.With(a.Sampler), nil
}
