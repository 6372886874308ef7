package host

import (
	"fmt"
	"go/ast"
	"go/parser"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/layout"
)

// blockOf returns the layout of the one block in some declarations.
func blockOf(t *testing.T, declarations string) *layout.Type {
	t.Helper()
	p, err := shaders.Parse("test", "#version 450\nlayout(local_size_x = 1) in;\n"+declarations+"\nvoid main() {}", shaders.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, declarations)
	}
	return p.Resources[0].Layout
}

// typeOf returns the type that some Go source stands for.
func typeOf(t *testing.T, source string) reflect.Type {
	t.Helper()
	expr, err := parser.ParseExpr(source)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return build(expr)
}

func build(expr ast.Expr) reflect.Type {
	switch e := expr.(type) {
	case *ast.ArrayType:
		n, _ := strconv.Atoi(e.Len.(*ast.BasicLit).Value)
		return reflect.ArrayOf(n, build(e.Elt))
	case *ast.StructType:
		var fields []reflect.StructField
		for _, f := range e.Fields.List {
			for _, name := range f.Names {
				field := reflect.StructField{Name: name.Name, Type: build(f.Type)}
				if !name.IsExported() {
					field.PkgPath = "test"
				}
				if f.Tag != nil {
					field.Tag = reflect.StructTag(strings.Trim(f.Tag.Value, "`"))
				}
				fields = append(fields, field)
			}
		}
		return reflect.StructOf(fields)
	}
	return reflect.TypeOf(map[string]any{
		"byte": byte(0), "int16": int16(0), "int32": int32(0), "uint32": uint32(0), "float32": float32(0), "float64": 0.0, "complex64": complex64(0),
	}[expr.(*ast.Ident).Name])
}

func fits(t *testing.T, goType reflect.Type, block *layout.Type, several bool) error {
	t.Helper()
	e, err := ElementOf(goType)
	if err != nil {
		t.Fatal(err)
	}
	return e.Fits(block, several)
}

// advised checks that the type in a refusal is accepted, and returns it.
func advised(t *testing.T, refusal error, block *layout.Type) reflect.Type {
	t.Helper()
	text := refusal.Error()
	start := regexp.MustCompile(`(would fit|N rows):`).FindStringIndex(text)[1]
	goType := typeOf(t, strings.Replace(text[start:], "[N]", "[3]", 1))
	if err := fits(t, goType, block, block.Records().Head == 0); err != nil {
		t.Fatalf("the advice in\n%v\nis refused: %v", refusal, err)
	}
	return goType
}

// The offsets are those of OpenGL 4.6, section 7.6.2.2.
func TestFits(t *testing.T) {
	const body = "struct Body { vec3 pos; float mass; vec2 vel; }; buffer B { Body b[]; };"
	for _, c := range []struct{ glsl, goType, refusal string }{
		{"buffer B { float a[]; };", "float32", ""},
		{"buffer B { float a[]; };", "[4]float32", ""},
		{"buffer B { float a[]; };", "uint32", "needs a float32 at offset 0"},
		{"buffer B { float a[]; };", "float64", "needs a float32"},
		{"buffer B { bool a[]; };", "int32", ""},
		{"buffer B { vec2 a[]; };", "complex64", ""},
		{"buffer B { vec4 a[]; };", "float32", ""},
		{"buffer B { vec4 a[]; };", "struct{ R, G, B, A float32 }", ""},
		{"buffer B { vec3 a[]; };", "byte", ""},
		{"buffer B { vec3 a[]; };", "[4]float32", ""},
		{"buffer B { vec3 a[]; };", "[3]float32", "a[1] is at offset 16 in GLSL and 12 in Go"},
		{"buffer B { vec3 a[]; };", "float32", "at offset 4"},
		{"layout(std140) buffer B { float a[]; };", "float32", "offset 16 in GLSL and 4 in Go"},
		{"buffer B { mat4 a[]; };", "[16]float32", ""},
		{"buffer B { mat3 a[]; };", "[3][4]float32", ""},
		{"buffer B { mat3 a[]; };", "[12]float32", ""},
		{"buffer B { mat3 a[]; };", "[4][3]float32", "offset 16 in GLSL and 12 in Go"},
		{"buffer B { vec3 a[4]; };", "[4][4]float32", ""},
		{"buffer B { vec3 a[4]; };", "[4][5]float32", "would fit"},
		{body, "struct{ Pos [3]float32; Mass float32; Vel [2]float32; _ [8]byte }", ""},
		{body, "struct{ P [3]float32; M float32; V [4]float32 }", ""},
		{body, "struct{ Pos [3]float32; Mass float32; Vel [2]float32 }", "b[1] is at offset 32 in GLSL and 24 in Go"},
		{body, "struct{ Mass float32; Pos [3]float32; Vel [4]float32 }", "pos is at offset 0 in GLSL, and the field Pos at 4 in Go"},
		{body, "struct{ Pos [3]float32; Mass int32; Vel [4]float32 }", "b[0].mass needs a float32 at offset 12"},
		{body, "struct{ Pos [3]float32; _ float32; Vel [4]float32 }", "padding"},
		{"buffer B { uint n; uint a[]; };", "uint32", ""},
		{"buffer B { vec4 n; vec4 a[]; };", "[4]float32", ""},
		{"buffer B { uint n; float a[]; };", "uint32", "a[0] needs a float32 at offset 4"},
		{"buffer B { uint n; float a[]; };", "struct{ N uint32; A [100]float32 }", "a[100] needs a float32"},
		{"buffer B { vec4 n; vec3 a[]; };", "struct{ N [4]float32; A [8][3]float32 }", "offset 32 in GLSL and 28 in Go"},
		{"buffer B { vec4 n; vec4 a[]; };", "struct{ N [4]float32; A [32]float32 }", ""},
		{"layout(std140) buffer B { vec4 n; float a[]; };", "struct{ N [4]float32; A [32]float32 }", "offset 32 in GLSL and 20 in Go"},
		{"layout(std140) uniform B { float a[2]; int n; };", "struct{ A [8]float32; N int32 }", ""},
		{"layout(std140) uniform B { float a[2]; int n; };", "struct{ A [2]float32; _ [24]byte; N int32 }", "offset 16 in GLSL and 4 in Go"},
		{"buffer B { mat3 a[2]; int n; };", "struct{ A [6][4]float32; N int32 }", ""},
		{"buffer B { int a_b, c; };", "struct{ C, AB int32 }", "a_b is at offset 0 in GLSL, and the field AB at 4"},
		{"buffer B { int a, b; };", "struct{ B int32 `glsl:\"a\"`; A int32 `glsl:\"b\"` }", ""},
	} {
		block := blockOf(t, c.glsl)
		switch err := fits(t, typeOf(t, c.goType), block, true); {
		case err == nil && c.refusal == "":
		case err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal):
			t.Errorf("%s with %s: got %v, want %q", c.glsl, c.goType, err, c.refusal)
		default:
			advised(t, err, block)
		}
	}
	if err := fits(t, typeOf(t, "struct{ N uint32; A [100]float32 }"), blockOf(t, "buffer B { uint n; float a[]; };"), false); err != nil {
		t.Errorf("one struct for a whole block: %v", err)
	}
}

