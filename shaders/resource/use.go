package resource

import (
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// use is a set of the things that code does with a variable.
type use uint8

const (
	mentioned use = 1 << iota
	read
	written
	atomic
	measured
	filtered
)

type uses map[*tree.Var]use

// usesOf finds what m does with each variable. Functions come after those they
// call, so what a function does with a handle is known at each of its calls.
func usesOf(m *tree.Module) uses {
	u := uses{}
	for _, fn := range m.Funcs {
		tree.Roots(fn.Body, func(e *tree.Expr) { u.visit(*e, read) })
	}
	for _, v := range m.Globals {
		if v.Init != nil {
			u.visit(v.Init, read)
		}
	}
	return u
}

var byDirection = [...]use{tree.In: read, tree.Out: written, tree.InOut: read | written}

func (u uses) visit(e tree.Expr, how use) {
	switch e := e.(type) {
	case *tree.Ref:
		u[e.Var] |= how | mentioned
	case *tree.Member, *tree.Swizzle:
		u.visit(tree.Parent(e), how)
	case *tree.Index:
		u.visit(e.X, how)
		u.visit(e.I, read)
	case *tree.Length:
		u.visit(e.X, measured)
	case *tree.IncDec:
		u.visit(e.X, read|written)
	case *tree.Assign:
		if e.Op == "" {
			u.visit(e.X, written)
		} else {
			u.visit(e.X, read|written)
		}
		u.visit(e.Y, read)
	case *tree.Call:
		for i, p := range e.Func.Params {
			if p.Type.Base().IsOpaque() {
				u.visit(e.Args[i], u[p])
			} else {
				u.visit(e.Args[i], byDirection[p.Direction])
			}
		}
	case *tree.Builtin:
		for i, arg := range e.Args {
			u.visit(arg, builtinUse(e, i))
		}
	default:
		if !e.Type().IsOpaque() { // a texture joined to a sampler passes its use on
			how = read
		}
		tree.Operands(e, func(operand *tree.Expr) { u.visit(*operand, how) })
	}
}

func builtinUse(b *tree.Builtin, arg int) use {
	how := byDirection[b.Direction(arg)]
	switch class := b.Fn.Class(); {
	case arg > 0:
	case b.IsAtomic():
		how |= atomic
	case class == tree.ClassImageQuery:
		how = mentioned
	case class == tree.ClassSample, class == tree.ClassGather:
		how |= filtered
	}
	return how
}
