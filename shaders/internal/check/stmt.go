package check

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// flow says what encloses the statement being checked.
type flow struct {
	inLoop   bool
	inSwitch *switchState
}

type switchState struct {
	depth  int                // of its scope
	arm    int                // the case being checked
	shared map[*tree.Var]bool // declared in one case and used in another
}

// statements checks a list in the current scope.
func (c *checker) statements(list []syntax.Stmt) *tree.Block {
	b := &tree.Block{List: make([]tree.Stmt, 0, len(list))}
	for _, s := range list {
		c.try(func() { c.statement(s, b) })
	}
	return b
}

// body checks a statement or the contents of a block in the current scope.
func (c *checker) body(s syntax.Stmt) *tree.Block {
	if b, ok := s.(*syntax.Block); ok {
		return c.statements(b.Stmts)
	}
	return c.statements([]syntax.Stmt{s})
}

func (c *checker) scoped(s syntax.Stmt) *tree.Block {
	c.openScope()
	b := c.body(s)
	c.closeScope()
	return b
}

// statement appends the checked form of s to b.
func (c *checker) statement(s syntax.Stmt, b *tree.Block) {
	add := func(s tree.Stmt) { b.List = append(b.List, s) }
	switch s := s.(type) {
	case *syntax.Block:
		add(c.scoped(s))
	case *syntax.Decl:
		c.variables(s, func(d declared) { add(c.local(d)) })
	case *syntax.Eval:
		if x := c.effect(s.X); x != nil {
			add(&tree.Eval{X: x})
		}
	case *syntax.If:
		add(c.ifStatement(s))
	case *syntax.Loop:
		add(c.loop(s))
	case *syntax.Switch:
		add(c.switchStatement(s))
	case *syntax.Jump:
		add(c.jump(s))
	case *syntax.Case:
		c.fail(s.Pos, "a case label must be directly inside a switch; move it there")
	default:
		c.topLevel(s)
	}
}

// effect checks an expression whose value is dropped. It returns nil if nothing is left to evaluate.
func (c *checker) effect(e *syntax.Expr) tree.Expr {
	if e == nil {
		return nil
	}
	x := c.expr(e)
	switch x.(type) {
	case *tree.Const, *tree.Ref:
		return nil
	}
	if x.Type().Class != tree.Void {
		c.checkData(x, e)
	}
	return x
}

func (c *checker) condition(e *syntax.Expr) tree.Expr {
	x := c.value(e)
	if t := x.Type(); t != boolType {
		advice := "compare it with something"
		if t.Kind == tree.Bool {
			advice = "use any() or all()"
		} else if e.Kind == syntax.Assign {
			advice = "did you mean '=='?"
		}
		c.fail(e.Start(), "a condition must be a bool, and this is %s; %s", a(t), advice)
	}
	return x
}

func (c *checker) ifStatement(s *syntax.If) tree.Stmt {
	first := &tree.If{}
	for out := first; ; { // a loop, as else-if chains are long
		c.try(func() { out.Cond = c.condition(s.Cond) })
		out.Then = c.scoped(s.Then)
		next, chained := s.Else.(*syntax.If)
		if !chained {
			if s.Else != nil {
				out.Else = c.scoped(s.Else)
			}
			return first
		}
		inner := &tree.If{}
		out.Else = tree.NewBlock(inner)
		s, out = next, inner
	}
}

func (c *checker) loop(s *syntax.Loop) tree.Stmt {
	out, outer := &tree.Loop{At: s.Pos, Unroll: s.Hint == "unroll", Rolled: s.Hint == "dont_unroll"}, c.flow
	c.openScope()
	if s.Init != nil {
		out.Init = c.body(s.Init).List
	}
	c.try(func() { c.loopCondition(s.Cond, out) })
	c.try(func() { out.Post = c.effect(s.Step) })
	c.flow.inLoop = true
	switch s.Keyword {
	case "while":
		out.Kind = tree.While
	case "do":
		out.Kind = tree.DoWhile
	}
	out.Body = c.body(s.Body) // in the scope of the loop's own variables (GLSL 4.60, section 6.3)
	c.flow = outer
	c.closeScope()
	if out.Kind == tree.While && len(out.Init) > 0 {
		out.Kind = tree.For
	}
	return out
}

func (c *checker) loopCondition(s syntax.Stmt, out *tree.Loop) {
	switch s := s.(type) {
	case *syntax.Eval:
		out.Cond = c.condition(s.X)
	case *syntax.Decl:
		c.variables(s, func(d declared) {
			if d.Type != boolType || d.q.has&qConst != 0 {
				c.fail(d.At, "a variable declared in a loop's condition must be a plain bool; declare '%s' before the loop", d.Name)
			}
			out.Cond = &tree.Assign{Node: tree.Node{At: d.At, T: boolType}, X: tree.NewRef(d.Var), Y: d.init}
			d.init = nil
			out.Init = append(out.Init, c.local(d))
		})
	}
}

