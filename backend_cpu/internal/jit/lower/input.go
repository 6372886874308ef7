package lower

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (l *lowerer) size(axis int) uint32 { return uint32(l.Module.LocalSize[axis]) }

func (l *lowerer) given(what flow.What, axis int) flow.Value {
	step := uint32(1)
	if what == flow.Position {
		if axis = (axis + 3 - l.shape.Along) % 3; axis == 0 && !l.shape.Grouped {
			step = uint32(l.Width)
		}
	}
	return l.Input(flow.Input{What: what, Axis: axis}, step, -step)
}

// chunk returns gl_LocalInvocationIndex of lane 0, in a shape that is Grouped.
func (l *lowerer) chunk() flow.Value {
	if l.Chunks == 1 {
		return flow.Zero
	}
	return l.Input(flow.Input{What: flow.Chunk}, uint32(l.Width), uint32(l.Width*(l.Chunks-1)))
}

// along divides first + Lane by n. If n is a multiple of Width, as first is, the lanes share the quotient.
func (l *lowerer) along(first flow.Value, n uint32) (quotient, remainder flow.Value) {
	if n%uint32(l.Width) == 0 {
		return l.Divide(first, n), l.Op(lir.Add, l.Remainder(first, n), l.Lane())
	}
	all := l.Op(lir.Add, first, l.Lane())
	return l.Divide(all, n), l.Remainder(all, n)
}

// ids returns an invocation's along one axis.
func (l *lowerer) ids(axis int) (group, local, global flow.Value) {
	position := l.given(flow.Position, axis)
	switch {
	case !l.shape.Grouped && axis == l.shape.Along:
		group, local = l.along(position, l.size(axis))
		return group, local, l.Op(lir.Add, position, l.Lane())
	case !l.shape.Grouped:
		return l.Divide(position, l.size(axis)), l.Remainder(position, l.size(axis)), position
	case l.size(axis) == 1:
	case axis == 0 && l.size(1)*l.size(2) == 1:
		local = l.localIndex()
	default:
		row, x := l.along(l.chunk(), l.size(0))
		local = [...]flow.Value{x, l.Remainder(row, l.size(1)), l.Divide(row, l.size(1))}[axis]
	}
	return position, local, l.Op(lir.Add, l.With(lir.Mul, position, l.size(axis)), local)
}

func (l *lowerer) localIndex() (index flow.Value) {
	if l.shape.Grouped {
		return l.Op(lir.Add, l.chunk(), l.Lane())
	}
	for axis := 2; axis >= 0; axis-- {
		_, local, _ := l.ids(axis)
		index = l.Op(lir.Add, l.With(lir.Mul, index, l.size(axis)), local)
	}
	return index
}

// launched returns the mask of the lanes that hold an invocation.
func (l *lowerer) launched() flow.Value {
	if !l.shape.Grouped {
		if l.Width == 1 {
			return l.Const(lir.Mask(true))
		}
		_, _, id := l.ids(l.shape.Along)
		lowest, highest := l.given(flow.Lowest, l.shape.Along), l.given(flow.Highest, l.shape.Along)
		return l.Op(lir.AtMostU, l.Op(lir.Sub, id, lowest), l.Op(lir.Sub, highest, lowest))
	}
	mask := l.Below(l.localIndex(), l.Const(uint32(l.Module.Invocations())))
	for axis := 0; axis < 3 && l.shape.Partial; axis++ {
		_, _, global := l.ids(axis)
		mask = l.Op(lir.And, mask, l.Op(lir.AtMostU, global, l.given(flow.Highest, axis)))
	}
	return mask
}

// input returns the value of a built-in variable.
func (l *lowerer) input(v *tree.Var) []eval.Value {
	values := make([]eval.Value, v.Type.Components())
	for axis := range values {
		if v.Input.IsMask() && axis > 0 {
			break
		}
		values[axis] = steps.Pair(l.component(v.Input, axis), flow.Zero)
	}
	return values
}

func (l *lowerer) component(id tree.InputID, axis int) flow.Value {
	switch group, local, global := l.ids(axis); id {
	case tree.GlobalInvocationID:
		return global
	case tree.LocalInvocationID:
		return local
	case tree.WorkGroupID:
		return group
	case tree.LocalInvocationIndex:
		return l.localIndex()
	case tree.NumWorkGroups:
		return l.given(flow.Total, axis)
	case tree.SubgroupSize:
		return l.Const(vm.SubgroupSize)
	case tree.NumSubgroups:
		return l.Const(uint32(l.Module.Invocations()-1)/vm.SubgroupSize + 1)
	case tree.SubgroupID:
		return l.Divide(l.localIndex(), vm.SubgroupSize)
	}
	lane := l.Remainder(l.localIndex(), vm.SubgroupSize)
	from := func(first uint32) flow.Value { return l.Op(lir.Shl, l.Const(first), lane) }
	switch id {
	case tree.SubgroupEqMask:
		return from(1)
	case tree.SubgroupGeMask:
		return from(math.MaxUint32)
	case tree.SubgroupGtMask:
		return from(math.MaxUint32 - 1)
	case tree.SubgroupLeMask:
		return l.Not(from(math.MaxUint32 - 1))
	case tree.SubgroupLtMask:
		return l.Not(from(math.MaxUint32))
	}
	return lane
}
