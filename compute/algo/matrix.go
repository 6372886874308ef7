package algo

import (
	"context"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
	"github.com/tandem-gpu/tandem/compute/internal/product"
)

// A Matrix is a matrix of floats.
type Matrix = MatrixOf[float32]

// A MatrixOf is a buffer of Rows * Cols elements, row after row with no padding, or with
// ColumnMajor column after column.
type MatrixOf[T float32 | compute.Half] struct {
	Data        *compute.Buffer[T]
	Rows, Cols  int
	ColumnMajor bool
}

// T returns the transpose of m, which has the same buffer. Nothing is moved.
func (m MatrixOf[E]) T() MatrixOf[E] {
	return MatrixOf[E]{Data: m.Data, Rows: m.Cols, Cols: m.Rows, ColumnMajor: !m.ColumnMajor}
}

// A layout is a matrix without its buffer.
type layout struct {
	rows, cols  int
	columnMajor bool
}

func (m MatrixOf[T]) layout() layout { return layout{m.Rows, m.Cols, m.ColumnMajor} }

// operand returns m with its rows and columns along two of a product's axes.
func (m MatrixOf[T]) operand(j *job.Job, rows, cols int) product.Operand {
	steps := make([]int, product.Batch)
	steps[rows], steps[cols] = choose(m.ColumnMajor, 1, m.Cols), choose(m.ColumnMajor, m.Rows, 1)
	_, half := any(m).(HalfMatrix)
	return product.Operand{Element: choose(half, product.Half, product.Float32), Data: job.As[byte](j, m.Data), Steps: steps}
}

// shaped checks that a buffer holds rows * cols elements.
func shaped(j *job.Job, b named, rows, cols int) {
	high, low := bits.Mul64(uint64(rows), uint64(cols))
	j.Require(rows >= 0 && cols >= 0 && high == 0 && low == uint64(b.Len()),
		"%s has %d elements, which is not %d rows of %d; correct the shape, or pass a View", b.name, b.Len(), rows, cols)
}

// MatMul sets c to the product a·b. It is Gemm with alpha 1 and beta 0.
func MatMul(ctx context.Context, c, a, b Matrix) error { return gemm(ctx, "MatMul", c, a, b, 1, 0) }

// Gemm sets c to alpha·a·b + beta·c, for any shapes that agree. As in BLAS, c is not read
// if beta is 0, nor a and b if alpha is. To multiply by a transpose, pass a.T() or b.T().
//
// The arithmetic is float32, and the same in every run. A sum adds runs of up to 4096 terms in order.
// Where there are few results, the runs are shared among workgroups, and their totals are added
// as Gemv adds; that takes up to 16 MiB of scratch. Otherwise the totals are added in order.
// A matrix that is longer than a binding takes up to three bindings' worth more.
func Gemm(ctx context.Context, c, a, b Matrix, alpha, beta float32) error {
	return gemm(ctx, "Gemm", c, a, b, alpha, beta)
}

func gemm[T float32 | compute.Half](ctx context.Context, name string, c Matrix, a, b MatrixOf[T], alpha, beta float32) error {
	j := begin(ctx, name, named{"c.Data", c.Data}, named{"a.Data", a.Data}, named{"b.Data", b.Data})
	if j.Recall(c.layout(), a.layout(), b.layout(), alpha, beta) {
		return j.End()
	}
	shaped(j, named{"a.Data", a.Data}, a.Rows, a.Cols)
	shaped(j, named{"b.Data", b.Data}, b.Rows, b.Cols)
	shaped(j, named{"c.Data", c.Data}, c.Rows, c.Cols)
	j.Require(a.Cols == b.Rows, "a is %d×%d and b is %d×%d; b needs a row for each column of a", a.Rows, a.Cols, b.Rows, b.Cols)
	j.Require(c.Rows == a.Rows && c.Cols == b.Cols, "c is %d×%d, and the product is %d×%d", c.Rows, c.Cols, a.Rows, b.Cols)
	apart(j, "c", c.Data, "a", a.Data)
	apart(j, "c", c.Data, "b", b.Data)
	multiply(j, c, a, b, alpha, beta)
	return j.End()
}

func multiply[T float32 | compute.Half](j *job.Job, c Matrix, a, b MatrixOf[T], alpha, beta float32) {
	switch none := a.Cols == 0 || alpha == 0; {
	case j.Err != nil || c.Data.Len() == 0:
	case none && beta == 0:
		job.Fill(j, c.Data, 0)
	case none:
		mapTo(j, c.Data, "beta * x", compute.Args{"x": c.Data, "beta": beta})
	default:
		product.Multiply(j, product.Problem{
			Shape: []int{product.Row: c.Rows, product.Col: c.Cols, product.Term: a.Cols}, Sum: product.Float32, Alpha: alpha, Beta: beta,
			A: a.operand(j, product.Row, product.Term), B: b.operand(j, product.Term, product.Col), C: c.operand(j, product.Row, product.Col),
		})
	}
}

