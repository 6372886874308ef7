package runner

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/datafile/picture"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// An ImageShape is an image's format and size, each zero until it is known. The
// depth of an array is its layers, and of a cube its faces.
type ImageShape struct {
	Format tree.FormatInfo
	Size   [3]int
}

// or fills in what s lacks from other.
func (s ImageShape) or(other ImageShape) ImageShape {
	return ImageShape{cmp.Or(s.Format, other.Format), cmp.Or(s.Size, other.Size)}
}

func (s ImageShape) texels() int { return s.Size[0] * s.Size[1] * s.Size[2] }

func (s ImageShape) bytes() int { return s.texels() * s.Format.Size() }

// SizeText returns the size as 640x480, or with a depth as 8x8x8.
func (s ImageShape) SizeText() string {
	return strings.TrimSuffix(fmt.Sprintf("%dx%dx%d", s.Size[0], s.Size[1], s.Size[2]), "x1")
}

// axes returns the lengths of an array of the texels, slowest first.
func (s ImageShape) axes() []int {
	if s.Size[2] == 1 {
		return []int{s.Size[1], s.Size[0]}
	}
	return []int{s.Size[2], s.Size[1], s.Size[0]}
}

// rows describes the texels as they are stored: rgba8 is four bytes from 0 to
// 255, and a format with packed channels is one word.
func (s ImageShape) rows(name string) layout.Records {
	kinds := map[int]tree.Kind{8: tree.Uint8, 16: tree.Uint16, 32: tree.Uint}
	switch s.Format.Encoding {
	case tree.EncodingFloat:
		kinds = map[int]tree.Kind{16: tree.Half, 32: tree.Float}
	case tree.EncodingInt, tree.EncodingSnorm:
		kinds = map[int]tree.Kind{8: tree.Int8, 16: tree.Int16, 32: tree.Int}
	}
	t := tree.ScalarOf(tree.Uint)
	if kind, ok := kinds[s.Format.Bits[0]]; ok {
		t = tree.VectorOf(kind, s.Format.Channels)
	}
	return layout.Records{Name: name, Row: layout.Of(t, tree.ScalarPacking, false), Stride: s.Format.Size(), Count: s.texels()}
}

func (r *Runner) addImage(shape Given[ImageShape]) error {
	v, t, err := r.variable(shape.Ref)
	switch {
	case err != nil:
		return err
	case t.Kind.IsBlock():
		return shape.errorf("that is a block; %w", FillBuffer{Name: shape.Name})
	case v.image != ImageShape{}:
		return v.givenTwice(shape.Ref)
	}
	v.image = shape.Value
	return nil
}

// addSampler sets the state of a sampler, alone or combined with a texture.
func (r *Runner) addSampler(sampler Given[compute.Sampler]) error {
	found, err := r.find(sampler.Ref)
	if err != nil {
		return err
	}
	// Another shader may have the name as an image that it writes.
	if found = slices.DeleteFunc(found, func(t target) bool { return t.Kind != resource.Sampler && t.Kind != resource.Combined }); len(found) == 0 {
		return sampler.errorf("that is no sampler; name a sampler, or a sampler2D or one of its kin")
	}
	for _, t := range found {
		if _, given := t.stage.samplers[t.Resource]; given {
			return sampler.mistakef("that sampler is already given; give its whole state at once")
		}
		if t.stage.samplers[t.Resource] = sampler.Value; t.Kind == resource.Sampler {
			t.stage.uniforms[sampler.Name] = sampler.Value
		}
	}
	return nil
}

// declaredFormat is the format in the first shader that gives the image one.
func (v *variable) declaredFormat() tree.FormatInfo {
	format, _ := v.format.Info()
	return format
}

