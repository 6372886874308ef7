package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// pipeline is compiled WGSL with the layout of its one bind group.
type pipeline struct {
	id     binding.ID
	layout layout
	code   *shaders.Code

	slots     []slot // in order of binding
	standIns  []slot // the RoleTexels ones
	ringBytes int    // the most room that one dispatch takes in the ring

	witness binding.ID  // the buffer for Code.Witness, or zero
	started atomic.Bool // that has been seen set
}

// slot is a binding point with its entry in the layout.
type slot struct {
	resource.Slot
	entry binding.Slot
	kind  resource.Kind
}

func (d *Device) newPipeline(ctx context.Context, code *shaders.Code, resources []resource.Resource) (*pipeline, error) {
	if err := d.checkSlots(code.Slots); err != nil {
		return nil, err
	}
	p := &pipeline{id: d.ids.take(), layout: layout{id: d.ids.take()}, code: code}
	var entries []binding.Slot
	dynamic := d.caps.Limits.DynamicUniforms
	for _, at := range code.Slots {
		r := &resources[at.Resource]
		s := slot{at, layoutEntry(at, r), r.Kind}
		if s.Role == resource.RoleSampler {
			p.layout.samplers++
		}
		if s.Role == resource.RoleUniform || s.Role == resource.RoleLayers {
			// Past the limit, the place in the ring becomes part of the bind group.
			s.entry.Dynamic = dynamic > 0
			dynamic--
			if s.AsStorage {
				s.entry.Type, s.entry.Dynamic = binding.ReadOnlyBuffer, false
			}
			size := len(Image{}.layers)
			if s.Role == resource.RoleUniform {
				size = r.MinBinding()
			}
			p.ringBytes += roundUp(size, driver.BindAlign)
		}
		if s.Role == resource.RoleTexels {
			p.standIns = append(p.standIns, s)
		}
		p.slots, entries = append(p.slots, s), append(entries, s.entry)
	}
	var c binding.Commands
	var made binding.Result
	if quirk.Translates && code.Witness {
		p.witness = d.ids.take()
		c.NewBuffer(p.witness, wordUsage, 4)
		entries = append(entries, binding.Slot{Binding: uint32(len(entries)), Type: binding.StorageBuffer})
	}
	c.NewLayout(p.layout.id, entries)
	d.gpu.Run(&c, nil, &made)
	err := translate(d.gpu.NewPipeline(ctx, p.id, code.Text, code.Entry, p.layout.id))
	// A refused layout is the cause of the pipeline's error.
	if err = cmp.Or(d.wait(ctx, &made), err); err != nil {
		d.release(p.objects()...)
		return nil, err
	}
	return p, nil
}

func (p *pipeline) objects() []binding.ID {
	if p.witness != 0 {
		return []binding.ID{p.id, p.layout.id, p.witness}
	}
	return []binding.ID{p.id, p.layout.id}
}

// checkSlots counts again what package compute counted, because the WGSL may
// hold an image as a texture or a buffer.
func (d *Device) checkSlots(slots []resource.Slot) error {
	var roles [resource.RoleLayers + 1]int64
	for _, s := range slots {
		roles[s.Role]++
	}
	l := &d.caps.Limits
	for _, c := range []struct {
		what       string
		need, have int64
	}{
		{"storage buffers, counting images that WebGPU keeps in one", roles[resource.RoleStorage] + roles[resource.RoleTexels], l.StorageBuffers},
		{"sampled textures, counting images that WebGPU reads as one", roles[resource.RoleTexture], l.SampledTextures},
	} {
		if c.need > c.have {
			return fmt.Errorf("%w: the shader needs %d %s, and the device allows %d; use fewer", driver.ErrLimit, c.need, c.what, c.have)
		}
	}
	return nil
}

func layoutEntry(s resource.Slot, r *resource.Resource) binding.Slot {
	e := binding.Slot{Binding: uint32(s.Binding)}
	switch s.Role {
	case resource.RoleUniform, resource.RoleLayers:
		e.Type = binding.UniformBuffer
	case resource.RoleStorage, resource.RoleTexels:
		e.Type = binding.ReadOnlyBuffer
		if s.Written {
			e.Type = binding.StorageBuffer
		}
	case resource.RoleSampler:
		e.Kind, e.Type = binding.SamplerSlot, binding.Filtering
	case resource.RoleTexture:
		e.Kind, e.Type, e.Dimension = binding.TextureSlot, sampleType(r.Type.Kind, s.Filtered), viewDimension(s.Dim, s.Arrayed)
	case resource.RoleImage:
		f, _ := findFormat(s.Format)
		e.Kind, e.Type, e.Dimension, e.Format = binding.StorageTextureSlot, binding.WriteOnly, viewDimension(s.Dim, s.Arrayed), f.code
		if s.Read {
			e.Type = binding.ReadWrite
		}
	}
	return e
}

func sampleType(texel tree.Kind, filtered bool) uint32 {
	switch {
	case texel == tree.Int:
		return binding.Sint
	case texel == tree.Uint:
		return binding.Uint
	case filtered:
		return binding.Float
	}
	return binding.UnfilterableFloat
}
