package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// rowWords is the size of the struct Row: a tag, and an array whose length no round of a copy divides.
const rowWords = 1 + 133

func TestLargeArraysAsValues(t *testing.T) {
	row := func(words []uint32, i int) []uint32 { return words[i*rowWords:][:rowWords] }
	cases := []struct {
		name, body string
		model      func(w []uint32)
	}{
		{"index that the copy changes", "rows[rows[0].tag] = rows[2];", func(w []uint32) { copy(row(w, 0), row(w, 2)) }},
		{"through shared memory", "tile = rows[1].data; tile[132]++; rows[0].data = tile;", func(w []uint32) {
			copy(row(w, 0)[1:], row(w, 1)[1:])
			w[rowWords-1]++
		}},
		{"comparison", `rows[0] = rows[1]; bool same = rows[0] == rows[1]; rows[0].data[132]--;
			rows[2].tag = uint(same) + 2 * uint(rows[0] == rows[1]) + 4 * uint(rows[0].data != rows[1].data);`, func(w []uint32) {
			copy(row(w, 0), row(w, 1))
			w[rowWords-1]--
			w[2*rowWords] = 5
		}},
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				k := compile(t, dev, `struct Row { uint tag; uint data[133]; }; buffer Rows { Row rows[]; }; shared uint tile[133];
					void main() { `+c.body+` }`)
				want := counting(3 * rowWords)
				rows := upload(t, dev, want)
				check(t, k.RunGroups(1, 1, 1, compute.Args{"rows": rows}))
				c.model(want)
				holds(t, rows, want)
			})
		}
	})
}

// Written out, this copy takes a driver minutes to compile.
func TestHugeArrayIsCopiedByLoop(t *testing.T) {
	const n = 70000
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, "buffer A { bool a[70000]; }; buffer B { bool b[70000]; }; void main() { a = b; }")
		if code := k.Code(); dev.Info().Backend != "cpu" && !strings.Contains(code, "i < 70000") {
			t.Fatalf("no loop in\n%s", code)
		}
		want := sequence(n, func(i int) uint32 { return uint32(i % 3 % 2) })
		a := zeros[uint32](t, dev, n)
		check(t, k.Run(1, compute.Args{"a": a, "b": upload(t, dev, want)}))
		holds(t, a, want)
	})
}

// Mesa refuses, crashes on or miscomputes each of these as it is written.
func TestWideOperands(t *testing.T) {
	cases := map[string][]int32{ // for n from 0 to 3
		"r = int(0x500000000ul >> uint64_t(n + 31));":                            {10, 5, 2, 1},
		"r = 3; r <<= int64_t(n);":                                               {3, 6, 12, 24},
		"r = int(clamp(int64_t(n - 2) << 32, -1l, 5l));":                         {-1, -1, 0, 5},
		"r = int(max(min(u64vec2(n, n - 1), 2ul), 1ul).y);":                      {2, 1, 1, 2},
		"dvec2 d = ldexp(dvec2(n, n - 1), ivec2(4, 1)); r = int(d.x + d.y);":     {-2, 16, 34, 52},
		"r = int(expectEXT(int64_t(n) << 32, 0l) >> 31) + int(ldexp(0.0lf, n));": {0, 2, 4, 6},
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for body, want := range cases {
			t.Run(body, func(t *testing.T) {
				k := compile(t, dev, `layout(local_size_x = 4) in; buffer Data { int data[]; };
					void main() { int n = data[gl_LocalInvocationIndex], r; `+body+` data[gl_LocalInvocationIndex] = r; }`)
				data := upload(t, dev, []int32{0, 1, 2, 3})
				check(t, k.Run(4, compute.Args{"data": data}))
				holds(t, data, want)
			})
		}
	})
}

// A compiler may do such a shift as a product of two narrow integers, of which the power of two looks negative.
// Or it may take the conversions of an int and of a uint for the same.
func TestWidenedIntegersKeepTheirSign(t *testing.T) {
	inputs := []int32{-93, 7, -1, 100}
	forms := map[string]func(int32) int64{
		"int64_t(x) << 31":                                    func(x int32) int64 { return int64(x) << 31 },
		"int64_t(x) * 2147483648l":                            func(x int32) int64 { return int64(x) << 31 },
		"int64_t(x + 1) << 30 << 1":                           func(x int32) int64 { return int64(x+1) << 31 },
		"int64_t(uint64_t(x + 2) << 31)":                      func(x int32) int64 { return int64(x+2) << 31 },
		"(i64vec2(1, x + 3) << 31).y":                         func(x int32) int64 { return int64(x+3) << 31 },
		"int64_t(uint(x)) << 31":                              func(x int32) int64 { return int64(uint32(x)) << 31 },
		"int64_t(double(x) - double(uint(x)))":                func(x int32) int64 { return int64(x) - int64(uint32(x)) },
		"int64_t(float(x >> 8) - float(uint(x >> 8)) > -9.0)": func(x int32) int64 { return 1 + int64(x>>31) },
		"int64_t(uint64_t(x + 6) - uint64_t(uint(x + 6)))":    func(x int32) int64 { return int64(x+6) - int64(uint32(x+6)) },
		"int64_t(x) * -2147483648l":                           func(x int32) int64 { return -int64(x) << 31 },
		"int64_t(int16_t(x)) << 31":                           func(x int32) int64 { return int64(x) << 31 },
		"int64_t(int(int16_t(x)) << 15)":                      func(x int32) int64 { return int64(x) << 15 },
		"int64_t(int(int8_t(x)) * 32768)":                     func(x int32) int64 { return int64(x) << 15 },
		"int64_t((x + 4) << 16 >> 16 << 15)":                  func(x int32) int64 { return int64(x+4) << 15 },
		"int64_t(int16_t(int8_t(x)) << 7)":                    func(x int32) int64 { return int64(x) << 7 },
		"int64_t(bitfieldExtract(x + 5, 0, 16) << 15)":        func(x int32) int64 { return int64(x+5) << 15 },
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		texts, body := slices.Sorted(maps.Keys(forms)), ""
		for i, text := range texts {
			body += fmt.Sprintf("y[%du + i] = %s;\n", i*len(inputs), text)
		}
		k := compile(t, dev, typesHeader+`layout(local_size_x = 4) in; readonly buffer X { int xs[]; }; buffer Y { int64_t y[]; };
			void main() { uint i = gl_LocalInvocationIndex; int x = xs[i]; `+body+"}")
		y := zeros[int64](t, dev, len(texts)*len(inputs))
		check(t, k.Run(len(inputs), compute.Args{"X": upload(t, dev, inputs), "Y": y}))
		for i, got := range must(y.Download(t.Context())) {
			if text, x := texts[i/len(inputs)], inputs[i%len(inputs)]; got != forms[text](x) {
				t.Errorf("%s for %d is %d, want %d", text, x, got, forms[text](x))
			}
		}
	})
}

