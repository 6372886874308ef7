package contents

import (
	"io"
	"slices"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/internal/web/dashlink"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// WriteBytes copies a whole resource to w.
func WriteBytes(w io.Writer, size int64, read Read) error {
	for done := int64(0); done < size; done += dashlink.MaxRead {
		data, err := read(done, min(dashlink.MaxRead, size-done))
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// WriteFile writes the selected rows as .npy or CSV. Given its extent or shape, a whole
// image or array keeps its axes in .npy. Fixed-point texels are written as their integers.
func (t *Table) WriteFile(w io.Writer, format datafile.Format, extent [3]int, shape ...int) error {
	if len(shape) == 0 || t.Count != t.Rows {
		shape = []int{int(t.Count)}
	}
	isImage := extent[0] > 0 && int64(extent[0])*int64(extent[1])*int64(extent[2]) == t.Count
	if isImage {
		shape = []int{extent[2], extent[1], extent[0]}
		if extent[2] == 1 {
			shape = shape[1:]
		}
	}
	columns, span, unpack := t.unpacked()
	element, err := datafile.ElementOf(layout.Records{Name: t.Name, Row: rowType(t.Name, columns, span, isImage && format == datafile.NPY), Stride: span})
	if err != nil {
		return err
	}
	file, err := datafile.NewWriter(w, format, element, shape...)
	if err != nil {
		return err
	}
	err = t.chunks(func(first, rows int64) error {
		data, err := t.fetch(t.read, first, rows)
		for i := int64(0); i < rows && err == nil; i++ {
			_, err = file.Write(unpack(t.row(data, i)))
		}
		return err
	})
	if err != nil {
		return err
	}
	return file.Close()
}

// unpacked returns the columns and the size of a row in a file, and what makes one. Files
// have no packed scalars, so the channels of such a texel each take their kind's bytes.
func (t *Table) unpacked() (columns []inspect.Column, span int, unpack func(row []byte) []byte) {
	if !slices.ContainsFunc(t.Columns, func(c inspect.Column) bool { return packed[c.Scalar].width > 0 }) {
		return t.Columns, int(t.span), func(row []byte) []byte { return row }
	}
	var loads []func([]byte) uint64
	for _, c := range t.Columns {
		loads, columns = append(loads, loader(c)), append(columns, inspect.Column{Name: c.Name, Scalar: c.Scalar, Offset: int64(span)})
		span += kinds[c.Scalar].Size()
	}
	wide := make([]byte, span)
	return columns, span, func(row []byte) []byte {
		for i, c := range columns {
			eval.Store(wide[c.Offset:], kinds[c.Scalar].Size(), loads[i](row))
		}
		return wide
	}
}

var kinds = map[inspect.Scalar]tree.Kind{
	inspect.Bool: tree.Bool,
	inspect.Int8: tree.Int8, inspect.Int16: tree.Int16, inspect.Int32: tree.Int, inspect.Int64: tree.Int64,
	inspect.Uint8: tree.Uint8, inspect.Uint16: tree.Uint16, inspect.Uint32: tree.Uint, inspect.Uint64: tree.Uint64,
	inspect.Float16: tree.Half, inspect.Float32: tree.Float, inspect.Float64: tree.Double,
	inspect.Unorm8: tree.Uint8, inspect.Unorm16: tree.Uint16, inspect.Snorm8: tree.Int8, inspect.Snorm16: tree.Int16,
	inspect.Unorm2: tree.Uint16, inspect.Unorm10: tree.Uint16, inspect.Uint2: tree.Uint16, inspect.Uint10: tree.Uint16,
	inspect.Float10: tree.Float, inspect.Float11: tree.Float,
}

// rowType is a vector where the row is one, which NumPy loads as a plain
// array, and else a struct with a field for each column.
func rowType(name string, columns []inspect.Column, span int, anyNames bool) *layout.Type {
	first := kinds[columns[0].Scalar]
	isVector := len(columns) <= 4
	row := &layout.Type{Type: &tree.Type{Class: tree.Struct, Name: name}, Size: span}
	for i, c := range columns {
		scalar := layout.Of(tree.ScalarOf(kinds[c.Scalar]), tree.Std430, false)
		isVector = isVector && kinds[c.Scalar] == first && c.Offset == int64(i*scalar.Size) &&
			(anyNames || len(columns) == 1 || slices.Index([]string{"x", "y", "z", "w"}, c.Name) == i)
		row.Fields = append(row.Fields, tree.Field{Name: c.Name, Type: scalar.Type})
		row.Members = append(row.Members, layout.Member{Name: c.Name, Offset: int(c.Offset), Type: scalar})
	}
	if isVector {
		return layout.Of(tree.VectorOf(first, len(columns)), tree.Std430, false)
	}
	return row
}
