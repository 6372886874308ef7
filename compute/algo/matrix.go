package algo

import (
	"context"
	"math/bits"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// A Matrix is a buffer of Rows * Cols floats, row after row with no padding, or with
// ColumnMajor column after column.
type Matrix struct {
	Data        *compute.Buffer[float32]
	Rows, Cols  int
	ColumnMajor bool
}

// T returns the transpose of m, which has the same buffer. Nothing is moved.
func (m Matrix) T() Matrix {
	return Matrix{Data: m.Data, Rows: m.Cols, Cols: m.Rows, ColumnMajor: !m.ColumnMajor}
}

// line is the length of what is adjacent in memory.
func (m Matrix) line() int { return choose(m.ColumnMajor, m.Rows, m.Cols) }

// steps returns how far the next row and the next column are in memory.
func (m Matrix) steps() [2]uint32 {
	return choose(m.ColumnMajor, [2]uint32{1, uint32(m.Rows)}, [2]uint32{uint32(m.Cols), 1})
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
// The arithmetic is float32, and the same in every run. It is not pairwise: a sum adds runs
// of up to 4096 terms in order, and then the runs' totals in order.
// A product with one row or one column is Gemv's; no other needs scratch, unless a matrix is
// longer than a binding. That takes up to three bindings' worth.
func Gemm(ctx context.Context, c, a, b Matrix, alpha, beta float32) error {
	return gemm(ctx, "Gemm", c, a, b, alpha, beta)
}

func gemm(ctx context.Context, name string, c, a, b Matrix, alpha, beta float32) error {
	j := begin(ctx, name, named{"c.Data", c.Data}, named{"a.Data", a.Data}, named{"b.Data", b.Data})
	shaped(j, named{"a.Data", a.Data}, a.Rows, a.Cols)
	shaped(j, named{"b.Data", b.Data}, b.Rows, b.Cols)
	shaped(j, named{"c.Data", c.Data}, c.Rows, c.Cols)
	j.Require(a.Cols == b.Rows, "a is %d×%d and b is %d×%d; b needs a row for each column of a", a.Rows, a.Cols, b.Rows, b.Cols)
	j.Require(c.Rows == a.Rows && c.Cols == b.Cols, "c is %d×%d, and the product is %d×%d", c.Rows, c.Cols, a.Rows, b.Cols)
	apart(j, "c", c.Data, "a", a.Data)
	apart(j, "c", c.Data, "b", b.Data)
	if c.ColumnMajor {
		c, a, b = c.T(), b.T(), a.T()
	}
	switch {
	case j.Err != nil || c.Data.Len() == 0:
	case a.Cols == 0 || alpha == 0:
		scale(j, c.Data, beta)
	case c.Cols == 1:
		matVec(j, c.Data, a, b.Data, alpha, beta)
	case c.Rows == 1:
		matVec(j, c.Data, b.T(), a.Data, alpha, beta)
	default:
		matMulInParts(j, c, a, b, alpha, beta)
	}
	return j.End()
}

// scale is a product of no terms.
func scale(j *job.Job, dst *compute.Buffer[float32], beta float32) {
	if beta == 0 {
		job.Fill(j, dst, 0)
	} else {
		mapTo(j, dst, "beta * x", compute.Args{"x": dst, "beta": beta})
	}
}

// matMul takes a c that is row-major.
func matMul(j *job.Job, c, a, b Matrix, alpha, beta float32) {
	m, n, k := c.Rows, c.Cols, a.Cols
	t := j.Large
	if 8*ceilDiv(m, t.TileM)*ceilDiv(n, t.TileN) < job.Busy {
		t = j.Small
	}
	product := job.Kernel{File: "matmul.comp", Bare: true, Macros: job.Macros{
		"TILE_M": t.TileM / 4, "TILE_N": t.TileN / 4, "HOLD_M": t.HoldM / 4, "HOLD_N": t.HoldN / 4, "DEPTH": t.Depth,
		"A_ALONG": !a.ColumnMajor, "B_ALONG": b.ColumnMajor, "A_WIDE": a.line()%4 == 0, "B_WIDE": b.line()%4 == 0, "C_WIDE": n%4 == 0,
		"EXACT": m%t.TileM == 0 && n%t.TileN == 0 && k%t.Depth == 0,
	}}
	for from := 0; from < k; from, beta = from+j.Terms, 1 {
		product.Macros["ADDS"] = beta != 0
		j.Launch(product, groups(ceilDiv(m, t.TileM)*ceilDiv(n, t.TileN)), compute.Args{
			"a": a.Data, "b": b.Data, "c": c.Data, "m": m, "n": n, "k": k, "from": from, "to": min(from+j.Terms, k), "alpha": alpha, "beta": beta,
		})
	}
}

// matMulByPanels is matMul for processors.
func matMulByPanels(j *job.Job, c, a, b Matrix, alpha, beta float32) {
	const (
		depth, sums = 64, 2048 // of a panel and of a tile, which together take at most 16 KiB
		runs        = 64       // of terms, in one launch
	)
	if c.Cols <= job.Lanes/2 && c.Rows >= job.Lanes { // its rows would leave most lanes idle
		c, a, b = c.T(), b.T(), a.T()
	}
	m, n, k := c.Rows, c.Cols, a.Cols
	size, holdM, holdN, few := job.Lanes, choose(m > 2, 4, 2), 1, k < job.Lanes
	if j.Driver { // each load takes long, so it must serve more products
		size, holdM, holdN = job.Lanes/2, 4, 4
	}
	// A tall tile pays for copying its panels, and a wide one reads and stores long runs.
	// That must leave tiles for the other cores, and loop rounds for its terms.
	strip := holdN * size
	across := ceilDiv(n, strip)
	height := min(ceilDiv(ceilDiv(m, holdM), ceilDiv(j.Cores, across))*holdM, choose(few, 8, 64))
	strips := min(sums/height/strip, max(across*ceilDiv(m, height)/(4*j.Cores), 1))
	width := strip * choose(j.Budgeted, 1, strips)
	product := job.Kernel{File: "matmul_cpu.comp", Threads: size, Macros: job.Macros{
		"HOLD_M": holdM, "HOLD_N": holdN, "DEPTH": depth, "SUMS": sums,
		"B_ALONG": !j.Driver && b.ColumnMajor && !few, "B_DENSE": !j.Driver && !b.ColumnMajor, "C_DENSE": !j.Driver && !c.ColumnMajor,
	}}
	args := compute.Args{
		"a": a.Data, "b": b.Data, "c": c.Data, "stepsA": a.steps(), "stepsB": b.steps(), "stepsC": c.steps(),
		"m": m, "n": n, "terms": j.Terms, "height": height, "width": width, "alpha": alpha, "beta": beta,
	}
	for from, to := range j.Ranges(k, choose(j.Budgeted, 1, runs)*j.Terms) {
		args["from"], args["to"] = from, to
		j.Launch(product, compute.Groups(ceilDiv(n, width), ceilDiv(m, height), 1), args)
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
	shaped(j, named{"a.Data", a.Data}, a.Rows, a.Cols)
	j.Require(x.Len() == a.Cols && y.Len() == a.Rows, "a is %d×%d, so x needs %[2]d elements and y %[1]d; they have %[3]d and %[4]d",
		a.Rows, a.Cols, x.Len(), y.Len())
	apart(j, "y", y, "a", a.Data)
	apart(j, "y", y, "x", x)
	switch {
	case j.Err != nil || a.Rows == 0:
	case a.Cols == 0 || alpha == 0:
		scale(j, y, beta)
	default:
		matVec(j, y, a, x, alpha, beta)
	}
	return j.End()
}

// matVec takes a nil x for a vector of ones. Where the rows alone would leave the
// device idle or a thread with too many rounds, it cuts them into chunks, and then adds
// up the chunks' results as another product.
func matVec(j *job.Job, y *compute.Buffer[float32], a Matrix, x *compute.Buffer[float32], alpha, beta float32) {
	if a.Rows == 1 || a.Cols == 1 { // both layouts are the same, so choose the one with long lines
		a.ColumnMajor = a.Cols == 1
	}
	rows, cols, wide := a.Rows, a.Cols, a.line()%4 == 0 && !j.Processor
	if wide && a.ColumnMajor {
		rows /= 4
	} else if wide {
		cols /= 4
	}
	team, outputs, rounds := matVecShape(j, rows, cols, a.ColumnMajor)
	chunk := team * rounds
	if chunk < cols && cols < 2*chunk {
		chunk = cols
	}
	// A matrix that is longer than a binding is cut between rows and between chunks, which changes no sum.
	perRow, perCol := a.Rows/rows, a.Cols/cols // floats
	chunk = min(chunk, j.Piece()/perRow/perCol)
	chunks, height, width := ceilDiv(cols, chunk), a.Rows, a.Cols
	if run := min(chunk*perCol, a.Cols); a.Data.Len() > j.Most {
		height = min(a.Rows, j.Piece()/run/perRow*perRow)
		width = run * choose(height < a.Rows, 1, j.Piece()/run/height)
	}
	k := job.Kernel{File: choose(j.Processor, "matvec_cpu.comp", "matvec.comp"), Threads: j.Team(), Macros: job.Macros{"WIDE": wide, "COLUMN_MAJOR": a.ColumnMajor, "ONES": x == nil, "ADDS": chunks == 1 && beta != 0}}
	args := compute.Args{"chunk": chunk, "alpha": alpha, "beta": beta}
	if j.Processor {
		k.Macros["TOGETHER"] = team > 1
	} else {
		args["spread"] = bits.Len(uint(team - 1))
	}
	parts := y
	if chunks > 1 {
		parts, args["alpha"] = job.Scratch[float32](j, chunks*a.Rows), 1
	}
	for top, bottom := range j.Ranges(a.Rows, height) {
		for left, right := range j.Ranges(a.Cols, width) {
			j.Releasing(func() {
				part, _ := partOf(j, a, region{top, bottom, left, right}, true)
				rows, cols := part.Rows/perRow, part.Cols/perCol
				at, count := left/perCol/chunk*a.Rows+top, ceilDiv(cols, chunk)
				if args["a"], args["dst"], args["rows"], args["cols"] = part.Data, job.View(j, parts, at, at+count*part.Rows), rows, cols; x != nil {
					args["x"] = job.View(j, x, left, right)
				}
				j.Launch(k, compute.Groups(ceilDiv(rows, outputs), count, 1), args)
			})
		}
	}
	if chunks > 1 {
		matVec(j, y, Matrix{Data: parts, Rows: a.Rows, Cols: chunks, ColumnMajor: true}, nil, alpha, beta)
	}
}

// matVecShape returns how many threads share a row, the rows of a workgroup, and the most terms for a thread.
func matVecShape(p *job.Job, rows, cols int, columnMajor bool) (team, outputs, rounds int) {
	const fewestRounds, mostRounds = 32, 1024
	if p.Processor { // a vector lies along whatever is adjacent in memory, unless that is a short row
		return choose(columnMajor || cols < 2*job.Lanes, 1, job.Lanes), job.Lanes, 2 * fewestRounds
	}
	team = min(job.PowerOfTwo(ceilDiv(cols, 8)), job.Threads)
	if columnMajor {
		team = min(team, job.Threads/min(job.PowerOfTwo(rows), 32))
	}
	rowGroups := ceilDiv(rows, job.Threads/team)
	return team, job.Threads / team, min(max(cols/team/ceilDiv(2*job.Busy, rowGroups), fewestRounds), mostRounds)
}

// Transpose stores in dst the transpose of src, which has rows * cols elements, row
// after row. It needs no scratch. To multiply by a transpose, Matrix.T is enough.
func Transpose[T Number](ctx context.Context, dst, src *compute.Buffer[T], rows, cols int) error {
	j := begin(ctx, "Transpose", named{"dst", dst}, named{"src", src})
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
