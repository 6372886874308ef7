package shaders_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/internal/shaders/hook"
	"github.com/tandem-gpu/tandem/shaders"
)

// repeated writes a text n times, with each # replaced by its number.
func repeated(n int, text string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return b.String()
}

const scaleHead = "layout(local_size_x = 64) in;\nbuffer Data { vec4 data[]; };\nshared vec4 tile[64];\n"

// growingShaders grow in one direction each. At n = 500 they are as long as a large real shader.
var growingShaders = []struct {
	name   string
	source func(n int) string
}{
	{"functions", func(n int) string {
		return scaleHead + repeated(n/5, `struct S# { vec3 p; float m; };
			vec4 f#(vec4 v, inout uint i) {
				S# s = S#(v.xyz, v.w);
				for (int k = 0; k < 4; k++) if (s.m > 0.5 && i++ < 9u) s.p.xy += normalize(data[i].xy) * k;
				return vec4(s.p, s.m);
			}`) + "void main() { uint i = gl_GlobalInvocationID.x; vec4 v = data[i];" + repeated(n/5, "v = f#(v, i);") + "data[i] = v; }"
	}},
	{"statements", func(n int) string {
		return scaleHead + "void main() { vec4 v = data[0];" + repeated(n, "{ vec4 v = v * data[#]; data[#].zw = v.xy + 1; }") + "}"
	}},
	{"barriers", func(n int) string {
		return scaleHead + "void main() { uint i = gl_LocalInvocationIndex; if (data[i].x > 0) return;" +
			repeated(n/2, "tile[i] = data[i + #]; barrier(); data[i] = tile[63 - i];") + "}"
	}},
	{"cases", func(n int) string {
		return scaleHead + "void main() { switch (int(data[0].x)) {" + repeated(n, "case #: data[#] *= 2;") + "} }"
	}},
	{"declarations", func(n int) string {
		return scaleHead + repeated(n, "const float k# = #.5; uniform float u#;") + "void main() {" + repeated(n, "data[#].x = k# * u#;") + "}"
	}},
	{"table", func(n int) string {
		return scaleHead + "const vec2 table[] = {" + repeated(4*n, "vec2(#, 0.5),") + "}; void main() { data[0].xy = table[int(data[1].x)];" +
			repeated(n, "data[#].xy = table[#];") + "}"
	}},
}

func translateBoth(source string) error {
	p, err := shaders.Parse("test.comp", source, shaders.Options{})
	if err != nil {
		return err
	}
	// WGSL's own limit on nesting is lower than the parser's.
	if _, err := p.WGSL(shaders.WGSLOptions{}); err != nil && !strings.Contains(err.Error(), "nested") {
		return err
	}
	_, err = p.GLSL(shaders.GLSLOptions{})
	return err
}

// cost returns the time and the bytes allocated to translate source to both languages.
func cost(tb testing.TB, source string) (time.Duration, float64) {
	tb.Helper()
	validate := hook.AfterPass
	hook.AfterPass = nil
	defer func() { hook.AfterPass = validate }()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	if err := translateBoth(source); err != nil {
		tb.Fatal(err)
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	return elapsed, float64(after.TotalAlloc - before.TotalAlloc)
}

// BenchmarkLinear reports the cost of each byte of a shader ten times as long,
// over that of the shorter one. Linear growth gives 1.
func BenchmarkLinear(b *testing.B) {
	for _, shader := range growingShaders {
		b.Run(shader.name, func(b *testing.B) {
			sources := [2]string{shader.source(500), shader.source(5000)}
			fastest := [2]time.Duration{time.Hour, time.Hour}
			var memory [2]float64
			for b.Loop() {
				for i, source := range sources {
					var elapsed time.Duration
					elapsed, memory[i] = cost(b, source)
					fastest[i] = min(fastest[i], elapsed)
				}
			}
			growth := float64(len(sources[1])) / float64(len(sources[0]))
			b.ReportMetric(float64(fastest[1])/float64(fastest[0])/growth, "time-ratio")
			b.ReportMetric(memory[1]/memory[0]/growth, "memory-ratio")
			b.ReportMetric(float64(len(sources[1]))/1e6/fastest[1].Seconds(), "MB/s")
		})
	}
}

// The deepest shaders that Parse accepts must pass through the writers in bounded
// space: a stage that copied an operand at each level would never end.
func TestDeepestShaders(t *testing.T) {
	const depth, chain = 240, 2000
	nest := func(n int, open, inner, end string) string { return repeated(n, open) + inner + repeated(n, end) }
	for name, body := range map[string]string{
		"sum":           "x = x" + repeated(chain, " + x++") + ";",
		"conjunction":   "x = int(x > 0" + repeated(chain, " && x++ > #") + ");",
		"else-ifs":      repeated(chain, "if (x++ == #) barrier(); else ") + ";",
		"conditionals":  "x = " + nest(depth, "x++ > # ? x : ", "0", "") + ";",
		"remainders":    "x = " + nest(depth, "(x % ", "x", ")") + ";",
		"calls":         "data[0] = " + nest(depth, "mod(data[1], ", "data[2]", ")") + ";",
		"constructors":  "data[0].x = " + nest(depth, "mat2(", "data[1].x", ")[0][0]") + ";",
		"swizzle store": nest(depth/2, "data[x].xy += (", "vec2(1)", ")") + ";",
		"indices":       nest(depth/2, "tile[int(", "x", ").x]") + "++;",
		"loops":         nest(depth/2, "do { if (x++ > #) continue;", "barrier();", "} while (data[x].x > 0);"),
		"fall-through":  nest(depth, "switch (x) { case 0: x++; case 1: ", "x--;", "default: x++; }"),
	} {
		t.Run(name, func(t *testing.T) {
			const budget = 256 << 20
			if _, memory := cost(t, scaleHead+"void main() { int x = int(data[0].x);"+body+" data[0].x = x; }"); memory > budget {
				t.Errorf("translation allocated %.0f bytes, want at most %d", memory, budget)
			}
		})
	}
}
