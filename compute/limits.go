package compute

import (
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// count returns how many resources of the kinds the shader uses.
func (p *program) count(kinds ...resource.Kind) int { return count(p.Program, kinds...) }

func count(p *shaders.Program, kinds ...resource.Kind) (n int) {
	for i := range p.Resources {
		for _, kind := range kinds {
			if p.Resources[i].Used && p.Resources[i].Kind == kind {
				n++
			}
		}
	}
	return n
}

// storageBuffers returns how many the shader uses, with the one that it prints into.
func (p *program) storageBuffers() int {
	return p.count(resource.Storage, resource.Counters) + min(p.debugBytes(), 1)
}

// guarded reports whether the device may cut the shader's loops short, so that it
// needs the status buffer to say so.
func (p *program) guarded() bool { return p.Loops && p.device.info.Limits.LoopRounds > 0 }

// checkLimits names the first limit of the device that the shader is past.
func (p *program) checkLimits() error {
	limits := &p.device.info.Limits
	var first error
	add := func(what string, have, most int, remedy string) {
		p.need(&first, what, int64(have), int64(most), remedy)
	}
	if size := p.Module.LocalSize; p.Cooperates {
		add("invocations in a workgroup", p.Module.Invocations(), max(limits.GroupInvocations, shape.MaxInvocations), "make local_size smaller")
	} else if p.config.keepShape {
		const remedy = "make local_size smaller, or leave out NoReshape"
		add("invocations in a workgroup", p.Module.Invocations(), limits.GroupInvocations, remedy)
		for axis, name := range "xyz" {
			add("invocations along "+string(name)+" in a workgroup", size[axis], limits.GroupSize[axis], remedy)
		}
	}
	add("bytes of shared memory", p.SharedBytes, max(limits.SharedBytes, shape.MaxSharedBytes), "make the shared arrays smaller")
	add("storage buffers", p.count(resource.Storage, resource.Counters), max(limits.StorageBuffers, maxStorageBuffers), "merge some blocks")
	add("storage buffers, one of them the kit's if it prints and one if the driver may cut its loops short", p.fewestBuffers(), limits.StorageBuffers, "merge some blocks")
	add("uniform blocks, one of them the kit's", p.count(resource.Uniform, resource.Push, resource.Loose)+1, limits.UniformBuffers, "merge some blocks")
	add("storage images", p.count(resource.Image), limits.StorageImages, "use an image array")
	add("sampled images", p.count(resource.Combined, resource.Texture), limits.SampledImages, "use an image array")
	add("samplers", p.count(resource.Combined, resource.Sampler), limits.Samplers, "share samplers")
	for i := range p.Resources {
		switch r := &p.Resources[i]; {
		case r.Used && r.Type.Multisampled:
			return errorf(ErrUnsupported, "%s uses %s, and no device makes multisampled images; use an array with a layer for each sample", p.Name, params.Describe(r))
		case r.Used && r.Kind.IsUniform():
			p.need(&first, "bytes in "+params.Describe(r), int64(r.MinBinding()), limits.UniformBytes, "use a buffer block")
		case r.Used && r.Kind.IsBlock():
			p.need(&first, "bytes in "+params.Describe(r), int64(r.MinBinding()), limits.StorageBytes, "split the block")
		}
	}
	return first
}

// need keeps the first limit that is passed.
func (p *program) need(first *error, what string, have, most int64, remedy string) {
	if have > most && *first == nil {
		*first = errorf(ErrLimit, "%s needs %d %s, and the limit of %s is %d; %s", p.Name, have, what, p.device.info.Name, most, remedy)
	}
}
