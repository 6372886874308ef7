package host

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Fits says whether a buffer of one e, or several, can back a block. It can if e is a byte, one
// row of the block's array, the whole block, or a number of which the block is
// densely made. Otherwise the error names the first difference and the Go type
// that would fit.
func (e *Element) Fits(block *layout.Type, several bool) error {
	advise := func(err error, advice string) error {
		return fmt.Errorf("%w; %w", err, remedy.FitBlock{Block: block.Name, Given: e.Type, Advice: advice})
	}
	rows := block.Records()
	kind, count := ScalarOf(e.Type)
	if kind == tree.Uint8 || count == 1 && dense(block, kind) {
		return nil
	}
	if rows.Row.Class == tree.Scalar && rows.Head == 0 && e.Type.Kind() != reflect.Struct {
		if kind, _ = ScalarOf(innermost(e.Type)); kind != tree.NoKind && dense(block, kind) {
			return nil
		}
	}
	whole := e.match(block, block.Name)
	if whole == nil && e.Size < block.End() {
		whole = fmt.Errorf("%v has %d bytes and %s has %d", e.Type, e.Size, block.Name, block.End())
	}
	if tail, grows := block.Tail(); whole == nil && several && grows {
		whole = e.matchLater(tail)
	}
	if rows.Row == block || rows.Head > 0 {
		if whole == nil {
			return nil
		}
		advice := "this type would fit:\n\n" + block.GoType(block.Size, nil)
		if rows.Head > 0 && rows.Count == 0 {
			advice = "the block has members before its array, so use a buffer of bytes, give them a block of their own, " +
				"or use one element of this type, with N rows:\n\n" + withRows(block, rows)
		}
		return advise(whole, advice)
	}
	err := e.match(rows.Row, rows.Name+"[0]")
	if err == nil && e.Size != rows.Stride {
		err = fmt.Errorf("%s[1] is at offset %d in GLSL and %d in Go", rows.Name, rows.Stride, e.Size)
	}
	if err == nil || whole == nil && e.isBlock(block) {
		return nil
	}
	fitting := rows.Row.GoType(rows.Stride, nil)
	if !strings.Contains(fitting, "\n") {
		return advise(err, "this type would fit: "+fitting)
	}
	return advise(err, "this type would fit:\n\n"+fitting)
}

// withRows returns the Go type of a block that ends in a run-time array.
func withRows(block *layout.Type, rows layout.Records) string {
	row := strings.ReplaceAll(rows.Row.GoType(rows.Stride, nil), "\n", "\n\t")
	return strings.TrimSuffix(block.GoType(block.Size, nil), "}") + "\t" + layout.GoName(rows.Name) + " [N]" + row + "\n}"
}

// isBlock reports whether e is meant as the whole of a block that is one array:
// it is an array, or a struct that holds one under the same name.
func (e *Element) isBlock(block *layout.Type) bool {
	if e.Type.Kind() == reflect.Struct {
		i := fieldFor(e.Type, block.Members[0].Name)
		return i >= 0 && e.Type.Field(i).Type.Kind() == reflect.Array
	}
	return e.Type.Kind() == reflect.Array && e.Type.Len() == block.Members[0].Type.Len
}

func innermost(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Array {
		t = t.Elem()
	}
	return t
}

// dense reports whether t is made of one kind of scalar, with no gaps between them.
func dense(t *layout.Type, kind tree.Kind) bool {
	switch t.Class {
	case tree.Struct:
		next := 0
		for _, m := range t.Members {
			if m.Offset != next || !dense(m.Type, kind) {
				return false
			}
			next += m.Type.End()
		}
		return true
	case tree.Array:
		return dense(t.Element, kind) && t.Stride == t.Element.End()
	case tree.AtomicCounter:
		return kind == tree.Uint
	default:
		return holds(kind, t.Kind) && t.End() == t.Components()*kind.Size()
	}
}

// match checks that e has a number of the right kind wherever t has one.
func (e *Element) match(t *layout.Type, path string) error {
	if err := matchNames(e.Type, 0, t, 0, path); err != nil {
		return err
	}
	return e.matchScalars(t, 0, path, false)
}

// checkedRows is how many rows of a long array are compared: it is regular on both sides.
const checkedRows = 64

// matchLater checks the rows of a run-time array that lie in the elements after the first.
func (e *Element) matchLater(tail layout.Member) (err error) {
	t := tail.Type
	first := max(e.Size-tail.Offset, 0) / t.Stride
	for i := first; i < first+checkedRows && err == nil; i++ {
		err = e.matchScalars(t.Element, tail.Offset+i*t.Stride, tail.Name+"["+strconv.Itoa(i)+"]", true)
	}
	return err
}

