package conformance

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// wild are indices that are out of range for four items, also after a multiplication has wrapped round.
var wild = []uint32{4, 5, 64, 1000, 1 << 26, 1 << 28, 1<<28 + 1, 1 << 29, 1 << 30, 1<<30 + 1, 1 << 31, 1<<31 + 2, 1<<32 - 1, 1<<32 - 4}

// Each place has four items, which PLACE(i) picks. They are set to 1, 2, 3 and 4. Then
// stray stores must change none of them, and stray loads must give zero.
func TestIndexOutOfRangeLoadsZeroAndStoresNothing(t *testing.T) {
	places := map[string]struct {
		globals, locals, place string
		atomic                 bool
	}{
		"buffer":           {"buffer Data { uint a[]; };", "", "a[i]", false},
		"atomic buffer":    {"buffer Data { uint a[]; };", "", "a[i]", true},
		"coherent buffer":  {"coherent buffer Data { uint a[]; };", "", "a[i]", false},
		"after a header":   {"buffer Data { uint head[4]; uint a[]; };", "", "a[i]", false},
		"before a member":  {"buffer Data { uint a[4]; uint after[4]; };", "", "a[i]", true},
		"vectors":          {"buffer Data { uvec4 a[]; };", "", "a[i].y", false},
		"structs":          {"struct S { uint x, y, z; }; buffer Data { S a[]; };", "", "a[i].z", false},
		"scalar layout":    {"layout(scalar) buffer Data { uvec3 a[]; };", "", "a[i].z", false},
		"inner array":      {"buffer Data { uint a[][4]; };", "", "a[1][i]", false},
		"buffer component": {"buffer Data { uvec4 a[]; };", "", "a[1][i]", false},
		"shared":           {"shared uint before[4], a[4], after[4];", "", "a[i]", true},
		"shared rows":      {"shared uint a[3][4];", "", "a[1][i]", true},
		"global":           {"uint a[4];", "", "a[i]", false},
		"local":            {"", "uint a[4];", "a[i]", false},
		"local struct":     {"struct S { uint a[4]; uint b; };", "S two[2];", "two[0].a[i]", false},
		"component":        {"", "uvec4 a;", "a[i]", false},
		"swizzle":          {"", "uvec4 a;", "a.wzyx[i]", false},
		"component in row": {"", "uvec2 a[4];", "a[i].y", false},
	}
	sizes := map[string]int{"after a header": 8, "before a member": 8, "vectors": 16, "structs": 12, "scalar layout": 12, "inner array": 16, "buffer component": 16}
	each(t, func(t *testing.T, dev *compute.Device) {
		for name, p := range places {
			t.Run(name, func(t *testing.T) {
				atomics := ""
				if p.atomic {
					atomics = "seen |= atomicAdd(PLACE(u), 9u) | atomicCompSwap(PLACE(s), 0u, 9u); atomicMax(PLACE(s), 9u);"
				}
				k := compile(t, dev, "#define PLACE(i) "+p.place+"\n"+p.globals+`
					readonly buffer Indices { uint indices[]; };
					buffer Out { uint result[7]; };
					void set(out uint x) { x = 9u; }
					void main() {
						`+p.locals+`
						for (int k = 0; k < 4; k++) PLACE(k) = uint(k + 1);
						uint seen = 0u, given = 0u, calls = 0u;
						for (int k = 0; k < indices.length(); k++) {
							uint u = indices[k]; int s = int(u);
							PLACE(u) = 9u; PLACE(s) += 9u; PLACE(u)++; set(PLACE(s)); PLACE(indices[k]) = ++calls;
							given += PLACE(u) = 2u;
							`+atomics+`
							seen |= PLACE(u) | PLACE(s);
							for (uint n = 0u; n < PLACE(u + n); n++) seen++;
						}
						for (int k = 0; k < 4; k++) result[k] = PLACE(k);
						result[4] = seen; result[5] = given; result[6] = calls;
					}`)
				result := zeros[uint32](t, dev, 7)
				args := compute.Args{"indices": upload(t, dev, wild), "Out": result}
				if strings.Contains(p.globals, "Data") { // a view, so that there is memory after it
					n := max(sizes[name], 4)
					whole := upload(t, dev, slices.Repeat([]byte{7}, 4096))
					args["Data"] = must(whole.View(0, 4*n))
					defer func() { holds(t, must(whole.View(4*n, 4096)), slices.Repeat([]byte{7}, 4096-4*n)) }()
				}
				check(t, k.Run(1, args))
				holds(t, result, []uint32{1, 2, 3, 4, 0, 2 * uint32(len(wild)), uint32(len(wild))})
			})
		}
	})
}

