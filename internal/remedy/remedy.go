// Package remedy holds the ways out of an error that depend on the front end: a Go
// program calls RunGroups where the command takes a flag and a page has a field.
//
// A library ends its message with a remedy, which words itself for the Go API:
//
//	fmt.Errorf("%s needs whole groups; %w", name, remedy.WholeGroups{...})
//
// Any other front end calls [Split], and words the remedy by its type.
package remedy

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// A Remedy is what a user can do about an error. Its text is the Go API's wording.
type Remedy interface {
	error
	isRemedy()
}

// Mark makes a Remedy of an error type that embeds it.
type Mark struct{}

func (Mark) isRemedy() {}

// Split returns an error's message up to its remedy, and the remedy. If the message
// does not end in one, it returns the whole message and nil.
func Split(err error) (start string, r Remedy) {
	if r, ok := errors.AsType[Remedy](err); ok {
		if start, ok := strings.CutSuffix(err.Error(), r.Error()); ok {
			return start, r
		}
	}
	return err.Error(), nil
}

// WholeGroups is to launch whole workgroups in place of a count of invocations.
type WholeGroups struct {
	Mark
	Groups [3]int64 // the fewest that cover the count
}

func (r WholeGroups) Error() string {
	return fmt.Sprintf("use RunGroups(%d, %d, %d) and guard against the extra ones in the shader", r.Groups[0], r.Groups[1], r.Groups[2])
}

// GiveArguments is to give a kernel the arguments that it lacks.
type GiveArguments struct{ Mark }

func (GiveArguments) Error() string { return "name each in Args" }

// ShowBrowserLog is to have a browser's own messages printed.
type ShowBrowserLog struct{ Mark }

func (ShowBrowserLog) Error() string { return "set BrowserLog to see its messages" }

// ClampToEdge is to sample without a border colour.
type ClampToEdge struct{ Mark }

func (ClampToEdge) Error() string { return "use ClampToEdge, and test the coordinate in the shader" }

// NearestFilter is to sample without filtering.
type NearestFilter struct{ Mark }

func (NearestFilter) Error() string { return "use Nearest" }

// ChooseColumns is to say which columns of a file to take.
type ChooseColumns struct {
	Mark
	ByNumber bool // names would not tell them apart
	OrSkip   bool // the row at fault may be no data, and then is to be skipped
}

func (r ChooseColumns) Error() string {
	switch {
	case r.ByNumber:
		return "choose columns by number with Options.Columns"
	case r.OrSkip:
		return "choose the columns with Options.Columns, or skip rows that are not data with Options.SkipRows"
	}
	return "choose the columns with Options.Columns"
}

// SkipRows is to pass over the first lines of a table.
type SkipRows struct{ Mark }

func (SkipRows) Error() string { return "skip rows with Options.SkipRows" }

// DecimalMark is to say whether a table has decimal points or commas.
type DecimalMark struct{ Mark }

func (DecimalMark) Error() string { return "say which the decimal mark is with Options.Decimal" }

// FitBlock is to give a block a buffer whose elements are laid out as it is.
type FitBlock struct {
	Mark
	Block  string       // its name
	Given  reflect.Type // of the elements that do not fit
	Advice string       // names a Go type that would
}

func (r FitBlock) Error() string { return r.Advice }
