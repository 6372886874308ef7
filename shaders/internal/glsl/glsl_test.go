package glsl_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

const head = "#version 460\nlayout(local_size_x = 1) in;\nlayout(std430, binding = 0) buffer Out { int o[]; };\n"

func write(t *testing.T, source string, opts shaders.GLSLOptions) (*shaders.Program, *shaders.Code) {
	t.Helper()
	p, err := shaders.Parse("test.comp", source, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	code, err := p.GLSL(opts)
	if err != nil {
		t.Fatal(err)
	}
	return p, code
}

func checkText(t *testing.T, source string, opts shaders.GLSLOptions, wanted ...string) {
	t.Helper()
	_, code := write(t, source, opts)
	for _, want := range wanted {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(code.Text, text) == absent {
			t.Errorf("want %q of\n%s", want, code.Text)
		}
	}
}

func TestReadsAsWritten(t *testing.T) {
	checkText(t, head+`
		struct Body { vec3 position; float mass; };
		struct Unused { int x; };
		const int ROUNDS = 3, SPARE = 1;
		float weigh(Body body) { precise float length = body.mass * 0.1 + 1e20; return length; }
		void main() {
			for (int i = 0; i < ROUNDS; i++) { o[i] = (i + 1) * -2 & int(weigh(Body(vec3(1), o[0]))); }
			for (int i = 0; i < 2; i++) { o[i] = i; }
		}`, shaders.GLSLOptions{},
		"#version 430 core", "struct Body {\n    vec3 position;", "const int ROUNDS = 3;", "float weigh(Body body) {",
		"precise float length = body.mass * 0.1 + 1e+20;", "for (int i = 0; i < ROUNDS;", "for (int i = 0; i < 2;", "((i + 1) * -2) & to_integer(",
		"!Unused", "!SPARE", "!#extension")
}

func TestExtensions(t *testing.T) {
	checkText(t, head+`
		#extension GL_KHR_shader_subgroup_shuffle_relative : require
		#extension GL_KHR_shader_subgroup_arithmetic : require
		#extension GL_ARB_gpu_shader_int64 : require
		void main() { o[0] = subgroupShuffleUp(o[1], 1u) + subgroupAdd(int(int64_t(o[2]) * -3l >> 32)); }`, shaders.GLSLOptions{},
		"GL_KHR_shader_subgroup_shuffle_relative :", "GL_KHR_shader_subgroup_arithmetic :", "GL_ARB_gpu_shader_int64 :", "!ballot")
}

func TestOnlyDoubtfulIndicesAreGuarded(t *testing.T) {
	const source = `#version 430
		layout(local_size_x = 16, local_size_y = 4) in;
		buffer Out { int o[]; };
		shared int tile[64];
		void main() {
			uint row = gl_LocalInvocationID.y, moved = 0u;
			moved += uint(o[0]);
			for (uint k = 0u; k < 16u; k++) { tile[row * 16u + k] = 1; tile[row * 16u + k + 1u] = 2; }
			for (int j = 0; j < 8; j++) { tile[j] = 3; j -= o[1]; }
			o[moved] = tile[moved] + tile[moved & 63u] + tile[moved % 64u] + tile[row - 1u];
		}`
	mesa := quirk.Of(quirk.OpenGL, "llvmpipe", "Mesa 22.3.6")
	checkText(t, source, shaders.GLSLOptions{Quirks: mesa}, "!min(", "{\n        tile[row * 16u + k] =", "if (row * 16u + k + 1u < 64u) {", "if (uint(j) < 64u) {",
		"if (moved < uint(o.length())) {", "(moved < 64u ? tile[moved] : 0) + tile[moved & 63u] + tile[moved % 64u] + (row - 1u < 64u ? tile[row - 1u] : 0)")
	checkText(t, source, shaders.GLSLOptions{Quirks: mesa, RobustAccess: true}, "j -= o[1];", "if (moved < uint(o.length())) {")
	checkText(t, head+"uniform uint i; void main() { o[i] = 1; }", shaders.GLSLOptions{Quirks: mesa, RobustAccess: true}, "!length()", "o[min(i, 0x20000001u)] = 1;")

	p, err := shaders.Parse("test.comp", source, shaders.Options{NoGuards: true})
	if err != nil {
		t.Fatal(err)
	}
	code, err := p.GLSL(shaders.GLSLOptions{Quirks: mesa})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"tile[row * 16u + k] =", "tile[min(row * 16u + k + 1u, 63u)]", "tile[min(uint(j), 63u)]", "tile[moved & 63u]", "tile[moved % 64u]",
		"tile[min(row - 1u, 63u)]", "o[min(moved, uint(o.length()) - 1u)] = tile[min(moved, 63u)]",
	} {
		if !strings.Contains(code.Text, want) {
			t.Errorf("with no guards, want %q of\n%s", want, code.Text)
		}
	}
}

func TestSlots(t *testing.T) {
	p, code := write(t, `#version 450
		layout(local_size_x = 1) in;
		layout(set = 2, binding = 90) buffer A { vec4 v; } a[3];
		layout(set = 0, binding = 90) buffer Unused { int u; };
		layout(push_constant) uniform Push { vec2 at; };
		layout(set = 1, binding = 0) uniform texture2D photo;
		layout(set = 1, binding = 1) uniform sampler sharp;
		layout(set = 1, binding = 2) uniform sampler soft;
		layout(set = 1, binding = 3) writeonly uniform uimage2D marks;
		vec4 look(texture2D t, sampler s) { return texture(sampler2D(t, s), at); }
		void main() { a[2].v = look(photo, sharp) + look(photo, soft) + look(photo, sharp); imageStore(marks, ivec2(0), uvec4(1)); }`, shaders.GLSLOptions{})
	got := map[resource.Role][]string{}
	for _, slot := range code.Slots {
		if slot.Binding != len(got[slot.Role]) || !strings.Contains(code.Text, " "+slot.Name) {
			t.Errorf("slot %+v", slot)
		}
		got[slot.Role] = append(got[slot.Role], p.Resources[slot.Resource].Name+string(slot.Format))
	}
	want := map[resource.Role][]string{
		resource.RoleUniform: {"Push"}, resource.RoleStorage: {"A[2]"}, resource.RoleImage: {"marksrgba32ui"},
		resource.RoleTexture: {"photo", "photo"}, resource.RoleSampler: {"sharp", "soft"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAtomicThatTheDriverLacks(t *testing.T) {
	p, _ := write(t, head+`#extension GL_EXT_shader_atomic_float2 : require
		shared float s; void main() { atomicAdd(s, 1.0);
		atomicMin(s, 1.0); }`, shaders.GLSLOptions{})
	_, err := p.GLSL(shaders.GLSLOptions{Extensions: []string{"GL_NV_shader_atomic_float"}})
	if err == nil || !strings.HasPrefix(err.Error(), "test.comp:6:3: this device has no atomicMin on float") {
		t.Error(err)
	}
}

func TestHugeArgumentIsLoadedByLoop(t *testing.T) {
	checkText(t, head+`buffer Table { int table[2000]; };
		int at(int all[2000], int i) { return all[i]; }
		void main() { o[0] = at(table, o[1]); }`, shaders.GLSLOptions{RobustAccess: true},
		"int copy[2000];", "i < 2000; i += 8", "copy[i + 7] = table[i + 7];", "at(copy, o[1])")
}
