package wgsl

import (
	"slices"
	"sort"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// shape is a WGSL type that keeps a GLSL type at the bytes where GLSL has it.
// Where the value's own type does that, the shape is plain. Elsewhere a bool is a
// u32, an item has a wrapper for padding, and a vector or matrix may be an array.
type shape struct {
	*layout.Type
	name        string // once it is declared
	size, align int    // by WGSL's rules
	plain       bool
	uniform     bool // WGSL allows it in a uniform buffer

	atomic  bool   // a scalar
	item    *shape // the element, the column or row, or the component
	count   int    // of items
	listed  bool   // it is an array of its items
	free    bool   // in workgroup memory
	padded  bool   // each item is the member "value" of a larger struct
	members []*shape
	fields  []string
}

// atomics says which parts of a type are accessed atomically. Arrays are looked
// through, as an index may pick any element. Nil means none.
type atomics struct {
	all    bool
	fields map[int]*atomics
}

func (a *atomics) field(i int) *atomics {
	if a == nil || a.all {
		return a
	}
	return a.fields[i]
}

type shapeKey struct {
	l       *layout.Type
	atomics *atomics
	align   int  // the most that the shape's place guarantees
	free    bool // in workgroup memory, where nobody sees the bytes
	arrays  int  // how many lie directly around it
}

// lowBit returns the largest power of two that divides n and is at most limit.
func lowBit(n, limit int) int {
	if n == 0 {
		return limit
	}
	return min(n&-n, limit)
}

func (w *writer) shapeOf(key shapeKey) *shape {
	if s := w.shapes[key]; s != nil {
		return s
	}
	s := &shape{Type: key.l, uniform: true, free: key.free}
	switch key.l.Class {
	case tree.Vector:
		w.vectorShape(s, key)
	case tree.Matrix:
		w.matrixShape(s, key)
	case tree.Array:
		key := key
		key.l, key.arrays = s.Element, key.arrays+1
		w.listShape(s, key, s.Len, s.Stride)
		s.plain = s.item.plain && !s.padded
		if w.has(quirk.NestedArrays) && !key.free && !s.Element.IsNumeric() {
			s.plain = false
		}
	case tree.Struct:
		key := key
		key.align = lowBit(s.Size, key.align)
		w.structShape(s, key)
	default:
		s.size, s.align = s.Size, s.Size
		s.atomic = key.atomics != nil && s.Size == 4
		s.plain = !s.atomic && s.Kind != tree.Bool
	}
	w.shapes[key] = s
	return s
}

func numericLayout(t *tree.Type) *layout.Type { return layout.Of(t, tree.Std430, false) }

func (w *writer) vectorShape(s *shape, key shapeKey) {
	key.l = numericLayout(s.Item())
	s.item, s.size, s.align = w.shapeOf(key), s.Size, numericLayout(s.Type.Type).Align
	if s.item.atomic || s.align > key.align {
		w.listShape(s, key, s.Rows, s.item.size)
	}
	s.plain = s.item.plain && !s.listed
}

func (w *writer) matrixShape(s *shape, key shapeKey) {
	count, length := s.Cols, s.Rows
	if s.RowMajor {
		count, length = length, count
	}
	key.l = numericLayout(tree.VectorOf(s.Kind, length))
	// Native wgpu gives a matrix in an array of arrays no stride, so there it stays a list.
	if w.listShape(s, key, count, s.Stride); s.item.plain && !s.padded && (key.free || key.arrays < 2) &&
		(length > 2 || !w.has(quirk.TwoRowMembers)) {
		s.listed, s.uniform, s.plain = false, true, !s.RowMajor
	}
}

// listShape makes s an array of items with the given key.
func (w *writer) listShape(s *shape, item shapeKey, count, stride int) {
	item.align = lowBit(stride, item.align)
	s.item, s.count, s.listed = w.shapeOf(item), count, true
	s.size, s.align = count*stride, s.item.align
	s.padded = !item.free && layout.RoundUp(s.item.size, s.item.align) != stride
	s.uniform = s.item.uniform && stride%16 == 0
}

func (w *writer) structShape(s *shape, key shapeKey) {
	s.plain, s.align, s.fields = true, 1, fieldNames(s.Type.Type)
	for i, m := range s.Members {
		member := w.shapeOf(shapeKey{m.Type, key.atomics.field(i), lowBit(m.Offset, key.align), key.free, 0})
		s.members = append(s.members, member)
		s.plain = s.plain && member.plain && (key.free || m.Offset == layout.RoundUp(s.size, member.align))
		s.size, s.align = max(s.size, m.Offset+member.size), max(s.align, member.align)
	}
	s.size = layout.RoundUp(s.size, s.align)
	s.uniform = len(s.misfits()) == 0
}

// misfits returns the members of a struct that WGSL does not allow in a uniform
// buffer, where arrays and structs must take whole rows of 16 bytes.
func (s *shape) misfits() []int {
	var list []int
	order := s.order()
	for n, i := range order {
		member, offset := s.members[i], s.Members[i].Offset
		crowded := n+1 < len(order) && s.Members[order[n+1]].Offset < offset+layout.RoundUp(member.size, 16)
		if !member.uniform || (member.listed || member.Class == tree.Struct) && (offset%16 != 0 || crowded) {
			list = append(list, i)
		}
	}
	return list
}

// order returns the members by offset, which Vulkan's dialect lets differ from
// the order of their declaration.
func (s *shape) order() []int {
	order := make([]int, len(s.Members))
	for i := range order {
		order[i] = i
	}
	sort.SliceStable(order, func(i, j int) bool { return s.Members[order[i]].Offset < s.Members[order[j]].Offset })
	return order
}

// shapeName returns the WGSL type of s, and declares it if need be.
func (w *writer) shapeName(s *shape) string {
	if s.name == "" {
		s.name = w.newShapeName(s)
	}
	return s.name
}

func (w *writer) newShapeName(s *shape) string {
	switch {
	case s.plain:
		return w.typeName(s.Type.Type)
	case s.atomic && s.Kind == tree.Int:
		return "atomic<i32>"
	case s.atomic:
		return "atomic<u32>"
	case s.padded:
		member := sized(s.Stride, "value: "+w.shapeName(s.item))
		return arrayName(w.define(&w.types, "struct", "Padded_"+w.tag(s.item.Type.Type), structBody([]string{member})), s.count)
	case s.listed:
		return arrayName(w.shapeName(s.item), s.count)
	case s.Class == tree.Struct:
		return w.declareStruct(s, s.Name+"_stored", nil)
	case s.Class == tree.Matrix:
		return w.typeName(tree.MatrixOf(s.Kind, s.Rows, s.Cols))
	}
	return w.typeName(s.WithKind(tree.Uint))
}

func sized(size int, member string) string { return "@size(" + strconv.Itoa(size) + ") " + member }

// declareStruct declares a struct with the members of s, or with windows in place
// of the members that lie in those.
func (w *writer) declareStruct(s *shape, want string, windows []window) string {
	type member struct {
		text                string
		offset, size, align int
	}
	var list []member
	for _, i := range s.order() {
		offset := s.Members[i].Offset
		if win, ok := windowAt(windows, offset); !ok {
			list = append(list, member{s.fields[i] + ": " + w.shapeName(s.members[i]), offset, s.members[i].size, s.members[i].align})
		} else if len(list) == 0 || list[len(list)-1].offset != win.start {
			list = append(list, member{win.name + ": " + win.typeName(), win.start, win.end - win.start, 16})
		}
	}
	var lines []string
	if gap := list[0].offset; gap%4 != 0 {
		lines = append(lines, sized(gap, s.spareField("unused")+": "+w.scalarName(tree.Half)))
	} else if gap > 0 {
		lines = append(lines, sized(gap, s.spareField("unused")+": u32"))
	}
	for n, m := range list {
		if n+1 < len(list) && !s.free {
			if next := list[n+1]; next.offset < m.offset+m.size {
				w.unsupported(w.at, "members that overlap", "give those of "+s.Name+" more room with layout(offset)")
			} else if layout.RoundUp(m.offset+m.size, next.align) != next.offset {
				m.text = sized(next.offset-m.offset, m.text)
			}
		}
		lines = append(lines, m.text)
	}
	return w.define(&w.types, "struct", want, structBody(lines))
}

// spareField returns a name that no member has.
func (s *shape) spareField(name string) string {
	for slices.Contains(s.fields, name) {
		name += "_"
	}
	return name
}
