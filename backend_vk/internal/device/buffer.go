package device

import (
	"context"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_vk/internal/hazard"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// A resource is what buffers and images have in common.
type resource struct {
	d       *Device
	handle  vk.Handle
	memory  allocation
	history hazard.History
	last    uint64 // the last batch that uses it
	// defined is how many bytes or levels, from the first, have been given a value. The rest is zeroed when
	// it is first used, so what an upload fills is written only once.
	defined int64
}

// vacate gives back the memory. Its next user gets a barrier, like that of a page which is read into again. The fence
// would do, but the validation layer can miss a wait that overlaps a submission, and would then report a hazard.
func (r *resource) vacate() {
	r.d.memory.give(r.memory)
	r.d.hazards.Recycle()
}

type buffer struct {
	resource
	size int64
}

func (d *Device) initBuffer(b *buffer, size int64, p purpose) (err error) {
	const usage = vk.BufferUsageTransferSrc | vk.BufferUsageTransferDst | vk.BufferUsageUniformBuffer | vk.BufferUsageStorageBuffer | vk.BufferUsageIndirectBuffer
	b.d, b.size = d, size
	if b.handle, err = create(d, d.fn.CreateBuffer, &vk.BufferCreateInfo{Size: uint64(size), Usage: usage}, "making a buffer"); err == nil {
		b.memory, err = d.back(b.handle, p, d.fn.GetBufferMemoryRequirements, d.fn.BindBufferMemory)
	}
	return err
}

// NewBuffer implements driver.Device.
func (d *Device) NewBuffer(size int64) (driver.Buffer, error) {
	if err := d.tidy(); err != nil {
		return nil, err
	}
	b := new(buffer)
	if err := d.initBuffer(b, size, forBuffers); err != nil {
		b.destroy()
		return nil, err
	}
	d.owned[b] = struct{}{}
	return b, nil
}

// Release implements driver.Buffer.
func (b *buffer) Release() { b.d.free(b, b.last) }

func (b *buffer) destroy() {
	b.d.drop(b.d.fn.DestroyBuffer, b.handle)
	b.vacate()
}

// A hostBuffer is a buffer that stays mapped. It serves as a staging.Buffer, or as a page of a batch.
// The host touches it only while no batch uses it, so only the device's writes to it are noted.
type hostBuffer struct {
	buffer
	bytes []byte
	used  int // of a page
	// stale, for memory that is not coherent, is all of its block. A whole block meets nonCoherentAtomSize.
	stale *vk.MappedMemoryRange
}

func (d *Device) newHostBuffer(size int, p purpose) (*hostBuffer, error) {
	h := new(hostBuffer)
	var start *byte
	err := d.initBuffer(&h.buffer, int64(size), p)
	if err == nil {
		err = d.check(d.fn.MapMemory.Call(vk.N(d.handle), vk.N(h.memory.block.memory), vk.N(0), vk.N(vk.WholeSize), vk.Null, vk.P(&start)), "mapping memory")
	}
	if err != nil {
		h.destroy()
		return nil, err
	}
	h.bytes, h.defined = unsafe.Slice(start, size), h.size // it is read only where it was written
	if block := h.memory.block; d.memory.properties.MemoryTypes[block.kind].PropertyFlags&coherent != coherent {
		h.stale = vk.Typed(&vk.MappedMemoryRange{Memory: block.memory, Size: vk.WholeSize})
	}
	d.owned[h] = struct{}{}
	return h, nil
}

// refresh shows the host what finished work wrote.
func (h *hostBuffer) refresh() error {
	if h.stale == nil {
		return nil
	}
	return h.d.check(h.d.fn.InvalidateMappedMemoryRanges.Call(vk.N(h.d.handle), vk.N(1), vk.P(h.stale)), "reading results back")
}

// Size implements staging.Buffer.
func (h *hostBuffer) Size() int { return len(h.bytes) }

// Ready implements staging.Buffer.
func (h *hostBuffer) Ready() bool { return h.d.tidy() != nil || h.last <= h.d.completed.Load() }

// Map implements staging.Buffer.
func (h *hostBuffer) Map(ctx context.Context) ([]byte, error) {
	if err := h.d.awaitTransfers(ctx, h.last); err != nil {
		return nil, err
	}
	return h.bytes, h.refresh()
}

// Free implements staging.Buffer.
func (h *hostBuffer) Free() { h.d.free(h, h.last) }
