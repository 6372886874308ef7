package written

import (
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// row is a scalar in each lane. It has one item if all lanes agree, and is nil if not known.
type row []uint64

func (r row) at(lane int) uint64 { return r[min(lane, len(r)-1)] }

// mark says who may read a scalar: nobody, the lane mark-1 which wrote it, or everybody.
type mark int32

const (
	nobody    mark = 0
	everybody mark = -1
)

// state is what holds at a place in the code. Its slices are never changed, so copies
// share them. A place that no lane reaches has a nil state.
type state struct {
	here   []bool               // the lanes that may be there
	values map[*tree.Var][]row  // of the small integer variables, by component
	marks  map[*tree.Var][]mark // of each scalar; a variable that everybody may read all of is left out
}

// only returns a copy of s for the lanes in which cond may have the value want.
func (r *run) only(s *state, cond row, want uint64) *state {
	if s == nil {
		return nil
	}
	here := s.here
	if cond != nil {
		here = slices.Clone(here)
		for lane := range here {
			here[lane] = here[lane] && cond.at(lane) == want
		}
	}
	if r.work -= len(here) + 4*len(s.values); !slices.Contains(here, true) {
		return nil
	}
	return &state{here, maps.Clone(s.values), maps.Clone(s.marks)}
}

// join returns what holds where two ways meet. It uses up both.
func (r *run) join(a, b *state) *state {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	for v, x := range a.values {
		if y := b.values[v]; y == nil {
			delete(a.values, v)
		} else if &x[0] != &y[0] {
			x = slices.Clone(x)
			for i := range x {
				x[i] = r.blend(a, b, x[i], y[i])
			}
			a.values[v] = x
		}
	}
	for v, y := range b.marks {
		if x := a.marks[v]; x == nil {
			a.marks[v] = y
		} else if &x[0] != &y[0] {
			a.marks[v] = r.common(a, b, x, y)
		}
	}
	a.here = slices.Clone(a.here)
	for lane, here := range b.here {
		a.here[lane] = a.here[lane] || here
	}
	return a
}

func (r *run) blend(a, b *state, x, y row) row {
	if x == nil || y == nil {
		return nil
	}
	both := make(row, r.lanes)
	r.work -= r.lanes
	for lane := range both {
		if both[lane] = y.at(lane); a.here[lane] && b.here[lane] && both[lane] != x.at(lane) {
			return nil
		} else if a.here[lane] {
			both[lane] = x.at(lane)
		}
	}
	return both
}

// common keeps a lane's mark if it holds on every way that the lane may have come.
func (r *run) common(a, b *state, x, y []mark) []mark {
	both := make([]mark, len(x))
	r.work -= len(x)
	for i := range both {
		switch x, y := x[i], y[i]; {
		case x == y, x > 0 && (y == everybody || !b.here[x-1]):
			both[i] = x
		case y > 0 && (x == everybody || !a.here[y-1]):
			both[i] = y
		}
	}
	return both
}

func (s *state) setMarks(v *tree.Var, marks []mark) {
	if s.marks[v] = marks; !slices.ContainsFunc(marks, func(m mark) bool { return m != everybody }) {
		delete(s.marks, v)
	}
}

// barrier lets everybody read what any lane has written. All lanes reach a barrier together.
func (r *run) barrier() {
	for v, marks := range r.marks {
		marks = slices.Clone(marks)
		r.work -= len(marks)
		for i, m := range marks {
			if m > 0 && r.here[m-1] {
				marks[i] = everybody
			}
		}
		r.setMarks(v, marks)
	}
}

// access evaluates the indices of a path, and notes that each lane reads or writes it.
func (r *run) access(e tree.Expr, writes bool) {
	if whole := tree.Parent(e); whole != nil && whole.Type().Class == tree.Cooperative { // its components have no marks of their own
		r.scalar(e.(*tree.Index).I)
		e, writes = whole, false
	}
	var steps []step
	for x := e; x != nil; x = tree.Parent(x) {
		s := step{e: x}
		if index, ok := x.(*tree.Index); ok {
			s.index = r.scalar(index.I)
		}
		steps = append(steps, s)
	}
	v := tree.Root(e)
	marks := r.marks[v]
	if marks == nil || r.early[v] || writes && slices.ContainsFunc(steps, step.varies) {
		return
	}
	if writes {
		marks = slices.Clone(marks)
		r.work -= len(marks)
		defer r.setMarks(v, marks)
	}
	for lane, here := range r.here {
		if !here || r.work < 0 {
			continue
		}
		own := mark(lane + 1)
		if r.lanes == 1 {
			own = everybody
		}
		reach(steps[:len(steps)-1], lane, 0, e.Type().Components(), func(at int) {
			if r.work--; writes && marks[at] == nobody {
				marks[at] = own
			} else if !writes && marks[at] != own && marks[at] != everybody {
				r.early[v] = true
			}
		})
	}
}

// step is one selection of a path.
type step struct {
	e     tree.Expr
	index row
}

func (s step) varies() bool {
	_, indexes := s.e.(*tree.Index)
	return indexes && s.index == nil
}

// reach calls f with each scalar that a lane may reach from the offset at by the steps, last first.
func reach(steps []step, lane, at, size int, f func(int)) {
	if len(steps) == 0 {
		for i := range size {
			f(at + i)
		}
		return
	}
	s, rest := steps[len(steps)-1], steps[:len(steps)-1]
	switch e := s.e.(type) {
	case *tree.Member:
		for _, field := range e.X.Type().Fields[:e.Field] {
			at += field.Type.Components()
		}
		reach(rest, lane, at, size, f)
	case *tree.Swizzle:
		for _, component := range e.Lanes {
			f(at + component)
		}
	case *tree.Index:
		if n := e.X.Type().Items(); s.index == nil {
			for i := range n {
				reach(rest, lane, at+i*e.T.Components(), size, f)
			}
		} else if i := s.index.at(lane); i < uint64(n) {
			reach(rest, lane, at+int(i)*e.T.Components(), size, f)
		}
	}
}
