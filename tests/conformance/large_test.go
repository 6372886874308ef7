package conformance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

func scrambled(i int) uint32 { return uint32(i) * 2654435761 }

func tableOf(n int) string {
	return fmt.Sprintf("uint[](%s)", strings.Join(sequence(n, func(i int) string { return fmt.Sprint(scrambled(i), "u") }), ", "))
}

// Each shader defines at, which gives item i of a table.
func TestConstantTables(t *testing.T) {
	const n, count = 300, 70
	table := tableOf(n)
	for name, source := range map[string]string{
		"constant":    "const uint T[] = " + table + "; uint at(uint i) { return T[i]; }",
		"global":      "uint T[] = " + table + "; uint at(uint i) { return T[i]; }",
		"local":       "uint at(uint i) { uint T[] = " + table + "; return T[i]; }",
		"argument":    "const uint T[] = " + table + "; uint pick(uint t[300], uint i) { return t[i]; } uint at(uint i) { return pick(T, i); }",
		"in a struct": "struct S { bool on; vec3 v; uint t[300]; }; const S s = S(true, vec3(1), " + table + "); uint at(uint i) { return s.t[i]; }",
		"changed":     "uint T[] = " + table + "; uint at(uint i) { T[i] += 5u; T[i] -= 5u; return T[i]; }",
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(t *testing.T, dev *compute.Device) {
				k := compile(t, dev, source+"buffer Y { uint y[]; }; void main() { uint i = gl_GlobalInvocationID.x; y[i] = at(at(i) % 310u) ^ at(i * 3u); }")
				y := zeros[uint32](t, dev, count)
				check(t, k.Run(count, compute.Args{"y": y}))
				holds(t, y, sequence(count, func(i int) uint32 {
					if inner := int(scrambled(i) % 310); inner < n {
						return scrambled(inner) ^ scrambled(3*i)
					}
					return scrambled(3 * i)
				}))
			})
		})
	}
}

func TestATableCostsNoBinding(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		n := dev.Info().Limits.StorageBuffers
		if n > 32 {
			n = 2
		}
		source, args := "const uint T[] = "+tableOf(70)+"; buffer Y { uint y; }; void main();", compute.Args{}
		sum := "0u"
		for i := range n - 1 {
			source, sum = source+fmt.Sprintf("readonly buffer B%d { uint b%[1]d; };", i), sum+fmt.Sprint(" + b", i)
			args[fmt.Sprint("B", i)] = upload(t, dev, []uint32{1})
		}
		y := zeros[uint32](t, dev, 1)
		args["Y"] = y
		check(t, compile(t, dev, source+"void main() { y = T["+sum+"]; }").Run(1, args))
		holds(t, y, []uint32{scrambled(n - 1)})
	})
}

// largeLocals fills an array of 600 words from the invocation's number, in each way that one can be handed about.
const largeLocals = `buffer Y { uint y[]; };
	struct Stack { uint top; uint items[600]; };
	uint global[600];
	void fill(out uint a[600], uint seed) { for (uint k = 0u; k < 20u; k++) a[k * 30u] = seed + k; }
	void bump(inout uint a[600], uint at) { a[at] += 1000u; }
	void both(uint was[600], inout uint a[600]) { a[30] += 7u; a[60] += was[30]; }
	uint spoil(uint a[600], uint at) { a[at] = 5u; return a[at] + a[at + 1u]; }
	uint[600] made(uint seed) { uint a[600]; a[seed % 600u] = seed; return a; }
	void hidden(inout uint a[600]) { a[0] = 3u; a[1] = global[0]; }
	void push(inout Stack s, uint x) { s.items[s.top++] = x; }
	void main() {
		uint i = gl_GlobalInvocationID.x + 64u * gl_GlobalInvocationID.y, a[600];
		Stack s;
		a[1] = 9u; fill(a, i); bump(a, 30u);
		WAIT
		both(a, a); hidden(global); push(s, i); push(s, 2u);
		y[i] = a[1] + a[60] + spoil(a, 30u) + a[30] + made(i)[made(i)[i % 600u] % 600u] + global[0] + global[1] + s.items[0] * s.items[s.top - 1u];
	}`

