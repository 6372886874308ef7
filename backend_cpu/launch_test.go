package backend_cpu_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// eachCompiled runs a subtest on each device that compiles, with more threads than one whatever the machine has.
func eachCompiled(t *testing.T, test func(t *testing.T, dev *compute.Device)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, selector := range compiled {
		t.Run(selector, func(t *testing.T) { test(t, open(t, selector)) })
	}
}

// words runs a shader on a buffer named words, and returns that.
func words(t *testing.T, dev *compute.Device, source string, groups int, before []uint32) []uint32 {
	t.Helper()
	b := must(compute.Upload(dev, before))
	must(0, must(dev.Compile(t.Context(), "#version 460\n"+source)).RunGroups(groups, 1, 1, compute.Args{"words": b}))
	return must(b.Download(t.Context()))
}

func TestThreadsLoseNoAtomic(t *testing.T) {
	const groups, size, bins = 1 << 12, 64, 5
	for statement, next := range map[string]func(old, i uint32) uint32{
		"atomicAdd(WORD, i);":                     func(old, i uint32) uint32 { return old + i },
		"atomicXor(WORD, i * i);":                 func(old, i uint32) uint32 { return old ^ i*i },
		"atomicMin(WORD, i ^ 999u);":              func(old, i uint32) uint32 { return min(old, i^999) },
		"atomicAnd(WORD, ~(i & 0xF0u));":          func(old, i uint32) uint32 { return old &^ (i & 0xF0) },
		"if (atomicAdd(WORD, 3u) == 0u) return;":  func(old, _ uint32) uint32 { return old + 3 },
		"atomicMax(WORD, i); atomicOr(WORD, 0u);": func(old, i uint32) uint32 { return max(old, i) },
		"for (uint old = 0u, seen; (seen = atomicCompSwap(WORD, old, old + 7u)) != old; ) old = seen;": func(old, _ uint32) uint32 { return old + 7 },
	} {
		before := []uint32{1, 1000, 1 << 31, 77, 1<<32 - 1}
		want := slices.Clone(before)
		for i := range uint32(groups * size) {
			want[i%bins] = next(want[i%bins], i)
		}
		eachCompiled(t, func(t *testing.T, dev *compute.Device) {
			source := "layout(local_size_x = 64) in; buffer B { uint words[]; };\n#define WORD words[i % 5u]\nvoid main() { uint i = gl_GlobalInvocationID.x; " + statement + " }"
			if got := words(t, dev, source, groups, before); !slices.Equal(got, want) {
				t.Errorf("%s gave %v, want %v", statement, got, want)
			}
		})
	}
}

func TestCountsReachABufferThatIsBoundTwice(t *testing.T) {
	eachCompiled(t, func(t *testing.T, dev *compute.Device) {
		const n = 1 << 18
		b := must(compute.Alloc[uint32](dev, 1))
		k := must(dev.Compile(t.Context(), `#version 460
			layout(local_size_x = 64) in; buffer A { uint up; }; buffer B { uint again; };
			void main() { atomicAdd(up, 1u); if (atomicAdd(again, 2u) == 0u) atomicAdd(up, 1000u); }`))
		must(0, k.Run(n, compute.Args{"A": b, "B": b}))
		if got := must(b.Download(t.Context()))[0]; got != 3*n {
			t.Errorf("got %d, want %d", got, 3*n)
		}
	})
}

// GLSL does not promise these, but the interpreter runs them and so do GPUs.
func TestInvocationsMayWaitForEachOther(t *testing.T) {
	eachCompiled(t, func(t *testing.T, dev *compute.Device) {
		got := words(t, dev, `layout(local_size_x = 128) in; buffer B { uint words[]; }; shared uint flag;
			void main() { uint l = gl_LocalInvocationIndex;
				if (l == 100u) atomicExchange(flag, 9u);
				if (l == 0u) { uint seen; do seen = atomicAdd(flag, 0u); while (seen == 0u); words[0] = seen; } }`, 1, []uint32{0})
		if got[0] != 9 {
			t.Errorf("a lane that waited for a later one saw %d", got[0])
		}
		got = words(t, dev, `layout(local_size_x = 128) in; buffer B { uint words[]; }; shared uint flag;
			void main() { if (gl_LocalInvocationIndex == 100u) flag = 9u;
				while (flag == 0u) memoryBarrierShared();
				words[0] = flag; }`, 1, []uint32{0})
		if got[0] != 9 {
			t.Errorf("lanes that waited at a fence saw %d", got[0])
		}
		const groups = 3000
		got = words(t, dev, `layout(local_size_x = 1) in; buffer B { uint words[]; };
			void main() { uint g = gl_WorkGroupID.x, before = 1u;
				if (g > 0u) do before = atomicAdd(words[g - 1u], 0u); while (before == 0u);
				atomicExchange(words[g], before + 1u); }`, groups, make([]uint32, groups))
		if got[groups-1] != groups+1 {
			t.Errorf("the last of a chain of groups has %d", got[groups-1])
		}
	})
}

