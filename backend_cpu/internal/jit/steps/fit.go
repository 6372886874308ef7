package steps

import (
	"math"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/flow"
)

// polynomial has its constant term first.
type polynomial []float64

// fit returns the polynomial that agrees with f at the Chebyshev nodes of a range, which is
// close to the best of its degree. It is found in Newton's form, and then multiplied out.
func fit(degree int, low, high float64, f func(float64) float64) polynomial {
	nodes, p := make([]float64, degree+1), make(polynomial, degree+1)
	for i := range nodes {
		nodes[i] = (low+high)/2 + (high-low)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(degree+1))
		p[i] = f(nodes[i])
	}
	for order := 1; order <= degree; order++ {
		for i := degree; i >= order; i-- {
			p[i] = (p[i] - p[i-1]) / (nodes[i] - nodes[i-order])
		}
	}
	for order := degree - 1; order >= 0; order-- {
		for i := order; i < degree; i++ {
			p[i] -= nodes[order] * p[i+1]
		}
	}
	return p
}

// fitOdd returns the p for which x p(x²) is close to an odd function, from -reach to reach.
func fitOdd(degree int, reach float64, f func(float64) float64) polynomial {
	return fit(degree, 0, reach*reach, func(square float64) float64 { return f(math.Sqrt(square)) / math.Sqrt(square) })
}

// at returns p(x) times a number.
func (r real) at(p polynomial, x flow.Value, times float64) flow.Value {
	sum := r.number(p[len(p)-1] * times)
	for i := len(p) - 2; i >= 0; i-- {
		sum = r.fma(sum, x, r.number(p[i]*times))
	}
	return sum
}
