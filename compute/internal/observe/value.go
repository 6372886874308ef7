package observe

import (
	"fmt"
	"unicode/utf8"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxValueLength is about the longest text of a value.
const maxValueLength = 200

// Value returns a uniform as text, such as "(1, 0.5)". data starts with its bytes.
func Value(t *layout.Type, data []byte) string { return string(appendValue(nil, t, data)) }

func appendValue(text []byte, t *layout.Type, data []byte) []byte {
	switch t.Class {
	case tree.Struct:
		return appendList(text, "{}", len(t.Members), func(text []byte, i int) []byte {
			m := t.Members[i]
			return appendValue(append(text, m.Name+": "...), m.Type, data[m.Offset:])
		})
	case tree.Array:
		return appendList(text, "[]", t.Len, func(text []byte, i int) []byte { return appendValue(text, t.Element, data[i*t.Stride:]) })
	case tree.Vector, tree.Matrix:
		return appendList(text, "()", t.Cols*t.Rows, func(text []byte, i int) []byte {
			return appendScalar(text, t.Kind, data[t.Offset(i/t.Rows, i%t.Rows):])
		})
	default:
		return appendScalar(text, t.Kind, data)
	}
}

func appendList(text []byte, brackets string, count int, appendItem func([]byte, int) []byte) []byte {
	text = append(text, brackets[0])
	for i := range count {
		if i > 0 {
			text = append(text, ", "...)
		}
		if len(text) > maxValueLength {
			text = append(text, "…"...)
			break
		}
		text = appendItem(text, i)
	}
	return append(text, brackets[1])
}

func appendScalar(text []byte, kind tree.Kind, data []byte) []byte {
	return fmt.Append(text, eval.GoValue(kind, eval.Load(data, kind.Size())))
}

// Clip shortens text to about limit bytes, so that no snapshot or event is large.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
