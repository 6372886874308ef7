package lir

import (
	"cmp"
	"slices"
)

// A span is positions from first to last. Instruction i reads at 2i and writes at 2i+1.
type span struct{ first, last int32 }

// life is where a register holds a value that may still be read.
type life struct {
	spans  []span // ascending and apart
	weight float64
	depth  uint8 // the deepest of its uses
	yields bool  // it lasts across a Yield
	field  *Instr
}

// block is instructions that run in a row.
type block struct {
	span
	from    []int32 // the blocks that lead here
	in, out Reg     // the last register that was found live at its start, and at its end,
	through Reg     // and all the way between
}

// blocks splits the code, and gives the block of each instruction.
func (p *Program) blocks() (list []block, of []int32) {
	of = make([]int32, len(p.Code))
	marked := make([]int32, p.Labels)
	ended := true
	for i := range p.Code {
		in := &p.Code[i]
		if ended || in.Op == Mark {
			list = append(list, block{span: span{first: int32(2 * i)}})
		}
		of[i] = int32(len(list) - 1)
		if list[of[i]].last = int32(2*i + 1); in.Op == Mark {
			marked[in.Target] = of[i]
		}
		ended = in.Op == Jump || in.Op == Branch || in.Op == Again || in.Op == Return
	}
	for b := range list {
		end := &p.Code[list[b].last/2]
		if end.Op == Jump || end.Op == Branch || end.Op == Again {
			to := &list[marked[end.Target]]
			to.from = append(to.from, int32(b))
		}
		if end.Op != Jump && end.Op != Again && end.Op != Return && b+1 < len(list) {
			list[b+1].from = append(list[b+1].from, int32(b))
		}
	}
	return list, of
}

// lives follows each read of a register back to the writes that may reach it.
func (p *Program) lives() []life {
	lives := make([]life, len(p.vectors))
	reads, writes := make([][]int32, len(lives)), make([][]int32, len(lives))
	var yields []int32
	for i := range p.Code {
		in := &p.Code[i]
		for _, r := range in.operands() {
			if r > Frame {
				reads[r] = append(reads[r], int32(2*i))
				lives[r].count(in)
			}
		}
		if in.Dst != None {
			writes[in.Dst] = append(writes[in.Dst], int32(2*i+1))
			lives[in.Dst].count(in)
		}
		switch in.Op {
		case Field:
			lives[in.Dst].field = in
		case Yield:
			yields = append(yields, int32(2*i))
		}
	}
	blocks, of := p.blocks()
	var spans []span
	for r := Frame + 1; int(r) < len(lives); r++ {
		spans = spans[:0]
		low, high := int32(len(blocks)), int32(0) // the blocks that it lives through lie between these
		for _, at := range writes[r] {
			spans = append(spans, span{at, at})
		}
		for work := reads[r]; len(work) > 0; {
			at := work[len(work)-1]
			work = work[:len(work)-1]
			b := &blocks[of[at/2]]
			if n, _ := slices.BinarySearch(writes[r], at+1); n > 0 && writes[r][n-1] >= b.first {
				spans = append(spans, span{writes[r][n-1], at})
				continue
			}
			if at == b.last {
				b.through, low, high = r, min(low, of[at/2]), max(high, of[at/2])
			} else {
				spans = append(spans, span{b.first, at})
			}
			if b.in == r {
				continue
			}
			b.in = r
			for _, from := range b.from {
				if before := &blocks[from]; before.out != r {
					before.out, work = r, append(work, before.last)
				}
			}
		}
		for b := low; b <= high; b++ { // these may be thousands, so they are joined before they are sorted
			switch {
			case blocks[b].through != r:
			case b > low && blocks[b-1].through == r:
				spans[len(spans)-1].last = blocks[b].last
			default:
				spans = append(spans, blocks[b].span)
			}
		}
		l := &lives[r]
		l.spans = slices.Clone(merged(spans))
		l.yields = slices.ContainsFunc(l.spans, func(s span) bool {
			n, _ := slices.BinarySearch(yields, s.first)
			return n < len(yields) && yields[n] < s.last
		})
	}
	return lives
}

// count notes a use. A loop is taken to run eight times.
func (l *life) count(in *Instr) {
	if in.Cold {
		l.weight += 1.0 / 64
		return
	}
	l.weight += float64(uint64(1) << (3 * min(in.Depth, 16)))
	l.depth = max(l.depth, in.Depth)
}

// merged sorts spans, and joins those that touch.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	out := spans[:0]
	for _, s := range spans {
		if n := len(out) - 1; n >= 0 && s.first <= out[n].last+1 {
			out[n].last = max(out[n].last, s.last)
		} else {
			out = append(out, s)
		}
	}
	return out
}

func overlap(a, b []span) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].last < b[0].first:
			a = a[1:]
		case b[0].last < a[0].first:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}
