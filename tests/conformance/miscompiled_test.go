package conformance

import (
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// miscompiled holds forms that NVIDIA's compilers get wrong unless the writers step in.
// Each body gives r for n from 0 to 3, which it reads from a buffer so that nothing folds.
// The values are worked out from the GLSL specification.
var miscompiled = []struct {
	name, globals, body string
	want                [4]int32
}{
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
}

func TestFormsThatDriversMiscompile(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, c := range miscompiled {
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
	})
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
