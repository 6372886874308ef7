package emulate

import (
	"math"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// convert returns the scalar x as one of another kind.
func (l *lowering) convert(x value, to tree.Kind) tree.Expr {
	from := x.of.Kind
	via := func(k tree.Kind, e tree.Expr) tree.Expr { return l.convert(value{e, tree.ScalarOf(k)}, to) }
	// limit is what the CPU device makes of an infinity.
	limit := func(sign int) uint64 {
		return eval.Step{Name: "convert", Kind: from, Result: to}.Func()(eval.FromFloat(from, math.Inf(sign)), 0, 0)
	}
	switch {
	case from == to:
		return x.Expr
	case !l.emulates(from) && !l.emulates(to):
		return tree.NewConvert(to, x.Expr)
	case from == tree.Bool:
		return choose(x.Expr, l.literal(to, eval.FromFloat(to, 1)).Expr, l.literal(to, 0).Expr)
	case to == tree.Bool:
		return l.step("!=", to, x, l.literal(from, 0))
	case from == tree.Half:
		wide := tree.NewConvert(tree.Float, x.Expr)
		if l.emulates(from) {
			wide = l.call(from, "to_float", x.Expr)
		}
		if to.IsInteger() {
			wide = l.call(from, "bounded", wide, tree.NewScalar(tree.Float, eval.FromFloat(tree.Float, float64(limit(1)))))
		}
		return via(tree.Float, wide)
	case from.Size() < 4:
		return via(holder(from), tree.NewConvert(holder(from), x.Expr))
	case to == tree.Half && from != tree.Float && from != tree.Double: // what a float would round is past the largest half
		return via(tree.Float, l.convert(x, tree.Float))
	case to.Size() < 4 && to != tree.Half:
		n := l.convert(x, tree.Int)
		if from.IsFloat() {
			n = tree.NewBuiltin(tree.FnClamp, n.Type(), n, tree.NewInt(int(eval.ToInt(to, limit(-1)))), tree.NewInt(int(limit(1))))
		}
		return l.fromBits(to, n)
	case from.IsInteger() && from.Size() == 4:
		long := tree.Uint64
		if from == tree.Int {
			long = tree.Int64
		}
		bits := l.call(from, "to_"+stem(long), x.Expr)
		if to == tree.Double {
			return l.call(long, "to_double", bits)
		}
		return bits
	case from == tree.Float:
		return l.call(from, "to_"+stem(to), x.Expr)
	}
	bits := l.toBits(x)
	if from == tree.Double || to.IsFloat() {
		bits = l.call(from, "to_"+stem(to), bits)
	} else if to.Size() == 4 {
		bits = tree.NewSwizzle(bits, 0)
	}
	if to.Size() == 4 {
		return tree.NewConvert(to, bits)
	}
	return l.fromBits(to, bits)
}

// toBits returns the bits of a scalar, as a uint with zeros above them or as a uvec2.
func (l *lowering) toBits(x value) tree.Expr {
	switch k := x.of.Kind; {
	case l.emulates(k) && holder(k) == tree.Uint:
		return x.Expr
	case k == tree.Float:
		return tree.NewBuiltin(tree.FnFloatBitsToUint, uintType, x.Expr)
	case k == tree.Half:
		return tree.NewBuiltin(tree.FnPackFloat2x16, uintType, tree.NewConstruct(tree.VectorOf(k, 2), x.Expr, tree.NewZero(x.of)))
	case k == tree.Double:
		return tree.NewBuiltin(tree.FnUnpackDouble2x32, pairType, x.Expr)
	case k.Size() == 8:
		return tree.NewBuiltin(tree.FnUnpackUint2x32, pairType, tree.NewConvert(tree.Uint64, x.Expr))
	case k.Size() < 4:
		return with(tree.NewConvert(tree.Uint, x.Expr), tree.BitAnd, 1<<(8*k.Size())-1)
	}
	return tree.NewConvert(tree.Uint, x.Expr)
}

// fromBits is the inverse of toBits. It ignores the bits that are above a small kind's.
func (l *lowering) fromBits(k tree.Kind, bits tree.Expr) tree.Expr {
	switch t := tree.ScalarOf(k); {
	case l.emulates(k) && k.Size() == 8:
		return bits
	case l.emulates(k):
		return wrap(k, bits)
	case k == tree.Float:
		return tree.NewBuiltin(tree.FnUintBitsToFloat, t, bits)
	case k == tree.Half:
		return tree.NewSwizzle(tree.NewBuiltin(tree.FnUnpackFloat2x16, tree.VectorOf(k, 2), bits), 0)
	case k == tree.Double:
		return tree.NewBuiltin(tree.FnPackDouble2x32, t, bits)
	case k.Size() == 8:
		bits = tree.NewBuiltin(tree.FnPackUint2x32, tree.ScalarOf(tree.Uint64), bits)
	}
	return tree.NewConvert(k, bits)
}

// cell is an aligned run of one, two or four bytes, some of which are to be stored.
type cell struct {
	index int
	bits  tree.Expr
	mask  uint32
}

// gather puts scalars, which lie at the given byte offsets, into cells of a size.
func (b *builder) gather(scalars []value, offsets []int, size int) (cells []*cell) {
	byIndex := map[int]*cell{}
	put := func(bits tree.Expr, offset, bytes int) {
		c, shift := byIndex[offset/size], offset%size*8
		if bits = with(bits, tree.Shl, shift); c == nil {
			c = &cell{index: offset / size}
			cells, byIndex[c.index] = append(cells, c), c
		} else {
			bits = tree.NewBinary(tree.BitOr, c.bits, bits)
		}
		c.bits, c.mask = bits, c.mask|math.MaxUint32>>(32-8*bytes)<<shift
	}
	for i, x := range scalars {
		bits, bytes := b.toBits(x), x.of.Kind.Size()
		if bytes == 8 {
			bits = b.hold("bits", bits)
			put(tree.NewSwizzle(clone(bits), 1), offsets[i]+4, 4)
			bits, bytes = tree.NewSwizzle(bits, 0), 4
		}
		put(bits, offsets[i], bytes)
	}
	return cells
}

// scatter is the inverse of gather. It asks for each cell once, as a uint that starts with it.
func (b *builder) scatter(t *tree.Type, offsets []int, size int, cellAt func(index int) tree.Expr) tree.Expr {
	held := map[int]tree.Expr{}
	at := func(offset int) tree.Expr {
		if held[offset/size] == nil {
			held[offset/size] = b.hold("bits", cellAt(offset/size))
		}
		return with(clone(held[offset/size]), tree.Shr, offset%size*8)
	}
	return b.assemble(t, func(k tree.Kind) tree.Expr {
		bits := at(offsets[0])
		if k.Size() == 8 {
			bits = tree.NewConstruct(pairType, bits, at(offsets[0]+4))
		}
		offsets = offsets[1:]
		return b.fromBits(k, bits)
	})
}

// reinterpret returns the bits of a scalar or vector as another, which is what packing and casting do.
func (b *builder) reinterpret(x value, t *tree.Type) tree.Expr {
	dense := func(t *tree.Type) []int {
		size := t.Kind.Size()
		return []int{0, size, 2 * size, 3 * size}
	}
	words := map[int]tree.Expr{}
	for _, c := range b.gather(x.scalars(), dense(x.of), 4) {
		words[c.index] = c.bits
	}
	return b.scatter(t, dense(t), 4, func(index int) tree.Expr { return words[index] })
}
