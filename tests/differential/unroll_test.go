package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// countingProgram indexes its own arrays only by the counters of loops of fixed length, some of them out of range.
func countingProgram(seed uint64) (source string, lanes int) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 3))}
	g.line(`#version 450
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Outputs { uint given[%d]; uint outputs[]; };
struct Held { uvec2 pairs[%d]; };
uint global[%d];
uint stir(inout uint x, uint y) { x = x * 31u + y; return x >> 7; }
void main() { uint lane = gl_LocalInvocationIndex, a = inputs[lane], own[%d], rows[3][4]; Held held;
for (uint i = 0u; i < 17u; i++) own[i] = inputs[lane + i];`, givenWords, 2+g.IntN(4), 3+g.IntN(8), 16+g.IntN(8))
	var counters []string
	index := func() string {
		i := pick(g, counters...)
		return pick(g, i, i, i+" - 2", "3 - "+i, i+" / 2", i+" % 3", i+" + "+pick(g, counters...), "12 / "+i, "1 << "+i)
	}
	place := func() string {
		return pick(g, "own["+index()+"]", "global["+index()+"]", "rows["+index()+"]["+index()+"]", "held.pairs["+index()+"].y")
	}
	for range 3 {
		counters = nil
		for range 1 + g.IntN(2) {
			i := g.name("i")
			g.line(pick(g, "for (int %s = 0; %[1]s < %d; %[1]s++) {", "for (int %s = %d; %[1]s > -2; %[1]s -= 2) {", "for (uint %s = 1u; %[1]s < 4u * %du; %[1]s *= 2u) {"), i, 1+g.IntN(4))
			if counters = append(counters, i); g.chance(40) {
				g.line("int %s_ = int(%[1]s) * 2 - 1;", i)
				counters = append(counters, i+"_")
			}
		}
		for range 2 {
			g.line("%s", pick(g,
				fmt.Sprintf("%s %s a + %s;", place(), pick(g, "=", "+=", "^="), place()),
				fmt.Sprintf("a ^= stir(%s, a);", place()),
				fmt.Sprintf("if (a %% 3u == 0u) %s++; else a += %s;", place(), place())))
		}
		text := strings.Join(g.lines, "")
		g.line("%s", strings.Repeat("}", strings.Count(text, "{")-strings.Count(text, "}")-1))
	}
	g.line("for (int i = 0; i < 12; i++) a = a * 31u + own[i] + global[i] + rows[i / 4][i %% 4] + held.pairs[i].y;\noutputs[lane] = a; }")
	return strings.Join(g.lines, "\n"), 8
}

func TestRandomUnrolledLoops(t *testing.T) {
	for seeds := range batches(t, 4, 1) {
		source, lanes := countingProgram(seeds[0])
		program, err := shaders.Parse("counting.comp", source, shaders.Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		if code, err := program.WGSL(shaders.WGSLOptions{}); err != nil || strings.Contains(code.Text, "< 17u;") {
			t.Fatalf("program %d is not unrolled: %v\n%s", seeds[0], err, source)
		}
		for _, selector := range backends.Selectors() {
			if !strings.HasPrefix(selector, "gl") && !strings.HasPrefix(selector, "cpu") { // those two do not have the pass
				matches(t, onDevice(t, selector), seeds[0], source, lanes)
			}
		}
	}
}
