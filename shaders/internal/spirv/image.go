package spirv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

// formats are in the order of SPIR-V's numbers for them, from 1. Those marked + need no capability.
var formats = strings.Fields(`+rgba32f +rgba16f +r32f +rgba8 +rgba8_snorm rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16 r8
	rgba16_snorm rg16_snorm rg8_snorm r16_snorm r8_snorm +rgba32i +rgba16i +rgba8i +r32i rg32i rg16i rg8i r16i r8i
	+rgba32ui +rgba16ui +rgba8ui +r32ui rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui`)

var dims = [...]uint32{tree.Dim1D: 0, tree.Dim2D: 1, tree.Dim3D: 2, tree.DimCube: 3, tree.DimBuffer: 5}

// planHandle settles the slot and the type of an image, a texture or a sampler.
func (w *writer) planHandle(b *bound) {
	t := b.now.Type
	if t.Class == tree.Sampler {
		b.Role, b.handle = resource.RoleSampler, w.declareType(opTypeSampler)
		return
	}
	b.Role, b.Dim, b.Arrayed, b.Filtered = resource.RoleTexture, t.Dim, t.Arrayed, b.now.Filtered
	if t.Dim == tree.DimRect {
		b.Dim = tree.Dim2D
	} else if t.Dim == tree.DimBuffer && w.opts.PlainImages {
		b.Dim = tree.Dim1D
	}
	storage, format := t.Class == tree.Image, 0
	if storage {
		if b.Role, b.Format = resource.RoleImage, cmp.Or(b.now.Format, b.author.DefaultFormat()); b.bits != 0 {
			b.Format = "r32ui"
		}
		if format = 1 + slices.Index(formats, "+"+string(b.Format)); format == 0 {
			format = 1 + slices.Index(formats, string(b.Format))
			w.needCapability(vulkan.ShaderStorageImageExtendedFormats, capStorageImageExtendedFormats)
		}
	}
	w.needShape(b, storage)
	b.Depth = t.Shadow && !w.opts.PlainImages
	b.image = w.declareType(opTypeImage, w.scalarType(b.kind(t.Kind)), dims[b.Dim], flag(b.Depth), flag(t.Arrayed), flag(t.Multisampled), 1+flag(storage), uint32(format))
	if b.handle = b.image; t.Class == tree.Combined && b.Dim != tree.DimBuffer {
		b.Role, b.handle = resource.RoleCombined, w.declareType(opTypeSampledImage, b.image)
	}
}

// needShape declares what an image of b's shape needs.
func (w *writer) needShape(b *bound, storage bool) {
	pick := func(forTexture, forImage uint32) uint32 { return [...]uint32{forTexture, forImage}[flag(storage)] }
	switch {
	case b.Dim == tree.Dim1D:
		w.enable(pick(capSampled1D, capImage1D))
	case b.Dim == tree.DimBuffer:
		w.enable(pick(capSampledBuffer, capImageBuffer))
	case b.Dim == tree.DimCube && b.Arrayed:
		w.needCapability(vulkan.ImageCubeArray, pick(capSampledCubeArray, capImageCubeArray))
	case storage && b.now.Type.Multisampled:
		if w.needCapability(vulkan.ShaderStorageImageMultisample, capStorageImageMultisample); b.Arrayed {
			w.enable(capImageMSArray)
		}
	}
}

// handle loads the image, texture or sampler that b is.
func (w *writer) handle(b *bound) id {
	return w.result(opLoad, b.handle, w.pointer(w.vars[b.now.Var], b.handle))
}

// hasLevels reports whether instructions on b take a mip level.
func (b *bound) hasLevels() bool {
	return b.Role != resource.RoleImage && b.Dim != tree.DimBuffer && !b.now.Type.Multisampled
}

// query asks something of an image.
func (w *writer) query(op opcode, t *tree.Type, operands ...id) value {
	w.enable(capImageQuery)
	return w.op(op, t, operands...)
}

// size returns what imageSize or textureSize does. The level counts only if b has levels.
func (w *writer) size(b *bound, image id, level value) value {
	n := [...]int{tree.Dim1D: 1, tree.Dim2D: 2, tree.Dim3D: 3, tree.DimCube: 2, tree.DimBuffer: 1}[b.Dim] + int(flag(b.Arrayed))
	if b.hasLevels() {
		return w.query(opImageQuerySizeLod, tree.VectorOf(tree.Int, n), image, level.id)
	}
	return w.query(opImageQuerySize, tree.VectorOf(tree.Int, n), image)
}