func TestAnEndlessLoopLetsTheCollectorRun(t *testing.T) {
	eachCompiled(t, func(t *testing.T, dev *compute.Device) {
		endless, _ := count(t, dev, 1024, 0)
		must(0, endless.Run(1024))
		<-soon(t).Done()
		runtime.GC() // it stops every thread
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	})
}

func TestWhatIsNotCompiledRunsAndSaysWhy(t *testing.T) {
	doubling := "uint f0(uint x) { return x * x + 1u; }"
	for i := range 17 {
		doubling += fmt.Sprintf("uint f%d(uint x) { return f%d(f%[2]d(x)); }", i+1, i)
	}
	squared := uint32(2)
	for range 1 << 17 {
		squared = squared*squared + 1
	}
	for why, c := range map[string]struct {
		source string
		groups int
		want   uint32
	}{
		"too long":  {doubling + "void main() { words[0] = f17(words[0]); }", 1, squared},
		"too large": {"void main() { if (gl_GlobalInvocationID.x > 0u) return; uint a[400000]; a[words[0]] = 7u; words[0] = a[2]; }", 16, 7},
		"atomicMax": {"#extension GL_EXT_shader_explicit_arithmetic_types : require\n#extension GL_EXT_shader_atomic_int64 : require\n" +
			"shared uint64_t most; void main() { atomicMax(most, uint64_t(words[0]) << 40); words[0] = uint(most >> 39); }", 1, 4},
	} {
		var log bytes.Buffer
		dev := must(compute.Open(t.Context(), compute.Select("cpu"), compute.LogTo(slog.New(slog.NewTextHandler(&log, nil)))))
		got := words(t, dev, "layout(local_size_x = 1) in; buffer B { uint words[]; };\n"+c.source, c.groups, []uint32{2})
		must(0, dev.Close())
		if got[0] != c.want || !strings.Contains(log.String(), "in the interpreter") || !strings.Contains(log.String(), why) {
			t.Errorf("%s: got %d, want %d, and the log is %q", why, got[0], c.want, &log)
		}
	}
}

// The first thread is still busy with its first items when the others have done all the rest.
func TestAThreadThatLagsLosesNoCount(t *testing.T) {
	const groups, bins, rounds = 64, 1 << 14, 100
	eachCompiled(t, func(t *testing.T, dev *compute.Device) {
		got := words(t, dev, `layout(local_size_x = 16) in; buffer B { uint words[]; };
			void main() { uint steps = gl_WorkGroupID.x == 0u ? 1024u * 100u : 0u;
				for (uint i = 0u; i < steps; i++) atomicAdd(words[(16u * i + gl_LocalInvocationID.x) % 16384u], 1u);
				atomicAdd(words[0], 1u); }`, groups, make([]uint32, bins))
		want := slices.Repeat([]uint32{rounds}, bins)
		if want[0] += 16 * groups; !slices.Equal(got, want) {
			t.Errorf("the counts start with %v, want %v", got[:4], want[:4])
		}
	})
}

func TestEveryInvocationOfANarrowLaunchRunsOnce(t *testing.T) {
	eachCompiled(t, func(t *testing.T, dev *compute.Device) {
		for _, c := range []struct {
			size [3]int
			wait string
		}{{[3]int{4, 3, 2}, ""}, {[3]int{2, 1, 3}, "barrier();"}, {[3]int{8, 3, 2}, "barrier();"}} {
			k := must(dev.Compile(t.Context(), fmt.Sprintf(`#version 460
				layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in; buffer B { uint words[]; }; uniform uint w, h;
				void main() { uvec3 at = gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID, id = gl_GlobalInvocationID; %s
					words[(at.z * h + at.y) * w + at.x] += (id.z * h + id.y) * w + id.x + 1u; }`, c.size[0], c.size[1], c.size[2], c.wait)))
			for _, n := range [][3]int{{1, 1, 1}, {1, 3001, 1}, {1, 1, 3001}, {1, 2, 701}, {1, 37, 41}, {2, 2, 2}, {2, 3001, 1}, {3, 41, 3}, {3, 3, 1001}, {5, 1, 1001}, {21, 19, 17}} {
				for axis := 0; axis < 3 && c.wait != ""; axis++ { // such groups are launched whole
					n[axis] += (c.size[axis] - n[axis]%c.size[axis]) % c.size[axis]
				}
				want := make([]uint32, n[0]*n[1]*n[2]+64)
				for i := range len(want) - 64 {
					want[i] = 2 * uint32(i+1)
				}
				b := must(compute.Alloc[uint32](dev, len(want)))
				call := must(k.Bind(compute.Args{"words": b, "w": n[0], "h": n[1]}))
				must(0, call.Run3D(n[0], n[1], n[2]))
				must(0, call.RunSliced(t.Context(), compute.Count(n[0], n[1], n[2]), nil))
				if !slices.Equal(must(b.Download(t.Context())), want) {
					t.Errorf("%v invocations in groups of %v are wrong", n, c.size)
				}
			}
		}
	})
}
