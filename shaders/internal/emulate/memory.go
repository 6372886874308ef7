package emulate

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// memory is a block or a shared variable that is declared as plain words.
type memory struct {
	v      *tree.Var
	name   string
	layout *layout.Type // the author's
}

// leastShared is the shared memory that every device has.
const leastShared = 16 << 10

// SharesWords reports whether a device keeps some scalars of t as parts of words.
func SharesWords(t *layout.Type, lacks tree.Features) bool {
	return pass.Holds(t, func(t *layout.Type) bool { return lacks&t.Kind.Feature() != 0 && t.Kind.Size() < 4 })
}

// planMemory turns into words each block whose layout would change. A small scalar in shared memory
// gets a word to itself, which is faster, if all then fit on any device. It returns what that adds.
func (l *lowering) planMemory(wgsl bool) (growth int) {
	for _, r := range resource.Collect(l.m) {
		if !r.Kind.IsBlock() || !r.Used {
			continue
		}
		v := r.Var
		moves := pass.Holds(r.Layout, func(t *layout.Type) bool {
			return l.emulates(t.Kind) && (t.Kind.Size() < 4 || t.Class != tree.Scalar || v.Packing == tree.ScalarPacking)
		})
		if wgsl && r.Kind.IsUniform() && v.Packing != tree.Std140 && pass.Holds(r.Layout, func(t *layout.Type) bool { return t.Kind == tree.Double }) {
			moves = moves || slices.ContainsFunc(r.Layout.Members, func(m layout.Member) bool {
				return m.Type.Class > tree.Vector || m.Type.Class == tree.Vector && v.Packing == tree.ScalarPacking
			})
		}
		if !moves {
			continue
		}
		words := tree.ArrayOf(uintType, r.MinBinding()/4)
		if v.Packing = tree.Std430; r.Kind.IsUniform() {
			v.Packing, words = tree.Std140, tree.ArrayOf(tree.VectorOf(tree.Uint, 4), r.MinBinding()/16)
		} else if _, open := r.Layout.Tail(); open {
			words.Len = 0
		}
		for _, f := range r.Type.Fields {
			v.Memory |= f.Memory & (tree.Coherent | tree.Volatile)
		}
		name := r.Type.Name
		l.packed[v] = &memory{v, name, r.Layout}
		v.Type = &tree.Type{Class: tree.Struct, Name: r.Type.Name, Fields: []tree.Field{{Name: name + "_words", Type: words}}}
	}

	var shared, atomic []*tree.Var
	l.m.Rewrite(func(e tree.Expr) tree.Expr {
		if ref, ok := e.(*tree.Ref); ok && ref.Var.Space == tree.Shared && !slices.Contains(shared, ref.Var) {
			shared = append(shared, ref.Var)
		} else if b, ok := e.(*tree.Builtin); ok && b.IsAtomic() && b.Args[0].Type().Kind == tree.Half {
			atomic = append(atomic, tree.Root(b.Args[0]))
		}
		return e
	})
	size := func(t *tree.Type) int { return layout.RoundUp(layout.Of(t, tree.Std430, false).Size, 16) }
	widened := 0
	for _, v := range shared {
		widened += size(l.typeOf(v.Type))
	}
	for _, v := range shared {
		t := layout.Of(v.Type, tree.Std430, false)
		if !SharesWords(t, l.lacks) || widened <= leastShared && !slices.Contains(atomic, v) {
			growth += size(l.typeOf(v.Type)) - size(v.Type)
			continue
		}
		l.packed[v] = &memory{v, v.Name, t}
		if v.Type = tree.ArrayOf(uintType, (t.Size+3)/4); v.Init != nil {
			v.Init = tree.NewZero(v.Type)
		}
	}
	if len(l.packed) > 0 { // what then remains is small enough to be moved without a loop
		pass.LoopCopies(l.m)
	}
	return max(growth, 0)
}

