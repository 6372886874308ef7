//go:build cgo && !darwin

package rawgl

import (
	"fmt"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// A Program is a compute shader as the driver compiled it.
type Program struct {
	// ID is the program's OpenGL name, for use inside Context.Do.
	ID uint32
	c  *Context
}

// Compile compiles and links source. The error holds the driver's log.
func (c *Context) Compile(source string) (*Program, error) {
	p := &Program{c: c}
	var log []byte
	var linked, length int32
	err := c.Do(func() {
		text, free := gl.Strs(source + "\x00")
		defer free()
		p.ID = gl.CreateShaderProgramv(gl.COMPUTE_SHADER, 1, text)
		if gl.GetProgramiv(p.ID, gl.LINK_STATUS, &linked); linked == gl.FALSE {
			log = make([]byte, 16<<10)
			gl.GetProgramInfoLog(p.ID, int32(len(log)), &length, &log[0])
			gl.DeleteProgram(p.ID)
		}
	})
	if err != nil {
		return nil, err
	}
	if linked == gl.FALSE {
		return nil, fmt.Errorf("the driver refuses the shader:\n%s", log[:length])
	}
	return p, nil
}

// Close frees the program.
func (p *Program) Close() error { return p.c.Do(func() { gl.DeleteProgram(p.ID) }) }

// A Launch describes one dispatch. Buffers are keyed by binding number, are not
// empty, and are overwritten with their contents after the dispatch.
type Launch struct {
	Groups                   [3]uint32
	Storage, Uniform, Atomic map[int][]byte
	// Setup, if set, runs just before the dispatch with the program in use, to
	// set plain uniforms or bind images through go-gl.
	Setup func()
}

// Run dispatches the program and waits for it.
func (p *Program) Run(l Launch) error {
	return p.c.Do(func() {
		contents := map[uint32][]byte{}
		for target, buffers := range map[uint32]map[int][]byte{
			gl.SHADER_STORAGE_BUFFER: l.Storage, gl.UNIFORM_BUFFER: l.Uniform, gl.ATOMIC_COUNTER_BUFFER: l.Atomic,
		} {
			for binding, data := range buffers {
				var id uint32
				gl.GenBuffers(1, &id)
				gl.BindBufferBase(target, uint32(binding), id)
				gl.BufferData(target, len(data), gl.Ptr(data), gl.DYNAMIC_COPY)
				contents[id] = data
			}
		}
		gl.UseProgram(p.ID)
		if l.Setup != nil {
			l.Setup()
		}
		gl.DispatchCompute(l.Groups[0], l.Groups[1], l.Groups[2])
		gl.MemoryBarrier(gl.ALL_BARRIER_BITS)
		for id, data := range contents {
			gl.BindBuffer(gl.COPY_READ_BUFFER, id)
			gl.GetBufferSubData(gl.COPY_READ_BUFFER, 0, len(data), gl.Ptr(data))
			gl.DeleteBuffers(1, &id)
		}
	})
}
