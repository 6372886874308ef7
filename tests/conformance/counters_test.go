package conformance

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// rounds counts those of a loop in Go.
func rounds[T any](first T, goesOn func(T) bool, step func(T) T) (n uint32) {
	for k := first; goesOn(k); k = step(k) {
		n++
	}
	return n
}

// Drivers would count these by a division. z is a zero that they cannot know.
func TestCountersThatRoundOrWrap(t *testing.T) {
	half := func(x float32) float32 { return compute.ToHalf(x).Float32() }
	const ten = " if (n > 9u + z) break; else"
	loops := []struct {
		head string // n++ follows it
		want uint32
	}{
		{"for (precise double k = 0.0lf; k < 1.0lf; k += 0.1lf)", rounds(0, func(k float64) bool { return k < 1 }, func(k float64) float64 { return k + 0.1 })},
		{"for (precise float k = 0.0; k <= 1.0; k += 0.1)", rounds(0, func(k float32) bool { return k <= 1 }, func(k float32) float32 { return k + 0.1 })},
		{"for (float k = 3.0; k > 0.0; k -= 0.3)", rounds(3, func(k float32) bool { return k > 0 }, func(k float32) float32 { return k - 0.3 })},
		{"for (precise float16_t k = 0.0hf; k < 2.0hf; k += 0.1hf)", rounds(0, func(k float32) bool { return k < 2 }, func(k float32) float32 { return half(k + half(0.1)) })},
		{"for (uint8_t k = uint8_t(250); k > uint8_t(4); k++)", 6},
		{"for (uint16_t k = 65530us; 4us < k; k += 2us)", 3},
		{"for (uint k = 0xfffffffau; k > 4u; k += 2u)", 3},
		{"for (uint k = 0xfffffffau; k > 4u; k = 2u + k)", 3},
		{"for (uint64_t k = ~5ul; k > 4ul; k += 2ul)", 3},
		{"for (uint k = 5u; k < 0xfffffffau; k -= 2u)", 3},
		{"for (uint k = 5u; k < 0xfffffffau; k += 0xfffffffeu)", 3},
		{"for (int k = 0x7ffffffa; k >= -0x7ffffffa; k += 2)", 3},
		{"for (uint k = 0u; (k += 0x20000000u) != 0u;)", 7},
		{"for (uint k = 0xfffffffau; !(k <= 4u); k += 2u)", 3},
		{"for (uvec2 k = uvec2(0xfffffffau); greaterThan(k, uvec2(4u)).x; k += 2u)", 3},
		{"for (double k = 0.0lf; below(k, 1.0lf); k += 0.1lf)", 11},
		{"for (dvec2 k = dvec2(0); lessThan(k, dvec2(1)).x; k += 0.1lf)", 11},
		{"uint8_t b = uint8_t(0); do n++; while (++b != uint8_t(0));", 256 + 1},
		{"uint t = 5u; do { n++; t += 0x10000000u; } while (t != 5u);", 16 + 1},
		{"uint w = 0xf0000000u; do { n++; w += 0x10000000u; } while (w < 0xf0000000u);", 16 + 1},
		{"for (uint k = 0xfffffffau; ; k += 2u) if (k <= 4u) break; else", 3},
		{"for (float k = 3.0 + float(z); k > 0.0; k -= 0.3)", rounds(3, func(k float32) bool { return k > 0 }, func(k float32) float32 { return k - 0.3 })},
		{"for (uint k = 9u; k < 10u; k--)", 10},
		{"for (uint k = 9u; k < 10u && n < 50u + z; k = k - 1u)", 10},
		{"for (uint k = 999u; k < 1000u; k -= 7u)", 999/7 + 1},
		{"int s = -3; for (uint k = 9u; k < 10u; k += uint(s))", 4},
		{"for (uint k = 9u; k < 10u; k--) for (uint j = k; j < 10u; j--)", 55},
		{"for (uint k = 0xfffffffau; k > 4u; k++)", 6},
		{"for (uint k = 0u; k < 0xf0000000u; k += 0x70000000u)", rounds(0, func(k uint32) bool { return k < 0xf0000000 }, func(k uint32) uint32 { return k + 0x70000000 })},
		{"for (uint k = z; k < 0xf0000000u; k += 0x70000000u)", rounds(0, func(k uint32) bool { return k < 0xf0000000 }, func(k uint32) uint32 { return k + 0x70000000 })},
		{"for (uint k = 7u + z; k > 2u; k = k - 4u)" + ten, 10},
		{"for (uint k = 7u; k > 2u; k -= 2u, k -= 2u)" + ten, 10},
		{"for (int k = -0x70000000; k < 0x70000000; k += 0x10000000)", 14},
		{"for (uint k = 0u; k < 0xffffffffu; k++)" + ten, 10},
		{"for (int k = 0; k <= 0x7fffffff; k++)" + ten, 10},
		{"for (uint k = 7u; k > 2u; k -= 4u)" + ten, 10},
		{"for (uint k = 5u; k >= 0u; k--)" + ten, 10},
		{"for (uint k = 5u; k > 0u; k -= 2u)" + ten, 10},
		{"for (uint64_t k = 7ul; k > 2ul; k -= 4ul)" + ten, 10},
		{"for (uint k = 7u; k > 2u; k += -4)" + ten, 10},
		{"for (uint k = 5u; k > 4u; k++)" + ten, 10},
		{"for (uint k = 7u; ; k -= 4u) if (k <= 2u) break; else" + ten, 10},
		{"uint k = 7u; while (k > 2u && n < 9u + z) { n++; k -= 4u; }", 10},
		{"uint k = 7u; while (k > 2u) { if (n > 8u + z) break; n++; k -= 4u; }", 10},
		{"int s = -1; for (uint k = 0u; k < uint(s); k++)" + ten, 10},
		{"uint s = 0u; for (uint k = 0u; k < s - 1u; k++)" + ten, 10},
		{"uint s = 1u; for (uint k = 0u; k <= s << 31; k++)" + ten, 10},
		{"for (uint k = 0u; k < 4u; k++) for (uint j = 0u; j <= k - 1u; j++) if (j > 5u + z) break; else", 6 + 1 + 2 + 3},
	}
	var body strings.Builder
	for i, loop := range loops {
		fmt.Fprintf(&body, "n = 0u; { %s n++; } counts[%d] = n;\n", loop.head, i)
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		counts := zeros[uint32](t, dev, len(loops))
		check(t, compile(t, dev, typesHeader+"buffer B { uint counts[]; }; uniform uint z; bool below(double a, double b) { return a < b; } void main() { uint n;\n"+body.String()+"}").Run(1, compute.Args{"counts": counts, "z": 0}))
		for i, got := range must(counts.Download(t.Context())) {
			if got != loops[i].want {
				t.Errorf("%s n++; gives %d, want %d", loops[i].head, got, loops[i].want)
			}
		}
	})
}

