package wgsl

import (
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// routine is a built-in function that is written out in WGSL. In its body $T is the
// type of the first parameter, and $U, $I and $F that shape of u32, i32 and f32.
type routine struct{ params, body string }

// wideProduct leaves the high word of the unsigned product of a and b in high.
const wideProduct = `let a0 = a & $U(0xffffu);
let a1 = a >> $U(16u);
let b0 = b & $U(0xffffu);
let b1 = b >> $U(16u);
let middle = a1 * b0 + ((a0 * b0) >> $U(16u));
let high = a1 * b1 + (middle >> $U(16u)) + ((a0 * b1 + (middle & $U(0xffffu))) >> $U(16u));
`

var library = map[tree.Function]routine{
	tree.FnMod: {"x y", "return x - y * floor(x / y);"},
	// Chromium's asinh cancels to nothing for large negative numbers.
	tree.FnAsinh: {"x", "return sign(x) * asinh(abs(x));"},
	// WGSL may assume that no float is a NaN or infinite, so these look at the bits.
	tree.FnIsNaN: {"x", "return (bitcast<$U>($F(x)) & $U(0x7fffffffu)) > $U(0x7f800000u);"},
	tree.FnIsInf: {"x", "return (bitcast<$U>($F(x)) & $U(0x7fffffffu)) == $U(0x7f800000u);"},
	tree.FnModf:  {"x whole", "*whole = trunc(x);\nreturn x - trunc(x);"},
	tree.FnFrexp: {"x exponent", `let bits = bitcast<$U>($F(x));
let biased = $I((bits >> $U(23u)) & $U(0xffu));
let zero = biased == $I();
*exponent = select(biased - 126, $I(), zero);
return $T(bitcast<$F>(select((bits & $U(0x807fffffu)) | $U(0x3f000000u), bits & $U(0x80000000u), zero)));`},
	tree.FnUaddCarry:    {"x y carry", "*carry = $U(x + y < x);\nreturn x + y;"},
	tree.FnUsubBorrow:   {"x y borrow", "*borrow = $U(x < y);\nreturn x - y;"},
	tree.FnUmulExtended: {"a b msb lsb", wideProduct + "*msb = high;\n*lsb = a * b;"},
	tree.FnImulExtended: {"x y msb lsb", "let a = $U(x);\nlet b = $U(y);\n" + wideProduct +
		"*msb = $I(high) - select($I(), y, x < $I()) - select($I(), x, y < $I());\n*lsb = x * y;"},
}

// scalarLibrary holds the functions that WGSL has only for vectors.
var scalarLibrary = map[tree.Function]routine{
	tree.FnFaceForward: {"n i reference", "return select(-n, n, reference * i < 0.0);"},
	tree.FnReflect:     {"i n", "return i - 2.0 * n * i * n;"},
	tree.FnRefract: {"i n eta", `let k = 1.0 - eta * eta * (1.0 - n * i * n * i);
return select(eta * i - (eta * n * i + sqrt(k)) * n, 0.0, k < 0.0);`},
}

// libraryCall writes e if it is a function that needs a helper.
func (w *writer) libraryCall(e *tree.Builtin, args []code) (code, bool) {
	t := e.Args[0].Type()
	r, ok := library[e.Fn]
	switch {
	case e.Fn == tree.FnOuterProduct:
		r, t = outerProduct(e.T, w.typeName(e.T)), e.T
	case e.Fn == tree.FnInverse:
		r = inverses[t.Cols-2]
	case !ok:
		if r, ok = scalarLibrary[e.Fn]; !ok || t.Class != tree.Scalar {
			return code{}, false
		}
	}
	params := strings.Fields(r.params)
	for i, arg := range e.Args {
		if direction, _ := pass.Passing(e, i); direction == tree.In {
			params[i] += ": " + w.typeName(arg.Type())
		} else {
			params[i] += ": ptr<function, " + w.typeName(arg.Type()) + ">"
		}
	}
	signature := "(" + strings.Join(params, ", ") + ")"
	if e.T.Class != tree.Void {
		signature += " -> " + w.typeName(e.T)
	}
	return call(w.helper(e.Fn.String()+"_"+w.tag(t), signature, w.typed(r.body, t)), args...), true
}

// typed fills in the types of a routine's body. $C is a column.
func (w *writer) typed(body string, t *tree.Type) string {
	kinds := map[string]tree.Kind{"T": t.Kind, "U": tree.Uint, "I": tree.Int, "F": tree.Float}
	return fill(body, '$', func(letter, _, _ string) string {
		if letter == "C" {
			return w.typeName(t.Item())
		}
		return w.typeName(t.WithKind(kinds[letter]))
	})
}

func outerProduct(t *tree.Type, name string) routine {
	columns := make([]string, t.Cols)
	for i := range columns {
		columns[i] = "column * row[" + strconv.Itoa(i) + "]"
	}
	return routine{"column row", "return " + name + "(" + strings.Join(columns, ", ") + ");"}
}

// inverses divide the adjugate by the determinant. For four columns the cofactors
// come from cross products of the columns' first three components.
var inverses = [...]routine{
	{"m", "return $T(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / determinant(m));"},
	{"m", `let rows = $T(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
return transpose(rows) * (1.0 / dot(m[0], rows[0]));`},
	{"m", `let s = cross(m[0].xyz, m[1].xyz);
let t = cross(m[2].xyz, m[3].xyz);
let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
let rows = $T(
    $C(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t)),
    $C(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t)),
    $C(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s)),
    $C(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s)),
);
return transpose(rows) * (1.0 / (dot(s, v) + dot(t, u)));`},
}
