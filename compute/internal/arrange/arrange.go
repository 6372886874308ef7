// Package arrange works out how to bind buffers that a device would not take as they are: views
// that start anywhere, one buffer under several names, and more buffers than it has bindings.
//
// Such blocks become ranges of a pool, which package shape describes. A pool is bound to the
// part of the buffer that encloses them. Only where that cannot be are they copied
// to a spare buffer before each dispatch, and back after it if it writes them.
package arrange

import (
	"context"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Shader is what is known before there are arguments.
type Shader struct {
	*shaders.Program
	Info *driver.Info
	// Excess is how many more storage buffers it has than the device has room for.
	Excess   int
	Contents func() []shape.Contents // parallel to Resources
}

// Plan is an arrangement of a launch's buffers. Making it anew reuses its memory.
type Plan struct {
	Pooling []byte           // as in shape.Pooling
	Pools   []driver.Binding // by number
	Starts  []int64          // of the pooled resources, in order
	// The copies that go before and after each dispatch, and the buffers that they are to and from.
	Before, After []driver.Command
	Spares        []transfer.Span

	*Shader
	blocks []block
	order  []int
}

// block is a resource that has a buffer. A group of blocks keep their places among each other, and a
// bin of groups share a binding. Each of those is known by the index of one of its blocks.
type block struct {
	*resource.Resource
	span       *transfer.Span
	index      int   // in Resources
	from, to   int64 // the bytes that a binding of it takes up
	group, bin int
	copied     bool  // to a spare buffer
	shift      int64 // from its place in its buffer to that in the spare one
	pooled     bool  // even if it is alone and aligned
}

// Reach returns the size of the binding of so many bytes to a block.
func (s *Shader) Reach(r *resource.Resource, size int64) int64 {
	if size = params.Reach(r, size); s.Info.Interprets {
		return size
	}
	return max(params.BoundSize(r, size), int64(r.MinBinding()))
}

// isPlain reports whether every buffer can be bound as it is.
func (s *Shader) isPlain(slots []params.Slot) bool {
	for i := range slots {
		r, b := &s.Resources[i], &slots[i].Buffer
		if b.Memory == nil || !r.Used {
			continue
		}
		if b.Offset%driver.BindAlign != 0 || b.Offset+s.Reach(r, b.Size) > b.Memory.Room() {
			return false
		}
		for j := range i {
			if q := &s.Resources[j]; slots[j].Buffer.Memory == b.Memory && q.Used && (r.Written || q.Written) {
				return false
			}
		}
	}
	return s.Excess <= 0
}

// Make arranges the buffers in slots, and changes those of bindings that must change.
// With no device it works out only the Pooling.
func (p *Plan) Make(ctx context.Context, s *Shader, slots []params.Slot, d *transfer.Device, bindings []driver.Binding) error {
	p.Pooling, p.Pools, p.Starts, p.Before, p.After, p.Spares = p.Pooling[:0], p.Pools[:0], p.Starts[:0], p.Before[:0], p.After[:0], p.Spares[:0]
	if s.isPlain(slots) {
		return nil
	}
	p.Shader, p.blocks = s, p.blocks[:0]
	for i := range slots {
		if r, b, n := &s.Resources[i], &slots[i].Buffer, len(p.blocks); b.Memory != nil && r.Used {
			p.blocks = append(p.blocks, block{Resource: r, span: b, index: i, from: b.Offset, to: b.Offset + s.Reach(r, b.Size), group: n, bin: n})
		}
	}
	for i := range p.blocks {
		if err := p.join(i); err != nil {
			return err
		}
	}
	if !s.Info.Interprets {
		if err := p.fit(); err != nil {
			return err
		}
	}
	return p.bind(ctx, d, bindings)
}

// meets reports whether two blocks have a word in common.
func (b *block) meets(c *block) bool {
	return b.span.Size > 0 && c.span.Size > 0 && b.span.Memory == c.span.Memory && b.from&^3 < c.end() && c.from&^3 < b.end()
}

// end returns where the last word of the block's data ends.
func (b *block) end() int64 {
	if b.span.Size == 0 {
		return b.from &^ 3
	}
	return alloc.RoundUp(min(b.to, b.from+b.span.Size), 4)
}

// join deals with block i's sharing of a buffer that is written. WebGPU allows that only
// between writable bindings that do not overlap, and OpenGL's drivers assume as much.
func (p *Plan) join(i int) error {
	b := &p.blocks[i]
	clashes := false
	for j := range p.blocks {
		c := &p.blocks[j]
		switch {
		case j == i || c.span.Memory != b.span.Memory || !b.Written && !c.Written:
		case b.Kind.IsUniform():
			b.copied = true
		case p.Info.Interprets:
		case b.Kind == resource.Counters && !c.Kind.IsUniform() && b.meets(c):
			return fault.Errorf(fault.ErrBind, "%s has the same part of %v for %s and %s; atomic counters need bytes of their own",
				p.Name, b.span.Memory, params.Name(b.Resource), params.Name(c.Resource))
		case b.Kind == resource.Counters:
			b.copied = true
		case c.Kind == resource.Storage:
			clashes = clashes || !b.Written || !c.Written || (b.from|c.from)%driver.BindAlign != 0 || b.from < c.to && c.from < b.to
		}
	}
	if !clashes || b.copied || p.count(b.bin) > 1 {
		return nil
	}
	shares := func(c *block) bool { return c.span.Memory == b.span.Memory && c.Kind == resource.Storage }
	for j := range p.blocks {
		if c := &p.blocks[j]; shares(c) {
			c.group, c.bin = i, i
		}
	}
	if p.fits(i) {
		return nil
	}
	for j := range p.blocks { // then only those that overlap stay together
		if c := &p.blocks[j]; shares(c) {
			c.group, c.bin = j, j
			for k := range j {
				if d := &p.blocks[k]; shares(d) && d.meets(c) {
					p.merge(d.group, c.group)
				}
			}
		}
	}
	for j := range p.blocks {
		if c := &p.blocks[j]; shares(c) && c.group == j {
			p.move(j, j, 0)
		}
	}
	return nil
}

func (p *Plan) merge(group, into int) {
	for i := range p.blocks {
		if b := &p.blocks[i]; b.group == group {
			b.group, b.bin = into, into
		}
	}
}

func (p *Plan) count(bin int) (n int) {
	for i := range p.blocks {
		if p.blocks[i].bin == bin {
			n++
		}
	}
	return n
}

// extent returns the words that hold a group's data, and whether any are written.
func (p *Plan) extent(group int) (from, to int64, written bool) {
	from = p.blocks[group].from
	for i := range p.blocks {
		if b := &p.blocks[i]; b.group == group {
			from, to, written = min(from, b.from), max(to, b.end()), written || b.Written
		}
	}
	return from &^ 3, to, written
}

// move has a group copied to an offset in the spare buffer of a bin.
func (p *Plan) move(group, bin int, at int64) {
	from, _, _ := p.extent(group)
	for i := range p.blocks {
		if b := &p.blocks[i]; b.group == group {
			b.bin, b.copied, b.shift = bin, true, at-from
		}
	}
}

// window is the binding of a bin.
type window struct {
	form      shape.Form
	from, to  int64
	unit      int64 // of the offsets in it
	reachable bool  // there is a form that suits all its atomics
}

// stride returns that of the plain array which the block is, if it starts at a whole element. It does not
// count on that in a view which could as well start elsewhere, so that moving the view compiles nothing.
func (b *block) stride() int64 {
	array := shape.PlainArray(b.Resource)
	if array == nil {
		return 0
	}
	stride, at := int64(array.Stride), b.from+b.shift
	if e := b.span.Element; at%stride != 0 || !b.copied && at%driver.BindAlign != 0 && e != nil && int64(e.Size)%stride != 0 {
		return 0
	}
	return stride
}

func (p *Plan) window(bin int) window {
	first := &p.blocks[bin]
	w := window{from: first.from + first.shift, unit: first.stride()}
	var contents shape.Contents
	pooled, skewed, starts := false, false, int64(0)
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.bin != bin {
			continue
		}
		at, own := b.from+b.shift, p.Contents()[b.index]
		w.from, w.to, starts = min(w.from, at), max(w.to, b.to+b.shift), starts|at
		pooled, skewed = pooled || b.pooled || i != bin || at%driver.BindAlign != 0, skewed || at%min(own.Kinds.Size(), 4) != 0
		if contents.Add(own); w.unit == 0 || b.stride() != w.unit || !b.isLike(first) {
			w.unit = 0
		}
	}
	w.to, w.reachable = alloc.RoundUp(w.to, 4), true
	align := int64(driver.BindAlign)
	switch {
	case !pooled:
		return w
	case w.unit != 0:
		if w.form = shape.Elements; w.from%align != 0 {
			align = commonMultiple(align, w.unit)
		}
	case contents.Kinds.Only() != tree.NoKind && starts%contents.Kinds.Size() == 0:
		w.form, w.unit = shape.Scalars, 1
	default:
		if w.form, w.unit, w.reachable = shape.Words, 1, contents.WordKind() != tree.NoKind; skewed {
			w.form = shape.Bytes
		}
	}
	w.from -= w.from % align
	return w
}

