// Package picture reads users' PNG and JPEG files the way that a viewer shows
// them, for compute.UploadImage. Go's own decoders pass over the Exif tag by
// which a phone says that a photograph lies on its side.
package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg" // registers the decoder
	_ "image/png"  // likewise
	"os"
)

// maxPixels is a square of 32,768, the largest that any device allows.
const maxPixels = 1 << 30

// Load decodes a PNG or JPEG file and turns it upright by its Exif orientation.
// The result is an [*image.NRGBA64] if the file has 16 bits a channel, and
// otherwise an [*image.NRGBA]. No gamma or colour profile is applied.
func Load(path string) (image.Image, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && int64(config.Width)*int64(config.Height) > maxPixels {
		return nil, fmt.Errorf("%s is %dx%d, more than any device holds; scale it down", path, config.Width, config.Height)
	}
	stored, format, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole PNG or JPEG file (%w); save it again as one", path, err)
	}
	turn := orientationOf(data, format)
	switch stored.ColorModel() {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		p := deep(stored)
		p.Pix, p.Stride, p.Rect = turn.apply(p.Pix, p.Stride, p.Rect.Size(), 8)
		return p, nil
	}
	p := shallow(stored)
	p.Pix, p.Stride, p.Rect = turn.apply(p.Pix, p.Stride, p.Rect.Size(), 4)
	return p, nil
}

// deep converts a picture of 16 bits a channel. The decoder gives all that have
// transparency as NRGBA64, so drawing the others loses nothing.
func deep(stored image.Image) *image.NRGBA64 {
	if p, ok := stored.(*image.NRGBA64); ok {
		return p
	}
	p := image.NewNRGBA64(stored.Bounds())
	draw.Draw(p, p.Rect, stored, p.Rect.Min, draw.Src)
	return p
}

// shallow converts a picture of up to 8 bits a channel.
func shallow(stored image.Image) *image.NRGBA {
	switch stored := stored.(type) {
	case *image.NRGBA:
		return stored
	case *image.Paletted: // drawing would multiply by alpha, and lose the colour of faint pixels
		p := image.NewNRGBA(stored.Rect)
		for y := range p.Rect.Dy() {
			for x := range p.Rect.Dx() {
				p.Set(x, y, stored.At(x, y))
			}
		}
		return p
	}
	// The rest are opaque, so RGBA, which draw has fast ways to fill, holds the same bytes.
	p := image.NewRGBA(stored.Bounds())
	draw.Draw(p, p.Rect, stored, p.Rect.Min, draw.Src)
	return (*image.NRGBA)(p)
}
