package datafile

import (
	"regexp"
	"sync"
)

// pattern compiles a regular expression at its first use. At start-up, this package's
// would add most of a millisecond to every command of a program that links it.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
