// Package jscallback keeps a wait from deadlocking a browser program.
//
// While Go runs a function that JavaScript has called, the browser's event loop
// stands still, so no promise can settle. Code that is about to wait for one
// calls Check first, and returns its error instead.
package jscallback