// MatVec sets y to the product a·x. It is Gemv with alpha 1 and beta 0.
func MatVec(ctx context.Context, y *compute.Buffer[float32], a Matrix, x *compute.Buffer[float32]) error {
	return gemv(ctx, "MatVec", y, a, x, 1, 0)
}

// Gemv sets y to alpha·a·x + beta·y, reading a once in whichever order it is stored.
// y is not read if beta is 0, nor a and x if alpha is. The result is the same in every run.
// A sum is a tree, whose leaves add a few terms in order: about 16 steps in a matrix of 2²⁴
// elements, and up to 512 in the largest. Scratch: at most 4% of a, and one binding's worth if a is longer than that.
func Gemv(ctx context.Context, y *compute.Buffer[float32], a Matrix, x *compute.Buffer[float32], alpha, beta float32) error {
	return gemv(ctx, "Gemv", y, a, x, alpha, beta)
}

func gemv(ctx context.Context, name string, y *compute.Buffer[float32], a Matrix, x *compute.Buffer[float32], alpha, beta float32) error {
	j := begin(ctx, name, named{"y", y}, named{"a.Data", a.Data}, named{"x", x})
	if j.Recall(a.layout(), alpha, beta) {
		return j.End()
	}
	shaped(j, named{"a.Data", a.Data}, a.Rows, a.Cols)
	j.Require(x.Len() == a.Cols && y.Len() == a.Rows, "a is %d×%d, so x needs %[2]d elements and y %[1]d; they have %[3]d and %[4]d",
		a.Rows, a.Cols, x.Len(), y.Len())
	apart(j, "y", y, "a", a.Data)
	apart(j, "y", y, "x", x)
	multiply(j, Matrix{Data: y, Rows: a.Rows, Cols: 1}, a, Matrix{Data: x, Rows: a.Cols, Cols: 1}, alpha, beta)
	return j.End()
}

// Transpose stores in dst the transpose of src, which has rows * cols elements, row
// after row. It needs no scratch. To multiply by a transpose, Matrix.T is enough.
func Transpose[T Number](ctx context.Context, dst, src *compute.Buffer[T], rows, cols int) error {
	j := begin(ctx, "Transpose", named{"dst", dst}, named{"src", src})
	if j.Recall(rows, cols) {
		return j.End()
	}
	shaped(j, named{"src", src}, rows, cols)
	sameLength(j, named{"dst", dst}, named{"src", src})
	apart(j, "dst", dst, "src", src)
	if j.Err != nil || src.Len() == 0 {
		return j.End()
	}
	fits := src.Len() <= j.Most
	for top, bottom := range j.Ranges(rows, choose(fits, rows, j.Piece()/cols)) {
		for left, right := range j.Ranges(cols, choose(fits, cols, j.Piece()/rows)) {
			transpose(j, job.Words(j, job.View(j, dst, left*rows+top, (right-1)*rows+bottom)), job.Words(j, job.View(j, src, top*cols+left, (bottom-1)*cols+right)),
				bottom-top, right-left, rows, cols)
		}
	}
	return j.End()
}

// transpose takes parts of larger matrices, whose rows start so many elements apart.
func transpose(j *job.Job, dst, src *compute.Buffer[uint32], rows, cols, dstPitch, srcPitch int) {
	args := compute.Args{"dst": dst, "src": src, "dstPitch": dstPitch, "srcPitch": srcPitch}
	if j.Processor {
		const run = 16 // a line of the cache
		flat := rows < min(cols, job.Lanes)
		own, count := choose(flat, cols, rows), choose(flat, rows, cols)
		args["count"] = count
		j.Launch(job.Kernel{File: "transpose_cpu.comp", Macros: job.Macros{"FLAT": flat, "RUN": run}}, compute.Count(own, ceilDiv(count, run), 1), args)
		return
	}
	// A tile is 64 by 32, or as near to that as a narrow matrix fills.
	const tile = 2048
	height := min(job.PowerOfTwo(rows), tile/min(job.PowerOfTwo(cols), 32))
	across := ceilDiv(cols, tile/height)
	args["rows"], args["cols"], args["tall"], args["across"] = rows, cols, bits.Len(uint(height-1)), across
	j.Launch(job.Kernel{File: "transpose.comp"}, groups(ceilDiv(rows, height)*across), args)
}
