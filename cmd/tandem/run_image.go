package main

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
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// An imageShape is an image's format and size, each zero until it is known. The
// depth of an array is its layers, and of a cube its faces.
type imageShape struct {
	format tree.FormatInfo
	size   [3]int
}

// or fills in what s lacks from other.
func (s imageShape) or(other imageShape) imageShape {
	return imageShape{cmp.Or(s.format, other.format), cmp.Or(s.size, other.size)}
}

func (s imageShape) texels() int { return s.size[0] * s.size[1] * s.size[2] }

func (s imageShape) sizeText() string {
	return strings.TrimSuffix(fmt.Sprintf("%dx%dx%d", s.size[0], s.size[1], s.size[2]), "x1")
}

// axes returns the lengths of an array of the texels, slowest first.
func (s imageShape) axes() []int {
	if s.size[2] == 1 {
		return []int{s.size[1], s.size[0]}
	}
	return []int{s.size[2], s.size[1], s.size[0]}
}

// rows describes the texels as they are stored: rgba8 is four bytes from 0 to
// 255, and a format with packed channels is one word.
func (s imageShape) rows(name string) layout.Records {
	kinds := map[int]tree.Kind{8: tree.Uint8, 16: tree.Uint16, 32: tree.Uint}
	switch s.format.Encoding {
	case tree.EncodingFloat:
		kinds = map[int]tree.Kind{16: tree.Half, 32: tree.Float}
	case tree.EncodingInt, tree.EncodingSnorm:
		kinds = map[int]tree.Kind{8: tree.Int8, 16: tree.Int16, 32: tree.Int}
	}
	t := tree.ScalarOf(tree.Uint)
	if kind, ok := kinds[s.format.Bits[0]]; ok {
		t = tree.VectorOf(kind, s.format.Channels)
	}
	return layout.Records{Name: name, Row: layout.Of(t, tree.ScalarPacking, false), Stride: s.format.Size(), Count: s.texels()}
}

// maxImageSide is far past any device's limit, and keeps sizes from overflowing.
const maxImageSide = 1 << 19

// addImage takes FORMAT:SIZE, or either alone.
func (p *plan) addImage(a assignment) error {
	var shape imageShape
	for part := range strings.SplitSeq(a.value, ":") {
		var err error
		if size, ok := parseSize(part, 1); ok && slices.Max(size[:]) <= maxImageSide {
			shape.size = size
		} else if strings.IndexAny(part, "0123456789-") == 0 {
			return usagef("%v: give a size such as 640x480, each side from 1 to %d", a, maxImageSide)
		} else if shape.format, err = parseFormat(a, part); err != nil {
			return err
		}
	}
	v, t, err := p.variable(a)
	switch {
	case err != nil:
		return err
	case t.Kind.IsBlock():
		return fmt.Errorf("%v: that is a block; use --zero %s=COUNT", a, a.name)
	case v.image != imageShape{}:
		return givenTwice(a, v)
	}
	v.image = shape
	return nil
}

// declaredFormat is the format in the first shader that gives the image one.
func (v *variable) declaredFormat() tree.FormatInfo {
	format, _ := v.format.Info()
	return format
}

func (p *plan) readImage(v *variable, in *input) error {
	a := in.assignment
	if v.picture != nil || v.texels != nil {
		return givenTwice(a, v)
	}
	v.image = v.image.or(imageShape{format: v.declaredFormat()})
	if in.isPicture() {
		return v.readPicture(p.ctx, in)
	}
	incomplete := fmt.Errorf("%v: the file does not give the image's format and size; add --image %s=FORMAT:WxH", a, a.name)
	if v.image.format.Channels == 0 {
		return incomplete
	}
	rows := v.image.rows(a.name)
	data, axes, err := p.readElements(in, rows)
	if err != nil {
		return err
	}
	// A plain list gives no size, unless it is an array's, which is meant so.
	if len(axes) > 1 || in.format == datafile.NPY && v.image.texels() == 0 {
		if err := v.sizeFromAxes(a, axes); err != nil {
			return err
		}
	}
	switch count := len(data) / rows.Stride; {
	case v.image.texels() == 0:
		return incomplete
	case count != v.image.texels():
		return fmt.Errorf("%v: the file has %d texels of %s, but %s needs %d", a, count, v.image.format.Format, v.image.sizeText(), v.image.texels())
	}
	v.texels = data
	return nil
}

// sizeFromAxes takes the size from axes such as (height, width). An image of one
// channel may have an axis for it.
func (v *variable) sizeFromAxes(a assignment, axes []int) error {
	if n := len(axes); n > 2 && axes[n-1] == 1 && v.image.rows("").Row.Components() == 1 {
		axes = axes[:n-1]
	}
	if n := len(axes); n > 3 || n == 3 && axes[0] > 1 && v.kind == compute.Image2D {
		return fmt.Errorf("%v: the file's texels of %s have the shape %v, with more axes than the image; check its number of channels", a, v.image.format.Format, axes)
	}
	slices.Reverse(axes)
	return v.setImageSize(a, [3]int(append(axes, 1, 1, 1)))
}

func (v *variable) setImageSize(a assignment, size [3]int) error {
	file := imageShape{size: size}
	if v.image = v.image.or(file); v.image.size != size {
		return fmt.Errorf("%v: the file is %s, but --image says %s; leave the size out", a, file.sizeText(), v.image.sizeText())
	}
	return nil
}

// readPicture takes the layers of a deep image from one picture, top to bottom.
func (v *variable) readPicture(ctx context.Context, in *input) error {
	var pic image.Image
	if err := interruptible(ctx, func() (err error) { pic, err = picture.Load(in.path); return err }); err != nil {
		return err
	}
	size := [3]int{pic.Bounds().Dx(), pic.Bounds().Dy(), 1}
	if depth := v.image.size[2]; depth > 1 && size[1]%depth == 0 {
		size[1], size[2] = size[1]/depth, depth
	}
	if err := v.setImageSize(in.assignment, size); err != nil {
		return err
	}
	name := map[tree.Kind]tree.Format{tree.Int: "rgba16i", tree.Uint: "rgba8ui"}[v.resource.Type.Kind]
	if name == "" && isDeep(pic) {
		name = "rgba32f"
	}
	fitting, _ := cmp.Or(name, "rgba8").Info()
	v.image, v.picture = v.image.or(imageShape{format: fitting}), pic
	return nil
}

func (v *variable) settleImage(others []*variable) error {
	v.image = v.image.or(imageShape{format: v.declaredFormat()})
	if v.image.format.Channels == 0 || v.image.texels() == 0 {
		return v.incomplete(others)
	}
	v.size = v.image.texels() * v.image.format.Size()
	return nil
}

// incomplete says what an image lacks. A result is usually shaped like an input,
// whose size the user may not know, so the remedy spells that out.
func (v *variable) incomplete(others []*variable) error {
	lacks, remedy := "format and size", howToGive(v.resource, v.name)
	if v.image.format.Channels > 0 {
		lacks = "size"
	} else if v.image.texels() > 0 {
		lacks = "format"
	}
	if i := slices.IndexFunc(others, func(o *variable) bool { return o.image.format.Channels > 0 && o.image.texels() > 0 }); i >= 0 {
		like := v.image.or(others[i].image)
		value := like.sizeText()
		if v.format == tree.NoFormat {
			value = fmt.Sprintf("%s:%s", like.format.Format, value)
		}
		remedy += fmt.Sprintf(" (--image %s=%s makes it like %s)", v.name, value, others[i].name)
	}
	return fmt.Errorf("nothing gives the image %s its %s; %s", v.name, lacks, remedy)
}
