package window

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

// Data is a *compute.Buffer of any element type, a *compute.Image or a Strided,
// on the window's device. Its numbers are drawn as float32.
type Data interface{ Device() *compute.Device }

// Strided is a buffer whose element type is known only at run time.
type Strided struct {
	// Bytes starts with an element, and has another every Stride bytes.
	Bytes   *compute.Buffer[byte]
	Element reflect.Type
	Stride  int
}

// Device returns the device that holds the bytes.
func (s Strided) Device() *compute.Device { return s.Bytes.Device() }

// A table is Data, taken apart.
type table struct {
	image *compute.Image
	Strided
}

func tableOf(data Data, dev *compute.Device) (t table, err error) {
	switch {
	case data == nil || data.Device() == nil:
		return t, bridge.Invalid("there is no buffer or image to draw")
	case data.Device() != dev:
		return t, bridge.Invalid("the data is on %v, which is not the window's device; make it on Window.Device, or use OpenOn", data.Device())
	}
	switch data := data.(type) {
	case *compute.Image:
		if t.image = data; data.Spec().Depth != 1 {
			return t, bridge.Invalid("%v has %d layers, and a window shows one; choose it with Region", data, data.Spec().Depth)
		}
	case Strided:
		if t.Strided = data; data.Element == nil || data.Stride < max(int(data.Element.Size()), 1) {
			return t, bridge.Invalid("a Strided needs an Element, and a Stride of at least its size")
		}
	default:
		view, element, err := bridge.Kit.Bytes(data)
		if err != nil {
			return t, err
		}
		t.Strided = Strided{view.(*compute.Buffer[byte]), element, int(element.Size())}
	}
	return t, nil
}

// values returns the number or vector that a field names.
func (t table) values(field string) (paint.Source, error) {
	if t.image != nil {
		if field != "" {
			return paint.Source{}, bridge.Invalid("an image has no field %q; leave Field out", field)
		}
		spec := t.image.Spec()
		format, _ := spec.Format.Info()
		return paint.Source{Image: t.image, Kind: format.Kind(), Components: format.Channels, Count: spec.Width * spec.Height}, nil
	}
	part, offset, err := partOf(t.Element, field)
	if err != nil {
		return paint.Source{}, err
	}
	number, components := part, 1
	if part.Kind() == reflect.Array {
		number, components = part.Elem(), part.Len()
	}
	if kindOf(number) == tree.NoKind || components < 1 || components > 4 {
		return paint.Source{}, bridge.Invalid("%v is not a number, nor an array of up to four; name a part of it, %s", part, examples(part, field))
	}
	return t.column(kindOf(number), offset, components)
}

// positions returns the first two numbers of what a field names.
func (t table) positions(field string) (paint.Source, error) {
	if t.image != nil {
		return paint.Source{}, bridge.Invalid("points come from a buffer; copy the image to one with CopyFromImage")
	}
	if field == "" && kindOf(t.Element) != tree.NoKind && t.Stride == int(t.Element.Size()) {
		t.Element, t.Stride = reflect.ArrayOf(2, t.Element), 2*t.Stride
	}
	part, offset, err := partOf(t.Element, field)
	if err != nil {
		return paint.Source{}, err
	}
	xy := firstNumbers(nil, part, offset)
	if len(xy) < 2 || xy[0].kind != xy[1].kind || xy[1].offset != xy[0].offset+xy[0].kind.Size() {
		return paint.Source{}, bridge.Invalid("%v does not start with an x and a y of one type; set Position to a part of %v that does", part, t.Element)
	}
	return t.column(xy[0].kind, xy[0].offset, 2)
}

func (t table) column(kind tree.Kind, offset, components int) (paint.Source, error) {
	size, count := kind.Size(), 0
	if rest := t.Bytes.Len() - int(t.Element.Size()); rest >= 0 {
		count = rest/t.Stride + 1
	}
	switch {
	case offset%size != 0 || t.Stride%size != 0:
		return paint.Source{}, bridge.Invalid("the numbers do not lie at multiples of their size, %d bytes; pad the element", size)
	case t.Bytes.Len()/size > math.MaxInt32:
		return paint.Source{}, bridge.Invalid("%v has more than 2^31 numbers; draw a view of it", t.Bytes)
	}
	return paint.Source{Bytes: t.Bytes, Kind: kind, First: offset / size, Stride: t.Stride / size, Components: components, Count: count}, nil
}

var kinds = map[reflect.Kind]tree.Kind{
	reflect.Float32: tree.Float, reflect.Float64: tree.Double,
	reflect.Int8: tree.Int8, reflect.Int16: tree.Int16, reflect.Int32: tree.Int, reflect.Int64: tree.Int64,
	reflect.Uint8: tree.Uint8, reflect.Uint16: tree.Uint16, reflect.Uint32: tree.Uint, reflect.Uint64: tree.Uint64,
}

// kindOf returns NoKind for what is not a sized number.
func kindOf(t reflect.Type) tree.Kind {
	if t == reflect.TypeFor[compute.Half]() {
		return tree.Half
	}
	return kinds[t.Kind()]
}

type number struct {
	kind   tree.Kind
	offset int
}

// firstNumbers appends those of t, which lies at an offset, until there are two.
func firstNumbers(found []number, t reflect.Type, offset int) []number {
	switch t.Kind() {
	case reflect.Array:
		for i := 0; i < t.Len() && len(found) < 2; i++ {
			found = firstNumbers(found, t.Elem(), offset+i*int(t.Elem().Size()))
		}
	case reflect.Struct:
		for i := 0; i < t.NumField() && len(found) < 2; i++ {
			if field := t.Field(i); field.Name != "_" {
				found = firstNumbers(found, field.Type, offset+int(field.Offset))
			}
		}
	default:
		if kind := kindOf(t); kind != tree.NoKind {
			found = append(found, number{kind, offset})
		}
	}
	return found
}

// partOf follows a path such as "Wind[1]" into an element. As for a uniform, letter case does not matter.
func partOf(element reflect.Type, path string) (t reflect.Type, offset int, err error) {
	t = element
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		index, notIndex := strconv.Atoi(step)
		if t.Kind() == reflect.Array && notIndex == nil && index >= 0 && index < t.Len() {
			t, offset = t.Elem(), offset+index*int(t.Elem().Size())
			continue
		}
		field, found := fieldOf(t, step)
		if !found {
			return nil, 0, bridge.Invalid("%v has no part %q; name one %s", element, path, examples(element, ""))
		}
		t, offset = field.Type, offset+int(field.Offset)
	}
	return t, offset, nil
}

func fieldOf(t reflect.Type, name string) (field reflect.StructField, found bool) {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Name != "_" && (f.Name == name || !found && strings.EqualFold(f.Name, name)) {
			field, found = f, true
		}
	}
	return field, found
}

// examples words the paths that lead on from one to a t.
func examples(t reflect.Type, path string) string {
	var names []string
	switch t.Kind() {
	case reflect.Array:
		names = append(names, strconv.Quote(path+"[0]"))
	case reflect.Struct:
		for i := range t.NumField() {
			if name := t.Field(i).Name; name != "_" {
				names = append(names, strconv.Quote(strings.TrimPrefix(path+"."+name, ".")))
			}
		}
	default:
		return "only in an array or a struct"
	}
	return "such as " + strings.Join(names, " or ")
}
