package check

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// usage gathers what the code that the entry reaches needs.
type usage struct {
	*checker
	features tree.Features
	used     map[*tree.Var]bool
}

// recordFeatures fills in the module's Uses. It then drops the unused inputs, and
// the unused declarations whose types would need a feature that nothing else does.
func (c *checker) recordFeatures() {
	u := &usage{checker: c, used: map[*tree.Var]bool{}}
	visit := u.visit
	for _, v := range c.m.Globals {
		if _, constant := v.Init.(*tree.Const); v.Init != nil && !constant {
			u.need(c.measure(v.Type).features, v.At)
			tree.Inspect(v.Init, visit)
		}
	}
	for _, f := range c.m.Funcs {
		u.need(c.measure(f.Result).features, f.At)
		for _, p := range f.Params {
			u.need(c.measure(p.Type).features, p.At)
		}
		u.statement(f.Body, func(e *tree.Expr) { tree.Inspect(*e, visit) })
	}
	unavailable := func(t *tree.Type) bool { return !u.features.Has(c.measure(t).features) }
	c.m.Structs = slices.DeleteFunc(c.m.Structs, unavailable)
	c.m.Globals = slices.DeleteFunc(c.m.Globals, func(v *tree.Var) bool {
		return !u.used[v] && (v.Space == tree.Input || !v.Space.IsBlock() && unavailable(v.Type))
	})
}

func (u *usage) statement(s tree.Stmt, expr func(*tree.Expr)) {
	if d, ok := s.(*tree.Decl); ok {
		u.need(u.measure(d.Var.Type).features, d.Var.At)
	}
	tree.Parts(s, expr, func(inner tree.Stmt) { u.statement(inner, expr) })
}

func (u *usage) visit(e tree.Expr) bool {
	switch e := e.(type) {
	case *tree.Ref:
		u.used[e.Var] = true
		if e.Var.Input.IsSubgroup() {
			u.need(tree.FeatureSubgroups, e.At)
		}
	case *tree.Builtin:
		u.need(builtinFeatures(e), e.At)
	}
	t := e.Type()
	if missing := u.measure(t).features &^ u.features; missing != 0 {
		// Where a block has a member of the type, that member is the line to change.
		if t = t.Base(); t.Class == tree.Struct && u.structs[t].isBlock {
			for _, f := range t.Fields {
				u.need(u.measure(f.Type).features, f.At)
			}
		}
		u.need(missing, e.Pos())
	}
	return true
}

func builtinFeatures(b *tree.Builtin) (f tree.Features) {
	if b.IsSubgroup() && b.Fn.Class() != tree.ClassCooperative {
		return tree.FeatureSubgroups
	}
	if !b.IsAtomic() {
		return 0
	}
	t := b.Args[0].Type()
	if t.Class == tree.Image {
		f = tree.FeatureImageAtomics
	}
	moves := b.IsImage() && b.Fn.Action() == tree.ActExchange // the one float atomic in core GLSL
	switch {
	case t.Kind.IsFloat() && !moves:
		f |= tree.FeatureFloatAtomics
	case t.Kind.Size() == 8:
		f |= tree.FeatureInt64Atomics
	}
	return f
}

func (u *usage) need(features tree.Features, pos diag.Pos) {
	for missing := features &^ u.features; missing != 0; missing &= missing - 1 {
		u.m.Uses = append(u.m.Uses, tree.FeatureUse{Feature: missing & -missing, At: pos})
	}
	u.features |= features
}
