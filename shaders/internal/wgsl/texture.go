package wgsl

import (
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/quirk"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// lookup is a call of a texture function. Its parts are templates over args.
type lookup struct {
	texture, sampler *bound
	name             string // of the texture
	depth            bool   // the texture is read as a depth texture
	args             []argument

	coords, layer string // coords has two components or three, and runs from 0 to 1
	reference     string // what a shadow sampler compares with
	level         string
	gradients     []string
	offset        string
}

func (w *writer) texture(e *tree.Builtin) code {
	var l lookup
	texture, sampler := e.Args[0], e.Args[0]
	if joined, ok := texture.(*tree.Construct); ok {
		texture, sampler = joined.Args[0], joined.Args[1]
	}
	if l.depth = e.Args[0].Type().Shadow && !w.opts.CompareInCode; l.depth {
		l.texture, l.name = w.depthHandle(texture)
	} else {
		l.texture, l.name = w.handle(texture)
	}
	l.sampler = w.bound[tree.Root(sampler)]
	switch t := l.texture.Type; {
	case t.Multisampled && t.Arrayed:
		return w.unsupported(e.At, "arrays of multisampled textures", "bind each layer as a sampler2DMS")
	case e.Fn == tree.FnTextureSize && len(e.Args) == 1:
		return w.size(l.texture, l.name, e.T, nil)
	case e.Fn == tree.FnTextureSize:
		return w.size(l.texture, l.name, e.T, []argument{{"level", intType, w.expr(e.Args[1])}})
	case e.Fn == tree.FnTextureQueryLevels:
		return code{text: "i32(textureNumLevels(" + l.name + "))"}
	case e.Fn == tree.FnTextureSamples:
		return code{text: "i32(textureNumSamples(" + l.name + "))"}
	case e.Fn.Class() == tree.ClassFetch:
		return w.fetch(e, &l)
	}
	rest := w.coordinates(e, &l)
	verb, write := "sample_", w.sample
	if e.Fn.Class() == tree.ClassGather {
		verb, write = "gather_", w.gather
	}
	template := write(e, &l, rest)
	switch {
	case l.reference == "" || l.depth:
	case e.T.Class == tree.Scalar:
		template = "step(" + l.reference + ", " + template + ".x)"
	default:
		template = "step(vec4f(" + l.reference + "), " + template + ")"
	}
	return w.apply(verb+l.name, e.T, l.args, template)
}

// depthHandle is handle for a texture that is compared with. One that may also be
// sampled gets a second variable, as naga and Chromium sample depth differently.
func (w *writer) depthHandle(e tree.Expr) (*bound, string) {
	b := w.bound[tree.Root(e)]
	if b.depth == "" {
		if b.depth = w.vars[b.Var]; b.Kind == resource.Texture {
			b.depth = w.global(b.depth + "_depth")
		}
	}
	return b, b.depth
}

// take makes e an argument, and returns its name in a template.
func (w *writer) take(l *lookup, name string, e tree.Expr) string {
	l.args = append(l.args, argument{name, e.Type(), w.expr(e)})
	return "#" + name
}

func (w *writer) fetch(e *tree.Builtin, l *lookup) code {
	t, rest := l.texture.Type, e.Args[2:]
	w.take(l, "at", e.Args[1])
	at, level := texelAt(l.texture, l.name), "0"
	if t.Dim != tree.DimRect && t.Dim != tree.DimBuffer {
		level, rest = w.take(l, "level", rest[0]), rest[1:]
	}
	if len(rest) > 0 {
		at.coords += " + " + planar(w.take(l, "offset", rest[0]), t, "vec2i", "0")
	}
	outside := at.outside(l.texture, l.name, ", "+level)
	if t.Multisampled {
		outside = at.outside(l.texture, l.name, "")
	} else if level != "0" { // The size of a level that is not there may be that of any other.
		outside += " || u32(" + level + ") >= textureNumLevels(" + l.name + ")"
	}
	return w.outline("fetch_"+l.name, e.T, l.args,
		"return select(textureLoad("+l.name+", "+at.String()+", "+level+"), "+w.zero(e.T)+", "+outside+");")
}

// planar gives the coordinate of a 1-D texture its second component.
func planar(x string, t *tree.Type, vector, y string) string {
	if t.Dim == tree.Dim1D {
		return vector + "(" + x + ", " + y + ")"
	}
	return x
}

// normalized scales a vector that a rectangle texture counts in texels.
func (l *lookup) normalized(v string) string {
	if l.texture.Type.Dim == tree.DimRect {
		return v + " / vec2f(textureDimensions(" + l.name + "))"
	}
	return v
}

// coordinates takes apart GLSL's coordinate vector (GLSL 4.60, section 8.9.2), and
// returns the arguments after it.
func (w *writer) coordinates(e *tree.Builtin, l *lookup) []tree.Expr {
	t, rest := l.texture.Type, e.Args[2:]
	p, total := w.take(l, "at", e.Args[1]), e.Args[1].Type().Rows
	n := map[tree.Dim]int{tree.Dim1D: 1, tree.Dim2D: 2, tree.DimRect: 2, tree.Dim3D: 3, tree.DimCube: 3}[t.Dim]
	divisor := ""
	if e.Fn.Has(tree.Proj) {
		divisor = " / " + p + lanes(total-1)
	}
	l.coords = l.normalized(planar(p+leading(n, total)+divisor, t, "vec2f", "0.5"))
	if t.Arrayed {
		l.layer = "i32(max(floor(" + p + lanes(n) + " + 0.5), 0.0))"
		n++
	}
	switch {
	case !e.Args[0].Type().Shadow:
	case n == 4 || e.Fn.Class() == tree.ClassGather:
		l.reference, rest = w.take(l, "reference", rest[0]), rest[1:]
	default:
		l.reference = p + lanes(max(n, 2)) + divisor
	}
	return rest
}

// samplerName returns the sampler variable of a lookup.
func (w *writer) samplerName(l *lookup) string {
	s, name, suffix := l.sampler, &l.sampler.sampler, "_sampler"
	if l.depth {
		name, suffix = &s.comparer, "_comparison"
	} else {
		l.texture.filtered = true
	}
	switch {
	case *name != "":
	case s.Kind == resource.Sampler && s.sampler+s.comparer == "":
		*name = w.vars[s.Var]
	default:
		*name = w.global(w.vars[s.Var] + suffix)
	}
	return *name
}

// lookupCall joins the operands that every sampling function starts with, and others.
func (w *writer) lookupCall(function string, l *lookup, others ...string) string {
	text := function + l.name + ", " + w.samplerName(l) + ", " + l.coords
	for _, operand := range append([]string{l.layer}, others...) {
		if operand != "" {
			text += ", " + operand
		}
	}
	return text + ")"
}

// shift applies an offset in texels. WGSL takes only constants from -8 to 7; any
// other, which only a gather can have, or one that naga would cut short, moves the coordinates.
func (w *writer) shift(l *lookup, e tree.Expr) {
	t := l.texture.Type
	if c, ok := e.(*tree.Const); ok {
		small := t.Dim != tree.Dim3D || !w.has(quirk.FlatOffsets)
		for _, bits := range c.Bits {
			small = small && int32(bits) >= -8 && int32(bits) <= 7
		}
		if l.offset = planar(w.literal(c.T, c.Bits).text, t, "vec2i", "0"); small {
			return
		}
	} else {
		l.offset = planar(w.take(l, "offset", e), t, "vec2i", "0")
	}
	if l.isManual() {
		return
	}
	floats := "vec2f("
	if w.has(quirk.FlatOffsets) && t.Dim == tree.Dim3D {
		if floats = "vec3f("; l.level != "0.0" || l.gradients != nil {
			w.unsupported(w.at, "way on Direct3D 12 to offset a lookup in a level of a 3-D texture", "add the offset to the coordinates")
		}
	}
	l.coords, l.offset = l.coords+" + "+floats+l.offset+") / "+floats+"textureDimensions("+l.name+"))", ""
}

func (l *lookup) isManual() bool { return l.texture.sampling != nil && !l.depth }

// sample writes every function that gives one filtered texel. A compute shader has
// no derivatives, so those that would use them read the first level.
func (w *writer) sample(e *tree.Builtin, l *lookup, rest []tree.Expr) string {
	l.level = "0.0"
	switch {
	case e.Fn.Has(tree.Lod):
		l.level, rest = w.take(l, "level", rest[0]), rest[1:]
	case e.Fn.Has(tree.Grad):
		for i, name := range []string{"dx", "dy"} {
			l.gradients = append(l.gradients, l.normalized(planar(w.take(l, name, rest[i]), l.texture.Type, "vec2f", "0.0")))
		}
		rest = rest[2:]
	}
	if e.Fn.Has(tree.Offset) {
		w.shift(l, rest[0])
	}
	switch {
	case l.depth:
		return w.lookupCall("textureSampleCompareLevel(", l, l.reference, l.offset)
	case l.isManual():
		return w.sampleManually(l)
	case l.gradients != nil:
		return w.lookupCall("textureSampleGrad(", l, l.gradients[0], l.gradients[1], l.offset)
	}
	return w.lookupCall("textureSampleLevel(", l, l.level, l.offset)
}

func (w *writer) gather(e *tree.Builtin, l *lookup, rest []tree.Expr) string {
	var offset tree.Expr
	if e.Fn.Has(tree.Offset | tree.FourOffsets) {
		offset, rest = rest[0], rest[1:]
	}
	channel := 0
	if len(rest) > 0 {
		channel = int(rest[0].(*tree.Const).Bits[0])
	}
	if offset == nil || offset.Type().Class != tree.Array {
		if offset != nil {
			w.shift(l, offset)
		}
		return w.gatherOnce(l, channel)
	}
	offsets := offset.(*tree.Const)
	texels, coords := make([]string, 4), l.coords
	for i := range texels { // each offset names the last texel of its own footprint
		l.coords = coords
		w.shift(l, &tree.Const{Node: tree.Node{T: offsets.T.Elem}, Bits: offsets.Bits[2*i : 2*i+2]})
		texels[i] = w.gatherOnce(l, channel) + ".w"
	}
	return w.typeName(e.T) + "(" + strings.Join(texels, ", ") + ")"
}

func (w *writer) gatherOnce(l *lookup, channel int) string {
	switch {
	case l.depth:
		return w.lookupCall("textureGatherCompare(", l, l.reference, l.offset)
	case l.isManual():
		return w.gatherManually(l, channel)
	}
	return w.lookupCall("textureGather("+strconv.Itoa(channel)+", ", l, l.offset)
}
