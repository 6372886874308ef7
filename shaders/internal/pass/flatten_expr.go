package pass

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// maxDepth keeps expressions well inside the 128 levels that Chromium parses.
const maxDepth = 32

// scan notes the effects in the outermost expression root, and returns it.
func (f *flattener) scan(root tree.Expr) tree.Expr {
	f.effects, f.written, f.memory = nil, nil, false
	found := false
	var visit func(*tree.Expr)
	visit = func(e *tree.Expr) {
		before := found
		found = false
		tree.Operands(*e, visit)
		// The root's own effect comes last, so it disturbs no operand. Copying
		// arguments back is the exception: one may be the index of the next.
		_, isAssign := (*e).(*tree.Assign)
		if (*e != root || !isAssign) && f.funcs.own(*e) {
			found = true
			f.memory = f.memory || f.funcs.acts(*e)
			Targets(*e, f.noteWrite)
		}
		if found {
			if f.effects == nil {
				f.effects = map[tree.Expr]bool{}
			}
			f.effects[*e] = true
		}
		found = found || before
	}
	visit(&root)
	return root
}

func (f *flattener) noteWrite(target tree.Expr) {
	if f.written == nil {
		f.written = map[*tree.Var]bool{}
	}
	v := tree.Root(target)
	f.written[v] = true
	f.memory = f.memory || v.Space == tree.Storage // two blocks may share a buffer
}

// mayChange reports whether an effect of the outermost expression can change e.
func (f *flattener) mayChange(e tree.Expr) bool {
	return tree.Any(e, func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Ref:
			return f.written[e.Var] || f.memory && isMutableGlobal(e.Var)
		case *tree.Call:
			for v := range f.written {
				if !isLocal(v) {
					return true
				}
			}
			return f.memory
		}
		return false
	})
}

func isMutableGlobal(v *tree.Var) bool {
	switch v.Space {
	case tree.Private, tree.Shared, tree.Counters:
		return true
	case tree.Storage, tree.Handle:
		return v.Memory&tree.ReadOnly == 0
	}
	return false
}

// spill evaluates e now, and returns a stand-in for its value.
func (f *flattener) spill(e tree.Expr, name string) tree.Expr {
	if ref, ok := e.(*tree.Ref); IsConst(e) || ok && ref.Var.Added && ref.Var.Immutable {
		return e
	}
	v := newLocal(name, e.Type())
	v.At, v.Immutable = e.Pos(), true
	f.emit(&tree.Decl{Var: v, Init: e})
	return tree.NewRef(v)
}

// settle keeps *e from being changed by the effects still to come.
func (f *flattener) settle(e *tree.Expr) {
	if f.mayChange(*e) {
		name := "value"
		if ref, ok := (*e).(*tree.Ref); ok {
			name = ref.Var.Name + "_was"
		}
		*e = f.spill(*e, name)
	}
}

// value emits the effects of e and returns what is left of it, which has none.
func (f *flattener) value(e tree.Expr) tree.Expr {
	f.depth++
	rest := f.whole(e)
	f.depth--
	switch rest.(type) {
	case *tree.Const, *tree.Ref, *tree.Member, *tree.Index, *tree.Swizzle:
		return rest
	}
	if f.funcs.own(rest) {
		return f.spill(rest, resultName(rest))
	}
	if f.depth%maxDepth == maxDepth-1 && !isHandle(rest.Type()) {
		return f.spill(rest, "part")
	}
	return rest
}

func resultName(call tree.Expr) string {
	if c, ok := call.(*tree.Call); ok {
		return strings.TrimSuffix(c.Func.Name, "_") + "_result"
	}
	if call.(*tree.Builtin).IsAtomic() {
		return "old"
	}
	return "result"
}

// whole is value for a place that may hold one call with effects.
func (f *flattener) whole(e tree.Expr) tree.Expr {
	switch e := e.(type) {
	case *tree.Const, *tree.Ref:
		return e
	case *tree.Member, *tree.Index, *tree.Swizzle:
		return f.path(e)
	case *tree.Assign:
		return f.assignValue(e)
	case *tree.IncDec:
		return f.incDecValue(e)
	case *tree.Comma:
		f.discard(e.X)
		return f.whole(e.Y)
	case *tree.Select:
		return f.decide(e, newLocal("chosen", e.T))
	case *tree.Binary:
		if e.Op == tree.And || e.Op == tree.Or {
			return f.shortCircuit(e, newLocal("holds", e.T))
		}
	case *tree.Call, *tree.Builtin:
		return f.call(e, true)
	}
	f.operands(e, nil)
	return e
}

