package pass

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The cost model of UnrollIndexing.
const (
	mostInRegisters = 128     // scalars of one variable: half of what a GPU gives a thread
	shortRounds     = 16      // drivers unroll so many by themselves
	indexingNodes   = 1 << 15 // added to a module: some thousands of instructions, which a GPU's cache holds
	unbounded       = indexingNodes + 1
)

// UnrollIndexing unrolls the loops that keep an invocation's own array in memory. A driver can hold an
// array in registers only if every index into it is a constant, so each array gets all its loops or none:
//
//	uint w[64];
//	for (uint i = 16u; i < 64u; i++) w[i] = w[i - 16u] + w[i - 7u];
//
// A module whose loops are all short is left alone, and so is one whose author has marked any for unrolling.
// Unless nested is set, so are the loops that run within another that stays.
func UnrollIndexing(m *tree.Module, nested bool) {
	u := &unroller{uses: map[*tree.Var]*indexing{}, weights: map[any]int{}, inLoop: map[*tree.Func]bool{}}
	for _, fn := range slices.Backward(m.Funcs) { // callers first
		u.function(fn)
	}
	if u.marked {
		return
	}
	chosen, room, long := map[*tree.Loop]bool{}, indexingNodes, false
	for _, use := range u.order {
		if use.varies {
			continue
		}
		more, cost := map[*tree.Loop]bool{}, 0
		for _, n := range use.nests {
			if chosen[n.Loop] || more[n.Loop] {
				continue
			}
			if cost += u.weight(n.Loop); cost > room || n.within && !nested {
				cost = unbounded
				break
			}
			tree.EachStmt(n.Loop, func(inner *tree.Loop) { more[inner] = true })
		}
		if cost <= room {
			for loop := range more {
				chosen[loop] = true
			}
			room, long = room-cost, long || slices.ContainsFunc(use.nests, func(n *nest) bool { return mostRounds(n.Loop) > shortRounds })
		}
	}
	if long {
		for loop := range chosen {
			loop.Unroll = true
		}
		Unroll(m)
	}
}

// nest is a loop in its place.
type nest struct {
	*tree.Loop
	within bool // it runs within another loop
}

// indexing is how an array is indexed.
type indexing struct {
	varies bool    // by something that no unrolling makes a constant
	nests  []*nest // by the counters of these, which has a loop before those in it
}

type unroller struct {
	marked  bool
	uses    map[*tree.Var]*indexing
	order   []*indexing
	weights map[any]int // of loops and functions
	inLoop  map[*tree.Func]bool

	// Of the function at hand.
	stored  map[*tree.Var]bool
	follows map[*tree.Var][]*nest // the variables that constants and these loops' counters decide
	open    []*nest
}

func (u *unroller) function(fn *tree.Func) {
	u.stored, u.follows = map[*tree.Var]bool{}, map[*tree.Var][]*nest{}
	Changes(fn.Body, func(v *tree.Var) bool {
		u.stored[v] = true
		return false
	})
	u.stmt(fn, fn.Body)
}

func (u *unroller) stmt(fn *tree.Func, s tree.Stmt) {
	switch s := s.(type) {
	case *tree.Decl:
		if s.Init != nil && !u.stored[s.Var] {
			if nests, decided := u.deciding(s.Init); decided {
				u.follows[s.Var] = nests
			}
		}
	case *tree.Loop:
		n := &nest{s, len(u.open) > 0 || u.inLoop[fn]}
		u.open, u.marked = append(u.open, n), u.marked || s.Unroll
		defer func() { u.open = u.open[:len(u.open)-1] }()
		if len(s.Init) == 1 {
			if counter, ok := s.Init[0].(*tree.Decl); ok {
				u.follows[counter.Var] = []*nest{n}
			}
		}
	}
	tree.Parts(s, func(e *tree.Expr) {
		tree.Each(*e, func(e tree.Expr) {
			if call, ok := e.(*tree.Call); ok && (len(u.open) > 0 || u.inLoop[fn]) {
				u.inLoop[call.Func] = true
			} else if x, ok := e.(*tree.Index); ok {
				u.index(x)
			}
		})
	}, func(inner tree.Stmt) { u.stmt(fn, inner) })
}

// deciding returns the loops whose counters e depends on, outermost first, and whether it depends on nothing else.
func (u *unroller) deciding(e tree.Expr) (nests []*nest, decided bool) {
	var found []*nest
	decided = !tree.Any(e, func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Ref:
			follows, known := u.follows[e.Var]
			found = append(found, follows...)
			return !known && e.Var.Space != tree.Constant
		case *tree.Call, *tree.Assign, *tree.IncDec:
			return true
		}
		return false
	})
	return slices.DeleteFunc(slices.Clone(u.open), func(n *nest) bool { return !slices.Contains(found, n) }), decided
}

func (u *unroller) index(x *tree.Index) {
	v := tree.Root(x)
	if x.X.Type().Class != tree.Array || v == nil || !isLocal(v) && v.Space != tree.Private || v.Type.Components() > mostInRegisters {
		return
	}
	if u.uses[v] == nil {
		u.uses[v] = new(indexing)
		u.order = append(u.order, u.uses[v])
	}
	use := u.uses[v]
	nests, decided := u.deciding(x.I)
	use.nests, use.varies = append(use.nests, nests...), use.varies || !decided
}

// weight returns the nodes that a loop or a function comes to once its calls are inlined and all the loops in it unrolled.
func (u *unroller) weight(of any) int {
	weight, known := u.weights[of]
	if known {
		return weight
	}
	switch of := of.(type) {
	case *tree.Func: // whose loops nothing asks to unroll
		if weight = unbounded; !tree.Has[*tree.Loop](of.Body) {
			weight = u.size(of.Body)
		}
	case *tree.Loop:
		weight = unbounded
		if _, values := counterValues(of); len(values) > 0 && !of.Rolled && !tree.Has[*tree.Return](of.Body) {
			weight = min(len(values)*u.size(of.Body), unbounded)
		}
	}
	u.weights[of] = weight
	return weight
}

func (u *unroller) size(s tree.Stmt) int {
	if loop, ok := s.(*tree.Loop); ok {
		return u.weight(loop)
	}
	size := 1
	add := func(n int) { size = min(size+n, unbounded) }
	tree.Parts(s, func(e *tree.Expr) {
		tree.Each(*e, func(e tree.Expr) {
			add(1)
			if call, ok := e.(*tree.Call); ok {
				add(u.weight(call.Func))
			}
		})
	}, func(inner tree.Stmt) { add(u.size(inner)) })
	return size
}

// mostRounds returns how often the busiest statement of a loop runs. All the rounds in it must be known.
func mostRounds(s tree.Stmt) int {
	most := 1
	tree.Parts(s, func(*tree.Expr) {}, func(inner tree.Stmt) { most = max(most, mostRounds(inner)) })
	if loop, ok := s.(*tree.Loop); ok {
		_, values := counterValues(loop)
		return most * len(values)
	}
	return most
}
