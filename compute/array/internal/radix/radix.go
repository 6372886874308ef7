// Package radix has the arithmetic of an FFT that needs no device: how a length
// divides into passes, their roots of unity, and the GLSL of their butterflies.
package radix

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// Most is the largest radix.
const Most = 16

// Smooth reports whether a positive length is a product of radices.
func Smooth(n int) bool {
	for r := 2; r <= Most; r++ {
		for n%r == 0 {
			n /= r
		}
	}
	return n == 1
}

// Ample returns an even length of at least n that is quick to transform. There are three in each octave, so kernels are few.
func Ample(n int) int {
	for power := 2; ; power *= 2 {
		for _, length := range []int{power, power / 4 * 5, power / 2 * 3} {
			if length >= n && length%2 == 0 {
				return length
			}
		}
	}
}

// A Plan is the passes of a transform of one length. Nobody may change it.
type Plan struct {
	Radices []int
	// Team is how many threads share a row, if each holds Most points.
	Team int
	// Roots has, at r × done + k, the factor of point r in butterfly k of the pass before which the radices' product is done.
	// From n on it has the first n + 1 powers of the root of a transform that is twice as long.
	Roots []complex64
	// GLSL has the array v, a function butterflyRu for each radix R, and the macro PASSES, which
	// has PASS(radix, done) for each, and BETWEEN(radix, done, next) between them.
	GLSL string
}

var plans sync.Map // the lengths that a workgroup can hold are few

// For returns the plan for a Smooth length that a workgroup can hold.
func For(n int) *Plan {
	if p, known := plans.Load(n); known {
		return p.(*Plan)
	}
	p := &Plan{Radices: factors(n, Most), Roots: make([]complex64, 2*n+1)}
	for k := range n + 1 {
		p.Roots[n+k] = complex64(root(k, 2*n))
	}
	var functions, passes strings.Builder
	done := 1
	for pass, r := range p.Radices {
		butterflies := Most / r
		p.Team = max(p.Team, (n/r+butterflies-1)/butterflies)
		for i := done; i < done*r; i++ {
			p.Roots[i] = complex64(root(i/done*(i%done), done*r))
		}
		if slices.Index(p.Radices, r) == pass {
			functions.WriteString(butterfly(r))
		}
		if fmt.Fprintf(&passes, " PASS(%du, %du)", r, done); pass+1 < len(p.Radices) {
			fmt.Fprintf(&passes, " BETWEEN(%du, %du, %du)", r, done, p.Radices[pass+1])
		}
		done *= r
	}
	p.GLSL = fmt.Sprintf("vec2 v[%d];\n%s#define PASSES%s\n", Most, &functions, &passes)
	plans.Store(n, p)
	return p
}

// factors returns the fewest radices up to most whose product is n, falling and as alike as can be, or nil if there are none.
func factors(n, most int) (best []int) {
	if n <= most {
		return []int{n}
	}
	for r := 2; r <= most; r++ {
		if n%r != 0 {
			continue
		}
		if rest := factors(n/r, r); rest != nil && (best == nil || len(rest)+1 < len(best)) {
			best = append([]int{r}, rest...)
		}
	}
	return best
}

// root returns exp(-2πi k / n).
func root(k, n int) complex128 {
	if 4*k%n == 0 {
		return []complex128{1, -1i, -1, 1i}[4*k/n%4]
	}
	sin, cos := math.Sincos(-2 * math.Pi * float64(k) / float64(n))
	return complex(cos, sin)
}