func TestWholeValuesAtAnIndexOutOfRangeAreZero(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `
			struct S { uint x; vec2 v; };
			readonly buffer Indices { uint indices[]; };
			buffer Out { uint wrong[]; };
			readonly buffer Items { S items[]; };
			buffer Blocks { uint x; } blocks[2];
			layout(std140) uniform Rows { uvec4 rows[2]; };
			layout(binding = 0) uniform atomic_uint counters[2];
			layout(r32ui) uniform uimage2D image;
			uniform usampler2D sampled;
			layout(constant_id = 0) const int FAR = 9;
			const uint table[3] = uint[](1u, 2u, 3u);
			void main() {
				uint i = indices[gl_GlobalInvocationID.x];
				S own[2] = S[](S(1u, vec2(1)), S(2u, vec2(2)));
				uint one[1] = uint[](5u), grid[2][2] = {{1u, 2u}, {3u, 4u}};
				mat2 m = mat2(1, 2, 3, 4);
				m[i] = vec2(9); one[i] = 9u; own[FAR].x = 9u; own[i] = S(9u, vec2(9)); blocks[i].x = atomicCounterIncrement(counters[i]) + 9u;
				imageStore(image, ivec2(i, 0), uvec4(9));
				bool right[] = {
					own[i] == S(0u, vec2(0)), items[i] == S(0u, vec2(0)), m[i] == vec2(0), (m * 2.0)[0][i] == 0.0, grid[i] == uint[](0u, 0u),
					table[i] == 0u, table[FAR] == 0u, rows[i] == uvec4(0), blocks[i].x == 0u, atomicCounter(counters[i]) == 0u, own[FAR].x == 0u,
					m == mat2(1, 2, 3, 4), one[0] == 5u, one[i] == 0u, own[1].x == 2u, blocks[1].x == 0x07070707u,
					imageLoad(image, ivec2(0, i)).x == 0u, imageAtomicAdd(image, ivec2(i), 1u) == 0u, imageLoad(image, ivec2(1, 0)).x == 7u,
					texelFetch(sampled, ivec2(i, 1), 0).x == 0u, texelFetch(sampled, ivec2(0), int(i)).x == 0u
				};
				for (int k = 0; k < right.length(); k++) wrong[gl_GlobalInvocationID.x] |= uint(!right[k]) << k;
			}`)
		sevens := func(n int) *compute.Buffer[byte] { return upload(t, dev, slices.Repeat([]byte{7}, n)) }
		image := func() *compute.Image {
			im := newImage(t, dev, compute.ImageSpec{Format: compute.R32UI, Width: 2, Height: 2})
			check(t, compute.WriteTexels(im, []uint32{7, 7, 7, 7}))
			return im
		}
		wrong, counters := zeros[uint32](t, dev, len(wild)), upload(t, dev, []uint32{3, 3})
		check(t, k.Run(len(wild), compute.Args{
			"indices": upload(t, dev, wild), "wrong": wrong, "Items": sevens(64), "blocks[0]": sevens(4), "blocks[1]": sevens(4),
			"Rows": sevens(32), "counters": counters, "image": image(), "sampled": image(),
		}))
		holds(t, wrong, make([]uint32, len(wild)))
		holds(t, counters, []uint32{3, 3})
	})
}

// An array ends with its last whole element, and may have none.
func TestArraysEndWhereTheirLengthSays(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `buffer Data { uvec2 a[]; }; buffer Out { uint seen[4]; };
			void main() { for (int i = 0; i < 3; i++) { a[i].x += 10u; seen[i] = a[i].x + a[i].y; } seen[3] = a[0].x; }`)
		for words, want := range map[int][]uint32{0: {0, 0, 0, 0}, 1: {0, 0, 0, 0}, 2: {13, 0, 0, 11}, 3: {13, 0, 0, 11}, 4: {13, 17, 0, 11}} {
			whole, seen := upload(t, dev, []uint32{1, 2, 3, 4, 5, 6}), zeros[uint32](t, dev, 4)
			check(t, k.Run(1, compute.Args{"Data": must(compute.Reinterpret[byte](must(whole.View(0, words)))), "Out": seen}))
			holds(t, seen, want)
			after := []uint32{1, 2, 3, 4, 5, 6}
			for i := 0; i+1 < words; i += 2 {
				after[i] += 10
			}
			holds(t, whole, after)
		}
	})
}

