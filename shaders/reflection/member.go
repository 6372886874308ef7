package reflection

import (
	"math"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Member is a field of a block or struct. Its Offset is from the start of that.
type Member struct {
	Name   string `json:"name"`
	Offset int    `json:"offset"`
	Type
	// Default holds a plain uniform's initialiser, one scalar after another and
	// matrices by column. WGSL has no defaults: the host must write it.
	Default []any `json:"default,omitempty"`
}

// Type is a GLSL type as it lies in memory. Sizes and strides are in bytes.
type Type struct {
	GLSL string `json:"type"`
	Size int    `json:"size"`

	// These describe a scalar, vector or matrix. A bool is a 32-bit 0 or 1.
	Scalar   string `json:"scalar,omitempty"`
	Rows     int    `json:"rows,omitempty"`
	Columns  int    `json:"columns,omitempty"`
	RowMajor bool   `json:"rowMajor,omitempty"`

	// Stride is between an array's elements, or a matrix's columns (its rows if
	// RowMajor). An array with no Length takes it from the bound buffer.
	Stride  int   `json:"stride,omitempty"`
	Length  int   `json:"length,omitempty"`
	Element *Type `json:"element,omitempty"`

	Members []Member `json:"members,omitempty"`
}

func members(t *layout.Type) []Member {
	var list []Member
	for i, m := range t.Members {
		list = append(list, Member{m.Name, m.Offset, typeOf(m.Type), values(t.Fields[i].Default)})
	}
	return list
}

func typeOf(t *layout.Type) Type {
	d := Type{GLSL: t.String(), Size: t.Size, Stride: t.Stride, RowMajor: t.RowMajor, Members: members(t)}
	switch {
	case t.Element != nil:
		element := typeOf(t.Element)
		d.Length, d.Element = t.Len, &element
	case t.IsNumeric():
		d.Scalar, d.Rows, d.Columns = t.Kind.String(), t.Rows, t.Cols
	case t.Class == tree.AtomicCounter:
		d.Scalar, d.Rows, d.Columns = tree.Uint.String(), 1, 1
	}
	return d
}

func values(c *tree.Const) (list []any) {
	if c != nil {
		layout.Of(c.Type(), tree.Std430, false).Scalars(0, func(kind tree.Kind, _ int) {
			list = append(list, value(kind, c.Bits[len(list)]))
		})
	}
	return list
}

// value gives the floats that JSON lacks as the strings that JavaScript's Number reads.
func value(kind tree.Kind, bits uint64) any {
	switch x := eval.ToFloat(kind, bits); {
	case math.IsInf(x, 0):
		return either(x < 0, "-Infinity", "Infinity")
	case math.IsNaN(x):
		return "NaN"
	}
	return eval.GoValue(kind, bits)
}
