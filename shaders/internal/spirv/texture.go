package spirv

import (
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// lookup is a call of a texture function.
type lookup struct {
	*tree.Builtin
	t                *tree.Type // of its first argument
	texture, sampler *bound     // the sampler is nil unless it is separate
	args             []value    // those after the first that are still to be taken
}

func (l *lookup) take() value {
	x := l.args[0]
	l.args = l.args[1:]
	return x
}

// takeOr is take for an argument that may be left out.
func (l *lookup) takeOr(given bool, otherwise value) value {
	if given {
		return l.take()
	}
	return otherwise
}

func (w *writer) texture(e *tree.Builtin) value {
	l := &lookup{Builtin: e, t: e.Args[0].Type(), texture: w.bound[tree.Root(e.Args[0])], args: w.exprs(e.Args[1:])}
	if pair, ok := e.Args[0].(*tree.Construct); ok {
		l.texture, l.sampler = w.bound[tree.Root(pair.Args[0])], w.bound[tree.Root(pair.Args[1])]
	}
	switch class := e.Fn.Class(); {
	case e.Fn == tree.FnTextureSize:
		return w.size(l.texture, w.unsampled(l), l.takeOr(len(l.args) > 0, w.zero(intType)))
	case e.Fn == tree.FnTextureQueryLevels:
		return w.query(opImageQueryLevels, e.T, w.unsampled(l))
	case e.Fn == tree.FnTextureSamples:
		return w.query(opImageQuerySamples, e.T, w.unsampled(l))
	case class == tree.ClassFetch:
		t := texel{l.take(), l.takeOr(l.t.Dim != tree.DimRect && l.t.Dim != tree.DimBuffer, w.zero(intType))}
		if e.Fn.Has(tree.Offset) {
			t.at = w.lanewise(tree.Add, t.at, w.construct(t.at.t, []value{l.take(), w.zero(intType)}))
		}
		return w.read(opImageFetch, l.texture, w.unsampled(l), t, true)
	case class == tree.ClassGather:
		return w.gather(l)
	}
	return w.sample(l)
}

// unsampled loads the texture without its sampler.
func (w *writer) unsampled(l *lookup) id {
	if l.texture.Role == resource.RoleCombined {
		return w.result(opImage, l.texture.image, w.handle(l.texture))
	}
	return w.handle(l.texture)
}

// sampled loads the texture with its sampler. The result must be used in the same block.
func (w *writer) sampled(l *lookup) id {
	if l.sampler == nil {
		return w.handle(l.texture)
	}
	if w.compares(l) {
		l.texture.Depth, l.sampler.Depth = true, true
	}
	return w.result(opSampledImage, w.declareType(opTypeSampledImage, l.texture.image), w.handle(l.texture), w.handle(l.sampler))
}

// compares reports whether the device's sampler does the work of a shadow sampler.
func (w *writer) compares(l *lookup) bool { return l.t.Shadow && !w.opts.PlainImages }

// point takes the coordinates, and the reference of a shadow sampler. Vulkan has no rectangles, so theirs are scaled.
func (w *writer) point(l *lookup) (at, reference value) {
	p := l.take()
	if l.Fn.Has(tree.Proj) {
		p = w.lanewise(tree.Div, p, w.extract(p, p.t.Rows-1))
	}
	n := [...]int{tree.Dim1D: 1, tree.Dim2D: 2, tree.DimRect: 2, tree.Dim3D: 3, tree.DimCube: 3}[l.t.Dim] + int(flag(l.t.Arrayed))
	if at = w.leading(p, n); l.t.Dim == tree.DimRect {
		at = w.lanewise(tree.Div, at, w.convert(tree.Float, w.size(l.texture, w.unsampled(l), w.zero(intType))))
	}
	switch {
	case !l.t.Shadow:
	case l.Fn.Class() == tree.ClassGather || n == 4:
		reference = l.take()
	default:
		reference = w.extract(p, max(n, 2))
	}
	return at, reference
}

// sample always names the level, as a compute shader has no derivatives.
func (w *writer) sample(l *lookup) value {
	at, reference := w.point(l)
	operands := []uint32{withLod, l.takeOr(l.Fn.Has(tree.Lod), w.zero(floatType)).id}
	if l.Fn.Has(tree.Grad) {
		if gradients := []uint32{withGrad, l.take().id, l.take().id}; l.t.Dim != tree.DimRect { // which has one level
			operands = gradients
		}
	}
	if l.Fn.Has(tree.Offset) {
		operands[0] |= withConstOffset
		operands = append(operands, l.take().id)
	}
	if w.compares(l) {
		return w.op(opImageSampleDrefExplicitLod, l.T, append([]uint32{w.sampled(l), at.id, reference.id}, operands...)...)
	}
	x := w.op(opImageSampleExplicitLod, tree.VectorOf(l.t.Kind, 4), append([]uint32{w.sampled(l), at.id}, operands...)...)
	if l.t.Shadow {
		return w.step(reference, w.extract(x, 0))
	}
	return x
}

func (w *writer) gather(l *lookup) value {
	at, reference := w.point(l)
	var operands []uint32
	if l.Fn.Has(tree.Offset | tree.FourOffsets) {
		offset := l.take()
		switch operands = []uint32{withConstOffset, offset.id}; {
		case l.Fn.Has(tree.FourOffsets):
			operands[0] = withConstOffsets
		case !offset.fixed:
			operands[0] = withOffset
		}
		if operands[0] != withConstOffset {
			w.needCapability(vulkan.ShaderImageGatherExtended, capImageGatherExtended)
		}
	}
	if w.compares(l) {
		return w.op(opImageDrefGather, l.T, append([]uint32{w.sampled(l), at.id, reference.id}, operands...)...)
	}
	component := l.takeOr(len(l.args) > 0, w.zero(intType))
	x := w.op(opImageGather, l.T, append([]uint32{w.sampled(l), at.id, component.id}, operands...)...)
	if l.t.Shadow {
		return w.step(reference, x)
	}
	return x
}
