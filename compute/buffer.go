package compute

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/observe"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/raw"
)

// Buffer is device memory that holds elements of type T, or a view of part of it.
// T is made of sized numbers, arrays and structs, and is checked against a block's
// layout when the buffer is bound. A buffer that is dropped without Close is freed
// by the garbage collector.
type Buffer[T any] struct{ span span }

// span is a Buffer without its type.
type span struct {
	transfer.Span
	holder
}

// holder is what a buffer and an image have in common.
type holder struct {
	device *Device
	mode   Access
	view   bool
}

// Access says how the host uses a buffer after making it.
type Access uint8

// The access modes. Kernels, Fill and copies on the device work in all of them.
const (
	// ReadWrite lets the host read and write. It is the default.
	ReadWrite Access = iota
	// HostReadable lets the host only read.
	HostReadable
	// DeviceOnly lets the host do neither.
	DeviceOnly
	// Mirrored is ReadWrite with a copy in RAM, so that a read does not involve the
	// device until a kernel or a copy writes the buffer.
	Mirrored
)

// MemoryOption is a setting of a new buffer or image.
type MemoryOption func(*memoryConfig)

type memoryConfig struct {
	label string
	mode  Access
}

// Label names a buffer or image in messages and on the dashboard.
func Label(label string) MemoryOption { return func(c *memoryConfig) { c.label = label } }

// WithAccess sets the access mode. For an image, Mirrored is the same as ReadWrite.
func WithAccess(mode Access) MemoryOption { return func(c *memoryConfig) { c.mode = mode } }

// newMemory returns a buffer, or with no element an image, that is yet to be allocated.
func (d *Device) newMemory(element *host.Element, options []MemoryOption, scratch bool) (*alloc.Memory, holder, error) {
	var c memoryConfig
	for _, option := range options {
		if option != nil {
			option(&c)
		}
	}
	if c.mode > Mirrored {
		return nil, holder{}, errorf(ErrInvalid, "%d is not an access mode", c.mode)
	}
	return observe.NewMemory(c.label, element, wantsSite(c.label, scratch)), holder{device: d, mode: c.mode}, nil
}

// wantsSite reports whether to find the line that makes a memory, which takes as long as a launch does.
func wantsSite(label string, scratch bool) bool { return !scratch || label == "" || inspect.Watching() }

// Alloc makes a buffer of n zeroed elements.
func Alloc[T any](d *Device, n int, options ...MemoryOption) (*Buffer[T], error) {
	return typed[T](d.newSpan(reflect.TypeFor[T](), n, options, false, func(m *alloc.Memory, _ Access) error { return d.allocator.Buffer(d.queue.Life(), m) }))
}

// Scratch makes a buffer of n elements for temporary use, whose contents are
// unspecified. Closing it keeps its memory for the next Scratch on the device, so a
// function may take, use and close one on every call, with no wait and no allocation
// on the device. No two open ones share memory, and none inherits a failure.
//
// The device keeps no more of them than were ever open at once, until Trim is
// called or it runs out of memory.
func Scratch[T any](d *Device, n int, options ...MemoryOption) (*Buffer[T], error) {
	return typed[T](d.newSpan(reflect.TypeFor[T](), n, options, true, func(m *alloc.Memory, mode Access) error {
		if mode == Mirrored { // a mirror starts as zeros, and so must its buffer
			return d.allocator.Buffer(d.queue.Life(), m)
		}
		return d.allocator.Scratch(d.queue.Life(), m)
	}))
}

func typed[T any](s span, err error) (*Buffer[T], error) {
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{s}, nil
}

func (d *Device) newSpan(t reflect.Type, n int, options []MemoryOption, scratch bool, allocate func(*alloc.Memory, Access) error) (s span, err error) {
	if err := d.Err(); err != nil {
		return s, err
	}
	element, err := elementOf(t)
	switch {
	case err != nil:
		return s, d.refused(err)
	case n < 0:
		return s, d.refusef(ErrInvalid, "a buffer cannot have %d elements", n)
	case int64(n) > math.MaxInt64/2/int64(element.Size):
		return s, d.refusef(ErrLimit, "a buffer of %d elements of %v is past the %s that %s allows", n, t, fault.Bytes(d.info.Limits.BufferBytes), d.info.Name)
	}
	m, h, err := d.newMemory(element, options, scratch)
	if err == nil {
		m.Size = int64(n) * int64(element.Size)
		err = allocate(m, h.mode)
	}
	if err != nil {
		return s, d.refused(err)
	}
	s = span{d.transfers.Whole(m), h}
	if s.Handle, s.Element = m.NewHandle(), element; h.mode == Mirrored {
		s.Mirror()
	}
	return s, nil
}

