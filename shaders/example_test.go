package shaders_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

func ExampleProgram_WGSL() {
	program, err := shaders.Parse("double.comp", `#version 430
layout(local_size_x = 64) in;
layout(binding = 3) buffer Data { float data[]; };
void main() { data[gl_GlobalInvocationID.x] *= 2.0; }`, shaders.Options{})
	if err != nil {
		log.Fatal(err)
	}
	code, err := program.WGSL(shaders.WGSLOptions{})
	if err != nil {
		log.Fatal(err)
	}
	first, _, _ := strings.Cut(code.Text, "\n")
	fmt.Println(first)
	// Output: @group(0) @binding(3) var<storage, read_write> data: array<f32>;
}

// Vulkan's GLSL comes out as plain OpenGL 4.3.
func ExampleProgram_GLSL() {
	program, err := shaders.Parse("scale.comp", `#version 450
layout(local_size_x = 64) in;
layout(set = 0, binding = 0) buffer Data { float data[]; };
layout(push_constant) uniform Push { float gain; };
void main() { data[gl_GlobalInvocationID.x] *= gain; }`, shaders.Options{})
	if err != nil {
		log.Fatal(err)
	}
	code, err := program.GLSL(shaders.GLSLOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.HasPrefix(code.Text, "#version 430"), strings.Contains(code.Text, "push_constant"))
	// Output: true false
}

func ExampleParse_error() {
	_, err := shaders.Parse("typo.comp", `#version 430
layout(local_size_x = 64) in;
buffer Data { float data[]; };
void main() { date[0] = 1.0; }`, shaders.Options{})
	if list, ok := errors.AsType[diag.List](err); ok {
		fmt.Println(list[0].File, list[0].Line, list[0].Column)
	}
	// Output: typo.comp 4 15
}
