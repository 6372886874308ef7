// Package hook lets tests look at the tree between the compiler's passes, without
// the means to do so being part of every program.
package hook

import "github.com/tandem-gpu/tandem/shaders/tree"

// Form is what the passes so far have promised of a tree.
type Form uint8

// The forms, in the order in which a tree takes them.
const (
	Checked   Form = iota // as package tree describes it
	Flat                  // with side effects only in statements
	Printable             // for a writer alone: nodes may be shared, and bindings undeclared
)

// AfterPass, if not nil, is called after each pass. An error ends the compilation.
// Nothing may be compiling when it is set.
var AfterPass func(m *tree.Module, form Form) error
