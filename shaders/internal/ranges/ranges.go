// Package ranges finds bounds on the 32-bit integers of a flattened module, so
// that an index or a divisor which is provably safe needs no guard.
//
// It walks each function once, callers first. It follows assignments, learns from
// conditions, and bounds a loop's counter by its start and its test:
//
//	for (uint s = 128u; s > 0u; s >>= 1u)  // s is from 1 to 128
//	    if (lane < s) t[lane + s] ...      // the index is from 1 to 255
package ranges

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Range is the integers from Lo to Hi, both included.
type Range struct{ Lo, Hi int64 }

// Within reports whether all of r lies from lo to hi.
func (r Range) Within(lo, hi int64) bool { return lo <= r.Lo && r.Hi <= hi }

// Holds reports whether n is in r.
func (r Range) Holds(n int64) bool { return r.Lo <= n && n <= r.Hi }

func (r Range) join(s Range) Range { return Range{min(r.Lo, s.Lo), max(r.Hi, s.Hi)} }

// all returns every value of a kind. For one that is not followed, that is every int64.
func all(k tree.Kind) Range {
	switch k {
	case tree.Int:
		return Range{math.MinInt32, math.MaxInt32}
	case tree.Uint:
		return Range{0, math.MaxUint32}
	}
	return Range{math.MinInt64, math.MaxInt64}
}

// fit returns r, or every value of the kind if r may have wrapped round.
func fit(r Range, k tree.Kind) Range {
	if whole := all(k); !r.Within(whole.Lo, whole.Hi) {
		return whole
	}
	return r
}

// value has a Range for each component. A scalar's stands in all four.
type value [4]Range

func spread(r Range) value { return value{r, r, r, r} }

func unknown(t *tree.Type) value { return spread(all(t.Kind)) }

func (v value) join(w value) value {
	for i := range v {
		v[i] = v[i].join(w[i])
	}
	return v
}

func (v value) whole(t *tree.Type) Range {
	r := v[0]
	for _, lane := range v[:min(t.Rows, len(v))] {
		r = r.join(lane)
	}
	return r
}

func followed(t *tree.Type) bool {
	return (t.Class == tree.Scalar || t.Class == tree.Vector) && (t.Kind == tree.Int || t.Kind == tree.Uint)
}

// Facts are the bounds that were found in a module.
type Facts struct {
	known   map[tree.Expr]Range
	settled map[*tree.Binary]int64 // the operations on scalars that can have only one result

	// These are nil but for HideWraps.
	far   map[tree.Expr]bool
	wraps map[stepping]wrap
}

// Of returns bounds on every component of e. They are known for constants, indices,
// the operands of / % << >> and the arguments of built-in functions. Of any other
// expression, and of a node that was made later, it returns all of its type.
func (f *Facts) Of(e tree.Expr) Range {
	if c, ok := e.(*tree.Const); ok && followed(c.T) {
		return constant(c).whole(c.T)
	}
	if r, ok := f.known[e]; ok {
		return r
	}
	return all(e.Type().Kind)
}

// Find analyses a flattened module.
func Find(m *tree.Module) *Facts { return find(m, new(Facts)) }

func find(m *tree.Module, f *Facts) *Facts {
	f.known, f.settled = map[tree.Expr]Range{}, map[*tree.Binary]int64{}
	w := &walker{
		Facts: f, size: m.LocalSize,
		vars: map[*tree.Var]value{}, globals: map[*tree.Var]value{}, stores: map[*tree.Var]int{},
	}
	for _, fn := range m.Funcs {
		eachStore(fn.Body, func(target tree.Expr, _ *tree.Assign, _ bool) { w.stores[tree.Root(target)]++ })
	}
	for _, fn := range slices.Backward(m.Funcs) {
		w.stmt(fn.Body)
		w.undo(0)
	}
	return w.Facts
}
