package observe

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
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
	var word [8]byte
	copy(word[:], data[:kind.Size()])
	bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*kind.Size()
	switch {
	case kind == tree.Bool:
		return strconv.AppendBool(text, bits != 0)
	case kind == tree.Half:
		return strconv.AppendFloat(text, float64(texel.FromHalf(uint16(bits))), 'g', -1, 32)
	case kind == tree.Float:
		return strconv.AppendFloat(text, float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
	case kind == tree.Double:
		return strconv.AppendFloat(text, math.Float64frombits(bits), 'g', -1, 64)
	case kind.IsSigned():
		return strconv.AppendInt(text, int64(bits)<<spare>>spare, 10)
	}
	return strconv.AppendUint(text, bits, 10)
}

// Clip shortens text to about limit bytes, so that no snapshot or event is large.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
