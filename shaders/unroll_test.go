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

func TestLoopsThatKeepAnArrayInMemoryAreUnrolled(t *testing.T) {
	const long = "for (int i = 0; i < 20; i++) "
	for body, copies := range map[string]int{
		long + "w[i] = MARK;":                                                          20,
		long + "own[i] = MARK;":                                                        20,
		long + "{ int k = 2 * i + N; w[k] = MARK; }":                                   20,
		long + "w[i] = twice(MARK);":                                                   20,
		long + "s.items[i] = MARK;":                                                    20,
		long + "{ w[i] = 1; for (int j = 0; j < 2; j++) o[j] += MARK; }":               40,
		long + "w[i] = 1; for (int i = 0; i < 2; i++) own[i] = MARK;":                  2,
		long + "w[i] = MARK; " + long + "own[o[i]] = 1;":                               20,
		"for (int i = 0; i < 5; i++) for (int j = 0; j < 4; j++) w[4 * i + j] = MARK;": 20,

		"for (int i = 0; i < 16; i++) w[i] = MARK;":                     1, // a driver unrolls it
		long + "o[i] = MARK;":                                           1, // none of these would free an array
		long + "group[i] = MARK;":                                       1,
		long + "large[i] = MARK;":                                       1,
		long + "w[i] = MARK; w[o[1]]++;":                                1,
		long + "{ int k = i; k += o[1]; w[k] = MARK; }":                 1,
		long + "w[twice(i)] = MARK;":                                    1,
		long + "w[i] = MARK; for (int i = 0; i < o[1]; i++) w[i]++;":    1,
		long + "w[i] = MARK; " + long + "if (w[i] > o[i]) break;":       1,
		long + "{ w[i] = MARK; if (o[i] > 0) return; }":                 1, // these cost too much
		long + "{ w[i] = MARK; while (o[i] > 0) o[i]--; }":              1,
		long + "w[i] = looping(MARK);":                                  1,
		long + "for (int j = 0; j < 256; j++) w[i] += o[j] * j + MARK;": 1,
		"[[dont_unroll]] " + long + "w[i] = MARK;":                      1, // the author has chosen
		long + "w[i] = MARK; [[unroll]] " + long + "o[i]++;":            1,
	} {
		program, err := shaders.Parse("a.comp", `buffer B { int o[]; }; shared int group[64]; int own[64]; const int N = 3; struct S { int items[20]; };
			int twice(int x) { return 2 * x; }
			int looping(int x) { while (x < o[0]) x *= 3; return x; }
			#define MARK 777
			void main() { int w[64], large[129]; S s; `+body+" o[0] = w[3] + own[3] + large[3] + group[3] + s.items[3]; }", shaders.Options{})
		if err != nil {
			t.Fatal(err)
		}
		wgsl, err := program.WGSL(shaders.WGSLOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(wgsl.Text, "777"); got != copies {
			t.Errorf("%s: %d copies of the body, want %d", body, got, copies)
		}
	}
}
