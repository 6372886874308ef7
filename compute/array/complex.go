package array

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A complexWriter writes an expression again, with calls of complex.glsl where GLSL would take a complex
// number for a vec2 and so compute something else. A value is complex if it is a vec2 that comes from a complex
// argument, or from the function complex.
type complexWriter struct {
	parameters []parameter
	report     *diag.Reporter
}

// complexCalls has the built-in functions that take a complex number, and what computes each.
var complexCalls = map[string]string{
	"exp": "complexExp", "log": "complexLog", "sqrt": "complexSqrt",
	"length": "length", "distance": "distance", "dot": "dot", "normalize": "normalize", "isnan": "isnan", "isinf": "isinf",
}

func (w complexWriter) write(e tree.Expr) (text string, isComplex bool) {
	var parts []string
	tree.Operands(e, func(operand *tree.Expr) {
		part, partIsComplex := w.write(*operand)
		parts, isComplex = append(parts, part), isComplex || partIsComplex
	})
	call := func(name string) string { return name + "(" + strings.Join(parts, ", ") + ")" }
	switch e := e.(type) {
	case *tree.Const:
		text = constantText(e.T, e.Bits)
	case *tree.Ref:
		text, isComplex = e.Var.Name, w.isComplex(e.Var.Name)
	case *tree.Swizzle:
		text, isComplex = parts[0]+".", false
		for _, lane := range e.Lanes {
			text += "xyzw"[lane : lane+1]
		}
	case *tree.Index:
		text = parts[0] + "[" + parts[1] + "]"
	case *tree.Unary:
		text = call("("+string(e.Op)) + ")"
	case *tree.Select:
		text = "(" + parts[0] + " ? " + parts[1] + " : " + parts[2] + ")"
	case *tree.Comma:
		text = call("")
	case *tree.Binary:
		text = w.binary(e, parts[0], parts[1], isComplex)
	case *tree.Convert:
		if text = call(e.T.String()); isComplex {
			w.report.Errorf(e.Pos(), "a complex number meets a double; convert that with float(...)")
		}
	case *tree.Construct:
		text = call(e.T.String())
	case *tree.Call:
		text, isComplex = call(e.Func.Name), isComplex || e.Func.Name == "complex" || e.Func.Name == "conj" || w.isComplex(e.Func.Name)
	case *tree.Builtin:
		name, known := complexCalls[e.Fn.String()]
		if isComplex && !known {
			w.report.Errorf(e.Pos(), "%v does not take a complex number; give it real(...), imag(...) or abs(...)", e.Fn)
		}
		text = call(choose(isComplex, name, e.Fn.String()))
	default:
		w.report.Errorf(e.Pos(), "this cannot be used beside complex numbers")
	}
	return text, isComplex && e.Type().String() == kindComplex.glsl()
}

func (w complexWriter) isComplex(name string) bool {
	return slices.ContainsFunc(w.parameters, func(p parameter) bool { return p.kind.complex && choose(p.table == "", p.name, p.table) == name })
}

func (w complexWriter) binary(e *tree.Binary, x, y string, isComplex bool) string {
	realX, realY := e.X.Type().Class == tree.Scalar, e.Y.Type().Class == tree.Scalar
	if isComplex && (!realY || e.Op != tree.Div) && (!realX && !realY || e.Op != tree.Mul) {
		x, y = choose(realX, "vec2("+x+", 0.0)", x), choose(realY, "vec2("+y+", 0.0)", y)
		if e.Op == tree.Mul || e.Op == tree.Div {
			return choose(e.Op == tree.Mul, "complexProduct(", "complexQuotient(") + x + ", " + y + ")"
		}
	}
	return "(" + x + " " + string(e.Op) + " " + y + ")"
}

// constantText returns GLSL for a constant, to the bit.
func constantText(t *tree.Type, bits []uint64) string {
	if t.Class != tree.Scalar {
		var items []string
		for item := range slices.Chunk(bits, t.Item().Components()) {
			items = append(items, constantText(t.Item(), item))
		}
		return t.String() + "(" + strings.Join(items, ", ") + ")"
	}
	switch t.Kind {
	case tree.Half:
		return fmt.Sprintf("float16_t(unpackHalf2x16(%du).x)", bits[0])
	case tree.Float:
		return fmt.Sprintf("uintBitsToFloat(%du)", bits[0])
	case tree.Double:
		return fmt.Sprintf("packDouble2x32(uvec2(%du, %du))", uint32(bits[0]), bits[0]>>32)
	default:
		return fmt.Sprintf("%v(%du%s)", t, bits[0], choose(t.Kind.Size() > 4, "l", ""))
	}
}
