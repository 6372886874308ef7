package engine

import (
	"bytes"
	"fmt"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

// ringSize is the room for the uniforms and small writes of one submission.
const ringSize = 4 * driver.MaxInline

// batch is the state of the Submit in progress. Its memory serves again.
//
// Every submission fills the ring from its start with one queue write. That
// write is ordered after earlier submissions, so nothing waits for room.
type batch struct {
	commands binding.Commands
	fence    *fence
	retired  []binding.ID // to release once the commands are submitted

	ring binding.ID
	data []byte // for the ring
	// sent is what the ring holds. A loop of run and read often repeats it, and
	// leaving the write out saves a native staging buffer and command buffer.
	sent []byte

	// These are of the last dispatch.
	pipeline *pipeline
	group    binding.ID
	entries  []binding.Entry
	offsets  []uint32
}

// Submit encodes the commands and hands them to the queue.
func (d *Device) Submit(commands []driver.Command) (driver.Fence, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	if d.failed.Swap(false) {
		d.release(d.groups.dropAll()...)
	}
	b := &d.batch
	f := d.newFence(commands)
	b.fence = f
	if d.has(quirk.SilentFailures) {
		d.beginProof()
	}
	for i := range commands {
		c := &commands[i]
		var err error
		if c.Timed && d.info.Timers {
			err = d.encodeTimed(i, c)
		} else {
			err = d.encode(i, c)
		}
		if err != nil {
			c.Err = err
		} else if d.has(quirk.SkippedGroups) && c.Op == driver.OpDispatch && !b.pipeline.started.Load() {
			d.addTrial(c, b.pipeline)
		}
	}
	d.resolveTimes()
	if d.has(quirk.SilentFailures) {
		d.endProof()
	}
	d.endSubmission()
	for _, s := range f.stages {
		s.startMap(&b.commands)
	}
	b.commands.Fence()
	d.send()
	b.fence = nil
	return f, nil
}

func (d *Device) encode(i int, c *driver.Command) error {
	b := &d.batch
	out := &b.commands
	switch c.Op {
	case driver.OpDispatch:
		return d.dispatch(c, false)
	case driver.OpWrite:
		d.makeRoom(len(c.Data))
		out.Copy(bufferID(c.Dst), c.DstOffset, b.ring, int64(b.push(c.Data)), int64(len(c.Data)))
	case driver.OpRead:
		to, err := b.fence.reserve(out, int(c.Size))
		if err != nil {
			return err
		}
		b.fence.reads = append(b.fence.reads, read{i, to})
		out.Copy(to.stage.id, int64(to.offset), bufferID(c.Src), c.SrcOffset, c.Size)
	case driver.OpCopy:
		out.Copy(bufferID(c.Dst), c.DstOffset, bufferID(c.Src), c.SrcOffset, c.Size)
	case driver.OpClear:
		out.Clear(bufferID(c.Dst), c.DstOffset, c.Size)
	case driver.OpBufferToImage:
		out.CopyToTexture(corner(c.Texels.Dst), rowsAt(c.Src, c.SrcOffset, c.Texels), c.Texels.Size)
	case driver.OpImageToBuffer:
		out.CopyFromTexture(corner(c.Texels.Src), rowsAt(c.Dst, c.DstOffset, c.Texels), c.Texels.Size)
	case driver.OpCopyImage:
		out.CopyTexture(corner(c.Texels.Dst), corner(c.Texels.Src), c.Texels.Size)
	default:
		return fmt.Errorf("the WebGPU backend has no operation %d", c.Op)
	}
	return nil
}

func rowsAt(b driver.Buffer, offset int64, t *driver.Texels) binding.Rows {
	return binding.Rows{Buffer: bufferID(b), Offset: offset, Stride: t.RowPitch, Height: t.Size[1]}
}

// makeRoom submits what there is if the ring cannot take size bytes more.
func (d *Device) makeRoom(size int) {
	if roundUp(len(d.batch.data), driver.BindAlign)+size > ringSize {
		d.endSubmission()
		d.send()
	}
}

// push adds data to the ring and returns its offset. The bytes between items
// are left as they were, since nothing reads them.
func (b *batch) push(data []byte) int {
	offset := roundUp(len(b.data), driver.BindAlign)
	if end := offset + len(data); end > cap(b.data) {
		b.data = append(make([]byte, 0, 2*end), b.data...)
	}
	b.data = append(b.data[:offset], data...)
	return offset
}

// endSubmission adds the commands that submit what has been encoded.
func (d *Device) endSubmission() {
	b := &d.batch
	if len(b.data) > 0 && !bytes.Equal(b.data, b.sent) {
		b.commands.Write(b.ring, 0, len(b.data))
		b.sent = b.sent[:0]
	}
	b.commands.Submit()
	for _, id := range b.retired {
		b.commands.Release(id)
	}
}

// send replays the commands so far.
func (d *Device) send() {
	b := &d.batch
	d.gpu.Run(&b.commands, b.data, &b.fence.result)
	if len(b.data) > 0 && len(b.data) <= maxRemembered && d.caps.Synchronous && b.fence.result.Err() == nil {
		b.sent = append(b.sent[:0], b.data...)
	}
	d.ids.give(b.retired)
	b.commands.Reset()
	b.data, b.retired = b.data[:0], b.retired[:0]
}

// maxRemembered bounds batch.sent: longer batches seldom repeat.
const maxRemembered = 4 << 10
