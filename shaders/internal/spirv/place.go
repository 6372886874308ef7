package spirv

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// place is a variable or a part of one.
type place struct {
	variable id
	class    uint32
	path     []id
	t        *tree.Type
	l        *layout.Type // of a matrix, array or struct, unless the form is zero
	form
	// column, if not 0, picks a column of the loose row-major matrix that the path leads to.
	column id
	// memory is what each access must say of it, under Vulkan's memory model.
	memory tree.Memory
}

// part returns field or item i of p. The index is an id, and n is its value for a field.
func (p place) part(i id, n int) place {
	outer := p
	p.t, p.l, p.column, p.path = partOf(p.t, n), nil, 0, append(slices.Clip(p.path), i)
	switch {
	case outer.column != 0:
		p.path = append(p.path, outer.column)
	case outer.l == nil:
	case outer.t.Class == tree.Struct:
		p.l = outer.l.Members[n].Type
	case outer.t.Class == tree.Array:
		p.l = outer.l.Element
	case outer.t.Class == tree.Matrix && !p.loose:
		p.bits = 0
	case outer.t.Class == tree.Matrix && outer.l.RowMajor:
		p.path, p.column = outer.path, i
	}
	return p
}

var builtIns = [...]uint32{
	tree.NumWorkGroups: 24, tree.WorkGroupID: 26, tree.LocalInvocationID: 27, tree.GlobalInvocationID: 28, tree.LocalInvocationIndex: 29,
	tree.SubgroupSize: 36, tree.NumSubgroups: 38, tree.SubgroupID: 40, tree.SubgroupInvocationID: 41,
	tree.SubgroupEqMask: 4416, tree.SubgroupGeMask: 4417, tree.SubgroupGtMask: 4418, tree.SubgroupLeMask: 4419, tree.SubgroupLtMask: 4420,
}

// variable returns the place of v. It declares a global that is no resource at its first use.
func (w *writer) variable(v *tree.Var) place {
	p, ok := w.vars[v]
	if ok {
		return p
	}
	p = place{t: v.Type}
	var initial []id
	switch v.Space {
	case tree.Input:
		p.class = classInput
	case tree.Private:
		if p.class = classPrivate; v.Init != nil {
			initial = append(initial, w.expr(v.Init).id)
		}
	case tree.Shared:
		p.class, p.form, p.l = classWorkgroup, w.uses.forms[v], layout.Of(v.Type, tree.Std430, false)
		if pass.Holds(p.l, func(l *layout.Type) bool { return l.Kind == tree.Bool }) { // see quirk.SharedBools
			p.bits = p.bits.with(tree.Bool)
		}
	default:
		panic("the variable " + v.Name + " is not declared")
	}
	p.variable = w.declareGlobal(v.Name, p.class, w.storedType(p.t, p.l, p.form), initial...)
	if v.Space == tree.Input {
		w.inputs = append(w.inputs, p.variable)
		w.decorate(p.variable, decorBuiltIn, builtIns[v.Input])
		if v.Input.IsMask() {
			w.needSubgroups(vulkan.SubgroupBallot)
		} else if v.Input.IsSubgroup() {
			w.needSubgroups(vulkan.SubgroupBasic)
		}
	}
	w.vars[v] = p
	return p
}

// isPlace reports whether e is read through a pointer: it is a part of a variable, or needs one for an index that varies.
func (w *writer) isPlace(e tree.Expr) bool {
	if s, ok := e.(*tree.Swizzle); ok && len(s.Lanes) > 1 {
		return false
	}
	for ; tree.Parent(e) != nil; e = tree.Parent(e) {
		if x, ok := e.(*tree.Index); ok && x.X.Type().Class != tree.Vector && mayStray(x) {
			return true
		}
	}
	ref, ok := e.(*tree.Ref)
	return ok && w.values[ref.Var].id == 0
}

// place evaluates the indices of e. A value that is no part of a variable is first given one.
func (w *writer) place(e tree.Expr) place {
	switch e := e.(type) {
	case *tree.Ref:
		if w.values[e.Var].id == 0 {
			return w.variable(e.Var)
		}
	case *tree.Member:
		return w.place(e.X).part(w.uint(e.Field), e.Field)
	case *tree.Swizzle:
		return w.place(e.X).part(w.uint(e.Lanes[0]), 0)
	case *tree.Index:
		if s, ok := e.X.(*tree.Swizzle); ok {
			lanes := make([]uint64, len(s.Lanes))
			for i, lane := range s.Lanes {
				lanes[i] = uint64(lane)
			}
			p := w.place(s.X)
			return p.part(w.op(opVectorExtractDynamic, uintType, w.constant(s.T.WithKind(tree.Uint), lanes).id, w.index(e)).id, 0)
		}
		return w.place(e.X).part(w.index(e), 0)
	}
	x := w.expr(e)
	if !x.fixed {
		p := w.local("", x.t)
		w.store(p, x)
		return p
	}
	if w.tables[x.id] == 0 { // one copy serves all uses, and a driver sees that nothing stores to it
		name := "table"
		if c, ok := e.(*tree.Const); ok && c.Var != nil {
			name = c.Var.Name
		}
		w.tables[x.id] = w.declareGlobal(name, classPrivate, w.typeOf(x.t), x.id)
	}
	return place{variable: w.tables[x.id], class: classPrivate, t: x.t}
}

