package arith

import (
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// flow says where values come from, and which of them must be exact.
type flow struct {
	sources map[any][]tree.Expr // what is stored in a *tree.Var or blockMember, or returned by a *tree.Func
	reached map[any]bool        // those, and the expressions, that feed something precise
	pending []tree.Expr
}

// findPrecise follows everything that is declared precise back to what feeds it, through calls too.
func findPrecise(m *tree.Module) map[any]bool {
	f := &flow{sources: map[any][]tree.Expr{}, reached: map[any]bool{}}
	for _, fn := range m.Funcs {
		tree.EachStmt(fn.Body, func(d *tree.Decl) { f.feeds(d.Var, d.Var.Precise, d.Init) })
		tree.EachStmt(fn.Body, func(r *tree.Return) { f.feeds(fn, fn.Precise, r.X) })
	}
	tree.Each(m, f.note)
	for len(f.pending) > 0 {
		e := f.pending[len(f.pending)-1]
		f.pending = f.pending[:len(f.pending)-1]
		tree.Inspect(e, f.reach)
	}
	return f.reached
}

func (f *flow) feeds(sink any, precise bool, value tree.Expr) {
	switch {
	case value == nil:
	case precise:
		f.pending = append(f.pending, value)
	default:
		f.sources[sink] = append(f.sources[sink], value)
	}
}

func (f *flow) store(target, value tree.Expr) {
	v := tree.Root(target)
	var sink any = v
	precise := v.Precise
	for ; target != nil; target = tree.Parent(target) {
		if member, ok := target.(*tree.Member); ok {
			if precise = precise || member.X.Type().Fields[member.Field].Precise; v.Space.IsBlock() {
				sink = blockMember{v, member.Field}
			}
		}
	}
	f.feeds(sink, precise, value)
}

// blockMember counts as a variable of its own.
type blockMember struct {
	block *tree.Var
	field int
}

func (f *flow) note(e tree.Expr) {
	switch e := e.(type) {
	case *tree.Assign:
		if e.Op == "" {
			f.store(e.X, e.Y)
		} else {
			f.store(e.X, e)
		}
	case *tree.Construct:
		for i, field := range e.T.Fields {
			if field.Precise {
				f.pending = append(f.pending, e.Args[i])
			}
		}
	case *tree.Call:
		for i, p := range e.Func.Params {
			if p.Direction != tree.Out {
				f.feeds(p, p.Precise, e.Args[i])
			}
			if p.Direction != tree.In {
				f.store(e.Args[i], tree.NewRef(p))
			}
		}
	case *tree.Builtin:
		for i, arg := range e.Args {
			if e.Direction(i) != tree.In && tree.Root(arg) != nil {
				f.store(arg, e)
			}
		}
	}
}

func (f *flow) reach(e tree.Expr) bool {
	if f.reached[e] {
		return false
	}
	f.reached[e] = true
	var sink any
	switch e := e.(type) {
	case *tree.Ref:
		sink = e.Var
	case *tree.Member:
		sink = blockMember{tree.Root(e), e.Field}
	case *tree.Call:
		sink = e.Func
	}
	f.pending = append(f.pending, f.sources[sink]...)
	delete(f.sources, sink)
	return true
}

// Precise leaves each operation that feeds something precise in the value of a local variable
// which is itself declared so: the one form that OpenGL's drivers honour, and that the passes
// below look for. One that has another place, or rounds more than once as dot does, moves to a helper.
func (r *Rules) Precise() {
	exact := findPrecise(r.m)
	r.eachStore(authors, func(v *tree.Var, root *tree.Expr) {
		var visit func(e *tree.Expr, held bool)
		visit = func(e *tree.Expr, held bool) {
			_, isCall := (*e).(*tree.Call)
			tree.Operands(*e, func(operand *tree.Expr) { visit(operand, held && !isCall) })
			if !exact[*e] {
				return
			}
			*e = compound(func(e tree.Expr) tree.Expr {
				switch n := roundings(e); {
				case n == once && held:
					v.Precise = true
				case n != never:
					return r.outline(e, true)
				}
				if b, ok := e.(*tree.Builtin); ok && b.Fn == tree.FnPow { // which may become a product
					return r.opaque(e)
				}
				return e
			})(*e)
		}
		visit(root, v != nil)
	})
}

// eachStore calls f with each outermost expression, and the local number that it is stored in, if any.
func (r *Rules) eachStore(in scope, f func(*tree.Var, *tree.Expr)) {
	var root func(*tree.Var, *tree.Expr)
	root = func(v *tree.Var, e *tree.Expr) {
		switch e := (*e).(type) {
		case *tree.Comma:
			root(nil, &e.X)
			root(nil, &e.Y)
			return
		case *tree.Assign:
			v = tree.Root(e.X)
		}
		if v != nil && (v.Space != tree.Local && v.Space != tree.Param || !v.Type.IsNumeric()) {
			v = nil
		}
		f(v, e)
	}
	r.eachFunc(in, func(fn *tree.Func) {
		tree.Statements(fn.Body, func(s tree.Stmt) {
			var v *tree.Var
			if d, ok := s.(*tree.Decl); ok {
				v = d.Var
			}
			tree.Parts(s, func(e *tree.Expr) { root(v, e) }, func(tree.Stmt) {})
		})
	})
}

// How often a node rounds the sums and products that make each component.
const (
	never = iota
	once
	often // or it works on matrices, which drivers take apart with no regard for precise
)

func roundings(e tree.Expr) int {
	if !e.Type().Kind.IsFloat() {
		return never
	}
	switch e := e.(type) {
	case *tree.Binary:
		if e.X.Type().Class == tree.Matrix || e.Y.Type().Class == tree.Matrix {
			return often
		}
		return once
	case *tree.Builtin:
		switch e.Fn {
		case tree.FnFma:
			return once
		case tree.FnMix:
			if e.Args[2].Type().Kind != tree.Bool {
				return often
			}
		case tree.FnRadians, tree.FnDegrees, tree.FnSmoothstep, tree.FnLength, tree.FnDistance, tree.FnDot, tree.FnCross, tree.FnNormalize,
			tree.FnReflect, tree.FnRefract, tree.FnMatrixCompMult, tree.FnOuterProduct, tree.FnDeterminant, tree.FnInverse:
			return often
		}
	}
	return never
}

// rewritePrecise is rewrite for the values of precise variables.
func (r *Rules) rewritePrecise(rule func(tree.Expr) tree.Expr) {
	r.eachStore(authors|helpers, func(v *tree.Var, e *tree.Expr) {
		if v != nil && v.Precise {
			tree.Rewrite(e, compound(rule))
		}
	})
}

// Fuse makes fma round once where it is precise, as the error of a product is found with it.
func (r *Rules) Fuse() {
	r.rewritePrecise(func(e tree.Expr) tree.Expr {
		if b, ok := e.(*tree.Builtin); ok && b.Fn == tree.FnFma {
			return r.lib.Call(library.Float, "c_fma", b.T, b.Args...)
		}
		return e
	})
}

// HideResults stands in for precise, which WGSL lacks. Each exact result passes through an integer
// operation that changes nothing, so no compiler can merge it with the next, or fold the two.
func (r *Rules) HideResults() {
	r.rewritePrecise(func(e tree.Expr) tree.Expr {
		if roundings(e) == once {
			return r.opaque(e)
		}
		return e
	})
}

// HideZeros hides each precise operand that a driver may find to be zero. Mesa and NVIDIA
// take even a precise 0.0 - x for -x, which has the wrong sign if x is zero too.
func (r *Rules) HideZeros() {
	foldable := pass.Foldable(r.m)
	mayBeZero := func(e tree.Expr) bool {
		return !pass.IsConst(e) || hasLane(e, func(v float64) bool { return v == 0 })
	}
	r.rewritePrecise(func(e tree.Expr) tree.Expr {
		if b, ok := e.(*tree.Binary); ok && (!mayBeZero(b.X) || !mayBeZero(b.Y)) {
			return e // a driver works this out in full, or not at all
		}
		if roundings(e) == once {
			tree.Operands(e, func(x *tree.Expr) {
				if mayBeZero(*x) && foldable(*x) && !rounds(*x) {
					*x = r.opaque(*x)
				}
			})
		}
		return e
	})
}

// rounds reports whether e holds an operation that would stop being precise as the argument of a call.
func rounds(e tree.Expr) bool {
	return tree.Any(e, func(e tree.Expr) bool { return roundings(e) != never })
}
