package dashlink

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"testing"
)

// populate gives every part of v a value of its own, and returns v's shape.
func populate(t testing.TB, v reflect.Value, next *int64) string {
	*next++
	shape := v.Kind().String()
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(-*next << 8)
	case reflect.Uint8, reflect.Uint64:
		v.SetUint(^uint64(*next))
	case reflect.String:
		v.SetString(fmt.Sprint("µ", *next))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		shape += populate(t, v.Elem(), next)
	case reflect.Struct:
		for i := range v.NumField() {
			shape += " " + v.Type().Field(i).Name + ":" + populate(t, v.Field(i), next)
		}
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			shape += populate(t, v.Index(i), next)
		}
	default:
		t.Fatalf("the codec cannot carry a %v", v.Type())
	}
	return shape + ";"
}

func full[T any](t testing.TB) (value T, shape string) {
	shape = populate(t, reflect.ValueOf(&value).Elem(), new(int64))
	return value, shape
}

func TestEveryFieldSurvives(t *testing.T) {
	message, _ := full[Message](t)
	data := Encode(message)
	if got, err := Decode[Message](data); err != nil || !reflect.DeepEqual(got, message) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range len(data) {
		if _, err := Decode[Message](data[:size]); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", size, len(data))
		}
	}
	if _, err := Decode[Message](append(data, 0)); err == nil {
		t.Error("a trailing byte was accepted")
	}
}

func TestProtocolNamesTheMessagesShape(t *testing.T) {
	_, message := full[Message](t)
	_, request := full[Request](t)
	const want = "tandem.4 05c6b43d"
	if got := fmt.Sprintf("%s %.4x", Protocol, sha256.Sum256([]byte(message+request))); got != want {
		t.Errorf("got %q, want %q; if a message has changed, raise Protocol's number and record the new shape", got, want)
	}
}

func TestShortMessageCannotClaimMuchMemory(t *testing.T) {
	const devices = MaxMessage / 2
	data := append(binary.AppendUvarint([]byte{1, 0}, devices), make([]byte, devices)...)
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := Decode[Message](data); err == nil {
			t.Error("it was accepted")
		}
	})
	if allocations > 3 {
		t.Errorf("refusing it took %v allocations", allocations)
	}
}

func FuzzDecode(f *testing.F) {
	message, _ := full[Message](f)
	f.Add(Encode(message))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := Decode[Message](data)
		if err != nil {
			return
		}
		if second, err := Decode[Message](Encode(first)); err != nil || !reflect.DeepEqual(first, second) {
			t.Errorf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
