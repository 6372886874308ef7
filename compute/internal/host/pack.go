package host

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Pack writes a Go value to dst as a t. A Go struct gives a GLSL struct its
// members by name. Otherwise the value's numbers are taken in order, matrices by
// column, and converted where that keeps them. An array may be given fewer
// elements than it has. Pack allocates only for an error, and keeps no part of v.
func Pack(dst []byte, t *layout.Type, v reflect.Value) error {
	v = follow(v)
	switch {
	case t.Class == tree.Struct && v.Kind() == reflect.Struct:
		return packStruct(dst, t, v)
	case t.Class == tree.Array && !t.Element.IsNumeric() && isList(v) && v.Len() > 0 && !isNumber(follow(v.Index(0))):
		if v.Len() > t.Len {
			return fmt.Errorf("%v has room for %d elements, not %d", t.Type, t.Len, v.Len())
		}
		for i := range v.Len() {
			if err := Pack(dst[i*t.Stride:], t.Element, v.Index(i)); err != nil {
				return fmt.Errorf("element %d: %w", i, err)
			}
		}
		return nil
	}
	if err := checkItems(t, v); err != nil {
		return err
	}
	want := t.Components()
	got, err := packNumbers(dst, t, want, v, 0, 0)
	if err == nil && got != want && (t.Class != tree.Array || got > want || got%t.Element.Components() != 0) {
		err = fmt.Errorf("%v takes %s, not %d", t.Type, numbers(want), got)
	}
	return err
}

// checkItems refuses a list whose items would straddle those of a GLSL array, as
// padded vectors do.
func checkItems(t *layout.Type, v reflect.Value) error {
	if t.Class != tree.Array || !isList(v) || v.Len() == 0 {
		return nil
	}
	want := t.Element.Components()
	got, err := packNumbers(nil, t, 0, v.Index(0), 0, 1)
	if err == nil && got > 0 && got%want != 0 && want%got != 0 {
		err = fmt.Errorf("an element of %v takes %s, not %d", t.Type, numbers(want), got)
	}
	return err
}

func numbers(count int) string {
	if count == 1 {
		return "1 number"
	}
	return fmt.Sprint(count, " numbers")
}

// maxDepth bounds the nesting of a value, which pointers could make endless.
const maxDepth = 32

func follow(v reflect.Value) reflect.Value {
	for i := 0; i < maxDepth && (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface); i++ {
		v = v.Elem()
	}
	return v
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Array || v.Kind() == reflect.Slice }

func isNumber(v reflect.Value) bool {
	return v.Kind() >= reflect.Bool && v.Kind() <= reflect.Complex128
}

func packStruct(dst []byte, t *layout.Type, v reflect.Value) error {
	for _, m := range t.Members {
		i := fieldFor(v.Type(), m.Name)
		if i < 0 {
			return fmt.Errorf("%v has no field for the member %s; add %s, or tag a field `glsl:%q`",
				v.Type(), m.Name, layout.GoName(m.Name), m.Name)
		}
		if err := Pack(dst[m.Offset:], m.Type, v.Field(i)); err != nil {
			return fmt.Errorf("member %s: %w", m.Name, err)
		}
	}
	return nil
}

// packNumbers stores the numbers in v as scalars next and on of t, which has
// count of them, and returns the new next.
func packNumbers(dst []byte, t *layout.Type, count int, v reflect.Value, next, depth int) (_ int, err error) {
	v = follow(v)
	switch {
	case depth > maxDepth:
		return 0, errors.New("the value is nested too deeply")
	case isList(v):
		for i := 0; i < v.Len() && err == nil; i++ {
			next, err = packNumbers(dst, t, count, v.Index(i), next, depth+1)
		}
	case v.Kind() == reflect.Struct:
		for i, f := range fieldsOf(v.Type()) {
			if f.name != "_" && err == nil {
				next, err = packNumbers(dst, t, count, v.Field(i), next, depth+1)
			}
		}
	case v.CanComplex():
		parts := [2]float64{real(v.Complex()), imag(v.Complex())}
		for i := 0; i < 2 && err == nil; i++ {
			next, err = next+1, store(dst, t, count, next, number{float: parts[i], isFloat: true})
		}
	case isNumber(v):
		next, err = next+1, store(dst, t, count, next, numberOf(v))
	case v.IsValid():
		err = fmt.Errorf("a %v is not a value for %v; use numbers, or arrays, slices or structs of them", v.Type(), t.Type)
	default:
		err = fmt.Errorf("nil is not a value for %v", t.Type)
	}
	return next, err
}

// number is a Go bool, integer or float.
type number struct {
	float           float64
	magnitude       uint64 // of an integer
	isFloat, isBool bool
}

func numberOf(v reflect.Value) number {
	switch {
	case v.CanFloat():
		return number{float: v.Float(), isFloat: true}
	case v.Kind() == reflect.Uint16 && v.Type() == HalfType:
		return number{float: eval.ToFloat(tree.Half, v.Uint()), isFloat: true}
	case v.CanUint():
		return number{float: float64(v.Uint()), magnitude: v.Uint()}
	case v.CanInt():
		return number{float: float64(v.Int()), magnitude: uint64(max(v.Int(), -v.Int()))}
	case v.Bool():
		return number{float: 1, magnitude: 1, isBool: true}
	}
	return number{isBool: true}
}

func store(dst []byte, t *layout.Type, count, i int, n number) error {
	if i >= count {
		return nil // only counted, for the message
	}
	kind, offset := locate(t, i)
	bits, err := n.as(kind)
	eval.Store(dst[offset:], kind.Size(), bits)
	return err
}

// locate returns the kind and offset of scalar i of t.
func locate(t *layout.Type, i int) (tree.Kind, int) {
	offset := 0
	for !t.IsNumeric() {
		if t.Class == tree.Array {
			per := t.Element.Components()
			t, i, offset = t.Element, i%per, offset+i/per*t.Stride
			continue
		}
		for _, m := range t.Members {
			if n := m.Type.Components(); i >= n {
				i -= n
				continue
			}
			t, offset = m.Type, offset+m.Offset
			break
		}
	}
	return t.Kind, offset + t.Offset(i/t.Rows, i%t.Rows)
}

// as returns the bits of n as a scalar of a kind, if that can hold it.
func (n number) as(kind tree.Kind) (uint64, error) {
	if n.isBool && kind != tree.Bool {
		return 0, fmt.Errorf("a bool is not a value for %v", kind)
	}
	if kind.IsFloat() {
		bits := eval.FromFloat(kind, n.float)
		if math.IsInf(eval.ToFloat(kind, bits), 0) && !math.IsInf(n.float, 0) {
			return 0, fmt.Errorf("%v is too large for %v", n.float, kind)
		}
		return bits, nil
	}
	if n.isFloat {
		if n.float != math.Trunc(n.float) || math.Abs(n.float) >= 1<<64 {
			return 0, fmt.Errorf("%v is not a whole number that %v can hold", n.float, kind)
		}
		n.magnitude = uint64(math.Abs(n.float))
	}
	most := uint64(math.MaxUint64) >> (64 - 8*kind.Size())
	switch {
	case kind == tree.Bool:
		most = 1
	case kind.IsSigned():
		most >>= 1
	}
	if n.float < 0 && kind.IsSigned() && n.magnitude <= most+1 {
		return -n.magnitude, nil
	}
	if n.float < 0 || n.magnitude > most {
		return 0, fmt.Errorf("%.0f is outside the range of %v", n.float, kind)
	}
	return n.magnitude, nil
}