func (m *memory) words() tree.Expr {
	if m.v.Space == tree.Shared {
		return tree.NewRef(m.v)
	}
	return tree.NewMember(tree.NewRef(m.v), 0)
}

// word returns the place of the word that holds cell i, where cells have size bytes, and
// the first bit of the cell there.
func (m *memory) word(i tree.Expr, size int) (place, shift tree.Expr) {
	if size < 4 {
		i, shift = with(clone(i), tree.Shr, 2/size), with(with(clone(i), tree.BitAnd, 4/size-1), tree.Mul, 8*size)
	}
	if words := m.words(); words.Type().Elem == uintType {
		return tree.NewIndex(words, i), shift
	}
	return tree.NewIndex(tree.NewIndex(m.words(), with(i, tree.Shr, 2)), with(clone(i), tree.BitAnd, 3)), shift
}

// shifted returns x op count, or x if count is nil.
func shifted(x tree.Expr, op tree.Op, count tree.Expr) tree.Expr {
	if count == nil {
		return x
	}
	return tree.NewBinary(op, x, clone(count))
}

// place is a part of a memory. Its byte offset is the sum of offset and of each index times its stride.
type place struct {
	*memory
	t       *layout.Type
	offset  int
	indices []tree.Expr
	strides []int
}

func (p place) member(i int) place {
	p.t, p.offset = p.t.Members[i].Type, p.offset+p.t.Members[i].Offset
	return p
}

func (p place) item(i tree.Expr) place {
	t, stride := &layout.Type{Type: p.t.Item()}, p.t.Stride
	switch p.t.Class {
	case tree.Array:
		t = p.t.Element
	case tree.Matrix:
		t.RowMajor, t.Stride, stride = p.t.RowMajor, stride, p.t.Offset(1, 0)
	default:
		stride = p.t.Offset(0, 1)
	}
	if c, ok := i.(*tree.Const); ok {
		p.offset += int(uint32(c.Bits[0]) * uint32(stride))
	} else {
		p.indices, p.strides = append(slices.Clip(p.indices), i), append(slices.Clip(p.strides), stride)
	}
	p.t = t
	return p
}

func (l *lowering) isPacked(e tree.Expr) bool { return l.packed[tree.Root(e)] != nil }

func (l *lowering) locate(e tree.Expr) place {
	switch e := e.(type) {
	case *tree.Member:
		return l.locate(e.X).member(e.Field)
	case *tree.Index:
		return l.locate(e.X).item(l.expr(e.I))
	case *tree.Swizzle:
		return l.locate(e.X).item(tree.NewInt(e.Lanes[0]))
	}
	m := l.packed[tree.Root(e)]
	return place{memory: m, t: m.layout}
}

// access returns what the node e becomes if it reaches into a memory, and else nil.
func (l *lowering) access(e tree.Expr) tree.Expr {
	switch e := e.(type) {
	case *tree.Assign:
		if l.isPacked(e.X) {
			return l.store(l.locate(e.X), l.expr(e.Y))
		}
	case *tree.Length:
		if l.isPacked(e.X) {
			p := l.locate(e.X)
			bytes := with(tree.NewConvert(tree.Uint, &tree.Length{Node: e.Node, X: p.words()}), tree.Mul, 4)
			if p.offset > 0 {
				bytes = tree.NewBuiltin(tree.FnMax, uintType, bytes, tree.NewUint(p.offset))
			}
			return tree.NewConvert(tree.Int, with(with(bytes, tree.Sub, p.offset), tree.Div, p.t.Stride))
		}
	case *tree.Builtin:
		if e.IsAtomic() && l.isPacked(e.Args[0]) {
			return l.atomic(e, l.locate(e.Args[0]))
		}
	case *tree.Swizzle:
		if len(e.Lanes) > 1 {
			return nil
		}
	}
	if l.isPacked(e) {
		return l.load(l.locate(e))
	}
	return nil
}

