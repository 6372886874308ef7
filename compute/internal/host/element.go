// Package host relates Go's types and values to GLSL's memory: it checks that a
// buffer's element type fits a block, and packs ordinary values into uniforms.
package host

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unicode"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Element is a Go type that a buffer can hold. There is one for each type.
type Element struct {
	Type reflect.Type
	Size int
}

var elements sync.Map // of reflect.Type to *Element

// ElementOf returns the Element for t, or says why a device cannot hold t.
func ElementOf(t reflect.Type) (*Element, error) {
	if e, ok := elements.Load(t); ok {
		return e.(*Element), nil
	}
	if err := plain(t, t.String()); err != nil {
		return nil, err
	}
	if t.Size() == 0 {
		return nil, fmt.Errorf("%v has no size; use a type that holds numbers", t)
	}
	e, _ := elements.LoadOrStore(t, &Element{t, int(t.Size())})
	return e.(*Element), nil
}

func plain(t reflect.Type, path string) error {
	remedy := "use sized numbers, and arrays and structs of them"
	switch t.Kind() {
	case reflect.Array:
		return plain(t.Elem(), path+"[0]")
	case reflect.Struct:
		for i := range t.NumField() {
			if err := plain(t.Field(i).Type, path+"."+t.Field(i).Name); err != nil {
				return err
			}
		}
		return nil
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		remedy = "use int32 or uint32, which are GLSL's int and uint"
	case reflect.Bool:
		remedy = "use uint32, as GLSL's bool takes four bytes"
	default:
		if kind, _ := ScalarOf(t); kind != tree.NoKind {
			return nil
		}
	}
	if path != t.String() || t.PkgPath() != "" { // a field or a named type, whose kind does not show
		path += ", whose kind is " + t.Kind().String()
	}
	return fmt.Errorf("a buffer cannot hold %s; %s", path, remedy)
}

var scalarKinds = [...]tree.Kind{
	reflect.Int8: tree.Int8, reflect.Int16: tree.Int16, reflect.Int32: tree.Int, reflect.Int64: tree.Int64,
	reflect.Uint8: tree.Uint8, reflect.Uint16: tree.Uint16, reflect.Uint32: tree.Uint, reflect.Uint64: tree.Uint64,
	reflect.Float32: tree.Float, reflect.Float64: tree.Double,
	reflect.Complex64: tree.Float, reflect.Complex128: tree.Double,
}

// HalfType is compute.Half, which package compute sets.
var HalfType reflect.Type

// ScalarOf returns the kind and number of the scalars in a Go number.
func ScalarOf(t reflect.Type) (tree.Kind, int) {
	if t == HalfType {
		return tree.Half, 1
	}
	if int(t.Kind()) >= len(scalarKinds) || scalarKinds[t.Kind()] == tree.NoKind {
		return tree.NoKind, 0
	}
	kind := scalarKinds[t.Kind()]
	return kind, int(t.Size()) / kind.Size()
}

// holds reports whether a Go scalar can stand for a GLSL one in memory.
func holds(goKind, glsl tree.Kind) bool {
	return goKind == glsl ||
		glsl == tree.Bool && (goKind == tree.Uint || goKind == tree.Int) ||
		glsl == tree.Half && goKind == tree.Uint16
}

type field struct{ name, tag string }

var fields sync.Map // of reflect.Type to []field

// fieldsOf remembers a struct's fields, as in WebAssembly reflect allocates for each.
func fieldsOf(t reflect.Type) []field {
	if known, ok := fields.Load(t); ok {
		return known.([]field)
	}
	list := make([]field, t.NumField())
	for i := range list {
		list[i] = field{t.Field(i).Name, t.Field(i).Tag.Get("glsl")}
	}
	fields.Store(t, list)
	return list
}

// fieldFor returns the index of the field of a Go struct that stands for a GLSL
// member, or -1: the one tagged `glsl:"name"`, or else the one whose name is most
// like it, in any letter case and with or without underscores.
func fieldFor(t reflect.Type, member string) int {
	found, best := -1, unlike
	for i, f := range fieldsOf(t) {
		if f.tag == member {
			return i
		}
		if l := likeness(f.name, member); f.tag == "" && f.name != "_" && l > best {
			found, best = i, l
		}
	}
	return found
}

// How like a field's name is to a member's.
const (
	unlike = iota
	sameLetters
	sameGoName // as layout.GoName has it
	sameText
)

func likeness(field, member string) int {
	if field == member {
		return sameText
	}
	for like, start := sameGoName, true; ; start = false {
		start = start || strings.HasPrefix(member, "_")
		field, member = strings.TrimLeft(field, "_"), strings.TrimLeft(member, "_")
		switch {
		case field == "" && member == "":
			return like
		case field == "" || member == "" || !strings.EqualFold(field[:1], member[:1]):
			return unlike
		case start && unicode.IsLower(rune(field[0])), !start && field[0] != member[0]:
			like = sameLetters
		}
		field, member = field[1:], member[1:]
	}
}

// Channel returns the kind of number that e is densely made of, or reflect.Invalid.
func (e *Element) Channel() reflect.Kind { return channelOf(e.Type) }

func channelOf(t reflect.Type) reflect.Kind {
	t = innermost(t)
	if t.Kind() != reflect.Struct {
		return t.Kind()
	}
	kind := reflect.Invalid
	for i := range t.NumField() {
		field := channelOf(t.Field(i).Type)
		if i > 0 && field != kind {
			return reflect.Invalid
		}
		kind = field
	}
	return kind
}
