// Package tree is the typed tree of a compute shader. The checker builds it,
// passes rewrite copies of it, the writers print it and the CPU device runs it.
//
// In a checked tree every expression has its type, every implicit conversion is
// a Convert node, every constant expression is a Const, and nothing recurses.
// Expressions keep GLSL's side effects; operands are evaluated left to right.
//
// The package serves authors of backends. It is unstable: any release may change it.
package tree

import (
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/diag"
)

// Kind is the kind of a scalar, or of the components of a vector or matrix.
type Kind uint8

// The scalar kinds.
const (
	NoKind Kind = iota
	Bool
	Int
	Uint
	Float
	Double
	Half
	Int64
	Uint64
	Int16
	Uint16
	Int8
	Uint8
	kindCount
)

var kinds = [kindCount]struct {
	name, prefix string
	size         int
}{
	NoKind: {"void", "", 0}, Bool: {"bool", "b", 4}, Int: {"int", "i", 4}, Uint: {"uint", "u", 4},
	Float: {"float", "", 4}, Double: {"double", "d", 8}, Half: {"float16_t", "f16", 2},
	Int64: {"int64_t", "i64", 8}, Uint64: {"uint64_t", "u64", 8},
	Int16: {"int16_t", "i16", 2}, Uint16: {"uint16_t", "u16", 2},
	Int8: {"int8_t", "i8", 1}, Uint8: {"uint8_t", "u8", 1},
}

// String returns the GLSL name of the scalar type.
func (k Kind) String() string { return kinds[k].name }

// Size returns the bytes that the scalar takes in a buffer. A bool takes four.
func (k Kind) Size() int { return kinds[k].size }

// Feature returns what a device needs in order to have the kind, if anything.
func (k Kind) Feature() Features {
	return [kindCount]Features{
		Double: FeatureDouble, Half: FeatureHalf, Int64: FeatureInt64, Uint64: FeatureInt64,
		Int16: FeatureInt16, Uint16: FeatureInt16, Int8: FeatureInt8, Uint8: FeatureInt8,
	}[k]
}

// IsFloat reports whether k is a floating-point kind of any width.
func (k Kind) IsFloat() bool { return k == Float || k == Double || k == Half }

// IsSigned reports whether k is a signed integer kind of any width.
func (k Kind) IsSigned() bool { return k == Int || k == Int64 || k == Int16 || k == Int8 }

// IsUnsigned reports whether k is an unsigned integer kind of any width.
func (k Kind) IsUnsigned() bool { return k == Uint || k == Uint64 || k == Uint16 || k == Uint8 }

// IsInteger reports whether k is an integer kind of any width.
func (k Kind) IsInteger() bool { return k.IsSigned() || k.IsUnsigned() }

// Class is the shape of a Type.
type Class uint8

// The classes. Those from Image on are opaque.
const (
	Void Class = iota
	Scalar
	Vector
	Matrix
	Array
	Struct
	// Cooperative is a coopmat. It is like an array of Elem whose length only the device
	// knows, but a Const has one scalar for all of it. See shaders.Options.Matrices.
	Cooperative
	String        // the format of debugPrintfEXT or the message of assert
	Image         // image2D and its kin
	Combined      // sampler2D and its kin: a texture with a sampler
	Texture       // Vulkan's texture2D and its kin
	Sampler       // Vulkan's sampler and samplerShadow
	AtomicCounter // atomic_uint
)

// Dim is the dimensionality of an image or texture.
type Dim uint8

// The dimensionalities.
const (
	Dim1D Dim = iota + 1
	Dim2D
	Dim3D
	DimCube
	DimRect
	DimBuffer
)

// String returns the suffix that GLSL's type names have.
func (d Dim) String() string { return [...]string{"", "1D", "2D", "3D", "Cube", "2DRect", "Buffer"}[d] }

// Type is a GLSL type. Types are immutable. Scalars, vectors, matrices and
// structs have one *Type each; compare the others with Equal.
type Type struct {
	Class Class
	Kind  Kind // of the components, or of an image's or texture's texels
	Rows  int  // components of a vector or of a matrix's column; 1 for a scalar
	Cols  int  // columns of a matrix; 1 for a scalar or vector

	Elem *Type // of an array or a cooperative matrix
	Len  int   // of an array; 0 when its length comes from the bound buffer
	Tile Tile  // of a cooperative matrix

	Name   string // of a struct or block
	Fields []Field

	Dim                           Dim
	Arrayed, Shadow, Multisampled bool
}

// Field is a member of a struct or block.
type Field struct {
	Name string
	Type *Type
	At   diag.Pos

	Precise bool

	// The rest is set only for members of blocks, with the block's own
	// qualifiers and the defaults in force already merged in.
	Offset    int // from layout(offset), if HasOffset
	HasOffset bool
	Align     int // from layout(align), or 0
	RowMajor  bool
	Memory    Memory
	Default   *Const // a plain uniform's initialiser, or the contents of a table that a pass has moved here
}