// isLike reports whether two plain arrays have one type and layout.
func (b *block) isLike(c *block) bool {
	f, g := &b.Type.Fields[0], &c.Type.Fields[0]
	return f.Type.Equal(g.Type) && f.RowMajor == g.RowMajor && b.Var.Packing == c.Var.Packing
}

// commonMultiple returns the least of a power of two and n.
func commonMultiple(power, n int64) int64 { return n / min(n&-n, power) * power }

// fits reports whether the device can bind a bin.
func (p *Plan) fits(bin int) bool {
	b, w := &p.blocks[bin], p.window(bin)
	switch {
	case !b.copied && w.to > b.span.Memory.Room():
		return false
	case w.form == shape.Unpooled:
		return true
	}
	return b.Kind == resource.Storage && w.reachable && w.to-w.from <= min(p.Info.Limits.StorageBytes&^3, shape.MaxPoolBytes)
}

// fit copies the groups that cannot be bound where they are, and as many more as it takes to have bindings for all.
func (p *Plan) fit() error {
	excess := p.Excess
	p.order = p.order[:0]
	for i := range p.blocks {
		b := &p.blocks[i]
		if b.group != i {
			excess--
			continue
		}
		if b.copied || !p.fits(i) {
			p.move(i, i, 0)
		}
		if b.Kind == resource.Storage {
			p.order = append(p.order, i)
			for n := len(p.order) - 1; n > 0 && p.cost(p.order[n-1]) > p.cost(i); n-- { // the cheapest first
				p.order[n], p.order[n-1] = p.order[n-1], i
			}
		}
	}
	for n, group := range p.order {
		for _, bin := range p.order[:n] {
			if excess > 0 && p.blocks[bin].bin == bin && p.gather(group, bin) {
				excess--
				break
			}
		}
	}
	if excess > 0 {
		return fault.Errorf(driver.ErrLimit, "%s has more storage buffers than the %d that %s binds, and they are too large, or have 16- or 64-bit atomics, "+
			"to share bindings; merge some blocks, or run on smaller views", p.Name, p.Info.Limits.StorageBuffers, p.Info.Name)
	}
	p.spread()
	for i := range p.blocks {
		if b := &p.blocks[i]; b.bin == i && !p.fits(i) {
			if p.move(i, i, 0); p.fits(i) {
				continue
			}
			if !p.window(i).reachable {
				return fault.Errorf(fault.ErrBind, "%s has 16- or 64-bit atomics in memory that %s shares with other types; "+
					"give the blocks views that do not overlap", p.Name, params.Name(b.Resource))
			}
			return fault.Errorf(driver.ErrLimit, "%s has views of %v that overlap, and together they are past the %s that %s binds at once; run on smaller ones",
				p.Name, b.span.Memory, fault.Bytes(min(p.Info.Limits.StorageBytes, shape.MaxPoolBytes)), p.Info.Name)
		}
	}
	return nil
}

