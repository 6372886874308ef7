package wgsl

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

const (
	indent    = "    "
	lineWidth = 90 // past which a list is broken into lines
)

// level says how loosely an expression binds.
type level uint8

const (
	primary level = iota
	unary
	product
	sum
	comparison
	logicalAnd
	logicalOr
	bitwise // and shifts: WGSL mixes neither with other operators
)

// code is a written expression.
type code struct {
	text  string
	level level
	// constant says that WGSL evaluates the expression when it compiles it, and so
	// refuses an overflow or a division by zero that GLSL lets pass.
	constant bool
}

// within returns the text of c for a place that takes expressions up to a level.
func (c code) within(most level) string {
	if c.level > most {
		return "(" + c.text + ")"
	}
	return c.text
}

// then returns c with a selector, such as ".x" or "[2]", after it.
func (c code) then(selector string) code {
	return code{text: c.within(primary) + selector, constant: c.constant}
}

func call(name string, args ...code) code {
	var b strings.Builder
	b.WriteString(name)
	b.WriteByte('(')
	for i, arg := range args {
		if i > 0 {
			b.WriteString(", ")
		}
		if i < len(args)-1 && arg.level >= comparison && strings.Contains(arg.text, " < ") {
			b.WriteString(arg.within(sum)) // WGSL would read a < b, c > d as a template
		} else {
			b.WriteString(arg.text)
		}
	}
	b.WriteByte(')')
	return code{text: b.String()}
}

func construct(typeName string, args ...code) code {
	c := call(typeName, args...)
	c.constant = allConstant(args)
	return c
}

func allConstant(list []code) bool {
	return !slices.ContainsFunc(list, func(c code) bool { return !c.constant })
}

func infix(x code, op tree.Op, y code) code {
	var at, left, right level
	switch op {
	case tree.Mul, tree.Div, tree.Rem:
		at, left, right = product, product, unary
	case tree.Add, tree.Sub:
		at, left, right = sum, sum, product
	case tree.Eq, tree.Ne, tree.Lt, tree.Le, tree.Gt, tree.Ge:
		at, left, right = comparison, sum, sum
	case tree.And, tree.Or:
		if at, left, right = logicalAnd, comparison, comparison; op == tree.Or {
			at = logicalOr
		}
		if x.level == at {
			left = at
		}
	default:
		at, left, right = bitwise, unary, unary
	}
	return code{text: x.within(left) + " " + string(op) + " " + y.within(right), level: at, constant: x.constant && y.constant}
}

// define adds a declaration to a section, unless it is there, and returns its name.
func (w *writer) define(section *[]string, keyword, want, rest string) string {
	key := want + rest
	if w.defined[key] == "" {
		w.defined[key] = w.namer.Global(identifier(want))
		*section = append(*section, keyword+" "+w.defined[key]+rest)
	}
	return w.defined[key]
}

// helper defines a function and returns its name. In the text, #name stands for a
// parameter or local that must not hide any of the author's names.
func (w *writer) helper(want, signature string, body ...string) string {
	text := signature + " {\n" + indent + strings.ReplaceAll(strings.Join(body, "\n"), "\n", "\n"+indent) + "\n}"
	return w.define(&w.helpers, "fn", want, fill(text, '#', func(name, _, _ string) string {
		for w.globals[name] {
			name += "_"
		}
		return name
	}))
}

// fill replaces each word of text that follows mark. It passes replace the word
// and the text on either side.
func fill(text string, mark byte, replace func(word, before, after string) string) string {
	var b strings.Builder
	for {
		i := strings.IndexByte(text, mark)
		if i < 0 {
			return b.String() + text
		}
		end := i + 1
		for end < len(text) && isAlphanumeric(text[end]) {
			end++
		}
		b.WriteString(text[:i])
		b.WriteString(replace(text[i+1:end], text[:i], text[end:]))
		text = text[end:]
	}
}

func isAlphanumeric(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' }

// argument is a value for the #name in a template.
type argument struct {
	name string
	t    *tree.Type
	code
}

// substitute puts the arguments into a template.
func substitute(template string, args []argument) string {
	return fill(template, '#', func(name, before, after string) string {
		arg := args[slices.IndexFunc(args, func(a argument) bool { return a.name == name })]
		opens := strings.HasSuffix(before, "(") || strings.HasSuffix(before, "[") || strings.HasSuffix(before, ", ")
		if opens && after != "" && strings.Contains(",)]", after[:1]) && !strings.Contains(arg.text, " < ") {
			return arg.text
		}
		return arg.within(primary)
	})
}

// outline returns a call of a helper that has the arguments as its parameters.
func (w *writer) outline(want string, result *tree.Type, args []argument, body ...string) code {
	params, values := make([]string, len(args)), make([]code, len(args))
	for i, arg := range args {
		params[i], values[i] = "#"+arg.name+": "+w.typeName(arg.t), arg.code
	}
	signature := "(" + strings.Join(params, ", ") + ")"
	if result.Class != tree.Void {
		signature += " -> " + w.resultName(result)
	}
	return w.result(result, call(w.helper(want, signature, body...), values...))
}

// apply writes an expression from a template that has the form of a call: in place
// if that repeats no argument, and else in a helper.
func (w *writer) apply(want string, result *tree.Type, args []argument, template string) code {
	seen, repeats := map[string]bool{}, false
	fill(template, '#', func(name, _, _ string) string {
		repeats, seen[name] = repeats || seen[name], true
		return ""
	})
	if repeats {
		return w.outline(want, result, args, w.returning(result, template))
	}
	return code{text: substitute(template, args)}
}

// deferred hides a constant from the compiler, so that it cannot refuse the value.
func (w *writer) deferred(c code, t *tree.Type) code {
	if !c.constant {
		return c
	}
	return w.outline("runtime_"+w.tag(t), t, []argument{{"value", t, c}}, w.returning(t, "#value"))
}

// widen returns the scalar or vector c, of type t, as a vector of n components.
func (w *writer) widen(c code, t *tree.Type, n int) code {
	if t.Rows == n {
		return c
	}
	return construct(w.typeName(tree.VectorOf(t.Kind, n)), c)
}

// as returns c, of type t, converted to another kind.
func (w *writer) as(k tree.Kind, c code, t *tree.Type) code {
	if t.Kind == k {
		return c
	}
	return construct(w.typeName(t.WithKind(k)), c)
}

// unsigned writes an integer expression as a u32, or a vector of them.
func (w *writer) unsigned(e tree.Expr) code {
	if c, ok := e.(*tree.Const); ok && c.T.Kind == tree.Int {
		return w.literal(c.T.WithKind(tree.Uint), c.Bits)
	}
	return w.as(tree.Uint, w.expr(e), e.Type())
}

func lanes(list ...int) string {
	text := []byte{'.'}
	for _, lane := range list {
		text = append(text, "xyzw"[lane])
	}
	return string(text)
}

// leading returns the selector of the first n of a vector's total components.
func leading(n, total int) string {
	if n == total {
		return ""
	}
	return ".xyzw"[:n+1]
}