// accessor tells apart the functions that reach into memory.
type accessor struct {
	verb        string
	m           *memory
	t           *tree.Type
	inside      *layout.Type // of an array or a struct
	step, width int          // between the rows and the columns of any other
	size, phase int          // of a cell, and the offset in the first
}

// reach calls a function that body writes for any place like p. Its first parameter counts cells.
func (l *lowering) reach(verb string, p place, args []value, body func(b *builder, p place, size int, args []value) tree.Expr) tree.Expr {
	size := p.cellSize()
	key := accessor{verb: verb, m: p.memory, t: p.t.Type, inside: p.t, size: size, phase: p.offset % size}
	if p.t.IsNumeric() {
		key.inside, key.step, key.width = nil, p.t.Offset(0, 1), p.t.Offset(1, 0)
	}
	return l.define(key, verb+"_"+p.name, append([]value{{p.cells(size), uintType}}, args...), func(b *builder, params []value) tree.Expr {
		return body(b, place{p.memory, p.t, key.phase, []tree.Expr{params[0].Expr}, []int{size}}, size, params[1:])
	})
}

// cellSize returns the most bytes, up to four, of which each varying part of the offset is a multiple.
func (p place) cellSize() int {
	size := 4
	for _, stride := range p.strides {
		size = min(size, stride&-stride)
	}
	return size
}

// cells returns the offset in cells of a size.
func (p place) cells(size int) tree.Expr {
	var at tree.Expr = tree.NewUint(p.offset / size)
	for n, i := range p.indices {
		if i = with(tree.NewConvert(tree.Uint, i), tree.Mul, p.strides[n]/size); n == 0 {
			at = with(i, tree.Add, p.offset/size)
		} else {
			at = tree.NewBinary(tree.Add, at, i)
		}
	}
	return at
}

// unclamped returns p without the clamp that keeps its one index from wrapping round, if it has such a one.
func (p place) unclamped() (_ place, ok bool) {
	const short = 32 // nodes, as the index is then written twice
	if len(p.indices) != 1 || !pass.IsSlight(p.indices[0], short) {
		return p, false
	}
	clamp, ok := p.indices[0].(*tree.Builtin)
	if ok = ok && clamp.Fn == tree.FnMin && pass.IsConst(clamp.Args[1]) && clamp.Args[1].(*tree.Const).Bits[0]*uint64(p.strides[0]) > 1<<31; ok {
		p.indices = []tree.Expr{clone(clamp.Args[0])}
	}
	return p, ok && clamp.T == uintType
}

func (p place) offsets() (list []int) {
	p.t.Scalars(p.offset, func(_ tree.Kind, offset int) { list = append(list, offset) })
	return list
}

// cell is memory.word for the place that reach gives a body.
func (p place) cell(i int) (place, shift tree.Expr) {
	return p.word(with(clone(p.indices[0]), tree.Add, i), p.strides[0])
}

// load finds a cell within its word from the author's own index where it can, as a word past the end is zero
// anyway. A driver then sees that x[i], x[i + 256u] and so on have one shift, and that halves their cost.
func (l *lowering) load(p place) tree.Expr {
	verb, args := "load", []value(nil)
	if free, ok := p.unclamped(); ok && l.robust && p.cellSize() < 4 {
		verb, args = "load_part", []value{{free.cells(p.cellSize()), uintType}}
	}
	return l.reach(verb, p, args, func(b *builder, p place, size int, args []value) tree.Expr {
		return b.scatter(p.t.Type, p.offsets(), size, func(i int) tree.Expr {
			word, shift := p.cell(i)
			if len(args) > 0 {
				_, shift = p.word(with(clone(args[0].Expr), tree.Add, i), size)
			}
			return shifted(word, tree.Shr, shift)
		})
	})
}

