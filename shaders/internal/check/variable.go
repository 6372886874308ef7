package check

import (
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// declared is one variable of a declaration, with its initializer checked.
type declared struct {
	*tree.Var
	q    *qualifiers
	src  *syntax.Declarator
	init tree.Expr
}

// variables checks a declaration, and has define place each of its variables.
func (c *checker) variables(d *syntax.Decl, define func(declared)) {
	var q *qualifiers
	var base *tree.Type
	ok := c.try(func() {
		base, q = c.typeOf(&d.Type), c.qualifiers(d.Qualifiers)
		if len(d.Names) == 0 {
			c.nameless(q, base, d)
		}
	})
	for i := range d.Names {
		n := &d.Names[i]
		if !ok || !c.try(func() { c.variable(q, base, n, define) }) {
			c.poison(n.Name)
		}
	}
}

// nameless checks a declaration with no variables: a struct, a default precision, or the next counter's offset.
func (c *checker) nameless(q *qualifiers, t *tree.Type, d *syntax.Decl) {
	switch {
	case t.Class == tree.AtomicCounter && q.has&qOffset != 0:
		q.allow(c, "an atomic counter", qUniform|qPrecision|qBinding|qOffset)
		c.counterOffsets[max(q.binding, 0)] = q.offset
	case q.has&(qStorage&^qUniform) != 0:
		c.fail(d.Type.Name.Pos, "this declares nothing; add a name, or the block's members in braces")
	}
}

func (c *checker) variable(q *qualifiers, base *tree.Type, n *syntax.Declarator, define func(declared)) {
	t := c.arrayOf(base, n.Dims, n.Name.Pos)
	if t.Class == tree.Void {
		c.fail(n.Name.Pos, "variable '%s' cannot be void; give it a type", n.Name.Text)
	}
	if c.measure(t).opaque && (q.has&qUniform == 0 || n.Init != nil) {
		c.fail(n.Name.Pos, "a variable of type %s must be a uniform with no initializer, or a function's parameter; declare '%s' so", t, n.Name.Text)
	}
	if n.Init == nil && q.has&qConst != 0 {
		c.fail(n.Name.Pos, "constant '%s' has no value; add an initializer", n.Name.Text)
	}
	if n.Init == nil && c.resize(n.Name, t) {
		return
	}
	c.checkValueSize(t, n.Name.Pos)
	var init tree.Expr
	switch {
	case n.Init == nil:
		t = c.implicitlySized(t, n.Name)
	case q.has&qConst != 0 || !isSized(t):
		init = c.initializer(t, n.Init)
		t = init.Type()
	default: // the type is known, so later uses can still be checked
		c.try(func() { init = c.initializer(t, n.Init) })
	}
	v := &tree.Var{Name: n.Name.Text, Type: t, At: n.Name.Pos, Binding: -1, Precise: c.isPrecise(q)}
	define(declared{v, q, n, init})
}

// implicitlySized gives an array with no size one that grows to fit the constant
// indices used on it (GLSL 4.60, section 4.1.9).
func (c *checker) implicitlySized(t *tree.Type, name syntax.Ident) *tree.Type {
	if isSized(t) {
		return t
	}
	if c.m.ES {
		c.fail(name.Pos, "array '%s' needs a size; in GLSL ES only the last member of a buffer block may leave it out", name.Text)
	}
	c.checkInnerSizes(t, name)
	t = tree.ArrayOf(t.Elem, 1)
	c.implicit[t] = true
	return t
}

func (c *checker) checkInnerSizes(t *tree.Type, name syntax.Ident) {
	if !isSized(t.Elem) {
		c.fail(name.Pos, "only the first dimension of '%s' may be left empty; give the others a size", name.Text)
	}
}

// resize handles a declaration that gives a size to an array declared without one.
func (c *checker) resize(name syntax.Ident, t *tree.Type) bool {
	sym := c.inThisScope(name.Text)
	if sym == nil || sym.v == nil || t.Class != tree.Array {
		return false
	}
	old := sym.v.Type
	if sym.isMember {
		old = old.Fields[sym.member].Type
	}
	if !c.implicit[old] || !old.Elem.Equal(t.Elem) || t.Len < old.Len {
		return false
	}
	c.checkValueSize(t, name.Pos)
	old.Len = t.Len
	delete(c.implicit, old)
	return true
}

// makeConstant makes d a Constant if it is const and its value is known.
func (c *checker) makeConstant(d declared) bool {
	k, known := d.init.(*tree.Const)
	if !known || d.q.has&qConst == 0 {
		return false
	}
	d.Space, d.Init = tree.Constant, k
	return true
}

func (c *checker) local(d declared) tree.Stmt {
	if d.q.has&(qShared|qUniform|qBuffer) != 0 {
		c.fail(d.q.pos(qStorage), "'%s' cannot be declared inside a function with this qualifier; move it to the top level", d.Name)
	}
	d.q.allow(c, "a local variable", qConst|qPrecision|qPrecise)
	c.declare(d.src.Name).v = d.Var
	if c.makeConstant(d) {
		return &tree.Decl{Var: d.Var}
	}
	d.Immutable = d.q.has&qConst != 0
	return &tree.Decl{Var: d.Var, Init: d.init}
}

func (c *checker) global(d declared) {
	switch has := d.q.has; {
	case has&(qIn|qOut) != 0:
		c.fail(d.q.pos(qStorage), "a compute shader has no in or out variables; put '%s' in a buffer block", d.Name)
	case has&qBuffer != 0:
		c.fail(d.At, "a buffer variable must be in a block; write buffer Name { %s %s; };", d.Type.Base(), d.Name)
	case has&qUniform != 0:
		c.uniform(d)
		return
	case has&qShared != 0:
		d.q.allow(c, "a shared variable", qShared|qPrecision|qPrecise|qMemory)
		if init := d.src.Init; init != nil && (init.Kind != syntax.List || len(init.Args) > 0) {
			c.fail(init.Start(), "a shared variable cannot have an initializer other than {}; store to '%s' in main, then call barrier()", d.Name)
		}
		c.checkStorable(d.Type, d.At)
		d.Space, d.Init = tree.Shared, d.init
	case has&qConst != 0:
		d.q.allow(c, "a constant", qConst|qPrecision|qPrecise|qConstantID)
		if !c.makeConstant(d) {
			c.fail(d.src.Init.Start(), "the value of global constant '%s' is not a constant expression; remove const", d.Name)
		}
		if has&qConstantID != 0 {
			c.specialize(d.Var, d.q.specID)
		}
	default:
		d.q.allow(c, "a global variable", qPrecision|qPrecise)
		d.Space, d.Init = tree.Private, d.init
	}
	c.declare(d.src.Name).v = d.Var
	c.m.Globals = append(c.m.Globals, d.Var)
}

// defaults checks a declaration that has only qualifiers.
func (c *checker) defaults(d *syntax.Defaults) {
	q := c.qualifiers(d.Qualifiers)
	switch storage := q.has & qStorage; {
	case len(d.Names) > 0:
		q.allow(c, "a variable of a compute shader", qPrecise)
		for _, name := range d.Names {
			switch e := c.name(&syntax.Expr{Text: name.Text, Pos: name.Pos}).(type) {
			case *tree.Ref:
				e.Var.Precise = e.Var.Precise || c.isPrecise(q)
			case *tree.Member:
				f := &e.X.Type().Fields[e.Field]
				f.Precise = f.Precise || c.isPrecise(q)
			}
		}
	case !c.atTopLevel():
		c.fail(d.Pos, "this declaration belongs outside functions; move it to the top level")
	case storage == qIn:
		q.allow(c, "the workgroup's size", qIn|qLocalSize)
		c.declareLocalSize(q)
	case storage == qUniform || storage == qBuffer || storage == qShared:
		q.allow(c, "a default layout", storage|qPacking|qMatrix)
		c.defaultLayouts[storage] = c.defaultLayouts[storage].with(q)
	case q.has&qLocalSize != 0:
		c.fail(d.Pos, "the workgroup's size is an input; write layout(local_size_x = N) in;")
	default:
		c.fail(d.Pos, "these qualifiers declare nothing; add a type and a name")
	}
}
