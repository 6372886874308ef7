package vm

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/race"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// update is an atomic operation.
type update struct {
	// next gives the new value from the old one and the call's operands. It is nil
	// for a load.
	next     eval.Func
	operands int
	access   race.Kind
}

// update returns the operation of an atomic function.
func (c *compiler) update(action tree.Action, k tree.Kind) update {
	c.synchronises = true
	switch action {
	case tree.ActLoad:
		return update{nil, 0, race.AtomicLoad}
	case tree.ActExchange, tree.ActStore:
		return update{func(_, value, _ uint64) uint64 { return value }, 1, race.Exchange}
	case tree.ActCompSwap:
		return update{func(old, expected, value uint64) uint64 {
			if old == expected {
				return value
			}
			return old
		}, 2, race.Swap}
	case tree.ActIncrement:
		return update{func(old, _, _ uint64) uint64 { return uint64(uint32(old + 1)) }, 0, race.Atomic}
	case tree.ActDecrement:
		return update{func(old, _, _ uint64) uint64 { return uint64(uint32(old - 1)) }, 0, race.Atomic}
	}
	return update{eval.Step{Name: eval.StepOf(action), Kind: k, Result: k}.Func(), 1, race.Atomic}
}

// arguments evaluates the operands of u. The scopes and semantics that may follow
// them are constants, and every atomic here is sequentially consistent.
func (c *compiler) arguments(u update, args []tree.Expr) (a, b reg) {
	values := append(c.operands(args[:u.operands]), []reg{0}, []reg{0})
	return values[0][0], values[1][0]
}

// apply updates the scalar of size bytes that starts b, and returns its old value.
// Memory is allocated in multiples of eight bytes, so the word around it exists.
//
//go:norace
//go:nocheckptr
func (u update) apply(b []byte, size int, x, y uint64) uint64 {
	if b == nil {
		return 0
	}
	p := unsafe.Pointer(unsafe.SliceData(b))
	skip := int(uintptr(p) & 7)
	word := (*atomic.Uint64)(unsafe.Add(p, -skip))
	mask := uint64(math.MaxUint64) >> (64 - 8*size)
	for {
		whole := word.Load()
		old := whole >> (8 * skip) & mask
		if u.next == nil || word.CompareAndSwap(whole, whole^(old^u.next(old, x, y))<<(8*skip)) {
			return old
		}
	}
}

func (c *compiler) atomic(e *tree.Builtin) []reg {
	p := c.place(e.Args[0])
	return c.atomicAt(e, p, c.update(e.Fn.Action(), p.t.Kind))
}

func (c *compiler) atomicAt(e *tree.Builtin, p place, u update) []reg {
	x, y := c.arguments(u, e.Args[1:])
	cells := c.cells(p)
	if p.region == inRegisters {
		c.refuse("%s needs a variable in a buffer or in shared memory", e.Fn)
	}
	c.checkAtomic(e, p, cells, u)
	t := c.transfer(p, cells[0], c.temporary())
	c.emit(func(w *wave) { t.update(w, u, w.row(x), w.row(y)) })
	c.probes.updated(e, p, u, t.value, x, y)
	return []reg{t.value}[:e.T.Components()]
}

//go:norace
func (t *transfer) update(w *wave, u update, x, y *row) {
	old, address := w.row(t.value), w.row(t.address)
	for _, l := range w.active {
		old[l] = u.apply(t.at(w, address[l]), t.size, x[l], y[l])
	}
}

// counterHandle returns the value of an atomic_uint, which is its address from region 0.
func (c *compiler) counterHandle(p place, offset int) reg {
	return c.apply("+", tree.Uint64, c.addressOf(p), c.constant(uint64(p.region)<<regionShift+uint64(offset)))
}

func (c *compiler) counter(e *tree.Builtin) []reg {
	p := place{
		t: tree.ScalarOf(tree.Uint), indexed: true, spread: true, address: c.scalar(e.Args[0]),
		at: e.At, space: tree.Storage,
	}
	old := c.atomicAt(e, p, c.update(e.Fn.Action(), tree.Uint))
	if e.Fn.Action() == tree.ActDecrement { // GLSL 4.60, section 8.10: this one gives the new value
		return []reg{c.apply("-", tree.Uint, old[0], c.constant(1))}
	}
	return old
}

// fences orders plain accesses on processors that would reorder them.
var fences atomic.Uint32

// FencesDevice reports whether e orders accesses as other groups see them.
func FencesDevice(e *tree.Builtin) bool {
	return e.IsFence() && e.Fn != tree.FnMemoryBarrierShared && e.Fn != tree.FnGroupMemoryBarrier
}

// synchronise compiles a barrier or fence. The lanes of a group are in step already.
func (c *compiler) synchronise(e *tree.Builtin) {
	if FencesDevice(e) {
		c.emit(func(*wave) { fences.Add(1) })
	}
	c.checkOrder(e)
}