// operands flattens each operand of e, or leaves it to special if that returns true.
func (f *flattener) operands(e tree.Expr, special func(i int, effectsFollow bool) bool) {
	i, last := 0, -1
	if f.effects[e] {
		tree.Operands(e, func(operand *tree.Expr) {
			if f.effects[*operand] {
				last = i
			}
			i++
		})
	}
	i = 0
	tree.Operands(e, func(operand *tree.Expr) {
		switch {
		case special != nil && special(i, i < last):
		case inPlace(e, operand):
			if *operand = f.path(*operand); i < last {
				indices(*operand, f.settle)
			}
		default:
			if *operand = f.value(*operand); i < last {
				f.settle(operand)
			}
		}
		i++
	})
}

// path flattens the indices of a chain of selections, and what they select from.
func (f *flattener) path(e tree.Expr) tree.Expr {
	switch e := e.(type) {
	case *tree.Member:
		e.X = f.path(e.X)
		return e
	case *tree.Swizzle:
		return tree.NewSwizzle(f.path(e.X), e.Lanes...)
	case *tree.Index:
		return f.index(e)
	}
	return f.value(e)
}

func (f *flattener) index(e *tree.Index) tree.Expr {
	later := f.effects[e.I]
	e.X = f.path(e.X)
	if origin := Origin(e.X); tree.Root(origin) == nil && !IsConst(origin) {
		if later || !IsConst(e.I) && e.X.Type().Class != tree.Vector {
			e.X = f.spill(e.X, "value")
		}
	} else if later {
		indices(e.X, f.settle)
	}
	e.I = f.value(e.I)
	if c, ok := e.I.(*tree.Const); ok && e.X.Type().Class == tree.Vector && int(c.Bits[0]) < e.X.Type().Rows {
		return tree.NewSwizzle(e.X, int(c.Bits[0]))
	}
	if s, ok := e.X.(*tree.Swizzle); ok { // a swizzle is no place in memory, but its components are
		lanes := tree.NewZero(tree.VectorOf(tree.Int, len(s.Lanes)))
		for i, lane := range s.Lanes {
			lanes.Bits[i] = uint64(lane) + 1 // so that an index out of range stays so
		}
		e.X, e.I = s.X, tree.NewBinary(tree.Sub, tree.NewIndex(lanes, e.I), tree.NewInt(1))
	}
	return e
}

// discard emits the effects of e, whose value is not needed.
func (f *flattener) discard(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Assign:
		f.assignOperands(e)
		f.store(e.X, e.Op, e.Y)
	case *tree.IncDec:
		f.store(f.path(e.X), e.Op, One(e.T.Kind))
	case *tree.Select:
		if f.effects[e] {
			cond := f.value(e.Cond)
			then, otherwise := f.capture(func() { f.discard(e.Then) }), f.capture(func() { f.discard(e.Else) })
			f.emit(&tree.If{Cond: cond, Then: tree.NewBlock(then...), Else: tree.NewBlock(otherwise...)})
		}
	case *tree.Comma:
		f.discard(e.X)
		f.discard(e.Y)
	case *tree.Call:
		f.call(e, false)
	case *tree.Builtin:
		if f.effects[e] {
			f.call(e, false)
		}
	default:
		if f.effects[e] {
			f.value(e)
		}
	}
}

// One returns the scalar 1 of a kind.
func One(k tree.Kind) *tree.Const { return tree.NewScalar(k, eval.FromFloat(k, 1)) }

func (f *flattener) assignOperands(e *tree.Assign) {
	later := f.effects[e.Y]
	if e.X = f.path(e.X); later {
		indices(e.X, f.settle)
	}
	if e.Op == "" {
		e.Y = f.whole(e.Y)
	} else {
		e.Y = f.value(e.Y)
	}
}

// combined returns what x op= y stores.
func combined(x tree.Expr, op tree.Op, y tree.Expr) tree.Expr {
	if op == "" {
		return y
	}
	return &tree.Binary{Node: tree.Node{At: x.Pos(), T: x.Type()}, Op: op, X: clone(x), Y: y}
}

