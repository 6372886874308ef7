package syntax

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	pp "github.com/tandem-gpu/tandem/shaders/internal/preprocess"
)

// These limits bound the depth of the tree, and so the stack of every later stage.
const (
	// MaxNesting is how deep brackets, prefix operators and statements may nest.
	MaxNesting = 256
	// MaxChain is how many operators may each work on the result of the last,
	// and how many else-if branches may follow one another.
	MaxChain = 2048
)

type parser struct {
	tokens []pp.Token
	at     int
	tok    pp.Token // tokens[at]
	r      *diag.Reporter
	depth  int
	elseIf int    // open else-if branches
	slab   []Expr // expressions are allocated in batches
	fatal  bool   // no recovery is worth trying
}

// bailout unwinds the parser to the enclosing statement after an error.
type bailout struct{}

// Parse returns the top-level declarations. The tokens end with EOF. After an
// error in r the result is incomplete.
func Parse(tokens []pp.Token, r *diag.Reporter) []Stmt {
	p := &parser{tokens: tokens, tok: tokens[0], r: r}
	var decls []Stmt
	for p.tok.Kind != pp.EOF {
		if p.accept(pp.Semicolon) {
			continue
		}
		if d := p.recovering(p.topLevel); d != nil {
			decls = append(decls, d)
		}
	}
	return decls
}

func (p *parser) seek(at int) {
	p.at = min(at, len(p.tokens)-1)
	p.tok = p.tokens[p.at]
}

func (p *parser) next() pp.Token {
	t := p.tok
	p.seek(p.at + 1)
	return t
}

func (p *parser) peek(n int) pp.Token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) accept(k pp.Kind) bool {
	if p.tok.Kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) acceptWord(word string) bool {
	return p.tok.Text == word && p.accept(pp.Ident)
}

func (p *parser) expect(k pp.Kind) diag.Pos {
	if p.tok.Kind == k {
		return p.next().Pos
	}
	if k == pp.Semicolon && p.at > 0 {
		// The omission is at the end of what came before, which may be lines away.
		last := p.tokens[p.at-1]
		if a, b := p.r.Files.Position(last.Pos), p.r.Files.Position(p.tok.Pos); a.Line != b.Line || a.File != b.File {
			p.r.Errorf(last.Pos, "expected ';' after '%s'; add one to end the statement", last.Text)
			if p.r.Full() {
				p.fail(last.Pos, "too many errors")
			}
			return last.Pos
		}
	}
	p.unexpected("'" + k.String() + "'")
	return 0
}

func (p *parser) unexpected(wanted string) {
	if p.tok.Kind == pp.EOF {
		p.fatal = true
		p.fail(p.tokens[max(p.at-1, 0)].Pos, "expected %s, but the file ends; look for a bracket or brace left open", wanted)
	}
	p.fail(p.tok.Pos, "expected %s, found '%s'", wanted, p.tok.Text)
}

func (p *parser) fail(pos diag.Pos, format string, args ...any) {
	p.r.Errorf(pos, format, args...)
	panic(bailout{})
}

// enter counts one level of nesting; the caller undoes it with leave.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.fatal = true
		p.fail(p.tok.Pos, "code is nested deeper than the limit of %d levels; move the inner part to a function or a variable", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

// recovering runs parse, and after an error skips the rest of the statement and returns nil.
func (p *parser) recovering(parse func() Stmt) Stmt {
	start, depth, elseIf := p.at, p.depth, p.elseIf
	defer func() {
		switch e := recover().(type) {
		case nil:
		case bailout:
			p.depth, p.elseIf = depth, elseIf
			p.skipStatement(start)
		default:
			panic(e)
		}
	}()
	return parse()
}

// skipStatement moves past the broken statement that began at token start.
func (p *parser) skipStatement(start int) {
	if p.fatal || p.r.Full() {
		p.fatal = true
		p.seek(len(p.tokens))
		return
	}
	failed, braces, parens := p.at, 0, 0
	loop := p.tokens[start].Text == "for"
	for p.seek(start); p.tok.Kind != pp.EOF; {
		if p.tok.Kind == pp.RBrace && braces == 0 && p.at > start {
			return
		}
		kind := p.next().Kind
		switch kind {
		case pp.LParen:
			parens++
		case pp.RParen:
			parens--
		case pp.LBrace:
			braces++
		case pp.RBrace:
			braces--
		}
		ends := kind == pp.Semicolon && (!loop || parens <= 0) || kind == pp.RBrace && !p.continuesAfterBrace()
		if ends && braces <= 0 && p.at > failed && p.tok.Text != "else" {
			return
		}
	}
	p.fatal = true
}

// continuesAfterBrace reports whether a block's instance name follows.
func (p *parser) continuesAfterBrace() bool {
	after := p.peek(1).Kind
	return p.tok.Kind == pp.Ident && (after == pp.Semicolon || after == pp.LBracket)
}

// name parses an identifier that the author chose.
func (p *parser) name() Ident {
	if p.tok.Kind != pp.Ident {
		p.unexpected("a name")
	}
	if classify(p.tok.Text) != plainWord {
		p.fail(p.tok.Pos, "'%s' is a reserved word in GLSL; choose another name", p.tok.Text)
	}
	t := p.next()
	return Ident{t.Text, t.Pos}
}

// skipAttributes passes over hints, which change no result, and returns the last of them that is about unrolling.
func (p *parser) skipAttributes() (hint string) {
	for p.tok.Kind == pp.LBracket && p.peek(1).Kind == pp.LBracket {
		end := p.afterBrackets(p.at)
		for _, token := range p.tokens[p.at:end] {
			if token.Text == "unroll" || token.Text == "dont_unroll" {
				hint = token.Text
			}
		}
		p.seek(end)
	}
	return hint
}

// afterBrackets returns the index of the token after the bracket that closes the one at i.
func (p *parser) afterBrackets(i int) int {
	for open := 0; i < len(p.tokens)-1; i++ {
		switch p.tokens[i].Kind {
		case pp.LBracket:
			open++
		case pp.RBracket:
			if open--; open == 0 {
				return i + 1
			}
		case pp.Semicolon:
			return i
		}
	}
	return i
}
