package device

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
)

// heaps is a driver's memory, which is only counted.
type heaps struct {
	t          *testing.T
	properties vk.PhysicalDeviceMemoryProperties
	used       [16]uint64
	others     uint64 // what other programs hold of each heap
	given      map[vk.Handle]vk.MemoryAllocateInfo
	calls      int
}

func newHeaps(t *testing.T, sizes []uint64, types ...vk.MemoryType) *heaps {
	h := &heaps{t: t, given: map[vk.Handle]vk.MemoryAllocateInfo{}}
	h.properties.MemoryTypeCount, h.properties.MemoryHeapCount = uint32(copy(h.properties.MemoryTypes[:], types)), uint32(len(sizes))
	for i, size := range sizes {
		h.properties.MemoryHeaps[i].Size = size
	}
	return h
}

func (h *heaps) allocateMemory(size uint64, kind uint32) (vk.Handle, error) {
	heap := h.properties.MemoryTypes[kind].HeapIndex
	if h.used[heap]+size > h.properties.MemoryHeaps[heap].Size {
		h.t.Errorf("%d bytes were asked of a heap that has no room for them", size)
	}
	if h.used[heap]+size > h.properties.MemoryHeaps[heap].Size-h.others {
		return 0, driver.ErrOutOfMemory
	}
	h.used[heap] += size
	h.calls++
	h.given[vk.Handle(h.calls)] = vk.MemoryAllocateInfo{AllocationSize: size, MemoryTypeIndex: kind}
	return vk.Handle(h.calls), nil
}

func (h *heaps) freeMemory(memory vk.Handle) {
	info, ok := h.given[memory]
	if !ok {
		h.t.Errorf("block %d was freed twice", memory)
	}
	h.used[h.properties.MemoryTypes[info.MemoryTypeIndex].HeapIndex] -= info.AllocationSize
	delete(h.given, memory)
}

func inHeap(heap, flags uint32) vk.MemoryType {
	return vk.MemoryType{PropertyFlags: flags, HeapIndex: heap}
}

// card has its own memory, the system's, and a small window on its own.
func card(t *testing.T, size uint64) *allocator {
	h := newHeaps(t, []uint64{size, 4 << 30, 2 << 20},
		inHeap(1, 0), inHeap(0, local), inHeap(1, coherent), inHeap(1, coherent|cached), inHeap(2, local|coherent))
	return &allocator{properties: &h.properties, source: h, most: 4096}
}

func TestEachPurposeGetsItsHeap(t *testing.T) {
	const protected = 0x20
	phone := newHeaps(t, []uint64{1 << 30}, inHeap(0, local|protected), inHeap(0, local|coherent), inHeap(0, local|cached))
	carved := newHeaps(t, []uint64{3 << 20, 1 << 30}, inHeap(0, local), inHeap(1, coherent), inHeap(1, coherent|cached))
	for name, c := range map[string]struct {
		*allocator
		want [5][3]uint32 // for each purpose, the types of three allocations of 1 MiB
	}{
		"a card":            {card(t, 1<<30), [5][3]uint32{{1, 1, 1}, {1, 1, 1}, {4, 4, 2}, {2, 2, 2}, {3, 3, 3}}},
		"one heap":          {&allocator{properties: &phone.properties, source: phone, unified: true, most: 99}, [5][3]uint32{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {2, 2, 2}}},
		"a small carve-out": {&allocator{properties: &carved.properties, source: carved, unified: true, most: 99}, [5][3]uint32{{0, 0, 0}, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}, {2, 2, 2}}},
	} {
		for p, kinds := range c.want {
			for i, want := range kinds {
				m, err := c.take(purpose(p), vk.MemoryRequirements{Size: 1 << 20, Alignment: 256, MemoryTypeBits: 0xff})
				if err != nil || m.block.kind != want {
					t.Errorf("%s: allocation %d for purpose %d got %+v, %v; want type %d", name, i, p, m.block, err, want)
				}
			}
		}
	}
}

func TestAFullCardDoesNotSpillIntoTheSystemsMemory(t *testing.T) {
	a, count := card(t, 100<<20), 0
	for ; count < 200; count++ {
		if _, err := a.take(forBuffers, vk.MemoryRequirements{Size: 1 << 20, Alignment: 256, MemoryTypeBits: 0xff}); err != nil {
			if !errors.Is(err, driver.ErrOutOfMemory) {
				t.Fatal(err)
			}
			break
		}
	}
	if calls := a.source.(*heaps).calls; count != 102 || calls > 10 { // with the window
		t.Errorf("%d buffers of 1 MiB fit, in %d blocks", count, calls)
	}
}

// The model is the list of what is held, and the driver's own account.
func TestAllocatorAgainstAModel(t *testing.T) {
	refusals := 0
	for seed := range uint64(40) {
		random, a := rand.New(rand.NewPCG(seed, 0)), card(t, 300<<20)
		h := a.source.(*heaps)
		a.most, h.others = 12, seed%2<<20
		var held []allocation
		for step := 0; step < 1000 || len(held) > 0; step++ {
			if len(held) > 0 && (step >= 1000 || random.IntN(5) < 2) {
				i := random.IntN(len(held))
				a.give(held[i])
				held = slices.Delete(held, i, i+1)
				continue
			}
			p := purpose(random.IntN(2))
			needs := vk.MemoryRequirements{Size: 1 + random.Uint64N(1<<random.IntN(27)), Alignment: 1 << random.IntN(17), MemoryTypeBits: 0xff &^ (1 << random.IntN(8))}
			m, err := a.take(p, needs)
			if errors.Is(err, driver.ErrOutOfMemory) {
				refusals++
				continue
			}
			block, alive := h.given[m.block.memory]
			if !alive || m.size != needs.Size || m.offset%needs.Alignment != 0 || m.offset+m.size > block.AllocationSize ||
				needs.MemoryTypeBits&(1<<block.MemoryTypeIndex) == 0 || m.block.purpose != p || len(h.given) > a.most {
				t.Fatalf("seed %d: %+v gave %+v in %+v, one of %d", seed, needs, m, block, len(h.given))
			}
			for _, other := range held {
				if _, alive := h.given[other.block.memory]; !alive || other.block == m.block && other.offset < m.offset+m.size && m.offset < other.offset+other.size {
					t.Fatalf("seed %d: %+v was freed, or overlaps %+v", seed, other, m)
				}
			}
			held = append(held, m)
		}
		kept := len(h.given)
		if a.trim(); kept > 1 || len(h.given) > 0 || a.count != 0 || a.used != h.used {
			t.Fatalf("seed %d: with nothing held %d blocks were kept, and %d after trim", seed, kept, len(h.given))
		}
	}
	if refusals == 0 {
		t.Error("memory never ran out")
	}
}