// store writes whole words plainly. In any other it clears the bits that must be zero and then sets
// the rest, atomically: that spares the neighbours, and invocations that store one value agree.
func (l *lowering) store(p place, x tree.Expr) tree.Expr {
	return l.reach("store", p, []value{{x, p.t.Type}}, func(b *builder, p place, size int, args []value) tree.Expr {
		for _, c := range b.gather(args[0].scalars(), p.offsets(), size) {
			word, shift := p.cell(c.index)
			if c.mask == 1<<32-1 {
				b.emit(tree.NewStore(word, c.bits))
				continue
			}
			l.warn("stores of 8 or 16 bits, so each is emulated by two atomic operations; store vectors that fill whole words where you can")
			bits := b.hold("bits", shifted(c.bits, tree.Shl, shift))
			others := tree.NewUnary(tree.BitNot, shifted(tree.NewUint(int(c.mask)), tree.Shl, shift))
			b.emit(&tree.Eval{X: atomically(tree.ActAnd, clone(word), tree.NewBinary(tree.BitOr, clone(bits), others))},
				&tree.Eval{X: atomically(tree.ActOr, word, bits)})
		}
		return nil
	})
}

func atomically(action tree.Action, args ...tree.Expr) tree.Expr {
	return tree.NewBuiltin(tree.FindFunction(tree.ClassAtomic, action, 0), uintType, args...)
}

func (l *lowering) refuseAtomic(e *tree.Builtin, k tree.Kind) tree.Expr {
	l.report.Errorf(e.At, "this device has no %s on %s, and it cannot be emulated; use 32-bit atomics", e.Fn, k)
	return tree.NewZero(l.typeOf(e.T))
}

// atomic applies an atomic function to the word that holds its scalar. What the same function on a
// uint cannot do takes a loop of atomicCompSwap, as a float's atomics do on WebGPU in any block.
func (l *lowering) atomic(e *tree.Builtin, p place) tree.Expr {
	k, action := p.t.Kind, e.Fn.Action()
	if k.Size() == 8 {
		return l.refuseAtomic(e, k)
	}
	var args []value
	for _, arg := range e.Args[1:][:action.Operands()] {
		args = append(args, value{l.expr(arg), p.t.Type})
	}
	return l.reach(e.Fn.String(), p, args, func(b *builder, p place, size int, args []value) tree.Expr {
		word, shift := p.cell(0)
		field := func(bits tree.Expr) tree.Expr {
			return l.fromBits(k, with(shifted(bits, tree.Shr, shift), tree.Shr, 8*p.offset))
		}
		var old tree.Expr
		if step := eval.StepOf(action); k == tree.Uint || k == tree.Int && step != "min" && step != "max" || k == tree.Float && step == "" {
			call := tree.NewBuiltin(e.Fn, uintType, word)
			for _, arg := range args {
				call.Args = append(call.Args, l.toBits(arg))
			}
			if call.Args = append(call.Args, e.Args[len(call.Args):]...); action == tree.ActStore {
				call.T = e.T
				b.emit(&tree.Eval{X: call})
				return nil
			}
			old = call
		} else if old = b.hold("old", atomically(tree.ActOr, clone(word), tree.NewUint(0))); action != tree.ActLoad {
			if step != "" {
				args[0].Expr = l.step(step, k, value{field(clone(old)), p.t.Type}, args[0])
			}
			c := b.gather(args, p.offsets(), size)[0]
			others := tree.NewBinary(tree.BitAnd, clone(old), tree.NewUnary(tree.BitNot, shifted(tree.NewUint(int(c.mask)), tree.Shl, shift)))
			seen := atomically(tree.ActCompSwap, word, clone(old), tree.NewBinary(tree.BitOr, others, shifted(c.bits, tree.Shl, shift)))
			seen.(*tree.Builtin).At = e.At // for a device that has to refuse it
			b.emit(&tree.Loop{Body: tree.NewBlock(pass.Hold("seen", &seen),
				tree.NewIf(tree.NewBinary(tree.Eq, clone(seen), clone(old)), &tree.Break{}), tree.NewStore(clone(old), seen))})
		}
		if action == tree.ActStore {
			return nil
		}
		return field(old)
	})
}
