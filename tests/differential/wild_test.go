package differential

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file holds what only wild programs do: all that GLSL leaves undefined or to the
// driver, and to which Tandem gives one meaning. They still have no race. What a lane stores to
// between barriers has the index MINE(k), which is its own whatever k is, in range or not.

// wildPrelude has nothing, which is a zero that a driver can see through and the checker cannot.
const wildPrelude = `#define MINE(k) (int(lane) + int(gl_WorkGroupSize.x) * (k))
layout(std430, binding = 3) buffer Heap { uvec2 heap[]; };
layout(std430, binding = 4) buffer Counts { int counts[]; };
layout(std140, binding = 5) uniform Table { uvec4 table[7]; };
shared int slots[100];
shared uint leader;
int nothing = 0;
`

// The sizes of the wild prelude's buffers. No array ends with a whole group of lanes.
const heapBytes, countsBytes, tableBytes = 8 * 150, 4 * 100, 16 * 7

// wildly is chance in a wild program, and false in any other.
func (g *generator) wildly(percent int) bool { return g.wild && g.chance(percent) }

func (g *generator) ownWord() string { return "own." + pick(g, "x", "y", "z", "w") }

// strayIndex returns an index that is outside 0 to n - 1 for some lanes, or for all.
func (g *generator) strayIndex(n, depth int) string {
	if depth > 0 && g.chance(40) {
		e := g.expr(pick(g, intType, uintType), depth-1)
		return infix(pick(g, e, infix(e, "%", atom("%d", n+2))), "+", atom("nothing")).text
	}
	return pick(g,
		fmt.Sprintf("lane %% %du", n+2), "lane", "lane - 2u", "int(lane & 3u) - 2", "nothing - 1", fmt.Sprint("nothing + ", n),
		g.ownWord(), "int("+g.ownWord()+")", "int("+g.ownWord()+") >> 29",
		fmt.Sprintf("(lane << %d) + %du", 27+g.IntN(5), g.IntN(n)), // in range again if a count of bytes wraps
	)
}

// mine returns an index that no other lane has, and that stays the same while a program runs.
func (g *generator) mine() string {
	return "MINE(" + pick(g, "nothing", "nothing + 1", "int(lane & 1u)", "int("+g.ownWord()+") >> 29", "int(lane & 1u) << 26", "int("+g.ownWord()+")") + ")"
}

// strayLoad returns a word of a buffer that nothing writes.
func (g *generator) strayLoad() expr {
	return pick(g, atom("inputs[%s]", g.strayIndex(inputWords, 0)), atom("table[%s][%s]", g.strayIndex(7, 0), g.index(4, 0)))
}

// declareItems brings a few items of an array into scope. They may be the same one.
func (g *generator) declareItems(name string, t *tree.Type, index func() string) {
	g.declare(name+"["+index()+"]", t, false)
	for range 1 + g.IntN(2) {
		alias := g.scope[len(g.scope)-1]
		alias.name = name + "[" + index() + "]"
		g.scope = append(g.scope, alias)
	}
}

// largeArray declares an array that is too large for registers, and sets none of it.
func (g *generator) largeArray(name string) {
	t, n := tree.VectorOf(pick(g, tree.Int, tree.Uint, tree.Float), pick(g, 1, 1, 2)), pick(g, 17, 20, 33, 40, 70, 300)
	g.line("%s %s[%d];", t, name, n)
	g.declareItems(name, t, func() string { return g.index(n, 0) })
}

// anyDivisor returns what to divide or shift a t by, which may be zero, negative or too large.
func (g *generator) anyDivisor(e expr, t *tree.Type) expr {
	kind := tree.ScalarOf(t.Kind)
	if g.chance(60) {
		return infix(infix(e, "&", atom("%s(3)", kind)), "+", atom("%s(nothing - 1)", kind))
	}
	return infix(e, "+", atom("%s(nothing)", kind))
}

// wildConversion converts a float that may not fit a t. Its factor is a power of two, so the product is exact.
func (g *generator) wildConversion(t *tree.Type, depth int) expr {
	if g.chance(40) {
		return apply(t, apply("uintBitsToFloat", g.expr(t.WithKind(tree.Uint), depth-1)))
	}
	return apply(t, infix(g.stored(t.WithKind(tree.Float), depth-1), "*", atom("%d.0", pick(g, int64(1), 1<<28, 1<<29, 1<<31, 1<<40))))
}

// rarely returns a condition that holds for few lanes, so that most get to the program's end.
func (g *generator) rarely() string {
	return pick(g,
		fmt.Sprintf("lane >= %du", g.lanes-1-g.IntN(4)),
		fmt.Sprintf("lane > inputs[%d] %% 4u + %du", g.IntN(inputWords), g.lanes-6),
		fmt.Sprintf("%s %% 8u == %du", pick(g, "lane", g.ownWord()), g.IntN(8)))
}