func elementOf(t reflect.Type) (*host.Element, error) {
	element, err := host.ElementOf(t)
	return element, fault.Wrap(ErrInvalid, err)
}

// Upload makes a buffer that holds a copy of data.
func Upload[T any](d *Device, data []T, options ...MemoryOption) (*Buffer[T], error) {
	b, err := Alloc[T](d, len(data), options...)
	if err != nil {
		return nil, err
	}
	if err := b.span.Write(raw.Bytes(data)); err != nil {
		b.span.Memory.Close()
		return nil, err
	}
	return b, nil
}

// Reinterpret returns a view of b's bytes as elements of another type.
func Reinterpret[U, T any](b *Buffer[T]) (*Buffer[U], error) {
	s, err := b.whole()
	if err != nil {
		return nil, err
	}
	if s.Element, err = elementOf(reflect.TypeFor[U]()); err != nil {
		return nil, err
	}
	if s.Size%int64(s.Element.Size) != 0 {
		return nil, b.Device().refusef(ErrInvalid, "%v has %d bytes, which is not a whole number of %v, of %d each",
			s.Memory, s.Size, s.Element.Type, s.Element.Size)
	}
	s.view = true
	return &Buffer[U]{s}, nil
}

func (b *Buffer[T]) whole() (span, error) {
	if b == nil || b.span.Memory == nil {
		return span{}, errorf(ErrInvalid, "there is no buffer; make one with Alloc or Upload")
	}
	return b.span.now(), b.span.device.Err()
}

// now returns s with the length that its buffer has grown to, unless it is a view.
func (s span) now() span {
	if !s.view && s.Memory != nil {
		s.Size = s.Memory.Bytes()
	}
	return s
}

// part returns n elements from index at on.
func (b *Buffer[T]) part(at, n int) (span, error) {
	s, err := b.whole()
	if err != nil {
		return s, err
	}
	if length := int(s.Size / int64(s.Element.Size)); at < 0 || n < 0 || at > length || n > length-at {
		return s, s.device.refusef(ErrInvalid, "%d elements from index %d do not lie within %v, which has %d", n, at, s.Memory, length)
	}
	s.Span, s.view = s.Cut(int64(at)*int64(s.Element.Size), int64(n)*int64(s.Element.Size)), true
	return s, nil
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if b == nil || b.span.Memory == nil {
		return 0
	}
	return int(b.span.now().Size / int64(b.span.Element.Size))
}

// Device returns the device that holds the buffer, or nil for a nil buffer.
func (b *Buffer[T]) Device() *Device {
	if b == nil {
		return nil
	}
	return b.span.device
}

// ByteOffset returns how many bytes into its buffer a view starts, and 0 for a whole buffer.
func (b *Buffer[T]) ByteOffset() int64 {
	if b == nil {
		return 0
	}
	return b.span.Offset
}

// Label returns the label that the buffer was made with.
func (b *Buffer[T]) Label() string {
	if b.Device() == nil {
		return ""
	}
	return b.span.Memory.Label
}

// String describes the buffer or view, without reading it.
func (b *Buffer[T]) String() string {
	if b.Device() == nil {
		return "no buffer"
	}
	return fmt.Sprintf("%v (%d elements of %v)", b.span.Memory, b.Len(), b.span.Element.Type)
}

// View returns the elements from index from up to index to, sharing their memory.
func (b *Buffer[T]) View(from, to int) (*Buffer[T], error) {
	return typed[T](b.part(from, to-from))
}

// Overlaps reports whether two buffers or views have memory in common.
func Overlaps[T, U any](a *Buffer[T], b *Buffer[U]) bool {
	return a.Device() != nil && b.Device() != nil && a.span.now().Overlaps(b.span.now().Span)
}

// Write queues a copy of data into the buffer, from index at on.
func (b *Buffer[T]) Write(at int, data []T) error {
	s, err := b.part(at, len(data))
	if err == nil {
		err = s.allows(s.Memory, queue.Writes)
	}
	if err != nil {
		return err
	}
	return s.Write(raw.Bytes(data))
}

