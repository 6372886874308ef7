package jit

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
)

// An image has room for the code to read past its end.
const _ uint = texture.Spare - Slack

// texels returns the region of an image: the level that is bound, and from level 0 also those after it.
func texels(b *vm.Binding) []byte {
	if b.Level == 0 {
		return b.Image.Data
	}
	return b.Image.Level(b.Level).Data
}

// imageInput returns an Extent or a Border.
func (r *run) imageInput(in flow.Input) uint64 {
	b := &r.Bindings[in.Binding]
	if in.What == flow.Extent {
		return uint64(b.Image.Level(b.Level).Size[in.Axis])
	}
	k := texture.Lookup{Image: b.Image, Sampler: &r.Bindings[in.Offset].Sampler}
	return uint64(k.Border()[in.Axis])
}
