//go:build !linux

package nap

import "time"

// For is time.Sleep.
func For(d time.Duration) { time.Sleep(d) }
