package vk

// The structures of VK_KHR_cooperative_matrix. They are newer than Debian 12's header, so only `make test-mesa` holds them to one.
type (
	PhysicalDeviceCooperativeMatrixFeaturesKHR struct {
		Header                                                 `vk:"1000506000"`
		CooperativeMatrix, CooperativeMatrixRobustBufferAccess uint32
	}
	CooperativeMatrixPropertiesKHR struct {
		Header                          `vk:"1000506001"`
		MSize, NSize, KSize             uint32
		AType, BType, CType, ResultType uint32
		SaturatingAccumulation, Scope   uint32
	}
)

// ScopeSubgroupKHR is the Scope of matrices that a subgroup holds.
const ScopeSubgroupKHR = 3

// CooperativeMatrices lists the products of a device that has the extension.
func (l *Loader) CooperativeMatrices(instance, device Handle) []CooperativeMatrixPropertiesKHR {
	query, count := Proc(l.GetInstanceProcAddr.word(N(instance), P(CString("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR")))), uint32(0)
	if query == 0 || query.Call(N(device), P(&count), Null) != Success || count == 0 {
		return nil
	}
	list := make([]CooperativeMatrixPropertiesKHR, count)
	for i := range list {
		Typed(&list[i])
	}
	if query.Call(N(device), P(&count), S(list)) < Success {
		return nil
	}
	return list[:count]
}
