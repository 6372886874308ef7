package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// wideScan has barriers in a loop, a branch and a called function, and keeps a global, an array and an inout argument across them.
const wideScan = `layout(local_size_x = X, local_size_y = Y, local_size_z = Z) in;
	const uint N = X * Y * Z;
	buffer Data { uvec2 data[]; };
	uniform bool twice;
	shared uint part[N];
	uint calls;
	uint lane() { return gl_LocalInvocationID.x + X * (gl_LocalInvocationID.y + Y * gl_LocalInvocationID.z); }
	uint scan(uint x, inout uint total) {
		calls += lane();
		part[lane()] = x;
		for (uint step = 1u; ; step *= 2u) {
			barrier();
			if (step >= N) break;
			if (lane() >= step) x += part[lane() - step];
			barrier();
			part[lane()] = x;
		}
		total += part[N - 1u];
		barrier();
		return x;
	}
	void main() {
		uint i = gl_WorkGroupID.x * N + gl_LocalInvocationIndex, total = 0u, kept[2];
		kept[i & 1u] = scan(data[i].x, total);
		if (twice) kept[i & 1u] = scan(kept[i & 1u], total);
		if (i % 7u == 0u) return;
		data[i] = uvec2(kept[0] + kept[1] + total, calls + 3u * gl_GlobalInvocationID.x + 5u * gl_GlobalInvocationID.y + 7u * gl_GlobalInvocationID.z);
	}`

func checkWideScan(t *testing.T, dev *compute.Device, size [3]int) {
	const groups = 3
	n := size[0] * size[1] * size[2]
	input := sequence(groups*n, func(i int) [2]uint32 { return [2]uint32{scrambled(i)} })
	want := slices.Clone(input)
	for g := range groups {
		sums, total := sequence(n, func(i int) uint32 { return scrambled(g*n + i) }), uint32(0)
		for range 2 {
			for i := 1; i < n; i++ {
				sums[i] += sums[i-1]
			}
			total += sums[n-1]
		}
		for i, sum := range sums {
			if (g*n+i)%7 != 0 {
				want[g*n+i] = [2]uint32{sum + total, uint32(2*i + 3*(g*size[0]+i%size[0]) + 5*(i/size[0]%size[1]) + 7*(i/size[0]/size[1]))}
			}
		}
	}
	k := compile(t, dev, wideScan, compute.Define("X", size[0]), compute.Define("Y", size[1]), compute.Define("Z", size[2]))
	for _, grid := range []compute.Grid{compute.Groups(groups, 1, 1), compute.Indirect(upload(t, dev, []uint32{groups, 1, 1}))} {
		data := upload(t, dev, input)
		check(t, k.Launch(grid, compute.Args{"data": data, "twice": true}))
		holds(t, data, want)
	}
	if k.GroupSize() != size {
		t.Errorf("the kernel's group is %v, want %v", k.GroupSize(), size)
	}
}

func TestGroupsLargerThanTheDevices(t *testing.T) {
	eachSmall(t, "group=256", func(t *testing.T, dev *compute.Device) {
		for _, size := range [][3]int{{1024, 1, 1}, {7, 11, 13}, {1, 1, 200}} {
			checkWideScan(t, dev, size)
		}
	})
	each(t, func(t *testing.T, dev *compute.Device) {
		checkWideScan(t, dev, [3]int{64, 32, 1})
		_, err := dev.Compile(t.Context(), "layout(local_size_x = 4097) in; void main() { barrier(); }")
		refused(t, err, compute.ErrLimit, "4097 invocations", "4096")
	})
}