// Each conversion has a kernel to itself, in which a device can use its own types.
func TestHalvesConvertToAndFromEachType(t *testing.T) {
	inputs := []float32{0, 1, 3, 16, 100, 2048, 65504, 7}
	halves := sequence(len(inputs), func(i int) compute.Half { return compute.ToHalf(inputs[i]) })
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		for _, wide := range []string{"double", "int64_t", "uint64_t", "int", "uint", "float"} {
			t.Run(wide, func(t *testing.T) {
				k := compile(t, dev, typesHeader+`layout(local_size_x = 8) in; readonly buffer H { float16_t h[]; }; buffer G { float16_t g[]; };
					buffer W { WIDE w[]; }; buffer F { float f[]; };
					void main() { uint i = gl_LocalInvocationIndex; w[i] = WIDE(h[i]); memoryBarrierBuffer(); barrier(); f[i] = float(w[i ^ 1u]); g[i] = float16_t(WIDE(f[i]) * w[1]); }`,
					compute.Define("WIDE", wide))
				f, g := zeros[float32](t, dev, len(inputs)), zeros[compute.Half](t, dev, len(inputs))
				check(t, k.Run(len(inputs), compute.Args{"H": upload(t, dev, halves), "G": g, "F": f, "W": zeros[byte](t, dev, 8*len(inputs))}))
				holds(t, f, sequence(len(inputs), func(i int) float32 { return inputs[i^1] }))
				holds(t, g, sequence(len(inputs), func(i int) compute.Half { return halves[i^1] }))
			})
		}
	})
}

func TestHugeArrayInAnInvocation(t *testing.T) {
	const n = 1100
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `buffer Rows { uint rows[2][1100]; };
			void main() { const uint held[1100] = rows[0]; rows[0] = rows[1]; rows[1] = held; rows[0][0] += uint(held == rows[1]); }`)
		rows := upload(t, dev, counting(2*n))
		check(t, k.Run(1, compute.Args{"rows": rows}))
		want := sequence(2*n, func(i int) uint32 { return uint32((i + n) % (2 * n)) })
		want[0]++
		holds(t, rows, want)
	})
}

// Inside a loop over invocations, these branches took Chromium's software device minutes to compile.
func TestManyBranchesWithoutLoop(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 8) in; buffer From { uint from[]; }; buffer To { uint to[]; };
			uint at(int i) { if (i < 0 || i > 7 || i == 3) return 0u; else return from[i]; }
			void main() {
				int i = int(gl_GlobalInvocationID.x);
				to[i] = at(i - 5) + at(i - 4) + at(i - 3) + at(i - 2) + at(i - 1) + at(i) + at(i + 1) + at(i + 2) + at(i + 3);
			}`)
		to := zeros[uint32](t, dev, 8)
		check(t, k.Run(8, compute.Args{"from": upload(t, dev, counting(8)), "to": to}))
		holds(t, to, []uint32{3, 7, 12, 18, 25, 25, 25, 24})
	})
}

// With the launch's own block these are four, which crashed Mesa's Vulkan device.
func TestThreeUniformBlocks(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `readonly buffer G { vec4 g; }; readonly buffer F { vec4 f; }; buffer O { vec4 o; };
			uniform A { vec4 a, b; }; uniform B { vec4 p; }; uniform C { vec4 r; };
			void main() { o = g + a + b + p + r + f; }`)
		v := func(x float32) []float32 { return []float32{x, 2 * x, 3 * x, 4 * x} }
		o := zeros[float32](t, dev, 4)
		call := must(k.Bind(compute.Args{"g": upload(t, dev, v(1)), "f": upload(t, dev, v(2)), "o": o, "a": v(4), "b": v(8), "p": v(16), "r": v(0)}))
		for _, r := range []float32{32, 64} {
			check(t, call.Set("r", v(r)))
			check(t, call.RunGroups(1, 1, 1))
			holds(t, o, v(31+r))
		}
	})
}
