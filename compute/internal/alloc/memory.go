package alloc

import (
	"runtime"
	"strconv"
	"sync/atomic"
	"weak"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// Memory is a buffer or an image. Its maker describes it, and an Allocator fills in the rest.
type Memory struct {
	Size   int64            // of a buffer, as first asked for; see Bytes
	Desc   driver.ImageDesc // of an image
	Label  string
	Listed bool // it is the user's, and so in Usage and List
	Note   any  // the observer's

	queue.Object
	Buffer   driver.Buffer // one of these two is set; the queue knows a buffer by it even once it has moved
	Image    driver.Image
	Capacity int64 // as first allocated; see Room
	Foreign  bool  // the buffer is an application's

	size atomic.Int64           // once it has grown
	home atomic.Pointer[Memory] // once it has moved

	from    *Allocator
	scratch bool                 // kept for reuse once closed
	handle  weak.Pointer[Handle] // zero until there is one; guarded by the allocator's mu
}

// Handle keeps a memory open. Users' values point to one and the queue does not,
// so that the garbage collector can tell when they are gone.
type Handle struct {
	_ *Memory
	_ [248]byte // the runtime searches a list of all the cleanups in a page of such objects
}

// NewHandle returns m's one handle.
func (m *Memory) NewHandle() *Handle {
	h := new(Handle)
	runtime.AddCleanup(h, func(m *Memory) { m.close(true) }, m)
	m.from.mu.Lock()
	defer m.from.mu.Unlock()
	m.handle = weak.Make(h)
	return h
}

func (m *Memory) String() string {
	kind := "buffer"
	if m.Desc.Dim != 0 {
		kind = "image"
	}
	if m.Label != "" {
		return kind + " " + strconv.Quote(m.Label)
	}
	return "the " + kind
}

// Close refuses further use, and frees the memory once queued work is done with it.
func (m *Memory) Close() { m.close(false) }

func (m *Memory) close(collected bool) {
	a := m.from
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.queue.Shut(&m.Object) || a.listed == nil {
		return
	}
	if a.count(m, -1); collected && m.Listed {
		a.usage.Collected++
	}
	if m.scratch && m.home.Load() == nil {
		a.keepIdle(m)
	} else {
		a.doom(m)
	}
}

// Release frees the driver's object. It is for the queue to call.
func (m *Memory) Release() {
	if home := m.home.Load(); home != nil {
		m = home
	}
	if m.Image != nil {
		m.Image.Release()
	} else {
		m.Buffer.Release()
	}
	a := m.from
	a.allocated -= m.Capacity
	a.mu.Lock()
	defer a.mu.Unlock()
	a.doomed -= m.weight()
}

func (m *Memory) weight() int64 { return max(m.Room(), minWeight) }

// TexelBytes returns the bytes in a box of an image's texels.
func (m *Memory) TexelBytes(size [3]int) int64 {
	format, _ := m.Desc.Format.Info()
	return int64(size[0]) * int64(size[1]) * int64(size[2]) * int64(format.Size())
}

// RoundUp returns the least multiple of align that is at least n.
func RoundUp(n, align int64) int64 { return (n + align - 1) / align * align }
