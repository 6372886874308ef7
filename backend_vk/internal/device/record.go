package device

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A recorder writes one batch at a time. A command first does all that can fail and notes
// what it uses, then calls order, and then is recorded.
type recorder struct {
	d     *Device
	fn    *vk.Device
	batch *batch
	to    vk.Arg // the command buffer
	count uint64 // of recordings, including this one

	uses    []hazard.Use
	changes []change // what to take back if the batch is not submitted
	timed   bool
	toHost  hazard.Stages // those whose writes the host will read
	// result is the read whose bytes the last dispatch wrote to a page itself, or 0.
	result   int
	bindings []driver.Binding // of that dispatch

	kernel                *kernel // the one that is bound
	setsLeft, entriesLeft int     // in the batch's last descriptor pool

	// What the driver is given lives here, so that recording allocates nothing.
	beginInfo  vk.CommandBufferBeginInfo
	submitInfo vk.SubmitInfo
	setInfo    vk.DescriptorSetAllocateInfo
	barrier    vk.MemoryBarrier
	region     vk.BufferCopy
	texels     vk.BufferImageCopy
	images     vk.ImageCopy
}

const general = uint32(vk.ImageLayoutGeneral)

func (r *recorder) init(d *Device) {
	r.d, r.fn = d, &d.fn
	vk.Typed(&r.beginInfo).Flags = vk.CommandBufferUsageOneTimeSubmit
	vk.Typed(&r.submitInfo).CommandBufferCount = 1
	vk.Typed(&r.setInfo).DescriptorSetCount = 1
	vk.Typed(&r.barrier)
}

