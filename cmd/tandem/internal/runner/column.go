package runner

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/window"
)

// A column is an image, or one number or vector in each of a buffer's elements.
type column struct {
	output          // which gives the rows
	path   []string // from an element to the number or vector
}

// column finds a name that may go on into the elements, as "bodies.position.x" does.
func (r *Runner) column(ref Ref) (*column, error) {
	parts := strings.Split(ref.Name, ".")
	known := len(parts)
	for ; known > 1; known-- {
		if _, err := r.find(Ref{Name: strings.Join(parts[:known], ".")}); err == nil {
			break
		}
	}
	ref.Name = strings.Join(parts[:known], ".")
	v, t, err := r.variable(ref)
	if err == nil && !t.Kind.IsBlock() && known < len(parts) {
		err = ref.mistakef("%s is an image, which is shown whole", ref.Name)
	}
	return &column{output{Ref: ref, variable: v, target: t}, parts[known:]}, err
}

// numbers says where a column lies in its buffer.
type numbers struct {
	layout.Records
	kind       tree.Kind
	components int
	width      int // of an array of arrays, or 0
}

// locate needs the buffer's size. Of a struct it takes the first member.
func (c *column) locate() (n numbers, err error) {
	n.Records = c.rows()
	for n.Row.Class == tree.Array && n.Row.Len*n.Row.Stride == n.Stride {
		n.width, n.Count, n.Stride, n.Row = n.Row.Len, n.Count*n.Row.Len, n.Row.Stride, n.Row.Element
	}
	path := c.path
	for len(n.Row.Members) > 0 {
		i := 0
		if len(path) > 0 {
			i = slices.IndexFunc(n.Row.Members, func(m layout.Member) bool { return m.Name == path[0] })
			if i < 0 {
				break
			}
			path = path[1:]
		}
		n.Head, n.Row = n.Head+n.Row.Members[i].Offset, n.Row.Members[i].Type
	}
	n.kind, n.components = n.Row.Kind, n.Row.Components()
	if len(path) == 1 && len(path[0]) == 1 && n.Row.Class == tree.Vector {
		if i := strings.Index("xyzwrgba", path[0]); i >= 0 && i%4 < n.components {
			n.Head, n.components, path = n.Head+i%4*n.kind.Size(), 1, nil
		}
	}
	switch {
	case len(path) > 0:
		return n, c.mistakef("%v has no part %s", n.Row.Type, strings.Join(path, "."))
	case n.Row.Class != tree.Scalar && n.Row.Class != tree.Vector:
		return n, c.mistakef("that is a %v; name a number or a vector", n.Row.Type)
	}
	return n, nil
}

var goTypes = map[tree.Kind]any{
	tree.Half: compute.Half(0), tree.Float: float32(0), tree.Double: float64(0), tree.Bool: uint32(0),
	tree.Int8: int8(0), tree.Int16: int16(0), tree.Int: int32(0), tree.Int64: int64(0),
	tree.Uint8: uint8(0), tree.Uint16: uint16(0), tree.Uint: uint32(0), tree.Uint64: uint64(0),
}

// in returns the numbers of a buffer as a window takes them.
func (n numbers) in(buffer *compute.Buffer[byte]) (window.Data, error) {
	element := reflect.ArrayOf(n.components, reflect.TypeOf(goTypes[n.kind]))
	view, err := buffer.View(min(n.Head, buffer.Len()), min(n.Head+n.Count*n.Stride, buffer.Len()))
	return window.Strided{Bytes: view, Element: element, Stride: n.Stride}, err
}
