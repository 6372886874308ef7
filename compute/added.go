package compute

import (
	"cmp"
	"context"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// addedBuffer backs a block into which the compiler has moved large arrays.
type addedBuffer struct {
	resource int
	transfer.Span
	release func()
}

// allocate makes the buffers of a variant's constant tables and scratch memory.
func (p *program) allocate(ctx context.Context, v *variant) error {
	for _, name := range [...]string{shape.TablesBlock, shape.ScratchBlock} {
		i := v.added(name)
		if i < 0 {
			continue
		}
		r, size := &v.Resources[i], int64(v.Resources[i].MinBinding())
		if most := p.device.info.Limits.StorageBytes; size > most {
			return errorf(ErrLimit, "%s needs %d bytes for its constants, or for the arrays of one workgroup, and the limit of %s is %d; "+
				"make the arrays smaller", p.Name, size, p.device.info.Name, most)
		}
		if name == shape.ScratchBlock {
			s, release, err := p.device.transfers.Workspace(ctx, size)
			if err != nil {
				return err
			}
			v.buffers = append(v.buffers, addedBuffer{i, s, release})
			for _, slots := range r.Type.Fields {
				groups := int64(slots.Type.Len)
				if slots.Name == shape.ThreadSlots {
					groups /= int64(v.Module.Invocations())
				}
				v.groups = min(cmp.Or(v.groups, groups), groups)
			}
			continue
		}
		s, err := p.device.transfers.Temporary(ctx, size)
		if err != nil {
			return err
		}
		v.buffers = append(v.buffers, addedBuffer{i, s, s.Memory.Close})
		data := make([]byte, size)
		for j, m := range r.Layout.Members {
			bits := r.Type.Fields[j].Default.Bits
			m.Type.Scalars(m.Offset, func(kind tree.Kind, offset int) {
				eval.Store(data[offset:], kind.Size(), bits[0])
				bits = bits[1:]
			})
		}
		if err := s.Unseen().Write(data); err != nil {
			return err
		}
	}
	return nil
}

// bindAdded puts a variant's own buffers among its bindings.
func (v *variant) bindAdded(bindings []driver.Binding) {
	for i := range v.buffers {
		b := &v.buffers[i]
		bindings[b.resource] = driver.Binding{Buffer: b.Memory.Buffer, Size: b.Size}
	}
}

func (v *variant) freeAdded() {
	for _, b := range v.buffers {
		b.release()
	}
}

// holdsBuffers reports whether some variant has buffers of its own.
func (p *program) holdsBuffers() bool {
	p.building.Lock()
	defer p.building.Unlock()
	for _, v := range p.variants {
		if len(v.buffers) > 0 {
			return true
		}
	}
	return false
}
