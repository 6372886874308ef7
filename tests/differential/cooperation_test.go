package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

const givenWords = 64

// team writes a program whose invocations go their own ways between subgroup functions and barriers.
type team struct {
	*generator
	calls  int  // functions so far
	parted bool // the place is in a branch that only some take, so there is no barrier
	value  bool // a return needs one
}

func (g *team) operand() string {
	return pick(g.generator, "a", "b", "global", "lane", "(a >> 3)", "(b ^ lane)", "gl_SubgroupID", "gl_GlobalInvocationID.y")
}

func (g *team) condition() string {
	if g.chance(15) {
		return fmt.Sprintf("subgroup%s(%s %% 7u != 0u)", pick(g.generator, "All", "Any"), g.operand())
	}
	return fmt.Sprintf("%s %% %du %s 0u", g.operand(), 2+g.IntN(4), pick(g.generator, "==", "!="))
}

// agreed returns a condition that is the same for all invocations.
func (g *team) agreed() string {
	return fmt.Sprintf("%s[%d] %% 3u == 0u", pick(g.generator, "inputs", "given"), g.IntN(givenWords))
}

func (g *team) collective() string {
	x, action := g.operand(), pick(g.generator, "Add", "Mul", "Min", "Max", "And", "Or", "Xor")
	return pick(g.generator,
		fmt.Sprintf("subgroup%s%s(%s)", pick(g.generator, "", "Inclusive", "Exclusive"), action, x),
		fmt.Sprintf("subgroupClustered%s(%s, %du)", action, x, 1<<g.IntN(6)),
		fmt.Sprintf("subgroupShuffle%s(%s, %s %% 32u)", pick(g.generator, "", "Xor", "Up", "Down"), x, g.operand()),
		"subgroupBroadcastFirst("+x+")", "subgroupBallot(true).x", "subgroupAdd(1u)", "uint(subgroupElect())")
}

func (g *team) leave() string {
	options := []string{"return;"}
	if g.value {
		options = []string{"return a;", "return b + 1u;"}
	}
	if g.breaks > 0 {
		options = append(options, "break;", "break;")
	}
	if g.loops > 0 {
		options = append(options, "continue;", "continue;")
	}
	return pick(g.generator, options...)
}

// nested writes a block of statements under a head.
func (g *team) nested(depth int, parts bool, head string, args ...any) {
	defer func(parted bool) { g.parted = parted }(g.parted)
	g.parted = g.parted || parts
	g.line(head+" {", args...)
	for range 1 + g.IntN(2) {
		g.step(depth - 1)
	}
	g.line("}")
}

func (g *team) step(depth int) {
	target, parts := pick(g.generator, "a", "b", "global"), g.chance(50)
	test, rounds := g.agreed(), "inputs[1] % 2u + 2u"
	if parts {
		test, rounds = g.condition(), g.operand()+" % 4u"
	}
	switch n := g.IntN(12); {
	case n < 1:
		g.line("%s = %[1]s * 31u + %s;", target, g.operand())
	case n < 3 && !g.parted:
		g.line("board[lane] = %s; barrier(); %s += board[(lane * 5u + 3u) %% LANES]; barrier();", g.operand(), target)
	case n < 4:
		g.line("if (%s) %s", test, g.leave())
	case n < 5 && g.calls > 0:
		g.line("%s ^= f%d(b, %s);", target, g.IntN(g.calls), g.operand())
	case n < 7 || depth < 0:
		g.line("%s = %[1]s * 3u + %s;", target, g.collective())
	case n < 9:
		if g.nested(depth, parts, "if (%s)", test); g.chance(40) {
			g.nested(depth, parts, "else")
		}
	case n < 11:
		g.loops, g.breaks = g.loops+1, g.breaks+1
		g.nested(depth, parts, "for (uint %s = 0u; %[1]s < %s; %[1]s++%[3]s)", g.name("i"), rounds, pick(g.generator, "", "", ", a += 2u"))
		g.loops, g.breaks = g.loops-1, g.breaks-1
	default:
		g.breaks++
		g.line("switch (%s) {", rounds)
		g.nested(depth, parts, "case 2u:")
		g.line("%s", pick(g.generator, "", "break;"))
		g.nested(depth, parts, "default:")
		g.line("}")
		g.breaks--
	}
}

