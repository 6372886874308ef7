package differential

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The levels of precedence. Parentheses are written only where they are needed,
// so that the parser is tested too.
const (
	commaLevel = iota
	assignLevel
	selectLevel
	orLevel
	xorLevel
	andLevel
	bitOrLevel
	bitXorLevel
	bitAndLevel
	equalLevel
	compareLevel
	shiftLevel
	addLevel
	mulLevel
	unaryLevel
	postfixLevel
)

var levels = map[string]int{
	"||": orLevel, "^^": xorLevel, "&&": andLevel, "|": bitOrLevel, "^": bitXorLevel, "&": bitAndLevel, "==": equalLevel, "!=": equalLevel,
	"<": compareLevel, ">": compareLevel, "<=": compareLevel, ">=": compareLevel, "<<": shiftLevel, ">>": shiftLevel,
	"+": addLevel, "-": addLevel, "*": mulLevel, "/": mulLevel, "%": mulLevel,
}

type expr struct {
	text  string
	level int
	bound int64 // on the magnitude of its floats
}

func (e expr) at(level int) string {
	if e.level < level {
		return "(" + e.text + ")"
	}
	return e.text
}

func (e expr) within(bound int64) expr {
	e.bound = bound
	return e
}

func atom(format string, args ...any) expr {
	return expr{fmt.Sprintf(format, args...), postfixLevel, smallFloat}
}

func infix(x expr, op string, y expr) expr {
	return expr{x.at(levels[op]) + " " + op + " " + y.at(levels[op]+1), levels[op], x.bound + y.bound}
}

// apply calls a function or constructor that makes no float larger.
func apply(name any, args ...expr) expr {
	texts, bound := make([]string, len(args)), int64(smallFloat)
	for i, arg := range args {
		texts[i], bound = arg.at(assignLevel), max(bound, arg.bound)
	}
	return atom("%v(%s)", name, strings.Join(texts, ", ")).within(bound)
}

func small(e expr, t *tree.Type) expr {
	switch {
	case t.Kind != tree.Float || e.bound <= smallFloat:
	case t.Class == tree.Matrix:
		e = apply("fit", e)
	default:
		e = apply("clamp", e, atom("-16.0"), atom("16.0"))
	}
	return e.within(smallFloat)
}

// stored returns a value fit to be kept in a variable.
func (g *generator) stored(t *tree.Type, depth int) expr { return small(g.expr(t, depth), t) }

func (g *generator) literal(t *tree.Type) string {
	var parts []string
	switch {
	case t == boolType:
		return pick(g, "true", "false")
	case t == floatType:
		return fmt.Sprintf(pick(g, "%d.0", "%d.", "%d.0f", "%d0e-1"), g.IntN(19)-9)
	case t == intType:
		return fmt.Sprint(pick[any](g, g.IntN(9), g.IntN(200)-100, int32(g.Uint32())|1, "0x7FFFFFFF", "0x80000000", "017"))
	case t == uintType:
		return fmt.Sprint(pick[any](g, g.IntN(9), g.IntN(200), g.Uint32(), "0xFFFFFFFF"), "u")
	case t.Class == tree.Struct:
		for _, f := range t.Fields {
			parts = append(parts, g.literal(f.Type))
		}
	default:
		for range t.Items() {
			parts = append(parts, g.literal(t.Item()))
		}
	}
	return fmt.Sprintf("%s(%s)", t, strings.Join(parts, ", "))
}

// operands runs makers so that none touches what another changes. Those in
// ordered are exempt.
func (g *generator) operands(ordered varSet, makers ...func() expr) []expr {
	noRead, noWrite := g.noRead, g.noWrite
	list := make([]expr, len(makers))
	for i, maker := range makers {
		reads, writes := g.reads, g.writes
		g.reads, g.writes = 0, 0
		list[i] = maker()
		g.noRead |= g.writes &^ ordered
		g.noWrite |= (g.reads | g.writes) &^ ordered
		g.reads, g.writes = g.reads|reads, g.writes|writes
	}
	g.noRead, g.noWrite = noRead, noWrite
	return list
}

