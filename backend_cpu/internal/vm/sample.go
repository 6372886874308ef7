package vm

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// sampling is the operands of a texture function. Those that it lacks are nil.
type sampling struct {
	t      *tree.Type
	handle reg

	point, layer, reference []reg
	lod, dx, dy             []reg
	offset                  []reg
	offsets                 []reg // of textureGatherOffsets
	channel                 []reg
}

// sample sorts the arguments of a texture function (GLSL 4.60, section 8.9).
func (c *compiler) sample(e *tree.Builtin, args [][]reg) []reg {
	next := func() (arg []reg) {
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		return arg
	}
	s := &sampling{t: e.Args[0].Type(), handle: next()[0]}
	point := next()
	if e.Fn.Has(tree.Proj) {
		divisor := point[len(point)-1]
		point = append([]reg(nil), point[:len(point)-1]...)
		for i := range point {
			point[i] = c.apply("/", tree.Float, point[i], divisor)
		}
	}
	if used := s.split(point); s.t.Shadow && len(point) > used {
		s.reference = point[max(used, 2):][:1]
	} else if s.t.Shadow {
		s.reference = next()
	}
	switch {
	case e.Fn.Has(tree.Lod):
		s.lod = next()
	case e.Fn.Has(tree.Grad):
		s.dx, s.dy = next(), next()
	}
	switch {
	case e.Fn.Has(tree.FourOffsets):
		s.offsets = next()
	case e.Fn.Has(tree.Offset):
		s.offset = next()
	}
	if e.Fn.Class() == tree.ClassGather {
		s.channel = next()
		return c.perLane(e.T, s.gather)
	}
	if bias := next(); bias != nil {
		s.lod = bias
	}
	return c.perLane(e.T, s.filter)
}

// split takes the point and layer from a coordinate, and returns how many scalars they are.
func (s *sampling) split(coordinate []reg) int {
	n := 2
	switch s.t.Dim {
	case tree.Dim1D:
		n = 1
	case tree.Dim3D, tree.DimCube:
		n = 3
	}
	if s.point = coordinate[:n]; s.t.Arrayed {
		s.layer = coordinate[n : n+1]
	}
	return n + len(s.layer)
}

func (w *wave) floats(regs []reg, l lane) (v [3]float32) {
	for i, r := range regs {
		v[i] = float(w.get(r, l))
	}
	return v
}

func (s *sampling) lookup(w *wave, l lane) texture.Lookup {
	handle := w.get(s.handle, l)
	return texture.Lookup{
		Image: w.binding(handle & ImageMask).Image, Sampler: &w.binding(handle >> samplerShift).Sampler,
		Point: w.floats(s.point, l), InTexels: s.t.Dim == tree.DimRect, Layer: w.floats(s.layer, l)[0],
		Offset: w.ints(s.offset, l), Shadow: s.t.Shadow, Reference: w.floats(s.reference, l)[0],
	}
}

func (s *sampling) filter(w *wave, l lane) texel.Value {
	k := s.lookup(w, l)
	switch {
	case k.Image == nil:
		return texel.Value{}
	case s.dx != nil && !k.InTexels:
		return k.Sample(k.LevelOfDetail(w.floats(s.dx, l), w.floats(s.dy, l)))
	}
	return k.Sample(w.floats(s.lod, l)[0])
}

func (s *sampling) gather(w *wave, l lane) (v texel.Value) {
	k, channel := s.lookup(w, l), w.ints(s.channel, l)[0]
	switch {
	case k.Image == nil:
		return v
	case s.offsets == nil:
		return k.Gather(channel)
	}
	for i := range v {
		k.Offset = w.ints(s.offsets[2*i:][:2], l)
		v[i] = k.Gather(channel)[3]
	}
	return v
}
