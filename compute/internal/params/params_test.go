package params

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
)

func TestNamesLeadToTheirPlaces(t *testing.T) {
	p, err := shaders.Parse("t.comp", `#version 450
		layout(local_size_x = 1) in;
		struct Light { vec3 color; float power; };
		layout(binding = 1) buffer Data { float v[]; } data;
		layout(binding = 2) buffer More { float v[]; } more;
		layout(std140, binding = 0) uniform Scene { float time; Light lights[2]; float unused; };
		uniform float scale = 1.0;
		void main() { data.v[0] = more.v[0] + time * scale + lights[1].power; }`, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	table := New(p)
	for name, want := range map[string]string{
		"data": "Data+0", "Data": "Data+0", "data.v": "Data+0", "More.v": "More+0", "ssbo:2": "More+0", "ubo:0": "Scene+0",
		"lights": "Scene+16", "Scene.lights[1]": "Scene+32", "lights[1].power": "Scene+44", "lights[1].color[2]": "no argument",
		"v": "use one of data.v, more.v", "lights[2]": "no argument", "tine": `did you mean "time"?`,
	} {
		target, err := table.Find(name)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(p.Resources[target.Resources[0]].Name, "+", target.Offset)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
	scene, _ := table.Find("time")
	scale, _ := table.Find("scale")
	needed, initial := table.Needed[scene.Resources[0]], table.Slots()[scale.Resources[0]].Data[:4]
	if !slices.Equal(needed, []bool{true, true, false}) || table.Needed[scale.Resources[0]][0] || !slices.Equal(initial, []byte{0, 0, 0x80, 0x3f}) {
		t.Errorf("the scene needs %v, and the scale starts as %x", needed, initial)
	}
}
