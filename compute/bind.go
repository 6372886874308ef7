package compute

import (
	"cmp"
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
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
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
	case s.Offset%driver.BindAlign != 0:
		return ErrBind, fmt.Errorf("the view starts at byte %d; a bound view must start at a multiple of %d bytes", s.Offset, driver.BindAlign)
	case s.Size < int64(r.Layout.End()):
		return ErrBind, tooSmall(s.Size, r)
	case params.BoundSize(r, s.Size) > info.Limits.StorageBytes:
		return ErrLimit, fmt.Errorf("it has %s, and %s binds at most %s at once; run on views of it",
			fault.Bytes(s.Size), info.Name, fault.Bytes(info.Limits.StorageBytes))
	}
	return nil, nil
}

// prepare checks the arguments as a whole, and works out bindings and uses.
func (c *Call) prepare() error {
	if err := c.checkComplete(); err != nil {
		return err
	}
	c.bindings, c.uses = c.bindings[:0], c.uses[:0]
	var ragged uint64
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
		if !c.p.Unguarded && !c.p.device.info.Interprets && isRagged(r, s.Buffer.Size) {
			ragged |= shape.Bit(i, r)
		}
	}
	if ragged != c.ragged {
		c.ragged, c.variants = ragged, [2]*variant{}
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
		size := params.Reach(r, s.Buffer.Size)
		if !c.p.device.info.Interprets {
			size = max(params.BoundSize(r, size), int64(r.MinBinding()))
		}
		return driver.Binding{Buffer: s.Buffer.Memory.Buffer, Offset: s.Buffer.Offset, Size: size}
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

// checkSharing holds a slot to WebGPU's rules for memory that an earlier slot has too.
func (c *Call) checkSharing(i int) error {
	r, s := &c.p.Resources[i], &c.slots[i]
	m := s.Memory()
	for j := range i {
		q, t := &c.p.Resources[j], &c.slots[j]
		if m == nil || !r.Used || !q.Used || t.Memory() != m {
			continue
		}
		if !r.Written && !q.Written {
			continue
		}
		apart := r.Kind == resource.Image && q.Kind == resource.Image && s.Image.Level != t.Image.Level
		if m.Buffer != nil {
			apart = r.Written && q.Written && !reach(r, s.Buffer).Overlaps(reach(q, t.Buffer))
		}
		switch {
		case apart:
		case r.Written && q.Written:
			return errorf(ErrBind, "%s writes %v through both %s and %s; bind it once, or bind parts that do not overlap",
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

// reach returns the range that binding s to a block takes up.
func reach(r *resource.Resource, s transfer.Span) transfer.Span {
	return s.Cut(0, max(params.BoundSize(r, s.Size), int64(r.MinBinding())))
}

// standIn gives each binding that would reach past the end of its buffer, which a
// block with an empty array can, a large enough copy. It returns them by slot, or nil.
func (c *Call) standIn(ctx context.Context) (copies []transfer.Span, err error) {
	for i := 0; i < len(c.slots) && err == nil; i++ {
		s, b := &c.slots[i].Buffer, &c.bindings[i]
		if b.Buffer == nil || b.Offset+b.Size <= s.Memory.Capacity {
			continue
		}
		c.prepared = false
		larger, failed := c.p.device.transfers.Temporary(ctx, b.Size)
		if failed != nil {
			return copies, failed
		}
		if copies == nil {
			copies = make([]transfer.Span, len(c.slots))
		}
		copies[i] = larger.Cut(0, s.Size)
		b.Buffer, b.Offset, c.uses = larger.Memory.Buffer, 0, append(c.uses, larger.Use(params.Access(&c.p.Resources[i])))
		err = copies[i].CopyFrom(ctx, *s)
	}
	return copies, err
}

// standDown copies back what a launch has written to its stand-ins, and closes them.
func (c *Call) standDown(ctx context.Context, copies []transfer.Span) (err error) {
	for i := range copies {
		if copies[i].Memory == nil {
			continue
		}
		if c.p.Resources[i].Written {
			err = cmp.Or(err, c.slots[i].Buffer.CopyFrom(ctx, copies[i]))
		}
		copies[i].Memory.Close()
	}
	return err
}
