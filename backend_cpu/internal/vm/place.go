package vm

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

const (
	inRegisters = -1 // as a place's region

	// An address is an offset in bytes or registers. In a place that is spread,
	// the bits from regionShift up are added to its region.
	regionShift = 40
	offsetMask  = 1<<regionShift - 1
	// nowhere is set in an address once an index was out of range. A load from
	// there gives zero, and a store does nothing.
	nowhere = 1 << 63
)

// place is where a value is: a variable, or a part of one.
type place struct {
	t      *tree.Type
	region int
	offset int // in bytes, or the first register

	indexed bool // each lane adds its own address to the offset
	spread  bool // and the address may lead to another region
	address reg

	layout *layout.Type // of an array, struct or matrix in memory
	step   int          // between the components of a vector
	lanes  []int        // the components that a swizzle picks
	loose  []reg        // the registers of a value that is no variable, where they are not in a row

	// marked is the distance to registers that say which scalars were written, or 0.
	marked int
	root   *tree.Var // whose registers these are
	expr   tree.Expr // that names it, if one does
	name   string
	at     diag.Pos
	space  tree.Space
	memory tree.Memory
}

// tableKey identifies the bits of a Const, which its uses share.
type tableKey struct {
	first *uint64
	t     *tree.Type
}

func (c *compiler) registerPlace(t *tree.Type) place {
	return place{t: t, region: inRegisters, offset: int(c.allocate(t.Components())), step: 1}
}

// declare gives a variable its registers. One that may be read before it is
// written gets marks too, in checked mode.
func (c *compiler) declare(v *tree.Var, unwritten bool) place {
	p := c.registerPlace(v.Type)
	p.root, p.name, p.space = v, v.Name, v.Space
	if (unwritten || c.outputs[v]) && c.mode >= Checked {
		p.marked = int(c.allocate(v.Type.Components())) - p.offset
	}
	c.places[v] = p
	return p
}

func (c *compiler) addRegion(r region) place {
	c.regions = append(c.regions, r)
	return regionPlace(len(c.regions)-1, r.layout)
}

func regionPlace(region int, l *layout.Type) place {
	return place{t: l.Type, region: region, layout: l, step: l.Kind.Size()}
}

func (c *compiler) variable(v *tree.Var) place {
	p, ok := c.places[v]
	switch {
	case ok:
		return p
	case v.Space == tree.Input:
		p = c.declare(v, false)
		c.addInput(v, reg(p.offset))
	case v.Space == tree.Shared:
		p = c.addRegion(region{name: v.Name, zeroed: v.Init != nil, layout: layout.Of(v.Type, tree.Std430, false)})
	case v.Space == tree.Handle:
		p = c.handles(v)
	case v.Space.IsBlock():
		first := FirstResource(c.source.Resources, v)
		p = regionPlace(first, c.regions[first].layout)
		p.t = v.Type
	default:
		p = c.declare(v, v.Init == nil)
	}
	p.name, p.space, p.memory = v.Name, v.Space, v.Memory
	c.places[v] = p
	return p
}

// FirstResource returns the index of a variable's resource, or of the first if it is an array.
func FirstResource(resources []resource.Resource, v *tree.Var) int {
	return slices.IndexFunc(resources, func(r resource.Resource) bool { return r.Var == v })
}

// table puts a constant in memory, where each lane can index it by itself.
func (c *compiler) table(k *tree.Const) place {
	key := tableKey{&k.Bits[0], k.T}
	if region, ok := c.tables[key]; ok {
		return regionPlace(region, c.regions[region].layout)
	}
	l := layout.Of(k.T, tree.Std430, false)
	data, bits := make([]byte, l.Size), k.Bits
	l.Scalars(0, func(kind tree.Kind, offset int) {
		poke(data[offset:], kind.Size(), bits[0])
		bits = bits[1:]
	})
	c.tables[key] = len(c.regions)
	return c.addRegion(region{layout: l, table: data})
}

// place evaluates the indices in e and returns where its value is.
func (c *compiler) place(e tree.Expr) place {
	var p place
	switch e := e.(type) {
	case *tree.Ref:
		p = c.variable(e.Var)
		p.at = e.At
		c.synchronises = c.synchronises || p.isCoherent()
	case *tree.Member:
		p = c.place(e.X).member(e.Field)
		if p.name == e.X.Type().Fields[e.Field].Name { // of a block without a name
			p.at = e.At
		}
		c.synchronises = c.synchronises || p.isCoherent()
	case *tree.Swizzle:
		p = c.place(e.X).swizzle(e.Lanes)
	case *tree.Index:
		p = c.index(e)
	case *tree.Const:
		p = c.table(e)
		p.name, p.at = "a constant", e.At
		if e.Var != nil {
			p.name = e.Var.Name
		}
	default:
		p = place{t: e.Type(), region: inRegisters, step: 1, loose: c.value(e), name: "a value", at: e.Pos()}
	}
	p.expr = e
	return p
}

