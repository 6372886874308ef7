package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// tame returns random bytes that make moderate floats of every width, wherever those lie.
func tame(n int, seed uint64) []byte {
	r := rand.New(rand.NewPCG(seed, 1))
	return sequence(n, func(i int) byte { return byte(choice(i%2 == 0, r.IntN(256), 0x3f+r.IntN(2)+0x80*r.IntN(2))) })
}

// agreesWithCPU runs n invocations, with random bytes in the blocks In and Out, and compares all of Out.
func agreesWithCPU(t *testing.T, dev *compute.Device, n int, source string) {
	t.Helper()
	run := func(dev *compute.Device) []byte {
		out := upload(t, dev, tame(8192, 2))
		check(t, compile(t, dev, typesHeader+source).Run(n, compute.Args{"In": upload(t, dev, tame(8192, 1)), "Out": out}))
		return must(out.Download(t.Context()))
	}
	same(t, run(dev), run(backends.Shared(t, "cpu")))
}

// eachLowering runs a subtest with the types that each device has, and with none of them.
func eachLowering(t *testing.T, test func(t *testing.T, dev *compute.Device)) {
	t.Helper()
	t.Run("own", func(t *testing.T) { backends.EachLowered(t, "", test) })
	t.Run("none", func(t *testing.T) { backends.EachLowered(t, allTypes, test) })
}

func TestEmulatedTypesInEveryLayout(t *testing.T) {
	const shader = `
		layout(local_size_x = 4) in;
		struct Quant { float16_t scale; uint8_t codes[3]; };
		struct Item {
			int8_t a; u8vec3 b; i16vec3 c; float f; f16mat3x2 m; Quant q[2]; bool flag; int64_t l; u64vec3 v; dmat2 d; f16vec4 h; uint16_t last;
		};
		layout(%[1]s) %[2]s In { uint8_t head; layout(row_major) Item from[8]; };
		layout(%[1]s) buffer Out { int16_t first; layout(row_major) f16mat2x3 turned[4]; Item to[]; };
		void main() {
			uint i = gl_GlobalInvocationID.x, j = (i + head) %% 3u;
			if (i == 0u) first = int16_t(to.length());
			to[i] = from[7u - i];
			to[i + 4u].b[j] += from[i].b.zyx[j];
			to[i + 4u].c.zx = from[i].c.xy;
			to[i + 4u].m[j] = from[i].m[2u - j].yx;
			to[i + 4u].q[i & 1u].codes[i]++;
			to[i + 4u].q[1] = from[j].q[i];
			to[i + 4u].v[i] = from[i].v[j] << from[j].a;
			to[i + 4u].d[i & 1u][j] = from[i].d[j][i & 1u];
			to[i + 4u].h.wy = from[i].h.xz;
			to[i + 4u].flag = from[i].q == from[j].q;
			to[i + 1000u].last = from[i + 8u].last;
			turned[i][i & 1u] = transpose(from[i].m)[1];
		}`
	eachLowering(t, func(t *testing.T, dev *compute.Device) {
		for _, block := range [][2]any{{"std140", "uniform"}, {"std430", "buffer"}, {"scalar", "buffer"}} {
			t.Run(fmt.Sprint(block), func(t *testing.T) { agreesWithCPU(t, dev, 4, fmt.Sprintf(shader, block[:]...)) })
		}
	})
}

