package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

const (
	fewLanes   = 16 // two of llvmpipe's vectors, so that barriers matter
	manyLanes  = 64 // two of NVIDIA's warps
	inputWords = 4 * manyLanes
	// smallFloat bounds every stored float. Floats hold whole numbers, and no
	// intermediate passes largeFloat, so their arithmetic is exact in any order.
	smallFloat = 16
	largeFloat = 1 << 16
)

var (
	boolType  = tree.ScalarOf(tree.Bool)
	intType   = tree.ScalarOf(tree.Int)
	uintType  = tree.ScalarOf(tree.Uint)
	floatType = tree.ScalarOf(tree.Float)
)

// varSet is a set of variables. Beyond 64, some share a bit.
type varSet uint64

// traceVar is the hash that note feeds.
const traceVar varSet = 1

type variable struct {
	name     string
	t        *tree.Type
	bit      varSet
	readOnly bool
}

type function struct {
	name          string
	result        *tree.Type
	params        []*tree.Type
	directions    []tree.Direction
	reads, writes varSet
}

// style is what the programs of one shader have in common.
type style struct {
	lanes int
	wild  bool // see wild_test.go
}

// generator writes one program: declarations, and a function to call from main.
type generator struct {
	*rand.Rand
	style
	prefix  string
	top     []string // the declarations that come before all others
	lines   []string
	members []string // its part of the scratch buffer
	names   int
	structs []*tree.Type
	funcs   []function
	scope   []variable

	// An operand may not touch what another one changes, unless GLSL orders them.
	reads, writes   varSet
	noRead, noWrite varSet
	noIndex         varSet // may not be read in an index

	result        *tree.Type // of the helper function being written, if any
	inMain        bool
	loops, breaks int // enclosing statements that continue and break may leave
}

func pick[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) line(format string, args ...any) {
	g.lines = append(g.lines, fmt.Sprintf(format, args...))
}

func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

func (g *generator) declare(name string, t *tree.Type, readOnly bool) {
	g.names++
	g.scope = append(g.scope, variable{name, t, 2 << (g.names % 63), readOnly})
}

func (g *generator) vectorType() *tree.Type {
	return tree.VectorOf(pick(g, tree.Int, tree.Int, tree.Uint, tree.Uint, tree.Float, tree.Bool), pick(g, 1, 1, 1, 2, 3, 4))
}

func (g *generator) anyType(depth int) *tree.Type {
	switch n := g.IntN(12); {
	case n == 0:
		return tree.MatrixOf(tree.Float, 2+g.IntN(3), 2+g.IntN(3))
	case n <= 2 && depth > 0:
		if t := g.anyType(depth - 1); t.Components() <= 6 {
			return tree.ArrayOf(t, 1+g.IntN(3))
		}
	case n <= 4 && len(g.structs) > 0:
		return pick(g, g.structs...)
	}
	return g.vectorType()
}

// program is the generated text.
type program struct {
	top, members, lines []string
	call                string
}

func generate(seed uint64, s style) program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), style: s, prefix: fmt.Sprint("p", seed, "_")}
	for range g.IntN(3) {
		g.structure()
	}
	start := g.globals()
	for range g.IntN(3) {
		g.function()
	}
	g.line("void %smain() { %s", g.prefix, strings.Join(start, " "))
	g.inMain = true
	for range 2 {
		g.declaration()
	}
	for range 3 + g.IntN(3) {
		g.uniformStatement(1)
	}
	for _, v := range g.scope {
		if !v.readOnly {
			g.line("%s", g.observe(v.name, v.t))
		}
	}
	g.line("}")
	call := g.prefix + "main();"
	if g.wildly(15) {
		call = fmt.Sprintf("if (%s) return; %s", g.rarely(), call)
	}
	return program{g.top, g.members, g.lines, call}
}

func (g *generator) structure() {
	t := &tree.Type{Class: tree.Struct, Name: g.name(g.prefix + "S")}
	var text []string
	for i := range 1 + g.IntN(3) {
		f := tree.Field{Name: fmt.Sprint(pick(g, "m", "let", "loop"), strings.Repeat("_x", i)), Type: g.anyType(1)}
		if f.Type.Components() > 9 {
			f.Type = g.vectorType()
		}
		t.Fields, text = append(t.Fields, f), append(text, fmt.Sprintf("%s %s;", f.Type, f.Name))
	}
	g.top = append(g.top, fmt.Sprintf("struct %s { %s };", t.Name, strings.Join(text, " ")))
	g.structs = append(g.structs, t)
}