// index evaluates the index of e. On a side of a choice that is not taken it is some index in range.
func (w *writer) index(e *tree.Index) id {
	i := w.expr(e.I)
	if len(w.sides) == 0 || !mayStray(e) {
		return i.id
	}
	if n := e.X.Type().Items(); n > 0 && i.t.Kind.Size() == 4 { // unlike a choice, this leaves a known index known
		return w.extended(stdUMin, i.t, i, w.constant(i.t, []uint64{uint64(n - 1)})).id
	}
	for _, s := range w.sides {
		if s.when {
			i = w.choose(s.cond, i, w.zero(i.t))
		} else {
			i = w.choose(s.cond, w.zero(i.t), i)
		}
	}
	return i.id
}

// pointer returns a pointer to p, which holds a t.
func (w *writer) pointer(p place, t id) id {
	if len(p.path) == 0 {
		return p.variable
	}
	return w.result(opAccessChain, w.pointerTo(p.class, t), append([]id{p.variable}, p.path...)...)
}

// isWhole reports whether p can be loaded or stored by one instruction. Anything else goes part by part.
func (w *writer) isWhole(p place) bool {
	switch p.t.Class {
	case tree.Vector, tree.Matrix:
		return !p.loose
	case tree.Array, tree.Struct:
		return w.storedType(p.t, p.l, p.form) == w.typeOf(p.t)
	}
	return true
}

// keptType returns the type of what lies at a whole place.
func (p place) keptType() *tree.Type {
	switch p.t.Class {
	case tree.AtomicCounter:
		return uintType
	case tree.Scalar, tree.Vector:
		return p.t.WithKind(p.kind(p.t.Kind))
	}
	return p.t
}

func (w *writer) load(p place) value {
	if !w.isWhole(p) {
		return w.compose(p.t, func(i int) value { return w.load(p.part(w.uint(i), i)) })
	}
	kept := p.keptType()
	x := w.op(opLoad, kept, w.ordered(p, withVisible, w.pointer(p, w.typeOf(kept)))...)
	if p.t.Kind == tree.Bool {
		return w.convert(tree.Bool, x)
	}
	return w.bitcast(p.t, x)
}

func (w *writer) store(p place, x value) {
	if !w.isWhole(p) {
		for i := range count(p.t) {
			w.store(p.part(w.uint(i), i), w.extract(x, i))
		}
		return
	}
	kept := p.keptType()
	if p.t.Kind == tree.Bool {
		x = w.convert(kept.Kind, x)
	}
	x = w.bitcast(kept, x)
	w.emit(opStore, w.ordered(p, withAvailable, w.pointer(p, w.typeOf(kept)), x.id)...)
}

// assign evaluates the indices of the target, then the value, and reads the target last.
func (w *writer) assign(e *tree.Assign) value {
	target := e.X
	lanes, _ := target.(*tree.Swizzle)
	if lanes != nil && len(lanes.Lanes) > 1 {
		target = lanes.X
	}
	p := w.place(target)
	defer func(was bool) { w.precise = was }(w.precise)
	w.precise = tree.Root(target).Precise
	x := w.expr(e.Y)
	if e.Op != "" {
		old := w.load(p)
		if target != e.X {
			old = w.swizzle(old, lanes.Lanes...)
		}
		x = w.binary(e.Op, e.T, old, x)
	}
	if target == e.X {
		w.store(p, x)
		return x
	}
	for i, lane := range lanes.Lanes {
		w.store(p.part(w.uint(lane), 0), w.extract(x, i))
	}
	return x
}

// length returns that of a block's last array, or of a cooperative matrix.
func (w *writer) length(e *tree.Length) value {
	if t := e.X.Type(); t.Class == tree.Cooperative {
		return w.bitcast(intType, w.op(opCooperativeMatrixLength, uintType, w.typeOf(t)))
	}
	array := e.X.(*tree.Member)
	block := w.place(array.X)
	pointer := w.pointer(block, w.storedType(block.t, block.l, block.form))
	return w.bitcast(intType, w.op(opArrayLength, uintType, pointer, uint32(array.Field)))
}
