package engine

import (
	"fmt"

	"github.com/tandem-gpu/tandem/backend_wgpu/internal/binding"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Image is a WebGPU texture. A 1-D image is a 2-D texture one row high, since
// WebGPU's 1-D textures have no levels, layers or sampling in compute shaders.
type Image struct {
	device       *Device
	id           binding.ID
	desc         driver.ImageDesc
	texelSize    int
	unfilterable bool

	layers [4]byte // their number, for a resource.RoleLayers slot
	views  []view
	texels []binding.ID // by level: the buffers that stand in for the texture
}

type view struct {
	dimension     binding.Dimension
	level, levels int
	id            binding.ID
}

// NewImage makes a zeroed image.
func (d *Device) NewImage(desc driver.ImageDesc) (driver.Image, error) {
	f, ok := findFormat(desc.Format)
	if !ok || !f.available(d.caps) {
		return nil, fmt.Errorf("%w: it has no %s images", driver.ErrLimit, desc.Format)
	}
	texture := binding.Texture{
		Usage: binding.TextureCopy | binding.TextureSampled, Dimension: binding.Dim2D,
		Format: f.code, Size: desc.Size, Levels: desc.Levels,
	}
	if f.storage {
		texture.Usage |= binding.TextureStorage
	}
	if desc.Dim == tree.Dim3D {
		texture.Dimension = binding.Dim3D
	}
	info, _ := desc.Format.Info()
	size := int64(info.Size()) * int64(desc.Size[0]) * int64(desc.Size[1]) * int64(desc.Size[2])
	id, err := d.create(size, func(c *binding.Commands, id binding.ID) { c.NewTexture(id, texture) })
	if err != nil {
		return nil, err
	}
	return &Image{
		device: d, id: id, desc: desc, texelSize: info.Size(), unfilterable: f.unfilterable(d.caps),
		texels: make([]binding.ID, desc.Levels), layers: [4]byte{byte(desc.Size[2]), byte(desc.Size[2] >> 8)},
	}, nil
}

// ID returns the texture's number in the binding.
func (m *Image) ID() binding.ID { return m.id }

// Release frees the image.
func (m *Image) Release() {
	var objects []binding.ID
	for _, v := range m.views {
		objects = append(objects, v.id)
	}
	for _, id := range m.texels {
		if id != 0 {
			objects = append(objects, id)
		}
	}
	m.device.unbindAndRelease(append(objects, m.id)...)
}

// view returns a view of some levels, and adds its creation to c the first time.
func (m *Image) view(c *binding.Commands, dimension binding.Dimension, level, levels int) binding.ID {
	for _, v := range m.views {
		if v.dimension == dimension && v.level == level && v.levels == levels {
			return v.id
		}
	}
	layers := m.desc.Size[2]
	if dimension == binding.Dim2D || dimension == binding.Dim3D {
		layers = 1
	}
	id := m.device.ids.take()
	c.NewView(id, binding.View{Texture: m.id, Dimension: dimension, BaseLevel: level, Levels: levels, Layers: layers})
	m.views = append(m.views, view{dimension, level, levels, id})
	return id
}

// rows returns where a level lies in the buffer that stands in for it, and that
// buffer's size. The buffer is zero until makeStandIn has made it.
func (m *Image) rows(level int) (binding.Rows, int64) {
	size := m.desc.LevelSize(level)
	rows := binding.Rows{Buffer: m.texels[level], Stride: roundUp(size[0]*m.texelSize, binding.RowAlignment), Height: size[1]}
	return rows, int64(rows.Stride) * int64(size[1]) * int64(size[2])
}

// makeStandIn makes the storage buffer that takes a level's place in a shader
// which uses the image in a way that WebGPU does not offer.
func (m *Image) makeStandIn(level int) error {
	rows, size := m.rows(level)
	if rows.Buffer != 0 {
		return nil
	}
	if limit := m.device.info.Limits.StorageBytes; size > limit {
		return fmt.Errorf("%w: WebGPU needs a buffer of %d bytes to use this %s image in this way, and binds at most %d; "+
			"use smaller images, or one that is only read and one that is only written", driver.ErrLimit, size, m.desc.Format, limit)
	}
	id, err := m.device.newBuffer(binding.Storage|binding.CopySrc|binding.CopyDst, size)
	m.texels[level] = id
	return err
}

func corner(p driver.ImagePoint) binding.Texels {
	return binding.Texels{Texture: p.Image.(*Image).id, Level: p.Level, Origin: p.Origin}
}

func viewDimension(dim tree.Dim, arrayed bool) binding.Dimension {
	switch {
	case dim == tree.Dim3D:
		return binding.Dim3D
	case dim == tree.DimCube && arrayed:
		return binding.DimCubeArray
	case dim == tree.DimCube:
		return binding.DimCube
	case arrayed:
		return binding.Dim2DArray
	}
	return binding.Dim2D
}

// sampler returns a sampler, and adds its creation to c the first time. There
// are so few different ones that they are kept until the device closes.
func (d *Device) sampler(c *binding.Commands, s driver.Sampler) binding.ID {
	s.Border = [4]float32{}
	id, ok := d.samplers[s]
	if ok {
		return id
	}
	const everyLevel = 32
	linear := s.Filter == driver.Linear
	desc := binding.Sampler{MagLinear: linear, MinLinear: linear, MipLinear: s.MipFilter == driver.Linear, MaxLOD: everyLevel}
	for axis, wrap := range s.Wrap {
		desc.Address[axis] = addressMode(wrap)
	}
	id = d.ids.take()
	c.NewSampler(id, desc)
	d.samplers[s] = id
	return id
}

func addressMode(wrap driver.Wrap) binding.Address {
	switch wrap {
	case driver.Repeat:
		return binding.Repeat
	case driver.MirroredRepeat:
		return binding.MirrorRepeat
	}
	return binding.ClampToEdge
}

// roundUp rounds n up to a multiple of unit, a power of two.
func roundUp(n, unit int) int { return (n + unit - 1) &^ (unit - 1) }
