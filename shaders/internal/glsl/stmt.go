package glsl

import (
	"fmt"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (w *writer) function(fn *tree.Func) {
	scope := w.names.Enter()
	w.print("\n", w.typeName(fn.Result), " ", w.funcs[fn], "(")
	for i, p := range fn.Params {
		w.separate(i)
		w.print(when(p.Precise, "precise "), [...]string{"", "out ", "inout "}[p.Direction])
		w.vars[p] = w.names.Local(legal(p.Name))
		w.declarator(p.Type, w.vars[p])
	}
	w.print(") ")
	w.block(fn.Body.List)
	w.print("\n")
	w.names.Leave(scope)
}

func (w *writer) block(list []tree.Stmt) {
	w.print("{")
	scope := w.names.Enter()
	w.depth++
	for _, s := range list {
		if decl, ok := s.(*tree.Decl); !ok || decl.Var.Space != tree.Constant || w.used.vars[decl.Var] {
			w.newline()
			w.stmt(s)
		}
	}
	for _, s := range list {
		if decl, ok := s.(*tree.Decl); ok {
			delete(w.vars, decl.Var) // passes may have moved a use of a constant out of its scope
		}
	}
	w.depth--
	w.names.Leave(scope)
	w.newline()
	w.print("}")
}

func (w *writer) stmt(s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Block:
		w.block(s.List)
	case *tree.Decl:
		w.variable(s.Var, s.Init, w.names.Local)
	case *tree.Eval:
		w.expr(s.X, commaLevel)
		w.print(";")
	case *tree.If:
		w.ifStmt(s)
	case *tree.Loop:
		w.loop(s)
	case *tree.Switch:
		w.switchStmt(s)
	case *tree.Break:
		w.print("break;")
	case *tree.Continue:
		w.print("continue;")
	case *tree.Return:
		w.print("return")
		if s.X != nil {
			w.print(" ")
			w.expr(s.X, commaLevel)
		}
		w.print(";")
	default:
		w.err = fmt.Errorf("the GLSL writer cannot print a %T", s)
	}
}

// variable declares a constant, or a variable that is in no block.
func (w *writer) variable(v *tree.Var, init tree.Expr, namer func(string) string) {
	switch v.Space {
	case tree.Constant:
		w.print("const ")
		init = v.Init
	case tree.Shared:
		w.print("shared ")
	}
	w.print(when(v.Precise, "precise "))
	name := namer(legal(v.Name))
	w.declarator(v.Type, name)
	if init != nil {
		w.print(" = ")
		w.expr(init, assignLevel)
	}
	w.print(";")
	w.vars[v] = name
}

func (w *writer) ifStmt(s *tree.If) {
	w.call("if ", s.Cond)
	w.print(" ")
	w.block(s.Then.List)
	if s.Else == nil || len(s.Else.List) == 0 {
		return
	}
	w.print(" else ")
	if next, ok := s.Else.List[0].(*tree.If); ok && len(s.Else.List) == 1 {
		w.ifStmt(next)
	} else {
		w.block(s.Else.List)
	}
}

func (w *writer) loop(s *tree.Loop) {
	if len(s.Init) > 1 || len(s.Init) == 1 && (s.Kind == tree.DoWhile || !isSimple(s.Init[0])) {
		inner := *s
		inner.Init = nil
		w.block(append(s.Init, &inner))
		return
	}
	cond := s.Cond
	if cond == nil {
		cond = tree.NewBool(true)
	}
	switch {
	case s.Kind == tree.DoWhile:
		if s.Post != nil {
			cond = chain(s.Post, cond)
		}
		w.print("do ")
		w.block(s.Body.List)
		w.call(" while ", cond)
		w.print(";")
	case len(s.Init) == 0 && s.Post == nil:
		w.call("while ", cond)
		w.print(" ")
		w.block(s.Body.List)
	default:
		w.forLoop(s, cond)
	}
}

// isSimple reports whether s can start a for statement.
func isSimple(s tree.Stmt) bool {
	switch s := s.(type) {
	case *tree.Decl:
		return s.Var.Space != tree.Constant
	case *tree.Eval:
		return true
	}
	return false
}

func (w *writer) forLoop(s *tree.Loop, cond tree.Expr) {
	scope := w.names.Enter()
	w.print("for (")
	if len(s.Init) == 1 {
		w.stmt(s.Init[0])
	} else {
		w.print(";")
	}
	w.print(" ")
	w.expr(cond, commaLevel)
	w.print("; ")
	if s.Post != nil {
		w.expr(s.Post, commaLevel)
	}
	w.print(") ")
	w.block(s.Body.List)
	w.names.Leave(scope)
}

func (w *writer) switchStmt(s *tree.Switch) {
	w.call("switch ", s.X)
	w.print(" {")
	for _, c := range s.Cases {
		for _, value := range c.Values {
			w.newline()
			w.print("case ")
			w.expr(value, unaryLevel)
			w.print(":")
		}
		if c.Default {
			w.newline()
			w.print("default:")
		}
		w.print(" ")
		w.block(c.Body.List)
	}
	w.newline()
	w.print("}")
}
