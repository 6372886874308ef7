package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
)

// series repeats a text n times, with $this and $next counting up.
func series(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("$next", fmt.Sprint(i+1), "$this", fmt.Sprint(i)).Replace(format))
	}
	return b.String()
}

func inMain(body string) string { return "void main() { int x; " + body + " }" }

// Each shader is accepted at the smaller size, and refused by name of the limit at the larger.
func TestLimits(t *testing.T) {
	const huge = 100_000
	rep := strings.Repeat
	for name, c := range map[string]struct {
		within, past int
		source       func(n int) string
	}{
		"parentheses": {syntax.MaxNesting - 8, huge, func(n int) string { return inMain("x = " + rep("(", n) + "x" + rep(")", n) + ";") }},
		"prefixes":    {syntax.MaxNesting - 8, huge, func(n int) string { return inMain("x = " + rep("~", n) + "x;") }},
		"blocks":      {syntax.MaxNesting - 8, huge, func(n int) string { return inMain(rep("{", n) + rep("}", n)) }},
		"ifs":         {syntax.MaxNesting - 8, huge, func(n int) string { return inMain(rep("if (x > 0) ", n) + ";") }},
		"assignments": {syntax.MaxNesting - 8, huge, func(n int) string { return inMain(rep("x = ", n) + "1;") }},
		"sum":         {syntax.MaxChain - 8, huge, func(n int) string { return inMain("x = x" + rep(" + x", n) + ";") }},
		"swizzles":    {syntax.MaxChain - 8, huge, func(n int) string { return inMain("x" + rep(".x", n) + ";") }},
		"else-ifs":    {syntax.MaxChain - 8, huge, func(n int) string { return inMain(rep("if (x > 0) x++; else ", n) + ";") }},
		"dimensions":  {maxTypeDepth, 200, func(n int) string { return inMain("int a" + rep("[1]", n) + ";") }},
		"local array": {maxValueScalars, maxValueScalars + 1, func(n int) string { return inMain(fmt.Sprintf("int a[%d];", n)) }},
		"comparison":  {syntax.MaxChain, 30_000, func(n int) string { return inMain(fmt.Sprintf("int a[%d]; x = int(a == a);", n)) }},
		"grown array": {1000, 1 << 30, func(n int) string { return inMain(fmt.Sprintf("int a[]; a[%d] = 1;", n)) }},
		"buffer": {1 << 14, 1 << 30, func(n int) string {
			return fmt.Sprintf("buffer B { int a[%d][%[1]d]; };", n) + inMain("")
		}},
		"handles": {maxResources, 1 << 20, func(n int) string { return fmt.Sprintf("uniform sampler2D s[%d];", n) + inMain("") }},
		"workgroup": {256, 1 << 16, func(n int) string {
			return fmt.Sprintf("layout(local_size_x = %d, local_size_y = %[1]d) in;", n) + inMain("")
		}},
		"doubling structs": {10, 60, func(n int) string {
			return "struct S0 { int a; };" + series(n, "struct S$next { S$this a, b; };") + inMain("")
		}},
		"doubling calls": {16, 200, func(n int) string {
			return "void f0() { int x = 1; }" + series(n, "void f$next() { f$this(); f$this(); }") + inMain(fmt.Sprintf("f%d();", n))
		}},
		"doubling empty calls": {16, 200, func(n int) string {
			return "void f0() {}" + series(n, "void f$next() { f$this(); f$this(); }") + inMain(fmt.Sprintf("f%d();", n))
		}},
		"call depth": {maxCallDepth - 1, 10_000, func(n int) string {
			return "void f0() {}" + series(n, "void f$next() { f$this(); }") + inMain(fmt.Sprintf("f%d();", n))
		}},
		"constants": {4, 40, func(n int) string { return series(n, "const int a$this[1 << 20] = {};") + inMain("") }},
	} {
		t.Run(name, func(t *testing.T) {
			mustCompile(t, c.source(c.within), Options{})
			wantError(t, c.source(c.past), Options{}, "the limit of")
		})
	}
}
