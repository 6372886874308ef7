package debugger

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// Trace is what one invocation did in a replay. Values are spelt as in GLSL, so a float
// has a point or an exponent: 0.5, (1.0, 2.0), [1, 2, 3], {mass: 1.0, id: 7}.
type Trace struct {
	Kernel     string
	Device     string // that the capture is from
	Invocation diag.Invocation
	Steps      []Step
	Total      int64  // of steps, with those that are left out
	From       int64  // the Number of the step at which Options.From begins, or 0
	Stopped    string // why the steps end before the invocation does, or ""
	// Cautions are sentences on how the captured device may rightly have done otherwise.
	Cautions []string

	Sources   []Source
	Variables []Variable

	follower *follower
}

// Kind says what a Step is.
type Kind string

// The kinds of step.
const (
	Assign  Kind = "assign" // also a declaration, an atomic function and imageStore
	Branch  Kind = "branch" // if, switch, ?:, break and continue
	Loop    Kind = "loop"   // a round begins, or the loop's condition is tested
	Call    Kind = "call"
	Return  Kind = "return"
	Barrier Kind = "barrier"
	Skip    Kind = "skip" // rounds of a loop are left out
)

// Step is one assignment, branch, call or barrier.
type Step struct {
	Kind   Kind
	Number int64 // from 1, counting those that are left out
	File   string
	Line   int
	Text   string // what happened, such as "y[3] = 0.5" or "if (i < n) is true"
	Target string // of an assignment: "y[3]"
	Value  string // that was assigned, returned or chosen by
	Code   string // that gave the value, with constants folded, if Text does not have it
	Terms  []Term // the values that went into it, in the order of evaluation
	Note   string

	Function     string
	Calls, Loops int   // that the step is inside
	Round        int64 // of the innermost of those loops
	Watched      bool  // it writes Options.Watch, or leaves out a step that does

	At    Place
	Scope int   // the last of the function's Variables that can be seen, or -1
	Sets  []Set // how the step changes Variables
	Gap   *Gap  // of a Skip
}

// Term is the value of a part of an expression.
type Term struct {
	Code, Value string
	Note        string // such as "integer division of 1 by 2"
	Inner       bool   // it follows plainly from the others
}

// Gap is rounds of a loop that are left out.
type Gap struct {
	First         Round
	Rounds, Steps int64
	Lines         []Place // that they pass
}

// Source is a file of the shader.
type Source struct{ Name, Text string }

// Place is a line in one of a trace's Sources, from 1, whatever #line calls it.
type Place struct{ Source, Line int }

// Variable is a variable of the invocation, or shared memory as its last barrier saw it.
type Variable struct {
	Name, Type string
	Space      string // "local", which takes in parameters, "global" or "shared"
	Outer      int    // the local that was declared before it and can still be seen, or -1
	// Parts are the selectors of its scalars and vectors, such as "[2].mass". A scalar or
	// vector has one, which is "". Of a large variable there are only the first.
	Parts   []string
	Clipped bool
}

// Set gives a part of a variable a value.
type Set struct {
	Variable, Part int
	Value          string
}

// Values returns what the steps that are shown assign to a target, such as "sum" or "y[3]".
func (t *Trace) Values(target string) (values []string) {
	for _, s := range t.Steps {
		if s.Kind == Assign && s.Target == target {
			values = append(values, s.Value)
		}
	}
	return values
}

// String returns the step without its place: what happened, and after a bar how.
func (s Step) String() string {
	var terms []string
	for _, term := range s.Terms {
		if !term.Inner {
			terms = append(terms, term.Code+" = "+term.Value+bracketed(term.Note))
		}
	}
	how, with := s.Code, strings.Join(terms, ", ")
	if how != "" && with != "" {
		how += " with "
	}
	if how += with; how != "" {
		how = "  |  " + how
	}
	return s.Text + bracketed(s.Note) + how
}

func bracketed(note string) string {
	if note == "" {
		return ""
	}
	return " (" + note + ")"
}

// String returns the trace as tandem run prints it, a line for each step.
func (t *Trace) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Trace of %s, %v, replayed on the CPU:\n", t.Kernel, t.Invocation)
	places, width := make([]string, len(t.Steps)), 0
	for i, s := range t.Steps {
		places[i] = fmt.Sprintf("%s:%d:", s.File, s.Line)
		width = max(width, len([]rune(places[i])))
	}
	for i, s := range t.Steps {
		depth := s.Calls + s.Loops
		if s.Kind == Loop || s.Kind == Skip {
			depth--
		}
		fmt.Fprintf(&text, "%-*s %s%v\n", width, places[i], strings.Repeat("  ", depth), s)
	}
	if t.Stopped != "" {
		fmt.Fprintln(&text, t.Stopped)
	} else {
		fmt.Fprintf(&text, "The invocation ended after %s.\n", plural(t.Total, "step"))
	}
	for _, caution := range t.Cautions {
		fmt.Fprintln(&text, caution)
	}
	return text.String() + t.Disagreement(capture.Tolerance)
}

// Disagreement puts Differences into words. It returns "" if there are none.
func (t *Trace) Disagreement(tolerance float64) string {
	var text strings.Builder
	for _, d := range t.Differences(tolerance) {
		fmt.Fprintf(&text, "%s left %s = %s, where this trace leaves %s", t.Device, d.Element, d.Captured, d.Replayed)
		if d.Count > 1 {
			fmt.Fprintf(&text, "; %d of the values that it stores in %s differ", d.Count, d.Name)
		}
		text.WriteString(".\n")
	}
	if text.Len() > 0 {
		text.WriteString("Another invocation wrote there later, or the device took other steps: from a race, another order of atomics, rounding or a faulty driver.\n")
	}
	return text.String()
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
