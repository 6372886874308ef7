package shaders

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pipeline"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// GLSLOptions describe the device that the code is for. The zero value suits any.
type GLSLOptions struct {
	// RobustAccess says that past the end of a buffer, which has at most 2 GiB, the device
	// itself gives zero for a load and drops a store, so that the code need not.
	RobustAccess bool
	// Extensions, if not nil, are the driver's. A call of an atomic function that
	// needs another one is then an error here, with its line, and not the driver's.
	Extensions []string
	// Quirks are those of the device's driver. With the zero value the code works round
	// every known fault whose remedy does no harm.
	Quirks quirk.Set
}

// GLSL writes the program as GLSL 4.30 core, for OpenGL. Bindings are numbered
// anew, as Code.Slots says; plain uniforms and push constants become uniform
// blocks, and atomic counters a buffer block. A texture unit has a RoleTexture
// slot and, unless the texture is used with no sampler, a RoleSampler slot.
func (p *Program) GLSL(opts GLSLOptions) (_ *Code, err error) {
	defer catch(p.Name, &err)
	if err := p.Require(^tree.FeatureCooperativeMatrix); err != nil {
		return nil, err
	}
	u := p.unit(pipeline.Target{Quirks: opts.Quirks, Robust: opts.RobustAccess, Extensions: opts.Extensions})
	text, slots, err := u.GLSL()
	if err != nil {
		return nil, err
	}
	return &Code{
		Language: "glsl", Text: text, Entry: "main", Slots: slots, Warnings: u.Report.Warnings,
		GroupSize: u.Module.LocalSize, AddedSharedBytes: u.AddedSharedBytes,
	}, nil
}
