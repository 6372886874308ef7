package lower

import (
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/steps"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Looks is what code takes for granted of the images and samplers that are bound. It has a look for each binding.
type Looks string

// look is the format of an image, how many levels it has, and the modes of a sampler.
type look struct {
	format  tree.FormatInfo // with no channels if there is no image
	levels  int
	sampler driver.Sampler // without its Border
}

const lookBytes = 12

// LooksOf returns those of a launch.
func LooksOf(bindings []vm.Binding) Looks {
	if !slices.ContainsFunc(bindings, func(b vm.Binding) bool { return b.Image != nil }) {
		return ""
	}
	all := make([]byte, 0, lookBytes*len(bindings))
	for _, b := range bindings {
		var f tree.FormatInfo
		levels, wrap := 0, b.Sampler.Wrap
		if b.Image != nil {
			f, levels = b.Image.Format, b.Image.Desc.Levels
		}
		all = append(all, byte(f.Encoding), byte(f.Channels), byte(f.Bits[0]), byte(f.Bits[1]), byte(f.Bits[2]), byte(f.Bits[3]),
			byte(levels), byte(b.Sampler.Filter), byte(wrap[0]), byte(wrap[1]), byte(wrap[2]), byte(b.Sampler.MipFilter))
	}
	return Looks(all)
}

func (all Looks) of(binding int) look {
	if all == "" || binding < 0 {
		return look{}
	}
	b := all[binding*lookBytes:]
	return look{
		tree.FormatInfo{Encoding: tree.Encoding(b[0]), Channels: int(b[1]), Bits: [4]int{int(b[2]), int(b[3]), int(b[4]), int(b[5])}}, int(b[6]),
		driver.Sampler{Filter: driver.Filter(b[7]), Wrap: [3]driver.Wrap{driver.Wrap(b[8]), driver.Wrap(b[9]), driver.Wrap(b[10])}, MipFilter: driver.Filter(b[11])},
	}
}

// picture is one level of an image, whose texels are the region of its binding.
type picture struct {
	*lowerer
	t       *tree.Type
	binding int
	look
	level flow.Value // counted from the one that is bound; the image has it
}

// point is the coordinates of a texel, and texel its channels.
type (
	point [3]flow.Value
	texel [4]flow.Value
)

// image writes a function of an image or a texture. What is rare it hands to the interpreter.
func (l *lowerer) image(e *tree.Builtin) []eval.Value {
	args := l.values(e.Args)
	handle, _ := l.IsConst(steps.Low(args[0][0])) // else 0, which names nothing
	p := picture{lowerer: l, t: e.Args[0].Type(), binding: int(handle&vm.ImageMask) - 1}
	if p.look = l.shape.Looks.of(p.binding); p.format.Channels > 0 {
		if v, ok := p.function(e, int(handle/(vm.ImageMask+1))-1, args[1:]); ok {
			result := make([]eval.Value, e.T.Components())
			for i := range result {
				result[i] = steps.Pair(v[i], flow.Zero)
			}
			return result
		}
	}
	return l.m.Call(flow.Host{Builtin: e}, slices.Concat(args...), kindsOf(nil, e.T)...)
}

// function takes the arguments after the handle, and reports whether it has written the call.
func (p picture) function(e *tree.Builtin, sampler int, args [][]eval.Value) (v texel, ok bool) {
	switch class := e.Fn.Class(); {
	case e.Fn == tree.FnImageSize, e.Fn == tree.FnTextureSize:
		return p.size(steps.Low(first(args))), true
	case e.Fn == tree.FnTextureQueryLevels:
		return texel{p.Const(uint32(p.levels))}, true
	case class == tree.ClassSample, class == tree.ClassGather:
		return sampled{p, sampler, p.shape.Looks.of(sampler).sampler}.function(e, args)
	case class == tree.ClassImageQuery, class == tree.ClassTextureQuery:
		return texel{p.Const(1)}, true // no image has more than one sample
	}
	at, lod := lows(args[0]), flow.Zero
	if args = args[1:]; p.t.Dim == tree.Dim1D {
		at[1], at[2] = flow.Zero, at[1]
	}
	switch {
	case p.t.Multisampled:
		args = args[1:]
	case p.t.Class != tree.Image && p.t.Dim != tree.DimRect && p.t.Dim != tree.DimBuffer:
		lod, args = steps.Low(args[0][0]), args[1:]
	}
	if e.Fn.Has(tree.Offset) {
		for axis, offset := range args[0] {
			at[axis] = p.Op(lir.Add, at[axis], steps.Low(offset))
		}
	}
	a := p.at(lod).access(point(at[:3]))
	a.Checks = append(a.Checks, p.has(lod))
	switch {
	case e.Fn == tree.FnImageStore:
		return v, p.put(a, lows(args[0]))
	case !e.IsAtomic():
		return p.get(a, p.holds(a.Checks)), true
	case p.format.Size() == 4 && atomicOp(e.Fn.Action(), p.t.Kind) != 0:
		return lows(p.update(e, a, p.t.Kind, args)), true
	}
	return v, false
}

// first returns the first scalar of some arguments, or else 0.
func first(args [][]eval.Value) eval.Value { return append(slices.Concat(args...), 0)[0] }

// lows returns the words of up to four scalars.
func lows(scalars []eval.Value) (v texel) {
	for i, s := range scalars {
		v[i] = steps.Low(s)
	}
	return v
}

func (p picture) has(level flow.Value) flow.Check {
	return flow.Check{Index: level, Limit: p.Const(uint32(p.levels))}
}

// at returns a level, or the last if there is no such level.
func (p picture) at(level flow.Value) picture {
	if p.levels > 1 {
		p.level = p.With(lir.MinU, level, uint32(p.levels-1))
	}
	return p
}

func (p picture) extent(axis int) flow.Value {
	n := p.Input(flow.Input{What: flow.Extent, Binding: p.binding, Axis: axis}, 1, math.MaxInt32)
	if p.level == flow.Zero || axis == 2 && p.t.Dim != tree.Dim3D {
		return n
	}
	return p.With(lir.MaxU, p.Op(lir.Shr, n, p.level), 1)
}

// start returns how many texels come before the level.
func (p picture) start() (sum flow.Value) {
	for n := range p.Most(p.level) {
		before := p.at(p.Const(n))
		texels := p.Op(lir.Mul, p.Op(lir.Mul, before.extent(0), before.extent(1)), before.extent(2))
		sum = p.Op(lir.Add, sum, p.Op(lir.And, texels, p.Op(lir.Less, before.level, p.level)))
	}
	return sum
}

func (p picture) size(level flow.Value) (v texel) {
	for axis := range 3 {
		v[axis] = p.Op(lir.And, p.at(level).extent(axis), p.holds([]flow.Check{p.has(level)}))
	}
	switch p.t.Dim {
	case tree.Dim1D:
		v[1] = v[2]
	case tree.DimCube:
		v[2] = p.Divide(v[2], 6)
	}
	return v
}

// access returns one for the words of a texel, or for all of a smaller one. No axis is empty.
func (p picture) access(at point) *flow.Access {
	bytes := p.format.Size()
	a := &flow.Access{Region: flow.Region(p.binding), Unit: min(bytes, 4)}
	for axis, i := range slices.Backward(at[:]) {
		if a.Index = p.Op(lir.Add, p.Op(lir.Mul, a.Index, p.extent(axis)), i); i != flow.Zero {
			a.Checks = append(a.Checks, flow.Check{Index: i, Limit: p.extent(axis)})
		}
	}
	if _, constant := p.IsConst(p.level); !constant { // the lanes may not share their limits
		a.Checks = []flow.Check{{Index: p.Not(p.holds(a.Checks)), Limit: p.Const(1)}}
	}
	a.Index = p.With(lir.Mul, p.Op(lir.Add, a.Index, p.start()), uint32(bytes/a.Unit))
	for offset := 0; offset < bytes; offset += 4 {
		a.Offsets = append(a.Offsets, offset)
	}
	return a
}

// holds returns the mask of the lanes that pass all the checks.
func (l *lowerer) holds(checks []flow.Check) flow.Value {
	mask := l.Not(flow.Zero)
	for _, c := range checks {
		mask = l.Op(lir.And, mask, l.Below(c.Index, c.Limit))
	}
	return mask
}

// get loads a texel. A missing alpha is 1 where a mask is set, and else 0 as the other channels are.
func (p picture) get(a *flow.Access, inside flow.Value) (v texel) {
	f := &p.format
	p.Access(a, slices.Repeat([]bool{f.Bits[0] == 32 && f.Kind() == tree.Float}, len(a.Offsets))...)
	v[3] = p.With(lir.And, inside, uint32(eval.FromFloat(f.Kind(), 1)))
	bit := 0
	for c, width := range f.Bits[:f.Channels] {
		stored := p.With(lir.And, p.With(lir.Shr, a.Loaded[bit/32], uint32(bit%32)), math.MaxUint32>>(32-width))
		v[c], bit = p.m.Decode(f.Encoding, width, stored), bit+width
	}
	return v
}

// put stores a texel, unless its format is of floats with under 16 bits.
func (p picture) put(a *flow.Access, v texel) bool {
	f := &p.format
	if f.Encoding == tree.EncodingFloat && f.Bits[0] < 16 {
		return false
	}
	a.Stored = make([]flow.Value, len(a.Offsets))
	bit := 0
	for c, width := range f.Bits[:f.Channels] {
		word := &a.Stored[bit/32]
		*word, bit = p.Op(lir.Or, *word, p.With(lir.Shl, p.m.Encode(f.Encoding, width, v[c]), uint32(bit%32))), bit+width
	}
	p.Access(a)
	return true
}
