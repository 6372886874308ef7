package glsl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// literal prints a value of type t from the front of bits, and returns the rest.
func (w *writer) literal(t *tree.Type, bits []uint64) []uint64 {
	if t.Class == tree.Scalar {
		w.print(scalarText(t.Kind, bits[0]))
		return bits[1:]
	}
	w.print(w.typeName(t), "(")
	switch n := t.Rows * t.Cols; {
	case t.Class == tree.Struct:
		for i := range t.Fields {
			w.separate(i)
			bits = w.literal(t.Fields[i].Type, bits)
		}
	case t.Class == tree.Cooperative:
		bits = w.literal(t.Elem, bits)
	case t.Class == tree.Vector && allAre(bits[:n], bits[0]), t.Class == tree.Matrix && allAre(bits[:n], 0):
		w.print(scalarText(t.Kind, bits[0]))
		bits = bits[n:]
	default:
		for i := range t.Items() {
			w.separate(i)
			bits = w.literal(t.Item(), bits)
		}
	}
	w.print(")")
	return bits
}

func allAre(bits []uint64, want uint64) bool {
	return !slices.ContainsFunc(bits, func(b uint64) bool { return b != want })
}

func hex(bits uint64) string { return "0x" + strconv.FormatUint(bits, 16) + "u" }

// scalarText spells a scalar so that every driver reads the same bits back.
// Infinities, NaNs and subnormal numbers have no such decimal form.
func scalarText(k tree.Kind, bits uint64) string {
	switch k {
	case tree.Bool:
		return strconv.FormatBool(bits != 0)
	case tree.Int:
		if int32(bits) == math.MinInt32 {
			return "int(0x80000000u)"
		}
		return strconv.Itoa(int(int32(bits)))
	case tree.Uint:
		if bits >= 1<<24 {
			return hex(bits)
		}
		return strconv.FormatUint(bits, 10) + "u"
	case tree.Float:
		if exponent := bits >> 23 & 0xFF; exponent == 0xFF || exponent == 0 && bits<<33 != 0 {
			return "uintBitsToFloat(" + hex(bits) + ")"
		}
		return decimal(float64(math.Float32frombits(uint32(bits))), 32)
	case tree.Double:
		if exponent := bits >> 52 & 0x7FF; exponent == 0x7FF || exponent == 0 && bits<<1 != 0 {
			return "packDouble2x32(uvec2(" + hex(bits&math.MaxUint32) + ", " + hex(bits>>32) + "))"
		}
		return decimal(math.Float64frombits(bits), 64) + "lf"
	case tree.Half:
		return "float16_t(unpackHalf2x16(" + hex(bits) + ").x)"
	case tree.Int64:
		if int64(bits) < 0 {
			return "int64_t(" + hex(bits) + "l)"
		}
		return strconv.FormatUint(bits, 10) + "l"
	case tree.Uint64:
		return strconv.FormatUint(bits, 10) + "ul"
	}
	if spare := 64 - 8*k.Size(); k.IsSigned() {
		return k.String() + "(" + strconv.FormatInt(int64(bits)<<spare>>spare, 10) + ")"
	}
	return k.String() + "(" + strconv.FormatUint(bits, 10) + "u)"
}

func decimal(x float64, size int) string {
	format := byte('f')
	if a := math.Abs(x); a != 0 && (a < 1e-5 || a >= 1e10) {
		format = 'e'
	}
	text := strconv.FormatFloat(x, format, -1, size)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}
