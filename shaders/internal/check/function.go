package check

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// function is one of the author's functions, and its place in the call graph.
type function struct {
	*tree.Func
	signature
	formal   []*tree.Var // the parameters as written, before bundles are taken apart
	calls    []call
	operands int  // expressions in the body; after linking, in its callees too
	returns  bool // the body has a return statement

	unbounded *syntax.Expr // its first varying index into an array of resources with no size

	depth             int // of the calls under it
	visiting, visited bool
	reached           bool
}

type call struct {
	callee *function
	pos    diag.Pos
}

func (c *checker) function(d *syntax.Func) {
	if d.Body != nil && !c.atTopLevel() {
		c.fail(d.Name.Pos, "function '%s' is defined inside another; move it out, or look for a missing '}' above", d.Name.Text)
	}
	var f *function
	var head *tree.Func
	if !c.try(func() { head = c.prototype(d); f = c.overload(d, head) }) {
		c.poison(d.Name)
		return
	}
	if d.Body == nil {
		return
	}
	f.formal, f.At, f.Body = head.Params, head.At, &tree.Block{}
	f.Params = nil
	c.fn = f
	c.openScope()
	for _, p := range f.formal {
		c.try(func() { c.declareParameter(f, p) })
	}
	f.Body = c.statements(d.Body.Stmts)
	c.closeScope()
	c.fn = &c.globals
	if f.Result.Class == tree.Void || endsInReturn(f.Body) || c.r.Full() {
		return
	}
	if !f.returns {
		c.fail(d.Name.Pos, "function '%s' never returns its %s; add a return statement", f.Name, f.Result)
	}
	// GLSL leaves the result undefined if control reaches the end; WGSL forbids it.
	f.Body.List = append(f.Body.List, &tree.Return{At: d.Body.End, X: c.zero(f.Result, d.Body.End), Implicit: true})
}

func (c *checker) declareParameter(f *function, p *tree.Var) {
	sym := &symbol{}
	if p.Name == "" {
		p.Name = "unused"
	} else {
		sym = c.declare(syntax.Ident{Text: p.Name, Pos: p.At})
	}
	sym.v = p
	if c.isBundle(p.Type) {
		sym.handles = c.handleVariables(p, tree.Param)
	}
	if sym.handles == nil || hasData(p.Type) {
		f.Params = append(f.Params, p)
	}
	f.Params = append(f.Params, sym.handles...)
}

func endsInReturn(b *tree.Block) bool {
	if b == nil || len(b.List) == 0 {
		return false
	}
	switch last := b.List[len(b.List)-1].(type) {
	case *tree.Return:
		return true
	case *tree.Block:
		return endsInReturn(last)
	case *tree.If:
		return endsInReturn(last.Then) && endsInReturn(last.Else)
	}
	return false
}

func (c *checker) prototype(d *syntax.Func) *tree.Func {
	q := c.qualifiers(d.Qualifiers)
	q.allow(c, "a function's result", qPrecision|qPrecise|qConst)
	f := &tree.Func{Name: d.Name.Text, At: d.Name.Pos, Result: c.typeOf(&d.Result), Precise: c.isPrecise(q)}
	if !isSized(f.Result) || c.measure(f.Result).opaque {
		c.fail(d.Result.Name.Pos, "a function cannot return a %s; return data of a fixed size", f.Result)
	}
	c.checkValueSize(f.Result, d.Result.Name.Pos)
	if len(d.Params) > maxParameters {
		c.fail(f.At, "'%s' has more than the limit of %d parameters; pass a struct", f.Name, maxParameters)
	}
	for _, p := range d.Params {
		f.Params = append(f.Params, c.parameter(p))
	}
	if f.Name == "main" && (len(f.Params) > 0 || f.Result.Class != tree.Void) {
		c.fail(f.At, "main takes no parameters and returns nothing; write void main()")
	}
	return f
}

func (c *checker) parameter(d *syntax.Decl) *tree.Var {
	q, n := c.qualifiers(d.Qualifiers), d.Names[0]
	if d.Type.Struct != nil {
		c.fail(d.Type.Name.Pos, "a struct cannot be defined in a parameter list; define it before the function")
	}
	v := &tree.Var{
		Name: n.Name.Text, At: n.Name.Pos, Type: c.arrayOf(c.typeOf(&d.Type), n.Dims, n.Name.Pos), Space: tree.Param,
		Binding: -1, Immutable: q.has&qConst != 0, Precise: c.isPrecise(q),
	}
	allowed := qConst | qIn | qOut | qPrecision | qPrecise | qMemory
	if image := v.Type.Base(); image.Class == tree.Image {
		allowed |= qFormat
		c.checkFormat(q, image)
		v.Memory, v.Format = q.memory, q.format
	}
	q.allow(c, "a parameter", allowed)
	if q.has&qOut != 0 {
		v.Direction = tree.Out
		if q.has&qIn != 0 {
			v.Direction = tree.InOut
		}
	}
	switch {
	case v.Type.Class == tree.Void:
		c.fail(v.At, "a parameter cannot be void; give it a type")
	case !isSized(v.Type):
		c.fail(v.At, "an array parameter needs a size; add one, or use the buffer's array directly")
	case v.Direction != tree.In && (v.Immutable || c.measure(v.Type).opaque):
		c.fail(q.pos(qOut), "a const parameter, image or sampler cannot be out or inout; remove the qualifier")
	}
	c.checkValueSize(v.Type, v.At)
	return v
}