func (g *generator) makers(depth int, types []*tree.Type, of func(*tree.Type, int) expr) (makers []func() expr) {
	for _, t := range types {
		makers = append(makers, func() expr { return of(t, depth-1) })
	}
	return makers
}

// values returns the operands of an operator.
func (g *generator) values(depth int, types ...*tree.Type) []expr {
	return g.operands(0, g.makers(depth, types, g.expr)...)
}

// args returns arguments. They run from left to right, which the trace shows.
func (g *generator) args(depth int, types ...*tree.Type) []expr {
	return g.operands(traceVar, g.makers(depth, types, g.stored)...)
}

func (g *generator) index(n, depth int) string {
	if g.wildly(35) {
		return g.strayIndex(n, depth)
	}
	if depth <= 0 || g.chance(40) {
		return pick(g, fmt.Sprint(g.IntN(n)), fmt.Sprintf("lane %% %du", n))
	}
	if g.chance(50) {
		return infix(g.expr(uintType, depth-1), "%", atom("%du", n)).text
	}
	return infix(infix(g.expr(intType, depth-1), "&", atom("255")), "%", atom("%d", n)).text
}

// holds reports whether a t can be selected from a whole.
func holds(whole, t *tree.Type) bool {
	switch {
	case whole.Equal(t):
		return true
	case whole.Class == tree.Struct:
		return slices.ContainsFunc(whole.Fields, func(f tree.Field) bool { return holds(f.Type, t) })
	case whole.Class == tree.Vector:
		return t.Kind == whole.Kind && t.Cols == 1 && t.Rows <= whole.Rows
	}
	return whole.Item() != nil && holds(whole.Item(), t)
}

// part selects a t from a whole, and returns the selectors.
func (g *generator) part(whole, t *tree.Type, depth int) string {
	switch {
	case whole.Equal(t) && (t.Class != tree.Vector || g.chance(70)):
		return ""
	case whole.Class == tree.Struct:
		f := pick(g, slices.DeleteFunc(slices.Clone(whole.Fields), func(f tree.Field) bool { return !holds(f.Type, t) })...)
		return "." + f.Name + g.part(f.Type, t, depth)
	case whole.Class == tree.Vector && (t.Class == tree.Vector || g.chance(70)):
		letters, rows := pick(g, "xyzw", "rgba", "stpq"), t.Rows
		if g.chance(15) {
			rows += g.IntN(whole.Rows - rows + 1)
		}
		text := "."
		for _, lane := range g.Perm(whole.Rows)[:rows] {
			text += letters[lane : lane+1]
		}
		return text + g.part(tree.VectorOf(t.Kind, rows), t, 0)
	}
	both := g.operands(0, func() expr { return atom("[%s]", g.index(whole.Items(), depth)) }, func() expr { return atom("%s", g.part(whole.Item(), t, depth)) })
	return both[0].text + both[1].text
}

var indexedSwizzle = regexp.MustCompile(`\.[xyzwrgbastpq]{2,4}\)*\[`)

// upsetsMesa reports whether e may hold a v.yx[i] in a buffer or in shared memory, whose swizzle Mesa ignores.
func (g *generator) upsetsMesa(e expr) bool {
	return !g.wild && strings.Contains(e.text, "[lane]") && indexedSwizzle.MatchString(e.text)
}

