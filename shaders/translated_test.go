package shaders_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/quirk"
)

var routes = map[string]quirk.API{"metal": quirk.Metal, "d3d12": quirk.Direct3D12}

func through(api quirk.API) shaders.WGSLOptions {
	return shaders.WGSLOptions{Quirks: quirk.Of(api, "", ""), DenseBindings: true}
}

// These hold the writer's workarounds for Metal and Direct3D 12; the passes have their own examples.
// tests/conformance shows that they keep the meaning. Set TANDEM_UPDATE to write the files anew.
func TestGoldenWGSLForMetalAndDirect3D(t *testing.T) {
	files, err := filepath.Glob("testdata/translated/*.comp")
	if len(files) == 0 {
		t.Fatal("no inputs:", err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for name, api := range routes {
			matchGolden(t, strings.TrimSuffix(file, "comp")+name+".wgsl", mustWGSL(t, string(source), through(api)).Text)
		}
	}
}

func TestWhatMetalAndDirect3DCannotDoIsRefusedAtItsLine(t *testing.T) {
	const head = wgslHead + "#extension GL_EXT_shader_atomic_float : require\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n" +
		"buffer B { uint u; float f; float a[4]; }; layout(r32ui) uniform uimage2D image; uniform sampler3D volume;\n"
	for _, c := range []struct {
		source, want string
		metal        bool // refuses it too
	}{
		{"void main() { atomicCompSwap(u, 0u, 1u); }", "this call needs it", true},
		{"buffer C { int8_t small; int least; }; void main() { small++; atomicMin(least, 1); }", "this call needs it", true},
		{"void main() { imageAtomicCompSwap(image, ivec2(0), 0u, 1u); }", "this call needs it", true},
		{"void main() { a[0] = atomicAdd(f, 1.0); }", "gives no result", true},
		{"void main() { atomicAdd(a[u], 1.0); f = atomicExchange(a[1], 0.0); }", "cannot share its memory with atomicExchange", true},
		{"struct S { mat2 m[2]; }; void main() { S s; s.m[u] = mat2(f); f = s.m[1][u].x; }", "array of mat2", false},
		{"void main() { f = textureLodOffset(volume, vec3(0), f, ivec3(1)).x; }", "3-D texture", false},
	} {
		mustWGSL(t, head+c.source, shaders.WGSLOptions{})
		for name, api := range routes {
			_, err := toWGSL(t, head+c.source, through(api))
			if refused := api != quirk.Metal || c.metal; !refused && err != nil ||
				refused && (err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "test.comp:6:")) {
				t.Errorf("%s on %s: %v", c.source, name, err)
			}
		}
	}
}
