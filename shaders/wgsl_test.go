package shaders_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/internal/shaders/validate"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func toWGSL(t testing.TB, source string, opts shaders.WGSLOptions) (*shaders.Code, error) {
	t.Helper()
	p, err := shaders.Parse("test.comp", source, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p.WGSL(opts)
}

func mustWGSL(t testing.TB, source string, opts shaders.WGSLOptions) *shaders.Code {
	t.Helper()
	code, err := toWGSL(t, source, opts)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// The golden files show what a change does to the output. That they are right is
// checked elsewhere: backend_wgpu compiles them, and tests/lowering runs their
// inputs. Set TANDEM_UPDATE to write them anew.
func TestGoldenWGSL(t *testing.T) {
	files, err := filepath.Glob("testdata/wgsl/*.comp")
	if len(files) == 0 {
		t.Fatal("no inputs:", err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		got := mustWGSL(t, string(source), shaders.WGSLOptions{Features: tree.FeatureHalf | tree.FeatureSubgroups}).Text
		matchGolden(t, strings.TrimSuffix(file, ".comp")+".wgsl", got)
	}
}

func matchGolden(t *testing.T, golden, got string) {
	t.Helper()
	if os.Getenv("TANDEM_UPDATE") != "" {
		if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); got != strings.ReplaceAll(string(want), "\r\n", "\n") {
		t.Errorf("%s differs (%v); the writer gives\n%s", golden, err, got)
	}
}

const wgslHead = "#version 450\nlayout(local_size_x = 1) in;\n"

func slotList(code *shaders.Code) []string {
	roles := map[resource.Role]string{
		resource.RoleUniform: "uniform", resource.RoleStorage: "storage", resource.RoleImage: "image",
		resource.RoleTexture: "texture", resource.RoleSampler: "sampler", resource.RoleTexels: "texels",
	}
	var list []string
	for _, s := range code.Slots {
		list = append(list, fmt.Sprintf("%s %s %d.%d", s.Name, roles[s.Role], s.Group, s.Binding))
	}
	return list
}

func TestWGSLSlots(t *testing.T) {
	const mixed = `
		layout(binding = 1) uniform sampler2D photo;
		layout(binding = 1) uniform Same { float gain; };
		layout(binding = 2) buffer Idle { float idle; };
		layout(set = 2, binding = 7) buffer Out { vec4 color; };
		layout(set = 6, binding = 0) readonly buffer Far { vec2 uv; };
		layout(binding = 0) uniform First { float bias; };
		void main() { color = texture(photo, uv) * gain + bias; }`
	image := func(qualifiers, body string) string {
		return "layout(binding = 0, " + qualifiers + " uniform image2D a; buffer B { vec4 v; }; void main() { ivec2 p = ivec2(0); " + body + "; }"
	}
	const update = "imageStore(a, p, imageLoad(a, p) + 1.0)"
	for name, c := range map[string]struct {
		source string
		opts   shaders.WGSLOptions
		want   []string
	}{
		"the author's numbers": {mixed, shaders.WGSLOptions{}, []string{
			"photo texture 0.1", "photo_sampler sampler 0.2", "gain uniform 0.3", "color storage 2.7", "uv storage 0.4", "bias uniform 0.0",
		}},
		"dense": {mixed, shaders.WGSLOptions{DenseBindings: true, Sampling: map[int]resource.Sampling{0: {}}}, []string{
			"photo texture 0.0", "gain uniform 0.1", "color storage 0.2", "uv storage 0.3", "bias uniform 0.4",
		}},
		"read":       {image("rg8)", "v = imageLoad(a, p)"), shaders.WGSLOptions{}, []string{"a texture 0.0", "v storage 0.1"}},
		"written":    {image("rgba8)", "imageStore(a, p, vec4(1))"), shaders.WGSLOptions{}, []string{"a image 0.0"}},
		"both":       {image("r32f)", update), shaders.WGSLOptions{}, []string{"a image 0.0"}},
		"both, wide": {image("rgba8)", update), shaders.WGSLOptions{}, []string{"a texture 0.0", "a_texels texels 0.1"}},
		"both, able": {image("rgba8)", update), shaders.WGSLOptions{ReadWriteFormats: []tree.Format{"rgba8"}}, []string{"a image 0.0"}},
		"coherent":   {image("r32f) coherent", update), shaders.WGSLOptions{}, []string{"a texture 0.0", "a_texels texels 0.1"}},
	} {
		if got := slotList(mustWGSL(t, wgslHead+c.source, c.opts)); !slices.Equal(got, c.want) {
			t.Errorf("%s: the slots are %q, want %q", name, got, c.want)
		}
	}
}

func TestWGSLRefusals(t *testing.T) {
	for want, source := range map[string]string{
		"no int64 atomics": "#extension GL_EXT_shader_atomic_int64 : require\nbuffer B { int64_t x; }; void main() { atomicAdd(x, x); }",
		"65,535 elements":  "buffer B { int x; };\nint big[70000]; void main() { x = big[x]; }",
		"multisampled":     "layout(r32f) uniform image2DMS a;\nvoid main() { imageStore(a, ivec2(0), 0, vec4(1)); }",
		"nested this deep": "buffer B { int x; };\nvoid main() {" + strings.Repeat("if (x > 0) {", 70) + "x++;" + strings.Repeat("}", 71),
	} {
		var list diag.List
		_, err := toWGSL(t, wgslHead+source, shaders.WGSLOptions{})
		if !errors.As(err, &list) || !strings.Contains(list[0].Message, want) || list[0].Line != 4 {
			t.Errorf("got %v; want %q on line 4", err, want)
		}
	}
}

func TestWGSLDropsDebuggingButNotItsEffects(t *testing.T) {
	text := mustWGSL(t, wgslHead+`#extension GL_EXT_debug_printf : require
		buffer B { int x; }; buffer Unseen { int y; };
		void main() { debugPrintfEXT("%d %d", x++, y); }`, shaders.WGSLOptions{}).Text
	if !strings.Contains(text, "x++;") || strings.Contains(text, " y") || strings.Contains(text, "debug") {
		t.Error(text)
	}
}

// BenchmarkWGSL shows the writer's bytes a second, and its memory, as the source grows.
func BenchmarkWGSL(b *testing.B) {
	const step = `{ float t = x[i++] + f%d(x[i], y); y = t > 0.0 ? mod(t, 2.0) : y--; if (t < y && f%[1]d(y, t) > 0.0) m[i & 1].yx += t; }`
	for _, n := range []int{20, 200, 2000} {
		var source, calls strings.Builder
		source.WriteString(wgslHead + "layout(std140) buffer B { mat2 m; float x[]; };\n")
		for i := range n {
			fmt.Fprintf(&source, "float f%d(float a, inout float b) { for (int i = 0; i < 4; i++) b += a * x[i]; return b; }\n", i)
			fmt.Fprintf(&calls, step+"\n", i)
		}
		source.WriteString("void main() { int i = 0; float y = x[0];\n" + calls.String() + "}")
		benchmarkWGSL(b, fmt.Sprint(n, " functions"), source.String())
	}
}

func benchmarkWGSL(b *testing.B, name, source string) {
	p, err := shaders.Parse("bench.comp", source, shaders.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(source)))
		b.ReportAllocs()
		for b.Loop() {
			if _, err := p.WGSL(shaders.WGSLOptions{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
