package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxSlots bounds the values in one element.
const maxSlots = 1 << 20

// An Element describes one row of a buffer: its values, their names and their
// places. [ElementFor] and [ElementOf] make one. It is immutable.
type Element struct {
	name     string // of the buffer; it heads the column of a lone number
	typeName string
	stride   int
	root     *node
	slots    []slot // in the order of declaration; matrices by column
}

// A scalar is a type of number or bool. A bool has four bytes in GLSL, and else one.
type scalar struct {
	kind tree.Kind
	size int
}

func scalarOf(kind tree.Kind) scalar { return scalar{kind, kind.Size()} }

// A slot is one scalar in an element.
type slot struct {
	scalar
	offset int
}

func (s slot) load(element []byte) uint64 { return eval.Load(element[s.offset:], s.size) }

func (s slot) store(element []byte, bits uint64) { eval.Store(element[s.offset:], s.size, bits) }

// scalars holds each type by NumPy's code for it: a letter and the size.
var scalars = map[string]tree.Kind{
	"b1": tree.Bool, "i1": tree.Int8, "i2": tree.Int16, "i4": tree.Int, "i8": tree.Int64,
	"u1": tree.Uint8, "u2": tree.Uint16, "u4": tree.Uint, "u8": tree.Uint64, "f2": tree.Half, "f4": tree.Float, "f8": tree.Double,
}

// A node is a type without its offsets: a scalar, a list or a struct.
type node struct {
	scalar  scalar
	item    *node // of a vector, matrix or array
	length  int
	vector  bool // the items are called x, y, z and w
	complex bool // it is a vector of two floats that Go and NumPy take for one number
	fields  []field
}

type field struct {
	name string
	*node
}

// ElementOf describes the rows of a GLSL block, as [layout.Type.Records] gives
// them. Members that come before the rows are no part of a file.
func ElementOf(rows layout.Records) (*Element, error) {
	if rows.Row == nil || rows.Row.Components() == 0 || rows.Stride < rows.Row.End() {
		return nil, fmt.Errorf("%s has no values, or a stride too short for them", rows.Name)
	}
	if rows.Row.Components() > maxSlots {
		return nil, tooLarge(rows.Row.String())
	}
	e := &Element{name: cmp.Or(rows.Name, "value"), typeName: rows.Row.String(), stride: rows.Stride, root: glslNode(rows.Row.Type)}
	rows.Row.Scalars(0, func(kind tree.Kind, offset int) {
		e.slots = append(e.slots, slot{scalarOf(kind), offset})
	})
	return e, nil
}

func (e *Element) check() error {
	if e == nil || e.root == nil {
		return errors.New("the Element is empty; make it with ElementFor or ElementOf")
	}
	return nil
}

func tooLarge(typeName string) error {
	return fmt.Errorf("one %s holds more than %d values, which is too many for a row; use raw bytes", typeName, maxSlots)
}

func glslNode(t *tree.Type) *node {
	switch t.Class {
	case tree.Scalar:
		return &node{scalar: scalarOf(t.Kind)}
	case tree.Vector, tree.Matrix, tree.Array:
		item := glslNode(t.Item())
		item.vector = item.vector && t.Class != tree.Matrix
		return &node{item: item, length: t.Items(), vector: t.Class == tree.Vector}
	case tree.Struct:
		n := &node{}
		for _, f := range t.Fields {
			n.fields = append(n.fields, field{f.Name, glslNode(f.Type)})
		}
		return n
	}
	return &node{scalar: scalarOf(tree.Uint)} // an atomic counter
}

// ElementFor describes a Go type: a number, a bool, or arrays and structs of
// them. An array of two to four numbers counts as a vector. A field's name can be
// changed with a tag such as `datafile:"sepal length"`. Fields that are called _
// or tagged "-" are padding.
func ElementFor[T any]() (*Element, error) {
	t := reflect.TypeFor[T]()
	e := &Element{name: "value", typeName: t.String(), stride: int(t.Size())}
	var err error
	if e.root, err = e.addGo(t, 0); err != nil {
		return nil, err
	}
	return e, nil
}

