//go:build cgo && !darwin

package bench

import (
	"context"
	"errors"

	"github.com/go-gl/gl/v4.3-core/gl"

	_ "github.com/tandem-gpu/tandem/backend_gl" // gives rawgl its contexts
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/rawgl"
	"github.com/tandem-gpu/tandem/internal/textbook"
)

func init() { baselines["gl"] = openDirectGL }

// directGL is the work written on go-gl, in a context of its own. A method
// crosses to the context's thread once, and loops there.
type directGL struct {
	*rawgl.Context
	saxpyProgram, stepProgram *rawgl.Program
	maxGroups                 int
}

func openDirectGL(ctx context.Context, device driver.Info) (subject, error) {
	c, err := rawgl.OpenPlain(ctx, device.Index)
	if err != nil {
		return nil, err
	}
	d := &directGL{Context: c, maxGroups: device.Limits.Groups[0]}
	if d.saxpyProgram, err = c.Compile(saxpySource); err == nil {
		d.stepProgram, err = c.Compile(stepSource)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return d, nil
}

func (d *directGL) close() { _ = d.Close() }

type glBuffer struct {
	d  *directGL
	id uint32
}

func (b *glBuffer) free() { _ = b.d.Do(func() { gl.DeleteBuffers(1, &b.id) }) }

// bind also makes the buffer the target of transfers.
func bind(point uint32, b buffer) {
	gl.BindBufferBase(gl.SHADER_STORAGE_BUFFER, point, b.(*glBuffer).id)
}

func (d *directGL) newBuffer(size int) (buffer, error) {
	b := &glBuffer{d: d}
	return b, d.Do(func() {
		gl.GenBuffers(1, &b.id)
		bind(0, b)
		gl.BufferData(gl.SHADER_STORAGE_BUFFER, size, nil, gl.STATIC_DRAW)
	})
}

func (d *directGL) write(b buffer, data []byte) error {
	return d.Do(func() {
		bind(0, b)
		gl.BufferSubData(gl.SHADER_STORAGE_BUFFER, 0, len(data), gl.Ptr(data))
		gl.Finish()
	})
}

func (d *directGL) read(b buffer, data []byte) error {
	return d.Do(func() {
		bind(0, b)
		readBound(data)
	})
}

func readBound(data []byte) {
	gl.MemoryBarrier(gl.BUFFER_UPDATE_BARRIER_BIT | gl.SHADER_STORAGE_BARRIER_BIT)
	gl.GetBufferSubData(gl.SHADER_STORAGE_BUFFER, 0, len(data), gl.Ptr(data))
}

func (d *directGL) saxpy(a float32, x, y buffer, n, launches int) error {
	// Where the device allows fewer groups than n needs, the buffers are bound in parts.
	part := min(n/groupSize, d.maxGroups) * groupSize
	return d.Do(func() {
		gl.UseProgram(d.saxpyProgram.ID)
		gl.Uniform1f(0, a)
		for range launches {
			for first := 0; first < n; first += part {
				count := min(part, n-first)
				gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, 0, x.(*glBuffer).id, 4*first, 4*count)
				gl.BindBufferRange(gl.SHADER_STORAGE_BUFFER, 1, y.(*glBuffer).id, 4*first, 4*count)
				gl.DispatchCompute(uint32(count/groupSize), 1, 1)
			}
			gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT)
		}
		gl.Finish()
	})
}

func (d *directGL) load(k *textbook.Kernel, buffers [3]buffer) (run func(int) error, free func(), err error) {
	program, err := d.Compile(k.Source())
	if err != nil {
		return nil, nil, err
	}
	return func(launches int) error {
		return d.Do(func() {
			gl.UseProgram(program.ID)
			for point, b := range buffers {
				bind(uint32(point), b)
			}
			for range launches {
				gl.DispatchCompute(uint32(k.Groups[0]), uint32(k.Groups[1]), 1)
				gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT)
			}
			gl.Finish()
		})
	}, func() { _ = program.Close() }, nil
}

func (d *directGL) steps(state buffer, runs int) error {
	return d.stepEach(state, runs, func() { gl.MemoryBarrier(gl.SHADER_STORAGE_BARRIER_BIT) })
}

func (d *directGL) roundTrips(state buffer, runs int, data []byte) error {
	return d.stepEach(state, runs, func() { readBound(data) })
}

func (d *directGL) stepEach(state buffer, runs int, after func()) error {
	return d.Do(func() {
		gl.UseProgram(d.stepProgram.ID)
		bind(0, state)
		for k := range uint32(runs) {
			gl.Uniform1ui(0, k)
			gl.DispatchCompute(1, 1, 1)
			after()
		}
		gl.Finish()
	})
}
