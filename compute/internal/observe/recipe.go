package observe

import (
	"bytes"
	"errors"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/params"
)

// recipe is what a replay needs beyond the copies that a capture shows.
type recipe struct {
	launch *capture.Capture
	levels []inspect.Copy // of textures, after their first
	counts inspect.ID
	copies []*alloc.Memory // of those two
}

// startRecipe describes a traced run that is about to be queued. It returns the copies that it made even with an error.
func (d *Device) startRecipe(t *trace, slots []params.Slot) (*recipe, error) {
	launch, from := t.kernel.Describe(d.on.Info, slots)
	r := &recipe{launch: launch}
	if launch.Count = t.size; t.unit == "groups" {
		for axis, size := range t.kernel.Program.Module.LocalSize {
			launch.Count[axis] *= int64(size)
		}
	}
	for n, a := range launch.Arguments {
		for level := 1; level < a.Levels; level++ {
			m, err := d.copySlot(&params.Slot{Image: d.on.Level(slots[from[n]].Image.Memory, level)}, nil)
			if err != nil {
				return r, err
			}
			r.copies, r.levels = append(r.copies, m), append(r.levels, inspect.Copy{ID: idOf(m), Size: m.TexelBytes(m.Desc.Size), Argument: a.Name})
		}
	}
	const countsSize = 12
	if counts := t.counts; counts.size >= countsSize {
		m := &alloc.Memory{Note: &record{id: inspect.NewID(), element: recordOf(counts.memory).element}}
		if _, err := d.on.Whole(counts.memory).Unseen().Cut(counts.offset, countsSize).Snapshot(m); err != nil {
			return r, err
		}
		r.copies, r.counts = append(r.copies, m), idOf(m)
	}
	return r, nil
}

// Recipe implements inspect.Replayable.
func (d *Device) Recipe(kernel inspect.ID) (inspect.Recipe, error) {
	k := d.kernel(kernel)
	if k == nil {
		return inspect.Recipe{}, inspect.ErrGone
	}
	d.mu.Lock()
	kept, r := k.capture, k.recipe
	d.mu.Unlock()
	switch {
	case kept == nil:
		return inspect.Recipe{}, errors.New("the kernel has no capture")
	case kept.Error != "":
		return inspect.Recipe{}, errors.New("the capture is incomplete")
	}
	var file bytes.Buffer
	if err := r.launch.Save(&file); err != nil {
		return inspect.Recipe{}, err
	}
	described := inspect.Recipe{At: kept.At, File: file.Bytes(), Counts: r.counts, GroupSize: k.Program.Module.LocalSize}
	rest := kept.Resources // one for each buffer and image among the arguments
	for _, a := range r.launch.Arguments {
		if a.Buffer == 0 && a.Levels == 0 {
			continue
		}
		size := rest[0].Original.Size
		if format, isImage := a.Format.Info(); isImage {
			size = int64(a.Size[0]) * int64(a.Size[1]) * int64(a.Size[2]) * int64(format.Size())
		}
		if described.Copies = append(described.Copies, inspect.Copy{ID: rest[0].Before, Size: size, Argument: a.Name}); rest[0].After != 0 {
			described.Copies = append(described.Copies, inspect.Copy{ID: rest[0].After, Size: size, Argument: a.Name, After: true})
		}
		rest = rest[1:]
	}
	described.Copies = append(described.Copies, r.levels...)
	return described, nil
}
