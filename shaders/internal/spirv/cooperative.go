package spirv

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// The numbers of SPV_KHR_cooperative_matrix, and of SPV_KHR_vulkan_memory_model, which it needs.
const (
	opTypeCooperativeMatrix, opCooperativeMatrixLoad, opCooperativeMatrixStore opcode = 4456, 4457, 4458
	opCooperativeMatrixMulAdd, opCooperativeMatrixLength                       opcode = 4459, 4460

	capVulkanMemoryModel, capCooperativeMatrix = 5345, 6022
	modelVulkan, scopeQueueFamily              = 3, 5

	signedResult, saturatingAccumulation = 0x8, 0x10 // the three lower bits are for signed operands

	// The operands of an access to memory. Those of one to an image are five bits higher, but for withVolatileTexel.
	withVolatile, withAvailable, withVisible, withNonPrivate = 0x1, 0x8, 0x10, 0x20
	withVolatileTexel                                        = 0x800
)

func (w *writer) cooperativeType(t *tree.Type) id {
	w.needCapability(vulkan.CooperativeMatrix, capCooperativeMatrix)
	w.extend("SPV_KHR_cooperative_matrix")
	return w.declareType(opTypeCooperativeMatrix, w.typeOf(t.Elem), w.uint(scopeSubgroup), w.uint(t.Tile.Rows), w.uint(t.Tile.Cols), w.uint(t.Tile.Use))
}

// cooperative writes a function of cooperative matrices. Package coopmat has seen to what these instructions leave undefined.
func (w *writer) cooperative(e *tree.Builtin) value {
	if first := tree.MatrixPointer(e); first != nil {
		p := w.place(first)
		pointer, args := w.pointer(p, w.storedType(p.t, nil, p.form)), w.exprs(e.Args[1:])
		if e.Fn == tree.FnCoopMatLoad {
			return w.op(opCooperativeMatrixLoad, e.T, w.ordered(p, withVisible, pointer, args[1].id, args[0].id)...)
		}
		w.emit(opCooperativeMatrixStore, w.ordered(p, withAvailable, pointer, args[2].id, args[1].id, args[0].id)...)
		return value{t: e.T}
	}
	to := e.T.Elem.Kind
	if e.Fn == tree.FnCoopMatConvert {
		m := w.convertNumbers(e.Args[0].Type().Elem.Kind, to, w.expr(e.Args[0]), func(k tree.Kind) *tree.Type {
			return &tree.Type{Class: tree.Cooperative, Elem: tree.ScalarOf(k), Tile: e.T.Tile}
		})
		if len(e.Args) > 1 {
			return w.op(opMatrixTimesScalar, e.T, m.id, w.expr(e.Args[1]).id)
		}
		return m
	}
	args, flags := w.exprs(e.Args[:3]), signedResult*flag(to.IsSigned())|saturatingAccumulation*bitsOf(e.Args[3])
	for i, x := range args {
		flags |= flag(x.t.Elem.Kind.IsSigned()) << i
	}
	return w.op(opCooperativeMatrixMulAdd, e.T, append(ids(args), flags)...)
}

// memoryModel returns the module's. Vulkan's own says at each access what GLSL's says by decorating variables.
func (w *writer) memoryModel() uint32 {
	if !w.uses.matrices {
		return modelGLSL450
	}
	w.needCapability(vulkan.VulkanMemoryModel, capVulkanMemoryModel)
	w.extend("SPV_KHR_vulkan_memory_model")
	return modelVulkan
}

// scope returns a scope of memory. What GLSL's memory model calls the device is a queue family in Vulkan's.
func (w *writer) scope(scope uint32) id {
	if scope == scopeDevice && w.uses.matrices {
		scope = scopeQueueFamily
	}
	return w.uint(int(scope))
}

// ordered ends the operands of a load (withVisible) or a store (withAvailable) at p with those that Vulkan's memory model needs.
func (w *writer) ordered(p place, way uint32, operands ...uint32) []uint32 {
	switch {
	case !w.uses.matrices:
	case p.class == classWorkgroup:
		return append(operands, way|withNonPrivate, w.scope(scopeWorkgroup))
	case p.memory != 0:
		return append(operands, way|withNonPrivate|withVolatile*flag(p.memory&tree.Volatile != 0), w.scope(scopeDevice))
	}
	return operands
}

// orderedTexel is ordered for the image operands, if any, of an access to b.
func (w *writer) orderedTexel(b *bound, way uint32, operands []uint32) []uint32 {
	memory := w.vars[b.now.Var].memory
	if memory == 0 {
		return operands
	}
	if operands == nil {
		operands = []uint32{0}
	}
	operands[0] |= (way|withNonPrivate)<<5 | withVolatileTexel*flag(memory&tree.Volatile != 0)
	return append(operands, w.scope(scopeDevice))
}
