package debug

import (
	"fmt"
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

type scalar struct {
	kind tree.Kind
	bits uint64
}

// maxOptions bounds the flags, width and precision of a conversion, and maxDigits
// each number in them, so that a format cannot ask for a line of any length.
const (
	maxOptions = 12
	maxDigits  = 2
)

// format fills in a format of GL_EXT_debug_printf. Each value's own type says how
// many components it has and how wide they are, so "%f" serves a dvec3. A conversion
// without a value stays as it is, and values without one follow the text.
func format(text string, values [][]scalar) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "%")
		if out.WriteString(before); !found {
			break
		}
		options, verb, after := conversion(rest)
		if verb == 0 || len(values) == 0 {
			out.WriteByte('%')
			text = strings.TrimPrefix(rest, "%")
			continue
		}
		out.WriteString(formatValue(options, verb, values[0]))
		text, values = after, values[1:]
	}
	line := strings.TrimSuffix(out.String(), "\n")
	for _, v := range values {
		line += " " + formatValue("", 'd', v)
	}
	return line
}

// conversion parses what follows a percent sign. The verb is 0 if that is no conversion.
func conversion(s string) (options string, verb byte, rest string) {
	rest = strings.TrimLeft(s, "-+ #0123456789.")
	options = s[:len(s)-len(rest)]
	width, precision, _ := strings.Cut(strings.TrimLeft(options, "-+ #0"), ".")
	if len(options) > maxOptions || max(len(width), len(precision)) > maxDigits || strings.Trim(width+precision, "0123456789") != "" {
		return "", 0, s
	}
	if rest = strings.TrimLeft(rest, "v234lh"); rest == "" || !strings.Contains("diuoxXfFeEgGaA", rest[:1]) {
		return "", 0, s
	}
	return options, rest[0], rest[1:]
}

func formatValue(options string, verb byte, v []scalar) string {
	parts := make([]string, len(v))
	for i, s := range v {
		parts[i] = s.format(options, verb)
	}
	return strings.Join(parts, ", ")
}

func (s scalar) format(options string, verb byte) string {
	switch {
	case verb == 'o' || verb == 'x' || verb == 'X':
		return fmt.Sprintf("%"+options+string(verb), s.bits)
	case !strings.Contains("diu", string(verb)):
		return formatFloat(options, verb, eval.ToFloat(s.kind, s.bits))
	case s.kind.IsFloat():
		return formatFloat(options, 'g', eval.ToFloat(s.kind, s.bits))
	case verb != 'u' && s.kind.IsSigned():
		return fmt.Sprintf("%"+options+"d", eval.ToInt(s.kind, s.bits))
	}
	return fmt.Sprintf("%"+options+"d", s.bits)
}

// formatFloat follows C where Go's fmt differs.
func formatFloat(options string, verb byte, x float64) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case verb == 'a' || verb == 'A':
		verb += 'x' - 'a'
	case !strings.Contains(options, "."):
		options += ".6"
	}
	return fmt.Sprintf("%"+options+string(verb), x)
}