// place returns a part of a variable, and that variable's bit, or 0 if none has a t.
func (g *generator) place(t *tree.Type, depth int, write bool) (expr, varSet) {
	options := slices.DeleteFunc(slices.Clone(g.scope), func(v variable) bool {
		return g.noRead&v.bit != 0 || write && (v.readOnly || g.noWrite&v.bit != 0) || !holds(v.t, t)
	})
	if len(options) == 0 {
		return expr{}, 0
	}
	v, noRead, noWrite := pick(g, options...), g.noRead, g.noWrite
	g.noRead, g.noWrite = noRead|g.noIndex, noWrite|v.bit
	e := atom("%s%s", v.name, g.part(v.t, t, depth))
	for g.upsetsMesa(e) {
		e = atom("%s%s", v.name, g.part(v.t, t, depth))
	}
	g.noRead, g.noWrite, g.reads = noRead, noWrite, g.reads|v.bit
	if write {
		g.writes |= v.bit
	}
	return e, v.bit
}

func (g *generator) leaf(t *tree.Type, depth int) expr {
	if g.chance(70) {
		if e, bit := g.place(t, depth, false); bit != 0 {
			return e
		}
	}
	if t.Class > tree.Vector || g.chance(35) {
		return expr{g.literal(t), unaryLevel, smallFloat}
	}
	word := atom("own.%c", "xyzw"[g.IntN(4)])
	if g.wildly(6) {
		word = g.strayLoad()
	}
	if t.Class == tree.Vector {
		word = infix(apply(t.WithKind(tree.Uint), word), ">>", atom("ivec4(0, 3, 9, 14).%s", "xyzw"[:t.Rows]))
	}
	switch t.Kind {
	case tree.Bool:
		return apply(t, infix(word, "&", atom("4u")))
	case tree.Float:
		return infix(apply(t, infix(word, "&", atom("15u"))), "-", atom("7.0")).within(smallFloat)
	}
	return apply(t, word)
}

// change assigns to or increments a t or a part of one.
func (g *generator) change(t *tree.Type, depth int) expr {
	for t.Class != tree.Scalar && g.chance(50) {
		if t.Class == tree.Struct {
			t = pick(g, t.Fields...).Type
		} else {
			t = pick(g, t.Item(), t.Item(), tree.VectorOf(g.scalarKind(t), 2))
		}
	}
	return g.assignment(t, depth)
}

func (g *generator) scalarKind(t *tree.Type) tree.Kind { return max(t.Base().Kind, tree.Bool) }

func (g *generator) assignment(t *tree.Type, depth int) expr {
	op := "="
	if t.Kind.IsInteger() {
		op = pick(g, "=", "=", "+=", "-=", "*=", "^=", "|=", "&=", "<<=", ">>=", "/=", "++", "--")
	}
	var bit varSet
	sides := g.operands(0, func() (e expr) {
		e, bit = g.place(t, depth, true)
		return e
	}, func() expr {
		g.noRead &^= bit // the right side may read its target
		switch {
		case bit == 0 || op == "=":
			return g.stored(t, depth)
		case op == "++" || op == "--":
			return expr{}
		case op == "<<=" || op == ">>=" || op == "/=":
			return g.divisor(g.expr(pick(g, t, tree.ScalarOf(t.Kind)), depth-1), t)
		}
		return g.expr(pick(g, t, tree.ScalarOf(t.Kind), t.WithKind(tree.Int)), depth-1)
	})
	switch {
	case bit == 0:
		return sides[1]
	case op == "++" || op == "--":
		return expr{pick(g, op+sides[0].text, sides[0].text+op), unaryLevel, 0}
	}
	return expr{sides[0].text + " " + op + " " + sides[1].at(assignLevel), assignLevel, smallFloat}
}

// divisor maps an integer into 1 to 31: fit to divide or shift by.
func (g *generator) divisor(e expr, t *tree.Type) expr {
	if g.wildly(60) {
		return g.anyDivisor(e, t)
	}
	kind := tree.ScalarOf(t.Kind)
	return infix(infix(e, "&", atom("%s(30)", kind)), "+", atom("%s(1)", kind))
}

