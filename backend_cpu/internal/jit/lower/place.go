package lower

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

const (
	maxInCells = 256     // the most scalars of a variable that is not in memory
	maxChoices = 4       // the most items of such an array that an index chooses among
	maxOffset  = 1 << 29 // in bytes, of a member
	maxOwn     = 1 << 24 // the bytes that the variables of the lanes of one thread take
)

type placeKind uint8

// Offsets count bytes inMemory, and scalars elsewhere.
const (
	loose    placeKind = iota // a value that is no variable
	inCells                   // each scalar has two, for its low and its high word
	inOwn                     // in flow.Own
	inMemory                  // any other region
)

// place is where a value is: a variable, or a part of one.
type place struct {
	t      *tree.Type
	kind   placeKind
	offset int
	terms  []term // the indices that are not constant
	step   int    // between the components of a vector
	lanes  []int  // the components that a swizzle picks

	values []eval.Value // of a loose place
	root   *tree.Var    // whose cells these are, if they are a variable's
	origin int          // the word at which a variable starts in flow.Own,
	words  int          // and how many each of its scalars has there

	region  flow.Region
	layout  *layout.Type
	uniform bool // nothing changes it during a launch
}

// term is an index, and the distance between the items that it chooses among.
type term struct {
	flow.Check
	stride int
}

// scalar is one scalar of a place.
type scalar struct {
	kind   tree.Kind
	offset int
}

func kindsOf(list []tree.Kind, t *tree.Type) []tree.Kind {
	switch t.Class {
	case tree.Array:
		return append(list, slices.Repeat(kindsOf(nil, t.Elem), t.Len)...)
	case tree.Struct:
		for _, f := range t.Fields {
			list = kindsOf(list, f.Type)
		}
		return list
	}
	kind := t.Kind
	if t.IsOpaque() {
		kind = tree.Uint
	}
	return append(list, slices.Repeat([]tree.Kind{kind}, t.Components())...)
}

// scalars lists those of p in the order of its value.
func (l *lowerer) scalars(p place) (list []scalar) {
	l.spend(p.t.Components())
	if p.kind == inMemory && p.t.Class != tree.Scalar && p.t.Class != tree.Vector && !p.t.IsOpaque() {
		p.layout.Scalars(p.offset, func(kind tree.Kind, offset int) { list = append(list, scalar{kind, offset}) })
		return list
	}
	for i, kind := range kindsOf(nil, p.t) {
		if p.lanes != nil {
			i = p.lanes[i]
		}
		list = append(list, scalar{kind, p.offset + i*p.step})
	}
	return list
}

func (l *lowerer) newCells(t *tree.Type) place {
	l.spend(t.Components())
	p := place{t: t, kind: inCells, offset: len(l.Cells) / 2, step: 1}
	l.Cells = append(l.Cells, make([]flow.Value, 2*t.Components())...)
	l.holders = append(l.holders[:p.offset], make([]*tree.Var, t.Components()+1)...)
	return p
}

func hasWide(t *tree.Type) bool {
	t = t.Base()
	return t.IsNumeric() && t.Kind.Size() == 8 || slices.ContainsFunc(t.Fields, func(f tree.Field) bool { return hasWide(f.Type) })
}

func (l *lowerer) newOwn(t *tree.Type) place {
	p := place{t: t, kind: inOwn, step: 1, origin: l.OwnBytes / 4 / l.Width, words: 1}
	if hasWide(t) {
		p.words = 2
	}
	bytes := 4 * l.Width * p.words
	if t.Components() > (maxOwn/max(l.Chunks, 1)-l.OwnBytes)/bytes {
		decline("its variables are too large")
	}
	l.OwnBytes += t.Components() * bytes
	return p
}

func (l *lowerer) declare(v *tree.Var, init tree.Expr) {
	var value []eval.Value
	if init != nil {
		value = l.value(init)
	}
	l.initialize(v, value)
}

