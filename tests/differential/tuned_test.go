package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// These programs have the forms that the rewrites for speed look for, and forms that come close and must be left alone.

const tunedHead = `readonly buffer Inputs { uint inputs[]; }; buffer Outputs { uint outputs[]; }; uniform uint n;
#define ID (gl_GlobalInvocationID.y * 640u + gl_GlobalInvocationID.x)
`

// steadyHead returns a loop's head that is the same for all invocations.
func steadyHead(g *generator, i, outer string) string {
	return fmt.Sprintf(pick(g, "for (uint %s = 0u; %[1]s < 32u; %[1]s++)", "for (uint %s = 1u; %[1]s < n; %[1]s += 2u)", "for (int %s = 5; %[1]s >= 0; %[1]s--)",
		"for (uint %s = 0u; %[1]s < 19u; %[1]s++)", "for (int %s = -3; %[1]s < int(n); %[1]s++)", "for (uint %s = 0u; %[1]s < uint("+outer+") %% 5u; %[1]s++)"), i)
}

// loopingProgram has loops that several invocations can go through in lockstep.
func loopingProgram(g *generator) {
	g.line("layout(local_size_x = %s) in;\nvoid main() { uint id = ID, a = inputs[id];", pick(g, "64", "16, local_size_y = 4", "10"))
	if g.chance(50) {
		g.line("if (%s) return;", pick(g, "id >= 2000u", "a % 50u == 0u"))
	}
	g.line("%s {", steadyHead(g, "i", "n"))
	g.line("%s", pick(g, "a = a * 31u + inputs[i];", "uint b = inputs[id + uint(i)]; if (b > a) a ^= b; else a += 3u;", "a += inputs[a % 64u] >> (i & 7);"))
	if g.chance(50) {
		g.line("%s a = a * 7u + inputs[uint(j) + uint(i)];", steadyHead(g, "j", "i"))
	}
	g.line("} outputs[id] = a; }")
}

// meetingProgram has loops between barriers.
func meetingProgram(g *generator) {
	g.line(`layout(local_size_x = %s) in;
shared uint t[128]; shared uint total;
#define L gl_LocalInvocationIndex
uint swap(uint x, uint by) { barrier(); t[L] = x; barrier(); return t[L ^ by]; }
void main() { uint a = inputs[ID] + gl_LocalInvocationID.x + 3u * gl_LocalInvocationID.y + 5u * gl_LocalInvocationID.z;`,
		pick(g, "128", "16, local_size_y = 8", "64, local_size_y = 2", "8, local_size_y = 4, local_size_z = 4"))
	g.line("if (gl_GlobalInvocationID.z > 0u) a += gl_GlobalInvocationID.z;\n%s { a += swap(a, %du);", pick(g, "for (uint r = 0u; r < 2u; r++)", "for (uint r = 0u; r < n / 8u; r++)"), g.IntN(128))
	for range 2 {
		g.line("%s", pick(g,
			steadyHead(g, "i", "gl_WorkGroupID.x")+" a = a * 3u + t[(L / 16u + uint(i)) % 128u];",
			"for (uint i = 0u; i < 32u; i++) a += t[4u * i] ^ t[4u * i + 3u] >> 1;",
			"for (uint i = 0u; i < 64u; i++) a = a * 5u + t[2u * i + 1u] + t[3u * i];",
			"if (L % 32u == 1u) for (uint i = 0u; i < 4u; i++) a ^= t[L + i];",
			"atomicAdd(total, a); barrier(); a += total; barrier();"))
	}
	g.line("} atomicAdd(outputs[ID], a); }")
}

// stridingProgram has loops whose rounds differ among invocations, some at the ends of their counters' ranges.
func stridingProgram(g *generator) {
	g.line("layout(local_size_x = 32) in;\nvoid main() { uint id = ID, a = id, m = inputs[id] %% 41u;")
	for range 3 {
		head := pick(g, "uint i = id % 7u; i < m", "int i = -9; i < int(m) - 20", "uint i = 0xFFFFFFC0u + m; i < 0xFFFFFFF0u", "int i = 0x7FFFFFC0 + int(m); i < 0x7FFFFFF0",
			"int i = int(m) - 0x7FFFFFFF; i < -0x7FFFFFD0", "uint i = m; i < uint(inputs.length()) / 100u", "uint i = 0u; i < (a & 15u) + 4u", "uint i = 3u; i < 70u", "uint i = 0u; i < 96u")
		g.line("for (%s; i += %d) { %s }", head, 1+g.IntN(3), pick(g, "a = a * 3u + inputs[i];", "a += inputs[(uint(i) + a) % 3000u] / m;", "if (inputs[i & 255] > a) a++; else a *= 5u;"))
	}
	g.line("outputs[id] = a; }")
}

