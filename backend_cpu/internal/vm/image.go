package vm

import (
	"github.com/tandem-gpu/tandem/backend_cpu/internal/race"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The value of a handle names two resources, each by its index plus one: in its
// low bits the one with the image, and from samplerShift up the one with the sampler.
const (
	samplerShift = 16
	ImageMask    = 1<<samplerShift - 1
)

// Handles returns the value of a global handle, or of an array of them.
func Handles(resources []resource.Resource, v *tree.Var) *tree.Const {
	k := tree.NewZero(v.Type)
	for i := range k.Bits {
		n := uint64(FirstResource(resources, v) + i + 1)
		k.Bits[i] = n | n<<samplerShift
	}
	return k
}

// handles returns their place.
func (c *compiler) handles(v *tree.Var) place {
	k := Handles(c.source.Resources, v)
	if v.Type.Class == tree.Array {
		return c.table(k)
	}
	return place{t: v.Type, region: inRegisters, offset: int(c.constant(k.Bits[0]))}
}

// combine joins a texture to a sampler.
func (c *compiler) combine(args [][]reg) []reg {
	joined := c.temporary()
	c.compute(joined, func(image, sampler, _ uint64) uint64 { return image&ImageMask | sampler&^ImageMask }, args[0][0], args[1][0])
	return []reg{joined}
}

// unbound stands for a handle whose index was out of range.
var unbound Binding

func (w *wave) binding(n uint64) *Binding {
	if n == 0 {
		return &unbound
	}
	return &w.Bindings[n-1]
}

//go:norace
func (w *wave) get(r reg, l lane) uint64 { return w.file[int(r)*w.stride+int(l)] }

//go:norace
func (w *wave) set(regs []reg, l lane, v texel.Value) {
	for i, r := range regs {
		w.file[int(r)*w.stride+int(l)] = uint64(v[i])
	}
}

func (w *wave) ints(regs []reg, l lane) (v [3]int) {
	for i, r := range regs {
		v[i] = int(int32(w.get(r, l)))
	}
	return v
}

// texelRef is the operands that name one texel.
type texelRef struct {
	t      *tree.Type
	handle reg
	point  []reg
	lod    []reg // none for the level that is bound
	offset []reg
}

func (r *texelRef) level(w *wave, l lane) *texture.Level {
	b := w.binding(w.get(r.handle, l) & ImageMask)
	return b.Image.Level(b.Level + w.ints(r.lod, l)[0])
}

func (r *texelRef) resolve(w *wave, l lane) (*texture.Level, [3]int) {
	at, offset := w.ints(r.point, l), w.ints(r.offset, l)
	if r.t.Dim == tree.Dim1D {
		at[1], at[2] = 0, at[1]
	}
	return r.level(w, l), [3]int{at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]}
}

// perLane emits an instruction that gives each lane up to four 32-bit scalars.
func (c *compiler) perLane(t *tree.Type, f func(w *wave, l lane) texel.Value) []reg {
	result := c.temporaries(t.Components())
	c.emit(func(w *wave) {
		for _, l := range w.active {
			w.set(result, l, f(w, l))
		}
	})
	return result
}

// image compiles a function of an image or texture.
func (c *compiler) image(e *tree.Builtin) []reg {
	args := c.operands(e.Args)
	r := &texelRef{t: e.Args[0].Type(), handle: args[0][0]}
	switch e.Fn {
	case tree.FnImageSamples, tree.FnTextureSamples: // no image has more than one
		return []reg{c.constant(1)}
	case tree.FnTextureQueryLevels:
		return c.perLane(e.T, func(w *wave, l lane) (v texel.Value) {
			if image := w.binding(w.get(r.handle, l) & ImageMask).Image; image != nil {
				v[0] = uint32(image.Desc.Levels)
			}
			return v
		})
	case tree.FnImageSize, tree.FnTextureSize:
		r.lod = append(args, nil)[1]
		return c.perLane(e.T, func(w *wave, l lane) texel.Value { return sizeOf(r.level(w, l), r.t) })
	}
	if class := e.Fn.Class(); class == tree.ClassSample || class == tree.ClassGather {
		return c.sample(e, args)
	}
	r.point, args = args[1], args[2:]
	switch {
	case r.t.Multisampled:
		args = args[1:]
	case r.t.Class != tree.Image && r.t.Dim != tree.DimRect && r.t.Dim != tree.DimBuffer:
		r.lod, args = args[0], args[1:]
	}
	result := c.texel(e, r, args)
	c.probes.texel(e, r, args, result)
	return result
}

// texel compiles a function of one texel, given the arguments after those that name it.
func (c *compiler) texel(e *tree.Builtin, r *texelRef, args [][]reg) []reg {
	switch {
	case e.Fn.Has(tree.Offset):
		r.offset = args[0]
		fallthrough
	case e.Fn == tree.FnImageLoad, e.Fn.Class() == tree.ClassFetch:
		c.checkTexel(e, r, race.Read)
		return c.perLane(e.T, func(w *wave, l lane) texel.Value {
			level, at := r.resolve(w, l)
			return level.Load(at)
		})
	case e.Fn == tree.FnImageStore:
		c.checkTexel(e, r, race.Write)
		return c.perLane(e.T, func(w *wave, l lane) (v texel.Value) {
			for i, channel := range args[0] {
				v[i] = uint32(w.get(channel, l))
			}
			level, at := r.resolve(w, l)
			level.Store(at, v)
			return v
		})
	}
	u := c.update(e.Fn.Action(), r.t.Kind)
	c.checkHandOver(e, true, len(args) > u.operands, func() { c.checkTexel(e, r, u.access) })
	args = append(args, []reg{0}, []reg{0})
	return c.perLane(e.T, func(w *wave, l lane) texel.Value {
		level, at := r.resolve(w, l)
		return texel.Value{uint32(u.apply(level.From(at), 4, w.get(args[0][0], l), w.get(args[1][0], l)))}
	})
}

// sizeOf returns a level's size as imageSize gives it.
func sizeOf(level *texture.Level, t *tree.Type) texel.Value {
	if level == nil {
		return texel.Value{}
	}
	v := texel.Value{uint32(level.Size[0]), uint32(level.Size[1]), uint32(level.Size[2])}
	switch t.Dim {
	case tree.Dim1D:
		v[1] = v[2]
	case tree.DimCube:
		v[2] /= 6
	}
	return v
}
