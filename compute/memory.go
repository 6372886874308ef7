package compute

import (
	"runtime"
	"strconv"
	"weak"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// memory is a buffer or image as the queue knows it.
type memory struct {
	device *Device
	buffer driver.Buffer // one of these two is set
	image  driver.Image
	desc   driver.ImageDesc

	size     int64 // as asked for
	capacity int64 // as allocated
	label    string
	typeName string // the Go element type, or the image's format
	mode     Access
	mirror   *mirror
	record   memoryRecord
	internal bool // the kit's own, and so in no total
	scratch  bool // kept for reuse once closed

	closed  bool                // guarded by the device's mu
	handles weak.Pointer[owner] // zero until there are any; guarded likewise
	version uint64              // counts the writes that a mirror has not had; guarded likewise
	damage  damage              // guarded by retiring
}

// owner is what users' handles point to. The queue does not, so that the garbage
// collector can tell when the handles are gone.
type owner struct{ *memory }

func own(m *memory) *owner {
	o := &owner{m}
	runtime.AddCleanup(o, (*memory).collect, m)
	handles := weak.Make(o)
	m.device.mu.Lock()
	defer m.device.mu.Unlock()
	m.handles = handles
	return o
}

func (m *memory) String() string {
	kind := "buffer"
	if m.desc.Dim != 0 {
		kind = "image"
	}
	if m.label != "" {
		return kind + " " + strconv.Quote(m.label)
	}
	return "the " + kind
}

func (m *memory) closedError() error { return errorf(ErrClosed, "%v is closed", m) }

// count adds m to the totals, or with sign -1 takes it out. The caller holds mu.
func (d *Device) count(m *memory, sign int) {
	if m.internal {
		return
	}
	if sign > 0 {
		d.memories[m] = struct{}{}
	} else {
		delete(d.memories, m)
	}
	if m.image != nil {
		d.usage.Images += sign
	} else {
		d.usage.Buffers += sign
	}
	d.usage.Bytes += int64(sign) * m.size
	d.usage.PeakBytes = max(d.usage.PeakBytes, d.usage.Bytes)
}

// collect closes memory whose handles are gone.
func (m *memory) collect() { m.retire(!m.internal) }

// close refuses further use, and frees the memory once queued work is done with it.
func (m *memory) close() { m.retire(false) }

func (m *memory) retire(collected bool) {
	d := m.device
	d.mu.Lock()
	if m.closed || d.memories == nil {
		d.mu.Unlock()
		return
	}
	if m.closed = true; collected {
		d.usage.Collected++
	}
	d.count(m, -1)
	if m.scratch {
		d.keepIdle(m)
	} else {
		d.doom(m)
	}
	d.commit()
}

// doom queues the release of closed memory. The caller holds mu, and calls commit.
func (d *Device) doom(m *memory) {
	d.doomed += m.weight()
	d.discard(m)
}

// Release frees the driver's object. The caller holds turn.
func (m *memory) Release() {
	if m.image != nil {
		m.image.Release()
	} else {
		m.buffer.Release()
	}
	m.device.allocated -= m.capacity
	m.device.mu.Lock()
	defer m.device.mu.Unlock()
	m.device.doomed -= m.weight()
}

func roundUp(n, align int64) int64 { return (n + align - 1) / align * align }
