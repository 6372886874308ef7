package reflection_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/reflection"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

const source = `#version 450
layout(local_size_x = 32, local_size_y = 2) in;
layout(constant_id = 7) const int shift = -1;
struct Body { vec3 place; float mass; };
layout(std430, binding = 1) buffer Bodies { uint count; Body body[]; } all;
layout(std430, binding = 5) buffer Spare { float spare; };
layout(binding = 2) uniform sampler2D table;
layout(binding = 3, rgba8) uniform image2D canvas;
uniform float gain = 0.1;
uniform mat2 turn = mat2(1, 2, 3, 1.0 / 0.0);
shared float tile[100];
void main() {
    tile[gl_LocalInvocationIndex] = gain * turn[0][1] + textureLod(table, vec2(0), 0.0).x;
    imageStore(canvas, ivec2(shift), imageLoad(canvas, ivec2(0)));
    all.body[0].mass = tile[0];
}
`

// TestJSON holds the format to its documented field names, and the offsets to
// those that section 7.6.2.2 of the OpenGL specification gives.
func TestJSON(t *testing.T) {
	program, err := shaders.Parse("test.comp", source,
		shaders.Options{Constants: map[string]string{"shift": "3"}})
	if err != nil {
		t.Fatal(err)
	}
	code, err := program.WGSL(shaders.WGSLOptions{})
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(reflection.Of(program, code))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"version":1,"entryPoint":"main","workgroupSize":[32,2,1],"requiredFeatures":[]`,
		`"maxComputeInvocationsPerWorkgroup":64`, `"maxComputeWorkgroupStorageSize":400`, `"maxStorageBuffersPerShaderStage":2`,
		`{"name":"Bodies","instance":"all","kind":"buffer","address":"ssbo:1","role":"storage","added":false,"written":true`,
		`"layout":{"binding":1,"visibility":4,"buffer":{"minBindingSize":32,"type":"storage"}}`,
		`{"name":"body","offset":16,"type":"Body[]","size":0,"stride":16,"element":{"type":"Body","size":16,"members":[`,
		`{"name":"mass","offset":12,"type":"float","size":4,"scalar":"float","rows":1,"columns":1}`,
		`"texture":{"multisampled":false,"sampleType":"float","viewDimension":"2d"}`,
		`{"name":"table","kind":"combinedSampler","address":"sampler:2","role":"sampler","added":true`,
		`{"name":"canvas","kind":"image","address":"image:3","role":"texels","added":true`,
		`"default":[0.1]`,
		`{"name":"turn","offset":16,"type":"mat2","size":32,"scalar":"float","rows":2,"columns":2,"stride":16,"default":[1,2,3,"Infinity"]}`,
		`"unused":["Spare"],"constants":[{"name":"shift","id":7,"type":"int","default":-1,"value":3}]`,
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s", want)
		}
	}
	if t.Failed() {
		t.Logf("in %s", text)
	}
}

func TestJSONForVulkan(t *testing.T) {
	program, err := shaders.Parse("test.comp", `#version 450
layout(set = 1, binding = 2) uniform samplerCubeShadow maps[4];
layout(binding = 1, rgba8) uniform imageBuffer texels;
layout(binding = 0) buffer Data { double x[]; };
layout(push_constant) uniform Sizes { vec4 at; int n; };
void main() { x[n] = texture(maps[1], at) + texture(maps[3], at) + imageLoad(texels, n).x; }`, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	code, err := program.SPIRV(shaders.SPIRVOptions{Features: vulkan.ShaderFloat64 | vulkan.ShaderInt64})
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(reflection.Of(program, code))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"version":1,"entryPoint":"main","workgroupSize":[1,1,1],"requiredFeatures":["shaderFloat64"]`,
		`"maxBoundDescriptorSets":2`, `"maxPerStageDescriptorSamplers":4`, `"maxPushConstantsSize":32`,
		`"group":1,"binding":2,"descriptor":{"type":"VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER","count":4,"element":3,"view":"VK_IMAGE_VIEW_TYPE_CUBE","compare":true},"type":"samplerCubeShadow"}`,
		`"descriptor":{"type":"VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER","count":1,"element":0},"format":"rgba8","type":"imageBuffer"}`,
		`"descriptor":{"type":"VK_DESCRIPTOR_TYPE_STORAGE_BUFFER","count":1,"element":0,"size":8}`,
		`"push":{"offset":0,"size":32}`, `"unused":["maps[0]","maps[2]"]`,
		`"spirv":"AwIjBwADAQ`, // the magic number and version 1.3
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %s", want)
		}
	}
	if strings.Contains(string(text), "wgsl") || t.Failed() {
		t.Errorf("in %s", text)
	}
}
