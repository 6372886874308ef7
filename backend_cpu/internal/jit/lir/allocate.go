package lir

import (
	"cmp"
	"slices"
)

// Home is where a virtual register is kept, all its life: in one of the processor's, or in memory.
type Home struct {
	// Base is State or Frame for a home in memory, and else None.
	Base Reg
	// At is the offset from Base, or else the number of a register among those of its class.
	At int32
}

// Allocate gives each register its Home, on a processor with so many free registers of each class,
// and readies the code to be written out in order. Dst may share its home with an operand.
//
// The registers that are used most densely choose first. None is ever moved, so a target keeps a
// few spare registers for operands in memory. What lasts across a Yield is kept in the frame.
func (p *Program) Allocate(scalars, vectors int) []Home {
	lives := p.lives()
	owner := p.coalesce(lives)
	var order []Reg
	for r := range lives {
		if l := &lives[r]; len(l.spans) > 0 {
			var length int32
			for _, s := range l.spans {
				length += s.last - s.first + 1
			}
			l.weight /= float64(length)
			order = append(order, Reg(r))
		}
	}
	slices.SortStableFunc(order, func(a, b Reg) int { return cmp.Compare(lives[b].weight, lives[a].weight) })

	homes := make([]Home, len(lives))
	taken := make([]positions, scalars+vectors)
	for i := range taken {
		taken[i] = make(positions, len(p.Code)/32+1)
	}
	var spilled []Reg
	for _, r := range order {
		l, class := &lives[r], taken[:scalars]
		if p.vectors[r] {
			class = taken[scalars:]
		}
		n := -1
		if !l.yields {
			n = slices.IndexFunc(class, func(used positions) bool { return used.take(l.spans) })
		}
		switch {
		case n >= 0:
			homes[r].At = int32(n)
		case l.field != nil:
			homes[r] = Home{l.field.A, l.field.Imm}
		default:
			spilled = append(spilled, r)
		}
	}
	p.spill(spilled, lives, homes)
	for r := range homes {
		homes[r] = homes[owner(Reg(r))]
	}
	p.Code = slices.DeleteFunc(p.Code, func(in Instr) bool {
		return in.Op == Field && homes[in.Dst].Base != None || in.Op == Move && in.A > Frame && homes[in.Dst] == homes[in.A]
	})
	p.layOut()
	return homes
}

// coalesce joins the lives of the two ends of a Move where they can share a home, and neither would
// drag the other into memory. It returns the register that each one's life has gone to.
func (p *Program) coalesce(lives []life) (owner func(Reg) Reg) {
	joined := make([]Reg, len(lives))
	owner = func(r Reg) Reg {
		for joined[r] != None {
			r = joined[r]
		}
		return r
	}
	for i := range p.Code {
		in := &p.Code[i]
		if in.Op != Move || in.A <= Frame {
			continue
		}
		to, from := owner(in.A), owner(in.Dst)
		a, b := &lives[to], &lives[from]
		if to == from || a.field != nil || b.field != nil || a.depth != b.depth || a.yields != b.yields || overlap(a.spans, b.spans) {
			continue
		}
		a.spans, a.weight = merged(append(a.spans, b.spans...)), a.weight+b.weight
		b.spans, joined[from] = nil, to
	}
	return owner
}

// spill gives registers slots in the frame. A slot serves again once a life has ended.
func (p *Program) spill(starting []Reg, lives []life, homes []Home) {
	first := func(r Reg) int32 { return lives[r].spans[0].first }
	last := func(r Reg) int32 { return lives[r].spans[len(lives[r].spans)-1].last }
	ending := slices.Clone(starting)
	slices.SortFunc(starting, func(a, b Reg) int { return cmp.Compare(first(a), first(b)) })
	slices.SortFunc(ending, func(a, b Reg) int { return cmp.Compare(last(a), last(b)) })
	bytes := func(r Reg) int {
		if p.vectors[r] {
			return 4 * p.Lanes
		}
		return 8
	}
	free := map[int][]int32{} // by size
	for _, r := range starting {
		for ; last(ending[0]) < first(r); ending = ending[1:] {
			size := bytes(ending[0])
			free[size] = append(free[size], homes[ending[0]].At)
		}
		if slots := free[bytes(r)]; len(slots) > 0 {
			homes[r], free[bytes(r)] = Home{Frame, slots[len(slots)-1]}, slots[:len(slots)-1]
		} else {
			homes[r] = Home{Frame, p.InFrame(bytes(r))}
		}
	}
}

// positions is a set of them.
type positions []uint64

// take adds the spans if none of their positions is in the set, and reports whether it did.
func (set positions) take(spans []span) bool {
	for _, add := range []bool{false, true} {
		for _, s := range spans {
			for word := s.first / 64; word <= s.last/64; word++ {
				bits := ^uint64(0) << max(s.first-64*word, 0) & (^uint64(0) >> max(64*word+63-s.last, 0))
				if add {
					set[word] |= bits
				} else if set[word]&bits != 0 {
					return false
				}
			}
		}
	}
	return true
}
