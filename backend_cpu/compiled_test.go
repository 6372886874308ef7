package backend_cpu_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// compiled are the devices that must agree with the interpreter.
var compiled = []string{"cpu", "cpu:portable"}

// strider writes shaders whose indices grow steadily with the ids, or nearly, and run off both ends of their arrays.
// That is where compiled code moves whole vectors. No two invocations store to one place.
type strider struct {
	*rand.Rand
	size   [3]int
	shares bool
	names  []string // of the uints in scope
	stores int
	top    []string
}

func (s *strider) pick(options ...string) string { return options[s.IntN(len(options))] }

// fill puts the parts in place of $1, $2 and $3.
func fill(template string, parts ...string) string {
	for i, part := range parts {
		template = strings.ReplaceAll(template, "$"+strconv.Itoa(i+1), part)
	}
	return template
}

func (s *strider) number() string {
	return s.pick("0", "1", "2", "3", "4", "5", "7", "8", "15", "16", "17", "31", "32", "33", "64", "100") + "u"
}

// index returns a uint. Adding none to it hides a constant that is out of range from the checker.
func (s *strider) index(depth int) string {
	if depth == 0 {
		return s.pick(s.pick(s.names...), s.pick(s.names...), "G.x", "G.x", "L.x", "I", "G.y", "L.y", "W.x", "G.z", "given", s.number())
	}
	return fill(s.pick(
		"$1", "($1 + $2)", "($1 - $2)", "($1 * $2)", "($1 + $3)", "($1 + $3)", "($1 - $3)", "($3 - $1)",
		"($1 / max($2, 1u))", "($1 % ($2 + 1u))", "($1 >> ($2 & 7u))", "($1 & $2)", "($1 | $2)", "($1 ^ $2)", "min($1, $3)",
		"(given > 9u ? $1 : $1 + $2)", "uint(int($1) >> 4)", "($1 + 0xFFFFFFF8u)", "($1 * 0x40000001u)", "($1 + 0x7FFFFFF8u)",
	), s.index(depth-1), s.number(), s.index(depth-1))
}

func (s *strider) condition() string {
	return fmt.Sprintf(s.pick("%s < %s", "%s >= %s", "%s <= %s", "int(%s) < int(%s)", "%s %% 3u != %s %% 2u"), s.index(s.IntN(2)), s.pick(s.number(), s.index(1)))
}

func (s *strider) load() string {
	return fill(s.pick(
		"words[$1]", "words[$1]", "sum(uvec4(pairs[$1], 0u, 0u))", "sum(quads[$1])", "quads[$1][$2]", "quads[$1].z", "records[$1].tail[$2]",
		"sum(uvec4(records[$1].head, 0u))", "uint(records[$1].wide >> 7)", "uint(bytes[$1])", "uint(shorts[$1])", "grid[$1][$2]",
		"table[$1]", "own[$1]", "padded[$1].x",
	), s.index(s.IntN(3))+" + none", s.index(s.IntN(2))+" + none")
}

func (s *strider) store() string {
	kind := s.IntN(7)
	t := []string{"uint", "uvec2", "uvec3", "uvec4", "Record", "uint8_t", "uint64_t"}[kind]
	name := "out" + strconv.Itoa(s.stores)
	s.top, s.stores = append(s.top, fmt.Sprintf("buffer B%s { %s %[1]s[]; };", name, t)), s.stores+1
	value := []string{"h", "uvec2(h, I)", "uvec3(h, I, given)", "uvec4(h, I, given, ~h)", "Record(uvec3(h), uint64_t(h) << 9, uint[](h, I, 3u))", "uint8_t(h)", "uint64_t(h) << 20"}[kind]
	return fmt.Sprintf("%s[%s] = %s;", name, fill(s.pick("id", "id + $1", "id - $1", "2u * id + $1", "5u * id - $1", "$1 - id"), s.number()), value)
}

func (s *strider) block(depth int, inLoop bool) string {
	var lines []string
	defer func(names []string) { s.names = names }(s.names)
	for range 1 + s.IntN(4) {
		line, name := "h = h * 31u + "+s.load()+";", "v"+strconv.Itoa(len(s.names))
		switch n := s.IntN(12); {
		case n == 0 && s.stores < maxStores:
			line = s.store()
		case n == 1:
			line, s.names = fmt.Sprintf("uint %s = %s;", name, s.index(2)), append(s.names, name)
		case n == 2:
			line = fmt.Sprintf("own[%s + none] = h; %s += %s;", s.index(1), s.pick("steady", "h"), s.pick(s.number(), "given", "G.x"))
		case n == 3:
			line = fmt.Sprintf(s.pick("atomicAdd(counts[%s + none], h);", "atomicAdd(counts[%s + none], 1u);", "atomicMax(most[%s + none], int(h));"), s.index(1))
		case n == 4 && s.shares && depth == 2:
			line = fmt.Sprintf("if (%s) board[I + %s] = h; barrier(); h += board[%s + none]; barrier();", s.condition(), s.number(), s.index(2))
		case n == 5 && inLoop:
			line = fmt.Sprintf("if (%s) %s;", s.condition(), s.pick("break", "continue"))
		case n < 8 && depth > 0:
			line = fmt.Sprintf("if (%s) %s else %s", s.condition(), s.block(depth-1, inLoop), s.block(depth-1, inLoop))
		case n < 10 && depth > 0:
			line = fmt.Sprintf("for (uint %s = %s, n%[1]s = 0u; n%[1]s < %[3]s && %[4]s; %[1]s += %[5]s, n%[1]s++) ",
				name, s.index(1), s.pick("3u", "given % 5u"), s.pick("true", s.condition()), s.pick(s.number(), "given", "L.x"))
			s.names = append(s.names, name)
			line += s.block(depth-1, true)
			s.names = s.names[:len(s.names)-1]
		}
		lines = append(lines, line)
	}
	return "{\n" + strings.Join(lines, "\n") + "\n}"
}

