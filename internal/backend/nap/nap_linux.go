// Package nap sleeps for less than a millisecond, between a backend's polls.
package nap

import (
	"syscall"
	"time"
)

// For sleeps in the kernel: on Linux an idle Go runtime rounds a shorter sleep up to a millisecond.
func For(d time.Duration) {
	span := syscall.NsecToTimespec(int64(d))
	_ = syscall.Nanosleep(&span, nil) // Waking early only brings the next poll forward.
}