// addGo adds the slots of a t at offset.
func (e *Element) addGo(t reflect.Type, offset int) (*node, error) {
	before := len(e.slots)
	n := &node{}
	var err error
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		for i := 0; i < t.Len() && err == nil; i++ {
			n.item, err = e.addGo(t.Elem(), offset+i*int(t.Elem().Size()))
		}
		n.length = t.Len()
		n.vector = n.length >= 2 && n.length <= 4 && len(e.slots)-before == n.length
	case kind == reflect.Struct:
		n.fields, err = e.addGoFields(t, offset)
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		part := scalarOf(scalars[fmt.Sprint("f", t.Size()/2)])
		n = &node{item: &node{scalar: part}, length: 2, vector: true, complex: true}
		e.slots = append(e.slots, slot{part, offset}, slot{part, offset + part.size})
	case kind >= reflect.Bool && kind <= reflect.Float64:
		n.scalar = goScalar(t)
		e.slots = append(e.slots, slot{n.scalar, offset})
	}
	switch {
	case err != nil:
		return nil, err
	case len(e.slots) == before:
		return nil, fmt.Errorf("a buffer cannot hold %v: use numbers, bools, and arrays and structs of them", t)
	case len(e.slots) > maxSlots:
		return nil, tooLarge(e.typeName)
	}
	return n, nil
}

func (e *Element) addGoFields(t reflect.Type, offset int) (fields []field, err error) {
	for f := range t.Fields() {
		name := cmp.Or(f.Tag.Get("datafile"), f.Name)
		if f.Type.Size() == 0 {
			continue
		}
		// Padding is checked too: raw bytes must never become a pointer.
		before := len(e.slots)
		n, err := e.addGo(f.Type, offset+int(f.Offset))
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", f.Name, err)
		}
		if name == "_" || name == "-" {
			e.slots = e.slots[:before]
		} else {
			fields = append(fields, field{name, n})
		}
	}
	return fields, nil
}

// goScalar goes by the first letter of the kind's name, which is NumPy's too.
// A uint16 that converts itself to a float32, as compute.Half does, is a 16-bit float.
func goScalar(t reflect.Type) scalar {
	if t.Kind() == reflect.Uint16 && t.Implements(reflect.TypeFor[interface{ Float32() float32 }]()) {
		return scalarOf(tree.Half)
	}
	return scalar{scalars[fmt.Sprintf("%.1s%d", t.Kind(), t.Size())], int(t.Size())}
}

// Stride returns the bytes from one element to the next.
func (e *Element) Stride() int { return e.stride }

// base returns what the lists in n are made of, and their lengths.
func (n *node) base() (base *node, lengths []int) {
	for ; n.item != nil && !n.complex; n = n.item {
		lengths = append(lengths, n.length)
	}
	return n, lengths
}

func (e *Element) isStruct() bool {
	n := e.root
	for n.item != nil {
		n = n.item
	}
	return n.fields != nil
}

// hasGroupsOf reports whether a list of n values is whole elements, or a list
// within one, such as a matrix's column. A struct's values may be grouped freely.
func (e *Element) hasGroupsOf(n int) bool {
	size := len(e.slots)
	for part := e.root; part.item != nil && size != n; part = part.item {
		if part.item.item != nil {
			size /= part.length
		}
	}
	return size == n || n%len(e.slots) == 0 || e.isStruct()
}

// dense reports whether the element is values of one type with no padding.
func (e *Element) dense(of scalar) bool {
	for i, s := range e.slots {
		if s.scalar != of || s.offset != i*of.size {
			return false
		}
	}
	return e.stride == len(e.slots)*of.size && of.kind != tree.Bool
}

// takes says, for an error, what the element needs.
func (e *Element) takes() string {
	if len(e.slots) == 1 && !e.isStruct() {
		return fmt.Sprintf("one %s takes 1 value", e.typeName)
	}
	return fmt.Sprintf("one %s takes %d (%s)", e.typeName, len(e.slots), list(e.columnNames()))
}
