package shrink

import (
	"encoding/binary"
	"slices"
)

const (
	// window is how many of the last bytes a function is compared with. gzip sees
	// 32 KiB, of which the function itself takes some.
	window = 30 << 10
	// commonest is the most functions that may have a phrase which still counts.
	// One that more have is near in any order.
	commonest = 150
	// sampled is the share of phrases that are looked at: one in so many.
	sampled = 3
	// shortFunction is added to each length, so that a few phrases do not make a tiny function the best.
	shortFunction = 300
)

// reorder puts functions that are alike near each other, where gzip finds what they
// repeat. Go's runtime knows a function by its place in the table, which stays. It
// changes nothing unless it can read each section that holds the index of a function.
func reorder(byID map[byte]*section) {
	imports, functions, code := byID[importSection], byID[functionSection], byID[codeSection]
	elements, exports := byID[elementSection], byID[exportSection]
	if imports == nil || functions == nil || code == nil || elements == nil || exports == nil || !onlyFunctions(imports) {
		return
	}
	var types []int64
	var bodies [][]byte
	t, c := reader{data: functions.data}, reader{data: code.data}
	t.unsigned()
	for n := c.unsigned(); n > 0 && !c.failed; n-- {
		types, bodies = append(types, t.unsigned()), append(bodies, c.sized())
	}
	ok, order, first := t.finished() && c.finished(), byLikeness(bodies), imports.count()
	moved := make(map[int64]int64, len(order))
	for to, from := range order {
		moved[first+int64(from)] = first + int64(to)
	}
	relink := func(data []byte, read func(*relinker)) []byte {
		r := relinker{reader: reader{data: data}, moved: moved, rest: data}
		read(&r)
		ok = ok && r.finished()
		return append(r.out, r.rest...)
	}
	count := appendUnsigned(nil, len(order))
	changed := map[*section][]byte{
		functions: count, code: slices.Clone(count),
		elements: relink(elements.data, (*relinker).elements), exports: relink(exports.data, (*relinker).exports),
	}
	if start := byID[startSection]; start != nil {
		changed[start] = relink(start.data, (*relinker).index)
	}
	for _, i := range order {
		changed[functions] = appendUnsigned(changed[functions], types[i])
		changed[code] = appendSized(changed[code], relink(bodies[i], (*relinker).body))
	}
	if ok {
		for s, data := range changed {
			s.data = data
		}
	}
}

// A relinker copies what it reads, with new indexes for the functions that have moved.
type relinker struct {
	reader
	moved     map[int64]int64
	out, rest []byte // what is copied, and what is not yet
}

func (r *relinker) index() {
	before := r.rest[:len(r.rest)-len(r.data)]
	if to, ok := r.moved[r.unsigned()]; ok {
		r.out, r.rest = appendUnsigned(append(r.out, before...), to), r.data
	}
}

func (r *relinker) elements() {
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		r.require(r.byte() == 0 && r.instruction().op == opConst32 && r.byte() == opEnd)
		for n := r.unsigned(); n > 0 && !r.failed; n-- {
			r.index()
		}
	}
}

func (r *relinker) exports() {
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		if _, kind := r.sized(), r.byte(); kind == 0 {
			r.index()
		} else {
			r.unsigned()
		}
	}
}

func (r *relinker) body() {
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		_, _ = r.unsigned(), r.byte()
	}
	for len(r.data) > 0 && !r.failed {
		if r.data[0] == opCall {
			r.byte()
			r.index()
		} else if in := r.instruction(); in.op == opBrTable {
			for n := in.x; n >= 0 && !r.failed; n-- {
				r.unsigned()
			}
		}
	}
}

// A phrase is a few bytes of code.
type phrase struct {
	owners []int // the functions that have it
	near   int   // how many of those are in the window
}

// byLikeness returns an order of the bodies. Each is the one that, for its length,
// has the most rare phrases in common with those just before it.
func byLikeness(bodies [][]byte) (order []int) {
	phrases, scores := rarePhrases(bodies), make([]int, len(bodies))
	// move takes a function into the window, by 1, or out of it, by -1.
	size, oldest := 0, 0
	move := func(function, by int) {
		size += by * len(bodies[function])
		for _, p := range phrases[function] {
			was := p.near
			if p.near += by; was == 0 || p.near == 0 {
				for _, i := range p.owners {
					scores[i] += by * (1 << 24 / len(p.owners) / (len(bodies[i]) + shortFunction))
				}
			}
		}
	}
	for i := range bodies {
		order = append(order, i)
	}
	for next := range order {
		best := next
		for i := next; i < len(order); i++ {
			if scores[order[i]] > scores[order[best]] {
				best = i
			}
		}
		order[next], order[best] = order[best], order[next]
		for move(order[next], 1); size > window && oldest < next; oldest++ {
			move(order[oldest], -1)
		}
	}
	return order
}

// rarePhrases returns, for each body, a sample of the phrases that it shares with a few others.
func rarePhrases(bodies [][]byte) [][]*phrase {
	const length, mixer = 10, 0x9e3779b97f4a7c15
	all, own := map[uint64]*phrase{}, make([][]*phrase, len(bodies))
	for i, body := range bodies {
		for ; len(body) >= length; body = body[1:] {
			hash := (binary.LittleEndian.Uint64(body)*mixer + uint64(binary.LittleEndian.Uint16(body[8:]))) * mixer
			if hash>>32%sampled != 0 {
				continue
			}
			p := all[hash]
			if p == nil {
				p = &phrase{}
				all[hash] = p
			}
			if n := len(p.owners); n == 0 || n <= commonest && p.owners[n-1] != i {
				p.owners, own[i] = append(p.owners, i), append(own[i], p)
			}
		}
	}
	for i := range own {
		own[i] = slices.DeleteFunc(own[i], func(p *phrase) bool { return len(p.owners) == 1 || len(p.owners) > commonest })
	}
	return own
}
