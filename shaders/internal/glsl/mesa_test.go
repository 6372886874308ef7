//go:build cgo && !darwin

package glsl_test

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	_ "github.com/tandem-gpu/tandem/backend_gl" // gives rawgl its contexts
	"github.com/tandem-gpu/tandem/internal/backend/rawgl"
	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Every block starts as the words 0, 1, 2 and so on. want is the start of o afterwards.
var runs = []struct {
	name, source string
	want         []int32
}{
	{"signed remainder", `void main() { o[0] = -o[7] % o[3]; o[1] = o[7] % -o[3]; ivec2 v = -ivec2(o[8], o[9]); v %= 5; o[2] = v.x; o[3] = v.y; }`, []int32{-1, 1, -3, -4}},
	{"order", `int g = 1; int bump() { return ++g; } void two(out int a, out int b) { b = 2; a = 1; }
		void main() { o[0] = g + bump() * 10; int i = 1; o[i] = i++ + 4; two(o[2], o[2]); }`, []int32{21, 5, 2}},
	{"zeroed", `int g; int none(out int x) { if (o[9] < 0) return 1; }
		void main() { for (int i = 0; i < 2; i++) { int x; x += 5; o[i] = x; } o[2] = g; o[3] = none(o[4]); }`, []int32{5, 5, 0, 0, 0}},
	{"null initializer", `#extension GL_EXT_null_initializer : require
		shared int s[3] = {}; shared int one = {}; void main() { o[1] = s[o[2]]++; o[2] = one; o[0] = s[2]; }`, []int32{1, 0, 0}},
	{"load before a barrier", `#version 430
		layout(local_size_x = 32) in; buffer Out { int o[]; }; shared int s[32];
		void main() { int lane = int(gl_LocalInvocationIndex); s[lane] = 5; barrier(); int v = s[0]; barrier(); o[31 - lane] = v;
		for (int i = 0; i <= lane / 32; i++) { s[lane] = 7; barrier(); } }`, []int32{5, 5}},
	{"stray indices", `shared int s[2]; uniform U { ivec4 u[2]; };
		void main() { int far = o[1] << 28, a[2] = int[](7, 8); a[-far] = 9; s[far] = 6; o[0] = a[far] + a[1]; o[1] = s[1]; o[2] = u[far][far]; }`, []int32{8, 0, 0}},
	{"newer built-ins", `void main() { ivec2 v = mix(ivec2(o[5]), ivec2(o[6]), bvec2(o[0], o[1])); o[0] = v.x; o[1] = v.y;
		o[2] = int(round(float(o[2]) + 0.5)); o[3] = int(tanh(float(o[3]) * 1e30)); }`, []int32{5, 6, 2, 1}},
	{"counters", `layout(binding = 3, offset = 8) uniform atomic_uint c[2]; uint down(atomic_uint a) { return atomicCounterDecrement(a); }
		void main() { o[0] = int(down(c[1])); o[1] = int(atomicCounterSubtract(c[0], 2u)); o[2] = int(atomicCounter(c[0])); }`, []int32{2, 2, 0}},
	{"scoped atomics", `#extension GL_KHR_memory_scope_semantics : require
		void main() { atomicStore(o[0], 9, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
		o[1] = atomicLoad(o[0], gl_ScopeDevice, 0, 0); controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0); }`, []int32{9, 9}},
	{"64-bit functions", `#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
		void main() { int64_t x = pack64(ivec2(-o[8], o[1])), zero = o[0]; o[0] = unpack32(x).y; o[1] = int(bitCount(x)); o[2] = int(findLSB(x << 32));
		o[3] = int(findMSB(x)); o[4] = int(findMSB(zero - 5l)); o[5] = int(findLSB(i64vec2(x, zero)).y); }`, []int32{1, 30, 35, 32, 2, -1}},
	{"constants", `void main() { float[] f = {uintBitsToFloat(0x7F800000u), 1e-45, -0.0, 16777215.0}; for (int i = 0; i < 4; i++) o[i] = floatBitsToInt(f[o[i]]);
		o[4] = o[5] - -1; o[5] = 0x80000000; }`, []int32{0x7F800000, 1, -1 << 31, 0x4B7FFFFF, 6, -1 << 31}},
	{"names", `struct a__b { int __x; }; int abs(a__b s) { return s.__x; }
		void main() { int min = o[4], f16vec2 = 1, a[2]; a[o[1]] = min; o[0] = abs(a__b(a[1])) + f16vec2; }`, []int32{5}},
	{"push constants", `layout(push_constant) uniform P { layout(offset = 20) int b; layout(offset = 4) int a; int list[2]; } p;
		void main() { o[0] = p.a; o[1] = p.b; o[2] = p.list[o[3] - 2]; }`, []int32{1, 5, 3}},
	{"offsets", `layout(std140) uniform U { layout(offset = 4) int a; layout(offset = 72) int b; layout(align = 32) int c; };
		void main() { o[0] = a; o[1] = b; o[2] = c; }`, []int32{1, 18, 24}},
	{"scalar layout", `#extension GL_EXT_scalar_block_layout : require
		layout(scalar, binding = 1) buffer S { int head; ivec3 v[]; };
		void main() { v[1].zx += 10; o[0] = v[1].x; o[1] = v[1][o[2]]; o[2] = v.length(); atomicMin(v[2].y, -1); o[3] = v[2].y++; o[4] = v[2].y; }`, []int32{14, 16, 21, -1, 0}},
	{"array of blocks", `layout(binding = 1) buffer B { int x; } b[2];
		void main() { b[o[1]].x = 7; o[0] = b[0].x; o[1] = b[o[1]].x; }`, []int32{0, 7}},
}

