package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// kernel is a program's pipelines. WebGPU cannot sample integer textures, nor
// on many devices 32-bit floats, so for those the WGSL does the sampling, and
// there is a pipeline for each state of their samplers.
type kernel struct {
	device  *Device
	program *shaders.Program
	plain   bool
	sampled []int // the textures that are read through a sampler, as resources

	usual   *pipeline
	special map[string]*pipeline // by the textures that the WGSL samples, and how
	key     []byte
}

// NewKernel writes the program as WGSL and makes its pipeline.
func (d *Device) NewKernel(ctx context.Context, desc driver.KernelDesc) (driver.Kernel, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	k := &kernel{device: d, program: desc.Program, plain: desc.Plain, special: map[string]*pipeline{}}
	for i, r := range k.program.Resources {
		if r.Filtered && (r.Kind == resource.Combined || r.Kind == resource.Texture) {
			k.sampled = append(k.sampled, i)
		}
	}
	var err error
	if k.usual, err = k.build(ctx, nil); err != nil {
		return nil, err
	}
	return k, nil
}

func (k *kernel) build(ctx context.Context, sampling map[int]resource.Sampling) (*pipeline, error) {
	d := k.device
	options := shaders.WGSLOptions{
		Features: d.info.Features, ReadWriteFormats: readWriteFormats(d.caps), Sampling: sampling, SubgroupID: d.caps.SubgroupID,
		CompareInCode: true, StrongExchange: d.caps.StrongExchange, DenseBindings: true, Quirks: d.info.Quirks, RobustAccess: d.info.ChecksBuffers(),
	}
	if k.plain {
		options.Quirks, options.RobustAccess = quirk.Faultless(), true
	}
	code, err := k.program.WGSL(options)
	if err != nil {
		return nil, err
	}
	// Package compute knows only the author's share, and wgpu does not check the sum.
	if need, have := k.program.SharedBytes+code.AddedSharedBytes, d.info.Limits.SharedBytes; need > have {
		return nil, fmt.Errorf("%w: the shader needs %d bytes of shared memory, %d of them for its barriers and subgroups, and the device allows %d; "+
			"make the shared arrays smaller", driver.ErrLimit, need, code.AddedSharedBytes, have)
	}
	return d.newPipeline(ctx, code, k.program.Resources)
}

// pipelineFor returns the pipeline that suits the bound textures and samplers.
func (k *kernel) pipelineFor(bindings []driver.Binding) (*pipeline, error) {
	if len(k.sampled) == 0 {
		return k.usual, nil
	}
	k.key = k.key[:0]
	err := k.eachSelfSampled(bindings, func(i int, s driver.Sampler) {
		k.key = append(k.key, byte(i), byte(i>>8), byte(s.Filter), byte(s.MipFilter), byte(s.Wrap[0]), byte(s.Wrap[1]), byte(s.Wrap[2]))
	})
	if err != nil || len(k.key) == 0 {
		return k.usual, err
	}
	if p := k.special[string(k.key)]; p != nil {
		return p, nil
	}
	states := map[int]resource.Sampling{}
	if err := k.eachSelfSampled(bindings, func(i int, s driver.Sampler) { states[i] = sampling(s) }); err != nil {
		return nil, err
	}
	p, err := k.build(context.Background(), states)
	if err == nil {
		k.special[string(k.key)] = p
	}
	return p, err
}

// eachSelfSampled visits the textures that the usual pipeline would not sample as asked.
func (k *kernel) eachSelfSampled(bindings []driver.Binding, visit func(resource int, s driver.Sampler)) error {
	for _, i := range k.sampled {
		integer := k.program.Resources[i].Type.Kind != tree.Float
		if !integer && !bindings[i].Image.(*Image).unfilterable {
			continue
		}
		s, err := k.samplerOf(i, bindings)
		if err != nil {
			return err
		}
		if !integer || s.Wrap != [3]driver.Wrap{} {
			visit(i, s)
		}
	}
	return nil
}

// samplerOf returns a texture's sampler. A separate texture may meet any of the
// shader's separate samplers, so those must agree.
func (k *kernel) samplerOf(texture int, bindings []driver.Binding) (driver.Sampler, error) {
	resources := k.program.Resources
	if resources[texture].Kind == resource.Combined {
		return bindings[texture].Sampler, nil
	}
	first := -1
	for i := range resources {
		switch r := &resources[i]; {
		case r.Kind != resource.Sampler || !r.Used:
		case first < 0:
			first = i
		case bindings[i].Sampler != bindings[first].Sampler:
			return driver.Sampler{}, fmt.Errorf("%w: it samples %s images only with one sampler, and %s may meet both %s and %s; "+
				"declare it as a combined sampler", driver.ErrLimit, bindings[texture].Image.(*Image).desc.Format,
				resources[texture].Name, resources[first].Name, r.Name)
		}
	}
	if first < 0 {
		return driver.Sampler{}, nil
	}
	return bindings[first].Sampler, nil
}

func sampling(s driver.Sampler) resource.Sampling {
	linear := s.Filter == driver.Linear
	state := resource.Sampling{MagLinear: linear, MinLinear: linear, MipLinear: s.MipFilter == driver.Linear}
	for axis, wrap := range s.Wrap {
		state.Wrap[axis] = [...]resource.Wrap{
			binding.Repeat: resource.WrapRepeat, binding.MirrorRepeat: resource.WrapMirror, binding.ClampToEdge: resource.WrapClamp,
		}[addressMode(wrap)]
	}
	return state
}

func (k *kernel) Code() *shaders.Code { return k.usual.code }

func (k *kernel) Release() {
	objects := k.usual.objects()
	for _, p := range k.special {
		objects = slices.Concat(objects, p.objects())
	}
	k.device.unbindAndRelease(objects...)
}
