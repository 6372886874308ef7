package tree

import "github.com/tandem-gpu/tandem/shaders/diag"

// Expr is a typed expression. A node has one parent, except that a Const may
// have several.
type Expr interface {
	Type() *Type
	Pos() diag.Pos
}

// Node is what every expression has.
type Node struct {
	At diag.Pos
	T  *Type
}

// Type returns the type of the expression's value.
func (n *Node) Type() *Type { return n.T }

// SetType is for a pass that changes the types of variables.
func (n *Node) SetType(t *Type) { n.T = t }

// Pos returns the expression's place in the source.
func (n *Node) Pos() diag.Pos { return n.At }

// Op is an operator, spelt as in GLSL.
type Op string

// The operators. Sub is also negation.
const (
	Add    Op = "+"
	Sub    Op = "-"
	Mul    Op = "*"
	Div    Op = "/"
	Rem    Op = "%"
	Shl    Op = "<<"
	Shr    Op = ">>"
	BitAnd Op = "&"
	BitOr  Op = "|"
	BitXor Op = "^"
	BitNot Op = "~"
	Not    Op = "!"
	And    Op = "&&"
	Or     Op = "||"
	Xor    Op = "^^"
	Eq     Op = "=="
	Ne     Op = "!="
	Lt     Op = "<"
	Le     Op = "<="
	Gt     Op = ">"
	Ge     Op = ">="
)

type (
	// Const is a constant of any data type. It is immutable.
	Const struct {
		Node
		// Bits holds one word for each scalar: matrices by column, arrays and
		// structs in order. A word is the scalar's own bit pattern, extended with
		// zeros (so a float's is Float32bits, and int -1 is 0xFFFFFFFF); a bool is 0 or 1.
		Bits []uint64
		// Var is the Constant that the author named here, if any.
		Var *Var
		// Inexact is the first division of integers that dropped a remainder while the
		// checker folded this value, if any. Its operands are constants. A trace shows it.
		Inexact *Binary
	}

	// Text is a string literal, unescaped.
	Text struct {
		Node
		Value string
	}

	// Ref is a use of a variable that is not a Constant.
	Ref struct {
		Node
		Var *Var
	}

	// Member is field number Field of a struct or block.
	Member struct {
		Node
		X     Expr
		Field int
	}

	// Index is an item of an array, matrix or vector. I is an int or a uint.
	Index struct {
		Node
		X, I Expr
	}

	// Swizzle picks components of a vector. X is never a scalar or another Swizzle.
	Swizzle struct {
		Node
		X     Expr
		Lanes []int
	}

	// Length is the int length of an array whose length comes from its buffer, or of a cooperative matrix.
	Length struct {
		Node
		X Expr
	}

	// Unary is Sub, Not or BitNot.
	Unary struct {
		Node
		Op Op
		X  Expr
	}

	// Binary has operands of one Kind, except for shifts. Their shapes may differ
	// as GLSL allows: a scalar with a vector or matrix, and products of matrices
	// and vectors. Eq and Ne compare whole values of any data type. And and Or
	// evaluate Y only when they need it.
	Binary struct {
		Node
		Op   Op
		X, Y Expr
	}

	// Assign stores Y, or with an Op the result of X Op Y, in X, and gives the
	// stored value. The indices in X are evaluated once, then Y; X is read last.
	Assign struct {
		Node
		Op   Op // "" for a plain assignment
		X, Y Expr
	}

	// IncDec is ++ (Add) or -- (Sub).
	IncDec struct {
		Node
		Op      Op
		Postfix bool
		X       Expr
	}

	// Select is the ?: operator. It evaluates only the chosen side.
	Select struct {
		Node
		Cond, Then, Else Expr
	}

	// Comma evaluates X, then gives Y.
	Comma struct {
		Node
		X, Y Expr
	}

	// Convert changes the Kind of a scalar, vector or matrix and keeps its shape.
	Convert struct {
		Node
		X Expr
		// Explicit says that the author wrote it, as a constructor.
		Explicit bool
	}

	// Construct is a constructor or an initialiser list. The arguments of a vector
	// or matrix already have its Kind, and follow GLSL's rules: one scalar fills a
	// vector or a diagonal, one matrix is resized, and otherwise components are
	// taken in order and the spare ones dropped. Arrays and structs have one
	// argument for each item. A Combined type is made of a Texture and a Sampler.
	// A scalar is never constructed: that is a Convert of a Swizzle or Index.
	Construct struct {
		Node
		Args []Expr
	}

	// Call calls one of the author's functions. An Out argument may have another
	// Kind than its parameter, and is converted when copied back.
	Call struct {
		Node
		Func *Func
		Args []Expr
	}

	// Builtin calls a built-in function. The types of Args say which overload
	// is meant: they are exactly those of its parameters.
	Builtin struct {
		Node
		Fn   Function
		Args []Expr
	}
)