func TestResultsOnDriver(t *testing.T) {
	gl := openDriver(t)
	for _, c := range runs {
		t.Run(c.name, func(t *testing.T) {
			if !strings.HasPrefix(c.source, "#version") {
				c.source = head + c.source
			}
			p, code := write(t, c.source, shaders.GLSLOptions{})
			program, err := gl.Compile(code.Text)
			if err != nil {
				t.Fatalf("%v\n%s", err, code.Text)
			}
			launch, out := countingBuffers(p, code)
			if err := program.Run(launch); err != nil {
				t.Fatal(err)
			}
			got := make([]int32, len(c.want))
			if _, err := binary.Decode(out, binary.LittleEndian, got); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v (%v)\n%s", got, c.want, err, code.Text)
			}
		})
	}
}

func countingBuffers(p *shaders.Program, code *shaders.Code) (launch rawgl.Launch, out []byte) {
	launch = rawgl.Launch{Groups: [3]uint32{1, 1, 1}, Storage: map[int][]byte{}, Uniform: map[int][]byte{}}
	for _, slot := range code.Slots {
		var data []byte
		for word := range uint32(64) {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
		if slot.Role == resource.RoleUniform {
			launch.Uniform[slot.Binding] = data
		} else {
			launch.Storage[slot.Binding] = data
		}
		if p.Resources[slot.Resource].Name == "Out" {
			out = data
		}
	}
	return launch, out
}

func TestDriverAcceptsEveryTextureForm(t *testing.T) {
	_, code := write(t, head+`#extension GL_EXT_samplerless_texture_functions : require
		uniform sampler2DRect rect; uniform samplerBuffer texels; uniform sampler2D flat2[2]; uniform texture3D volume;
		uniform sampler1DShadow s1; uniform sampler2DArrayShadow s2; uniform samplerCubeArrayShadow s3; uniform sampler2DRectShadow s4;
		layout(r32i) uniform iimageBuffer line;
		void main() {
			vec4 p = vec4(o[0]);
			vec4 v = texture(rect, p.xy) + textureProjGradOffset(rect, p, p.xy, p.xy, ivec2(1)) + texelFetchOffset(rect, ivec2(p), ivec2(1));
			v += texelFetch(texels, textureSize(texels)) + textureProjOffset(flat2[o[1]], p, ivec2(1)) + texelFetch(volume, ivec3(p), 0);
			v += textureProj(s1, p) + texture(s2, p) + texture(s3, p, 0.5) + texture(s4, p.xyz) + textureGatherOffset(s2, p.xyz, 0.5, ivec2(1));
			o[0] = int(v.x) + imageAtomicAdd(line, imageSize(line), 1) + textureSize(s4).x;
		}`, shaders.GLSLOptions{})
	if _, err := openDriver(t).Compile(code.Text); err != nil {
		t.Errorf("%v\n%s", err, code.Text)
	}
}

func openDriver(t *testing.T) *rawgl.Context {
	gl, err := rawgl.Open(t.Context(), 0)
	prereq.Met(t, err)
	t.Cleanup(func() { _ = gl.Close() })
	return gl
}