// VoidType is the result of a function that returns nothing.
var VoidType = &Type{}

// StringType is the type of a string literal.
var StringType = &Type{Class: String}

var numeric = func() (table [kindCount][4][4]Type) {
	for k := range table {
		for c := range 4 {
			for r := range 4 {
				t := Type{Class: Matrix, Kind: Kind(k), Cols: c + 1, Rows: r + 1}
				if c == 0 {
					t.Class = Scalar + Class(min(r, 1))
				}
				table[k][c][r] = t
			}
		}
	}
	return table
}()

// ScalarOf returns the scalar type of a kind.
func ScalarOf(k Kind) *Type { return &numeric[k][0][0] }

// VectorOf returns the vector of n components, or the scalar when n is 1.
func VectorOf(k Kind, n int) *Type { return &numeric[k][0][n-1] }

// MatrixOf returns the matrix of that shape, or the vector or scalar when cols is 1.
func MatrixOf(k Kind, cols, rows int) *Type { return &numeric[k][cols-1][rows-1] }

// ArrayOf returns the array of n elements; with n 0, one of run-time length.
func ArrayOf(elem *Type, n int) *Type { return &Type{Class: Array, Elem: elem, Len: n} }

// IsNumeric reports whether t is a scalar, vector or matrix, of bools too.
func (t *Type) IsNumeric() bool { return t.Class >= Scalar && t.Class <= Matrix }

// IsOpaque reports whether t is a handle to a resource rather than data.
func (t *Type) IsOpaque() bool { return t.Class >= Image }

// WithKind returns the numeric type of t's shape with another kind.
func (t *Type) WithKind(k Kind) *Type { return MatrixOf(k, t.Cols, t.Rows) }

// Item returns the type that indexing t gives, or nil if it cannot be indexed.
func (t *Type) Item() *Type {
	switch t.Class {
	case Vector:
		return ScalarOf(t.Kind)
	case Matrix:
		return VectorOf(t.Kind, t.Rows)
	default:
		return t.Elem
	}
}

// Items returns how many items indexing t can reach; 0 for a run-time length.
func (t *Type) Items() int {
	switch t.Class {
	case Vector:
		return t.Rows
	case Matrix:
		return t.Cols
	default:
		return t.Len
	}
}

// Base returns t without its array dimensions.
func (t *Type) Base() *Type {
	for t.Class == Array {
		t = t.Elem
	}
	return t
}

// Components returns the number of scalars in t. An opaque handle or a cooperative matrix counts as one.
func (t *Type) Components() int {
	switch t.Class {
	case Void, String:
		return 0
	case Scalar, Vector, Matrix:
		return t.Rows * t.Cols
	case Array:
		return t.Len * t.Elem.Components()
	case Struct:
		n := 0
		for i := range t.Fields {
			n += t.Fields[i].Type.Components()
		}
		return n
	default:
		return 1
	}
}

// Equal reports whether t and u are the same type.
func (t *Type) Equal(u *Type) bool {
	switch {
	case t == u:
		return true
	case t.Class != u.Class:
		return false
	case t.Class == Array, t.Class == Cooperative:
		return t.Len == u.Len && t.Tile == u.Tile && t.Elem.Equal(u.Elem)
	}
	return t.IsOpaque() && t.Kind == u.Kind && t.Dim == u.Dim &&
		t.Arrayed == u.Arrayed && t.Shadow == u.Shadow && t.Multisampled == u.Multisampled
}

// String returns the type as GLSL writes it.
func (t *Type) String() string {
	prefix := kinds[t.Kind].prefix
	switch t.Class {
	case Void, Scalar:
		return t.Kind.String()
	case Vector:
		return prefix + "vec" + strconv.Itoa(t.Rows)
	case Matrix:
		if t.Cols == t.Rows {
			return prefix + "mat" + strconv.Itoa(t.Cols)
		}
		return prefix + "mat" + strconv.Itoa(t.Cols) + "x" + strconv.Itoa(t.Rows)
	case Array:
		s := t.Base().String()
		for ; t.Class == Array; t = t.Elem {
			s += "[" + when(t.Len > 0, strconv.Itoa(t.Len)) + "]"
		}
		return s
	case Struct:
		return t.Name
	case Cooperative:
		return t.Tile.format(t.Elem)
	case String:
		return "string"
	case AtomicCounter:
		return "atomic_uint"
	}
	stem := [...]string{"image", "sampler", "texture", "sampler"}[t.Class-Image]
	return prefix + stem + t.Dim.String() + when(t.Multisampled, "MS") + when(t.Arrayed, "Array") + when(t.Shadow, "Shadow")
}

func when(on bool, s string) string {
	if on {
		return s
	}
	return ""
}
