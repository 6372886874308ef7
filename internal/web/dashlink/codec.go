package dashlink

import (
	"encoding/binary"
	"errors"
	"reflect"
)

// The encoding follows the Go type: fields in order, integers as varints,
// strings and slices after their length, a pointer after a presence flag.

// maxDecoded bounds the memory that one message's slices may take, since a
// byte on the wire can stand for a much larger zero value.
const maxDecoded = 4 * MaxMessage

// ErrMalformed says that bytes are not a message of this protocol.
var ErrMalformed = errors.New("malformed message")

// Encode returns the bytes of a message.
func Encode[T Request | Message](message T) []byte {
	return appendValue(nil, reflect.ValueOf(message))
}

// Decode is the inverse of Encode. It is safe on any input.
func Decode[T Request | Message](data []byte) (T, error) {
	var message T
	d := decoder{rest: data, budget: maxDecoded}
	d.value(reflect.ValueOf(&message).Elem())
	if d.failed || len(d.rest) > 0 {
		return *new(T), ErrMalformed
	}
	return message, nil
}

func appendValue(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return appendFlag(b, v.Bool())
	case reflect.Int, reflect.Int64:
		return binary.AppendVarint(b, v.Int())
	case reflect.Uint64:
		return binary.AppendUvarint(b, v.Uint())
	case reflect.String:
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	case reflect.Pointer:
		if b = appendFlag(b, !v.IsNil()); !v.IsNil() {
			b = appendValue(b, v.Elem())
		}
		return b
	case reflect.Struct:
		for i := range v.NumField() {
			b = appendValue(b, v.Field(i))
		}
		return b
	case reflect.Slice:
		if b = binary.AppendUvarint(b, uint64(v.Len())); isBytes(v) {
			return append(b, v.Bytes()...)
		}
	}
	for i := range v.Len() {
		b = appendValue(b, v.Index(i))
	}
	return b
}

func appendFlag(b []byte, set bool) []byte {
	if set {
		return append(b, 1)
	}
	return append(b, 0)
}

func isBytes(v reflect.Value) bool { return v.Type().Elem().Kind() == reflect.Uint8 }

// decoder reads zeros once it has failed, so that its callers check once.
type decoder struct {
	rest   []byte
	budget uint64
	failed bool
}

func (d *decoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.uint() != 0)
	case reflect.Int, reflect.Int64:
		zigzag := d.uint()
		v.SetInt(int64(zigzag>>1) ^ -int64(zigzag&1))
	case reflect.Uint64:
		v.SetUint(d.uint())
	case reflect.String:
		v.SetString(string(d.bytes()))
	case reflect.Pointer:
		if d.uint() != 0 && d.spend(1, v.Type().Elem()) {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			d.value(v.Field(i))
		}
	case reflect.Slice:
		d.slice(v)
	default:
		d.elements(v)
	}
}

func (d *decoder) slice(v reflect.Value) {
	if isBytes(v) {
		v.SetBytes(d.bytes())
	} else if count := d.length(); count > 0 && d.spend(count, v.Type().Elem()) {
		v.Set(reflect.MakeSlice(v.Type(), count, count))
		d.elements(v)
	}
}

func (d *decoder) elements(v reflect.Value) {
	for i := 0; i < v.Len() && !d.failed; i++ {
		d.value(v.Index(i))
	}
}

func (d *decoder) uint() uint64 {
	value, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

// length reads a count of things that each take at least a byte.
func (d *decoder) length() int {
	count := d.uint()
	if count > uint64(len(d.rest)) {
		d.fail()
		return 0
	}
	return int(count)
}

func (d *decoder) bytes() []byte {
	count := d.length()
	if count == 0 {
		return nil
	}
	b := d.rest[:count:count]
	d.rest = d.rest[count:]
	return b
}

func (d *decoder) spend(count int, t reflect.Type) bool {
	cost := uint64(count) * uint64(t.Size())
	if cost > d.budget {
		d.fail()
		return false
	}
	d.budget -= cost
	return true
}

func (d *decoder) fail() { d.failed, d.rest = true, nil }
