package compute

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/shaders/resource"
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
		return fmt.Errorf("it is nil; give %s %s", describe(r), want)
	}
	return fmt.Errorf("its type is %v; give %s %s", t, describe(r), want)
}

func tooSmall(size int64, r *resource.Resource) error {
	return fmt.Errorf("it has %d bytes, and %s needs at least %d", size, describe(r), r.Layout.End())
}

// checkMemory says whether a buffer or image can be an argument at all.
func (c *Call) checkMemory(m *memory) (kind, err error) {
	switch d := c.p.device; {
	case m == nil:
		return ErrBind, errors.New("it is nil, or was not made by this package")
	case m.device != d:
		return ErrBind, fmt.Errorf("%v is on another device, %v; copy it to this one with CopyFrom", m, m.device)
	}
	return nil, nil
}

func (c *Call) checkBuffer(index int, s span) (kind, err error) {
	if kind, err = c.checkMemory(s.memory); err != nil {
		return kind, err
	}
	r, info := &c.p.Resources[index], &c.p.device.info
	if s.element != nil {
		if err := c.p.fit(index, s, r.Layout); err != nil {
			return ErrBind, fmt.Errorf("a Buffer[%v] does not fit %s: %w", s.element.Type, describe(r), err)
		}
	}
	switch {
	case s.offset%driver.BindAlign != 0:
		return ErrBind, fmt.Errorf("the view starts at byte %d; a bound view must start at a multiple of %d bytes", s.offset, driver.BindAlign)
	case s.size < int64(r.Layout.End()):
		return ErrBind, tooSmall(s.size, r)
	case boundSize(r, s) > info.Limits.StorageBytes:
		return ErrLimit, fmt.Errorf("it has %s, and %s binds at most %s at once; run on views of it",
			byteCount(s.size), info.Name, byteCount(info.Limits.StorageBytes))
	}
	return nil, nil
}

// boundSize returns how much of a buffer a block can reach.
func boundSize(r *resource.Resource, s span) int64 {
	if _, grows := r.Layout.Tail(); grows {
		return roundUp(s.size, 4)
	}
	return min(roundUp(s.size, 4), int64(r.MinBinding()))
}

// prepare checks the arguments as a whole, and works out bindings and uses.
func (c *Call) prepare() error {
	if err := c.checkComplete(); err != nil {
		return err
	}
	c.bindings, c.uses = emptied(c.bindings), emptied(c.uses)
	for i := range c.slots {
		r, s := &c.p.Resources[i], &c.slots[i]
		if err := c.checkSharing(i); err != nil {
			return err
		}
		if m := s.memory(); m != nil && r.Kind == resource.Image {
			c.uses = append(c.uses, use{m, accessOf(r) | atLevel(s.image.level)})
		} else if m != nil {
			c.uses = append(c.uses, use{m, accessOf(r)})
		}
		c.bindings = append(c.bindings, c.binding(r, s))
	}
	c.prepared = true
	return nil
}

func accessOf(r *resource.Resource) (a access) {
	if r.Read {
		a |= reads
	}
	if r.Written {
		a |= writes
	}
	return a
}

// memory returns the buffer or image in the slot, if any.
func (s *slot) memory() *memory {
	if s.buffer.memory != nil {
		return s.buffer.memory
	}
	return s.image.memory
}

func (c *Call) binding(r *resource.Resource, s *slot) driver.Binding {
	switch {
	case !r.Used:
		return driver.Binding{}
	case s.buffer.memory != nil:
		size := boundSize(r, s.buffer)
		if !c.p.device.info.Interprets {
			size = max(size, int64(r.MinBinding()))
		}
		return driver.Binding{Buffer: s.buffer.memory.buffer, Offset: s.buffer.offset, Size: size}
	case s.image.memory != nil:
		return driver.Binding{Image: s.image.memory.image, Level: s.image.level, Sampler: s.sampler}
	}
	return driver.Binding{Data: s.data, Sampler: s.sampler}
}

func (c *Call) checkComplete() error {
	var missing []string
	for i := range c.slots {
		switch r, s := &c.p.Resources[i], &c.slots[i]; {
		case !r.Used || s.memory() != nil || r.Kind == resource.Sampler:
		case r.Kind.IsUniform():
			for j, needed := range c.p.params.needed[i] {
				if needed && !s.given[j] {
					missing = append(missing, memberName(r, r.Layout.Members[j]))
				}
			}
		default:
			missing = append(missing, argumentName(r))
		}
	}
	if missing == nil {
		return nil
	}
	names, all := strings.Join(missing, ", "), c.p.params.list()
	if all != "it takes "+names {
		names += "; " + all
	}
	return errorf(ErrBind, "%s was given no value for %s; %w", c.p.Name, names, remedy.GiveArguments{})
}

// checkSharing holds a slot to WebGPU's rules for memory that an earlier slot has too.
func (c *Call) checkSharing(i int) error {
	r, s := &c.p.Resources[i], &c.slots[i]
	m := s.memory()
	for j := range i {
		q, t := &c.p.Resources[j], &c.slots[j]
		if m == nil || !r.Used || !q.Used || t.memory() != m {
			continue
		}
		if !r.Written && !q.Written {
			continue
		}
		apart := r.Kind == resource.Image && q.Kind == resource.Image && s.image.level != t.image.level
		if m.buffer != nil {
			apart = r.Written && q.Written && !reach(r, s.buffer).overlaps(reach(q, t.buffer))
		}
		switch {
		case apart:
		case r.Written && q.Written:
			return errorf(ErrBind, "%s writes %v through both %s and %s; bind it once, or bind parts that do not overlap",
				c.p.Name, m, argumentName(q), argumentName(r))
		default:
			if q.Written {
				r, q = q, r
			}
			return errorf(ErrBind, "%s has %v both writable, as %s, and read-only, as %s; copy it for one of them, or use one name for both in the shader",
				c.p.Name, m, argumentName(r), argumentName(q))
		}
	}
	return c.checkArrayFormat(i)
}

// reach returns the range that binding s to a block takes up.
func reach(r *resource.Resource, s span) span {
	return s.cut(0, max(boundSize(r, s), int64(r.MinBinding())))
}

// standIn gives each binding that would reach past the end of its buffer, which a
// block with an empty array can, a large enough copy. Call done after the launch.
func (c *Call) standIn() (done func() error, err error) {
	var copies []func() error
	for i := range c.slots {
		s, b := c.slots[i].buffer, &c.bindings[i]
		if b.Buffer == nil || b.Offset+b.Size <= s.memory.capacity {
			continue
		}
		c.prepared = false
		m, err := c.p.device.newScratch(b.Size)
		if err != nil {
			return runAll(copies), err
		}
		r, part := &c.p.Resources[i], m.span().cut(0, s.size)
		b.Buffer, b.Offset, c.uses = m.buffer, 0, append(c.uses, use{m, accessOf(r)})
		copies = append(copies, func() error {
			defer m.close()
			if r.Written {
				return s.copyFrom(part)
			}
			return nil
		})
		if err := part.copyFrom(s); err != nil {
			return runAll(copies), err
		}
	}
	return runAll(copies), nil
}

// runAll returns a function that calls all of list, or nil if that is empty.
func runAll(list []func() error) func() error {
	if len(list) == 0 {
		return nil
	}
	return func() (first error) {
		for _, f := range list {
			if err := f(); first == nil {
				first = err
			}
		}
		return first
	}
}
