package compute

import (
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

type (
	// Sampler says how a texture is read. The zero value, which is the default on
	// every backend, takes the nearest texel of the nearest level and clamps to the edge.
	Sampler = driver.Sampler
	// Filter is how a sampler combines texels.
	Filter = driver.Filter
	// Wrap is what a sampler does with a coordinate outside the image.
	Wrap = driver.Wrap
)

// The filters.
const (
	Nearest = driver.Nearest
	Linear  = driver.Linear
)

// The ways to wrap. ClampToBorder needs Info.BorderColor, which WebGPU lacks.
const (
	ClampToEdge    = driver.ClampToEdge
	Repeat         = driver.Repeat
	MirroredRepeat = driver.MirroredRepeat
	ClampToBorder  = driver.ClampToBorder
)

// With returns a view of the image that a sampler2D, or one of its kin, reads through s.
func (im *Image) With(s Sampler) *Image {
	if im == nil {
		return nil
	}
	v := *im
	v.sampler, v.view = s, true
	return &v
}

func (d *Device) checkSampler(s Sampler) (kind, err error) {
	wrap := max(s.Wrap[0], s.Wrap[1], s.Wrap[2])
	switch {
	case max(s.Filter, s.MipFilter) > Linear || wrap > ClampToBorder:
		return ErrBind, errors.New("its sampler has a filter or wrap that is not one of the package's constants")
	case wrap == ClampToBorder && !d.info.BorderColor:
		return ErrUnsupported, fmt.Errorf("%s has no border colour; %w", d.info.Name, remedy.ClampToEdge{})
	}
	return nil, nil
}

// checkImage says whether an image can be the argument of an image or texture.
func (c *Call) checkImage(r *resource.Resource, im *Image) (kind, err error) {
	if kind, err = c.checkMemory(im.texels.Memory, im.device); err != nil {
		return kind, err
	}
	format := im.format()
	switch want := imageKindFor(r.Type); {
	case im.kind != want:
		return ErrBind, fmt.Errorf("it is an %v, and %s needs an %v", im.kind, params.Describe(r), want)
	case r.Kind == resource.Image && r.Format != tree.NoFormat && r.Format != format.Format:
		return ErrBind, fmt.Errorf("its format is %s, and %s is declared %s; make them agree, or declare no format", format.Format, params.Describe(r), r.Format)
	case format.Kind() != r.Type.Kind:
		return ErrBind, fmt.Errorf("its format %s holds %v values, and %s needs %v ones", format.Format, format.Kind(), params.Describe(r), r.Type.Kind)
	case !im.texels.IsWhole():
		return ErrBind, errors.New("it is a region; bind the whole image, and pass the region as a uniform")
	case im.texels.Level > 0 && r.Kind != resource.Image:
		return ErrBind, errors.New("it is one level; bind the whole image, and choose the level with textureLod or texelFetch")
	case r.Type.Kind != tree.Float && im.sampler.Filter|im.sampler.MipFilter != Nearest:
		return ErrBind, fmt.Errorf("integer texels (%s) cannot be filtered; %w", format.Format, remedy.NearestFilter{})
	}
	return c.p.device.checkSampler(im.sampler)
}

// checkArrayFormat makes sure that an array of images without a format gets just one.
func (c *Call) checkArrayFormat(i int) error {
	r := &c.p.Resources[i]
	if openFormat(r) && r.Element > 0 && c.format(i) != c.format(i-1) {
		return errorf(ErrBind, "%s of %s is %s and the image before it %s; the images of an array share one format",
			r.Name, c.p.Name, c.format(i), c.format(i-1))
	}
	return nil
}
