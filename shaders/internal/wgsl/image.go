package wgsl

import (
	"cmp"
	"slices"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The formats that every WebGPU device can write, and can both read and write.
var (
	storageFormats = []tree.Format{
		"rgba8", "rgba8_snorm", "rgba8ui", "rgba8i", "rgba16ui", "rgba16i", "rgba16f",
		"r32ui", "r32i", "r32f", "rg32ui", "rg32i", "rg32f", "rgba32ui", "rgba32i", "rgba32f",
	}
	readWriteFormats = []tree.Format{"r32ui", "r32i", "r32f"}
)

// FencesImages reports whether m may order its accesses to images.
func FencesImages(m *tree.Module) bool {
	return tree.Any(m, func(b *tree.Builtin) bool {
		return b.Fn == tree.FnMemoryBarrier || b.Fn == tree.FnMemoryBarrierImage || b.Fn == tree.FnGroupMemoryBarrier || b.Fn == tree.FnControlBarrier
	})
}

// planImage chooses how an image is bound. One whose texels pass between
// invocations is kept in a buffer, as naga has no atomics or barriers for textures.
func (w *writer) planImage(b *bound, ordered bool) {
	format := cmp.Or(b.Format, b.DefaultFormat())
	b.info, _ = format.Info()
	allowed := slices.Concat(storageFormats, w.opts.StorageFormats)
	if b.Read {
		allowed = slices.Concat(readWriteFormats, w.opts.ReadWriteFormats)
	}
	switch {
	case !b.Written:
		b.role = resource.RoleTexture
	case b.Atomic || b.isCoherent() || b.Read && (ordered || w.has(quirk.UnfencedTextures)) || !slices.Contains(allowed, format):
		b.role = resource.RoleTexels
	default:
		b.role = resource.RoleImage
	}
}

func (b *bound) isCoherent() bool { return b.Read && b.Var.Memory&(tree.Coherent|tree.Volatile) != 0 }

// handle returns the resource that e names, and the name of its texture.
func (w *writer) handle(e tree.Expr) (*bound, string) {
	v := tree.Root(e)
	w.used[v] = true
	return w.bound[v], w.vars[v]
}

// address is a texel's, as WGSL takes it, written in terms of #at.
type address struct{ coords, layer string }

// texelAt takes apart the integer coordinates #at that GLSL gives for b.
func texelAt(b *bound, name string) address {
	_, arrayed := b.view()
	switch t := b.Type; {
	case t.Dim == tree.DimBuffer: // its texels fill the rows of a 2-D texture
		width := "i32(textureDimensions(" + name + ").x)"
		return address{coords: "vec2i(#at % " + width + ", #at / " + width + ")"}
	case t.Dim == tree.Dim1D && arrayed:
		return address{"vec2i(#at.x, 0)", "#at.y"}
	case t.Dim == tree.Dim1D:
		return address{coords: "vec2i(#at, 0)"}
	case arrayed:
		return address{"#at.xy", "#at.z"}
	}
	return address{coords: "#at"}
}

func (t address) String() string {
	if t.layer == "" {
		return t.coords
	}
	return t.coords + ", " + t.layer
}

// outside returns the test for a texel beyond the image. GLSL reads zero there and
// stores nothing, where WGSL may use another texel.
func (t address) outside(b *bound, name, level string) string {
	vector := "vec2u"
	if b.Type.Dim == tree.Dim3D {
		vector = "vec3u"
	}
	test := "any(" + vector + "(" + t.coords + ") >= textureDimensions(" + name + level + "))"
	if t.layer != "" {
		test += " || u32(" + t.layer + ") >= " + b.layerCount(name)
	}
	return test
}

func (w *writer) image(e *tree.Builtin) code {
	b, name := w.handle(e.Args[0])
	switch {
	case b.Type.Multisampled && (b.Written || b.Type.Arrayed):
		return w.unsupported(e.At, "multisampled storage images", "use an image2DArray with a layer for each sample")
	case e.Fn == tree.FnImageSize:
		return w.size(b, name, e.T, nil)
	case e.Fn == tree.FnImageSamples:
		return code{text: "i32(textureNumSamples(" + name + "))"}
	}
	args := []argument{{"at", e.Args[1].Type(), w.expr(e.Args[1])}}
	at, op := texelAt(b, name), e.Fn.Action()
	var lines []string
	switch {
	case op != tree.ActLoad:
		args = append(args, w.atomicOperands(op, e.Args[2:])...)
	case b.Type.Multisampled:
		args = append(args, argument{"level", intType, w.expr(e.Args[2])})
	}
	switch {
	case b.role == resource.RoleTexels:
		lines = w.accessTexels(b, name, at, op, e.IsAtomic(), e.T)
	case op == tree.ActStore:
		lines = []string{"textureStore(" + name + ", " + at.String() + ", #value);"}
	default:
		lines = []string{"return " + loadTexel(b, name, at) + leading(e.T.Rows, 4) + ";"}
	}
	leave := "return;"
	if e.T.Class != tree.Void {
		leave = "return " + w.zero(e.T) + ";"
	}
	guard := "if " + at.outside(b, name, "") + " { " + leave + " }"
	return w.outline(lowerFirst(op.String())+"_"+name, e.T, args, append([]string{guard}, lines...)...)
}

func loadTexel(b *bound, name string, at address) string {
	level := ", 0"
	switch {
	case b.role == resource.RoleImage:
		level = ""
	case b.Type.Multisampled:
		level = ", #level"
	}
	return "textureLoad(" + name + ", " + at.String() + level + ")"
}

// size writes imageSize or textureSize, which gives a t.
func (w *writer) size(b *bound, name string, t *tree.Type, level []argument) code {
	size := "textureDimensions(" + name + ")"
	if level != nil {
		size = "textureDimensions(" + name + ", #level)"
	}
	switch b.Type.Dim {
	case tree.Dim1D:
		size += ".x"
	case tree.DimBuffer:
		size += ".x * " + size + ".y"
	}
	if b.Type.Arrayed {
		size += ", " + b.layerCount(name)
		if dim, _ := b.view(); dim != tree.DimCube && b.Type.Dim == tree.DimCube {
			size += " / 6u"
		}
		size = w.typeName(t.WithKind(tree.Uint)) + "(" + size + ")"
	}
	return w.apply("size_of_"+name, t, level, w.typeName(t)+"("+size+")")
}
