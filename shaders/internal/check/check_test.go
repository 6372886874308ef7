package check

import (
	"cmp"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func compile(source string, opts Options) (*tree.Module, *diag.Reporter) {
	r := &diag.Reporter{Files: &diag.FileSet{}}
	tokens := preprocess.Run("test.comp", source, preprocess.Options{}, r)
	if r.Err() != nil {
		return nil, r
	}
	opts.Entry = cmp.Or(opts.Entry, "main")
	return Module(tokens, opts, r), r
}

func mustCompile(t *testing.T, source string, opts Options) *tree.Module {
	t.Helper()
	m, r := compile(source, opts)
	if m == nil {
		t.Fatal(r.Err())
	}
	return m
}

func wantError(t *testing.T, source string, opts Options, text string) {
	t.Helper()
	if _, r := compile(source, opts); r.Err() == nil || !strings.Contains(r.Errors[0].Message, text) {
		t.Errorf("got %.300v, want an error with %q", r.Err(), text)
	}
}

func eachFile(t *testing.T, folder string, test func(t *testing.T, source string)) {
	t.Helper()
	for name, source := range testdata(t, folder) {
		t.Run(name, func(t *testing.T) { test(t, source) })
	}
}

func testdata(t testing.TB, folder string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.comp"))
	if len(paths) == 0 {
		t.Fatalf("no shaders in %s", folder)
	}
	files := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = string(text)
	}
	return files
}

// glslang has Khronos's reference compiler check a shader, and returns its complaints.
func glslang(t *testing.T, source string, flags ...string) string {
	t.Helper()
	prereq.Tool(t, "glslangValidator")
	cmd := exec.CommandContext(t.Context(), "glslangValidator", append([]string{"--stdin", "-S", "comp", "-l"}, flags...)...)
	cmd.Stdin, cmd.Dir = strings.NewReader(source), t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		return string(out) + err.Error()
	}
	return ""
}

// An expected error is a comment on its line: the text at the caret in quotes, then part of the message.
var expectation = regexp.MustCompile(`// ERROR "([^"]*)" (.*)`)

func TestInvalid(t *testing.T) {
	eachFile(t, "invalid", func(t *testing.T, source string) {
		_, r := compile(source, Options{})
		rest := r.Errors
		for i, line := range strings.Split(source, "\n") {
			want := expectation.FindStringSubmatch(line)
			if want == nil {
				continue
			}
			at := slices.IndexFunc(rest, func(d diag.Diagnostic) bool { return d.Line == i+1 })
			if at < 0 {
				t.Errorf("line %d has no error: %s", i+1, line)
				continue
			}
			if got := rest[at]; !strings.HasPrefix(line[got.Column-1:], want[1]) || !strings.Contains(got.Message, want[2]) {
				t.Errorf("wrong error: %v", got)
			}
			rest = slices.Delete(rest, at, at+1)
		}
		if len(rest) > 0 {
			t.Errorf("unexpected errors:\n%v", rest)
		}
	})
}

func TestValid(t *testing.T) {
	eachFile(t, "valid", func(t *testing.T, source string) {
		m, r := compile(source, Options{})
		if m == nil || len(r.Warnings) > 0 {
			t.Fatal(r.Errors, r.Warnings)
		}
		checkInvariants(t, m)
		var flags []string
		if strings.Contains(source, "push_constant") {
			flags = []string{"--target-env", "vulkan1.2"}
		}
		if complaints := glslang(t, source, flags...); complaints != "" {
			t.Errorf("the test's shader is not valid:\n%s", complaints)
		}
	})
}

func global(t *testing.T, m *tree.Module, name string) *tree.Var {
	t.Helper()
	i := slices.IndexFunc(m.Globals, func(v *tree.Var) bool { return v.Name == name })
	if i < 0 {
		t.Fatalf("no global %s", name)
	}
	return m.Globals[i]
}

