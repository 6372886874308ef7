package array

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A parameter is a name in an expression.
type parameter struct {
	name string
	kind kind // of its value
	// A table is not passed. It is the function of this name, which takes an int for each of its axes.
	table string
	axes  int
}

// A scope is what a caller's expressions can name.
type scope struct {
	parameters []parameter
	scalars    []job.Scalar
	// With double, a literal such as 0.1 is a double, and exp and its kin take doubles. With complex, abs takes a complex number.
	double, complex bool
	library         string // a further file of functions
}

// function returns a GLSL function whose body is the caller's expression, converted to a kind.
// The expression is first compiled by itself, which gives its type, and errors that show nothing else.
func (s scope) function(j *job.Job, name, expr string, result kind) string {
	key := s.key(make([]byte, 0, 256), name, expr, result)
	functions.Lock()
	f, known := functions.byKey[string(key)]
	functions.Unlock()
	if !known {
		if f = s.write(j, name, expr, result); j.Err != nil {
			return ""
		}
		functions.Lock()
		if len(functions.byKey) >= mostFunctions {
			clear(functions.byKey)
		}
		functions.byKey[string(key)] = f
		functions.Unlock()
	}
	j.CheckScalars(s.scalars, f.module)
	return f.text
}

// A function is the text that scope.function gives, and its expression as that was compiled by itself.
type function struct {
	text   string
	module *tree.Module
}

// functions keeps those that were written last.
var functions = struct {
	sync.Mutex
	byKey map[string]function
}{byKey: map[string]function{}}

const mostFunctions = 1024

// key appends all that a function depends on. Only the expression, which comes last, can have a zero byte.
func (s scope) key(key []byte, name, expr string, result kind) []byte {
	add := func(text string, k kind, number int) {
		key = append(append(key, text...), 0, byte(k.scalar), byte(k.lanes), choose[byte](k.complex, 1, 0), byte(number))
	}
	add(name, result, choose(s.double, 1, 0)+choose(s.complex, 2, 0))
	for _, p := range s.parameters {
		add(p.name, p.kind, p.axes)
		add(p.table, kind{}, 0)
	}
	add("", kind{}, 0)
	add(s.library, kind{}, 0)
	return append(key, expr...)
}

func (s scope) write(j *job.Job, name, expr string, result kind) function {
	code := j.Expression(expr)
	if j.Err != nil {
		return function{}
	}
	s.complex = s.complex || result.complex || slices.Contains(job.Names(code), "complex")
	e := s.checked(j, code)
	if s.double && j.Err == nil {
		code = withDoubleLiterals(code)
		e = s.checked(j, code)
	}
	if j.Err != nil {
		return function{}
	}
	j.Require(!e.kind.complex || result.complex, "the expression %q is complex, and the destination is not; take abs, real or imag of it", expr)
	j.Require(e.kind.lanes == 1 || e.kind.glsl() == result.glsl(), "the expression %q gives a %s, and an element is one number", expr, e.kind.glsl())
	if e.rewritten != "" {
		code = e.rewritten
	}
	text := s.around(result.glsl()+" "+name,
		e.kind.glsl()+" "+name+"Value =\n#line 1 \"expression\"\n"+code+"\n#line 1 \"array\"\n; return "+result.convert(name+"Value", e.kind)+";")
	return function{text, e.module}
}

// around returns a function of the scope's parameters, after the library that it may call.
func (s scope) around(head, body string) string {
	var before, after strings.Builder
	var list []string
	if s.library != "" {
		before.WriteString("#include \"glsl/" + s.library + "\"\n")
	}
	if s.double {
		before.WriteString("#include \"glsl/double.glsl\"\n")
	}
	if s.complex {
		before.WriteString("#include \"glsl/complex.glsl\"\n#define abs magnitude\n")
		after.WriteString("#undef abs\n")
	}
	for _, p := range s.parameters {
		if p.table == "" {
			list = append(list, p.kind.glsl()+" "+p.name)
			continue
		}
		// A macro with parameters leaves a swizzle of the same name alone.
		fmt.Fprintf(&before, "#include \"glsl/index.glsl\"\n%s %s(%s);\n#line 1 \"args\"\n#define %s(%s) %[2]s(%[6]s)\n",
			p.kind.glsl(), p.table, listOf(p.axes, "int c%d"), p.name, listOf(p.axes, "c%d"), listOf(p.axes, "integerIndex(c%d)"))
		fmt.Fprintf(&after, "#undef %s\n", p.name)
	}
	return before.String() + head + "(\n#line 1 \"args\"\n" + strings.Join(list, ", ") + "\n#line 1 \"array\"\n) { " + body + "\n}\n" + after.String()
}

