package wgsl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

var (
	uintType = tree.ScalarOf(tree.Uint)
	intType  = tree.ScalarOf(tree.Int)
)

// typeName returns the WGSL type of values of t, and declares it if need be.
func (w *writer) typeName(t *tree.Type) string {
	switch t.Class {
	case tree.Array:
		return arrayName(w.typeName(t.Elem), t.Len)
	case tree.Struct:
		names := w.namesOf(t)
		if !names.declared {
			names.declared = true
			members := make([]string, len(t.Fields))
			for i, f := range t.Fields {
				w.checkMember(f.Type)
				members[i] = names.fields[i] + ": " + w.typeName(f.Type)
			}
			w.types = append(w.types, "struct "+names.name+structBody(members))
		}
		return names.name
	case tree.AtomicCounter:
		return "u32"
	}
	scalar := w.scalarName(t.Kind)
	switch {
	case t.Class == tree.Scalar:
		return scalar
	case t.Class == tree.Matrix:
		return "mat" + strconv.Itoa(t.Cols) + "x" + strconv.Itoa(t.Rows) + suffixes[t.Kind]
	case t.Kind == tree.Bool:
		return "vec" + strconv.Itoa(t.Rows) + "<bool>"
	}
	return "vec" + strconv.Itoa(t.Rows) + suffixes[t.Kind]
}

var suffixes = map[tree.Kind]string{tree.Int: "i", tree.Uint: "u", tree.Float: "f", tree.Half: "h", tree.Double: "<f64>"}

func (w *writer) scalarName(k tree.Kind) string {
	switch k {
	case tree.Bool:
		return "bool"
	case tree.Int:
		return "i32"
	case tree.Uint:
		return "u32"
	case tree.Float:
		return "f32"
	case tree.Half:
		w.half = true
		return "f16"
	case tree.Double: // native wgpu's own
		return "f64"
	}
	return w.unsupported(w.at, k.String(), "use a 32-bit type").text
}

// maxElements is the most that Chromium allows in an array outside a buffer.
const maxElements = 65535

// checkLength refuses a variable outside a buffer if it is too long an array.
func (w *writer) checkLength(v *tree.Var) {
	for t := v.Type; t.Class == tree.Array; t = t.Elem {
		if t.Len > maxElements {
			w.unsupported(v.At, "arrays of more than 65,535 elements outside a buffer", "keep "+v.Name+" in a buffer block")
		}
	}
}

func arrayName(item string, n int) string {
	if n == 0 {
		return "array<" + item + ">"
	}
	return "array<" + item + ", " + strconv.Itoa(n) + ">"
}

func structBody(members []string) string {
	return " {\n" + indent + strings.Join(members, ",\n"+indent) + ",\n}"
}

// tag returns a word for t, to tell a helper from its siblings for other types.
func (w *writer) tag(t *tree.Type) string {
	if t.Class == tree.Array {
		return w.tag(t.Elem) + "_x" + strconv.Itoa(t.Len)
	}
	return strings.Replace(strings.Replace(w.typeName(t), "<bool>", "b", 1), "<f64>", "d", 1)
}

// constant writes c, by the author's name for it if it has one.
func (w *writer) constant(c *tree.Const) code {
	if c.Var == nil || strings.HasPrefix(c.Var.Name, "gl_") {
		return w.literal(c.T, c.Bits)
	}
	value, ok := c.Var.Init.(*tree.Const)
	if !ok || value != c && (!value.T.Equal(c.T) || !slices.Equal(value.Bits, c.Bits)) {
		return w.literal(c.T, c.Bits)
	}
	if !w.used[c.Var] {
		if !IsFinite(c) {
			return w.literal(c.T, c.Bits)
		}
		w.used[c.Var] = true
		if w.vars[c.Var] == "" { // naga has no const in a function
			w.vars[c.Var] = w.global(c.Var.Name)
		}
		w.constants = append(w.constants, "const "+w.vars[c.Var]+w.definition(c)+";")
	}
	return code{text: w.vars[c.Var], constant: true}
}

// definition returns what follows the name of a constant. A long one takes several lines.
func (w *writer) definition(c *tree.Const) string {
	if c.T.Class == tree.Scalar {
		return ": " + w.typeName(c.T) + " = " + w.literal(c.T, c.Bits).text
	}
	if text := w.literal(c.T, c.Bits).text; len(text) <= lineWidth {
		return " = " + text
	}
	var b strings.Builder
	room := 0
	for _, part := range w.literals(c.T, c.Bits) {
		if room -= len(part.text) + 2; room < 0 {
			b.WriteString("\n" + indent[1:])
			room = lineWidth - len(part.text)
		}
		b.WriteString(" " + part.text + ",")
	}
	return " = " + w.typeName(c.T) + "(" + b.String() + "\n)"
}

