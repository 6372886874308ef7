package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

type snippet struct {
	name, globals, body string
	want                [4]int32
}

// miscompiled holds forms that some driver's compiler gets wrong unless a pass steps in.
// Each body gives r for n from 0 to 3, which it reads from a buffer so that nothing folds.
// The values are worked out from the GLSL specification.
var miscompiled = []snippet{
	{"second step after a break", "", "for (int i = 0; i < 2; i++, r += 10) if (i == n) break;", [4]int32{0, 10, 20, 20}},
	{"second step after a break or continue", "", "for (int i = 0; i < 3; i++, r += 10) { if (i == 0) continue; if (i == n) break; r++; }", [4]int32{32, 10, 21, 32}},
	{"global counter after a return", "int at; void find(int n) { for (at = 0; at < 2; at++) if (at == n) return; }", "find(n); r = at;", [4]int32{0, 1, 2, 2}},
	{"varying component in a condition", "", "ivec4 more = ivec4(1, 1, 1, 0); for (int i = 0; i < 9 && more[n] != 0; i++) { n++; r++; }", [4]int32{3, 2, 1, 0}},
	{"varying element in a do loop's condition", "", "int more[5] = int[](1, 1, 1, 0, 0); do { n++; r++; } while (r < 9 && more[n] != 0);", [4]int32{3, 2, 1, 1}},
	{"choice in a do loop's condition", "", "do { r++; if (r == 1) continue; n++; } while (r < 9 && (n < 3 ? true : n == 7));", [4]int32{4, 3, 2, 1}},
	{"two tests in a do loop's condition", "", "int i = 0; do { if (n == 9) break; i++; r += 3; } while (i < 2 && (n & 1) != 0);", [4]int32{3, 6, 3, 6}},
	{"varying store to the only matrix", "", "mat2 a[1] = mat2[](mat2(1)); a[n % 1][1].y = float(n); a[n % 1][1].x = 4.0; r = int(10.0 * a[0][1].x + a[0][1].y);", [4]int32{40, 41, 42, 43}},
	{"sign of a number known to be negative", "", "ivec3 s = sign((ivec3(n) | ivec3(0x80000000, -74770967, 0)) >> 1); r = 100 * s.x + 10 * s.y + s.z;", [4]int32{-110, -110, -109, -109}},
	{"component stored after a varying load", "", "mat3 m = mat3(1, 2, 3, 4, 5, 6, 7, 8, 9); r = int(m[n % 3].y); m[0].y = 40.0; r = 100 * r + int(m[n % 3].y);", [4]int32{240, 505, 808, 240}},
	{"component stored in a loop", "ivec2 a[2] = ivec2[](ivec2(1, 2), ivec2(3, 4));", "for (int i = 0; i < n; i++) { r = 10 * r + a[n / 3].y; a[0].y = 7; }", [4]int32{0, 2, 27, 444}},
	{"component stored by a loop's header", "int calls; int next() { return ++calls; }", "ivec2 a[2] = ivec2[](ivec2(0), ivec2(0)); for (a[n & 1].y = next(); a[n & 1].y < 3; a[n & 1].y = next()) r++; r += 10 * a[1].y;", [4]int32{2, 32, 2, 32}},
	{"neighbouring components at a varying index", "", "mat2x3 a[2] = mat2x3[](mat2x3(1), mat2x3(2)); a[n & 1][1].x = 5.0; a[n & 1][1].y = 6.0; r = int(10.0 * a[n / 2][1].x + a[1][1].y);", [4]int32{52, 6, 2, 56}},
	{"load around a varying store to a struct", "struct S { int p, q; };", "S a[2] = S[](S(1, 2), S(3, 4)); if (n > 1) a[0].q = 5; r = a[0].q; a[n & 1].q = 9; r = 10 * r + a[0].q;", [4]int32{29, 22, 59, 55}},
	{"load around a varying store to an inner array", "", "int a[2][2] = int[][](int[](1, 2), int[](3, 4)); if (n > 1) a[1][0] = 5; r = a[1][0]; a[1][n & 1] = 9; r = 10 * r + a[1][0];", [4]int32{39, 33, 59, 55}},
	{"copy of a matrix that was stored to in part", "struct M { mat2 m; };", "M s = M(mat2(1)); if (n > 1) s.m[1] = vec2(n); mat2 c = mat2(7); if ((n & 1) != 0) c = s.m; r = int(c[1].y);", [4]int32{7, 1, 7, 3}},
	{"struct of a restrict block as an argument", "struct S { int p, q; }; restrict buffer Pairs { S pairs[]; }; int sum(S s) { return s.p + s.q; }", "r = sum(pairs[n / 2]);", [4]int32{1, 1, 5, 5}},
	{"signed counts of unsigned bits", "", "uint u = uint(n); r = 100 * max(findMSB(u), 0) + 10 * min(bitCount(u), n - 2) + int(float(findLSB(u)));", [4]int32{-21, -10, 101, 110}},
	{"opposite of a swizzled comparison", "", "r = int(not(equal(vec4(ivec4(0, 1, 2, 3) + n), vec4(3)).wyzx).w);", [4]int32{1, 1, 1, 0}},
	{"opposite of a swizzled member", "struct S { vec4 m; bvec4 b; }; S g; void flip() { g = S(vec4(1), not(g.b.wyzx)); }", "g = S(vec4(1), equal(vec4(ivec4(0, 1, 2, 3) + n), vec4(3))); flip(); r = int(g.b.w);", [4]int32{1, 1, 1, 0}},
	{"nested choices in a second atomic", "shared uint t[2]; bvec4 g = bvec4(true, false, false, true); uvec4 own = uvec4(0);", "if (n == 3) t[0] = 85u; barrier(); atomicAnd(t[0], 1u); if (n == 3) t[1] = 1u; barrier(); atomicAnd(t[1], g.y ? own.x : g.x ? 3u : own.x); barrier(); r = int(t[1]);", [4]int32{1, 1, 1, 1}},
	{"quotient of a vector in a branch", "uint table[3] = uint[](7u, 120u, 0xFFFFFFFFu); int at[3] = int[](88, 15, 1);", "ivec4 v = ivec4(table[at[2]]); switch (n) { case 0: break; default: v.wz += v.yx / 30; } r = v.w;", [4]int32{120, 124, 124, 124}},
	{"remainder of a vector in a branch", "", "uvec4 v = uvec4(gl_NumWorkGroups.x * 120u); if (n != 0) v.zw = v.yx % 31u; r = int(v.w);", [4]int32{120, 27, 27, 27}},
	{"largest int negated in a loop", "", "r = 0x7FFFFFFF; for (int i = 0; i < n; i++) r = -r;", [4]int32{math.MaxInt32, -math.MaxInt32, math.MaxInt32, -math.MaxInt32}},
	{"largest int times -1 in a loop", "", "ivec2 x = ivec2(0x7FFFFFFF); int i = 0; do x *= -1; while (++i < n); r = x.y;", [4]int32{-math.MaxInt32, -math.MaxInt32, math.MaxInt32, -math.MaxInt32}},
	{"stray constant index after a fence", "int zero = 0; ivec2 g = ivec2(5, 6);", "barrier(); memoryBarrierBuffer(); g[zero + 2]++; r = n + g.y + g[zero - 1];", [4]int32{6, 7, 8, 9}},
	{"stray constant index into an open array", "readonly buffer Pairs { ivec2 pairs[]; }; int zero = 0;", "barrier(); memoryBarrierBuffer(); r = n + pairs[1].x + pairs[zero + 256].x + pairs[zero - 1].y + pairs[200000000].y;", [4]int32{2, 3, 4, 5}},
	{"vector copied to an array after a store to a component", "ivec3 g;", "ivec2 a[3] = ivec2[](ivec2(1), ivec2(n + 8), ivec2(1)); a[1] >>= 1; g.xy = a[1]; if (n > 1) { g.x ^= a[n % 3].x; a = ivec2[](ivec2(1), g.zx, g.yz); } r = 1000 * g.x + 100 * g.y + 10 * a[1].y + a[2].y;", [4]int32{4441, 4441, 4540, 4540}},
	{"one word converted with and without a sign", "", "r = int(float(n - 2) - float(uint(n - 2)) < -9.0) + 10 * int(any(notEqual(vec2(ivec2(n, -n)), vec2(uvec2(n, -n)))));", [4]int32{1, 11, 10, 10}},
	{"bits of a difference and of its opposite", "int t; int note(int x) { t += x; return x; }", "precise float p = float(note(n)); mat3x2 m = mat3x2(1, 1, -3, -3, 4, 4); m -= mat3x2(1, 1, 4, 4, -3, -3); m++; note(ivec2(m).y); note(10 * ivec2(m[2]).y); r = t;", [4]int32{81, 82, 83, 84}},
	{"precise sum of a hidden product", "float big = 0.0;", "big = float(n + 4097); float square = big * big; precise float x = square - 16777216.0; r = int(x);", [4]int32{8192, 16388, 24584, 32784}},
	{"precise difference from a known zero", "", "float zero = 0.0; precise float x = zero - float(n); r = floatBitsToInt(x) >> 31;", [4]int32{0, -1, -1, -1}},
	{"break at the counter's first value", "", "r = n; for (int i = 0; i < 3;) { i++; r = 10 * r + 1; if (i == 0) break; }", [4]int32{111, 1111, 2111, 3111}},
	{"break below the counter's second value", "", "r = n; for (int i = 0; i < 3; i++) { r = 10 * r + 1; if (i + 1 < 1) break; }", [4]int32{111, 1111, 2111, 3111}},
	{"break at the first value, through a call", "int t; int note(int x) { t = 10 * t + 1; return x; }", "t = n; int i = 0; while (i++ < 2) { if (bool(note(i))) {} else break; } r = t;", [4]int32{11, 111, 211, 311}},
	{"choice by a swizzle of zeros", "bvec4 g;", "ivec2 v = mix(ivec2(1, 2), ivec2(3, 4), g.zw) + 10 * ivec2(not(g.xy)); r = 100 * v.x + v.y + n;", [4]int32{1112, 1113, 1114, 1115}},
	{"operations on parts of zeros", "ivec4 g;", "ivec2 v = ivec2(3, 4) / g.zw, w = ivec2(0); w.x = 1; w = w | ivec2(2, 4); r = 1000 * v.x + 100 * v.y + 10 * w.x + w.y + n;", [4]int32{3434, 3435, 3436, 3437}},
	{"one break for two tests", "", "r = n; for (int i = 0; ;) { r = 10 * r + 1; i++; if (!(i != 0 && r < 1000)) break; }", [4]int32{1111, 1111, 2111, 3111}},
	{"shift down an unsigned counter", "", "int a[8]; for (int i = 0; i < 8; i++) a[i] = n + i; for (uint k = 7u; k > 0u; k--) a[k] = a[k - 1u]; r = 10 * a[1] + a[7];", [4]int32{6, 17, 28, 39}},
	{"shift up to a varying end", "int a[8];", "for (int i = 0; i < 8; i++) a[i] = n + i; for (uint k = 0u; k < min(gl_NumWorkGroups.x + 6u, 7u); k++) a[k] = a[k + 1u]; r = 10 * a[0] + a[6];", [4]int32{17, 28, 39, 50}},
	{"swap of neighbouring columns", "", "mat4 m = mat4(vec4(n), vec4(2), vec4(3), vec4(4)); for (uint k = 3u; k > 0u; k--) { vec4 t = m[k]; m[k] = m[k - 1u]; m[k - 1u] = t; } r = int(100.0 * m[0].x + 10.0 * m[1].x + m[3].x);", [4]int32{403, 413, 423, 433}},
	{"zero that the driver can prove, over itself", "", "float z = float(uint(n) >> 31 >> 1); r = n + int(isnan(z / z));", [4]int32{1, 2, 3, 4}},
	{"second test of a stepped counter", "", "r = n; int i = 0; do { r = 10 * r + 1; i++; } while (i != 0 && r < 1000);", [4]int32{1111, 1111, 2111, 3111}},
}

