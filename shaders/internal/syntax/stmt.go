package syntax

import pp "github.com/tandem-gpu/tandem/shaders/internal/preprocess"

func (p *parser) braces() *Block {
	b := &Block{At: At{p.expect(pp.LBrace)}}
	for p.tok.Kind != pp.RBrace && p.tok.Kind != pp.EOF {
		if s := p.recovering(p.statement); s != nil {
			b.Stmts = append(b.Stmts, s)
		}
	}
	if p.fatal {
		panic(bailout{})
	}
	if p.tok.Kind == pp.EOF {
		p.fatal = true
		p.fail(b.Pos, "this '{' is never closed; add the matching '}'")
	}
	b.End = p.next().Pos
	return b
}

func (p *parser) statement() Stmt {
	p.enter()
	defer p.leave()
	hint := p.skipAttributes()
	at := At{p.tok.Pos}
	switch word := p.tok.Text; word {
	case "{":
		return p.braces()
	case "if":
		return p.ifStatement()
	case "for", "while", "do":
		return p.loop(hint)
	case "switch":
		p.next()
		return &Switch{At: at, Tag: p.parenthesized(), Body: p.braces()}
	case "case", "default":
		p.next()
		c := &Case{At: at}
		if word == "case" {
			c.Value = p.expr()
		}
		p.expect(pp.Colon)
		return c
	case "break", "continue", "discard", "return":
		p.next()
		j := &Jump{At: at, Keyword: word}
		if word == "return" && p.tok.Kind != pp.Semicolon {
			j.Value = p.expr()
		}
		p.expect(pp.Semicolon)
		return j
	}
	return p.simpleStatement()
}

func (p *parser) simpleStatement() Stmt {
	if p.atDeclaration() {
		return p.declaration()
	}
	s := &Eval{At: At{p.tok.Pos}}
	if p.tok.Kind != pp.Semicolon {
		s.X = p.expr()
	}
	p.expect(pp.Semicolon)
	return s
}

func (p *parser) parenthesized() *Expr {
	p.expect(pp.LParen)
	x := p.expr()
	p.expect(pp.RParen)
	return x
}

func (p *parser) ifStatement() Stmt {
	s := &If{At: At{p.next().Pos}, Cond: p.parenthesized(), Then: p.statement()}
	if !p.acceptWord("else") {
		return s
	}
	if p.skipAttributes(); p.tok.Text != "if" {
		s.Else = p.statement()
		return s
	}
	// To its author a chain of else-ifs is flat, so it has the longer limit.
	if p.elseIf++; p.elseIf > MaxChain {
		p.fatal = true
		p.fail(p.tok.Pos, "this chain has more than the limit of %d else-if branches; use a switch or a table", MaxChain)
	}
	s.Else = p.ifStatement()
	p.elseIf--
	return s
}

func (p *parser) loop(hint string) Stmt {
	word := p.next()
	s := &Loop{At: At{word.Pos}, Keyword: word.Text, Hint: hint}
	if s.Keyword == "do" {
		s.Body = p.statement()
		if !p.acceptWord("while") {
			p.unexpected("'while'")
		}
		s.Cond = &Eval{At: At{p.tok.Pos}, X: p.parenthesized()}
		p.expect(pp.Semicolon)
		return s
	}
	p.expect(pp.LParen)
	if s.Keyword == "while" {
		s.Cond = p.condition()
	} else {
		s.Init = p.simpleStatement()
		if p.tok.Kind != pp.Semicolon {
			s.Cond = p.condition()
		}
		p.expect(pp.Semicolon)
		if p.tok.Kind != pp.RParen {
			s.Step = p.expr()
		}
	}
	p.expect(pp.RParen)
	s.Body = p.statement()
	return s
}

// condition parses a loop's test, which may declare a variable.
func (p *parser) condition() Stmt {
	at := At{p.tok.Pos}
	if !p.atDeclaration() {
		return &Eval{At: at, X: p.expr()}
	}
	d := &Decl{At: at, Qualifiers: p.qualifiers(), Type: p.typeName()}
	name := p.name()
	p.expect(pp.Assign)
	d.Names = []Declarator{{Name: name, Init: p.initializer()}}
	return d
}
