package shape

import (
	"math/bits"
	"strconv"

	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A pool is a block that the rewrite adds, with one array. Some of the author's blocks lie
// in it, each at an offset that comes with the launch. So they can start at any byte, overlap,
// and be more than the device binds.

// MaxPoolBytes is the most that a pool may have, and MaxPools the most pools.
const MaxPoolBytes, MaxPools = 1 << 31, 256

// PoolBlock returns the name of a pool. They count from zero.
func PoolBlock(pool int) string { return "TandemPool" + strconv.Itoa(pool) }

// RangesMember is the member of InputsBlock that has a uvec4 for each pooled resource, in order.
// Its x is where the block starts in its pool, and its y the length of its run-time array.
const RangesMember = "ranges"

// Form is what a pool is an array of.
type Form uint8

// The forms, fastest first. Offsets count elements in the first, and bytes in the others.
const (
	Unpooled Form = iota
	Elements      // of the run-time array that is the only member of each of its blocks
	Scalars       // of the one kind that its blocks have
	Words         // in which no scalar of up to four bytes crosses a boundary
	Bytes         // words, with scalars at any byte
)

// Pooling has two bytes for each resource: the Form of its pool, and the pool's number. It is
// empty if there are no pools. The elements of an array of blocks are all pooled, or none.
type Pooling string

// Of returns the pool of a resource.
func (p Pooling) Of(index int) (form Form, pool int) {
	if 2*index >= len(p) {
		return Unpooled, 0
	}
	return Form(p[2*index]), int(p[2*index+1])
}

// Kinds is a set of the kinds of scalars.
type Kinds uint16

// Only returns the kind of a set that has just one, and else NoKind.
func (s Kinds) Only() tree.Kind {
	if s&(s-1) != 0 || s == 0 {
		return tree.NoKind
	}
	return tree.Kind(bits.TrailingZeros16(uint16(s)))
}

// Size returns the bytes of the largest kind, and at least 1.
func (s Kinds) Size() int64 {
	size := 1
	for ; s != 0; s &= s - 1 {
		size = max(size, (s & -s).Only().Size())
	}
	return int64(size)
}

// Contents says what blocks hold.
type Contents struct {
	Kinds   Kinds // a bool counts as a uint
	Atomics Kinds // those to which atomic functions are applied
	Typed   Kinds // those with an atomic function that would not work on a word of their bits
}

// Add makes c describe other blocks too.
func (c *Contents) Add(d Contents) {
	c.Kinds, c.Atomics, c.Typed = c.Kinds|d.Kinds, c.Atomics|d.Atomics, c.Typed|d.Typed
}

// WordKind returns the kind of the words of a pool with these contents, or NoKind if it has atomics of another size.
// Those of other kinds than that which are Typed become loops.
func (c Contents) WordKind() tree.Kind {
	switch {
	case c.Typed&^(1<<tree.Int|1<<tree.Uint|1<<tree.Float) != 0:
		return tree.NoKind
	case c.Typed == 1<<tree.Int:
		return tree.Int
	}
	return tree.Uint
}

// IsTyped reports whether an atomic function on a kind would not work on a word of its bits.
func IsTyped(k tree.Kind, action tree.Action) bool {
	return k.Size() != 4 || action == tree.ActMin || action == tree.ActMax || action == tree.ActAdd && k == tree.Float
}

// ContentsOf returns the contents of a block of m.
func ContentsOf(m *tree.Module, v *tree.Var) (c Contents) {
	seen := map[*tree.Type]bool{} // a struct may be nested many times over
	var visit func(*tree.Type)
	visit = func(t *tree.Type) {
		switch t = t.Base(); {
		case t.Kind == tree.Bool:
			c.Kinds |= 1 << tree.Uint
		case t.IsNumeric():
			c.Kinds |= 1 << t.Kind
		case !seen[t]:
			seen[t] = true
			for i := range t.Fields {
				visit(t.Fields[i].Type)
			}
		}
	}
	visit(v.Type)
	note := func(e tree.Expr) bool {
		if b, ok := e.(*tree.Builtin); ok && b.IsAtomic() && tree.Root(b.Args[0]) == v {
			k := b.Args[0].Type().Kind
			if c.Atomics |= 1 << k; IsTyped(k, b.Fn.Action()) {
				c.Typed |= 1 << k
			}
		}
		return true
	}
	m.Roots(func(e *tree.Expr) { tree.Inspect(*e, note) })
	return c
}

// PlainArray returns the run-time array that is all of a block, or nil.
func PlainArray(r *resource.Resource) *layout.Type {
	if tail, open := r.Layout.Tail(); open && tail.Offset == 0 && len(r.Layout.Members) == 1 {
		return tail.Type
	}
	return nil
}
