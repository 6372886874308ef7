package layout

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// GoScalar returns the Go type that holds a scalar in a buffer. A bool is a
// uint32, and a half float its bits.
func GoScalar(k tree.Kind) string {
	switch {
	case k == tree.Half:
		return "uint16"
	case k.IsFloat():
		return "float" + strconv.Itoa(8*k.Size())
	case k.IsSigned():
		return "int" + strconv.Itoa(8*k.Size())
	case k.IsUnsigned():
		return "uint" + strconv.Itoa(8*k.Size())
	}
	return "uint32"
}

// GoName returns an exported Go name for a GLSL one: "old_pos" gives "OldPos".
func GoName(name string) string {
	var b strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if word != "" {
			b.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	if b.Len() == 0 || unicode.IsDigit(rune(b.String()[0])) {
		return "X" + b.String()
	}
	return b.String()
}

// GoType returns the source of a Go type whose memory is that of t, padded to
// size bytes where t is an item of an array with that stride. An array of
// run-time length is left out. If named is not nil it is given the source of each
// struct, and returns the text to stand for it.
func (t *Type) GoType(size int, named func(t *Type, source string) string) string {
	switch t.Class {
	case tree.Array:
		return "[" + strconv.Itoa(t.Len) + "]" + t.Element.GoType(t.Stride, named)
	case tree.Struct:
		source := t.goStruct(size, named)
		if named != nil {
			return named(t, source)
		}
		return source
	case tree.Matrix:
		return "[" + strconv.Itoa(t.Size/t.Stride) + "]" + goVector(t.Kind, t.Stride)
	default:
		return goVector(t.Kind, size)
	}
}

func goVector(k tree.Kind, size int) string {
	if n := size / cmp.Or(k.Size(), 4); n > 1 {
		return "[" + strconv.Itoa(n) + "]" + GoScalar(k)
	}
	return GoScalar(k)
}

func (t *Type) goStruct(size int, named func(*Type, string) string) string {
	var b strings.Builder
	b.WriteString("struct {\n")
	next, taken := 0, map[string]bool{}
	padTo := func(offset int) {
		if offset > next {
			b.WriteString("\t_ [" + strconv.Itoa(offset-next) + "]byte\n")
		}
	}
	members := slices.Clone(t.Members)
	sort.SliceStable(members, func(i, j int) bool { return members[i].Offset < members[j].Offset })
	for _, m := range members {
		if m.Type.Class == tree.Array && m.Type.Len == 0 {
			size = m.Offset
			break
		}
		padTo(m.Offset)
		name := GoName(m.Name)
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		field := strings.ReplaceAll(m.Type.GoType(m.Type.Size, named), "\n", "\n\t")
		if !strings.EqualFold(name, strings.ReplaceAll(m.Name, "_", "")) {
			field += " `glsl:\"" + m.Name + "\"`"
		}
		b.WriteString("\t" + name + " " + field + "\n")
		next = m.Offset + m.Type.Size
	}
	padTo(size)
	return b.String() + "}"
}