// globals declares a variable in each kind of memory, and returns the statements that set them.
func (g *generator) globals() (start []string) {
	t := g.anyType(2)
	g.line("const %s %sc = %s;", t, g.prefix, g.literal(t))
	g.declare(g.prefix+"c", t, true)

	if t = g.anyType(1); g.wildly(40) {
		g.line("%s %sg;", t, g.prefix)
	} else {
		g.line("%s %sg = %s;", t, g.prefix, g.literal(t))
	}
	g.declare(g.prefix+"g", t, false)

	if g.wildly(8) {
		g.largeArray(g.prefix + "large")
	}
	if g.wildly(25) {
		g.declareItems("heap", tree.VectorOf(tree.Uint, 2), g.mine)
	}
	own := func(name string, t *tree.Type) {
		if !g.wildly(60) {
			start = append(start, fmt.Sprintf("%s[lane] = %s;", name, g.literal(t)))
		}
		if g.wildly(50) {
			g.declareItems(name, t, g.mine)
		} else {
			g.declare(name+"[lane]", t, false)
		}
	}
	if t = g.anyType(2); g.chance(25) && t.Components() <= 12 {
		g.members = append(g.members, fmt.Sprintf("%s%s %sb[%d];", pick(g, "", "layout(row_major) "), t, g.prefix, g.lanes))
		own(g.prefix+"b", t)
	}
	if t = g.anyType(1); g.chance(20) && t.Components() <= 8 {
		g.line("shared %s %ss[%d];", t, g.prefix, g.lanes)
		own(g.prefix+"s", t)
	}
	return start
}

func (g *generator) function() {
	f := function{name: g.name(g.prefix + "f"), result: g.anyType(1)}
	if g.chance(50) {
		f.result = pick(g, intType, uintType, boolType, tree.VoidType)
	}
	outer := len(g.scope)
	var params, start []string
	for range g.IntN(4) {
		t, direction, name := g.anyType(1), pick(g, tree.In, tree.In, tree.Out, tree.InOut), g.name("a")
		if direction != tree.In && g.chance(60) {
			t = pick(g, intType, uintType)
		}
		f.params, f.directions = append(f.params, t), append(f.directions, direction)
		params = append(params, fmt.Sprintf("%s%s %s", [...]string{"", "out ", "inout "}[direction], t, name))
		if direction == tree.Out && !g.wildly(70) {
			start = append(start, fmt.Sprintf(" %s = %s;", name, g.literal(t)))
		}
		g.declare(name, t, false)
	}
	g.line("%s %s(%s) {%s", f.result, f.name, strings.Join(params, ", "), strings.Join(start, ""))
	g.reads, g.writes, g.result = 0, 0, f.result
	for range 1 + g.IntN(2) {
		g.statement(1)
	}
	g.line("%s }", g.returnText())
	f.reads, f.writes, g.result = g.reads, g.writes, nil
	g.scope, g.funcs = g.scope[:outer], append(g.funcs, f)
}

// observe returns statements that feed every scalar of a value to the trace.
func (g *generator) observe(value string, t *tree.Type) string {
	var parts []string
	switch t.Class {
	case tree.Struct:
		for _, f := range t.Fields {
			parts = append(parts, g.observe(value+"."+f.Name, f.Type))
		}
	case tree.Array, tree.Matrix:
		for i := range t.Items() {
			parts = append(parts, g.observe(fmt.Sprintf("%s[%d]", value, i), t.Item()))
		}
	default:
		return fmt.Sprintf("note(%s(%s));", t.WithKind(tree.Int), value)
	}
	return strings.Join(parts, " ")
}

const prelude = `#version 450
layout(local_size_x = %d) in;
layout(std430, binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(std430, binding = 1) buffer Outputs { uint outputs[]; };
uint trace, lane;
float zero = 0.0;
uvec4 own; // four inputs, loaded once: each access to memory costs llvmpipe much compile time
shared uint board[%[1]d];
shared uint tally[3];
int note(int x) { trace = (trace ^ uint(x)) * 0x9E3779B1u + (trace >> 15); return x; }
void note(ivec2 x) { note(x.x + 1021 * x.y); }
void note(ivec3 x) { note(x.x + 1021 * x.y + 1000003 * x.z); }
void note(ivec4 x) { note(x.x + 1021 * x.y + 1000003 * x.z + 77777777 * x.w); }
`

// shader joins the programs of some seeds into one shader, which writes each one's trace for each lane.
func shader(seeds []uint64, wild bool) string {
	s := style{fewLanes, wild}
	if wild && seeds[0]/perShader%2 == 1 {
		s.lanes = manyLanes
	}
	var b, members, rest, calls strings.Builder
	fmt.Fprintf(&b, prelude, s.lanes)
	if wild {
		b.WriteString(wildPrelude)
	}
	for cols := 2; cols <= 4; cols++ {
		for rows := 2; rows <= 4; rows++ {
			fmt.Fprintf(&b, "%s fit(%[1]s m) { for (int i = 0; i < %d; i++) m[i] = clamp(m[i], -16.0, 16.0); return m; }\n", tree.MatrixOf(tree.Float, cols, rows), cols)
		}
	}
	for i, seed := range seeds {
		p := generate(seed, s)
		fmt.Fprintln(&b, strings.Join(p.top, "\n"))
		fmt.Fprintln(&rest, strings.Join(p.lines, "\n"))
		members.WriteString(strings.Join(p.members, " "))
		fmt.Fprintf(&calls, "trace = 1u; %s outputs[%du + lane] = trace;\n", p.call, i*manyLanes)
	}
	fmt.Fprintf(&b, "layout(std430, binding = 2) coherent buffer Scratch { int cells[%d]; uint totals[3]; %s };\n%s", s.lanes, &members, &rest)
	fmt.Fprintf(&b, `void main() {
lane = gl_LocalInvocationIndex;
own = uvec4(inputs[lane], inputs[lane + 64u], inputs[lane + 128u], inputs[lane + 192u]);
cells[lane] = 0;
%s}
`, &calls)
	return b.String()
}
