package device

import (
	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// stages holds Vulkan's masks for each stage.
var stages = [...]struct{ stage, reads, writes uint32 }{
	hazard.Shader:   {vk.PipelineStageComputeShader, vk.AccessShaderRead, vk.AccessShaderWrite},
	hazard.Transfer: {vk.PipelineStageTransfer, vk.AccessTransferRead, vk.AccessTransferWrite},
	hazard.Uniform:  {vk.PipelineStageComputeShader, vk.AccessUniformRead, 0},
	hazard.Indirect: {vk.PipelineStageDrawIndirect, vk.AccessIndirectCommandRead, 0},
}

// memoryBarrier makes what some stages wrote visible to the accesses of others.
func (r *recorder) memoryBarrier(writers hazard.Stages, to, used uint32) {
	var from, written uint32
	for i, s := range stages {
		if writers.Has(hazard.Stage(i)) {
			from, written = from|s.stage, written|s.writes
		}
	}
	r.barrier.SrcAccessMask, r.barrier.DstAccessMask = written, used
	r.fn.CmdPipelineBarrier.Do(r.to, vk.N(from), vk.N(to), vk.Null, vk.N(1), vk.P(&r.barrier), vk.N(0), vk.Null, vk.N(0), vk.Null)
}

// showHost ends a batch that is read back.
func (r *recorder) showHost() {
	if r.toHost != 0 {
		r.memoryBarrier(r.toHost, vk.PipelineStageHost, vk.AccessHostRead)
	}
}

// separate records the barrier that a command with these uses needs, if any.
func (r *recorder) separate(uses []hazard.Use, alone bool) {
	b := r.d.hazards.Next(uses, alone)
	if b.To == 0 {
		return
	}
	var to, used uint32
	for i, s := range stages {
		if b.To.Has(hazard.Stage(i)) {
			to, used = to|s.stage, used|s.reads|s.writes
		}
	}
	r.memoryBarrier(b.From, to, used)
}

// order puts a barrier before the command whose uses have been noted, if it needs one, and starts its timer.
func (r *recorder) order(timed bool) {
	r.separate(r.uses, timed)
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

func (r *recorder) use(of *resource, start, size int64, stage hazard.Stage, writes bool) {
	of.last = r.batch.number
	r.uses = append(r.uses, hazard.Use{Of: &of.history, Start: start, End: start + size, Stage: stage, Writes: writes})
}

// A change is a value of a resource's defined.
type change struct {
	of      *resource
	defined int64
}

func (r *recorder) define(of *resource, upTo int64) {
	r.changes = append(r.changes, change{of, of.defined})
	of.defined = upTo
}

// zero orders a command that zeroes the undefined part of a resource, ahead of the one being prepared.
func (r *recorder) zero(of *resource, end int64) {
	r.separate([]hazard.Use{{Of: &of.history, Start: of.defined, End: end, Stage: hazard.Transfer, Writes: true}}, false)
	r.define(of, end)
}

func (r *recorder) useBuffer(b *buffer, offset, size int64, stage hazard.Stage, writes bool) {
	if from := b.defined; offset+size > from {
		r.zero(&b.resource, b.size)
		r.fill(b, from, b.size-from)
	}
	r.use(&b.resource, offset, size, stage, writes)
}

// overwrite is useBuffer for a transfer that sets every byte of the range, and can no longer fail.
func (r *recorder) overwrite(b *buffer, offset, size int64) {
	if offset <= b.defined && offset+size > b.defined {
		r.define(&b.resource, offset+size)
	}
	r.useBuffer(b, offset, size, hazard.Transfer, true)
}

func (r *recorder) useImage(im *image, level, count int, stage hazard.Stage, writes bool) {
	if im.defined == 0 {
		r.zero(&im.resource, int64(im.desc.Levels))
		layout := vk.Typed(&vk.ImageMemoryBarrier{
			DstAccessMask: vk.AccessTransferWrite, OldLayout: vk.ImageLayoutUndefined, NewLayout: general,
			SrcQueueFamilyIndex: vk.QueueFamilyIgnored, DstQueueFamilyIndex: vk.QueueFamilyIgnored,
			Image: im.handle, SubresourceRange: im.levels(0, im.desc.Levels),
		})
		r.fn.CmdPipelineBarrier.Do(r.to, vk.N(vk.PipelineStageTransfer), vk.N(vk.PipelineStageTransfer), vk.Null, vk.N(0), vk.Null, vk.N(0), vk.Null, vk.N(1), vk.P(layout))
		r.fn.CmdClearColorImage.Do(r.to, vk.N(im.handle), vk.N(general), vk.P(new([4]uint32)), vk.N(1), vk.P(&layout.SubresourceRange))
	}
	r.use(&im.resource, int64(level), int64(count), stage, writes)
}
