// Package transfer moves bytes between the host, buffers and images, in any range.
// Drivers move only whole 32-bit words, and texels only in padded rows, so reads are
// widened and the edges of writes are merged on the device by a small kernel.
//
// Its callers have checked every range.
package transfer

import (
	"context"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
)

// Device is what transfers need of a device.
type Device struct {
	Info      *driver.Info
	Queue     *queue.Queue
	Allocator *alloc.Allocator
	Run       func(Helper) error // queues a launch

	growing, lending queue.Lock // the first is held while a buffer grows, and the second guards spares
	spares           []Span
	workspaces       workspaces
}

// NewDevice returns the transfers of a device.
func NewDevice(info *driver.Info, q *queue.Queue, a *alloc.Allocator, run func(Helper) error) *Device {
	return &Device{Info: info, Queue: q, Allocator: a, Run: run, growing: queue.NewLock(), lending: queue.NewLock()}
}

// place is what a Span and Texels have in common.
type place struct {
	Memory *alloc.Memory
	Handle *alloc.Handle // nil for the kit's own memory
	device *Device
	mark   queue.Access // added to every use
}

// Use returns a use of the memory.
func (p *place) Use(a queue.Access) queue.Use {
	return queue.Use{Object: &p.Memory.Object, Access: a | p.mark}
}

// giveUp returns the outcome of a wait. An observer's giving up never stops the program's work.
func (p *place) giveUp(ctx context.Context, err error) error {
	if p.mark&queue.Unseen != 0 {
		return err
	}
	return p.device.Queue.GiveUp(ctx, err)
}

// Span is a range of a buffer.
type Span struct {
	place
	Offset, Size int64
	Element      *host.Element // with nil it fits any block
	mirror       *mirror
}

// Whole returns all of a buffer.
func (d *Device) Whole(m *alloc.Memory) Span {
	return Span{place: place{Memory: m, device: d}, Size: m.Bytes()}
}

// Temporary allocates a buffer for the kit's own use, which the caller closes.
func (d *Device) Temporary(ctx context.Context, size int64) (Span, error) {
	m := &alloc.Memory{Size: size}
	return d.Whole(m), d.Allocator.Buffer(ctx, m)
}

// Unseen returns s for transfers that leave no mark, and ignore earlier failures.
func (s Span) Unseen() Span {
	s.mark |= queue.Unseen
	return s
}

// AsResult returns s for a read that is the only use of what one launch has just written there.
func (s Span) AsResult() Span {
	s.mark |= queue.Result
	return s
}

// Cut returns size bytes of s from offset on.
func (s Span) Cut(offset, size int64) Span {
	s.Offset, s.Size = s.Offset+offset, size
	return s
}

// Overlaps reports whether two spans have a byte in common.
func (s Span) Overlaps(t Span) bool {
	return s.Memory == t.Memory && s.Offset < t.Offset+t.Size && t.Offset < s.Offset+s.Size
}

// Words returns the whole words that s lies in.
func (s Span) Words() Span { return s.Cut(-(s.Offset % 4), alloc.RoundUp(s.Offset%4+s.Size, 4)) }

// Window returns the smallest range around s that can be bound, and where s starts in it.
func (s Span) Window() (Span, int64) {
	at := s.Offset % driver.BindAlign
	s.Element = nil
	return s.Cut(-at, alloc.RoundUp(at+s.Size, 4)), at
}

// padded returns s with the padding after it, if it ends where its memory does.
// That padding is nobody's, so the last word can be written whole, unless the buffer is one that grows.
func (s Span) padded() Span {
	if end := s.Offset + s.Size; end == s.Memory.Size && end == s.Memory.Bytes() {
		s.Size = alloc.RoundUp(end, 4) - s.Offset
	}
	return s
}

func (s Span) aligned() bool { return (s.Offset|s.Size)%4 == 0 }

// written returns how a write of all of s uses its memory.
func (s Span) written() queue.Use {
	if s.Offset == 0 && s.Size >= s.Memory.Bytes() {
		return s.Use(queue.Writes | queue.Replaces)
	}
	return s.Use(queue.Writes)
}

// add queues a command that moves so many bytes, or with nil only checks and notes the uses.
func (d *Device) add(c *driver.Command, what string, kind queue.Kind, bytes int64, uses ...queue.Use) error {
	return d.Queue.Add(d.Queue.Life(), c, queue.Step{What: what, Kind: kind, Amount: uint64(bytes)}, uses...)
}

// Write queues data, which is as long as s.
func (s Span) Write(data []byte) error {
	defer runtime.KeepAlive(s.Handle)
	if s.mirror != nil {
		return s.mirror.write(s, data)
	}
	return s.upload(data)
}

func (s Span) upload(data []byte) error {
	q := s.device.Queue
	if s.aligned() {
		return q.Write(s.Memory.Buffer, s.Offset, data, s.written())
	}
	return q.InSteps(s.written(), func() error {
		head := min(-s.Offset&3, s.Size)
		end := head + (s.Size-head)&^3
		err := q.Write(s.Memory.Buffer, s.Offset+head, data[head:end], s.Use(queue.Writes))
		if err == nil && head > 0 {
			err = s.Cut(0, head).patch(data[:head])
		}
		if err == nil && end < s.Size {
			err = s.Cut(end, s.Size-end).patch(data[end:])
		}
		return err
	})
}

// patch writes up to three bytes within one word.
func (s Span) patch(data []byte) error {
	if !s.padded().aligned() {
		return s.repeat(Helper{Kind: queue.Upload, Bytes: s.Size}, data)
	}
	var word [4]byte
	copy(word[:], data)
	return s.device.Queue.Write(s.Memory.Buffer, s.Offset, word[:], s.Use(queue.Writes))
}

// Read fills dst, which is as long as s.
func (s Span) Read(ctx context.Context, dst []byte) error {
	defer runtime.KeepAlive(s.Handle)
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.mirror != nil {
		return s.giveUp(ctx, s.mirror.read(ctx, s, dst))
	}
	return s.giveUp(ctx, s.download(ctx, dst))
}

// StartRead is Read with an event to wait for. It does not wait if s.Words fits driver.MaxInline.
func (s Span) StartRead(ctx context.Context, dst []byte) (*queue.Event, error) {
	defer runtime.KeepAlive(s.Handle)
	return s.device.Queue.Read(ctx, s.Memory.Buffer, s.Offset, dst, s.Use(queue.Reads))
}

// download keeps an observer to pieces that fit a batch, since a larger read holds up
// the program's work. It queues them all before it waits for one.
func (s Span) download(ctx context.Context, dst []byte) error {
	n := int64(len(dst))
	if s.mark&queue.Unseen != 0 {
		n = min(n, driver.MaxInline-4) // a range may grow by a word when it is aligned
	}
	e, err := s.StartRead(ctx, dst[:n])
	defer e.Forget()
	if err == nil && n < s.Size {
		err = s.Cut(n, s.Size-n).download(ctx, dst[n:])
	}
	if err != nil {
		return err
	}
	return e.Await(ctx)
}