// cost ranks the copying of a group. It is coarse, so that most changes of size compile nothing.
func (p *Plan) cost(group int) int {
	from, to, written := p.extent(group)
	cost := 2 * (bits.Len64(uint64(to-from)>>15) / 3)
	if p.blocks[group].copied {
		return -1
	} else if written {
		cost++
	}
	return cost
}

// gather adds a group to the spare buffer of a bin, and reports whether they fit together.
func (p *Plan) gather(group, bin int) bool {
	wasCopied := [...]bool{p.blocks[group].copied, p.blocks[bin].copied}
	p.move(bin, bin, 0)
	w := p.window(bin)
	if p.move(group, bin, alloc.RoundUp(w.to, commonMultiple(8, max(w.unit, 1)))); p.fits(bin) {
		return true
	}
	for i, g := range [...]int{group, bin} {
		p.move(g, g, 0)
		for j := range p.blocks {
			if b := &p.blocks[j]; b.group == g && !wasCopied[i] {
				b.copied, b.shift = false, 0
			}
		}
	}
	return false
}

// spread pools further blocks: all elements of an array if one is, and if a view is, the
// others that lose nothing by it, so that there is no variant for each way to align them.
func (p *Plan) spread() {
	for i := range p.blocks {
		b := &p.blocks[i]
		if p.window(b.bin).form == shape.Unpooled {
			continue
		}
		for j := range p.blocks {
			c := &p.blocks[j]
			slides := b.from%driver.BindAlign != 0 && c.span.Size < c.span.Memory.Bytes() && c.Kind == resource.Storage && c.Var.Type.Class != tree.Array &&
				c.stride() != 0 && c.span.Element != nil && int64(c.span.Element.Size)%c.stride() == 0 && c.to-c.from <= shape.MaxPoolBytes
			c.pooled = c.pooled || c.Var == b.Var || slides
		}
	}
}

