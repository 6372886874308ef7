// Package replay lets package job keep a launch apart from its buffers, and queue it again on
// others, with none of the look-ups and checks that its arguments have passed once.
//
// Package compute sets Kit when it is imported. Its types appear here as any, since it imports this package.
package replay

import (
	"context"

	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
)

// Kit is package compute. It is an interface so that the linker leaves out the methods that a program does not call.
var Kit interface {
	// Span returns what a *compute.Buffer[T] on a device is now. For any other value its Memory is nil.
	Span(device, buffer any) transfer.Span
	// Hold makes into, a zero *compute.Buffer[T], a view of a span on a device.
	Hold(device, into any, s transfer.Span)
	// Scratch is compute.Scratch for a caller that is sure to close the memory.
	Scratch(device any, like Place, label string) (transfer.Span, error)
	// Bind checks the arguments of l's kernel, and fills in its Uniforms and Buffers.
	Bind(l *Launch, args map[string]any, place func(transfer.Span) Place) error
	// Launch is Kernel.LaunchContext or, if timed, Kernel.Start, whose *compute.Event it returns.
	Launch(ctx context.Context, l *Launch, buffers []transfer.Span, values []any, timed bool) (any, error)
}

// A Place is a range of the memory of one of a list of buffers. It keeps no memory alive.
type Place struct {
	Buffer       int
	Offset, Size int64 // within the memory, whatever part of that the buffer is
	Element      *host.Element
}

// In returns the range.
func (p Place) In(buffers []transfer.Span) transfer.Span {
	s := buffers[p.Buffer]
	s.Offset, s.Size, s.Element = p.Offset, p.Size, p.Element
	return s
}

// A Launch is a *compute.Kernel with a compute.Grid and its arguments. It does not change once it is made.
type Launch struct {
	Kernel, Grid any
	Uniforms     []byte  // the values of each uniform block in turn
	Buffers      []Place // of each resource, with a Buffer of -1 where there is none
	Values       []Value
}

// A Value is a uniform that is set anew each time, to one of a list of values.
type Value struct {
	Name   string
	Number int
}
