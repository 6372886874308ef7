package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// wordBlock is a block whose layout OpenGL cannot declare: a scalar one, say, or
// std430 in a uniform block. It is declared as a plain array, and helper
// functions load and store its members at their byte offsets.
type wordBlock struct {
	*resource.Resource
	name string // of the array
	// views are the arrays that are declared, all at the block's binding. Four-byte
	// scalars share one, unless atomics need their true type. A byte is reached
	// through one view only, since drivers may assume that blocks do not overlap.
	views []*tree.Var
}

// view returns the array through which scalars of a kind are reached.
func (b *wordBlock) view(k tree.Kind) tree.Expr {
	array := tree.ArrayOf(tree.ScalarOf(k), 0)
	switch {
	case b.Kind.IsUniform():
		array = tree.ArrayOf(tree.VectorOf(tree.Uint, 4), b.MinBinding()/16)
	case k == tree.Bool || k.Size() == 4 && !b.Atomic:
		array.Elem = tree.ScalarOf(tree.Uint)
	}
	// NVIDIA's driver (580) can take an open array to be too short (C1068), so it has a
	// length where the block has one, and no instance name, which makes that rarer.
	if _, open := b.Layout.Tail(); !open && array.Len == 0 {
		array.Len = b.MinBinding() / array.Elem.Kind.Size()
	}
	i := slices.IndexFunc(b.views, func(v *tree.Var) bool { return v.Type.Fields[0].Type.Equal(array) })
	if i < 0 {
		v := &tree.Var{Space: b.Var.Space, Memory: b.Var.Memory}
		for _, f := range b.Type.Fields {
			v.Memory |= f.Memory & (tree.Coherent | tree.Volatile)
		}
		v.Type = &tree.Type{Class: tree.Struct, Name: b.Type.Name, Fields: []tree.Field{{Name: b.name, Type: array}}}
		i, b.views = len(b.views), append(b.views, v)
	}
	return tree.NewMember(tree.NewRef(b.views[i]), 0)
}

// word returns the element of a view that holds the scalar at a byte offset.
func (b *wordBlock) word(k tree.Kind, at tree.Expr) tree.Expr {
	if !b.Kind.IsUniform() {
		return tree.NewIndex(b.view(k), tree.NewBinary(tree.Div, at, tree.NewUint(k.Size())))
	}
	lane := tree.NewBinary(tree.Rem, tree.NewBinary(tree.Div, at, tree.NewUint(4)), tree.NewUint(4))
	return tree.NewIndex(tree.NewIndex(b.view(k), tree.NewBinary(tree.Div, at, tree.NewUint(16))), lane)
}

// loadScalar reads a scalar. It may evaluate at more than once.
func (b *wordBlock) loadScalar(k tree.Kind, at tree.Expr) tree.Expr {
	word, t := b.word(k, at), tree.ScalarOf(k)
	if word.Type() == t {
		return word
	}
	switch k.Size() {
	case 8:
		word = tree.NewConstruct(tree.VectorOf(tree.Uint, 2), word, b.word(k, plus(at, 4)))
		if k == tree.Double {
			return tree.NewBuiltin(tree.FnPackDouble2x32, t, word)
		}
		word = tree.NewBuiltin(tree.FnPackUint2x32, tree.ScalarOf(tree.Uint64), word)
	case 1, 2:
		word = tree.NewBinary(tree.Shr, word, tree.NewBinary(tree.Mul, tree.NewBinary(tree.Rem, at, tree.NewUint(4)), tree.NewUint(8)))
	}
	switch k {
	case tree.Float:
		word = tree.NewBuiltin(tree.FnUintBitsToFloat, t, word)
	case tree.Half:
		word = tree.NewSwizzle(tree.NewBuiltin(tree.FnUnpackHalf2x16, tree.VectorOf(tree.Float, 2), word), 0)
	}
	return tree.NewConvert(k, word)
}

func (b *wordBlock) storeScalar(at, value tree.Expr) tree.Stmt {
	word := b.word(value.Type().Kind, at)
	if value.Type().Kind == tree.Float && word.Type().Kind == tree.Uint {
		value = tree.NewBuiltin(tree.FnFloatBitsToUint, word.Type(), value)
	}
	return tree.NewStore(word, tree.NewConvert(word.Type().Kind, value))
}

