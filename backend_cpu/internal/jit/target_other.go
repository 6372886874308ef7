//go:build !amd64 && !arm64

package jit

import "github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"

// Native returns the target that writes this processor's machine code, or nil.
func Native() lir.Target { return nil }
