// Package number reads, converts and writes the numbers that users give: in a file,
// or on the command line. A value is handled as its bits, as in tree.Const. What does
// not fit its kind is an error, whose text finishes a sentence that begins with the value.
package number

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// ErrSyntax is the error of a text that is no number of any kind.
var ErrSyntax = errors.New("is not a number")

var errNotWhole = errors.New("is not a whole number, which its field needs")

func errRange(k tree.Kind) error {
	bits, article := 8*k.Size(), "a"
	if bits == 8 {
		article = "an"
	}
	switch {
	case k == tree.Bool:
		return errors.New("does not fit a bool: write true, false, 1 or 0")
	case k.IsSigned():
		return fmt.Errorf("does not fit %s %d-bit integer (%d to %d)", article, bits, int64(-1)<<(bits-1), uint64(1)<<(bits-1)-1)
	case k.IsUnsigned():
		return fmt.Errorf("does not fit %s %d-bit unsigned integer (0 to %d)", article, bits, ^uint64(0)>>(64-bits))
	}
	return fmt.Errorf("is too large for a %d-bit float", bits)
}

// Append appends the shortest text that reads back as the same value.
func Append(text []byte, k tree.Kind, bits uint64) []byte {
	switch {
	case k == tree.Bool:
		return strconv.AppendBool(text, bits != 0)
	case k.IsSigned():
		return strconv.AppendInt(text, eval.ToInt(k, bits), 10)
	case k.IsUnsigned():
		return strconv.AppendUint(text, bits, 10)
	}
	x, notation := eval.ToFloat(k, bits), byte('f')
	if math.IsInf(x, 1) {
		return append(text, "Inf"...)
	}
	if size := math.Abs(x); size != 0 && (size < 1e-5 || size >= 1e15) {
		notation = 'e'
	}
	return strconv.AppendFloat(text, x, notation, -1, max(32, 8*k.Size()))
}

// fromFloat rounds x to a float kind, and else takes it only if it is exact.
func fromFloat(k tree.Kind, x float64) (uint64, error) {
	switch {
	case k.IsFloat():
		if bits := eval.FromFloat(k, x); math.IsInf(x, 0) || !math.IsInf(eval.ToFloat(k, bits), 0) {
			return bits, nil
		}
	case x != math.Trunc(x):
		return 0, errNotWhole
	case math.Abs(x) < 1<<64:
		return fromInteger(k, x < 0, uint64(math.Abs(x)))
	}
	return 0, errRange(k)
}

func fromInteger(k tree.Kind, negative bool, magnitude uint64) (uint64, error) {
	all := ^uint64(0) >> (64 - 8*k.Size())
	most, bits := all, magnitude
	switch {
	case k.IsFloat() && negative:
		return fromFloat(k, -float64(magnitude))
	case k.IsFloat():
		return fromFloat(k, float64(magnitude))
	case k.IsSigned() && negative:
		most, bits = all/2+1, -magnitude&all
	case k.IsSigned():
		most = all / 2
	case negative:
		most = 0
	case k == tree.Bool:
		most = 1
	}
	if magnitude > most {
		return 0, errRange(k)
	}
	return bits, nil
}

// Convert turns the bits of one kind's value into another's.
func Convert(to, from tree.Kind, bits uint64) (uint64, error) {
	switch {
	case from == tree.Bool:
		return fromInteger(to, false, min(bits, 1))
	case from == to:
		return bits, nil
	case from.IsFloat():
		return fromFloat(to, eval.ToFloat(from, bits))
	case from.IsSigned() && eval.ToInt(from, bits) < 0:
		return fromInteger(to, true, -uint64(eval.ToInt(from, bits)))
	}
	return fromInteger(to, false, bits)
}

// Parse reads a number that has a decimal point and no grouping, or a bool.
func Parse(k tree.Kind, text string) (uint64, error) {
	if strings.Contains(text, "_") { // Go's own way of grouping digits
		return 0, ErrSyntax
	}
	if !k.IsFloat() {
		if negative, magnitude, ok := parseInteger(text); ok {
			return fromInteger(k, negative, magnitude)
		}
	}
	// Rounding straight to 32 bits avoids rounding twice.
	precision := 64
	if k == tree.Float {
		precision = 32
	}
	x, err := strconv.ParseFloat(text, precision)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errRange(k)
	case err != nil:
		return parseWord(k, strings.ToLower(text))
	case k.IsFloat() || math.IsNaN(x) || math.IsInf(x, 0):
		return fromFloat(k, x)
	}
	return parseExact(k, text, x)
}

// ParseLiteral is [Parse] for a value that may be written as in a shader: 5u, 0xFFu
// or 1.5f. The suffix decides nothing, since the value must fit k either way.
func ParseLiteral(k tree.Kind, text string) (uint64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	suffixes := []string{"ul", "us", "u", "l", "s", "lf", "hf", "f"}
	if strings.Contains(text, "0x") { // f is a digit there
		suffixes = suffixes[:5]
	}
	for _, suffix := range suffixes {
		if digits, ok := strings.CutSuffix(text, suffix); ok && strings.ContainsAny(digits, "0123456789") {
			text = digits
			break
		}
	}
	if negative, magnitude, ok := parseInteger(text); ok { // A float may be given as 0x10.
		return fromInteger(k, negative, magnitude)
	}
	return Parse(k, text)
}

func parseInteger(text string) (negative bool, magnitude uint64, ok bool) {
	digits, negative := strings.CutPrefix(text, "-")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	magnitude, err := strconv.ParseUint(digits, base, 64)
	return negative, magnitude, err == nil
}

// parseWord takes yes and no only for a bool: above a column of numbers, "No" is its name.
func parseWord(k tree.Kind, word string) (uint64, error) {
	switch {
	case word == "true" || word == "yes" && k == tree.Bool:
		return fromInteger(k, false, 1)
	case word == "false" || word == "no" && k == tree.Bool:
		return 0, nil
	case word == "-nan": // as C prints it
		return fromFloat(k, math.NaN())
	case k == tree.Bool:
		return 0, errRange(k)
	}
	return 0, ErrSyntax
}

// parseExact reads an integer that is written as 12.0 or 1.2e3, and rounds to x.
// A float64 alone would lose the last digits of a long one.
func parseExact(k tree.Kind, text string, x float64) (uint64, error) {
	if x == 0 { // Its exponent may be too large to work out.
		if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.ContainsAny(mantissa, "123456789") {
			return 0, errNotWhole
		}
		return 0, nil
	}
	const longest = 400
	if len(text) > longest {
		return 0, errRange(k)
	}
	exact, ok := new(big.Rat).SetString(text)
	switch {
	case !ok || !exact.IsInt():
		return 0, errNotWhole
	case exact.Num().BitLen() > 64:
		return 0, errRange(k)
	}
	return fromInteger(k, x < 0, new(big.Int).Abs(exact.Num()).Uint64())
}
