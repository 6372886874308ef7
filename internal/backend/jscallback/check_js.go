package jscallback

import (
	"errors"

	"github.com/tandem-gpu/tandem/internal/backend/callers"
)

var errInside = errors.New("this call has to wait for the GPU, which inside a JavaScript callback (js.FuncOf) would freeze the page; " +
	"make it in a new goroutine, or take events and frames from package wasm/canvas")

// Check returns an error if the calling goroutine is running a JavaScript callback.
func Check() error {
	if callers.Include("syscall/js.handleEvent") {
		return errInside
	}
	return nil
}
