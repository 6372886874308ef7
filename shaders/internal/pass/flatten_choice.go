package pass

import "github.com/tandem-gpu/tandem/shaders/tree"

// maxEager is how many nodes one side of ?: may have and still be evaluated when
// it is not chosen.
const maxEager = 24

// decide is whole. If e is ?:, && or || and takes an if statement, it declares v
// for the result.
func (f *flattener) decide(e tree.Expr, v *tree.Var) tree.Expr {
	if b, ok := e.(*tree.Binary); ok && (b.Op == tree.And || b.Op == tree.Or) {
		return f.shortCircuit(b, v)
	}
	s, ok := e.(*tree.Select)
	if !ok {
		return f.whole(e)
	}
	list := f.capture(func() { e = f.choose(s, v) })
	if e == nil {
		f.emit(&tree.Decl{Var: v})
		e = tree.NewRef(v)
	}
	f.emit(list...)
	return e
}

// choose flattens ?:. It returns nil if it has stored the result in v.
func (f *flattener) choose(e *tree.Select, v *tree.Var) tree.Expr {
	side := func(x *tree.Expr) []tree.Stmt {
		return f.capture(func() {
			if inner, ok := (*x).(*tree.Select); ok {
				*x = f.choose(inner, v)
			} else {
				*x = f.value(*x)
			}
		})
	}
	e.Cond = f.value(e.Cond)
	then, otherwise := side(&e.Then), side(&e.Else)
	if len(then)+len(otherwise) == 0 && (e.T.Class == tree.Scalar || e.T.Class == tree.Vector) && cheap(e.Then) && cheap(e.Else) {
		return e
	}
	f.emit(&tree.If{Cond: e.Cond, Then: yielding(then, e.Then, v), Else: yielding(otherwise, e.Else, v)})
	return nil
}

// yielding returns the block that runs list and then stores x, unless nil, in v.
func yielding(list []tree.Stmt, x tree.Expr, v *tree.Var) *tree.Block {
	if x != nil {
		list, x = unspill(list, x)
		list = append(list, tree.NewStore(tree.NewRef(v), x))
	}
	return tree.NewBlock(list...)
}

// unspill takes back the last statement of list if that only gives x its value.
func unspill(list []tree.Stmt, x tree.Expr) ([]tree.Stmt, tree.Expr) {
	if ref, ok := x.(*tree.Ref); ok && ref.Var.Added && ref.Var.Immutable && len(list) > 0 {
		if last, ok := list[len(list)-1].(*tree.Decl); ok && last.Var == ref.Var {
			return list[:len(list)-1], last.Init
		}
	}
	return list, x
}

func cheap(e tree.Expr) bool { return IsSlight(e, maxEager) }

// IsSlight reports whether e has at most so many nodes, and neither calls nor reads memory that others may change.
func IsSlight(e tree.Expr, nodes int) bool {
	return !tree.Any(e, func(e tree.Expr) bool {
		nodes--
		return nodes < 0 || Fetches(e)
	})
}

// Fetches reports whether the node e is a call, or a use of a buffer, a handle or shared memory.
func Fetches(e tree.Expr) bool {
	_, calls := e.(*tree.Call)
	ref, ok := e.(*tree.Ref)
	return calls || ok && (ref.Var.Space == tree.Storage || ref.Var.Space == tree.Handle || ref.Var.Space == tree.Shared)
}

// shortCircuit flattens && and ||. Native wgpu evaluates both sides of these, so
// the right one stays only if that is neither seen nor slow.
func (f *flattener) shortCircuit(e *tree.Binary, v *tree.Var) tree.Expr {
	left := f.capture(func() { e.X = f.value(e.X) })
	right := f.capture(func() { e.Y = f.value(e.Y) })
	slow := tree.Any(e.Y, func(e tree.Expr) bool {
		call, isCall := e.(*tree.Call)
		return isCall && f.funcs[call.Func].loops || e.Type().IsOpaque()
	})
	if len(right) == 0 && !slow {
		f.emit(left...)
		return e
	}
	left, e.X = unspill(left, e.X)
	f.emit(left...)
	var undecided tree.Expr = tree.NewRef(v)
	if e.Op == tree.Or {
		undecided = Negate(undecided)
	}
	f.emit(&tree.Decl{Var: v, Init: e.X}, &tree.If{Cond: undecided, Then: yielding(right, e.Y, v)})
	return tree.NewRef(v)
}
