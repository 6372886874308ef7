package steps

import (
	"math"
	"slices"
	"testing"
)

func TestPolynomialsAreAsCloseAsTheMarginNeeds(t *testing.T) {
	at := func(p polynomial, x float64) (sum float64) {
		for _, c := range slices.Backward(p) {
			sum = sum*x + c
		}
		return sum
	}
	for name, c := range map[string]struct {
		reach, bits float64
		ratio       func(x float64) float64 // to the true value
	}{
		"growth":      {0.5, 38.5, func(x float64) float64 { return (1 + x*at(growth, x)) / math.Exp2(x) }},
		"closeGrowth": {0.5, 42, func(x float64) float64 { return x * at(closeGrowth, x) / math.Expm1(x*math.Ln2) }},
		"logRatio":    {3 - 2*math.Sqrt2, 45, func(x float64) float64 { return x * at(logRatio, x*x) / (math.Log1p(x) - math.Log1p(-x)) }},
		"sine":        {math.Pi / 2, 42, func(x float64) float64 { return x * at(sine, x*x) / math.Sin(x) }},
		"arcTangent":  {tanEighthPi, 39.5, func(x float64) float64 { return x * at(arcTangent, x*x) / math.Atan(x) }},
	} {
		worst := 0.0
		for i := -999.0; i <= 999; i += 2 {
			worst = max(worst, math.Abs(c.ratio(c.reach*i/999)-1))
		}
		if t.Log(name, -math.Log2(worst)); !(-math.Log2(worst) >= c.bits) {
			t.Errorf("%s has %.1f good bits, want %v", name, -math.Log2(worst), c.bits)
		}
	}
}
