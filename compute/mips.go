package compute

import (
	_ "embed" // the kernel that makes a level

	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

//go:embed mips.comp
var mipsSource string

// GenerateMips queues the making of every mip level from level 0. Each texel is the
// mean of the texels that it covers in the level above, on every backend alike.
func (im *Image) GenerateMips() error {
	above, err := im.Level(0)
	if err != nil {
		return err
	}
	desc := im.texels.Memory.Desc
	if im.format().Kind() != tree.Float {
		return errorf(ErrInvalid, "integer texels (%s) have no mean; write each level of %v yourself", desc.Format, im.texels.Memory)
	}
	macros := map[string]string{"TYPE": "i" + im.kind.String()[1:], "HALVE": "ivec3(1, 1, 0)", "COORD": "xyz"}
	switch im.kind {
	case Image1D:
		macros["COORD"] = "x"
	case Image2D:
		macros["COORD"] = "xy"
	case Image1DArray:
		macros["COORD"] = "xz"
	case Image3D:
		macros["HALVE"] = "ivec3(1)"
	default:
	}
	for level := 1; level < desc.Levels; level++ {
		below, err := im.Level(level)
		if err == nil {
			err = im.device.queue.InSteps(below.texels.Written(), func() error {
				return im.device.runHelper(transfer.Helper{Source: mipsSource, Macros: macros, Kind: queue.Copy, Count: below.texels.Size,
					Args: Args{"above": above.With(Sampler{}), "below": below.With(Sampler{}), "aboveSize": above.texels.Size}})
			})
		}
		if err != nil {
			return err
		}
		above = below
	}
	return nil
}
