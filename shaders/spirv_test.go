//go:build !js

package shaders_test

import (
	"bytes"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

func writeSPIRV(t *testing.T, source string, opts shaders.SPIRVOptions) (*shaders.Code, error) {
	t.Helper()
	p, err := shaders.Parse("test.comp", source, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p.SPIRV(opts)
}

// listing returns valid code, and what Khronos's disassembler makes of it.
func listing(t *testing.T, source string, opts shaders.SPIRVOptions) (*shaders.Code, string) {
	t.Helper()
	code, err := writeSPIRV(t, source, opts)
	if err != nil {
		t.Fatal(err)
	}
	run := func(tool string, args ...string) string {
		prereq.Tool(t, tool)
		cmd := exec.CommandContext(t.Context(), tool, append(args, "-")...)
		cmd.Stdin = bytes.NewReader(code.Bytes())
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", tool, err, out)
		}
		return string(out)
	}
	rules := []string{"--target-env", "vulkan1.1"}
	if code.Requires.Has(vulkan.ScalarBlockLayout) {
		rules = append(rules, "--scalar-block-layout")
	}
	run("spirv-val", rules...)
	return code, run("spirv-dis")
}

// These are what a software device gives the right values without, and a GPU may not.
func TestSPIRVSaysWhatItMeans(t *testing.T) {
	const (
		floats  = "buffer B { float x[4]; }; "
		control = vulkan.ShaderSignedZeroInfNanPreserveFloat32
	)
	for _, c := range []struct {
		name, source   string
		has, requires  vulkan.Features
		want, unwanted string // patterns, separated by semicolons
	}{
		{"precise", floats + "void main() { precise float y = x[0] * x[1]; x[2] = y; }", 0, 0, "NoContraction", ""},
		{"not precise", floats + "void main() { x[2] = x[0] * x[1]; }", 0, 0, "OpFMul", "NoContraction;Coherent"},
		{"NaNs", floats + "void main() { x[0] = x[1] != x[2] ? min(x[1], x[2]) : 0.0; }", vulkan.All, control,
			"SignedZeroInfNanPreserve 32;OpFUnordNotEqual; NMin ", "OpIsNan"},
		{"no float controls", floats + "void main() { x[0] = float(x[1] < x[2]); }", 0, 0, "OpIsNan", "OpExtension"},
		{"qualifiers", "buffer A { volatile int a; }; restrict buffer B { int b; } own; void main() { a = own.b; }", 0, 0,
			"%A 0 Volatile;%A 0 Coherent;%B 0 NonWritable;%own Restrict", "%B 0 Coherent"},
		{"a fence after its barrier", floats + "void main() { x[0] = 1.0; barrier(); memoryBarrierBuffer(); x[1] = x[2]; }", 0, 0,
			"%B 0 Coherent;OpControlBarrier %uint_2 %uint_2 %uint_2376;OpMemoryBarrier %uint_1 %uint_72", ""},
		{"a barrier", floats + "shared float s; void main() { s = x[0]; barrier(); x[1] = s; }", 0, 0, "OpControlBarrier %uint_2 %uint_2 %uint_264", "Coherent"},
		{"ordered atomics", "buffer B { uint a; }; void main() { atomicStore(a, atomicLoad(a, 1, 0x40, 8), 5, 0x40, 8); }", 0, 0,
			`OpAtomicLoad %uint %\d+ %uint_1 %uint_2370;OpAtomicStore %\d+ %uint_1 %uint_2372`, ""},
		{"float atomics", floats + "void main() { atomicAdd(x[0], 1.0); }", vulkan.ShaderBufferFloat32AtomicAdd, vulkan.ShaderBufferFloat32AtomicAdd,
			"OpAtomicFAddEXT", "CompareExchange"},
		{"float atomics from integers", "layout(row_major) buffer B { mat2 m; }; shared vec2 s; void main() { atomicMax(m[0].y, atomicAdd(s.x, m[1].x)); }", 0, 0,
			"OpAtomicCompareExchange", "OpAtomicFAddEXT"},
		{"scalar layout", "layout(scalar) buffer B { vec3 v[]; }; void main() { v[0] = v[1]; }", vulkan.ScalarBlockLayout, vulkan.ScalarBlockLayout,
			"v3float ArrayStride 12", ""},
		{"scalar layout from arrays", "layout(scalar) buffer B { vec3 v[]; }; void main() { v[0] = v[1]; }", 0, 0, "float_uint_3 ArrayStride 12", ""},
		{"halves in a subgroup", "buffer B { float16_t h; }; void main() { h = subgroupAdd(h); }",
			vulkan.All &^ vulkan.FloatControls &^ vulkan.ShaderSubgroupExtendedTypes, vulkan.SubgroupBasic | vulkan.SubgroupArithmetic, "OpGroupNonUniformFAdd %float", "%half "},
		{"long integers with no doubles", "buffer B { int64_t n; float f; }; void main() { n = int64_t(f); }", vulkan.ShaderInt64, 0, "", "Float64"},
		{"shadows", floats + "uniform sampler2DShadow s; void main() { x[0] = texture(s, vec3(0.5)); }", 0, 0, "OpImageSampleDrefExplicitLod", ""},
		{"names and lines", floats + "void main() {\n float mine = x[0];\n#line 70 \"other.glsl\"\n x[1] = mine; }", 0, 0,
			`OpName %mine "mine";OpMemberName %B 0 "x";OpString "test.comp";OpString "other.glsl";OpLine %\d+ 2 0;OpLine %\d+ 70 0`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			code, text := listing(t, c.source, shaders.SPIRVOptions{Features: c.has})
			if code.Requires != c.requires {
				t.Errorf("it requires %v, want %v", code.Requires.Names(), c.requires.Names())
			}
			for patterns, wanted := range map[string]bool{c.want: true, c.unwanted: false} {
				for pattern := range strings.SplitSeq(patterns, ";") {
					if pattern != "" && regexp.MustCompile(pattern).MatchString(text) != wanted {
						t.Errorf("%q is wanted: %v", pattern, wanted)
					}
				}
			}
			if t.Failed() {
				t.Log(text)
			}
		})
	}
}