func TestConstants(t *testing.T) {
	f := func(values ...float32) (bits []uint64) {
		for _, v := range values {
			bits = append(bits, uint64(math.Float32bits(v)))
		}
		return bits
	}
	for _, c := range []struct {
		typ, expr string
		want      []uint64
	}{
		{"int", "2 + 3 * 4 - 10 / 3 % 2", []uint64{13}},
		{"int", "1 << 2 + 1 | 6 & 3 ^ 1", []uint64{11}},
		{"int", "8 - 4 - 2", []uint64{2}},
		{"int", "false ? 1 : true ? 2 : 3", []uint64{2}},
		{"bool", "true || false ^^ true && true", []uint64{1}},
		{"ivec3", "ivec3(0x1F, 017, 0xFFFFFFFF)", []uint64{31, 15, 0xFFFFFFFF}},
		{"int", "-2147483648", []uint64{1 << 31}},
		{"uint", "-1", []uint64{0xFFFFFFFF}},
		{"bool", "-1 < 1u", []uint64{0}},
		{"vec4", "vec4(.5, 1., 1e2F, 7 / 2)", f(0.5, 1, 100, 3)},
		{"float", "1e39", f(float32(math.Inf(1)))},
		{"vec3", "vec3(mat2(1, 2, 3, 4))", f(1, 2, 3)},
		{"ivec4", "ivec4(9, mat2(1.5, 2, 3, 4))", []uint64{9, 1, 2, 3}},
		{"mat3x2", "mat3x2(mat2(5))", f(5, 0, 0, 5, 0, 0)},
		{"vec2", "vec3(1, 2, 3) * mat2x3(1, 0, 0, 0, 1, 1)", f(1, 5)},
		{"vec2", "vec4(1, 2, 3, 4).wzy.zx", f(2, 4)},
		{"int", "int[](4, 5, 6)[2] + int[3](1, 2, 3).length() + mat4x2(1).length()", []uint64{13}},
		{"float", "pow(2, 3) + max(1, 2u) + min3(7, 5, 6)", f(15)},
		{"uint", "uint(0x100000000ul >> 31) + uint(float(0.5hf) * 4)", []uint64{4}},
	} {
		m := mustCompile(t, "const "+c.typ+" k = "+c.expr+"; void main() {}", Options{})
		if got := global(t, m, "k").Init.(*tree.Const).Bits; !slices.Equal(got, c.want) {
			t.Errorf("%s = %#x, want %#x", c.expr, got, c.want)
		}
	}
}

// The expected choices are those of GLSL 4.60, section 6.1.1.
func TestOverloadChoice(t *testing.T) {
	for _, c := range []struct{ overloads, arg, want string }{
		{"float double", "1", "float"},
		{"double float", "1u", "float"},
		{"double uint int", "1", "int"},
		{"double int", "1.0", "double"},
		{"vec2 dvec2 float", "ivec2(1)", "vec2"},
		{"int64_t int uint", "int8_t(1)", "int"},
	} {
		var source strings.Builder
		for typ := range strings.FieldsSeq(c.overloads) {
			source.WriteString("void f(" + typ + " x) {}\n")
		}
		m := mustCompile(t, source.String()+"void main() { f("+c.arg+"); }", Options{})
		if got := m.Funcs[0].Params[0].Type.String(); got != c.want {
			t.Errorf("f(%s) among %s calls f(%s), want f(%s)", c.arg, c.overloads, got, c.want)
		}
	}
	wantError(t, "void f(uint x) {} void f(float x) {} void main() { f(1); }", Options{}, "fits both")
}

func TestSpecialization(t *testing.T) {
	const source = `
		layout(constant_id = 0) const uint width = 32;
		layout(constant_id = 1) const float gain = 1;
		layout(constant_id = 2) const bool on = false;
		layout(local_size_x_id = 0, local_size_y_id = 7, local_size_y = 2) in;
		shared float tile[gl_WorkGroupSize.y][on ? width * 2 : width];
		void main() { tile[0][0] = gain; }`
	for _, c := range []struct {
		set  map[string]string
		size [3]int
		tile string
	}{
		{nil, [3]int{32, 2, 1}, "float[2][32]"},
		{map[string]string{"width": "8", "7": "3", "on": "1", "gain": "-2"}, [3]int{8, 3, 1}, "float[3][16]"},
		{map[string]string{"0": "0x10u", "local_size_y": "4"}, [3]int{16, 4, 1}, "float[4][16]"},
	} {
		m := mustCompile(t, source, Options{Constants: c.set})
		if tile := global(t, m, "tile").Type.String(); m.LocalSize != c.size || tile != c.tile || len(m.Constants) != 4 {
			t.Errorf("with %v: size %v, tile %s, %d constants; want %v, %s, 4", c.set, m.LocalSize, tile, len(m.Constants), c.size, c.tile)
		}
	}
	for setting, text := range map[[2]string]string{
		{"widht", "1"}:   "did you mean 'width'?",
		{"9", "1"}:       "it has width, gain, on, local_size_y",
		{"width", "-1"}:  "not a value of type uint",
		{"width", "1.5"}: "not a value of type uint",
		{"on", "yes"}:    "not a value of type bool",
		{"7", "0"}:       "local_size_y must be",
	} {
		wantError(t, source, Options{Constants: map[string]string{setting[0]: setting[1]}}, text)
	}
}

func TestEntryAndFeatures(t *testing.T) {
	const source = `struct Wide { double d; };
		void helper() { Wide w; }
		void exact() { helper(); }
		void vote() { bool b = subgroupAny(true); }
		void plain() { float f = float(1.0lf); }`
	for entry, want := range map[string]struct {
		funcs, line int
		feature     tree.Features
	}{"exact": {2, 2, tree.FeatureDouble}, "vote": {1, 4, tree.FeatureSubgroups}, "plain": {1, 0, 0}} {
		m := mustCompile(t, source, Options{Entry: entry})
		use := append(m.Uses, tree.FeatureUse{})[0]
		if len(m.Funcs) != want.funcs || m.Entry.Name != entry || use.Feature != want.feature || m.Files.Position(use.At).Line != want.line {
			t.Errorf("%s: %d functions and uses %v, want %+v", entry, len(m.Funcs), m.Uses, want)
		}
	}
	wantError(t, source, Options{}, "name another entry: helper, exact, vote, plain")
	wantError(t, source, Options{Entry: "voet"}, "did you mean 'vote'?")
}

