package diag

import (
	"fmt"
	"strings"
)

// Bug is a kind of mistake that shows only when a shader runs.
type Bug string

// The kinds of bug.
const (
	OutOfRange       Bug = "out of range"      // an index outside an array, buffer or image
	DataRace         Bug = "data race"         // on shared memory, a buffer or an image
	UnwrittenRead    Bug = "unwritten read"    // of shared memory or a variable that nothing wrote
	DivergentBarrier Bug = "divergent barrier" // one that only some of a group reach
	DivisionByZero   Bug = "division by zero"  // of integers
	WideShift        Bug = "wide shift"        // by a negative count, or by the operand's width or more
	OutOfDomain      Bug = "out of domain"     // arguments for which GLSL leaves a built-in function undefined
	DoesNotFit       Bug = "does not fit"      // a float outside the range of the integer that it is converted to
	MissingReturn    Bug = "missing return"    // control reached the end of a function that has a result
	NotFinite        Bug = "not finite"        // a NaN or infinity made from finite numbers
	FailedAssert     Bug = "failed assert"
)

// Invocation holds the ids of one invocation of a shader.
type Invocation struct {
	Global [3]uint32 // gl_GlobalInvocationID
	Group  [3]uint32 // gl_WorkGroupID
	Local  [3]uint32 // gl_LocalInvocationID
}

// String returns the three ids.
func (v Invocation) String() string {
	return "invocation " + formatID(v.Global) + ", local " + formatID(v.Local) + " of group " + formatID(v.Group)
}

func formatID(v [3]uint32) string { return fmt.Sprintf("(%d,%d,%d)", v[0], v[1], v[2]) }

// Access is something that one invocation did at one place.
type Access struct {
	Position
	Invocation Invocation
	Action     string // "read", "write" or "atomic"; empty where no memory is involved
}

// Finding is a bug that a device saw while it ran a shader. It describes the
// first time that it happened at its place.
type Finding struct {
	Bug Bug
	Access
	// Variable is the variable or block member involved, if there is one.
	Variable string
	// Index is the index or texel that was out of range, or the indices within
	// Variable of the element that was accessed.
	Index []int64
	// Other is the earlier access of a race, or an invocation that missed a barrier.
	Other   *Access
	Message string // the cause and, after a semicolon, the remedy
	Count   int64  // how often it happened at this place
}

// Error returns the position and message, the source line, and the invocations.
func (f *Finding) Error() string {
	s := Diagnostic{Position: f.Position, Message: string(f.Bug) + ": " + f.Message}.String()
	s += "\n    " + f.by()
	if f.Count > 1 {
		s += fmt.Sprintf("; %d times here", f.Count)
	}
	if f.Bug == DataRace {
		s += "\n" + Diagnostic{Position: f.Other.Position, Message: "the other access"}.String() + "\n    " + f.Other.by()
	}
	return s
}

func (a *Access) by() string {
	if a.Action == "" {
		return "in " + a.Invocation.String()
	}
	return a.Action + " by " + a.Invocation.String()
}

// Findings is the error of a launch in which a device saw bugs, in the order of
// their first appearance.
type Findings []*Finding

// Error returns every finding, one after the other.
func (l Findings) Error() string {
	lines := make([]string, len(l))
	for i, f := range l {
		lines[i] = f.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the findings, so that errors.As can find the first.
func (l Findings) Unwrap() []error {
	errs := make([]error, len(l))
	for i, f := range l {
		errs[i] = f
	}
	return errs
}

// Line is what one call of debugPrintfEXT printed.
type Line struct {
	Position
	Invocation Invocation
	Text       string
}

// String returns the file and line, gl_GlobalInvocationID and the text.
func (l Line) String() string {
	return fmt.Sprintf("%s:%d: %s %s", l.File, l.Line, formatID(l.Invocation.Global), l.Text)
}
