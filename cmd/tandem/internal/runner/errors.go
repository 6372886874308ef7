package runner

import (
	"errors"

	"github.com/tandem-gpu/tandem/internal/remedy"
)

// ErrUnread ends a run before its last step, because the reader of its only outputs has left.
var ErrUnread = errors.New("nothing reads the outputs any more")

// A Mistake is a fault of the job itself, and not of a shader, a file or a device.
type Mistake struct{ error }

func (r Ref) mistakef(format string, args ...any) error { return Mistake{r.errorf(format, args...)} }

// An InputError is an error or a warning about the contents of the input that has a name.
type InputError struct {
	error
	Name string
}

func (e InputError) Unwrap() error { return e.error }

// FillBuffer is the remedy of giving a buffer an input or a length.
type FillBuffer struct {
	remedy.Mark
	Name string
}

func (FillBuffer) Error() string { return "give it an input or a length" }

// ShapeImage is the remedy of giving an image a format and a size.
type ShapeImage struct {
	remedy.Mark
	Name     string
	HasInput bool   // so that giving one is no way out
	Like     string // another image, whose shape it may be meant to have
	Lacks    ImageShape
}

func (ShapeImage) Error() string { return "give it a format and a size" }

// GiveValue is the remedy of treating a uniform or a sampler as what it is.
type GiveValue struct{ remedy.Mark }

func (GiveValue) Error() string { return "give a uniform a value, and a sampler its state" }

// Investigate is the remedy for devices that disagree.
type Investigate struct{ remedy.Mark }

func (Investigate) Error() string { return "look for races in checked mode, or raise the tolerance" }