func (r *Runner) readImage(ctx context.Context, v *variable, in *input) error {
	if v.picture != nil || v.texels != nil {
		return v.givenTwice(in.Ref)
	}
	v.image = v.image.or(ImageShape{Format: v.declaredFormat()})
	if in.IsPicture() {
		return v.readPicture(ctx, in)
	}
	incomplete := in.errorf("the file does not give the image's format and size; %w", ShapeImage{Name: in.Name, HasInput: true})
	if v.image.Format.Channels == 0 {
		return incomplete
	}
	rows := v.image.rows(in.Name)
	data, axes, err := r.readElements(ctx, in, rows)
	if err != nil {
		return err
	}
	// A plain list gives no size, unless it is an array's, which is meant so.
	if len(axes) > 1 || in.Format == datafile.NPY && v.image.texels() == 0 {
		if err := v.sizeFromAxes(in, axes); err != nil {
			return err
		}
	}
	switch count := len(data) / rows.Stride; {
	case v.image.texels() == 0:
		return incomplete
	case count != v.image.texels():
		return in.errorf("the file has %d texels of %s, but %s needs %d", count, v.image.Format.Format, v.image.SizeText(), v.image.texels())
	}
	v.texels = data
	return nil
}

// sizeFromAxes takes the size from axes such as (height, width). An image of one
// channel may have an axis for it.
func (v *variable) sizeFromAxes(in *input, axes []int) error {
	if n := len(axes); n > 2 && axes[n-1] == 1 && v.image.rows("").Row.Components() == 1 {
		axes = axes[:n-1]
	}
	if n := len(axes); n > 3 || n == 3 && axes[0] > 1 && v.kind == compute.Image2D {
		return in.errorf("the file's texels of %s have the shape %v, with more axes than the image; check its number of channels", v.image.Format.Format, axes)
	}
	slices.Reverse(axes)
	return v.setImageSize(in, [3]int(append(axes, 1, 1, 1)))
}

func (v *variable) setImageSize(in *input, size [3]int) error {
	file := ImageShape{Size: size}
	if v.image = v.image.or(file); v.image.Size != size {
		return in.errorf("the file is %s, but the size given is %s; leave the size out", file.SizeText(), v.image.SizeText())
	}
	return nil
}

// readPicture takes the layers of a deep image from one picture, top to bottom.
func (v *variable) readPicture(ctx context.Context, in *input) error {
	var pic image.Image
	if err := Interruptible(ctx, func() (err error) { pic, err = picture.Load(in.Path); return err }); err != nil {
		return err
	}
	size := [3]int{pic.Bounds().Dx(), pic.Bounds().Dy(), 1}
	if depth := v.image.Size[2]; depth > 1 && size[1]%depth == 0 {
		size[1], size[2] = size[1]/depth, depth
	}
	if err := v.setImageSize(in, size); err != nil {
		return err
	}
	name := map[tree.Kind]tree.Format{tree.Int: "rgba16i", tree.Uint: "rgba8ui"}[v.resource.Type.Kind]
	if name == "" && isDeep(pic) {
		name = "rgba32f"
	}
	fitting, _ := cmp.Or(name, "rgba8").Info()
	v.image, v.picture = v.image.or(ImageShape{Format: fitting}), pic
	return nil
}

// settleImage says what an image lacks, if anything. A result is usually shaped like an
// input, whose size the user may not know, so the remedy spells that out.
func (v *variable) settleImage(others []*variable) error {
	v.image = v.image.or(ImageShape{Format: v.declaredFormat()})
	lacks := "format and size"
	switch v.size = v.image.bytes(); {
	case v.size > 0:
		return nil
	case v.image.Format.Channels > 0:
		lacks = "size"
	case v.image.texels() > 0:
		lacks = "format"
	}
	way := ShapeImage{Name: v.name}
	if i := slices.IndexFunc(others, func(o *variable) bool { return o.image.bytes() > 0 }); i >= 0 {
		if way.Like, way.Lacks = others[i].name, v.image.or(others[i].image); v.format != tree.NoFormat {
			way.Lacks.Format = tree.FormatInfo{}
		}
	}
	return fmt.Errorf("nothing gives the image %s its %s; %w", v.name, lacks, way)
}