func TestFormsThatDriversMiscompile(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) { runSnippets(t, dev, miscompiled) })
}

func runSnippets(t *testing.T, dev *compute.Device, list []snippet) {
	for _, c := range list {
		t.Run(c.name, func(t *testing.T) {
			k := compile(t, dev, `layout(local_size_x = 4) in; buffer Data { int data[]; };`+c.globals+`
					void main() { int n = data[gl_LocalInvocationIndex], r = 0; `+c.body+` data[gl_LocalInvocationIndex] = r; }`)
			data := upload(t, dev, []int32{0, 1, 2, 3})
			args := compute.Args{"data": data}
			if _, err := k.Param("pairs"); err == nil {
				args["pairs"] = upload(t, dev, [][2]int32{{0, 1}, {2, 3}})
			}
			check(t, k.Run(4, args))
			holds(t, data, c.want[:])
		})
	}
}

// NVIDIA's OpenGL driver would load top again after the store.
func TestALoadedValueOutlivesAStoreToItsPlace(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, load := range []string{"heap[0]", "heap[first]", "item(0)"} {
			k := compile(t, dev, `buffer Heap { int heap[]; }; uniform int at;
				int item(int i) { return heap[i]; }
				void main() { int first = 0, top = `+load+`; heap[at] = heap[2]; if (at < 5) heap[top] = top; }`)
			heap := upload(t, dev, []int32{1, 7, 3, 9})
			check(t, k.Run(1, compute.Args{"heap": heap, "at": 0}))
			t.Run(load, func(t *testing.T) { holds(t, heap, []int32{3, 1, 3, 9}) })
		}
	})
}

