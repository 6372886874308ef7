// Package validate holds a tree to what the checker and the passes promise.
// A test that imports it has the tree validated after every pass.
package validate

import (
	"flag"
	"fmt"

	"github.com/tandem-gpu/tandem/internal/shaders/hook"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func init() {
	hook.AfterPass = func(m *tree.Module, form hook.Form) error {
		if bench := flag.Lookup("test.bench"); bench != nil && bench.Value.String() != "" {
			return nil // validating takes longer than the passes that a benchmark is to time
		}
		return Module(m, form)
	}
}

type validator struct {
	m    *tree.Module
	form hook.Form
	err  error

	inScope map[*tree.Var]bool
	scope   []*tree.Var
	acts    map[*tree.Func]bool // of each function so far: whether it surely has an effect
	seen    map[any]bool

	fn              *tree.Func
	at              diag.Pos
	loops, switches int
}

// Module returns the first way in which m is not of the form, or nil.
func Module(m *tree.Module, form hook.Form) error {
	v := &validator{m: m, form: form, inScope: map[*tree.Var]bool{}, acts: map[*tree.Func]bool{}, seen: map[any]bool{}}
	for _, global := range m.Globals {
		v.declare(global)
	}
	for _, v.fn = range m.Funcs {
		mark := len(v.scope)
		v.once(v.fn)
		for _, p := range v.fn.Params {
			v.declare(p)
		}
		v.acts[v.fn] = false
		v.stmt(v.fn.Body)
		v.leave(mark)
	}
	v.fn = m.Entry
	v.require(v.seen[m.Entry], "the entry is not among the functions")
	for _, global := range m.Globals {
		if global.Init != nil {
			v.require(global.Init.Type().Equal(global.Type), "an initialiser has another type than its variable")
			v.expr(global.Init)
		}
	}
	return v.err
}

func (v *validator) require(holds bool, fault string) {
	if !holds && v.err == nil {
		v.err = fmt.Errorf("%v: in %s, %s", v.m.Files.Position(v.at), v.fn.Name, fault)
	}
}

func (v *validator) once(node any) {
	if v.seen[node] && v.form != hook.Printable {
		v.require(false, fmt.Sprintf("a %T has two parents", node))
	}
	v.seen[node] = true
}

func (v *validator) declare(variable *tree.Var) {
	if variable.Space != tree.Constant {
		v.once(variable)
		v.inScope[variable], v.scope = true, append(v.scope, variable)
	}
}

func (v *validator) leave(mark int) {
	for _, variable := range v.scope[mark:] {
		delete(v.inScope, variable)
	}
	v.scope = v.scope[:mark]
}

var boolType = tree.ScalarOf(tree.Bool)

func (v *validator) stmt(s tree.Stmt) {
	if v.form == hook.Flat {
		v.flat(s)
	}
	switch s := s.(type) {
	case *tree.Block:
		v.once(s)
		defer v.leave(len(v.scope))
	case *tree.Decl:
		v.require(s.Init == nil || same(s.Init.Type(), s.Var.Type), "an initialiser has another type than its variable")
		defer v.declare(s.Var)
	case *tree.If:
		v.require(s.Cond.Type() == boolType, "a condition is no bool")
	case *tree.Loop:
		v.require(s.Cond == nil || s.Cond.Type() == boolType, "a condition is no bool")
		defer v.leave(len(v.scope))
		v.loops++
		defer func() { v.loops-- }()
	case *tree.Switch:
		v.switches++
		defer func() { v.switches-- }()
	case *tree.Break:
		v.require(v.loops+v.switches > 0, "a break has nothing to leave")
	case *tree.Continue:
		v.require(v.loops > 0, "a continue is in no loop")
	case *tree.Return:
		v.require(s.X == nil && v.fn.Result.Class == tree.Void || s.X != nil && same(s.X.Type(), v.fn.Result), "a return has the wrong type")
	}
	tree.Parts(s, func(e *tree.Expr) { v.expr(*e) }, v.stmt)
}

func (v *validator) expr(e tree.Expr) {
	if at := e.Pos(); at != 0 {
		v.at = at
	}
	switch e := e.(type) {
	case *tree.Const, *tree.Text:
	case *tree.Ref:
		bound := v.form == hook.Printable && (e.Var.Space.IsBlock() || e.Var.Space == tree.Handle)
		v.require(v.inScope[e.Var] || bound, e.Var.Name+" is not in scope")
		v.once(e)
	case *tree.Call:
		_, defined := v.acts[e.Func]
		v.require(defined, e.Func.Name+" does not come before its caller")
		v.once(e)
	default:
		v.once(e)
	}
	if !wellTyped(e, v.form) {
		v.require(false, fmt.Sprintf("a %T of type %s is ill-typed", e, e.Type()))
	}
	tree.Operands(e, func(operand *tree.Expr) { v.expr(*operand) })
}

// same reports whether two types are one. A counter is a uint in a buffer.
func same(t, u *tree.Type) bool {
	return t.Equal(u) || min(t.Class, u.Class) == tree.Scalar && max(t.Class, u.Class) == tree.AtomicCounter
}

func wellTyped(e tree.Expr, form hook.Form) bool {
	t := e.Type()
	switch e := e.(type) {
	case *tree.Text, *tree.Builtin, *tree.IncDec:
		return true
	case *tree.Const:
		return len(e.Bits) == t.Components()
	case *tree.Ref:
		return same(t, e.Var.Type) || form == hook.Printable && t.IsOpaque()
	case *tree.Member:
		return e.Field < len(e.X.Type().Fields) && same(t, e.X.Type().Fields[e.Field].Type)
	case *tree.Index:
		i, item := e.I.Type(), e.X.Type().Item()
		return (i == tree.ScalarOf(tree.Int) || i == tree.ScalarOf(tree.Uint)) && item != nil && same(t, item)
	case *tree.Swizzle:
		_, nested := e.X.(*tree.Swizzle)
		return !nested && e.X.Type().Class == tree.Vector && t == tree.VectorOf(e.X.Type().Kind, len(e.Lanes))
	case *tree.Length:
		return e.X.Type().Elem != nil && e.X.Type().Len == 0
	case *tree.Unary:
		return t == e.X.Type()
	case *tree.Binary:
		return e.X.Type().Kind == e.Y.Type().Kind || e.Op == tree.Shl || e.Op == tree.Shr
	case *tree.Assign:
		return tree.Root(e.X) != nil && (e.Op != "" || same(e.X.Type(), e.Y.Type()))
	case *tree.Select:
		return e.Cond.Type() == boolType && same(t, e.Then.Type()) && same(t, e.Else.Type())
	case *tree.Comma:
		return same(t, e.Y.Type())
	case *tree.Convert:
		return e.X.Type().WithKind(t.Kind) == t && (t.Class != tree.Matrix || t.Kind.IsFloat())
	case *tree.Construct:
		return t.Class != tree.Scalar && (!t.IsNumeric() || e.Args[0].Type().Kind == t.Kind)
	case *tree.Call:
		for i, p := range e.Func.Params[:min(len(e.Args), len(e.Func.Params))] {
			if p.Direction != tree.Out && !same(p.Type, e.Args[i].Type()) {
				return false
			}
		}
		return len(e.Args) == len(e.Func.Params)
	}
	return false
}
