package wgsl

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (w *writer) line(parts ...string) {
	for range w.depth {
		w.out = append(w.out, indent...)
	}
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
	w.out = append(w.out, '\n')
}

func (w *writer) list(list []tree.Stmt) {
	for _, s := range list {
		w.stmt(s)
	}
}

// maxNesting keeps inside Chromium's limit of 127 nested statements, where a block
// and each "else if" count too.
const maxNesting = 124

// nested writes statements one level in, in a scope of their own.
func (w *writer) nested(list []tree.Stmt) {
	scope := w.namer.Enter()
	w.depth++
	if w.nesting += 2; w.nesting > maxNesting {
		w.unsupported(w.at, "statements nested this deeply", "move the inner ones into a function")
	} else {
		w.list(list)
	}
	w.depth, w.nesting = w.depth-1, w.nesting-2
	w.namer.Leave(scope)
}

func (w *writer) stmt(s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Block:
		w.line("{")
		w.nested(s.List)
		w.line("}")
	case *tree.Decl, *tree.Eval:
		if text := w.simple(s); text != "" {
			w.line(text, ";")
		}
	case *tree.If:
		w.conditional(s)
	case *tree.Loop:
		w.loop(s)
	case *tree.Switch:
		w.branch(s)
	case *tree.Break:
		w.line("break;")
	case *tree.Continue:
		w.line("continue;")
	case *tree.Return:
		if s.X == nil {
			w.line("return;")
		} else {
			w.line(w.returning(s.X.Type(), w.expr(s.X).text))
		}
	}
}

// simple returns a Decl or an Eval without its semicolon, or "" if it needs no code.
func (w *writer) simple(s tree.Stmt) string {
	if d, ok := s.(*tree.Decl); ok {
		return w.declaration(d)
	}
	return w.effect(s.(*tree.Eval).X)
}

func (w *writer) declaration(d *tree.Decl) string {
	switch w.at = d.Var.At; {
	case d.Var.Space == tree.Constant:
		return ""
	case d.Init == nil && w.loops > 0: // both compilers would keep the last round's value
		return "var " + w.local(d.Var) + " = " + w.zero(d.Var.Type)
	case d.Init == nil:
		return "var " + w.local(d.Var) + ": " + w.typeName(d.Var.Type)
	}
	// naga looks through a let, and would judge what is done with a constant in one.
	value, keyword := w.expr(d.Init), "let "
	if w.addressed[d.Var] || value.constant {
		keyword = "var "
	}
	return keyword + w.local(d.Var) + " = " + value.text
}

func (w *writer) effect(e tree.Expr) string {
	switch e := e.(type) {
	case *tree.Assign:
		return w.assign(e)
	case *tree.Builtin:
		c := w.expr(e)
		if e.T.Class != tree.Void && (c.level != primary || !e.IsAtomic() || e.Direction(0) == tree.In) {
			return "_ = " + c.text
		}
		return c.text
	}
	if w.wraps(e.Type()) {
		return "_ = " + w.expr(e).text
	}
	return w.expr(e).text
}

func (w *writer) assign(e *tree.Assign) string {
	w.at = e.At
	p := w.place(e.X)
	if e.Op == "" {
		return w.store(p, w.expr(e.Y))
	}
	x, y := e.X.Type(), e.Y.Type()
	if !p.isPlain() || x.Class == tree.Matrix || y.Class == tree.Matrix {
		return w.store(p, w.operate(w.load(p), x, e.Op, e.Y))
	}
	target := p.inline().text
	if c, ok := e.Y.(*tree.Const); ok && x.Class == tree.Scalar && x.Kind.IsInteger() && c.Var == nil && c.Bits[0] == 1 &&
		(e.Op == tree.Add || e.Op == tree.Sub) {
		return p.inline().within(primary) + string(e.Op+e.Op)
	}
	return target + " " + string(e.Op) + "= " + w.rightOperand(x, e.Op, e.Y).text
}

