package tree

import "slices"

// Clone returns a copy of m that can be rewritten freely. Globals and Funcs keep
// their order. Types, Const nodes and Constant variables are shared.
func (m *Module) Clone() *Module {
	c := Cloner{Vars: map[*Var]*Var{}, Funcs: map[*Func]*Func{}}
	out := *m
	out.Structs, out.Uses = slices.Clone(m.Structs), slices.Clone(m.Uses)
	out.Globals, out.Funcs = make([]*Var, len(m.Globals)), make([]*Func, len(m.Funcs))
	for i, v := range m.Globals {
		out.Globals[i] = c.declare(v)
	}
	for i, fn := range m.Funcs {
		out.Funcs[i] = c.Func(fn)
		c.Funcs[fn] = out.Funcs[i]
	}
	for _, v := range out.Globals {
		if v.Space != Constant {
			v.Init = c.Expr(v.Init)
		}
	}
	out.Entry = c.Funcs[m.Entry]
	return &out
}

// Cloner copies parts of a tree. Variables declared in the part are copied too;
// other variables and functions are replaced as the maps say, or else shared.
// The zero Cloner is ready to use.
type Cloner struct {
	Vars  map[*Var]*Var
	Funcs map[*Func]*Func
}

func (c *Cloner) declare(v *Var) *Var {
	if v.Space == Constant {
		return v
	}
	if c.Vars == nil {
		c.Vars = map[*Var]*Var{}
	}
	c.Vars[v] = dup(v)
	return c.Vars[v]
}

// Func copies a function.
func (c *Cloner) Func(fn *Func) *Func {
	fn = dup(fn)
	fn.Params = mapped(fn.Params, c.declare)
	fn.Body = c.Block(fn.Body)
	return fn
}

// Block copies a block, which may be nil.
func (c *Cloner) Block(b *Block) *Block {
	if b == nil {
		return nil
	}
	return &Block{mapped(b.List, c.Stmt)}
}

// Stmt copies a statement.
func (c *Cloner) Stmt(s Stmt) Stmt {
	switch s := s.(type) {
	case *Block:
		return c.Block(s)
	case *Decl:
		return &Decl{c.declare(s.Var), c.Expr(s.Init)}
	case *Eval:
		return &Eval{c.Expr(s.X)}
	case *If:
		return &If{c.Expr(s.Cond), c.Block(s.Then), c.Block(s.Else)}
	case *Loop:
		return &Loop{s.At, s.Kind, mapped(s.Init, c.Stmt), c.Expr(s.Cond), c.Expr(s.Post), c.Block(s.Body), s.Unroll, s.Rolled}
	case *Switch:
		return &Switch{c.Expr(s.X), mapped(s.Cases, func(k *Case) *Case {
			return &Case{slices.Clone(k.Values), k.Default, c.Block(k.Body)}
		})}
	case *Break:
		return dup(s)
	case *Continue:
		return dup(s)
	case *Return:
		return &Return{s.At, c.Expr(s.X), s.Implicit}
	}
	panic("tree: unknown statement")
}

// Expr copies an expression, which may be nil.
func (c *Cloner) Expr(e Expr) Expr {
	switch e := e.(type) {
	case nil, *Const, *Text:
		return e
	case *Ref:
		return &Ref{e.Node, replaced(c.Vars, e.Var)}
	case *Member:
		return &Member{e.Node, c.Expr(e.X), e.Field}
	case *Index:
		return &Index{e.Node, c.Expr(e.X), c.Expr(e.I)}
	case *Swizzle:
		return &Swizzle{e.Node, c.Expr(e.X), slices.Clone(e.Lanes)}
	case *Length:
		return &Length{e.Node, c.Expr(e.X)}
	case *Unary:
		return &Unary{e.Node, e.Op, c.Expr(e.X)}
	case *Binary:
		return &Binary{e.Node, e.Op, c.Expr(e.X), c.Expr(e.Y)}
	case *Assign:
		return &Assign{e.Node, e.Op, c.Expr(e.X), c.Expr(e.Y)}
	case *IncDec:
		return &IncDec{e.Node, e.Op, e.Postfix, c.Expr(e.X)}
	case *Select:
		return &Select{e.Node, c.Expr(e.Cond), c.Expr(e.Then), c.Expr(e.Else)}
	case *Comma:
		return &Comma{e.Node, c.Expr(e.X), c.Expr(e.Y)}
	case *Convert:
		return &Convert{e.Node, c.Expr(e.X), e.Explicit}
	case *Construct:
		return &Construct{e.Node, mapped(e.Args, c.Expr)}
	case *Call:
		return &Call{e.Node, replaced(c.Funcs, e.Func), mapped(e.Args, c.Expr)}
	case *Builtin:
		return &Builtin{e.Node, e.Fn, mapped(e.Args, c.Expr)}
	}
	panic("tree: unknown expression")
}

func dup[T any](p *T) *T {
	c := *p
	return &c
}

func mapped[T any](list []T, f func(T) T) []T {
	out := make([]T, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}

func replaced[T comparable](by map[T]T, old T) T {
	if r, ok := by[old]; ok {
		return r
	}
	return old
}
