package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// A sweep evaluates an expression for every combination of edge arguments: on
// scalars, on vectors, and with one argument a constant.
type sweep struct {
	// expr has the floats x, y and z, the ints i, j and k, and the uints u and v. The types F, D,
	// I, U and B are those of floats, doubles, ints, uints and bools in the shape of the arguments.
	expr string
	args string // the letters that expr uses, in the order of want's parameters
	// want gives the result from Go's arithmetic, or anything where GLSL's precision leaves it open.
	want   func(a, b, c float64) float64
	result byte // 'f', 'i' or 'u'
	// slack is the error that a finite float may have, given the arguments and the exact result.
	slack      func(a, b, c, want float64) float64
	eitherZero bool // the sign of a zero result is open
	scalar     bool // expr has no form for vectors
	variables  bool // expr makes a vector of its arguments, in which a driver may drop a product with a constant zero
}

// anything is a NaN that no arithmetic makes.
var anything = math.Float64frombits(0x7FF8_0000_0000_0BAD)

const smallestNormal = 0x1p-126

func signed(list ...float64) (both []float64) {
	for _, x := range list {
		both = append(both, float64(float32(x)), -float64(float32(x)))
	}
	return both
}

var (
	fewFloats  = append(signed(0, 1e-8, 0.5, 1, 2, 3, 2.2, 1e30, math.Inf(1)), math.NaN())
	edgeFloats = append(signed(2e-38, 1e-20, 6e-8, 1e-5, 1e-3, 0.03, 0.1, 0.13, 0.26, 0.3, 0.75, 0.99999994, 1.0000001, 1.01, 1.5, 2.5, 4, 5, 7, 10,
		20, 41, 44.5, 64, 88, 89, 95, 127, 129, 255, 1000, 65504, 65520, 1e5, 8388607.5, 8388609, 2147483520, 1<<31, 4294967040, 1<<32,
		1e10, 1e15, 1e20, 1e25, math.MaxFloat32), fewFloats...)
	fewInts   = []float64{0, 1, -1, 2, -7, 17, 31, 32, 33, math.MaxInt32, math.MinInt32}
	edgeInts  = append([]float64{3, -3, 8, 16, -32, 64, 127, 128, -126, -150, 254, 300, -300, 1<<24 + 1, -1<<24 - 3, 0x12345678}, fewInts...)
	fewUints  = []float64{0, 1, 2, 7, 31, 32, 33, 1 << 31, math.MaxUint32}
	edgeUints = append([]float64{64, 255, 0x3FF, 0x7BFF, 0x7C00, 0x7E00, 0x8000, 0x8001, 0xFC00, 1<<24 + 1, 0x80000081, 0xDEADBEEF}, fewUints...)
)

// argument describes a letter of a sweep: its type, the conversion from bits, and its values.
func argument(letter byte) (typeName, fromBits string, few, edges []float64) {
	switch {
	case letter >= 'x':
		return "F", "uintBitsToFloat", fewFloats, edgeFloats
	case letter >= 'u':
		return "U", "U", fewUints, edgeUints
	}
	return "I", "I", fewInts, edgeInts
}

func wordOf(letter byte, x float64) uint32 {
	if letter >= 'x' {
		return math.Float32bits(float32(x))
	}
	return uint32(int64(x))
}

// form is one way to give the expression its arguments.
type form struct {
	vector bool
	fixed  int // the argument that is a constant, or -1
	value  float64
}

func (s sweep) forms() []form {
	forms := []form{{fixed: -1}}
	if !s.scalar {
		forms = append(forms, form{vector: true, fixed: -1})
	}
	for i := range s.args {
		_, _, few, _ := argument(s.args[i])
		for n, value := range few {
			if (len(s.args) < 3 || n%3 == i) && !s.variables {
				forms = append(forms, form{fixed: i, value: value})
			}
		}
	}
	return forms
}

