package datafile

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/internal/shaders/number"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// An npyReader sees an array as rows, one for each element, of width values.
type npyReader struct {
	*decoder
	*npyHeader
	items   int
	width   int
	targets []int // the slot for each value of a row, or absent
}

func (d *decoder) readNPY() error {
	header, err := readNPYHeader(d.in)
	if err != nil {
		return err
	}
	r := &npyReader{decoder: d, npyHeader: header}
	var ok bool
	if r.items, ok = product(r.shape, math.MaxInt/max(r.itemSize, 1)/d.stride/2); !ok {
		return errorf("the array's shape %s is too large", tuple(r.shape))
	}
	if d.itemwise {
		if d.axes = r.shape; r.structured {
			return errorf("the array has fields; save one of them, or join them with numpy.lib.recfunctions.structured_to_unstructured")
		} else if len(r.values) > len(d.slots) {
			return errorf("the array is complex, and a %s is not; read it as complex64", d.typeName)
		}
	}
	if r.items*r.itemSize == 0 {
		return nil
	}
	data, err := r.data()
	if err != nil {
		return err
	}
	if err := r.plan(); err != nil {
		return err
	}
	size := r.items * len(r.values) / r.width * d.stride
	if d.out = allocate(size, size); !d.itemwise {
		d.axes = r.elementAxes(size / d.stride)
	}
	if r.sameLayout() {
		_, err = io.ReadFull(data, d.out)
		return err
	}
	return r.convertAll(bufio.NewReaderSize(data, 64<<10))
}

// elementAxes returns the array's axes, less those within an element.
func (r *npyReader) elementAxes(count int) []int {
	axes := r.shape
	if len(r.values) > 1 && r.width == 1 && !r.structured { // Complex numbers, as plain ones.
		axes = append(slices.Clone(axes), len(r.values))
	}
	for n, _ := product(axes, math.MaxInt); n > count; n, _ = product(axes, math.MaxInt) {
		axes = axes[:len(axes)-1]
	}
	return axes
}

// product multiplies lengths, and reports whether the result is within limit.
func product(lengths []int, limit int) (int, bool) {
	n := 1
	for _, length := range lengths {
		if length < 0 || length > 0 && n > limit/length {
			return 0, false
		}
		n *= length
	}
	return n, true
}

// data checks the amount of data before any memory is spent on the header's word.
func (r *npyReader) data() (io.Reader, error) {
	want := int64(r.items * r.itemSize)
	data, have := io.Reader(r.in), r.in.size-r.in.done
	if r.in.size < 0 {
		all, err := io.ReadAll(r.in)
		if err != nil {
			return nil, err
		}
		data, have = bytes.NewReader(all), int64(len(all))
	}
	switch {
	case have < want:
		return nil, errorf("the file has %d bytes of data, but its shape %s needs %d; it was cut short", have, tuple(r.shape), want)
	case have > want:
		return nil, errorf("%d bytes follow the array, perhaps another one; save each array in a file of its own", have-want)
	}
	return data, nil
}

func (r *npyReader) plan() error {
	columns, err := r.chooseColumns()
	if err != nil {
		return err
	}
	r.targets = slices.Repeat([]int{absent}, r.width)
	for slot, column := range columns {
		switch {
		case column == absent:
			continue
		case r.structured && r.values[column].kind == tree.NoKind:
			return errorAt(0, column+1, "the field %s does not hold numbers; convert it with astype", quote(r.values[column].name))
		case r.targets[column] != absent:
			return errorAt(0, column+1, "this column is chosen twice")
		}
		r.targets[column] = slot
	}
	return nil
}

// chooseColumns sets the width of a row, and returns each slot's place in it.
func (r *npyReader) chooseColumns() ([]int, error) {
	if r.structured {
		r.width = len(r.values)
		names := make([]string, r.width)
		for i, v := range r.values {
			names[i] = v.name
		}
		return r.choose(r.newMatcher(), names, func(i int) bool { return r.values[i].kind != tree.NoKind }, 0)
	}
	if r.itemwise || r.root.complex && len(r.values) == 1 { // A real number has no imaginary part.
		r.width = len(r.values)
		return upTo(r.width), nil
	}
	shape := r.shape
	if len(r.values) > 1 { // A complex number is a pair.
		shape = append(slices.Clone(shape), len(r.values))
	}
	if r.Columns != nil {
		if r.width = 1; len(shape) > 1 {
			r.width = shape[len(shape)-1]
		}
		return r.chosenByNumber(r.width, 0)
	}
	if r.width = len(r.slots); !r.divides(shape) {
		return nil, errorf("the array's shape is %s, but %s; reshape it to (n, %d), or %w", tuple(shape), r.takes(), r.width, remedy.ChooseColumns{})
	}
	return upTo(r.width), nil
}

// divides reports whether the last axes make one element, or the array is one flat list of vectors.
func (r *npyReader) divides(shape []int) bool {
	if len(shape) == 1 && !r.isStruct() {
		return shape[0]%r.width == 0
	}
	size := 1
	for i := len(shape) - 1; i >= 0 && size < r.width; i-- {
		// A matrix's columns and rows must not be mistaken for each other.
		if size *= shape[i]; size > 1 && len(r.values) == 1 && !r.hasGroupsOf(size) {
			return false
		}
	}
	return size == r.width
}

// sameLayout reports whether the file's data is the buffer's bytes as it stands.
func (r *npyReader) sameLayout() bool {
	v := r.values[0]
	return !r.structured && !v.bigEndian && r.Columns == nil && (!r.fortran || len(r.shape) < 2) && r.width == len(r.slots) && r.dense(v.scalar)
}

func (r *npyReader) convertAll(data io.Reader) error {
	item := make([]byte, r.itemSize)
	order := newWalk(r.shape, r.fortran)
	for range r.items {
		if _, err := io.ReadFull(data, item); err != nil {
			return err
		}
		first := order.next() * len(r.values)
		for i := range r.values {
			if err := r.place(&r.values[i], item, (first+i)/r.width, (first+i)%r.width); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *npyReader) place(v *npyValue, item []byte, row, column int) error {
	if r.targets[column] == absent {
		return nil
	}
	value := v.load(item)
	if v.bigEndian {
		value = bits.ReverseBytes64(value) >> (64 - 8*v.size)
	}
	s := r.slots[r.targets[column]]
	converted, err := number.Convert(s.kind, v.kind, value)
	if err != nil {
		return errorAt(row+1, column+1, "%s for %s %v", number.Append(nil, v.kind, value), r.columnNames()[r.targets[column]], err)
	}
	s.store(r.out[row*r.stride:], converted)
	return nil
}

// A walk gives the position in C order of each item of a file in turn.
type walk struct {
	shape, strides, index []int // fastest axis first; empty in C order
	position              int
}

func newWalk(shape []int, fortran bool) *walk {
	if !fortran {
		return &walk{}
	}
	w := &walk{shape: shape, strides: make([]int, len(shape)), index: make([]int, len(shape))}
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		w.strides[axis] = stride
		stride *= shape[axis]
	}
	return w
}

func (w *walk) next() int {
	position := w.position
	if len(w.shape) == 0 {
		w.position++
	}
	for axis, length := range w.shape {
		w.position += w.strides[axis]
		if w.index[axis]++; w.index[axis] < length {
			break
		}
		w.index[axis], w.position = 0, w.position-length*w.strides[axis]
	}
	return position
}