// A thread that runs several invocations multiplies the branches in a loop, as this shader does itself.
func TestManyBranchesInALoop(t *testing.T) {
	steps := sequence(40, func(i int) string { return fmt.Sprintf("if (y[%d] == round) y[%d] = round + 1u;", i, (i+1)%40) })
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, "buffer Y { uint y[]; }; uniform uint rounds; void main() { for (uint round = 1u; round <= rounds; round++) {"+strings.Join(steps, "\n")+"} }")
		want := make([]uint32, 40)
		want[0] = 1
		y := upload(t, dev, want)
		check(t, k.Run(1, compute.Args{"y": y, "rounds": 39}))
		holds(t, y, sequence(40, func(i int) uint32 { return uint32(i + 1) }))
	})
}

// The sum is the same for any size of subgroup, so this holds with the device's own too.
func TestSubgroupsInALargeGroup(t *testing.T) {
	const source = subgroupExtensions + `layout(local_size_x = 600) in; buffer Y { uint y[]; };
		shared uint part[600];
		void main() {
			uint i = gl_LocalInvocationIndex, sum = subgroupAdd(i);
			if (subgroupElect()) part[gl_SubgroupID] = sum;
			barrier();
			y[i] = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID + gl_NumSubgroups - (599u / gl_SubgroupSize + 1u);
			if (i % 100u == 0u) for (uint s = 0u; s < gl_NumSubgroups; s++) y[i] += part[s];
		}`
	for _, words := range []string{"group=256", "group=256,subgroups"} {
		eachSmall(t, words, func(t *testing.T, dev *compute.Device) {
			y := zeros[uint32](t, dev, 600)
			check(t, compile(t, dev, source).RunGroups(1, 1, 1, compute.Args{"y": y}))
			holds(t, y, sequence(600, func(i int) uint32 { return uint32(i) + 599*300*uint32(one(i%100 == 0)) }))
		})
	}
}

// muchShared has 96 KiB in three arrays: one with atomics, one of structs, and one that is read before it is written.
const muchShared = `layout(local_size_x = 32) in; buffer Y { uint y[]; };
	struct Cell { vec3 v; bool on; };
	shared uint counts[8192], small;
	shared Cell cells[2048];
	shared float fresh[64][128];
	void swap(inout float a, inout float b) { float was = a; a = b; b = was; }
	void main() {
		uint i = gl_LocalInvocationIndex, g = gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y;
		OWN
		atomicAdd(counts[8191u - i % 4u], g);
		atomicMax(small, i);
		cells[i * 64u] = Cell(vec3(g + i), true);
		fresh[i][127] += float(g);
		swap(fresh[i][127], fresh[i + 32u][0]);
		barrier();
		Cell cell = cells[(31u - i) * 64u];
		y[g * 32u + i] = counts[8190] + small + (cell.on ? uint(cell.v.z) : 0u) + uint(fresh[63u - i][0] + fresh[i][127]) + MORE;
	}`

// There are more groups than the scratch memory serves at a time, so later ones find what earlier ones left there.
func TestMoreSharedMemoryThanTheDevices(t *testing.T) {
	const across, down = 37, 15
	want := sequence(32*across*down, func(n int) uint32 { return uint32(10*(n/32) + 62 - n%32) })
	each(t, func(t *testing.T, dev *compute.Device) {
		for own, more := range map[string]string{"": "0u", "uint own[300]; own[i + g % 200u] = g;": "own[i + g % 200u] - g"} {
			k := compile(t, dev, muchShared, compute.Define("OWN", own), compute.Define("MORE", more))
			for _, grid := range []compute.Grid{compute.Groups(across, down, 1), compute.Indirect(upload(t, dev, []uint32{across, down, 1}))} {
				y := zeros[uint32](t, dev, len(want))
				check(t, k.Launch(grid, compute.Args{"y": y}))
				holds(t, y, want)
			}
			if text := k.Warnings().Error(); strings.Contains(text, "kept in a buffer") != (dev.Info().Limits.SharedBytes < 97<<10) {
				t.Errorf("the warnings are %q", text)
			}
		}
	})
}

