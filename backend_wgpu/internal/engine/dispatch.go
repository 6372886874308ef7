package engine

import (
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// again encodes the further runs of a dispatch, which p has just encoded. This
// is the hot loop, in which all that changes is one dynamic offset.
func (d *Device) again(p *pipeline, c *driver.Command) error {
	b, again := &d.batch, &c.Again
	size := len(again.Values) / again.Count
	varying := p.dynamicIndex(again.Block)
	quick := len(p.standIns) == 0 && (size == 0 || varying >= 0)
	for i := range again.Count {
		values := again.Values[i*size : (i+1)*size]
		if !quick || len(b.data)+driver.BindAlign+size > ringSize {
			whole := driver.Command{Kernel: c.Kernel, Bindings: slices.Clone(c.Bindings), Groups: c.Groups}
			if size > 0 {
				whole.Bindings[again.Block].Data = values
			}
			if err := d.dispatch(&whole, false); err != nil {
				return err
			}
			continue
		}
		if size > 0 {
			b.offsets[varying] = uint32(b.push(values))
			b.commands.SetGroup(b.group, b.offsets)
		}
		b.commands.Dispatch(c.Groups)
	}
	return nil
}

// dynamicIndex returns which dynamic offset is a resource's, or -1.
func (p *pipeline) dynamicIndex(resource int) int {
	index := 0
	for i := range p.slots {
		if s := &p.slots[i]; s.entry.Dynamic {
			if s.Resource == resource {
				return index
			}
			index++
		}
	}
	return -1
}

// dispatch encodes a launch. All that can fail comes before the first encoder
// call. A timed launch has a pass to itself.
func (d *Device) dispatch(c *driver.Command, timed bool) error {
	k, out := c.Kernel.(*kernel), &d.batch.commands
	p, err := k.pipelineFor(c.Bindings)
	if err != nil {
		return err
	}
	for i := range p.standIns {
		b := &c.Bindings[p.standIns[i].Resource]
		if err := b.Image.(*Image).makeStandIn(b.Level); err != nil {
			return err
		}
	}
	if p.ringBytes > ringSize {
		if err := checkValues(c.Bindings); err != nil {
			return err
		}
	}
	d.makeRoom(p.ringBytes)
	p.copyStandIns(out, c.Bindings, false)
	if timed {
		d.timer.beginPass(out)
	}
	out.SetPipeline(p.id)
	d.bind(p, c.Bindings)
	if c.Src != nil {
		out.DispatchIndirect(bufferID(c.Src), c.SrcOffset)
	} else {
		out.Dispatch(c.Groups)
	}
	if timed {
		out.EndPass()
	}
	p.copyStandIns(out, c.Bindings, true)
	if c.Again.Count > 0 {
		return d.again(p, c)
	}
	return nil
}

// checkValues refuses uniform values that do not fit the ring together.
func checkValues(bindings []driver.Binding) error {
	size := 0
	for i := range bindings {
		size += roundUp(len(bindings[i].Data), driver.BindAlign)
	}
	if size > ringSize {
		return fmt.Errorf("%w: one run has %d bytes of uniform values, and at most %d fit; bind a buffer to the large blocks",
			driver.ErrLimit, size, ringSize)
	}
	return nil
}

// copyStandIns fills the buffers that stand in for images, or copies back those
// that were written.
func (p *pipeline) copyStandIns(out *binding.Commands, bindings []driver.Binding, back bool) {
	for i := range p.standIns {
		s := &p.standIns[i]
		b := &bindings[s.Resource]
		m := b.Image.(*Image)
		rows, _ := m.rows(b.Level)
		texels, size := binding.Texels{Texture: m.id, Level: b.Level}, m.desc.LevelSize(b.Level)
		if !back {
			out.CopyFromTexture(texels, rows, size)
		} else if s.Written {
			out.CopyToTexture(texels, rows, size)
		}
	}
}

// bind sets the bind group, which it makes if the cache does not have it.
func (d *Device) bind(p *pipeline, bindings []driver.Binding) {
	b := &d.batch
	entries, offsets := b.entries[:0], b.offsets[:0]
	for i := range p.slots {
		s := &p.slots[i]
		from := &bindings[s.Resource]
		e := binding.Entry{Binding: s.entry.Binding}
		var dynamic int
		if d.has(quirk.LayerCounts) && s.Role == resource.RoleLayers {
			from = &driver.Binding{Data: from.Image.(*Image).layers[:]}
		}
		switch {
		case s.Role > resource.RoleStorage && s.Role != resource.RoleLayers:
			e.Object, e.Size = d.handle(s, from)
		case from.Buffer != nil:
			e.Object, e.Offset, e.Size = bufferID(from.Buffer), from.Offset, from.Size
		case s.entry.Dynamic:
			e.Object, e.Size, dynamic = b.ring, int64(len(from.Data)), b.push(from.Data)
		default:
			e.Object, e.Size, e.Offset = b.ring, int64(len(from.Data)), int64(b.push(from.Data))
		}
		entries = append(entries, e)
		if s.entry.Dynamic {
			offsets = append(offsets, uint32(dynamic))
		}
	}
	if d.has(quirk.SkippedGroups) {
		entries = append(entries, binding.Entry{Binding: uint32(len(entries)), Object: p.witness, Size: 4})
	}
	b.pipeline = p
	b.entries, b.offsets, b.group = entries, offsets, d.group(&p.layout, entries)
	b.commands.SetGroup(b.group, offsets)
}

// handle returns the object for a slot that is not a block, and its size if it is a buffer.
func (d *Device) handle(s *slot, from *driver.Binding) (binding.ID, int64) {
	out := &d.batch.commands
	if s.Role == resource.RoleSampler {
		return d.sampler(out, from.Sampler), 0
	}
	m := from.Image.(*Image)
	switch {
	case s.Role == resource.RoleTexels:
		rows, size := m.rows(from.Level)
		return rows.Buffer, size
	case s.kind == resource.Image:
		return m.view(out, s.entry.Dimension, from.Level, 1), 0
	}
	return m.view(out, s.entry.Dimension, 0, m.desc.Levels), 0
}

func (d *Device) group(l *layout, entries []binding.Entry) binding.ID {
	if g := d.groups.find(l, entries); g != nil {
		return g.id
	}
	b := &d.batch
	if d.has(quirk.FewSamplers) {
		// A quarter of the room, as the groups that are dropped last until their work is done.
		if d.groups.samplers += l.samplers; d.groups.samplers > 512 {
			b.retired, d.groups.samplers = append(b.retired, d.groups.dropAll()...), l.samplers
		}
	}
	id := d.ids.take()
	b.commands.NewGroup(id, l.id, entries)
	if evicted := d.groups.add(id, l, entries); evicted != 0 {
		b.retired = append(b.retired, evicted)
	}
	return id
}

// Repeats implements driver.Repeater.
func (d *Device) Repeats() bool { return true }
