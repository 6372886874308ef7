package shaders

import (
	"github.com/tandem-gpu/tandem/shaders/internal/pipeline"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// GLSLOptions are the settings of Program.GLSL. With the zero value, an index
// that is out of range is as undefined as it is in the source.
type GLSLOptions struct {
	// SafeIndexing keeps every index into a local, global, shared or uniform
	// array, and into a matrix or vector, in range. OpenGL guards none of these,
	// and on a software driver a stray one can crash the process. An index that
	// is provably in range costs nothing.
	SafeIndexing bool
	// SafeBuffers does the same for the arrays in buffer blocks. It is for a
	// context without robust buffer access.
	SafeBuffers bool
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
	u := p.unit(pipeline.Target{Quirks: opts.Quirks, SafeIndexing: opts.SafeIndexing, SafeBuffers: opts.SafeBuffers, Extensions: opts.Extensions})
	text, slots, err := u.GLSL()
	if err != nil {
		return nil, err
	}
	return &Code{Language: "glsl", Text: text, Entry: "main", Slots: slots}, nil
}