func (p place) isCoherent() bool { return p.memory&(tree.Coherent|tree.Volatile) != 0 }

func (p place) member(i int) place {
	fields := p.t.Fields
	p.t, p.memory, p.name = fields[i].Type, p.memory|fields[i].Memory, joinName(p.name, fields[i].Name)
	if p.region != inRegisters {
		m := p.layout.Members[i]
		p.offset, p.layout, p.step = p.offset+m.Offset, m.Type, p.t.Kind.Size()
		return p
	}
	for _, f := range fields[:i] {
		p.offset += f.Type.Components()
	}
	return p
}

func (p place) swizzle(lanes []int) place {
	lanes = slices.Clone(lanes)
	if p.lanes != nil {
		for i, l := range lanes {
			lanes[i] = p.lanes[l]
		}
	}
	p.t, p.lanes = tree.VectorOf(p.t.Kind, len(lanes)), lanes
	return p
}

// item returns the place of item 0, and the distance between items.
func (p place) item() (first place, stride int) {
	outer := p.t
	p.t, p.lanes = outer.Item(), nil
	switch {
	case outer.Class == tree.Vector:
		stride = p.step
	case p.region == inRegisters:
		stride = p.t.Components()
	case outer.Class == tree.Array && p.layout.Class == tree.Struct: // of blocks, each a region
		stride = 1
		for t := p.t; t.Class == tree.Array; t = t.Elem {
			stride *= t.Len
		}
	case outer.Class == tree.Matrix:
		stride, p.step = p.layout.Offset(1, 0), p.layout.Offset(0, 1)
	default:
		stride, p.layout, p.step = p.layout.Stride, p.layout.Element, p.t.Kind.Size()
	}
	return p, stride
}

func (c *compiler) index(e *tree.Index) place {
	outer := c.place(e.X)
	ofBlocks := outer.region != inRegisters && outer.t.Class == tree.Array && outer.layout.Class == tree.Struct
	if k, ok := e.I.(*tree.Const); ok && k.Bits[0] < uint64(outer.t.Items()) {
		i := int(k.Bits[0])
		if outer.t.Class == tree.Vector {
			return outer.swizzle([]int{i})
		}
		p, stride := outer.item()
		if ofBlocks {
			p.region += i * stride
		} else {
			p.offset += i * stride
		}
		return p
	}
	if outer.loose != nil {
		outer = c.gather(outer)
	}
	i := c.scalar(e.I)
	limit := c.limit(outer)
	c.checkIndex(e, outer, i, limit)
	if lanes := outer.lanes; lanes != nil {
		picked := c.temporary()
		c.compute(picked, func(i, _, _ uint64) uint64 {
			if i >= uint64(len(lanes)) {
				return math.MaxUint32
			}
			return uint64(lanes[i])
		}, i)
		i, limit = picked, c.constant(4)
	}
	p, items := outer.item()
	stride := uint64(items)
	if ofBlocks {
		p.spread, stride = true, stride<<regionShift
	}
	base, address := c.addressOf(outer), c.temporary()
	c.emit(func(w *wave) { advance(w.row(address), w.row(base), w.row(i), w.row(limit), stride, w.active) })
	p.indexed, p.address = true, address
	return p
}

func (c *compiler) addressOf(p place) reg {
	if p.indexed {
		return p.address
	}
	return c.constant(0)
}

// gather copies a loose value to registers in a row.
func (c *compiler) gather(p place) place {
	row := c.registerPlace(p.t)
	row.name, row.at = p.name, p.at
	c.store(row, c.fetch(p))
	return row
}

// limit returns the register with the number of items that may be indexed.
func (c *compiler) limit(p place) reg {
	switch {
	case p.t.Items() > 0:
		return c.constant(uint64(p.t.Items()))
	case c.mode == Unchecked && !p.spread && p.t.Elem.Class == tree.Scalar: // each access tests the end of the buffer anyway
		return c.constant(1 << 32)
	}
	return c.length(p)
}

// length returns the register with the length of an array that ends a buffer.
func (c *compiler) length(p place) reg {
	result, address, stride := c.temporary(), c.addressOf(p), p.layout.Stride
	c.emit(func(w *wave) {
		d := w.row(result)
		if !p.spread {
			broadcast(d, uint64(max(len(w.memory[p.region])-p.offset, 0)/stride), w.active)
			return
		}
		for _, l := range w.active {
			d[l] = uint64(len(w.bytes(p.region, w.row(address)[l]+uint64(p.offset))) / stride)
		}
	})
	return result
}

//go:norace
func advance(address, base, index, limit *row, stride uint64, lanes []lane) {
	for _, l := range lanes {
		l &= laneMask
		next := base[l] + index[l]*stride
		if index[l] >= limit[l] {
			next = nowhere
		}
		address[l] = next
	}
}

//go:norace
func broadcast(d *row, bits uint64, lanes []lane) {
	for _, l := range lanes {
		d[l&laneMask] = bits
	}
}
