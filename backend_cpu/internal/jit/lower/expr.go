package lower

import (
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// value writes the code of e and returns its scalars.
func (l *lowerer) value(e tree.Expr) []eval.Value {
	switch e := e.(type) {
	case *tree.Const:
		l.spend(len(e.Bits))
		scalars := make([]eval.Value, len(e.Bits))
		for i, bits := range e.Bits {
			scalars[i] = l.m.Const(bits)
		}
		return scalars
	case *tree.Ref, *tree.Member, *tree.Index, *tree.Swizzle:
		return l.fetch(l.place(e))
	case *tree.Length:
		return []eval.Value{steps.Pair(l.length(l.place(e.X)), flow.Zero)}
	case *tree.Assign:
		target := l.place(e.X)
		value := l.value(e.Y)
		if e.Op != "" {
			value = l.expand(&tree.Binary{Node: e.Node, Op: e.Op, X: e.X, Y: e.Y}, l.fetch(target), value)
		}
		l.store(target, value)
		return value
	case *tree.IncDec:
		return l.increment(e)
	case *tree.Select:
		return l.either(e.Cond, e.Then, e.Else)
	case *tree.Comma:
		l.discard(e.X)
		return l.value(e.Y)
	case *tree.Call:
		return l.call(e)
	case *tree.Builtin:
		return l.builtin(e)
	case *tree.Binary:
		switch {
		case e.Op == tree.And && !l.isCheap(e.Y):
			return l.either(e.X, e.Y, tree.NewBool(false))
		case e.Op == tree.Or && !l.isCheap(e.Y):
			return l.either(e.X, tree.NewBool(true), e.Y)
		}
	case *tree.Construct:
		if e.T.Class == tree.Combined {
			args := l.values(e.Args)
			image, sampler := l.With(lir.And, steps.Low(args[0][0]), vm.ImageMask), l.With(lir.And, steps.Low(args[1][0]), ^uint32(vm.ImageMask))
			return []eval.Value{steps.Pair(l.Op(lir.Or, image, sampler), flow.Zero)}
		}
	}
	var operands []tree.Expr
	tree.Operands(e, func(operand *tree.Expr) { operands = append(operands, *operand) })
	return l.expand(e, l.values(operands)...)
}

func (l *lowerer) values(list []tree.Expr) [][]eval.Value {
	values := make([][]eval.Value, len(list))
	for i, e := range list {
		values[i] = l.value(e)
	}
	return values
}

func (l *lowerer) word(e tree.Expr) flow.Value { return steps.Low(l.value(e)[0]) }

func (l *lowerer) mask(e tree.Expr) flow.Value { return l.Mask(l.word(e)) }

func (l *lowerer) discard(e tree.Expr) {
	l.discarded = e
	l.value(e)
}

func (l *lowerer) expand(e tree.Expr, operands ...[]eval.Value) []eval.Value {
	l.spend(0)
	result, ok := eval.Expand(l.m, e, operands)
	if !ok {
		decline("it has a %T with no value", e)
	}
	return result
}

func (l *lowerer) convert(value []eval.Value, from, to *tree.Type) []eval.Value {
	if !from.IsNumeric() || from.Kind == to.Kind {
		return value
	}
	return l.expand(tree.NewConvert(to.Kind, &tree.Node{T: from}), value)
}

func (l *lowerer) increment(e *tree.IncDec) []eval.Value {
	target, one := l.place(e.X), tree.NewScalar(e.T.Kind, eval.FromFloat(e.T.Kind, 1))
	old := l.fetch(target)
	next := l.expand(tree.NewBinary(e.Op, e.X, one), old, l.value(one))
	if l.store(target, next); e.Postfix {
		return old
	}
	return next
}

// isCheap reports whether computing e where it is not needed changes nothing and costs less than a branch.
func (l *lowerer) isCheap(e tree.Expr) bool {
	budget := 24
	var spend func(e tree.Expr) bool
	spend = func(e tree.Expr) bool {
		switch e := e.(type) {
		case *tree.Assign, *tree.IncDec:
			budget = 0
		case *tree.Call:
			if formula := formulaOf(e.Func); formula != nil {
				tree.Inspect(formula, spend)
			} else {
				budget = 0
			}
		case *tree.Ref:
			if space := e.Var.Space; space == tree.Storage || space == tree.Shared {
				budget = 0
			}
		case *tree.Builtin:
			if budget -= 8; !e.IsPure() || e.Direction(len(e.Args)-1) != tree.In {
				budget = 0
			}
		}
		budget--
		return budget > 0
	}
	tree.Inspect(e, spend)
	return budget > 0
}

// formulaOf returns what a function returns, if it does nothing else and writes no argument.
func formulaOf(f *tree.Func) tree.Expr {
	if len(f.Body.List) == 1 && !slices.ContainsFunc(f.Params, func(p *tree.Var) bool { return p.Direction != tree.In }) {
		if s, ok := f.Body.List[0].(*tree.Return); ok {
			return s.X
		}
	}
	return nil
}

// either gives each lane the side that cond chooses, and the effects of that side alone.
func (l *lowerer) either(cond, then, otherwise tree.Expr) (result []eval.Value) {
	chosen := l.mask(cond)
	if l.isCheap(then) && l.isCheap(otherwise) {
		yes, no := l.value(then), l.value(otherwise)
		for i := range yes {
			result = append(result, l.m.Select(chosen, yes[i], no[i]))
		}
		return result
	}
	l.scoped(func() {
		p := l.newCells(then.Type())
		l.branch(chosen, func() { l.store(p, l.value(then)) }, func() { l.store(p, l.value(otherwise)) })
		result = l.fetch(p)
	})
	return result
}

func (l *lowerer) builtin(e *tree.Builtin) []eval.Value {
	switch {
	case e.Fn.Class() == tree.ClassDebug: // a pass has replaced them if they are on
		for _, arg := range e.Args {
			if _, isText := arg.(*tree.Text); !isText {
				l.discard(arg)
			}
		}
		return nil
	case e.IsBarrier():
		l.Emit(flow.Barrier{})
		return nil
	case e.IsFence(), e.Fn.Class() == tree.ClassSubgroupBarrier: // a subgroup's lanes are in step
		if vm.FencesDevice(e) {
			l.Emit(flow.Fence{})
		}
		return nil
	case e.IsSubgroup():
		return l.subgroup(e)
	case e.Args[0].Type().IsOpaque() && e.Args[0].Type().Class != tree.AtomicCounter:
		return l.image(e)
	case e.IsAtomic():
		return l.atomic(e)
	}
	inputs := 0
	for inputs < len(e.Args) && e.Direction(inputs) == tree.In {
		inputs++
	}
	result := l.expand(e, l.values(e.Args[:inputs])...)
	outputs := result[e.T.Components():]
	var targets []place
	for _, arg := range e.Args[inputs:] {
		targets = append(targets, l.place(arg))
	}
	for _, target := range targets {
		size := target.t.Components()
		l.store(target, l.convert(outputs[:size], target.t.WithKind(eval.OutputKind(e)), target.t))
		outputs = outputs[size:]
	}
	return result[:e.T.Components()]
}

// atomics holds the operation of each action, for unsigned and for signed words.
var atomics = map[tree.Action][2]lir.Op{
	tree.ActAdd: {lir.Add, lir.Add}, tree.ActSubtract: {lir.Add}, tree.ActIncrement: {lir.Add}, tree.ActDecrement: {lir.Add},
	tree.ActLoad: {lir.Add, lir.Add}, tree.ActMin: {lir.MinU, lir.Min}, tree.ActMax: {lir.MaxU, lir.Max},
	tree.ActAnd: {lir.And, lir.And}, tree.ActOr: {lir.Or, lir.Or}, tree.ActXor: {lir.Xor, lir.Xor},
	tree.ActExchange: {lir.Move, lir.Move}, tree.ActStore: {lir.Move, lir.Move}, tree.ActCompSwap: {lir.CompareSwap, lir.CompareSwap},
}

// atomicOp returns the operation of an action on a kind, or 0 if there is none.
func atomicOp(action tree.Action, kind tree.Kind) lir.Op {
	switch {
	case kind.Size() != 4, kind == tree.Float && (action == tree.ActMin || action == tree.ActMax):
		return 0
	case kind == tree.Float && action == tree.ActAdd:
		return lir.AddF
	}
	return atomics[action][lir.Mask(kind == tree.Int)&1]
}

func (l *lowerer) atomic(e *tree.Builtin) []eval.Value {
	p := l.place(e.Args[0])
	kind := l.scalars(p)[0].kind
	if p.kind != inMemory || atomicOp(e.Fn.Action(), kind) == 0 {
		decline("it has %s of a %s", e.Fn, p.t)
	}
	a := l.access(p, 4)
	a.Offsets = []int{l.scalars(p)[0].offset}
	return l.update(e, a, kind, l.values(e.Args[1:][:e.Fn.Action().Operands()]))
}

// update makes an access atomic. It ignores the scopes and semantics that may follow the operands,
// as every atomic here is sequentially consistent.
func (l *lowerer) update(e *tree.Builtin, a *flow.Access, kind tree.Kind, operands [][]eval.Value) []eval.Value {
	action := e.Fn.Action()
	for _, operand := range operands[:action.Operands()] {
		a.Stored = append(a.Stored, steps.Low(operand[0]))
	}
	switch a.Atomic = atomicOp(action, kind); action {
	case tree.ActLoad:
		a.Stored = []flow.Value{flow.Zero}
	case tree.ActIncrement:
		a.Stored = []flow.Value{l.Const(1)}
	case tree.ActDecrement:
		a.Stored = []flow.Value{l.Const(lir.Mask(true))}
	case tree.ActSubtract:
		a.Stored[0] = l.Op(lir.Sub, flow.Zero, a.Stored[0])
	}
	if l.discarded == e || e.T.Components() == 0 {
		l.Access(a)
		return make([]eval.Value, e.T.Components())
	}
	l.Access(a, kind == tree.Float)
	old := a.Loaded[0]
	if action == tree.ActDecrement { // GLSL 4.60, section 8.10: this one gives the new value
		old = l.With(lir.Sub, old, 1)
	}
	return []eval.Value{steps.Pair(old, flow.Zero)}
}
