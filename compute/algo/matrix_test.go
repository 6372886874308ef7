package algo

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// transposed is Transpose in Go.
func transposed[T any](x []T, rows, cols int) []T {
	return generate(len(x), func(i int) T { return x[i%rows*cols+i/rows] })
}

// stored uploads a matrix that is given row after row.
func stored(b bed, x []float32, rows, cols int, columnMajor bool) Matrix {
	if columnMajor {
		x = transposed(x, rows, cols)
	}
	return Matrix{upload(b, x), rows, cols, columnMajor}
}

// inGo returns alpha·x·y + beta·z.
func inGo(z, x, y []float32, m, n, k int, alpha, beta float32) []float32 {
	sums := make([]float32, m*n)
	var rows sync.WaitGroup
	for i := range m {
		rows.Go(func() {
			row := sums[i*n:][:n]
			for term, factor := range x[i*k:][:k] {
				for j, v := range y[term*n:][:n] {
					row[j] += factor * v
				}
			}
		})
	}
	rows.Wait()
	return generate(m*n, func(i int) float32 { return alpha*sums[i] + choose(beta == 0, 0, beta*z[i]) })
}

// before returns what a result's buffer starts with: NaNs, where it must not be read.
func before(b bed, n int, beta float32) []float32 {
	return choose(beta == 0, slices.Repeat([]float32{float32(math.NaN())}, n), small(b, n))
}

// multiplies takes the layouts of a, b and c as three bits.
func multiplies(b bed, m, n, k, layouts int, beta float32) {
	b.Helper()
	x, y, z := small(b, m*k), small(b, k*n), before(b, m*n, beta)
	left, right, c := stored(b, x, m, k, layouts&1 != 0), stored(b, y, k, n, layouts&2 != 0), stored(b, z, m, n, layouts&4 != 0)
	alpha := choose[float32](beta == 0, 1, -0.5)
	if beta == 0 {
		b.ok(MatMul(b.Context(), c, left, right))
	} else {
		b.ok(Gemm(b.Context(), c, left, right, alpha, beta))
	}
	got := download(b, c.Data)
	if c.ColumnMajor {
		got = transposed(got, n, m)
	}
	equal(b, fmt.Sprintf("%d×%d×%d with layouts %03b and beta %v", m, n, k, layouts, beta), got, inGo(z, x, y, m, n, k, alpha, beta))
}

func TestMatMul(t *testing.T) {
	each(t, func(b bed) {
		for i, s := range [][3]int{{0, 3, 2}, {3, 2, 0}, {2, 3, 0}, {1, 1, 1}, {1, 9, 5}, {9, 1, 5}, {67, 5, 19}, {5, 67, 3}, {12, 68, 20}, {64, 64, 32}} {
			if b.manyForms() || i%3 == 0 || min(s[0], s[1]) > 1 {
				multiplies(b, s[0], s[1], s[2], i%8, float32(i%2*2))
			}
		}
		if !b.interpreted() { // more terms than Mesa has loop rounds
			multiplies(b, 2, 3, 70001, 0, 0)
			b.replan(func(p *job.Plan) { p.Cores = 1 }) // for the largest tile
			multiplies(b, 64, 32, 4100, 2, 0)
		}
		if b.plan().Processor { // several panels, runs and launches; strips that are whole and not; tall and wide tiles
			b.sub("panels", func(b bed) {
				b.replan(func(p *job.Plan) { p.Terms, p.Cores = 128, 1 })
				multiplies(b, 2, 2, 64*128+70, 0, 2)
				multiplies(b, 70, 37, 131, 1, 0)
				multiplies(b, 3, 531, 67, 2, 2)
				multiplies(b, 531, 3, 3, 0, 2)
				multiplies(b, 21, 277, 1, 0, 0)
			})
		} else {
			b.sub("large tiles", func(b bed) {
				b.replan(func(p *job.Plan) { p.Large, p.ManyTiles = job.Fastest.Large, 1 })
				multiplies(b, 131, 67, 7, 3, 2)
				b.replan(func(p *job.Plan) { p.Large.HoldN = 16 })
				multiplies(b, 128, 256, 32, 0, 0)
			})
		}
		if b.large() {
			for layouts := range 4 {
				multiplies(b, 2048, 2048, 64, layouts, 0)
				multiplies(b, 2039+layouts%2, 2053-layouts/2, 37+3*(layouts%2), layouts+4, 3)
			}
		}
	})
}

