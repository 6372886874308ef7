package differential

import (
	"fmt"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

const exprDepth = 2

func (g *generator) declaration() {
	t, name := g.anyType(2), g.name("v")
	switch {
	case g.wildly(8):
		g.largeArray(name)
		return
	case g.wildly(25):
		g.line("%s %s;", t, name)
		g.declare(name, t, false)
		return
	}
	value := g.stored(t, exprDepth).at(assignLevel)
	if g.chance(20) { // a name that WGSL reserves
		name = g.unused(pick(g, "var", "ref", "self", "target", "array", "select"), name)
	}
	readOnly := g.chance(10)
	if readOnly {
		g.line("const %s %s = %s;", t, name, value)
	} else {
		g.line("%s %s = %s;", t, name, value)
	}
	g.declare(name, t, readOnly)
}

// unused returns want if no variable in scope has that name, and else fallback.
func (g *generator) unused(want, fallback string) string {
	for _, v := range g.scope {
		if v.name == want {
			return fallback
		}
	}
	return want
}

func (g *generator) returnText() string {
	if g.result == tree.VoidType {
		return "return;"
	}
	return "return " + g.stored(g.result, exprDepth).text + ";"
}

func (g *generator) block(depth int) {
	outer := len(g.scope)
	for range 1 + g.IntN(2) {
		g.statement(depth)
	}
	g.scope = g.scope[:outer]
}

func (g *generator) statement(depth int) {
	switch n := g.IntN(20); {
	case g.wildly(5):
		g.preciseArithmetic()
	case g.inMain && g.wildly(4):
		g.earlyReturn()
	case n < 2:
		g.declaration()
	case n < 4:
		g.line("%s;", g.noted(exprDepth+1).text)
	case n < 6 && len(g.funcs) > 0:
		g.line("%s;", g.call(pick(g, g.funcs...), exprDepth).text)
	case n < 7:
		g.productInPlace()
	case n < 9 && g.jump():
	case n < 14 || depth < 0:
		g.line("%s;", g.change(pick(g, g.scope...).t, exprDepth).text)
	case n < 16:
		g.ifElse(depth - 1)
	case n < 18:
		g.loop(depth - 1)
	default:
		g.switchCases(depth - 1)
	}
}

// jump writes a conditional break, continue or return, if one is allowed here.
func (g *generator) jump() bool {
	var options []string
	if g.breaks > 0 {
		options = append(options, "break;")
	}
	if g.loops > 0 {
		options = append(options, "continue;")
	}
	if g.result != nil {
		options = append(options, g.returnText())
	}
	if len(options) > 0 {
		g.line("if (%s) %s", g.expr(boolType, exprDepth).text, pick(g, options...))
	}
	return len(options) > 0
}

// productInPlace applies a compound assignment to floats, and makes them small again.
func (g *generator) productInPlace() {
	t, name := tree.MatrixOf(tree.Float, 1+g.IntN(4), 2+g.IntN(3)), g.name("v")
	op, right := pick(g, "+=", "-=", "*=", "*="), pick(g, t, floatType)
	if op == "*=" && t.Class == tree.Matrix && right == t {
		right = tree.MatrixOf(tree.Float, t.Cols, t.Cols)
	} else if op == "*=" && t.Class == tree.Vector && g.chance(50) {
		right = tree.MatrixOf(tree.Float, t.Rows, t.Rows)
	}
	g.line("%s %s = %s; %[2]s %[4]s %s; %[2]s%[6]s; %[2]s = %[7]s;", t, name, g.stored(t, 1).at(assignLevel), op, g.stored(right, 1).at(assignLevel),
		pick(g, "++", "--"), small(expr{name, postfixLevel, largeFloat}, t).text)
	g.declare(name, t, false)
}

func (g *generator) ifElse(depth int) {
	g.line("if (%s) {", g.expr(boolType, exprDepth).text)
	g.block(depth)
	if g.chance(20) {
		g.line("} else if (%s) {", g.expr(boolType, exprDepth).text)
		g.block(depth)
	}
	if g.chance(50) {
		g.line("} else {")
		g.block(depth)
	}
	g.line("}")
}

// loop writes a loop of at most four rounds.
func (g *generator) loop(depth int) {
	i, outer := g.name("i"), len(g.scope)
	more := func() string {
		if g.chance(40) {
			return " && " + g.expr(boolType, exprDepth).at(andLevel+1)
		}
		return ""
	}
	// Without this exit, which is never taken, llvmpipe spoils the lanes that leave a do loop first.
	exit := "if (own.y == 0u) break;"
	if g.wild {
		exit = ""
	}
	rounds, end := pick(g, "2", "3", "int(lane & 3u)", "int(own.x & 3u)"), "}"
	switch g.IntN(4) {
	case 0:
		post := pick(g, i+"++", "++"+i, i+" += 1", i+"++, "+g.change(intType, 1).text)
		g.line("for (int %s = 0; %[1]s < %s%s; %s) {", i, rounds, more(), post)
	case 1:
		g.line("{ int %s = 0; while (%[1]s++ < %s%s) {", i, rounds, more())
		end = "} }"
	case 2: // the condition need have no effect, so it may stay in the header
		g.line("{ int %s = 0; do { %s %[1]s++;", i, exit)
		end = fmt.Sprintf("} while (%s < %s%s); }", i, rounds, more())
	default:
		g.line("{ int %s = 0; do { %s", i, exit)
		end = fmt.Sprintf("} while (++%s < %s%s); }", i, rounds, more())
	}
	g.declare(i, intType, true)
	g.loops, g.breaks = g.loops+1, g.breaks+1
	g.block(depth)
	g.loops, g.breaks, g.scope = g.loops-1, g.breaks-1, g.scope[:outer]
	g.line("%s", end)
}

func (g *generator) switchCases(depth int) {
	t, suffix := intType, ""
	if g.chance(50) {
		t, suffix = uintType, "u"
	}
	g.line("switch ((%s + %s(lane)) & 3%s) {", g.expr(t, exprDepth).at(addLevel), t, suffix)
	g.breaks++
	labels := g.Perm(5)[:1+g.IntN(4)]
	for i, label := range labels {
		text := fmt.Sprintf("case %d%s:", label, suffix)
		if label == 4 {
			text = "default:"
		}
		if i+1 < len(labels) && g.chance(25) {
			g.line("%s", text)
			continue
		}
		g.line("%s {", text)
		g.block(depth - 1)
		g.line("%s", pick(g, "}", "} break;", "break; }"))
	}
	g.breaks--
	g.line("}")
}

// uniformStatement writes a statement that all lanes reach, so it may hold barriers.
func (g *generator) uniformStatement(depth int) {
	switch n := g.IntN(14); {
	case g.wildly(8):
		g.reduction()
	case g.wildly(6):
		g.earlyReturn()
		g.exchange()
	case n == 0:
		g.exchange()
	case n == 1:
		g.tally()
	case n == 2 && depth > 0:
		// All lanes agree on these values, though WGSL's analysis cannot see it of the last two.
		agreed := pick(g, fmt.Sprintf("inputs[%d]", g.IntN(inputWords)), "uint(inputs.length() - 1)",
			fmt.Sprintf("(lane / %du + 3u)", g.lanes), fmt.Sprintf("inputs[lane / %du]", g.lanes))
		g.line("%s", pick(g, fmt.Sprintf("if (%s %% 2u == 1u) {", agreed), fmt.Sprintf("for (uint %s = 0u; %[1]s < %s %% 4u; %[1]s++) {", g.name("i"), agreed)))
		outer := len(g.scope)
		g.uniformStatement(depth - 1)
		g.exchange()
		g.scope = g.scope[:outer]
		g.line("}")
	default:
		g.statement(depth)
	}
}

// meet returns a barrier. Mesa 22 moves loads past one that has no fence.
func (g *generator) meet() string {
	if g.wild {
		return "barrier();"
	}
	return "memoryBarrierShared(); barrier();"
}

// exchange passes a value between lanes through shared memory.
func (g *generator) exchange() {
	name := g.name("v")
	g.line("board[lane] = %s; %s uint %s = board[%s]; %[2]s", g.expr(uintType, exprDepth).at(assignLevel), g.meet(), name, g.index(g.lanes, 1))
	g.declare(name, uintType, false)
}

// tally combines the lanes' values by an atomic whose order does not matter.
func (g *generator) tally() {
	total := fmt.Sprintf("%s[%d]", pick(g, "tally", "totals"), g.IntN(3))
	g.line("if (lane == 3u) %s = %s; %s if (%s) atomic%s(%[1]s, %[6]s); %[3]s note(int(%[1]s)); %[3]s",
		total, g.literal(uintType), "memoryBarrierBuffer(); "+g.meet(), g.expr(boolType, 1).text, pick(g, "Add", "Min", "Max", "And", "Or", "Xor"), g.expr(uintType, exprDepth).at(assignLevel))
}
