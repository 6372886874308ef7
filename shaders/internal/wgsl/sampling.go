package wgsl

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file samples a texture with textureLoad, by OpenGL 4.6, section 8.14. WGSL
// cannot sample integers, and a device may be unable to filter a format. Filtering
// stays within one face of a cube.

// manual holds what the helpers for one such texture have in common.
type manual struct {
	*writer
	resource.Sampling
	name, layers        string
	axes                int
	ints, floats, value string // the types of a texel's address, of coordinates and of a texel
	layered, cube       bool
}

func (w *writer) manualFor(l *lookup) manual {
	t := l.texture.Type
	m := manual{writer: w, Sampling: *l.texture.sampling, name: l.name, layers: l.texture.layerCount(l.name), axes: 2, cube: t.Dim == tree.DimCube}
	if _, m.layered = l.texture.view(); t.Dim == tree.Dim3D {
		m.axes = 3
	}
	if t.Kind != tree.Float {
		m.MagLinear, m.MinLinear, m.MipLinear = false, false, false
	}
	if m.cube {
		m.Wrap = [3]resource.Wrap{}
	}
	m.ints, m.floats = w.typeName(tree.VectorOf(tree.Int, m.axes)), w.typeName(tree.VectorOf(tree.Float, m.axes))
	m.value = w.typeName(tree.VectorOf(texelKind(t), 4))
	return m
}

// operands returns the operands that say where a lookup reads: coordinates, layer, offset.
func (m manual) operands(l *lookup) string {
	coords, layer, offset := l.coords, l.layer, l.offset
	if offset == "" {
		offset = m.ints + "()"
	}
	switch {
	case m.cube:
		face := m.cubeFace() + "(" + coords + ")"
		coords, layer = face+".xy", "i32("+face+".z)"
		if l.layer != "" {
			layer += " + 6 * min(" + l.layer + ", i32(" + m.layers + ") / 6 - 1)"
		}
	case layer == "":
		layer = "0"
	}
	return coords + ", " + layer + ", " + offset
}

func (m manual) params() string { return "#at: " + m.floats + ", #layer: i32, #offset: " + m.ints }

// cubeFace returns the helper that gives a direction's coordinates and face (table 8.19).
func (m manual) cubeFace() string {
	return m.helper("cube_face", "(d: vec3f) -> vec3f", `let a = abs(d);
var f = vec4f(select(d.x, -d.x, d.z < 0.0), -d.y, a.z, select(4.0, 5.0, d.z < 0.0));
if a.x > a.z && a.x > a.y {
    f = vec4f(select(-d.z, d.z, d.x < 0.0), -d.y, a.x, select(0.0, 1.0, d.x < 0.0));
} else if a.y > a.z {
    f = vec4f(d.x, select(d.z, -d.z, d.y < 0.0), a.y, select(2.0, 3.0, d.y < 0.0));
}
return vec3f(f.xy / f.z * 0.5 + 0.5, f.w);`)
}

// wrapped returns the helper that loads a texel, wrapping its address (table 8.20).
func (m manual) wrapped() string {
	axes := make([]string, m.axes)
	for i := range axes {
		body := [...]string{
			resource.WrapClamp:  "return clamp(i, 0, n - 1);",
			resource.WrapRepeat: "return select(i % n, n - 1 - (-1 - i) % n, i < 0);",
			resource.WrapMirror: "let k = select(i, -1 - i, i < 0) % (2 * n);\nreturn min(k, 2 * n - 1 - k);",
		}[m.Wrap[i]%3]
		wrap := m.helper("wrap_"+[...]string{"clamp", "repeat", "mirror"}[m.Wrap[i]%3], "(i: i32, n: i32) -> i32", body)
		axes[i] = wrap + "(#at" + lanes(i) + ", #size" + lanes(i) + ")"
	}
	at := m.ints + "(" + strings.Join(axes, ", ") + ")"
	if m.layered {
		at += ", min(#layer, i32(" + m.layers + ") - 1)"
	}
	return m.helper("texel_of_"+m.name, "(#at: "+m.ints+", #layer: i32, #level: i32) -> "+m.value,
		"let #size = "+m.ints+"(textureDimensions("+m.name+", #level));",
		"return textureLoad("+m.name+", "+at+", #level);")
}