// Submit implements driver.Device.
func (d *Device) Submit(commands []driver.Command) (driver.Fence, error) {
	if err := d.tidy(); err != nil {
		return nil, err
	}
	d.trimSamplers()
	r := &d.recorder
	if err := r.begin(commands); err != nil {
		return nil, err
	}
	for i := range commands {
		c := &commands[i]
		r.uses, r.timed = r.uses[:0], c.Timed && d.info.Timers
		if c.Err = r.command(i, c); c.Err == nil && r.timed {
			r.timestamp(1)
			r.batch.timed = append(r.batch.timed, i)
		}
	}
	b, err := r.submit()
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (r *recorder) begin(commands []driver.Command) error {
	d := r.d
	if err := d.prepareBatch(); err != nil {
		return err
	}
	var err error
	b := d.ready
	if d.ready = nil; d.completed.Load() == d.submitted {
		d.hazards.Settle()
	}
	b.commands, b.number = commands, d.submitted+1
	b.reads = slices.Grow(b.reads[:0], len(commands))[:len(commands)]
	r.batch, r.to, r.count = b, vk.N(b.buffer), r.count+1
	r.uses, r.timed, r.toHost, r.result, r.kernel, r.setsLeft = r.uses[:0], false, 0, 0, nil, 0
	queries := 0
	for i := range commands {
		if commands[i].Timed && d.info.Timers {
			queries += 2
		}
	}
	if queries > len(b.ticks) {
		d.drop(r.fn.DestroyQueryPool, b.queries)
		b.ticks = nil
		if b.queries, err = create(d, r.fn.CreateQueryPool, &vk.QueryPoolCreateInfo{QueryType: vk.QueryTypeTimestamp, QueryCount: uint32(2 * queries)}, "making timers"); err == nil {
			b.ticks = make([]uint64, 2*queries)
		}
	}
	if err != nil {
		d.recycle(b)
		return err
	}
	if queries > 0 {
		r.fn.CmdResetQueryPool.Do(r.to, vk.N(b.queries), vk.N(0), vk.N(queries))
	}
	return nil
}

// submit starts the batch. After an error it is as if nothing had been recorded.
func (r *recorder) submit() (*batch, error) {
	d, b := r.d, r.batch
	r.showHost()
	err := d.check(r.fn.EndCommandBuffer.Call(r.to), "recording commands")
	if err == nil {
		r.submitInfo.PCommandBuffers = &b.buffer
		err = d.check(r.fn.QueueSubmit.Call(vk.N(d.queue), vk.N(1), vk.P(&r.submitInfo), vk.N(b.fence)), "submitting commands")
	}
	changes := r.changes
	r.changes = changes[:0]
	defer clear(changes)
	if err == nil {
		d.submitted++
		_ = d.prepareBatch() // while the GPU works; the next recording tries again
		return b, nil
	}
	for _, c := range slices.Backward(changes) {
		c.of.defined = c.defined
	}
	d.hazards.Forget()
	// After a loss the batch may have reached the device, and only Close waits for it.
	if d.err() == nil {
		d.recycle(b)
	}
	return nil, err
}

func (r *recorder) fill(b *buffer, offset, size int64) {
	r.fn.CmdFillBuffer.Do(r.to, vk.N(b.handle), vk.N(offset), vk.N(size), vk.N(0))
}

func (r *recorder) copy(dst *buffer, to int64, src *buffer, from, size int64) {
	r.region = vk.BufferCopy{SrcOffset: uint64(from), DstOffset: uint64(to), Size: uint64(size)}
	r.fn.CmdCopyBuffer.Do(r.to, vk.N(src.handle), vk.N(dst.handle), vk.N(1), vk.P(&r.region))
}

func (r *recorder) command(i int, c *driver.Command) error {
	src, _ := c.Src.(*buffer)
	dst, _ := c.Dst.(*buffer)
	switch c.Op {
	case driver.OpDispatch:
		if n := driver.ResultOf(r.batch.commands, i); n >= 0 {
			return r.dispatchToHost(c, src, n, i+1)
		}
		return r.dispatch(c, src)
	case driver.OpWrite:
		page, offset, err := r.batch.send(toDevice, c.Data)
		if err != nil {
			return err
		}
		r.overwrite(dst, c.DstOffset, int64(len(c.Data)))
		r.order(r.timed)
		r.copy(dst, c.DstOffset, page, offset, int64(len(c.Data)))
	case driver.OpRead:
		if i > 0 && i == r.result {
			r.order(r.timed)
			break
		}
		page, offset, err := r.batch.reserve(fromDevice, int(c.Size))
		if err != nil {
			return err
		}
		r.batch.reads[i], r.toHost = page.bytes[offset:][:c.Size], r.toHost|1<<hazard.Transfer
		r.useBuffer(src, c.SrcOffset, c.Size, hazard.Transfer, false)
		r.use(&page.resource, int64(offset), c.Size, hazard.Transfer, true)
		r.order(r.timed)
		r.copy(&page.buffer, int64(offset), src, c.SrcOffset, c.Size)
	case driver.OpCopy:
		r.useBuffer(src, c.SrcOffset, c.Size, hazard.Transfer, false)
		r.overwrite(dst, c.DstOffset, c.Size)
		r.order(r.timed)
		r.copy(dst, c.DstOffset, src, c.SrcOffset, c.Size)
	case driver.OpClear:
		r.overwrite(dst, c.DstOffset, c.Size)
		r.order(r.timed)
		r.fill(dst, c.DstOffset, c.Size)
	case driver.OpBufferToImage:
		r.bufferToImage(c.Texels, src, c.SrcOffset, r.timed)
	case driver.OpImageToBuffer:
		r.imageToBuffer(c.Texels, dst, c.DstOffset, r.timed)
	case driver.OpCopyImage:
		return r.copyImage(c.Texels)
	}
	return nil
}

func (r *recorder) bufferToImage(t *driver.Texels, src *buffer, offset int64, timed bool) {
	im := r.prepareTexels(t, t.Dst, src, offset, true)
	r.order(timed)
	r.fn.CmdCopyBufferToImage.Do(r.to, vk.N(src.handle), vk.N(im.handle), vk.N(general), vk.N(1), vk.P(&r.texels))
}

func (r *recorder) imageToBuffer(t *driver.Texels, dst *buffer, offset int64, timed bool) {
	im := r.prepareTexels(t, t.Src, dst, offset, false)
	r.order(timed)
	r.fn.CmdCopyImageToBuffer.Do(r.to, vk.N(im.handle), vk.N(general), vk.N(dst.handle), vk.N(1), vk.P(&r.texels))
}

// prepareTexels notes the uses of a copy between an image and a buffer, and describes it in r.texels.
func (r *recorder) prepareTexels(t *driver.Texels, at driver.ImagePoint, b *buffer, offset int64, toImage bool) *image {
	im := at.Image.(*image)
	r.useImage(im, at.Level, 1, hazard.Transfer, toImage)
	r.useBuffer(b, offset, int64(t.RowPitch)*int64(t.Size[1])*int64(t.Size[2]), hazard.Transfer, !toImage)
	r.texels = vk.BufferImageCopy{BufferOffset: uint64(offset), BufferRowLength: uint32(t.RowPitch / im.texel.Size()), BufferImageHeight: uint32(t.Size[1])}
	r.texels.ImageSubresource, r.texels.ImageOffset, r.texels.ImageExtent = im.box(at, t.Size)
	return im
}

func (r *recorder) copyImage(t *driver.Texels) error {
	src, dst := t.Src.Image.(*image), t.Dst.Image.(*image)
	if (src.desc.Dim == tree.Dim1D) != (dst.desc.Dim == tree.Dim1D) {
		return r.copyThroughBuffer(*t, src.texel.Size())
	}
	r.useImage(src, t.Src.Level, 1, hazard.Transfer, false)
	r.useImage(dst, t.Dst.Level, 1, hazard.Transfer, true)
	r.order(r.timed)
	var extent vk.Extent3D
	r.images.SrcSubresource, r.images.SrcOffset, extent = src.box(t.Src, t.Size)
	r.images.DstSubresource, r.images.DstOffset, r.images.Extent = dst.box(t.Dst, t.Size)
	r.images.Extent.Depth = max(r.images.Extent.Depth, extent.Depth) // if either is 3-D
	r.fn.CmdCopyImage.Do(r.to, vk.N(src.handle), vk.N(general), vk.N(dst.handle), vk.N(general), vk.N(1), vk.P(&r.images))
	return nil
}

// copyThroughBuffer is for a 1-D image and one of another kind, between which Vulkan does not copy.
func (r *recorder) copyThroughBuffer(t driver.Texels, texelSize int) error {
	t.RowPitch = t.Size[0] * texelSize
	between, err := r.d.NewBuffer((int64(t.RowPitch)*int64(t.Size[1])*int64(t.Size[2]) + 3) &^ 3)
	if err != nil {
		return err
	}
	defer between.Release()
	r.imageToBuffer(&t, between.(*buffer), 0, r.timed)
	r.bufferToImage(&t, between.(*buffer), 0, false)
	return nil
}
