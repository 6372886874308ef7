package array

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
)

// NumPy's default settings for printing.
const (
	printedWhole  = 1000 // elements; of a larger array only the edges show
	printedEdge   = 3
	printedWidth  = 75
	printedDigits = 8 // after the point
)

// String waits for the elements, and lays them out as NumPy's print does. Of an array of more than 1,000
// it reads and shows only the three at each end of every axis. If it cannot, it returns the error's text.
func (a *Array[T]) String() string {
	j := begin(context.Background(), "String", named{"the array", a})
	v := a.erased()
	p := printer{shape: a.Shape(), elided: make([]bool, v.rank())}
	for axis, n := range slices.Backward(a.Shape()) {
		if stride := v.strides[axis]; a.Len() > printedWhole && n > 2*printedEdge {
			v = v.splice(axis, axis+1, []int{2, printedEdge}, []int{(n - printedEdge) * stride, stride})
			p.shape[axis], p.elided[axis] = 2*printedEdge, true
		}
	}
	data := download[T](j, v)
	if err := j.End(); err != nil {
		return err.Error()
	}
	if len(data) == 0 {
		return "[]"
	}
	return p.block(wordsOf(data), 0)
}

type printer struct {
	shape  []int  // of what shows
	elided []bool // for each axis, whether it lacks its middle
}

// block lays out the words of the axes from this one on. All lines but the first start with a space for each open bracket.
func (p printer) block(words []string, axis int) string {
	if axis == len(p.shape) {
		return words[0]
	}
	var items []string
	for part := range slices.Chunk(words, len(words)/p.shape[axis]) {
		items = append(items, p.block(part, axis+1))
	}
	if p.elided[axis] {
		items = slices.Insert(items, printedEdge, "...")
	}
	indent := strings.Repeat(" ", axis+1)
	if inner := len(p.shape) - axis - 1; inner > 0 {
		return "[" + strings.Join(items, strings.Repeat("\n", inner)+indent) + "]"
	}
	var lines []string
	line := items[0]
	for _, item := range items[1:] {
		if 2*len(indent)+len(line)+1+len(item) > printedWidth { // with room for the closing brackets
			lines, line = append(lines, strings.TrimRight(line, " ")), item
		} else {
			line += " " + item
		}
	}
	return "[" + strings.Join(append(lines, line), "\n"+indent) + "]"
}

// wordsOf spells elements, all as wide as each other.
func wordsOf[T Element](data []T) []string {
	words, parts := make([]string, len(data)), [2][]float64{}
	for i, element := range data {
		switch x := any(element).(type) {
		case compute.Half:
			parts[0] = append(parts[0], float64(x.Float32()))
		case float32:
			parts[0] = append(parts[0], float64(x))
		case float64:
			parts[0] = append(parts[0], x)
		case complex64:
			parts[0], parts[1] = append(parts[0], float64(real(x))), append(parts[1], float64(imag(x)))
		default:
			words[i] = fmt.Sprint(x)
		}
	}
	if parts[0] != nil {
		words = floatWords(parts[0], 8*kindOf[T]().scalar.Size(), "")
	}
	for i, word := range floatWords(parts[1], 32, "+") {
		number := strings.TrimRight(word, " ")
		words[i] += number + "j" + word[len(number):]
	}
	return rightAligned(words)
}

func rightAligned(words []string) []string {
	width := 0
	for _, word := range words {
		width = max(width, len(word))
	}
	for i, word := range words {
		words[i] = fmt.Sprintf("%*s", width, word)
	}
	return words
}

// floatWords lines floats up at their points. It uses exponents if their sizes are extreme, or far apart.
func floatWords(values []float64, bits int, plus string) []string {
	least, greatest := math.Inf(1), 0.0
	for _, x := range values {
		if size := math.Abs(x); size > 0 && size <= math.MaxFloat64 {
			least, greatest = min(least, size), max(greatest, size)
		}
	}
	ratio := float32(greatest / least)
	if bits == 16 { // NumPy divides them as halves
		ratio = compute.ToHalf(ratio).Float32()
	}
	format := choose[byte](greatest >= 1e8 || least < 1e-4 || ratio > 1000, 'e', 'f')
	// A number's text is cut into what precedes the point, its fraction and its exponent's digits.
	pieces, fraction, exponent := make([][3]string, len(values)), 0, 0
	cut := func(text string) [3]string {
		number, power, _ := strings.Cut(text, "e")
		whole, rest, _ := strings.Cut(number, ".")
		return [3]string{whole, strings.TrimRight(rest, "0"), power}
	}
	for i, x := range values {
		if pieces[i] = cut(strconv.FormatFloat(shortest(x, bits), format, -1, 64)); len(pieces[i][1]) > printedDigits {
			pieces[i] = cut(strconv.FormatFloat(x, format, printedDigits, 64))
		}
		fraction, exponent = max(fraction, len(pieces[i][1])), max(exponent, len(pieces[i][2])-1)
	}
	words := make([]string, len(values))
	for i, x := range values {
		sign, p := choose(math.Signbit(x) && !math.IsNaN(x), "", plus), pieces[i]
		switch {
		case math.IsNaN(x) || math.IsInf(x, 0):
			words[i] = sign + strings.ToLower(strings.TrimPrefix(p[0], "+"))
		case format == 'f':
			words[i] = fmt.Sprintf("%s%s.%-*s", sign, p[0], fraction, p[1])
		default:
			if len(p[1]) < fraction { // it shows further true digits, not zeros
				p = cut(strconv.FormatFloat(x, 'e', fraction, 64))
			}
			words[i] = fmt.Sprintf("%s%s.%s%se%s%0*s", sign, p[0], p[1], strings.Repeat("0", fraction-len(p[1])), p[2][:1], exponent, p[2][1:])
		}
	}
	return rightAligned(words)
}

// shortest returns the number with the fewest digits that a float of so many bits rounds to x. It keeps those before the point.
func shortest(x float64, bits int) float64 {
	if bits > 16 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', -1, bits), 64)
		return choose(x == math.Trunc(x) && math.Abs(x) < 1e8, x, short)
	}
	for digits := range 4 {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits, 64), 64)
		if x != math.Trunc(x) && compute.ToHalf(float32(short)) == compute.ToHalf(float32(x)) {
			return short
		}
	}
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 4, 64), 64)
	return short
}