var emulatedForms = map[string]string{
	"vectors and matrices": `
		buffer In { dvec4 d[8]; i64vec3 l[8]; f16vec4 h[8]; i8vec4 b[8]; };
		struct Result { dvec2 d; i64vec3 l; f16mat2 h; i16vec4 s; bvec4 less; };
		buffer Out { Result r[]; };
		const int64_t table[3] = int64_t[](-5l, 1l << 40, 77l);
		const i8vec2 pair = i8vec2(-3, 100);
		u16vec2 counter = u16vec2(65535, 2);
		void twice(inout i64vec3 v, out float16_t h) { v *= 2l; h = float16_t(v.x & 255l); }
		void main() {
			uint i = gl_GlobalInvocationID.x;
			i64vec3 v = i % 2u == 0u ? l[i].zxy : i64vec3(table[i], l[i].xy);
			f16mat2 m = f16mat2(h[i]) * f16mat2(f16mat3(2.0hf));
			twice(v, m[i & 1u].y);
			v[i % 3u]--;
			for (uint8_t n = uint8_t(254); n != uint8_t(2); n++) counter += u16vec2(n);
			r[i].d = mix(d[i].xy, -d[i].wz, lessThan(h[i].xy, h[i].zw)) + dvec2(b[i].xy * pair);
			r[i].l = max(v, -7l) ^ i64vec3(pack64(u16vec4(counter, unpack16(pack32(u8vec4(b[i]))))));
			r[i].h = m;
			r[i].s = i16vec4(b[i] >> b[i].x) + float16BitsToInt16(h[i]) + i16vec4(unpack16(doubleBitsToInt64(d[i].x)));
			r[i].less = bvec4(lessThan(l[i], l[i + 1u]), l[i] != v);
		}`,
	"shared memory": `
		buffer In { uint8_t bytes[4096]; };
		buffer Out { uint sums[]; };
		shared int8_t few[8];
		shared struct { float16_t h; u8vec2 b; int64_t l; } mixed[4];
		void main() {
			uint i = gl_LocalInvocationIndex;
			few[i] = int8_t(bytes[i]);
			mixed[i].b[i & 1u] = bytes[i + 9u];
			mixed[i].l = int64_t(few[i]);
			barrier();
			sums[i] = uint(few[3u - i] + few[7]) + mixed[3u - i].b.x + uint(mixed[i ^ 1u].l >> 33) + uint(mixed[i].h);
		}`,
	"shared memory that only fits in bytes": `
		buffer In { uint8_t bytes[4096]; };
		buffer Out { uint sums[]; };
		shared uint8_t many[16000];
		void main() {
			uint i = gl_LocalInvocationIndex;
			for (uint n = i; n < 400u; n += 4u) many[15999u - n] = bytes[n];
			barrier();
			sums[i] = 0u;
			for (uint n = 15500u; n < 16010u; n++) sums[i] = sums[i] * 3u + many[n + i];
		}`,
	"large arrays": `
		struct Big { uint16_t n; int8_t values[131]; };
		buffer In { Big from[4]; };
		buffer Out { Big to[]; };
		int last(Big b) { return b.values[130]; }
		void main() {
			uint i = gl_GlobalInvocationID.x;
			to[i] = from[i];
			to[i].n = uint16_t(last(from[3u - i]));
		}`,
	"results that wrap round before they are used": `
		buffer In { uint8_t b[8]; int8_t c[8]; uint16_t w[8]; int16_t s[8]; };
		buffer Out { uint r[][12]; };
		void main() {
			uint i = gl_GlobalInvocationID.x;
			uint8_t x = (b[i] | uint8_t(128)) + (b[i + 4u] | uint8_t(192));
			int8_t y = (c[i] | int8_t(64)) * int8_t(5);
			uint16_t z = ~w[i] * uint16_t(999);
			int16_t v = (s[i] | int16_t(0x4000)) * int16_t(7);
			r[i] = uint[](uint(x < uint8_t(255)), uint(y > int8_t(0)), uint(z >= uint16_t(40000)), uint(v < int16_t(0)), uint(min(x, b[i])), uint(max(y, c[i])),
				uint(float(x)), uint(abs(v)), uint(z == uint16_t(uint(z))), uint(-x), uint(clamp(v, int16_t(-9), int16_t(9))), uint(bool(x << 7 << 1)));
		}`,
	"atomics beside small types": `
		buffer In { int n[4]; };
		buffer Out { uint8_t tag[4]; int least, sum; uint most; int64_t wide[4]; };
		void main() {
			uint i = gl_GlobalInvocationID.x;
			tag[i] = uint8_t(i);
			atomicMin(least, n[i]);
			atomicAdd(sum, n[i]);
			atomicMax(most, uint(n[i]));
			wide[i] += n[i];
		}`,
	"doubles in uniforms and shared memory": `
		layout(std140) uniform In { double one; dvec3 three; dmat2x3 m; double list[4]; };
		buffer Out { dvec4 v[4]; dmat3x2 turned; };
		shared dvec3 near[4];
		void main() {
			uint i = gl_GlobalInvocationID.x;
			near[i] = three * list[i];
			barrier();
			v[i] = dvec4(-near[3u - i], one);
			if (i == 0u) turned = -transpose(m) * 2.0;
		}`,
	"doubles in a packed uniform block": `
		layout(std430) uniform In { float f[3]; double list[4]; };
		buffer Out { double d[4]; };
		void main() { d[gl_GlobalInvocationID.x] = list[3u - gl_GlobalInvocationID.x] * f[2]; }`,
	"plain 64-bit scalars": `
		buffer In { int n; double d[]; };
		buffer Out { int count; int64_t l[]; };
		void main() {
			uint i = gl_GlobalInvocationID.x;
			l[i] -= int64_t(d[i] * 1024.0) + d.length();
			atomicMin(count, n);
		}`,
}

