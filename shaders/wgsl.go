package shaders

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pipeline"
	"github.com/tandem-gpu/tandem/shaders/internal/wgsl"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// WGSLOptions describe the device that the code is for. The zero value gives
// WGSL that every browser accepts.
type WGSLOptions struct {
	// Features are the device's: tree.FeatureHalf for shader-f16, tree.FeatureSubgroups for
	// subgroups and tree.FeatureDouble for native wgpu's f64. The other types are emulated, and
	// float and image atomics are always written, from integer atomics on buffers.
	Features tree.Features
	// StorageFormats can be written as storage textures, and ReadWriteFormats both
	// read and written, beyond those that all of WebGPU allows. Any other image that
	// is written gets a resource.RoleTexels slot. One that is not written is bound as
	// a sampled texture, whatever its format. A written image with no format is taken
	// to be rgba32f, rgba32i or rgba32ui.
	StorageFormats, ReadWriteFormats []tree.Format
	// Sampling lists textures, by their index in Program.Resources, that the code
	// must sample by itself, as the value says, because the device cannot filter
	// their format. They get no sampler slot. Integer textures are always sampled
	// so, by default from the nearest texel and clamped to the edge.
	Sampling map[int]resource.Sampling
	// CompareInCode is for a host that has no depth textures. A shadow sampler then
	// reads an ordinary texture, and gives 1 where the reference is at most red.
	CompareInCode bool
	// StrongExchange says that atomicCompareExchangeWeak never fails without cause,
	// as on Vulkan, so that atomicCompSwap needs no loop.
	StrongExchange bool
	// SubgroupID says that WGSL has the language extension subgroup_id, as in Chrome from 144.
	// Without it gl_SubgroupID costs a barrier, and a bit of shared memory for each invocation.
	SubgroupID bool
	// DenseBindings puts every slot in group 0, numbered from 0 in the order of
	// Code.Slots. Without it a slot keeps the author's set and binding where it can.
	DenseBindings bool
	// RobustAccess says that past the end of a buffer, which has at most 2 GiB, the device
	// itself gives zero for a load and drops a store, so that the code need not.
	RobustAccess bool
	// Quirks are those of the device's driver. With the zero value the code works round
	// every known fault whose remedy does no harm.
	Quirks quirk.Set
}

// WGSL writes the program as WGSL. An error is a diag.List.
func (p *Program) WGSL(opts WGSLOptions) (_ *Code, err error) {
	defer catch(p.Name, &err)
	const native, emulated = tree.FeatureHalf | tree.FeatureSubgroups | tree.FeatureDouble, tree.FeatureFloatAtomics | tree.FeatureImageAtomics
	if err := p.Require(emulated | tree.FeatureSubgroups | EmulatedTypes); err != nil {
		return nil, err
	}
	u := p.unit(pipeline.Target{Quirks: opts.Quirks, Robust: opts.RobustAccess, Lacks: ^(opts.Features & native)})
	out, err := u.WGSL(wgsl.Options{
		StorageFormats: opts.StorageFormats, ReadWriteFormats: opts.ReadWriteFormats,
		Sampling: opts.Sampling, CompareInCode: opts.CompareInCode, StrongExchange: opts.StrongExchange,
		DenseBindings: opts.DenseBindings, SubgroupID: opts.SubgroupID,
	})
	if err != nil {
		return nil, err
	}
	return &Code{
		Language: "wgsl", Text: out.Text, Entry: out.Entry, Slots: out.Slots, Warnings: u.Report.Warnings,
		GroupSize: u.Module.LocalSize, AddedSharedBytes: u.AddedSharedBytes + out.SharedBytes, Witness: out.Witness,
	}, nil
}