// shape is a value's type and the way that it lies in a wordBlock.
type shape struct {
	block  *wordBlock
	t      *tree.Type
	layout *layout.Type // of a matrix, array or struct
	lanes  [4]int       // the offsets of a vector's components
}

// location is a part of a wordBlock.
type location struct {
	shape
	at tree.Expr // the byte offset, a uint
}

func plus(at tree.Expr, bytes int) tree.Expr {
	if c, ok := at.(*tree.Const); ok {
		return tree.NewUint(int(c.Bits[0]) + bytes)
	}
	if bytes == 0 {
		return at
	}
	return tree.NewBinary(tree.Add, at, tree.NewUint(bytes))
}

func (l location) part(t *layout.Type, at tree.Expr) location {
	if t.Class <= tree.Vector {
		size := t.Kind.Size()
		return location{shape{l.block, t.Type, nil, [4]int{0, size, 2 * size, 3 * size}}, at}
	}
	return location{shape{block: l.block, t: t.Type, layout: t}, at}
}

func (l location) member(i int) location {
	m := l.layout.Members[i]
	return l.part(m.Type, plus(l.at, m.Offset))
}

func (l location) item(i tree.Expr) location {
	c, constant := i.(*tree.Const)
	step := func(stride int) tree.Expr {
		if constant {
			return plus(l.at, int(c.Bits[0])*stride)
		}
		return tree.NewBinary(tree.Add, l.at, tree.NewBinary(tree.Mul, tree.NewConvert(tree.Uint, i), tree.NewUint(stride)))
	}
	item := shape{block: l.block, t: l.t.Item()}
	switch {
	case l.t.Class == tree.Array:
		return l.part(l.layout.Element, step(l.layout.Stride))
	case l.t.Class == tree.Matrix:
		for row := range l.t.Rows {
			item.lanes[row] = l.layout.Offset(0, row)
		}
		return location{item, step(l.layout.Offset(1, 0))}
	case constant:
		return location{item, plus(l.at, l.lanes[c.Bits[0]%4])}
	}
	offsets := tree.NewZero(l.t.WithKind(tree.Uint))
	for lane := range offsets.Bits {
		offsets.Bits[lane] = uint64(l.lanes[lane])
	}
	return location{item, tree.NewBinary(tree.Add, l.at, tree.NewIndex(offsets, i))}
}

func (l location) swizzle(e *tree.Swizzle) location {
	if len(e.Lanes) == 1 {
		return l.item(tree.NewUint(e.Lanes[0]))
	}
	picked := shape{block: l.block, t: e.T}
	for i, lane := range e.Lanes {
		picked.lanes[i] = l.lanes[lane]
	}
	return location{picked, l.at}
}

// parts calls f with each direct part of l and of value. For an array it does so
// once, inside the loop that it returns.
func (l location) parts(value tree.Expr, f func(location, tree.Expr) tree.Stmt) (list []tree.Stmt) {
	switch l.t.Class {
	case tree.Struct:
		for i := range l.t.Fields {
			list = append(list, f(l.member(i), tree.NewMember(value, i)))
		}
	case tree.Array:
		i := tree.NewRef(&tree.Var{Name: "i", Type: tree.ScalarOf(tree.Uint)})
		list = append(list, countUp(i.Var, tree.NewUint(0), l.t.Len, 1, f(l.item(i), tree.NewIndex(value, i))))
	default:
		for i := range l.t.Items() {
			list = append(list, f(l.item(tree.NewInt(i)), tree.NewIndex(value, tree.NewInt(i))))
		}
	}
	return list
}

type (
	loadKey  shape
	storeKey shape
)

func (b *builder) load(l location) tree.Expr {
	return b.helper(loadKey(l.shape), "load_"+l.t.Base().String(), l.t, "offset", []tree.Expr{l.at}, func(p []tree.Expr) []tree.Stmt {
		if l.t.Class == tree.Scalar {
			return returning(l.block.loadScalar(l.t.Kind, p[0]))
		}
		result := tree.NewRef(&tree.Var{Name: "result", Type: l.t, Added: true})
		loads := location{l.shape, p[0]}.parts(result, func(from location, to tree.Expr) tree.Stmt { return tree.NewStore(to, b.load(from)) })
		return slices.Concat([]tree.Stmt{&tree.Decl{Var: result.Var}}, loads, returning(result))
	})
}

