package compute

import (
	"cmp"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Format is the format of an image's texels. Any of GLSL's format qualifiers is
// one, such as Format("rg16f"), if the device has it.
type Format = tree.Format

// The usual formats, which every device has.
const (
	RGBA8    Format = "rgba8"
	RGBA16F  Format = "rgba16f"
	RGBA32F  Format = "rgba32f"
	R32F     Format = "r32f"
	RG32F    Format = "rg32f"
	R32I     Format = "r32i"
	R32UI    Format = "r32ui"
	RGBA8I   Format = "rgba8i"
	RGBA8UI  Format = "rgba8ui"
	RGBA16I  Format = "rgba16i"
	RGBA16UI Format = "rgba16ui"
	RGBA32I  Format = "rgba32i"
	RGBA32UI Format = "rgba32ui"
)

// ImageKind is the shape of an image, as in GLSL's type names.
type ImageKind uint8

// The kinds of image. A rectangle in a shader takes an Image2D, and a texel buffer an Image1D.
const (
	Image2D ImageKind = iota
	Image1D
	Image3D
	ImageCube
	Image1DArray
	Image2DArray
	ImageCubeArray
)

var imageKinds = [...]struct {
	dim     tree.Dim
	arrayed bool
}{{tree.Dim2D, false}, {tree.Dim1D, false}, {tree.Dim3D, false}, {tree.DimCube, false}, {tree.Dim1D, true}, {tree.Dim2D, true}, {tree.DimCube, true}}

// String returns the name of the constant.
func (k ImageKind) String() string {
	if int(k) >= len(imageKinds) {
		return "an unknown kind of image"
	}
	if imageKinds[k].arrayed {
		return "Image" + imageKinds[k].dim.String() + "Array"
	}
	return "Image" + imageKinds[k].dim.String()
}

// imageKindFor returns the kind of image that a shader's image or texture type takes.
func imageKindFor(t *tree.Type) ImageKind {
	if t == nil {
		return Image2D
	}
	dim := t.Dim
	switch dim {
	case tree.DimRect:
		dim = tree.Dim2D
	case tree.DimBuffer:
		dim = tree.Dim1D
	default:
	}
	for kind, shape := range imageKinds {
		if shape.dim == dim && shape.arrayed == t.Arrayed {
			return ImageKind(kind)
		}
	}
	return Image2D
}

// AllLevels, as ImageSpec.Levels, asks for mip levels down to one texel.
const AllLevels = -1

// ImageSpec describes an image.
type ImageSpec struct {
	Kind   ImageKind
	Format Format
	// Depth is the slices of a 3-D image, the layers of an array, or the faces of
	// cubes: six each, in the order +X, -X, +Y, -Y, +Z, -Z. A Height or Depth of 0
	// means the least there can be.
	Width, Height, Depth int
	// Levels is the number of mip levels; 0 means 1.
	Levels int
}

// Image is a texture on a device, or a view of one: a mip level, a region, or the
// image with a sampler. Row 0 is first in memory and at coordinate 0. An image
// that is dropped without Close is freed by the garbage collector.
type Image struct {
	texels transfer.Texels
	holder
	kind    ImageKind
	sampler Sampler
}

// NewImage makes a zeroed image.
func NewImage(d *Device, spec ImageSpec, options ...MemoryOption) (*Image, error) {
	return newImage(d, spec, options, driver.Device.NewImage)
}

func newImage(d *Device, spec ImageSpec, options []MemoryOption, create func(driver.Device, driver.ImageDesc) (driver.Image, error)) (_ *Image, err error) {
	defer func() { err = d.refused(err) }()
	if err := d.Err(); err != nil {
		return nil, err
	}
	m, h, err := d.newMemory(nil, options, false)
	if err != nil {
		return nil, err
	}
	if m.Desc, err = d.describeImage(spec); err != nil {
		return nil, err
	}
	if err := d.allocator.Image(m, create); err != nil {
		return nil, err
	}
	im := &Image{texels: d.transfers.Level(m, 0), holder: h, kind: spec.Kind}
	im.texels.Handle = m.NewHandle()
	return im, nil
}

func (d *Device) checkFormat(format Format) error {
	if format == "" {
		return errorf(ErrInvalid, "the image has no format; set ImageSpec.Format, to RGBA8 or RGBA32F for example")
	}
	if _, ok := format.Info(); !ok {
		var names []string
		for _, f := range tree.Formats() {
			names = append(names, string(f.Format))
		}
		return errorf(ErrInvalid, "%q is not an image format; use one of %s", format, strings.Join(names, ", "))
	}
	if !d.info.Images || d.info.Formats != nil && !slices.Contains(d.info.Formats, format) {
		return errorf(ErrUnsupported, "%s has no %s images; use rgba8, rgba16f or rgba32f", d.info.Name, format)
	}
	return nil
}

func (d *Device) describeImage(spec ImageSpec) (desc driver.ImageDesc, err error) {
	if int(spec.Kind) >= len(imageKinds) {
		return desc, errorf(ErrInvalid, "%d is not a kind of image", spec.Kind)
	}
	if err := d.checkFormat(spec.Format); err != nil {
		return desc, err
	}
	shape, limits := imageKinds[spec.Kind], &d.info.Limits
	faces, most := 1, [3]int{limits.Image2D, limits.Image2D, 1}
	switch shape.dim {
	case tree.Dim1D:
		most = [3]int{limits.Image1D, 1, 1}
	case tree.Dim3D:
		most = [3]int{limits.Image3D, limits.Image3D, limits.Image3D}
	case tree.DimCube:
		faces, most = 6, [3]int{limits.ImageCube, limits.ImageCube, 6}
		spec.Height = cmp.Or(spec.Height, spec.Width)
	default:
	}
	if shape.arrayed {
		most[2] = limits.ImageLayers
	}
	size := [3]int{spec.Width, cmp.Or(spec.Height, 1), cmp.Or(spec.Depth, faces)}
	for axis, name := range [...]string{"width", "height", "depth"} {
		switch fixed := most[axis] <= faces; {
		case size[axis] < 1:
			return desc, errorf(ErrInvalid, "an image cannot have a %s of %d", name, size[axis])
		case fixed && size[axis] != most[axis]:
			return desc, errorf(ErrInvalid, "an %v has a %s of %d, not %d; choose another Kind", spec.Kind, name, most[axis], size[axis])
		case size[axis] > most[axis]:
			return desc, errorf(ErrLimit, "a %s of %d is past the %d that %s allows an %v", name, size[axis], most[axis], d.info.Name, spec.Kind)
		}
	}
	if faces > 1 && (size[0] != size[1] || size[2]%faces != 0) {
		return desc, errorf(ErrInvalid, "cubes have square faces, six each, not %d of %d by %d", size[2], size[0], size[1])
	}
	longest := max(size[0], size[1])
	if shape.dim == tree.Dim3D {
		longest = max(longest, size[2])
	}
	levels, all := cmp.Or(spec.Levels, 1), bits.Len(uint(longest))
	if levels == AllLevels {
		levels = all
	}
	if levels < 1 || levels > all {
		return desc, errorf(ErrInvalid, "an image whose longest side is %d has from 1 to %d levels, not %d", longest, all, levels)
	}
	return driver.ImageDesc{Dim: shape.dim, Arrayed: shape.arrayed, Format: spec.Format, Size: size, Levels: levels}, nil
}

// allowed is check for a transfer in which the host reads or writes.
func (im *Image) allowed(a queue.Access) error {
	if err := im.check(); err != nil {
		return err
	}
	return im.allows(im.texels.Memory, a)
}

func (im *Image) check() error {
	if im.Device() == nil {
		return errorf(ErrInvalid, "there is no image; make one with NewImage or UploadImage")
	}
	return im.device.Err()
}

// Spec describes the image. For a view, the sizes are the view's.
func (im *Image) Spec() ImageSpec {
	if im.Device() == nil {
		return ImageSpec{}
	}
	return ImageSpec{im.kind, im.texels.Memory.Desc.Format, im.texels.Size[0], im.texels.Size[1], im.texels.Size[2], im.texels.Memory.Desc.Levels}
}

// String describes the image or view, without reading it.
func (im *Image) String() string {
	if im.Device() == nil {
		return "no image"
	}
	return fmt.Sprintf("%v (%v, %d by %d by %d texels of %s)", im.texels.Memory, im.kind, im.texels.Size[0], im.texels.Size[1], im.texels.Size[2], im.Format())
}

// Format returns the format of the texels.
func (im *Image) Format() Format { return im.Spec().Format }

// Device returns the device that holds the image, or nil for a nil image.
func (im *Image) Device() *Device {
	if im == nil {
		return nil
	}
	return im.device
}

// Level returns a view of one mip level, for transfers and as a storage image.
// The image itself stands for level 0 there, and for all levels when it is sampled.
func (im *Image) Level(level int) (*Image, error) {
	if err := im.check(); err != nil {
		return nil, err
	}
	if level < 0 || level >= im.texels.Memory.Desc.Levels {
		return nil, im.device.refusef(ErrInvalid, "%v has %d levels, so there is no level %d", im.texels.Memory, im.texels.Memory.Desc.Levels, level)
	}
	v := *im
	v.texels.Level, v.texels.Origin, v.texels.Size, v.view = level, [3]int{}, im.texels.Memory.Desc.LevelSize(level), true
	return &v, nil
}

// Region returns a view of a box of texels, for transfers, clearing and copies.
func (im *Image) Region(x, y, z, width, height, depth int) (*Image, error) {
	if err := im.check(); err != nil {
		return nil, err
	}
	v := *im
	v.texels.Size, v.view = [3]int{width, height, depth}, true
	for axis, at := range [3]int{x, y, z} {
		if at < 0 || v.texels.Size[axis] < 1 || at > im.texels.Size[axis] || v.texels.Size[axis] > im.texels.Size[axis]-at {
			return nil, im.device.refusef(ErrInvalid, "a region of %d by %d by %d at (%d, %d, %d) is empty or not within %v, which is %d by %d by %d",
				width, height, depth, x, y, z, im.texels.Memory, im.texels.Size[0], im.texels.Size[1], im.texels.Size[2])
		}
		v.texels.Origin[axis] += at
	}
	return &v, nil
}

// Close frees the image, once queued work is done with it, and ends its views.
// Closing a view, or closing again, does nothing.
func (im *Image) Close() error {
	if im.Device() != nil && !im.view {
		im.texels.Memory.Close()
		runtime.KeepAlive(im)
	}
	return nil
}
