package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/words"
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
	case k == tree.Bool || k.Size() == 4 && !b.Resource.Atomic:
		array.Elem = tree.ScalarOf(tree.Uint)
	}
	// NVIDIA's driver (580) can take an open array to be too short (C1068), so it has a
	// length where the block has one, and no instance name, which makes that rarer.
	if _, open := b.Layout.Tail(); !open && array.Len == 0 && !isScratch(b.Var) {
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

// Load implements words.Memory.
func (b *wordBlock) Load(k tree.Kind, at tree.Expr) tree.Expr {
	word, t := b.word(k, at), tree.ScalarOf(k)
	if word.Type() == t {
		return word
	}
	switch k.Size() {
	case 8:
		word = tree.NewConstruct(tree.VectorOf(tree.Uint, 2), word, b.word(k, words.Plus(at, 4)))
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

// Store implements words.Memory.
func (b *wordBlock) Store(at, value tree.Expr) []tree.Stmt {
	word := b.word(value.Type().Kind, at)
	if value.Type().Kind == tree.Float && word.Type().Kind == tree.Uint {
		value = tree.NewBuiltin(tree.FnFloatBitsToUint, word.Type(), value)
	}
	return []tree.Stmt{tree.NewStore(word, tree.NewConvert(word.Type().Kind, value))}
}

// Atomic implements words.Memory.
func (b *wordBlock) Atomic(call *tree.Builtin, at tree.Expr) tree.Expr {
	call.Args[0] = b.word(call.Args[0].Type().Kind, at)
	return call
}

// length counts the elements of an array that fit in the buffer from a byte offset on.
func (b *wordBlock) length(array *layout.Type, at tree.Expr) tree.Expr {
	first := array.Base()
	for first.Class == tree.Struct {
		first = first.Fields[0].Type.Base()
	}
	count := tree.NewConvert(tree.Uint, &tree.Length{Node: tree.Node{T: tree.ScalarOf(tree.Int)}, X: b.view(first.Kind)})
	bytes := like(tree.FnMax, tree.NewBinary(tree.Mul, count, tree.NewUint(first.Kind.Size())), at)
	return tree.NewConvert(tree.Int, tree.NewBinary(tree.Div, tree.NewBinary(tree.Sub, bytes, at), tree.NewUint(array.Stride)))
}

// WordBlocks rewrites every access to a block whose layout OpenGL cannot declare.
func (b *builder) WordBlocks() { words.Rewrite(b.m, b.wordwise) }
