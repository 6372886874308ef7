package conformance

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func countingFloats(n int) []float32 { return sequence(n, func(i int) float32 { return float32(i) }) }

func TestViewsStartAnywhere(t *testing.T) {
	const source = `layout(local_size_x = 8) in;
		readonly buffer From { uint from[]; }; buffer To { uint to[]; };
		void main() {
			int i = int(gl_GlobalInvocationID.x) - 2;
			to[i] += from[i + 1] + 1000u * from.length() + 100000u * to.length();
		}`
	each(t, func(t *testing.T, dev *compute.Device) {
		in := counting(192)
		from, call := upload(t, dev, in), must(compile(t, dev, source).Bind(nil))
		for _, c := range [][4]int{{1, 9, 3, 11}, {63, 66, 65, 75}, {64, 70, 1, 4}, {7, 7, 5, 9}, {192, 192, 190, 192}, {5, 9, 9, 9}, {0, 5, 192, 192}} {
			want := counting(192)
			to := upload(t, dev, want)
			check(t, errors.Join(call.Set("from", must(from.View(c[0], c[1]))), call.Set("to", must(to.View(c[2], c[3]))), call.Run(16)))
			for i := range c[3] - c[2] {
				if want[c[2]+i] += uint32(1000*(c[1]-c[0]) + 100000*(c[3]-c[2])); c[0]+i+1 < c[1] {
					want[c[2]+i] += in[c[0]+i+1]
				}
			}
			holds(t, to, want)
		}
	})
}

func TestViewsOfStructs(t *testing.T) {
	type body struct {
		Pos  [3]float32
		Hits int32
		Turn [2][2]float32
		Live uint32
		Mass float32
		_    [8]byte
	}
	const source = `layout(local_size_x = 1) in;
		struct Body { vec3 pos; int hits; mat2 turn; bool live; float mass; };
		buffer Bodies { Body bodies[]; };
		void main() {
			uint i = gl_GlobalInvocationID.x;
			Body b = bodies[i];
			b.pos.xy = b.turn * b.pos.xy;
			bodies[i] = b;
			bodies[i].pos.zx += vec2(bodies.length(), bodies[i].turn[i % 2u][i / 2u]);
			bodies[i].live = !bodies[i].live;
			bodies[i].mass++;
			atomicMin(bodies[i].hits, -int(i));
		}`
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, source)
		before := sequence(9, func(i int) body {
			return body{Pos: [3]float32{float32(i), 1, 2}, Hits: int32(3 - i), Turn: [2][2]float32{{1, 2}, {3, 4}}, Live: uint32(i % 2), Mass: 5}
		})
		want := slices.Clone(before)
		for i := range 3 {
			b := &want[3+i]
			b.Pos = [3]float32{b.Pos[0] + 3 + b.Turn[i%2][i/2], 2*b.Pos[0] + 4, 5}
			b.Hits, b.Live, b.Mass = min(b.Hits, int32(-i)), 1-b.Live, 6
		}
		bodies := upload(t, dev, before)
		check(t, k.Run(3, compute.Args{"bodies": must(bodies.View(3, 6))}))
		holds(t, bodies, want)

		// The same, one word into a buffer of bytes.
		raw := must(zeros[byte](t, dev, 4+9*48).View(4, 4+9*48))
		check(t, must(compute.Reinterpret[body](raw)).Write(0, before))
		check(t, k.Run(3, compute.Args{"bodies": must(raw.View(3*48, 6*48))}))
		holds(t, must(compute.Reinterpret[body](raw)), want)
	})
}

