package pass

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// summary is what a call of a function may do.
type summary struct {
	acts  bool // it writes more than its own locals, or meets other invocations
	loops bool
}

type summaries map[*tree.Func]summary

func summarize(m *tree.Module) summaries {
	all := summaries{}
	for _, fn := range m.Funcs {
		s := summary{loops: tree.Has[*tree.Loop](fn.Body) || tree.Any(fn.Body, func(call *tree.Call) bool { return all[call.Func].loops })}
		s.acts = tree.Any(fn.Body, all.acts) || Changes(fn.Body, func(v *tree.Var) bool { return !isLocal(v) })
		all[fn] = s
	}
	return all
}

// Hazards returns a test of whether the node e has an effect or may loop, so that
// an invocation must not evaluate it unless the source says so.
func Hazards(m *tree.Module) func(e tree.Expr) bool {
	all := summarize(m)
	return func(e tree.Expr) bool {
		call, ok := e.(*tree.Call)
		return all.own(e) || ok && all[call.Func].loops
	}
}

// Effects returns a test of whether evaluating an expression has an effect.
func Effects(m *tree.Module) func(e tree.Expr) bool { return summarize(m).within }

func isLocal(v *tree.Var) bool { return v != nil && (v.Space == tree.Local || v.Space == tree.Param) }

// acts reports whether the node e may change memory that Targets does not list,
// or depends on which invocations reach it.
func (s summaries) acts(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Call:
		return s[e.Func].acts
	case *tree.Builtin:
		return e.T.Class == tree.Void && !e.IsPure() ||
			e.IsAtomic() || e.IsSubgroup() || e.Fn == tree.FnWorkgroupUniformLoad
	}
	return false
}

// own reports whether the node e has an effect, apart from those of its operands.
func (s summaries) own(e tree.Expr) bool {
	found := s.acts(e)
	Targets(e, func(tree.Expr) { found = true })
	return found
}

// within reports whether evaluating e has an effect.
func (s summaries) within(e tree.Expr) bool { return tree.Any(e, s.own) }

// Targets calls f with each operand that the node e stores a value in.
func Targets(e tree.Expr, f func(tree.Expr)) {
	switch e := e.(type) {
	case *tree.Assign:
		f(e.X)
	case *tree.IncDec:
		f(e.X)
	default:
		for i, arg := range arguments(e) {
			if direction, _ := Passing(e, i); direction != tree.In {
				f(arg)
			}
		}
	}
}

// Changes reports whether some code has a target in a variable that matches.
func Changes(in tree.Code, match func(*tree.Var) bool) (found bool) {
	note := func(target tree.Expr) { found = found || match(tree.Root(target)) }
	tree.Each(in, func(e tree.Expr) { Targets(e, note) })
	return found
}

func arguments(e tree.Expr) []tree.Expr {
	switch e := e.(type) {
	case *tree.Call:
		return e.Args
	case *tree.Builtin:
		return e.Args
	}
	return nil
}

// Passing says how argument i of a Call or Builtin is copied, and gives the type
// of its parameter. Handles and the memory of atomics are not copied: they are In.
func Passing(call tree.Expr, i int) (tree.Direction, *tree.Type) {
	if c, ok := call.(*tree.Call); ok {
		return c.Func.Params[i].Direction, c.Func.Params[i].Type
	}
	b := call.(*tree.Builtin)
	if i == 0 {
		return tree.In, b.Args[i].Type()
	}
	return b.Direction(i), b.Args[i].Type()
}
