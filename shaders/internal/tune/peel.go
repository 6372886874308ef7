package tune

import (
	"maps"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The cost model of Peel.
const (
	mostPeeled  = 32      // rounds of a loop, and scalars of an array
	peeledNodes = 1 << 13 // added to a module
	mostKnown   = 64      // variables at once, which keeps the work linear
)

// Peel writes out each short loop that goes through an invocation's own array and may end early, as an insertion
// into a sorted list does. A driver keeps the array in registers only if every index is a constant, so
//
//	int j = 2;
//	for (; j > 0 && v[j - 1] > x; j--) v[j] = v[j - 1];
//	v[j] = x;
//
// becomes
//
//	int j = 2;
//	bool going = v[1] > x;
//	if (going) { v[2] = v[1]; j = 1; }
//	going = going && v[0] > x;
//	if (going) { v[1] = v[0]; j = 0; }
//	v[0] = j == 0 ? x : v[0]; v[1] = j == 1 ? x : v[1]; v[2] = j == 2 ? x : v[2];
//
// The last line leaves out the elements that the counter cannot have reached. A loop of fixed
// length round it all is written out too, if that tells where the counter starts.
func Peel(m *tree.Module) {
	p := &peeler{room: peeledNodes, arrays: map[*tree.Var]bool{}}
	for _, fn := range m.Funcs {
		if tree.Any(fn.Body, func(x *tree.Index) bool { return smallArray(x) != nil }) {
			p.block(fn.Body, values{})
		}
	}
}

type peeler struct {
	room   int
	count  int                // of the loops so far that might have ended early
	arrays map[*tree.Var]bool // which those index
}

// values has the local integers that are known at some place, or known to be one of a few.
type values map[*tree.Var][]*tree.Const

// of returns the value of e, or nil.
func (known values) of(e tree.Expr) *tree.Const {
	e = new(tree.Cloner).Expr(e)
	tree.Rewrite(&e, func(e tree.Expr) tree.Expr {
		if ref, ok := e.(*tree.Ref); ok && len(known[ref.Var]) == 1 {
			return known[ref.Var][0]
		} else if folded, ok := eval.Fold(e); ok {
			return folded
		}
		return e
	})
	c, _ := e.(*tree.Const)
	return c
}

// mayBe reports whether e can have a value.
func (known values) mayBe(e tree.Expr, bits uint64) bool {
	var open *tree.Var
	tree.Each(e, func(ref *tree.Ref) {
		if len(known[ref.Var]) > 1 {
			open = ref.Var
		}
	})
	if open == nil {
		return true
	}
	all := known[open]
	defer func() { known[open] = all }()
	for i := range all {
		known[open] = all[i : i+1]
		if c := known.of(e); c == nil || c.Bits[0] == bits {
			return true
		}
	}
	return false
}

// forget drops the variables that s may change.
func (known values) forget(s tree.Stmt) {
	pass.Changes(s, func(v *tree.Var) bool {
		delete(known, v)
		return false
	})
}

func isInteger(t *tree.Type) bool {
	return t.Class == tree.Scalar && (t.Kind == tree.Int || t.Kind == tree.Uint)
}

// smallArray returns the array that x indexes, if that is a local one of a few scalars or vectors.
func smallArray(x *tree.Index) *tree.Var {
	ref, ok := x.X.(*tree.Ref)
	if !ok || ref.Var.Space != tree.Local || ref.Var.Precise || ref.T.Class != tree.Array || x.T.Class > tree.Vector || ref.T.Components() > mostPeeled || !isInteger(x.I.Type()) {
		return nil
	}
	return ref.Var
}

func (p *peeler) block(b *tree.Block, known values) {
	for i, s := range b.List {
		if loop, ok := s.(*tree.Loop); ok && tree.Any(loop, func(x *tree.Index) bool { return smallArray(x) != nil }) {
			if rounds, counter, ends := p.loop(withPost(loop), maps.Clone(known)); rounds != nil {
				if known.forget(loop); len(known) < mostKnown {
					known[counter] = ends
				}
				b.List[i] = rounds
				continue
			}
		}
		if inner, ok := s.(*tree.Block); ok {
			p.block(inner, known)
			continue
		}
		known.forget(s)
		tree.Parts(s, func(e *tree.Expr) { p.settle(*e, known) }, func(inner tree.Stmt) {
			if inner, ok := inner.(*tree.Block); ok {
				p.block(inner, maps.Clone(known))
			}
		})
		if d, ok := s.(*tree.Decl); ok && d.Init != nil && isInteger(d.Var.Type) {
			if value := known.of(d.Init); value != nil && len(known) < mostKnown {
				known[d.Var] = []*tree.Const{value}
			}
		} else if store := pass.StoreOf(s); store != nil {
			b.List[i] = p.store(s, store, known)
		}
	}
}

// settle gives their values to the indices in e that are known and in range.
func (p *peeler) settle(e tree.Expr, known values) {
	tree.Each(e, func(x *tree.Index) {
		if v := smallArray(x); p.arrays[v] {
			if i := known.of(x.I); i != nil && i.Bits[0] < uint64(v.Type.Len) {
				x.I = i
			}
		}
	})
}

// store returns s, or if that stores at a varying index into one of the arrays, a store to each element that it may name.
func (p *peeler) store(s tree.Stmt, store *tree.Assign, known values) tree.Stmt {
	x, ok := store.X.(*tree.Index)
	if !ok || store.Op != "" || !p.arrays[smallArray(x)] || pass.IsConst(x.I) || p.room < 0 {
		return s
	}
	array, index, kind := smallArray(x), x.I, x.I.Type().Kind
	each := tree.NewBlock(pass.Hold("at", &x.I), pass.Hold("value", &store.Y))
	for i := range array.Type.Len {
		if !known.mayBe(index, uint64(i)) {
			continue
		}
		element := func() tree.Expr { return tree.NewIndex(tree.NewRef(array), tree.NewInt(i)) }
		here := tree.NewBinary(tree.Eq, new(tree.Cloner).Expr(x.I), tree.NewScalar(kind, uint64(i)))
		each.List = append(each.List, tree.NewStore(element(), &tree.Select{Node: x.Node, Cond: here, Then: new(tree.Cloner).Expr(store.Y), Else: element()}))
	}
	p.room -= array.Type.Len
	return each
}

// withPost returns a loop that has no Post as one whose last statement is that. It is not for a loop that Continues.
func withPost(loop *tree.Loop) *tree.Loop {
	if last := len(loop.Body.List) - 1; loop.Post == nil && last >= 0 {
		if step, ok := loop.Body.List[last].(*tree.Eval); ok {
			same := *loop
			same.Post, same.Body = step.X, tree.NewBlock(loop.Body.List[:last]...)
			return &same
		}
	}
	return loop
}

// loop returns the rounds of a loop, or nil if it should stay, and the values with which its counter may leave them.
func (p *peeler) loop(loop *tree.Loop, known values) (rounds *tree.Block, counter *tree.Var, ends []*tree.Const) {
	test, rest := firstTest(loop.Cond)
	if test == nil || loop.Kind == tree.DoWhile || loop.Rolled || pass.Continues(loop.Body) || tree.Has[*tree.Return](loop.Body) || !breaksPlainly(loop.Body) {
		return nil, nil, nil
	}
	counter, early := tree.Root(test.X), rest != nil || pass.Breaks(loop.Body)
	start := known.of(test.X)
	known.forget(loop)
	for _, s := range loop.Init {
		first := firstValue(s, counter)
		if first == nil {
			return nil, nil, nil
		}
		start = known.of(first)
	}
	step := pass.StepOf(loop.Post, counter)
	if start == nil || step == nil || !isInteger(counter.Type) || pass.Stores(loop.Body, counter) || rest != nil && pass.Stores(&tree.Eval{X: rest}, counter) {
		return nil, nil, nil
	}
	taken := known.taken(counter, start, test, step)
	indexed := indexedBy(loop, counter)
	cost := len(taken) * pass.Nodes(loop)
	if taken == nil || cost > p.room || early && indexed == nil || !early && !tree.Has[*tree.Loop](loop.Body) {
		return nil, nil, nil
	}
	p.room -= cost
	before, going := p.count, &tree.Var{Name: "going", Type: tree.ScalarOf(tree.Bool), Added: true}
	rounds = tree.NewBlock(append(loop.Init[:len(loop.Init):len(loop.Init)], &tree.Decl{Var: going, Init: tree.NewBool(true)})...)
	if early {
		p.count++
		maps.Copy(p.arrays, indexed)
	}
	for i, value := range taken[:len(taken)-1] {
		own := &tree.Var{Name: counter.Name, Type: counter.Type, At: counter.At}
		copier := tree.Cloner{Vars: map[*tree.Var]*tree.Var{counter: own}}
		round := tree.NewBlock(&tree.Decl{Var: own, Init: value})
		if rest != nil {
			round.List = append(round.List, tree.NewStore(tree.NewRef(going), tree.NewBinary(tree.And, tree.NewRef(going), copier.Expr(rest))))
		}
		body := withoutBreaks(append(copier.Block(loop.Body).List, tree.NewStore(tree.NewRef(counter), taken[i+1])), going)
		if early {
			body = []tree.Stmt{tree.NewIf(tree.NewRef(going), body...)}
		}
		round.List = append(round.List, body...)
		p.block(round, maps.Clone(known))
		rounds.List = append(rounds.List, round)
	}
	if p.count == before || p.room < 0 {
		return nil, nil, nil
	}
	return rounds, counter, taken
}

// firstValue returns what s sets a local counter to, or nil if it does anything else.
func firstValue(s tree.Stmt, counter *tree.Var) tree.Expr {
	if d, ok := s.(*tree.Decl); ok && d.Var == counter {
		return d.Init
	}
	if store := pass.StoreOf(s); store != nil && store.Op == "" && tree.Root(store.X) == counter && counter.Space == tree.Local {
		return store.Y
	}
	return nil
}

// firstTest splits a condition into a comparison of a variable, and what && joins to that, if anything.
func firstTest(cond tree.Expr) (test *tree.Binary, rest tree.Expr) {
	b, ok := cond.(*tree.Binary)
	if !ok {
		return nil, nil
	}
	if b.Op != tree.And {
		if _, plain := b.X.(*tree.Ref); plain {
			return b, nil
		}
		return nil, nil
	}
	if test, rest = firstTest(b.X); rest == nil {
		return test, b.Y
	}
	return test, tree.NewBinary(tree.And, rest, b.Y)
}

// taken returns a counter's value in each round that its test allows, and after the last; or nil if those are unknown or many.
func (known values) taken(counter *tree.Var, value *tree.Const, test, step tree.Expr) (list []*tree.Const) {
	defer delete(known, counter)
	for ; value != nil && len(list) <= mostPeeled; value = known.of(step) {
		known[counter], list = []*tree.Const{value}, append(list, value)
		if goesOn := known.of(test); goesOn == nil {
			break
		} else if goesOn.Bits[0] == 0 {
			return list
		}
	}
	return nil
}

// indexedBy returns the small arrays whose indices in a loop have its counter, or nil.
func indexedBy(loop *tree.Loop, counter *tree.Var) (arrays map[*tree.Var]bool) {
	tree.Each(loop, func(x *tree.Index) {
		if v := smallArray(x); v != nil && tree.Any(x.I, func(ref *tree.Ref) bool { return ref.Var == counter }) {
			if arrays == nil {
				arrays = map[*tree.Var]bool{}
			}
			arrays[v] = true
		}
	})
	return arrays
}

// exitOf returns s if it is "if (c) break;".
func exitOf(s tree.Stmt) *tree.If {
	if branch, ok := s.(*tree.If); ok && branch.Else == nil && len(branch.Then.List) == 1 {
		if _, breaks := branch.Then.List[0].(*tree.Break); breaks {
			return branch
		}
	}
	return nil
}

// breaksPlainly reports whether a loop's body has no break but in such statements of its own.
func breaksPlainly(body *tree.Block) bool {
	for _, s := range body.List {
		if exitOf(s) == nil && pass.Breaks(s) {
			return false
		}
	}
	return true
}

// withoutBreaks has each of those clear a flag, and skip the rest.
func withoutBreaks(list []tree.Stmt, going *tree.Var) []tree.Stmt {
	for i, s := range list {
		if exit := exitOf(s); exit != nil {
			exit.Then, exit.Else = tree.NewBlock(tree.NewStore(tree.NewRef(going), tree.NewBool(false))), tree.NewBlock(withoutBreaks(list[i+1:], going)...)
			return list[: i+1 : i+1]
		}
	}
	return list
}
