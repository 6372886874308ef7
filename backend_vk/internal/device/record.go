package device

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/backend_vk/internal/vk"
	"github.com/tandem-gpu/tandem/compute/driver"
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
	toHost  bool // the host will read what the batch copies

	kernel                *kernel // the one that is bound
	setsLeft, entriesLeft int     // in the batch's last descriptor pool

	// What the driver is given lives here, so that recording allocates nothing.
	beginInfo       vk.CommandBufferBeginInfo
	submitInfo      vk.SubmitInfo
	setInfo         vk.DescriptorSetAllocateInfo
	barrier, toRead vk.MemoryBarrier
	region          vk.BufferCopy
	texels          vk.BufferImageCopy
	images          vk.ImageCopy
}

// A change is a value of a resource's defined.
type change struct {
	of      *resource
	defined int64
}

const (
	allStages = vk.PipelineStageDrawIndirect | vk.PipelineStageComputeShader | vk.PipelineStageTransfer
	allWrites = vk.AccessShaderWrite | vk.AccessTransferWrite
	allAccess = allWrites | vk.AccessIndirectCommandRead | vk.AccessUniformRead | vk.AccessShaderRead | vk.AccessTransferRead
	general   = uint32(vk.ImageLayoutGeneral)
)

func (r *recorder) init(d *Device) {
	r.d, r.fn = d, &d.fn
	vk.Typed(&r.beginInfo).Flags = vk.CommandBufferUsageOneTimeSubmit
	vk.Typed(&r.submitInfo).CommandBufferCount = 1
	vk.Typed(&r.setInfo).DescriptorSetCount = 1
	r.barrier = *vk.Typed(&vk.MemoryBarrier{SrcAccessMask: allWrites, DstAccessMask: allAccess})
	r.toRead = *vk.Typed(&vk.MemoryBarrier{SrcAccessMask: vk.AccessTransferWrite, DstAccessMask: vk.AccessHostRead})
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
	b, err := d.takeBatch()
	if err != nil {
		return err
	}
	b.commands, b.number = commands, d.submitted+1
	b.reads = slices.Grow(b.reads[:0], len(commands))[:len(commands)]
	r.batch, r.to, r.count = b, vk.N(b.buffer), r.count+1
	r.uses, r.timed, r.toHost, r.kernel, r.setsLeft = r.uses[:0], false, false, nil, 0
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
	if err == nil {
		err = d.check(r.fn.BeginCommandBuffer.Call(r.to, vk.P(&r.beginInfo)), "recording commands")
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
	if r.toHost {
		r.memoryBarrier(vk.PipelineStageTransfer, vk.PipelineStageHost, &r.toRead)
	}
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

func (r *recorder) memoryBarrier(after, before uint32, barrier *vk.MemoryBarrier) {
	r.fn.CmdPipelineBarrier.Do(r.to, vk.N(after), vk.N(before), vk.Null, vk.N(1), vk.P(barrier), vk.N(0), vk.Null, vk.N(0), vk.Null)
}

// order puts a barrier before the command whose uses have been noted, if it needs one, and starts its timer.
func (r *recorder) order(timed bool) {
	if r.d.hazards.Next(r.uses, timed) {
		r.memoryBarrier(allStages, allStages, &r.barrier)
	}
	clear(r.uses)
	r.uses = r.uses[:0]
	if timed {
		r.timestamp(0)
	}
}

// timestamp notes when all that comes before has ended.
func (r *recorder) timestamp(which int) {
	r.fn.CmdWriteTimestamp.Do(r.to, vk.N(vk.PipelineStageBottomOfPipe), vk.N(r.batch.queries), vk.N(2*len(r.batch.timed)+which))
}

func (r *recorder) use(of *resource, start, size int64, writes bool) {
	of.last = r.batch.number
	r.uses = append(r.uses, hazard.Use{Of: &of.history, Start: start, End: start + size, Writes: writes})
}

func (r *recorder) define(of *resource, upTo int64) {
	r.changes = append(r.changes, change{of, of.defined})
	of.defined = upTo
}

// zero orders a command that zeroes the undefined part of a resource, ahead of the one being prepared.
func (r *recorder) zero(of *resource, end int64) {
	uses := [...]hazard.Use{{Of: &of.history, Start: of.defined, End: end, Writes: true}}
	if r.d.hazards.Next(uses[:], false) {
		r.memoryBarrier(allStages, allStages, &r.barrier)
	}
	r.define(of, end)
}

func (r *recorder) useBuffer(b *buffer, offset, size int64, writes bool) {
	if from := b.defined; offset+size > from {
		r.zero(&b.resource, b.size)
		r.fill(b, from, b.size-from)
	}
	r.use(&b.resource, offset, size, writes)
}

// overwrite is useBuffer for a command that sets every byte of the range, and can no longer fail.
func (r *recorder) overwrite(b *buffer, offset, size int64) {
	if offset <= b.defined && offset+size > b.defined {
		r.define(&b.resource, offset+size)
	}
	r.useBuffer(b, offset, size, true)
}

func (r *recorder) useImage(im *image, level, count int, writes bool) {
	if im.defined == 0 {
		r.zero(&im.resource, int64(im.desc.Levels))
		layout := vk.Typed(&vk.ImageMemoryBarrier{
			DstAccessMask: vk.AccessTransferWrite, OldLayout: vk.ImageLayoutUndefined, NewLayout: general,
			SrcQueueFamilyIndex: vk.QueueFamilyIgnored, DstQueueFamilyIndex: vk.QueueFamilyIgnored,
			Image: im.handle, SubresourceRange: im.levels(0, im.desc.Levels),
		})
		r.fn.CmdPipelineBarrier.Do(r.to, vk.N(vk.PipelineStageTopOfPipe), vk.N(vk.PipelineStageTransfer), vk.Null, vk.N(0), vk.Null, vk.N(0), vk.Null, vk.N(1), vk.P(layout))
		r.fn.CmdClearColorImage.Do(r.to, vk.N(im.handle), vk.N(general), vk.P(new([4]uint32)), vk.N(1), vk.P(&layout.SubresourceRange))
	}
	r.use(&im.resource, int64(level), int64(count), writes)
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
		return r.dispatch(c, src)
	case driver.OpWrite:
		page, offset, err := r.batch.send(c.Data)
		if err != nil {
			return err
		}
		r.overwrite(dst, c.DstOffset, int64(len(c.Data)))
		r.order(r.timed)
		r.copy(dst, c.DstOffset, page, offset, int64(len(c.Data)))
	case driver.OpRead:
		page, offset, err := r.batch.reserve(fromDevice, int(c.Size))
		if err != nil {
			return err
		}
		r.batch.reads[i], r.toHost = page.bytes[offset:][:c.Size], true
		r.useBuffer(src, c.SrcOffset, c.Size, false)
		r.order(r.timed)
		r.copy(&page.buffer, int64(offset), src, c.SrcOffset, c.Size)
	case driver.OpCopy:
		r.useBuffer(src, c.SrcOffset, c.Size, false)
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
	r.useImage(im, at.Level, 1, toImage)
	r.useBuffer(b, offset, int64(t.RowPitch)*int64(t.Size[1])*int64(t.Size[2]), !toImage)
	r.texels = vk.BufferImageCopy{BufferOffset: uint64(offset), BufferRowLength: uint32(t.RowPitch / im.texel.Size()), BufferImageHeight: uint32(t.Size[1])}
	r.texels.ImageSubresource, r.texels.ImageOffset, r.texels.ImageExtent = im.box(at, t.Size)
	return im
}

func (r *recorder) copyImage(t *driver.Texels) error {
	src, dst := t.Src.Image.(*image), t.Dst.Image.(*image)
	if (src.desc.Dim == tree.Dim1D) != (dst.desc.Dim == tree.Dim1D) {
		return r.copyThroughBuffer(*t, src.texel.Size())
	}
	r.useImage(src, t.Src.Level, 1, false)
	r.useImage(dst, t.Dst.Level, 1, true)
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
