package tree

// Operands calls f with the address of each operand of e, in order of evaluation.
func Operands(e Expr, f func(*Expr)) {
	var args []Expr
	switch e := e.(type) {
	case *Member:
		f(&e.X)
	case *Index:
		f(&e.X)
		f(&e.I)
	case *Swizzle:
		f(&e.X)
	case *Length:
		f(&e.X)
	case *Unary:
		f(&e.X)
	case *Binary:
		f(&e.X)
		f(&e.Y)
	case *Assign:
		f(&e.X)
		f(&e.Y)
	case *IncDec:
		f(&e.X)
	case *Select:
		f(&e.Cond)
		f(&e.Then)
		f(&e.Else)
	case *Comma:
		f(&e.X)
		f(&e.Y)
	case *Convert:
		f(&e.X)
	case *Construct:
		args = e.Args
	case *Call:
		args = e.Args
	case *Builtin:
		args = e.Args
	}
	for i := range args {
		f(&args[i])
	}
}

// Parts calls expr with the address of each expression, and stmt with each
// statement, that is directly in s, in the order of the source.
func Parts(s Stmt, expr func(*Expr), stmt func(Stmt)) {
	optional := func(e *Expr) {
		if *e != nil {
			expr(e)
		}
	}
	switch s := s.(type) {
	case *Block:
		for _, inner := range s.List {
			stmt(inner)
		}
	case *Decl:
		optional(&s.Init)
	case *Eval:
		expr(&s.X)
	case *If:
		expr(&s.Cond)
		stmt(s.Then)
		if s.Else != nil {
			stmt(s.Else)
		}
	case *Loop:
		for _, inner := range s.Init {
			stmt(inner)
		}
		optional(&s.Cond)
		optional(&s.Post)
		stmt(s.Body)
	case *Switch:
		expr(&s.X)
		for _, c := range s.Cases {
			stmt(c.Body)
		}
	case *Return:
		optional(&s.X)
	}
}

// Statements calls f with s and every statement under it, outer ones first.
func Statements(s Stmt, f func(Stmt)) {
	var visit func(Stmt)
	visit = func(s Stmt) {
		f(s)
		Parts(s, func(*Expr) {}, visit)
	}
	visit(s)
}

// Roots calls f with the address of every outermost expression under s.
func Roots(s Stmt, f func(*Expr)) {
	var visit func(Stmt)
	visit = func(s Stmt) { Parts(s, f, visit) }
	visit(s)
}

// Inspect calls f with e and, as long as f returns true, with its operands.
func Inspect(e Expr, f func(Expr) bool) {
	var visit func(*Expr)
	visit = func(e *Expr) {
		if f(*e) {
			Operands(*e, visit)
		}
	}
	visit(&e)
}

// Rewrite replaces *e and each expression under it with what f returns for it,
// operands first.
func Rewrite(e *Expr, f func(Expr) Expr) {
	var visit func(*Expr)
	visit = func(e *Expr) {
		Operands(*e, visit)
		*e = f(*e)
	}
	visit(e)
}

// Roots calls f with the address of every outermost expression in the module:
// the globals' initialisers, then the functions.
func (m *Module) Roots(f func(*Expr)) {
	for _, v := range m.Globals {
		if v.Init != nil && v.Space != Constant {
			f(&v.Init)
		}
	}
	for _, fn := range m.Funcs {
		Roots(fn.Body, f)
	}
}

// Rewrite applies the function Rewrite to every expression in the module.
func (m *Module) Rewrite(f func(Expr) Expr) {
	m.Roots(func(e *Expr) { Rewrite(e, f) })
}

// Parent returns the value that a Member, Index or Swizzle selects from, or nil
// for any other expression.
func Parent(e Expr) Expr {
	switch e := e.(type) {
	case *Member:
		return e.X
	case *Index:
		return e.X
	case *Swizzle:
		return e.X
	}
	return nil
}

// Root returns the variable that e is, or selects a part of; otherwise nil.
func Root(e Expr) *Var {
	for ; e != nil; e = Parent(e) {
		if ref, ok := e.(*Ref); ok {
			return ref.Var
		}
	}
	return nil
}

// Code is a *Module, a Stmt or an Expr. The functions that search one take the type
// of node to look for from the parameter of f, which may be Expr or Stmt for all.
type Code any

func roots(in Code, f func(*Expr)) {
	switch in := in.(type) {
	case *Module:
		in.Roots(f)
	case Stmt:
		Roots(in, f)
	case Expr:
		f(&in)
	}
}

// Any reports whether f is true of an expression, outer ones first. It stops at that one.
func Any[T Expr](in Code, f func(T) bool) (found bool) {
	visit := func(e Expr) bool {
		if node, ok := e.(T); ok && !found {
			found = f(node)
		}
		return !found
	}
	roots(in, func(e *Expr) { Inspect(*e, visit) })
	return found
}

// Each calls f with each expression, outer ones first.
func Each[T Expr](in Code, f func(T)) {
	Any(in, func(e T) bool {
		f(e)
		return false
	})
}

// Replace replaces each expression in a module or a statement with what f returns for it, operands first.
func Replace[T Expr](in Code, f func(T) Expr) {
	visit := func(e Expr) Expr {
		if node, ok := e.(T); ok {
			return f(node)
		}
		return e
	}
	roots(in, func(e *Expr) { Rewrite(e, visit) })
}

// EachStmt calls f with each statement, outer ones first.
func EachStmt[T Stmt](in Code, f func(T)) {
	if m, ok := in.(*Module); ok {
		for _, fn := range m.Funcs {
			EachStmt(fn.Body, f)
		}
		return
	}
	Statements(in.(Stmt), func(s Stmt) {
		if node, ok := s.(T); ok {
			f(node)
		}
	})
}

// Has reports whether s is, or holds, a statement of type T.
func Has[T Stmt](s Stmt) (found bool) {
	EachStmt(s, func(T) { found = true })
	return found
}