// A shader that has all of the device's shared memory leaves none for subgroups or for the vote that ends a loop.
func TestLoweringsNeedNoSharedMemoryOfTheAuthors(t *testing.T) {
	eachSmall(t, "subgroups,shared=16384", func(t *testing.T, dev *compute.Device) {
		for _, step := range []string{"n += subgroupMax(1u)", "barrier(); n++"} {
			k := compile(t, dev, subgroupExtensions+`layout(local_size_x = 8) in; buffer Y { uint y[]; }; shared uint all[4096];
				void main() { uint i = gl_LocalInvocationIndex, n = 0u; while (n < i) { STEP; } y[i] = atomicAdd(all[4095u - i], 1u) + n; }`, compute.Define("STEP", step))
			y := zeros[uint32](t, dev, 8)
			check(t, k.RunGroups(1, 1, 1, compute.Args{"y": y}))
			holds(t, y, counting(8))
		}
	})
}

// Each declaration gives the invocations an ITEM each. They take turns in a loop that ends by a vote, which may borrow the first item.
func TestSharedMemoryOfEveryForm(t *testing.T) {
	eachSmall(t, "shared=16384", func(t *testing.T, dev *compute.Device) {
		for _, c := range []struct{ declaration, item string }{
			{"shared uint8_t bytes[16384];", "bytes[i]"},
			{"shared f16vec2 halves[4096];", "halves[i / 2u][i % 2u]"},
			{"shared int64_t wide[2048];", "wide[i]"},
			{"shared uint16_t many[20000];", "many[19999u - i]"},
			{"shared mat3 cleared[400] = {};", "cleared[i][2].y"},
			{"shared Block { uint count; float values[5000]; };", "values[i]"},
			{"shared Named { uint count; float values[5000]; } block;", "block.values[i]"},
		} {
			source := subgroupExtensions + "#extension GL_EXT_shared_memory_block : enable\n#extension GL_EXT_null_initializer : enable\n" + c.declaration + `
			layout(local_size_x = 8) in; buffer Y { uint y[]; };
			void main() { uint i = gl_LocalInvocationIndex; for (uint n = 0u; n <= i; n++) { ITEM++; barrier(); } barrier(); i = 7u - i; y[7u - i] = uint(ITEM); }`
			t.Run(c.item, func(t *testing.T) {
				y := zeros[uint32](t, dev, 8)
				check(t, compile(t, dev, source, compute.Define("ITEM", c.item)).RunGroups(1, 1, 1, compute.Args{"y": y}))
				holds(t, y, []uint32{8, 7, 6, 5, 4, 3, 2, 1})
			})
		}
	})
}

// The shader has all of the device's buffers, and its shared memory does not fit, or not with what subgroups need.
func TestSharedMemoryOfSubgroupsCostsNoBinding(t *testing.T) {
	eachSmall(t, "subgroups,shared=16384,buffers=4", func(t *testing.T, dev *compute.Device) {
		for _, words := range []int{4096, 5000} {
			k := compile(t, dev, subgroupExtensions+`layout(local_size_x = 8) in; shared uint all[WORDS];
				buffer Y { uint y[]; }; readonly buffer A { uint a[]; }; readonly buffer B { uint b[]; }; readonly buffer C { uint c[]; };
				void main() { uint i = gl_LocalInvocationIndex; all[500u * i] = a[i] + b[i]; barrier(); y[i] = all[3500u - 500u * i] + subgroupAdd(c[i]); }`,
				compute.Define("WORDS", words))
			y := zeros[uint32](t, dev, 8)
			check(t, k.RunGroups(1, 1, 1, compute.Args{"y": y, "a": upload(t, dev, counting(8)), "b": upload(t, dev, counting(8)), "c": upload(t, dev, counting(8))}))
			holds(t, y, sequence(8, func(i int) uint32 { return uint32(2*(7-i) + 28) }))
			if code := k.Code(); strings.Count(code, "var<storage")+strings.Count(code, " buffer ") > 4 {
				t.Errorf("the code has more than four buffers:\n%s", code)
			}
		}
	})
}