// members returns random declarations, whose names differ only as Go's might not.
func members(r *rand.Rand, types []string) (text string) {
	names := []string{"a", "A", "a_b", "aB", "ab", "_1", "x1", "pos", "Pos_"}
	for _, i := range r.Perm(len(names))[:1+r.IntN(5)] {
		text += types[r.IntN(len(types))] + " " + names[i] + []string{"", "", "", "[1]", "[3]", "[2][2]"}[r.IntN(6)] + "; "
	}
	return text
}

func TestThePrintedTypeFits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	types := strings.Fields("float int uint bool vec2 ivec3 uvec4 bvec2 vec3 mat2 mat3 mat2x3 mat4x2 double dvec3 dmat2")
	for range 500 {
		all := append(types[:len(types):len(types)], "S", "S", "S", "S")
		contents := []string{members(r, all), members(r, all) + "S rows[];", all[r.IntN(len(all))] + " rows[];", "S rows[4];"}[r.IntN(4)]
		glsl := fmt.Sprintf("struct S { %s}; layout(%s, %s) buffer B { %s };", members(r, types),
			[]string{"std140", "std430"}[r.IntN(2)], []string{"row_major", "column_major"}[r.IntN(2)], contents)
		t.Run("", func(t *testing.T) {
			t.Log(glsl)
			block := blockOf(t, glsl)
			goType, rows := advised(t, fits(t, reflect.TypeFor[int16](), block, true), block), block.Records()
			if rows.Head == 0 && int(goType.Size()) != rows.Stride {
				t.Errorf("%v has %d bytes, want %d", goType, goType.Size(), rows.Stride)
			}
		})
	}
}

func TestPackRefusesItemsThatWouldStraddle(t *testing.T) {
	for _, c := range []struct {
		glsl  string
		value any
		ok    bool
	}{
		{"vec3 a[4]", make([][3]float32, 4), true},
		{"vec3 a[4]", make([]float32, 12), true},
		{"mat2 a[4]", make([][2]float32, 8), true},
		{"float a[8]", make([][4]float32, 2), true},
		{"vec3 a[4]", make([][4]float32, 3), false},
		{"vec4 a[4]", make([]struct{ X, Y, Z float32 }, 4), false},
	} {
		member := blockOf(t, "uniform B { "+c.glsl+"; };").Members[0].Type
		if err := Pack(make([]byte, member.Size), member, reflect.ValueOf(c.value)); (err == nil) != c.ok {
			t.Errorf("%s from a %T: %v", c.glsl, c.value, err)
		}
	}
}
