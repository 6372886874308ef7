package array

import (
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// The checked CPU device stands in for a GPU with matrix units. Any other device takes part if it has its own.
func TestMatMulOnCooperativeMatrices(t *testing.T) {
	each(t, func(b bed) {
		if (b.checked() || full && b.dev.Info().Interprets) && strings.HasSuffix(b.Name(), "GPU_shapes") {
			b.replan(func(p *job.Plan) { p.Unit = job.Unit{M: 16, N: 8, K: 16, Hold: 2} })
		}
		if job.LibraryOf(b.dev).Plan.Unit.Hold == 0 || b.slow() {
			return
		}
		multiplies[compute.Half, compute.Half, compute.Half](b, matrices(17, 9, 11, 2), anyhow)

		s := matrices(16, 16, 8, 2)
		x, y := laid(b, turnA, turnA, small[compute.Half](b, product(s.a)), s.a), plain(b, small[compute.Half](b, product(s.b)), s.b...)
		c, sums := plain[float32](b, nil, s.c...), multiplied(s, x.data, y.data)
		b.ok(MatMul(b.Context(), c.Step(1, -1), x, y))
		want := generate(len(sums), func(i int) float32 { return float32(real(sums[i^(15*16)])) })
		equal(b, "rows upside down", c.read(b), want)
		b.ok(MatMulMap(b.Context(), c.Array, x, y, "2 * c + product", compute.Args{"c": c}))
		equal(b, "an expression", c.read(b), generate(len(sums), func(i int) float32 { return 2*want[i] + float32(real(sums[i])) }))
	})
}
