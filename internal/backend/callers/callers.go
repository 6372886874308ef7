// Package callers tells a goroutine what it is running inside of, so that a wait
// which could never end there is refused.
package callers

import "runtime"

// Include reports whether a function, given by its full name, is on the caller's stack.
func Include(function string) bool {
	var stack [64]uintptr
	for skip, n := 2, len(stack); n == len(stack); skip += n {
		n = runtime.Callers(skip, stack[:])
		for _, pc := range stack[:n] {
			if runtime.FuncForPC(pc).Name() == function {
				return true
			}
		}
	}
	return false
}
