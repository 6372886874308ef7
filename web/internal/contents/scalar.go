package contents

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// packed is how each packed scalar is stored in its word.
var packed = map[inspect.Scalar]struct {
	encoding tree.Encoding
	width    int
}{
	inspect.Unorm2: {tree.EncodingUnorm, 2}, inspect.Unorm10: {tree.EncodingUnorm, 10},
	inspect.Uint2: {tree.EncodingUint, 2}, inspect.Uint10: {tree.EncodingUint, 10},
	inspect.Float10: {tree.EncodingFloat, 10}, inspect.Float11: {tree.EncodingFloat, 11},
}

// loader returns the function that gives a column's bits in a row. They are those of the
// scalar's kind, so a packed float comes as a float32.
func loader(c inspect.Column) func(row []byte) uint64 {
	size := int(c.Scalar.Size())
	p, isPacked := packed[c.Scalar]
	if !isPacked {
		return func(row []byte) uint64 { return eval.Load(row[c.Offset:], size) }
	}
	return func(row []byte) uint64 {
		stored := eval.Load(row[c.Offset:], size) >> uint(c.Shift) & (1<<p.width - 1)
		if p.encoding == tree.EncodingFloat {
			return uint64(texel.DecodeChannel(p.encoding, p.width, uint32(stored)))
		}
		return stored
	}
}

// ones holds the level that stands for 1 in each norm, by OpenGL 4.6, section 2.3.5.1.
var ones = map[inspect.Scalar]float64{
	inspect.Unorm8: math.MaxUint8, inspect.Unorm16: math.MaxUint16, inspect.Snorm8: math.MaxInt8, inspect.Snorm16: math.MaxInt16,
	inspect.Unorm2: 3, inspect.Unorm10: 1023,
}

// decoder returns the function that gives a scalar's value from its bits.
func decoder(s inspect.Scalar) func(uint64) float64 {
	switch kind, one := kinds[s], ones[s]; {
	case kind == tree.Bool:
		return func(b uint64) float64 { return float64(min(b, 1)) }
	case one != 0:
		return func(b uint64) float64 { return max(-1, eval.ToFloat(kind, b)/one) }
	default:
		return func(b uint64) float64 { return eval.ToFloat(kind, b) }
	}
}

// reader returns the function that gives a column's value in a row.
func reader(c inspect.Column) func(row []byte) float64 {
	if c.Scalar == inspect.Float32 { // by far the most common, and worth inlining
		return func(row []byte) float64 { return eval.ToFloat(tree.Float, eval.Load(row[c.Offset:], 4)) }
	}
	decode, load := decoder(c.Scalar), loader(c)
	return func(row []byte) float64 { return decode(load(row)) }
}

func text(c inspect.Column, row []byte) string { return format(c.Scalar, loader(c)(row)) }

func format(s inspect.Scalar, b uint64) string {
	if kind := kinds[s]; kind.IsFloat() || ones[s] != 0 {
		return formatFloat(decoder(s)(b), max(32, 8*kind.Size()))
	}
	return fmt.Sprint(eval.GoValue(kinds[s], b))
}

// formatFloat keeps exponents for numbers that would be long without one.
func formatFloat(v float64, bitSize int) string {
	if size := math.Abs(v); size >= 1e-4 && size < 1e9 {
		return strconv.FormatFloat(v, 'f', -1, bitSize)
	}
	return strconv.FormatFloat(v, 'g', -1, bitSize)
}

func finite(v float64) bool { return v-v == 0 }
