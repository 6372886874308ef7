package large

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/shape"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/guard"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// BusyGroups is about how many groups with much shared memory a large GPU runs at a time.
const BusyGroups = 512

// SharedBytes returns the size of a shared variable, as WebGPU counts it.
func SharedBytes(v *tree.Var) int {
	return layout.RoundUp(layout.Of(v.Type, tree.Std430, false).Size, 16)
}

// Excess returns the shared variables that do not fit in so many bytes. Small ones get the room first.
func Excess(m *tree.Module, room int) (excess []*tree.Var) {
	tree.Each(m, func(ref *tree.Ref) {
		if ref.Var.Space == tree.Shared && !slices.Contains(excess, ref.Var) {
			i := 0
			for i < len(excess) && SharedBytes(excess[i]) <= SharedBytes(ref.Var) {
				i++
			}
			excess = slices.Insert(excess, i, ref.Var)
		}
	})
	for len(excess) > 0 && SharedBytes(excess[0]) <= room {
		room, excess = room-SharedBytes(excess[0]), excess[1:]
	}
	return excess
}

// Shared moves shared variables into the block shape.ScratchBlock, which has a slot for each
// workgroup of a dispatch. Each barrier and fence then orders that block too. With zero, the variables start at zero.
func Shared(m *tree.Module, vars []*tree.Var, zero bool, report *diag.Reporter) {
	slot := &tree.Type{Class: tree.Struct, Name: "TandemShared"}
	for _, v := range vars {
		slot.Fields = append(slot.Fields, tree.Field{Name: v.Name, Type: v.Type, At: v.At, Precise: v.Precise})
		report.Warnf(v.At, "the device has no room for these %d bytes of shared memory, so they are kept in a buffer, which is slower", SharedBytes(v))
	}
	size := layout.Of(slot, tree.Std430, false).Size
	groups := max(min(BusyGroups, mostScratch/size), 1)
	block := addScratch(m, tree.Field{Name: shape.GroupSlots, Type: tree.ArrayOf(slot, groups), Memory: tree.Coherent})
	group := &tree.Var{Name: "group", Type: uintType, Space: tree.Private}
	place := func(i int) tree.Expr { return tree.NewMember(tree.NewIndex(block(), tree.NewRef(group)), i) }

	start := []tree.Stmt{tree.NewStore(tree.NewRef(group), tree.NewBuiltin(tree.FnMin, uintType, groupNumber(m), tree.NewUint(groups-1)))}
	for i, v := range vars {
		if zero || v.Init != nil {
			start = append(start, guard.ClearTogether(m, place(i))...)
		}
	}
	if len(start) > 1 {
		start = append(start, &tree.Eval{X: tree.NewBuiltin(tree.FnBarrier, tree.VoidType)})
	}
	pass.MoveInitializers(m, func(*tree.Const) bool { return true }) // they may use shared memory
	m.Entry.Body.List = append(start, m.Entry.Body.List...)
	m.Rewrite(func(e tree.Expr) tree.Expr {
		switch e := e.(type) {
		case *tree.Ref:
			if i := slices.Index(vars, e.Var); i >= 0 {
				return place(i)
			}
		case *tree.Builtin:
			if e.Fn == tree.FnMemoryBarrierShared {
				e.Fn = tree.FnGroupMemoryBarrier
			} else if e.IsBarrier() || e.IsFence() && len(e.Args) > 0 {
				return then(tree.NewBuiltin(tree.FnGroupMemoryBarrier, tree.VoidType), e)
			} else if e.Fn.Class() == tree.ClassSubgroupBarrier {
				e.Fn = tree.FnSubgroupBarrier
			}
		}
		return e
	})
	m.Globals = append(slices.DeleteFunc(m.Globals, func(v *tree.Var) bool { return slices.Contains(vars, v) }), group)
	m.Structs = append(m.Structs, slot)
}

// addScratch adds a member to the block shape.ScratchBlock, and that to the module if need be. It returns a maker of uses of the member.
func addScratch(m *tree.Module, member tree.Field) func() tree.Expr {
	at := slices.IndexFunc(m.Globals, func(v *tree.Var) bool { return v.Added && v.Type.Name == shape.ScratchBlock })
	if at < 0 {
		at, m.Globals = len(m.Globals), append(m.Globals, &tree.Var{
			Name: "tandem_scratch", Space: tree.Storage, Binding: -1, Added: true, Type: &tree.Type{Class: tree.Struct, Name: shape.ScratchBlock},
		})
	}
	block := m.Globals[at]
	field := len(block.Type.Fields)
	block.Type.Fields = append(block.Type.Fields, member)
	return func() tree.Expr { return tree.NewMember(tree.NewRef(block), field) }
}

// groupNumber numbers the workgroups of a dispatch.
func groupNumber(m *tree.Module) tree.Expr {
	axis := func(id tree.InputID, i int) tree.Expr { return tree.NewSwizzle(tree.NewRef(m.Input(id)), i) }
	row := rowMajor(axis(tree.WorkGroupID, 2), axis(tree.NumWorkGroups, 1), axis(tree.WorkGroupID, 1))
	return rowMajor(row, axis(tree.NumWorkGroups, 0), axis(tree.WorkGroupID, 0))
}

func rowMajor(outer, size, inner tree.Expr) tree.Expr {
	return tree.NewBinary(tree.Add, tree.NewBinary(tree.Mul, outer, size), inner)
}
