package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
)

// A class is a family of scalars, by NumPy's letter for it.
type class byte

const (
	boolean  class = 'b'
	signed   class = 'i'
	unsigned class = 'u'
	float    class = 'f'
)

// A scalar is a type of number or bool. Its values are handled as their bits.
type scalar struct {
	class class
	size  int // in bytes
}

func (s scalar) String() string {
	if s.class == boolean {
		return "a bool"
	}
	name := map[class]string{signed: "integer", unsigned: "unsigned integer", float: "float"}[s.class]
	if s.size == 1 {
		return "an 8-bit " + name
	}
	return fmt.Sprintf("a %d-bit %s", 8*s.size, name)
}

func (s scalar) load(b []byte) uint64 {
	switch s.size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

func (s scalar) store(b []byte, bits uint64) {
	for i := range b[:s.size] {
		b[i] = byte(bits >> (8 * i))
	}
}

func (s scalar) toFloat(bits uint64) float64 {
	switch s.size {
	case 2:
		return float64(texel.FromHalf(uint16(bits)))
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (s scalar) toInt(bits uint64) int64 {
	spare := 64 - 8*s.size
	return int64(bits) << spare >> spare
}

// number returns the value at the start of b, rounded if it is a long integer.
func (s scalar) number(b []byte) float64 {
	switch bits := s.load(b); s.class {
	case float:
		return s.toFloat(bits)
	case signed:
		return float64(s.toInt(bits))
	default:
		return float64(bits)
	}
}

// appendText appends the shortest text that reads back as the same value.
func (s scalar) appendText(text []byte, bits uint64) []byte {
	switch s.class {
	case boolean:
		return strconv.AppendBool(text, bits != 0)
	case signed:
		return strconv.AppendInt(text, s.toInt(bits), 10)
	case unsigned:
		return strconv.AppendUint(text, bits, 10)
	}
	x, notation := s.toFloat(bits), byte('f')
	if math.IsInf(x, 1) {
		return append(text, "Inf"...)
	}
	if size := math.Abs(x); size != 0 && (size < 1e-5 || size >= 1e15) {
		notation = 'e'
	}
	return strconv.AppendFloat(text, x, notation, -1, max(32, 8*s.size))
}

// The errors below finish a sentence that begins with the value.

var (
	errNotNumber = errors.New("is not a number")
	errNotWhole  = errors.New("is not a whole number, which its field needs")
)

func (s scalar) errRange() error {
	bits := 8 * s.size
	switch s.class {
	case boolean:
		return errors.New("does not fit a bool: write true, false, 1 or 0")
	case signed:
		return fmt.Errorf("does not fit %v (%d to %d)", s, int64(-1)<<(bits-1), uint64(1)<<(bits-1)-1)
	case unsigned:
		return fmt.Errorf("does not fit %v (0 to %d)", s, ^uint64(0)>>(64-bits))
	}
	return fmt.Errorf("is too large for %v", s)
}

// fromFloat rounds x to a float type, and else takes it only if it is exact.
func (s scalar) fromFloat(x float64) (uint64, error) {
	if s.class != float {
		switch {
		case x != math.Trunc(x):
			return 0, errNotWhole
		case math.Abs(x) >= 1<<64:
			return 0, s.errRange()
		}
		return s.fromInteger(x < 0, uint64(math.Abs(x)))
	}
	bits := math.Float64bits(x)
	switch s.size {
	case 2:
		bits = uint64(texel.ToHalf(x))
	case 4:
		bits = uint64(math.Float32bits(float32(x)))
	}
	if math.IsInf(s.toFloat(bits), 0) && !math.IsInf(x, 0) {
		return 0, s.errRange()
	}
	return bits, nil
}

func (s scalar) fromInteger(negative bool, magnitude uint64) (uint64, error) {
	if s.class == float {
		if negative {
			return s.fromFloat(-float64(magnitude))
		}
		return s.fromFloat(float64(magnitude))
	}
	most := ^uint64(0) >> (64 - 8*s.size)
	switch {
	case s.class == signed && negative:
		most = most/2 + 1
	case s.class == signed:
		most /= 2
	case negative:
		most = 0
	case s.class == boolean:
		most = 1
	}
	if magnitude > most {
		return 0, s.errRange()
	}
	if negative {
		return -magnitude, nil
	}
	return magnitude, nil
}

// convert turns the bits of another type's value into this one's.
func (s scalar) convert(from scalar, bits uint64) (uint64, error) {
	switch {
	case from.class == boolean:
		return s.fromInteger(false, min(bits, 1))
	case from == s:
		return bits, nil
	case from.class == float:
		return s.fromFloat(from.toFloat(bits))
	case from.class == signed && from.toInt(bits) < 0:
		return s.fromInteger(true, -uint64(from.toInt(bits)))
	}
	return s.fromInteger(false, bits)
}

var truthWords = map[string]uint64{"true": 1, "false": 0, "yes": 1, "no": 0}

// parse reads a number that has a decimal point and no grouping, or a bool.
func (s scalar) parse(text string) (uint64, error) {
	if strings.Contains(text, "_") { // Go's own way of grouping digits
		return 0, errNotNumber
	}
	digits, negative := strings.CutPrefix(text, "-")
	if s.class != float {
		base := 10
		if hex, ok := strings.CutPrefix(digits, "0x"); ok {
			digits, base = hex, 16
		}
		if magnitude, err := strconv.ParseUint(digits, base, 64); err == nil {
			return s.fromInteger(negative, magnitude)
		}
	}
	// Rounding straight to 32 bits avoids rounding twice.
	precision := 64
	if s == (scalar{float, 4}) {
		precision = 32
	}
	x, err := strconv.ParseFloat(text, precision)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, s.errRange()
	case err != nil:
		return s.parseWord(text)
	case s.class == float || math.IsNaN(x) || math.IsInf(x, 0):
		return s.fromFloat(x)
	}
	return s.parseExact(text, x)
}

func (s scalar) parseWord(text string) (uint64, error) {
	word := strings.ToLower(text)
	// Above a column of numbers, "No" is its name.
	if truth, ok := truthWords[word]; ok && (s.class == boolean || word == "true" || word == "false") {
		return s.fromInteger(false, truth)
	}
	if word == "-nan" { // as C prints it
		return s.fromFloat(math.NaN())
	}
	if s.class == boolean {
		return 0, s.errRange()
	}
	return 0, errNotNumber
}

// parseExact reads an integer that is written as 12.0 or 1.2e3, and rounds to x.
// A float64 alone would lose the last digits of a long one.
func (s scalar) parseExact(text string, x float64) (uint64, error) {
	if x == 0 { // Its exponent may be too large to work out.
		if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.ContainsAny(mantissa, "123456789") {
			return 0, errNotWhole
		}
		return 0, nil
	}
	const longest = 400
	if len(text) > longest {
		return 0, s.errRange()
	}
	exact, ok := new(big.Rat).SetString(text)
	switch {
	case !ok || !exact.IsInt():
		return 0, errNotWhole
	case exact.Num().BitLen() > 64:
		return 0, s.errRange()
	}
	return s.fromInteger(x < 0, new(big.Int).Abs(exact.Num()).Uint64())
}