// corner returns the load of a texel next to the one at #first.
func (m manual) corner(steps int, level string) string {
	offset := fmt.Sprintf("%d, %d, %d", steps&1, steps>>1&1, steps>>2)[:3*m.axes-2]
	return m.wrapped() + "(#first + " + m.ints + "(" + offset + "), #layer, " + level + ")"
}

// footprint returns the statements that find the first of the texels around #at.
func (m manual) footprint(level string) string {
	return "let #scaled = #at * " + m.floats + "(textureDimensions(" + m.name + ", " + level + ")) - 0.5;\n" +
		"let #first = " + m.ints + "(floor(#scaled)) + #offset;"
}

// level returns the helper that samples one level.
func (m manual) level(linear bool) string {
	signature := "(" + m.params() + ", #level: i32) -> " + m.value
	if !linear {
		return m.helper("nearest_"+m.name, signature,
			"let #scaled = #at * "+m.floats+"(textureDimensions("+m.name+", #level));",
			"return "+m.wrapped()+"("+m.ints+"(floor(#scaled)) + #offset, #layer, #level);")
	}
	var blend func(axis, steps int) string
	blend = func(axis, steps int) string {
		if axis < 0 {
			return m.corner(steps, "#level")
		}
		return "mix(" + blend(axis-1, steps) + ", " + blend(axis-1, steps|1<<axis) + ", #weight" + lanes(axis) + ")"
	}
	return m.helper("linear_"+m.name, signature, m.footprint("#level"), "let #weight = fract(#scaled);", "return "+blend(m.axes-1, 0)+";")
}

func (w *writer) sampleManually(l *lookup) string {
	m := w.manualFor(l)
	if l.gradients != nil {
		l.level = m.levelFromGradients(l)
	}
	if l.level == "0.0" {
		return m.level(m.MagLinear) + "(" + m.operands(l) + ", 0)"
	}
	at := func(linear bool, level string) string {
		return m.level(linear) + "(#at, #layer, #offset, " + level + ")"
	}
	minified := at(m.MinLinear, "i32(ceil(#level + 0.5)) - 1")
	if m.MipLinear {
		minified = "mix(" + at(m.MinLinear, "i32(#level)") + ", " + at(m.MinLinear, "i32(ceil(#level))") + ", fract(#level))"
	}
	return w.helper("filter_"+m.name, "("+m.params()+", #lod: f32) -> "+m.value,
		"if #lod <= 0.0 { return "+at(m.MagLinear, "0")+"; }",
		"let #level = min(#lod, f32(textureNumLevels("+m.name+") - 1u));",
		"return "+minified+";") + "(" + m.operands(l) + ", " + l.level + ")"
}

func (m manual) levelFromGradients(l *lookup) string {
	scale := m.floats + "(textureDimensions(" + m.name + "))"
	if m.cube {
		scale = scale + ".x * 0.5 / max(abs(#at.x), max(abs(#at.y), abs(#at.z)))"
	}
	return "log2(max(max(length(" + l.gradients[0] + " * " + scale + "), length(" + l.gradients[1] + " * " + scale + ")), 1e-20))"
}

func (w *writer) gatherManually(l *lookup, channel int) string {
	m := w.manualFor(l)
	var texels []string
	for _, steps := range []int{2, 3, 1, 0} {
		texels = append(texels, m.corner(steps, "0")+lanes(channel))
	}
	return w.helper("gather_"+"rgba"[channel:channel+1]+"_"+m.name, "("+m.params()+") -> "+m.value,
		m.footprint("0"), "return "+m.value+"("+strings.Join(texels, ", ")+");") + "(" + m.operands(l) + ")"
}
