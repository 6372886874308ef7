package syntax

import (
	"strings"

	pp "github.com/tandem-gpu/tandem/shaders/internal/preprocess"
)

func (p *parser) topLevel() Stmt {
	p.skipAttributes()
	if p.tok.Kind != pp.Ident || classify(p.tok.Text) == keyword && !p.atDeclaration() {
		p.unexpected("a declaration")
	}
	return p.declaration()
}

// atDeclaration tells a declaration from an expression: it starts with a
// qualifier, or with a name that, after any brackets, another name follows.
func (p *parser) atDeclaration() bool {
	if p.tok.Kind != pp.Ident {
		return false
	}
	if p.atQualifier() || p.tok.Text == "struct" || p.tok.Text == "precision" {
		return true
	}
	i := p.at + 1
	if p.atCoopmat() {
		for open := 0; i < len(p.tokens)-1 && p.tokens[i].Kind != pp.Semicolon && (open > 0 || p.tokens[i-1].Kind != pp.Greater); i++ {
			switch p.tokens[i].Kind {
			case pp.LParen:
				open++
			case pp.RParen:
				open--
			}
		}
	}
	for p.tokens[i].Kind == pp.LBracket {
		i = p.afterBrackets(i)
	}
	return p.tokens[i].Kind == pp.Ident && classify(p.tok.Text) != keyword
}

func (p *parser) declaration() Stmt {
	at := At{p.tok.Pos}
	if p.acceptWord("precision") {
		if w := p.tok.Text; w != "lowp" && w != "mediump" && w != "highp" {
			p.unexpected("lowp, mediump or highp")
		}
		d := &Decl{At: at, Qualifiers: p.qualifiers(), Type: p.typeName()}
		p.expect(pp.Semicolon)
		return d
	}
	qualifiers := p.qualifiers()
	if strings.HasPrefix(p.tok.Text, "spirv_") && p.peek(1).Kind == pp.LParen {
		p.fail(p.tok.Pos, "SPIR-V intrinsics, such as %s, are not supported; write the operation in GLSL", p.tok.Text)
	}
	if len(qualifiers) > 0 {
		switch after := p.peek(1).Kind; {
		case p.accept(pp.Semicolon):
			return &Defaults{At: at, Qualifiers: qualifiers}
		case after == pp.LBrace && p.tok.Text != "struct":
			return p.block(at, qualifiers)
		case (after == pp.Semicolon || after == pp.Comma) && requalifies(qualifiers):
			return p.requalification(at, qualifiers)
		}
	}
	d := &Decl{At: at, Qualifiers: qualifiers, Type: p.typeName()}
	if d.Type.Struct != nil && p.atDeclaration() { // The next one begins, so the semicolon was forgotten.
		p.expect(pp.Semicolon)
		return d
	}
	if p.tok.Kind == pp.Ident && p.peek(1).Kind == pp.LParen {
		return p.function(d)
	}
	if p.tok.Kind != pp.Semicolon {
		p.declarators(d)
	}
	p.expect(pp.Semicolon)
	return d
}

// requalifies reports whether the qualifiers can be added to variables that exist already.
func requalifies(qualifiers []Qualifier) bool {
	word := qualifiers[0].Text
	return len(qualifiers) == 1 && (word == "precise" || word == "invariant")
}

func (p *parser) requalification(at At, qualifiers []Qualifier) Stmt {
	d := &Defaults{At: at, Qualifiers: qualifiers}
	for more := true; more; more = p.accept(pp.Comma) {
		d.Names = append(d.Names, p.name())
	}
	p.expect(pp.Semicolon)
	return d
}

func (p *parser) qualifiers() (list []Qualifier) {
	for p.atQualifier() {
		t := p.next()
		if t.Text == "subroutine" {
			p.fail(t.Pos, "subroutines are not supported; choose the function with a switch on a uniform")
		}
		if t.Text != "layout" {
			list = append(list, Qualifier{Ident: Ident{t.Text, t.Pos}})
			continue
		}
		p.expect(pp.LParen)
		for more := true; more; more = p.accept(pp.Comma) {
			if p.tok.Kind != pp.Ident {
				p.unexpected("a layout qualifier")
			}
			t = p.next()
			q := Qualifier{Ident: Ident{t.Text, t.Pos}, Layout: true}
			if p.accept(pp.Assign) {
				q.Value = p.assignment()
			}
			list = append(list, q)
		}
		p.expect(pp.RParen)
	}
	return list
}