// NVIDIA's OpenGL driver would load the place again after the loop, in which most invocations
// linger while the first changes it.
func TestALoadedValueOutlivesABarrier(t *testing.T) {
	const size, quick, rounds = 256, 64, 200
	want := make([]int32, size)
	for lane := range want {
		for i := 0; i < rounds && lane >= quick; i++ {
			want[lane] = want[lane]*want[lane] + int32(lane+i)
		}
		want[lane] += 7
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for name, c := range map[string]struct{ globals, place, load string }{
			"scalar":          {"shared int t;", "t", "int m = t;"},
			"element":         {"shared int t[4];", "t[3]", "int m = t[3];"},
			"global index":    {"shared int t[4]; int at = 2;", "t[at]", "int m = t[at];"},
			"through a call":  {"shared int t[4]; int one() { return 1; } int item(int i) { return t[i]; }", "t[1]", "int m = item(one());"},
			"component":       {"shared ivec4 t;", "t.y", "int m = t.y;"},
			"struct":          {"struct S { int p, q; }; shared S t;", "t.q", "S s = t; int m = s.q;"},
			"array":           {"shared int t[2];", "t[1]", "int a[2] = t, m = a[1];"},
			"buffer":          {"coherent buffer Other { int t, u; };", "t", "int m = t;"},
			"buffer's array":  {"coherent buffer Other { int t[]; };", "t[1]", "int m = t[1];"},
			"buffer's struct": {"struct S { int p, q; }; coherent buffer Other { S t; };", "t.q", "S s = t; int m = s.q;"},
		} {
			t.Run(name, func(t *testing.T) {
				k := compile(t, dev, fmt.Sprintf(`layout(local_size_x = %d) in; buffer Data { int data[]; }; %s
					void main() {
						uint lane = gl_LocalInvocationIndex;
						if (lane == 0u) %s = 7;
						memoryBarrier(); barrier();
						%s
						memoryBarrier(); barrier();
						int r = 0;
						for (int i = 0; i < %d && lane >= %du; i++) r = r * r + int(lane) + i;
						data[lane] = r + m;
						if (lane == 0u) %[3]s = 100;
					}`, size, c.globals, c.place, c.load, rounds, quick))
				data := upload(t, dev, make([]int32, size))
				args := compute.Args{"data": data}
				if _, err := k.Param("Other"); err == nil {
					args["Other"] = upload(t, dev, make([]int32, 2))
				}
				check(t, k.RunGroups(1, 1, 1, args))
				holds(t, data, want)
			})
		}
	})
}

