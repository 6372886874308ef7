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
		"current lavapipe":    {Of(Vulkan, llvm, "llvmpipe Mesa 26.2.3"), FiniteFloats, LoopBudget},
		"old lavapipe":        {Of(Vulkan, llvm, "llvmpipe Mesa 22.3.6"), LoopBudget, FiniteFloats},
		"lavapipe in Zink":    {Of(OpenGL, "zink ("+llvm+")", "Mesa 22.3.6"), LoopBudget, LoopHeaders},
		"lavapipe, no number": {Of(OtherAPI, llvm, ""), LoopBudget, SharedBools},
		"NVIDIA OpenGL":       {Of(OpenGL, "NVIDIA H200", "NVIDIA 580.65.06"), LoopHeaders, LoopBudget},
		"NVIDIA Vulkan":       {Of(Vulkan, "NVIDIA H200", "NVIDIA 580.65.06"), SharedBools, LoopHeaders},
		"SwiftShader":         {Of(OtherAPI, "google swiftshader", ""), GatheredVectors, ComponentStores},
		"Metal":               {Of(Metal, "Apple M2", ""), SkippedGroups, IntegerSign},
		"Direct3D 12":         {Of(Direct3D12, "NVIDIA H200", ""), ComponentStores, SignedOverflow},
		"Chromium on Metal":   {Of(OtherAPI, "Apple M2", ""), UnfusedFma, NoCompareExchange},
		"unknown":             {Of(OpenGL, "Radeon", "Mesa 24.0.1"), LoopHeaders, LoopBudget},
	} {
		if !c.set.Has(c.has) || c.set.Has(c.lacks) {
			t.Errorf("%s should have quirk %d, and not %d", name, c.has, c.lacks)
		}
	}
}

func TestAProbeSettlesWhatNamesLeaveOpen(t *testing.T) {
	mesa := func(version string) Set { return Of(Vulkan, "llvmpipe", "Mesa "+version) }
	for _, s := range []Set{mesa("22.3.6"), mesa("26.2.3"), Of(Vulkan, "NVIDIA H200", "NVIDIA 580.65.06"), Of(OtherAPI, "google swiftshader", ""), {}} {
		if s.NeedsProbe() {
			t.Errorf("%+v is probed", s)
		}
	}
	for _, s := range []Set{mesa("24.0.1"), mesa(""), Hidden(true), Hidden(false)} {
		if !s.NeedsProbe() || s.Probed(true).LoopRounds() != 65535 || s.Probed(false).LoopRounds() != 0 {
			t.Errorf("%+v does not follow its probe", s)
		}
	}
	for i, e := range table {
		q := Quirk(i)
		if mesa("22.3.6").Has(q) && (!Hidden(true).Probed(true).Has(q) || !Hidden(false).Probed(true).Has(q)) {
			t.Errorf("a hidden lavapipe lacks the fault that %s", e.symptom)
		}
		if Hidden(false).Probed(false).Has(q) != (Set{}).Has(q) {
			t.Errorf("a hidden GPU is not an unknown one, as to the fault that %s", e.symptom)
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
