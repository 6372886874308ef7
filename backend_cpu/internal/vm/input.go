package vm

import (
	"time"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// input is one component of a built-in variable.
type input struct {
	register reg
	axis     int
	// value gives the component for a lane of a group.
	value func(at *origin, axis int) uint32
	// slope is how the value grows along a row of the group; irregular if it has no
	// steady slope.
	slope int
}

const irregular = -1

// origin is an invocation within its launch.
type origin struct {
	*run
	group, local [3]uint32
	index        uint32 // gl_LocalInvocationIndex
}

func (o *origin) size(axis int) uint32 { return uint32(o.program.source.Module.LocalSize[axis]) }

func (o *origin) global(axis int) uint32 { return o.group[axis]*o.size(axis) + o.local[axis] }

// subgroupMask returns the value of a mask that has the bits that f gives.
func subgroupMask(f func(own uint32) uint32) func(*origin, int) uint32 {
	return func(o *origin, axis int) uint32 {
		if axis > 0 {
			return 0
		}
		return f(1 << (o.index % SubgroupSize))
	}
}

var inputs = map[tree.InputID]input{
	tree.GlobalInvocationID:   {value: (*origin).global, slope: 1},
	tree.LocalInvocationID:    {value: func(o *origin, axis int) uint32 { return o.local[axis] }, slope: 1},
	tree.LocalInvocationIndex: {value: func(o *origin, _ int) uint32 { return o.index }, slope: 1},
	tree.WorkGroupID:          {value: func(o *origin, axis int) uint32 { return o.group[axis] }},
	tree.NumWorkGroups:        {value: func(o *origin, axis int) uint32 { return o.Total[axis] }},
	tree.SubgroupSize:         {value: func(*origin, int) uint32 { return SubgroupSize }},
	tree.NumSubgroups:         {value: func(o *origin, _ int) uint32 { return uint32(o.program.groupSize-1)/SubgroupSize + 1 }},
	tree.SubgroupID:           {value: func(o *origin, _ int) uint32 { return o.index / SubgroupSize }, slope: irregular},
	tree.SubgroupInvocationID: {value: func(o *origin, _ int) uint32 { return o.index % SubgroupSize }, slope: irregular},
	tree.SubgroupEqMask:       {value: subgroupMask(func(own uint32) uint32 { return own }), slope: irregular},
	tree.SubgroupGeMask:       {value: subgroupMask(func(own uint32) uint32 { return -own }), slope: irregular},
	tree.SubgroupGtMask:       {value: subgroupMask(func(own uint32) uint32 { return -own ^ own }), slope: irregular},
	tree.SubgroupLeMask:       {value: subgroupMask(func(own uint32) uint32 { return own<<1 - 1 }), slope: irregular},
	tree.SubgroupLtMask:       {value: subgroupMask(func(own uint32) uint32 { return own - 1 }), slope: irregular},
}

func (c *compiler) addInput(v *tree.Var, first reg) {
	in, ok := inputs[v.Input]
	if !ok {
		c.refuse("the CPU device has no %s; choose another device", v.Name)
	}
	for axis := range v.Type.Components() {
		in.register, in.axis = first+reg(axis), axis
		c.inputs = append(c.inputs, in)
		in.slope = min(in.slope, 0) // only x changes along a row
	}
}

// groupOrigin returns the first invocation of the launch's nth group.
func (r *run) groupOrigin(n uint64) origin {
	o := origin{run: r}
	for axis, count := range r.Groups {
		o.group[axis] = r.Base[axis] + uint32(n%uint64(count))
		n /= uint64(count)
	}
	return o
}

func (o *origin) nextGroup() {
	for axis, count := range o.Groups {
		if o.group[axis]++; o.group[axis]-o.Base[axis] < count {
			return
		}
		o.group[axis] = o.Base[axis]
	}
}

// invocation returns the ids of a lane in the wave that starts with group first.
func (r *run) invocation(first uint64, l lane) diag.Invocation {
	size := r.program.groupSize
	o := r.groupOrigin(first + uint64(int(l)/size))
	index := uint32(int(l) % size)
	ids := diag.Invocation{Group: o.group}
	for axis := range o.local {
		o.local[axis], index = index%o.size(axis), index/o.size(axis)
		ids.Local[axis], ids.Global[axis] = o.local[axis], o.global(axis)
	}
	return ids
}

// begin readies the wave for so many groups from first.
func (w *wave) begin(first uint64, groups int) {
	w.first, w.lanes, w.began = first, w.lanes[:0], time.Time{}
	o := &w.origin
	*o = w.groupOrigin(first)
	for g := range groups {
		o.index = 0
		for o.local[2] = 0; o.local[2] < o.size(2); o.local[2]++ {
			for o.local[1] = 0; o.local[1] < o.size(1); o.local[1]++ {
				w.beginRow(o, g*w.program.groupSize+int(o.index))
				o.index += o.size(0)
			}
		}
		o.nextGroup()
	}
	for i, r := range w.program.regions {
		if r.name != "" {
			clear(w.memory[i])
		}
	}
	w.active = w.lanes
	if w.checker != nil {
		w.checker.begin(cap(w.lanes))
	}
}

// beginRow starts the invocations of one row of a group that are in the launch.
//
//go:norace
func (w *wave) beginRow(o *origin, start int) {
	if o.global(0) > w.Last[0] || o.global(1) > w.Last[1] || o.global(2) > w.Last[2] {
		return
	}
	n := int(min(o.size(0)-1, w.Last[0]-o.global(0))) + 1
	for i := range n {
		w.lanes = append(w.lanes, lane(start+i))
	}
	for i := range w.program.inputs {
		in := &w.program.inputs[i]
		lanes := w.row(in.register)[start : start+n]
		if in.slope != irregular {
			fill(lanes, uint64(in.value(o, in.axis)), uint64(in.slope))
			continue
		}
		for l := range lanes {
			lanes[l] = uint64(in.value(o, in.axis))
			o.index++
		}
		o.index -= uint32(n)
	}
}
