package compute

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func wrongValue(r *resource.Resource, t reflect.Type) error {
	const anImage = "an *Image, from UploadImage or NewImage"
	want := anImage
	switch r.Kind {
	case resource.Storage, resource.Counters:
		want = "a *Buffer, from Upload or Alloc"
	case resource.Uniform, resource.Push:
		want = "Go values or a *Buffer"
	case resource.Loose:
		want = "Go numbers"
	case resource.Sampler:
		want = "a Sampler"
	default:
	}
	if t == nil || t == imageType && want == anImage {
		return fmt.Errorf("it is nil; give %s %s", params.Describe(r), want)
	}
	return fmt.Errorf("its type is %v; give %s %s", t, params.Describe(r), want)
}

func tooSmall(size int64, r *resource.Resource) error {
	return fmt.Errorf("it has %d bytes, and %s needs at least %d", size, params.Describe(r), r.Layout.End())
}

// checkMemory says whether a buffer or image can be an argument at all.
func (c *Call) checkMemory(m *alloc.Memory, on *Device) (kind, err error) {
	switch {
	case m == nil:
		return ErrBind, errors.New("it is nil, or was not made by this package")
	case on != c.p.device:
		return ErrBind, fmt.Errorf("%v is on another device, %v; copy it to this one with CopyFrom", m, on)
	}
	return nil, nil
}

func (c *Call) checkBuffer(index int, s *span) (kind, err error) {
	if kind, err = c.checkMemory(s.Memory, s.device); err != nil {
		return kind, err
	}
	r, info := &c.p.Resources[index], &c.p.device.info
	if s.Element != nil {
		if err := c.p.fit(index, &s.Span, r.Layout); err != nil {
			return ErrBind, fmt.Errorf("a Buffer[%v] does not fit %s: %w", s.Element.Type, params.Describe(r), err)
		}
	}
	switch {
	case r.Kind != resource.Storage && s.Offset%4 != 0:
		return ErrBind, fmt.Errorf("the view starts at byte %d; start one for %s at a multiple of 4 bytes", s.Offset, params.Describe(r))
	case r.Atomic && s.Offset%8 != 0 && s.Offset%c.p.buffers.Contents()[index].Atomics.Size() != 0:
		return ErrBind, fmt.Errorf("the view starts at byte %d, and %s has atomics; start it at a multiple of their size", s.Offset, params.Describe(r))
	case s.Size < int64(r.Layout.End()):
		return ErrBind, tooSmall(s.Size, r)
	case params.BoundSize(r, s.Size) > info.Limits.StorageBytes:
		return ErrLimit, fmt.Errorf("it has %s, and %s binds at most %s at once; run on views of it",
			fault.Bytes(s.Size), info.Name, fault.Bytes(info.Limits.StorageBytes))
	}
	return nil, nil
}

// grown returns a slot whose buffer has grown since it was given, or -1.
func (c *Call) grown() int {
	for i := range c.slots {
		if s := &c.slots[i]; s.Whole && s.Buffer.Size != s.Buffer.Memory.Bytes() {
			return i
		}
	}
	return -1
}

// catchUp gives the whole buffers among the arguments the lengths that they have grown to.
func (c *Call) catchUp() error {
	for i := c.grown(); i >= 0; i = c.grown() {
		s := &c.slots[i]
		now := span{s.Buffer, holder{device: c.p.device}}.now()
		if kind, err := c.checkBuffer(i, &now); err != nil {
			return errorf(kind, "%v has grown, and no longer suits %s of %s: %w", now.Memory, params.Name(&c.p.Resources[i]), c.p.Name, err)
		}
		s.Buffer, c.prepared = now.Span, false
	}
	return nil
}

// fillTwins gives a buffer block that has no argument that of another block on its binding.
func (c *Call) fillTwins() error {
	for i := range c.slots {
		r, s := &c.p.Resources[i], &c.slots[i]
		if r.Kind != resource.Storage || r.Binding < 0 || !r.Used || s.Buffer.Memory != nil && !s.Twin {
			continue
		}
		for j := range c.slots {
			q, t := &c.p.Resources[j], &c.slots[j]
			if q.Kind != r.Kind || q.Set != r.Set || q.Binding != r.Binding || t.Buffer.Memory == nil || t.Twin {
				continue
			}
			untyped := span{t.Buffer, holder{device: c.p.device}}
			untyped.Element = nil
			if kind, err := c.checkBuffer(i, &untyped); err != nil {
				return errorf(kind, "the argument for %s of %s is also for %s, on the same binding: %w", params.Name(q), c.p.Name, params.Name(r), err)
			}
			*s = params.Slot{Buffer: untyped.Span, Whole: t.Whole, Twin: true}
		}
	}
	return nil
}