func TestEmulatedForms(t *testing.T) {
	eachLowering(t, func(t *testing.T, dev *compute.Device) {
		for name, source := range emulatedForms {
			t.Run(name, func(t *testing.T) { agreesWithCPU(t, dev, 4, "layout(local_size_x = 4) in;\n"+source) })
		}
	})
}

// Subgroups differ in size, so each invocation checks its results against plain loops over its own.
func TestEmulatedTypesInSubgroups(t *testing.T) {
	eachEmulating(t, func(t *testing.T, dev *compute.Device) {
		if !dev.Info().Features.Has(compute.FeatureSubgroups) {
			return
		}
		k := compile(t, dev, typesHeader+`
			layout(local_size_x = 32) in;
			buffer Out { uint wrong[]; };
			int64_t wide(uint lane) { return int64_t(lane + 1u) * -0x1fffffff1l; }
			void main() {
				uint lane = gl_SubgroupInvocationID, lanes = subgroupAdd(1u);
				int64_t all = 0l, before = 0l;
				int8_t small = int8_t(0), least = int8_t(127);
				for (uint n = 0u; n < lanes; n++) {
					all += wide(n);
					small += int8_t(wide(n)) * int8_t(9);
					if (n < lane) { before += wide(n); least = min(least, int8_t(wide(n))); }
				}
				wrong[gl_GlobalInvocationID.x] = uint(subgroupAdd(wide(lane)) != all) | uint(subgroupExclusiveAdd(wide(lane)) != before) << 1
					| uint(subgroupAdd(int8_t(wide(lane)) * int8_t(9)) != small) << 2 | uint(subgroupExclusiveMin(int8_t(wide(lane))) != least) << 3
					| uint(subgroupShuffleXor(i64vec2(wide(lane), 3), 1u) != i64vec2(wide(lane ^ 1u), 3)) << 4
					| uint(subgroupMax(float16_t(lane)) != float16_t(lanes - 1u)) << 5 | uint(subgroupInclusiveMax(double(lane)) != double(lane)) << 6
					| uint(!subgroupAllEqual(lane == 0u ? 0.0lf : -0.0lf)) << 7 | uint(subgroupAllEqual(wide(lane))) << 8;
			}`)
		wrong := upload(t, dev, counting(32))
		check(t, k.Run(32, compute.Args{"wrong": wrong}))
		holds(t, wrong, make([]uint32, 32))
	})
}

// Neighbours in a word belong to invocations of different groups, and some are written by several.
func TestStoresToPartsOfWords(t *testing.T) {
	const n = 1 << 16
	eachEmulating(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, typesHeader+`
			layout(local_size_x = 64) in;
			buffer Bytes { uint8_t bytes[]; };
			buffer Halves { float16_t halves[]; };
			void main() {
				uint i = gl_GlobalInvocationID.x, at = i % 16384u * 4u + i / 16384u;
				if (at % 7u != 0u) bytes[at] += uint8_t(at >> 2);
				halves[at] = float16_t(at % 2048u);
			}`)
		bytes, halves := upload(t, dev, slices.Repeat([]uint8{0xa5}, n)), upload(t, dev, slices.Repeat([]compute.Half{0xffff}, n))
		check(t, k.Run(n, compute.Args{"bytes": bytes, "halves": halves}))
		holds(t, bytes, sequence(n, func(i int) uint8 { return 0xa5 + uint8(choice(i%7 != 0, i>>2, 0)) }))
		holds(t, halves, sequence(n, func(i int) compute.Half { return compute.ToHalf(float32(i % 2048)) }))
	})
}

