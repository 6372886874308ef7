package observe

import (
	"cmp"
	"reflect"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/compute/internal/host"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var scalars = [...]inspect.Scalar{
	tree.NoKind: inspect.Uint32, // an atomic counter
	tree.Bool:   inspect.Bool,
	tree.Int8:   inspect.Int8, tree.Int16: inspect.Int16, tree.Int: inspect.Int32, tree.Int64: inspect.Int64,
	tree.Uint8: inspect.Uint8, tree.Uint16: inspect.Uint16, tree.Uint: inspect.Uint32, tree.Uint64: inspect.Uint64,
	tree.Half: inspect.Float16, tree.Float: inspect.Float32, tree.Double: inspect.Float64,
}

// columns gathers a table's columns.
type columns struct{ inspect.Table }

func (c *columns) full() bool { return len(c.Columns) == inspect.MaxColumns }

func (c *columns) add(name string, scalar inspect.Scalar, offset int) {
	if c.full() {
		c.Omitted++
		return
	}
	c.Columns = append(c.Columns, inspect.Column{Name: cmp.Or(name, "value"), Scalar: scalar, Offset: int64(offset)})
}

func member(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func item(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

func (c *columns) addGLSL(path string, t *layout.Type, offset int) {
	switch t.Class {
	case tree.Struct:
		for _, m := range t.Members {
			c.addGLSL(member(path, m.Name), m.Type, offset+m.Offset)
		}
	case tree.Array:
		for i := range t.Len {
			if c.full() {
				c.Omitted += (t.Len - i) * t.Element.Components()
				return
			}
			c.addGLSL(item(path, i), t.Element, offset+i*t.Stride)
		}
	case tree.Matrix:
		for i := range t.Cols * t.Rows {
			c.add(item(item(path, i/t.Rows), i%t.Rows), scalars[t.Kind], offset+t.Offset(i/t.Rows, i%t.Rows))
		}
	case tree.Vector:
		for i := range t.Rows {
			c.add(member(path, "xyzw"[i:i+1]), scalars[t.Kind], offset+t.Offset(0, i))
		}
	default:
		c.add(path, scalars[t.Kind], offset)
	}
}

// Block returns the tables of a block that is bound at offset in a buffer of
// size bytes. An array that is the whole block, and of run-time length, covers
// the whole buffer even if a view of it was bound.
func Block(block *layout.Type, offset, size int64) []inspect.Table {
	var tables []inspect.Table
	var plain columns // the members since the last array
	flush := func() {
		if len(plain.Columns) > 0 && plain.Offset >= 0 && plain.Offset+plain.Stride <= size {
			tables = append(tables, plain.Table)
		}
		plain = columns{}
	}
	for _, m := range parts("", 0, block) {
		start := offset + int64(m.Offset)
		if m.Type.Class == tree.Array {
			flush()
			if m.Type.Len == 0 && m.Offset == 0 {
				start %= int64(m.Type.Stride)
			}
			tables = append(tables, arrayTable(m, start, size)...)
			continue
		}
		if start < plain.Offset || len(plain.Columns)+m.Type.Components() > inspect.MaxColumns { // layout(offset) may go backwards
			flush()
		}
		if plain.Rows == 0 {
			plain.Name, plain.Offset, plain.Rows = m.Name, start, 1
		} else {
			plain.Name += ", " + m.Name
		}
		plain.addGLSL(m.Name, m.Type, int(start-plain.Offset))
		plain.Stride = max(plain.Stride, start-plain.Offset+int64(m.Type.End()))
	}
	flush()
	return tables
}

// parts returns a struct's members. One that would not fit a table's columns is taken
// apart: a struct into its own members, and an array of arrays into one long array.
func parts(path string, offset int, t *layout.Type) (list []layout.Member) {
	for _, m := range t.Members {
		m.Name, m.Offset = member(path, m.Name), offset+m.Offset
		for m.Type.Class == tree.Array && m.Type.Element.Class == tree.Array && m.Type.Element.Components() > inspect.MaxColumns {
			flat, long := *m.Type.Element, *m.Type.Element.Type
			long.Len *= m.Type.Len
			flat.Type, m.Type = &long, &flat
		}
		if m.Type.Class == tree.Struct && m.Type.Components() > inspect.MaxColumns {
			list = append(list, parts(m.Name, m.Offset, m.Type)...)
		} else {
			list = append(list, m)
		}
	}
	return list
}

// arrayTable returns the table of a block's array, or none if no element fits.
func arrayTable(m layout.Member, start, size int64) []inspect.Table {
	spare := size - start - int64(m.Type.Element.End())
	if spare < 0 || start < 0 {
		return nil
	}
	c := columns{inspect.Table{Name: m.Name, Offset: start, Stride: int64(m.Type.Stride)}}
	if c.Rows = spare/c.Stride + 1; m.Type.Len > 0 {
		c.Rows = min(c.Rows, int64(m.Type.Len))
	}
	c.addGLSL("", m.Type.Element, 0)
	return []inspect.Table{c.Table}
}

// Go returns the table of a buffer that no kernel has bound yet, by its Go element type.
func Go(element reflect.Type, size int64) []inspect.Table {
	c := columns{inspect.Table{Name: "data", Stride: int64(element.Size()), Rows: size / int64(element.Size())}}
	if c.addGo("", element, 0); len(c.Columns) == 0 {
		return nil
	}
	return []inspect.Table{c.Table}
}

func (c *columns) addGo(path string, t reflect.Type, offset int) {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			if f := t.Field(i); f.Name != "_" {
				c.addGo(member(path, f.Name), f.Type, offset+int(f.Offset))
			}
		}
	case reflect.Array:
		for i := 0; i < t.Len() && t.Size() > 0; i++ {
			before, wasFull := c.Omitted, c.full()
			if c.addGo(item(path, i), t.Elem(), offset+i*int(t.Elem().Size())); wasFull {
				c.Omitted += (t.Len() - i - 1) * (c.Omitted - before)
				return
			}
		}
	default:
		if kind, count := host.ScalarOf(t); count == 2 {
			c.add(member(path, "re"), scalars[kind], offset)
			c.add(member(path, "im"), scalars[kind], offset+kind.Size())
		} else {
			c.add(path, scalars[kind], offset)
		}
	}
}

// Texels returns the table of an image.
func Texels(format tree.Format, count int64) []inspect.Table {
	info, _ := format.Info()
	c := columns{inspect.Table{Name: "texels", Stride: int64(info.Size()), Rows: count}}
	family := [...]string{
		tree.EncodingFloat: "float", tree.EncodingUnorm: "unorm", tree.EncodingSnorm: "snorm", tree.EncodingInt: "int", tree.EncodingUint: "uint",
	}[info.Encoding]
	first := 0 // the channel's lowest bit
	for i, width := range info.Bits[:info.Channels] {
		if name, scalar := "rgba"[i:i+1], inspect.Scalar(family+strconv.Itoa(width)); width%8 == 0 {
			c.add(name, scalar, first/8)
		} else {
			c.Columns = append(c.Columns, inspect.Column{Name: name, Scalar: scalar, Shift: first})
		}
		first += width
	}
	return []inspect.Table{c.Table}
}
