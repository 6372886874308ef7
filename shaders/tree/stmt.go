package tree

import "github.com/tandem-gpu/tandem/shaders/diag"

// Stmt is a statement.
type Stmt interface{ stmt() }

// LoopKind is how the author wrote a loop.
type LoopKind uint8

// The kinds of loop. Only DoWhile differs in meaning: it tests after the body.
const (
	For LoopKind = iota
	While
	DoWhile
)

type (
	// Block is a sequence of statements with its own scope.
	Block struct{ List []Stmt }

	// Decl declares a Local, or a Constant (whose value is in Var.Init).
	Decl struct {
		Var  *Var
		Init Expr // may be nil
	}

	// Eval evaluates an expression for its effects.
	Eval struct{ X Expr }

	// If chooses between two blocks.
	If struct {
		Cond Expr
		Then *Block
		Else *Block // may be nil
	}

	// Loop is any loop. Init is scoped to it; Continue leads to Post, then Cond.
	Loop struct {
		At   diag.Pos
		Kind LoopKind
		Init []Stmt
		Cond Expr // nil means true
		Post Expr // may be nil
		Body *Block
		// These are the author's [[unroll]] and [[dont_unroll]].
		Unroll, Rolled bool
	}

	// Switch jumps to a case, and falls through to the next unless it breaks.
	// A variable that is used beyond its own case is declared before the Switch.
	Switch struct {
		X     Expr
		Cases []*Case
	}

	// Break leaves the innermost Loop or Switch.
	Break struct{ At diag.Pos }

	// Continue ends this round of the innermost Loop.
	Continue struct{ At diag.Pos }

	// Return leaves the function.
	Return struct {
		At diag.Pos
		X  Expr // nil in a void function
		// Implicit marks the zero that a function gives when control reaches its end.
		Implicit bool
	}
)

// Case is a run of labels in a Switch, and the statements after them.
type Case struct {
	Values  []*Const // of the type of Switch.X
	Default bool
	Body    *Block
}

func (*Block) stmt()    {}
func (*Decl) stmt()     {}
func (*Eval) stmt()     {}
func (*If) stmt()       {}
func (*Loop) stmt()     {}
func (*Switch) stmt()   {}
func (*Break) stmt()    {}
func (*Continue) stmt() {}
func (*Return) stmt()   {}