// sameRows reports whether a Go array is divided as a GLSL array or matrix is. It
// may be cut finer or coarser where there is no padding to misplace, and it may
// be plain numbers that spell out the padding too.
func sameRows(goType reflect.Type, t *layout.Type) bool {
	item := goType.Elem()
	stride := int(item.Size())
	switch {
	case stride == t.Stride, t.Class == tree.Array && t.Len == 1:
		return true
	case stride == 0 || stride%t.Stride != 0 && t.Stride%stride != 0:
		return false
	case item.Kind() != reflect.Array && item.Kind() != reflect.Struct && t.Size > 0 && int(goType.Size()) >= t.End():
		return t.Class == tree.Matrix || t.Len != goType.Len()
	case t.Class == tree.Array && (t.Len == goType.Len() || t.Element.Class == tree.Struct):
		return false
	case t.Class == tree.Array && t.Stride%stride == 0 && item.Kind() == reflect.Array && t.Element.Stride == stride:
		return true // the columns of matrices, or the items of inner arrays, in one list
	}
	kind, _ := scalarAt(item, 0)
	return kind != tree.NoKind && dense(t, kind)
}

// matchNames checks that members and fields of the same name are in the same place.
func matchNames(goType reflect.Type, goOffset int, t *layout.Type, offset int, path string) error {
	if goType.Kind() == reflect.Array {
		return matchArray(goType, goOffset, t, offset, path)
	}
	if t.Class != tree.Struct || goType.Kind() != reflect.Struct {
		return nil
	}
	for i, m := range t.Members {
		at := fieldFor(goType, m.Name)
		if at < 0 && goType.NumField() == len(t.Members) && !hasBlank(goType) {
			at = i // the names differ, so the order says which is which
		}
		if at < 0 {
			continue
		}
		f := goType.Field(at)
		if goOffset+int(f.Offset) != offset+m.Offset {
			return fmt.Errorf("%s.%s is at offset %d in GLSL, and the field %s at %d in Go",
				path, m.Name, offset+m.Offset, f.Name, goOffset+int(f.Offset))
		}
		// Otherwise the error would be the offset of the next field, which is not at fault.
		if m.Type.Kind == tree.Float && innermost(f.Type).Kind() == reflect.Float64 {
			return fmt.Errorf("%s.%s at offset %d needs float32, which is GLSL's float, and the field %s at %d has float64",
				path, m.Name, offset+m.Offset, f.Name, goOffset+int(f.Offset))
		}
		if err := matchNames(f.Type, goOffset+int(f.Offset), m.Type, offset+m.Offset, path+"."+m.Name); err != nil {
			return err
		}
	}
	return nil
}

func matchArray(goType reflect.Type, goOffset int, t *layout.Type, offset int, path string) error {
	switch {
	case t.Class == tree.Struct && len(t.Members) == 1 && t.Members[0].Offset == 0:
		return matchArray(goType, goOffset, t.Members[0].Type, offset, path+"."+t.Members[0].Name)
	case t.Class != tree.Array && t.Class != tree.Matrix:
		return nil
	case !sameRows(goType, t):
		return fmt.Errorf("%s[1] is at offset %d in GLSL and %d in Go", path, offset+t.Stride, goOffset+int(goType.Elem().Size()))
	case t.Class == tree.Array && (t.Len == 1 || int(goType.Elem().Size()) == t.Stride):
		return matchNames(goType.Elem(), goOffset, t.Element, offset, path+"[0]")
	}
	return nil
}

func hasBlank(t reflect.Type) bool {
	for i := range t.NumField() {
		if t.Field(i).Name == "_" {
			return true
		}
	}
	return false
}

// matchScalars checks the kinds of t's numbers. With wrap, one e follows another.
func (e *Element) matchScalars(t *layout.Type, offset int, path string, wrap bool) (err error) {
	switch t.Class {
	case tree.Struct:
		for i := 0; i < len(t.Members) && err == nil; i++ {
			m := t.Members[i]
			err = e.matchScalars(m.Type, offset+m.Offset, path+"."+m.Name, wrap)
		}
	case tree.Array:
		count := t.Len
		if count == 0 { // as many rows as the Go type has room for
			count = (e.Size - offset + t.Stride - t.Element.End()) / t.Stride
		}
		for i := 0; i < count && err == nil; i++ {
			if i == checkedRows {
				i = count - 1
			}
			err = e.matchScalars(t.Element, offset+i*t.Stride, path+"["+strconv.Itoa(i)+"]", wrap)
		}
	default:
		t.Scalars(offset, func(want tree.Kind, at int) {
			inner := at
			if wrap {
				inner %= e.Size
			}
			if kind, found := scalarAt(e.Type, inner); err == nil && !holds(kind, want) {
				err = fmt.Errorf("%s needs a %s at offset %d, where %v has %s", path, layout.GoScalar(want), at, e.Type, found)
			}
		})
	}
	return err
}

// scalarAt returns the kind of the number that starts at an offset in t, and
// words for what is there.
func scalarAt(t reflect.Type, offset int) (tree.Kind, string) {
	if offset >= int(t.Size()) {
		return tree.NoKind, "ended"
	}
	switch t.Kind() {
	case reflect.Array:
		return scalarAt(t.Elem(), offset%int(t.Elem().Size()))
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			if inner := offset - int(f.Offset); f.Name != "_" && inner >= 0 && inner < int(f.Type.Size()) {
				kind, found := scalarAt(f.Type, inner)
				return kind, found + " in " + f.Name
			}
		}
		return tree.NoKind, "padding"
	}
	kind, _ := ScalarOf(t)
	if offset%kind.Size() != 0 {
		return tree.NoKind, "the middle of a " + t.Kind().String()
	}
	return kind, "a " + t.Kind().String()
}
