package check

import (
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func ivec(n int) *tree.Type { return tree.VectorOf(tree.Int, n) }

func vec(n int) *tree.Type { return tree.VectorOf(tree.Float, n) }

// axes counts the coordinates within one layer of t.
func axes(t *tree.Type) int {
	return [...]int{tree.Dim1D: 1, tree.Dim2D: 2, tree.Dim3D: 3, tree.DimCube: 3, tree.DimRect: 2, tree.DimBuffer: 1}[t.Dim]
}

// coordinates counts the axes of t and its layer.
func coordinates(t *tree.Type) int {
	if t.Arrayed {
		return axes(t) + 1
	}
	return axes(t)
}

func sizeType(t *tree.Type) *tree.Type {
	if t.Dim == tree.DimCube {
		return ivec(coordinates(t) - 1)
	}
	return ivec(coordinates(t))
}

func hasLevels(t *tree.Type) bool {
	return t.Dim != tree.DimRect && t.Dim != tree.DimBuffer && !t.Multisampled
}

// textureOverloads returns the forms of a function of GLSL 4.60, section 8.9, for a first argument of type t.
func textureOverloads(fn tree.Function, t *tree.Type) []*signature {
	if t.Class != tree.Combined && t.Class != tree.Texture {
		return nil
	}
	switch {
	case fn == tree.FnTextureSize && hasLevels(t):
		return one(sizeType(t), t, intType)
	case fn == tree.FnTextureSize:
		return one(sizeType(t), t)
	case fn == tree.FnTextureQueryLevels && hasLevels(t), fn == tree.FnTextureSamples && t.Multisampled:
		return one(intType, t)
	case fn == tree.FnTextureQueryLevels, fn == tree.FnTextureSamples:
		return nil
	case fn.Class() == tree.ClassFetch:
		return fetchOverloads(fn, t)
	case t.Class == tree.Texture, t.Multisampled, t.Dim == tree.DimBuffer, t.Dim == tree.DimCube && fn.Has(tree.Offset|tree.FourOffsets):
		return nil
	case fn.Class() == tree.ClassGather:
		return gatherOverloads(fn, t)
	}
	return sampleOverloads(fn, t)
}

func fetchOverloads(fn tree.Function, t *tree.Type) []*signature {
	offset := fn.Has(tree.Offset)
	if t.Shadow || t.Dim == tree.DimCube || offset && (t.Multisampled || t.Dim == tree.DimBuffer) {
		return nil
	}
	params := []*tree.Type{t, ivec(coordinates(t))}
	if hasLevels(t) || t.Multisampled {
		params = append(params, intType)
	}
	if offset {
		params = append(params, ivec(axes(t)))
	}
	return one(tree.VectorOf(t.Kind, 4), params...)
}

func gatherOverloads(fn tree.Function, t *tree.Type) []*signature {
	if t.Dim == tree.Dim1D || t.Dim == tree.Dim3D {
		return nil
	}
	params, result := []*tree.Type{t, vec(coordinates(t))}, tree.VectorOf(t.Kind, 4)
	if t.Shadow {
		params = append(params, floatType)
	}
	switch {
	case fn.Has(tree.Offset):
		params = append(params, ivec(2))
	case fn.Has(tree.FourOffsets):
		params = append(params, tree.ArrayOf(ivec(2), 4))
	}
	if t.Shadow {
		return one(result, params...)
	}
	return append(one(result, params...), one(result, append(params, intType)...)...)
}

func sampleOverloads(fn tree.Function, t *tree.Type) (list []*signature) {
	var rest []*tree.Type
	result, sizes := tree.VectorOf(t.Kind, 4), []int{coordinates(t)}
	if t.Shadow { // the reference is the last coordinate, and at least the third
		result, sizes[0] = floatType, max(sizes[0], 2)+1
	}
	separateReference := sizes[0] > 4
	if separateReference {
		sizes[0], rest = 4, append(rest, floatType)
	}
	if fn.Has(tree.Proj) {
		if t.Arrayed || t.Dim == tree.DimCube {
			return nil
		}
		sizes = []int{sizes[0] + 1, 4}
	}
	switch {
	case fn.Has(tree.Lod) && !hasLevels(t), fn.Has(tree.Grad) && separateReference:
		return nil
	case fn.Has(tree.Lod):
		rest = append(rest, floatType)
	case fn.Has(tree.Grad):
		rest = append(rest, vec(axes(t)), vec(axes(t)))
	}
	if fn.Has(tree.Offset) {
		rest = append(rest, ivec(axes(t)))
	}
	for _, n := range sizes {
		list = append(list, one(result, slices.Concat([]*tree.Type{t, vec(n)}, rest)...)...)
		if hasLevels(t) && !fn.Has(tree.Lod|tree.Grad) && !separateReference {
			list = append(list, one(result, slices.Concat([]*tree.Type{t, vec(n)}, rest, []*tree.Type{floatType})...)...)
		}
	}
	return list
}

func (c *checker) checkTextureCall(b *tree.Builtin, e *syntax.Expr) {
	last := len(b.Args) - 1
	if b.Fn.Class() != tree.ClassGather {
		if b.Fn.Has(tree.Offset) {
			if b.Args[last].Type() == floatType {
				last--
			}
			c.checkTexelOffset(c.constantArgument(b, last, "offset", e), e.Args[last])
		}
		biasToLevel(b)
		return
	}
	if b.Args[last].Type() == intType {
		if n := integer(c.constantArgument(b, last, "component", e)); n < 0 || n > 3 {
			c.fail(e.Args[last].Start(), "the component to gather is %d; use one from 0 to 3", n)
		}
		last--
	}
	if b.Fn.Has(tree.FourOffsets) {
		c.constantArgument(b, last, "offsets", e)
	}
}

// biasToLevel rewrites a lookup with a bias. A compute shader has no derivatives
// and samples level 0, so the bias is the level.
func biasToLevel(b *tree.Builtin) {
	last, t := len(b.Args)-1, b.Args[0].Type()
	if b.Fn.Class() != tree.ClassSample || b.Fn.Has(tree.Lod|tree.Grad) || last < 2 || b.Args[last].Type() != floatType || t.Shadow && coordinates(t) == 4 {
		return
	}
	if b.Fn = b.Fn.Variant(tree.Lod, 0); b.Fn.Has(tree.Offset) {
		b.Args[2], b.Args[3] = b.Args[3], b.Args[2]
	}
}

// The range of texel offsets that both OpenGL and WebGPU promise.
const minTexelOffset, maxTexelOffset = -8, 7

func (c *checker) checkTexelOffset(k *tree.Const, e *syntax.Expr) {
	for _, bits := range k.Bits {
		if n := int32(bits); n < minTexelOffset || n > maxTexelOffset {
			c.fail(e.Start(), "a texel offset must be from %d to %d, and this has %d; add it to the coordinates instead", minTexelOffset, maxTexelOffset, n)
		}
	}
}

// imageOverloads returns the forms of a function of GLSL 4.60, section 8.12, for a first argument of type t.
func imageOverloads(fn tree.Function, t *tree.Type) []*signature {
	if t.Class != tree.Image {
		return nil
	}
	params := []*tree.Type{t, ivec(min(coordinates(t), 3))} // a cube array's layer and face share one
	if t.Multisampled {
		params = append(params, intType)
	}
	texel, scalar := tree.VectorOf(t.Kind, 4), tree.ScalarOf(t.Kind)
	switch fn {
	case tree.FnImageSize:
		return one(sizeType(t), t)
	case tree.FnImageSamples:
		if !t.Multisampled {
			return nil
		}
		return one(intType, t)
	case tree.FnImageLoad:
		return one(texel, params...)
	case tree.FnImageStore:
		return one(tree.VoidType, append(params, texel)...)
	}
	switch fn.Action() {
	case tree.ActLoad:
		return one(scalar, append(params, intType, intType, intType)...)
	case tree.ActStore:
		return one(tree.VoidType, append(params, scalar, intType, intType, intType)...)
	case tree.ActAnd, tree.ActOr, tree.ActXor, tree.ActCompSwap:
		if t.Kind == tree.Float {
			return nil
		}
	}
	n := fn.Action().Operands()
	params = append(params, slices.Repeat([]*tree.Type{scalar}, n)...)
	scoped := slices.Concat(params, slices.Repeat([]*tree.Type{intType}, 1+2*n))
	return append(one(scalar, params...), one(scalar, scoped...)...)
}

func (c *checker) checkImageCall(b *tree.Builtin, e *syntax.Expr) {
	if b.Fn.Class() == tree.ClassImageQuery {
		return
	}
	image, name := b.Args[0], pathName(e.Args[0])
	switch memory, direction := memoryOf(image), b.Direction(0); {
	case direction != tree.In && memory&tree.ReadOnly != 0:
		c.fail(e.Args[0].Start(), "'%s' is readonly, so %s cannot write it; remove the qualifier", name, b.Fn)
	case direction != tree.Out && memory&tree.WriteOnly != 0:
		c.fail(e.Args[0].Start(), "'%s' is writeonly, so %s cannot read it; remove the qualifier", name, b.Fn)
	case !b.IsAtomic():
		return
	}
	if format := tree.Root(image).Format; format != tree.NoFormat && !strings.HasPrefix(string(format), "r32") {
		c.fail(e.Args[0].Start(), "'%s' has format %s, which has no atomics; use r32ui, r32i or r32f", name, format)
	}
	first := 2 + b.Fn.Action().Operands()
	if image.Type().Multisampled {
		first++
	}
	c.checkScopes(b, first, e)
}
