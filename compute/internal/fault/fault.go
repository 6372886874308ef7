// Package fault holds the error type of package compute, which documents it, and
// the kinds that its machinery reports.
package fault

import (
	"context"
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// The kinds of Error that are neither a driver's nor package compute's alone.
var (
	ErrBind    = errors.New("cannot bind")
	ErrInvalid = errors.New("invalid argument")
	ErrClosed  = errors.New("closed")
	ErrRun     = errors.New("queued work failed")
)

// Error is a cause with its kind.
type Error struct{ Kind, Cause error }

// Error returns the cause and the remedy.
func (e *Error) Error() string {
	if e == nil || e.Cause == nil {
		return "an error with no cause"
	}
	return e.Cause.Error()
}

// Unwrap returns the kind and the cause.
func (e *Error) Unwrap() []error {
	if e == nil {
		return nil
	}
	return []error{e.Kind, e.Cause}
}

// Errorf returns an Error of a kind.
func Errorf(kind error, format string, args ...any) error {
	return &Error{kind, fmt.Errorf(format, args...)}
}

// Wrap gives an error a kind, unless it is nil.
func Wrap(kind, cause error) error {
	if cause == nil {
		return nil
	}
	return &Error{kind, cause}
}

// Classify gives a backend's error its kind: the one it names, or else fallback.
func Classify(fallback error, doing string, err error) error {
	for _, kind := range []error{driver.ErrDeviceLost, driver.ErrOutOfMemory, driver.ErrLimit, errors.ErrUnsupported} {
		if errors.Is(err, kind) {
			return Errorf(kind, "%s: %w", doing, err)
		}
	}
	return Errorf(fallback, "%s: %w", doing, err)
}

// OfContext reports whether err comes from the end of a context.
func OfContext(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Bytes returns a size as people read it.
func Bytes(n int64) string {
	for i, unit := range [...]string{"GiB", "MiB", "KiB"} {
		if size := int64(1) << (30 - 10*i); n >= size && n%size == 0 {
			return fmt.Sprintf("%d %s", n/size, unit)
		}
	}
	return fmt.Sprintf("%d bytes", n)
}
