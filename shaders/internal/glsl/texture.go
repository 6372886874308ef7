package glsl

import (
	"slices"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// boundType returns the type with which a handle is declared. Every backend
// binds a 1-D image to a buffer type and a 2-D one to a rectangle, and none has
// depth formats. OpenGL has textures only together with a sampler.
func boundType(t *tree.Type) *tree.Type {
	bound := *t
	bound.Shadow = false
	if t.Class == tree.Texture {
		bound.Class = tree.Combined
	}
	switch t.Dim {
	case tree.DimBuffer:
		bound.Dim = tree.Dim1D
	case tree.DimRect:
		bound.Dim = tree.Dim2D
	}
	return &bound
}

// texture rewrites a texture function for the bound type of its first argument,
// which the author knew as a t.
func (b *builder) texture(e *tree.Builtin, t *tree.Type) tree.Expr {
	levelless := t.Dim == tree.DimRect || t.Dim == tree.DimBuffer
	switch class := e.Fn.Class(); {
	case levelless && (class == tree.ClassFetch || e.Fn == tree.FnTextureSize):
		e.Args = slices.Insert(e.Args, min(2, len(e.Args)), tree.Expr(tree.NewInt(0)))
		return e
	case class == tree.ClassFetch, class == tree.ClassTextureQuery:
		return e
	}
	if !t.Shadow && !levelless {
		return withLevel(e)
	}
	return b.sample(e, t)
}

// withLevel names the level that a compute shader samples by default, the
// first, so that no driver derives one from neighbouring invocations.
func withLevel(e *tree.Builtin) *tree.Builtin {
	if e.Fn.Class() != tree.ClassSample || e.Fn.Has(tree.Lod|tree.Grad) {
		return e
	}
	args := []tree.Expr{e.Args[0], e.Args[1], tree.NewScalar(tree.Float, 0)}
	if e.Fn = e.Fn.Variant(tree.Lod, 0); e.Fn.Has(tree.Offset) {
		args = append(args, e.Args[2])
	}
	e.Args = args
	return e
}

// sample does the work of rectangle and shadow samplers: it scales the
// coordinates, and compares the reference with red.
func (b *builder) sample(e *tree.Builtin, t *tree.Type) tree.Expr {
	p := b.temp("point", e.Args[1].Type())
	keep := store(p, e.Args[1])
	if e.Fn.Has(tree.Proj) {
		p = tree.NewBinary(tree.Div, p, tree.NewSwizzle(p, p.Type().Rows-1))
		e.Fn = e.Fn.Variant(0, tree.Proj)
	}
	n := [...]int{tree.Dim1D: 1, tree.Dim2D: 2, tree.DimRect: 2, tree.DimCube: 3}[t.Dim]
	if t.Arrayed {
		n++
	}
	e.Args[1] = tree.NewSwizzle(p, []int{0, 1, 2, 3}[:n]...)
	if t.Dim == tree.DimRect {
		size := tree.NewConvert(tree.Float, tree.NewBuiltin(tree.FnTextureSize, tree.VectorOf(tree.Int, 2), e.Args[0], tree.NewInt(0)))
		e.Args[1] = tree.NewBinary(tree.Div, e.Args[1], size)
		if e.Fn.Has(tree.Grad) { // there is one level, so gradients choose nothing
			e.Fn, e.Args = e.Fn.Variant(0, tree.Grad), slices.Delete(e.Args, 2, 4)
		}
	}
	if !t.Shadow {
		return chain(keep, withLevel(e))
	}
	var reference tree.Expr
	gather := e.Fn.Class() == tree.ClassGather
	if gather || n == 4 {
		reference, e.Args = e.Args[2], slices.Concat(e.Args[:2], e.Args[3:])
	} else {
		reference = tree.NewSwizzle(p, max(n, 2))
	}
	var red tree.Expr = withLevel(e)
	if !gather {
		e.T = tree.VectorOf(tree.Float, 4)
		red = tree.NewSwizzle(e, 0)
	}
	return chain(keep, tree.NewBuiltin(tree.FnStep, red.Type(), reference, red))
}