func (w *writer) conditional(s *tree.If) {
	if chains := pass.SplitChain(s); chains != nil {
		for _, part := range chains {
			w.stmt(part)
		}
		return
	}
	defer func(outer int) { w.nesting = outer }(w.nesting)
	for keyword := "if "; ; keyword = "} else if " {
		w.line(keyword, w.expr(s.Cond).text, " {")
		w.nested(s.Then.List)
		if pass.ElseIf(s) == nil {
			break
		}
		s = pass.ElseIf(s)
		w.nesting++
	}
	if s.Else != nil && len(s.Else.List) > 0 {
		w.line("} else {")
		w.nested(s.Else.List)
	}
	w.line("}")
}

func (w *writer) loop(s *tree.Loop) {
	scope := w.namer.Enter()
	defer w.namer.Leave(scope)
	_, manyPosts := s.Post.(*tree.Comma)
	inHeader := s.Kind != tree.DoWhile && !manyPosts && len(s.Init) == 1 && isSimple(s.Init[0])
	if len(s.Init) > 0 && !inHeader {
		w.line("{")
		w.depth, w.nesting = w.depth+1, w.nesting+1
		w.list(s.Init)
		defer func() {
			w.depth, w.nesting = w.depth-1, w.nesting-1
			w.line("}")
		}()
	}
	var init string
	if inHeader {
		init = w.simple(s.Init[0])
	}
	w.loops++
	if s.Kind == tree.DoWhile || manyPosts {
		w.continuingLoop(s)
	} else {
		w.forLoop(s, init)
	}
	w.loops--
	w.line("}")
}

func isSimple(s tree.Stmt) bool {
	switch s.(type) {
	case *tree.Decl, *tree.Eval:
		return true
	}
	return false
}

func (w *writer) forLoop(s *tree.Loop, init string) {
	cond, post := "true", "" // Chromium refuses a loop that it sees no way out of
	if s.Cond != nil {
		cond = w.expr(s.Cond).text
	}
	if s.Post != nil {
		post = w.effect(s.Post)
	}
	switch {
	case init != "" || post != "":
		if s.Cond == nil && pass.Breaks(s.Body) {
			cond = ""
		}
		w.line("for (", init, "; ", cond, "; ", post, ") {")
	case cond == "true" && pass.Breaks(s.Body):
		w.line("loop {")
	default:
		w.line("while ", cond, " {")
	}
	w.nested(s.Body.List)
}

func (w *writer) continuingLoop(s *tree.Loop) {
	cond, list := s.Cond, s.Body.List
	if cond == nil {
		cond = tree.NewBool(true)
	}
	if s.Kind != tree.DoWhile {
		list = append([]tree.Stmt{tree.NewIf(pass.Negate(cond), &tree.Break{})}, list...)
	}
	w.line("loop {")
	w.nested(list)
	w.depth++
	w.line("continuing {")
	w.nested(pass.Unchain(s.Post))
	if s.Kind == tree.DoWhile {
		w.line(indent, "break if ", w.expr(pass.Negate(cond)).text, ";")
	}
	w.line("}")
	w.depth--
}

func (w *writer) branch(s *tree.Switch) {
	w.line("switch ", w.expr(s.X).text, " {")
	w.depth, w.nesting = w.depth+1, w.nesting+1
	for _, c := range s.Cases {
		label := "default"
		if !c.Default {
			values := make([]string, len(c.Values))
			for i, v := range c.Values {
				values[i] = w.constant(v).text
			}
			label = "case " + strings.Join(values, ", ")
		}
		if list := caseBody(c.Body.List); len(list) == 0 {
			w.line(label, ": {}")
		} else {
			w.line(label, ": {")
			w.nested(list)
			w.line("}")
		}
	}
	if !slices.ContainsFunc(s.Cases, func(c *tree.Case) bool { return c.Default }) {
		w.line("default: {}")
	}
	w.depth, w.nesting = w.depth-1, w.nesting-1
	w.line("}")
}

// caseBody returns a case's statements without the braces and the last break that
// WGSL implies.
func caseBody(list []tree.Stmt) []tree.Stmt {
	if n := len(list); n > 0 {
		switch last := list[n-1].(type) {
		case *tree.Break:
			return caseBody(list[:n-1])
		case *tree.Block:
			if n == 1 {
				return caseBody(last.List)
			}
		}
	}
	return list
}
