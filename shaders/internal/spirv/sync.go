package spirv

import (
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// sync is what a barrier or a fence does.
type sync struct {
	waits  uint32 // the scope of the invocations that meet, or 0
	scope  uint32 // of those that see its order
	memory uint32
}

func isSync(e *tree.Builtin) bool {
	return e.IsBarrier() || e.IsFence() || e.Fn.Class() == tree.ClassSubgroupBarrier
}

func syncOf(e *tree.Builtin) sync {
	if n := len(e.Args); n > 0 {
		s := sync{scope: scopeOf(e.Args[n-3]), memory: bitsOf(e.Args[n-2]) & allMemory}
		if e.IsBarrier() && scopeOf(e.Args[0]) != scopeInvocation {
			s.waits, s.memory = max(scopeOf(e.Args[0]), scopeWorkgroup), s.memory|sharedMemory
			s.scope = min(s.scope, s.waits)
		}
		return s
	}
	switch e.Fn {
	case tree.FnBarrier:
		return sync{scopeWorkgroup, scopeWorkgroup, sharedMemory}
	case tree.FnMemoryBarrier:
		return sync{0, scopeDevice, allMemory}
	case tree.FnMemoryBarrierBuffer, tree.FnMemoryBarrierAtomicCounter: // counters live in a buffer
		return sync{0, scopeDevice, bufferMemory}
	case tree.FnMemoryBarrierImage:
		return sync{0, scopeDevice, imageMemory}
	case tree.FnMemoryBarrierShared:
		return sync{0, scopeWorkgroup, sharedMemory}
	case tree.FnGroupMemoryBarrier:
		return sync{0, scopeWorkgroup, allMemory}
	case tree.FnSubgroupBarrier:
		return sync{scopeSubgroup, scopeSubgroup, allMemory}
	}
	return sync{0, scopeSubgroup, allMemory}
}

func bitsOf(e tree.Expr) uint32 { return uint32(e.(*tree.Const).Bits[0]) }

// scopeOf reads a scope. GLSL's memory model has none between a workgroup and the device.
func scopeOf(e tree.Expr) uint32 {
	if scope := bitsOf(e); scope >= scopeWorkgroup && scope <= scopeInvocation {
		return scope
	}
	return scopeDevice
}

// sync writes a barrier or a fence. Many shaders put the fence just after the barrier that it
// is meant for, so where there is any on buffers or images, each barrier orders those too.
// A subgroup's fence does not count, as that would cost a product on NVIDIA's matrix units most of its speed.
func (w *writer) sync(s sync) {
	if s.waits == scopeSubgroup || s.scope == scopeSubgroup {
		w.needSubgroups(vulkan.SubgroupBasic)
	}
	if s.waits == scopeSubgroup && w.opts.Quirks.Has(quirk.YieldingSubgroups) { // whose lanes are in step
		s.waits = 0
	}
	if s.waits != 0 && w.uses.fencedWide {
		s.memory |= storageMemory
	}
	switch scope, semantics := w.scope(s.scope), w.uint(int(acquireRelease|s.memory)); {
	case s.waits != 0:
		w.emit(opControlBarrier, w.uint(int(s.waits)), scope, semantics)
	case s.memory != 0 && s.scope != scopeInvocation && !w.opts.Quirks.Has(quirk.YieldingFences):
		w.emit(opMemoryBarrier, scope, semantics)
	}
}

// operandsOf returns the index of an atomic function's first operand, after the memory, and that of its scope.
func operandsOf(e *tree.Builtin) (first, scope int) {
	if first = 1; e.IsImage() {
		first = 2 + int(flag(e.Args[0].Type().Multisampled))
	}
	return first, first + e.Fn.Action().Operands()
}

// orderOf returns whether an atomic function acquires and whether it releases. A plain one does neither.
func orderOf(e *tree.Builtin) (order uint32) {
	_, scope := operandsOf(e)
	for i := scope + 2; i < len(e.Args); i += 2 {
		if order |= bitsOf(e.Args[i]) & (acquire | release); bitsOf(e.Args[i])&acquireRelease != 0 {
			order = acquire | release
		}
	}
	return order
}

// cell is a scalar in memory, as an atomic instruction takes it.
type cell struct {
	pointer, scope id
	t              *tree.Type // as it is kept
	order          uint32
}

// semantics returns the part of c's order that an instruction may have.
func (w *writer) semantics(c cell, allowed uint32) id {
	switch order := c.order & allowed; order {
	case 0:
		return w.uint(0)
	case acquire | release:
		return w.uint(acquireRelease | allMemory)
	default:
		return w.uint(int(order | allMemory))
	}
}

// atomic writes an atomic function on a buffer, a counter or shared memory.
func (w *writer) atomic(e *tree.Builtin) value {
	p := w.place(e.Args[0])
	first, end := operandsOf(e)
	operands, t := w.exprs(e.Args[first:end]), p.keptType()
	return w.atomically(e, w.pointer(p, w.typeOf(t)), t, operands)
}

var atomics = map[tree.Action]byKind{
	tree.ActAdd: {opAtomicFAdd, opAtomicIAdd, opAtomicIAdd}, tree.ActSubtract: {2: opAtomicISub},
	tree.ActMin: {0, opAtomicSMin, opAtomicUMin}, tree.ActMax: {0, opAtomicSMax, opAtomicUMax},
	tree.ActAnd: {0, opAtomicAnd, opAtomicAnd}, tree.ActOr: {0, opAtomicOr, opAtomicOr}, tree.ActXor: {0, opAtomicXor, opAtomicXor},
	tree.ActExchange: {opAtomicExchange, opAtomicExchange, opAtomicExchange},
}

// atomically applies e to the scalar at a pointer, which is kept as a t.
func (w *writer) atomically(e *tree.Builtin, pointer id, t *tree.Type, operands []value) value {
	space, action := tree.Root(e.Args[0]).Space, e.Fn.Action()
	c := cell{pointer, w.scope(scopeDevice), t, orderOf(e)}
	wide := vulkan.ShaderBufferInt64Atomics
	if space == tree.Shared {
		c.scope, wide = w.uint(scopeWorkgroup), vulkan.ShaderSharedInt64Atomics
	}
	switch {
	case t.Kind.IsFloat():
		if w.need(floatAtomics(space, t.Kind)); action == tree.ActAdd {
			w.extend("SPV_EXT_shader_atomic_float_add")
			w.enable(capAtomicFloat32Add + flag(t.Kind == tree.Double)*(capAtomicFloat64Add-capAtomicFloat32Add))
		}
	case t.Kind.Size() == 8:
		w.needCapability(wide, capInt64Atomics)
	}
	update := func(action tree.Action, x value) value {
		return w.op(atomics[action].of(t.Kind), t, pointer, c.scope, w.semantics(c, acquire|release), w.bitcast(t, x).id)
	}
	switch action {
	case tree.ActLoad:
		return w.bitcast(e.T, w.op(opAtomicLoad, t, pointer, c.scope, w.semantics(c, acquire)))
	case tree.ActStore:
		w.emit(opAtomicStore, pointer, c.scope, w.semantics(c, release), w.bitcast(t, operands[0]).id)
		return value{t: e.T}
	case tree.ActCompSwap:
		return w.compareAndSwap(c, operands[0], operands[1])
	case tree.ActIncrement:
		return update(tree.ActAdd, w.number(t, 1))
	case tree.ActDecrement: // alone among them, it gives the new value
		return w.lanewise(tree.Sub, update(tree.ActSubtract, w.number(t, 1)), w.number(t, 1))
	}
	if e.T != t && action != tree.ActExchange {
		return w.bySwapping(c, action, operands[0])
	}
	return w.bitcast(e.T, update(action, operands[0]))
}

func (w *writer) compareAndSwap(c cell, expected, x value) value {
	return w.op(opAtomicCompareExchange, c.t, c.pointer, c.scope, w.semantics(c, acquire|release), w.semantics(c, acquire), x.id, expected.id)
}

// bySwapping applies an action to a float that is kept as its bits.
func (w *writer) bySwapping(c cell, action tree.Action, x value) value {
	guess := w.local("", c.t)
	w.store(guess, w.op(opAtomicLoad, c.t, c.pointer, c.scope, w.uint(0)))
	w.repeat(noControl, func() {
		old := w.load(guess)
		next := w.bitcast(x.t, old)
		switch action {
		case tree.ActAdd:
			next = w.lanewise(tree.Add, next, x)
		case tree.ActMin:
			next = w.extended(stdNMin, x.t, next, x)
		default:
			next = w.extended(stdNMax, x.t, next, x)
		}
		seen := w.compareAndSwap(c, old, w.bitcast(c.t, next))
		w.breakUnless(w.lanewise(tree.Ne, seen, old))
		w.store(guess, seen)
	}, func(id) {})
	return w.bitcast(x.t, w.load(guess))
}