func (s sweep) source(forms []form) string {
	var b strings.Builder
	b.WriteString("layout(local_size_x = 64) in; readonly buffer In { uvec4 rows[]; }; writeonly buffer Out { uint results[]; };\n")
	b.WriteString("void main() { uint row = gl_GlobalInvocationID.x;\n")
	for n, f := range forms {
		types, lane := strings.NewReplacer("F", "float", "D", "double", "I", "int", "U", "uint", "B", "bool"), ""
		if f.vector {
			types, lane = strings.NewReplacer("F", "vec2", "D", "dvec2", "I", "ivec2", "U", "uvec2", "B", "bvec2"), ".y"
		}
		b.WriteString("{ ")
		for i := range s.args {
			typeName, fromBits, _, _ := argument(s.args[i])
			qualifier, bits := "", fmt.Sprintf("rows[row][%d]", i)
			if f.vector {
				bits = fmt.Sprintf("uvec2(rows[row / 2u][%d], %s)", i, bits)
			} else if f.fixed == i {
				qualifier, bits = "const ", fmt.Sprintf("%du", wordOf(s.args[i], f.value))
			}
			if fromBits == typeName {
				fromBits = types.Replace(typeName)
			}
			fmt.Fprintf(&b, "%s%s %c = %s(%s); ", qualifier, types.Replace(typeName), s.args[i], fromBits, bits)
		}
		expr := s.expr
		for _, name := range []string{"F", "D", "I", "U", "B"} {
			expr = strings.ReplaceAll(expr, "$"+name, types.Replace(name))
		}
		toBits := "uint"
		if s.result == 'f' {
			toBits = "floatBitsToUint"
		}
		statements := strings.LastIndex(expr, ";") + 1
		fmt.Fprintf(&b, "%s results[row * %du + %du] = %s((%s)%s); }\n", expr[:statements], len(forms), n, toBits, expr[statements:], lane)
	}
	return b.String() + "}"
}

func (s sweep) rows() [][3]float64 {
	rows := [][3]float64{{}}
	for i := range s.args {
		_, _, few, values := argument(s.args[i])
		if len(s.args) == 3 {
			values = few
		}
		var longer [][3]float64
		for _, row := range rows {
			for _, row[i] = range values {
				longer = append(longer, row)
			}
		}
		rows = longer
	}
	return rows
}

// judge returns a result as a number, the number that it should be, and whether it is near enough.
func (s sweep) judge(a [3]float64, word uint32) (got, want float64, ok bool) {
	want = s.want(a[0], a[1], a[2])
	switch {
	case math.Float64bits(want) == math.Float64bits(anything):
		return 0, 0, true
	case s.result == 'i':
		return float64(int32(word)), want, float64(int32(word)) == want
	case s.result == 'u':
		return float64(word), want, float64(word) == want
	}
	got = float64(math.Float32frombits(word))
	rounded := float64(float32(want))
	switch {
	case math.IsNaN(want) || math.IsNaN(got):
		return got, want, math.IsNaN(want) && math.IsNaN(got)
	case want == 0 && got == 0:
		return got, want, s.eitherZero || math.Signbit(got) == math.Signbit(want)
	case got == rounded, got == 0 && math.Abs(want) < smallestNormal: // a device may flush denormals
		return got, want, true
	case s.slack == nil || math.IsInf(want, 0):
		return got, want, false
	}
	near := func(x float64) float64 { return max(min(x, 0x1p128), -0x1p128) }
	return got, want, math.Abs(near(got)-near(want)) <= s.slack(a[0], a[1], a[2], near(want))+0x1p-149
}

func (s sweep) run(t *testing.T, dev *compute.Device) {
	forms, rows := s.forms(), s.rows()
	words := make([]uint32, 4*len(rows))
	for r, row := range rows {
		for i := range s.args {
			words[4*r+i] = wordOf(s.args[i], row[i])
		}
	}
	results := zeros[uint32](t, dev, len(rows)*len(forms))
	check(t, compile(t, dev, s.source(forms)).Run(len(rows), compute.Args{"rows": upload(t, dev, words), "results": results}))
	var wrong []string
	seen := map[string]bool{}
	for n, word := range must(results.Download(t.Context())) {
		a, f := rows[n/len(forms)], forms[n%len(forms)]
		if f.fixed >= 0 {
			a[f.fixed] = f.value
		}
		if got, want, ok := s.judge(a, word); !ok {
			text := fmt.Sprintf("%.9g gives %.9g, want %.9g", a[:len(s.args)], got, want)
			if !seen[text] && f.fixed >= 0 {
				wrong = append(wrong, text+", with a constant "+s.args[f.fixed:][:1])
			} else if !seen[text] {
				wrong = append(wrong, text)
			}
			seen[text] = true
		}
	}
	if len(wrong) > 0 {
		const shown = 8
		sample := slices.Collect(func(yield func(string) bool) {
			for i := 0; i < len(wrong) && yield(wrong[i]); i += (len(wrong) + shown - 1) / shown {
			}
		})
		t.Errorf("%d wrong, among them:\n%s", len(wrong), strings.Join(sample, "\n"))
	}
}

func runSweeps(t *testing.T, sweeps []sweep) {
	if testing.Short() {
		t.Skip("values are not swept with -short")
	}
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, s := range sweeps {
			t.Run(s.expr, func(t *testing.T) { s.run(t, dev) })
		}
	})
}
