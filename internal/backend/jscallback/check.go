//go:build !js

package jscallback

// Check returns nil: outside a browser, any goroutine may wait.
func Check() error { return nil }