// bind fills in the plan's results.
func (p *Plan) bind(ctx context.Context, d *transfer.Device, bindings []driver.Binding) (err error) {
	for bin := range p.blocks {
		first := &p.blocks[bin]
		if first.bin != bin || p.Info.Interprets && !first.copied {
			continue
		}
		if p.Info.Interprets {
			p.move(bin, bin, 0)
		}
		w := p.window(bin)
		binding := driver.Binding{Buffer: first.span.Memory.Buffer, Offset: w.from, Size: w.to - w.from}
		if first.copied && d != nil {
			if binding.Buffer, err = p.copyBin(ctx, d, bin, w.to); err != nil {
				return err
			}
		}
		if w.form == shape.Unpooled {
			if d != nil {
				bindings[first.index] = binding
			}
			continue
		}
		for len(p.Pooling) < 2*len(p.Resources) {
			p.Pooling = append(p.Pooling, 0)
		}
		for i := range p.blocks {
			if b := &p.blocks[i]; b.bin == bin {
				p.Pooling[2*b.index], p.Pooling[2*b.index+1] = byte(w.form), byte(len(p.Pools))
			}
		}
		p.Pools = append(p.Pools, binding)
	}
	for i := range p.blocks {
		if b := &p.blocks[i]; len(p.Pooling) > 0 && p.Pooling[2*b.index] != byte(shape.Unpooled) {
			w := p.window(b.bin)
			p.Starts = append(p.Starts, (b.from+b.shift-w.from)/w.unit)
		}
	}
	if len(p.Pools) > shape.MaxPools || len(p.Before)+len(p.After) > queue.MaxCopies {
		return fault.Errorf(driver.ErrLimit, "%s has too many views that do not start at a multiple of %d bytes; align some", p.Name, driver.BindAlign)
	}
	return nil
}

// copyBin takes a spare buffer of so many bytes for a bin, and adds the copies of its groups.
func (p *Plan) copyBin(ctx context.Context, d *transfer.Device, bin int, size int64) (driver.Buffer, error) {
	spare, err := d.Spare(ctx, len(p.Spares), size)
	if err != nil {
		return nil, err
	}
	p.Spares = append(p.Spares, spare)
	for i := range p.blocks {
		b := &p.blocks[i]
		from, to, written := p.extent(i)
		if b.bin != bin || b.group != i || from >= to {
			continue
		}
		c := driver.Command{Op: driver.OpCopy, Src: b.span.Memory.Buffer, SrcOffset: from, Dst: spare.Memory.Buffer, DstOffset: from + b.shift, Size: to - from}
		p.Before = append(p.Before, c)
		c.Src, c.SrcOffset, c.Dst, c.DstOffset = c.Dst, c.DstOffset, c.Src, c.SrcOffset
		if !written {
			continue
		}
		if p.After = append(p.After, c); b.Kind != resource.Counters { // those go last, as they may lie between the blocks of a group
			copy(p.After[1:], p.After)
			p.After[0] = c
		}
	}
	return spare.Memory.Buffer, nil
}