func TestHandlesLeaveTheirStructs(t *testing.T) {
	m := mustCompile(t, testdata(t, "valid")["handles.comp"], Options{})
	for name, want := range map[string]string{"sky.color": "sampler2D", "materials.maps.detail": "sampler2D[2][2]"} {
		if v := global(t, m, name); v.Space != tree.Handle || v.Type.String() != want {
			t.Errorf("%s is a %s in space %d, want a handle of type %s", name, v.Type, v.Space, want)
		}
	}
}

func TestWriteOnlyReadThatGlslangAllows(t *testing.T) {
	for _, use := range []string{"b.x *= 2", "atomicMax(b.x, 1)", "step(b.x)"} {
		source := "#version 450\nwriteonly buffer B { int x; } b; void step(inout int n) { n++; } void main() { " + use + "; }"
		m, r := compile(source, Options{})
		if m == nil || len(r.Warnings) != 1 || global(t, m, "b").Memory != 0 {
			t.Errorf("%s: got errors %v and warnings %v, want one warning and a readable buffer", use, r.Errors, r.Warnings)
		}
		if complaint := glslang(t, source); complaint != "" {
			t.Errorf("%s: %s", use, complaint)
		}
	}
}

func TestBindlessMattersOnlyWhereReached(t *testing.T) {
	const header = `uniform sampler2D maps[]; buffer Mesh { int first; } meshes[]; buffer Out { int o; };
		int width(int i) { return textureSize(maps[i], 0).x; }
		int start(int i) { return meshes[i].first; }`
	mustCompile(t, header+"void main() { o = meshes[1].first; }", Options{})
	wantError(t, header+"void main() { o = width(o); }", Options{}, "'maps' is an array of resources with no size")
	wantError(t, header+"void main() { o = start(o); }", Options{}, "'meshes' is an array of resources with no size")
	wantError(t, header+"int early = meshes[o].first; void main() {}", Options{}, "'meshes' is an array of resources with no size")
	wantError(t, "int a[]; int unused(int i) { return a[i]; } void main() {}", Options{}, "'a' is declared without a size")
}

func TestStringEscapesAreThoseOfC(t *testing.T) {
	m := mustCompile(t, `void main() { debugPrintfEXT("\x00041\x9z\7\44 \1021\\x41\?"); }`, Options{})
	text := m.Entry.Body.List[0].(*tree.Eval).X.(*tree.Builtin).Args[0].(*tree.Text)
	if want := "A\tz\a$ B1\\x41?"; text.Value != want {
		t.Errorf("got %q, want %q", text.Value, want)
	}
	wantError(t, `void main() { debugPrintfEXT("\xg"); }`, Options{}, "escape")
}

func TestUnsupportedFeaturesAreNamed(t *testing.T) {
	wantError(t, `spirv_instruction(id = 81) float bound(float, float, float); void main() {}`, Options{}, "SPIR-V intrinsics")
	wantError(t, `layout(buffer_reference_align = 8, buffer_reference) buffer P { int x; }; void main() {}`, Options{}, "buffer references")
}

func TestConstantDivisionByZeroWarns(t *testing.T) {
	for source, want := range map[string]int{
		"const int k = 1 / 0;":       1,
		"const float k = 1.0 / 0.0;": 0,
		"layout(constant_id = 0) const int n = 0; const int k = 1 / n;": 0,
	} {
		if m, r := compile(source+"void main() {}", Options{}); m == nil || len(r.Warnings) != want {
			t.Errorf("%s: errors %v, warnings %v; want %d warnings", source, r.Errors, r.Warnings, want)
		}
	}
}

func TestOtherPrograms(t *testing.T) {
	for source, want := range map[string]string{
		"in vec2 uv; out vec4 color; void main() { color = vec4(uv, 0, 1); }":   "this is a fragment shader",
		"void main() { gl_FragColor = vec4(1); }":                               "this is a fragment shader",
		"in vec4 p; out vec2 uv; void main() { gl_Position = p; }":              "this is a vertex shader",
		"fn double(x: f32) -> f32 { return x * 2.0; }":                          "this is WGSL",
		"RWStructuredBuffer<float> b; [numthreads(8, 1, 1)] void main() {}":     "this is HLSL",
		"__kernel void k(__global float *x) { x[get_global_id(0)] = 1; }":       "this is OpenCL C",
		"#extension GL_EXT_ray_query : require\nvoid main() { rayQueryEXT q; }": "GL_EXT_ray_query is not supported",
		"#extension GL_EXT_scalar_blok_layout : require\nvoid main() {}":        "did you mean 'GL_EXT_scalar_block_layout'?",
		"#version 310 es\nfloat a[]; void main() {}":                            "needs a size",
		"void main() { if (true) {":                                             "never closed",
		"":                                                                      "no function void main()",
	} {
		wantError(t, source, Options{}, want)
	}
}