func TestSPIRVBindings(t *testing.T) {
	const source = `
		layout(binding = 0) buffer A { float a; };
		layout(binding = 0, r32f) uniform image2D b;
		layout(set = 1, binding = 4) uniform sampler2D c[3];
		layout(std430, binding = 1) uniform D { float d[2]; };
		layout(push_constant) uniform E { int e; };
		layout(binding = 7) uniform F { vec4 f; };
		void main() { a = imageAtomicAdd(b, ivec2(e), d[e]) + texture(c[2], f.xy).x; }`
	type slot struct {
		role                                 resource.Role
		set, binding, element, count, offset int
	}
	for _, c := range []struct {
		opts shaders.SPIRVOptions
		want []slot
	}{
		{shaders.SPIRVOptions{}, []slot{
			{resource.RoleStorage, 0, 0, 0, 1, 0}, {resource.RoleImage, 0, 2, 0, 1, 0}, {resource.RoleCombined, 1, 4, 2, 3, 0},
			{resource.RoleUniform, 0, 1, 0, 1, 0}, {role: resource.RolePush}, {resource.RoleUniform, 0, 7, 0, 1, 0},
		}},
		// D has an index that varies, so it cannot be pushed.
		{shaders.SPIRVOptions{DenseBindings: true, Push: []int{5, 7, 6}}, []slot{
			{resource.RoleStorage, 0, 0, 0, 1, 0}, {resource.RoleImage, 0, 1, 0, 1, 0}, {resource.RoleCombined, 0, 2, 0, 1, 0},
			{resource.RoleUniform, 0, 3, 0, 1, 0}, {role: resource.RolePush, offset: 16}, {role: resource.RolePush},
		}},
	} {
		code, _ := listing(t, source, c.opts)
		var got []slot
		for _, s := range code.Slots {
			got = append(got, slot{s.Role, s.Group, s.Binding, s.Element, s.Count, s.Offset})
		}
		if !reflect.DeepEqual(got, c.want) || code.Slots[1].Format != "r32ui" || !code.Slots[3].AsStorage {
			t.Errorf("got %+v", code.Slots)
		}
		if again, _ := writeSPIRV(t, source, c.opts); !slices.Equal(again.Words, code.Words) {
			t.Error("the code differs from one time to the next")
		}
	}
	if _, text := listing(t, source, shaders.SPIRVOptions{Strip: true}); strings.Contains(text, "OpName") || strings.Contains(text, "OpLine") {
		t.Error("stripped code has names or lines")
	}
}

func TestSPIRVRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"buffer B { uint64_t n; };\nvoid main() { atomicAdd(n, 1ul); }":                                                  "test.comp:2:.*shaderBufferInt64Atomics",
		"\nlayout(rg8) uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(1)); }":                             "test.comp:2:.*shaderStorageImageExtendedFormats",
		"buffer B { int n; };\nconst int t[] = int[](" + strings.Repeat("1, ", 70000) + "2);\nvoid main() { n = t[n]; }": "test.comp:3:.*keep the data in a buffer",
	} {
		if _, err := writeSPIRV(t, source, shaders.SPIRVOptions{Features: vulkan.ShaderInt64}); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}
}