func (f *flattener) assignValue(e *tree.Assign) tree.Expr {
	f.assignOperands(e)
	indices(e.X, f.settle)
	sure := isOwn(e.X) // to hold the value afterwards, unlike memory that others share or an index that may stray
	indices(e.X, func(i *tree.Expr) { sure = sure && IsConst(*i) })
	if sure {
		f.noteWrite(e.X)
		f.store(e.X, e.Op, e.Y)
		return clone(e.X)
	}
	stored := f.spill(combined(e.X, e.Op, e.Y), "stored")
	f.store(e.X, "", stored)
	return clone(stored)
}

func (f *flattener) incDecValue(e *tree.IncDec) tree.Expr {
	if !e.Postfix {
		return f.assignValue(&tree.Assign{Node: e.Node, Op: e.Op, X: e.X, Y: One(e.T.Kind)})
	}
	x := f.path(e.X)
	indices(x, f.settle)
	old := clone(x)
	f.settle(&old)
	if isLocal(tree.Root(x)) {
		f.store(x, e.Op, One(e.T.Kind))
	} else {
		f.store(x, "", combined(old, e.Op, One(e.T.Kind)))
	}
	return old
}

// store emits x op= y. A swizzle is stored by components, as other invocations
// may own the rest of the vector.
func (f *flattener) store(x tree.Expr, op tree.Op, y tree.Expr) {
	s, ok := x.(*tree.Swizzle)
	if ok && len(s.Lanes) == s.X.Type().Rows && slices.IsSorted(s.Lanes) {
		x, ok = s.X, false
	}
	if !ok || len(s.Lanes) == 1 {
		f.emit(&tree.Eval{X: &tree.Assign{Node: tree.Node{At: x.Pos(), T: x.Type()}, Op: op, X: x, Y: y}})
		return
	}
	indices(x, func(i *tree.Expr) {
		if _, simple := (*i).(*tree.Ref); !simple {
			*i = f.spill(*i, "at")
		}
	})
	value := combined(x, op, y)
	if ref, ok := value.(*tree.Ref); !ok || ref.Var == tree.Root(x) {
		value = f.spill(value, "lanes")
	}
	for i, lane := range s.Lanes {
		var part tree.Expr = tree.NewSwizzle(clone(value), i)
		if c, ok := value.(*tree.Const); ok {
			part = tree.NewScalar(c.T.Kind, c.Bits[i])
		}
		f.emit(tree.NewStore(tree.NewSwizzle(clone(s.X), lane), part))
	}
}

// call flattens a Call or Builtin. It returns the result if that is wanted, and
// else emits the call.
func (f *flattener) call(e tree.Expr, wanted bool) tree.Expr {
	args := arguments(e)
	var passed []*tree.Var
	var copies []*tree.Assign
	f.operands(e, func(i int, effectsFollow bool) bool {
		direction, t := Passing(e, i)
		if direction == tree.In {
			_, isCall := e.(*tree.Call)
			if v := tree.Root(args[i]); !isCall || !f.copyStructs || v == nil || v.Space != tree.Storage || t.Base().Class != tree.Struct {
				return false
			}
			args[i] = f.spill(f.value(args[i]), "arg")
			return true
		}
		// Once one argument is copied back, a later one that overlaps it must be too.
		ref, ok := args[i].(*tree.Ref)
		if ok && isLocal(ref.Var) && ref.T.Equal(t) && !effectsFollow && !slices.Contains(passed, ref.Var) {
			passed = append(passed, ref.Var)
			return true
		}
		target := f.path(args[i])
		indices(target, f.settle)
		passed = append(passed, tree.Root(target))
		copied := &tree.Decl{Var: newLocal("arg", t)}
		if c, ok := e.(*tree.Call); ok && c.Func.Params[i].Name != "" {
			copied.Var.Name = c.Func.Params[i].Name
		}
		if direction == tree.InOut {
			copied.Init = tree.NewConvert(t.Kind, clone(target))
		}
		f.emit(copied)
		args[i] = tree.NewRef(copied.Var)
		copies = append(copies, &tree.Assign{X: target, Y: tree.NewConvert(target.Type().Kind, tree.NewRef(copied.Var))})
		return true
	})
	if !wanted {
		f.emit(&tree.Eval{X: e})
	} else if len(copies) > 0 {
		e = f.spill(e, resultName(e))
	}
	for _, c := range copies {
		f.store(c.X, "", c.Y)
	}
	return e
}

func (f *flattener) declare(v *tree.Var, init tree.Expr) {
	if init = f.decide(init, v); tree.Root(init) != v {
		f.emit(&tree.Decl{Var: v, Init: init})
	}
}
