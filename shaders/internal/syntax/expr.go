package syntax

import pp "github.com/tandem-gpu/tandem/shaders/internal/preprocess"

// node allocates e and holds it to MaxChain.
func (p *parser) node(e Expr) *Expr {
	for _, operand := range [...]*Expr{e.X, e.Y} {
		if operand != nil {
			e.height = max(e.height, operand.height+1)
		}
	}
	for _, arg := range e.Args {
		e.height = max(e.height, arg.height+1)
	}
	if e.height > MaxChain {
		p.fatal = true
		p.fail(e.Pos, "this expression chains more than the limit of %d operations; split it into several statements", MaxChain)
	}
	if len(p.slab) == 0 {
		p.slab = make([]Expr, min(256, len(p.tokens)-p.at))
	}
	n := &p.slab[0]
	p.slab, *n = p.slab[1:], e
	return n
}

// expr parses a whole expression, commas included.
func (p *parser) expr() *Expr {
	x := p.assignment()
	for p.tok.Kind == pp.Comma {
		pos := p.next().Pos
		x = p.node(Expr{Kind: Binary, Op: pp.Comma, Pos: pos, X: x, Y: p.assignment()})
	}
	return x
}

func (p *parser) assignment() *Expr {
	p.enter()
	x := p.binary(1)
	switch op := p.tok; {
	case op.Kind == pp.Question:
		p.next()
		yes := p.expr()
		p.expect(pp.Colon)
		x = p.node(Expr{Kind: Conditional, Pos: op.Pos, X: x, Args: []*Expr{yes, p.assignment()}})
	case op.Kind >= pp.Assign && op.Kind <= pp.CaretAssign:
		p.next()
		x = p.node(Expr{Kind: Assign, Op: op.Kind, Pos: op.Pos, X: x, Y: p.assignment()})
	}
	p.leave()
	return x
}

// precedence ranks the binary operators (GLSL 4.60 section 5.1). Other tokens rank 0.
var precedence = [pp.CaretAssign + 1]int8{
	pp.OrOr: 1, pp.XorXor: 2, pp.AndAnd: 3, pp.Pipe: 4, pp.Caret: 5, pp.Amp: 6,
	pp.Eq: 7, pp.NotEq: 7, pp.Less: 8, pp.Greater: 8, pp.LessEq: 8, pp.GreaterEq: 8,
	pp.Shl: 9, pp.Shr: 9, pp.Plus: 10, pp.Minus: 10, pp.Star: 11, pp.Slash: 11, pp.Percent: 11,
}

func (p *parser) binary(lowest int8) *Expr {
	x := p.unary()
	for precedence[p.tok.Kind] >= lowest {
		op := p.next()
		x = p.node(Expr{Kind: Binary, Op: op.Kind, Pos: op.Pos, X: x, Y: p.binary(precedence[op.Kind] + 1)})
	}
	return x
}

func (p *parser) unary() *Expr {
	switch p.tok.Kind {
	case pp.Plus, pp.Minus, pp.Not, pp.Tilde, pp.Inc, pp.Dec:
		op := p.next()
		p.enter()
		x := p.unary()
		p.leave()
		return p.node(Expr{Kind: Unary, Op: op.Kind, Pos: op.Pos, X: x})
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(x *Expr) *Expr {
	for {
		switch op := p.tok; op.Kind {
		case pp.LBracket:
			x = p.node(Expr{Kind: Index, Pos: op.Pos, X: x, Y: p.bracketed()})
		case pp.LParen:
			x = p.node(Expr{Kind: Call, Pos: x.Pos, X: x, Args: p.arguments()})
		case pp.Dot:
			p.next()
			field := p.name()
			x = p.node(Expr{Kind: Field, Pos: field.Pos, Text: field.Text, X: x})
		case pp.Inc, pp.Dec:
			p.next()
			x = p.node(Expr{Kind: Postfix, Op: op.Kind, Pos: op.Pos, X: x})
		default:
			return x
		}
	}
}

// bracketed parses "[x]", or "[]", for which it returns nil.
func (p *parser) bracketed() (x *Expr) {
	p.expect(pp.LBracket)
	if p.tok.Kind != pp.RBracket {
		x = p.expr()
	}
	p.expect(pp.RBracket)
	return x
}

func (p *parser) arguments() (args []*Expr) {
	if p.emptyParentheses() {
		return nil
	}
	for more := true; more; more = p.accept(pp.Comma) {
		args = append(args, p.assignment())
	}
	p.expect(pp.RParen)
	return args
}

// emptyParentheses consumes "(", and the rest of "()" or "(void)" if that is what follows.
func (p *parser) emptyParentheses() bool {
	p.expect(pp.LParen)
	if p.tok.Text == "void" && p.peek(1).Kind == pp.RParen {
		p.next()
	}
	return p.accept(pp.RParen)
}

func (p *parser) primary() *Expr {
	t := p.tok
	switch t.Kind {
	case pp.Ident:
		if class := classify(t.Text); class == reservedWord {
			p.name()
		} else if class != plainWord && t.Text != "true" && t.Text != "false" {
			break
		}
		name, isCoopmat := Expr{Kind: Name, Pos: t.Pos, Text: t.Text}, p.atCoopmat()
		if p.next(); isCoopmat {
			name.Args = p.typeParameters()
		}
		return p.node(name)
	case pp.Number:
		p.next()
		return p.node(Expr{Kind: Number, Pos: t.Pos, Text: t.Text})
	case pp.String:
		p.next()
		return p.node(Expr{Kind: String, Pos: t.Pos, Text: t.Text})
	case pp.LParen:
		p.next()
		x := p.expr()
		p.expect(pp.RParen)
		if next := p.tok.Kind; x.Kind == Name && (next == pp.Ident || next == pp.Number) {
			p.fail(t.Pos, "GLSL has no C-style casts; write %s(value)", x.Text)
		}
		return x
	}
	p.unexpected("an expression")
	return nil
}

// initializer parses an expression or a list in braces.
func (p *parser) initializer() *Expr {
	if p.tok.Kind != pp.LBrace {
		return p.assignment()
	}
	list := Expr{Kind: List, Pos: p.next().Pos}
	p.enter()
	for more := true; more && p.tok.Kind != pp.RBrace; more = p.accept(pp.Comma) {
		list.Args = append(list.Args, p.initializer())
	}
	p.leave()
	p.expect(pp.RBrace)
	return p.node(list)
}