// initialize brings a variable into scope with a value, or for nil with zeros.
func (l *lowerer) initialize(v *tree.Var, value []eval.Value) {
	p, ok := l.owned[v]
	switch {
	case ok:
	case l.inMemory[v] || v.Type.Components() > maxInCells:
		p = l.newOwn(v.Type)
		l.owned[v] = p
	default:
		p = l.newCells(v.Type)
		p.root, l.holders[p.offset] = v, v
	}
	if l.places[v] = p; value != nil {
		l.store(p, value)
	} else if p.kind == inOwn {
		l.zero(p)
	}
}

// isDeclared reports whether the cells of a variable are still its own.
func (l *lowerer) isDeclared(p place) bool {
	return 2*p.offset < len(l.Cells) && l.holders[p.offset] == p.root
}

func regionPlace(r flow.Region, offset int, t *layout.Type) place {
	if t.Size > maxOffset-offset {
		decline("it has a variable of %d bytes", t.Size)
	}
	return place{t: t.Type, kind: inMemory, region: r, offset: offset, layout: t, step: t.Kind.Size()}
}

// variable returns the place of a variable. It makes that of a global which lives in no cells.
func (l *lowerer) variable(v *tree.Var) place {
	p, ok := l.places[v]
	switch {
	case ok:
		return p
	case v.Space == tree.Input:
		return place{t: v.Type, step: 1, values: l.input(v)}
	case v.Space == tree.Handle:
		return l.place(vm.Handles(l.Resources, v))
	case v.Space == tree.Shared:
		p = regionPlace(flow.Shared, layout.RoundUp(l.Builder.SharedBytes, lir.Align), layout.Of(v.Type, tree.Std430, false))
		l.Builder.SharedBytes = p.offset + p.layout.Size
	case v.Space.IsBlock():
		first := vm.FirstResource(l.Resources, v)
		p = regionPlace(flow.Region(first), 0, l.Resources[first].Layout)
		p.t, p.uniform = v.Type, l.Resources[first].Kind.IsUniform()
	default:
		decline("it uses %s before its declaration", v.Name)
	}
	l.places[v] = p
	return p
}

// table puts a constant in memory, where each lane can index it by itself.
func (l *lowerer) table(k *tree.Const) place {
	if p, ok := l.tables[&k.Bits[0]]; ok && p.t == k.T {
		return p
	}
	p := regionPlace(flow.Tables, layout.RoundUp(len(l.Tables), 8), layout.Of(k.T, tree.Std430, false))
	l.Tables = append(l.Tables, make([]byte, p.offset+p.layout.Size-len(l.Tables))...)
	bits := k.Bits
	p.layout.Scalars(p.offset, func(kind tree.Kind, offset int) {
		eval.Store(l.Tables[offset:], kind.Size(), bits[0])
		bits = bits[1:]
	})
	l.tables[&k.Bits[0]] = p
	return p
}

// place evaluates the indices in e and returns where its value is.
func (l *lowerer) place(e tree.Expr) place {
	switch e := e.(type) {
	case *tree.Ref:
		return l.variable(e.Var)
	case *tree.Member:
		return l.place(e.X).member(e.Field)
	case *tree.Swizzle:
		return l.place(e.X).swizzle(e.Lanes...)
	case *tree.Index:
		outer := l.place(e.X)
		return l.index(outer, l.word(e.I))
	case *tree.Const:
		if len(e.Bits) > maxChoices {
			return l.table(e)
		}
	}
	return place{t: e.Type(), step: 1, values: l.value(e)}
}

func (p place) member(i int) place {
	fields := p.t.Fields
	if p.t = fields[i].Type; p.kind == inMemory {
		m := p.layout.Members[i]
		p.offset, p.layout, p.step = p.offset+m.Offset, m.Type, p.t.Kind.Size()
		return p
	}
	for _, f := range fields[:i] {
		p.offset += f.Type.Components()
	}
	return p
}