// A row's maximum and its sum pass through the same shared array, which shows the same fault.
func TestSoftmaxOfRows(t *testing.T) {
	const width = 4096
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		rows := 4096 // the fault shows only on a busy GPU
		if dev.Info().Type == compute.CPU {
			rows = 16
		}
		random := rand.New(rand.NewPCG(1, 2))
		xs := sequence(rows*width, func(int) float32 { return random.Float32() })
		k := compile(t, dev, `layout(local_size_x = 256) in;
			readonly buffer A { float a[]; }; buffer C { float c[]; };
			shared float t[256];
			void main() {
				uint l = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * 4096u;
				float m = -1e30, s = 0.0;
				for (uint i = l; i < 4096u; i += 256u) m = max(m, a[row + i]);
				t[l] = m; barrier();
				for (uint k = 128u; k > 0u; k >>= 1u) { if (l < k) t[l] = max(t[l], t[l + k]); barrier(); }
				m = t[0]; barrier();
				for (uint i = l; i < 4096u; i += 256u) s += exp(a[row + i] - m);
				t[l] = s; barrier();
				for (uint k = 128u; k > 0u; k >>= 1u) { if (l < k) t[l] += t[l + k]; barrier(); }
				for (uint i = l; i < 4096u; i += 256u) c[row + i] = exp(a[row + i] - m) / t[0];
			}`)
		c := upload(t, dev, make([]float32, len(xs)))
		check(t, k.RunGroups(rows, 1, 1, compute.Args{"a": upload(t, dev, xs), "c": c}))
		got, err := c.Download(t.Context())
		check(t, err)
		for row := range rows {
			sum := 0.0
			for _, x := range xs[row*width:][:width] {
				sum += math.Exp(float64(x))
			}
			for i := row * width; i < (row+1)*width; i++ {
				if want := math.Exp(float64(xs[i])) / sum; !(math.Abs(float64(got[i])/want-1) < 1e-4) {
					t.Fatalf("c[%d] is %g, want %g", i, got[i], want)
				}
			}
		}
	})
}