func (g *generator) earlyReturn() {
	if g.chance(50) {
		g.line("if (%s) return;", g.rarely())
	} else {
		g.line("if (%s && %s) return;", g.rarely(), g.expr(boolType, exprDepth).at(andLevel+1))
	}
}

// reduction combines the lanes' values in shared memory, in one of the textbook ways.
func (g *generator) reduction() {
	t, items := uintType, "board"
	if g.chance(40) { // an array that only some lanes fill
		t, items = tree.VectorOf(pick(g, tree.Int, tree.Uint), 1+g.IntN(3)), g.name(g.prefix+"r")
		g.top = append(g.top, fmt.Sprintf("shared %s %s[%d];", t, items, g.lanes-g.IntN(3)))
		g.line("if (!(%s))", g.rarely())
	}
	g.line("%s[lane] = %s; barrier();", items, g.expr(t, exprDepth).at(assignLevel))
	combine := func(other string) string {
		return fmt.Sprintf(pick(g, "%s[lane] += %s;", "%s[lane] ^= %s;", "%s[lane] = max(%[1]s[lane], %s);"), items, other)
	}
	k, result := g.name("k"), items+"[0]"
	switch g.IntN(3) {
	case 0:
		g.line("for (uint %s = %du; %[1]s > 0u; %[1]s >>= 1) { if (lane < %[1]s) %[3]s barrier(); }", k, g.lanes/2, combine(items+"[lane + "+k+"]"))
	case 1:
		g.line("for (uint %s = 1u; %[1]s < %du; %[1]s *= 2u) { if (lane %% (2u * %[1]s) == 0u) %[3]s barrier(); }", k, g.lanes, combine(items+"[lane + "+k+"]"))
	default: // a scan, whose first lanes load from before the array
		g.line("for (uint %s = 1u; %[1]s < %du; %[1]s *= 2u) { %[3]s before = %[4]s[lane - %[1]s]; barrier(); %[5]s barrier(); }", k, g.lanes, t, items, combine("before"))
		result = items + pick(g, "[lane]", fmt.Sprintf("[%d]", g.lanes-3))
	}
	meet := "barrier();"
	if t == uintType && g.chance(40) {
		place := pick(g, "leader", "totals[1]")
		meet = "memoryBarrierBuffer(); barrier();"
		g.line("if (lane == 1u) %s = %s; %s", place, result, meet)
		result = place
	}
	name := g.name("v")
	g.line("%s %s = %s; %s", t, name, result, meet)
	if g.chance(50) { // the first lane changes the place while the last still use what they loaded from it
		g.line("for (uint %s = 0u; %[1]s < lane; %[1]s++) %s if (lane == 0u) %s = %s(trace); %s", k, g.observe(name, t), result, t, meet)
	}
	g.declare(name, t, false)
}

// fraction returns a float of a magnitude from 1e-3 to 2e7, whose sums and products round.
func (g *generator) fraction(t *tree.Type) string {
	parts := make([]string, pick(g, 1, t.Rows))
	for i := range parts {
		parts[i] = pick(g, "uintBitsToFloat(0x3F800000u | "+g.ownWord()+" >> 9)", "float("+g.ownWord()+" >> 8)", "float(lane + 1u)",
			pick(g, "0.1", "-3.3", "1e-3", "4097.0", "16777216.0", "1.0"))
	}
	return fmt.Sprintf("%s(%s)", t, strings.Join(parts, ", "))
}

// preciseArithmetic notes the bits of a result that differs if it is fused or reassociated.
// Nothing overflows, or gets as small as a denormal.
func (g *generator) preciseArithmetic() {
	t := tree.VectorOf(tree.Float, pick(g, 1, 1, 2, 3, 4))
	g.line("{")
	for _, name := range []string{"a", "b", "c"} {
		value := g.fraction(t)
		if g.chance(25) {
			value = apply(t, infix(g.expr(t.WithKind(tree.Int), 1), "&", atom("1023"))).text
		}
		g.line("%s%s %s = %s%s;", pick(g, "", "precise "), t, name, value, pick(g, "", "", " + "+g.fraction(t), " * "+g.fraction(t)))
	}
	g.line("precise %s x = %s;", t, pick(g,
		"a + b - a + c", "a * b + c", "c - a * b", "a * b - b * c", "a * b + a * c", "a + 12582912.0 - 12582912.0 + b + c", "a - (a - b) + c",
		"a + b + c - (a + (b + c))", "(a + c) * 0.1 * 10.0 - b", "a * 4097.0 - (a * 4097.0 - a) + b * c", "fma(a, b, -(a * b)) * c",
		"a; x += b; x -= a; x += c",
		"a; for (uint n = 0u; n <= lane % 4u; n++) { "+t.String()+" y = b - c, sum = x + y; c = sum - x - y; x = sum; } x += c"))
	g.line("note(floatBitsToInt(x)); }")
}
