package pipeline

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/coopmat"
	"github.com/tandem-gpu/tandem/shaders/internal/emulate"
	"github.com/tandem-gpu/tandem/shaders/internal/spirv"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// SPIRV returns the unit's module as SPIR-V.
func (u *Unit) SPIRV(options spirv.Options) (spirv.Output, error) {
	u.planSPIRV(options.Features)
	if err := u.run(SPIRV, slices.Concat(passes, nativePasses)); err != nil {
		return spirv.Output{}, err
	}
	options.Quirks = u.Quirks
	out := spirv.Write(u.Module, u.Resources, u.First, options, u.Report)
	return out, u.Report.Err()
}

// planSPIRV settles what follows from Vulkan's specification and the device's features, whoever made the driver.
func (u *Unit) planSPIRV(features vulkan.Features) {
	if u.Lacks |= spirv.Lacks(u.Module, features); u.Quirks.Has(quirk.FlushedDoubles) {
		u.Lacks |= tree.FeatureDouble
	}
	if coopmat.Use(u.Module) >= 0 {
		for _, use := range u.Module.Uses {
			if u.Lacks&use.Feature&(emulate.Features|tree.FeatureSubgroups|tree.FeatureCooperativeMatrix) != 0 {
				u.Report.Errorf(use.At, "the device's own cooperative matrices cannot be mixed with emulated %s; parse the shader without Options.Matrices and AnyMatrix",
					use.Feature.Names()[0])
			}
		}
	}
	u.settled = map[quirk.Quirk]bool{quirk.UndefinedIntegers: true}
	if features.Has(vulkan.ShaderSignedZeroInfNanPreserveFloat32) {
		u.settled[quirk.OrderedNaNs], u.settled[quirk.FiniteFloats] = false, false
	}
}
