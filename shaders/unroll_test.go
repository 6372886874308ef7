package shaders_test

import (
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
)

func TestUnrollWritesOutKnownRounds(t *testing.T) {
	for loop, copies := range map[string]int{
		"[[unroll]] for (int i = 0; i < N; i++) MARK;":                                               3,
		"[[dependency_infinite, unroll]] for (uint i = 1u; i < 32u; i *= 2u) { MARK; }":              5,
		"[[unroll]] for (int i = 9; i >= 0; i = i - 3) [[unroll]] for (int j = 2; j > 0; --j) MARK;": 8,
		"[[unroll]] for (int i = 0; i < N; i++) { for (;;) break; MARK; }":                           3,
		"for (int i = 0; i < N; i++) MARK;":                                                          1,
		"[[dont_unroll]] for (int i = 0; i < N; i++) MARK;":                                          1,
		"[[unroll]] for (int i = 0; i < o[0]; i++) MARK;":                                            1,
		"[[unroll]] for (int i = 0; i < N; o[0]++) MARK;":                                            1,
		"[[unroll]] for (int i = 0; i < N; i++) { MARK; i += o[0]; }":                                1,
		"[[unroll]] for (int i = 0; i < N; i++) { if (o[0] > 0) break; MARK; }":                      1,
		"[[unroll]] for (int i = 0; i < N; i++) { if (o[0] > 0) continue; MARK; }":                   1,
		"[[unroll]] for (int i = 0; i < 16; i++) { if (o[0] > 0) return; MARK; }":                    16,
		"[[unroll]] for (int i = 0; i < 17; i++) { if (o[0] > 0) return; MARK; }":                    1,
		"[[unroll]] for (int i = 0; i < 257; i++) MARK;":                                             1,
		"[[unroll]] for (int i = 0; i < N; i += 0) MARK;":                                            1,
		strings.Repeat("[[unroll]] for (int i = 0; i < 200; i++) ", 6) + "MARK;":                     200,
	} {
		program, err := shaders.Parse("a.comp", "buffer B { int o[]; };\nconst int N = 3;\n#define MARK o[i] += 777\nvoid main() { "+loop+" }", shaders.Options{})
		if err != nil {
			t.Fatal(err)
		}
		wgsl, err := program.WGSL(shaders.WGSLOptions{})
		if err != nil {
			t.Fatal(err)
		}
		glsl, err := program.GLSL(shaders.GLSLOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{wgsl.Text, glsl.Text} {
			if got := strings.Count(text, "777"); got != copies {
				t.Errorf("%s: %d copies of the body, want %d", loop, got, copies)
			}
		}
	}
}
