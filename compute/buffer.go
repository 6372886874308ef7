package compute

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"unsafe"

	"github.com/tandem-gpu/tandem/compute/internal/host"
)

// Buffer is device memory that holds elements of type T, or a view of part of it.
// T is made of sized numbers, arrays and structs, and is checked against a block's
// layout when the buffer is bound. A buffer that is dropped without Close is freed
// by the garbage collector.
type Buffer[T any] struct{ span span }

// span is a Buffer without its type: a range of a memory.
type span struct {
	owner        *owner // nil for the kit's own memory
	memory       *memory
	offset, size int64
	element      *host.Element
	view         bool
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
type MemoryOption func(*memory)

// Label names a buffer or image in messages and on the dashboard.
func Label(label string) MemoryOption { return func(m *memory) { m.label = label } }

// WithAccess sets the access mode. For an image, Mirrored is the same as ReadWrite.
func WithAccess(mode Access) MemoryOption { return func(m *memory) { m.mode = mode } }

func newMemory(options []MemoryOption) (*memory, error) {
	m := &memory{}
	for _, option := range options {
		if option != nil {
			option(m)
		}
	}
	if m.mode > Mirrored {
		return nil, errorf(ErrInvalid, "%d is not an access mode", m.mode)
	}
	return m, nil
}

// Alloc makes a buffer of n zeroed elements.
func Alloc[T any](d *Device, n int, options ...MemoryOption) (*Buffer[T], error) {
	return newBuffer[T](d, n, options, d.newBuffer)
}

func newBuffer[T any](d *Device, n int, options []MemoryOption, allocate func(*memory) error) (_ *Buffer[T], err error) {
	defer func() { err = d.refused(err) }()
	if err := d.Err(); err != nil {
		return nil, err
	}
	element, err := elementOf[T]()
	if err != nil {
		return nil, err
	}
	if n < 0 {
		return nil, errorf(ErrInvalid, "a buffer cannot have %d elements", n)
	}
	if int64(n) > math.MaxInt64/2/int64(element.Size) {
		return nil, errorf(ErrLimit, "a buffer of %d elements of %v is past the %s that %s allows",
			n, element.Type, byteCount(d.info.Limits.BufferBytes), d.info.Name)
	}
	m, err := newMemory(options)
	if err != nil {
		return nil, err
	}
	m.size, m.typeName = int64(n)*int64(element.Size), element.Type.String()
	m.record.element = element
	if err := allocate(m); err != nil {
		return nil, err
	}
	if m.mode == Mirrored {
		m.mirror = newMirror(m.size)
	}
	return &Buffer[T]{span{owner: own(m), memory: m, size: m.size, element: element}}, nil
}

func elementOf[T any]() (*host.Element, error) {
	element, err := host.ElementOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, &Error{ErrInvalid, err}
	}
	return element, nil
}

// Upload makes a buffer that holds a copy of data.
func Upload[T any](d *Device, data []T, options ...MemoryOption) (*Buffer[T], error) {
	b, err := Alloc[T](d, len(data), options...)
	if err != nil {
		return nil, err
	}
	if err := b.span.write(bytesOf(data)); err != nil {
		b.span.memory.close()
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
	if s.element, err = elementOf[U](); err != nil {
		return nil, err
	}
	if s.size%int64(s.element.Size) != 0 {
		return nil, b.Device().refused(errorf(ErrInvalid, "%v has %d bytes, which is not a whole number of %v, of %d each",
			s.memory, s.size, s.element.Type, s.element.Size))
	}
	s.view = true
	return &Buffer[U]{s}, nil
}

func bytesOf[T any](data []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(zero)))
}

func (b *Buffer[T]) whole() (span, error) {
	if b == nil || b.span.memory == nil {
		return span{}, errorf(ErrInvalid, "there is no buffer; make one with Alloc or Upload")
	}
	return b.span, b.span.memory.device.Err()
}

// part returns n elements from index at on.
func (b *Buffer[T]) part(at, n int) (span, error) {
	s, err := b.whole()
	if err != nil {
		return s, err
	}
	if at < 0 || n < 0 || at > b.Len() || n > b.Len()-at {
		return s, s.memory.device.refused(errorf(ErrInvalid, "%d elements from index %d do not lie within %v, which has %d", n, at, s.memory, b.Len()))
	}
	return s.cut(int64(at)*int64(s.element.Size), int64(n)*int64(s.element.Size)), nil
}

