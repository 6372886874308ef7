// Package tape records what one invocation does, as numbers, in bounded memory.
//
// Package vm declares a Site for each place in the shader that has something to tell,
// and adds an Event whenever the invocation passes one. Package debugger puts the
// events into words.
package tape

import (
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// MaxScalars is how much of a large array or struct is recorded.
const MaxScalars = 256

// Outside is the address of an access that was out of range.
const Outside = ^uint64(0)

// Kind is what happens at a Site. The comments name its Parts.
type Kind uint8

// The kinds. All but Term are steps.
const (
	Term    Kind = iota // the value of Expr, for the step that follows
	Declare             // the variable; Expr is its initialiser, if it has one
	Assign              // the value that Expr stores in Target
	Atomic              // Target's new value and its old one; Expr is the call
	Store               // the value that the call Expr gives a texel, and what the format makes of it
	Branch              // the condition Expr
	Switch              // the selector Expr of Stmt
	Round               // a round of a loop begins, if the condition Expr holds or there is none
	Again               // the condition Expr that ends a round of a do loop
	Jump                // Stmt is break or continue
	Call                // the parameters of the call Expr
	Return              // the result Expr, if there is one
	Barrier             // the shared variables
	Skip                // rounds of a loop are left out
)

// Site is a place in the shader. The words of an event there are an address, and
// then the scalars of each of the Parts.
type Site struct {
	Kind   Kind
	At     diag.Pos
	Func   *tree.Func // nil in the initialiser of a global
	Scope  *Variable  // the last that is declared in Func and can be seen here
	Stmt   tree.Stmt
	Expr   tree.Expr
	Target tree.Expr
	Parts  []Part

	number, words int
}

// Part is a value that an event holds.
type Part struct {
	Type *tree.Type
	// Variable, if not nil, is given the value. Cells, if not nil, says where in it each
	// scalar goes, counting from the event's address.
	Variable *Variable
	Cells    []int
}

// Scalars returns how many scalars of a type are recorded.
func Scalars(t *tree.Type) int { return min(t.Components(), MaxScalars) }

// Variable is a variable whose value can be followed. Each of its recorded scalars has a slot.
type Variable struct {
	*tree.Var
	Number    int
	FirstSlot int
	Outer     *Variable // the one before it in its function's scope
}

// Values splits the words of an event into those of each part.
func (s *Site) Values(words []uint64) (address uint64, values [][]uint64) {
	address, words = words[0], words[1:]
	for _, p := range s.Parts {
		n := Scalars(p.Type)
		values, words = append(values, words[:n]), words[n:]
	}
	return address, values
}

// Sets calls set for each slot that an event changes.
func (s *Site) Sets(words []uint64, set func(slot int, bits uint64)) {
	address, words := words[0], words[1:]
	for _, p := range s.Parts {
		n := Scalars(p.Type)
		for i := 0; i < n && p.Variable != nil && address != Outside; i++ {
			cell := i
			if p.Cells != nil {
				cell = p.Cells[i] + int(address)
			}
			if cell < MaxScalars {
				set(p.Variable.FirstSlot+cell, words[i])
			}
		}
		words = words[n:]
	}
}