// listOf formats each number from 0 up to n, with commas between.
func listOf(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ", ")
}

// An expression is a caller's text that has been compiled by itself.
type expression struct {
	module    *tree.Module
	kind      kind
	rewritten string // with calls for its complex arithmetic, if it has any
}

func (s scope) checked(j *job.Job, code string) expression {
	var tail, zeros []string
	for _, p := range s.parameters {
		if p.table == "" {
			zeros = append(zeros, p.kind.glsl()+"(0)")
		} else {
			tail = append(tail, fmt.Sprintf("%s %s(%s) { return %[1]s(0); }\n", p.kind.glsl(), p.table, listOf(p.axes, "int c%d")))
		}
	}
	// After a comma it can be no declaration, and keeps its type.
	source := s.around("void expression", "gl_LocalInvocationIndex,\n#line 1 \"expression\"\n"+code+";") +
		strings.Join(tail, "") + "layout(local_size_x = 1) in;\nvoid main() { expression(" + strings.Join(zeros, ", ") + "); }\n"
	e, err := s.compile(source)
	j.Note(job.Reworded(err))
	return e
}

func (s scope) compile(source string) (e expression, err error) {
	program, err := shaders.Parse("array", source, shaders.Options{FS: folder, IncludeDirs: []string{"."}})
	if err != nil {
		return e, err
	}
	e.module = program.Module
	body := e.module.Funcs[slices.IndexFunc(e.module.Funcs, func(f *tree.Func) bool { return f.Name == "expression" })].Body
	var value tree.Expr
	tree.Roots(body, func(root *tree.Expr) { value = *root })
	whole := value.(*tree.Comma)
	report := &diag.Reporter{Files: e.module.Files}
	if _, listed := whole.X.(*tree.Comma); listed {
		report.Errorf(whole.Pos(), "this is a list of expressions; give one for each destination")
	}
	value = whole.Y
	tree.Inspect(value, func(part tree.Expr) bool {
		switch part := part.(type) {
		case *tree.Assign, *tree.IncDec:
			report.Errorf(part.Pos(), "an expression cannot assign; to compare, write ==")
		case *tree.Ref:
			if !slices.ContainsFunc(s.parameters, func(p parameter) bool { return p.name == part.Var.Name }) {
				report.Errorf(part.Pos(), "%s means nothing in an expression; for the position use i, or i0, i1 and so on", part.Var.Name)
			}
		}
		return true
	})
	t := value.Type()
	if t.Class != tree.Scalar && t.Class != tree.Vector {
		report.Errorf(value.Pos(), "the expression gives a %v, and an element is one number", t)
	}
	if e.kind = (kind{scalar: t.Kind, lanes: t.Rows}); s.complex && report.Err() == nil {
		e.rewritten, e.kind.complex = complexWriter{s.parameters, report}.write(value)
	}
	return e, report.Err()
}

// A token here is a name, an integer, or a float with its suffix.
var token = regexp.MustCompile(`[A-Za-z_]\w*|0[xX]\w*|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\w*`)

// withDoubleLiterals gives each float that has no suffix that of a double.
func withDoubleLiterals(code string) string {
	return token.ReplaceAllStringFunc(code, func(t string) string {
		return t + choose(strings.ContainsAny(t, ".eE") && strings.Trim(t, "0123456789.eE+-") == "" && !strings.ContainsAny(t[:1], "eE"), "lf", "")
	})
}
