package check

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// number checks a numeric literal (GLSL 4.60, sections 4.1.3 and 4.1.4).
func (c *checker) number(e *syntax.Expr) tree.Expr {
	text := strings.ToLower(e.Text)
	parse := parseInteger
	if !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e") {
		parse = parseFloat
	}
	k, kind, err := parse(text)
	switch {
	case errors.Is(err, strconv.ErrRange):
		c.fail(e.Pos, "%s does not fit in %s; use a smaller number, a float, or the suffix ul for a uint64_t", e.Text, a(tree.ScalarOf(kind)))
	case err != nil:
		c.fail(e.Pos, "%s is not a number; write one like 10, 10u, 0xA, 012 (octal), 1.0 or 1e-3", e.Text)
	}
	k.At = e.Pos
	return c.convert(k, kind)
}

// parseFloat returns the literal's value and its kind, which for a half is not the value's.
func parseFloat(text string) (*tree.Const, tree.Kind, error) {
	kind, width := tree.Float, 32
	if digits, ok := strings.CutSuffix(text, "lf"); ok {
		text, kind, width = digits, tree.Double, 64
	} else if digits, ok := strings.CutSuffix(text, "hf"); ok {
		text, kind, width = digits, tree.Half, 64
	} else {
		text = strings.TrimSuffix(text, "f")
	}
	f, err := strconv.ParseFloat(text, width)
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "_xn") {
		return nil, kind, strconv.ErrSyntax
	}
	// A literal that is too large is an infinity.
	if width == 32 {
		return tree.NewScalar(kind, uint64(math.Float32bits(float32(f)))), kind, nil
	}
	return tree.NewScalar(tree.Double, math.Float64bits(f)), kind, nil
}

func parseInteger(text string) (*tree.Const, tree.Kind, error) {
	digits := strings.TrimRight(text, "uls")
	var kind tree.Kind
	switch text[len(digits):] {
	case "":
		kind = tree.Int
	case "u":
		kind = tree.Uint
	case "l":
		kind = tree.Int64
	case "ul":
		kind = tree.Uint64
	case "s":
		kind = tree.Int16
	case "us":
		kind = tree.Uint16
	}
	if kind == tree.NoKind || strings.Contains(digits, "_") || strings.HasPrefix(digits, "0b") || strings.HasPrefix(digits, "0o") {
		return nil, kind, strconv.ErrSyntax
	}
	// Any bit pattern that fits will do, so 0xFFFFFFFF is the int -1.
	n, err := strconv.ParseUint(digits, 0, 8*kind.Size())
	return tree.NewScalar(kind, n), kind, err
}

// parseSetting reads the caller's value for a specialization constant. The
// result converts to kind with no loss but a float's rounding.
func parseSetting(kind tree.Kind, text string) (*tree.Const, bool) {
	switch text = strings.ToLower(text); {
	case kind == tree.Bool:
		on := text == "true" || text == "1"
		return tree.NewBool(on), on || text == "false" || text == "0"
	case kind.IsFloat():
		k, _, err := parseFloat(strings.TrimRight(text, "lhf") + "lf")
		return k, err == nil
	case kind.IsSigned():
		n, err := strconv.ParseInt(strings.TrimRight(text, "uls"), 0, 8*kind.Size())
		return tree.NewScalar(tree.Int64, uint64(n)), err == nil
	}
	n, err := strconv.ParseUint(strings.TrimRight(text, "uls"), 0, 8*kind.Size())
	return tree.NewScalar(tree.Uint64, n), err == nil
}

// text checks a string literal, undoing C's escapes.
func (c *checker) text(e *syntax.Expr) *tree.Text {
	var value strings.Builder
	for rest := e.Text[1 : len(e.Text)-1]; rest != ""; {
		if strings.HasPrefix(rest, `\'`) || strings.HasPrefix(rest, `\?`) {
			rest = rest[1:]
		}
		if code, tail, ok := numericEscape(rest); ok {
			value.WriteRune(code)
			rest = tail
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			c.fail(e.Pos, `this string has an escape that is not valid; write \\ for a backslash`)
		}
		value.WriteRune(r)
		rest = tail
	}
	return &tree.Text{Node: tree.Node{At: e.Pos, T: tree.StringType}, Value: value.String()}
}

// numericEscape reads a character's code at the start of s. Unlike Go, C takes any
// number of hexadecimal digits, and from one to three octal ones.
func numericEscape(s string) (code rune, tail string, ok bool) {
	digits, base := strings.TrimPrefix(s, `\`), 8
	if len(digits) == len(s) {
		return 0, s, false
	}
	n := min(len(digits)-len(strings.TrimLeft(digits, "01234567")), 3)
	if hex, found := strings.CutPrefix(digits, "x"); found {
		digits, base, n = hex, 16, len(hex)-len(strings.TrimLeft(hex, "0123456789abcdefABCDEF"))
	}
	value, err := strconv.ParseUint(digits[:n], base, 8)
	return rune(value), digits[n:], err == nil
}
