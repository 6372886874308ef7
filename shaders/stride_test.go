package shaders_test

import (
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
)

func TestStridesAreFound(t *testing.T) {
	const head = `#version 450
		layout(local_size_x = 64) in; buffer B { uint a[]; }; uniform uint n; layout(r32ui) uniform uimage2D im;
		#define ID gl_GlobalInvocationID.x
		#define ALL (gl_NumWorkGroups.x * gl_WorkGroupSize.x)
		uint global = ALL;
		struct Range { uint from, by; };
		uint total() { uint s; s = gl_NumWorkGroups.x; s *= 64u; return s; }
		uint next(uint i) { return i + total(); }
		void advance(inout uint i) { i += ALL; }
		void get(out uint s) { s = ALL; }
		void sweep(uint from, uint by) { for (uint i = from; i < n; i += by) a[i]++; }
		uint random(inout uint s) { return s = s * 1664525u + 1013904223u; }
		void main() {`
	for want, bodies := range map[bool][]string{
		true: {
			"for (uint i = ID; i < n; i += ALL) a[i]++;",
			"uint s = ALL, t = 2u * s; for (uint i = ID; i < n; i = t + i) a[i]++;",
			"uvec3 s = gl_NumWorkGroups * gl_WorkGroupSize; for (int i = int(n - ID); i >= 0; i -= int(s.x)) a[i]++;",
			"uint i = ID; while (i < n) { a[i]++; i += global; }",
			"uint i = ID; do { a[i]++; uint j = i + ALL; i = j; } while (i < n);",
			"uint i = ID; for (;;) { if (i >= n) break; atomicAdd(a[0], 1u); i += ALL; }",
			"uint i = ID; for (int k = 0; k < 4; k++, i += ALL) a[i]++;",
			"for (uint i = ID; i < n; i += total()) a[i]++;",
			"for (uint i = ID; i < n; i = next(i)) a[i]++;",
			"for (uint i = ID; i < n; advance(i)) a[i]++;",
			"uint s; get(s); for (uint i = ID; i < n; i += s) a[i]++;",
			"sweep(ID, ALL);",
			"Range r = Range(ID, ALL); for (uint i = r.from; i < n; i += r.by) a[i]++;",
			"for (uint i = ID; i < n; i += max(gl_NumWorkGroups.x << 6, 1u)) a[i]++;",
			"for (uint g = gl_WorkGroupID.x; g < n; g += gl_NumWorkGroups.x) a[g * 64u + gl_LocalInvocationID.x]++;",
			"for (float x = float(ID); x < 9e3; x += float(ALL)) a[0]++;",
			"for (uint k = 0u; k < 4u; k++) a[ID + k * ALL]++;",
			"for (uint k = 0u; k < 4u; k++) imageStore(im, ivec2(ALL * k + ID, 0), uvec4(1));",
			"uint each = (n + ALL - 1u) / ALL; for (uint i = ID * each; i < (ID + 1u) * each; i++) a[i]++;",
		},
		false: {
			"a[ID] = ALL;",
			"a[ID + ALL]++; for (uint k = 0u; k < n; k += 2u) a[k]++;",
			"sweep(ID, 64u);",
			"for (uint g = 0u; g < gl_NumWorkGroups.x; g++) a[ID] += a[g];",
			"for (uint g = gl_NumWorkGroups.x; g > 0u; g = g - 1u) a[ID] += a[gl_NumWorkGroups.x - g];",
			"uint sum = 0u; for (uint k = 0u; k < n; k++) sum += ALL + k * ALL; a[ID] = sum;",
			"for (uint k = 0u; k < n; k += a[gl_NumWorkGroups.x]) a[ID]++;",
			"uint seed = ID + gl_GlobalInvocationID.y * ALL; for (uint t = 0u; t < n; t += random(seed) % 9u) a[t]++;",
			"for (uint dy = 0u; dy < 3u; dy++) a[0] += a[(gl_GlobalInvocationID.y + dy) * ALL + ID];",
		},
	} {
		for _, body := range bodies {
			p, err := shaders.Parse("t.comp", head+body+"}", shaders.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if p.Strides != want {
				t.Errorf("Strides is %v for %s", p.Strides, body)
			}
		}
	}
}
