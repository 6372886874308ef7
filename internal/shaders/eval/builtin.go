package eval

import (
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// builtin returns nil for a function that is not pure. The formulas are those of
// GLSL 4.60, chapter 8.
func (x expander) builtin(e *tree.Builtin, args []values) values {
	name := e.Name
	switch {
	case strings.Contains(name, "BitsTo"):
		return args[0]
	case strings.HasPrefix(name, "pack"):
		return x.pack(name, e.T, args[0])
	case strings.HasPrefix(name, "unpack"):
		return x.unpack(name, e.T, args[0])
	case name == "bitCount", name == "findLSB", name == "findMSB":
		return x.of(tree.Int).to(e.T.Kind, "convert", x.to(tree.Int, name, args[0]))
	case name == "atan" && len(args) == 2:
		name = "atan2"
	case name == "mix" && e.Args[2].Type().Kind == tree.Bool:
		name = "select"
	}
	if op := relation(name); op != "" {
		return x.test(op, args...)
	}
	var a [4]values
	copy(a[:], args)
	if out := x.common(name, a); out != nil {
		return out
	}
	if out := x.geometric(name, a[0], a[1], a[2]); out != nil {
		return out
	}
	if out := x.matrix(name, e.Args[0].Type().Rows, a[0], a[1]); out != nil {
		return out
	}
	if out := x.integer(name, a); out != nil {
		return out
	}
	if len(args) > 3 || (Step{name, x.kind, e.T.Kind}).Func() == nil {
		return nil
	}
	return x.to(e.T.Kind, name, args...)
}

func relation(name string) string {
	switch name {
	case "lessThan":
		return "<"
	case "lessThanEqual":
		return "<="
	case "greaterThan":
		return ">"
	case "greaterThanEqual":
		return ">="
	case "equal":
		return "=="
	case "notEqual":
		return "!="
	case "not":
		return "!"
	}
	return ""
}

func (x expander) clamp(a, low, high values) values { return x.do("min", x.do("max", a, low), high) }

func (x expander) common(name string, args [4]values) values {
	a, b, c := args[0], args[1], args[2]
	switch name {
	case "radians":
		return x.mul(a, x.number(math.Pi/180))
	case "degrees":
		return x.mul(a, x.number(180/math.Pi))
	case "fract":
		return x.sub(a, x.do("floor", a))
	case "mod":
		return x.sub(a, x.mul(b, x.do("floor", x.div(a, b))))
	case "modf":
		return append(x.do("fraction", a), x.do("trunc", a)...)
	case "frexp":
		return append(x.do("significand", a), x.to(tree.Int, "exponent", a)...)
	case "clamp":
		return x.clamp(a, b, c)
	case "mix":
		return x.add(x.mul(a, x.sub(x.number(1), c)), x.mul(b, c))
	case "step":
		return x.do("select", x.number(1), x.number(0), x.test("<", b, a))
	case "smoothstep":
		t := x.clamp(x.div(x.sub(c, a), x.sub(b, a)), x.number(0), x.number(1))
		return x.mul(x.mul(t, t), x.sub(x.number(3), x.mul(x.number(2), t)))
	case "any":
		return x.reduce("|", a)
	case "all":
		return x.reduce("&", a)
	}
	return nil
}

func (x expander) length(a values) values {
	if len(a) == 1 {
		return x.do("abs", a)
	}
	return x.do("sqrt", x.dot(a, a))
}

func (x expander) geometric(name string, a, b, c values) values {
	switch name {
	case "length":
		return x.length(a)
	case "distance":
		return x.length(x.sub(a, b))
	case "dot":
		return x.dot(a, b)
	case "cross":
		return x.sub(
			x.mul(values{a[1], a[2], a[0]}, values{b[2], b[0], b[1]}),
			x.mul(values{b[1], b[2], b[0]}, values{a[2], a[0], a[1]}))
	case "normalize":
		return x.div(a, x.length(a))
	case "faceforward":
		return x.do("select", x.do("negate", a), a, x.test("<", x.dot(c, b), x.number(0)))
	case "reflect":
		return x.sub(a, x.mul(x.mul(x.number(2), x.dot(b, a)), b))
	case "refract":
		zero, one, d := x.number(0), x.number(1), x.dot(b, a)
		k := x.sub(one, x.mul(x.mul(c, c), x.sub(one, x.mul(d, d))))
		bent := x.sub(x.mul(c, a), x.mul(x.add(x.mul(c, d), x.do("sqrt", x.do("max", k, zero))), b))
		return x.do("select", bent, zero, x.test("<", k, zero))
	}
	return nil
}

func (x expander) matrix(name string, rows int, a, b values) values {
	var out values
	switch name {
	case "matrixCompMult":
		return x.mul(a, b)
	case "outerProduct":
		return x.product(a, b, 1)
	case "transpose":
		for row := range rows {
			for i := row; i < len(a); i += rows {
				out = append(out, a[i])
			}
		}
	case "determinant":
		return x.determinant(a, rows)
	case "inverse":
		for i := range a {
			out = append(out, x.cofactor(a, rows, i%rows, i/rows)...)
		}
		return x.div(out, x.determinant(a, rows))
	}
	return out
}

func (x expander) determinant(a values, n int) values {
	if n == 1 {
		return a
	}
	var cofactors values
	for row := range n {
		cofactors = append(cofactors, x.cofactor(a, n, 0, row)...)
	}
	return x.dot(a[:n], cofactors)
}

func (x expander) cofactor(a values, n, col, row int) values {
	var minor values
	for i, v := range a {
		if i/n != col && i%n != row {
			minor = append(minor, v)
		}
	}
	d := x.determinant(minor, n-1)
	if (col+row)%2 == 1 {
		return x.do("negate", d)
	}
	return d
}

func (x expander) integer(name string, args [4]values) values {
	a, b := args[0], args[1]
	flag := func(set values) values { return x.of(tree.Bool).to(x.kind, "convert", set) }
	switch name {
	case "uaddCarry":
		sum := x.add(a, b)
		return append(sum, flag(x.test("<", sum, a))...)
	case "usubBorrow":
		return append(x.sub(a, b), flag(x.test("<", a, b))...)
	case "umulExtended", "imulExtended":
		return append(x.do("mulHigh", a, b), x.mul(a, b)...)
	case "bitfieldInsert":
		kept := x.do("&", a, x.do("~", x.do("field", x.bits(mask(x.kind)), args[2], args[3])))
		return x.do("|", kept, x.do("field", b, args[2], args[3]))
	}
	return nil
}

// codec returns the part of a packing function's name that says how components
// are converted, with their width: "Unorm8" for packUnorm4x8. It is "" where
// their bits are taken as they are.
func codec(name string, width int) string {
	for _, c := range [...]string{"Unorm", "Snorm", "Half"} {
		if strings.Contains(name, c) {
			if width == 8 {
				return c + "8"
			}
			return c + "16"
		}
	}
	return ""
}

func (x expander) pack(name string, result *tree.Type, a values) values {
	width := 8 * result.Kind.Size() / len(a)
	if c := codec(name, width); c != "" {
		a = x.to(tree.Uint, "to"+c, a)
	}
	x = x.of(tree.Uint64)
	out := a[:1:1]
	for i := 1; i < len(a); i++ {
		out = x.do("|", out, x.do("<<", a[i:i+1], x.bits(uint64(i*width))))
	}
	return out
}

func (x expander) unpack(name string, result *tree.Type, a values) values {
	width := 8 * x.kind.Size() / result.Rows
	x = x.of(tree.Uint64)
	var out values
	for i := range result.Rows {
		out = append(out, x.do("&", x.do(">>", a, x.bits(uint64(i*width))), x.bits(1<<width-1))...)
	}
	if c := codec(name, width); c != "" {
		return x.of(tree.Uint).to(tree.Float, "from"+c, out)
	}
	return out
}
