package job

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// partsWords reports whether r can be no part of a name or a number.
func partsWords(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// Function returns a GLSL function, named "expression", whose body is the caller's expression.
// Messages give positions within the expression, or in "args" for a parameter.
func (j *Job) Function(resultType string, params []string, expr string) string {
	return resultType + " expression(\n#line 1 \"args\"\n" + strings.Join(params, ", ") +
		"\n) { return\n#line 1 \"expression\"\n" + j.Expression(expr) + ";\n}\n#line 1 \"" + j.folder.Package + "\"\n"
}

// Expression checks that a caller's text can be nothing more than an expression, and returns it up to its last token.
func (j *Job) Expression(expr string) string {
	code, closed := withoutComments(expr)
	j.Require(closed, "the expression has a /* comment with no end; close it with */")
	j.Require(code != "", "the expression is empty; give one in GLSL, such as \"a + b\"")
	// A backslash joins lines even in a comment.
	if stray := max(strings.IndexAny(code, ";{}#\""), strings.IndexAny(expr, "\\\x00")); stray >= 0 {
		j.Require(false, "the expression has %q at byte %d; it must be one GLSL expression, with no statement or directive", expr[stray], stray)
	}
	return expr[:len(code)]
}

// Plain returns an expression without its comments and spaces, to compare it with known ones.
func Plain(expr string) string {
	code, _ := withoutComments(expr)
	return strings.Join(strings.Fields(code), "")
}

// Names returns the words of an expression, outside its comments.
func Names(expr string) []string {
	code, _ := withoutComments(expr)
	return strings.FieldsFunc(code, partsWords)
}

// Reworded returns a compiler's error in which the messages about a caller's expression speak of that alone, and not
// of the shader round it. It returns any other error as it is.
func Reworded(err error) error {
	list, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	list = slices.Clone(list)
	for i := range list {
		if d := &list[i]; d.File == "expression" {
			d.Source, d.Message = strings.TrimSuffix(d.Source, ";"), rewording.Replace(d.Message)
		}
	}
	return &compute.Error{Kind: compute.ErrCompile, Cause: list}
}

var rewording = strings.NewReplacer("found ';'", "found the end", "expected ';'", "expected an operator or the end",
	"declare it above this line", "pass it in args", "the result of 'expression' is", "the result must be")

// FitsFloat32 reports whether v stays finite as a float32, if it is.
func FitsFloat32(v float64) bool { return math.IsInf(v, 0) || !math.IsInf(float64(float32(v)), 0) }

// Traits are what is known of an operator of a and b.
type Traits struct {
	Commutes, Adds bool
	// OnFloats is the function of order.glsl that stands for it on floats, if any, as GLSL's min and max pass over a NaN.
	OnFloats string
}

// TraitsOf recognises the usual operators. Of any other, nothing is known.
func TraitsOf(expr string) Traits {
	switch Plain(expr) {
	case "a+b":
		return Traits{Commutes: true, Adds: true}
	case "a*b", "a&b", "a|b", "a^b":
		return Traits{Commutes: true}
	case "min(a,b)":
		return Traits{Commutes: true, OnFloats: "least"}
	case "max(a,b)":
		return Traits{Commutes: true, OnFloats: "greatest"}
	}
	return Traits{}
}

// withoutComments returns expr up to its last token, with a space for each byte of a comment.
func withoutComments(expr string) (code string, closed bool) {
	if !strings.Contains(expr, "/") {
		return strings.TrimRight(expr, " \t\r\n"), true
	}
	text := []byte(expr)
	for i := 0; i < len(expr); i++ {
		var length int
		switch rest := expr[i:]; {
		case strings.HasPrefix(rest, "//"):
			length = strings.IndexAny(rest+"\n", "\r\n")
		case strings.HasPrefix(rest, "/*"):
			inside, _, found := strings.Cut(rest[2:], "*/")
			if !found {
				return "", false
			}
			length = len(inside) + len("/**/")
		default:
			continue
		}
		copy(text[i:], strings.Repeat(" ", length))
		i += length - 1
	}
	return strings.TrimRight(string(text), " \t\r\n"), true
}

// RequireName fails the job unless an argument's name is one that GLSL could have.
func (j *Job) RequireName(name string) {
	if name == "" || name[0] <= '9' || strings.ContainsFunc(name, partsWords) {
		j.Require(false, "the argument %q is not a GLSL name; use letters, digits and _, and start with a letter", name)
	}
}

// Sorted appends a map's names in order.
func Sorted(names []string, of map[string]any) []string {
	for name := range of {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
