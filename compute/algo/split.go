package algo

import (
	"iter"

	"github.com/tandem-gpu/tandem/compute"
)

// A buffer that is longer than a binding is worked on in pieces. They end where the kernels'
// tiles do, so that operands are combined in the same order as in one launch.

// grain is a multiple of every kernel's tile.
const grain = 32 * threads

// piece returns the most elements in a piece. It leaves room for a view to start anywhere.
func (j *job) piece() int { return max((j.most-64)/grain, 1) * grain }

// pieces yields the ranges in which to bind n elements, at least one.
func (j *job) pieces(n int) iter.Seq2[int, int] {
	return j.ranges(n, choose(n <= j.most, n, j.piece()))
}

// ranges cuts n into steps, and yields at least one range, until the job fails.
func (j *job) ranges(n, step int) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 0; j.err == nil; from = to {
			if to = from + min(max(step, 1), n-from); !yield(from, to) || to == n {
				return
			}
		}
	}
}

// A region is the rows of a matrix from top up to bottom, in the columns from left up to right.
type region struct{ top, bottom, left, right int }

// lines returns where a region starts in m's buffer, and the number and length of its runs there.
func (m Matrix) lines(r region) (start, count, length int) {
	if m.ColumnMajor {
		r = region{r.left, r.right, r.top, r.bottom}
	}
	return r.top*m.line() + r.left, r.bottom - r.top, r.right - r.left
}

// part returns a region of m as a matrix: a view if it is one run, and else scratch, into which
// it is copied if reads says so. The function stores the matrix back in m.
func (j *job) part(m Matrix, r region, reads bool) (part Matrix, store func()) {
	start, count, length := m.lines(r)
	part = Matrix{Rows: r.bottom - r.top, Cols: r.right - r.left, ColumnMajor: m.ColumnMajor}
	if count == 1 || length == m.line() {
		part.Data = view(j, m.Data, start, start+count*length)
		return part, func() {}
	}
	part.Data = scratch[float32](j, count*length)
	move := func(back bool) {
		for from, to := range j.ranges(count, j.piece()/m.line()) {
			spread := words(j, view(j, m.Data, start+from*m.line(), start+(to-1)*m.line()+length))
			j.launch(kernel{file: "lines.comp", macros: macros{"BACK": back}}, invocations((to-from)*length),
				compute.Args{"spread": spread, "dense": words(j, view(j, part.Data, from*length, to*length)), "width": length, "pitch": m.line()})
		}
	}
	if reads {
		move(false)
	}
	return part, func() { move(true) }
}

// matMulInParts is matMul for matrices of any size. It cuts the sums only where matMul does.
func (j *job) matMulInParts(c, a, b Matrix, alpha, beta float32) {
	multiply := choose(j.processor, j.matMulByPanels, j.matMul)
	if max(a.Data.Len(), b.Data.Len(), c.Data.Len()) <= j.most {
		multiply(c, a, b, alpha, beta)
		return
	}
	depth := min(a.Cols, j.terms)
	width := min(c.Cols, j.piece()/depth)
	for top, bottom := range j.ranges(c.Rows, j.piece()/max(depth, width)) {
		for left, right := range j.ranges(c.Cols, width) {
			j.releasing(func() {
				product, store := j.part(c, region{top, bottom, left, right}, beta != 0)
				for from, to := range j.ranges(a.Cols, depth) {
					j.releasing(func() {
						rows, _ := j.part(a, region{top, bottom, from, to}, true)
						cols, _ := j.part(b, region{from, to, left, right}, true)
						multiply(product, rows, cols, alpha, choose(from == 0, beta, 1))
					})
				}
				store()
			})
		}
	}
}
