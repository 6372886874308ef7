package algo

import (
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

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
func partOf(j *job.Job, m Matrix, r region, reads bool) (part Matrix, store func()) {
	start, count, length := m.lines(r)
	part = Matrix{Rows: r.bottom - r.top, Cols: r.right - r.left, ColumnMajor: m.ColumnMajor}
	if count == 1 || length == m.line() {
		part.Data = job.View(j, m.Data, start, start+count*length)
		return part, func() {}
	}
	part.Data = job.Scratch[float32](j, count*length)
	move := func(back bool) {
		for from, to := range j.Ranges(count, j.Piece()/m.line()) {
			spread := job.Words(j, job.View(j, m.Data, start+from*m.line(), start+(to-1)*m.line()+length))
			j.Launch(job.Kernel{File: "lines.comp", Macros: job.Macros{"BACK": back}}, invocations((to-from)*length),
				compute.Args{"spread": spread, "dense": job.Words(j, job.View(j, part.Data, from*length, to*length)), "width": length, "pitch": m.line()})
		}
	}
	if reads {
		move(false)
	}
	return part, func() { move(true) }
}

// matMulInParts is matMul for matrices of any size. It cuts the sums only where matMul does.
func matMulInParts(j *job.Job, c, a, b Matrix, alpha, beta float32) {
	multiply := choose(j.Processor, matMulByPanels, matMul)
	if max(a.Data.Len(), b.Data.Len(), c.Data.Len()) <= j.Most {
		multiply(j, c, a, b, alpha, beta)
		return
	}
	depth := min(a.Cols, j.Terms)
	width := min(c.Cols, j.Piece()/depth)
	for top, bottom := range j.Ranges(c.Rows, j.Piece()/max(depth, width)) {
		for left, right := range j.Ranges(c.Cols, width) {
			j.Releasing(func() {
				product, store := partOf(j, c, region{top, bottom, left, right}, beta != 0)
				for from, to := range j.Ranges(a.Cols, depth) {
					j.Releasing(func() {
						rows, _ := partOf(j, a, region{top, bottom, from, to}, true)
						cols, _ := partOf(j, b, region{from, to, left, right}, true)
						multiply(j, product, rows, cols, alpha, choose(from == 0, beta, 1))
					})
				}
				store()
			})
		}
	}
}
