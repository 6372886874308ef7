package product

import (
	"maps"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// Packages algo and array test the products' results.

func onGPU() *job.Job {
	return &job.Job{Plan: job.PlanFor(compute.Info{Type: compute.DiscreteGPU, Limits: compute.Limits{SharedBytes: 48 << 10, StorageBytes: 1 << 31}})}
}

func TestEverydayShapesKeepAGPUBusy(t *testing.T) {
	for _, shape := range [][]int{{128, 128, 65536}, {16, 4096, 4096}, {4096, 16, 4096}, {512, 512, 512}, {256, 256, 256, 256}, {9, 9, 1 << 20}, {24, 24, 64, 1000}} {
		p := &Problem{Shape: shape}
		tiling, parts := tilingFor(onGPU(), p)
		tiles := p.matrices() * ceilDiv(shape[Row], tiling.TileM) * ceilDiv(shape[Col], tiling.TileN)
		if tiles*parts < job.Busy/8 || tiles*tiling.TileM*tiling.TileN > 4*p.results() || parts > 1 && 4*parts*p.results() > 16<<20 {
			t.Errorf("%v has %d tiles of %+v and %d parts, which is too few groups, or too much waste or scratch", shape, tiles, tiling, parts)
		}
	}
}

func TestLargeProductsTakeTheTunedTiles(t *testing.T) {
	for _, side := range []int{1536, 4095, 4096, 16384} {
		if tiling, parts := tilingFor(onGPU(), &Problem{Shape: []int{side, side, side}}); tiling != job.Fastest.Large || parts != 1 {
			t.Errorf("a side of %d has tiles of %+v and %d parts", side, tiling, parts)
		}
	}
}

// A step that is lost or misplaced would give some result the wrong operands.
func TestSimplifyingKeepsEveryTerm(t *testing.T) {
	for _, c := range []struct{ shape, a, b, c, want []int }{
		{[]int{3, 4, 5, 6}, []int{5, 0, 1, 15}, []int{0, 1, 4, 0}, []int{4, 1, 0, 12}, []int{18, 4, 5}},                    // b is shared
		{[]int{3, 1, 5, 6}, []int{5, 0, 1, 0}, []int{0, 0, 1, 5}, []int{1, 0, 0, 3}, []int{3, 6, 5}},                       // a, by vectors
		{[]int{3, 4, 5, 2, 6}, []int{5, 0, 1, 15, 30}, []int{0, 1, 4, 20, 40}, []int{4, 1, 0, 12, 24}, []int{3, 4, 5, 12}}, // neither
		{[]int{3, 4, 5, 6}, []int{5, 0, 1, 16}, []int{0, 1, 4, 0}, []int{4, 1, 0, 12}, []int{3, 4, 5, 6}},                  // a has gaps
	} {
		p := &Problem{Shape: c.shape, A: Operand{Steps: c.a}, B: Operand{Steps: c.b}, C: Operand{Steps: c.c}}
		before := p.terms()
		if p.simplify(); !slices.Equal(p.Shape, c.want) || !maps.Equal(p.terms(), before) {
			t.Errorf("got %+v, want the same terms in the shape %v", p, c.want)
		}
	}
}

// terms counts the places in A, B and C of each multiplication.
func (p *Problem) terms() map[[3]int]int {
	terms := map[[3]int]int{}
	for number := range p.results() * p.Shape[Term] {
		var places [3]int
		for axis, length := range p.Shape {
			for i, o := range []Operand{p.A, p.B, p.C} {
				places[i] += number % length * o.Steps[axis]
			}
			number /= length
		}
		terms[places]++
	}
	return terms
}
