package jit

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
)

// An image has room for the code to read past its end.
const _ uint = texture.Spare - Slack

// level returns the one that is bound, or nil if the binding has no image.
func (r *run) level(binding int) *texture.Level {
	return r.Bindings[binding].Image.Level(r.Bindings[binding].Level)
}

// imageInput returns an Extent or a Border.
func (r *run) imageInput(in flow.Input) uint64 {
	if in.What == flow.Extent {
		return uint64(r.level(in.Binding).Size[in.Axis])
	}
	k := texture.Lookup{Image: r.Bindings[in.Binding].Image, Sampler: &r.Bindings[in.Offset].Sampler}
	return uint64(k.Border()[in.Axis])
}
