//go:build cgo && !darwin

package device

import (
	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// bindings remembers what is bound. Binding the same again would
// make the driver validate its state anew for each dispatch.
type bindings struct {
	program          uint32
	storage, uniform []bufferRange // by binding point
}

type bufferRange struct {
	id           uint32
	offset, size int
}

func (b *bindings) forget() {
	b.program, b.storage, b.uniform = 0, b.storage[:0], b.uniform[:0]
}

func bindRange(bound *[]bufferRange, target, point uint32, r bufferRange) {
	for int(point) >= len(*bound) {
		*bound = append(*bound, bufferRange{})
	}
	if (*bound)[point] != r {
		(*bound)[point] = r
		gl.BindBufferRange(target, point, r.id, r.offset, r.size)
	}
}

// bind sets up a dispatch and issues its barrier. It takes the dispatch's
// uniforms from the front of placed, and returns the rest. The binding result, if any, gets a span for its buffer.
func (d *Device) bind(c *driver.Command, placed []span, result int, lands span) []span {
	k := c.Kernel.(*kernel)
	if d.bound.program != k.program {
		d.bound.program = k.program
		gl.UseProgram(k.program)
	}
	for _, s := range k.storage {
		var r bufferRange
		if s.resource == result {
			r = bufferRange{lands.id, lands.offset, lands.size}
		} else {
			r = d.rangeOf(&c.Bindings[s.resource], asStorage, s.stores)
		}
		bindRange(&d.bound.storage, gl.SHADER_STORAGE_BUFFER, s.point, r)
	}
	for _, s := range k.uniforms {
		var r bufferRange
		if binding := &c.Bindings[s.resource]; binding.Buffer != nil {
			r = d.rangeOf(binding, asUniform, false)
		} else {
			r, placed = bufferRange{placed[0].id, placed[0].offset, placed[0].size}, placed[1:]
		}
		bindRange(&d.bound.uniform, gl.UNIFORM_BUFFER, s.point, r)
	}
	d.bindImages(k, c.Bindings)
	if c.Src != nil {
		counts := c.Src.(*buffer)
		d.barriers.need(&counts.history, asCommand, false)
		gl.BindBuffer(gl.DISPATCH_INDIRECT_BUFFER, counts.id)
	}
	d.barriers.issue()
	return placed
}

func (d *Device) rangeOf(binding *driver.Binding, how use, stores bool) bufferRange {
	b := binding.Buffer.(*buffer)
	d.barriers.need(&b.history, how, stores)
	return bufferRange{b.id, int(binding.Offset), int(binding.Size)}
}

func (d *Device) bindImages(k *kernel, all []driver.Binding) {
	for _, s := range k.images {
		m, access := all[s.resource].Image.(*image), uint32(gl.READ_ONLY)
		if s.stores {
			access = gl.READ_WRITE
		}
		d.barriers.need(&m.history, asImage, s.stores)
		layered := m.Arrayed || m.target == gl.TEXTURE_3D || m.target == gl.TEXTURE_CUBE_MAP
		gl.BindImageTexture(s.point, m.id, int32(all[s.resource].Level), layered, 0, access, m.format.internal)
	}
	if len(k.textures) > 0 {
		d.trimSamplers()
	}
	for _, s := range k.textures {
		m := all[s.resource].Image.(*image)
		d.barriers.need(&m.history, asTexture, false)
		gl.ActiveTexture(gl.TEXTURE0 + s.point)
		gl.BindTexture(m.target, m.id)
		gl.BindSampler(s.point, d.sampler(samplerKey{all[s.sampler].Sampler, m.format.kind, m.Levels == 1}))
	}
}
