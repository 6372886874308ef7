package runner

import (
	"image"
	"image/color"
	"slices"

	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// isDeep reports whether a picture has 16 bits a channel.
func isDeep(picture image.Image) bool {
	model := picture.ColorModel()
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// countClamped returns how many values in the texels a picture cannot hold: floats
// outside 0 to 1 by more than rounding, and integers outside 0 to 255.
func countClamped(texels []byte, format tree.FormatInfo) (count int) {
	const slack = 0.5 / 255
	for stored := range slices.Chunk(texels, format.Size()) {
		value := texel.Decode(&format, stored)
		for c, bits := range value[:format.Channels] {
			fits := bits <= 0xff
			if format.Kind() == tree.Float {
				fits = value.Float(c) >= -slack && value.Float(c) <= 1+slack
			}
			if !fits {
				count++
			}
		}
	}
	return count
}
