package window

import (
	"image/color"
	"slices"

	"github.com/tandem-gpu/tandem/internal/backend/bridge"
	"github.com/tandem-gpu/tandem/window/internal/paint"
)

// A ColorMap is colours that lie evenly from the least value to the greatest, and are mixed in between.
type ColorMap []color.Color

// The usual maps. Viridis and Inferno are samples of Matplotlib's maps of those names, and
// grow evenly lighter. CoolWarm follows Kenneth Moreland's, and suits values on both sides of a middle.
var (
	Viridis  = colorMap(0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725)
	Inferno  = colorMap(0x000004, 0x210c4a, 0x57106e, 0x8a226a, 0xbc3754, 0xe45a31, 0xf98e09, 0xf9cb35, 0xfcffa4)
	CoolWarm = colorMap(0x3b4cc0, 0x8db0fe, 0xdddddd, 0xf49a7b, 0xb40426)
	Gray     = colorMap(0x000000, 0xffffff)
)

func colorMap(colours ...uint32) (m ColorMap) {
	for _, rgb := range colours {
		m = append(m, color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff})
	}
	return slices.Clip(m)
}

func scaleOf(colours ColorMap, low, high float64) (paint.Scale, error) {
	scale := paint.Scale{Stops: colours, Min: float32(low), Max: float32(high)}
	switch {
	case slices.Contains(colours, nil):
		return scale, bridge.Invalid("a colour of the map is nil")
	case !fitsFloat(low) || !fitsFloat(high) || scale.Min == scale.Max && (low != 0 || high != 0):
		return scale, bridge.Invalid("a colour map cannot run from %v to %v; give two finite numbers that differ as float32, or neither", low, high)
	case len(colours) == 0:
		scale.Stops = Viridis
	}
	return scale, nil
}
