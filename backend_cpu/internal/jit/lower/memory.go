package lower

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxMoved is the most words in one access.
const maxMoved = 16

// piece is a scalar in memory, or one of its two words.
type piece struct {
	scalar       int // its number in the value
	high         bool
	unit, offset int // in bytes
}

// access returns one with the indices of p, for pieces of a unit.
func (l *lowerer) access(p place, unit int) *flow.Access {
	a := &flow.Access{Region: p.region, Unit: unit}
	for _, t := range p.terms {
		scale := t.stride / unit
		if p.kind == inOwn {
			scale = t.stride * p.words * l.Width
		}
		a.Index, a.Checks = l.Op(lir.Add, a.Index, l.With(lir.Mul, t.Index, uint32(scale))), append(a.Checks, t.Check)
	}
	if p.kind == inOwn {
		a.Region, a.Index = flow.Own, l.Op(lir.Add, a.Index, l.Lane())
	}
	return a
}

// eachAccess splits scalars into pieces, and calls f with an access for each run of them.
func (l *lowerer) eachAccess(p place, scalars []scalar, f func(*flow.Access, []piece)) {
	var pieces []piece
	for i, s := range scalars {
		low, between := piece{i, false, min(s.kind.Size(), 4), s.offset}, 4
		if p.kind == inOwn {
			between = 4 * l.Width
			low.unit, low.offset = 4, (p.origin+s.offset*p.words)*between
		}
		if pieces = append(pieces, low); s.kind.Size() == 8 {
			pieces = append(pieces, piece{i, true, 4, low.offset + between})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.offset - b.offset })
	for len(pieces) > 0 {
		a, n := l.access(p, pieces[0].unit), 0
		for ; n < min(len(pieces), maxMoved) && pieces[n].unit == a.Unit; n++ {
			a.Offsets = append(a.Offsets, pieces[n].offset)
		}
		f(a, pieces[:n])
		pieces = pieces[n:]
	}
}

func (l *lowerer) load(p place, scalars []scalar) []eval.Value {
	words := make([][2]flow.Value, len(scalars))
	l.eachAccess(p, scalars, func(a *flow.Access, pieces []piece) {
		var floats []bool
		for _, c := range pieces {
			floats = append(floats, steps.InVectors(scalars[c.scalar].kind))
		}
		if fixed := len(p.terms) == 0; fixed && (p.uniform || p.region == flow.Tables) {
			for _, c := range pieces {
				a.Loaded = append(a.Loaded, l.fixedWord(p.region, c))
			}
		} else {
			l.Access(a, floats...)
		}
		for i, c := range pieces {
			words[c.scalar][lir.Mask(c.high)&1] = a.Loaded[i]
		}
	})
	values := make([]eval.Value, len(scalars))
	for i, s := range scalars {
		if s.kind == tree.Bool {
			words[i][0] = l.Flag(l.Not(l.Op(lir.Equal, words[i][0], flow.Zero)))
		}
		values[i] = steps.Pair(words[i][0], words[i][1])
	}
	return values
}

// fixedWord returns a piece of a table or of a uniform block, which the code need not load.
func (l *lowerer) fixedWord(r flow.Region, c piece) flow.Value {
	if r == flow.Tables {
		return l.Const(uint32(eval.Load(l.Tables[c.offset:], c.unit)))
	}
	return l.Input(flow.Input{What: flow.Word, Binding: int(r), Offset: c.offset, Size: c.unit}, 1, math.MaxUint32>>(32-8*c.unit))
}

func (l *lowerer) save(p place, scalars []scalar, values []eval.Value) {
	l.eachAccess(p, scalars, func(a *flow.Access, pieces []piece) {
		for _, c := range pieces {
			word := steps.Low(values[c.scalar])
			if c.high {
				word = steps.High(values[c.scalar])
			}
			a.Stored = append(a.Stored, word)
		}
		l.Access(a)
	})
}

// zero clears a variable in flow.Own, in a loop if it is large.
func (l *lowerer) zero(p place) {
	words, unit := p.t.Components()*p.words, tree.ScalarOf(tree.Uint)
	some := func(first, n int, terms ...term) {
		l.store(place{t: tree.ArrayOf(unit, n), kind: inOwn, step: 1, origin: p.origin + first, words: 1, terms: terms}, make([]eval.Value, n))
	}
	rounds := words / maxMoved
	if some(rounds*maxMoved, words%maxMoved); rounds == 0 {
		return
	}
	l.Block(func(end *flow.Block) {
		counter := 2 * l.newCells(unit).offset
		l.Loop([]int{counter}, func(int) bool { return false }, func() {
			some(0, maxMoved, term{flow.Check{Index: l.Cells[counter], Limit: l.Const(uint32(rounds))}, maxMoved})
			l.Cells[counter] = l.With(lir.Add, l.Cells[counter], 1)
			l.If(l.With(lir.Equal, l.Cells[counter], uint32(rounds)), func() { l.Exit(end) })
		})
	})
}