// noted feeds an int to the trace, and gives it.
func (g *generator) noted(depth int) expr {
	e := g.expr(intType, depth-1)
	if g.noWrite&traceVar != 0 {
		return e
	}
	g.writes |= traceVar
	return apply("note", e)
}

// call calls f. Without a variable for an out parameter, it gives another value of f's type.
func (g *generator) call(f function, depth int) expr {
	possible := f.reads&g.noRead == 0 && f.writes&g.noWrite == 0
	makers := g.makers(depth, f.params, g.stored)
	for i, t := range f.params {
		if f.directions[i] != tree.In {
			makers[i] = func() expr {
				noIndex := g.noIndex
				g.noIndex |= f.writes // Mesa evaluates such an index again after the call
				e, bit := g.place(t, depth-1, true)
				g.noIndex, possible = noIndex, possible && bit != 0
				return e
			}
		}
	}
	args := g.operands(traceVar, makers...)
	switch {
	case possible:
		g.reads, g.writes = g.reads|f.reads, g.writes|f.writes
		return apply(f.name, args...)
	case f.result == tree.VoidType:
		return g.noted(depth)
	}
	return g.leaf(f.result, 0)
}

func (g *generator) expr(t *tree.Type, depth int) expr {
	if depth <= 0 {
		return g.leaf(t, 0)
	}
	callable := slices.DeleteFunc(slices.Clone(g.funcs), func(f function) bool { return !f.result.Equal(t) })
	switch n := g.IntN(24); {
	case n < 3:
		return g.leaf(t, depth)
	case n < 6 && len(callable) > 0:
		return g.call(pick(g, callable...), depth)
	case n == 6 || n == 7:
		return g.assignment(t, depth-1)
	case n == 8:
		return expr{g.change(pick(g, g.scope...).t, depth-1).text + ", " + g.stored(t, depth-1).at(assignLevel), commaLevel, smallFloat}
	case n == 9 || n == 10:
		cond, yes, no := g.expr(boolType, depth-1), g.expr(t, depth-1), g.expr(t, depth-1)
		return expr{cond.at(orLevel) + " ? " + yes.text + " : " + no.at(assignLevel), selectLevel, max(yes.bound, no.bound)}
	case n == 11:
		if whole := g.anyType(1); !whole.Equal(t) && holds(whole, t) { // a part of a value that is no variable
			both := g.values(depth, whole)
			if e := atom("%s%s", both[0].at(postfixLevel), g.part(whole, t, 0)); !g.upsetsMesa(e) {
				return e.within(both[0].bound)
			}
		}
	case n > 14 && t.IsNumeric():
		if e := g.operation(t, depth); e.bound <= largeFloat || t.Kind != tree.Float {
			return e
		}
	case t == intType:
		return g.noted(depth)
	}
	return g.construct(t, depth)
}

func (g *generator) construct(t *tree.Type, depth int) expr {
	var types []*tree.Type
	switch {
	case t.Class == tree.Struct:
		for _, f := range t.Fields {
			types = append(types, f.Type)
		}
	case t.Class == tree.Matrix && g.chance(50):
		// The variable keeps Mesa from folding it: its constant mat3(mat3x2) and mat4x2(float) are wrong.
		from := pick(g, floatType, tree.MatrixOf(tree.Float, 2+g.IntN(3), 2+g.IntN(3)))
		return apply(t, infix(g.expr(from, depth-1), "+", atom("zero")))
	case t.Class > tree.Vector:
		types = slices.Repeat([]*tree.Type{t.Item()}, t.Items())
	default:
		for n := 0; n < t.Rows; n += types[len(types)-1].Rows {
			part := g.vectorType()
			if t.Kind == tree.Float && part.Kind.IsInteger() || t.Kind == tree.Uint && part.Kind == tree.Float {
				part = part.WithKind(t.Kind) // the conversion could be inexact or undefined
			}
			types = append(types, part)
		}
	}
	return apply(t, g.args(depth, types...)...).within(smallFloat)
}