func (b *builder) store(l location, value tree.Expr) tree.Expr {
	return b.helper(storeKey(l.shape), "store_"+l.t.Base().String(), tree.VoidType, "offset value", []tree.Expr{l.at, value}, func(p []tree.Expr) []tree.Stmt {
		if l.t.Class == tree.Scalar {
			return []tree.Stmt{l.block.storeScalar(p[0], p[1])}
		}
		return location{l.shape, p[0]}.parts(p[1], func(to location, from tree.Expr) tree.Stmt { return &tree.Eval{X: b.store(to, from)} })
	})
}

// locate finds the part of a wordBlock that e selects, and rewrites its indices.
func (b *builder) locate(e tree.Expr) location {
	switch e := e.(type) {
	case *tree.Member:
		return b.locate(e.X).member(e.Field)
	case *tree.Index:
		l := b.locate(e.X)
		b.useWords(&e.I)
		return l.item(e.I)
	case *tree.Swizzle:
		return b.locate(e.X).swizzle(e)
	}
	block := b.wordwise[tree.Root(e)]
	return location{shape{block: block, t: block.Type, layout: block.Layout}, tree.NewUint(0)}
}

// WordBlocks rewrites every access to a block whose layout OpenGL cannot declare.
func (b *builder) WordBlocks() {
	if len(b.wordwise) > 0 {
		b.eachFunc(func(fn *tree.Func) { tree.Roots(fn.Body, b.useWords) })
	}
}

// useWords rewrites every access to a wordBlock under e. The module is flat, so
// indices have no effects and no out argument lies in a block.
func (b *builder) useWords(e *tree.Expr) {
	inWords := func(e tree.Expr) bool { return b.wordwise[tree.Root(e)] != nil }
	switch x := (*e).(type) {
	case *tree.Assign:
		if inWords(x.X) {
			l := b.locate(x.X)
			b.useWords(&x.Y)
			if x.Op != "" {
				x.Y = &tree.Binary{Node: x.Node, Op: x.Op, X: b.load(l), Y: x.Y}
			}
			*e = b.store(l, x.Y)
			return
		}
	case *tree.Length:
		if inWords(x.X) {
			*e = wordLength(b.locate(x.X), x.T)
			return
		}
	case *tree.Builtin:
		if x.IsAtomic() && inWords(x.Args[0]) {
			l := b.locate(x.Args[0])
			for i := range x.Args[1:] {
				b.useWords(&x.Args[1+i])
			}
			x.Args[0] = l.block.word(l.t.Kind, l.at)
			return
		}
	default:
		if inWords(x) {
			*e = b.load(b.locate(x))
			return
		}
	}
	tree.Operands(*e, b.useWords)
}

// wordLength counts the elements that fit in the buffer from l on.
func wordLength(l location, integer *tree.Type) tree.Expr {
	first := l.t.Base()
	for first.Class == tree.Struct {
		first = first.Fields[0].Type.Base()
	}
	words := tree.NewConvert(tree.Uint, &tree.Length{Node: tree.Node{T: integer}, X: l.block.view(first.Kind)})
	bytes := like(tree.FnMax, tree.NewBinary(tree.Mul, words, tree.NewUint(first.Kind.Size())), l.at)
	return tree.NewConvert(tree.Int, tree.NewBinary(tree.Div, tree.NewBinary(tree.Sub, bytes, l.at), tree.NewUint(l.layout.Stride)))
}

// countUp returns a for loop over the uint i.
func countUp(i *tree.Var, from tree.Expr, below, step int, body tree.Stmt) tree.Stmt {
	return &tree.Loop{
		Init: []tree.Stmt{&tree.Decl{Var: i, Init: from}},
		Cond: tree.NewBinary(tree.Lt, tree.NewRef(i), tree.NewUint(below)),
		Post: &tree.Assign{Node: tree.Node{T: i.Type}, Op: tree.Add, X: tree.NewRef(i), Y: tree.NewUint(step)},
		Body: tree.NewBlock(body),
	}
}
