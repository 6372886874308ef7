package ranges_test

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/internal/ranges"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Each body has one index into probe. A wrong bound would drop a guard, so the cases
// that can prove nothing matter most.
func TestBoundsOfAnIndex(t *testing.T) {
	anyInt, anyUint := ranges.Range{Lo: math.MinInt32, Hi: math.MaxInt32}, ranges.Range{Hi: math.MaxUint32}
	for body, want := range map[string]ranges.Range{
		"probe[id.y * 16u + id.x]++;":                                             {Lo: 0, Hi: 63},
		"probe[u % 5u + (u >> 30) + (u & 8u)]++;":                                 {Lo: 0, Hi: 15},
		"probe[s % 5]++;":                                                         {Lo: -4, Hi: 4},
		"probe[clamp(s, 2, 9)]++;":                                                {Lo: 2, Hi: 9},
		"uint i = u; if (i < 7u) probe[i]++;":                                     {Lo: 0, Hi: 6},
		"int i = s; if (i < 0 || i > 7) return; probe[i]++;":                      {Lo: 0, Hi: 7},
		"for (int i = 0; i < 16; i += 4) probe[i + 3]++;":                         {Lo: 3, Hi: 15},
		"for (uint k = 32u; k > 0u; k >>= 1u) if (id.x < k) probe[id.x + k]++;":   {Lo: 1, Hi: 47},
		"int i = 1; if (s > 0) i = 5; probe[i]++;":                                {Lo: 1, Hi: 5},
		"probe[twice(id.y)]++;":                                                   {Lo: 0, Hi: 6},
		"probe[id.x - 1u]++;":                                                     anyUint,
		"probe[u / id.x % 0xFFFFFFFFu + 2u]++;":                                   anyUint,
		"uint i = u; if (i < 7u) { i += u; probe[i]++; }":                         anyUint,
		"uint i = 0u; change(i); probe[i]++;":                                     anyUint,
		"uint i = 0u; for (int n = 0; n < s; n++) { probe[i]++; i += 2u; }":       anyUint,
		"uint i = 0u; do { probe[i]++; i++; } while (i != u);":                    anyUint,
		"for (uint i = 7u; i >= 0u; i--) probe[i]++;":                             anyUint,
		"for (int i = 0; i < 4; i++) { i -= s; probe[i]++; }":                     anyInt,
		"int i = 0; switch (s) { case 1: i = s * s; break; } probe[i]++;":         anyInt,
		"for (int i = 0; i < 16; i += 4) { probe[i]++; if (s > 0) i++; }":         {Lo: math.MinInt32, Hi: 15},
		"int i = 0; while (i < 9) { if (s > i) i += 4; probe[i]++; }":             {Lo: 0, Hi: 12},
		"int i = 0; for (;;) { if (i < 4 && s > 0) break; i = s; } probe[i]++;":   anyInt,
		"uint i = u; if (i < 4u || s > 0) probe[i]++;":                            anyUint,
		"int i = s; if (i < 4) probe[i]++;":                                       {Lo: math.MinInt32, Hi: 3},
		"uvec2 v = uvec2(1u, 2u); v[u & 1u] = u; probe[v.x]++;":                   anyUint,
		"uint i = 0u; for (int n = 0; n < s; n++) { probe[i]++; i = id.x + u; } ": anyUint,
	} {
		p, err := shaders.Parse("test.comp", `layout(local_size_x = 16, local_size_y = 4) in;
			buffer B { int probe[]; }; uniform uint u; uniform int s;
			uint twice(uint x) { return 2u * x; }
			void change(inout uint x) { x = u; }
			void main() { uvec3 id = gl_LocalInvocationID; `+body+` }`, shaders.Options{})
		if err != nil {
			t.Fatal(err)
		}
		m := p.Module.Clone()
		pass.Flatten(m, false)
		facts, seen := ranges.Find(m), 0
		m.Rewrite(func(e tree.Expr) tree.Expr {
			if x, ok := e.(*tree.Index); ok && x.X.Type().Class == tree.Array {
				if seen++; facts.Of(x.I) != want {
					t.Errorf("%s: got %v, want %v", body, facts.Of(x.I), want)
				}
			}
			return e
		})
		if seen != 1 {
			t.Errorf("%s has %d indices", body, seen)
		}
	}
}
