// Package arith holds the passes that give operators and built-in functions the same
// values on every driver: those of package eval, which docs/arithmetic.md describes.
// Each wants a flattened module and leaves one.
package arith

import (
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/internal/library"
	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Rules rewrites one module for one driver. Its exported methods are the passes.
type Rules struct {
	m      *tree.Module
	quirks quirk.Set
	lib    *library.Linker

	fn      *tree.Func // being rewritten
	zeros   map[*tree.Func]*tree.Var
	doubles int // how many have been made opaque
}

// New returns the rules for a module.
func New(m *tree.Module, quirks quirk.Set) *Rules {
	return &Rules{m: m, quirks: quirks, lib: library.NewLinker(m, quirks), zeros: map[*tree.Func]*tree.Var{}}
}

// scope is the functions that a pass rewrites. Helpers are written with drivers' faults
// in mind, so most passes leave them alone.
type scope uint8

const (
	authors scope = 1 << iota
	helpers
)

// eachFunc calls f with the functions in a scope. Helpers that it adds are not among them.
func (r *Rules) eachFunc(in scope, f func(*tree.Func)) {
	for _, r.fn = range r.m.Funcs {
		if had := r.zeros[r.fn]; r.fn.Helper && in&helpers != 0 || !r.fn.Helper && in&authors != 0 {
			if f(r.fn); r.zeros[r.fn] != had {
				r.declareZero()
			}
		}
	}
	r.lib.Flush()
}

// rewrite replaces each expression with what rule returns for it, operands first.
func (r *Rules) rewrite(in scope, rule func(tree.Expr) tree.Expr) {
	r.eachFunc(in, func(fn *tree.Func) { tree.Replace(fn.Body, rule) })
}

// compound shows x op= y to a rule as x op y.
func compound(rule func(tree.Expr) tree.Expr) func(tree.Expr) tree.Expr {
	return func(e tree.Expr) tree.Expr {
		a, ok := e.(*tree.Assign)
		if !ok || a.Op == "" {
			return rule(e)
		}
		b := &tree.Binary{Node: a.Node, Op: a.Op, X: a.X, Y: a.Y}
		if value := rule(b); value != b || b.X != a.X {
			a.X, a.Op, a.Y = clone(a.X), "", value
		} else {
			a.Y = b.Y
		}
		return a
	}
}

// rewriteBuiltins is rewrite for a rule about calls of built-in functions.
func (r *Rules) rewriteBuiltins(in scope, rule func(*tree.Builtin) tree.Expr) {
	r.rewrite(in, func(e tree.Expr) tree.Expr {
		if b, ok := e.(*tree.Builtin); ok && b.IsPure() {
			return rule(b)
		}
		return e
	})
}

// replacement is the function of the library that stands for a built-in one.
type replacement struct {
	of   tree.Function
	file library.File
	name string
}

// replaced returns a call of e's replacement, or e if the list has none.
func (r *Rules) replaced(e *tree.Builtin, list []replacement) tree.Expr {
	for _, by := range list {
		if by.of == e.Fn {
			return r.lib.Call(by.file, by.name, e.T, e.Args...)
		}
	}
	return e
}

// zero returns a uint that is 0, which no compiler can know. It is the same for a whole
// workgroup, so a barrier may depend on it.
func (r *Rules) zero() tree.Expr {
	if r.zeros[r.fn] == nil {
		r.zeros[r.fn] = &tree.Var{Name: "unseen_zero", Type: tree.ScalarOf(tree.Uint), Binding: -1, Added: true}
	}
	return tree.NewRef(r.zeros[r.fn])
}

func (r *Rules) declareZero() {
	r.fn.Body.List = slices.Insert(r.fn.Body.List, 0, tree.Stmt(&tree.Decl{Var: r.zeros[r.fn], Init: Zero(r.m)}))
}

// Zero returns the value of such a uint.
func Zero(m *tree.Module) tree.Expr {
	z := func(id tree.InputID) tree.Expr { return tree.NewSwizzle(tree.NewRef(m.Input(id)), 2) }
	return tree.NewBinary(tree.Shr, tree.NewBinary(tree.Sub, z(tree.NumWorkGroups), z(tree.WorkGroupID)), tree.NewUint(31))
}

// opaque returns the floats e, of which a compiler then knows nothing.
func (r *Rules) opaque(e tree.Expr) tree.Expr {
	if r.fn.Helper && r.fn.Name == "opaque" { // which would call itself
		return e
	}
	zero := r.zero()
	if e.Type().Kind == tree.Double { // each has its own factor, as NVIDIA's compiler would take a common one out of a sum
		r.doubles++
		zero = tree.NewBinary(tree.Mul, zero, tree.NewUint(2*r.doubles+1))
	}
	return r.lib.Call(library.Float, "opaque", e.Type(), e, zero)
}

func clone(e tree.Expr) tree.Expr { return new(tree.Cloner).Expr(e) }

// like calls a built-in function whose result has the type of its first argument.
func like(fn tree.Function, args ...tree.Expr) tree.Expr {
	return tree.NewBuiltin(fn, args[0].Type(), args...)
}

func number(k tree.Kind, x float64) *tree.Const { return tree.NewScalar(k, eval.FromFloat(k, x)) }

// constant returns the value of e if that is a constant whose components are all the same.
func constant(e tree.Expr) (float64, bool) {
	c, ok := e.(*tree.Const)
	if !ok || slices.Min(c.Bits) != slices.Max(c.Bits) {
		return 0, false
	}
	return eval.ToFloat(c.T.Kind, c.Bits[0]), true
}

// Ascending reports whether a and b are constants, and each component of a is below b's.
func Ascending(a, b tree.Expr) bool {
	low, ok := a.(*tree.Const)
	high, both := b.(*tree.Const)
	if !ok || !both {
		return false
	}
	for i, bits := range low.Bits {
		if !(eval.ToFloat(low.T.Kind, bits) < eval.ToFloat(low.T.Kind, high.Bits[i])) {
			return false
		}
	}
	return true
}