// below reports whether each component of x is at least 0, and less than that of end.
func (w *writer) below(x, end value) value {
	return w.reduce(opAll, w.op(opULessThan, x.t.WithKind(tree.Bool), x.id, end.id))
}

// texel is the address of one. Layer is its mip level or its sample, if the image has those.
type texel struct{ at, layer value }

// inside reports whether an image has a texel.
func (w *writer) inside(b *bound, image id, t texel) value {
	var hasLayer value
	switch {
	case b.now.Type.Multisampled:
		hasLayer = w.below(t.layer, w.query(opImageQuerySamples, intType, image))
	case b.hasLevels() && t.layer != w.zero(intType):
		hasLayer = w.below(t.layer, w.query(opImageQueryLevels, intType, image))
		t.layer = w.choose(hasLayer, t.layer, w.zero(intType))
	}
	size := w.size(b, image, t.layer)
	if b.Dim == tree.DimCube { // the last coordinate counts faces
		faces := w.number(intType, 6)
		if b.Arrayed {
			faces = w.lanewise(tree.Mul, w.extract(size, 2), faces)
		}
		size = w.construct(t.at.t, []value{w.leading(size, 2), faces})
	}
	if hasLayer.id == 0 {
		return w.below(t.at, size)
	}
	return w.lanewise(tree.And, hasLayer, w.below(t.at, size))
}

// address returns the operands that name a texel, before and after any value that is written.
func (b *bound) address(t texel) (at id, rest []uint32) {
	switch {
	case b.now.Type.Multisampled:
		rest = []uint32{withSample, t.layer.id}
	case b.hasLevels():
		rest = []uint32{withLod, t.layer.id}
	}
	return t.at.id, rest
}

// read writes opImageRead or opImageFetch. With guard, it reads the first texel in place of one that is not there, and gives zero.
func (w *writer) read(op opcode, b *bound, image id, t texel, guard bool) value {
	var inside value
	if guard {
		inside = w.inside(b, image, t)
		if t.at = w.choose(inside, t.at, w.zero(t.at.t)); t.layer != w.zero(intType) {
			t.layer = w.choose(inside, t.layer, w.zero(intType))
		}
	}
	k := b.now.Type.Kind
	at, rest := b.address(t)
	x := w.bitcast(tree.VectorOf(k, 4), w.op(op, tree.VectorOf(b.kind(k), 4), append([]uint32{image, at}, w.orderedTexel(b, withVisible, rest)...)...))
	if b.bits != 0 { // the alpha that the format lacks is an integer's 1
		x = w.construct(x.t, []value{w.leading(x, 3), w.number(floatType, 1)})
	}
	if guard {
		return w.choose(inside, x, w.zero(x.t))
	}
	return x
}

func (w *writer) image(e *tree.Builtin) value {
	b := w.bound[tree.Root(e.Args[0])]
	switch e.Fn {
	case tree.FnImageSize:
		return w.size(b, w.handle(b), value{})
	case tree.FnImageSamples:
		return w.query(opImageQuerySamples, e.T, w.handle(b))
	}
	first, end := operandsOf(e)
	args := w.exprs(e.Args[1:end])
	t, operands, image := texel{args[0], w.zero(intType)}, args[first-1:], w.handle(b)
	if b.now.Type.Multisampled {
		t.layer = args[1]
	}
	// Robust access leaves a texel buffer to the rules for buffers, and gives an alpha of 1 where the format has none.
	guard := !w.opts.RobustImages || b.Dim == tree.DimBuffer || b.now.Type.Multisampled
	if e.Fn == tree.FnImageLoad {
		format, _ := b.Format.Info()
		return w.read(opImageRead, b, image, t, guard || format.Channels < 4)
	}
	change := func() value {
		if e.IsAtomic() {
			kept := tree.ScalarOf(b.kind(b.now.Type.Kind))
			pointer := w.result(opImageTexelPointer, w.pointerTo(classImage, w.typeOf(kept)), w.pointer(w.vars[b.now.Var], b.handle), t.at.id, t.layer.id)
			return w.atomically(e, pointer, kept, operands)
		}
		at, rest := b.address(t)
		x := w.bitcast(operands[0].t.WithKind(b.kind(b.now.Type.Kind)), operands[0])
		w.emit(opImageWrite, append([]uint32{image, at, x.id}, w.orderedTexel(b, withAvailable, rest)...)...)
		return value{t: e.T}
	}
	switch {
	case e.T.Class != tree.Void:
		return w.either(w.inside(b, image, t), change, func() value { return w.zero(e.T) })
	case guard:
		w.branch(w.inside(b, image, t), func() { change() }, nil)
		return value{t: e.T}
	}
	return change()
}
