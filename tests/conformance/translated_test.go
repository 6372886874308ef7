//go:build !js

package conformance

import (
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// eachRoute runs a subtest on native WebGPU with the workarounds for Metal, and with those for Direct3D 12.
func eachRoute(t *testing.T, test func(t *testing.T, dev *compute.Device)) {
	for _, selector := range backends.Selectors() {
		for _, route := range []string{"metal", "d3d12"} {
			if selector == "wgpu" {
				t.Run(route, func(t *testing.T) {
					t.Setenv("TANDEM_QUIRKS", route)
					test(t, backends.Open(t, selector))
				})
			}
		}
	}
}

// The values are worked out from the GLSL specification and docs/arithmetic.md.
var rewritten = []snippet{
	{"sign", "", "r = int(10.0 * sign(float(n - 1) * 0.25) + normalize(float(n) - 2.5));", [4]int32{-11, -1, 9, 11}},
	{"array result", "int[2] two(int n) { return int[](n, 7); }", "two(1); r = two(n)[n / 2];", [4]int32{0, 1, 7, 7}},
	{"continue in switches", "", `for (int i = 0; i < 4; i++) {
		switch (i) { case 0: switch (n) { case 1: continue; default: r += 1; } case 1: if (n == 2) continue; r += 10; break; default: if (i == n) continue; }
		r += 100; }`, [4]int32{421, 310, 101, 321}},
	{"switch with one body", "", "for (int i = 0; i < 2; i++) { switch (n) { default: if (n == 1) break; if (n == 2) continue; r++; } r += 10; }", [4]int32{22, 20, 0, 22}},
	{"varying component", "", "ivec4 v = ivec4(1, 2, 3, 4); v[n] *= 2; v[v.x - 1] = 0; r = v.x * 1000 + v.y * 100 + v.z * 10 + v.w;", [4]int32{2034, 434, 264, 238}},
	{"varying component of shared memory", "shared ivec4 v;", "v[n] = n + 5; barrier(); r = v[3 - n];", [4]int32{8, 7, 6, 5}},
	{"varying column and row", "", "mat2 m = mat2(1, 2, 3, 4); m[n / 2][n % 2] = 9.0; r = int(dot(vec4(m), vec4(1000, 100, 10, 1)));", [4]int32{9234, 1934, 1294, 1239}},
	{"arrays in structs", "struct A { int a[2]; }; struct B { A b[2]; };", "B s = B(A[](A(int[](1, 2)), A(int[](3, 4)))); s.b[n / 2].a[n % 2] += 5; r = s.b[0].a[0] * 1000 + s.b[0].a[1] * 100 + s.b[1].a[0] * 10 + s.b[1].a[1];", [4]int32{6234, 1734, 1284, 1239}},
	{"two-row member", "struct M { int k; mat3x2 m; }; shared M common_m[4];", "M s; s.k = 1; s.m = mat3x2(1, 2, 3, 4, 5, 6); s.m[n % 3] = vec2(7, 8); common_m[n] = s; barrier(); s = common_m[3 - n]; r = int(10.0 * s.m[0].y + s.m[2].x) + s.k;", [4]int32{86, 28, 26, 86}},
	{"overflow", "", "int big = 0x7ffffffe + n; r = int(big + 1 > big) + 10 * int(-big < 0) + 100 * (big * 2);", [4]int32{-389, -190, 11, 201}},
	{"least int", "", "r = max(int(0x80000000u), n - 2) + int(n < int(0x80000000u));", [4]int32{-2, -1, 0, 1}},
	{"highest bit", "", "r = findMSB(uint(n) - 1u);", [4]int32{31, -1, 0, 1}},
	{"nearest half", "", "r = int(packHalf2x16(vec2(2049.0 + float(n), float(n) * 0.75 / 16777216.0)));", [4]int32{0x6800, 0x16801, 0x26802, 0x26802}},
	{"least snorm", "", "r = int(1e4 * unpackSnorm4x8(0x80u + uint(n)).x);", [4]int32{-10000, -10000, -9921, -9842}},
}

func TestRewritesForMetalAndDirect3DKeepTheMeaning(t *testing.T) {
	eachRoute(t, func(t *testing.T, dev *compute.Device) { runSnippets(t, dev, rewritten) })
}

func TestFloatAtomicsByExchange(t *testing.T) {
	eachRoute(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `#version 450
			#extension GL_EXT_shader_atomic_float : require
			#extension GL_EXT_shader_atomic_float2 : require
			layout(local_size_x = 64) in;
			readonly buffer X { float x[]; }; buffer Sums { float sums[]; }; buffer Ends { float ends[4]; };
			shared float part;
			void main() {
				uint i = gl_GlobalInvocationID.x;
				if (gl_LocalInvocationIndex == 0u) part = 0.0;
				barrier();
				atomicAdd(sums[i % 2u], x[i]);
				atomicAdd(part, x[i]);
				atomicMin(ends[0], x[i]);
				atomicMax(ends[1], x[i]);
				atomicMin(ends[2], abs(x[i]) + 1.0);
				atomicMax(ends[3], -abs(x[i]) - 1.0);
				barrier();
				if (gl_LocalInvocationIndex == 0u) atomicAdd(sums[2], part);
			}`)
		x := sequence(1<<16, func(i int) float32 { return float32(i*7919%201 - 90) }) // whole numbers add exactly in any order
		want := []float32{5, 0, 0}
		for i, v := range x {
			want[i%2] += v
			want[2] += v
		}
		nan := float32(math.NaN())
		sums, ends := upload(t, dev, []float32{5, 0, 0}), upload(t, dev, []float32{3, nan, nan, -1e9})
		check(t, k.Run(len(x), compute.Args{"x": upload(t, dev, x), "sums": sums, "ends": ends}))
		holds(t, sums, want)
		holds(t, ends, []float32{slices.Min(x), slices.Max(x), 1, -1})
	})
}

func TestLayersAndOffsetsForMetalAndDirect3D(t *testing.T) {
	cpu := backends.Shared(t, "cpu")
	eachRoute(t, func(t *testing.T, dev *compute.Device) {
		for typeName, c := range map[string]struct {
			spec  compute.ImageSpec
			calls []string
		}{
			"sampler2DArray": {compute.ImageSpec{Kind: compute.Image2DArray, Width: 4, Height: 4, Depth: 5, Levels: 2},
				[]string{"textureSize(s, 0), 0", "texelFetch(s, n + ivec3(0, 0, 4), 0)"}},
			"sampler3D": {compute.ImageSpec{Kind: compute.Image3D, Width: 4, Height: 4, Depth: 4, Levels: 1},
				[]string{"textureOffset(s, p, ivec3(1, 2, -1))"}},
		} {
			got, want := lookUp(t, dev, typeName, c.spec, make([]compute.Sampler, 1), c.calls), lookUp(t, cpu, typeName, c.spec, make([]compute.Sampler, 1), c.calls)
			for i, call := range c.calls {
				if !slices.EqualFunc(got[i], want[i], func(a, b [4]float32) bool {
					return slices.EqualFunc(a[:], b[:], func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-3 })
				}) {
					t.Errorf("%s gives %v, want %v", call, got[i], want[i])
				}
			}
		}
	})
}
