package check

import (
	"cmp"
	"strings"
	"sync"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// builtinFunction is a name in signatureTable. Its lines are expanded on first use.
type builtinFunction struct {
	fn       tree.Function
	lines    []string
	once     sync.Once
	expanded []*signature
}

var builtinFunctions = sync.OnceValue(func() map[string]*builtinFunction {
	functions := make(map[string]*builtinFunction, 320)
	named := make(map[string]tree.Function, 320)
	for fn := range tree.Functions() {
		named[fn.String()] = fn
	}
	for line := range strings.SplitSeq(signatureTable, "\n") {
		names, rest, fixed := strings.Cut(line, "|")
		for name := range strings.FieldsSeq(names) {
			name, canonical, _ := strings.Cut(name, "=")
			f := functions[name]
			if f == nil {
				f = &builtinFunction{fn: named[cmp.Or(canonical, name)]}
				functions[name] = f
			}
			if fixed {
				f.lines = append(f.lines, rest)
			}
		}
	}
	return functions
})

// overloads returns the signatures that a call with these arguments may mean.
func (f *builtinFunction) overloads(args []tree.Expr) []*signature {
	switch {
	case f.lines != nil:
		f.once.Do(func() {
			for _, line := range f.lines {
				f.expanded = append(f.expanded, expand(f.fn, line)...)
			}
		})
		return f.expanded
	case f.fn == tree.FnPrintf:
		types := []*tree.Type{tree.StringType}
		for _, x := range args[min(1, len(args)):] {
			if t := x.Type(); t.Class == tree.Scalar || t.Class == tree.Vector {
				types = append(types, t)
			}
		}
		return one(tree.VoidType, types...)
	case f.fn == tree.FnNonuniform && len(args) == 0:
		return one(intType, intType)
	case f.fn == tree.FnNonuniform:
		return one(args[0].Type(), args[0].Type())
	case len(args) == 0, f.fn.Class() == tree.ClassCooperative: // see matrixCall
		return nil
	case (&tree.Builtin{Fn: f.fn}).IsImage():
		return imageOverloads(f.fn, args[0].Type())
	}
	return textureOverloads(f.fn, args[0].Type())
}

// one returns a list of one signature, all of whose parameters are inputs.
func one(result *tree.Type, params ...*tree.Type) []*signature {
	s := &signature{result: result}
	for _, t := range params {
		s.params = append(s.params, parameter{Type: t})
	}
	return []*signature{s}
}

func kindOf(letter byte) tree.Kind { return tree.Kind(strings.IndexByte(kindLetters, letter)) }

// expand returns the overloads of a line of signatureTable, given from its kinds on.
func expand(fn tree.Function, line string) (list []*signature) {
	kinds, rest, _ := strings.Cut(line, "|")
	words := strings.Fields(rest)
	for _, letter := range []byte(strings.TrimSpace(kinds)) {
		for _, shape := range shapesOf(rest) {
			generic := tree.MatrixOf(kindOf(letter), shape[0], shape[1])
			s := &signature{result: instantiate(words[0], generic)}
			for i, word := range words[1:] {
				p := parameter{Type: instantiate(word, generic)}
				if p.IsNumeric() { // a handle is not written, whatever happens to its memory
					p.direction = fn.Direction(i)
				}
				s.params = append(s.params, p)
			}
			list = append(list, s)
		}
	}
	return list
}

// shapesOf returns the columns and rows that a line's types range over.
func shapesOf(types string) [][2]int {
	switch {
	case strings.Contains(types, "M"):
		return [][2]int{{2, 2}, {2, 3}, {2, 4}, {3, 2}, {3, 3}, {3, 4}, {4, 2}, {4, 3}, {4, 4}}
	case strings.Contains(types, "Q"):
		return [][2]int{{2, 2}, {3, 3}, {4, 4}}
	case strings.Contains(types, "V"):
		return [][2]int{{1, 2}, {1, 3}, {1, 4}}
	case strings.Contains(types, "T"):
		return [][2]int{{1, 1}, {1, 2}, {1, 3}, {1, 4}}
	}
	return [][2]int{{1, 1}}
}

func instantiate(word string, generic *tree.Type) *tree.Type {
	kind := generic.Kind
	if len(word) == 2 {
		kind = kindOf(word[1])
	}
	switch word[0] {
	case 'S':
		return tree.ScalarOf(kind)
	case 'T', 'V', 'M', 'Q':
		return generic.WithKind(kind)
	case 'N':
		return tree.MatrixOf(kind, generic.Rows, generic.Cols)
	case 'C':
		return tree.VectorOf(kind, generic.Rows)
	case 'R':
		return tree.VectorOf(kind, generic.Cols)
	}
	return cmp.Or(builtinTypes()[word].Type, tree.StringType)
}

// builtin applies the rules that a signature cannot state.
func (c *checker) builtin(b *tree.Builtin, e *syntax.Expr) tree.Expr {
	switch {
	case b.IsImage():
		c.checkImageCall(b, e)
	case b.IsTexture():
		c.checkTextureCall(b, e)
	case b.IsSubgroup():
		c.checkSubgroupCall(b, e)
	case b.Fn.Class() == tree.ClassAtomic:
		c.checkAtomic(b, e)
	case b.IsBarrier() || b.IsFence():
		c.checkScopes(b, 0, e)
	}
	if x := c.standardForm(b); x != nil {
		return x
	}
	if b.T.Class == tree.Void || b.IsSubgroup() {
		return b
	}
	return c.fold(b)
}

func (c *checker) constantArgument(b *tree.Builtin, i int, what string, e *syntax.Expr) *tree.Const {
	k, ok := b.Args[i].(*tree.Const)
	if !ok {
		c.fail(e.Args[i].Start(), "the %s of %s must be a constant expression; use a literal or a const variable", what, e.X.Text)
	}
	return k
}

func (c *checker) checkAtomic(b *tree.Builtin, e *syntax.Expr) {
	if v := tree.Root(b.Args[0]); v == nil || v.Space != tree.Storage && v.Space != tree.Shared {
		c.fail(e.Args[0].Start(), "%s works only on a member of a buffer block or on a shared variable; name that memory here, not a copy or a parameter", b.Fn)
	}
	c.checkScopes(b, 1+b.Fn.Action().Operands(), e)
}

// checkScopes checks the arguments of GL_KHR_memory_scope_semantics, which start at first.
func (c *checker) checkScopes(b *tree.Builtin, first int, e *syntax.Expr) {
	for i := first; i < len(b.Args); i++ {
		c.constantArgument(b, i, "scope and semantics", e)
	}
}

func (c *checker) checkSubgroupCall(b *tree.Builtin, e *syntax.Expr) {
	switch last := len(b.Args) - 1; {
	case b.Fn == tree.FnSubgroupBroadcast:
		if _, constant := b.Args[1].(*tree.Const); !constant { // allowed from SPIR-V 1.5 on, but not in WGSL
			b.Fn = tree.FnSubgroupShuffle
		}
	case b.Fn == tree.FnSubgroupQuadBroadcast:
		if integer(c.constantArgument(b, 1, "id", e)) > 3 {
			c.fail(e.Args[1].Start(), "a quad has four invocations; use an id from 0 to 3")
		}
	case b.Fn.Has(tree.Clustered):
		if n := integer(c.constantArgument(b, last, "cluster size", e)); n == 0 || n&(n-1) != 0 {
			c.fail(e.Args[last].Start(), "the cluster size is %d; make it a power of two", n)
		}
	}
}

// foreignFunction advises on a function of another stage or language.
func foreignFunction(name string) string {
	switch {
	case strings.HasPrefix(name, "dFd"), strings.HasPrefix(name, "fwidth"), name == "textureQueryLod":
		return "derivatives exist only in fragment shaders: compute the difference, and sample with textureLod or textureGrad"
	case name == "saturate":
		return "in GLSL it is clamp(x, 0.0, 1.0)"
	}
	for pair := range strings.FieldsSeq("lerp=mix frac=fract rsqrt=inversesqrt atan2=atan fmod=mod fabs=abs mad=fma printf=debugPrintfEXT __syncthreads=barrier") {
		if foreign, ours, _ := strings.Cut(pair, "="); foreign == name {
			return "in GLSL it is " + ours
		}
	}
	return ""
}