// overload returns the function that head declares, which an earlier prototype may have made.
func (c *checker) overload(d *syntax.Func, head *tree.Func) *function {
	sig := signature{result: head.Result}
	for _, p := range head.Params {
		sig.params = append(sig.params, parameter{p.Type, p.Direction})
	}
	// A prototype inside a function names a function of the top level.
	sym := c.names[head.Name]
	if sym == nil && !c.atTopLevel() {
		c.checkName(d.Name)
		sym = &symbol{Ident: d.Name}
		c.names[head.Name] = sym
	} else if sym == nil || sym.overloads == nil {
		sym = c.declare(d.Name)
	}
	for _, f := range sym.overloads {
		if !slices.EqualFunc(f.params, sig.params, func(a, b parameter) bool { return a.Equal(b.Type) }) {
			continue
		}
		switch {
		case !f.Result.Equal(head.Result):
			c.fail(head.At, "'%s' is declared at %s to return %s; overloads must differ in their parameters", f.Name, c.place(f.At), f.Result)
		case !slices.EqualFunc(f.params, sig.params, func(a, b parameter) bool { return a.direction == b.direction }):
			c.fail(head.At, "'%s' is declared at %s with other in and out qualifiers; make them agree", f.Name, c.place(f.At))
		case f.Body != nil && d.Body != nil:
			c.fail(head.At, "'%s' is already defined with these parameters, at %s; remove or rename one", f.Name, c.place(f.At))
		}
		f.Precise = f.Precise || head.Precise
		for i, p := range head.Params {
			p.Precise = p.Precise || f.formal[i].Precise
		}
		return f
	}
	if len(sym.overloads) == maxOverloads {
		c.fail(head.At, "'%s' has more than the limit of %d overloads; use other names", head.Name, maxOverloads)
	}
	f := &function{Func: head, signature: sig, formal: head.Params}
	f.fn = f
	sym.overloads, c.functions = append(sym.overloads, f), append(c.functions, f)
	return f
}

// link checks the call graph, and gives the module its entry and what that reaches.
func (c *checker) link() {
	for _, f := range c.functions {
		c.measureCalls(f, nil)
	}
	if c.opts.Library {
		for _, f := range c.functions {
			c.reach(call{f, f.At})
		}
		return
	}
	entry := c.entry()
	c.globals.calls = append(c.globals.calls, call{entry, entry.At})
	total := c.globals.operands
	c.checkBounded(&c.globals)
	for _, call := range c.globals.calls {
		c.reach(call)
		total += call.callee.operands
	}
	if total > maxInlinedOperands {
		c.fail(entry.At, "with every call inlined, as drivers do, the shader passes the limit of %d operands; call functions from loops instead", maxInlinedOperands)
	}
	c.m.Entry = entry.Func
}

func (c *checker) entry() *function {
	var kernels []string
	for _, f := range c.functions {
		if len(f.Params) > 0 || f.Result.Class != tree.Void || f.Body == nil {
			continue
		}
		if f.Name == c.opts.Entry {
			return f
		}
		kernels = append(kernels, f.Name)
	}
	if c.failed > 0 {
		panic(bailout{})
	}
	advice := "add one"
	if len(kernels) > 0 {
		advice = "add one, or name another entry: " + list(kernels)
	}
	c.fail(0, "the shader has no function void %s(); %s", c.opts.Entry, remedy(c.opts.Entry, kernels, advice))
	return nil
}

// measureCalls refuses recursion and deep calls under f, which the functions in path lead to.
func (c *checker) measureCalls(f *function, path []string) {
	if f.visited {
		return
	}
	f.visiting, path = true, append(path, f.Name)
	for _, call := range f.calls {
		g := call.callee
		if g.visiting {
			cycle := slices.Concat(path[slices.Index(path, g.Name):], []string{g.Name})
			c.fail(call.pos, "GLSL has no recursion, and this call makes a cycle: %s; use a loop and an array as the stack", strings.Join(cycle, " -> "))
		}
		if len(path) <= maxCallDepth {
			c.measureCalls(g, path)
		}
		if f.depth = max(f.depth, g.depth+1); f.depth > maxCallDepth || len(path) > maxCallDepth {
			c.fail(call.pos, "calls are nested deeper than the limit of %d; merge some of the functions", maxCallDepth)
		}
		f.operands = min(f.operands+g.operands, maxInlinedOperands+1)
	}
	f.visiting, f.visited = false, true
}

func (c *checker) reach(to call) {
	f := to.callee
	if f.reached {
		return
	}
	f.reached = true
	c.checkBounded(f)
	if f.Body == nil && c.failed == 0 {
		c.r.Errorf(to.pos, "'%s' is declared at %s but never defined; add its body", f.Name, c.place(f.At))
	}
	for _, call := range f.calls {
		c.reach(call)
	}
	c.m.Funcs = append(c.m.Funcs, f.Func)
}
