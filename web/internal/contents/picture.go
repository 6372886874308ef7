package contents

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/tandem-gpu/tandem/compute/inspect"
)

// pictureSide is a picture's greatest width and height. A larger image is sampled,
// but a texel that is not finite always marks its pixel.
const pictureSide = 2048

// notFinite marks a texel that holds a NaN or an infinity.
var notFinite = color.NRGBA{R: 255, B: 255, A: 255}

// ErrNoLayer says that a resource is not an image, or has fewer layers.
var ErrNoLayer = errors.New("this resource has no such layer of texels")

// Look says how texels become pixels.
type Look struct {
	Layer     int64
	Low, High float64 // the values shown as black and as full brightness
	Alpha     bool    // show the fourth channel as opacity
}

// Picture draws one layer of an image, whose texels are the table's rows. A
// single channel is grey.
func (t *Table) Picture(extent [3]int, look Look) (image.Image, error) {
	width, height := int64(extent[0]), int64(extent[1])
	if width <= 0 || height <= 0 || look.Layer < 0 || look.Layer >= t.Rows/width/height {
		return nil, ErrNoLayer
	}
	step := ceilDiv(max(width, height), pictureSide)
	picture := image.NewNRGBA(image.Rect(0, 0, int(ceilDiv(width, step)), int(ceilDiv(height, step))))
	var channels []func([]byte) float64
	for _, c := range t.Columns[:min(4, len(t.Columns))] {
		channels = append(channels, reader(c))
	}
	opaque := 1.0
	if last := t.Columns[len(channels)-1].Scalar; last == inspect.Uint2 {
		opaque = 3
	} else if ones[last] == 0 && !kinds[last].IsFloat() {
		opaque = math.MaxUint8
	}
	t.Select(look.Layer*width*height, width*height)
	return picture, t.scan(func(index int64, texel []byte) {
		x, y := (index-t.Start)%width, (index-t.Start)/width
		if slices.ContainsFunc(channels, func(channel func([]byte) float64) bool { return !finite(channel(texel)) }) {
			picture.SetNRGBA(int(x/step), int(y/step), notFinite)
		} else if x%step == 0 && y%step == 0 { // the first of its pixel's texels
			picture.SetNRGBA(int(x/step), int(y/step), look.pixel(channels, texel, opaque))
		}
	})
}

func (l Look) pixel(channels []func([]byte) float64, texel []byte, opaque float64) color.NRGBA {
	levels := [4]uint8{3: 255}
	for i, channel := range channels {
		v := channel(texel)
		switch {
		case i < 3 && l.High > l.Low:
			levels[i] = level((v/2 - l.Low/2) / (l.High/2 - l.Low/2))
		case i < 3:
			levels[i] = level(v)
		case l.Alpha:
			levels[i] = level(v / opaque)
		}
	}
	if len(channels) == 1 {
		levels[1], levels[2] = levels[0], levels[0]
	}
	return color.NRGBA{R: levels[0], G: levels[1], B: levels[2], A: levels[3]}
}

func level(v float64) uint8 { return uint8(math.Round(255 * min(max(v, 0), 1))) }
