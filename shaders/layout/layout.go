// Package layout computes where GLSL puts a block's members in memory. The
// writers, the packing of Go values, data files and the dashboard all read the
// offsets from here.
//
// The package serves authors of backends and tools. It is unstable: any release may change it.
package layout

import "github.com/tandem-gpu/tandem/shaders/tree"

// Type is a GLSL type laid out in memory. It is immutable.
type Type struct {
	*tree.Type
	Size  int // in bytes; an array of run-time length adds nothing
	Align int

	// Stride is the bytes between an array's elements, or between a matrix's
	// columns (its rows if RowMajor).
	Stride   int
	RowMajor bool

	Element *Type    // of an array
	Members []Member // of a struct or block, parallel to Fields
}

// Member is a field of a struct or block at its offset.
type Member struct {
	Name   string
	Offset int
	Type   *Type
}

// vec4Align is what std140 rounds the alignment of arrays and structs up to.
const vec4Align = 16

// Block lays out a block variable, or one element of an array of blocks.
func Block(v *tree.Var) *Type { return Of(v.Type.Base(), v.Packing, false) }

// Of lays out a type by the rules of OpenGL 4.6, section 7.6.2.2, or for scalar
// packing by those of GL_EXT_scalar_block_layout.
func Of(t *tree.Type, packing tree.Packing, rowMajor bool) *Type {
	r := rules{packing, map[structKey]*Type{}}
	return r.of(t, rowMajor)
}

type structKey struct {
	t        *tree.Type
	rowMajor bool
}

type rules struct {
	packing tree.Packing
	structs map[structKey]*Type // a struct that is nested many times is laid out once
}

func (r rules) of(t *tree.Type, rowMajor bool) *Type {
	l := &Type{Type: t}
	switch t.Class {
	case tree.Scalar, tree.Vector: // rules 1 to 3
		l.Size, l.Align = r.vector(t.Kind, t.Rows)
	case tree.Matrix: // rules 5 and 7: an array of columns, or of rows
		count, length := t.Cols, t.Rows
		if l.RowMajor = rowMajor; rowMajor {
			count, length = length, count
		}
		size, align := r.vector(t.Kind, length)
		r.repeat(l, size, align, count)
	case tree.Array: // rules 4, 6, 8 and 10
		l.Element = r.of(t.Elem, rowMajor)
		r.repeat(l, l.Element.Size, l.Element.Align, t.Len)
	case tree.Struct: // rule 9
		key := structKey{t, rowMajor}
		if known := r.structs[key]; known != nil {
			return known
		}
		r.fields(l, rowMajor)
		r.structs[key] = l
	default: // an atomic counter: section 7.7.1
		l.Size, l.Align = 4, 4
	}
	return l
}

func (r rules) vector(k tree.Kind, n int) (size, align int) {
	if r.packing == tree.ScalarPacking {
		return n * k.Size(), k.Size()
	}
	return n * k.Size(), (n + n/3*(n&1)) * k.Size() // three components align as four
}

func (r rules) repeat(l *Type, size, align, count int) {
	if r.packing == tree.Std140 {
		align = max(align, vec4Align)
	}
	l.Align, l.Stride = align, RoundUp(size, align)
	l.Size = l.Stride * count
	if r.packing == tree.ScalarPacking && count > 0 {
		l.Size -= l.Stride - size
	}
}

func (r rules) fields(l *Type, rowMajor bool) {
	l.Align = 1
	if r.packing == tree.Std140 {
		l.Align = vec4Align
	}
	l.Members = make([]Member, len(l.Fields))
	next := 0
	for i, f := range l.Fields {
		t := r.of(f.Type, rowMajor || f.RowMajor)
		if f.HasOffset { // GLSL 4.60, section 4.4.5
			next = f.Offset
		}
		offset := RoundUp(next, max(t.Align, f.Align))
		l.Members[i] = Member{f.Name, offset, t}
		next = offset + t.Size
		l.Size, l.Align = max(l.Size, next), max(l.Align, t.Align)
	}
	if r.packing != tree.ScalarPacking {
		l.Size = RoundUp(l.Size, l.Align)
	}
}

// RoundUp returns the least multiple of align that is at least n.
func RoundUp(n, align int) int { return (n + align - 1) / align * align }

// Tail returns the block's last member if that is an array of run-time length.
func (t *Type) Tail() (Member, bool) {
	if n := len(t.Members); n > 0 && t.Members[n-1].Type.Class == tree.Array && t.Members[n-1].Type.Len == 0 {
		return t.Members[n-1], true
	}
	return Member{}, false
}

// End returns the offset just past the last byte of data in t, which is Size
// without the padding at the end. An array of run-time length counts as empty.
func (t *Type) End() int {
	switch t.Class {
	case tree.Matrix:
		return t.Offset(t.Cols-1, t.Rows-1) + t.Kind.Size()
	case tree.Array:
		if t.Len == 0 {
			return 0
		}
		return (t.Len-1)*t.Stride + t.Element.End()
	case tree.Struct:
		var last Member
		for _, m := range t.Members {
			if m.Offset >= last.Offset {
				last = m
			}
		}
		if last.Type == nil {
			return 0
		}
		return last.Offset + last.Type.End()
	default:
		return t.Size
	}
}

// Offset returns where a component of a scalar, vector or matrix is.
func (t *Type) Offset(col, row int) int {
	if t.RowMajor {
		return row*t.Stride + col*t.Kind.Size()
	}
	return col*t.Stride + row*t.Kind.Size()
}

// Scalars calls f with the kind and offset of each scalar in a t that starts at
// base, in the order of tree.Const.Bits.
func (t *Type) Scalars(base int, f func(kind tree.Kind, offset int)) {
	switch t.Class {
	case tree.Scalar, tree.Vector, tree.Matrix:
		for col := range t.Cols {
			for row := range t.Rows {
				f(t.Kind, base+t.Offset(col, row))
			}
		}
	case tree.Array:
		for i := range t.Len {
			t.Element.Scalars(base+i*t.Stride, f)
		}
	case tree.Struct:
		for _, m := range t.Members {
			m.Type.Scalars(base+m.Offset, f)
		}
	default:
		f(tree.Uint, base)
	}
}

// Records describes a block as a table: Head bytes of other members, then rows
// of type Row, each Stride bytes. The rows are the elements of the block's array
// of run-time length, or of its only member if that is an array. Any other block
// is a single row.
type Records struct {
	Name   string // of the array, or of the block
	Head   int
	Row    *Type
	Stride int
	Count  int // 0 when it depends on the buffer
}

// Records returns the block t as a table.
func (t *Type) Records() Records {
	m, ok := t.Tail()
	if !ok && len(t.Members) == 1 && t.Members[0].Type.Class == tree.Array {
		m, ok = t.Members[0], true
	}
	if !ok {
		return Records{Name: t.Name, Row: t, Stride: t.Size, Count: 1}
	}
	return Records{Name: m.Name, Head: m.Offset, Row: m.Type.Element, Stride: m.Type.Stride, Count: m.Type.Len}
}