func (p place) swizzle(lanes ...int) place {
	lanes = slices.Clone(lanes)
	if p.lanes != nil {
		for i, lane := range lanes {
			lanes[i] = p.lanes[lane]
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
	case p.kind != inMemory:
		stride = p.t.Components()
	case outer.Class == tree.Matrix:
		stride, p.step = p.layout.Offset(1, 0), p.layout.Offset(0, 1)
	default:
		stride, p.layout, p.step = p.layout.Stride, p.layout.Element, p.t.Kind.Size()
	}
	return p, stride
}

func (l *lowerer) index(outer place, i flow.Value) place {
	items := outer.t.Items()
	k, constant := l.IsConst(i)
	constant = constant && int64(k) < int64(items)
	switch {
	case outer.kind == inMemory && outer.t.Class == tree.Array && outer.layout.Class == tree.Struct: // of blocks, each a region
		if !constant {
			decline("it chooses a block at run time")
		}
		stride := 1
		for t := outer.t.Elem; t.Class == tree.Array; t = t.Elem {
			stride *= t.Len
		}
		outer.t, outer.region = outer.t.Elem, outer.region+flow.Region(int(k)*stride)
		return outer
	case constant && outer.t.Class == tree.Vector:
		return outer.swizzle(int(k))
	case constant:
		p, stride := outer.item()
		p.offset += int(k) * stride
		return p
	case outer.lanes != nil:
		picked := l.Const(math.MaxUint32)
		for n, lane := range outer.lanes {
			picked = l.Op(lir.Select, l.With(lir.Equal, i, uint32(n)), l.Const(uint32(lane)), picked)
		}
		i, items = picked, slices.Max(outer.lanes)+1
	case outer.kind <= inCells && outer.t.Class == tree.Array && (items > maxChoices || len(outer.terms) > 0):
		outer = l.toMemory(outer)
	}
	limit := l.Const(uint32(items))
	if items == 0 {
		limit = l.length(outer)
	}
	p, stride := outer.item()
	if stride > maxOffset {
		decline("it has an element of %d bytes", stride)
	}
	p.terms = append(slices.Clip(p.terms), term{flow.Check{Index: i, Limit: limit}, stride})
	return p
}

// toMemory returns a copy of a value in memory. A variable is there itself when the shader is written again.
func (l *lowerer) toMemory(p place) place {
	if p.root != nil {
		l.inMemory[p.root], l.again = true, true
		return place{t: p.t, kind: inOwn, step: 1, words: 1}
	}
	copied := l.newOwn(p.t)
	l.store(copied, l.fetch(p))
	return copied
}

// length returns that of an array that ends a buffer.
func (l *lowerer) length(p place) flow.Value {
	return l.Input(flow.Input{What: flow.Length, Binding: int(p.region), Offset: p.offset, Size: p.layout.Stride}, 1, math.MaxInt32)
}

// choices calls f with each offset that the terms can add, and the mask of the lanes in which they do.
func (l *lowerer) choices(terms []term, offset int, where flow.Value, f func(offset int, where flow.Value)) {
	if len(terms) == 0 {
		f(offset, where)
		return
	}
	items, _ := l.IsConst(terms[0].Limit)
	for i := range items {
		l.choices(terms[1:], offset+int(i)*terms[0].stride, l.Op(lir.And, where, l.With(lir.Equal, terms[0].Index, i)), f)
	}
}

func (l *lowerer) fetch(p place) []eval.Value {
	scalars := l.scalars(p)
	if p.kind >= inOwn {
		return l.load(p, scalars)
	}
	values := make([]eval.Value, len(scalars))
	l.choices(p.terms, 0, l.Const(lir.Mask(true)), func(offset int, where flow.Value) {
		for i, s := range scalars {
			if at := s.offset + offset; p.kind == loose {
				values[i] = l.m.Select(where, p.values[at], values[i])
			} else {
				values[i] = l.m.Select(where, steps.Pair(l.Cells[2*at], l.Cells[2*at+1]), values[i])
			}
		}
	})
	return values
}

func (l *lowerer) store(p place, values []eval.Value) {
	scalars := l.scalars(p)
	if p.kind >= inOwn {
		l.save(p, scalars, values)
		return
	}
	l.choices(p.terms, 0, l.Const(lir.Mask(true)), func(offset int, where flow.Value) {
		for i, s := range scalars {
			cells := l.Cells[2*(s.offset+offset):]
			v := l.m.Select(where, values[i], steps.Pair(cells[0], cells[1]))
			if cells[0] = steps.Low(v); s.kind.Size() == 8 {
				cells[1] = steps.High(v)
			}
		}
	})
}
