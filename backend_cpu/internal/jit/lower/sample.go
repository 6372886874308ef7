package lower

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// sampled is a picture with a sampler. It does what a texture.Lookup does, with the same roundings, at level 0.
type sampled struct {
	picture
	samplerBinding int
	driver.Sampler
}

// maxTexelOffset keeps a texel's coordinate, which is within 2³⁰ of 0 without its offset, far from the ends of a word.
const maxTexelOffset = 1 << 20

// function takes the arguments after the handle, and reports whether it has written the call.
func (s sampled) function(e *tree.Builtin, args [][]eval.Value) (v texel, ok bool) {
	coordinate, gathers := lows(args[0]), e.Fn.Class() == tree.ClassGather
	if divisor := coordinate[len(args[0])-1]; e.Fn.Has(tree.Proj) {
		for i := range coordinate {
			coordinate[i] = s.Op(lir.DivF, coordinate[i], divisor)
		}
	}
	var level, offsets []eval.Value
	switch args = args[1:]; {
	case s.t.Dim == tree.DimCube, s.t.Shadow, e.Fn.Has(tree.FourOffsets), s.samplerBinding < 0:
		return v, false
	case e.Fn.Has(tree.Lod):
		level, args = args[0], args[1:]
	case e.Fn.Has(tree.Grad):
		level, args = slices.Concat(args[:2]...), args[2:]
	}
	if e.Fn.Has(tree.Offset) {
		offsets, args = args[0], args[1:]
	}
	last := append(slices.Concat(args...), 0)[0] // a bias, or the channel to gather
	if !gathers && s.mipped && slices.ContainsFunc(append(level, last), func(v eval.Value) bool { return v != 0 }) {
		return v, false
	}
	if slices.ContainsFunc(offsets, func(v eval.Value) bool {
		offset, constant := s.IsConst(steps.Low(v))
		return !constant || offset+maxTexelOffset > 2*maxTexelOffset
	}) {
		return v, false
	}
	channel, constant := s.IsConst(steps.Low(last))
	switch {
	case gathers && constant:
		sides, _ := s.locate(coordinate, lows(offsets), 0.5)
		for i, corner := range [...][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
			v[i] = s.tap(point{sides[corner[0]][0], sides[corner[1]][1], sides[0][2]})[channel&3]
		}
	case gathers:
		return v, false
	case s.Filter == driver.Nearest:
		sides, _ := s.locate(coordinate, lows(offsets), 0)
		v = s.tap(sides[0])
	default:
		sides, weights := s.locate(coordinate, lows(offsets), 0.5)
		v = s.interpolate(sides[0], sides[1], weights[:s.axes()])
	}
	return v, true
}

func (s sampled) axes() int {
	switch s.t.Dim {
	case tree.Dim1D:
		return 1
	case tree.Dim3D:
		return 3
	}
	return 2
}

func (l *lowerer) number(f float32) flow.Value { return l.Const(math.Float32bits(f)) }

// floor returns that of a float, within 2³⁰ of 0, and 0 for a NaN.
func (l *lowerer) floor(x flow.Value) flow.Value {
	x = l.Op(lir.And, x, l.Op(lir.EqualF, x, x))
	return l.Op(lir.Floor, l.Op(lir.LesserF, l.Op(lir.GreaterF, x, l.number(-1<<30)), l.number(1<<30)))
}

// locate returns the texel under the coordinate moved back by shift, the next one on every axis, and how far it is from the one to the other.
func (s sampled) locate(coordinate, offsets texel, shift float32) (sides [2]point, fractions point) {
	if s.t.Arrayed {
		sides[0][2] = s.within(s.Op(lir.ToInt, s.floor(s.Op(lir.Nearest, coordinate[s.axes()]))), s.extent(2))
	}
	for axis, u := range coordinate[:s.axes()] {
		if s.t.Dim != tree.DimRect {
			u = s.Op(lir.MulF, u, s.Op(lir.ToFloat, s.extent(axis)))
		}
		u = s.Op(lir.SubF, u, s.number(shift))
		whole := s.floor(u)
		f := s.Op(lir.GreaterF, s.Op(lir.SubF, u, whole), flow.Zero)
		fractions[axis] = s.Op(lir.And, f, s.Op(lir.AtMostF, f, s.number(1)))
		sides[0][axis], sides[1][axis] = s.wrap(axis, s.Op(lir.Add, s.Op(lir.ToInt, whole), offsets[axis]))
	}
	return sides, fractions
}

func (l *lowerer) within(i, size flow.Value) flow.Value {
	return l.Op(lir.Min, l.Op(lir.Max, i, flow.Zero), l.With(lir.Sub, size, 1))
}

// wrap returns where i and i + 1 fall.
func (s sampled) wrap(axis int, i flow.Value) (first, second flow.Value) {
	period := s.extent(axis)
	switch s.Wrap[axis] {
	case driver.ClampToBorder:
		return i, s.With(lir.Add, i, 1)
	case driver.ClampToEdge:
		return s.within(i, period), s.within(s.With(lir.Add, i, 1), period)
	case driver.MirroredRepeat:
		period = s.With(lir.Mul, period, 2)
	}
	remainder := func(x flow.Value) flow.Value {
		return steps.Low(s.m.Apply(eval.Step{Name: "%", Kind: tree.Uint, Result: tree.Uint}, steps.Pair(x, flow.Zero), steps.Pair(period, flow.Zero)))
	}
	multiple := s.Op(lir.Sub, s.Const(1<<31), remainder(s.Const(1<<31))) // it makes i positive
	first = remainder(s.Op(lir.Add, i, multiple))
	last := s.With(lir.Sub, period, 1)
	second = s.Op(lir.And, s.With(lir.Add, first, 1), s.Op(lir.Less, first, last))
	if s.Wrap[axis] == driver.Repeat {
		return first, second
	}
	return s.Op(lir.Min, first, s.Op(lir.Sub, last, first)), s.Op(lir.Min, second, s.Op(lir.Sub, last, second))
}

func (s sampled) hasBorder() bool { return slices.Contains(s.Wrap[:s.axes()], driver.ClampToBorder) }

// tap returns a texel whose coordinates have been wrapped, or else the border.
func (s sampled) tap(at point) texel {
	a := s.access(at)
	if !s.hasBorder() {
		a.Checks = nil
	}
	inside := s.holds(a.Checks)
	v := s.get(a, s.Not(flow.Zero))
	for c := 0; c < s.format.Channels && s.hasBorder(); c++ {
		border := s.Input(flow.Input{What: flow.Border, Binding: s.binding, Offset: s.samplerBinding, Axis: c}, 1, math.MaxUint32)
		v[c] = s.Op(lir.Select, inside, v[c], border)
	}
	return v
}

// interpolate blends along the axes that have weights, the first of them first.
func (s sampled) interpolate(at, next point, weights []flow.Value) texel {
	axis := len(weights) - 1
	if axis < 0 {
		return s.tap(at)
	}
	v, weight := s.interpolate(at, next, weights[:axis]), weights[axis]
	at[axis] = next[axis]
	for c, other := range s.interpolate(at, next, weights[:axis]) {
		blend := s.Op(lir.AddF, s.Op(lir.MulF, v[c], s.Op(lir.SubF, s.number(1), weight)), s.Op(lir.MulF, other, weight))
		if s.format.Encoding == tree.EncodingFloat || s.hasBorder() { // 0 times what has no weight could be a NaN
			blend = s.Op(lir.Select, s.Op(lir.EqualF, weight, flow.Zero), v[c], blend)
		}
		v[c] = blend
	}
	return v
}
