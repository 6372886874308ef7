package compute

import (
	"context"
	"image"
	"image/color"
	"math"

	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// UploadImage makes a 2-D image of a format with the pixels of a picture, as
// WritePicture stores them.
func UploadImage(d *Device, picture image.Image, format Format, options ...MemoryOption) (*Image, error) {
	if isNil(picture) {
		return nil, errorf(ErrInvalid, "the picture is nil")
	}
	im, err := NewImage(d, ImageSpec{Format: format, Width: picture.Bounds().Dx(), Height: picture.Bounds().Dy()}, options...)
	if err != nil {
		return nil, err
	}
	if err := im.writePicture(picture); err != nil {
		im.texels.Memory.Close()
		return nil, err
	}
	return im, nil
}

// WritePicture queues a copy of a picture into an image or view of its size, with
// the top row as row 0. Slices and layers lie one below the other. Colours are
// not multiplied by alpha, and keep their gamma. They run from 0 to 1, or in an
// integer format from 0 to 255.
func (im *Image) WritePicture(picture image.Image) error {
	if err := im.allowed(queue.Writes); err != nil {
		return err
	}
	return im.writePicture(picture)
}

func (im *Image) pictureBounds() image.Rectangle {
	return image.Rect(0, 0, im.texels.Size[0], im.texels.Size[1]*im.texels.Size[2])
}

func (im *Image) writePicture(picture image.Image) error {
	size := im.pictureBounds().Size()
	if isNil(picture) || picture.Bounds().Size() != size {
		return errorf(ErrInvalid, "%v takes a picture of %d by %d pixels; use Region to write a part", im.texels.Memory, size.X, size.Y)
	}
	f, corner := im.format(), picture.Bounds().Min
	data := make([]byte, size.X*size.Y*f.Size())
	plain, _ := picture.(*image.NRGBA)
	for y := range size.Y {
		row := data[y*size.X*f.Size():][:size.X*f.Size()]
		if plain != nil && f.Format == RGBA8 {
			copy(row, plain.Pix[plain.PixOffset(corner.X, corner.Y+y):])
			continue
		}
		for x := range size.X {
			var v texel.Value
			for c, level := range levelsOf(picture.At(corner.X+x, corner.Y+y)) {
				if v[c] = uint32(level >> 8); f.Kind() == tree.Float {
					v[c] = math.Float32bits(float32(level) / 0xffff)
				}
			}
			texel.Encode(&f, row[x*f.Size():], v)
		}
	}
	return im.texels.Write(data)
}

// levelsOf returns a colour's 16-bit channels, not multiplied by alpha.
func levelsOf(c color.Color) [4]uint16 {
	if c == nil { // as a picture with an empty palette gives
		return [4]uint16{}
	}
	if n, ok := c.(color.NRGBA); ok { // the general way would lose the colour of faint pixels
		return [4]uint16{uint16(n.R) * 0x101, uint16(n.G) * 0x101, uint16(n.B) * 0x101, uint16(n.A) * 0x101}
	}
	n := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return [4]uint16{n.R, n.G, n.B, n.A}
}

// Picture returns an image or view as a picture: the reverse of WritePicture,
// with values clamped to the range it gives. The picture is an *image.NRGBA for
// 8-bit and integer formats, and else an *image.NRGBA64. One channel shows as grey.
func (im *Image) Picture(ctx context.Context) (image.Image, error) {
	if err := im.allowed(queue.Reads); err != nil {
		return nil, err
	}
	data, err := im.texels.Read(orBackground(ctx))
	if err != nil {
		return nil, err
	}
	f, bounds := im.format(), im.pictureBounds()
	if f.Format == RGBA8 {
		return &image.NRGBA{Pix: data, Stride: 4 * bounds.Dx(), Rect: bounds}, nil
	}
	wide := f.Kind() == tree.Float && f.Bits[0] > 8
	var pixels []byte
	for ; len(data) > 0; data = data[f.Size():] {
		for _, level := range pixelOf(&f, texel.Decode(&f, data)) {
			if wide {
				pixels = append(pixels, byte(level>>8), byte(level))
			} else {
				pixels = append(pixels, byte((int(level)+0x80)/0x101))
			}
		}
	}
	if wide {
		return &image.NRGBA64{Pix: pixels, Stride: 8 * bounds.Dx(), Rect: bounds}, nil
	}
	return &image.NRGBA{Pix: pixels, Stride: 4 * bounds.Dx(), Rect: bounds}, nil
}

func pixelOf(f *tree.FormatInfo, v texel.Value) (levels [4]uint16) {
	for c := range levels {
		x := float64(v.Float(c))
		if f.Kind() == tree.Int {
			x = float64(int32(v[c])) / 255
		} else if f.Kind() == tree.Uint {
			x = float64(v[c]) / 255
		}
		if x > 0 { // not NaN either
			levels[c] = uint16(min(x, 1)*0xffff + 0.5)
		}
	}
	if f.Channels == 1 {
		levels[1], levels[2] = levels[0], levels[0]
	}
	if f.Channels < 4 {
		levels[3] = 0xffff
	}
	return levels
}