// insertingProgram has loops that go through a small array, and may end early or leave it.
func insertingProgram(g *generator) {
	size := 3 + g.IntN(4)
	g.line("layout(local_size_x = 32) in;\nvoid main() { uint id = ID, a = 0u, v[%d];", size)
	g.line("for (int i = 0; i < %s; i++) { uint x = inputs[id + i] %% 16u;", pick(g, fmt.Sprint(size), fmt.Sprint(size+1), "int(n)"))
	start := pick(g, "i", "i", fmt.Sprint(size-1), fmt.Sprint(size))
	g.line("%s", pick(g,
		"int j = "+start+"; for (; j > 0 && v[j - 1] > x; j--) v[j] = v[j - 1];",
		"int j = "+start+"; for (; j >= 0; j--) { a++; if (v[j - 1] <= x) break; v[j] = v[j - 1]; if (a % 5u == 0u) break; x++; }",
		"int j = "+start+" - 1; while (j >= 0 && v[j] > x) { v[j + 1] = v[j]; j--; }",
		"int j = "+start+"; while (j > 0) { if (v[j - 1] <= x) break; v[j] = v[j - 1]; "+pick(g, "j -= 1;", "j--; a++;", "int by = 1 + int(a & 1u); j -= by;")+" }",
		"int j; for (j = "+start+" - 1; j >= 0 && x < v[j]; --j) v[j + 1] = v[j];",
		"int j = 0; for (; j < "+start+" && v[j] < x && a++ % 7u != 6u; j++) a += v[j];",
		"int j = -1; for (int k = "+start+"; k > -2 && v[k] != x; k -= 2) { j = k; v[k]++; }"))
	g.line("%s v[%s] = x + uint(j); }", pick(g, "", "", "", "if (x == 3u) j = 2;"), pick(g, "j", "j + 1", "j++", "a % 8u", "2 * j - i", "j + int(a & 1u)"))
	g.line("for (int i = 0; i < %d; i++) a = a * 31u + v[i];\noutputs[id] = a; }", size)
}

// isTuned reports whether the rewrites for speed do anything to a shader.
func isTuned(t *testing.T, source string) bool {
	program, err := shaders.Parse("tuned.comp", source, shaders.Options{Limits: shaders.Limits{SharedBytes: 1 << 15}})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	text := func(quirks quirk.Set) string {
		variant, err := program.Variant(shaders.VariantOptions{Launch: &shape.Options{}, Quirks: quirks})
		if err != nil {
			t.Fatal(err)
		}
		code, err := variant.WGSL(shaders.WGSLOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return code.Text
	}
	return program.Tuning() != shape.Tuning{} || text(quirk.Set{}) != text(quirk.Set{}.Tuning())
}

func TestRandomTunedPrograms(t *testing.T) {
	kinds := map[string]func(*generator){"looping": loopingProgram, "meeting": meetingProgram, "striding": stridingProgram, "inserting": insertingProgram}
	for name, write := range kinds {
		t.Run(name, func(t *testing.T) {
			program := func(seed uint64) string {
				g := &generator{Rand: rand.New(rand.NewPCG(seed, 4))}
				write(g)
				return tunedHead + strings.Join(g.lines, "\n")
			}
			tuned := 0
			for seed := range uint64(20) {
				if isTuned(t, program(seed)) {
					tuned++
				}
			}
			if tuned < 10 {
				t.Errorf("only %d of 20 programs are rewritten", tuned)
			}
			judge := backends.Shared(t, "cpu")
			backends.EachLowered(t, "tuned", func(t *testing.T, dev *compute.Device) {
				for seeds := range batches(t, 3, 1) {
					source := program(seeds[0])
					if got, want := runTuned(t, dev, source), runTuned(t, judge, source); !slices.Equal(got, want) {
						t.Fatalf("program %d differs:\n%s", seeds[0], source)
					}
				}
			})
		})
	}
}

func runTuned(t *testing.T, dev *compute.Device, source string) []uint32 {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
	words, random := make([]uint32, 16*640), rand.New(rand.NewPCG(1, 2))
	for i := range words {
		words[i] = random.Uint32()
	}
	k, err := dev.Compile(t.Context(), source)
	must(err)
	defer k.Close()
	inputs, err := compute.Upload(dev, words[:4000])
	must(err)
	defer inputs.Close()
	outputs, err := compute.Alloc[uint32](dev, len(words))
	must(err)
	defer outputs.Close()
	grid, args := compute.Count(613, 5, 1), compute.Args{"inputs": inputs, "outputs": outputs, "n": 21}
	if k.Program().Cooperates {
		grid = compute.Groups(3, 2, 1)
	}
	must(k.Launch(grid, args))
	must(outputs.Read(t.Context(), 0, words))
	return words
}
