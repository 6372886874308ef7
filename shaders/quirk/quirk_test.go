package quirk

import (
	"os/exec"
	"testing"
)

func TestDriversAreKnownByTheirNames(t *testing.T) {
	const llvm = "llvmpipe (LLVM 15.0.6, 256 bits)"
	for name, c := range map[string]struct {
		set        Set
		has, lacks Quirk
	}{
		"llvmpipe":            {Of(OpenGL, llvm, "Mesa 22.3.6"), LoopBudget, FourthUniform},
		"current llvmpipe":    {Of(OpenGL, llvm, "Mesa 26.2.3"), UnfencedBarriers, LoopBudget},
		"lavapipe":            {Of(Vulkan, llvm, "llvmpipe Mesa 22.3.6 (LLVM 15.0.6)"), FourthUniform, SharedBools},
		"lavapipe in Zink":    {Of(OpenGL, "zink ("+llvm+")", "Mesa 22.3.6"), LoopBudget, LoopHeaders},
		"lavapipe, no number": {Of(OtherAPI, llvm, ""), LoopBudget, SharedBools},
		"NVIDIA OpenGL":       {Of(OpenGL, "NVIDIA H200", "NVIDIA 580.65.06"), LoopHeaders, LoopBudget},
		"NVIDIA Vulkan":       {Of(Vulkan, "NVIDIA H200", "NVIDIA 580.65.06"), SharedBools, LoopHeaders},
		"SwiftShader":         {Of(OtherAPI, "google swiftshader", ""), GatheredVectors, ComponentStores},
		"unknown":             {Of(OpenGL, "Radeon", "Mesa 24.0.1"), LoopHeaders, LoopBudget},
	} {
		if !c.set.Has(c.has) || c.set.Has(c.lacks) {
			t.Errorf("%s should have the fault that %s, and not that %s", name, table[c.has].symptom, table[c.lacks].symptom)
		}
	}
}

func TestEachQuirkHasItsRegressionTest(t *testing.T) {
	for _, e := range table[1:] {
		if e.drivers == 0 || e.symptom == "" {
			t.Errorf("%+v is not complete", e)
		}
		if err := exec.Command("grep", "-rqF", "--include=*_test.go", "func "+e.test+"(", "../../tests").Run(); err != nil {
			t.Errorf("there is no %s for the fault that %s: %v", e.test, e.symptom, err)
		}
	}
}