func isZero(bits []uint64) bool {
	return !slices.ContainsFunc(bits, func(b uint64) bool { return b != 0 })
}

func (w *writer) literal(t *tree.Type, bits []uint64) code {
	switch {
	case t.Class == tree.Scalar:
		return w.scalar(t.Kind, bits[0])
	case isZero(bits):
		return code{text: w.typeName(t) + "()", constant: true}
	case t.Class == tree.Vector && !slices.ContainsFunc(bits, func(b uint64) bool { return b != bits[0] }):
		return construct(w.typeName(t), w.scalar(t.Kind, bits[0]))
	}
	return construct(w.typeName(t), w.literals(t, bits)...)
}

func (w *writer) literals(t *tree.Type, bits []uint64) []code {
	var parts []code
	items(t, func(_ int, item *tree.Type) {
		n := item.Components()
		parts, bits = append(parts, w.literal(item, bits[:n])), bits[n:]
	})
	return parts
}

// items calls f with each field, element, column or component of t.
func items(t *tree.Type, f func(int, *tree.Type)) {
	for i, field := range t.Fields {
		f(i, field.Type)
	}
	for i := range t.Items() {
		f(i, t.Item())
	}
}

func (w *writer) scalar(k tree.Kind, bits uint64) code {
	var text string
	switch k {
	case tree.Bool:
		text = strconv.FormatBool(bits != 0)
	case tree.Int:
		if text = strconv.Itoa(int(int32(bits))); int32(bits) == math.MinInt32 {
			text = "i32(" + text + ")"
		}
	case tree.Uint:
		if text = strconv.FormatUint(bits, 10) + "u"; bits > 0xffff && bits%1000 != 0 {
			text = "0x" + strconv.FormatUint(bits, 16) + "u"
		}
	default:
		return w.float(k, bits)
	}
	return number(text)
}

func number(text string) code {
	if text[0] == '-' {
		return code{text: text, level: unary, constant: true}
	}
	return code{text: text, constant: true}
}

func (w *writer) float(k tree.Kind, bits uint64) code {
	name := w.scalarName(k)
	if x := math.Float64frombits(bits); k == tree.Double && isFiniteScalar(k, bits) {
		return number(strconv.FormatFloat(x, 'e', -1, 64) + "lf")
	} else if k == tree.Double {
		return call(name, w.float(tree.Float, uint64(math.Float32bits(float32(x)))))
	}
	if !isFiniteScalar(k, bits) { // WGSL refuses these in a constant expression
		body := "return bitcast<f32>(bits);"
		if k == tree.Half {
			body = "return f16(unpack2x16float(bits).x);"
		}
		return call(w.helper(name+"_from_bits", "(bits: u32) -> "+name, body), w.scalar(tree.Uint, bits))
	}
	value, suffix := float64(math.Float32frombits(uint32(bits))), ""
	if k == tree.Half {
		value, suffix = halfValue(bits), "h"
	}
	// WGSL reads the digits as a 64-bit float and narrows that. The shortest digits
	// do not always survive this, and those of the largest float are past it.
	text := strconv.FormatFloat(value, 'g', -1, 32)
	if wide, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(wide) > math.MaxFloat32 || float32(wide) != float32(value) {
		text = strconv.FormatFloat(value, 'g', -1, 64)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return number(text + suffix)
}

func halfValue(bits uint64) float64 { return float64(texel.FromHalf(uint16(bits))) }

// isFiniteScalar is false for a negative zero too, which Chromium turns into 0 in a constant expression.
func isFiniteScalar(k tree.Kind, bits uint64) bool {
	if k == tree.Double {
		return bits>>52&0x7ff != 0x7ff && bits != 1<<63
	}
	return (k != tree.Float || bits>>23&0xff != 0xff && bits != 1<<31) && (k != tree.Half || bits>>10&31 != 31 && bits != 1<<15)
}

// IsFinite reports whether c is free of infinities, NaNs and negative zeros.
func IsFinite(c *tree.Const) bool {
	bits, finite := c.Bits, true
	var visit func(int, *tree.Type)
	visit = func(_ int, t *tree.Type) {
		if t.Class != tree.Scalar {
			items(t, visit)
			return
		}
		finite, bits = finite && isFiniteScalar(t.Kind, bits[0]), bits[1:]
	}
	visit(0, c.T)
	return finite
}