const maxStores = 6

func (s *strider) shader() string {
	s.size = [][3]int{{1, 1, 1}, {3, 1, 1}, {8, 1, 1}, {16, 1, 1}, {64, 1, 1}, {100, 1, 1}, {4, 4, 1}, {8, 3, 2}, {16, 2, 1}, {32, 2, 1}, {5, 3, 1}}[s.IntN(11)]
	s.shares, s.names = s.IntN(2) == 0, []string{"steady"}
	body := s.block(2, false) + s.block(2, false) + s.store()
	return fmt.Sprintf(`#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;
#define G gl_GlobalInvocationID
#define L gl_LocalInvocationID
#define W gl_WorkGroupID
#define I gl_LocalInvocationIndex
struct Record { uvec3 head; uint64_t wide; uint tail[3]; };
readonly buffer Words { uint words[]; }; readonly buffer Pairs { uvec2 pairs[]; }; readonly buffer Quads { uvec4 quads[]; };
readonly buffer Records { Record records[]; }; readonly buffer Bytes { uint8_t bytes[]; }; readonly buffer Shorts { uint16_t shorts[]; };
readonly buffer Grid { uint grid[][20]; }; uniform Padded { uvec2 padded[40]; };
buffer Counts { uint counts[]; }; buffer Most { int most[]; };
uniform uint given;
const uint table[19] = uint[](2u, 3u, 5u, 7u, 11u, 13u, 17u, 19u, 23u, 29u, 31u, 37u, 41u, 43u, 47u, 53u, 59u, 61u, 67u);
shared uint board[90];
%s
uint sum(uvec4 v) { return v.x + 3u * v.y + 5u * v.z + 7u * v.w; }
void main() {
uvec3 all = gl_NumWorkGroups * gl_WorkGroupSize;
uint id = (G.z * all.y + G.y) * all.x + G.x, none = 0u, h = id, steady = G.x, own[24];
%s
}`, s.size[0], s.size[1], s.size[2], strings.Join(s.top, "\n"), body)
}

// runStrider binds each block to the middle of a buffer of noise, and returns all of every buffer.
func runStrider(t *testing.T, dev *compute.Device, seed uint64) (source string, memory map[string][]byte) {
	s := &strider{Rand: rand.New(rand.NewPCG(seed, 0))}
	source, memory = s.shader(), map[string][]byte{}
	k, err := dev.Compile(t.Context(), source)
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, source)
	}
	defer k.Close()
	const margin = 256
	args, buffers := compute.Args{"given": s.IntN(20)}, map[string]*compute.Buffer[byte]{}
	for _, r := range k.Program().Resources {
		if r.Var.Name == "" && r.Layout.Members[0].Name == "given" {
			continue
		}
		size := r.Layout.Size
		if tail, open := r.Layout.Tail(); open {
			size = tail.Type.Stride * (1 + s.IntN(300))
		}
		noise := make([]byte, size+2*margin)
		_, _ = rand.NewChaCha8([32]byte{byte(s.Uint32())}).Read(noise) // it never fails
		buffers[r.Name] = must(compute.Upload(dev, noise))
		args[r.Name] = must(buffers[r.Name].View(margin, margin+size))
	}
	groups := [3]int{1 + s.IntN(max(130/s.size[0], 3)), 1 + s.IntN(2), 1 + s.IntN(2)}
	if s.shares {
		err = k.RunGroups(groups[0], groups[1], groups[2], args)
	} else {
		err = k.Run3D(groups[0]*s.size[0]-s.IntN(s.size[0]), groups[1]*s.size[1]-s.IntN(s.size[1]), groups[2], args)
	}
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", seed, err, source)
	}
	for name, b := range buffers {
		memory[name] = must(b.Download(t.Context()))
		must(0, b.Close())
	}
	return source, memory
}

func TestSteadyIndicesAgreeWithTheInterpreter(t *testing.T) {
	programs := uint64(100)
	if os.Getenv("TANDEM_LONG") != "" {
		programs = 20_000
	}
	interpreter := open(t, "cpu:interpret")
	for _, selector := range compiled {
		dev := open(t, selector)
		for seed := range programs {
			source, want := runStrider(t, interpreter, seed)
			_, got := runStrider(t, dev, seed)
			for name := range want {
				if !slices.Equal(got[name], want[name]) {
					t.Fatalf("seed %d: %s differs on %s\n%s", seed, name, selector, source)
				}
			}
		}
	}
}

func TestALongSwitchFindsEachCase(t *testing.T) {
	const cases, groups = 40, 5
	label := func(n int) int { return n*7%cases*3 - 60 } // in no order, and with gaps
	body, want := "", slices.Repeat([]uint32{1000}, 32*groups)
	for n := range cases {
		if body += fmt.Sprintf("case %d: word += %du; break;", label(n), n); n == 25 {
			body += "default: word = 1000u; break;"
		}
		want[label(n)+80] = uint32(n)
	}
	eachCompiled(t, func(t *testing.T, dev *compute.Device) {
		for _, each := range []string{"int i = int(gl_GlobalInvocationID.x);", "if (gl_GlobalInvocationID.x == 0u) for (int i = 0; i < words.length(); i++)"} {
			source := "layout(local_size_x = 32) in; buffer B { uint words[]; };\n#define word words[i]\nvoid main() {" + each + "switch (i - 80) {" + body + "} }"
			if got := words(t, dev, source, groups, make([]uint32, len(want))); !slices.Equal(got, want) {
				t.Errorf("%s gave %v, want %v", each, got, want)
			}
		}
	})
}
