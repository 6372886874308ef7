package eval

import (
	"math"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// builtin returns nil for a function that is not pure. The formulas are those of
// GLSL 4.60, chapter 8.
func (x expander) builtin(e *tree.Builtin, args []values) values {
	fn, name := e.Fn, e.Fn.String()
	switch {
	case !e.IsPure():
		return nil
	case fn.Class() == tree.ClassBitCast:
		return args[0]
	case fn.Class() == tree.ClassPack:
		return x.pack(fn, e.T, args[0])
	case fn.Class() == tree.ClassUnpack:
		return x.unpack(fn, e.T, args[0])
	case fn.Comparison() != "":
		return x.test(string(fn.Comparison()), args...)
	case fn == tree.FnBitCount, fn == tree.FnFindLSB, fn == tree.FnFindMSB:
		return x.of(tree.Int).to(e.T.Kind, "convert", x.to(tree.Int, name, args[0]))
	case fn == tree.FnAtan && len(args) == 2:
		return x.do("atan2", args...)
	case fn == tree.FnMix && e.Args[2].Type().Kind == tree.Bool:
		return x.do("select", args...)
	}
	var a [4]values
	copy(a[:], args)
	if out := x.common(fn, a); out != nil {
		return out
	}
	if out := x.geometric(fn, a[0], a[1], a[2]); out != nil {
		return out
	}
	if out := x.matrix(fn, e.Args[0].Type().Rows, a[0], a[1]); out != nil {
		return out
	}
	if out := x.integer(fn, a); out != nil {
		return out
	}
	if len(args) > 3 || (Step{name, x.kind, e.T.Kind}).Func() == nil {
		return nil
	}
	return x.to(e.T.Kind, name, args...)
}

func (x expander) clamp(a, low, high values) values { return x.do("min", x.do("max", a, low), high) }

func (x expander) common(fn tree.Function, args [4]values) values {
	a, b, c := args[0], args[1], args[2]
	switch fn {
	case tree.FnRadians:
		return x.mul(a, x.number(math.Pi/180))
	case tree.FnDegrees:
		return x.mul(a, x.number(180/math.Pi))
	case tree.FnFract:
		return x.sub(a, x.do("floor", a))
	case tree.FnModf:
		return append(x.do("fraction", a), x.do("trunc", a)...)
	case tree.FnFrexp:
		return append(x.do("significand", a), x.to(tree.Int, "exponent", a)...)
	case tree.FnClamp:
		return x.clamp(a, b, c)
	case tree.FnMix:
		return x.add(x.mul(a, x.sub(x.number(1), c)), x.mul(b, c))
	case tree.FnStep:
		return x.do("select", x.number(1), x.number(0), x.test("<", b, a))
	case tree.FnSmoothstep:
		t := x.clamp(x.div(x.sub(c, a), x.sub(b, a)), x.number(0), x.number(1))
		return x.mul(x.mul(t, t), x.sub(x.number(3), x.mul(x.number(2), t)))
	case tree.FnNot:
		return x.do("!", a)
	case tree.FnAny:
		return x.reduce("|", a)
	case tree.FnAll:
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

func (x expander) geometric(fn tree.Function, a, b, c values) values {
	switch fn {
	case tree.FnLength:
		return x.length(a)
	case tree.FnDistance:
		return x.length(x.sub(a, b))
	case tree.FnDot:
		return x.dot(a, b)
	case tree.FnCross:
		return x.sub(
			x.mul(values{a[1], a[2], a[0]}, values{b[2], b[0], b[1]}),
			x.mul(values{b[1], b[2], b[0]}, values{a[2], a[0], a[1]}))
	case tree.FnNormalize:
		if len(a) == 1 {
			return x.do("sign", a)
		}
		return x.div(a, x.length(a))
	case tree.FnFaceForward:
		return x.do("select", x.do("negate", a), a, x.test("<", x.dot(c, b), x.number(0)))
	case tree.FnReflect:
		return x.sub(a, x.mul(x.mul(x.number(2), x.dot(b, a)), b))
	case tree.FnRefract:
		zero, one, d := x.number(0), x.number(1), x.dot(b, a)
		k := x.sub(one, x.mul(x.mul(c, c), x.sub(one, x.mul(d, d))))
		bent := x.sub(x.mul(c, a), x.mul(x.add(x.mul(c, d), x.do("sqrt", x.do("max", k, zero))), b))
		return x.do("select", bent, zero, x.test("<", k, zero))
	}
	return nil
}

func (x expander) matrix(fn tree.Function, rows int, a, b values) values {
	var out values
	switch fn {
	case tree.FnMatrixCompMult:
		return x.mul(a, b)
	case tree.FnOuterProduct:
		return x.product(a, b, 1)
	case tree.FnTranspose:
		for row := range rows {
			for i := row; i < len(a); i += rows {
				out = append(out, a[i])
			}
		}
	case tree.FnDeterminant:
		return x.determinant(a, rows)
	case tree.FnInverse:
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

func (x expander) integer(fn tree.Function, args [4]values) values {
	a, b := args[0], args[1]
	flag := func(set values) values { return x.of(tree.Bool).to(x.kind, "convert", set) }
	switch fn {
	case tree.FnUaddCarry:
		sum := x.add(a, b)
		return append(sum, flag(x.test("<", sum, a))...)
	case tree.FnUsubBorrow:
		return append(x.sub(a, b), flag(x.test("<", a, b))...)
	case tree.FnUmulExtended, tree.FnImulExtended:
		return append(x.do("mulHigh", a, b), x.mul(a, b)...)
	case tree.FnBitfieldInsert:
		kept := x.do("&", a, x.do("~", x.do("field", x.bits(mask(x.kind)), args[2], args[3])))
		return x.do("|", kept, x.do("field", b, args[2], args[3]))
	}
	return nil
}

// codec names the step by which a packing function converts components, with their
// width: "Unorm8" for packUnorm4x8. It is "" where their bits are taken as they are.
func codec(fn tree.Function, width int) string {
	switch {
	case fn.Has(tree.Unorm):
		return "Unorm" + strconv.Itoa(width)
	case fn.Has(tree.Snorm):
		return "Snorm" + strconv.Itoa(width)
	case fn.Has(tree.Halves):
		return "Half16"
	}
	return ""
}

func (x expander) pack(fn tree.Function, result *tree.Type, a values) values {
	width := 8 * result.Kind.Size() / len(a)
	if c := codec(fn, width); c != "" {
		a = x.to(tree.Uint, "to"+c, a)
	}
	x = x.of(tree.Uint64)
	out := a[:1:1]
	for i := 1; i < len(a); i++ {
		out = x.do("|", out, x.do("<<", a[i:i+1], x.bits(uint64(i*width))))
	}
	return out
}

func (x expander) unpack(fn tree.Function, result *tree.Type, a values) values {
	width := 8 * x.kind.Size() / result.Rows
	x = x.of(tree.Uint64)
	var out values
	for i := range result.Rows {
		out = append(out, x.do("&", x.do(">>", a, x.bits(uint64(i*width))), x.bits(1<<width-1))...)
	}
	if c := codec(fn, width); c != "" {
		return x.of(tree.Uint).to(tree.Float, "from"+c, out)
	}
	return out
}
