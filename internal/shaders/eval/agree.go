package eval

import (
	"math"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Agree reports whether two devices' scalars count as one result. It holds integers to
// equality, and floats to a share of their size, or of 1 if they are smaller.
func Agree(k tree.Kind, a, b uint64, tolerance float64) bool {
	switch {
	case a == b:
		return true
	case !k.IsFloat():
		return k == tree.Bool && a != 0 && b != 0
	}
	if k == tree.Half && tolerance > 0 {
		tolerance = max(tolerance, 1.0/1024)
	}
	x, y := ToFloat(k, a), ToFloat(k, b)
	if math.IsInf(x, 0) || math.IsInf(y, 0) {
		return false
	}
	return math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) <= tolerance*max(1, math.Abs(x), math.Abs(y))
}