func TestLengthsThatEndWithinAWord(t *testing.T) {
	eachEmulating(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, typesHeader+`
			layout(local_size_x = 8) in;
			buffer Bytes { uint8_t bytes[]; };
			readonly buffer Halves { float16_t halves[]; };
			buffer Seen { int seen[]; };
			void main() {
				uint i = gl_GlobalInvocationID.x;
				seen[i] = 1000 * bytes.length() + 100 * halves.length() + 10 * int(bytes[i]) + int(halves[i]);
				bytes[i] = uint8_t(9);
			}`)
		for n := range 8 {
			bytes, halves, seen := upload(t, dev, slices.Repeat([]uint8{1}, 8)), upload(t, dev, slices.Repeat([]compute.Half{0x4000}, 8)), zeros[int32](t, dev, 8)
			check(t, k.Run(8, compute.Args{"bytes": must(bytes.View(0, n)), "halves": must(halves.View(0, n)), "seen": seen}))
			holds(t, seen, sequence(8, func(i int) int32 { return int32(1100*n + choice(i < n, 12, 0)) }))
			holds(t, bytes, sequence(8, func(i int) uint8 { return choice[uint8](i < n, 9, 1) }))
		}
	})
}

func TestHalfInUniformsAndStructs(t *testing.T) {
	type item struct {
		Weight compute.Half
		Tags   [2]int8
	}
	eachEmulating(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, typesHeader+`
			layout(local_size_x = 2) in;
			struct Item { float16_t weight; i8vec2 tags; };
			buffer Items { Item items[]; };
			layout(push_constant) uniform Push { int8_t step; float16_t scale; int64_t big; };
			uniform f16vec2 bias;
			uniform float wide;
			void main() {
				uint i = gl_GlobalInvocationID.x;
				items[i] = Item(items[i].weight * scale + bias[i] + float16_t(wide), items[i].tags + step + int8_t(big >> 40));
			}`)
		h := compute.ToHalf
		items := upload(t, dev, []item{{h(1.5), [2]int8{1, 127}}, {h(-4), [2]int8{0, 5}}})
		args := compute.Args{"items": items, "step": -1, "scale": h(0.5), "big": int64(3) << 40, "bias": []any{h(2), 0.25}, "wide": h(8)}
		check(t, k.Run(2, args))
		holds(t, items, []item{{h(10.75), [2]int8{3, -127}}, {h(6.25), [2]int8{2, 7}}})
		floats := compile(t, dev, "buffer B { float x[]; }; void main() { x[0] = 1.0; }")
		refused(t, floats.Run(1, compute.Args{"x": zeros[compute.Half](t, dev, 4)}), compute.ErrBind, "compute.Half")
	})
}

func TestWhatEmulationCostsOrCannotDo(t *testing.T) {
	backends.EachLowered(t, allTypes, func(t *testing.T, dev *compute.Device) {
		const block = typesHeader + "buffer B { double d; int64_t l; f16vec2 h; u8vec4 b; float f; };\nvoid main() {\n"
		for body, want := range map[string]string{
			"d *= d;": "no double", "l /= l + 1;": "no int64", "h += h;": "no float16", "b.y = b.x;": "two atomic operations", "f = h.x + float(l + 1); b = b.wzyx;": "",
		} {
			list := compile(t, dev, block+body+"}").Warnings()
			if text := fmt.Sprint(list); len(list) != min(len(want), 1) || want != "" && (!strings.Contains(text, want) || !strings.Contains(text, ":7:")) {
				t.Errorf("%s has the warnings %s, want one with %q", body, text, want)
			}
		}
		refused(t, errOf(dev.Compile(t.Context(), block+"atomicAdd(l, 1l); }")), compute.ErrCompile, ":7:", "int64 atomics")
		refused(t, errOf(dev.Compile(t.Context(), block+"atomicAdd(d, 1.0lf); }")), compute.ErrCompile, ":7:", "this device has no")
	})
}

// OpenGL refuses float atomics without a driver's extension.
func TestFloatAtomicsBesideEmulatedTypes(t *testing.T) {
	eachEmulating(t, func(t *testing.T, dev *compute.Device) {
		if dev.Info().Backend == "gl" {
			return
		}
		k := compile(t, dev, typesHeader+`
			layout(local_size_x = 16) in;
			buffer B { float16_t h[4]; float f; };
			shared float16_t total;
			void main() {
				uint i = gl_LocalInvocationIndex;
				atomicAdd(h[i & 1u], float16_t(i));
				atomicMax(h[3], float16_t(i));
				atomicAdd(f, 0.5);
				atomicAdd(total, 2.0hf);
				barrier();
				if (i == 0u) h[2] = total;
			}`)
		type block struct {
			H [4]compute.Half
			F float32
		}
		b, h := zeros[block](t, dev, 1), compute.ToHalf
		check(t, k.Run(16, compute.Args{"B": b}))
		holds(t, b, []block{{[4]compute.Half{h(56), h(64), h(32), h(15)}, 8}})
	})
}
