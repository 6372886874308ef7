package shaders

import (
	"fmt"

	"github.com/tandem-gpu/tandem/shaders/diag"
)

// failure returns an error about a shader as a whole.
func failure(name, message string) error {
	return diag.List{{Position: diag.Position{File: name}, Message: message}}
}

// catch turns a panic of the compiler into an error, so that no shader can end the
// program that compiles it. The stages share no state that a panic could spoil.
func catch(name string, err *error) {
	if bug := recover(); bug != nil {
		*err = failure(name, fmt.Sprintf("internal error in Tandem's compiler (%v); please report it with this shader", bug))
	}
}
