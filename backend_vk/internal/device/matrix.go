package device

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// componentKinds are by VkComponentTypeKHR. GLSL has others, such as bfloat16_t, only with further extensions.
var componentKinds = []tree.Kind{
	tree.Half, tree.Float, tree.Double, tree.Int8, tree.Int16, tree.Int, tree.Int64, tree.Uint8, tree.Uint16, tree.Uint, tree.Uint64,
}

// findMatrices lists the products that shaders can use. A device with none does not have the feature.
func (a *adapter) findMatrices() {
	loader, err := vk.Load()
	features := a.shader.Native()
	if err != nil || !features.Has(tree.FeatureCooperativeMatrix) {
		return
	}
	unusable := func(component uint32) bool {
		return component >= uint32(len(componentKinds)) || !features.Has(componentKinds[component].Feature())
	}
	for _, p := range loader.CooperativeMatrices(a.in.fn.Handle, a.handle) {
		if p.Scope == vk.ScopeSubgroupKHR && p.CType == p.ResultType && !slices.ContainsFunc([]uint32{p.AType, p.BType, p.CType}, unusable) {
			a.info.Matrices = append(a.info.Matrices, tree.MatrixShape{
				M: int(p.MSize), N: int(p.NSize), K: int(p.KSize), Saturating: p.SaturatingAccumulation != 0,
				A: componentKinds[p.AType].String(), B: componentKinds[p.BType].String(), C: componentKinds[p.CType].String(),
			})
		}
	}
	if a.info.Matrices = slices.Clip(a.info.Matrices); a.info.Matrices == nil {
		a.shader &^= vulkan.CooperativeMatrix
	}
}