// prepare checks the arguments as a whole, and works out bindings and uses.
func (c *Call) prepare(ctx context.Context) error {
	if err := c.fillTwins(); err != nil {
		return err
	}
	if err := c.checkComplete(); err != nil {
		return err
	}
	c.bindings, c.uses = c.bindings[:0], c.uses[:0]
	for i := range c.slots {
		r, s := &c.p.Resources[i], &c.slots[i]
		if err := c.checkSharing(i); err != nil {
			return err
		}
		if m := s.Memory(); m != nil && r.Kind == resource.Image {
			c.uses = append(c.uses, s.Image.Use(params.Access(r)|queue.AtLevel(s.Image.Level)))
		} else if m != nil {
			c.uses = append(c.uses, queue.Use{Object: &m.Object, Access: params.Access(r)})
		}
		c.bindings = append(c.bindings, c.binding(r, s))
	}
	if err := c.arranged.Make(ctx, &c.p.buffers, c.slots, c.p.device.transfers, c.bindings); err != nil {
		return err
	}
	for i := range c.arranged.Spares {
		c.uses = append(c.uses, c.arranged.Spares[i].Use(0))
	}
	if string(c.arranged.Pooling) != string(c.pooling) {
		c.pooling, c.variants = shape.Pooling(c.arranged.Pooling), [launchKinds]*variant{}
	}
	var ragged uint64
	for i := range c.slots {
		r := &c.p.Resources[i]
		if form, _ := c.pooling.Of(i); form == shape.Unpooled && !c.p.Unguarded && !c.p.device.info.Interprets && isRagged(r, c.slots[i].Buffer.Size) {
			ragged |= shape.Bit(i, r)
		}
	}
	if ragged != c.ragged {
		c.ragged, c.variants = ragged, [launchKinds]*variant{}
	}
	c.prepared, c.uses = true, append(c.uses, queue.Use{Object: &c.kernel.state.object})
	return nil
}

// isRagged reports whether a device would take a block's last array to be longer than it
// is in so many bytes. A binding holds at least one element, and may end within one.
func isRagged(r *resource.Resource, size int64) bool {
	if r.Kind != resource.Storage || !r.Used {
		return false
	}
	tail, open := r.Layout.Tail()
	size = params.Reach(r, size)
	return open && (size < int64(r.MinBinding()) || size%4 != 0 || (size-int64(tail.Offset))%int64(tail.Type.Stride) != 0)
}

// format returns that of the image in a slot.
func (c *Call) format(slot int) Format {
	if m := c.slots[slot].Image.Memory; m != nil {
		return m.Desc.Format
	}
	return tree.NoFormat
}

func (c *Call) binding(r *resource.Resource, s *params.Slot) driver.Binding {
	switch {
	case !r.Used:
		return driver.Binding{}
	case s.Buffer.Memory != nil:
		return driver.Binding{Buffer: s.Buffer.Memory.Buffer, Offset: s.Buffer.Offset, Size: c.p.buffers.Reach(r, s.Buffer.Size)}
	case s.Image.Memory != nil:
		return driver.Binding{Image: s.Image.Memory.Image, Level: s.Image.Level, Sampler: s.Sampler}
	}
	return driver.Binding{Data: s.Data, Sampler: s.Sampler}
}

func (c *Call) checkComplete() error {
	var missing []string
	for i := range c.slots {
		switch r, s := &c.p.Resources[i], &c.slots[i]; {
		case !r.Used || s.Memory() != nil || r.Kind == resource.Sampler:
		case r.Kind.IsUniform():
			for j, needed := range c.p.params.Needed[i] {
				if needed && !s.Given[j] {
					missing = append(missing, params.MemberName(r, r.Layout.Members[j]))
				}
			}
		default:
			missing = append(missing, params.Name(r))
		}
	}
	if missing == nil {
		return nil
	}
	names, all := strings.Join(missing, ", "), c.p.params.List()
	if all != "it takes "+names {
		names += "; " + all
	}
	return errorf(ErrBind, "%s was given no value for %s; %w", c.p.Name, names, remedy.GiveArguments{})
}

// checkSharing holds a slot to WebGPU's rules for an image that an earlier slot has too.
func (c *Call) checkSharing(i int) error {
	r, s := &c.p.Resources[i], &c.slots[i]
	m := s.Image.Memory
	for j := range i {
		q, t := &c.p.Resources[j], &c.slots[j]
		if m == nil || !r.Used || !q.Used || t.Memory() != m {
			continue
		}
		if !r.Written && !q.Written {
			continue
		}
		apart := r.Kind == resource.Image && q.Kind == resource.Image && s.Image.Level != t.Image.Level
		switch {
		case apart:
		case r.Written && q.Written:
			return errorf(ErrBind, "%s writes %v through both %s and %s; bind it once, or bind different levels",
				c.p.Name, m, params.Name(q), params.Name(r))
		default:
			if q.Written {
				r, q = q, r
			}
			return errorf(ErrBind, "%s has %v both writable, as %s, and read-only, as %s; copy it for one of them, or use one name for both in the shader",
				c.p.Name, m, params.Name(r), params.Name(q))
		}
	}
	return c.checkArrayFormat(i)
}