// NVIDIA's compiler would let the first lanes run ahead from the inner loop, and load total too early.
func TestBarriersHoldAfterALoopOfUnequalRounds(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, size := range []int{16, 64} {
			k := compile(t, dev, fmt.Sprintf(`layout(local_size_x = %d) in;
				readonly buffer Rounds { uint rounds[]; }; buffer Data { uint data[]; };
				shared uint board[%[1]d];
				uint count;
				int note(int x) { count += x; return 1; }
				void main() {
					uint lane = gl_LocalInvocationIndex;
					count = 1u;
					board[lane] = 1u;
					for (uint i = 0u; i < rounds[lane / %[1]du] %% 4u; i++) {
						int j = 0;
						while (j++ < lane && bool(note(1))) {}
						barrier();
					}
					if (lane == 3u) board[3] = 1000u;
					barrier();
					data[lane] = count + board[3];
				}`, size))
			want := make([]uint32, size)
			for lane := range want {
				want[lane] = 1001 + uint32(lane)
			}
			data := upload(t, dev, make([]uint32, size))
			check(t, k.RunGroups(1, 1, 1, compute.Args{"rounds": upload(t, dev, []uint32{1, 1}), "data": data}))
			holds(t, data, want)
		}
	})
}

// Mesa would give the lanes that have left a loop what it works out in a later round, or for no lane at all.
func TestLoopsLeaveNothingOfARoundThatDidNotRun(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		t.Run("nested", func(t *testing.T) {
			k := compile(t, dev, `buffer Out { int result; }; buffer Data { bvec2 flags[]; };
				shared uint unused;
				uint lane;
				void note(ivec3 v) { result = v.x; }
				void work() {
					bvec3 v;
					if (flags[lane][lane] = true) (unused, 1);
					int i;
					while (i++ < 2) { int j; do { j++; v.xy = flags[lane]; } while (j < lane); }
					note(ivec3(v));
				}
				void main() { lane = gl_LocalInvocationIndex; work(); }`)
			result := zeros[int32](t, dev, 1)
			check(t, k.Run(1, compute.Args{"flags": zeros[[2]uint32](t, dev, 4), "result": result}))
			holds(t, result, []int32{1})
		})
		for _, body := range []string{"{}", "if (i == 1) continue;"} {
			k := compile(t, dev, `layout(local_size_x = 64) in; buffer Data { int data[]; };
				void main() {
					uint lane = gl_LocalInvocationIndex;
					ivec4 v = ivec4(data[lane]);
					int rounds = v.x & 3;
					for (int i = 0; i < rounds; i++, v[lane % 4u] = v.w + 1) `+body+`
					data[lane] = v.w;
				}`)
			data := upload(t, dev, sequence(64, func(i int) int32 { return int32(i / 3) }))
			check(t, k.Run(64, compute.Args{"data": data}))
			t.Run("step after "+body, func(t *testing.T) {
				holds(t, data, sequence(64, func(i int) int32 { return int32(i/3 + i%4/3*(i/3&3)) }))
			})
		}
	})
}

