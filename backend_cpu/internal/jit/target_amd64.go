package jit

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/amd64"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"golang.org/x/sys/cpu"
)

// Native returns the target that writes this processor's machine code, or nil.
func Native() lir.Target {
	if x := &cpu.X86; x.HasAVX2 && x.HasFMA && x.HasBMI1 && x.HasBMI2 { // all that have these have F16C
		return amd64.Target{}
	}
	return nil
}