// Every invocation leaves rubbish behind, which a later one would find.
func TestUnwrittenMemoryIsZero(t *testing.T) {
	for name, c := range map[string]struct{ globals, body string }{
		"shared":        {"shared uint a[300];", "seen = a[(l * 7u + n) % 300u]; barrier(); for (uint i = l; i < 300u; i += 16u) a[i] = 9u;"},
		"shared struct": {"struct S { uvec2 v; uint a[3][7]; }; shared S s;", "seen = s.a[l % 3u][l % 7u] + s.v.y; barrier(); s.a[l % 3u][l % 7u] = 9u; if (l == 0u) s.v.y = 9u;"},
		"partly":        {"shared uint a[16];", "if (gl_WorkGroupID.x % 2u == n) a[l] = 9u; barrier(); seen = gl_WorkGroupID.x % 2u == n ? 0u : a[15u - l];"},
		"local":         {"", "uint a[40]; seen = a[l + n]; for (uint i = n; i < 40u; i++) a[i] = 9u; seen += a[n] - 9u;"},
		"large local":   {"", "uint a[700]; seen = a[l * 40u + n]; for (uint i = n; i < 700u; i++) a[i] = 9u; seen += a[n] - 9u;"},
		"in a loop":     {"", "for (uint r = 0u; r < 3u + n; r++) { uint a[40], x; seen += a[l] + x; a[l + n] = x = 9u; }"},
		"global":        {"uint a[200], x;", "seen = a[l + n] + x; a[l] = x = 9u; seen += a[l + n] - 9u;"},
		"out":           {"void f(out uint a[200], out uvec2 v) { a[1] = v.x = 0u; }", "uint a[200]; uvec2 v = uvec2(9); a[l + n] = 9u; f(a, v); seen = a[l] + v.y;"},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, dev *compute.Device) {
				k := compile(t, dev, "layout(local_size_x = 16) in; buffer Out { uint result[]; }; uniform uint n;"+c.globals+
					"void main() { uint l = gl_LocalInvocationIndex, seen = 0u;"+c.body+"result[gl_GlobalInvocationID.x] = seen + 1u; }")
				result := zeros[uint32](t, dev, 1<<13)
				for range 2 {
					check(t, k.Run(result.Len(), compute.Args{"result": result, "n": 0}))
				}
				holds(t, result, slices.Repeat([]uint32{1}, result.Len()))
			})
		})
	}
}

func TestInvocationsThatLeaveAttendBarriers(t *testing.T) {
	const size, n = 64, 150
	const reduce = `t[l] = i + 1u; barrier();
		for (uint s = 32u; s > 0u; s >>= 1u) { if (l < s) t[l] += t[l + s]; barrier(); }
		if (l == 0u) sums[gl_WorkGroupID.x] = t[0];`
	want := make([]uint32, 3)
	for i := range n {
		want[i/size] += uint32(i + 1)
	}
	for name, body := range map[string]string{
		"return":     "if (i >= n) return;" + reduce,
		"branch":     "if (i < n) {" + reduce + "}",
		"in a call":  "if (i < n) sum(l, i);",
		"in a loop":  "for (uint r = i; r < n; r += 1000u) {" + reduce + "}",
		"in a while": "while (true) { if (i >= n) break;" + reduce + "i += 1000u; }",
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, dev *compute.Device) {
				k := compile(t, dev, fmt.Sprintf(`layout(local_size_x = %d) in; buffer Out { uint sums[]; }; uniform uint n; shared uint t[%[1]d];
					void sum(uint l, uint i) { %s }
					void main() { uint l = gl_LocalInvocationIndex, i = gl_GlobalInvocationID.x; %s }`, size, reduce, body))
				if w := k.Warnings(); len(w) != 1 || !strings.Contains(w[0].Message, "may not reach this barrier") {
					t.Errorf("the warnings are %v", w)
				}
				sums := zeros[uint32](t, dev, len(want))
				check(t, k.RunGroups(len(want), 1, 1, compute.Args{"sums": sums, "n": n}))
				holds(t, sums, want)
			})
		})
	}
}

func TestNoGuardsIsKeptInASavedKernel(t *testing.T) {
	const source = "buffer Data { uint x[]; }; void main() { uint a[4] = uint[](1u, 2u, 3u, 4u); x[0] = a[x[0]]; }"
	each(t, func(t *testing.T, dev *compute.Device) {
		guarded, bare := compile(t, dev, source), compile(t, dev, source, compute.NoGuards())
		var file bytes.Buffer
		check(t, bare.Save(&file))
		loaded := must(dev.Load(t.Context(), &file))
		defer loaded.Close()
		if loaded.Code() != bare.Code() || strings.Contains(bare.Code(), "< 4u") || !dev.Info().Interprets && !strings.Contains(guarded.Code(), "< 4u") {
			t.Errorf("with guards:\n%s\nwithout:\n%s\nloaded:\n%s", guarded.Code(), bare.Code(), loaded.Code())
		}
		x := upload(t, dev, []uint32{2})
		check(t, loaded.Run(1, compute.Args{"x": x}))
		holds(t, x, []uint32{3})
	})
}