// Added in order, every 1 after 2²⁴ is lost.
func TestALongSumStartsAfresh(t *testing.T) {
	b := cpuBed(t)
	for _, info := range []compute.Info{b.dev.Info(), {Type: compute.DiscreteGPU}, {Limits: compute.Limits{LoopRounds: 1 << 30}}} {
		if terms := job.PlanFor(info).Terms; terms < 1 || terms > 4096 {
			t.Errorf("a launch adds %d terms, and Gemm promises at most 4096", terms)
		}
	}
	b.inBothShapes(func(b bed) {
		b.replan(func(p *job.Plan) { p.Terms = 64 }) // the interpreter takes seconds over a full run
		const side, k = 9, 64 + 64                   // too wide for the kernels of vectors
		ones := slices.Repeat([]float32{1}, side*k)
		right, c := stored(b, ones, k, side, false), stored(b, ones[:side*side], side, side, false)
		ones[0] = 1 << 24
		b.ok(MatMul(b.Context(), c, stored(b, ones, side, k, false), right))
		equal(b, "sums", download(b, c.Data), generate(side*side, func(i int) float32 { return choose[float32](i < side, 1<<24+64, k) }))
	})
}

func TestAnAlphaOfZeroReadsNoOperand(t *testing.T) {
	b := cpuBed(t)
	nans, c := Matrix{Data: poisoned[float32](b, 4), Rows: 2, Cols: 2}, stored(b, []float32{1, 2, 3, 4}, 2, 2, false)
	b.ok(Gemm(b.Context(), c, nans, nans, 0, 2))
	b.ok(Gemv(b.Context(), part(b, c.Data, 0, 2), nans, part(b, nans.Data, 0, 2), 0, 3))
	equal(b, "c", download(b, c.Data), []float32{6, 12, 6, 8})
}

func TestMatVec(t *testing.T) {
	each(t, func(b bed) {
		shapes := [][2]int{{0, 4}, {4, 0}, {1, 1}, {7, 13}, {300, 8}, {4, 10007}, {1, 20011}}
		if !b.interpreted() {
			shapes = append(shapes, [][2]int{{513, 1028}, {70001, 3}, {1, 200_000}}...)
		}
		if b.large() {
			shapes = append(shapes, [][2]int{{4096, 4096}, {3, 4_000_037}}...)
		}
		for i, s := range shapes {
			for _, columnMajor := range []bool{false, true} {
				rows, cols, beta := s[0], s[1], float32(i%2*2)
				matrix, vector, start := small(b, rows*cols), small(b, cols), before(b, rows, beta)
				a, x, y := stored(b, matrix, rows, cols, columnMajor), upload(b, vector), upload(b, start)
				if beta == 0 {
					b.ok(MatVec(b.Context(), y, a, x))
				} else {
					b.ok(Gemv(b.Context(), y, a, x, 3, beta))
				}
				equal(b, fmt.Sprint(s, columnMajor), download(b, y), inGo(start, matrix, vector, rows, 1, cols, 1+beta, beta))
			}
		}
	})
}

func TestTranspose(t *testing.T) {
	each(t, func(b bed) {
		shapes := [][2]int{{0, 5}, {1, 1}, {1, 2053}, {2053, 3}, {64, 32}, {67, 131}, {5, 1000}}
		if b.large() {
			shapes = append(shapes, [2]int{4099, 2053})
		}
		for _, s := range shapes {
			transposes(b, s[0], s[1])
		}
	})
}

func transposes(b bed, rows, cols int) {
	x, dst := noise[float32](b, rows*cols), poisoned[float32](b, rows*cols)
	b.ok(Transpose(b.Context(), dst, upload(b, x), rows, cols))
	same(b, fmt.Sprint(rows, "×", cols), download(b, dst), transposed(x, rows, cols))
}

func TestEveryTilingOfAContestGivesTheSameBits(t *testing.T) {
	each(t, func(b bed) {
		if b.plan().Processor || strings.Contains(b.Name(), ":check") {
			return
		}
		b.replan(func(p *job.Plan) { p.Measures, p.Worthwhile, p.ManyTiles = true, 0, 1 })
		const m, n, k = 260, 388, 72
		random := func(n int) []float32 { return generate(n, func(int) float32 { return b.Float32() - 0.5 }) }
		x, y, c := stored(b, random(m*k), m, k, false), stored(b, random(k*n), k, n, false), stored(b, make([]float32, m*n), m, n, false)
		b.ok(MatMul(b.Context(), c, x, y))
		want, kernels := download(b, c.Data), len(job.LibraryOf(b.dev).Kernels())
		for range 8 {
			b.ok(c.Data.Fill(0))
			b.ok(MatMul(b.Context(), c, x, y))
			equal(b, "a later product", download(b, c.Data), want)
		}
		if more := len(job.LibraryOf(b.dev).Kernels()) - kernels; more < 4 && !b.Failed() {
			b.Errorf("only %d more tilings were tried", more)
		}
	})
}
