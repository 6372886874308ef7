package algo

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
	"github.com/tandem-gpu/tandem/compute/internal/job"
)

// storedHalves uploads a matrix between NaNs, so many of which come before it.
func storedHalves(b bed, x []float32, rows, cols int, columnMajor bool, skip int) HalfMatrix {
	if columnMajor {
		x = transposed(x, rows, cols)
	}
	halves := slices.Repeat([]compute.Half{compute.ToHalf(float32(math.NaN()))}, skip+len(x)+8)
	compute.ToHalves(halves[skip:], x)
	return HalfMatrix{part(b, upload(b, halves), skip, skip+len(x)), rows, cols, columnMajor}
}

// A halfForm has the layouts of a, b and c as three bits.
type halfForm struct {
	m, n, k, layouts, skip int
	beta                   float32
}

func (f halfForm) multiplies(b bed) {
	b.Helper()
	x, y, z := small(b, f.m*f.k), small(b, f.k*f.n), before(b, f.m*f.n, f.beta)
	left, right := storedHalves(b, x, f.m, f.k, f.layouts&1 != 0, f.skip), storedHalves(b, y, f.k, f.n, f.layouts&2 != 0, f.skip)
	c, alpha := stored(b, z, f.m, f.n, f.layouts&4 != 0), choose[float32](f.beta == 0, 1, -0.5)
	if f.beta == 0 {
		b.ok(MatMulHalf(b.Context(), c, left, right))
	} else {
		b.ok(GemmHalf(b.Context(), c, left, right, alpha, f.beta))
	}
	got := download(b, c.Data)
	if c.ColumnMajor {
		got = transposed(got, f.n, f.m)
	}
	equal(b, fmt.Sprintf("%+v", f), got, inGo(z, x, y, f.m, f.n, f.k, alpha, f.beta))
}

func TestMatMulHalf(t *testing.T) {
	each(t, func(b bed) {
		halfForm{13, 21, 35, 2, 0, 2}.multiplies(b)
		if b.manyForms() {
			for _, f := range []halfForm{{0, 3, 2, 0, 0, 0}, {2, 3, 0, 0, 0, 2}, {9, 1, 40, 1, 0, 0}, {12, 20, 16, 5, 3, 0}} {
				f.multiplies(b)
			}
		}
	})
}

// usesUnits reports whether the device has compiled the kernel for matrix units. Where it has those, the kernel must use them.
func usesUnits(b bed) bool {
	return slices.ContainsFunc(job.LibraryOf(b.dev).Kernels(), func(k *compute.Kernel) bool {
		p := k.Program()
		return strings.HasSuffix(p.Name, "matmul_units") && (b.interpreted() || p.Features().Has(compute.FeatureCooperativeMatrix))
	})
}

// The checked CPU device stands in for NVIDIA's units. Any other device takes part if it has its own.
func TestMatMulOnCooperativeMatrices(t *testing.T) {
	each(t, func(b bed) {
		standsIn := b.interpreted() && (full || strings.Contains(b.Name(), ":check"))
		if strings.HasSuffix(b.Name(), "GPU_shapes") || b.dev.Info().Matrices == nil && !standsIn {
			return
		}
		info := b.dev.Info()
		if info.Type = compute.DiscreteGPU; b.interpreted() {
			info.Matrices = []compute.MatrixShape{{M: 16, N: 8, K: 16, A: "float16_t", B: "float16_t", C: "float"}, {M: 16, N: 16, K: 16, A: "float16_t", B: "float16_t", C: "float"}}
			info.Limits.SharedBytes = 48 << 10
		}
		b.replan(func(p *job.Plan) { *p = job.PlanFor(info) })
		unit := b.plan().Unit
		if unit.Hold == 0 && !b.interpreted() {
			b.Skipf("no product of halves suits among %v", info.Matrices)
		} else if b.interpreted() && unit != (job.Unit{M: 16, N: 16, K: 16, Hold: 4}) {
			b.Fatalf("the plan has %+v", unit)
		}
		// Whole tiles; whole and partial results, in a sum of several runs; nothing aligned.
		b.replan(func(p *job.Plan) { p.Terms = 64 })
		forms := []halfForm{{64, 64, 32, 2, 0, 0}, {40, 24, 72, 1, 8, 2}, {19, 37, 13, 7, 1, 2}}
		if !b.manyForms() {
			forms = forms[1:]
		} else if full {
			forms = append(forms, halfForm{9, 16, 520, 0, 0, 0}, halfForm{520, 9, 8, 0, 0, 0}) // a sum in parts; several bands
		}
		if b.large() && b.dev.Info().Type != compute.CPU {
			for layouts := range 4 {
				forms = append(forms, halfForm{2048, 1536, 1024, layouts, 0, 0}, halfForm{1531, 2053, 4101, layouts + 4, 0, 3})
			}
		}
		for _, f := range forms {
			f.multiplies(b)
		}
		if !usesUnits(b) {
			b.Error("no kernel uses the matrix units")
		}
		if !b.manyForms() {
			return
		}
		b.sub("large tiles", func(b bed) {
			b.replan(func(p *job.Plan) { p.ManyTiles = 1 })
			halfForm{unit.Hold*unit.M + 8, unit.Hold*unit.N + 8, 24, 0, 0, 0}.multiplies(b)
		})
		b.sub("longer than a binding", func(b bed) {
			b.replan(func(p *job.Plan) { p.Most = job.Grain + 64 })
			halfForm{64, 24, 264, 1, 0, 2}.multiplies(b)
		})
		// A float that no half holds must come through a product of floats whole.
		x := slices.Repeat([]float32{1 + 0x1p-20}, 16*16)
		c := stored(b, x, 16, 16, false)
		b.ok(MatMul(b.Context(), c, stored(b, x, 16, 16, false), stored(b, generate(16*16, func(i int) float32 { return choose[float32](i%17 == 0, 1, 0) }), 16, 16, false)))
		equal(b, "floats", download(b, c.Data), x)
	})
}

// BenchmarkMatMulHalf reports the speed of a large product of halves, and its ratio to that of floats in the same run.
func BenchmarkMatMulHalf(b *testing.B) {
	dev := computetest.Open(b)
	side := choose(dev.Info().Type == compute.CPU, 512, 4096)
	t := track{b, rand.New(rand.NewPCG(7, 11)), b.Context(), dev}
	values, x := data[float32](t, side*side)
	_, sums := data[float32](t, side*side)
	halves := make([]compute.Half, len(values))
	compute.ToHalves(halves, values)
	h, err := compute.Upload(dev, halves)
	if err != nil {
		b.Fatal(err)
	}
	c, floats, narrow := Matrix{sums, side, side, false}, Matrix{x, side, side, false}, HalfMatrix{h, side, side, false}
	const repeats = 10
	seconds := func(multiply func() error) float64 {
		start := time.Now()
		for range repeats {
			err = errors.Join(err, multiply())
		}
		if err := errors.Join(err, dev.Wait(b.Context())); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds()
	}
	ofHalves, ofFloats := math.Inf(1), math.Inf(1)
	for range b.N + 1 { // the first compiles
		ofHalves = min(ofHalves, seconds(func() error { return MatMulHalf(b.Context(), c, narrow, narrow) }))
		ofFloats = min(ofFloats, seconds(func() error { return MatMul(b.Context(), c, floats, floats) }))
	}
	b.ReportMetric(2*repeats*math.Pow(float64(side), 3)/ofHalves/1e12, "TFLOP/s")
	b.ReportMetric(ofFloats/ofHalves, "×float32")
}
