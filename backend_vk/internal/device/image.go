package device

import (
	"cmp"
	"fmt"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/vk"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

var formats = map[tree.Format]uint32{
	"r11f_g11f_b10f": vk.FormatB10G11R11UfloatPack32, "rgb10_a2": vk.FormatA2B10G10R10UnormPack32, "rgb10_a2ui": vk.FormatA2B10G10R10UintPack32,
	"r32f": vk.FormatR32Sfloat, "rg32f": vk.FormatR32G32Sfloat, "rgba32f": vk.FormatR32G32B32A32Sfloat,
	"r16f": vk.FormatR16Sfloat, "rg16f": vk.FormatR16G16Sfloat, "rgba16f": vk.FormatR16G16B16A16Sfloat,
	"r16": vk.FormatR16Unorm, "rg16": vk.FormatR16G16Unorm, "rgba16": vk.FormatR16G16B16A16Unorm,
	"r8": vk.FormatR8Unorm, "rg8": vk.FormatR8G8Unorm, "rgba8": vk.FormatR8G8B8A8Unorm,
	"r16_snorm": vk.FormatR16Snorm, "rg16_snorm": vk.FormatR16G16Snorm, "rgba16_snorm": vk.FormatR16G16B16A16Snorm,
	"r8_snorm": vk.FormatR8Snorm, "rg8_snorm": vk.FormatR8G8Snorm, "rgba8_snorm": vk.FormatR8G8B8A8Snorm,
	"r32i": vk.FormatR32Sint, "rg32i": vk.FormatR32G32Sint, "rgba32i": vk.FormatR32G32B32A32Sint,
	"r16i": vk.FormatR16Sint, "rg16i": vk.FormatR16G16Sint, "rgba16i": vk.FormatR16G16B16A16Sint,
	"r8i": vk.FormatR8Sint, "rg8i": vk.FormatR8G8Sint, "rgba8i": vk.FormatR8G8B8A8Sint,
	"r32ui": vk.FormatR32Uint, "rg32ui": vk.FormatR32G32Uint, "rgba32ui": vk.FormatR32G32B32A32Uint,
	"r16ui": vk.FormatR16Uint, "rg16ui": vk.FormatR16G16Uint, "rgba16ui": vk.FormatR16G16B16A16Uint,
	"r8ui": vk.FormatR8Uint, "rg8ui": vk.FormatR8G8Uint, "rgba8ui": vk.FormatR8G8B8A8Uint,
}

// shapes holds the type of an image, and those of its view alone and as an array.
var shapes = map[tree.Dim]struct{ image, single, array uint32 }{
	tree.Dim1D:   {vk.ImageType1D, vk.ImageViewType1D, vk.ImageViewType1DArray},
	tree.Dim2D:   {vk.ImageType2D, vk.ImageViewType2D, vk.ImageViewType2DArray},
	tree.Dim3D:   {vk.ImageType3D, vk.ImageViewType3D, vk.ImageViewType3D},
	tree.DimCube: {vk.ImageType2D, vk.ImageViewTypeCube, vk.ImageViewTypeCubeArray},
}

type image struct {
	resource
	desc  driver.ImageDesc
	texel tree.FormatInfo
	views []view
}

type view struct {
	viewKey
	handle vk.Handle
}

// A viewKey is some levels of an image, in a format or else in its own.
type viewKey struct {
	level, count int
	format       tree.Format
}

// NewImage implements driver.Device.
func (d *Device) NewImage(desc driver.ImageDesc) (driver.Image, error) {
	if err := d.tidy(); err != nil {
		return nil, err
	}
	im := &image{resource: resource{d: d}, desc: desc}
	im.texel, _ = desc.Format.Info()
	layers, _, extent := im.box(driver.ImagePoint{}, desc.Size)
	info := &vk.ImageCreateInfo{
		ImageType: shapes[desc.Dim].image, Format: formats[desc.Format], Extent: extent,
		MipLevels: uint32(desc.Levels), ArrayLayers: layers.LayerCount, Samples: vk.SampleCount1,
		Usage: vk.ImageUsageTransferSrc | vk.ImageUsageTransferDst | vk.ImageUsageSampled | vk.ImageUsageStorage,
	}
	if desc.Format == "r32f" { // atomics that the device lacks on floats see it as r32ui
		info.Flags = vk.ImageCreateMutableFormat
	}
	if desc.Dim == tree.DimCube {
		if info.Flags |= vk.ImageCreateCubeCompatible; desc.Arrayed && !d.adapter.shader.Has(vulkan.ImageCubeArray) {
			return nil, fmt.Errorf("%w: it has no arrays of cubes", driver.ErrLimit)
		}
	}
	err := d.adapter.allows(info, desc)
	if err == nil {
		im.handle, err = create(d, d.fn.CreateImage, info, "making an image")
	}
	if err == nil {
		im.memory, err = d.back(im.handle, forImages, d.fn.GetImageMemoryRequirements, d.fn.BindImageMemory)
	}
	if err != nil {
		im.destroy()
		return nil, err
	}
	d.owned[im] = struct{}{}
	return im, nil
}

// allows asks about an image's own format and shape, whose limits the device's do not promise.
func (a *adapter) allows(info *vk.ImageCreateInfo, desc driver.ImageDesc) error {
	var most vk.ImageFormatProperties
	r := a.in.fn.GetPhysicalDeviceImageFormatProperties.Call(vk.N(a.handle), vk.N(info.Format), vk.N(info.ImageType),
		vk.N(info.Tiling), vk.N(info.Usage), vk.N(info.Flags), vk.P(&most))
	if r != vk.Success && r != vk.ErrorFormatNotSupported {
		return failure(r, "making an image")
	}
	texel, _ := desc.Format.Info()
	bytes := uint64(desc.Size[0]) * uint64(desc.Size[1]) * uint64(desc.Size[2]) * uint64(texel.Size())
	if size := info.Extent; r != vk.Success || size.Width > most.MaxExtent.Width || size.Height > most.MaxExtent.Height || size.Depth > most.MaxExtent.Depth ||
		info.MipLevels > most.MaxMipLevels || info.ArrayLayers > most.MaxArrayLayers || bytes > min(most.MaxResourceSize, a.largestBuffer) {
		return fmt.Errorf("%w: the driver has no %s image of size %v with %d levels", driver.ErrLimit, desc.Format, desc.Size, desc.Levels)
	}
	return nil
}

// box says where texels are in Vulkan's terms, in which only a 3-D image has depth.
func (im *image) box(at driver.ImagePoint, size [3]int) (vk.ImageSubresourceLayers, vk.Offset3D, vk.Extent3D) {
	layers := vk.ImageSubresourceLayers{AspectMask: vk.ImageAspectColor, MipLevel: uint32(at.Level), LayerCount: 1}
	offset := vk.Offset3D{X: int32(at.Origin[0]), Y: int32(at.Origin[1])}
	extent := vk.Extent3D{Width: uint32(size[0]), Height: uint32(size[1]), Depth: 1}
	if im.desc.Dim == tree.Dim3D {
		offset.Z, extent.Depth = int32(at.Origin[2]), uint32(size[2])
	} else {
		layers.BaseArrayLayer, layers.LayerCount = uint32(at.Origin[2]), uint32(size[2])
	}
	return layers, offset, extent
}

func (im *image) levels(first, count int) vk.ImageSubresourceRange {
	layers, _, _ := im.box(driver.ImagePoint{}, im.desc.Size)
	return vk.ImageSubresourceRange{AspectMask: vk.ImageAspectColor, BaseMipLevel: uint32(first), LevelCount: uint32(count), LayerCount: layers.LayerCount}
}

// view returns a view, which it makes at the first call.
func (im *image) view(key viewKey) (vk.Handle, error) {
	key.format = cmp.Or(key.format, im.desc.Format)
	for _, v := range im.views {
		if v.viewKey == key {
			return v.handle, nil
		}
	}
	info := &vk.ImageViewCreateInfo{Image: im.handle, ViewType: shapes[im.desc.Dim].single, Format: formats[key.format], SubresourceRange: im.levels(key.level, key.count)}
	if im.desc.Arrayed {
		info.ViewType = shapes[im.desc.Dim].array
	}
	handle, err := create(im.d, im.d.fn.CreateImageView, info, "making a view of an image")
	if err == nil {
		im.views = append(im.views, view{key, handle})
	}
	return handle, err
}

// Release implements driver.Image.
func (im *image) Release() { im.d.free(im, im.last) }

func (im *image) destroy() {
	d := im.d
	for _, v := range im.views {
		d.drop(d.fn.DestroyImageView, v.handle)
	}
	d.drop(d.fn.DestroyImage, im.handle)
	im.vacate()
}
