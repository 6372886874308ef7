package shaders

import (
	"encoding/binary"

	"github.com/tandem-gpu/tandem/shaders/internal/glsl"
	"github.com/tandem-gpu/tandem/shaders/internal/pipeline"
	"github.com/tandem-gpu/tandem/shaders/internal/spirv"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// SPIRVOptions describe the device that the code is for. The zero value gives
// code that every device of Vulkan 1.1 accepts.
type SPIRVOptions struct {
	// Features are those that the device is made with. The code uses the device's own types,
	// subgroups and float atomics where these allow, and emulates the rest.
	Features vulkan.Features
	// DenseBindings puts every slot in set 0, numbered from 0 in the order of Code.Slots, with a
	// binding for each element of an array. Without it a slot keeps the author's set and binding where it can.
	DenseBindings bool
	// Push, if not nil, lists by their index in Program.Resources the uniform blocks that become push
	// constants, as far as they fit in PushBytes and the device can read them there. Each of them
	// then has a resource.RolePush slot. With nil, the author's push-constant block does.
	Push []int
	// PushBytes is the device's maxPushConstantsSize. Zero means 128, which every device has.
	PushBytes int
	// PlainImages is for a host that has neither depth textures nor texel buffers. A shadow sampler then reads
	// an ordinary texture, and gives 1 where the reference is at most red; and a texel buffer is a 1-D image.
	PlainImages bool
	// RobustAccess says that past the end of a buffer, which has at most 2 GiB, the device itself gives
	// zero for a load and drops a store, so that the code need not. RobustImages says the same of a texel
	// outside an image. They are robustBufferAccess2 and robustImageAccess2.
	RobustAccess, RobustImages bool
	// Strip leaves out the names and line numbers that debuggers show.
	Strip bool
	// Quirks are those of the device's driver. With the zero value the code works round
	// every known fault whose remedy does no harm.
	Quirks quirk.Set
}

// SPIRV writes the program as a module of SPIR-V 1.3, which Vulkan takes from 1.1 on. The
// module is Code.Words, and its entry point is "main". An error is a diag.List.
func (p *Program) SPIRV(opts SPIRVOptions) (_ *Code, err error) {
	defer catch(p.Name, &err)
	u := p.unit(pipeline.Target{Quirks: opts.Quirks, Robust: opts.RobustAccess})
	out, err := u.SPIRV(spirv.Options{
		Features: opts.Features, Push: opts.Push, PushBytes: opts.PushBytes, DenseBindings: opts.DenseBindings,
		PlainImages: opts.PlainImages, RobustImages: opts.RobustImages, Strip: opts.Strip,
	})
	if err != nil {
		return nil, err
	}
	return &Code{
		Language: "spirv", Text: glsl.Print(u.Module), Entry: "main", Slots: out.Slots, Warnings: u.Report.Warnings,
		GroupSize: u.Module.LocalSize, AddedSharedBytes: u.AddedSharedBytes, Words: out.Words, Requires: out.Requires,
	}, nil
}

// Bytes returns the code as a file holds it: the words of SPIR-V in little-endian order, or else the text.
func (c *Code) Bytes() []byte {
	if c.Words == nil {
		return []byte(c.Text)
	}
	data := make([]byte, 0, 4*len(c.Words))
	for _, word := range c.Words {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}
