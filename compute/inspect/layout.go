package inspect

// MaxColumns is the most columns in a Table.
const MaxColumns = 1024

// Layout shows a resource's bytes as tables of numbers. A block has a table for
// each array at its top level and one, of a single row, for its other members.
// An image has one, with a row for each texel.
type Layout struct {
	Origin string // the GLSL block, Go type or image format that it comes from
	Size   int64  // of the resource, in bytes
	Extent [3]int // as in Resource
	Shape  []int  `json:",omitempty"` // as in Resource
	Tables []Table
}

// Table is Rows elements, Stride bytes apart, from Offset on.
type Table struct {
	Name    string
	Offset  int64
	Stride  int64
	Rows    int64
	Columns []Column
	Omitted int // columns past MaxColumns
}

// Column is one number in each row of a table.
type Column struct {
	Name   string // such as "position.x"
	Scalar Scalar
	Offset int64 // from the start of the row
	Shift  int   // of a packed scalar: its lowest bit in the word at Offset
}

// Scalar is a way to store one number. All are little-endian.
type Scalar string

// The scalars. A Bool takes four bytes; the norms are images' fixed-point formats.
const (
	Bool    Scalar = "bool"
	Int8    Scalar = "int8"
	Int16   Scalar = "int16"
	Int32   Scalar = "int32"
	Int64   Scalar = "int64"
	Uint8   Scalar = "uint8"
	Uint16  Scalar = "uint16"
	Uint32  Scalar = "uint32"
	Uint64  Scalar = "uint64"
	Float16 Scalar = "float16"
	Float32 Scalar = "float32"
	Float64 Scalar = "float64"
	Unorm8  Scalar = "unorm8"
	Unorm16 Scalar = "unorm16"
	Snorm8  Scalar = "snorm8"
	Snorm16 Scalar = "snorm16"
)

// The packed scalars are channels of a texel, which share a word of four bytes. The floats have no sign.
const (
	Unorm2  Scalar = "unorm2"
	Unorm10 Scalar = "unorm10"
	Uint2   Scalar = "uint2"
	Uint10  Scalar = "uint10"
	Float10 Scalar = "float10"
	Float11 Scalar = "float11"
)

// Size returns the size in bytes of the scalar or its word, or 0 if s is none of the above.
func (s Scalar) Size() int64 {
	switch s {
	case Int8, Uint8, Unorm8, Snorm8:
		return 1
	case Int16, Uint16, Float16, Unorm16, Snorm16:
		return 2
	case Bool, Int32, Uint32, Float32, Unorm2, Unorm10, Uint2, Uint10, Float10, Float11:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}