func TestLargeLocalArrays(t *testing.T) {
	const rows = 20
	want := sequence(64*rows, func(n int) uint32 {
		i := uint32(n)
		return (i + 2 + i + 1001) + 5 + (i + 1008) + i + 3 + 2*i
	})
	for _, wait := range []string{"", "barrier();"} {
		each(t, func(t *testing.T, dev *compute.Device) {
			k := compile(t, dev, "layout(local_size_x = 32) in;"+largeLocals, compute.Define("WAIT", wait))
			for _, grid := range []compute.Grid{compute.Count(64, rows, 1), compute.Indirect(upload(t, dev, []uint32{2, rows, 1}))} {
				y := zeros[uint32](t, dev, len(want))
				check(t, k.Launch(grid, compute.Args{"y": y}))
				holds(t, y, want)
			}
		})
	}
}

func TestALocalArrayOf64KiB(t *testing.T) {
	const count = 1200
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, words := range []int{2048, 4096, 16384} {
			k := compile(t, dev, `buffer Y { uint y[]; };
				void main() { uint i = gl_GlobalInvocationID.x, a[N]; a[i * 7u % N] = i; a[N - 1 - i % 2u] += 1u; y[i] = a[i * 7u % N] + a[N - 1] + a[(i * 7u + 9u) % (N - 2)]; }`,
				compute.Define("N", words))
			y := zeros[uint32](t, dev, count)
			check(t, k.Run(count, compute.Args{"y": y}))
			holds(t, y, sequence(count, func(i int) uint32 {
				a := map[int]uint32{i * 7 % words: uint32(i)}
				a[words-1-i%2]++
				return a[i*7%words] + a[words-1] + a[(i*7+9)%(words-2)]
			}))
		}
	})
}

func TestALargeLocalArrayBesideLargeSharedMemory(t *testing.T) {
	each(t, func(t *testing.T, dev *compute.Device) {
		k := compile(t, dev, `layout(local_size_x = 32) in; buffer Y { uint y[]; }; shared uint t[16000];
			void main() {
				uint i = gl_GlobalInvocationID.x, l = gl_LocalInvocationIndex, a[4096];
				a[i * 9u] = i; t[l * 500u] = a[i * 9u] + a[i * 9u + 1u]; atomicAdd(t[15999], 1u);
				barrier();
				y[i] = t[(31u - l) * 500u] + t[15999];
			}`)
		y := zeros[uint32](t, dev, 128)
		check(t, k.Run(128, compute.Args{"y": y}))
		holds(t, y, sequence(128, func(i int) uint32 { return uint32(i^31) + 32 }))
	})
}

// BenchmarkLargeData reports the time from the source to a first result, over that of a shader with 16 words.
func BenchmarkLargeData(b *testing.B) {
	const start = "layout(local_size_x = 64) in; buffer Y { uint y[]; };"
	sources := map[string]func(n, salt int) string{
		"table": func(n, salt int) string {
			return fmt.Sprintf(`%s const uint T[] = %s; uint s(uint x) { return T[x %% %du]; }
				void main() { uint i = gl_GlobalInvocationID.x, v = i + %du; for (int r = 0; r < 10; r++) v = s(v) ^ s(v >> 8) ^ s(v >> 16) ^ s(v >> 24); y[i] = v; }`,
				start, tableOf(n), n, salt)
		},
		"local": func(n, salt int) string {
			return fmt.Sprintf(`%s void main() { uint i = gl_GlobalInvocationID.x, a[%d], n = y[i] + %[2]du;
				for (uint k = 0u; k < n; k++) a[k] = k * i + %du; for (uint k = 2u; k < n; k += 7u) a[k * k %% n] += a[k]; y[i] = a[i %% n]; }`, start, n, salt)
		},
	}
	for _, selector := range backends.Selectors() {
		dev := backends.Open(b, selector)
		first := func(source string) time.Duration {
			began, y := time.Now(), zeros[uint32](b, dev, 64)
			check(b, compile(b, dev, source).Run(64, compute.Args{"y": y}))
			check(b, dev.Wait(b.Context()))
			return time.Since(began)
		}
		for name, source := range sources {
			for _, n := range []int{64, 256, 1024, 4096, 16384} {
				b.Run(fmt.Sprint(selector, "/", name, "/", n), func(b *testing.B) {
					var small, large time.Duration
					for b.Loop() {
						salt := int(time.Now().UnixMicro() % 1e9) // so that no cache has it
						small, large = small+first(source(16, salt)), large+first(source(n, salt))
					}
					b.ReportMetric(float64(large)/float64(small), "time-ratio")
					b.ReportMetric(large.Seconds()/float64(b.N), "s-to-result")
				})
			}
		}
	}
}
