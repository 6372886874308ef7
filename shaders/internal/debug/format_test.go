package debug

import (
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func TestFormat(t *testing.T) {
	value := func(k tree.Kind, xs ...float64) (v []scalar) {
		for _, x := range xs {
			v = append(v, scalar{k, eval.FromFloat(k, x)})
		}
		return v
	}
	minusOne, third := value(tree.Int, -1), value(tree.Float, 1.0/3)
	for _, c := range []struct {
		format, want string
		values       [][]scalar
	}{
		{"%d %i %u %#x\n", "-1 -1 4294967295 0xffffffff", [][]scalar{minusOne, minusOne, minusOne, minusOne}},
		{"%f %e %g %8.2f|", "0.333333 3.333333e-01 0.333333     0.33|", [][]scalar{third, third, third, third}},
		{"(%1.1v3f)", "(1.0, 2.5, -inf)", [][]scalar{value(tree.Float, 1, 2.5, math.Inf(-1))}},
		{"%lu %03d", "1099511627776 007", [][]scalar{value(tree.Uint64, 1<<40), value(tree.Uint, 7)}},
		{"100%% %d %d", "100% 0.333333 %d", [][]scalar{third}},
		{"%s %999999d %", "%s %999999d % -1", [][]scalar{minusOne}},
	} {
		if got := format(c.format, c.values); got != c.want {
			t.Errorf("%q gave %q, want %q", c.format, got, c.want)
		}
	}
}