// A driver may take a conversion and its reverse for none.
func TestAConversionRoundsThoughItIsUndone(t *testing.T) {
	const source = typesHeader + `buffer Floats { float f[]; }; buffer Doubles { double d[]; }; buffer Ints { int i[]; }; buffer Longs { int64_t l[]; };
		void main() {
			f[0] = float(float16_t(f[0]));
			precise float large = float(float16_t(f[1]));
			f[1] = large;
			vec2 pair = vec2(f16vec2(vec2(f[2], f[3]))) * 2.0;
			f[2] = pair.x; f[3] = pair.y;
			f[4] = float(int(f[4]));
			precise float quotient = 1.0 / float(int(f[5])), twice = float(double(l[4]));
			f[5] = quotient; f[6] = twice; f[7] = float(uint(i[4]));
			i[5] = floatBitsToInt(float(int(intBitsToFloat(i[5]))));
			l[4] = int64_t(float(int(l[5]))); l[5] = int64_t(uint64_t(float(uint(i[4] | 0xff))));
			d[0] = double(float(d[0])); d[1] = double(float16_t(d[1])); d[2] = double(int64_t(d[2]));
			i[0] = int(float(i[0])); i[1] = int(float16_t(i[1])); i[2] = int(uint(float(uint(i[2])))); i[3] = int(int16_t(float16_t(int16_t(i[3]))));
			l[0] = int64_t(float(l[0])); l[1] = int64_t(double(l[1])); l[2] = int64_t(uint64_t(float(uint64_t(l[2])))); l[3] = int64_t(uint64_t(double(uint64_t(l[3]))));
		}`
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		f, d := upload(t, dev, []float32{2049, 100000, 2049, -2051, 2.5, -0.5, 0, 0}), upload(t, dev, []float64{1<<24 + 1, 2049, -2.5})
		i, l := upload(t, dev, []int32{1<<24 + 1, 2049, 1<<24 + 1, 2049, -0x81, int32(math.Float32bits(0.5)) + math.MinInt32}),
			upload(t, dev, []int64{1<<40 + 1, 1<<60 + 1, 1<<40 + 1, 1<<60 + 1, 1<<60 + 1<<36 + 1, 1<<24 + 1})
		check(t, compile(t, dev, source).Run(1, compute.Args{"f": f, "d": d, "i": i, "l": l}))
		holds(t, f, []float32{2048, float32(math.Inf(1)), 4096, -4104, 2, float32(math.Inf(1)), 1 << 60, 1<<32 - 256})
		holds(t, d, []float64{1 << 24, 2048, -2})
		holds(t, i, []int32{1 << 24, 2048, 1 << 24, 2048, -0x81, 0})
		holds(t, l, []int64{1 << 40, 1 << 60, 1 << 40, 1 << 60, 1 << 24, 1 << 32})
	})
}

func TestAnIndexOrASwitchHasAll64Bits(t *testing.T) {
	const source = typesHeader + `buffer Keys { int64_t keys[]; }; buffer Results { uvec4 results[]; }; buffer Marks { uint marks[]; };
		void main() {
			int64_t k = keys[gl_GlobalInvocationID.x];
			uint own[3] = uint[](5u, 6u, 7u), first = 0u, second = 0u;
			switch (k) { case -1l: first = 1u; break; case 2: first = 2u; break; default: first = 3u; }
			switch (uint64_t(k)) { case 0ul: second = 1u; break; case 2u: second = 2u; break; default: second = 3u; }
			results[gl_GlobalInvocationID.x] = uvec4(first, second, own[k], own[uint64_t(k)]);
			atomicAdd(marks[k], 1u);
		}`
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		keys := []int64{0, 2, -1, 1 << 32, 1<<32 + 2, -1<<32 + 2, 1<<32 - 1, math.MinInt64}
		results, marks := zeros[[4]uint32](t, dev, len(keys)), zeros[uint32](t, dev, 3)
		check(t, compile(t, dev, source).Run(len(keys), compute.Args{"keys": upload(t, dev, keys), "results": results, "marks": marks}))
		holds(t, results, [][4]uint32{{3, 1, 5, 5}, {2, 2, 7, 7}, {1, 3}, {3, 3}, {3, 3}, {3, 3}, {3, 3}, {3, 3}})
		holds(t, marks, []uint32{1, 0, 1})
	})
}