func TestWordsInViewsOfBytes(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 4) in; buffer B { uint head; float tail[]; };
			void main() { tail[gl_GlobalInvocationID.x] = float(head + uint(tail.length())) + float(gl_GlobalInvocationID.x); }`)
		for at := 1; at <= 4; at++ {
			want := sequence(40, func(i int) byte { return byte(200 + i) })
			binary.LittleEndian.PutUint32(want[at:], 0x010203)
			b := upload(t, dev, want)
			check(t, k.Run(4, compute.Args{"B": must(b.View(at, at+20))}))
			for i := range 4 {
				binary.LittleEndian.PutUint32(want[at+4+4*i:], math.Float32bits(float32(0x010203+4+i)))
			}
			holds(t, b, want)
		}
		counter := compile(t, dev, `layout(local_size_x = 1) in; buffer B { uint n; }; void main() { atomicAdd(n, 1u); }`)
		refused(t, counter.Run(1, compute.Args{"B": must(zeros[byte](t, dev, 8).View(1, 5))}), compute.ErrBind, "byte 1", "atomics")
	})
}

func TestInPlace(t *testing.T) {
	const source = `layout(local_size_x = 64) in;
		readonly buffer A { float a[]; }; readonly buffer B { float b[]; }; writeonly buffer C { float c[]; };
		void main() { uint i = gl_GlobalInvocationID.x; c[i] = a[i] + b[i]; c[i] = 2.0 * a[i] + b[i]; }`
	each(t, func(t *testing.T, dev *compute.Device) {
		const n = 1001
		k := compile(t, dev, source)
		for _, at := range [][3]int{{0, n, 0}, {0, 0, 0}, {n, 0, 2 * n}, {1, n + 2, n + 2}} {
			want := countingFloats(3 * n)
			all := upload(t, dev, want)
			part := func(i int) any { return must(all.View(at[i], at[i]+n)) }
			check(t, k.Run(n, compute.Args{"a": part(0), "b": part(1), "c": part(2)}))
			for i := range n {
				want[at[2]+i] = want[at[0]+i] + want[at[1]+i]
				want[at[2]+i] = 2*want[at[0]+i] + want[at[1]+i]
			}
			holds(t, all, want)
		}
	})
}

func TestTwoTypesOnOneBinding(t *testing.T) {
	const source = `layout(local_size_x = 1) in;
		layout(binding = 0) buffer Vectors { vec4 v[]; };
		layout(binding = 0) buffer Bits { uint bits[]; };
		layout(binding = 0) buffer Signed { int first, rest[]; };
		void main() {
			float old = v[1].y;
			bits[5] ^= 0x80000000u;
			v[0].zw = vec2(v[1].y - old, v.length() * 100 + bits.length());
			first = -7;
			rest[0] = atomicMax(first, -3) + int(atomicAdd(bits[0], 1u));
		}`
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, source)
		for _, name := range []string{"ssbo:0", "v"} {
			b := upload(t, dev, countingFloats(10))
			check(t, k.Run(1, compute.Args{name: b}))
			holds(t, must(b.View(2, 10)), []float32{-10, 210, 4, -5, 6, 7, 8, 9})
			holds(t, must(compute.Reinterpret[int32](must(b.View(0, 2)))), []int32{-2, -10})
		}
	})
}

func TestAtomicsOfManyTypesInAView(t *testing.T) {
	const source = `layout(local_size_x = 16) in;
		layout(binding = 0, offset = 0) uniform atomic_uint counted;
		buffer B { int least; uint most; };
		uniform Step { uint step; };
		void main() {
			atomicMin(least, -int(gl_GlobalInvocationID.x));
			atomicMax(most, gl_GlobalInvocationID.x * step);
			atomicCounterIncrement(counted);
		}`
	each(t, func(t *testing.T, dev *compute.Device) {
		b := upload(t, dev, []int32{9, 3, 0, 0, 9, 100})
		raw := must(compute.Reinterpret[byte](b))
		call := must(compile(t, dev, source).Bind(compute.Args{"Step": must(raw.View(4, 8)), "B": must(raw.View(8, 16)), "counted": must(raw.View(20, 24))}))
		check(t, errors.Join(call.Run(16), call.Run(16)))
		holds(t, b, []int32{9, 3, -15, 45, 9, 132})
	})
}

func TestAtomicsOfSeveralTypesOnOneBinding(t *testing.T) {
	const n, source = 4096, `#extension GL_EXT_shader_atomic_float : require
		layout(local_size_x = 64) in;
		layout(binding = 0) buffer U { uint u[]; };
		layout(binding = 0) buffer S { int s[]; };
		layout(binding = 0) buffer F { float f[]; };
		layout(binding = 1) buffer Seen { uint seen[]; };
		void main() {
			int i = int(gl_GlobalInvocationID.x);
			float v = float(i - 4000);
			if (v >= 0.0) atomicMax(s[0], floatBitsToInt(v)); else atomicMin(u[0], floatBitsToUint(v));
			atomicMin(s[1], 100 - i);
			atomicAdd(seen[int(atomicAdd(f[2], float(u[3])))], 1u);
			atomicMax(s[1 << 20], i);
		}`
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		words, seen := upload(t, dev, []uint32{math.Float32bits(-9000), 0, 0, 1}), zeros[uint32](t, dev, n)
		check(t, compile(t, dev, source).Run(n, compute.Args{"ssbo:0": words, "seen": seen}))
		holds(t, words, []uint32{math.Float32bits(n - 1 - 4000), 1<<32 + 100 - (n - 1), math.Float32bits(n), 1})
		holds(t, seen, sequence(n, func(int) uint32 { return 1 }))
	})
}

func TestRacesAcrossNames(t *testing.T) {
	dev := backends.Open(t, "cpu:check")
	k := compile(t, dev, `layout(local_size_x = 8) in; readonly buffer A { uint a[]; }; buffer B { uint b[]; };
		void main() { b[gl_GlobalInvocationID.x] = a[gl_GlobalInvocationID.x]; }`)
	b := upload(t, dev, counting(20))
	run := func(from, to int) error {
		return errors.Join(k.Run(8, compute.Args{"a": must(b.View(from, from+8)), "b": must(b.View(to, to+8))}), dev.Wait(t.Context()))
	}
	check(t, errors.Join(run(3, 3), run(1, 9)))
	refused(t, run(1, 2), compute.ErrRun, "is written here, and was read")
}

// manyBuffers has n inputs of three types, a loop, and an assert.
func manyBuffers(n int) string {
	var text, sum strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "buffer B%d { %s b%[1]d[]; };\n", i, [...]string{"uint", "float", "int"}[i%3])
		fmt.Fprintf(&sum, "sum += uint(b%d[i]) * uint(b%[1]d.length());\n", i)
	}
	return `layout(local_size_x = 2) in;` + text.String() + `buffer Out { uint total[]; }; uniform uint rounds;
		void main() {
			uint i = gl_GlobalInvocationID.x, sum = 0u;
			for (uint round = 0u; round < rounds; round++) {` + sum.String() + `}
			assert(sum != 1u);
			atomicAdd(total[i], sum);
			atomicMin(b2[i], -1);
			b1[i] += 1.0;
		}`
}

func testManyBuffers(t *testing.T, dev *compute.Device, n int) {
	k := compile(t, dev, manyBuffers(n))
	if limit := dev.Info().Limits.StorageBuffers; n >= limit && !strings.Contains(k.Warnings().Error(), "too few") {
		t.Errorf("the warnings are %v", k.Warnings())
	}
	total := zeros[uint32](t, dev, 4)
	args, want := compute.Args{"total": total, "rounds": 2}, make([]uint32, 4)
	for b := range n {
		length := 4 + b
		values := upload(t, dev, counting(length+1))
		switch b % 3 {
		case 0:
			args[fmt.Sprint("b", b)] = must(values.View(1, length+1))
		case 1:
			args[fmt.Sprint("b", b)] = upload(t, dev, countingFloats(length + 1)[1:])
		default:
			args[fmt.Sprint("b", b)] = must(compute.Reinterpret[int32](must(values.View(1, length+1))))
		}
		for i := range want {
			want[i] += uint32(2 * (i + 1) * length)
		}
	}
	call := must(k.Bind(args))
	check(t, call.Run(4))
	holds(t, total, want)
	check(t, call.Launch(compute.Indirect(upload(t, dev, []uint32{1, 1, 1}))))
	for i := range 2 { // b1 has gained one, and b2 is -1
		want[i] += want[i] + 2*5 - uint32(2*(i+2)*6)
	}
	holds(t, total, want)
	holds(t, args["b1"].(*compute.Buffer[float32]), []float32{3, 4, 4, 5, 5})
	holds(t, args["b2"].(*compute.Buffer[int32]), []int32{-1, -1, -1, -1, 5, 6})
}

func TestManyBuffers(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		testManyBuffers(t, dev, 31)
		if limit := dev.Info().Limits.StorageBuffers; limit < 100 {
			_, err := dev.Compile(t.Context(), "#version 450\n"+manyBuffers(max(limit, 32)))
			refused(t, err, compute.ErrLimit, "storage buffers")
		}
	})
	t.Setenv("TANDEM_DEBUG", "1")
	backends.EachLowered(t, "buffers=4", func(t *testing.T, dev *compute.Device) {
		testManyBuffers(t, dev, 3)
		testManyBuffers(t, dev, 9)
	})
}

func TestArraysOfBlocksShareBindings(t *testing.T) {
	const source = `layout(local_size_x = 1) in; buffer B { uint v[]; } b[6];
		void main() { uint i = gl_GlobalInvocationID.x; b[i].v[1] += b[(i + 1u) % 6u].v[0] + uint(b[i].v.length()); }`
	test := func(t *testing.T, dev *compute.Device) {
		args, all := compute.Args{}, make([]*compute.Buffer[uint32], 6)
		for i := range all {
			all[i] = must(upload(t, dev, counting(20)).View(i%2*i, i%2*i+2+i))
			args[fmt.Sprintf("b[%d]", i)] = all[i]
		}
		check(t, compile(t, dev, source).Run(6, args))
		for i, b := range all {
			next := (i + 1) % 6
			holds(t, must(b.View(0, 2)), []uint32{uint32(i % 2 * i), uint32(i%2*i + 1 + next%2*next + 2 + i)})
		}
	}
	each(t, test)
	backends.EachLowered(t, "buffers=3", test)
}

func TestViewsFarApart(t *testing.T) {
	backends.EachLowered(t, "binding=4096", func(t *testing.T, dev *compute.Device) {
		want := counting(4000)
		b, k := upload(t, dev, want), compile(t, dev, copyShader)
		check(t, k.Run(1024, compute.Args{"from": must(b.View(1, 1025)), "to": must(b.View(2901, 3925))}))
		for i := range 1024 {
			want[2901+i] = want[1+i]*3 + 1
		}
		holds(t, b, want)
		refused(t, k.Run(1, compute.Args{"from": must(b.View(0, 1000)), "to": must(b.View(900, 1900))}), compute.ErrLimit, "overlap")
	})
}

func TestMovingViewsCostNothing(t *testing.T) {
	backends.EachLowered(t, "buffers=3", func(t *testing.T, dev *compute.Device) {
		from, to := upload(t, dev, counting(400)), zeros[uint32](t, dev, 400)
		call := must(compile(t, dev, copyShader).Bind(nil))
		var views [][2]any
		for i := range 100 {
			views = append(views, [2]any{must(from.View(4*i, 4*i+4)), must(to.View(396-4*i, 400-4*i))})
		}
		n := 0
		step := func() {
			check(t, errors.Join(call.Set("from", views[n%100][0]), call.Set("to", views[n%100][1]), call.Run(4)))
			n++
		}
		for range 5000 { // until the queue has all the memory that it needs
			step()
		}
		holds(t, must(to.View(0, 8)), []uint32{1189, 1192, 1195, 1198, 1177, 1180, 1183, 1186})
		if allocations := testing.AllocsPerRun(1000, step); allocations > 0 && dev.Info().Backend == "gl" { // WebGPU makes a group for each new range
			t.Errorf("a run on other views allocates %v times", allocations)
		}
	})
}

func TestViewsOfSmallAndWideTypes(t *testing.T) {
	const source = `#version 450
		#extension GL_EXT_shader_explicit_arithmetic_types : require
		#extension GL_EXT_shader_16bit_storage : require
		#extension GL_EXT_shader_8bit_storage : require
		layout(local_size_x = 8) in;
		buffer Bytes { int8_t bytes[]; };
		buffer Halves { f16vec2 halves[]; };
		struct Mixed { double d; int64_t n; float16_t h; int16_t s; uint8_t b; };
		buffer All { Mixed mixed[]; };
		void main() {
			uint i = gl_GlobalInvocationID.x;
			bytes[i] -= int8_t(bytes.length());
			halves[i] += float16_t(halves.length());
			Mixed m = mixed[i];
			mixed[i] = Mixed(-m.d, m.n - 3l, m.h * 2.0hf, m.s - 3s, m.b + uint8_t(mixed.length()));
		}`
	type mixed struct {
		D float64
		N int64
		H compute.Half
		S int16
		B uint8
		_ [3]byte
	}
	const one, two, three = 0x3C00, 0x4000, 0x4200
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, source)
		for _, at := range []int{2, 3} {
			bytes, halves := upload(t, dev, []int8{1, 2, 3, 4, 5, 6, 7, 8}), upload(t, dev, slices.Repeat([]compute.Half{one}, 7))
			raw := upload(t, dev, slices.Repeat([]byte{0xFF}, 52))
			view := must(compute.Reinterpret[mixed](must(raw.View(at, at+48))))
			check(t, view.Fill(mixed{D: 0.1, N: 1, H: one, S: 1, B: 255}))
			check(t, k.Run(8, compute.Args{"bytes": must(bytes.View(1, 6)), "halves": must(halves.View(1, 5)), "mixed": view}))
			holds(t, bytes, []int8{1, -3, -2, -1, 0, 1, 7, 8})
			holds(t, halves, []compute.Half{one, three, three, three, three, one, one})
			holds(t, view, slices.Repeat([]mixed{{D: -0.1, N: -2, H: two, S: -2, B: 1}}, 2))
			holds(t, must(raw.View(at-1, at)), []byte{0xFF})
		}
	})
}

func TestSharedMemoryCostsNoBinding(t *testing.T) {
	backends.EachLowered(t, "buffers=3,shared=1024", func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 2) in; shared uint wide[1000];
			readonly buffer A { uint a[]; }; readonly buffer B { uint b[]; }; buffer C { uint c[]; };
			void main() { uint i = gl_LocalInvocationIndex; wide[999u * i] = a[i] + b[i]; barrier(); c[i] = wide[999u - 999u * i]; }`)
		c := zeros[uint32](t, dev, 2)
		check(t, k.Run(2, compute.Args{"a": upload(t, dev, []uint32{1, 2}), "b": upload(t, dev, []uint32{10, 20}), "c": c}))
		holds(t, c, []uint32{22, 11})
	})
}
