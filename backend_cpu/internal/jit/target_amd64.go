package jit

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/amd64"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

// savedState returns XCR0, which has a bit for each set of registers that the system saves.
func savedState() uint32

// Native returns the target that writes this processor's machine code, or nil.
// The bits are those of CPUID, in volume 2 of Intel's manual.
func Native() lir.Target {
	const (
		basic    = 1<<12 | 1<<27 | 1<<28 | 1<<29 // FMA, OSXSAVE, AVX and F16C, in leaf 1
		extended = 1<<3 | 1<<5 | 1<<8            // BMI1, AVX2 and BMI2, in leaf 7
		vectors  = 1<<1 | 1<<2                   // XMM and YMM
	)
	leaves, _, _ := cpuid(0)
	if _, _, has := cpuid(1); leaves < 7 || has&basic != basic || savedState()&vectors != vectors {
		return nil
	}
	if _, has, _ := cpuid(7); has&extended != extended {
		return nil
	}
	return amd64.Target{}
}
