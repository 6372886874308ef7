package backend_cpu

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
)

var errClosed = errors.New("the device was closed")

// interrupted returns why a command should not go on, or nil.
func (q *queue) interrupted(cancel <-chan struct{}) error {
	q.rest()
	if q.closed.Load() {
		return errClosed
	}
	select {
	case <-cancel:
		return context.Canceled
	default:
		return nil
	}
}

// perform runs command i of a batch.
func (q *queue) perform(b *batch, i int) error {
	if err := q.interrupted(nil); err != nil {
		return err
	}
	switch c := &b.commands[i]; c.Op {
	case driver.OpDispatch:
		return q.dispatch(b, c)
	case driver.OpWrite:
		copy(bytesOf(c.Dst, c.DstOffset), c.Data)
	case driver.OpRead:
		if b.reads == nil {
			b.reads = map[int][]byte{}
		}
		b.reads[i] = bytes.Clone(bytesOf(c.Src, c.SrcOffset)[:c.Size])
	case driver.OpCopy:
		copy(bytesOf(c.Dst, c.DstOffset), bytesOf(c.Src, c.SrcOffset)[:c.Size])
	case driver.OpClear:
		clear(bytesOf(c.Dst, c.DstOffset)[:c.Size])
	case driver.OpBufferToImage:
		copyRows(c.Texels, imageRows(c.Texels, c.Texels.Dst), bufferRows(c.Texels, bytesOf(c.Src, c.SrcOffset)))
	case driver.OpImageToBuffer:
		copyRows(c.Texels, bufferRows(c.Texels, bytesOf(c.Dst, c.DstOffset)), imageRows(c.Texels, c.Texels.Src))
	case driver.OpCopyImage:
		copyRows(c.Texels, imageRows(c.Texels, c.Texels.Dst), imageRows(c.Texels, c.Texels.Src))
	}
	return nil
}

// rows gives the bytes of one row of a box of texels.
type rows func(y, z int) []byte

func imageRows(box *driver.Texels, p driver.ImagePoint) rows {
	texels := p.Image.(*image).texels
	return func(y, z int) []byte {
		return texels.Level(p.Level).From([3]int{p.Origin[0], p.Origin[1] + y, p.Origin[2] + z})[:box.Size[0]*texels.Format.Size()]
	}
}

func bufferRows(box *driver.Texels, data []byte) rows {
	return func(y, z int) []byte { return data[(z*box.Size[1]+y)*box.RowPitch:] }
}

func copyRows(box *driver.Texels, to, from rows) {
	for z := range box.Size[2] {
		for y := range box.Size[1] {
			copy(to(y, z), from(y, z))
		}
	}
}

func (q *queue) dispatch(b *batch, c *driver.Command) error {
	launch := &q.launch
	q.batch, q.kernel = b, c.Kernel.(*kernel)
	launch.Launch, launch.Groups, launch.Bindings = driver.Launch{}, c.Groups, slices.Grow(launch.Bindings[:0], len(c.Bindings))[:len(c.Bindings)]
	if c.Launch != nil {
		launch.Launch = *c.Launch
	}
	if c.Src != nil {
		for axis := range launch.Groups {
			launch.Groups[axis] = binary.LittleEndian.Uint32(bytesOf(c.Src, c.SrcOffset+4*int64(axis)))
		}
	}
	if c.Src != nil || c.Launch == nil {
		launch.Total, launch.Last = launch.Groups, [3]uint32{math.MaxUint32, math.MaxUint32, math.MaxUint32}
	}
	for i := range c.Bindings {
		launch.Bindings[i] = bindingOf(&c.Bindings[i])
	}
	if err := q.interrupted(launch.Cancel); err != nil {
		return err
	}
	return q.kernel.run(launch)
}

// poll is the running launch's Poll.
func (q *queue) poll(groupBegan time.Time) error {
	if q.overdue(q.batch, q.kernel, groupBegan) {
		return errEndless
	}
	return q.interrupted(q.launch.Cancel)
}

func bindingOf(b *driver.Binding) vm.Binding {
	bound := vm.Binding{Data: b.Data, Level: b.Level, Sampler: b.Sampler}
	if b.Buffer != nil {
		bound.Data, bound.Buffer, bound.Offset = bytesOf(b.Buffer, b.Offset)[:b.Size], b.Buffer, b.Offset
	}
	if b.Image != nil {
		bound.Image = b.Image.(*image).texels
	}
	return bound
}
