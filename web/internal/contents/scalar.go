package contents

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/tandem-gpu/tandem/compute/inspect"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
)

// bits returns a column's bytes in a row, as an unsigned number.
func bits(c inspect.Column, row []byte) uint64 {
	b := row[c.Offset:]
	switch c.Scalar.Size() {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// decoders give a scalar's value from its bits. The norms follow OpenGL 4.6, section 2.3.5.1.
var decoders = map[inspect.Scalar]func(uint64) float64{
	inspect.Bool:    func(b uint64) float64 { return float64(min(b, 1)) },
	inspect.Int8:    func(b uint64) float64 { return float64(int8(b)) },
	inspect.Int16:   func(b uint64) float64 { return float64(int16(b)) },
	inspect.Int32:   func(b uint64) float64 { return float64(int32(b)) },
	inspect.Int64:   func(b uint64) float64 { return float64(int64(b)) },
	inspect.Uint8:   unsigned,
	inspect.Uint16:  unsigned,
	inspect.Uint32:  unsigned,
	inspect.Uint64:  unsigned,
	inspect.Float16: func(b uint64) float64 { return float64(texel.FromHalf(uint16(b))) },
	inspect.Float32: func(b uint64) float64 { return float64(math.Float32frombits(uint32(b))) },
	inspect.Float64: math.Float64frombits,
	inspect.Unorm8:  func(b uint64) float64 { return float64(b) / math.MaxUint8 },
	inspect.Unorm16: func(b uint64) float64 { return float64(b) / math.MaxUint16 },
	inspect.Snorm8:  func(b uint64) float64 { return max(-1, float64(int8(b))/math.MaxInt8) },
	inspect.Snorm16: func(b uint64) float64 { return max(-1, float64(int16(b))/math.MaxInt16) },
}

func unsigned(b uint64) float64 { return float64(b) }

// reader returns the function that gives a column's value in a row.
func reader(c inspect.Column) func(row []byte) float64 {
	if c.Scalar == inspect.Float32 { // by far the most common
		return func(row []byte) float64 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(row[c.Offset:])))
		}
	}
	decode := decoders[c.Scalar]
	return func(row []byte) float64 { return decode(bits(c, row)) }
}

func text(c inspect.Column, row []byte) string { return format(c.Scalar, bits(c, row)) }

func format(s inspect.Scalar, b uint64) string {
	switch s {
	case inspect.Bool:
		return strconv.FormatBool(b != 0)
	case inspect.Int64:
		return strconv.FormatInt(int64(b), 10)
	case inspect.Int8, inspect.Int16, inspect.Int32:
		return strconv.FormatInt(int64(decoders[s](b)), 10)
	case inspect.Uint8, inspect.Uint16, inspect.Uint32, inspect.Uint64:
		return strconv.FormatUint(b, 10)
	case inspect.Float64:
		return formatFloat(decoders[s](b), 64)
	}
	return formatFloat(decoders[s](b), 32)
}

// formatFloat keeps exponents for numbers that would be long without one.
func formatFloat(v float64, bitSize int) string {
	if size := math.Abs(v); size >= 1e-4 && size < 1e9 {
		return strconv.FormatFloat(v, 'f', -1, bitSize)
	}
	return strconv.FormatFloat(v, 'g', -1, bitSize)
}

func finite(v float64) bool { return v-v == 0 }
