package check

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// arrayConstructor resolves the T[n]... before a constructor's arguments.
func (c *checker) arrayConstructor(e *syntax.Expr) *tree.Type {
	var dims []*syntax.Expr
	for ; e.Kind == syntax.Index; e = e.X {
		dims = append(dims, e.Y)
	}
	if e.Kind != syntax.Name {
		c.fail(e.Start(), "this is not a function and cannot be called; is an operator missing before the '('?")
	}
	slices.Reverse(dims)
	return c.arrayOf(c.writtenType(syntax.Ident{Text: e.Text, Pos: e.Pos}, e.Args), dims, e.Pos)
}

// construct checks a constructor (GLSL 4.60, section 5.4).
func (c *checker) construct(t *tree.Type, e *syntax.Expr) tree.Expr {
	switch {
	case len(e.Args) == 0:
		c.fail(e.Pos, "the constructor of %s has no arguments; give it its values", t)
	case t.Class == tree.Combined:
		return c.combine(t, e)
	case t.Class == tree.Void || c.measure(t).opaque:
		c.fail(e.Pos, "%s cannot be constructed; declare it as a uniform", a(t))
	case isCooperative(t):
		return c.constructMatrix(t, e)
	case !t.IsNumeric():
		return c.aggregate(t, e)
	}
	args := make([]tree.Expr, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = c.value(arg); !args[i].Type().IsNumeric() {
			c.fail(arg.Start(), "%s cannot be made from %s; pass its members or elements", a(t), a(args[i].Type()))
		}
	}
	c.countComponents(t, args, e)
	if x := args[0]; len(args) == 1 {
		switch from := x.Type(); {
		case from.WithKind(t.Kind) == t:
			return c.cast(x, t.Kind)
		case from.Class == tree.Matrix && t.Class == tree.Scalar:
			x = c.fold(tree.NewIndex(x, tree.NewInt(0)))
			fallthrough
		case from.Class == tree.Vector && t.Class != tree.Matrix:
			return c.cast(c.fold(tree.NewSwizzle(x, []int{0, 1, 2}[:t.Rows]...)), t.Kind)
		}
	}
	for i, x := range args {
		if from := x.Type(); from.Class == tree.Matrix && t.Class == tree.Vector { // there are no integer matrices to convert to
			x = c.fold(tree.NewConstruct(tree.VectorOf(from.Kind, 4), x))
		}
		args[i] = c.cast(x, t.Kind)
	}
	if len(args) == 1 && args[0].Type() == t {
		return args[0]
	}
	return c.fold(&tree.Construct{Node: tree.Node{At: e.Pos, T: t}, Args: args})
}

// countComponents checks that the arguments fill t, and that each is used.
func (c *checker) countComponents(t *tree.Type, args []tree.Expr, e *syntax.Expr) {
	need, have := t.Components(), 0
	for i, x := range args {
		if have >= need {
			c.fail(e.Args[i].Start(), "%s is already full before this argument; remove it", a(t))
		}
		if t.Class == tree.Matrix && x.Type().Class == tree.Matrix {
			if len(args) > 1 {
				c.fail(e.Args[i].Start(), "a matrix made from a matrix takes no other arguments; pass its columns")
			}
			return
		}
		have += x.Type().Components()
	}
	if have < need && have > 1 {
		c.fail(e.Pos, "%s needs %d components, and these arguments have %d; add the rest", a(t), need, have)
	}
}

// combine checks Vulkan's sampler2D(texture, sampler).
func (c *checker) combine(t *tree.Type, e *syntax.Expr) tree.Expr {
	texture := *t
	texture.Class, texture.Shadow = tree.Texture, false
	if len(e.Args) == 2 {
		if x, s := c.expr(e.Args[0]), c.expr(e.Args[1]); x.Type().Equal(&texture) && s.Type().Class == tree.Sampler {
			return &tree.Construct{Node: tree.Node{At: e.Pos, T: t}, Args: []tree.Expr{x, s}}
		}
	}
	c.fail(e.Pos, "%s is made from %s and a sampler; pass those two", a(t), a(&texture))
	return nil
}

// initializer checks the first value of a t, whose empty dimensions it fills in.
func (c *checker) initializer(t *tree.Type, e *syntax.Expr) tree.Expr {
	return c.item(t, e, "the variable")
}

func (c *checker) item(t *tree.Type, e *syntax.Expr, what string) tree.Expr {
	if e.Kind != syntax.List {
		x := c.value(e)
		if fitsUnsized(x.Type(), t) {
			return x
		}
		return c.coerce(x, t, e, what)
	}
	switch {
	case len(e.Args) == 0 && isSized(t): // GL_EXT_null_initializer
		return c.zero(t, e.Pos)
	case len(e.Args) == 0:
		c.fail(e.Pos, "an empty list cannot give the array its size; add the size")
	case t.Class == tree.Scalar, isCooperative(t):
		c.fail(e.Pos, "%s is not initialized with a list; remove the braces", a(t))
	}
	return c.aggregate(t, e)
}

// fitsUnsized reports whether t is pattern once that has all its sizes.
func fitsUnsized(t, pattern *tree.Type) bool {
	if t.Class == tree.Array && pattern.Class == tree.Array {
		return (pattern.Len == 0 || pattern.Len == t.Len) && fitsUnsized(t.Elem, pattern.Elem)
	}
	return t.Equal(pattern)
}

// aggregate builds a t from one argument for each of its members or items.
func (c *checker) aggregate(t *tree.Type, e *syntax.Expr) tree.Expr {
	need, what := t.Items(), "each element"
	if t.Class == tree.Struct {
		need = len(t.Fields)
	}
	if need != 0 && need != len(e.Args) {
		c.fail(e.Pos, "%s takes %d values, and here are %d; give one for each member or element", a(t), need, len(e.Args))
	}
	args, item := make([]tree.Expr, len(e.Args)), t.Item()
	for i, arg := range e.Args {
		if t.Class == tree.Struct {
			item, what = t.Fields[i].Type, "member '"+t.Fields[i].Name+"'"
		}
		args[i] = c.item(item, arg, what)
		item = args[i].Type()
	}
	if !isSized(t) {
		t = tree.ArrayOf(item, len(args))
	}
	c.checkValueSize(t, e.Pos)
	return c.fold(&tree.Construct{Node: tree.Node{At: e.Pos, T: t}, Args: args})
}

// cast is convert for the argument of a constructor.
func (c *checker) cast(x tree.Expr, kind tree.Kind) tree.Expr {
	converted := c.convert(x, kind)
	if e, ok := converted.(*tree.Convert); ok && converted != x {
		e.Explicit = true
	}
	return converted
}