func cooperatingProgram(seed uint64) (source string, lanes int) {
	g := &team{generator: &generator{Rand: rand.New(rand.NewPCG(seed, 2))}}
	across, down := pick(g.generator, 5, 16, 21, 32), 1+g.IntN(3)
	g.line(`#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#define LANES %du
layout(local_size_x = %d, local_size_y = %d) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Outputs { uint given[%d]; uint outputs[]; };
shared uint board[LANES];
uint global, lane;`, across*down, across, down, givenWords)
	g.value, g.parted = true, true
	for g.calls = 0; g.calls < int(seed/3%3); g.calls++ {
		g.line("uint f%d(inout uint a, uint b) {", g.calls)
		g.step(1)
		g.step(0)
		g.line("return %s; }", pick(g.generator, "b", g.collective()))
	}
	g.line("void run(inout uint a, inout uint b) {")
	g.value, g.parted = false, false
	for range 2 {
		g.step(2)
	}
	g.line("}\nvoid main() { lane = gl_LocalInvocationIndex; uint a = inputs[lane %% %du], b = a >> 9; run(a, b); outputs[lane] = a ^ b * 3u ^ global * 5u; }", givenWords)
	return strings.Join(g.lines, "\n"), across * down
}

func on(t *testing.T, dev *compute.Device) executor {
	return func(source string, buffers [][]byte) error { return execute(t.Context(), dev, source, buffers) }
}

func cooperates(t *testing.T, got executor, seed uint64) {
	source, lanes := cooperatingProgram(seed)
	matches(t, got, seed, source, lanes)
}

// matches compares a device with the interpreter on one program.
func matches(t *testing.T, got executor, seed uint64, source string, lanes int) {
	var results [2][]byte
	for j, run := range []executor{onDevice(t, interpreter), got} {
		inputs := make([]byte, 4*givenWords)
		_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(inputs) // it never fails
		results[j] = slices.Concat(inputs, make([]byte, 4*lanes))
		if err := run(source, [][]byte{inputs, results[j]}); err != nil {
			t.Fatalf("program %d: %v\n%s", seed, err, source)
		}
	}
	if !slices.Equal(results[0], results[1]) {
		t.Fatalf("program %d:\n got %x\nwant %x\n%s", seed, results[1][4*givenWords:], results[0][4*givenWords:], source)
	}
}

// Each lowering is forced on, with programs of its own.
func TestRandomCooperation(t *testing.T) {
	for i, words := range []string{"subgroups", "subgroups,group=32", "subgroups,group=40,shared=16"} {
		backends.EachLowered(t, words, func(t *testing.T, dev *compute.Device) {
			t.Log(words)
			for seeds := range batches(t, 8, 1) {
				cooperates(t, on(t, dev), 3*seeds[0]+uint64(i))
			}
		})
	}
}

func TestRandomCooperationCompiled(t *testing.T) {
	for _, selector := range backends.Selectors() {
		if strings.HasPrefix(selector, "cpu") {
			for seeds := range batches(t, 200, 1) {
				cooperates(t, onDevice(t, selector), seeds[0])
			}
		}
	}
}

// The programs of TestWildPrograms, with several invocations to a thread and their shared memory in a buffer.
func TestWildProgramsOnASmallDevice(t *testing.T) {
	for _, words := range []string{"group=24,shared=32", "group=9"} {
		backends.EachLowered(t, words, func(t *testing.T, dev *compute.Device) {
			want, got := onDevice(t, interpreter), on(t, dev)
			for seeds := range batches(t, 4, 1) {
				source := shader(seeds, true)
				if err := compare(want, got, source); err != nil {
					t.Fatalf("%s, seed %d: %v\nit reduces to:\n%s", words, seeds[0], err, explain(t, want, got, source))
				}
			}
		})
	}
}