// Append queues a copy of data onto the end of the buffer, and returns the index of the first new element.
// It is Grow and Write in one step, so appends from several goroutines keep apart.
func (b *Buffer[T]) Append(data []T) (at int, err error) {
	s, err := b.whole()
	if err == nil {
		err = s.allows(s.Memory, queue.Writes)
	}
	if err != nil {
		return 0, err
	}
	return s.grow(len(data), raw.Bytes(data))
}

// Grow adds n zeroed elements to the end of the buffer, and returns the index of the first. It does not wait
// for queued work, which sees the old length. Views keep their elements, and a call that has the whole
// buffer bound sees the new length. When the buffer runs out of room it moves, by a copy on the device,
// to half as much again, so an element costs a constant on average. After an error it is as it was.
func (b *Buffer[T]) Grow(n int) (at int, err error) {
	s, err := b.whole()
	if err != nil {
		return 0, err
	}
	return s.grow(n, nil)
}

func (s span) grow(n int, data []byte) (int, error) {
	d, size := s.device, int64(s.Element.Size)
	switch {
	case s.view:
		return 0, d.refusef(ErrInvalid, "a view cannot grow; grow %v itself", s.Memory)
	case s.Memory.Foreign:
		return 0, d.refusef(ErrInvalid, "%v is an application's, so it cannot grow; copy it to one from Alloc", s.Memory)
	case n < 0:
		return 0, d.refusef(ErrInvalid, "a buffer cannot grow by %d elements; for fewer, use View", n)
	case int64(n) > d.info.Limits.BufferBytes/size:
		return 0, d.refusef(ErrLimit, "%d more elements of %v are past the %s that %s allows", n, s.Element.Type, fault.Bytes(d.info.Limits.BufferBytes), d.info.Name)
	}
	at, err := s.Append(int64(n)*size, data)
	if err != nil {
		return 0, d.refused(err)
	}
	return int(at / size), nil
}

// Read fills dst with the elements from index at on, as all the work queued
// before this call leaves them.
func (b *Buffer[T]) Read(ctx context.Context, at int, dst []T) error {
	s, err := b.part(at, len(dst))
	if err == nil {
		err = s.allows(s.Memory, queue.Reads)
	}
	if err != nil {
		return err
	}
	return s.Read(orBackground(ctx), raw.Bytes(dst))
}

// Download returns all the elements, as Read does.
func (b *Buffer[T]) Download(ctx context.Context) ([]T, error) {
	data := make([]T, b.Len())
	if err := b.Read(ctx, 0, data); err != nil {
		return nil, err
	}
	return data, nil
}

// allows says whether the access mode lets the host read or write m.
func (h holder) allows(m *alloc.Memory, a queue.Access) error {
	switch {
	case h.mode == DeviceOnly:
		return h.device.refusef(ErrInvalid, "%v is DeviceOnly, so the host cannot read or write it; copy it on the device, or make it ReadWrite", m)
	case h.mode == HostReadable && a == queue.Writes:
		return h.device.refusef(ErrInvalid, "%v is HostReadable, so the host cannot write it; make it ReadWrite", m)
	}
	return nil
}

// Fill queues the setting of every element to value.
func (b *Buffer[T]) Fill(value T) error {
	s, err := b.whole()
	if err != nil {
		return err
	}
	return s.Fill(context.Background(), raw.Bytes([]T{value}))
}

// CopyFrom queues a copy of src, which has the same length. The two may overlap.
// If src is on another device, the copy goes through the host and waits for it.
// Within a device, it is dropped when ctx ends if that comes from Cancellable.
func (b *Buffer[T]) CopyFrom(ctx context.Context, src *Buffer[T]) error {
	to, err := b.whole()
	if err != nil {
		return err
	}
	from, err := src.whole()
	if err != nil {
		return err
	}
	if from.Size != to.Size {
		return b.Device().refusef(ErrInvalid, "cannot copy %d elements into %d; use View to make the lengths equal", src.Len(), b.Len())
	}
	return to.CopyFrom(orBackground(ctx), from.Span)
}

// Close frees the buffer, once queued work is done with it, and ends its views.
// Closing a view, or closing again, does nothing.
func (b *Buffer[T]) Close() error {
	if b.Device() != nil && !b.span.view {
		b.span.Memory.Close()
		runtime.KeepAlive(b)
	}
	return nil
}