func (c *checker) jump(s *syntax.Jump) tree.Stmt {
	switch s.Keyword {
	case "break":
		if !c.flow.inLoop && c.flow.inSwitch == nil {
			c.fail(s.Pos, "break is outside any loop or switch; use return to leave the function")
		}
		return &tree.Break{At: s.Pos}
	case "continue":
		if !c.flow.inLoop {
			c.fail(s.Pos, "continue is outside any loop; use return to leave the function")
		}
		return &tree.Continue{At: s.Pos}
	case "discard":
		c.fail(s.Pos, "discard is for fragment shaders; use return")
	}
	f := c.fn
	f.returns = true
	switch void := f.Result.Class == tree.Void; {
	case void && s.Value != nil:
		c.fail(s.Value.Start(), "'%s' is a void function; return no value, or give it a result type", f.Name)
	case void:
		return &tree.Return{At: s.Pos}
	case s.Value == nil:
		c.fail(s.Pos, "'%s' must return %s; add the value", f.Name, a(f.Result))
	}
	return &tree.Return{At: s.Pos, X: c.coerce(c.lenientValue(s.Value), f.Result, s.Value, "the result of '"+f.Name+"'")}
}

func (c *checker) switchStatement(s *syntax.Switch) tree.Stmt {
	out, wide := &tree.Switch{X: tree.NewInt(0)}, false
	c.try(func() {
		x := c.integerScalar(s.Tag, "a switch's value")
		out.X, wide = c.in32Bits(x), x.Type().Kind.Size() == 8
	})
	outer := c.flow
	c.openScope()
	state := &switchState{depth: len(c.marks), shared: map[*tree.Var]bool{}}
	c.flow.inSwitch = state
	seen := map[int64]*syntax.Case{}
	afterLabel := false
	var arm *tree.Case
	for _, inner := range s.Body.Stmts {
		label, isLabel := inner.(*syntax.Case)
		if isLabel && !afterLabel {
			arm = &tree.Case{Body: &tree.Block{}}
			out.Cases = append(out.Cases, arm)
			state.arm++
		}
		switch afterLabel = isLabel; {
		case isLabel:
			c.try(func() { c.label(label, out.X.Type().Kind, wide, arm, seen) })
		case arm == nil:
			c.fail(s.Body.Pos, "this switch has a statement before its first case; move it above the switch")
		default:
			c.try(func() { c.statement(inner, arm.Body) })
		}
	}
	c.flow = outer
	c.closeScope()
	return hoist(out, state.shared)
}

// label adds one to an arm. A wide switch's value had 64 bits, and the ends of kind's range stand for all beyond them.
func (c *checker) label(s *syntax.Case, kind tree.Kind, wide bool, arm *tree.Case, seen map[int64]*syntax.Case) {
	key := int64(-1)
	if s.Value == nil {
		arm.Default = true
	} else {
		value := c.constantInteger(s.Value, "a case label")
		if n := int64(c.convert(value, tree.Int64).(*tree.Const).Bits[0]); wide || value.T.Kind.Size() == 8 {
			if kind == tree.Int && (n <= math.MinInt32 || n >= math.MaxInt32) || kind == tree.Uint && uint64(n) >= math.MaxUint32 {
				c.fail(s.Pos, "a switch compares 32 bits, and this label is at or past the end of their range; compare with if")
			}
		}
		k := c.convert(value, kind).(*tree.Const)
		arm.Values, key = append(arm.Values, k), int64(k.Bits[0])
	}
	if old := seen[key]; old != nil {
		c.fail(s.Pos, "this switch already has the same label, at %s; remove one of them", c.place(old.Pos))
	}
	seen[key] = s
}

// hoist declares before the switch the variables that several of its cases use.
func hoist(s *tree.Switch, shared map[*tree.Var]bool) tree.Stmt {
	if len(shared) == 0 {
		return s
	}
	outer := &tree.Block{}
	for _, arm := range s.Cases {
		kept := arm.Body.List[:0]
		for _, inner := range arm.Body.List {
			d, ok := inner.(*tree.Decl)
			if !ok || !shared[d.Var] {
				kept = append(kept, inner)
				continue
			}
			d.Var.Immutable = false
			outer.List = append(outer.List, &tree.Decl{Var: d.Var})
			if d.Init != nil {
				kept = append(kept, tree.NewStore(tree.NewRef(d.Var), d.Init))
			}
		}
		arm.Body.List = kept
	}
	outer.List = append(outer.List, s)
	return outer
}