func TestALongChainOfElseIfsTakesOneBranch(t *testing.T) {
	chain := ""
	for i := range 90 {
		chain += fmt.Sprintf("if (k == %d) data[lane] = %d; else ", i, 1000+i)
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, "buffer Data { int data[]; }; void main() { uint lane = gl_WorkGroupID.x; int k = data[lane]; "+chain+"data[lane] = -1; }")
		data := upload(t, dev, []int32{0, 16, 85, 90})
		check(t, k.RunGroups(4, 1, 1, compute.Args{"data": data}))
		holds(t, data, []int32{1000, 1016, 1085, -1})
	})
}

// If Mesa is asked to unroll this, it does not finish.
func TestALongUnrolledLoopThatMayReturn(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `#extension GL_EXT_control_flow_attributes : require
			buffer Data { uint data[]; }; uniform uint n;
			void main() {
				[[unroll]] for (uint i = 0u; i < 256u; i++) {
					if (i >= n) return;
					[[unroll]] for (uint j = 0u; j < 16u; j++) data[16u * i + j] += data[4096u + data[16u * i + j]] + i;
				}
			}`)
		data := zeros[uint32](t, dev, 4097)
		check(t, k.Run(1, compute.Args{"data": data, "n": 100}))
		holds(t, data, sequence(4097, func(i int) uint32 { return choice(i < 1600, uint32(i/16), 0) }))
	})
}

func TestASubgroupBarrierInOneSubgroup(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 256) in; buffer Data { uint data[]; }; shared uint given;
			void main() {
				if (gl_SubgroupID == 0u) {
					subgroupBarrier();
					subgroupBarrier();
					if (gl_SubgroupInvocationID == 0u) given = 7u;
				}
				barrier();
				data[gl_LocalInvocationIndex] = given;
			}`)
		data := zeros[uint32](t, dev, 256)
		check(t, k.Run(256, compute.Args{"data": data}))
		holds(t, data, sequence(256, func(int) uint32 { return 7 }))
	})
}

func TestABarrierAfterUnequalFences(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, fence := range []string{"memoryBarrierShared", "memoryBarrierBuffer", "groupMemoryBarrier", "memoryBarrier"} {
			k := compile(t, dev, `layout(local_size_x = 32) in; buffer Data { uint data[]; }; shared uint s[32];
				void main() {
					uint l = gl_LocalInvocationIndex;
					for (uint k = l; k < 32u; k++) { s[l]++; `+fence+`(); }
					barrier();
					data[l] = s[31u - l];
				}`)
			data := zeros[uint32](t, dev, 32)
			check(t, k.Run(32, compute.Args{"data": data}))
			t.Run(fence, func(t *testing.T) { holds(t, data, sequence(32, func(i int) uint32 { return uint32(i + 1) })) })
		}
	})
}
