package spirv

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// form is how a variable keeps its values. In the zero form they are as typeOf gives them.
type form struct {
	explicit bool  // the types have offsets and strides
	loose    bool  // vectors and matrices are arrays of scalars, which need no more alignment than those
	bits     kinds // these are unsigned integers: bools, and floats whose atomics are made from compare-and-swap
}

// kind returns what stands for scalars of kind k.
func (f form) kind(k tree.Kind) tree.Kind {
	if f.bits.has(k) {
		return unsignedLike(k)
	}
	return k
}

type storedKey struct {
	l *layout.Type
	form
}

// storedType returns the type with which a form keeps a t. Its layout l may be nil for a scalar or vector.
func (w *writer) storedType(t *tree.Type, l *layout.Type, f form) id {
	stride := func(bytes int) int { return bytes * int(flag(f.explicit)) }
	scalars := func(n int) id { return w.arrayType(w.typeOf(tree.ScalarOf(f.kind(t.Kind))), n, stride(t.Kind.Size())) }
	switch {
	case f == form{}, t.Class == tree.AtomicCounter, t.Class == tree.Matrix && !f.loose:
		return w.typeOf(t)
	case t.Class == tree.Scalar, t.Class == tree.Vector && !f.loose:
		return w.typeOf(t.WithKind(f.kind(t.Kind)))
	case t.Class == tree.Vector:
		return scalars(t.Rows)
	case t.Class == tree.Matrix && l.RowMajor:
		return w.arrayType(scalars(t.Cols), t.Rows, stride(l.Stride))
	case t.Class == tree.Matrix:
		return w.arrayType(scalars(t.Rows), t.Cols, stride(l.Stride))
	case t.Class == tree.Array:
		return w.arrayType(w.storedType(t.Elem, l.Element, f), t.Len, stride(l.Stride))
	}
	key := storedKey{l, f}
	if w.stored[key] == 0 {
		w.stored[key] = w.storedStruct(l, f)
	}
	return w.stored[key]
}

func (w *writer) storedStruct(l *layout.Type, f form) id {
	t := w.structType(l.Type, func(i int) id { return w.storedType(l.Fields[i].Type, l.Members[i].Type, f) })
	if !f.explicit {
		return t
	}
	for i, m := range l.Members {
		w.decorateMember(t, i, decorOffset, uint32(m.Offset))
		inner := m.Type
		for inner.Element != nil {
			inner = inner.Element
		}
		if inner.Class == tree.Matrix && !f.loose {
			w.decorateMember(t, i, decorColMajor-flag(inner.RowMajor)*(decorColMajor-decorRowMajor))
			w.decorateMember(t, i, decorMatrixStride, uint32(inner.Stride))
		}
	}
	return t
}

// rules are Vulkan's for offsets and strides without scalarBlockLayout ("Offset and Stride
// Assignment"). They leave out its allowance for a vector that is aligned only as its components.
type rules struct {
	uniform bool // arrays and structs are aligned to 16 bytes
	loose   bool
	known   map[*layout.Type]int
}

// obeys reports whether a block can be declared with its layout.
func obeys(l *layout.Type, uniform, loose bool) bool {
	return rules{uniform, loose, map[*layout.Type]int{}}.align(l) != 0
}

// align returns the alignment of l, or 0 if something in it breaks the rules.
func (r rules) align(l *layout.Type) int {
	align, ok := r.known[l]
	if !ok {
		align = r.measure(l)
		r.known[l] = align
	}
	return align
}

func (r rules) measure(l *layout.Type) int {
	least := 1
	if r.uniform {
		least = 16
	}
	vector := func(n int) int {
		if r.loose {
			return l.Kind.Size()
		}
		return (n + n/3*(n&1)) * l.Kind.Size()
	}
	repeated := func(align int) int {
		if align == 0 || l.Stride%max(align, least) != 0 {
			return 0
		}
		return max(align, least)
	}
	switch {
	case l.Class == tree.AtomicCounter:
		return l.Align
	case l.Class == tree.Matrix && l.RowMajor:
		return repeated(vector(l.Cols))
	case l.Class == tree.Matrix:
		return repeated(vector(l.Rows))
	case l.Class == tree.Array:
		return repeated(r.align(l.Element))
	case l.Class != tree.Struct:
		return vector(l.Rows)
	}
	end := 0
	for _, m := range slices.SortedFunc(slices.Values(l.Members), func(a, b layout.Member) int { return a.Offset - b.Offset }) {
		align := r.align(m.Type)
		if align == 0 || m.Offset%align != 0 || m.Offset < end {
			return 0
		}
		if least, end = max(least, align), m.Offset+m.Type.Size; m.Type.Class > tree.Vector {
			end = layout.RoundUp(end, align) // nothing may lie in the padding after it
		}
	}
	return least
}
