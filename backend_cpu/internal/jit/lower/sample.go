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

// sampled is a picture with a sampler. It does what a texture.Lookup does, with the same roundings.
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
	var lod flow.Value
	var offsets texel
	switch args = args[1:]; {
	case s.t.Dim == tree.DimCube, s.t.Shadow, e.Fn.Has(tree.FourOffsets), e.Fn.Has(tree.Grad) && s.levels > 1, s.samplerBinding < 0:
		return v, false
	case e.Fn.Has(tree.Lod):
		lod, args = steps.Low(args[0][0]), args[1:]
	case e.Fn.Has(tree.Grad):
		args = args[2:]
	}
	if e.Fn.Has(tree.Offset) {
		offsets, args = lows(args[0]), args[1:]
	}
	for _, v := range offsets {
		if offset, constant := s.IsConst(v); !constant || offset+maxTexelOffset > 2*maxTexelOffset {
			return texel{}, false
		}
	}
	if !gathers {
		return s.sample(coordinate, offsets, s.Op(lir.Or, lod, steps.Low(first(args)))), true // there is a level or a bias, not both
	}
	channel, constant := s.IsConst(steps.Low(first(args)))
	sides, _ := s.locate(coordinate, offsets, 0.5)
	for i, corner := range [...][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
		v[i] = s.tap(point{sides[corner[0]][0], sides[corner[1]][1], sides[0][2]})[channel&3]
	}
	return v, constant
}

// apply returns the result of a step on words, which is a constant if they are.
func (l *lowerer) apply(name string, kind, result tree.Kind, words ...flow.Value) flow.Value {
	var operands []eval.Value
	for _, word := range words {
		operands = append(operands, steps.Pair(word, flow.Zero))
	}
	return steps.Low(l.m.Apply(eval.Step{Name: name, Kind: kind, Result: result}, operands...))
}

func (s sampled) sample(coordinate, offsets texel, lod flow.Value) texel {
	do := func(name string, x ...flow.Value) flow.Value { return s.apply(name, tree.Float, tree.Float, x...) }
	filter := func(level flow.Value) texel {
		s := s
		if s.picture = s.at(s.apply("convert", tree.Float, tree.Int, level)); s.Filter == driver.Nearest {
			sides, _ := s.locate(coordinate, offsets, 0)
			return s.tap(sides[0])
		}
		sides, weights := s.locate(coordinate, offsets, 0.5)
		return s.interpolate(sides[0], sides[1], weights[:s.axes()])
	}
	if s.levels == 1 {
		return filter(flow.Zero)
	}
	if lod = do("min", do("max", flow.Zero, lod), s.number(float32(s.levels-1))); s.MipFilter == driver.Nearest {
		return filter(do("ceil", do("-", lod, s.number(0.5))))
	}
	weight := do("fraction", lod)
	if weight == flow.Zero {
		return filter(lod)
	}
	return s.blend(filter(lod), filter(do("ceil", lod)), weight)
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
func (s sampled) wrap(axis int, i flow.Value) (low, high flow.Value) {
	period := s.extent(axis)
	switch s.Wrap[axis] {
	case driver.ClampToBorder:
		return i, s.With(lir.Add, i, 1)
	case driver.ClampToEdge:
		return s.within(i, period), s.within(s.With(lir.Add, i, 1), period)
	case driver.MirroredRepeat:
		period = s.With(lir.Mul, period, 2)
	}
	remainder := func(x flow.Value) flow.Value { return s.apply("%", tree.Uint, tree.Uint, x, period) }
	multiple := s.Op(lir.Sub, s.Const(1<<31), remainder(s.Const(1<<31))) // it makes i positive
	low = remainder(s.Op(lir.Add, i, multiple))
	last := s.With(lir.Sub, period, 1)
	high = s.Op(lir.And, s.With(lir.Add, low, 1), s.Op(lir.Less, low, last))
	if s.Wrap[axis] == driver.Repeat {
		return low, high
	}
	return s.Op(lir.Min, low, s.Op(lir.Sub, last, low)), s.Op(lir.Min, high, s.Op(lir.Sub, last, high))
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
	v := s.interpolate(at, next, weights[:axis])
	at[axis] = next[axis]
	return s.blend(v, s.interpolate(at, next, weights[:axis]), weights[axis])
}

func (s sampled) blend(from, to texel, weight flow.Value) (v texel) {
	for c := range v {
		v[c] = s.Op(lir.AddF, s.Op(lir.MulF, from[c], s.Op(lir.SubF, s.number(1), weight)), s.Op(lir.MulF, to[c], weight))
		if s.format.Encoding == tree.EncodingFloat || s.hasBorder() { // 0 times what has no weight could be a NaN
			v[c] = s.Op(lir.Select, s.Op(lir.EqualF, weight, flow.Zero), from[c], v[c])
		}
	}
	return v
}
