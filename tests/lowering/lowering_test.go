package lowering

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

const goldenInputs = "../../shaders/testdata/wgsl/"

func read(t *testing.T, file string) string {
	t.Helper()
	source, err := os.ReadFile(file)
	must(t, err)
	return string(source)
}

func TestGoldenInputs(t *testing.T) {
	files, err := filepath.Glob(goldenInputs + "*.comp")
	if must(t, err); len(files) == 0 {
		t.Fatal("no shaders in " + goldenInputs)
	}
	for _, file := range files {
		if source := read(t, file); !strings.Contains(source, "// compile only") {
			t.Run(filepath.Base(file), func(t *testing.T) { agree(t, source, trial{floats: "rgba16f"}) })
		}
	}
}

func TestSamplers(t *testing.T) {
	source := read(t, goldenInputs+"textures.comp")
	// Devices differ in how they filter across the edges of a cube, and in the
	// level that they make of gradients.
	source = strings.NewReplacer("texture(sky, direction)", "vec4(0)", "vec2(0.5, 0), vec2(0, 0.25)", "vec2(0), vec2(0)").Replace(source)
	for name, sampler := range map[string]driver.Sampler{
		"repeat": {Wrap: [3]driver.Wrap{driver.Repeat, driver.Repeat, driver.Repeat}},
		"linear": {Filter: driver.Linear, MipFilter: driver.Linear, Wrap: [3]driver.Wrap{driver.MirroredRepeat, driver.Repeat}},
	} {
		t.Run(name, func(t *testing.T) { agree(t, source, trial{sampler: sampler, floats: "rgba32f"}) })
	}
}

// Values run past each format's range, and none lies halfway between two codes.
func TestEveryFormatIsReadAndWritten(t *testing.T) {
	for _, f := range tree.Formats() {
		if have := open(t, underTest()).Info().Formats; have != nil && !slices.Contains(have, f.Format) {
			continue
		}
		prefix, change := "", "vec4(at.x * 0.375 - 0.625, at.y * 0.75, -0.125, 0.125) + floor(old.yzwx * 2.1) * 0.0625 + 0.015625"
		switch f.Kind() {
		case tree.Int:
			prefix, change = "i", "old.yzwx - 5 + at.x * 30000 * (at.y - 1)"
		case tree.Uint:
			prefix, change = "u", "old.yzwx + at.x * 15000 * at.y"
		}
		t.Run(string(f.Format), func(t *testing.T) {
			agree(t, fmt.Sprintf(`#version 450
				layout(local_size_x = 4, local_size_y = 4) in;
				layout(%[1]s) coherent uniform %[2]simage2D careful;
				layout(%[1]s) uniform %[2]simage2D plain;
				buffer Seen { %[2]svec4 seen[16]; };
				void main() {
					ivec2 at = ivec2(gl_LocalInvocationID.xy);
					%[2]svec4 old = imageLoad(careful, at);
					seen[gl_LocalInvocationIndex] = old + imageLoad(plain, at);
					imageStore(careful, at, %[3]s);
					imageStore(plain, at, old);
				}`, f.Format, prefix, change), trial{})
		})
	}
}

const prelude = "#version 450\nlayout(local_size_x = 1) in;\nbuffer Data { int n[8]; };\n"

// Mesa ends all loops after 65,535 rounds in a thread, so the helper may take none.
func TestCompareAndSwapSpendsNoLoopRounds(t *testing.T) {
	agree(t, prelude+"void main() { n[0] = 0; for (int i = 0; i < 60000; i++) atomicCompSwap(n[0], i, i + 1); }", trial{})
}

// Chromium limits the depth of expressions and of statements.
func TestLongChains(t *testing.T) {
	var sum, choice, ifs, cases strings.Builder
	for i := range 200 {
		fmt.Fprintf(&sum, " - n[%d] * %d", i%4, i)
		fmt.Fprintf(&choice, "k == %d ? n[%d] + %d : ", i, i%4, i)
		fmt.Fprintf(&ifs, "if (k == %d) n[6] = %d; else ", i, i*3)
		fmt.Fprintf(&cases, "case %d: n[7] += %d; ", i, i)
	}
	agree(t, prelude+"void main() { int k = n[0] + 150; n[4] = 1"+sum.String()+"; n[5] = "+choice.String()+"-1;"+
		ifs.String()+"n[6] = -1; switch (k) {"+cases.String()+"} }", trial{})
}

// Both compilers keep the value of a variable that is declared in a loop.
func TestVariableInLoopStartsAfresh(t *testing.T) {
	agree(t, prelude+"void main() { for (int i = 0; i < 4; i++) { int a; a += n[i] + 1; n[i + 4] = a; } }", trial{})
}

func TestArrayOfArraysOfMatrices(t *testing.T) {
	agree(t, prelude+"buffer M { mat3 m[2][2]; }; uniform U { mat4 u[2][2]; };\n"+
		"void main() { m[0][1] = m[1][0]; m[1][1][2] = u[1][0][3].xyz; mat3 all[2][2] = m; m[0][0] = all[1][1]; }", trial{})
}
