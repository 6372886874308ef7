package device

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem-gpu/tandem/backend_vk/internal/arena"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// purpose is what memory is for.
type purpose uint8

const (
	forBuffers  purpose = iota
	forImages           // kept apart from buffers, so that bufferImageGranularity never matters
	forUniforms         // the host writes a little, and kernels read it
	forUpload
	forDownload
)

// A preference is the flags that a type of memory has, of those in a mask.
type preference struct{ mask, flags uint32 }

const (
	local    = vk.MemoryPropertyDeviceLocal
	visible  = vk.MemoryPropertyHostVisible
	coherent = visible | vk.MemoryPropertyHostCoherent
	cached   = visible | vk.MemoryPropertyHostCached
)

// preferences go from best to worst. What the host writes is always coherent, which every device can offer.
var preferences = [...][]preference{
	// The part of a card's memory that the host sees may be small.
	forBuffers:  {{local | visible, local}, {local, local}},
	forImages:   {{local | visible, local}, {local, local}},
	forUniforms: {{local | coherent, local | coherent}, {coherent, coherent}},
	forUpload:   {{local | coherent, coherent}, {coherent, coherent}},
	// Reading memory that is not cached is many times slower than invalidating.
	forDownload: {{cached | coherent, cached | coherent}, {cached, cached}, {local | coherent, coherent}, {coherent, coherent}},
}

// Blocks double from the first size to the largest. Anything over half the largest has a block to itself.
const (
	firstBlock   = 4 << 20
	largestBlock = 64 << 20
)

// memorySource is the driver, as an allocator needs it.
type memorySource interface {
	allocateMemory(size uint64, kind uint32) (vk.Handle, error)
	freeMemory(vk.Handle)
}

// An allocator places buffers and images in a few large blocks, as a driver is slow to give
// memory and may give only 4,096 pieces. What the host maps has a block to itself.
type allocator struct {
	properties *vk.PhysicalDeviceMemoryProperties
	source     memorySource
	unified    bool // the system's memory serves as well as the device's own
	most       int  // blocks
	count      int
	used       [16]uint64 // of each heap
	shared     []*block
}

type block struct {
	arena.Arena
	memory  vk.Handle
	kind    uint32 // the index of its type
	purpose purpose
	shared  bool
}

// An allocation is part of a block. The zero value is none.
type allocation struct {
	block        *block
	offset, size uint64
}

// kinds lists the types of memory that suit a purpose, best first.
func (a *allocator) kinds(p purpose, allowed uint32) (list []uint32) {
	wanted := preferences[p]
	if a.unified && p <= forImages {
		wanted = append(slices.Clip(wanted), preference{})
	}
	for _, want := range wanted {
		for i, t := range a.properties.MemoryTypes[:a.properties.MemoryTypeCount] {
			ordinary := t.PropertyFlags&^(local|coherent|cached) == 0 // not protected, lazy or for debugging
			if ordinary && allowed&(1<<i) != 0 && t.PropertyFlags&want.mask == want.flags && !slices.Contains(list, uint32(i)) {
				list = append(list, uint32(i))
			}
		}
	}
	return list
}

func (a *allocator) take(p purpose, needs vk.MemoryRequirements) (got allocation, err error) {
	kinds := a.kinds(p, needs.MemoryTypeBits)
	if len(kinds) == 0 {
		return got, fmt.Errorf("%w: the driver offers no suitable type of memory", driver.ErrOutOfMemory)
	}
	for _, kind := range kinds {
		if got, err = a.takeOf(kind, p, needs); !errors.Is(err, driver.ErrOutOfMemory) {
			break
		}
	}
	return got, err
}

func (a *allocator) takeOf(kind uint32, p purpose, needs vk.MemoryRequirements) (allocation, error) {
	size, shared := needs.Size, p <= forImages && needs.Size <= largestBlock/2
	if shared {
		size = firstBlock
		for _, b := range a.shared {
			if b.kind != kind || b.purpose != p {
				continue
			}
			if offset, ok := b.Take(needs.Size, needs.Alignment); ok {
				return allocation{b, offset, needs.Size}, nil
			}
			size = max(size, 2*b.Size())
		}
		size = min(max(size, 2*needs.Size), largestBlock)
	}
	memory, err := a.allocate(size, kind)
	for errors.Is(err, driver.ErrOutOfMemory) && size > needs.Size {
		size = max(size/2, needs.Size)
		memory, err = a.allocate(size, kind)
	}
	if err != nil {
		return allocation{}, err
	}
	b := &block{arena.New(size), memory, kind, p, shared}
	if b.Take(needs.Size, needs.Alignment); shared {
		a.shared = append(a.shared, b)
	}
	return allocation{b, 0, needs.Size}, nil
}

func (a *allocator) allocate(size uint64, kind uint32) (vk.Handle, error) {
	// A driver need not refuse either. Some promise memory that they do not have, and fail when it is used.
	heap := a.properties.MemoryTypes[kind].HeapIndex
	if room := a.properties.MemoryHeaps[heap].Size; size > room-a.used[heap] {
		return 0, fmt.Errorf("%w: %d bytes do not fit beside the %d in a heap of %d", driver.ErrOutOfMemory, size, a.used[heap], room)
	}
	if a.count == a.most {
		return 0, fmt.Errorf("%w: the driver allows only %d allocations", driver.ErrOutOfMemory, a.most)
	}
	memory, err := a.source.allocateMemory(size, kind)
	if err == nil {
		a.count++
		a.used[heap] += size
	}
	return memory, err
}

// give keeps one empty block, the last, so that making and closing a buffer does not reach the driver.
func (a *allocator) give(m allocation) {
	switch b := m.block; {
	case b == nil:
	case !b.shared:
		a.free(b)
	default:
		if b.Give(m.offset, m.size); b.Empty() {
			a.freeEmpty(b)
		}
	}
}

// trim frees the block that give kept.
func (a *allocator) trim() { a.freeEmpty(nil) }

func (a *allocator) freeEmpty(except *block) {
	a.shared = slices.DeleteFunc(a.shared, func(b *block) bool {
		unwanted := b != except && b.Empty()
		if unwanted {
			a.free(b)
		}
		return unwanted
	})
}

func (a *allocator) free(b *block) {
	a.source.freeMemory(b.memory)
	a.count--
	a.used[a.properties.MemoryTypes[b.kind].HeapIndex] -= b.Size()
}

func (d *Device) allocateMemory(size uint64, kind uint32) (vk.Handle, error) {
	return create(d, d.fn.AllocateMemory, &vk.MemoryAllocateInfo{AllocationSize: size, MemoryTypeIndex: kind}, fmt.Sprintf("allocating %d bytes", size))
}

func (d *Device) freeMemory(memory vk.Handle) { d.drop(d.fn.FreeMemory, memory) }

// back gives memory to a buffer or an image, through that kind's two functions.
func (d *Device) back(handle vk.Handle, p purpose, requirements, bind vk.Proc) (allocation, error) {
	var needs vk.MemoryRequirements
	requirements.Do(vk.N(d.handle), vk.N(handle), vk.P(&needs))
	m, err := d.memory.take(p, needs)
	if errors.Is(err, driver.ErrOutOfMemory) {
		if err = d.makeRoom(); err == nil {
			m, err = d.memory.take(p, needs)
		}
	}
	if err != nil {
		return m, err
	}
	return m, d.check(bind.Call(vk.N(d.handle), vk.N(handle), vk.N(m.block.memory), vk.N(m.offset)), "binding memory")
}
