package written_test

import (
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
)

// zeroed reports whether OpenGL code for the body stores zeros in t.
func zeroed(t *testing.T, globals, body string) bool {
	t.Helper()
	p, err := shaders.Parse("test.comp", `layout(local_size_x = 8, local_size_y = 4) in;
		buffer B { float x[]; }; uniform uint n; `+globals+`
		void main() { uint l = gl_LocalInvocationIndex; uvec3 id = gl_LocalInvocationID; `+body+` }`, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	code, err := p.GLSL(shaders.GLSLOptions{RobustAccess: true})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(code.Text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "t") && (strings.HasSuffix(line, "= 0.0;") || strings.HasSuffix(line, " 0.0);")) {
			return true
		}
	}
	return false
}

func TestZeroingIsLeftOutOnlyWhereReadsFollowWrites(t *testing.T) {
	const row, tile, own = "shared float t[32];", "shared float t[8][9];", "float t[40];"
	const put = row + "void put(uint i) { if (x[i] > 1.0) { t[i] = 1.0; return; } t[i] = 2.0; }"
	for _, c := range []struct {
		globals, body string
		want          bool
	}{
		{row, "t[l] = x[l]; barrier(); x[l] = t[n];", false},
		{row, "t[l] = x[l]; x[l] = t[l];", false},
		{row, "if (l < n) t[l] = x[l]; else t[l] = 1.0; barrier(); x[l] = t[31u - l];", false},
		{row, "if (l == 0u) t[3] = x[0]; barrier(); x[l] = t[3];", false},
		{row, "for (uint i = 0u; i < n; i++) { t[l] = x[i]; barrier(); for (int k = 0; k < 32; k++) x[l] += t[k]; barrier(); }", false},
		{row, "t[l] = x[l]; barrier(); for (uint s = 16u; s > 0u; s >>= 1) { if (l < s) t[l] += t[l + s]; barrier(); } x[0] = t[0];", false},
		{put, "put(l); barrier(); x[l] = t[n];", false},
		{tile, "for (uint j = 0u; j < 8u; j += 4u) t[id.y + j][id.x] = x[l]; barrier(); x[l] = t[id.x][id.y + 4u];", false},
		{"", own + "for (int i = 0; i < 40; i++) t[i] = x[i]; x[0] = t[n];", false},
		{"", own + "t[0] = x[0]; for (int i = 1; i < 30; i++) t[i] = t[i - 1] * 2.0; x[0] = t[29];", false},

		{row, "x[l] = t[l];", true},
		{row, "t[l] += 1.0; x[l] = t[l];", true},
		{row, "if (l < n) t[l] = x[l]; barrier(); x[l] = t[l];", true},
		{row, "if (l >= n) return; t[l] = x[l]; barrier(); x[l] = t[31u - l];", true},
		{row, "if (l < 31u) t[l] = x[l]; barrier(); x[l] = t[n];", true},
		{row, "t[(l + n) % 16u] = x[l]; barrier(); x[l] = t[l];", true},
		{row, "if (x[l] > 0.0) t[l] = 1.0; else t[31u - l] = 1.0; barrier(); x[l] = t[l];", true},
		{row, "if (x[l] > 0.0) { t[l] = 1.0; x[l] = t[l ^ 1u]; }", true},
		{row, "for (uint i = 0u; i < n; i++) t[l] = x[i]; barrier(); x[l] = t[l];", true},
		{row, "for (int i = 0; i < 2; i++) { if (x[i] > 0.0) break; t[l] = 1.0; } barrier(); x[l] = t[l];", true},
		{row, "t[0] = 1.0; barrier(); uint at = 0u; for (uint i = 0u; i < n; i++) { x[l] += t[at]; at++; }", true},
		{row, "switch (n) { case 0u: t[l] = 1.0; break; case 1u: t[l] = 2.0; } barrier(); x[l] = t[l];", true},
		{tile, "for (uint j = 0u; j < 8u; j += 4u) t[id.y + j][id.x] = x[l]; barrier(); x[l] = t[id.y][id.x + 1u];", true},
		{"", own + "for (int i = 0; i < 39; i++) t[i] = x[i]; x[0] = t[n];", true},
		{"", "for (int r = 0; r < 2; r++) { " + own + " if (r == 0) t[1] = 1.0; x[r] = t[1]; }", true},
		{own, "t[l] = 1.0; x[0] = t[0];", true},
	} {
		if got := zeroed(t, c.globals, c.body); got != c.want {
			t.Errorf("%s %s: zeroed is %v, want %v", c.globals, c.body, got, c.want)
		}
	}
}
