package vm

import (
	"encoding/binary"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/race"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// cell is one scalar of a place.
type cell struct {
	kind   tree.Kind
	offset int
}

// cells lists the scalars of p in the order of its value.
func (c *compiler) cells(p place) []cell {
	n := p.t.Components()
	c.spend(n)
	cells := make([]cell, 0, n)
	if p.region != inRegisters && p.t.Class != tree.Scalar && p.t.Class != tree.Vector {
		p.layout.Scalars(p.offset, func(kind tree.Kind, offset int) { cells = append(cells, cell{kind, offset}) })
		return cells
	}
	for i := range n {
		if p.lanes != nil {
			i = p.lanes[i]
		}
		cells = append(cells, cell{p.t.Kind, p.offset + i*p.step})
	}
	return cells
}

// load reads a place, and checks that something wrote it.
func (c *compiler) load(p place) []reg {
	c.checkWritten(p, !p.t.IsNumeric())
	return c.fetch(p)
}

// fetch reads a place.
func (c *compiler) fetch(p place) []reg {
	cells := c.cells(p)
	c.checkAccess(p, cells, race.Read)
	value := make([]reg, len(cells))
	for i, s := range cells {
		switch {
		case p.loose != nil:
			value[i] = p.loose[s.offset]
		case p.region == inRegisters && !p.indexed:
			value[i] = reg(s.offset)
		case p.space == tree.Counters:
			value[i] = c.counterHandle(p, s.offset)
		default:
			t := c.transfer(p, s, c.temporary())
			c.emit(t.load)
			if value[i] = t.value; s.kind == tree.Bool && p.region != inRegisters {
				value[i] = c.apply("!=", tree.Uint, t.value, c.constant(0))
			}
		}
	}
	c.probes.fetched(p, value)
	return value
}

// marks returns which scalars of p were written, or nil if all were.
func (c *compiler) marks(p place) []reg {
	if p.marked == 0 {
		return nil
	}
	return c.fetch(p.ofMarks())
}

func (p place) ofMarks() place {
	p.offset, p.marked = p.offset+p.marked, 0
	return p
}

// store writes a place, and returns registers that hold the stored value.
func (c *compiler) store(p place, value []reg) []reg { return c.storeMarked(p, value, nil) }

// storeMarked is store for a value of which some scalars may not have been written.
func (c *compiler) storeMarked(p place, value, marks []reg) []reg {
	cells := c.cells(p)
	if p.region == inRegisters && !p.indexed {
		value = c.storeRegisters(cells, value)
	} else {
		if p.region == inRegisters && len(value) > 1 {
			value = c.snapshot(value) // it may be part of the same array
		}
		c.checkAccess(p, cells, race.Write)
		for i, s := range cells {
			c.emit(c.transfer(p, s, value[i]).store)
		}
	}
	if p.marked != 0 {
		if marks == nil {
			marks = slices.Repeat([]reg{c.constant(1)}, len(cells))
		}
		c.store(p.ofMarks(), marks)
	}
	return value
}

func (c *compiler) storeRegisters(cells []cell, value []reg) []reg {
	to := make([]reg, len(cells))
	for i, s := range cells {
		to[i] = reg(s.offset)
	}
	if len(to) == 0 {
		return nil
	}
	if op := c.last; len(to) == 1 && op != nil && op.result == value[0] {
		op.result, c.last = to[0], nil
		return to
	}
	low, high := slices.Min(to), slices.Max(to)
	if slices.ContainsFunc(value[1:], func(r reg) bool { return low <= r && r <= high }) {
		value = c.snapshot(value)
	}
	c.move(to, value)
	return to
}

// reset zeroes a variable, which then counts as unwritten.
func (c *compiler) reset(p place) {
	n := reg(p.t.Components() + p.marked)
	c.emit(func(w *wave) {
		for r := range n {
			broadcast(w.row(reg(p.offset)+r), 0, w.active)
		}
	})
}

// transfer moves one scalar between a register and an address.
type transfer struct {
	value, address reg
	region         int
	offset         uint64
	size           int
	spread         bool
}

func (c *compiler) transfer(p place, s cell, value reg) *transfer {
	return &transfer{value, c.addressOf(p), p.region, uint64(s.offset), s.kind.Size(), p.spread}
}

// bytes returns the memory from an address to the end of its region.
//
//go:norace
func (w *wave) bytes(region int, address uint64) []byte {
	if address >= nowhere {
		return nil
	}
	memory := w.memory[region+int(address>>regionShift)]
	return memory[min(address&offsetMask, uint64(len(memory))):]
}

// at returns the bytes of the scalar at a lane's address, or nil if there are none.
//
//go:norace
func (t *transfer) at(w *wave, address uint64) []byte {
	if !t.spread && address > offsetMask {
		return nil
	}
	if b := w.bytes(t.region, address+t.offset); len(b) >= t.size {
		return b
	}
	return nil
}

//go:norace
func (t *transfer) load(w *wave) {
	value, address := w.row(t.value), w.row(t.address)
	switch {
	case t.region == inRegisters:
		for _, l := range w.active {
			if value[l] = 0; address[l] < nowhere {
				value[l] = w.file[int(address[l]+t.offset)*w.stride+int(l)]
			}
		}
	case t.size == 4 && !t.spread:
		loadWords(value, address, w.bytes(t.region, t.offset), w.active)
	default:
		for _, l := range w.active {
			value[l] = peek(t.at(w, address[l]), t.size)
		}
	}
}

//go:norace
func (t *transfer) store(w *wave) {
	value, address := w.row(t.value), w.row(t.address)
	switch {
	case t.region == inRegisters:
		for _, l := range w.active {
			if address[l] < nowhere {
				w.file[int(address[l]+t.offset)*w.stride+int(l)] = value[l]
			}
		}
	case t.size == 4 && !t.spread:
		storeWords(value, address, w.bytes(t.region, t.offset), w.active)
	default:
		for _, l := range w.active {
			poke(t.at(w, address[l]), t.size, value[l])
		}
	}
}

//go:norace
func loadWords(value, address *row, memory []byte, lanes []lane) {
	end := uint64(max(len(memory)-3, 0))
	for _, l := range lanes {
		var word uint32
		if a := address[l&laneMask]; a < end {
			word = binary.LittleEndian.Uint32(memory[a : a+4])
		}
		value[l&laneMask] = uint64(word)
	}
}

//go:norace
func storeWords(value, address *row, memory []byte, lanes []lane) {
	end := uint64(max(len(memory)-3, 0))
	for _, l := range lanes {
		if a := address[l&laneMask]; a < end {
			binary.LittleEndian.PutUint32(memory[a:a+4], uint32(value[l&laneMask]))
		}
	}
}

// peek reads a scalar of so many bytes; from nil it reads zero.
//
//go:norace
func peek(b []byte, size int) uint64 {
	switch {
	case b == nil:
		return 0
	case size == 1:
		return uint64(b[0])
	case size == 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case size == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// poke is the counterpart of peek.
//
//go:norace
func poke(b []byte, size int, bits uint64) {
	switch {
	case b == nil:
	case size == 1:
		b[0] = byte(bits)
	case size == 2:
		binary.LittleEndian.PutUint16(b, uint16(bits))
	case size == 4:
		binary.LittleEndian.PutUint32(b, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(b, bits)
	}
}
