package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inFolder makes a new folder with the files, given as name and text in turn, the working directory.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		if err := os.MkdirAll(filepath.Dir(files[i]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(files[i], []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const paintShader = `#version 450
#include "../size.glsl"
#include "colour.glsl"
layout(local_size_x = SIZE, local_size_y_id = 3) in;
layout(binding = 2) writeonly uniform image2D canvas;
void main() { imageStore(canvas, ivec2(gl_GlobalInvocationID.xy), colour()); }
`

func TestTranslate(t *testing.T) {
	inFolder(t, "src/paint.comp", paintShader, "size.glsl", "#define SIZE (8 * WIDE * N)\n", "lib/colour.glsl", "vec4 colour() { return vec4(1); }\n")
	translate := func(more ...string) result {
		return tandem(t, append([]string{"translate", "src/paint.comp", "-Ilib", "-D", "WIDE", "-DN=2", "--set", "3=4"}, more...)...)
	}
	wantPhrases(t, translate().succeeds(t), "@workgroup_size(16, 4", "@binding(2)", "rgba32float", "fn colour(")
	wantPhrases(t, translate("--to", "glsl").succeeds(t), "#version 430", "local_size_x = 16")

	translate("--image", "image:2=rgba8", "--reflect", "-o", "out.json").succeeds(t)
	var got struct {
		WorkgroupSize [3]int
		Bindings      []struct{ Name, Format string }
		WGSL          string
	}
	if err := json.Unmarshal([]byte(contents(t, "out.json")), &got); err != nil {
		t.Fatal(err)
	}
	if got.WorkgroupSize != [3]int{16, 4, 1} || len(got.Bindings) != 1 || got.Bindings[0].Format != "rgba8unorm" {
		t.Errorf("got %+v", got)
	}
	wantPhrases(t, got.WGSL, "rgba8unorm")

	translate("--to", "hlsl").fails(t, 2, "wgsl, spirv or glsl")
	translate("--image", "canvas=rgb").fails(t, 2, "rgba16f")
	translate("--image", "canvass=rgba8").fails(t, 1, "did you mean canvas?")
	translate("--image", "canvas=r32ui").fails(t, 1, "holds float values")
	translate("--set", "absent=1").fails(t, 1, "absent")
}

func TestNoGuards(t *testing.T) {
	inFolder(t, "pick.comp", "buffer B { uint a[4]; }; void main() { a[a[0]] = 1u; }")
	tandem(t, "compile", "pick.comp", "--device", "cpu", "--no-guards", "-o", "pick.tandem").succeeds(t)
	wantPhrases(t, contents(t, "pick.tandem"), "bare")
	wantPhrases(t, tandem(t, "translate", "pick.comp").succeeds(t), "< 4u")
	if text := tandem(t, "translate", "pick.comp", "--no-guards").succeeds(t); strings.Contains(text, "< 4u") {
		t.Error(text)
	}
}

func TestTranslateKeepsOldOutputOnAnError(t *testing.T) {
	inFolder(t, "bad.comp", "#version 430\nlayout(local_size_x=1) in;\nvoid main() { missing = 1; }\n", "out.wgsl", "old")
	got := tandem(t, "translate", "bad.comp", "-o", "out.wgsl")
	got.fails(t, 1)
	wantPhrases(t, "\n"+got.stderr, "\nbad.comp:3:15: ")
	if text := contents(t, "out.wgsl"); text != "old" {
		t.Errorf("the output now holds %q", text)
	}
}

func TestNoCommandOverwritesItsShader(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	for _, command := range []string{"translate", "compile", "gen"} {
		tandem(t, command, "s.comp", "-o", "./s.comp").fails(t, 2, "would overwrite the shader")
	}
	if contents(t, "s.comp") != saxpyShader {
		t.Error("the shader changed")
	}
}

func TestTranslateForASmallDevice(t *testing.T) {
	inFolder(t, "sum.comp", `#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 1024) in;
buffer B { uint total; };
void main() { uint part = subgroupAdd(1u); if (subgroupElect()) atomicAdd(total, part); }`)
	wantPhrases(t, tandem(t, "translate", "sum.comp").succeeds(t), "enable subgroups", "@workgroup_size(1024")
	small := tandem(t, "translate", "sum.comp", "--no-subgroups", "--max-group", "256", "--reflect")
	wantPhrases(t, small.stderr, "sum.comp:5:", "emulated")
	wantPhrases(t, small.stdout, "@workgroup_size(256", `"requiredFeatures": []`, `"maxComputeInvocationsPerWorkgroup": 256`, `"maxComputeWorkgroupStorageSize": 5120`)
	wantPhrases(t, tandem(t, "translate", "sum.comp", "--max-group", "2").stderr, "128 or more")
}

func TestTranslateEmulatesTypes(t *testing.T) {
	const head = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\nbuffer B { f16vec2 h; int64_t n; };\n"
	inFolder(t, "types.comp", head+"void main() { h *= h; n /= n; }", "atomic.comp", head+"void main() { atomicAdd(n, n); }")
	usual := tandem(t, "translate", "types.comp")
	wantPhrases(t, usual.stdout, "enable f16;", "fn int64_divide")
	wantPhrases(t, usual.stderr, "types.comp:4:", "no int64")
	plain := tandem(t, "translate", "types.comp", "--no-types", "--to", "glsl")
	wantPhrases(t, plain.stdout, "#version 430 core\nlayout(", "float16_multiply")
	wantPhrases(t, plain.stderr, "no float16", "no int64")
	wantPhrases(t, tandem(t, "translate", "atomic.comp", "--no-types", "--to", "glsl").stderr, "atomic.comp:4:", "no int64 atomics")
}

func TestTranslateToSPIRV(t *testing.T) {
	inFolder(t, "s.comp", "buffer B { float16_t h; }; void main() { h += 1.0hf; }")
	tandem(t, "translate", "s.comp", "--to", "spirv", "-o", "s.spv").succeeds(t)
	code := contents(t, "s.spv")
	if !strings.HasPrefix(code, "\x03\x02\x23\x07") || tandem(t, "translate", "s.comp", "--to", "spirv").succeeds(t) != code {
		t.Errorf("got %q", code)
	}
	var got struct {
		RequiredFeatures []string
		SPIRV            []byte
	}
	if err := json.Unmarshal([]byte(tandem(t, "translate", "s.comp", "--to", "spirv", "--reflect").succeeds(t)), &got); err != nil {
		t.Fatal(err)
	}
	if string(got.SPIRV) != code || strings.Join(got.RequiredFeatures, " ") != "shaderFloat16 storageBuffer16BitAccess" {
		t.Errorf("got %+v", got)
	}
	wantPhrases(t, tandem(t, "translate", "s.comp", "--to", "spirv", "--reflect", "--no-types").stdout, `"requiredFeatures": []`)
}