// cut returns size bytes of s from offset on.
func (s span) cut(offset, size int64) span {
	s.offset, s.size, s.view = s.offset+offset, size, true
	return s
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if b == nil || b.span.memory == nil {
		return 0
	}
	return int(b.span.size / int64(b.span.element.Size))
}

// Device returns the device that holds the buffer, or nil for a nil buffer.
func (b *Buffer[T]) Device() *Device {
	if b == nil || b.span.memory == nil {
		return nil
	}
	return b.span.memory.device
}

// ByteOffset returns how many bytes into its buffer a view starts, and 0 for a whole buffer.
func (b *Buffer[T]) ByteOffset() int64 {
	if b == nil {
		return 0
	}
	return b.span.offset
}

// Label returns the label that the buffer was made with.
func (b *Buffer[T]) Label() string {
	if b.Device() == nil {
		return ""
	}
	return b.span.memory.label
}

// String describes the buffer or view, without reading it.
func (b *Buffer[T]) String() string {
	if b.Device() == nil {
		return "no buffer"
	}
	return fmt.Sprintf("%v (%d elements of %v)", b.span.memory, b.Len(), b.span.element.Type)
}

// View returns the elements from index from up to index to, sharing their memory.
// To be bound to a kernel, a view must start at a multiple of 256 bytes.
func (b *Buffer[T]) View(from, to int) (*Buffer[T], error) {
	s, err := b.part(from, to-from)
	if err != nil {
		return nil, err
	}
	return &Buffer[T]{s}, nil
}

// Overlaps reports whether two buffers or views have memory in common.
func Overlaps[T, U any](a *Buffer[T], b *Buffer[U]) bool {
	return a.Device() != nil && b.Device() != nil && a.span.overlaps(b.span)
}

func (s span) overlaps(t span) bool {
	return s.memory == t.memory && s.offset < t.offset+t.size && t.offset < s.offset+s.size
}

// Write queues a copy of data into the buffer, from index at on.
func (b *Buffer[T]) Write(at int, data []T) error {
	s, err := b.part(at, len(data))
	if err == nil {
		err = s.memory.allows(writes)
	}
	if err != nil {
		return err
	}
	return s.write(bytesOf(data))
}

// Read fills dst with the elements from index at on, as all the work queued
// before this call leaves them.
func (b *Buffer[T]) Read(ctx context.Context, at int, dst []T) error {
	s, err := b.part(at, len(dst))
	if err == nil {
		err = s.memory.allows(reads)
	}
	if err != nil {
		return err
	}
	return s.read(ctx, bytesOf(dst))
}

// Download returns all the elements, as Read does.
func (b *Buffer[T]) Download(ctx context.Context) ([]T, error) {
	data := make([]T, b.Len())
	if err := b.Read(ctx, 0, data); err != nil {
		return nil, err
	}
	return data, nil
}

// allows says whether the access mode lets the host read or write.
func (m *memory) allows(a access) error {
	switch {
	case m.mode == DeviceOnly:
		return m.device.refused(errorf(ErrInvalid, "%v is DeviceOnly, so the host cannot read or write it; copy it on the device, or make it ReadWrite", m))
	case m.mode == HostReadable && a == writes:
		return m.device.refused(errorf(ErrInvalid, "%v is HostReadable, so the host cannot write it; make it ReadWrite", m))
	}
	return nil
}

// Fill queues the setting of every element to value.
func (b *Buffer[T]) Fill(value T) error {
	s, err := b.whole()
	if err != nil {
		return err
	}
	return s.fill(bytesOf([]T{value}))
}

// CopyFrom queues a copy of src, which has the same length. The two may overlap.
// If src is on another device, the copy goes through the host and waits for it.
func (b *Buffer[T]) CopyFrom(ctx context.Context, src *Buffer[T]) error {
	to, err := b.whole()
	if err != nil {
		return err
	}
	from, err := src.whole()
	if err != nil {
		return err
	}
	if from.size != to.size {
		return b.Device().refused(errorf(ErrInvalid, "cannot copy %d elements into %d; use View to make the lengths equal", src.Len(), b.Len()))
	}
	if from.memory.device != to.memory.device {
		return to.copyAcross(ctx, from)
	}
	return to.copyFrom(from)
}

// Close frees the buffer, once queued work is done with it, and ends its views.
// Closing a view, or closing again, does nothing.
func (b *Buffer[T]) Close() error {
	if b.Device() != nil && !b.span.view {
		b.span.memory.close()
		runtime.KeepAlive(b)
	}
	return nil
}
