// Package syntax is the compiler's second stage: it turns the preprocessor's
// tokens into an untyped tree for the checker. It keeps no symbol table, so
// a type is only a name here, and a constructor is a call.
package syntax

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
)

// ExprKind says which fields of an Expr are in use.
type ExprKind uint8

// The kinds of expression.
const (
	Name        ExprKind = iota // Text, or the type coopmat<Args>
	Number                      // Text
	String                      // Text, with its quotes
	Unary                       // Op X
	Postfix                     // X Op
	Binary                      // X Op Y, the comma included
	Assign                      // X Op Y
	Conditional                 // X ? Args[0] : Args[1]
	Index                       // X[Y]; Y is nil in the type of an array's constructor
	Field                       // X.Text
	Call                        // X(Args)
	List                        // {Args}, in an initializer
)

// Expr is an expression. Pos is that of its operator or name.
type Expr struct {
	Kind   ExprKind
	Op     preprocess.Kind
	height uint16
	Pos    diag.Pos
	Text   string
	X, Y   *Expr
	Args   []*Expr
}

// Start returns the position of the expression's first operand.
func (e *Expr) Start() diag.Pos {
	for e.X != nil && e.Kind != Unary {
		e = e.X
	}
	return e.Pos
}

// Ident is a name and its place. An absent name has no Text.
type Ident struct {
	Text string
	Pos  diag.Pos
}

// Qualifier is a keyword such as const, or one item of a layout list.
type Qualifier struct {
	Ident
	Layout bool
	Value  *Expr // of a layout item, or nil
}

// Type is a type as written.
type Type struct {
	Name   Ident
	Params []*Expr // of coopmat
	Struct *Struct // when the type is defined in place
	Dims   []*Expr // outermost first; nil for []
}

// Struct is the body of a struct or a block.
type Struct struct {
	Members []*Decl
}

// Declarator is one name in a declaration.
type Declarator struct {
	Name Ident
	Dims []*Expr
	Init *Expr
}

// Stmt is a statement or a top-level declaration: a pointer to one of the
// structs below.
type Stmt interface{ stmt() }

// At is the position of a statement's first token.
type At struct{ Pos diag.Pos }

func (At) stmt() {}

type (
	// Decl declares variables, members, a parameter or a struct.
	Decl struct {
		At
		Qualifiers []Qualifier
		Type       Type
		Names      []Declarator
	}

	// Defaults is qualifiers with no type: "layout(local_size_x = 8) in;" or "precise x;".
	Defaults struct {
		At
		Qualifiers []Qualifier
		Names      []Ident
	}

	// Interface is a buffer, uniform or shared block.
	Interface struct {
		At
		Qualifiers []Qualifier
		Name       Ident
		Body       *Struct
		Instance   Declarator
	}

	// Func is a function's definition, or its prototype when Body is nil.
	Func struct {
		At
		Qualifiers []Qualifier
		Result     Type
		Name       Ident
		Params     []*Decl // each has one Declarator, whose name may be absent
		Body       *Block
	}

	// Block is statements in braces.
	Block struct {
		At
		Stmts []Stmt
		End   diag.Pos
	}

	// Eval evaluates X, which is nil in an empty statement.
	Eval struct {
		At
		X *Expr
	}

	// If is a selection; Else may be nil.
	If struct {
		At
		Cond       *Expr
		Then, Else Stmt
	}

	// Loop is a for, while or do loop. Cond is an *Eval, a *Decl or nil.
	Loop struct {
		At
		Keyword    string
		Init, Cond Stmt
		Step       *Expr
		Body       Stmt
		Hint       string // "unroll", "dont_unroll" or none
	}

	// Switch has its Case labels among the statements of Body.
	Switch struct {
		At
		Tag  *Expr
		Body *Block
	}

	// Case is a label; Value is nil for default.
	Case struct {
		At
		Value *Expr
	}

	// Jump is break, continue, discard or return.
	Jump struct {
		At
		Keyword string
		Value   *Expr
	}
)
