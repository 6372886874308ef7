package texture

import (
	"math"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Lookup is one read of an image through a sampler.
type Lookup struct {
	Image   *Image
	Sampler *driver.Sampler

	Point    [3]float32 // from 0 to 1 on each axis, or for a cube a direction
	InTexels bool       // the point is in texels instead, as a rectangle's is
	Layer    float32
	Offset   [3]int

	Shadow    bool // compare Reference with red
	Reference float32
}

const cubeFaces = 6

// axes returns on how many axes texels are filtered.
func (k *Lookup) axes() int {
	switch k.Image.Desc.Dim {
	case tree.Dim1D:
		return 1
	case tree.Dim3D:
		return 3
	}
	return 2
}

// LevelOfDetail returns the level that gradients of the point call for (section 8.14.1).
func (k *Lookup) LevelOfDetail(dx, dy [3]float32) float32 {
	var longest float64
	for _, d := range [...][3]float32{dx, dy} {
		if k.Image.Desc.Dim == tree.DimCube {
			d = faceGradient(k.Point, d)
		}
		var sum float64
		for axis := range k.axes() {
			step := float64(d[axis]) * float64(k.Image.Desc.Size[axis])
			sum += step * step
		}
		longest = max(longest, sum)
	}
	return float32(math.Log2(longest) / 2)
}

// Sample returns the filtered value at a level of detail (section 8.14.3).
func (k *Lookup) Sample(lod float32) texel.Value {
	if !(lod > 0) {
		lod = 0
	}
	lod = min(lod, float32(k.Image.Desc.Levels-1))
	if k.Sampler.MipFilter == driver.Nearest {
		return k.compare(k.sampleLevel(int(math.Ceil(float64(lod) - 0.5))))
	}
	level := int(lod)
	return k.compare(blend(k.sampleLevel(level), lod-float32(level), func() texel.Value { return k.sampleLevel(level + 1) }))
}

// blend interpolates from a towards b, which it asks for only if it has a weight.
// Products are converted, here and in locate, so that no processor fuses them with a sum.
func blend(a texel.Value, weight float32, b func() texel.Value) texel.Value {
	if weight == 0 {
		return a
	}
	other := b()
	for c := range a {
		a[c] = math.Float32bits(float32(a.Float(c)*(1-weight)) + float32(other.Float(c)*weight))
	}
	return a
}

func (k *Lookup) sampleLevel(n int) texel.Value {
	level := k.Image.Level(n)
	if k.Sampler.Filter == driver.Nearest {
		at, _ := k.locate(level, 0)
		if k.Image.Desc.Dim == tree.DimCube { // the point is on this face, if only on its edge
			at[0], at[1] = min(at[0], level.Size[0]-1), min(at[1], level.Size[1]-1)
		}
		return k.tap(level, at)
	}
	at, weights := k.locate(level, 0.5)
	return k.interpolate(level, at, weights, k.axes()-1)
}

func (k *Lookup) interpolate(level *Level, at [3]int, weights [3]float32, axis int) texel.Value {
	if axis < 0 {
		return k.tap(level, at)
	}
	return blend(k.interpolate(level, at, weights, axis-1), weights[axis], func() texel.Value {
		at[axis]++
		return k.interpolate(level, at, weights, axis-1)
	})
}

// Gather returns one channel of the four texels that linear filtering would read,
// in textureGather's order.
func (k *Lookup) Gather(channel int) (v texel.Value) {
	level := k.Image.Level(0)
	at, _ := k.locate(level, 0.5)
	for i, d := range [...][2]int{{0, 1}, {1, 1}, {1, 0}, {0, 0}} {
		v[i] = k.compare(k.tap(level, [3]int{at[0] + d[0], at[1] + d[1], at[2]}))[channel&3]
	}
	return v
}

// locate returns the texel under the point moved back by shift, and how far into
// that texel it is.
func (k *Lookup) locate(level *Level, shift float32) (at [3]int, fraction [3]float32) {
	point, layers, face := k.Point, level.Size[2], 0
	stride := 1
	if k.Image.Desc.Dim == tree.DimCube {
		face = faceOf(point)
		point, layers, stride = onFace(face, point), layers/cubeFaces, cubeFaces
	}
	at[2] = stride*min(max(floor(float32(math.RoundToEven(float64(k.Layer)))), 0), layers-1) + face
	for axis := range k.axes() {
		u := point[axis]
		if !k.InTexels {
			u = float32(u * float32(level.Size[axis]))
		}
		whole := floor(u - shift)
		if f := u - shift - float32(whole); f > 0 && f <= 1 {
			fraction[axis] = f
		}
		at[axis] = whole + k.Offset[axis]
	}
	return at, fraction
}

// floor is defined for every float, and leaves room for offsets.
func floor(x float32) int {
	if math.IsNaN(float64(x)) {
		return 0
	}
	return int(math.Floor(float64(min(max(x, -1<<30), 1<<30))))
}

// tap returns a texel after wrapping.
func (k *Lookup) tap(level *Level, at [3]int) texel.Value {
	var v texel.Value
	if k.Image.Desc.Dim == tree.DimCube {
		v = cubeTexel(level, at)
	} else {
		for axis := range k.axes() {
			at[axis] = wrap(k.Sampler.Wrap[axis], at[axis], level.Size[axis])
		}
		if v = level.Load(at); level.Index(at) < 0 {
			v = k.Border()
		}
	}
	return v
}

// compare makes a shadow lookup's result. Section 8.23.1 lets it come before or after
// filtering; the other backends have no depth formats, and so compare last.
func (k *Lookup) compare(v texel.Value) texel.Value {
	if !k.Shadow {
		return v
	}
	if k.Reference <= v.Float(0) {
		return texel.Floats(1, 1, 1, 1)
	}
	return texel.Value{}
}

// Border returns the border colour with the channels and range of the format.
func (k *Lookup) Border() texel.Value {
	format := &k.Image.Format
	v := texel.Decode(format, make([]byte, 16))
	for c, x := range k.Sampler.Border[:format.Channels] {
		switch format.Encoding {
		case tree.EncodingInt, tree.EncodingUint:
			v[c] = uint32(int64(x))
		case tree.EncodingUnorm:
			v[c] = math.Float32bits(min(max(x, 0), 1))
		case tree.EncodingSnorm:
			v[c] = math.Float32bits(min(max(x, -1), 1))
		default:
			v[c] = math.Float32bits(x)
		}
	}
	return v
}

// wrap follows table 8.20.
func wrap(mode driver.Wrap, i, size int) int {
	switch mode {
	case driver.ClampToEdge:
		return min(max(i, 0), size-1)
	case driver.Repeat:
		return (i%size + size) % size
	case driver.MirroredRepeat:
		i = wrap(driver.Repeat, i, 2*size)
		return min(i, 2*size-1-i)
	}
	return i
}