func (p *parser) typeName() (t Type) {
	if pos := p.tok.Pos; p.acceptWord("struct") {
		t.Name.Pos = pos
		if p.tok.Kind != pp.LBrace {
			t.Name = p.name()
		}
		t.Struct = p.members()
	} else {
		if p.tok.Kind != pp.Ident {
			p.unexpected("a type")
		}
		if classify(p.tok.Text) == reservedWord {
			p.fail(p.tok.Pos, "'%s' is reserved in GLSL and has no meaning; remove it, or use a type such as float, int or uint", p.tok.Text)
		}
		isCoopmat := p.tok.Text == "coopmat"
		if t.Name = p.name(); isCoopmat && p.tok.Kind == pp.Less {
			t.Params = p.typeParameters()
		} else if p.tok.Kind == pp.Less {
			p.fail(t.Name.Pos, "types with parameters, such as %s<...>, are not supported; use vectors, matrices and arrays", t.Name.Text)
		}
	}
	t.Dims = p.dims()
	return t
}

// atCoopmat tells the type from a variable of its name, which a shader without the extension may have.
func (p *parser) atCoopmat() bool {
	return p.tok.Text == "coopmat" && p.peek(1).Kind == pp.Less && p.peek(2).Kind == pp.Ident && p.peek(3).Kind == pp.Comma
}

// typeParameters parses "<...>". Only a comparison among them needs parentheses.
func (p *parser) typeParameters() (list []*Expr) {
	p.expect(pp.Less)
	p.enter()
	for more := true; more; more = p.accept(pp.Comma) {
		list = append(list, p.binary(precedence[pp.Shl]))
	}
	p.leave()
	p.expect(pp.Greater)
	return list
}

func (p *parser) dims() (dims []*Expr) {
	for p.tok.Kind == pp.LBracket {
		p.enter()
		dims = append(dims, p.bracketed())
	}
	p.depth -= len(dims)
	return dims
}

func (p *parser) declarators(d *Decl) {
	for more := true; more; more = p.accept(pp.Comma) {
		n := Declarator{Name: p.name(), Dims: p.dims()}
		if p.accept(pp.Assign) {
			n.Init = p.initializer()
		}
		d.Names = append(d.Names, n)
	}
}

func (p *parser) members() *Struct {
	p.expect(pp.LBrace)
	p.enter()
	s := &Struct{}
	for !p.accept(pp.RBrace) {
		d := &Decl{At: At{p.tok.Pos}, Qualifiers: p.qualifiers(), Type: p.typeName()}
		p.declarators(d)
		p.expect(pp.Semicolon)
		s.Members = append(s.Members, d)
	}
	p.leave()
	return s
}

func (p *parser) block(at At, qualifiers []Qualifier) Stmt {
	b := &Interface{At: at, Qualifiers: qualifiers, Name: p.name(), Body: p.members()}
	if p.tok.Kind == pp.Ident && !p.atDeclaration() {
		b.Instance = Declarator{Name: p.name(), Dims: p.dims()}
	}
	p.expect(pp.Semicolon)
	return b
}

func (p *parser) function(head *Decl) Stmt {
	f := &Func{At: head.At, Qualifiers: head.Qualifiers, Result: head.Type, Name: p.name()}
	if !p.emptyParentheses() {
		for more := true; more; more = p.accept(pp.Comma) {
			f.Params = append(f.Params, p.parameter())
		}
		p.expect(pp.RParen)
	}
	p.skipAttributes()
	if p.tok.Kind == pp.LBrace {
		f.Body = p.braces()
	} else {
		p.expect(pp.Semicolon)
	}
	return f
}

func (p *parser) parameter() *Decl {
	d := &Decl{At: At{p.tok.Pos}, Qualifiers: p.qualifiers(), Type: p.typeName()}
	n := Declarator{Name: Ident{Pos: d.Pos}}
	if p.tok.Kind == pp.Ident {
		n = Declarator{Name: p.name(), Dims: p.dims()}
	}
	d.Names = []Declarator{n}
	return d
}
