package device

import (
	"bytes"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// dispatch records a run, whose counts are in a buffer unless that is nil.
func (r *recorder) dispatch(c *driver.Command, counts *buffer) error {
	k := c.Kernel.(*kernel)
	rebind, err := r.describe(k, c.Bindings)
	if err != nil {
		k.setIn, r.kernel = 0, nil
		return err
	}
	if counts != nil {
		r.useBuffer(counts, c.SrcOffset, 12, hazard.Indirect, false)
	}
	r.order(r.timed)
	if r.kernel != k {
		r.fn.CmdBindPipeline.Do(r.to, vk.N(vk.PipelineBindPointCompute), vk.N(k.pipeline))
		r.kernel, k.last, rebind = k, r.batch.number, true
	}
	if rebind && len(k.slots) > 0 {
		r.fn.CmdBindDescriptorSets.Do(r.to, vk.N(vk.PipelineBindPointCompute), vk.N(k.layout), vk.N(0), vk.N(1), vk.P(&k.set), vk.N(len(k.offsets)), vk.S(k.offsets))
	}
	for _, p := range k.pushes {
		r.fn.CmdPushConstants.Do(r.to, vk.N(k.layout), vk.N(vk.ShaderStageCompute), vk.N(p.offset), vk.N(p.size), vk.S(c.Bindings[p.resource].Data[:p.size]))
	}
	if counts != nil {
		r.fn.CmdDispatchIndirect.Do(r.to, vk.N(counts.handle), vk.N(c.SrcOffset))
	} else {
		r.fn.CmdDispatch.Do(r.to, vk.N(c.Groups[0]), vk.N(c.Groups[1]), vk.N(c.Groups[2]))
	}
	return nil
}

// dispatchToHost records a run with a page in the place of one binding, which is then what a read gives.
func (r *recorder) dispatchToHost(c *driver.Command, counts *buffer, binding, read int) error {
	size := c.Bindings[binding].Size
	page, offset, err := r.batch.reserve(fromDevice, int(size))
	if err != nil {
		return err
	}
	direct := *c
	r.bindings = append(r.bindings[:0], c.Bindings...)
	defer clear(r.bindings)
	direct.Bindings, r.bindings[binding] = r.bindings, driver.Binding{Buffer: &page.buffer, Offset: int64(offset), Size: size}
	if err := r.dispatch(&direct, counts); err != nil {
		return err
	}
	r.batch.reads[read], r.result, r.toHost = page.bytes[offset:][:r.batch.commands[read].Size], read, r.toHost|1<<hazard.Shader
	return nil
}

// describe makes the kernel's set and offsets those of the bindings, and notes their uses. It reports whether either changed.
func (r *recorder) describe(k *kernel, bindings []driver.Binding) (changed bool, err error) {
	stale, dynamic := k.setIn != r.count, 0
	for i := range k.slots {
		s := &k.slots[i]
		var next descriptor
		switch b := &bindings[s.resource]; s.kind {
		case vk.DescriptorTypeStorageBuffer, vk.DescriptorTypeUniformBuffer:
			next.buffer, err = r.describeBuffer(b, s)
		case vk.DescriptorTypeUniformBufferDynamic:
			var offset uint32
			if next.buffer, err = r.describeBuffer(b, s); b.Buffer == nil {
				offset, next.buffer.Offset = uint32(next.buffer.Offset), 0
			}
			changed, k.offsets[dynamic] = changed || offset != k.offsets[dynamic], offset
			dynamic++
		case vk.DescriptorTypeSampler:
			next.image.Sampler, err = r.d.sampler(b.Sampler, k.sampledApart(bindings))
		default:
			next.image, err = r.describeImage(b, s)
		}
		if err != nil {
			return false, err
		}
		stale, k.bound[i] = stale || next != k.bound[i], next
	}
	if stale && len(k.slots) > 0 {
		return true, r.newSet(k)
	}
	return changed, nil
}

func (r *recorder) describeBuffer(b *driver.Binding, s *slot) (vk.DescriptorBufferInfo, error) {
	if from, ok := b.Buffer.(*buffer); ok {
		stage := hazard.Uniform
		if s.kind == vk.DescriptorTypeStorageBuffer {
			stage = hazard.Shader
		}
		r.useBuffer(from, b.Offset, b.Size, stage, s.writes)
		return vk.DescriptorBufferInfo{Buffer: from.handle, Offset: uint64(b.Offset), Range: uint64(b.Size)}, nil
	}
	if last := &s.sent; last.in != r.count || !bytes.Equal(last.data, b.Data) {
		page, offset, err := r.batch.send(toShaders, b.Data)
		if err != nil {
			return vk.DescriptorBufferInfo{}, err
		}
		*last = sent{r.count, b.Data, vk.DescriptorBufferInfo{Buffer: page.handle, Offset: uint64(offset), Range: uint64(len(b.Data))}}
	}
	return s.sent.at, nil
}

func (r *recorder) describeImage(b *driver.Binding, s *slot) (info vk.DescriptorImageInfo, err error) {
	im := b.Image.(*image)
	level, count := 0, im.desc.Levels
	switch s.kind {
	case vk.DescriptorTypeStorageImage:
		level, count = b.Level, 1
	case vk.DescriptorTypeCombinedImageSampler:
		var sampler driver.Sampler // a fetch ignores it, and this one suits every format
		if s.filtered {
			sampler = b.Sampler
		}
		if info.Sampler, err = r.d.sampler(sampler, im); err != nil {
			return info, err
		}
	}
	r.useImage(im, level, count, hazard.Shader, s.writes)
	info.ImageLayout = general
	info.ImageView, err = im.view(viewKey{level, count, s.format})
	return info, err
}

// sampledApart returns a texture that the kernel's separate samplers read, of floats if there is one.
func (k *kernel) sampledApart(bindings []driver.Binding) (found *image) {
	for _, s := range k.slots {
		if s.kind == vk.DescriptorTypeSampledImage && s.filtered && (found == nil || found.texel.Kind() != tree.Float) {
			found = bindings[s.resource].Image.(*image)
		}
	}
	return found
}

// newSet writes the kernel's descriptors to a set that lasts as long as the batch.
func (r *recorder) newSet(k *kernel) error {
	const doing = "binding a kernel's resources"
	d, b := r.d, r.batch
	if r.setsLeft == 0 || r.entriesLeft < len(k.slots) {
		if b.usedPools == len(b.setPools) {
			sizes := []vk.DescriptorPoolSize{{Type: vk.DescriptorTypeUniformBufferDynamic, DescriptorCount: poolDescriptors}}
			for _, kind := range descriptorTypes {
				sizes = append(sizes, vk.DescriptorPoolSize{Type: kind, DescriptorCount: poolDescriptors})
			}
			pool, err := create(d, r.fn.CreateDescriptorPool, &vk.DescriptorPoolCreateInfo{MaxSets: poolSets, PoolSizeCount: uint32(len(sizes)), PPoolSizes: &sizes[0]}, doing)
			if err != nil {
				return err
			}
			b.setPools = append(b.setPools, pool)
		}
		r.setInfo.DescriptorPool, r.setsLeft, r.entriesLeft = b.setPools[b.usedPools], poolSets, poolDescriptors
		b.usedPools++
	}
	r.setsLeft, r.entriesLeft, r.setInfo.PSetLayouts = r.setsLeft-1, r.entriesLeft-len(k.slots), &k.setLayout
	if err := d.check(r.fn.AllocateDescriptorSets.Call(vk.N(d.handle), vk.P(&r.setInfo), vk.P(&k.set)), doing); err != nil {
		r.setsLeft = 0
		return err
	}
	for i := range k.writes {
		k.writes[i].DstSet = k.set
	}
	r.fn.UpdateDescriptorSets.Do(vk.N(d.handle), vk.N(len(k.writes)), vk.S(k.writes), vk.N(0), vk.Null)
	k.setIn = r.count
	return nil
}