func TestOneInvocationWithMuchSharedMemory(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, "buffer Y { uint y[]; }; shared uint all[100000]; void main() { y[1] += all[y[0]]; all[y[0]] = 5u; y[2] = all[99999]; }")
		y := upload(t, dev, []uint32{99999, 1, 0})
		for range 2 {
			check(t, k.RunGroups(1, 1, 1, compute.Args{"y": y}))
		}
		holds(t, y, []uint32{99999, 1, 5})
	})
}

// BenchmarkLoweredCooperation reports the time of a sum with something emulated, over its time on the device as it is.
func BenchmarkLoweredCooperation(b *testing.B) {
	const start = subgroupExtensions + `layout(local_size_x = N) in; readonly buffer X { float x[]; }; buffer Y { float y[]; }; shared float part[N];
		void main() { uint k = gl_LocalInvocationIndex; float v = x[gl_GlobalInvocationID.x];`
	const tree = start + `part[k] = v;
		for (uint s = N / 2u; s > 0u; s >>= 1) { barrier(); if (k < s) part[k] += part[k + s]; }
		if (k == 0u) y[gl_WorkGroupID.x] = part[0]; }`
	const bySubgroups = start + `v = subgroupAdd(v);
		if (gl_SubgroupInvocationID == 0u) part[gl_SubgroupID] = v;
		barrier();
		if (k == 0u) { for (uint s = 1u; s < gl_NumSubgroups; s++) v += part[s]; y[gl_WorkGroupID.x] = v; } }`
	const onlySubgroups = start + `float sum = subgroupAdd(v);
		for (int i = 0; i < 16; i++) if ((k & 1u) == 0u) v = subgroupAdd(v) * 0.01;
		if (k == 0u) y[gl_WorkGroupID.x] = v > -1.0 ? sum * float(N) / float(gl_SubgroupSize) : 0.0; }`
	for _, selector := range backends.Selectors() {
		for _, c := range []struct {
			name, words, source string
			lanes               int
		}{
			{"1024-on-256", "group=256", tree, 1024}, {"shared-in-buffer", "shared=16", tree, 256},
			{"subgroup-sum", "subgroups", bySubgroups, 256}, {"divergent-subgroup-sums", "subgroups", onlySubgroups, 256},
		} {
			native := backends.Shared(b, selector)
			info := native.Info()
			if info.Interprets || info.Limits.GroupInvocations < c.lanes || c.words == "subgroups" && !info.Features.Has(compute.FeatureSubgroups) {
				continue
			}
			b.Run(fmt.Sprint(selector, "/", c.name), func(b *testing.B) {
				n := 1 << 25
				if info.Type == compute.CPU {
					n = 1 << 17
				}
				timer := func(dev *compute.Device) func() time.Duration {
					x, y := zeros[float32](b, dev, n), zeros[float32](b, dev, n/c.lanes)
					check(b, x.Fill(1))
					call := must(compile(b, dev, c.source, compute.Define("N", uint(c.lanes))).Bind(compute.Args{"x": x, "y": y}))
					check(b, call.Run(n))
					holds(b, y, slices.Repeat([]float32{float32(c.lanes)}, n/c.lanes))
					return func() time.Duration {
						began := time.Now()
						for range 8 {
							check(b, call.Run(n))
						}
						check(b, dev.Wait(b.Context()))
						return time.Since(began)
					}
				}
				asItIs, lowered := timer(native), timer(backends.Lowered(b, selector, c.words))
				var plain, emulated time.Duration
				for b.Loop() {
					plain, emulated = plain+asItIs(), emulated+lowered()
				}
				b.ReportMetric(float64(emulated)/float64(plain), "time-ratio")
				b.ReportMetric(float64(4*8*n*b.N)/float64(plain), "native-GB/s")
			})
		}
	}
}
